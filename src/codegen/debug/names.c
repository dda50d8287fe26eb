// What the names of a story mean in each block. Where ways meet, a name keeps the meaning that all
// give it, or else means a phi that takes those meanings. Each round assumes only what the one
// before has proved of the ways back to the top of a loop.
#include "codegen/debug/whereabouts.h"

enum { ROUNDS = 2, MOST_TRIED_PHIS = 32 };

typedef struct {
    const Ssa *ssa;
    BlockNode **marked; // for each name, the blocks in loops that have marks for it
    DefinitionList *at_exit;
} Finder;

static Meaning look_up(DefinitionList list, uint32_t name) {
    for (uint32_t i = 0; i < list.count; i++)
        if (list.items[i].name == name)
            return list.items[i].meaning;
    return (Meaning){0};
}

Meaning glossary_explain(const Glossary *glossary, Meaning meaning) {
    if (meaning.kind != MEANS_NAME)
        return meaning;
    Meaning named = look_up((DefinitionList){glossary->items, glossary->count}, meaning.index);
    named.addend = (int64_t)((uint64_t)named.addend + meaning.addend);
    return named;
}

void glossary_load(Glossary *glossary, DefinitionList list) {
    for (glossary->count = 0; glossary->count < list.count; glossary->count++)
        glossary->items[glossary->count] = list.items[glossary->count];
}

void glossary_pass(Glossary *glossary, const Ssa *ssa, uint32_t ring) {
    FOR_EACH_MARK(id, ssa->story, ring) {
        const Mark *mark = &ssa->story->marks.items[id];
        Meaning meaning = glossary_explain(glossary, story_settle(ssa, mark->meaning, NULL));
        uint32_t kept = 0;
        for (uint32_t i = glossary->count == MOST_KNOWN_NAMES; i < glossary->count; i++)
            if (glossary->items[i].name != mark->name)
                glossary->items[kept++] = glossary->items[i];
        glossary->items[kept] = (Definition){mark->name, meaning};
        glossary->count = kept + (meaning.kind != MEANS_NOTHING);
    }
}

static void note_marks(Finder *f, BlockId block, uint32_t ring) {
    FOR_EACH_MARK(mark, f->ssa->story, ring) {
        BlockNode **list = &f->marked[f->ssa->story->marks.items[mark].name];
        *list = arena_copy(f->ssa->scratch, &(BlockNode){*list, block}, sizeof **list);
    }
}

static bool is_marked_in(const Finder *f, LoopId loop, uint32_t name) {
    for (const BlockNode *node = f->marked[name]; node; node = node->next)
        if (ssa_in_loop(f->ssa, loop, node->block))
            return true;
    return false;
}

static Meaning arriving(const Finder *f, BlockId block, uint32_t way, uint32_t name) {
    return look_up(f->at_exit[ssa_predecessor(f->ssa, block, way)], name);
}

static bool differ_by(Meaning a, Meaning b, uint64_t distance) {
    return a.kind != MEANS_NOTHING && a.kind == b.kind && a.index == b.index &&
           (uint64_t)a.addend - b.addend == distance;
}

static Meaning input_meaning(const Ssa *ssa, IrValue phi, uint32_t way) {
    return story_settle(ssa, (Meaning){0, ssa_inputs(ssa, phi)[way], MEANS_VALUE}, NULL);
}

static Meaning meet(const Finder *f, BlockId id, uint32_t first_way, Definition first) {
    const Ssa *ssa = f->ssa;
    const BasicBlock *block = ssa_block(ssa, id);
    bool is_steady =
        ssa->loops.items[block->loop].header == id && !is_marked_in(f, block->loop, first.name);
    uint32_t way = 0;
    while (way < block->predecessors.count &&
           ((is_steady && ssa_in_loop(ssa, block->loop, ssa_predecessor(ssa, id, way))) ||
            differ_by(arriving(f, id, way, first.name), first.meaning, 0)))
        way++;
    if (way == block->predecessors.count)
        return first.meaning;
    unsigned tried = 0;
    FOR_EACH_PHI (phi, ssa, id) {
        uint64_t distance =
            (uint64_t)first.meaning.addend - input_meaning(ssa, phi, first_way).addend;
        for (way = 0;
             way < block->predecessors.count &&
             differ_by(arriving(f, id, way, first.name), input_meaning(ssa, phi, way), distance);)
            way++;
        if (way == block->predecessors.count && (distance == 0 || ssa_type(ssa, phi) <= IR_I64))
            return (Meaning){(int64_t)distance, phi, MEANS_VALUE};
        if (++tried == MOST_TRIED_PHIS)
            break;
    }
    return (Meaning){0};
}

static DefinitionList keep(const Finder *f, const Glossary *glossary) {
    return (DefinitionList){
        arena_copy(f->ssa->scratch, glossary->items, glossary->count * sizeof(Definition)),
        glossary->count};
}

static DefinitionList enter(const Finder *f, BlockId id) {
    const BasicBlock *block = ssa_block(f->ssa, id);
    if (id == ENTRY_BLOCK)
        return (DefinitionList){0};
    uint32_t way = 0;
    while (ssa_block(f->ssa, ssa_predecessor(f->ssa, id, way))->rank >= block->rank)
        way++;
    DefinitionList before = f->at_exit[ssa_predecessor(f->ssa, id, way)];
    if (block->predecessors.count == 1)
        return before;
    Glossary glossary;
    glossary.count = 0;
    for (uint32_t i = 0; i < before.count; i++) {
        Meaning meaning = meet(f, id, way, before.items[i]);
        if (meaning.kind != MEANS_NOTHING)
            glossary.items[glossary.count++] = (Definition){before.items[i].name, meaning};
    }
    return keep(f, &glossary);
}

static DefinitionList leave(const Finder *f, BlockId block, DefinitionList at_top) {
    const Ssa *ssa = f->ssa;
    Glossary glossary;
    glossary_load(&glossary, at_top);
    uint32_t any = ssa_block(ssa, block)->marks;
    glossary_pass(&glossary, ssa, any);
    FOR_EACH_VALUE (value, ssa, block)
        if (ssa_links(ssa, value)->marks != 0)
            glossary_pass(&glossary, ssa, any = ssa_links(ssa, value)->marks);
    return any ? keep(f, &glossary) : at_top;
}

const DefinitionList *names_find(const Ssa *ssa) {
    DefinitionList *at_top = NEW_ARRAY(ssa->scratch, DefinitionList, ssa->blocks.count);
    if (ssa->story->marks.count == 1)
        return at_top;
    Finder f = {ssa, NEW_ARRAY(ssa->scratch, BlockNode *, ssa->story->name_count),
                NEW_ARRAY(ssa->scratch, DefinitionList, ssa->blocks.count)};
    bool has_loop = ssa->loops.count > 1;
    FOR_EACH_BLOCK (block, ssa) {
        if (ssa_block(ssa, block)->loop == 0)
            continue;
        note_marks(&f, block, ssa_block(ssa, block)->marks);
        FOR_EACH_VALUE (value, ssa, block)
            note_marks(&f, block, ssa_links(ssa, value)->marks);
    }
    for (unsigned round = 0; round < (has_loop ? ROUNDS : 1); round++)
        FOR_EACH_BLOCK (block, ssa) {
            at_top[block] = enter(&f, block);
            f.at_exit[block] = leave(&f, block, at_top[block]);
        }
    return at_top;
}
