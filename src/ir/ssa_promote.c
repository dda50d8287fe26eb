// Variables to values. Phis go at the iterated dominance frontier of a variable's assignments,
// where it is live, after Cytron and others, "Efficiently Computing Static Single Assignment Form
// and the Control Dependence Graph".
#include "ir/story.h"

// Finding where each variable is live may take time for the function's size, squared. Once it has
// cost this much for each value, a variable with few joins gets a phi at them all, live or not.
enum { ALLOWANCE = 32, FEW_INPUTS_FOR_SETTER = 16 };

typedef struct {
    BlockNode *setters;
    BlockNode *readers; // the blocks that read it before they set it
    IrValue current;    // while renaming
} Variable;

// For each block, one more than the latest variable of which something was so.
typedef struct {
    BlockNode *frontier;
    uint32_t sets;
    uint32_t is_live;
    uint32_t has_phi;
    uint32_t is_join;
} BlockMarks;

typedef struct {
    IrSlot slot;
    IrValue value;
} Binding;

typedef struct SlotNode {
    struct SlotNode *next;
    IrSlot slot;
} SlotNode;

// What the story needs of a block.
typedef struct {
    SlotNode *merged; // the variables whose assignments meet here with no phi
    uint32_t stamp;
    uint32_t last_moment;
} Chapter;

typedef struct {
    Ssa *ssa;
    Variable *variables;
    BlockMarks *marks;
    BlockId *stack;
    IrValue first_phi;
    Vector(IrSlot) phi_slots; // of the new phis, which are numbered in a row
    Vector(Binding) shadowed;
    int64_t allowance; // of blocks, for finding where variables are live
    Chapter *chapters; // if the story is yet to be told
} Promoter;

static void note_block(Promoter *p, BlockNode **list, BlockId block) {
    if (!*list || (*list)->block != block)
        *list = arena_copy(p->ssa->scratch, &(BlockNode){*list, block}, sizeof **list);
}

static void find_accesses(Promoter *p) {
    FOR_EACH_BLOCK (block, p->ssa)
        FOR_EACH_VALUE (value, p->ssa, block) {
            const IrInstruction *instruction = ssa_at(p->ssa, value);
            if (instruction->operation != IR_GET && instruction->operation != IR_SET)
                continue;
            Variable *variable = &p->variables[instruction->a];
            if (instruction->operation == IR_SET)
                note_block(p, &variable->setters, block);
            else if (!variable->setters || variable->setters->block != block)
                note_block(p, &variable->readers, block);
        }
}

static void find_frontiers(Promoter *p) {
    FOR_EACH_BLOCK (id, p->ssa) {
        const BasicBlock *block = ssa_block(p->ssa, id);
        for (uint32_t i = 0; i < block->predecessors.count; i++)
            for (BlockId above = block->predecessors.items[i].block; above != block->dominator;
                 above = ssa_block(p->ssa, above)->dominator) {
                BlockNode **frontier = &p->marks[above].frontier;
                if (*frontier && (*frontier)->block == id)
                    break;
                note_block(p, frontier, id);
            }
    }
}

static void mark_live_blocks(Promoter *p, const Variable *variable, uint32_t stamp) {
    uint32_t count = 0;
    for (const BlockNode *node = variable->readers; node; node = node->next)
        p->marks[p->stack[count++] = node->block].is_live = stamp;
    while (count != 0) {
        const EdgeList *predecessors = &ssa_block(p->ssa, p->stack[--count])->predecessors;
        p->allowance -= predecessors->count;
        for (uint32_t i = 0; i < predecessors->count; i++) {
            BlockMarks *marks = &p->marks[predecessors->items[i].block];
            if (marks->is_live != stamp && marks->sets != stamp) {
                marks->is_live = stamp;
                p->stack[count++] = predecessors->items[i].block;
            }
        }
    }
}

