// Lowering switches. The cases are cut into groups, among which a balanced tree of branches
// chooses. A group is a range, a few masks of bits, or a table; only a table is left as a switch,
// whose default cannot be reached.
#include "codegen/switch.h"
#include "opt/fold.h"
#include "opt/predicate.h"
#include "opt/switch.h"

enum {
    MOST_MASKS = 3,
    LONGEST_SEQUENCE = 3, // of groups that are tried one after another
    // A table in a loop grows to this size if it then needs no check of bounds.
    LARGEST_WHOLE_TABLE = 256,
    FEWEST_CASES_IN_WHOLE_TABLE = 16,
};

typedef enum { GROUP_RANGE, GROUP_MASKS, GROUP_TABLE } GroupKind;

typedef struct {
    Cluster cluster;
    GroupKind kind;
} Group;

typedef struct {
    Optimizer *o;
    Ssa *ssa;
    IrValue original; // the switch, now in no block, for its place in the source
    IrValue subject;
    IrType type;
    IrSwitch choice;
    BlockId *targets; // by label; none has a phi
    uint32_t *labels; // by label: one more than its label in the table that is being made
    bool is_complete; // the default cannot be reached
    bool is_in_loop;
    Vector(Group) groups;
} Lowerer;

// ---- Grouping

// How many of the cases, from the first, are best told apart by masks; or 0.
static uint32_t count_masked(const IrCase *cases, uint32_t available) {
    // Comparisons that it takes for one mask, two or three to be the quicker way.
    static const uint8_t fewest_tests[MOST_MASKS] = {3, 5, 6};
    uint32_t labels[MOST_MASKS];
    uint32_t label_count = 0;
    uint32_t tests = 0;
    uint32_t best = 0;
    for (uint32_t i = 0; i < available && cases[i].high - cases->low < 64; i++) {
        uint32_t known = 0;
        while (known < label_count && labels[known] != cases[i].label)
            known++;
        if (known == MOST_MASKS)
            break;
        labels[known] = cases[i].label;
        label_count += known == label_count;
        tests += 1 + (cases[i].low != cases[i].high);
        if (i != 0 && tests >= fewest_tests[label_count - 1])
            best = i + 1;
    }
    return best;
}

static void form_groups(Lowerer *l) {
    ClusterList clusters = {0};
    switch_plan(&clusters, l->o->scratch, &l->ssa->function, &l->choice,
                !l->o->dialect->no_jump_tables);
    // Making tables may move the function's cases.
    const IrCase *listed = cases_of(l->ssa, &l->choice);
    const IrCase *cases = arena_copy(l->o->scratch, listed, l->choice.case_count * sizeof *cases);
    for (uint32_t i = 0; i < clusters.count;) {
        Cluster cluster = clusters.items[i];
        cluster.first = cases + (cluster.first - listed);
        uint32_t singles = 0;
        while (singles < 64 && i + singles < clusters.count &&
               clusters.items[i + singles].count == 1)
            singles++;
        uint32_t masked = count_masked(cluster.first, MAX(singles, cluster.count));
        GroupKind kind = masked >= cluster.count ? GROUP_MASKS
                         : cluster.count > 1     ? GROUP_TABLE
                                                 : GROUP_RANGE;
        i += singles != 0 && masked != 0 ? masked : 1;
        cluster.count = MAX(cluster.count, masked);
        PUSH(l->o->scratch, &l->groups, (Group){cluster, kind});
    }
}

// ---- Code

// Gives a block an end, which a branch, jump or switch can then be made of.
static IrValue open_end(const Lowerer *l, BlockId block) {
    IrValue end = ssa_create(
        l->ssa, (IrInstruction){IR_UNREACHABLE, .position = ssa_at(l->ssa, l->original)->position});
    ssa_links(l->ssa, end)->origin = ssa_links(l->ssa, l->original)->origin;
    ssa_move_to_end(l->ssa, end, block);
    return end;
}

static BlockId new_block(const Lowerer *l) {
    BlockId block = ssa_add_block(l->ssa);
    open_end(l, block);
    return block;
}

