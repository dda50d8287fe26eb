// Jump threading. From each branch a search goes backwards along short paths, restating the
// branch's question through the phis that it passes, until a constant or an earlier branch answers
// it. The path is then copied for the edge that led into it, and the copy goes straight on.
//
// A copy runs only when its original would have, so what was found about the one holds for the
// other, and all the paths can be found first and copied in one go.
#include "opt/fold.h"
#include "opt/predicate.h"

enum {
    LONGEST_PATH = 4,
    MOST_COPIED = 12, // instructions in one path
    MOST_COPIED_FOR_SIZE = 2,
    COPIED_PER_BLOCK = 3,     // of the function, in all
    MOST_PATHS = 1000,        // each may make a join, which needs a phi for every live variable
    MOST_EDGES_SEARCHED = 24, // from one branch, beyond those into its own block
    MOST_DOMINATORS_ASKED = 6,
    NOT_COPIED = 1000,
    CALL_COST = 4,
};

// The copy keeps its branch, which it brings next to the comparison that it tests.
enum { STILL_BRANCHES = NO_SUCCESSOR - 1 };

typedef struct {
    BlockId blocks[LONGEST_PATH]; // from the branch backwards
    uint32_t length;
    uint32_t outcome; // the index of the branch's successor
    BlockId copy;     // of the block where it starts
} Path;

typedef struct {
    Edge entry; // by its near end
    uint32_t path;
} Thread;

typedef struct {
    Optimizer *o;
    Ssa *ssa;
    uint8_t *tests; // for each value, how many branches ask about it, up to 2
    Vector(Path) paths;
    Vector(Thread) threads;
    int64_t budget; // of instructions to copy

    // The search in hand.
    Path path;
    uint32_t first_path; // of those that end in this branch
    uint32_t edges_left;
    bool is_switch; // so only the subject of the question counts
} Threader;

static uint32_t cost_of_copying(const Ssa *ssa, BlockId block) {
    uint32_t cost = 0;
    for (IrValue value = ssa_links(ssa, ssa_block(ssa, block)->last)->previous;
         value != IR_NO_VALUE && cost <= MOST_COPIED; value = ssa_links(ssa, value)->previous) {
        IrOperation operation = ssa_at(ssa, value)->operation;
        if (operation == IR_PHI)
            break;
        if (operation == IR_ASM)
            return NOT_COPIED;
        cost += operation == IR_CALL ? CALL_COST : !is_comparison(operation);
    }
    return cost;
}

static uint32_t outcome_given(const Threader *t, const Predicate *question, const Predicate *fact) {
    if (!t->is_switch) {
        Answer answer = predicate_implies(fact, question);
        return answer == ANSWER_UNKNOWN ? NO_SUCCESSOR : answer;
    }
    if (fact->subject != question->subject || fact->other != IR_NO_VALUE || fact->span != 0)
        return NO_SUCCESSOR;
    IrValue number = ssa_integer(t->ssa, ssa_type(t->ssa, fact->subject), (int64_t)fact->low);
    return branch_decide(t->ssa, t->path.blocks[0], number);
}

static uint32_t outcome_of_fixed(const Threader *t, const Predicate *question) {
    int64_t number;
    if (t->is_switch)
        return branch_decide(t->ssa, t->path.blocks[0], question->subject);
    if (question->other != IR_NO_VALUE)
        return NO_SUCCESSOR;
    if (ssa_is_constant(t->ssa, question->subject, &number))
        return !predicate_holds_for(question, number);
    if (!branch_is_not_null(t->ssa, question->subject))
        return NO_SUCCESSOR;
    Predicate fact = predicate_of(t->ssa, question->subject);
    return outcome_given(t, question, &fact);
}

static uint32_t outcome_by_range(const Threader *t, const Predicate *question) {
    IrOperation operation = ssa_at(t->ssa, question->subject)->operation;
    if (question->other != IR_NO_VALUE || t->is_switch || operation == IR_LOAD ||
        operation == IR_CALL || operation == IR_PHI)
        return NO_SUCCESSOR;
    Bounds bounds = opt_range(t->o, NULL, question->subject);
    Predicate fact = {question->subject, .low = bounds.least, .span = bounds.most - bounds.least,
                      .mask = question->mask};
    return outcome_given(t, question, &fact);
}

