// Conversions to and from floating-point types, and reading a value's bits as another type.
#include "target/x86_64/quick.h"

// As a float and as a double.
#define TWO_TO_THE_63_F32 0x5f000000
#define TWO_TO_THE_63_F64 0x43e0000000000000
#define TWO_TO_THE_64_F32 0x5f800000

// Pops the x87's stack into `value`.
static void define_from_x87(Quick *quick, IrValue value) {
    IrType type = quick_type(quick, value);
    x86_pop_x87(quick, type, x86_define_in_frame(quick, value));
    quick->held = 0;
}

// Returns the label to which a number whose top bit is clear jumps.
static ObjSymbol jump_unless_huge(Quick *quick, X86Register number) {
    ObjSymbol label = quick_new_label(quick);
    emit_registers(quick, X86_TEST_RM_R, 8, number, number);
    x86_jump(quick->stream, X86_CC_NS, label);
    return label;
}

static void integer_to_x87(Quick *quick, X86Register number, bool may_be_huge) {
    X86Operand memory = x86_temporary(quick);
    x86_store(quick, IR_I64, memory, x86_register(number));
    emit1(quick, X86_FILDQ, 0, memory);
    if (may_be_huge) {
        ObjSymbol done = jump_unless_huge(quick, number);
        emit1(quick, X86_FADDS, 0, x86_literal(quick, 4, TWO_TO_THE_64_F32, 0));
        stream_define(quick->stream, done);
    }
}

// A huge number is halved, keeping its lowest bit for the rounding, and the result doubled.
static void unsigned64_to_sse(Quick *quick, IrType type, X86Register to, X86Register number) {
    X86Opcode convert = type == IR_F32 ? X86_CVTSI2SS : X86_CVTSI2SD;
    X86Register lowest = quick_allocate(quick, IR_I64, NO_HINT);
    ObjSymbol small = jump_unless_huge(quick, number);
    ObjSymbol done = quick_new_label(quick);
    x86_move(quick, IR_I32, lowest, x86_register(number));
    emit_number(quick, X86_AND_RM_I, 4, lowest, 1);
    emit_number(quick, X86_SHR_RM_I, 8, number, 1);
    emit_registers(quick, X86_OR_RM_R, 8, number, lowest);
    emit_vectors(quick, convert, 8, to, number);
    emit_vectors(quick, type == IR_F32 ? X86_ADDSS : X86_ADDSD, 0, to, to);
    x86_jump(quick->stream, X86_CC_ALWAYS, done);
    stream_define(quick->stream, small);
    emit_vectors(quick, convert, 8, to, number);
    stream_define(quick->stream, done);
}

void x86_quick_integer_to_float(Quick *quick, IrValue value, X86Register hint) {
    const IrInstruction *conversion = &quick->code[value];
    IrType from = quick_type(quick, conversion->a);
    IrType type = conversion->type;
    bool is_signed = conversion->operation == IR_SIGNED_TO_FLOAT;
    if (converts_by_helper(from) || converts_by_helper(type)) {
        quick_by_helper(quick, value);
        return;
    }
    X86Register number = x86_writable_operand(quick, conversion->a, NO_HINT);
    bool is_extended = from == IR_I32 && (!is_signed || type == IR_F80);
    bool may_be_huge = from == IR_I64 && !is_signed;
    if (is_extended)
        x86_emit_extension(quick, is_signed, from, 8, number, x86_register(number));
    if (type == IR_F80) {
        integer_to_x87(quick, number, may_be_huge);
        define_from_x87(quick, value);
        return;
    }
    X86Register reg = quick_allocate(quick, type, hint);
    emit_vectors(quick, X86_XORPS, 0, reg, reg); // or the conversion waits for its old contents
    if (may_be_huge)
        unsigned64_to_sse(quick, type, reg, number);
    else
        emit_vectors(quick, type == IR_F32 ? X86_CVTSI2SS : X86_CVTSI2SD,
                     is_extended ? 8 : size_of(from), reg, number);
    quick_define(quick, value, reg);
}

static void x87_to_integer(Quick *quick, IrValue value, bool is_int32, X86Register hint) {
    x86_push_x87(quick, IR_F80, x86_operand(quick, quick->code[value].a, NO_HINT));
    X86Operand result = x86_temporary(quick);
    X86Operand old_mode = x86_displaced(result, 8);
    X86Operand new_mode = x86_displaced(result, 10);
    emit1(quick, X86_FNSTCW, 0, old_mode);
    emit1(quick, X86_FNSTCW, 0, new_mode);
    emit2(quick, X86_OR_RM_I, 2, new_mode, x86_immediate(X87_ROUND_TOWARD_ZERO));
    emit1(quick, X86_FLDCW, 0, new_mode);
    emit1(quick, is_int32 ? X86_FISTPL : X86_FISTPQ, 0, result);
    emit1(quick, X86_FLDCW, 0, old_mode);
    x86_define_from(quick, value, result, hint);
}

