// Comparing values as they were before they were extended.
#include "codegen/values.h"

IrValue before_extension(const IrInstruction *code, IrValue value, int64_t *number) {
    const IrInstruction *extension = &code[value];
    if (!is_extension(extension))
        return value;
    IrType from = code[extension->a].type;
    int64_t narrowed = ir_with_sign(from, *number);
    if (extension->operation == IR_SEXT ? narrowed != *number
                                        : (uint64_t)*number > ir_all_ones(from))
        return value;
    *number = narrowed;
    return extension->a;
}

IrOperation unextended_comparison(IrOperation operation, const IrInstruction *extension) {
    return extension->operation == IR_ZEXT ? ir_as_unsigned(operation) : operation;
}
