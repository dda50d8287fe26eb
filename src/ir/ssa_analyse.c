// The shape of a control-flow graph: an order of its blocks, its dominators and its loops.
// Dominators are found by the Semi-NCA algorithm of Georgiadis, "Linear-Time Algorithms for
// Dominators and Related Problems".
#include "ir/ssa.h"

// A block, by its number in a depth-first search. Numbers start at 1.
typedef struct {
    BlockId block;
    uint32_t parent;
    uint32_t visited; // how many of its successors have been
    uint32_t semi;
    uint32_t ancestor; // in the forest of those whose semidominators are known
    uint32_t least;    // the least semidominator on the way there
    uint32_t dominator;
} Vertex;

typedef struct {
    Ssa *ssa;
    Vertex *vertices;
    uint32_t count;
    uint32_t *numbers; // of the blocks
    BlockId *reverse_postorder;
    uint32_t *stack;
} Search;

// The last successor goes first, so that the first comes first in reverse postorder.
static void search_depth_first(Search *s) {
    BlockId *finished = s->stack + 2 * (size_t)s->ssa->blocks.count;
    s->vertices[1] = (Vertex){.block = ENTRY_BLOCK};
    s->numbers[ENTRY_BLOCK] = s->count = 1;
    for (uint32_t number = 1; number != 0;) {
        Vertex *vertex = &s->vertices[number];
        const EdgeList *successors = &ssa_block(s->ssa, vertex->block)->successors;
        if (vertex->visited == successors->count) {
            *--finished = vertex->block;
            number = vertex->parent;
            continue;
        }
        BlockId next = successors->items[successors->count - ++vertex->visited].block;
        if (s->numbers[next] == 0) {
            s->vertices[++s->count] = (Vertex){.block = next, .parent = number};
            number = s->numbers[next] = s->count;
        }
    }
    s->reverse_postorder = finished;
}

static void drop_unreached(const Search *s) {
    for (BlockId id = ENTRY_BLOCK; id < s->ssa->blocks.count; id++)
        if (s->numbers[id] == 0 && ssa_block(s->ssa, id)->successors.count != 0)
            ssa_drop_successors(s->ssa, id);
    for (BlockId id = ENTRY_BLOCK; id < s->ssa->blocks.count; id++) {
        BasicBlock *block = ssa_block(s->ssa, id);
        block->first_child = block->next_sibling = NO_BLOCK;
        block->loop = 0;
        if (s->numbers[id] != 0 ||
            (block->rank == UINT32_MAX && block->first == IR_NO_VALUE && block->symbol == 0))
            continue;
        FOR_EACH_VALUE (value, s->ssa, id)
            ssa_remove(s->ssa, value);
        *block = (BasicBlock){.rank = UINT32_MAX};
    }
}

// The least semidominator among a vertex and its ancestors above `limit`.
static uint32_t least_above(const Search *s, uint32_t number, uint32_t limit) {
    Vertex *vertices = s->vertices;
    uint32_t depth = 0;
    for (uint32_t i = number; vertices[i].ancestor > limit; i = vertices[i].ancestor)
        s->stack[depth++] = i;
    while (depth != 0) {
        Vertex *vertex = &vertices[s->stack[--depth]];
        const Vertex *above = &vertices[vertex->ancestor];
        vertex->least = MIN(vertex->least, above->least);
        vertex->ancestor = above->ancestor;
    }
    return vertices[number].least;
}

static void find_dominators(const Search *s) {
    for (uint32_t number = s->count; number > 1; number--) {
        Vertex *vertex = &s->vertices[number];
        const EdgeList *predecessors = &ssa_block(s->ssa, vertex->block)->predecessors;
        vertex->semi = vertex->parent;
        for (uint32_t i = 0; i < predecessors->count; i++) {
            uint32_t from = s->numbers[predecessors->items[i].block];
            uint32_t semi = from <= number ? from : least_above(s, from, number);
            vertex->semi = MIN(vertex->semi, semi);
        }
        vertex->least = vertex->semi;
        vertex->ancestor = vertex->parent;
    }
    ssa_block(s->ssa, ENTRY_BLOCK)->dominator = NO_BLOCK;
    for (uint32_t number = 2; number <= s->count; number++) {
        Vertex *vertex = &s->vertices[number];
        vertex->dominator = vertex->parent;
        while (vertex->dominator > vertex->semi)
            vertex->dominator = s->vertices[vertex->dominator].dominator;
        ssa_block(s->ssa, vertex->block)->dominator = s->vertices[vertex->dominator].block;
    }
}

// Sizes add up from the leaves, and then each block takes its numbers from the end of its parent's.
static void number_tree(const Search *s) {
    uint32_t *sizes = s->numbers;
    for (uint32_t i = 0; i < s->count; i++)
        sizes[s->reverse_postorder[i]] = 1;
    for (uint32_t i = s->count - 1; i != 0; i--) {
        BlockId id = s->reverse_postorder[i];
        sizes[ssa_block(s->ssa, id)->dominator] += sizes[id];
    }
    uint32_t *ends = s->stack;
    ends[NO_BLOCK] = s->count + 1;
    for (uint32_t i = 0; i < s->count; i++) {
        BlockId id = s->reverse_postorder[i];
        BasicBlock *block = ssa_block(s->ssa, id);
        block->rank = i;
        ends[id] = block->tree_end = ends[block->dominator];
        block->tree_first = ends[block->dominator] -= sizes[id];
    }
}

