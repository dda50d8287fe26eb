// Adding, moving and removing the instructions of a function in SSA form.
#include "ir/ssa.h"

#include "base/fail.h"
#include "ir/story.h"

enum { GROWTH = 4, LEAST_ROOM = 1 << 13, FIRST_TABLE_SIZE = 64 };

IrValue *ssa_listed_operand(const Ssa *ssa, IrValue value, uint32_t index) {
    const IrFunction *function = &ssa->function;
    const IrInstruction *instruction = ssa_at(ssa, value);
    switch (instruction->operation) {
    case IR_PHI:
        return index < ssa_input_count(ssa, value) ? &ssa->inputs.items[instruction->a + index]
                                                   : NULL;
    case IR_CALL: {
        const IrCall *call = &function->calls.items[instruction->b];
        return index < call->argument_count
                   ? &function->arguments.items[call->first_argument + index].value
                   : NULL;
    }
    case IR_INTRINSIC:
    case IR_INTRINSIC_EFFECT: {
        IrIntrinsic *request = &function->intrinsics.items[instruction->a];
        return index < request->value_count ? &request->values[index] : NULL;
    }
    case IR_ASM: {
        const IrAsm *statement = &function->asms.items[instruction->b];
        return index < statement->operand_count ? (IrValue *)&statement->operands[index].value
                                                : NULL;
    }
    default:
        return NULL;
    }
}

IrValue ssa_after_results(const Ssa *ssa, IrValue value) {
    do
        value = ssa_links(ssa, value)->next;
    while (ssa_at(ssa, value)->operation == IR_RESULT ||
           ssa_at(ssa, value)->operation == IR_PARAMETER);
    return value;
}

static IrValue first_other_than(const Ssa *ssa, BlockId block, IrOperation operation) {
    IrValue value = ssa_block(ssa, block)->first;
    while (ssa_at(ssa, value)->operation == operation)
        value = ssa_links(ssa, value)->next;
    return value;
}

IrValue ssa_after_phis(const Ssa *ssa, BlockId block) {
    return first_other_than(ssa, block, IR_PHI);
}

IrValue ssa_after_parameters(const Ssa *ssa) {
    return first_other_than(ssa, ENTRY_BLOCK, IR_PARAMETER);
}

void ssa_clear(Ssa *ssa) {
    IrFunction *function = &ssa->function;
    function->instructions.count = function->slots.count = function->scopes.count = 0;
    function->wides.count = function->parameters.count = function->arguments.count = 0;
    function->calls.count = function->cases.count = function->switches.count = 0;
    function->asms.count = function->intrinsics.count = function->labels.count = 0;
    function->origins.count = ssa->links.count = ssa->blocks.count = ssa->inputs.count = 0;
    ssa->is_analysed = false;
    ssa->fixed = NULL;
    ssa->story = NULL;
    ssa->fixed_count = ssa->fixed_capacity = 0;
    PUSH(function->arena, &function->instructions, (IrInstruction){0});
    PUSH(function->arena, &ssa->links, (SsaLinks){0});
    PUSH(function->arena, &ssa->blocks, (BasicBlock){.rank = UINT32_MAX});
}

// Room that is never touched costs only addresses, so only the items in use are copied.
#define WIDEN(arena, vector, room)                                                                 \
    if ((vector)->capacity - (vector)->count < (room)) {                                           \
        size_t item_size = sizeof *(vector)->items;                                                \
        (vector)->capacity = MIN((vector)->count + 2 * (room), UINT32_MAX);                        \
        (vector)->items = memcpy(arena_allocate(arena, (vector)->capacity * item_size),            \
                                 (vector)->items, (vector)->count * item_size);                    \
    }

void ssa_reserve(Ssa *ssa, size_t extra) {
    IrFunction *function = &ssa->function;
    size_t room = GROWTH * ((size_t)function->instructions.count + function->cases.count + extra) +
                  LEAST_ROOM;
    WIDEN(function->arena, &function->instructions, room)
    WIDEN(function->arena, &ssa->links, room)
    WIDEN(function->arena, &ssa->blocks, room / 4)
}

