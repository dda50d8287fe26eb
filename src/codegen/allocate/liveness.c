// Liveness. Each value is followed back from its uses to its definition, which costs no more than
// the answer's size. One backward sweep then turns what is live into each block into ranges.
#include "codegen/allocate/allocator.h"

// Once values have been found live into this many blocks for each point, a value that is live into
// more than a few is left in memory. Otherwise the answer's size could be the function's, squared.
enum { ALLOWANCE = 32, FEW_BLOCKS = 64 };

typedef struct Reader {
    struct Reader *next;
    BlockId block;
} Reader;

static void number_points(Allocator *a) {
    const Mir *mir = a->mir;
    FOR_EACH_BLOCK (id, a->ssa) {
        const MirBlock *block = &mir->blocks[id];
        a->blocks[id].start = a->point_count;
        a->blocks[id].end = a->point_count += 1 + block->count;
        for (uint32_t i = 0; i < block->phi_count; i++)
            a->values[phi_of(a, id, i)->result].block = id;
        for (uint32_t i = 0; i < block->count; i++)
            FOR_EACH_MIR_OPERAND (operand, mir, &mir->instructions.items[block->first + i])
                if (operand->role & MIR_DEFINES)
                    a->values[operand->value].block = id;
    }
}

static void note_reader(Allocator *a, Reader **readers, Virtual value, BlockId block) {
    if (a->values[value].block == block || has_recipe(a, value) ||
        (readers[value] && readers[value]->block == block))
        return;
    readers[value] = arena_copy(a->arena, &(Reader){readers[value], block}, sizeof(Reader));
}

// The blocks that use each value and do not define it. A phi's input is used by the predecessor.
static Reader **find_readers(Allocator *a) {
    const Mir *mir = a->mir;
    Reader **readers = NEW_ARRAY(a->arena, Reader *, mir->virtuals.count);
    FOR_EACH_BLOCK (id, a->ssa) {
        const MirBlock *block = &mir->blocks[id];
        for (uint32_t i = 0; i < block->phi_count; i++)
            for (uint32_t j = 0; j < ssa_block(a->ssa, id)->predecessors.count; j++)
                note_reader(a, readers, input_of(a, phi_of(a, id, i), j),
                            ssa_predecessor(a->ssa, id, j));
        for (uint32_t i = 0; i < block->count; i++)
            FOR_EACH_MIR_OPERAND (operand, mir, &mir->instructions.items[block->first + i])
                note_reader(a, readers, operand->value, id);
    }
    return readers;
}

// Returns whether that is news.
static bool make_live_in(Allocator *a, Virtual value, BlockId block) {
    LiveValue **list = &a->blocks[block].live_in;
    if (block == a->values[value].block || (*list && (*list)->value == value))
        return false;
    assert(block != ENTRY_BLOCK);
    LiveValue *live = arena_allocate(a->arena, sizeof *live);
    *live = (LiveValue){*list, value, NEVER};
    *list = live;
    return true;
}

// Returns how many blocks the value is live into, which are listed in `found`; or more than
// `limit`.
static uint32_t follow_back(Allocator *a, Virtual value, const Reader *reader, BlockId *found,
                            uint64_t limit) {
    uint32_t count = 0;
    for (; reader; reader = reader->next)
        if (make_live_in(a, value, reader->block))
            found[count++] = reader->block;
    for (uint32_t done = 0; done < count && count <= limit; done++) {
        const EdgeList *predecessors = &ssa_block(a->ssa, found[done])->predecessors;
        for (uint32_t i = 0; i < predecessors->count; i++)
            if (make_live_in(a, value, predecessors->items[i].block))
                found[count++] = predecessors->items[i].block;
    }
    return count;
}

static void find_live_in(Allocator *a) {
    Reader **readers = find_readers(a);
    BlockId *found = arena_allocate(a->arena, a->ssa->blocks.count * sizeof *found);
    uint64_t allowance = (uint64_t)ALLOWANCE * a->point_count;
    for (Virtual value = 1; value < a->mir->virtuals.count; value++) {
        uint64_t limit = MAX(allowance, FEW_BLOCKS);
        uint32_t count = readers[value] ? follow_back(a, value, readers[value], found, limit) : 0;
        allowance -= MIN(allowance, count);
        a->webs[value].is_resident = count > limit;
        for (uint32_t i = 0; count > limit && i < count; i++)
            a->blocks[found[i]].live_in = a->blocks[found[i]].live_in->next;
    }
}

