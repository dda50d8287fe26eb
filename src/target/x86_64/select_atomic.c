// Atomic operations. quick_atomic.c says why these instructions are enough.
#include "target/x86_64/select.h"

static void lock(Selection *s) {
    details_of(select_newest(s))->prefix = X86_LOCK;
}

// An instruction that leaves in its register what was in memory.
static void exchange(Selection *s, X86Opcode opcode, IrType type, Operand memory, Virtual result,
                     Virtual given) {
    select_begin(s, opcode, size_of(type));
    select_add(s, (MirOperand){result, MIR_DEFINES, ANY_REGISTER, .tie = 2, .field = 1});
    select_add(s, (MirOperand){given, MIR_USE, ANY_REGISTER, 0, FIELD_TIED});
    x86_add_source(s, 0, memory);
}

void x86_select_atomic_load(Selection *s, IrValue value) {
    x86_select_load(s, select_virtual(s, value), select_type(s, value),
                    x86_address(s, s->code[value].a, 0));
}

void x86_select_atomic_store(Selection *s, IrValue value) {
    const IrInstruction *store = &s->code[value];
    IrType type = select_type(s, store->b);
    Operand memory = x86_address(s, store->a, 0);
    if (store->mode == IR_SEQUENTIAL)
        exchange(s, X86_XCHG, type, memory, select_temporary(s, type), select_virtual(s, store->b));
    else
        x86_select_store(s, type, memory, x86_select_unstored(s, store->b));
}

static void update_in_loop(Selection *s, IrValue value, Operand memory, Virtual bits) {
    Virtual result = select_virtual(s, value);
    MirInstruction *loop = select_begin(s, TUNED_ATOMIC_LOOP, size_of(select_type(s, value)));
    details_of(loop)->immediate = s->code[value].operation;
    loop->traits = MIR_CLOBBERS_EARLY;
    loop->clobbers = ONLY(X86_RAX);
    select_add_fixed(s, result, MIR_DEFINES, X86_RAX);
    select_add(
        s, (MirOperand){select_temporary(s, IR_I64), MIR_DEFINES | MIR_EARLY, ANY_REGISTER, 0, 2});
    x86_add_source(s, 0, memory);
    x86_add_source(s, 1, pinned(bits));
}

void x86_select_atomic_update(Selection *s, IrValue value) {
    const IrInstruction *update = &s->code[value];
    IrOperation operation = update->operation;
    Operand memory = x86_address(s, update->a, 0);
    if (s->facts[value].reg == NO_VIRTUAL && operation >= IR_ATOMIC_ADD &&
        operation <= IR_ATOMIC_XOR) {
        Operand source = x86_select_unstored(s, update->b);
        X86Opcode first_form = x86_arithmetic_opcode(IR_ADD + (operation - IR_ATOMIC_ADD));
        x86_effect(s, first_form + source.kind - X86_REGISTER, size_of(update->type), memory,
                   source);
        lock(s);
        return;
    }
    Virtual given = select_virtual(s, update->b);
    if (operation > IR_ATOMIC_SUB) {
        update_in_loop(s, value, memory, given);
        return;
    }
    if (operation == IR_ATOMIC_SUB)
        given = x86_update(s, NO_VIRTUAL, X86_NEG, 8, given, (Operand){0});
    exchange(s, operation == IR_ATOMIC_EXCHANGE ? X86_XCHG : X86_XADD, update->type, memory,
             select_virtual(s, value), given);
    if (operation != IR_ATOMIC_EXCHANGE)
        lock(s);
}

void x86_select_compare_exchange(Selection *s, IrValue value) {
    const IrInstruction *swap = &s->code[value];
    Virtual result = select_virtual(s, value), expected = select_virtual(s, swap->b);
    Operand memory = x86_address(s, swap->a, 0);
    x86_effect(s, X86_CMPXCHG, size_of(swap->type), memory, pinned(select_virtual(s, swap->c)));
    select_add_fixed(s, result, MIR_DEFINES, X86_RAX);
    select_add_fixed(s, expected, MIR_USE, X86_RAX);
    lock(s);
}

void x86_select_fence(Selection *s, IrValue value) {
    if (s->code[value].mode == IR_SEQUENTIAL)
        select_begin(s, X86_MFENCE, 0);
}