// Where the branch will go, judging by an edge and by those that must be taken to get there.
static uint32_t outcome_on_edge(const Threader *t, const Predicate *question, Edge edge) {
    const Ssa *ssa = t->ssa;
    BlockId home = ssa_block_of(ssa, question->subject);
    if (home == NO_BLOCK)
        return outcome_of_fixed(t, question);
    if (t->tests[question->subject] == 0)
        return NO_SUCCESSOR;
    for (unsigned steps = 0; steps < MOST_DOMINATORS_ASKED; steps++) {
        if (edge.index != NO_SUCCESSOR) {
            Predicate fact = predicate_on_edge(ssa, edge.block, edge.index);
            uint32_t outcome = outcome_given(t, question, &fact);
            if (outcome != NO_SUCCESSOR)
                return outcome;
        }
        if (edge.block == home || edge.block == ENTRY_BLOCK)
            break;
        edge = predecessor_count(ssa, edge.block) == 1
                   ? edge_in(ssa, edge.block, 0)
                   : (Edge){ssa_block(ssa, edge.block)->dominator, NO_SUCCESSOR};
    }
    return NO_SUCCESSOR;
}

// Edges that take the same path to the same end share its copy.
static void add_thread(Threader *t, Edge entry, uint32_t outcome, uint32_t cost) {
    const Ssa *ssa = t->ssa;
    Path *path = &t->path;
    BlockId branch = path->blocks[0];
    // A copy of a header that led back into its loop would be a second way in.
    if (is_loop_header(ssa, branch) &&
        (outcome == STILL_BRANCHES ||
         ssa_in_loop(ssa, ssa_block(ssa, branch)->loop, ssa_successor(ssa, branch, outcome))))
        return;
    path->outcome = outcome;
    uint32_t number =
        MAX(t->first_path + MOST_EDGES_SEARCHED, t->paths.count) - MOST_EDGES_SEARCHED;
    if (outcome == STILL_BRANCHES)
        number = t->paths.count;
    while (number < t->paths.count && memcmp(&t->paths.items[number], path, sizeof *path) != 0)
        number++;
    cost += successor_count(ssa, branch) / 8;
    if ((number == t->paths.count && (cost > t->budget || number == MOST_PATHS)) ||
        !opt_may_rewrite(t->o))
        return;
    if (number == t->paths.count) {
        t->budget -= cost;
        PUSH(t->o->scratch, &t->paths, *path);
    }
    PUSH(t->o->scratch, &t->threads, (Thread){entry, number});
}

static IrValue value_on_edge(const Ssa *ssa, IrValue value, BlockId block, uint32_t index) {
    return ssa_block_of(ssa, value) == block ? ssa_inputs(ssa, value)[index] : value;
}

static bool is_computed_in(const Ssa *ssa, IrValue value, BlockId block) {
    return ssa_block_of(ssa, value) == block && ssa_at(ssa, value)->operation != IR_PHI;
}

static bool may_be_answered(const Threader *t, const Predicate *question) {
    return ssa_at(t->ssa, question->subject)->operation == IR_PHI ||
           ssa_at(t->ssa, question->other)->operation == IR_PHI || t->tests[question->subject] > 1;
}

// Whether the branch tests a phi which, by this edge, is the result of a comparison.
static bool is_fed_comparison(const Threader *t, const Predicate *question, uint32_t index) {
    const Ssa *ssa = t->ssa;
    BlockId block = t->path.blocks[0];
    if (t->is_switch || t->path.length != 1 || question->other != IR_NO_VALUE ||
        ssa_block_of(ssa, question->subject) != block)
        return false;
    return is_comparison(ssa_at(ssa, ssa_inputs(ssa, question->subject)[index])->operation);
}

// Adds `block` to the start of the path, whose question is about values at that block's end.
static void search(Threader *t, BlockId block, const Predicate *question, uint32_t cost) {
    const Ssa *ssa = t->ssa;
    if (is_computed_in(ssa, question->subject, block) ||
        is_computed_in(ssa, question->other, block))
        return;
    cost += cost_of_copying(ssa, block);
    if (cost > (opt_favours_size(t->o) ? MOST_COPIED_FOR_SIZE : MOST_COPIED))
        return;
    t->path.blocks[t->path.length++] = block;
    for (uint32_t i = 0; i < predecessor_count(ssa, block); i++) {
        if (t->path.length > 1 && (t->edges_left == 0 || t->edges_left-- == 0))
            break;
        Edge edge = edge_in(ssa, block, i);
        if (ends_in(ssa, edge.block, IR_INDIRECT_JUMP))
            break;
        Predicate earlier = *question;
        earlier.subject = value_on_edge(ssa, question->subject, block, i);
        earlier.other = value_on_edge(ssa, question->other, block, i);
        if (!t->is_switch)
            earlier = predicate_restate(ssa, earlier, earlier.subject, earlier.other);
        uint32_t outcome = outcome_on_edge(t, &earlier, edge);
        if (outcome == NO_SUCCESSOR && earlier.subject != question->subject)
            outcome = outcome_by_range(t, &earlier);
        if (outcome == NO_SUCCESSOR && cost <= MOST_COPIED_FOR_SIZE &&
            is_fed_comparison(t, question, i))
            outcome = STILL_BRANCHES;
        if (outcome != NO_SUCCESSOR)
            add_thread(t, edge, outcome, cost);
        else if (t->path.length < LONGEST_PATH && may_be_answered(t, &earlier) &&
                 !is_loop_header(ssa, block) && !is_loop_header(ssa, edge.block) &&
                 ssa_block(ssa, edge.block)->rank < ssa_block(ssa, block)->rank &&
                 !ends_in(ssa, edge.block, IR_SWITCH))
            search(t, edge.block, &earlier, cost + (ends_in(ssa, edge.block, IR_IF) ? 2 : 0));
    }
    t->path.blocks[--t->path.length] = NO_BLOCK;
}

