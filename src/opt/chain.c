// Runs of branches that all compare one value with constants. Such a run becomes a switch if that
// can be done in fewer tests: as one range, by a mask of bits, or through a table.
#include "opt/predicate.h"

enum {
    LONGEST_CHAIN = 64,
    MOST_INSTRUCTIONS_IN_LINK = 4,
    FEWEST_TESTS_FOR_MASK = 3,
    FEWEST_TESTS_FOR_TABLE = 7,
    MOST_ENTRIES_PER_TEST = 8,
    MOST_MASKS = 2,
};

typedef struct {
    Predicate predicate; // for leaving the chain here
    uint32_t label;
} Test;

typedef struct {
    Ssa *ssa;
    BlockId blocks[LONGEST_CHAIN];
    Test tests[LONGEST_CHAIN];
    uint32_t length;
    Edge exits[LONGEST_CHAIN + 1]; // by label
    uint32_t exit_count;
    uint32_t last_label; // for what passes every test
    // Every value of the type, in order, from the least signed one if the type is wide.
    IrCase cases[2 * LONGEST_CHAIN + 1];
    uint32_t case_count;
    uint32_t otherwise;
    uint64_t least;
} Chain;

static bool asks_about(const Ssa *ssa, BlockId block, IrValue subject) {
    if (!ends_in(ssa, block, IR_IF) || branch_is_predictable(ssa, block))
        return false;
    Predicate predicate = predicate_of(ssa, tested_value(ssa, block));
    return predicate.subject == subject && predicate.other == IR_NO_VALUE;
}

// Whether a block does nothing but test `subject` for its one predecessor.
static bool is_link(const Ssa *ssa, BlockId block, IrValue subject) {
    if (predecessor_count(ssa, block) != 1 || !ends_in(ssa, block, IR_IF))
        return false;
    uint32_t count = 0;
    IrValue wanted = ssa_terminator(ssa, block)->a;
    for (IrValue value = ssa_links(ssa, ssa_block(ssa, block)->last)->previous;
         value != IR_NO_VALUE; value = ssa_links(ssa, value)->previous) {
        if (value != wanted || ssa_at(ssa, value)->uses != 1 || ++count > MOST_INSTRUCTIONS_IN_LINK)
            return false;
        wanted = ssa_at(ssa, value)->a;
    }
    return ssa_block_of(ssa, subject) != block && asks_about(ssa, block, subject);
}

static uint32_t label_for(Chain *c, Edge edge) {
    while (starts_with(c->ssa, edge.block, IR_GOTO) && predecessor_count(c->ssa, edge.block) == 1)
        edge = edge_out(c->ssa, edge.block, 0);
    for (uint32_t label = 0; label < c->exit_count; label++)
        if (branch_edges_agree(c->ssa, edge, c->exits[label]))
            return label;
    c->exits[c->exit_count] = edge;
    return c->exit_count++;
}

static void gather(Chain *c, BlockId block, IrValue subject, uint32_t longest) {
    const Ssa *ssa = c->ssa;
    c->length = c->exit_count = 0;
    for (bool goes_on = true; goes_on;) {
        uint32_t onward = !is_link(ssa, ssa_successor(ssa, block, 0), subject);
        c->blocks[c->length] = block;
        c->tests[c->length++] = (Test){predicate_on_edge(ssa, block, !onward),
                                       label_for(c, edge_out(ssa, block, !onward))};
        Edge next = edge_out(ssa, block, onward);
        goes_on = c->length < longest && is_link(ssa, next.block, subject);
        if (!goes_on)
            c->last_label = label_for(c, next);
        block = next.block;
    }
}

// Cuts the values into runs that go the same way. The widest says where the default goes.
static void find_cases(Chain *c) {
    uint64_t mask = c->tests[0].predicate.mask;
    c->least = mask > UINT16_MAX ? ~(mask / 2) : 0;
    c->case_count = 0;
    uint64_t widest = 0;
    for (uint64_t done = 0, span;; done += span + 1) {
        uint64_t low = c->least + done;
        uint32_t label = c->last_label;
        span = mask - done;
        for (uint32_t i = c->length; i-- != 0;) {
            const Predicate *range = &c->tests[i].predicate;
            bool holds = predicate_holds_for(range, low);
            label = holds ? c->tests[i].label : label;
            span = MIN(span, ((holds ? range->low + range->span : range->low - 1) - low) & mask);
        }
        if (c->case_count == 0 || c->cases[c->case_count - 1].label != label)
            c->cases[c->case_count++] = (IrCase){.low = low, .label = label};
        IrCase *newest = &c->cases[c->case_count - 1];
        newest->high = low + span;
        if (newest->high - newest->low >= widest) {
            widest = newest->high - newest->low;
            c->otherwise = label;
        }
        if (span == mask - done)
            break;
    }
    uint32_t kept = 0;
    for (uint32_t i = 0; i < c->case_count; i++)
        if (c->cases[i].label != c->otherwise)
            c->cases[kept++] = c->cases[i];
    c->case_count = kept;
}

