// Scalar replacement of aggregates: each piece of a slot becomes a variable. An access to part of a
// piece, or to several, shifts and masks. What is in no piece stays in the slot, which is also
// where the pieces are put together for a call or a return.
#include "opt/split.h"

#include "opt/bits.h"

enum { ROOM_PER_BYTE = 8 };

// Where the instructions go, and the memory that they stand for.
typedef struct {
    Ssa *ssa;
    IrValue before;
    Spot spot;
    IrValue address; // of the spot
    uint32_t access;
} End;

static const Piece *piece_at(const End *end, uint32_t offset) {
    return end->spot.aggregate ? end->spot.aggregate->pieces[end->spot.offset + offset] : NULL;
}

static IrValue get(const End *end, const Piece *piece) {
    return ssa_insert(end->ssa, end->before, IR_GET, piece->type, piece->variable, 0, 0);
}

static void set(const End *end, const Piece *piece, IrValue value) {
    ssa_insert(end->ssa, end->before, IR_SET, IR_VOID, piece->variable,
               bits_convert(end->ssa, end->before, value, piece->type), 0);
}

static void put_in_memory(const End *end, const Piece *piece) {
    IrValue slot = ssa_slot_address(end->ssa, end->spot.aggregate->slot);
    bits_store(end->ssa, end->before, slot, piece->offset, get(end, piece), 0);
}

static void take_from_memory(const End *end, const Piece *piece) {
    IrValue slot = ssa_slot_address(end->ssa, end->spot.aggregate->slot);
    set(end, piece, bits_load(end->ssa, end->before, piece->type, slot, piece->offset, 0));
}

static IrValue combine(const End *end, IrOperation operation, IrValue left, IrValue right) {
    return ssa_insert(end->ssa, end->before, operation, ssa_type(end->ssa, left), left, right, 0);
}

// The lane of a vector that a scalar at `offset` is, or -1.
static int lane_at(const End *end, uint32_t offset, IrType type) {
    const Piece *piece = piece_at(end, offset);
    uint32_t size = ir_types[type].size;
    if (!piece || piece->type < IR_I8X16 || size > 8 || type == IR_F16)
        return -1;
    uint32_t skipped = end->spot.offset + offset - piece->offset;
    return skipped % size == 0 ? (int)(skipped / size) : -1;
}

// The bytes are all in pieces or all in memory, and do not run on from a rigid piece.
static IrValue read_bytes(const End *end, uint32_t offset, IrType type) {
    Ssa *ssa = end->ssa;
    const Piece *piece = piece_at(end, offset);
    uint32_t size = ir_types[type].size;
    int lane = lane_at(end, offset, type);
    if (lane >= 0)
        return ssa_insert(ssa, end->before, IR_EXTRACT, type, get(end, piece), lane, 0);
    if (piece && is_rigid(piece->type) && size != piece->size)
        put_in_memory(end, piece);
    if (!piece || (is_rigid(piece->type) && size != piece->size))
        return bits_load(ssa, end->before, type, end->address, offset, end->access);
    uint32_t skipped = end->spot.offset + offset - piece->offset;
    if (skipped + size <= piece->size)
        return bits_extract(ssa, end->before, get(end, piece), skipped, type);
    IrType integer = ir_sized_integer(size);
    IrValue value = bits_extract(ssa, end->before, get(end, piece), skipped, integer);
    for (uint32_t done = piece->size - skipped; done < size; done += piece->size) {
        piece = piece_at(end, offset + done);
        IrValue part = bits_convert(ssa, end->before, get(end, piece), integer);
        value = combine(end, IR_OR, value, bits_shift(ssa, end->before, IR_SHL, part, done));
    }
    return bits_convert(ssa, end->before, value, type);
}

// Replaces `size` bytes of a piece, from `offset` on, with the first ones of `value`.
static void insert_bytes(const End *end, const Piece *piece, uint32_t offset, uint32_t size,
                         IrValue value) {
    Ssa *ssa = end->ssa;
    IrType integer = ir_sized_integer(piece->size);
    uint64_t mask[2] = {0, 0};
    memset((char *)mask + offset, UINT8_MAX, size);
    value = bits_convert(ssa, end->before, value, integer);
    value = bits_shift(ssa, end->before, IR_SHL, value, offset);
    value = combine(end, IR_AND, value, ssa_constant(ssa, integer, mask[0], mask[1]));
    IrValue old = bits_convert(ssa, end->before, get(end, piece), integer);
    old = combine(end, IR_AND, old, ssa_constant(ssa, integer, ~mask[0], ~mask[1]));
    set(end, piece, combine(end, IR_OR, old, value));
}

