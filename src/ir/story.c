// Keeping a function's story true while its code is changed and copied.
#include "ir/story.h"

enum { LONGEST_DERIVATION = 8, LONGEST_DELAY = 32, LONGEST_DISAGREEMENT = 32 };

void story_begin(Ssa *ssa) {
    ssa->story = NEW(ssa->function.arena, Story);
    story_add_moment(ssa, (Moment){.variable = NO_VARIABLE});
    PUSH(ssa->function.arena, &ssa->story->marks, (Mark){0});
}

uint32_t story_add_moment(Ssa *ssa, Moment moment) {
    PUSH(ssa->function.arena, &ssa->story->moments, moment);
    return ssa->story->moments.count - 1;
}

// An instruction that has been removed still has its operands.
Meaning story_settle(const Ssa *ssa, Meaning meaning, const uint32_t *exists) {
    if (meaning.kind != MEANS_VALUE)
        return meaning;
    for (unsigned i = 0; i < LONGEST_DERIVATION; i++) {
        IrValue value = ssa_resolve(ssa, meaning.index);
        const IrInstruction *at = ssa_at(ssa, value);
        int64_t step = 0;
        if (ssa_links(ssa, meaning.index)->is_altered || ssa_links(ssa, value)->is_altered)
            break;
        if (ssa_is_constant(ssa, value, &step))
            return (Meaning){wrapping_sum(meaning.addend, step), 0, MEANS_NUMBER};
        if (at->operation == IR_SLOT_ADDRESS)
            return (Meaning){meaning.addend, at->a, MEANS_SLOT};
        if (at->operation == IR_SYMBOL_ADDRESS ||
            (ssa_block_of(ssa, value) != NO_BLOCK && (!exists || exists[value])))
            return (Meaning){meaning.addend, value, MEANS_VALUE};
        bool is_step =
            at->operation == IR_ADD && ssa_is_constant(ssa, ssa_resolve(ssa, at->b), &step);
        if (!is_step && (at->operation != IR_TRUNCATE || ssa_type(ssa, at->a) > IR_I64))
            break;
        meaning = (Meaning){wrapping_sum(meaning.addend, is_step ? step : 0), at->a, MEANS_VALUE};
    }
    return (Meaning){0};
}

// ---- Marks

static uint32_t new_mark(Ssa *ssa, uint32_t name, Meaning meaning) {
    uint32_t mark = ssa->story->marks.count;
    PUSH(ssa->function.arena, &ssa->story->marks, (Mark){mark, name, meaning});
    return mark;
}

static uint32_t join_rings(Ssa *ssa, uint32_t first, uint32_t second) {
    if (first == 0 || second == 0)
        return first | second;
    Mark *marks = ssa->story->marks.items;
    uint32_t start = marks[first].next;
    marks[first].next = marks[second].next;
    marks[second].next = start;
    return second;
}

// Puts marks after `value`, or at the top of the block if that is a phi or IR_NO_VALUE.
static void put_marks(Ssa *ssa, BlockId block, IrValue value, uint32_t ring) {
    if (value == IR_NO_VALUE || ssa_at(ssa, value)->operation == IR_PHI)
        ssa_block(ssa, block)->marks = join_rings(ssa, ssa_block(ssa, block)->marks, ring);
    else
        ssa_links(ssa, value)->marks = join_rings(ssa, ssa_links(ssa, value)->marks, ring);
}

void story_leave_marks(Ssa *ssa, IrValue value) {
    SsaLinks *links = ssa_links(ssa, value);
    if (links->block != NO_BLOCK)
        put_marks(ssa, links->block, links->previous, links->marks);
    links->marks = 0;
}

// Its moment stays true a little further down its block, unless a name changes on the way.
void story_move(Ssa *ssa, IrValue value, IrValue before) {
    IrValue passed = value;
    for (unsigned i = 0; i < LONGEST_DELAY && passed != IR_NO_VALUE && passed != before &&
                         ssa_links(ssa, passed)->marks == 0;
         i++)
        passed = ssa_links(ssa, passed)->next;
    ssa_links(ssa, value)->is_moved |= passed != before;
    story_leave_marks(ssa, value);
}

