// Random machine code on random graphs is allocated, and then run along random paths: each use must
// find what its value's latest definition made, whatever the constraints and however few registers.
#include "codegen/mir.h"

#include <setjmp.h>
#include <stdlib.h>

#include <cmocka.h>

enum { PER_BANK = 8, ROUNDS = 400, LONGEST_PATH = 300, COMPUTE = 1, REMAKE = 2, RECIPES = 3 };

static const uint8_t order[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, ANY_REGISTER};
static const RegisterFile file = {{0x00ff, 0xff00}, 0x00e0, order, 0};

typedef Vector(Virtual) VirtualList;

typedef struct {
    unsigned seed;
    Arena arena;
    Arena scratch;
    Ssa ssa;
    Mir mir;
    VirtualList *visible; // at the end of each block
    MirBlock *original;
} Sample;

static unsigned below(Sample *s, unsigned limit) {
    return (unsigned)rand_r(&s->seed) / 16 % limit;
}

static void make_graph(Sample *s) {
    static const IrSymbols symbols;
    Ssa *ssa = &s->ssa;
    *ssa = (Ssa){.function.arena = &s->arena, .symbols = &symbols, .scratch = &s->scratch};
    ssa_clear(ssa);
    ssa_reserve(ssa, 0);
    unsigned count = 2 + below(s, 14);
    for (unsigned i = 0; i < count; i++)
        ssa_add_block(ssa);
    for (BlockId block = ENTRY_BLOCK; block <= count; block++) {
        IrOperation operation = block == count ? IR_RETURN : below(s, 4) ? IR_IF : IR_GOTO;
        IrValue condition = operation == IR_IF ? ssa_undefined(ssa, IR_I32) : IR_NO_VALUE;
        ssa_move_to_end(ssa, ssa_create(ssa, (IrInstruction){operation, .a = condition}), block);
        if (operation != IR_RETURN)
            ssa_add_edge(ssa, block, block + 1);
        if (operation == IR_IF)
            ssa_add_edge(ssa, block, 2 + below(s, count - 1));
    }
    ssa_tidy(ssa);
}

static Bank bank_of(const Sample *s, Virtual value) {
    return s->mir.virtuals.items[value].bank;
}

static Virtual pick(Sample *s, const VirtualList *list, Bank bank) {
    for (;;) {
        unsigned reach = below(s, 2) ? list->count : MIN(list->count, 4);
        Virtual value = list->items[list->count - 1 - below(s, reach)];
        if (bank_of(s, value) == bank)
            return value;
    }
}

static Virtual new_value(Sample *s, Bank bank) {
    return mir_new_virtual(&s->mir, bank, bank == BANK_GENERAL ? 8 : 16);
}

static void add_operand(Sample *s, Virtual value, unsigned role, unsigned reg, unsigned tie) {
    PUSH(&s->arena, &s->mir.operands, (MirOperand){value, role, reg, tie, 0});
    LAST(&s->mir.instructions).operand_count++;
}

static void add_instruction(Sample *s, unsigned opcode, unsigned traits, RegisterSet clobbers) {
    PUSH(&s->arena, &s->mir.instructions,
         (MirInstruction){opcode, traits, 0, s->mir.operands.count, .clobbers = clobbers});
}

static void add_constrained(Sample *s, const VirtualList *visible, Virtual result) {
    Bank bank = bank_of(s, result);
    bool is_call = below(s, 2);
    add_instruction(s, COMPUTE, is_call ? MIR_CALLS : below(s, 2) * MIR_CLOBBERS_EARLY,
                    is_call ? 0xff1f : register_bit(PER_BANK * bank + 2));
    add_operand(s, result, MIR_DEFINES, PER_BANK * bank + below(s, 2), 0);
    for (unsigned i = 0, first = below(s, 3); i < 4; i++)
        if (below(s, 2))
            add_operand(s, pick(s, visible, bank), MIR_USE, PER_BANK * bank + first + i, 0);
    add_operand(s, pick(s, visible, bank), below(s, 2) * MIR_MAY_BE_IN_SLOT, ANY_REGISTER, 0);
}