// From 2^63 up, converts what lies above that and sets the top bit.
static X86Register sse_to_unsigned64(Quick *quick, IrValue source, X86Opcode convert) {
    IrType from = quick_type(quick, source);
    bool is_single = from == IR_F32;
    X86Register number = x86_writable_operand(quick, source, NO_HINT);
    X86Register reg = quick_allocate(quick, IR_I64, NO_HINT);
    X86Operand limit =
        x86_literal(quick, size_of(from), is_single ? TWO_TO_THE_63_F32 : TWO_TO_THE_63_F64, 0);
    ObjSymbol huge = quick_new_label(quick);
    ObjSymbol done = quick_new_label(quick);
    emit_vector(quick, is_single ? X86_COMISS : X86_COMISD, 0, x86_register(number), limit);
    x86_jump(quick->stream, X86_CC_AE, huge);
    emit_vectors(quick, convert, 8, reg, number);
    x86_jump(quick->stream, X86_CC_ALWAYS, done);
    stream_define(quick->stream, huge);
    emit_vector(quick, is_single ? X86_SUBSS : X86_SUBSD, 0, x86_register(number), limit);
    emit_vectors(quick, convert, 8, reg, number);
    emit_number(quick, X86_BTC_RM_I, 8, reg, 63);
    stream_define(quick->stream, done);
    return reg;
}

void x86_quick_float_to_integer(Quick *quick, IrValue value, X86Register hint) {
    const IrInstruction *conversion = &quick->code[value];
    IrType from = quick_type(quick, conversion->a);
    IrType type = conversion->type;
    bool is_signed = conversion->operation == IR_FLOAT_TO_SIGNED;
    bool may_be_huge = type == IR_I64 && !is_signed;
    bool is_int32 = type == IR_I32 && is_signed;
    X86Opcode convert = from == IR_F32 ? X86_CVTTSS2SI : X86_CVTTSD2SI;
    if (converts_by_helper(from) || converts_by_helper(type) || (from == IR_F80 && may_be_huge)) {
        quick_by_helper(quick, value);
    } else if (from == IR_F80) {
        x87_to_integer(quick, value, is_int32, hint);
    } else if (may_be_huge) {
        quick_define(quick, value, sse_to_unsigned64(quick, conversion->a, convert));
    } else {
        X86Operand operand = x86_operand(quick, conversion->a, NO_HINT);
        X86Register reg = quick_allocate(quick, type, hint);
        emit_vector(quick, convert, is_int32 ? 4 : 8, x86_register(reg), operand);
        quick_define(quick, value, reg);
    }
}

void x86_quick_float_to_float(Quick *quick, IrValue value, X86Register hint) {
    const IrInstruction *conversion = &quick->code[value];
    IrType from = quick_type(quick, conversion->a);
    IrType type = conversion->type;
    if (converts_by_helper(from) || converts_by_helper(type)) {
        quick_by_helper(quick, value);
    } else if (from == IR_F80 || type == IR_F80) {
        x86_push_x87(quick, from, x86_operand(quick, conversion->a, NO_HINT));
        define_from_x87(quick, value);
    } else {
        X86Register reg = x86_writable_operand(quick, conversion->a, hint);
        emit_vectors(quick, type == IR_F64 ? X86_CVTSS2SD : X86_CVTSD2SS, 0, reg, reg);
        quick_define(quick, value, reg);
    }
}

void x86_quick_bitcast(Quick *quick, IrValue value, X86Register hint) {
    IrValue source = quick->code[value].a;
    IrType from = quick_type(quick, source);
    IrType type = quick_type(quick, value);
    X86Plan plan;
    x86_plan(quick, &plan, source, NO_HINT);
    if (is_wide(from)) {
        x86_define_from(quick, value, x86_take(quick, &plan), hint);
        return;
    }
    if (from > IR_I128 && type > IR_I128 && !is_wide(type)) {
        quick_define(quick, value, x86_take_writable(quick, &plan, from, hint));
        return;
    }
    X86Register bits = x86_take_register(quick, &plan, from);
    if (is_wide(type)) {
        x86_store(quick, from, x86_define_in_frame(quick, value), x86_register(bits));
        quick->held = 0;
        return;
    }
    X86Register reg = quick_allocate(quick, type, hint);
    emit_vectors(quick, x86_is_vector(bits) ? X86_MOVQ_RM_X : X86_MOVQ_X_RM, 0, reg, bits);
    quick_define(quick, value, reg);
}
