// The tables of facts about the IR's types and operations.
#include "ir/ir.h"

const IrTypeFacts ir_types[IR_TYPE_COUNT] = {
    [IR_VOID] = {"void", 0},      [IR_I8] = {"i8", 1},        [IR_I16] = {"i16", 2},
    [IR_I32] = {"i32", 4},        [IR_I64] = {"i64", 8},      [IR_I128] = {"i128", 16},
    [IR_F16] = {"f16", 2},        [IR_F32] = {"f32", 4},      [IR_F64] = {"f64", 8},
    [IR_F80] = {"f80", 16},       [IR_F128] = {"f128", 16},   [IR_I8X16] = {"i8x16", 16},
    [IR_I16X8] = {"i16x8", 16},   [IR_I32X4] = {"i32x4", 16}, [IR_I64X2] = {"i64x2", 16},
    [IR_F32X4] = {"f32x4", 16},   [IR_F64X2] = {"f64x2", 16}, [IR_I8X32] = {"i8x32", 32},
    [IR_I16X16] = {"i16x16", 32}, [IR_I32X8] = {"i32x8", 32}, [IR_I64X4] = {"i64x4", 32},
    [IR_F32X8] = {"f32x8", 32},   [IR_F64X4] = {"f64x4", 32},
};

const IrOperationFacts ir_operations[IR_OPERATION_COUNT] = {
#define OPERATION(id, name, a, b, c, traits)                                                       \
    {name, {IR_FIELD_##a, IR_FIELD_##b, IR_FIELD_##c}, traits},
#include "ir/operation.def"
#undef OPERATION
};

uint32_t ir_add_table(IrFunction *function, Str bytes) {
    uint32_t list = function->wides.count;
    uint32_t count = 1 + align_up(bytes.length, sizeof(IrWide)) / sizeof(IrWide);
    RESERVE(function->arena, &function->wides, count);
    function->wides.count += count;
    function->wides.items[list] = (IrWide){bytes.length, 0};
    if (bytes.length != 0)
        memcpy(&function->wides.items[list + 1], bytes.text, bytes.length);
    return list;
}