static void add_computation(Sample *s, VirtualList *visible) {
    Bank bank = below(s, 4) == 0;
    Virtual result = new_value(s, bank);
    Virtual first = pick(s, visible, bank);
    unsigned kind = below(s, 10);
    if (kind < 2) {
        add_constrained(s, visible, result);
    } else if (kind == 2 && first > 2 * RECIPES) {
        add_instruction(s, COMPUTE, 0, 0x0303);
        add_operand(s, result, MIR_DEFINES | MIR_IN_SLOT, ANY_REGISTER, 0);
        add_operand(s, first, MIR_IN_SLOT, ANY_REGISTER, 0);
    } else {
        unsigned traits = below(s, 4);
        add_instruction(s, COMPUTE, traits, 0);
        bool is_early = traits == 0 && below(s, 2);
        add_operand(s, result, MIR_DEFINES | is_early * MIR_EARLY, ANY_REGISTER,
                    traits != 0 || below(s, 2) ? 2 : 0);
        add_operand(s, first, MIR_USE, ANY_REGISTER, 0);
        add_operand(s, pick(s, visible, bank), MIR_MAY_BE_IN_SLOT, ANY_REGISTER, 0);
        if (traits == 0 && below(s, 2)) {
            Virtual second = new_value(s, bank);
            add_operand(s, pick(s, visible, bank), MIR_USE, ANY_REGISTER, 0);
            add_operand(s, second, MIR_DEFINES, ANY_REGISTER, 4 * below(s, 2));
            PUSH(&s->arena, visible, second);
        }
    }
    PUSH(&s->arena, visible, result);
}

static void fill_block(Sample *s, BlockId id) {
    Mir *mir = &s->mir;
    const BasicBlock *block = ssa_block(&s->ssa, id);
    VirtualList *visible = &s->visible[id];
    for (uint32_t i = 0; i < s->visible[block->dominator].count; i++)
        PUSH(&s->arena, visible, s->visible[block->dominator].items[i]);
    MirBlock *code = &mir->blocks[id];
    code->first_phi = mir->phis.count;
    code->phi_count = block->predecessors.count > 1 ? below(s, 14) : 0;
    for (uint32_t i = 0; i < code->phi_count; i++) {
        PUSH(&s->arena, visible, new_value(s, below(s, 4) == 0));
        PUSH(&s->arena, &mir->phis, (MirPhi){.result = LAST(visible)});
    }
    code->first = mir->instructions.count;
    for (unsigned count = below(s, 12); count != 0; count--)
        add_computation(s, visible);
    if (ssa_terminator(&s->ssa, id)->operation != IR_GOTO) {
        add_instruction(s, COMPUTE, 0, 0);
        if (below(s, 2))
            add_operand(s, pick(s, visible, BANK_GENERAL), MIR_USE, ANY_REGISTER, 0);
    }
    code->count = mir->instructions.count - code->first;
}

static void make_code(Sample *s) {
    Mir *mir = &s->mir;
    mir_begin(mir, &s->ssa, &s->arena);
    s->visible = NEW_ARRAY(&s->arena, VirtualList, s->ssa.blocks.count);
    for (unsigned i = 0; i < 2 * RECIPES; i++) {
        Virtual value = new_value(s, i % 2);
        mir->virtuals.items[value].recipe = mir->instructions.count;
        add_instruction(s, REMAKE, 0, 0);
        add_operand(s, value, MIR_DEFINES, ANY_REGISTER, 0);
        PUSH(&s->arena, &s->visible[NO_BLOCK], value);
    }
    FOR_EACH_BLOCK (block, &s->ssa)
        fill_block(s, block);
    FOR_EACH_BLOCK (block, &s->ssa)
        for (uint32_t i = 0; i < mir->blocks[block].phi_count; i++) {
            MirPhi *phi = &mir->phis.items[mir->blocks[block].first_phi + i];
            phi->first_input = mir->inputs.count;
            for (uint32_t j = 0; j < ssa_block(&s->ssa, block)->predecessors.count; j++) {
                const VirtualList *visible = &s->visible[ssa_predecessor(&s->ssa, block, j)];
                PUSH(&s->arena, &mir->inputs, pick(s, visible, bank_of(s, phi->result)));
            }
        }
    s->original = arena_copy(&s->arena, mir->blocks, s->ssa.blocks.count * sizeof *mir->blocks);
}

// Each definition makes a new number.
typedef struct {
    unsigned *expected; // for each value
    unsigned *slots;
    unsigned registers[2 * PER_BANK];
    unsigned latest;
} Run;

static unsigned *cell_of(const Sample *s, Run *run, const MirOperand *operand) {
    if (operand->reg == IN_SLOT)
        return &run->slots[s->mir.virtuals.items[operand->value].slot / 8];
    assert_int_equal(operand->reg / PER_BANK, bank_of(s, operand->value));
    return &run->registers[operand->reg];
}

static void clobber(Run *run, RegisterSet registers) {
    for (; registers != 0; registers &= registers - 1)
        run->registers[first_register(registers)] = 0;
}