// Takes the variable to be live wherever its assignments meet. Returns false, having marked no
// block as live, if that would make too many inputs of phis.
static bool mark_few_joins(Promoter *p, const Variable *variable, uint32_t stamp) {
    uint32_t count = 0;
    for (const BlockNode *node = variable->setters; node; node = node->next)
        p->stack[count++] = node->block;
    int64_t inputs_left = (int64_t)FEW_INPUTS_FOR_SETTER * count;
    for (uint32_t done = 0; done < count; done++)
        for (const BlockNode *node = p->marks[p->stack[done]].frontier; node; node = node->next) {
            BlockMarks *marks = &p->marks[node->block];
            if (marks->is_join == stamp)
                continue;
            marks->is_join = stamp;
            inputs_left -= ssa_block(p->ssa, node->block)->predecessors.count;
            if (inputs_left < 0)
                return false;
            if (marks->sets != stamp)
                p->stack[count++] = node->block;
        }
    for (uint32_t i = 0; i < count; i++)
        p->marks[p->stack[i]].is_live = stamp;
    return true;
}

// A variable that is set once, above all that read it, needs no phi.
static bool is_set_once_above(const Promoter *p, const Variable *variable) {
    BlockId setter = variable->setters->block;
    for (const BlockNode *node = variable->readers; node; node = node->next)
        if (node->block == setter || !ssa_dominates(p->ssa, setter, node->block))
            return false;
    return !variable->setters->next;
}

static void place_phis(Promoter *p, IrSlot slot) {
    const Variable *variable = &p->variables[slot];
    if (!variable->readers || !variable->setters || is_set_once_above(p, variable))
        return;
    uint32_t stamp = slot + 1;
    for (const BlockNode *node = variable->setters; node; node = node->next)
        p->marks[node->block].sets = stamp;
    if (p->allowance >= 0 || !mark_few_joins(p, variable, stamp))
        mark_live_blocks(p, variable, stamp);
    ssa_reserve(p->ssa, 0);
    uint32_t count = 0;
    for (const BlockNode *node = variable->setters; node; node = node->next)
        p->stack[count++] = node->block;
    while (count != 0)
        for (const BlockNode *node = p->marks[p->stack[--count]].frontier; node;
             node = node->next) {
            BlockMarks *marks = &p->marks[node->block];
            if (marks->has_phi == stamp || marks->is_live != stamp)
                continue;
            marks->has_phi = stamp;
            ssa_add_phi(p->ssa, node->block, p->ssa->function.slots.items[slot].type);
            PUSH(p->ssa->scratch, &p->phi_slots, slot);
            if (marks->sets != stamp)
                p->stack[count++] = node->block;
        }
}

// ---- The story

static void find_merges(Promoter *p, IrSlot slot) {
    uint32_t count = 0;
    for (const BlockNode *setter = p->variables[slot].setters; setter; setter = setter->next)
        for (p->stack[count++] = setter->block; count != 0;)
            for (const BlockNode *node = p->marks[p->stack[--count]].frontier; node;
                 node = node->next) {
                Chapter *chapter = &p->chapters[node->block];
                if (chapter->stamp == slot + 1)
                    continue;
                chapter->stamp = slot + 1;
                p->stack[count++] = node->block;
                if (p->marks[node->block].has_phi != slot + 1)
                    chapter->merged = arena_copy(
                        p->ssa->scratch, &(SlotNode){chapter->merged, slot}, sizeof(SlotNode));
            }
}

static void tell_assignment(Ssa *ssa, uint32_t *moment, IrSlot slot, IrValue value) {
    if (ssa->function.slots.items[slot].is_shown)
        *moment = story_add_moment(
            ssa, (Moment){*moment,
                          ssa->story->moments.items[*moment].origin,
                          slot,
                          {.index = value, .kind = value ? MEANS_VALUE : MEANS_NOTHING}});
}

// So far an instruction has one more than its index in `origins`, or 0 if it is none of the
// source's.
static void tell_block(Promoter *p, BlockId block) {
    Ssa *ssa = p->ssa;
    uint32_t moment = block != ENTRY_BLOCK
                          ? p->chapters[ssa_block(ssa, block)->dominator].last_moment
                          : story_add_moment(ssa, (Moment){.variable = NO_VARIABLE});
    for (const SlotNode *node = p->chapters[block].merged; node; node = node->next)
        tell_assignment(ssa, &moment, node->slot, IR_NO_VALUE);
    FOR_EACH_VALUE (value, ssa, block) {
        const IrInstruction *instruction = ssa_at(ssa, value);
        uint32_t *origin = &ssa_links(ssa, value)->origin;
        if (*origin != 0 && ssa->story->entry == 0)
            ssa->story->entry = moment;
        if (*origin != 0 && *origin - 1 != ssa->story->moments.items[moment].origin)
            moment = story_add_moment(ssa, (Moment){moment, *origin - 1, .variable = NO_VARIABLE});
        *origin = *origin != 0 ? moment : 0;
        if (instruction->operation == IR_SET)
            tell_assignment(ssa, &moment, instruction->a, instruction->b);
        else if (value >= p->first_phi)
            tell_assignment(ssa, &moment, p->phi_slots.items[value - p->first_phi], value);
    }
    if (ssa->story->entry == 0)
        ssa->story->entry = moment;
    p->chapters[block].last_moment = moment;
}

