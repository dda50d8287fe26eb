// Loads and stores, blocks of memory and thread-local data.
#include "target/x86_64/select.h"

// A larger block is left to the C library.
enum { LARGEST_INLINE_BLOCK = 256, LARGEST_INLINE_BLOCK_FOR_SIZE = 64 };

Virtual select_load(Selection *s, Virtual result, IrType type, Operand memory) {
    if (type <= IR_I64)
        return select_make(s, result, x86_load_opcode(type), working_size(type), memory);
    return select_vector_make(s, result != NO_VIRTUAL ? result : select_temporary(s, type),
                              x86_vector_load_opcode(type), size_of(type), memory);
}

void select_store(Selection *s, IrType type, Operand memory, Operand source) {
    if (type > IR_I64)
        select_vector_effect(s, x86_vector_store_opcode(type), size_of(type), memory, source);
    else
        select_effect(s, source.kind == X86_IMMEDIATE ? X86_MOV_RM_I : X86_MOV_RM_R, size_of(type),
                      memory, source);
}

void select_table(Selection *s, IrValue value) {
    Str bytes = ir_table(&s->ssa->function, s->code[value].a);
    Operand memory = select_literal(s, sizeof(uint64_t), 0, 0);
    LAST(&s->tuned->literals).bytes = bytes;
    select_make(s, select_virtual(s, value), X86_LEA, 8, memory);
    select_as_recipe(s);
}