static void find_headers(const Search *s) {
    Ssa *ssa = s->ssa;
    ssa->loops.count = 0;
    ssa->is_irreducible = false;
    PUSH(ssa->function.arena, &ssa->loops, (Loop){.header = ENTRY_BLOCK, .is_innermost = true});
    for (uint32_t i = 0; i < s->count; i++) {
        BlockId id = s->reverse_postorder[i];
        BasicBlock *block = ssa_block(ssa, id);
        for (uint32_t j = 0; j < block->predecessors.count; j++) {
            BlockId from = block->predecessors.items[j].block;
            if (ssa_block(ssa, from)->rank < i)
                continue;
            if (!ssa_dominates(ssa, id, from)) {
                ssa->is_irreducible = true;
            } else if (block->loop == 0) {
                block->loop = ssa->loops.count;
                PUSH(ssa->function.arena, &ssa->loops, (Loop){.header = id, .is_innermost = true});
            }
        }
    }
}

// Walks back from the latches, and steps over each inner loop from its header.
static void claim_blocks(const Search *s, LoopId id) {
    Ssa *ssa = s->ssa;
    Loop *loops = ssa->loops.items;
    uint32_t depth = 0;
    for (s->stack[depth++] = loops[id].header; depth != 0;) {
        const EdgeList *predecessors = &ssa_block(ssa, s->stack[--depth])->predecessors;
        for (uint32_t i = 0; i < predecessors->count; i++) {
            BlockId from = predecessors->items[i].block;
            LoopId inner = ssa_block(ssa, from)->loop;
            if (!ssa_dominates(ssa, loops[id].header, from))
                continue;
            while (inner != 0 && loops[inner].parent != 0)
                inner = loops[inner].parent;
            if (inner == 0) {
                ssa_block(ssa, from)->loop = id;
                s->stack[depth++] = from;
            } else if (inner != id) {
                loops[inner].parent = id;
                s->stack[depth++] = loops[inner].header;
            }
        }
    }
}

// A loop's blocks go where its header would. Its `end` is first its size, and then a cursor.
static void order_blocks(const Search *s) {
    Ssa *ssa = s->ssa;
    Loop *loops = ssa->loops.items;
    for (uint32_t i = 0; i < s->count; i++)
        loops[ssa_block(ssa, s->reverse_postorder[i])->loop].end++;
    for (LoopId id = ssa->loops.count - 1; id != 0; id--)
        loops[loops[id].parent].end += loops[id].end;
    loops[0].end = ssa->order.count = 0;
    RESERVE(ssa->function.arena, &ssa->order, s->count);
    ssa->order.count = s->count;
    for (uint32_t i = 0; i < s->count; i++) {
        BlockId id = s->reverse_postorder[i];
        BasicBlock *block = ssa_block(ssa, id);
        Loop *loop = &loops[block->loop];
        if (block->loop != 0 && loop->header == id) {
            Loop *parent = &loops[loop->parent];
            loop->depth = parent->depth + 1;
            loop->first = parent->end;
            parent->end += loop->end;
            parent->is_innermost = false;
            loop->end = loop->first;
        }
        ssa->order.items[block->rank = loop->end++] = id;
    }
    for (uint32_t rank = s->count - 1; rank != 0; rank--) {
        BasicBlock *block = ssa_block(ssa, ssa->order.items[rank]);
        block->next_sibling = ssa_block(ssa, block->dominator)->first_child;
        ssa_block(ssa, block->dominator)->first_child = ssa->order.items[rank];
    }
}

void ssa_analyse(Ssa *ssa) {
    if (ssa->is_analysed)
        return;
    ArenaMark mark = arena_mark(ssa->scratch);
    size_t count = ssa->blocks.count;
    Search search = {ssa, arena_allocate(ssa->scratch, count * sizeof(Vertex)),
                     .numbers = NEW_ARRAY(ssa->scratch, uint32_t, count),
                     .stack = arena_allocate(ssa->scratch, 2 * count * sizeof(uint32_t))};
    search_depth_first(&search);
    drop_unreached(&search);
    find_dominators(&search);
    number_tree(&search);
    find_headers(&search);
    for (LoopId id = ssa->loops.count - 1; id != 0; id--)
        claim_blocks(&search, id);
    order_blocks(&search);
    arena_rewind(ssa->scratch, mark);
    ssa->is_analysed = true;
}

BlockId ssa_common_dominator(const Ssa *ssa, BlockId a, BlockId b) {
    while (!ssa_dominates(ssa, a, b))
        a = ssa_block(ssa, a)->dominator;
    return a;
}

Edge ssa_sole_exit(const Ssa *ssa, LoopId loop) {
    Edge exit = {0};
    FOR_EACH_BLOCK_IN (block, ssa, loop)
        for (uint32_t i = 0; i < ssa_block(ssa, block)->successors.count; i++) {
            if (ssa_in_loop(ssa, loop, ssa_successor(ssa, block, i)))
                continue;
            if (exit.block != NO_BLOCK)
                return (Edge){0};
            exit = (Edge){block, i};
        }
    return exit;
}
