// The operations that are left to libgcc, which names a function by what it does, by gcc's machine
// modes of its types, and often by the count of its operands and result.
#include "codegen/quick/call.h"

#include <stdio.h>

static const char modes[IR_TYPE_COUNT][3] = {
    [IR_I32] = "si", [IR_I64] = "di", [IR_I128] = "ti", [IR_F16] = "hf",
    [IR_F32] = "sf", [IR_F64] = "df", [IR_F80] = "xf",  [IR_F128] = "tf"};

static const char *const verbs[IR_OPERATION_COUNT] = {[IR_SDIV] = "div",
                                                      [IR_UDIV] = "udiv",
                                                      [IR_SREM] = "mod",
                                                      [IR_UREM] = "umod",
                                                      [IR_FADD] = "add",
                                                      [IR_FSUB] = "sub",
                                                      [IR_FMUL] = "mul",
                                                      [IR_FDIV] = "div",
                                                      [IR_SIGNED_TO_FLOAT] = "float",
                                                      [IR_UNSIGNED_TO_FLOAT] = "floatun",
                                                      [IR_FLOAT_TO_SIGNED] = "fix",
                                                      [IR_FLOAT_TO_UNSIGNED] = "fixuns"};

void quick_by_helper(Quick *quick, IrValue value) {
    const IrInstruction *instruction = &quick->code[value];
    IrType from = quick_type(quick, instruction->a);
    IrType type = instruction->type;
    bool is_binary = instruction->operation <= IR_FDIV;
    char name[32];
    if (is_binary)
        snprintf(name, sizeof name, "__%s%s3", verbs[instruction->operation], modes[type]);
    else if (instruction->operation == IR_FLOAT_TO_FLOAT)
        snprintf(name, sizeof name, "__%s%s%s2", type > from ? "extend" : "trunc", modes[from],
                 modes[type]);
    else
        snprintf(name, sizeof name, "__%s%s%s", verbs[instruction->operation], modes[from],
                 modes[type]);
    quick_call_helper(quick, name, instruction->a, is_binary ? instruction->b : IR_NO_VALUE);
    quick_define_result(quick, value);
}

IrOperation quick_compare_by_helper(Quick *quick, IrValue value) {
    static const struct {
        const char *name;
        IrOperation test;
    } helpers[] = {
        [IR_FEQ] = {"__eqtf2", IR_EQ},          [IR_FNE] = {"__netf2", IR_NE},
        [IR_FLT] = {"__lttf2", IR_SLT},         [IR_FLE] = {"__letf2", IR_SLE},
        [IR_FGT] = {"__gttf2", IR_SGT},         [IR_FGE] = {"__getf2", IR_SGE},
        [IR_UNORDERED] = {"__unordtf2", IR_NE},
    };
    const IrInstruction *comparison = &quick->code[value];
    quick_call_helper(quick, helpers[comparison->operation].name, comparison->a, comparison->b);
    return helpers[comparison->operation].test;
}
