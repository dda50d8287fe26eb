// Frame layout and the choice of register variables. Scopes stand in for liveness: two slots can
// share a register or memory if neither's scope encloses the other's.
#include "codegen/frame.h"

#include "machine/machine.h"

// Saving and restoring a register costs as much as this many uses of memory.
enum { COST_OF_SAVING = 2 };
// No frame can be this large, and sums of such sizes cannot overflow.
#define TOO_LARGE ((uint64_t)1 << 31)

void frame_restart_temporaries(Frame *frame, uint64_t size) {
    frame->size = size;
    frame->free[0].count = frame->free[1].count = 0;
    frame->released[0].count = frame->released[1].count = 0;
}

void frame_begin(Frame *frame, const IrFunction *function) {
    RESERVE(frame->arena, &frame->homes, function->slots.count);
    for (IrSlot slot = 0; slot < function->slots.count; slot++)
        frame->homes.items[slot] = (SlotHome){.reg = NOT_IN_REGISTER, .wish = NOT_IN_REGISTER};
    RESERVE(frame->arena, &frame->scopes, function->scopes.count);
    memset(frame->scopes.items, 0, function->scopes.count * sizeof(ScopeUse));
    frame->large_size = 16;
    frame_restart_temporaries(frame, 0);
}

// Shell's sort: most functions have a handful of candidates, for which qsort is several times
// slower.
static void sort_descending(uint64_t *keys, uint32_t count) {
    uint32_t gap = 1;
    while (gap < count / 9)
        gap = 3 * gap + 1;
    for (; gap != 0; gap /= 3) {
        for (uint32_t i = gap; i < count; i++) {
            uint64_t key = keys[i];
            uint32_t j = i;
            for (; j >= gap && keys[j - gap] < key; j -= gap)
                keys[j] = keys[j - gap];
            keys[j] = key;
        }
    }
}

// Lists the variables that could be in registers, heaviest first, with ~slot in the low half.
static uint32_t rank_candidates(Frame *frame, const IrFunction *function,
                                const VariableRegisters *registers) {
    RESERVE(frame->arena, &frame->candidates, function->slots.count);
    uint32_t count = 0;
    for (IrSlot slot = 0; slot < function->slots.count; slot++) {
        const IrSlotFacts *facts = &function->slots.items[slot];
        if (!facts->is_addressed && facts->weight != 0 && registers->for_type[facts->type])
            frame->candidates.items[count++] = (uint64_t)facts->weight << 32 | (uint32_t)~slot;
    }
    sort_descending(frame->candidates.items, count);
    return count;
}

// In a scope that is deeper than this, every register that is in use anywhere counts as taken.
enum { MOST_LEVELS_SEARCHED = 64 };

static RegisterSet taken_in_scope(const Frame *frame, const IrFunction *function, uint32_t scope) {
    RegisterSet taken = frame->scopes.items[scope].inside;
    for (unsigned level = 0; scope != 0; level++) {
        if (level == MOST_LEVELS_SEARCHED)
            return frame->scopes.items[0].inside;
        scope = function->scopes.items[scope].parent;
        taken |= frame->scopes.items[scope].own;
    }
    return taken;
}

static void give_register(Frame *frame, const IrFunction *function, IrSlot slot, unsigned reg) {
    uint32_t scope = function->slots.items[slot].scope;
    frame->homes.items[slot].reg = reg;
    frame->scopes.items[scope].own |= register_bit(reg);
    for (; !(frame->scopes.items[scope].inside & register_bit(reg));
         scope = function->scopes.items[scope].parent)
        frame->scopes.items[scope].inside |= register_bit(reg);
}

RegisterSet frame_choose_registers(Frame *frame, const IrFunction *function,
                                   const VariableRegisters *registers) {
    // A second return from setjmp would bring back the registers as they were at the first.
    if (function->calls_returns_twice)
        return 0;
    RegisterSet wished = 0;
    for (uint32_t i = 0; i < function->parameters.count; i++) {
        unsigned wish = frame->homes.items[function->parameters.items[i].value].wish;
        wished |= wish == NOT_IN_REGISTER ? 0 : register_bit(wish);
    }
    uint32_t count = rank_candidates(frame, function, registers);
    for (uint32_t i = 0; i < count; i++) {
        IrSlot slot = ~(uint32_t)frame->candidates.items[i];
        const IrSlotFacts *facts = &function->slots.items[slot];
        RegisterSet open =
            registers->for_type[facts->type] & ~taken_in_scope(frame, function, facts->scope);
        RegisterSet choice =
            function->scopes.items[facts->scope].has_call ? 0 : open & registers->clobbered;
        unsigned wish = frame->homes.items[slot].wish;
        if (wish != NOT_IN_REGISTER && choice & register_bit(wish))
            choice = register_bit(wish);
        else if (choice & ~wished)
            choice &= ~wished;
        if (choice == 0)
            choice = open & registers->preserved & frame->scopes.items[0].inside;
        if (choice == 0 && facts->weight > COST_OF_SAVING)
            choice = open & registers->preserved;
        if (choice != 0)
            give_register(frame, function, slot, first_register(choice));
    }
    return frame->scopes.items[0].inside;
}

