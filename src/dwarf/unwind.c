// Reading call frame information: running a function's description up to an address gives a rule
// for the canonical frame address (CFA) and one for each register (DWARF 5, section 6.4).
#include "dwarf/unwind.h"

#include "dwarf/reader.h"

enum { MOST_REMEMBERED = 8, DEEPEST_EXPRESSION = 16 };
typedef struct {
    uint64_t code_factor;
    int64_t data_factor;
    uint64_t return_column;
    uint8_t encoding;
    bool has_augmentation, is_signal_frame;
    Cursor common, own; // operations
} Description;

struct Unwinder {
    DwarfReader reader;
    DebugSection section;
    uint64_t section_address;
    RangeIndex functions;
    Vector(Description) descriptions;
};

typedef enum {
    RULE_SAME,
    RULE_UNDEFINED,
    RULE_AT_OFFSET, // from the CFA
    RULE_OFFSET,
    RULE_REGISTER, // plus the offset
    RULE_AT_EXPRESSION,
    RULE_EXPRESSION,
} RuleKind;

typedef struct {
    RuleKind kind;
    uint32_t source; // a register
    int64_t offset;  // of an expression, where it lies in the section
} Rule;

typedef struct {
    Rule cfa, registers[UNWOUND_REGISTERS];
} Row;

static uint64_t read_pointer(const Unwinder *unwinder, Cursor *cursor, uint8_t encoding) {

    uint64_t base = (encoding & EH_POINTER_BASE_MASK) == EH_POINTER_RELATIVE
                        ? unwinder->section_address + cursor->offset
                        : 0;
    unsigned size = eh_field_size(encoding);
    if (size == 0)
        return base +
               (encoding & EH_POINTER_SIGNED ? (uint64_t)cursor_sleb(cursor) : cursor_uleb(cursor));
    uint64_t sign = encoding & EH_POINTER_SIGNED ? (uint64_t)1 << (8 * size - 1) : 0;
    return base + ((cursor_fixed(cursor, size) ^ sign) - sign);
}

static Cursor take_block(Cursor *cursor) {
    return cursor_part(cursor, cursor_uleb(cursor));
}

static Cursor section_from(const Unwinder *unwinder, uint64_t offset) {
    size_t size = unwinder->section.bytes.length;
    return (Cursor){&unwinder->section, MIN(offset, size), size};
}

static Description read_common_entry(const Unwinder *unwinder, Cursor at) {
    uint8_t offset_size;
    Cursor cursor = cursor_record(&at, &offset_size);
    cursor_take(&cursor, sizeof(uint32_t));
    uint8_t version = cursor_byte(&cursor);
    const char *letters = cursor_string(&cursor);
    Description entry = {.has_augmentation = *letters == 'z'};
    entry.code_factor = cursor_uleb(&cursor);
    entry.data_factor = cursor_sleb(&cursor);
    entry.return_column = version == 1 ? cursor_byte(&cursor) : cursor_uleb(&cursor);
    if (entry.has_augmentation) {
        for (Cursor data = take_block(&cursor); *++letters;) {
            uint8_t encoding = strchr("RPL", *letters) ? cursor_byte(&data) : 0;
            if (*letters == 'R')
                entry.encoding = encoding;
            if (*letters == 'P')
                read_pointer(unwinder, &data, encoding);
            entry.is_signal_frame |= *letters == 'S';
        }
    }
    entry.common = cursor;
    return entry;
}

Unwinder *unwinder_create(Arena *arena, const ElfFile *file) {
    Unwinder *unwinder = NEW(arena, Unwinder);
    *unwinder = (Unwinder){.reader = {.arena = arena, .file = *file}};
    const ElfSection *section = elf_find_named_section(file, ".eh_frame");
    if (!section || section->sh_type == SHT_NOBITS)
        return unwinder;
    unwinder->section =
        (DebugSection){&unwinder->reader, ".eh_frame", elf_section_bytes(file, section), {0}};
    unwinder->section_address = section->sh_addr;
    for (Cursor rest = section_from(unwinder, 0); rest.offset < rest.end;) {
        uint8_t offset_size;
        Cursor record = cursor_record(&rest, &offset_size);
        uint64_t start = record.offset;
        uint64_t distance = start < record.end ? cursor_fixed(&record, sizeof(uint32_t)) : 0;
        if (distance == 0)
            continue;
        Description entry = read_common_entry(unwinder, section_from(unwinder, start - distance));
        uint64_t begin = read_pointer(unwinder, &record, entry.encoding);
        uint64_t size = read_pointer(unwinder, &record, entry.encoding & ~EH_POINTER_BASE_MASK);
        if (entry.has_augmentation)
            take_block(&record);
        entry.own = record;
        ranges_add(&unwinder->reader, &unwinder->functions, begin, begin + size,
                   unwinder->descriptions.count);
        PUSH(arena, &unwinder->descriptions, entry);
    }
    ranges_sort(&unwinder->functions);
    return unwinder;
}