void story_join(Ssa *ssa, BlockId block, BlockId next) {
    put_marks(ssa, block, ssa_block(ssa, block)->last, ssa_block(ssa, next)->marks);
    ssa_block(ssa, next)->marks = 0;
}

// The marks of a block that is skipped go before the jump. After a branch there is no place for
// them, so their names lose their meanings.
void story_redirect(Ssa *ssa, BlockId from, BlockId old, BlockId to) {
    const EdgeList *successors = &ssa_block(ssa, old)->successors;
    if (successors->count == 0 ||
        (successors->items[0].block != to && LAST(successors).block != to))
        return;
    bool is_jump = ssa_block(ssa, from)->successors.count == 1 && ssa_block(ssa, from)->last;
    uint32_t ring = 0;
    FOR_EACH_MARK(mark, ssa->story, ssa_block(ssa, old)->marks) {
        Mark copy = ssa->story->marks.items[mark];
        Meaning meaning = is_jump ? story_settle(ssa, copy.meaning, NULL) : (Meaning){0};
        if (meaning.kind == MEANS_VALUE && ssa_block_of(ssa, meaning.index) == old)
            meaning = (Meaning){0};
        ring = join_rings(ssa, ring, new_mark(ssa, copy.name, meaning));
    }
    if (is_jump)
        put_marks(ssa, from, ssa_links(ssa, ssa_block(ssa, from)->last)->previous, ring);
    else
        ssa_block(ssa, to)->marks = join_rings(ssa, ring, ssa_block(ssa, to)->marks);
}

typedef struct {
    Ssa *ssa;
    const bool *is_chosen;
    uint32_t *names; // one more than that of each value that has been given one
    Vector(IrValue) named;
} Namer;

static void name_value(Namer *n, Meaning *meaning, BlockId user) {
    *meaning = story_settle(n->ssa, *meaning, NULL);
    BlockId block = meaning->kind == MEANS_VALUE ? ssa_block_of(n->ssa, meaning->index) : NO_BLOCK;
    if (block == NO_BLOCK || block == user || !n->is_chosen[block])
        return;
    if (n->names[meaning->index] == 0) {
        n->names[meaning->index] = ++n->ssa->story->name_count;
        PUSH(n->ssa->scratch, &n->named, meaning->index);
    }
    *meaning = (Meaning){meaning->addend, n->names[meaning->index] - 1, MEANS_NAME};
}

void story_name_values(Ssa *ssa, const bool *is_chosen) {
    Story *story = ssa->story;
    Namer n = {ssa, is_chosen, .names = NEW_ARRAY(ssa->scratch, uint32_t, ssa_value_count(ssa))};
    for (uint32_t i = 1; i < story->moments.count; i++)
        if (story->moments.items[i].meaning.kind == MEANS_VALUE)
            name_value(&n, &story->moments.items[i].meaning, NO_BLOCK);
    for (BlockId block = ENTRY_BLOCK; story->marks.count > 1 && block < ssa->blocks.count;
         block++) {
        FOR_EACH_MARK(mark, story, ssa_block(ssa, block)->marks)
        name_value(&n, &story->marks.items[mark].meaning, block);
        FOR_EACH_VALUE (value, ssa, block)
            FOR_EACH_MARK(mark, story, ssa_links(ssa, value)->marks)
        name_value(&n, &story->marks.items[mark].meaning, block);
    }
    for (uint32_t i = 0; i < n.named.count; i++) {
        IrValue value = n.named.items[i];
        put_marks(ssa, ssa_block_of(ssa, value), value,
                  new_mark(ssa, n.names[value] - 1, (Meaning){0, value, MEANS_VALUE}));
    }
}

static uint32_t clone_ring(Ssa *ssa, uint32_t ring, BlockId block, const IrValue *values) {
    uint32_t copies = 0;
    FOR_EACH_MARK(mark, ssa->story, ring) {
        Meaning meaning = story_settle(ssa, ssa->story->marks.items[mark].meaning, NULL);
        if (meaning.kind == MEANS_VALUE && ssa_block_of(ssa, meaning.index) == block)
            meaning.index = values[meaning.index];
        copies =
            join_rings(ssa, copies, new_mark(ssa, ssa->story->marks.items[mark].name, meaning));
    }
    return copies;
}

