// Bit-fields. An access touches exactly the bytes that hold some of the field's bits, in pieces of
// 1, 2, 4 or 8 bytes. So no packing is special, and a neighbour that another thread owns is safe.
#include "lower/lowering.h"

// A run of bytes that one access reaches, and the bits of the field in it.
typedef struct {
    IrType type;
    IrType register_type; // at least IR_I32, where arithmetic is cheapest
    int32_t offset;
    unsigned shift; // where the bits begin in the piece
    unsigned width;
} Piece;

// The piece that begins with bit `done` of the field.
static Piece piece_at(Lvalue field, unsigned done) {
    unsigned first = field.bit_offset + done;
    unsigned bytes_left = (field.bit_offset + field.bit_width + 7) / 8 - first / 8;
    unsigned size = 1U << (31 - __builtin_clz(MIN(bytes_left, 8)));
    IrType type = ir_sized_integer(size);
    return (Piece){type, MAX(type, IR_I32), field.offset + (int32_t)(first / 8), first % 8,
                   MIN(8 * size - first % 8, field.bit_width - done)};
}

static IrValue load_piece(Lowering *l, Lvalue field, const Type *type, Piece piece) {
    IrValue bits = ir_load(&l->ir, piece.type, field.base, piece.offset,
                           type->qualifiers & QUALIFIER_VOLATILE);
    return lower_resize(l, bits, false, piece.register_type);
}

IrValue lower_cut_to_field(Lowering *l, Lvalue field, const Type *type, IrValue value) {
    value = lower_resize(l, value, false, MAX(lower_type(l, type), IR_I32));
    value = lower_extend_bits(l, value, field.bit_width, type->is_signed);
    return lower_resize(l, value, false, lower_type(l, type));
}

NO_INLINE IrValue lower_load_bits(Lowering *l, Lvalue field, const Type *type) {
    IrType result = lower_type(l, type);
    IrValue value = IR_NO_VALUE;
    for (unsigned done = 0; done < field.bit_width;) {
        Piece piece = piece_at(field, done);
        IrValue bits = lower_with(l, IR_SHR, load_piece(l, field, type, piece), piece.shift);
        bits = lower_resize(l, bits, false, MAX(result, IR_I32));
        value =
            done == 0 ? bits : ir_binary(&l->ir, IR_OR, value, lower_with(l, IR_SHL, bits, done));
        done += piece.width;
    }
    return lower_cut_to_field(l, field, type, value);
}

NO_INLINE void lower_store_bits(Lowering *l, Lvalue field, const Type *type, IrValue value) {
    IrValue wide = lower_resize(l, value, false, MAX(lower_type(l, type), IR_I32));
    for (unsigned done = 0; done < field.bit_width;) {
        Piece piece = piece_at(field, done);
        IrValue bits = done == 0 ? wide : lower_with(l, IR_SHR, wide, done);
        bits = lower_resize(l, bits, false, piece.register_type);
        if (piece.width != 8 * ir_types[piece.type].size) {
            uint64_t mask = ((UINT64_C(1) << piece.width) - 1) << piece.shift;
            bits = lower_with(l, IR_AND, lower_with(l, IR_SHL, bits, piece.shift), (int64_t)mask);
            IrValue rest = lower_with(l, IR_AND, load_piece(l, field, type, piece), (int64_t)~mask);
            bits = ir_binary(&l->ir, IR_OR, rest, bits);
        }
        ir_store(&l->ir, field.base, piece.offset, lower_resize(l, bits, false, piece.type),
                 type->qualifiers & QUALIFIER_VOLATILE);
        done += piece.width;
    }
}