// ---- From operations to a row of rules

typedef struct {
    const Description *description;
    Cursor cursor;
    uint64_t advanced; // from the function's start
    Row row, initial, remembered[MOST_REMEMBERED];
    unsigned depth;
} Interpreter;

static int64_t read_factored(Interpreter *run, bool is_signed) {
    uint64_t count = is_signed ? (uint64_t)cursor_sleb(&run->cursor) : cursor_uleb(&run->cursor);
    return (int64_t)(count * (uint64_t)run->description->data_factor);
}

static Rule read_expression_rule(Interpreter *run, RuleKind kind) {
    Rule rule = {kind, 0, (int64_t)run->cursor.offset};
    take_block(&run->cursor);
    return rule;
}

// Returns false if the operation is unknown.
static bool set_register_rule(Interpreter *run, uint8_t operation, uint64_t number) {
    Rule rule = {RULE_SAME, 0, 0};
    switch (operation) {
    case DW_CFA_offset_extended:
    case DW_CFA_offset_extended_sf:
        rule =
            (Rule){RULE_AT_OFFSET, 0, read_factored(run, operation == DW_CFA_offset_extended_sf)};
        break;
    case DW_CFA_val_offset:
    case DW_CFA_val_offset_sf:
        rule = (Rule){RULE_OFFSET, 0, read_factored(run, operation == DW_CFA_val_offset_sf)};
        break;
    case DW_CFA_restore_extended:
        rule = run->initial.registers[number % UNWOUND_REGISTERS];
        break;
    case DW_CFA_undefined:
        rule.kind = RULE_UNDEFINED;
        break;
    case DW_CFA_same_value:
        break;
    case DW_CFA_register:
        rule = (Rule){RULE_REGISTER, (uint32_t)cursor_uleb(&run->cursor), 0};
        break;
    case DW_CFA_expression:
        rule = read_expression_rule(run, RULE_AT_EXPRESSION);
        break;
    case DW_CFA_val_expression:
        rule = read_expression_rule(run, RULE_EXPRESSION);
        break;
    default:
        return false;
    }
    if (number < UNWOUND_REGISTERS)
        run->row.registers[number] = rule;
    return true;
}

// An operation gives the register, the offset or both, and leaves the rest of the rule as it is.
static void set_frame_rule(Interpreter *run, uint8_t operation) {
    Rule *cfa = &run->row.cfa;
    if (operation == DW_CFA_def_cfa_expression)
        *cfa = read_expression_rule(run, RULE_EXPRESSION);
    else if (operation != DW_CFA_def_cfa_offset && operation != DW_CFA_def_cfa_offset_sf)
        *cfa = (Rule){RULE_REGISTER, (uint32_t)cursor_uleb(&run->cursor), cfa->offset};
    if (operation == DW_CFA_def_cfa || operation == DW_CFA_def_cfa_offset)
        cfa->offset = (int64_t)cursor_uleb(&run->cursor);
    else if (operation == DW_CFA_def_cfa_sf || operation == DW_CFA_def_cfa_offset_sf)
        cfa->offset = read_factored(run, true);
}

static bool run_operation(Interpreter *run) {
    Cursor *cursor = &run->cursor;

    uint8_t byte = cursor_byte(cursor), small = byte % SMALL_OPERAND_LIMIT;
    switch (byte < SMALL_OPERAND_LIMIT ? byte : byte - small) {
    case DW_CFA_nop:
    case DW_CFA_negate_ra_state: // the caller takes any signature off a return address
        return true;
    case DW_CFA_GNU_args_size:
        cursor_uleb(cursor);
        return true;
    case DW_CFA_advance_loc:
        run->advanced += small * run->description->code_factor;
        return true;
    case DW_CFA_advance_loc1:
    case DW_CFA_advance_loc2:
    case DW_CFA_advance_loc4:
        run->advanced += cursor_fixed(cursor, 1u << (byte - DW_CFA_advance_loc1)) *
                         run->description->code_factor;
        return true;
    case DW_CFA_offset:
        return set_register_rule(run, DW_CFA_offset_extended, small);
    case DW_CFA_restore:
        return set_register_rule(run, DW_CFA_restore_extended, small);
    case DW_CFA_remember_state:
        if (run->depth == MOST_REMEMBERED)
            return false;
        run->remembered[run->depth++] = run->row;
        return true;
    case DW_CFA_restore_state:
        if (run->depth == 0)
            return false;
        run->row = run->remembered[--run->depth];
        return true;
    case DW_CFA_def_cfa ... DW_CFA_def_cfa_expression:
    case DW_CFA_def_cfa_sf:
    case DW_CFA_def_cfa_offset_sf:
        set_frame_rule(run, byte);
        return true;
    default:
        return set_register_rule(run, byte, cursor_uleb(cursor));
    }
}