void story_clone_marks(Ssa *ssa, BlockId block, BlockId copy, const IrValue *values) {
    ssa_block(ssa, copy)->marks = clone_ring(ssa, ssa_block(ssa, block)->marks, block, values);
    FOR_EACH_VALUE (value, ssa, block)
        ssa_links(ssa, values[value])->marks =
            clone_ring(ssa, ssa_links(ssa, value)->marks, block, values);
}

// ---- Whole functions

typedef struct {
    Ssa *ssa;
    const Ssa *other;
    const SsaImport *import;
    uint32_t first_name;
    uint32_t *moments; // first whether each is wanted, and then where it has gone
    uint32_t *origins; // likewise
} Importer;

static Meaning import_meaning(const Importer *m, Meaning meaning) {
    meaning = story_settle(m->other, meaning, NULL);
    if (meaning.kind == MEANS_VALUE && (meaning.index = m->import->values[meaning.index]) == 0)
        return (Meaning){0};
    meaning.index += meaning.kind == MEANS_NAME   ? m->first_name
                     : meaning.kind == MEANS_SLOT ? m->import->first_slot
                                                  : 0;
    return meaning;
}

static uint32_t import_ring(const Importer *m, uint32_t ring) {
    uint32_t copies = 0;
    FOR_EACH_MARK(mark, m->other->story, ring) {
        const Mark *old = &m->other->story->marks.items[mark];
        copies = join_rings(
            m->ssa, copies,
            new_mark(m->ssa, m->first_name + old->name, import_meaning(m, old->meaning)));
    }
    return copies;
}

static void find_wanted(const Importer *m) {
    const Story *story = m->other->story;
    m->moments[story->entry] = m->origins[0] = true;
    FOR_EACH_BLOCK (block, m->other)
        FOR_EACH_VALUE (value, m->other, block) {
            uint32_t moment = ssa_links(m->other, value)->origin;
            m->moments[moment] = m->origins[story->moments.items[moment].origin] = true;
        }
    for (uint32_t i = story->moments.count - 1; i != 0; i--)
        m->moments[story->moments.items[i].parent] |= m->moments[i];
    for (uint32_t i = m->other->function.origins.count - 1; i != 0; i--)
        m->origins[m->other->function.origins.items[i].parent] |= m->origins[i];
}

static void import_origins(const Importer *m, IrValue call) {
    Ssa *ssa = m->ssa;
    for (uint32_t i = 0; i < m->other->function.origins.count; i++) {
        if (!m->origins[i])
            continue;
        IrOrigin origin = m->other->function.origins.items[i];
        origin.parent = i != 0 ? m->origins[origin.parent]
                               : ssa->story->moments.items[ssa_links(ssa, call)->origin].origin;
        origin.first_slot += m->import->first_slot;
        if (i == 0 && call != IR_NO_VALUE)
            origin.call = ssa_at(ssa, call)->position;
        m->origins[i] = ssa->function.origins.count;
        PUSH(ssa->function.arena, &ssa->function.origins, origin);
    }
}

void story_import(Ssa *ssa, const Ssa *other, const SsaImport *import, IrValue call) {
    if (call == IR_NO_VALUE) {
        story_begin(ssa);
        ssa->function.origins.count = 0;
    }
    const Story *story = other->story;
    Importer m = {ssa,
                  other,
                  import,
                  ssa->story->name_count,
                  NEW_ARRAY(ssa->scratch, uint32_t, story->moments.count),
                  NEW_ARRAY(ssa->scratch, uint32_t, other->function.origins.count)};
    ssa->story->name_count += story->name_count;
    find_wanted(&m);
    import_origins(&m, call);
    m.moments[0] = ssa_links(ssa, call)->origin;
    for (uint32_t i = 1; i < story->moments.count; i++) {
        const Moment *old = &story->moments.items[i];
        if (m.moments[i])
            m.moments[i] = story_add_moment(
                ssa, (Moment){m.moments[old->parent], m.origins[old->origin],
                              old->variable + (old->variable != NO_VARIABLE) * import->first_slot,
                              import_meaning(&m, old->meaning)});
    }
    if (call == IR_NO_VALUE)
        ssa->story->entry = m.moments[story->entry];
    FOR_EACH_BLOCK (block, other) {
        ssa_block(ssa, import->blocks[block])->marks =
            import_ring(&m, ssa_block(other, block)->marks);
        FOR_EACH_VALUE (value, other, block) {
            const SsaLinks *old = ssa_links(other, value);
            SsaLinks *links = ssa_links(ssa, import->values[value]);
            links->origin = old->origin != 0 ? m.moments[old->origin] : 0;
            links->is_moved |= ssa_links(ssa, call)->is_moved;
            if (old->marks != 0)
                links->marks = import_ring(&m, old->marks);
        }
    }
}