static IrValue add(const Lowerer *l, BlockId block, IrOperation operation, IrType type, IrValue a,
                   IrValue b) {
    return ssa_insert(l->ssa, ssa_block(l->ssa, block)->last, operation, type, a, b, 0);
}

static IrValue number(const Lowerer *l, uint64_t bits) {
    return ssa_integer(l->ssa, l->type, (int64_t)bits);
}

static void jump(const Lowerer *l, BlockId block, BlockId to) {
    ssa_terminator(l->ssa, block)->operation = IR_GOTO;
    ssa_add_edge(l->ssa, block, to);
}

// `share` of `total` parts go to `yes`. The chance stays short of making either way cold.
static void branch(const Lowerer *l, BlockId block, IrValue condition, BlockId yes, BlockId no,
                   uint64_t share, uint64_t total) {
    IrInstruction *last = ssa_terminator(l->ssa, block);
    last->operation = IR_IF;
    last->a = condition;
    last->b = MIN(MAX(share * CHANCE_CERTAIN / total, CHANCE_CERTAIN / 8), CHANCE_CERTAIN * 7 / 8);
    ssa_add_edge(l->ssa, block, yes);
    ssa_add_edge(l->ssa, block, no);
}

static CaseRange bounds_of(Cluster cluster) {
    return (CaseRange){cluster.first->low, cluster.first[cluster.count - 1].high};
}

static IrValue test_range(const Lowerer *l, BlockId block, CaseRange range, CaseRange known) {
    IrOperation below = l->choice.is_signed ? IR_SLE : IR_ULE;
    if (range.low != range.high && range.low == known.low)
        return add(l, block, below, IR_I32, l->subject, number(l, range.high));
    if (range.low != range.high && range.high == known.high)
        return add(l, block, below - (IR_SLE - IR_SGE), IR_I32, l->subject, number(l, range.low));
    uint64_t mask = type_mask(l->type);
    Predicate condition = {l->subject, .low = range.low & mask, .span = range.high - range.low,
                           .mask = mask};
    return predicate_insert(l->ssa, ssa_block(l->ssa, block)->last, &condition);
}

static void test_masks(const Lowerer *l, BlockId block, Cluster cluster, IrValue index,
                       CaseRange range) {
    uint64_t masks[MOST_MASKS] = {0};
    uint32_t labels[MOST_MASKS];
    uint32_t count = 0;
    uint64_t left = UINT64_MAX >> (63 - (range.high - range.low));
    for (const IrCase *next = cluster.first; next < cluster.first + cluster.count; next++) {
        uint32_t i = 0;
        while (i < count && labels[i] != next->label)
            i++;
        labels[i] = next->label;
        count += i == count;
        masks[i] |= UINT64_MAX >> (63 - (next->high - next->low)) << (next->low - range.low);
    }
    IrType type = range.high - range.low < 32 ? IR_I32 : IR_I64;
    for (uint32_t i = 0; i < count; left &= ~masks[i++]) {
        if (masks[i] == left || (l->is_complete && i + 1 == count)) {
            jump(l, block, l->targets[labels[i]]);
            return;
        }
        IrValue bits =
            add(l, block, IR_SHR, type, ssa_integer(l->ssa, type, (int64_t)masks[i]), index);
        BlockId next = new_block(l);
        branch(l, block, add(l, block, IR_AND, type, bits, ssa_integer(l->ssa, type, 1)),
               l->targets[labels[i]], next, 1, count + 1 - i);
        block = next;
    }
    jump(l, block, l->targets[l->choice.otherwise]);
}

static void add_entry(const Lowerer *l, BlockId block, IrCase entry) {
    IrFunction *function = &l->ssa->function;
    if (l->labels[entry.label] == 0) {
        l->labels[entry.label] = successor_count(l->ssa, block);
        ssa_add_edge(l->ssa, block, l->targets[entry.label]);
    }
    entry.label = l->labels[entry.label];
    PUSH(function->arena, &function->cases, entry);
}

