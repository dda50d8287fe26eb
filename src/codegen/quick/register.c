// The scratch registers: handing them out, spilling them to the frame, and shuffling them.
#include "codegen/quick/quick.h"

static RegisterSet registers_like(const Quick *quick, unsigned reg) {
    return quick_is_vector(quick, reg) ? quick->rules->vector : quick->rules->general;
}

static int32_t give_temporary(Quick *quick, IrInstruction *instruction) {
    int32_t offset = frame_temporary(&quick->frame, size_of(instruction->type) > 8);
    instruction->operation = IN_FRAME;
    instruction->a = offset;
    return offset;
}

int32_t quick_result_offset(Quick *quick, IrValue value) {
    IrInstruction *instruction = &quick->code[value];
    return instruction->uses == 0 ? quick_temporary_offset(quick)
                                  : give_temporary(quick, instruction);
}

int32_t quick_temporary_offset(Quick *quick) {
    int32_t offset = frame_temporary(&quick->frame, true);
    frame_release(&quick->frame, offset, true);
    return offset;
}

void quick_spill(Quick *quick, RegisterSet registers) {
    quick->occupied &= ~registers;
    for (; registers != 0; registers &= registers - 1) {
        unsigned reg = first_register(registers);
        IrInstruction *owner = &quick->code[quick->owners[reg]];
        quick->rules->spill(quick, owner->type, give_temporary(quick, owner), reg);
    }
}

void quick_release(Quick *quick, IrValue value) {
    IrInstruction *instruction = &quick->code[value];
    if (instruction->operation < IN_REGISTER || --instruction->uses != 0)
        return;
    if (instruction->operation == IN_REGISTER)
        quick->occupied &= ~register_bit(instruction->a);
    // Control can come back to an earlier use by a loop or by longjmp.
    else if (!(instruction->notes & IR_ENTERS_LOOP) && !quick->function->calls_returns_twice)
        frame_release(&quick->frame, (int32_t)instruction->a, size_of(instruction->type) > 8);
}

// In a tree, the oldest value is the one that is needed last.
static COLD unsigned spill_oldest(Quick *quick, RegisterSet candidates) {
    assert(candidates != 0);
    unsigned oldest = first_register(candidates);
    for (; candidates != 0; candidates &= candidates - 1)
        if (quick->owners[first_register(candidates)] < quick->owners[oldest])
            oldest = first_register(candidates);
    quick_spill(quick, register_bit(oldest));
    return oldest;
}

unsigned quick_allocate(Quick *quick, IrType type, unsigned hint) {
    RegisterSet suitable =
        (type <= IR_I64 ? quick->rules->general : quick->rules->vector) & ~quick->held;
    RegisterSet vacant = suitable & quick->scratch & ~quick->occupied;
    unsigned reg = hint;
    if (!((vacant | (suitable & quick->variables)) & register_bit(hint)))
        reg = vacant != 0 ? first_register(vacant) : spill_oldest(quick, suitable & quick->scratch);
    quick->held |= register_bit(reg);
    return reg;
}

unsigned quick_take_loaded(Quick *quick, IrValue value, IrType type, unsigned hint) {
    unsigned reg = quick_allocate(quick, type, hint);
    quick->rules->load(quick, type, reg, value);
    quick_release(quick, value);
    return reg;
}

void quick_claim(Quick *quick, RegisterSet registers) {
    quick->held |= registers;
    while (registers & quick->occupied) {
        unsigned from = first_register(registers & quick->occupied);
        RegisterSet vacant =
            registers_like(quick, from) & quick->scratch & ~quick->occupied & ~quick->held;
        if (vacant == 0) {
            quick_spill(quick, register_bit(from));
            continue;
        }
        unsigned to = first_register(vacant);
        IrValue owner = quick->owners[to] = quick->owners[from];
        quick->rules->move(quick, quick_type(quick, owner), to, from);
        quick->code[owner].a = to;
        quick->occupied ^= register_bit(from) | register_bit(to);
    }
}

// Every move that is left lies on a cycle: frees one register by setting its contents aside.
static COLD void break_cycle(Quick *quick, Shuffle *shuffle) {
    unsigned to = first_register(shuffle->targets);
    unsigned spare =
        quick_is_vector(quick, to) ? quick->rules->vector_spare : quick->rules->general_spare;
    quick->rules->move(quick, quick_whole_type(quick, to), spare, shuffle->sources[to]);
    shuffle->sources[to] = spare;
}

void quick_shuffle(Quick *quick, Shuffle *shuffle) {
    while (shuffle->targets != 0) {
        RegisterSet unread = shuffle->targets;
        for (RegisterSet rest = unread; rest != 0; rest &= rest - 1)
            unread &= ~register_bit(shuffle->sources[first_register(rest)]);
        if (unread == 0)
            break_cycle(quick, shuffle);
        shuffle->targets &= ~unread;
        for (; unread != 0; unread &= unread - 1) {
            unsigned to = first_register(unread);
            quick->rules->move(quick, quick_whole_type(quick, to), to, shuffle->sources[to]);
        }
    }
}

void quick_reject(Quick *quick, IrValue value, const char *fault) {
    diag_error(quick->stream->object->diag, quick->code[value].position, "%s", fault);
    if (quick_type(quick, value) != IR_VOID)
        quick_result_offset(quick, value);
}