// While a value's stamp is the current block, its web's `from` is when its open range ends.
static void open_range(Allocator *a, Virtual value, uint32_t to) {
    if (a->values[value].stamp == a->block)
        return;
    a->values[value].stamp = a->block;
    a->values[value].next_use = NEVER;
    a->webs[value].from = to;
}

static void close_range(Allocator *a, Virtual value, uint32_t from) {
    Web *web = &a->webs[value];
    if (!web->ranges || web->ranges->from != web->from) {
        LiveRange *range = arena_allocate(a->arena, sizeof *range);
        *range = (LiveRange){web->ranges, from, web->from};
        web->to = MAX(web->to, range->to);
        web->ranges = range;
    }
    web->from = web->ranges->from = from;
}

static void open_live_out(Allocator *a) {
    const EdgeList *successors = &ssa_block(a->ssa, a->block)->successors;
    uint32_t end = 2 * a->blocks[a->block].end;
    for (uint32_t i = 0; i < successors->count; i++) {
        Edge edge = successors->items[i];
        for (const LiveValue *live = a->blocks[edge.block].live_in; live; live = live->next)
            open_range(a, live->value, end);
        for (uint32_t j = 0; j < a->mir->blocks[edge.block].phi_count; j++)
            open_range(a, input_of(a, phi_of(a, edge.block, j), edge.index), end);
    }
}

static void sweep_instruction(Allocator *a, const MirInstruction *instruction, uint32_t point) {
    uint32_t *next_use = &a->next_uses[instruction->first_operand];
    FOR_EACH_MIR_OPERAND (operand, a->mir, instruction) {
        bool is_defined = operand->role & MIR_DEFINES;
        bool is_open = a->values[operand->value].stamp == a->block;
        open_range(a, operand->value, 2 * point + 1 + is_defined);
        if (is_defined ? !is_open : a->webs[operand->value].from == 2 * point + 1)
            operand->role |= MIR_DIES;
        *next_use++ = a->values[operand->value].next_use;
        if (is_defined)
            close_range(a, operand->value, 2 * point + !(operand->role & MIR_EARLY));
    }
    FOR_EACH_MIR_OPERAND (operand, a->mir, instruction)
        a->values[operand->value].next_use = point;
}

static void sweep_block(Allocator *a) {
    const MirBlock *block = &a->mir->blocks[a->block];
    const BlockFacts *facts = &a->blocks[a->block];
    open_live_out(a);
    for (uint32_t i = block->count; i-- != 0;)
        sweep_instruction(a, &a->mir->instructions.items[block->first + i], facts->start + 1 + i);
    for (uint32_t i = 0; i < block->phi_count; i++) {
        Virtual result = phi_of(a, a->block, i)->result;
        bool is_used = a->values[result].stamp == a->block;
        open_range(a, result, 2 * facts->start + 1);
        a->phi_uses[block->first_phi + i] = is_used ? a->values[result].next_use : UNUSED;
        close_range(a, result, 2 * facts->start);
    }
    for (LiveValue *live = facts->live_in; live; live = live->next) {
        live->first_use = a->values[live->value].next_use;
        close_range(a, live->value, 2 * facts->start);
    }
}

void find_liveness(Allocator *a) {
    number_points(a);
    find_live_in(a);
    for (uint32_t rank = a->ssa->order.count; rank-- != 0;) {
        a->block = a->ssa->order.items[rank];
        sweep_block(a);
    }
    for (Virtual value = 1; value < a->mir->virtuals.count; value++) {
        a->values[value].stamp = NO_BLOCK;
        if (a->webs[value].is_resident) {
            a->webs[value].from = 0;
            a->webs[value].to = 2 * a->point_count;
        }
    }
}