IrValue ssa_create(Ssa *ssa, IrInstruction instruction) {
    IrFunction *function = &ssa->function;
    if (UNLIKELY(ssa->links.count == ssa->links.capacity ||
                 ssa->links.count == function->instructions.capacity))
        fail("a function has grown too large to optimise");
    function->instructions.items[function->instructions.count++] = instruction;
    ssa->links.items[ssa->links.count] = (SsaLinks){0};
    return ssa->links.count++;
}

// ---- Fixed values

static IrWide fixed_key(const Ssa *ssa, const IrInstruction *instruction) {
    return instruction->operation == IR_WIDE_CONSTANT
               ? ssa->function.wides.items[instruction->a]
               : (IrWide){(uint64_t)ir_constant_bits(instruction), 0};
}

static IrValue *find_fixed(const Ssa *ssa, const IrInstruction *wanted) {
    IrWide key = fixed_key(ssa, wanted);
    uint64_t mixed = key.low + 31 * key.high + ((uint64_t)wanted->operation << 20) +
                     ((uint64_t)wanted->type << 26);
    for (uint32_t i = (mixed ^ mixed >> 32) * 0x9e3779b97f4a7c15 >> 32;; i++) {
        IrValue *entry = &ssa->fixed[i & (ssa->fixed_capacity - 1)];
        const IrInstruction *known = ssa_at(ssa, *entry);
        if (*entry == IR_NO_VALUE ||
            (known->operation == wanted->operation && known->type == wanted->type &&
             fixed_key(ssa, known).low == key.low && fixed_key(ssa, known).high == key.high))
            return entry;
    }
}

static void grow_fixed_table(Ssa *ssa) {
    const IrValue *old = ssa->fixed;
    uint32_t old_capacity = ssa->fixed_capacity;
    ssa->fixed_capacity = MAX(4 * old_capacity, FIRST_TABLE_SIZE);
    ssa->fixed = NEW_ARRAY(ssa->function.arena, IrValue, ssa->fixed_capacity);
    for (uint32_t i = 0; i < old_capacity; i++)
        if (old[i] != IR_NO_VALUE)
            *find_fixed(ssa, ssa_at(ssa, old[i])) = old[i];
}

IrValue ssa_fixed(Ssa *ssa, IrInstruction instruction) {
    if (2 * ssa->fixed_count >= ssa->fixed_capacity)
        grow_fixed_table(ssa);
    IrValue *entry = find_fixed(ssa, &instruction);
    if (*entry != IR_NO_VALUE)
        return *entry;
    if (instruction.operation == IR_SYMBOL_ADDRESS)
        instruction.mode |= ir_symbol_facts(ssa->symbols, instruction.a)->is_direct;
    if (instruction.operation == IR_SLOT_ADDRESS)
        ssa->function.slots.items[instruction.a].is_addressed = true;
    instruction.notes = instruction.uses = 0;
    instruction.position = NO_POSITION;
    ssa->fixed_count++;
    return *entry = ssa_create(ssa, instruction);
}

IrValue ssa_constant(Ssa *ssa, IrType type, uint64_t low, uint64_t high) {
    IrFunction *function = &ssa->function;
    if (ir_types[type].size <= sizeof low) {
        uint64_t bits = ir_fit_bits(type, low);
        return ssa_fixed(ssa, (IrInstruction){IR_CONSTANT, type, .a = bits, .b = bits >> 32});
    }
    uint32_t index = function->wides.count;
    PUSH(function->arena, &function->wides, (IrWide){low, high});
    IrValue value = ssa_fixed(ssa, (IrInstruction){IR_WIDE_CONSTANT, type, .a = index});
    function->wides.count -= ssa_at(ssa, value)->a != index;
    return value;
}

IrValue ssa_integer(Ssa *ssa, IrType type, int64_t number) {
    return ssa_constant(ssa, type, number, number >> 63);
}

IrValue ssa_undefined(Ssa *ssa, IrType type) {
    return ssa_fixed(ssa, (IrInstruction){.operation = IR_UNDEFINED, .type = type});
}

IrValue ssa_slot_address(Ssa *ssa, IrSlot slot) {
    return ssa_fixed(ssa, (IrInstruction){IR_SLOT_ADDRESS, IR_POINTER, .a = slot});
}

