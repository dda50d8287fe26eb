// Variables, loads and stores, blocks of memory, the stack and thread-local data.
#include "target/aarch64/harden.h"

// A block goes word by word up to the first size, by larger pieces in a row up to the second, and
// by a loop beyond.
enum { LARGEST_BLOCK_BY_WORDS = 16, LARGEST_UNROLLED_BLOCK = 128, BYTES_PER_ROUND = 64 };

// Moves `size` bytes in pieces or, without `from`, clears them. The last piece may overlap the one
// before.
static void move_pieces(Quick *quick, A64Memory to, const A64Memory *from, uint64_t size,
                        IrType piece) {
    unsigned carrier = !from ? A64_ZR : piece == IR_I128 ? SPARE_VECTOR : SPARE;
    for (uint64_t done = 0; done < size; done += size_of(piece)) {
        int64_t offset = (int64_t)MIN(done, size - size_of(piece));
        if (from)
            a64_load_from(quick, piece, carrier, a64_displaced(*from, offset));
        if (!from && piece == IR_I128)
            a64_access_pair(quick, A64_STP_X, A64_ZR, A64_ZR, a64_displaced(to, offset));
        else
            a64_store_to(quick, piece, a64_displaced(to, offset), carrier);
    }
}

// The same memory, by a register of its own unless every piece is within reach as it is.
static A64Memory within_reach(Quick *quick, A64Memory memory, uint64_t size) {
    if (size <= LARGEST_UNROLLED_BLOCK && !memory.symbol && a64_fits_unscaled(memory.offset) &&
        a64_fits_unscaled(memory.offset + (int64_t)size - 1))
        return memory;
    unsigned base = quick_allocate(quick, IR_POINTER, NO_HINT);
    a64_load_address_of(quick, base, memory);
    return a64_memory(base, 0);
}

static void advance(Quick *quick, const A64Memory *memory, int64_t distance) {
    if (memory)
        a64_load_address_of(quick, memory->base, a64_displaced(*memory, distance));
}

// Does the whole rounds, and then one that ends where the block does.
static void move_in_loop(Quick *quick, A64Memory to, const A64Memory *from, uint64_t size,
                         IrType piece) {
    a64_load_constant(quick->stream, ADDRESS_SPARE, size / BYTES_PER_ROUND, 8);
    ObjSymbol again = quick_new_label(quick);
    stream_define(quick->stream, again);
    move_pieces(quick, to, from, BYTES_PER_ROUND, piece);
    advance(quick, &to, BYTES_PER_ROUND);
    advance(quick, from, BYTES_PER_ROUND);
    emit(quick, a64_dn(a64_with_immediate(A64_SUB | A64_WIDE, 1), ADDRESS_SPARE, ADDRESS_SPARE));
    a64_branch(quick->stream, a64_d(A64_CBNZ | A64_WIDE, ADDRESS_SPARE), again);
    uint64_t rest = size % BYTES_PER_ROUND;
    if (rest != 0)
        move_pieces(quick, to, from, rest,
                    rest < size_of(piece) ? largest_integer_in(rest) : piece);
}

// Clears the block if there is no `from`.
static void move_block(Quick *quick, A64Memory to, A64Memory *from, uint64_t size) {
    if (size <= LARGEST_BLOCK_BY_WORDS) {
        move_pieces(quick, to, from, size, largest_integer_in(size));
        return;
    }
    RegisterSet held = quick->held;
    IrType piece = !from || a64_has_vectors(quick) ? IR_I128 : IR_I64;
    to = within_reach(quick, to, size);
    if (from)
        *from = within_reach(quick, *from, size);
    if (size <= LARGEST_UNROLLED_BLOCK)
        move_pieces(quick, to, from, size, piece);
    else
        move_in_loop(quick, to, from, size, piece);
    quick->held = held;
}

void a64_copy_block(Quick *quick, A64Memory to, A64Memory from, uint64_t size) {
    move_block(quick, to, &from, size);
}

void a64_quick_copy(Quick *quick, IrValue value) {
    const IrInstruction *copy = &quick->code[value];
    A64Plan to, from;
    a64_plan_block(quick, &to, copy->a, 0);
    a64_plan_block(quick, &from, copy->b, 0);
    A64Memory target = a64_take_memory(quick, &to);
    a64_copy_block(quick, target, a64_take_memory(quick, &from),
                   ir_block_size(quick->function, copy));
}

void a64_quick_zero(Quick *quick, IrValue value) {
    const IrInstruction *zero = &quick->code[value];
    move_block(quick, a64_block(quick, zero->a), NULL, ir_block_size(quick->function, zero));
}

void a64_define_from(Quick *quick, IrValue value, A64Memory memory, unsigned hint) {
    IrType type = quick_type(quick, value);
    if (UNLIKELY(type == IR_I128)) {
        a64_copy_block(quick, a64_define_in_frame(quick, value), memory, size_of(type));
        quick->held = 0;
        return;
    }
    unsigned reg = a64_result_register(quick, value, hint);
    a64_load_from(quick, type, reg, memory);
    quick_define(quick, value, reg);
}

void a64_quick_get(Quick *quick, IrValue value, unsigned hint) {
    IrType type = quick_type(quick, value);
    if (UNLIKELY(type == IR_I128))
        a64_define_from(quick, value, a64_locate(quick, value), hint);
    else
        quick_define(quick, value, quick_take_loaded(quick, value, type, hint));
}

