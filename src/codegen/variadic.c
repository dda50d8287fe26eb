// va_start, and va_arg of a scalar that travels in a register, as plain loads and stores.
#include "codegen/variadic.h"

#include "ir/arithmetic.h"

// What is done with the list at an address.
typedef struct {
    uint32_t uses; // by va_start, and by va_arg of an integer
    bool has_no_other_use;
    uint32_t taken; // at most this many integers, or all
} ListFacts;

static bool takes_integer(const Ssa *ssa, const IrInstruction *instruction) {
    return instruction->operation == IR_VA_ARG && ir_is_small_integer(instruction->type) &&
           !ssa->function.arguments.items[instruction->b].shape;
}

static bool is_expandable(const Ssa *ssa, const IrInstruction *instruction) {
    return instruction->operation == IR_VA_START || takes_integer(ssa, instruction) ||
           (instruction->operation == IR_VA_ARG && instruction->type == IR_F64);
}

static void store(Ssa *ssa, IrValue before, IrValue list, unsigned member, IrValue value) {
    ssa_insert(ssa, before, IR_STORE, IR_VOID, list, value, member);
}

static IrValue plus(Ssa *ssa, IrValue before, IrValue value, int64_t number) {
    IrType type = ssa_type(ssa, value);
    return ssa_insert(ssa, before, IR_ADD, type, value, ssa_integer(ssa, type, number), 0);
}

// Where a bank's registers end in the area.
static int64_t end_of(const VaListLayout *layout, const VaBank *bank) {
    int64_t integers = 8L * layout->integers.count;
    return bank == &layout->integers ? integers : integers + 16L * bank->count;
}

// Where in the area its offsets count from.
static int64_t base_of(const VaListLayout *layout, const VaBank *bank) {
    return layout->counts_from_end ? end_of(layout, bank) : 0;
}

static void expand_start(Ssa *ssa, const VaListLayout *layout, IrValue start, const AbiState *named,
                         ListFacts facts) {
    const VaBank *integers = &layout->integers, *vectors = &layout->vectors;
    IrValue list = ssa_at(ssa, start)->a;
    uint32_t saved = facts.has_no_other_use
                         ? 8 * MIN(named->integers + facts.taken, integers->count)
                         : end_of(layout, vectors);
    IrValue stack = ssa_insert(ssa, start, IR_ARGUMENT_AREA, IR_POINTER, 0, 0, 0);
    store(ssa, start, list, integers->offset,
          ssa_integer(ssa, IR_I32, 8L * named->integers - base_of(layout, integers)));
    store(ssa, start, list, vectors->offset,
          ssa_integer(ssa, IR_I32,
                      end_of(layout, integers) + 16L * named->vectors - base_of(layout, vectors)));
    store(ssa, start, list, layout->stack, plus(ssa, start, stack, (int64_t)named->stack_size));
    IrValue area = ssa_insert(ssa, start, IR_ARGUMENT_AREA, IR_POINTER, saved, 0, 0);
    if (layout->counts_from_end) {
        store(ssa, start, list, integers->base, plus(ssa, start, area, end_of(layout, integers)));
        store(ssa, start, list, vectors->base, plus(ssa, start, area, end_of(layout, vectors)));
    } else {
        store(ssa, start, list, integers->base, area);
    }
    ssa_remove(ssa, start);
}

// Adds a way from `head` to `join`, and returns the jump that ends it.
static IrValue add_arm(Ssa *ssa, BlockId head, BlockId join, IrValue source) {
    BlockId arm = ssa_add_block(ssa);
    ssa_add_edge(ssa, head, arm);
    ssa_add_goto(ssa, arm, join);
    IrValue jump = ssa_block(ssa, arm)->last;
    ssa_at(ssa, jump)->position = ssa_at(ssa, source)->position;
    ssa_links(ssa, jump)->origin = ssa_links(ssa, source)->origin;
    return jump;
}