IrValue ssa_symbol_address(Ssa *ssa, IrSymbol symbol) {
    return ssa_fixed(ssa, (IrInstruction){IR_SYMBOL_ADDRESS, IR_POINTER, .a = symbol});
}

IrSlot ssa_new_slot(Ssa *ssa, IrType type, uint64_t size, uint32_t alignment) {
    if (type != IR_VOID)
        size = alignment = ir_types[type].size;
    PUSH(ssa->function.arena, &ssa->function.slots,
         (IrSlotFacts){.size = size, .alignment = alignment, .type = type});
    return ssa->function.slots.count - 1;
}

// ---- Instructions in blocks

static inline void link_out(Ssa *ssa, IrValue value) {
    SsaLinks *links = ssa_links(ssa, value);
    if (links->block == NO_BLOCK)
        return;
    BasicBlock *block = ssa_block(ssa, links->block);
    *(links->previous ? &ssa_links(ssa, links->previous)->next : &block->first) = links->next;
    *(links->next ? &ssa_links(ssa, links->next)->previous : &block->last) = links->previous;
    links->block = NO_BLOCK;
}

void ssa_remove(Ssa *ssa, IrValue value) {
    if (UNLIKELY(ssa_links(ssa, value)->marks))
        story_leave_marks(ssa, value);
    link_out(ssa, value);
}

static void link_in(Ssa *ssa, IrValue value, BlockId id, IrValue next) {
    link_out(ssa, value);
    BasicBlock *block = ssa_block(ssa, id);
    SsaLinks *links = ssa_links(ssa, value);
    IrValue *from_next = next ? &ssa_links(ssa, next)->previous : &block->last;
    links->block = id;
    links->next = next;
    links->previous = *from_next;
    *from_next = value;
    *(links->previous ? &ssa_links(ssa, links->previous)->next : &block->first) = value;
}

void ssa_move_before(Ssa *ssa, IrValue value, IrValue before) {
    if (UNLIKELY(ssa->story) && ssa_block_of(ssa, value) != NO_BLOCK)
        story_move(ssa, value, before);
    link_in(ssa, value, ssa_block_of(ssa, before), before);
}

void ssa_move_to_end(Ssa *ssa, IrValue value, BlockId block) {
    link_in(ssa, value, block, IR_NO_VALUE);
}

IrValue ssa_insert(Ssa *ssa, IrValue before, IrOperation operation, IrType type, uint32_t a,
                   uint32_t b, uint32_t c) {
    IrValue value = ssa_create(ssa, (IrInstruction){operation, type, .a = a, .b = b, .c = c,
                                                    .position = ssa_at(ssa, before)->position});
    ssa_links(ssa, value)->origin = ssa_links(ssa, before)->origin;
    if (UNLIKELY(ssa->story))
        ssa_links(ssa, value)->is_moved = ssa_links(ssa, before)->is_moved;
    ssa_move_before(ssa, value, before);
    FOR_EACH_OPERAND (operand, ssa, value)
        ssa_at(ssa, *operand)->uses++;
    return value;
}

IrValue ssa_add_phi(Ssa *ssa, BlockId block, IrType type) {
    uint32_t count = MAX(ssa_block(ssa, block)->predecessors.count, 2);
    IrValue phi =
        ssa_create(ssa, (IrInstruction){IR_PHI, type, .a = ssa->inputs.count, .b = count});
    RESERVE(ssa->function.arena, &ssa->inputs, count);
    memset(ssa_inputs(ssa, phi), 0, count * sizeof(IrValue));
    ssa->inputs.count += count;
    IrValue first = ssa_block(ssa, block)->first;
    ssa_at(ssa, phi)->position = ssa_at(ssa, first)->position;
    ssa_links(ssa, phi)->origin = ssa_links(ssa, first)->origin;
    link_in(ssa, phi, block, first);
    return phi;
}

void ssa_replace(Ssa *ssa, IrValue value, IrValue replacement) {
    IrInstruction *instruction = ssa_at(ssa, value);
    replacement = ssa_resolve(ssa, replacement);
    assert(replacement != value);
    ssa_remove(ssa, value);
    ssa_at(ssa, replacement)->uses += instruction->uses;
    instruction->operation = IR_FORWARD;
    instruction->a = replacement;
}