static void write_bytes(const End *end, uint32_t offset, IrValue value) {
    Ssa *ssa = end->ssa;
    const Piece *piece = piece_at(end, offset);
    uint32_t size = ir_types[ssa_type(ssa, value)].size;
    int lane = lane_at(end, offset, ssa_type(ssa, value));
    if (lane >= 0) {
        set(end, piece,
            ssa_insert(ssa, end->before, IR_INSERT, piece->type, get(end, piece), value, lane));
        return;
    }
    if (!piece || (is_rigid(piece->type) && size != piece->size)) {
        if (piece)
            put_in_memory(end, piece);
        bits_store(ssa, end->before, end->address, offset, value, end->access);
        if (piece)
            take_from_memory(end, piece);
        return;
    }
    for (uint32_t done = 0, count; done < size; done += count) {
        piece = piece_at(end, offset + done);
        uint32_t skipped = end->spot.offset + offset + done - piece->offset;
        count = MIN(size - done, piece->size - skipped);
        if (count == piece->size)
            set(end, piece, bits_extract(ssa, end->before, value, done, piece->type));
        else
            insert_bytes(end, piece, skipped, count,
                         bits_extract(ssa, end->before, value, done, ir_sized_integer(size)));
    }
}

// How many bytes from `offset` on, up to `limit`, are in the same piece, or all in memory.
static uint32_t run_length(const End *end, uint32_t offset, uint32_t limit) {
    if (!end->spot.aggregate)
        return limit;
    uint32_t length = 1;
    while (length < limit && piece_at(end, offset + length) == piece_at(end, offset))
        length++;
    return length;
}

// `from` is NULL for an IR_ZERO.
static void split_block(IrValue block, const End *to, const End *from, uint32_t size) {
    for (uint32_t done = 0, length; done < size; done += length) {
        length = run_length(to, done, size - done);
        length = from ? run_length(from, done, length) : length;
        const Piece *target = piece_at(to, done);
        const Piece *source = from ? piece_at(from, done) : NULL;
        if (!target && !source) {
            bits_repeat_part(to->ssa, block, done, length);
            continue;
        }
        IrType type = source && source->size == length   ? source->type
                      : target && target->size == length ? target->type
                                                         : ir_sized_integer(bits_chunk(length));
        length = ir_types[type].size;
        write_bytes(to, done,
                    from ? read_bytes(from, done, type) : ssa_constant(to->ssa, type, 0, 0));
    }
    ssa_remove(to->ssa, block);
}

// A piece that lies partly outside the bytes must be in memory before they are written, too.
static void stage(End *end, const Use *use) {
    IrValue user = use->instruction;
    Ssa *ssa = end->ssa;
    IrValue after = user ? ssa_links(ssa, user)->next : ssa_after_parameters(ssa);
    for (uint32_t done = 0; done < use->size; done += run_length(end, done, use->size - done)) {
        const Piece *piece = piece_at(end, done);
        if (!piece)
            continue;
        end->before = user;
        if (use->kind == USE_BEFORE || run_length(end, done, use->size - done) != piece->size)
            put_in_memory(end, piece);
        end->before = after;
        if (use->kind == USE_AFTER)
            take_from_memory(end, piece);
    }
}

// A debugger is not to show what is left in memory.
static void hide(Ssa *ssa, Spot spot) {
    if (spot.aggregate)
        ssa->function.slots.items[spot.aggregate->slot].is_shown = false;
}

static void rewrite(Ssa *ssa, const Use *use) {
    hide(ssa, use->spot);
    hide(ssa, use->source);
    IrValue user = use->instruction;
    ssa_reserve(ssa, ROOM_PER_BYTE * use->size);
    const IrInstruction *instruction = ssa_at(ssa, user);
    End end = {ssa, user, use->spot, instruction->a, ssa_links(ssa, user)->access};
    if (use->kind <= USE_STORE && !piece_at(&end, 0))
        return;
    if (use->kind <= USE_STORE && is_rigid(piece_at(&end, 0)->type))
        end.address = bits_address(ssa, user, instruction->a, (int32_t)instruction->c);
    switch (use->kind) {
    case USE_LOAD:
        ssa_replace(ssa, user, read_bytes(&end, 0, instruction->type));
        return;
    case USE_STORE:
        write_bytes(&end, 0, instruction->b);
        ssa_remove(ssa, user);
        return;
    case USE_COPY:
        split_block(user, &end, &(End){ssa, user, use->source, instruction->b, end.access},
                    use->size);
        return;
    case USE_ZERO:
        split_block(user, &end, NULL, use->size);
        return;
    default:
        stage(&end, use);
    }
}

bool opt_split_aggregates(Optimizer *o) {
    UseList uses = split_plan(o);
    for (uint32_t i = 0; i < uses.count; i++)
        rewrite(o->ssa, &uses.items[i]);
    if (uses.count != 0)
        ssa_promote(o->ssa);
    return uses.count != 0;
}
