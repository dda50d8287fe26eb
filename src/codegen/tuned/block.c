// Blocks of memory: constant tables, copies and fills.
#include "codegen/tuned/call.h"

// A larger block is left to the C library.
enum { LARGEST_INLINE_BLOCK = 256, LARGEST_INLINE_BLOCK_FOR_SIZE = 64 };

void select_table(Selection *s, IrValue value) {
    Str bytes = ir_table(&s->ssa->function, s->code[value].a);
    Operand memory = select_literal(s, sizeof(uint64_t), 0, 0);
    LAST(&s->tuned->literals).bytes = bytes;
    s->target->take_address(s, select_virtual(s, value), memory);
    select_as_recipe(s);
}

static Virtual address_of(Selection *s, Operand memory) {
    if (memory.anchor_kind == ANCHOR_NONE && memory.index == NO_VIRTUAL && memory.value == 0)
        return memory.base;
    return s->target->take_address(s, NO_VIRTUAL, memory);
}

static void call_for_block(Selection *s, Operand to, Operand from, uint64_t size) {
    bool is_fill = from.kind == OPERAND_ABSENT;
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
            // An IR_F80 is stored as a significand and an exponent apart, and no padding.
            bool is_extended = select_type(s, at->b) == IR_F80;
            uint64_t end = at->c + (is_extended ? 10 : size_of(select_type(s, at->b)));
            if (is_extended && at->c + 8 < size)
                seams |= (uint64_t)1 << (at->c + 8);
            seams |= (uint64_t)1 << at->c | (end < size ? (uint64_t)1 << end : 0);
        }
        value = at->operation == IR_CALL ? IR_NO_VALUE : ssa_links(s->ssa, value)->previous;
    }
    return select_favours_size(s) || __builtin_popcountll(seams) > MOST_SEAMS ? 0 : seams >> 1 << 1;
}

static void copy_span(Selection *s, Operand to, Operand from, uint64_t size) {
    Operand zeros = {0};
    if (from.kind == OPERAND_ABSENT && size >= 16)
        zeros = pinned(select_zeros(s, select_temporary(s, IR_I8X16)));
    for (uint64_t done = 0; done < size;) {
        // An odd rest is covered by one piece that overlaps those before.
        uint64_t rest = size - done;
        IrType piece = piece_for(is_power_of_two(rest) ? rest : MIN(2 * rest, size));
        int64_t offset = (int64_t)MIN(done, size - size_of(piece)), step = size_of(piece);
        int count = (int)MIN(s->target->pieces_at_once, (size - offset) / step);
        Operand sources[2];
        for (int i = 0; i < count; i++)
            sources[i] = from.kind != OPERAND_ABSENT
                             ? pinned(s->target->load(s, NO_VIRTUAL, piece,
                                                      further(from, offset + i * step)))
                         : piece == IR_I8X16 ? zeros
                                             : immediate(0);
        for (int i = 0; i < count; i++)
            s->target->store(s, piece, further(to, offset + i * step), sources[i]);
        done = offset + count * step;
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
    uint64_t size = ir_block_size(&s->ssa->function, &s->code[value]);
    if (takes_call(s, size) && s->dialect->is_freestanding) {
        select_delegate(s, value);
        return;
    }
    Operand to = s->target->block_address(s, s->code[value].a);
    select_copy_block(s, to, from ? s->target->block_address(s, from) : (Operand){0}, size,
                      select_seams(s, value, from, size));
}

void select_copy(Selection *s, IrValue value) {
    move_block(s, value, s->code[value].b);
}

void select_zero(Selection *s, IrValue value) {
    move_block(s, value, IR_NO_VALUE);
}
