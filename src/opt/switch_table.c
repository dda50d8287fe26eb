// A switch whose cases only pick constants needs no jump: the constants are worked out from its
// subject, shifted out of one word, or loaded.
#include "opt/bits.h"
#include "opt/predicate.h"
#include "opt/switch.h"

enum { MOST_RESULTS = 4, MOST_ENTRIES = 1024, MOST_ENTRIES_PER_CASE = 8, SPARE_ENTRIES = 16 };

typedef enum { FORM_MEMORY, FORM_LINEAR, FORM_WORD } Form;

// The values that one phi is given.
typedef struct {
    IrValue phi;
    int64_t *entries;
    Form form;
    unsigned width; // the bits that an entry needs
    bool is_signed;
} Column;

typedef struct {
    Optimizer *o;
    Ssa *ssa;
    BlockId block;
    Edge model; // how the first case arrives where they all meet
    CaseRange range;
    uint32_t size;
    uint32_t *arrivals; // for each entry, an index among the predecessors of that block
    Column columns[MOST_RESULTS];
    uint32_t column_count;
} Table;

static Edge arrival_of(const Table *t, uint32_t label) {
    Edge edge = edge_out(t->ssa, t->block, label);
    return starts_with(t->ssa, edge.block, IR_GOTO) ? edge_out(t->ssa, edge.block, 0) : edge;
}

// Holes take the default's values, or any if it cannot be reached.
static bool find_arrivals(Table *t) {
    const IrSwitch *choice = switch_of(t->ssa, t->block);
    Edge hole = arrival_of(t, choice->otherwise);
    if (starts_with(t->ssa, hole.block, IR_UNREACHABLE))
        hole = t->model;
    t->arrivals = NEW_ARRAY(t->o->scratch, uint32_t, t->size);
    const IrCase *next = cases_of(t->ssa, choice);
    const IrCase *end = next + choice->case_count;
    for (uint32_t i = 0; i < t->size; i++) {
        next += next < end && next->high - t->range.low < i;
        Edge edge = next < end && next->low - t->range.low <= i ? arrival_of(t, next->label) : hole;
        if (edge.block != t->model.block)
            return false;
        t->arrivals[i] = edge.index;
    }
    return true;
}

static void choose_form(const Table *t, Column *column) {
    const int64_t *entries = column->entries;
    uint64_t step = (uint64_t)entries[1] - entries[0];
    uint64_t magnitudes = 1;
    bool is_linear = true;
    for (uint32_t i = 0; i < t->size; i++) {
        is_linear &= (uint64_t)entries[i] == entries[0] + i * step;
        column->is_signed |= entries[i] < 0;
        magnitudes |= entries[i] < 0 ? ~entries[i] : entries[i];
    }
    column->width = 64 - __builtin_clzll(magnitudes) + column->is_signed;
    while (!is_power_of_two(column->width))
        column->width++;
    IrType type = ssa_type(t->ssa, column->phi);
    column->width = MIN(column->width, 8 * ir_types[type].size);
    if (!ir_is_integer(type))
        column->width = 8 * ir_types[type].size;
    else if (is_linear)
        column->form = FORM_LINEAR;
    else if (column->width * t->size <= 64 && (!column->is_signed || column->width >= 8))
        column->form = FORM_WORD;
    else
        column->width = MAX(column->width, 8);
}

static bool find_columns(Table *t) {
    const Ssa *ssa = t->ssa;
    FOR_EACH_PHI (phi, ssa, t->model.block) {
        uint32_t same = 0;
        while (same < t->size &&
               phi_input(ssa, phi, t->arrivals[same]) == phi_input(ssa, phi, t->model.index))
            same++;
        if (same == t->size)
            continue;
        if (t->column_count == MOST_RESULTS || ssa_type(ssa, phi) == IR_F16)
            return false;
        Column *column = &t->columns[t->column_count++];
        *column = (Column){phi, .entries = NEW_ARRAY(t->o->scratch, int64_t, t->size)};
        for (uint32_t i = 0; i < t->size; i++)
            if (!ssa_is_constant(ssa, phi_input(ssa, phi, t->arrivals[i]), &column->entries[i]))
                return false;
        choose_form(t, column);
        if (column->form == FORM_MEMORY && t->o->dialect->no_jump_tables)
            return false;
    }
    return t->column_count != 0;
}

static IrValue resize(Ssa *ssa, IrValue before, IrValue value, IrType type, bool is_signed) {
    if (ssa_type(ssa, value) == type)
        return value;
    IrOperation extension = is_signed ? IR_SEXT : IR_ZEXT;
    return ssa_insert(ssa, before, type < ssa_type(ssa, value) ? IR_TRUNCATE : extension, type,
                      value, 0, 0);
}

static IrValue apply(Ssa *ssa, IrValue before, IrOperation operation, IrValue value,
                     uint64_t number) {
    IrType type = ssa_type(ssa, value);
    if (number == (operation == IR_MUL))
        return value;
    return ssa_insert(ssa, before, operation, type, value, ssa_integer(ssa, type, (int64_t)number),
                      0);
}