static void make_table(Lowerer *l, BlockId block, Cluster cluster, IrValue index, CaseRange range) {
    IrFunction *function = &l->ssa->function;
    uint32_t first = function->cases.count;
    ssa_add_edge(l->ssa, block, new_block(l));
    uint64_t next = 0;
    for (const IrCase *entry = cluster.first; entry < cluster.first + cluster.count; entry++) {
        if (entry->low - range.low != next && !l->is_complete)
            add_entry(l, block, (IrCase){next, entry->low - range.low - 1, l->choice.otherwise});
        add_entry(l, block,
                  (IrCase){entry->low - range.low, entry->high - range.low, entry->label});
        next = entry->high - range.low + 1;
    }
    if (next <= range.high - range.low && !l->is_complete)
        add_entry(l, block, (IrCase){next, range.high - range.low, l->choice.otherwise});
    l->labels[l->choice.otherwise] = 0;
    for (uint32_t i = 0; i < cluster.count; i++)
        l->labels[cluster.first[i].label] = 0;
    IrInstruction *last = ssa_terminator(l->ssa, block);
    last->operation = IR_SWITCH;
    last->a = index;
    last->b = function->switches.count;
    PUSH(function->arena, &function->switches,
         (IrSwitch){.first_case = first, .case_count = function->cases.count - first});
}

// The values that a group's code deals with. A few more than its cases may save a step.
static CaseRange choose_range(const Lowerer *l, Group group, CaseRange known, bool is_alone) {
    CaseRange range = bounds_of(group.cluster);
    bool is_table = group.kind == GROUP_TABLE;
    if (!is_alone || group.kind == GROUP_RANGE)
        return range;
    bool is_hot = l->is_in_loop && group.cluster.count >= FEWEST_CASES_IN_WHOLE_TABLE &&
                  !opt_favours_size(l->o);
    uint64_t room = !is_table ? 64 : is_hot ? MIN(LARGEST_WHOLE_TABLE, 8 * group.cluster.count) : 0;
    room = is_table ? MAX(room, range.high - range.low + 4) : room;
    if (!l->is_complete && known.high - known.low < room)
        return known;
    if (range.low <= range.high && range.high < room)
        range.low = 0;
    return range;
}

// Ends `block` with the code for one group. Returns the block for values outside it, if any are.
static BlockId test_group(Lowerer *l, BlockId block, Group group, CaseRange known, uint32_t rest) {
    CaseRange range = choose_range(l, group, known, l->groups.count == 1);
    bool is_certain =
        (rest == 0 && l->is_complete) || (range.low == known.low && range.high == known.high);
    BlockId outside = is_certain ? NO_BLOCK : new_block(l);
    if (group.kind == GROUP_RANGE) {
        BlockId target = l->targets[group.cluster.first->label];
        if (is_certain)
            jump(l, block, target);
        else
            branch(l, block, test_range(l, block, range, known), target, outside, 1, rest + 2);
        return outside;
    }
    IrValue index = l->subject;
    if (range.low != 0)
        index = add(l, block, IR_ADD, l->type, index, number(l, -range.low));
    if (!is_certain) {
        BlockId inside = new_block(l);
        uint32_t share = group.kind == GROUP_TABLE ? group.cluster.count : 1;
        branch(l, block, add(l, block, IR_ULE, IR_I32, index, number(l, range.high - range.low)),
               inside, outside, share, share + rest + 1);
        block = inside;
    }
    if (group.kind == GROUP_MASKS)
        test_masks(l, block, group.cluster, index, range);
    else
        make_table(l, block, group.cluster, index, range);
    return outside;
}

static uint32_t count_cases(const Group *groups, uint32_t count) {
    Cluster last = groups[count - 1].cluster;
    return last.first + last.count - groups->cluster.first;
}

