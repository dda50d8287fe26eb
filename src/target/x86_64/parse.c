// Reading registers, the parts of an address and AVX-512's braces, in either syntax.
#include "target/x86_64/parse.h"

NamedRegister x86_read_register(Assembler *assembler, bool has_mark) {
    X86Syntax *syntax = x86_syntax(assembler);
    as_peek(assembler);
    const char *start = assembler->at, *at = start;
    uint64_t packed = 0;
    for (; char_is(*at, CHAR_NAME); at++)
        packed = packed << 8 | (uint8_t)*at;
    Str name = {start, at - start};
    NamedRegister found = {0};
    if (has_mark || (syntax->has_bare_registers && name.length <= LONGEST_REGISTER_NAME)) {
        size_t slot = packed * 0x9e3779b97f4a7c15 >> (64 - REGISTER_CACHE_BITS);
        if (UNLIKELY(syntax->cache[slot].name != packed)) {
            syntax->cache[slot].name = packed;
            syntax->cache[slot].found = x86_find_register(name);
        }
        found = syntax->cache[slot].found;
    }
    if (UNLIKELY(found.class == CLASS_NONE)) {
        const NamedRegister *alias = map_get(&syntax->aliases, name);
        if (has_mark && (!alias || alias->class == CLASS_NONE))
            as_error(assembler, "unknown register '%%%.*s'", STR_ARGS(name));
        if (!alias || alias->class == CLASS_NONE)
            return found;
        found = *alias;
    }
    assembler->at = at;
    if (UNLIKELY(found.reg == X86_ST0) && as_accept(assembler, '(')) {
        found.reg += as_constant_in(assembler, 0, 7, "the number of an x87 register");
        as_expect(assembler, ')');
    }
    return found;
}

void x86_set_base(Assembler *assembler, WrittenOperand *written, NamedRegister base) {
    if ((base.class != CLASS_GENERAL && base.class != CLASS_POINTER) || base.bytes < 4)
        as_error(assembler, "this register cannot be the base");
    written->operand.base = base.reg;
    written->has_short_address = base.bytes == 4;
}

void x86_set_index(Assembler *assembler, WrittenOperand *written, NamedRegister index) {
    X86Operand *operand = &written->operand;
    bool has_base = operand->base != X86_NO_REGISTER;
    if (index.class == CLASS_VECTOR)
        written->bytes = index.bytes;
    else if ((index.class != CLASS_GENERAL && index.class != CLASS_ZERO) || index.bytes < 4 ||
             index.reg == X86_RSP || (has_base && written->has_short_address != (index.bytes == 4)))
        as_error(assembler, "this register cannot be the index");
    else
        written->has_short_address = index.bytes == 4;
    if (operand->base == X86_RIP)
        as_error(assembler, "an address relative to %%rip cannot have an index");
    operand->index = index.reg;
}

void x86_set_scale(Assembler *assembler, WrittenOperand *written, int64_t scale) {
    if (!is_power_of_two(scale) || scale > 8 || scale < 0)
        as_error(assembler, "the scale must be 1, 2, 4 or 8");
    written->operand.scale = written->operand.index == X86_NO_REGISTER ? 0 : __builtin_ctzll(scale);
}

// Reads what follows a '{': a mask, "z", a broadcast or a rounding mode.
static void read_decoration(Assembler *assembler, WrittenInstruction *written) {
    static const char *const modes[] = {"rn", "rd", "ru", "rz"};
    X86Options *options = &written->options;
    written->needs_evex = true;
    NamedRegister mask = x86_accept_register(assembler);
    if (mask.class != CLASS_NONE) {
        if (mask.class != CLASS_MASK || mask.reg == X86_K0)
            as_error(assembler, "expected a mask from %%k1 to %%k7");
        options->mask = mask.reg - X86_K0;
    } else if (as_accept_word(assembler, "z")) {
        options->zeroes = true;
    } else if (strncmp(assembler->at, "1to", 3) == 0) {
        assembler->at += 3;
        written->broadcast_count = (uint8_t)as_constant_in(assembler, 2, 32, "a broadcast");
        options->broadcasts = true;
    } else {
        for (unsigned mode = 0; mode < COUNT_OF(modes) && !written->has_rounding; mode++)
            if (as_accept_word(assembler, modes[mode]) && as_accept(assembler, '-')) {
                written->has_rounding = true;
                options->rounding = mode;
            }
        if (!as_accept_word(assembler, "sae"))
            as_error(assembler, "unknown text in braces");
        options->suppresses_exceptions = true;
    }
    as_expect(assembler, '}');
}

void x86_read_operands(Assembler *assembler, WrittenInstruction *written, bool is_branch) {
    for (bool more = !as_at_end(assembler); more; more = as_accept(assembler, ',')) {
        if (as_peek(assembler) != '{') {
            if (written->count == X86_MAX_OPERANDS)
                as_error(assembler, "too many operands");
            WrittenOperand *operand = &written->operands[written->count++];
            if (written->is_intel)
                x86_read_intel_operand(assembler, written, operand, is_branch);
            else
                x86_read_att_operand(assembler, operand);
            written->needs_evex |= operand->bytes == 64 ||
                                   (operand->operand.base & 0xf0) == X86_XMM16 ||
                                   (operand->operand.index & 0xf0) == X86_XMM16;
        }
        while (as_accept(assembler, '{'))
            read_decoration(assembler, written);
    }
    for (unsigned i = 0; written->is_intel && i < written->count / 2; i++) {
        WrittenOperand first = written->operands[i];
        written->operands[i] = written->operands[written->count - 1 - i];
        written->operands[written->count - 1 - i] = first;
    }
}
