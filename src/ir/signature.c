// The table of the types that each operation takes and gives.
#include "ir/signature.h"

#define ONLY(type) (1 << IR_##type)
#define FROM(first, last) ((2 << IR_##last) - (1 << IR_##first))

enum {
    NONE = ONLY(VOID),
    POINTER = ONLY(POINTER),
    TRUTH = ONLY(I32),
    WORD = FROM(I32, I64),
    SMALL_INTEGER = FROM(I8, I64),
    LARGE_INTEGER = FROM(I32, I128),
    INTEGER = FROM(I8, I128),
    FLOAT = FROM(F32, F128),
    ANY_FLOAT = FROM(F16, F128),
    INTEGER_VECTOR = FROM(I8X16, I64X2) | FROM(I8X32, I64X4),
    FLOAT_VECTOR = FROM(F32X4, F64X2) | FROM(F32X8, F64X4),
    LANE = SMALL_INTEGER | FROM(F32, F64),
    ANY = FROM(I8, F64X4),
    SAME = IR_LIKE_RESULT,
    FIRST = IR_LIKE_FIRST,
};

const IrSignature ir_signatures[IR_OPERATION_COUNT] = {
    [IR_CONSTANT... IR_UNDEFINED] = {ANY, {0}},
    [IR_SLOT_ADDRESS... IR_SYMBOL_ADDRESS] = {POINTER, {0}},
    [IR_GET] = {ANY, {0}},
    [IR_SET] = {NONE, {0, ANY}},
    [IR_LOAD... IR_VOLATILE_LOAD] = {ANY, {POINTER}},
    [IR_STORE... IR_VOLATILE_STORE] = {NONE, {POINTER, ANY}},
    [IR_COPY... IR_ZERO] = {NONE, {POINTER, POINTER}},
    [IR_ADD... IR_XOR] = {INTEGER | INTEGER_VECTOR, {SAME, SAME}},
    [IR_MUL] = {INTEGER, {SAME, SAME}},
    [IR_SDIV... IR_UREM] = {LARGE_INTEGER, {SAME, SAME}},
    [IR_SHL... IR_SAR] = {INTEGER, {SAME, SMALL_INTEGER}},
    [IR_FADD... IR_FDIV] = {FLOAT | FLOAT_VECTOR, {SAME, SAME}},
    [IR_EQ... IR_ULE] = {TRUTH, {INTEGER, FIRST}},
    [IR_FEQ... IR_UNORDERED] = {TRUTH, {FLOAT, FIRST}},
    [IR_SADD_OVERFLOWS... IR_UMUL_OVERFLOWS] = {TRUTH, {WORD, FIRST}},
    [IR_NEG... IR_NOT] = {INTEGER, {SAME}},
    [IR_CLZ... IR_POPCOUNT] = {WORD, {SAME}},
    [IR_BSWAP] = {FROM(I16, I128), {SAME}},
    [IR_FNEG... IR_FABS] = {FLOAT, {SAME}},
    [IR_SQRT] = {FROM(F32, F80), {SAME}},
    [IR_SEXT... IR_TRUNCATE] = {INTEGER, {INTEGER}},
    [IR_SIGNED_TO_FLOAT... IR_UNSIGNED_TO_FLOAT] = {ANY_FLOAT, {LARGE_INTEGER}},
    [IR_FLOAT_TO_SIGNED... IR_FLOAT_TO_UNSIGNED] = {LARGE_INTEGER, {ANY_FLOAT}},
    [IR_FLOAT_TO_FLOAT] = {ANY_FLOAT, {ANY_FLOAT}},
    [IR_BITCAST] = {ANY, {ANY}},
    [IR_PARAMETER... IR_PHI] = {ANY, {0}},
    [IR_TABLE] = {POINTER, {0}},
    [IR_SELECT] = {ANY, {SMALL_INTEGER, SAME, SAME}},
    [IR_ROTATE] = {INTEGER, {SAME, SMALL_INTEGER}},
    [IR_SMUL_HIGH... IR_UMUL_HIGH] = {ONLY(I64), {SAME, SAME}},
    [IR_EXPECT] = {SMALL_INTEGER, {SAME, SAME}},
    [IR_COLD_PATH] = {NONE, {0}},
    [IR_IS_CONSTANT] = {TRUTH, {ANY}},
    [IR_OBJECT_SIZE... IR_MEMBER] = {POINTER, {POINTER, ONLY(I64)}},
    [IR_PREFETCH] = {NONE, {POINTER}},
    [IR_ADD_LOW... IR_SMUL_LOW] = {ONLY(I64), {SAME, SAME}},
    [IR_HIGH] = {ONLY(I64), {SAME, ONLY(I64) | NONE, ONLY(I64) | NONE}},
    [IR_EXTRACT] = {LANE, {INTEGER_VECTOR | FLOAT_VECTOR}},
    [IR_INSERT] = {INTEGER_VECTOR | FLOAT_VECTOR, {SAME, LANE}},
    [IR_RESULT] = {ANY, {0}},
    [IR_YIELD] = {NONE, {ANY}},
    [IR_INTRINSIC] = {ANY, {0}},
    [IR_INTRINSIC_EFFECT] = {ANY | NONE, {0}},
    [IR_GOTO] = {NONE, {0}},
    [IR_IF] = {NONE, {SMALL_INTEGER}},
    [IR_SWITCH] = {NONE, {WORD}},
    [IR_INDIRECT_JUMP] = {NONE, {POINTER}},
    [IR_RETURN] = {NONE, {ANY | NONE, ANY | NONE}},
    [IR_TRAP... IR_UNREACHABLE] = {NONE, {0}},
    [IR_CALL] = {ANY | NONE, {POINTER, 0, POINTER | NONE}},
    [IR_ASM] = {NONE, {0}},
    [IR_ALLOCA] = {POINTER, {ONLY(I64)}},
    [IR_STACK_SAVE] = {POINTER, {0}},
    [IR_STACK_RESTORE] = {NONE, {POINTER}},
    [IR_THREAD_ADDRESS... IR_ARGUMENT_AREA] = {POINTER, {0}},
    [IR_VA_START] = {NONE, {POINTER}},
    [IR_VA_ARG] = {ANY | NONE, {POINTER, 0, POINTER | NONE}},
    [IR_ATOMIC_LOAD] = {SMALL_INTEGER, {POINTER}},
    [IR_ATOMIC_STORE] = {NONE, {POINTER, SMALL_INTEGER}},
    [IR_ATOMIC_EXCHANGE... IR_COMPARE_EXCHANGE] = {SMALL_INTEGER, {POINTER, SAME, SAME}},
    [IR_FENCE] = {NONE, {0}},
};

IrType ir_implied_type(const IrFunction *function, const IrInstruction *user, unsigned field,
                       IrType first) {
    IrTypeSet types = ir_signatures[user->operation].operands[field] & ~NONE;
    if (user->operation == IR_RETURN && field == 0)
        return function->result.shape ? IR_POINTER : function->result.type;
    if (types == SAME)
        return user->type;
    if (types == FIRST)
        return first;
    return is_power_of_two(types) ? (IrType)__builtin_ctz(types) : IR_I32;
}