// Tries the groups one after another, the largest first.
static void test_in_turn(Lowerer *l, BlockId block, Group *groups, uint32_t count,
                         CaseRange known) {
    uint32_t rest = count_cases(groups, count);
    for (uint32_t i = 0; i < count && block != NO_BLOCK; i++) {
        for (uint32_t j = i + 1; j < count; j++)
            if (groups[j].cluster.count > groups[i].cluster.count) {
                Group larger = groups[j];
                groups[j] = groups[i];
                groups[i] = larger;
            }
        block = test_group(l, block, groups[i], known, rest -= groups[i].cluster.count);
        CaseRange done = bounds_of(groups[i].cluster);
        known = (CaseRange){done.low == known.low ? done.high + 1 : known.low,
                            done.high == known.high ? done.low - 1 : known.high};
    }
    if (block != NO_BLOCK)
        jump(l, block, l->targets[l->choice.otherwise]);
}

static void search(Lowerer *l, BlockId block, Group *groups, uint32_t count, CaseRange known) {
    if (count <= LONGEST_SEQUENCE) {
        test_in_turn(l, block, groups, count, known);
        return;
    }
    uint32_t half = count / 2;
    uint64_t pivot = groups[half].cluster.first->low;
    BlockId lower = new_block(l);
    BlockId upper = new_block(l);
    IrValue is_lower =
        add(l, block, l->choice.is_signed ? IR_SLT : IR_ULT, IR_I32, l->subject, number(l, pivot));
    branch(l, block, is_lower, lower, upper, count_cases(groups, half), count_cases(groups, count));
    search(l, lower, groups, half, (CaseRange){known.low, pivot - 1});
    search(l, upper, groups + half, count - half, (CaseRange){pivot, known.high});
}

// Drops what lies outside the values that the subject can have.
static void clip_cases(Ssa *ssa, BlockId block, CaseRange known) {
    IrSwitch *choice = switch_of(ssa, block);
    IrCase *cases = cases_of(ssa, choice);
    for (IrCase *one = cases; one < cases + choice->case_count; one++)
        if (!switch_clip_case(choice, one, known))
            one->label = choice->otherwise;
    branch_prune_switch(ssa, block);
}

static void lower(Optimizer *o, BlockId block, CaseRange known) {
    Ssa *ssa = o->ssa;
    uint32_t count = successor_count(ssa, block);
    Lowerer l = {o,
                 ssa,
                 .original = ssa_block(ssa, block)->last,
                 .subject = tested_value(ssa, block),
                 .choice = *switch_of(ssa, block),
                 .targets = NEW_ARRAY(o->scratch, BlockId, count),
                 .labels = NEW_ARRAY(o->scratch, uint32_t, count),
                 .is_in_loop = ssa_block(ssa, block)->loop != 0};
    l.type = ssa_type(ssa, l.subject);
    l.is_complete = starts_with(ssa, ssa_successor(ssa, block, l.choice.otherwise), IR_UNREACHABLE);
    for (uint32_t i = 0; i < count; i++) {
        BlockId target = ssa_successor(ssa, block, i);
        l.targets[i] = starts_with(ssa, target, IR_PHI) ? ssa_split_edge(ssa, block, i) : target;
    }
    ssa_drop_successors(ssa, block);
    ssa_remove(ssa, l.original);
    open_end(&l, block);
    form_groups(&l);
    search(&l, block, l.groups.items, l.groups.count, known);
}

bool opt_lower_switches(Optimizer *o) {
    Ssa *ssa = o->ssa;
    bool has_changed = false;
    if (ssa->function.switches.count == 0)
        return false;
    FOR_EACH_BLOCK (block, ssa) {
        if (!ends_in(ssa, block, IR_SWITCH) || !opt_may_rewrite(o))
            continue;
        has_changed = true;
        ssa_reserve(ssa, 4 * (size_t)switch_of(ssa, block)->case_count);
        CaseRange known =
            switch_values(switch_of(ssa, block), opt_range(o, NULL, tested_value(ssa, block)));
        clip_cases(ssa, block, known);
        if (!ends_in(ssa, block, IR_SWITCH))
            continue;
        switch_look_up(o, block, known);
        lower(o, block, known);
    }
    return has_changed;
}
