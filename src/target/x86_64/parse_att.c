// Reading operands in AT&T syntax.
#include "target/x86_64/parse.h"

static void read_value(Assembler *assembler, X86Operand *operand) {
    unsigned modifier;
    ObjValue value = as_modified_expression(assembler, &modifier);
    x86_set_value(assembler, operand, value, modifier);
}

static void read_index(Assembler *assembler, WrittenOperand *written) {
    NamedRegister index = x86_accept_register(assembler);
    if (index.class != CLASS_NONE) {
        x86_set_index(assembler, written, index);
        if (!as_accept(assembler, ','))
            return;
    }
    x86_set_scale(assembler, written, as_peek(assembler) == ')' ? 1 : as_constant(assembler));
}

// A parenthesis may also open a displacement.
static bool starts_registers(Assembler *assembler) {
    if (as_peek(assembler) != '(')
        return false;
    const char *start = assembler->at++;
    char next = as_peek(assembler);
    bool starts = next == '%' || next == ',' || x86_accept_register(assembler).class != CLASS_NONE;
    assembler->at = start;
    return starts;
}

static void read_memory(Assembler *assembler, WrittenOperand *written) {
    X86Operand *operand = &written->operand;
    *operand = x86_memory(X86_NO_REGISTER, 0);
    if (!starts_registers(assembler))
        read_value(assembler, operand);
    if (!as_accept(assembler, '('))
        return;
    NamedRegister base = x86_accept_register(assembler);
    if (base.reg == X86_RDX && base.bytes == 2 && as_accept(assembler, ')')) { // a port
        x86_set_register(written, base);
        return;
    }
    if (base.class != CLASS_NONE)
        x86_set_base(assembler, written, base);
    if (as_accept(assembler, ','))
        read_index(assembler, written);
    as_expect(assembler, ')');
}

void x86_read_att_operand(Assembler *assembler, WrittenOperand *written) {
    *written = (WrittenOperand){.is_indirect = as_accept(assembler, '*')};
    if (as_accept(assembler, '$')) {
        written->operand = x86_immediate(0);
        read_value(assembler, &written->operand);
        return;
    }
    NamedRegister named = x86_accept_register(assembler);
    if (named.class != CLASS_NONE) {
        if (named.class != CLASS_SEGMENT || !as_accept(assembler, ':')) {
            x86_set_register(written, named);
            return;
        }
        written->segment = X86_SEGMENT_ES + (named.reg - X86_ES);
        written->is_indirect |= as_accept(assembler, '*');
    }
    read_memory(assembler, written);
}
