// Copying instructions, blocks and whole functions in SSA form.
#include "ir/ssa_copy.h"

#include "ir/keep.h"
#include "ir/story.h"

// Appends `number` items of another vector, which may be the same one, and gives the first's index.
#define APPEND_FROM(arena, vector, other, first, number)                                           \
    (RESERVE(arena, vector, number),                                                               \
     (number) != 0 ? memcpy((vector)->items + (vector)->count, (other)->items + (first),           \
                            (number) * sizeof *(vector)->items)                                    \
                   : NULL,                                                                         \
     ((vector)->count += (number)) - (number))

static uint32_t copy_list(IrFunction *to, const IrFunction *from, IrOperation operation,
                          uint32_t index) {
    Arena *arena = to->arena;
    switch (operation) {
    case IR_CALL: {
        IrCall call = from->calls.items[index];
        call.first_argument = APPEND_FROM(arena, &to->arguments, &from->arguments,
                                          call.first_argument, call.argument_count);
        PUSH(arena, &to->calls, call);
        return to->calls.count - 1;
    }
    case IR_SWITCH: {
        IrSwitch choice = from->switches.items[index];
        choice.first_case =
            APPEND_FROM(arena, &to->cases, &from->cases, choice.first_case, choice.case_count);
        PUSH(arena, &to->switches, choice);
        return to->switches.count - 1;
    }
    case IR_TABLE:
        return ir_add_table(to, ir_table(from, index));
    case IR_ASM:
        PUSH(arena, &to->asms, ir_keep_asm(arena, from->asms.items[index]));
        return to->asms.count - 1;
    case IR_VA_ARG:
        return APPEND_FROM(arena, &to->arguments, &from->arguments, index, 1);
    default:
        return APPEND_FROM(arena, &to->intrinsics, &from->intrinsics, index, 1);
    }
}

IrValue ssa_copy_instruction(Ssa *ssa, const IrFunction *from, IrValue value, IrSlot first_slot) {
    IrFunction *to = &ssa->function;
    IrInstruction copy = from->instructions.items[value];
    const IrOperationFacts *facts = &ir_operations[copy.operation];
    if (copy.operation == IR_WIDE_CONSTANT)
        return ssa_constant(ssa, copy.type, from->wides.items[copy.a].low,
                            from->wides.items[copy.a].high);
    uint32_t *const fields[] = {&copy.a, &copy.b, &copy.c};
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        if (facts->fields[i] == IR_FIELD_SLOT)
            *fields[i] += first_slot;
        else if (facts->fields[i] == IR_FIELD_WIDE)
            *fields[i] = APPEND_FROM(to->arena, &to->wides, &from->wides, *fields[i], 1);
        else if (facts->fields[i] == IR_FIELD_LIST)
            *fields[i] = copy_list(to, from, copy.operation, *fields[i]);
    }
    copy.notes &= IR_PROMISES;
    return facts->traits & IR_FIXED ? ssa_fixed(ssa, copy) : ssa_create(ssa, copy);
}

static void copy_details(Ssa *ssa, IrValue copy, const SsaLinks *original) {
    ssa_links(ssa, copy)->origin = original->origin;
    ssa_links(ssa, copy)->access = original->access;
    if (UNLIKELY(original->is_moved))
        ssa_links(ssa, copy)->is_moved = true;
}

IrValue ssa_clone(Ssa *ssa, IrValue value) {
    IrValue copy = ssa_copy_instruction(ssa, &ssa->function, value, 0);
    copy_details(ssa, copy, ssa_links(ssa, value));
    return copy;
}

void ssa_clone_blocks(Ssa *ssa, const BlockId *blocks, uint32_t count, BlockId *copies,
                      IrValue *values) {
    for (uint32_t i = 0; i < count; i++)
        copies[blocks[i]] = ssa_add_block(ssa);
    for (uint32_t i = 0; i < count; i++) {
        BlockId block = blocks[i];
        FOR_EACH_VALUE (value, ssa, block) {
            IrValue copy = values[value] = ssa_clone(ssa, value);
            ssa_move_to_end(ssa, copy, copies[block]);
            FOR_EACH_OPERAND (operand, ssa, copy) {
                *operand = ssa_resolve(ssa, *operand);
                if (ssa_block_of(ssa, *operand) == block)
                    *operand = values[*operand];
            }
        }
        if (UNLIKELY(ssa->story))
            story_clone_marks(ssa, block, copies[block], values);
        for (uint32_t j = 0; j < ssa_block(ssa, block)->successors.count; j++) {
            BlockId next = ssa_successor(ssa, block, j);
            ssa_add_edge(ssa, copies[block], copies[next] ? copies[next] : next);
        }
    }
}

// ---- Whole functions

static EdgeList import_edges(Ssa *ssa, const SsaImport *import, EdgeList edges) {
    Edge *items = arena_allocate(ssa->function.arena, edges.count * sizeof *items);
    for (uint32_t i = 0; i < edges.count; i++)
        items[i] = (Edge){import->blocks[edges.items[i].block], edges.items[i].index};
    return (EdgeList){items, edges.count, edges.count};
}

static IrValue import_phi(Ssa *ssa, const Ssa *other, IrValue phi) {
    IrInstruction copy = *ssa_at(other, phi);
    copy.b = ssa_input_count(other, phi);
    copy.a = APPEND_FROM(ssa->function.arena, &ssa->inputs, &other->inputs, copy.a, copy.b);
    return ssa_create(ssa, copy);
}

