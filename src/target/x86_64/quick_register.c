// The scratch registers: handing them out, spilling them to the frame, and moving values about.
#include "target/x86_64/quick.h"

static RegisterSet registers_like(X86Register reg) {
    return is_vector_register(reg) ? VECTOR_REGISTERS : GENERAL_REGISTERS;
}

static void move_to_vector(Quick *quick, IrType type, X86Register to, X86Operand from) {
    unsigned size = size_of(type);
    X86Opcode opcode = from.kind == X86_REGISTER ? X86_MOVAPS_LOAD : x86_vector_load_opcode(type);
    quick->moves_vectors = true;
    emit_vector(quick, opcode, size, x86_register(to), from);
}

static void move_number(Quick *quick, IrType type, X86Register to, int64_t number) {
    if (number == 0)
        emit_registers(quick, X86_XOR_RM_R, 4, to, to);
    else if (type < IR_I64 || number == (uint32_t)number)
        emit_number(quick, X86_MOV_R_I, 4, to, (int32_t)number);
    else
        emit_number(quick, fits_int32(number) ? X86_MOV_RM_I : X86_MOV_R_I, 8, to, number);
}

void quick_move(Quick *quick, IrType type, X86Register to, X86Operand from) {
    if (from.kind == X86_REGISTER && from.base == to)
        return;
    unsigned size = type == IR_I64 ? 8 : 4;
    if (is_vector_register(to))
        move_to_vector(quick, type, to, from);
    else if (from.kind == X86_MEMORY)
        emit_to(quick, x86_load_opcode(type), size, to, from);
    else if (from.kind == X86_REGISTER)
        emit_to(quick, X86_MOV_RM_R, size, to, from);
    else
        move_number(quick, type, to, from.value);
}

void quick_store(Quick *quick, IrType type, X86Operand to, X86Operand from) {
    unsigned size = size_of(type);
    if (from.kind == X86_IMMEDIATE) {
        emit2(quick, X86_MOV_RM_I, size, to, from);
    } else if (!is_vector_register(from.base)) {
        emit2(quick, X86_MOV_RM_R, size, to, from);
    } else {
        quick->moves_vectors = true;
        emit_vector(quick, x86_vector_store_opcode(type), size, to, from);
    }
}

static X86Operand give_temporary(Quick *quick, IrInstruction *instruction) {
    int32_t offset = frame_temporary(&quick->frame, size_of(instruction->type) > 8);
    instruction->operation = IN_FRAME;
    instruction->a = offset;
    return in_frame(offset);
}

X86Operand quick_define_in_frame(Quick *quick, IrValue value) {
    IrInstruction *instruction = &quick->code[value];
    return instruction->uses == 0 ? quick_temporary(quick) : give_temporary(quick, instruction);
}

X86Operand quick_temporary(Quick *quick) {
    int32_t offset = frame_temporary(&quick->frame, true);
    frame_release(&quick->frame, offset, true);
    return in_frame(offset);
}

void quick_spill(Quick *quick, RegisterSet registers) {
    quick->occupied &= ~registers;
    for (; registers != 0; registers &= registers - 1) {
        X86Register reg = first_register(registers);
        IrInstruction *owner = &quick->code[quick->owners[reg]];
        quick_store(quick, owner->type, give_temporary(quick, owner), x86_register(reg));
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
static COLD X86Register spill_oldest(Quick *quick, RegisterSet candidates) {
    assert(candidates != 0);
    X86Register oldest = first_register(candidates);
    for (; candidates != 0; candidates &= candidates - 1)
        if (quick->owners[first_register(candidates)] < quick->owners[oldest])
            oldest = first_register(candidates);
    quick_spill(quick, register_bit(oldest));
    return oldest;
}

X86Register quick_allocate(Quick *quick, IrType type, X86Register hint) {
    RegisterSet suitable = (type <= IR_I64 ? GENERAL_REGISTERS : VECTOR_REGISTERS) & ~quick->held;
    RegisterSet vacant = suitable & quick->scratch & ~quick->occupied;
    X86Register reg = hint;
    if (!((vacant | (suitable & quick->variables)) & register_bit(hint)))
        reg = vacant != 0 ? first_register(vacant) : spill_oldest(quick, suitable & quick->scratch);
    quick->held |= register_bit(reg);
    return reg;
}

void quick_claim(Quick *quick, RegisterSet registers) {
    quick->held |= registers;
    while (registers & quick->occupied) {
        X86Register from = first_register(registers & quick->occupied);
        RegisterSet vacant =
            registers_like(from) & quick->scratch & ~quick->occupied & ~quick->held;
        if (vacant == 0) {
            quick_spill(quick, register_bit(from));
            continue;
        }
        X86Register to = first_register(vacant);
        IrValue owner = quick->owners[to] = quick->owners[from];
        quick_move(quick, quick_type(quick, owner), to, x86_register(from));
        quick->code[owner].a = to;
        quick->occupied ^= register_bit(from) | register_bit(to);
    }
}

// Every move that is left lies on a cycle: frees one register by setting its contents aside.
static COLD void break_cycle(Quick *quick, Shuffle *shuffle) {
    X86Register to = first_register(shuffle->targets);
    X86Register spare = is_vector_register(to) ? SPARE_VECTOR : X86_RAX;
    quick_move(quick, quick_whole_type(quick, to), spare, x86_register(shuffle->sources[to]));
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
            X86Register to = first_register(unread);
            quick_move(quick, quick_whole_type(quick, to), to, x86_register(shuffle->sources[to]));
        }
    }
}