// `asked` are the operands as they were before allocation.
static void compute(const Sample *s, Run *run, const MirInstruction *instruction,
                    const MirOperand *asked) {
    const MirOperand *operands = mir_operands(&s->mir, instruction);
    for (uint32_t i = 0; i < instruction->operand_count; i++) {
        const MirOperand *operand = &operands[i];
        assert_true(asked[i].reg == ANY_REGISTER || asked[i].reg == operand->reg);
        assert_true(operand->reg != IN_SLOT || asked[i].role & (MIR_IN_SLOT | MIR_MAY_BE_IN_SLOT));
        if (operand->tie != 0 && !(instruction->traits & MIR_TIE_IS_A_WISH))
            assert_int_equal(operand->reg, operands[operand->tie - 1].reg);
        if (operand->role & MIR_DEFINES)
            continue;
        assert_int_equal(*cell_of(s, run, operand), run->expected[operand->value]);
        if (operands[0].role & MIR_EARLY && operands[0].tie != i + 1)
            assert_int_not_equal(operand->reg, operands[0].reg);
        if (instruction->traits & MIR_CLOBBERS_EARLY && asked[i].reg == ANY_REGISTER)
            assert_int_not_equal(operand->reg, first_register(instruction->clobbers));
    }
    clobber(run, instruction->clobbers);
    for (uint32_t i = 0; i < instruction->operand_count; i++)
        if (operands[i].role & MIR_DEFINES)
            *cell_of(s, run, &operands[i]) = run->expected[operands[i].value] = ++run->latest;
}

static void execute(const Sample *s, Run *run, const MirInstruction *instruction,
                    const MirOperand *asked) {
    const MirOperand *operands = mir_operands(&s->mir, instruction);
    if (instruction->opcode == COMPUTE) {
        compute(s, run, instruction, asked + instruction->first_operand);
    } else if (instruction->opcode == REMAKE) {
        assert_int_not_equal(operands[0].reg, IN_SLOT);
        *cell_of(s, run, operands) = run->expected[operands[0].value];
    } else {
        assert_false(operands[0].reg == IN_SLOT && operands[1].reg == IN_SLOT);
        unsigned old = *cell_of(s, run, &operands[0]);
        *cell_of(s, run, &operands[0]) = *cell_of(s, run, &operands[1]);
        if (instruction->opcode == MIR_SWAP)
            *cell_of(s, run, &operands[1]) = old;
    }
}

static void run_path(Sample *s, const MirOperand *asked) {
    const Mir *mir = &s->mir;
    Run run = {NEW_ARRAY(&s->arena, unsigned, mir->virtuals.count),
               .slots = NEW_ARRAY(&s->arena, unsigned, mir->spill_size / 8 + 1)};
    for (Virtual value = 1; value <= 2 * RECIPES; value++)
        run.expected[value] = ++run.latest;
    BlockId block = ENTRY_BLOCK;
    for (unsigned length = 0; length < LONGEST_PATH; length++) {
        for (uint32_t i = 0; i < mir->blocks[block].count; i++)
            execute(s, &run, &mir->instructions.items[mir->blocks[block].first + i], asked);
        const EdgeList *successors = &ssa_block(&s->ssa, block)->successors;
        if (successors->count == 0)
            return;
        Edge edge = successors->items[below(s, successors->count)];
        block = edge.block;
        unsigned inputs[16];
        uint32_t first = s->original[block].first_phi;
        for (uint32_t i = 0; i < s->original[block].phi_count; i++)
            inputs[i] =
                run.expected[mir->inputs
                                 .items[mir->phis.items[first + i].first_input + edge.index]];
        for (uint32_t i = 0; i < s->original[block].phi_count; i++)
            run.expected[mir->phis.items[first + i].result] = inputs[i];
    }
}

// Every block that is laid out or skipped leads to one that is laid out.
static void check_layout(Sample *s) {
    mir_lay_out(&s->mir, &file, true, false);
    unsigned *times = NEW_ARRAY(&s->arena, unsigned, s->ssa.blocks.count);
    for (uint32_t i = 0; i < s->mir.layout.count; i++)
        times[s->mir.layout.items[i]]++;
    assert_int_equal(s->mir.layout.items[0], ENTRY_BLOCK);
    FOR_EACH_BLOCK (id, &s->ssa) {
        const MirBlock *block = &s->mir.blocks[id];
        assert_int_equal(times[block->destination], 1);
        for (uint32_t i = 0; i < ssa_block(&s->ssa, id)->successors.count; i++) {
            const MirBlock *next = &s->mir.blocks[ssa_successor(&s->ssa, id, i)];
            assert_int_equal(block->has_frame, next->has_frame && !next->opens_frame);
        }
    }
}

static void keeps_every_value(void **state) {
    (void)state;
    Heap *heap = heap_create();
    Sample s = {.arena.heap = heap, .scratch.heap = heap};
    for (unsigned round = 0; round < ROUNDS; round++) {
        s.seed = round;
        make_graph(&s);
        make_code(&s);
        const MirOperand *asked =
            arena_copy(&s.arena, s.mir.operands.items, s.mir.operands.count * sizeof *asked);
        assert_true(mir_allocate(&s.mir, &file));
        for (unsigned i = 0; i < 10; i++)
            run_path(&s, asked);
        check_layout(&s);
        arena_reset(&s.arena);
    }
    heap_destroy(heap);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(keeps_every_value)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