// ---- Passes

void story_forget_variables(Ssa *ssa, IrValue value) {
    uint32_t *moment = &ssa_links(ssa, value)->origin;
    if (*moment != 0)
        *moment = story_add_moment(
            ssa, (Moment){0, ssa->story->moments.items[*moment].origin, .variable = NO_VARIABLE});
}

void story_unite(Ssa *ssa, IrValue kept, IrValue other) {
    uint32_t *moment = &ssa_links(ssa, kept)->origin;
    uint32_t chains[] = {*moment, ssa_links(ssa, other)->origin};
    // A call stays a statement, so that a backtrace has its variables.
    if (ssa_at(ssa, kept)->position != ssa_at(ssa, other)->position &&
        ssa_at(ssa, kept)->operation != IR_CALL)
        ssa_links(ssa, kept)->is_moved = true;
    for (unsigned steps = 0; *moment != 0 && chains[0] != chains[1]; steps++) {
        if (steps == LONGEST_DISAGREEMENT) {
            story_forget_variables(ssa, kept);
            return;
        }
        const Moment *moments = ssa->story->moments.items;
        uint32_t *later = &chains[chains[1] > chains[0]];
        IrSlot variable = moments[*later].variable;
        *later = moments[*later].parent;
        if (variable != NO_VARIABLE)
            *moment = story_add_moment(
                ssa, (Moment){*moment, moments[*moment].origin, .variable = variable});
    }
}

void story_refresh(Ssa *ssa) {
    Story *story = ssa->story;
    for (uint32_t i = 1; story && i < story->moments.count; i++)
        story->moments.items[i].meaning = story_settle(ssa, story->moments.items[i].meaning, NULL);
    for (uint32_t i = 1; story && i < story->marks.count; i++)
        story->marks.items[i].meaning = story_settle(ssa, story->marks.items[i].meaning, NULL);
}

// Empties the marks, and adds an empty one for each to the end of `before`.
static void forget_marks(Ssa *ssa, uint32_t ring, BlockId before) {
    FOR_EACH_MARK(mark, ssa->story, ring) {
        ssa->story->marks.items[mark].meaning = (Meaning){0};
        put_marks(ssa, before, ssa_links(ssa, ssa_block(ssa, before)->last)->previous,
                  new_mark(ssa, ssa->story->marks.items[mark].name, (Meaning){0}));
    }
}

void story_forget_loop(Ssa *ssa, LoopId loop, bool alters) {
    if (!ssa->story)
        return;
    BlockId before = ssa_block(ssa, ssa->loops.items[loop].header)->dominator;
    FOR_EACH_BLOCK_IN (block, ssa, loop) {
        forget_marks(ssa, ssa_block(ssa, block)->marks, before);
        FOR_EACH_VALUE (value, ssa, block) {
            forget_marks(ssa, ssa_links(ssa, value)->marks, before);
            ssa_links(ssa, value)->is_altered |= alters;
        }
    }
}

void story_lose_write(Ssa *ssa, IrValue address) {
    for (unsigned i = 0; ssa->story && i < LONGEST_DERIVATION; i++) {
        const IrInstruction *at = ssa_at(ssa, ssa_resolve(ssa, address));
        if (at->operation == IR_SLOT_ADDRESS)
            ssa->function.slots.items[at->a].is_shown = false;
        if (at->operation != IR_ADD && at->operation != IR_SUB)
            return;
        address = ssa_at(ssa, at->b)->operation == IR_SLOT_ADDRESS ? at->b : at->a;
    }
}