// ---- Renaming

static void bind(Promoter *p, IrSlot slot, IrValue value) {
    PUSH(p->ssa->scratch, &p->shadowed, (Binding){slot, p->variables[slot].current});
    p->variables[slot].current = value;
}

static IrValue current_value(Promoter *p, IrSlot slot) {
    IrValue value = p->variables[slot].current;
    return value ? value : ssa_undefined(p->ssa, p->ssa->function.slots.items[slot].type);
}

static void rename_block(Promoter *p, BlockId id) {
    Ssa *ssa = p->ssa;
    FOR_EACH_VALUE (value, ssa, id) {
        const IrInstruction *instruction = ssa_at(ssa, value);
        if (instruction->operation == IR_GET) {
            ssa_replace(ssa, value, current_value(p, instruction->a));
        } else if (instruction->operation == IR_SET) {
            bind(p, instruction->a, instruction->b);
            ssa_remove(ssa, value);
        } else if (value >= p->first_phi) {
            bind(p, p->phi_slots.items[value - p->first_phi], value);
        }
    }
    const EdgeList *successors = &ssa_block(ssa, id)->successors;
    for (uint32_t i = 0; i < successors->count; i++)
        FOR_EACH_PHI (phi, ssa, successors->items[i].block)
            if (phi >= p->first_phi)
                ssa_inputs(ssa, phi)[successors->items[i].index] =
                    current_value(p, p->phi_slots.items[phi - p->first_phi]);
}

// Walks the tree of dominators. `stack` holds, for each open block, how many bindings came before.
static void rename_all(Promoter *p) {
    for (BlockId block = ENTRY_BLOCK; block != NO_BLOCK;) {
        p->stack[block] = p->shadowed.count;
        rename_block(p, block);
        BlockId next = ssa_block(p->ssa, block)->first_child;
        for (; next == NO_BLOCK && block != NO_BLOCK; block = ssa_block(p->ssa, block)->dominator) {
            for (; p->shadowed.count > p->stack[block]; p->shadowed.count--)
                p->variables[LAST(&p->shadowed).slot].current = LAST(&p->shadowed).value;
            next = ssa_block(p->ssa, block)->next_sibling;
        }
        block = next;
    }
}

void ssa_promote(Ssa *ssa) {
    ssa_analyse(ssa);
    ArenaMark mark = arena_mark(ssa->scratch);
    Promoter p = {ssa,
                  NEW_ARRAY(ssa->scratch, Variable, ssa->function.slots.count),
                  NEW_ARRAY(ssa->scratch, BlockMarks, ssa->blocks.count),
                  NEW_ARRAY(ssa->scratch, BlockId, ssa->blocks.count),
                  .first_phi = ssa_value_count(ssa),
                  .allowance = (int64_t)ALLOWANCE * ssa_value_count(ssa)};
    find_accesses(&p);
    find_frontiers(&p);
    if (ssa->story && ssa->story->entry == 0)
        p.chapters = NEW_ARRAY(ssa->scratch, Chapter, ssa->blocks.count);
    for (IrSlot slot = 0; slot < ssa->function.slots.count; slot++) {
        place_phis(&p, slot);
        if (UNLIKELY(p.chapters) && ssa->function.slots.items[slot].is_shown)
            find_merges(&p, slot);
    }
    if (UNLIKELY(p.chapters))
        FOR_EACH_BLOCK (block, ssa)
            tell_block(&p, block);
    ssa_reserve(ssa, 0);
    rename_all(&p);
    arena_rewind(ssa->scratch, mark);
}