static void plan_access(Quick *quick, A64Plan *plan, const IrInstruction *access, IrType type) {
    if (UNLIKELY(type == IR_I128))
        a64_plan_block(quick, plan, access->a, (int32_t)access->c);
    else
        a64_plan_address(quick, plan, access->a, (int32_t)access->c, size_of(type));
}

void a64_quick_read(Quick *quick, IrValue value, unsigned hint) {
    A64Plan plan;
    plan_access(quick, &plan, &quick->code[value], quick_type(quick, value));
    a64_define_from(quick, value, a64_take_memory(quick, &plan), hint);
}

static ALWAYS_INLINE void write_memory(Quick *quick, const A64Plan *target, IrValue value) {
    IrType type = quick_type(quick, value);
    value = a64_plan(quick, value, NO_HINT);
    if (UNLIKELY(type == IR_I128)) {
        A64Memory to = a64_take_memory(quick, target);
        a64_copy_block(quick, to, a64_locate(quick, value), size_of(type));
        quick_release(quick, value);
        return;
    }
    unsigned reg = a64_take_or_zero(quick, value);
    a64_store_to(quick, type, a64_take_memory(quick, target), reg);
}

void a64_quick_write(Quick *quick, IrValue value) {
    const IrInstruction *store = &quick->code[value];
    A64Plan target;
    plan_access(quick, &target, store, quick_type(quick, store->b));
    write_memory(quick, &target, store->b);
}

void a64_quick_set(Quick *quick, IrValue value) {
    const IrInstruction *set = &quick->code[value];
    const SlotHome *home = &quick->frame.homes.items[set->a];
    if (home->reg == NOT_IN_REGISTER) {
        write_memory(quick, &(A64Plan){.memory = a64_in_frame(home->offset)}, set->b);
        return;
    }
    quick_assign(quick, home->reg, set->b);
    quick_release(quick, set->b);
}

void a64_load_thread_address(Quick *quick, unsigned reg, ObjSymbol symbol, IrTlsModel model) {
    Stream *stream = quick->stream;
    if (model < IR_TLS_INITIAL_EXEC)
        a64_call_tls_descriptor(stream, symbol, SPARE);
    emit(quick, a64_d(A64_MRS | A64_TPIDR_EL0, SPARE));
    if (model == IR_TLS_LOCAL_EXEC) {
        uint32_t add = A64_ADD_IMMEDIATE | A64_WIDE;
        a64_emit_symbol(stream, a64_dn(add, reg, SPARE), A64_TPREL_HI12, symbol, 0);
        a64_emit_symbol(stream, a64_dn(add, reg, reg), A64_TPREL_LO12_NC, symbol, 0);
    } else if (model == IR_TLS_INITIAL_EXEC) {
        a64_emit_symbol(stream, a64_d(A64_ADRP, reg), A64_GOTTPREL, symbol, 0);
        a64_emit_symbol(stream, a64_dn(A64_LDR_X | A64_SCALED, reg, reg), A64_GOTTPREL_LO12, symbol,
                        0);
        emit(quick, a64_dnm(A64_ADD | A64_WIDE, reg, SPARE, reg));
    } else {
        emit(quick, a64_dnm(A64_ADD | A64_WIDE, reg, SPARE, A64_X0));
    }
}

void a64_quick_thread_address(Quick *quick, IrValue value, unsigned hint) {
    IrTlsModel model = quick->code[value].b;
    if (model < IR_TLS_INITIAL_EXEC)
        quick_claim(quick, ONLY(A64_X0));
    unsigned reg = a64_result_register(quick, value, hint);
    a64_load_thread_address(quick, reg, quick->code[value].a, model);
    quick_define(quick, value, reg);
}

// Such a value lasts as long as a block of the source does, whatever jumps are made in it.
void a64_quick_stack_save(Quick *quick, IrValue value, unsigned hint) {
    quick->code[value].notes |= IR_ENTERS_LOOP;
    a64_define_by(quick, value, a64_dn(A64_ADD_IMMEDIATE | A64_WIDE, 0, A64_SP), hint);
}

void a64_quick_stack_restore(Quick *quick, IrValue value) {
    a64_load_address_of(quick, A64_SP, a64_memory(a64_operand(quick, quick->code[value].a), 0));
}

void a64_quick_alloca(Quick *quick, IrValue value, unsigned hint) {
    const IrInstruction *request = &quick->code[value];
    a64_allocate_on_stack(quick, a64_operand(quick, request->a), request->b);
    a64_quick_stack_save(quick, value, hint);
}

void a64_quick_frame_address(Quick *quick, IrValue value, unsigned hint) {
    unsigned reg = a64_result_register(quick, value, hint);
    a64_move(quick, IR_POINTER, reg, A64_FP);
    for (uint32_t depth = quick->code[value].a; depth != 0; depth--)
        a64_load_from(quick, IR_POINTER, reg, a64_memory(reg, 0));
    if (quick->code[value].operation == IR_RETURN_ADDRESS) {
        // It may be signed, and only x30 can be stripped by an instruction that every processor
        // has.
        a64_move(quick, IR_POINTER, SPARE, A64_LR);
        a64_load_from(quick, IR_POINTER, A64_LR, a64_memory(reg, 8));
        emit(quick, A64_XPACLRI);
        a64_move(quick, IR_POINTER, reg, A64_LR);
        a64_move(quick, IR_POINTER, A64_LR, SPARE);
    }
    quick_define(quick, value, reg);
}
