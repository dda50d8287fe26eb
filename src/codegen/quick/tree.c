// Questions about the trees of instructions that are still to be computed.
#include "codegen/quick/quick.h"

bool quick_reads(const Quick *quick, IrValue value, unsigned reg) {
    const IrInstruction *instruction = &quick->code[value];
    if (instruction->operation <= IR_GET || instruction->operation >= IN_REGISTER)
        return quick_variable_register(quick, value) == reg;
    if (UNLIKELY(instruction->operation == IR_INTRINSIC)) {
        const IrIntrinsic *request = &quick->function->intrinsics.items[instruction->a];
        for (unsigned i = 0; i < request->value_count; i++)
            if (quick_reads(quick, request->values[i], reg))
                return true;
    }
    const uint8_t *fields = ir_operations[instruction->operation].fields;
    return (fields[0] == IR_FIELD_VALUE && quick_reads(quick, instruction->a, reg)) ||
           (fields[1] == IR_FIELD_VALUE && quick_reads(quick, instruction->b, reg));
}

IrValue quick_extension_source(const Quick *quick, IrValue value, bool *is_signed) {
    *is_signed = quick->code[value].operation == IR_SEXT;
    IrValue source = quick->code[value].a;
    // Two extensions are one, unless the first copies a sign and the second does not.
    while (quick->code[source].operation == IR_ZEXT ||
           (*is_signed && quick->code[source].operation == IR_SEXT)) {
        *is_signed = quick->code[source].operation == IR_SEXT;
        source = quick->code[source].a;
    }
    return source;
}

bool quick_multiplies_words(const Quick *quick, const IrInstruction *product) {
    const IrInstruction *a = &quick->code[product->a], *b = &quick->code[product->b];
    return is_extension(a) && b->operation == a->operation && quick_type(quick, a->a) == IR_I64 &&
           quick_type(quick, b->a) == IR_I64;
}