static bool is_in_tier(const SlotHome *home, const IrSlotFacts *facts, IrBuffer kind) {
    return home->reg == NOT_IN_REGISTER && home->offset <= 0 && facts->buffer == kind;
}

// Gives the slot an offset from the start of its scope's memory.
static void place_in_scope(ScopeUse *scope, const IrSlotFacts *facts, SlotHome *home) {
    uint32_t least = facts->type != IR_VOID          ? 4
                     : facts->size < FRAME_ALIGNMENT ? 8
                                                     : FRAME_ALIGNMENT;
    uint32_t alignment = MAX(facts->alignment, least);
    uint64_t size = align_up(MIN(facts->size, TOO_LARGE), MIN(least, 8));
    if (alignment > FRAME_ALIGNMENT) {
        home->is_realigned = true;
        size += alignment - FRAME_ALIGNMENT;
        alignment = FRAME_ALIGNMENT;
    }
    scope->size = align_up(scope->size + size, alignment);
    scope->alignment = MAX(scope->alignment, alignment);
    home->offset = (int32_t)-MIN(scope->size, TOO_LARGE);
}

// Lays out, below all that is there, the slots of one kind that have no home yet.
static void lay_out_tier(Frame *frame, const IrFunction *function, IrBuffer kind) {
    ScopeUse *scopes = frame->scopes.items;
    SlotHome *homes = frame->homes.items;
    const IrSlotFacts *slots = function->slots.items;
    // Scalars go first, to be within reach of short displacements.
    for (IrSlot slot = 0; slot < function->slots.count; slot++)
        if (slots[slot].type != IR_VOID && is_in_tier(&homes[slot], &slots[slot], kind))
            place_in_scope(&scopes[slots[slot].scope], &slots[slot], &homes[slot]);
    for (IrSlot slot = 0; slot < function->slots.count; slot++)
        if (slots[slot].type == IR_VOID && is_in_tier(&homes[slot], &slots[slot], kind))
            place_in_scope(&scopes[slots[slot].scope], &slots[slot], &homes[slot]);
    uint64_t top = frame->size;
    for (uint32_t i = 0; i < function->scopes.count; i++) {
        const ScopeUse *parent = &scopes[function->scopes.items[i].parent];
        scopes[i].depth =
            align_up(i == 0 ? top : parent->depth + parent->size, MAX(scopes[i].alignment, 1));
        frame->size = MAX(frame->size, scopes[i].depth + scopes[i].size);
    }
    for (IrSlot slot = 0; slot < function->slots.count; slot++)
        if (is_in_tier(&homes[slot], &slots[slot], kind))
            homes[slot].offset = (int32_t)(homes[slot].offset - scopes[slots[slot].scope].depth);
}

bool frame_needs_guard(const IrFunction *function) {
    if (function->stack_protector == GUARDS_NONE)
        return false;
    for (IrSlot slot = 0; slot < function->slots.count; slot++) {
        const IrSlotFacts *facts = &function->slots.items[slot];
        if (facts->is_addressed &&
            (facts->buffer == IR_TEXT_BUFFER || function->stack_protector == GUARDS_ADDRESSED))
            return true;
    }
    return function->moves_stack || function->stack_protector == GUARDS_ALL;
}

void frame_lay_out(Frame *frame, const IrFunction *function, uint64_t reserved) {
    frame->size = reserved;
    if (UNLIKELY(function->stack_protector != GUARDS_NONE))
        for (IrBuffer kind = IR_TEXT_BUFFER; kind != IR_NO_BUFFER; kind--) {
            lay_out_tier(frame, function, kind);
            for (uint32_t i = 0; i < function->scopes.count; i++)
                frame->scopes.items[i].size = frame->scopes.items[i].alignment = 0;
        }
    lay_out_tier(frame, function, IR_NO_BUFFER);
}

int32_t frame_extend(Frame *frame, uint64_t size) {
    frame->size = align_up(frame->size + size, MIN(size, FRAME_ALIGNMENT));
    return (int32_t)-frame->size;
}

int32_t frame_temporary(Frame *frame, bool is_large) {
    OffsetList *list = &frame->free[is_large];
    return list->count != 0 ? list->items[--list->count]
                            : frame_extend(frame, is_large ? frame->large_size : 8);
}

void frame_release(Frame *frame, int32_t offset, bool is_large) {
    PUSH(frame->arena, &frame->released[is_large], offset);
    frame->has_released = true;
}

void frame_recycle(Frame *frame) {
    for (size_t i = 0; i < COUNT_OF(frame->free); i++)
        for (OffsetList *list = &frame->released[i]; list->count != 0; list->count--)
            PUSH(frame->arena, &frame->free[i], LAST(list));
    frame->has_released = false;
}