static void expand_argument(Ssa *ssa, const VaListLayout *layout, IrValue argument) {
    enum { CHANCE_OF_REGISTER = 800 };
    IrValue list = ssa_at(ssa, argument)->a;
    IrType type = ssa_type(ssa, argument);
    const VaBank *bank = type == IR_F64 ? &layout->vectors : &layout->integers;
    bool is_signed = layout->counts_from_end;
    IrValue end = ssa_integer(ssa, IR_I32, end_of(layout, bank) - base_of(layout, bank));
    IrValue offset = ssa_insert(ssa, argument, IR_LOAD, IR_I32, list, 0, bank->offset);
    IrValue is_saved =
        ssa_insert(ssa, argument, is_signed ? IR_SLT : IR_ULT, IR_I32, offset, end, 0);
    ssa_insert(ssa, argument, IR_IF, IR_VOID, is_saved, CHANCE_OF_REGISTER, 0);
    BlockId head = ssa_block_of(ssa, argument), join = ssa_split_block(ssa, argument);

    IrValue jump = add_arm(ssa, head, join, argument);
    IrValue area = ssa_insert(ssa, jump, IR_LOAD, IR_POINTER, list, 0, bank->base);
    IrValue distance =
        ssa_insert(ssa, jump, is_signed ? IR_SEXT : IR_ZEXT, IR_POINTER, offset, 0, 0);
    IrValue saved = ssa_insert(ssa, jump, IR_ADD, IR_POINTER, area, distance, 0);
    saved = ssa_insert(ssa, jump, IR_LOAD, type, saved, 0, 0);
    store(ssa, jump, list, bank->offset, plus(ssa, jump, offset, type == IR_F64 ? 16 : 8));

    jump = add_arm(ssa, head, join, argument);
    IrValue next = ssa_insert(ssa, jump, IR_LOAD, IR_POINTER, list, 0, layout->stack);
    IrValue stacked = ssa_insert(ssa, jump, IR_LOAD, type, next, 0, 0);
    store(ssa, jump, list, layout->stack, plus(ssa, jump, next, 8));

    IrValue phi = ssa_add_phi(ssa, join, type);
    ssa_inputs(ssa, phi)[0] = saved;
    ssa_inputs(ssa, phi)[1] = stacked;
    ssa_replace(ssa, argument, phi);
}

static ListFacts *survey_lists(const Ssa *ssa, const VaListLayout *layout, const IrValue *found,
                               uint32_t count) {
    ListFacts *lists = NEW_ARRAY(ssa->scratch, ListFacts, ssa_value_count(ssa));
    for (uint32_t i = 0; i < count; i++) {
        const IrInstruction *instruction = ssa_at(ssa, found[i]);
        bool may_repeat = ssa_block(ssa, ssa_block_of(ssa, found[i]))->loop != 0 ||
                          ssa->is_irreducible || ssa->function.calls_returns_twice;
        lists[instruction->a].uses += instruction->type != IR_F64;
        const IrInstruction *list = ssa_at(ssa, instruction->a);
        lists[instruction->a].has_no_other_use =
            list->operation == IR_SLOT_ADDRESS && list->uses == lists[instruction->a].uses;
        if (takes_integer(ssa, instruction))
            lists[instruction->a].taken += may_repeat ? layout->integers.count : 1;
    }
    return lists;
}

// Blocks are split from their ends, so that no instruction moves twice.
bool variadic_expand(Ssa *ssa, const Convention *convention) {
    enum { ROOM_FOR_EACH = 32 };
    const VaListLayout *layout = &convention->list;
    Vector(IrValue) found = {0};
    FOR_EACH_BLOCK (block, ssa)
        FOR_EACH_VALUE (value, ssa, block)
            if (is_expandable(ssa, ssa_at(ssa, value)))
                PUSH(ssa->scratch, &found, value);
    if (found.count == 0)
        return false;
    const ListFacts *lists = survey_lists(ssa, layout, found.items, found.count);
    AbiState named;
    convention->place_result(&named, &ssa->function.result);
    for (uint32_t i = 0; i < ssa->function.parameters.count; i++)
        convention->place_argument(&named, &ssa->function.parameters.items[i]);
    ssa_reserve(ssa, (size_t)ROOM_FOR_EACH * found.count);
    for (uint32_t i = found.count; i-- != 0;)
        if (ssa_at(ssa, found.items[i])->operation == IR_VA_START)
            expand_start(ssa, layout, found.items[i], &named,
                         lists[ssa_at(ssa, found.items[i])->a]);
        else
            expand_argument(ssa, layout, found.items[i]);
    return true;
}