// The subject is IR_NO_VALUE if the block asks nothing.
static Predicate question_of(const Ssa *ssa, BlockId block) {
    if (ends_in(ssa, block, IR_IF))
        return predicate_of(ssa, tested_value(ssa, block));
    return (Predicate){.subject = ends_in(ssa, block, IR_SWITCH) ? tested_value(ssa, block) : 0};
}

static void find_threads(Threader *t) {
    const Ssa *ssa = t->ssa;
    // Answering questions adds constants, but no test is of those.
    t->tests = NEW_ARRAY(t->o->scratch, uint8_t, ssa_value_count(ssa));
    Predicate *questions = arena_allocate(t->o->scratch, ssa->order.count * sizeof *questions);
    for (uint32_t rank = 0; rank < ssa->order.count; rank++) {
        questions[rank] = question_of(ssa, ssa->order.items[rank]);
        t->tests[questions[rank].subject] += t->tests[questions[rank].subject] < 2;
    }
    for (uint32_t rank = 1; rank < ssa->order.count; rank++) {
        if (questions[rank].subject == IR_NO_VALUE || !may_be_answered(t, &questions[rank]))
            continue;
        t->is_switch = ends_in(ssa, ssa->order.items[rank], IR_SWITCH);
        t->first_path = t->paths.count;
        t->edges_left = MOST_EDGES_SEARCHED;
        search(t, ssa->order.items[rank], &questions[rank], 0);
    }
}

static void copy_path(Ssa *ssa, Path *path, BlockId *copies, IrValue *values) {
    ssa_reserve(ssa, 0);
    ssa_clone_blocks(ssa, path->blocks, path->length, copies, values);
    path->copy = copies[path->blocks[path->length - 1]];
    if (path->outcome != STILL_BRANCHES)
        ssa_keep_successor(ssa, copies[path->blocks[0]], path->outcome);
    // Only the path's own edges stay among the copies: by any other the answer may differ.
    for (uint32_t i = 0; i < path->length; i++) {
        BlockId copy = copies[path->blocks[i]];
        for (uint32_t j = 0; j < successor_count(ssa, copy); j++)
            for (uint32_t k = 0; k < path->length; k++)
                if (k + 1 != i && ssa_successor(ssa, copy, j) == copies[path->blocks[k]])
                    ssa_redirect(ssa, copy, j, path->blocks[k]);
    }
    for (uint32_t i = 0; i < path->length; i++)
        copies[path->blocks[i]] = NO_BLOCK;
}

// The last go first, so that a copy takes over the short cuts that lead out of its original.
static void copy_paths(Threader *t) {
    Ssa *ssa = t->ssa;
    Arena *scratch = t->o->scratch;
    uint32_t block_count = ssa->blocks.count;
    bool *is_chosen = NEW_ARRAY(scratch, bool, block_count);
    for (uint32_t i = 0; i < t->paths.count; i++)
        for (uint32_t j = 0; j < t->paths.items[i].length; j++)
            is_chosen[t->paths.items[i].blocks[j]] = true;
    ssa_demote(ssa, is_chosen);
    BlockId *copies = NEW_ARRAY(scratch, BlockId, block_count + t->paths.count * LONGEST_PATH);
    IrValue *values = NEW_ARRAY(scratch, IrValue, ssa_value_count(ssa));
    for (uint32_t i = t->threads.count; i-- != 0;) {
        Edge entry = t->threads.items[i].entry;
        Path *path = &t->paths.items[t->threads.items[i].path];
        if (ssa_successor(ssa, entry.block, entry.index) >= block_count)
            continue;
        if (path->copy == NO_BLOCK)
            copy_path(ssa, path, copies, values);
        ssa_redirect(ssa, entry.block, entry.index, path->copy);
    }
    ssa_promote(ssa);
}

bool opt_thread_jumps(Optimizer *o) {
    Ssa *ssa = o->ssa;
    if (ssa->order.count < 4 || ssa->function.calls_returns_twice)
        return false;
    Threader t = {o, ssa, .budget = (int64_t)ssa->order.count * COPIED_PER_BLOCK + 4 * MOST_COPIED};
    find_threads(&t);
    if (t.threads.count != 0)
        copy_paths(&t);
    return t.threads.count != 0;
}