static IrType entry_type(const Column *column) {
    return ir_sized_integer(column->width / 8);
}

static IrValue load_entry(const Table *t, const Column *column, IrValue index, IrValue before) {
    Ssa *ssa = t->ssa;
    size_t size = column->width / 8;
    char *bytes = arena_allocate(t->o->scratch, t->size * size);
    for (size_t i = 0; i < t->size * size; i++)
        bytes[i] = (char)((uint64_t)column->entries[i / size] >> 8 * (i % size));
    uint32_t list = ir_add_table(&ssa->function, (Str){bytes, t->size * size});
    IrValue offset = apply(ssa, before, IR_SHL, resize(ssa, before, index, IR_POINTER, false),
                           __builtin_ctz(size));
    IrValue table = ssa_insert(ssa, before, IR_TABLE, IR_POINTER, list, 0, 0);
    IrValue address = ssa_insert(ssa, before, IR_ADD, IR_POINTER, table, offset, 0);
    IrType type = ssa_type(ssa, column->phi);
    IrValue entry = ssa_insert(ssa, before, IR_LOAD,
                               ir_is_integer(type) ? entry_type(column) : type, address, 0, 0);
    return resize(ssa, before, entry, type, column->is_signed);
}

static IrValue look_up(const Table *t, const Column *column, IrValue index, IrValue before) {
    Ssa *ssa = t->ssa;
    IrType type = ssa_type(ssa, column->phi);
    const int64_t *entries = column->entries;
    if (column->form == FORM_MEMORY)
        return load_entry(t, column, index, before);
    if (column->form == FORM_LINEAR) {
        index = resize(ssa, before, index, type, false);
        index = apply(ssa, before, IR_MUL, index, (uint64_t)entries[1] - entries[0]);
        return apply(ssa, before, IR_ADD, index, entries[0]);
    }
    uint64_t mask = (UINT64_C(1) << column->width) - 1;
    uint64_t word = 0;
    for (uint32_t i = 0; i < t->size; i++)
        word |= (entries[i] & mask) << i * column->width;
    IrType carrier = word > UINT32_MAX || t->size * column->width > 32 ? IR_I64 : IR_I32;
    IrValue bits =
        ssa_insert(ssa, before, IR_SHR, carrier, ssa_integer(ssa, carrier, (int64_t)word),
                   apply(ssa, before, IR_SHL, index, __builtin_ctz(column->width)), 0);
    bits = column->width < 8 ? apply(ssa, before, IR_AND, bits, mask)
                             : resize(ssa, before, bits, entry_type(column), false);
    return resize(ssa, before, bits, type, column->is_signed);
}

// The switch is left with one case, which leads to the new code.
static void replace_cases(const Table *t) {
    Ssa *ssa = t->ssa;
    BlockId block = ssa_add_block(ssa);
    ssa_add_goto(ssa, block, t->model.block);
    IrValue end = ssa_block(ssa, block)->last;
    ssa_at(ssa, end)->position = ssa_terminator(ssa, t->block)->position;
    ssa_links(ssa, end)->origin = ssa_links(ssa, ssa_block(ssa, t->block)->last)->origin;
    uint32_t arrival = edge_out(ssa, block, 0).index;
    branch_copy_inputs(ssa, t->model, arrival);
    IrValue index = apply(ssa, end, IR_ADD, tested_value(ssa, t->block), -t->range.low);
    for (uint32_t i = 0; i < t->column_count; i++)
        ssa_inputs(ssa, t->columns[i].phi)[arrival] = look_up(t, &t->columns[i], index, end);
    IrSwitch *choice = switch_of(ssa, t->block);
    choice->case_count = 1;
    *cases_of(ssa, choice) = (IrCase){t->range.low, t->range.high, successor_count(ssa, t->block)};
    ssa_add_edge(ssa, t->block, block);
    branch_prune_switch(ssa, t->block);
}

static bool try_range(Optimizer *o, BlockId block, CaseRange range) {
    const IrSwitch *choice = switch_of(o->ssa, block);
    if (range.high - range.low >=
        MIN(MOST_ENTRIES, (uint64_t)choice->case_count * MOST_ENTRIES_PER_CASE + SPARE_ENTRIES))
        return false;
    Table t = {o, o->ssa, block, .range = range, .size = range.high - range.low + 1};
    t.model = arrival_of(&t, cases_of(o->ssa, choice)->label);
    if (!find_arrivals(&t) || !find_columns(&t) || !opt_may_rewrite(o))
        return false;
    replace_cases(&t);
    return true;
}

void switch_look_up(Optimizer *o, BlockId block, CaseRange known) {
    const IrSwitch *choice = switch_of(o->ssa, block);
    const IrCase *cases = cases_of(o->ssa, choice);
    if (choice->case_count > 2 && !try_range(o, block, known))
        try_range(o, block, (CaseRange){cases->low, cases[choice->case_count - 1].high});
}