void select_read(Selection *s, IrValue value) {
    const IrInstruction *load = &s->code[value];
    if (UNLIKELY(load->type == IR_F16))
        select_delegate(s, value);
    else
        select_load(s, select_virtual(s, value), load->type,
                    select_address(s, load->a, (int32_t)load->c));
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

bool select_takes_flags_of_update(Selection *s, IrValue value) {
    IrValue before = ssa_links(s->ssa, s->value)->previous, user = s->value;
    if (before == s->code[user].a && s->code[before].uses == 1 &&
        s->code[before].operation >= IR_EQ && s->code[before].operation <= IR_ULE) {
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
    Operand source = select_unstored(s, other);
    source.value = sign_extended(type, source.value);
    select_effect(s, quick_arithmetic_opcode(update->operation) + source.kind - X86_REGISTER,
                  size_of(type), select_address(s, store->a, (int32_t)store->c), source);
    if (feeds_flags)
        select_newest(s)->traits |= TUNED_FEEDS_FLAGS;
    return true;
}

void select_write(Selection *s, IrValue value) {
    const IrInstruction *store = &s->code[value];
    const IrInstruction *stored = &s->code[store->b];
    IrType type = stored->type;
    if (UNLIKELY(type == IR_F16)) {
        select_delegate(s, value);
        return;
    }
    if (store->operation == IR_STORE &&
        (stored->operation == IR_UNDEFINED || update_in_place(s, store) ||
         select_pair_in_place(s, value)))
        return;
    Operand memory = select_address(s, store->a, (int32_t)store->c);
    int64_t bits = ir_constant_bits(stored);
    if (stored->operation == IR_CONSTANT && type > IR_I64 && (type == IR_F32 || fits_int32(bits)))
        select_store(s, type == IR_F32 ? IR_I32 : IR_I64, memory,
                     immediate(type == IR_F32 ? (int32_t)bits : bits));
    else if (s->features & HAS_MOVBE && is_single_use(s, store->b, IR_BSWAP) && type <= IR_I64)
        select_effect(s, X86_MOVBE_STORE, size_of(type), memory,
                      pinned(select_virtual(s, stored->a)));
    else
        select_store(s, type, memory, select_unstored(s, store->b));
}

// ---- Blocks

static Virtual address_of(Selection *s, Operand memory) {
    if (memory.anchor_kind == ANCHOR_NONE && memory.index == NO_VIRTUAL && memory.value == 0)
        return memory.base;
    return select_make(s, NO_VIRTUAL, X86_LEA, 8, memory);
}

static void call_for_block(Selection *s, Operand to, Operand from, uint64_t size) {
    bool is_fill = from.kind == X86_ABSENT;
    Virtual arguments[3] = {address_of(s, to)};
    arguments[1] = is_fill ? select_number(s, IR_I32, 0) : address_of(s, from);
    arguments[2] = select_number(s, IR_I64, (int64_t)size);
    select_call_routine(s, is_fill ? ROUTINE_MEMSET : ROUTINE_MEMCPY, arguments, 3);
}

static bool takes_call(const Selection *s, uint64_t size) {
    return size > (select_favours_size(s) ? LARGEST_INLINE_BLOCK_FOR_SIZE : LARGEST_INLINE_BLOCK);
}

static IrType piece_for(uint64_t size) {
    return size >= 16 ? IR_I8X16 : largest_integer_in(size);
}

// A load that spans several recent stores waits until they have all reached the cache.
uint64_t select_seams(const Selection *s, IrValue reader, IrValue address, uint64_t size) {
    enum { LOOK_BACK = 32, MOST_SEAMS = 8 };
    uint64_t seams = 0;
    IrValue value = ssa_links(s->ssa, reader)->previous;
    for (unsigned step = 0; step < LOOK_BACK && value != IR_NO_VALUE && size <= 64; step++) {
        const IrInstruction *at = &s->code[value];
        if (at->operation == IR_STORE && at->a == address && at->c < size) {
            // The x87 stores a significand and an exponent apart, and no padding.
            bool is_x87 = select_type(s, at->b) == IR_F80;
            uint64_t end = at->c + (is_x87 ? 10 : size_of(select_type(s, at->b)));
            if (is_x87 && at->c + 8 < size)
                seams |= (uint64_t)1 << (at->c + 8);
            seams |= (uint64_t)1 << at->c | (end < size ? (uint64_t)1 << end : 0);
        }
        value = at->operation == IR_CALL ? IR_NO_VALUE : ssa_links(s->ssa, value)->previous;
    }
    return select_favours_size(s) || __builtin_popcountll(seams) > MOST_SEAMS ? 0 : seams >> 1 << 1;
}

static void copy_span(Selection *s, Operand to, Operand from, uint64_t size) {
    Virtual zeros = NO_VIRTUAL;
    if (from.kind == X86_ABSENT && size >= 16)
        zeros = select_make(s, select_temporary(s, IR_I8X16), TUNED_VECTOR_ZERO, 0, (Operand){0});
    for (uint64_t done = 0; done < size;) {
        // An odd rest is covered by one piece that overlaps those before.
        uint64_t rest = size - done;
        IrType piece = piece_for(is_power_of_two(rest) ? rest : MIN(2 * rest, size));
        int64_t offset = (int64_t)MIN(done, size - size_of(piece));
        Operand source = from.kind != X86_ABSENT
                             ? pinned(select_load(s, NO_VIRTUAL, piece, further(from, offset)))
                         : piece == IR_I8X16 ? pinned(zeros)
                                             : immediate(0);
        select_store(s, piece, further(to, offset), source);
        done = offset + size_of(piece);
    }
}

void select_copy_block(Selection *s, Operand to, Operand from, uint64_t size, uint64_t seams) {
    if (takes_call(s, size)) {
        call_for_block(s, to, from, size);
        return;
    }
    int64_t done = 0;
    for (; seams != 0; seams &= seams - 1) {
        copy_span(s, further(to, done), further(from, done), __builtin_ctzll(seams) - done);
        done = __builtin_ctzll(seams);
    }
    copy_span(s, further(to, done), further(from, done), size - done);
}

// Without a C library there may be nothing to call.
static void move_block(Selection *s, IrValue value, IrValue from) {
    uint64_t size = s->ssa->function.wides.items[s->code[value].c].low;
    if (takes_call(s, size) && s->dialect->is_freestanding) {
        select_delegate(s, value);
        return;
    }
    Operand to = select_block_address(s, s->code[value].a);
    select_copy_block(s, to, from ? select_block_address(s, from) : (Operand){0}, size,
                      select_seams(s, value, from, size));
}

void select_copy(Selection *s, IrValue value) {
    move_block(s, value, s->code[value].b);
}

void select_zero(Selection *s, IrValue value) {
    move_block(s, value, IR_NO_VALUE);
}

void select_thread_address(Selection *s, IrValue value) {
    const IrInstruction *variable = &s->code[value];
    if (variable->b < IR_TLS_INITIAL_EXEC) {
        select_delegate(s, value);
        return;
    }
    Virtual result = select_virtual(s, value);
    Virtual block = select_load(s, NO_VIRTUAL, IR_POINTER, anchored(ANCHOR_SEGMENT, 0, 0));
    if (variable->b == IR_TLS_INITIAL_EXEC) {
        select_update(s, result, X86_ADD_R_RM, 8, block,
                      anchored(ANCHOR_THREAD_ENTRY, variable->a, 0));
        return;
    }
    Operand place = anchored(ANCHOR_THREAD_OFFSET, variable->a, 0);
    place.base = block;
    select_make(s, result, X86_LEA, 8, place);
}