static bool repays_switch(const Optimizer *o, const Chain *c) {
    if (c->case_count <= 1)
        return c->length > 1;
    uint64_t span = c->cases[c->case_count - 1].high - c->cases[0].low;
    if (span < 64 && c->exit_count <= MOST_MASKS + 1)
        return c->length >= FEWEST_TESTS_FOR_MASK + 2 * (c->exit_count - 2);
    return c->case_count >= FEWEST_TESTS_FOR_TABLE && !o->dialect->no_jump_tables &&
           span < (uint64_t)c->case_count * MOST_ENTRIES_PER_TEST;
}

static void end_in_switch(const Chain *c, const BlockId *targets, IrValue subject) {
    Ssa *ssa = c->ssa;
    IrFunction *function = &ssa->function;
    BlockId head = c->blocks[0];
    for (uint32_t label = 0; label < c->exit_count; label++)
        ssa_add_edge(ssa, head, targets[label]);
    IrValue last = ssa_block(ssa, head)->last;
    if (c->least == 0)
        subject = ssa_insert(ssa, last, IR_ZEXT, IR_I32, subject, 0, 0);
    *ssa_at(ssa, last) = (IrInstruction){IR_SWITCH, .a = subject, .b = function->switches.count,
                                         .position = ssa_at(ssa, last)->position};
    PUSH(function->arena, &function->switches,
         (IrSwitch){function->cases.count, c->case_count, c->otherwise, .is_signed = true});
    for (uint32_t i = 0; i < c->case_count; i++)
        PUSH(function->arena, &function->cases, c->cases[i]);
    branch_prune_switch(ssa, head);
}

static void end_in_range(const Chain *c, const BlockId *targets, IrValue subject) {
    Ssa *ssa = c->ssa;
    uint64_t mask = c->tests[0].predicate.mask;
    Predicate range = {subject, .low = c->cases->low & mask, .span = c->cases->high - c->cases->low,
                       .mask = mask};
    IrValue last = ssa_block(ssa, c->blocks[0])->last;
    ssa_at(ssa, last)->a = predicate_insert(ssa, last, &range);
    ssa_at(ssa, last)->b = CHANCE_UNKNOWN;
    ssa_add_edge(ssa, c->blocks[0], targets[c->cases->label]);
    ssa_add_edge(ssa, c->blocks[0], targets[c->otherwise]);
}

static void replace_chain(const Chain *c, IrValue subject) {
    Ssa *ssa = c->ssa;
    BlockId targets[LONGEST_CHAIN + 1];
    for (uint32_t label = 0; label < c->exit_count; label++) {
        ssa_add_goto(ssa, targets[label] = ssa_add_block(ssa), c->exits[label].block);
        branch_copy_inputs(ssa, c->exits[label], edge_out(ssa, targets[label], 0).index);
    }
    for (uint32_t i = 0; i < c->length; i++)
        ssa_drop_successors(ssa, c->blocks[i]);
    for (uint32_t i = 1; i < c->length; i++)
        ssa_terminator(ssa, c->blocks[i])->operation = IR_UNREACHABLE;
    if (c->case_count == 1)
        end_in_range(c, targets, subject);
    else
        end_in_switch(c, targets, subject);
}

// If the whole chain does not repay a switch, the tests at its start that share an exit may.
static bool convert(Optimizer *o, Chain *c, BlockId head, IrValue subject) {
    gather(c, head, subject, LONGEST_CHAIN);
    uint32_t alike = 1;
    while (alike < c->length && c->tests[alike].label == c->tests[0].label)
        alike++;
    const uint32_t lengths[] = {c->length, MAX(alike, 2), 2};
    for (size_t i = 0; i < COUNT_OF(lengths); i++) {
        if (i != 0 && lengths[i] == lengths[i - 1])
            continue;
        if (i != 0)
            gather(c, head, subject, lengths[i]);
        find_cases(c);
        if (repays_switch(o, c) && opt_may_rewrite(o)) {
            replace_chain(c, subject);
            return true;
        }
    }
    return false;
}

bool opt_merge_tests(Optimizer *o) {
    Ssa *ssa = o->ssa;
    Chain *chain = arena_allocate(o->scratch, sizeof *chain);
    chain->ssa = ssa;
    bool has_changed = false;
    FOR_EACH_BLOCK (block, ssa) {
        if (!ends_in(ssa, block, IR_IF))
            continue;
        IrValue subject = predicate_of(ssa, tested_value(ssa, block)).subject;
        if ((is_link(ssa, ssa_successor(ssa, block, 0), subject) ||
             is_link(ssa, ssa_successor(ssa, block, 1), subject)) &&
            asks_about(ssa, block, subject))
            has_changed |= convert(o, chain, block, subject);
    }
    return has_changed;
}
