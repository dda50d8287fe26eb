// Reading an instruction's operands: what AT&T's syntax and Intel's have in common.
#pragma once

#include "target/x86_64/match.h"

enum { REGISTER_CACHE_BITS = 9 };

// The target's part of an assembler's state.
typedef struct {
    bool is_intel;
    bool has_bare_registers; // they need no '%'
    Map aliases;             // from a symbol's name to a NamedRegister
    MnemonicIndex mnemonics;
    struct {
        uint64_t name; // packed into a number
        NamedRegister found;
    } cache[1 << REGISTER_CACHE_BITS];
} X86Syntax;

static inline X86Syntax *x86_syntax(const Assembler *assembler) {
    return assembler->target_state;
}

// Reads a register's name, after any '%', if one comes next. Otherwise the class is CLASS_NONE.
NamedRegister x86_read_register(Assembler *assembler, bool has_mark);

// Reads a register, as the present syntax spells it, if one comes next.
static inline NamedRegister x86_accept_register(Assembler *assembler) {
    const X86Syntax *syntax = x86_syntax(assembler);
    bool has_mark = as_accept(assembler, '%');
    if (has_mark || syntax->has_bare_registers || syntax->aliases.count != 0)
        return x86_read_register(assembler, has_mark);
    return (NamedRegister){0};
}

// Reads all the operands, and leaves them in AT&T's order.
void x86_read_operands(Assembler *assembler, WrittenInstruction *written, bool is_branch);
void x86_read_att_operand(Assembler *assembler, WrittenOperand *written);
void x86_read_intel_operand(Assembler *assembler, WrittenInstruction *instruction,
                            WrittenOperand *written, bool is_branch);

static inline void x86_set_register(WrittenOperand *written, NamedRegister named) {
    written->operand = x86_register(named.reg);
    written->class = named.class;
    written->bytes = named.bytes;
}

static inline void x86_set_value(Assembler *assembler, X86Operand *operand, ObjValue value,
                                 unsigned modifier) {
    operand->modifier = modifier;
    operand->symbol = value.minus
                          ? as_symbol_for(assembler, (ObjValue){value.symbol, value.minus, 0})
                          : value.symbol;
    operand->value = value.addend;
}

// These check and set the parts of an address, in this order.
void x86_set_base(Assembler *assembler, WrittenOperand *written, NamedRegister base);
void x86_set_index(Assembler *assembler, WrittenOperand *written, NamedRegister index);
void x86_set_scale(Assembler *assembler, WrittenOperand *written, int64_t scale);
