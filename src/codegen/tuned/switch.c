// Switches: one jump through a table, or else a search that the quick generator writes.
#include "codegen/tuned/select.h"

static void add_scratch(Selection *s, unsigned field) {
    select_add(s, (MirOperand){select_temporary(s, IR_I64), MIR_DEFINES | MIR_EARLY, ANY_REGISTER,
                               0, field});
}

static bool leads_nowhere(const Selection *s, BlockId block) {
    while (s->code[ssa_block(s->ssa, block)->first].operation == IR_GOTO &&
           ssa_block(s->ssa, ssa_successor(s->ssa, block, 0))->rank >
               ssa_block(s->ssa, block)->rank)
        block = ssa_successor(s->ssa, block, 0);
    return s->code[ssa_block(s->ssa, block)->first].operation == IR_UNREACHABLE;
}

// The table starts at zero if that wastes little, and covers all that the number can be if that
// spares the check of its range.
static void jump_through_table(Selection *s, IrValue number, const IrSwitch *choice,
                               Cluster cluster) {
    enum { MOST_WASTED_BELOW = 3, MOST_WASTED_FOR_RANGE = 64 };
    const ValueFacts *facts = &s->facts[number];
    unsigned size = working_size(select_type(s, number));
    Literal table = {.size = s->dialect->pic == PIC_NONE && s->target->has_absolute_tables ? 8 : 4,
                     .cluster = cluster,
                     .otherwise = choice->otherwise,
                     .lowest = cluster.first->low};
    uint64_t highest = table.lowest + cluster_span(cluster);
    bool is_covered = facts->order != 0 && facts->bits < 8 * size_of(select_type(s, number)) &&
                      facts->bits < 16 && table.lowest <= highest && highest >> facts->bits == 0 &&
                      (1U << facts->bits) - cluster_span(cluster) <= MOST_WASTED_FOR_RANGE;
    if (is_covered)
        highest = (1U << facts->bits) - 1;
    if (is_covered || table.lowest <= MOST_WASTED_BELOW)
        table.lowest = 0;
    table.entry_count = highest - table.lowest + 1;
    Virtual index = select_extended(s, number, choice->is_signed, size);
    if (table.lowest != 0)
        index = s->target->add_number(s, size, index, (int32_t)-table.lowest);
    else if (select_type(s, number) == IR_I32 && !s->target->extends_table_indices)
        index = select_extended(s, number, false, 8);
    uint32_t literal = s->tuned->literals.count;
    PUSH(s->mir->arena, &s->tuned->literals, table);
    Virtual start = NO_VIRTUAL;
    if (table.size == 4) {
        start = s->target->take_address(s, NO_VIRTUAL, anchored(ANCHOR_LITERAL, literal, 0));
        select_as_recipe(s);
    }
    Details *details = details_of(select_begin(s, TUNED_TABLE_JUMP, size));
    details->anchor = literal;
    details->condition = !is_covered && !leads_nowhere(s, choice->otherwise);
    select_add_use(s, index, 0);
    if (start != NO_VIRTUAL) {
        select_add_use(s, start, 1);
        add_scratch(s, 2);
    }
}

void select_switch(Selection *s, IrValue value) {
    const IrInstruction *instruction = &s->code[value];
    IrFunction *function = &s->ssa->function;
    IrSwitch *choice = &function->switches.items[instruction->b];
    choice->otherwise = ssa_successor(s->ssa, s->block, choice->otherwise);
    for (uint32_t i = 0; i < choice->case_count; i++) {
        IrLabel *label = &function->cases.items[choice->first_case + i].label;
        *label = ssa_successor(s->ssa, s->block, *label);
    }
    unsigned size = working_size(select_type(s, instruction->a));
    switch_plan(&s->clusters, s->ssa->scratch, function, choice, !s->dialect->no_jump_tables);
    const Cluster *first = s->clusters.items;
    if (s->clusters.count == 1 && first->count > 1 &&
        (size == 4 || fits_int32((int64_t)-first->first->low))) {
        jump_through_table(s, instruction->a, choice, *first);
        return;
    }
    Virtual number = select_extended(s, instruction->a, choice->is_signed, size);
    select_begin(s, TUNED_SEARCH, size);
    select_add_use(s, number, 0);
    select_newest(s)->traits = MIR_STAYS_SINGLE;
    details_of(select_newest(s))->anchor = instruction->b;
    add_scratch(s, 1);
    add_scratch(s, 2);
}
