// On random graphs, the dominators and loops are those that their definitions give. The verifier
// sees damage that text cannot express, and names the pass.
#include "ir/ssa.h"
#include "base/fail.h"

#include <setjmp.h>

#include <cmocka.h>

enum { MOST_BLOCKS = 24, GRAPHS = 4000 };
typedef uint32_t Set; // bit n stands for block n

typedef struct {
    Arena arena;
    Arena scratch;
    IrSymbols symbols;
    Ssa ssa;
    uint64_t seed;
} Fixture;

static void start(Fixture *f) {
    Heap *heap = heap_create();
    *f = (Fixture){.arena = {.heap = heap}, .scratch = {.heap = heap}, .seed = 1};
    f->ssa = (Ssa){.function.arena = &f->arena, .symbols = &f->symbols, .scratch = &f->scratch};
}

static uint32_t below(Fixture *f, uint32_t limit) {
    f->seed = f->seed * 6364136223846793005U + 1442695040888963407U;
    return (f->seed >> 33) % limit;
}

// Most edges are short, which makes deep trees and nested loops.
static void make_graph(Fixture *f, uint32_t count) {
    Ssa *ssa = &f->ssa;
    ssa_clear(ssa);
    ssa_reserve(ssa, 0);
    while (ssa->blocks.count <= count)
        ssa_add_block(ssa);
    for (BlockId from = ENTRY_BLOCK; from <= count; from++) {
        static const IrOperation ends[] = {IR_RETURN, IR_GOTO, IR_IF};
        uint32_t edges = below(f, 12) == 0 ? 0 : 1 + below(f, 2);
        IrValue condition = edges == 2 ? ssa_undefined(ssa, IR_I32) : IR_NO_VALUE;
        ssa_move_to_end(ssa, ssa_create(ssa, (IrInstruction){ends[edges], .a = condition}), from);
        for (uint32_t i = 0; i < edges; i++) {
            BlockId to = below(f, 3) == 0 ? below(f, count + 1) : from + 1 + below(f, 2);
            ssa_add_edge(ssa, from, MIN(MAX(to, ENTRY_BLOCK + 1), count));
        }
    }
}

// Without passing through the blocks in `seen`, which the result includes.
static Set flood(const Ssa *ssa, BlockId block, Set seen, bool is_forward) {
    if (seen >> block & 1)
        return seen;
    seen |= 1U << block;
    const BasicBlock *here = ssa_block(ssa, block);
    const EdgeList *edges = is_forward ? &here->successors : &here->predecessors;
    for (uint32_t i = 0; i < edges->count; i++)
        seen = flood(ssa, edges->items[i].block, seen, is_forward);
    return seen;
}

static bool dominates(const Ssa *ssa, BlockId above, BlockId block) {
    return above == block || !(flood(ssa, ENTRY_BLOCK, 1U << above, true) >> block & 1);
}

// Empty if `header` heads none.
static Set natural_loop(const Ssa *ssa, BlockId header) {
    Set body = 0;
    for (uint32_t i = 0; i < ssa_block(ssa, header)->predecessors.count; i++)
        if (dominates(ssa, header, ssa_predecessor(ssa, header, i)))
            body = flood(ssa, ssa_predecessor(ssa, header, i), body | 1U << header, false);
    return body;
}

// Whether a cycle is left without the edges that go back to dominators.
static bool is_irreducible(const Ssa *ssa, Set reached) {
    for (Set before = 0; before != reached;) {
        before = reached;
        FOR_EACH_BLOCK (block, ssa) {
            bool waits = false;
            for (uint32_t i = 0; i < ssa_block(ssa, block)->predecessors.count; i++) {
                BlockId from = ssa_predecessor(ssa, block, i);
                waits |= reached >> from & 1 && !dominates(ssa, block, from);
            }
            reached &= waits ? ~0U : ~(1U << block);
        }
    }
    return reached != 0;
}

static void check_dominators(const Ssa *ssa, BlockId block) {
    BlockId parent = ssa_block(ssa, block)->dominator;
    FOR_EACH_BLOCK (other, ssa) {
        bool expected = dominates(ssa, other, block);
        assert_int_equal(ssa_dominates(ssa, other, block), expected);
        assert_true(!expected || ssa_block(ssa, other)->rank <= ssa_block(ssa, block)->rank);
        if (other != block)
            assert_int_equal(parent != NO_BLOCK && dominates(ssa, other, parent), expected);
    }
}

static void check_loops(const Ssa *ssa, BlockId block) {
    LoopId innermost = ssa_block(ssa, block)->loop;
    uint32_t depth = 0;
    FOR_EACH_BLOCK (header, ssa) {
        Set body = natural_loop(ssa, header);
        LoopId loop = ssa_block(ssa, header)->loop;
        assert_int_equal(loop != 0 && ssa->loops.items[loop].header == header, body != 0);
        if (body != 0)
            assert_int_equal(ssa_in_loop(ssa, loop, block), body >> block & 1);
        depth += body >> block & 1;
    }
    assert_true(ssa_in_loop(ssa, innermost, block));
    assert_int_equal(ssa->loops.items[innermost].depth, depth);
}

static void analysis_agrees_with_the_definitions(void **state) {
    (void)state;
    Fixture f;
    start(&f);
    const Ssa *ssa = &f.ssa;
    unsigned irreducible = 0;
    for (unsigned i = 0; i < GRAPHS; i++) {
        make_graph(&f, 2 + below(&f, MOST_BLOCKS - 1));
        Set reached = flood(ssa, ENTRY_BLOCK, 0, true);
        assert_null(ssa_find_fault(&f.ssa).complaint);
        assert_int_equal(ssa->order.count, __builtin_popcount(reached));
        FOR_EACH_BLOCK (block, ssa) {
            check_dominators(ssa, block);
            check_loops(ssa, block);
        }
        assert_int_equal(ssa->is_irreducible, is_irreducible(ssa, reached));
        irreducible += ssa->is_irreducible;
    }
    assert_in_range(irreducible, GRAPHS / 20, GRAPHS - GRAPHS / 20);
    heap_destroy(f.arena.heap);
}

static void verify(void *ssa) {
    ssa_verify(ssa, "careless");
}

static void verifier_blames_the_pass(void **state) {
    (void)state;
    Fixture f;
    start(&f);
    Ssa *ssa = &f.ssa;
    make_graph(&f, 2);
    IrValue end = ssa_block(ssa, ENTRY_BLOCK)->last;
    IrValue lost = ssa_insert(ssa, end, IR_NEG, IR_I32, ssa_integer(ssa, IR_I32, 1), 0, 0);
    ssa_insert(ssa, end, IR_NOT, IR_I32, lost, 0, 0);
    ssa_remove(ssa, lost);
    Failure failure;
    assert_false(attempt(verify, ssa, &failure));
    assert_string_equal(failure.message,
                        "invalid IR after 'careless': an operand has been removed, in @.L0, B1:\n"
                        "    %1 = not.i32 %lost");
    ssa_links(ssa, end)->previous = lost;
    assert_string_equal(ssa_find_fault(ssa).complaint, "a backward link is wrong");
    ssa_block(ssa, ENTRY_BLOCK)->successors.items[0].index = 9;
    assert_string_equal(ssa_find_fault(ssa).complaint, "the two ends of an edge disagree");
    heap_destroy(f.arena.heap);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(analysis_agrees_with_the_definitions),
        cmocka_unit_test(verifier_blames_the_pass),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
