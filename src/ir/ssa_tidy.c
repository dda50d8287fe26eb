// Clearing up after a pass. What is live is found from the effects backwards, so that a cycle of
// phis which feeds nothing else goes too.
#include "ir/ssa.h"

// The one value other than itself that a phi may have, or IR_NO_VALUE.
static IrValue sole_input(const Ssa *ssa, IrValue phi, uint32_t count) {
    IrValue sole = IR_NO_VALUE;
    for (uint32_t i = 0; i < count; i++) {
        IrValue input = ssa_resolve(ssa, ssa_inputs(ssa, phi)[i]);
        if (input != phi && sole != IR_NO_VALUE && input != sole)
            return IR_NO_VALUE;
        sole = input == phi ? sole : input;
    }
    return sole;
}

static void drop_trivial_phis(Ssa *ssa) {
    FOR_EACH_BLOCK (block, ssa)
        FOR_EACH_PHI (phi, ssa, block) {
            IrValue sole = sole_input(ssa, phi, ssa_block(ssa, block)->predecessors.count);
            if (sole != IR_NO_VALUE)
                ssa_replace(ssa, phi, sole);
        }
}

// Which of an operation's fields hold values.
enum { HAS_A = 1, HAS_B = 2, HAS_C = 4, HAS_LIST = 8 };
static const uint8_t layouts[IR_OPERATION_COUNT] = {
#define IS(field, kind) (IR_FIELD_##field == IR_FIELD_##kind)
#define OPERATION(id, name, a, b, c, traits)                                                       \
    IS(a, VALUE) * HAS_A | IS(b, VALUE) * HAS_B | IS(c, VALUE) * HAS_C |                           \
        (IS(a, LIST) | IS(b, LIST)) * HAS_LIST,
#include "ir/operation.def"
#undef OPERATION
};

// In place of a count of uses: the sweep has passed the instruction, and found none.
#define SET_ASIDE UINT32_MAX

typedef struct {
    Ssa *ssa;
    IrInstruction *code;
    IrValue *revived; // the top of a stack of those that were set aside, and have a use after all
} Sweep;

static ALWAYS_INLINE void count_use(Sweep *sweep, IrValue *operand) {
    IrInstruction *used = &sweep->code[*operand];
    if (UNLIKELY(used->operation == IR_FORWARD))
        used = &sweep->code[ *operand = ssa_resolve(sweep->ssa, *operand)];
    if (UNLIKELY(++used->uses == 0)) {
        used->uses = 1;
        *sweep->revived++ = *operand;
    }
}

static ALWAYS_INLINE void count_listed_uses(Sweep *sweep, IrValue value) {
    const Ssa *ssa = sweep->ssa;
    const IrInstruction *instruction = &sweep->code[value];
    if (instruction->operation == IR_PHI) {
        IrValue *input = ssa_inputs(ssa, value);
        for (uint32_t left = ssa_input_count(ssa, value); left != 0; left--)
            count_use(sweep, input++);
    } else if (instruction->operation == IR_CALL) {
        const IrCall *call = ssa_call_of(ssa, instruction);
        for (uint32_t i = call->first_argument, end = i + call->argument_count; i < end; i++)
            count_use(sweep, &ssa->function.arguments.items[i].value);
    } else {
        IrValue *operand;
        for (uint32_t i = 0; (operand = ssa_listed_operand(ssa, value, i)); i++)
            count_use(sweep, operand);
    }
}

static ALWAYS_INLINE void count_uses(Sweep *sweep, IrValue value) {
    IrInstruction *instruction = &sweep->code[value];
    unsigned layout = layouts[instruction->operation];
    if (layout & HAS_A)
        count_use(sweep, &instruction->a);
    if (layout & HAS_B)
        count_use(sweep, &instruction->b);
    if (layout < HAS_C)
        return;
    if (layout & HAS_C)
        count_use(sweep, &instruction->c);
    if (layout & HAS_LIST)
        count_listed_uses(sweep, value);
}

// Going backwards meets all uses of a value before the value itself, except those by the phis of a
// cycle. So what seems dead is only set aside, until those have been counted too.
void ssa_tidy(Ssa *ssa) {
    ssa_analyse(ssa);
    drop_trivial_phis(ssa);
    ArenaMark mark = arena_mark(ssa->scratch);
    uint32_t count = ssa_value_count(ssa);
    IrValue *stack = arena_allocate(ssa->scratch, count * sizeof *stack);
    IrValue *aside = arena_allocate(ssa->scratch, count * sizeof *aside);
    uint32_t aside_count = 0;
    Sweep sweep = {ssa, ssa->function.instructions.items, stack};
    const SsaLinks *links = ssa->links.items;
    for (IrValue value = 0; value < count; value++)
        sweep.code[value].uses = 0;
    for (uint32_t rank = ssa->order.count; rank-- != 0;)
        for (IrValue value = ssa_block(ssa, ssa->order.items[rank])->last; value != IR_NO_VALUE;
             value = links[value].previous) {
            if (sweep.code[value].uses != 0 || ssa_has_effect(ssa, &sweep.code[value])) {
                count_uses(&sweep, value);
            } else {
                sweep.code[value].uses = SET_ASIDE;
                aside[aside_count++] = value;
            }
        }
    while (sweep.revived != stack)
        count_uses(&sweep, *--sweep.revived);
    for (uint32_t i = 0; i < aside_count; i++)
        if (sweep.code[aside[i]].uses == SET_ASIDE) {
            sweep.code[aside[i]].uses = 0;
            ssa_remove(ssa, aside[i]);
        }
    sweep.code[IR_NO_VALUE].uses = 0;
    arena_rewind(ssa->scratch, mark);
}