static void import_block(Ssa *ssa, const Ssa *other, const SsaImport *import, BlockId id) {
    const BasicBlock *original = ssa_block(other, id);
    BasicBlock *block = ssa_block(ssa, import->blocks[id]);
    block->predecessors = import_edges(ssa, import, original->predecessors);
    block->successors = import_edges(ssa, import, original->successors);
    block->symbol = original->symbol;
    block->frequency = original->frequency;
    block->is_cold = original->is_cold;
    FOR_EACH_VALUE (value, other, id) {
        IrValue copy = import->values[value] =
            ssa_at(other, value)->operation == IR_PHI
                ? import_phi(ssa, other, value)
                : ssa_copy_instruction(ssa, &other->function, value, import->first_slot);
        copy_details(ssa, copy, ssa_links(other, value));
        ssa_move_to_end(ssa, copy, import->blocks[id]);
    }
}

static SsaImport import_code(Ssa *ssa, const Ssa *other, IrSlot first_slot) {
    SsaImport import = {NEW_ARRAY(ssa->scratch, IrValue, ssa_value_count(other)),
                        NEW_ARRAY(ssa->scratch, BlockId, other->blocks.count), first_slot};
    FOR_EACH_BLOCK (block, other)
        import.blocks[block] = ssa_add_block(ssa);
    FOR_EACH_BLOCK (block, other)
        import_block(ssa, other, &import, block);
    FOR_EACH_BLOCK (block, other)
        FOR_EACH_VALUE (value, ssa, import.blocks[block])
            FOR_EACH_OPERAND (operand, ssa, value) {
                IrValue *known = &import.values[*operand];
                if (*known == IR_NO_VALUE) {
                    *known = ssa_copy_instruction(ssa, &other->function, *operand, first_slot);
                    ssa_at(ssa, *known)->uses += ssa_at(other, *operand)->uses;
                }
                *operand = *known;
            }
    return import;
}

SsaImport ssa_import(Ssa *ssa, const Ssa *other, uint32_t scope) {
    IrFunction *to = &ssa->function;
    const IrFunction *from = &other->function;
    ssa_reserve(ssa, ssa_value_count(other));
    uint32_t first_scope =
        APPEND_FROM(to->arena, &to->scopes, &from->scopes, 0, from->scopes.count);
    for (uint32_t i = first_scope; i < to->scopes.count; i++)
        to->scopes.items[i].parent =
            i == first_scope ? scope : to->scopes.items[i].parent + first_scope;
    IrSlot first_slot = APPEND_FROM(to->arena, &to->slots, &from->slots, 0, from->slots.count);
    for (IrSlot slot = first_slot; slot < to->slots.count; slot++)
        to->slots.items[slot].scope += first_scope;
    to->moves_stack |= from->moves_stack;
    to->has_hints |= from->has_hints;
    return import_code(ssa, other, first_slot);
}

void ssa_copy_heading(Ssa *ssa, const IrFunction *from) {
    IrFunction *to = &ssa->function;
    // The members from `features` on are plain facts.
    memcpy(&to->features, &from->features, sizeof *to - offsetof(IrFunction, features));
    for (IrLabel label = 0; label < from->labels.count; label++)
        if (from->labels.items[label].is_exported)
            PUSH(to->arena, &to->labels, from->labels.items[label]);
    *ssa_at(ssa, IR_NO_VALUE) = (IrInstruction){.position = from->instructions.items[0].position};
    (void)APPEND_FROM(to->arena, &to->parameters, &from->parameters, 0, from->parameters.count);
    (void)APPEND_FROM(to->arena, &to->slots, &from->slots, 0, from->slots.count);
    (void)APPEND_FROM(to->arena, &to->scopes, &from->scopes, 0, from->scopes.count);
    (void)APPEND_FROM(to->arena, &to->origins, &from->origins, 0, from->origins.count);
}

static void copy_function(Ssa *ssa, const Ssa *other) {
    ArenaMark mark = arena_mark(ssa->scratch);
    ssa_copy_heading(ssa, &other->function);
    SsaImport import = import_code(ssa, other, 0);
    if (other->story)
        story_import(ssa, other, &import, IR_NO_VALUE);
    arena_rewind(ssa->scratch, mark);
    ssa_analyse(ssa);
}

void ssa_assign(Ssa *ssa, const Ssa *other) {
    ssa_clear(ssa);
    ssa_reserve(ssa, ssa_value_count(other));
    copy_function(ssa, other);
}

const Ssa *ssa_freeze(const Ssa *ssa, Arena *arena) {
    Ssa *copy = NEW(arena, Ssa);
    *copy = (Ssa){.function.arena = arena, .symbols = ssa->symbols, .scratch = ssa->scratch};
    uint32_t count = 1 + ssa->fixed_count;
    FOR_EACH_BLOCK (block, ssa)
        FOR_EACH_VALUE (value, ssa, block)
            count++;
    RESERVE(arena, &copy->function.instructions, count);
    RESERVE(arena, &copy->links, count);
    RESERVE(arena, &copy->blocks, ssa->order.count + 1);
    ssa_clear(copy);
    copy_function(copy, ssa);
    copy->scratch = NULL;
    return copy;
}