static bool run_operations(Interpreter *run, Cursor operations, uint64_t distance) {
    for (run->cursor = operations;
         run->cursor.offset < operations.end && run->advanced <= distance;)
        if (!run_operation(run))
            return false;
    return true;
}

// ---- From rules to values

typedef struct {
    const Unwinder *unwinder;
    const UnwoundProcess *process;
    const StackFrame *frame;
    uint64_t cfa;
} Evaluation;

static bool load(const Evaluation *evaluation, uint64_t *word) {
    return evaluation->process->read_word(evaluation->process->context, *word, word);
}

// Knows what describes a signal's frame and a realigned one: registers, sums and loads.
static bool evaluate(const Evaluation *evaluation, uint64_t offset, uint64_t *value) {
    Cursor at = section_from(evaluation->unwinder, offset);
    uint64_t stack[DEEPEST_EXPRESSION] = {evaluation->cfa}, *top = stack;
    for (Cursor cursor = take_block(&at); cursor.offset < cursor.end;) {
        unsigned operation = cursor_byte(&cursor), source = operation - DW_OP_breg0;
        if (source < UNWOUND_REGISTERS && top + 1 < stack + DEEPEST_EXPRESSION)
            *++top = evaluation->frame->registers[source] + (uint64_t)cursor_sleb(&cursor);
        else if (operation == DW_OP_plus_uconst)
            *top += cursor_uleb(&cursor);
        else if (operation != DW_OP_deref || !load(evaluation, top))
            return false;
    }
    *value = *top;
    return true;
}

// Leaves `*value` alone if the rule keeps it.
static bool apply_rule(const Evaluation *evaluation, Rule rule, uint64_t *value) {
    switch (rule.kind) {
    case RULE_SAME:
        return true;
    case RULE_UNDEFINED:
        return false;
    case RULE_REGISTER:
        *value =
            evaluation->frame->registers[rule.source % UNWOUND_REGISTERS] + (uint64_t)rule.offset;
        return rule.source < UNWOUND_REGISTERS;
    case RULE_OFFSET:
    case RULE_AT_OFFSET:
        *value = evaluation->cfa + (uint64_t)rule.offset;
        return rule.kind == RULE_OFFSET || load(evaluation, value);
    default:
        return evaluate(evaluation, (uint64_t)rule.offset, value) &&
               (rule.kind == RULE_EXPRESSION || load(evaluation, value));
    }
}

bool unwinder_step(const Unwinder *unwinder, uint64_t address, const UnwoundProcess *process,
                   StackFrame *frame) {
    const AddressRange *range = ranges_find(&unwinder->functions, address);
    if (!range)
        return false;
    const Description *description = &unwinder->descriptions.items[range->item];
    Interpreter run; // too large to clear for each frame of a deep stack
    run.description = description;
    run.advanced = run.depth = 0;
    run.row = run.initial = (Row){.cfa.kind = RULE_UNDEFINED};
    if (!run_operations(&run, description->common, address - range->begin))
        return false;
    run.initial = run.row;
    Evaluation evaluation = {unwinder, process, frame, 0};
    if (!run_operations(&run, description->own, address - range->begin) ||
        !apply_rule(&evaluation, run.row.cfa, &evaluation.cfa) ||
        description->return_column >= UNWOUND_REGISTERS)
        return false;
    StackFrame caller = *frame;
    caller.registers[process->stack_pointer] = evaluation.cfa;
    for (unsigned i = 0; i < UNWOUND_REGISTERS; i++)
        if (!apply_rule(&evaluation, run.row.registers[i], &caller.registers[i]) &&
            i == description->return_column)
            return false;
    caller.code = caller.registers[description->return_column];
    caller.was_interrupted = description->is_signal_frame;
    *frame = caller;
    return true;
}
