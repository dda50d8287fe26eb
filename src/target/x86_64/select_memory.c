// Loads, stores and thread-local data.
#include "target/x86_64/select.h"

Virtual x86_select_load(Selection *s, Virtual result, IrType type, Operand memory) {
    if (type <= IR_I64)
        return x86_make(s, result, x86_load_opcode(type), working_size(type), memory);
    return x86_vector_make(s, select_or_new(s, result, type), x86_vector_load_opcode(type),
                           size_of(type), memory);
}

void x86_select_store(Selection *s, IrType type, Operand memory, Operand source) {
    if (type > IR_I64)
        x86_vector_effect(s, x86_vector_store_opcode(type), size_of(type), memory, source);
    else
        x86_effect(s, source.kind == X86_IMMEDIATE ? X86_MOV_RM_I : X86_MOV_RM_R, size_of(type),
                   memory, source);
}

void x86_select_read(Selection *s, IrValue value) {
    const IrInstruction *load = &s->code[value];
    if (UNLIKELY(load->type == IR_F16))
        select_delegate(s, value);
    else
        x86_select_load(s, select_virtual(s, value), load->type,
                        x86_address(s, load->a, (int32_t)load->c));
}

// Whether `value` is what `store` overwrites, perhaps extended, and is read for nothing else.
static bool is_overwritten(const Selection *s, const IrInstruction *store, IrValue value) {
    if (is_single_use(s, value, IR_SEXT) || is_single_use(s, value, IR_ZEXT))
        value = s->code[value].a;
    const IrInstruction *load = &s->code[value];
    return select_foldable_load(s, value, 1) == value && load->a == store->a &&
           load->c == store->c && load->type == select_type(s, store->b);
}

// If `store` does `x op= y` by `update`, returns y.
static IrValue operand_of_update(const Selection *s, const IrInstruction *store,
                                 const IrInstruction *update) {
    if (update->operation < IR_ADD || update->operation > IR_XOR || update->type > IR_I64)
        return IR_NO_VALUE;
    if (is_overwritten(s, store, update->a))
        return update->b;
    return update->operation != IR_SUB && is_overwritten(s, store, update->b) ? update->a
                                                                              : IR_NO_VALUE;
}

bool x86_select_takes_flags_of_update(Selection *s, IrValue value) {
    IrValue before = ssa_links(s->ssa, s->value)->previous, user = s->value;
    if (before == s->code[user].a && s->code[before].uses == 1 &&
        ir_is_comparison(s->code[before].operation)) {
        user = before;
        before = ssa_links(s->ssa, before)->previous;
    }
    const IrInstruction *store = &s->code[before];
    if (store->operation != IR_STORE || store->b != value || s->code[user].a != value ||
        s->code[value].uses != 2 || s->facts[value].reg != NO_VIRTUAL)
        return false;
    uint32_t last_write = s->last_write;
    s->last_write = s->facts[before].last_write;
    s->facts[before].feeds_flags = operand_of_update(s, store, &s->code[value]) != IR_NO_VALUE;
    s->last_write = last_write;
    return s->facts[before].feeds_flags;
}

// Selects `x op= y` as one instruction on memory, if that is what `store` does.
static bool update_in_place(Selection *s, const IrInstruction *store) {
    IrType type = select_type(s, store->b);
    IrValue value = is_single_use(s, store->b, IR_TRUNCATE) ? s->code[store->b].a : store->b;
    const IrInstruction *update = &s->code[value];
    bool feeds_flags = s->facts[s->value].feeds_flags;
    IrValue other = feeds_flags || (update->uses == 1 && !s->facts[value].feeds_flags)
                        ? operand_of_update(s, store, update)
                        : IR_NO_VALUE;
    if (other == IR_NO_VALUE)
        return false;
    Operand source = x86_select_unstored(s, other);
    source.value = ir_with_sign(type, source.value);
    x86_effect(s, x86_arithmetic_opcode(update->operation) + source.kind - X86_REGISTER,
               size_of(type), x86_address(s, store->a, (int32_t)store->c), source);
    if (feeds_flags)
        select_newest(s)->traits |= TUNED_FEEDS_FLAGS;
    return true;
}

void x86_select_write(Selection *s, IrValue value) {
    const IrInstruction *store = &s->code[value];
    const IrInstruction *stored = &s->code[store->b];
    IrType type = stored->type;
    if (UNLIKELY(type == IR_F16)) {
        select_delegate(s, value);
        return;
    }
    if (store->operation == IR_STORE &&
        (stored->operation == IR_UNDEFINED || update_in_place(s, store) ||
         x86_select_pair_in_place(s, value)))
        return;
    Operand memory = x86_address(s, store->a, (int32_t)store->c);
    int64_t bits = ir_constant_bits(stored);
    if (stored->operation == IR_CONSTANT && type > IR_I64 && (type == IR_F32 || fits_int32(bits)))
        x86_select_store(s, type == IR_F32 ? IR_I32 : IR_I64, memory,
                         immediate(type == IR_F32 ? (int32_t)bits : bits));
    else if (s->features & X86_HAS_MOVBE && is_single_use(s, store->b, IR_BSWAP) && type <= IR_I64)
        x86_effect(s, X86_MOVBE_STORE, size_of(type), memory, pinned(select_virtual(s, stored->a)));
    else
        x86_select_store(s, type, memory, x86_select_unstored(s, store->b));
}

void x86_select_thread_address(Selection *s, IrValue value) {
    const IrInstruction *variable = &s->code[value];
    if (variable->b < IR_TLS_INITIAL_EXEC) {
        select_delegate(s, value);
        return;
    }
    Virtual result = select_virtual(s, value);
    Virtual block = x86_select_load(s, NO_VIRTUAL, IR_POINTER, anchored(ANCHOR_SEGMENT, 0, 0));
    if (variable->b == IR_TLS_INITIAL_EXEC) {
        x86_update(s, result, X86_ADD_R_RM, 8, block,
                   anchored(ANCHOR_THREAD_ENTRY, variable->a, 0));
        return;
    }
    Operand place = anchored(ANCHOR_THREAD_OFFSET, variable->a, 0);
    place.base = block;
    x86_make(s, result, X86_LEA, 8, place);
}
