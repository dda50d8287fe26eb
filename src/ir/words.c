// The words of the IR's text that name flags.
#include "ir/words.h"

const IrWord ir_order_words[] = {
    {"relaxed", IR_RELAXED},
    {"consume", IR_CONSUME},
    {"acquire", IR_ACQUIRE},
    {"release", IR_RELEASE},
    {"acquire_release", IR_ACQUIRE_RELEASE},
    {"sequential", IR_SEQUENTIAL},
    {0},
};

const IrWord ir_promise_words[] = {
    {"no_signed_wrap", IR_NO_SIGNED_WRAP},
    {"in_object", IR_IN_OBJECT},
    {"exact", IR_EXACT},
    {0},
};

const IrWord ir_call_words[] = {
    {"variadic", IR_CALL_VARIADIC},
    {"returns_twice", IR_CALL_RETURNS_TWICE},
    {"windows", IR_CALL_WINDOWS},
    {"pure", IR_CALL_PURE},
    {"reads_nothing", IR_CALL_READS_NOTHING},
    {"writes_nothing", IR_CALL_WRITES_NOTHING},
    {"cold", IR_CALL_COLD},
    {"allocates", IR_CALL_ALLOCATES},
    {"tail", IR_CALL_TAIL},
    {"builtin", IR_CALL_BUILTIN},
    {0},
};

const IrWord ir_function_words[] = {
    {"windows", offsetof(IrFunction, is_windows)},
    {"realigns_stack", offsetof(IrFunction, realigns_stack)},
    {"calls_returns_twice", offsetof(IrFunction, calls_returns_twice)},
    {"moves_stack", offsetof(IrFunction, moves_stack)},
    {0},
};

const IrWord ir_symbol_words[] = {
    {"function", offsetof(IrSymbolFacts, is_function)},
    {"direct", offsetof(IrSymbolFacts, is_direct)},
    {"not_null", offsetof(IrSymbolFacts, is_not_null)},
    {"distinct", offsetof(IrSymbolFacts, is_distinct)},
    {"private", offsetof(IrSymbolFacts, is_private)},
    {"read_only", offsetof(IrSymbolFacts, is_read_only)},
    {0},
};
