// Reading operands in AT&T syntax.
#include "target/x86_64/match.h"

enum { CACHE_BITS = 9 };

// Names that have been read before, each packed into a number.
typedef struct {
    uint64_t name;
    NamedRegister found;
} CachedRegister;

NamedRegister x86_read_register(Assembler *assembler) {
    if (UNLIKELY(!assembler->target_state))
        assembler->target_state = NEW_ARRAY(assembler->arena, CachedRegister, 1 << CACHE_BITS);
    as_peek(assembler);
    const char *start = assembler->at, *at = start;
    uint64_t name = 0;
    for (; char_is(*at, CHAR_NAME); at++)
        name = name << 8 | (uint8_t)*at;
    CachedRegister *cached = assembler->target_state;
    cached += name * 0x9e3779b97f4a7c15 >> (64 - CACHE_BITS);
    if (UNLIKELY(cached->name != name))
        *cached = (CachedRegister){name, x86_find_register((Str){start, at - start})};
    NamedRegister found = cached->found;
    if (found.class == CLASS_NONE)
        as_error(assembler, "unknown register '%%%.*s'", (int)(at - start), start);
    assembler->at = at;
    if (found.class == CLASS_X87 && as_accept(assembler, '(')) {
        found.reg += as_constant_in(assembler, 0, 7, "the number of an x87 register");
        as_expect(assembler, ')');
    }
    return found;
}

static void read_value(Assembler *assembler, X86Operand *operand) {
    unsigned modifier;
    ObjValue value = as_modified_expression(assembler, &modifier);
    operand->modifier = modifier;
    operand->symbol = value.minus
                          ? as_symbol_for(assembler, (ObjValue){value.symbol, value.minus, 0})
                          : value.symbol;
    operand->value = value.addend;
}

static void read_index(Assembler *assembler, WrittenOperand *written) {
    X86Operand *operand = &written->operand;
    if (as_accept(assembler, '%')) {
        NamedRegister index = x86_read_register(assembler);
        bool has_base = operand->base != X86_NO_REGISTER;
        if (index.class == CLASS_VECTOR)
            written->bytes = index.bytes;
        else if ((index.class != CLASS_GENERAL && index.class != CLASS_ZERO) || index.bytes < 4 ||
                 index.reg == X86_RSP ||
                 (has_base && written->has_short_address != (index.bytes == 4)))
            as_error(assembler, "this register cannot be the index");
        else
            written->has_short_address = index.bytes == 4;
        if (operand->base == X86_RIP)
            as_error(assembler, "an address relative to %%rip cannot have an index");
        operand->index = index.reg;
        if (!as_accept(assembler, ','))
            return;
    }
    int64_t scale = as_peek(assembler) == ')' ? 1 : as_constant(assembler);
    if (!is_power_of_two(scale) || scale > 8 || scale < 0)
        as_error(assembler, "the scale must be 1, 2, 4 or 8");
    operand->scale = operand->index == X86_NO_REGISTER ? 0 : __builtin_ctzll(scale);
}

// A parenthesis may also open a displacement.
static bool starts_registers(Assembler *assembler) {
    if (as_peek(assembler) != '(')
        return false;
    const char *start = assembler->at++;
    char next = as_peek(assembler);
    assembler->at = start;
    return next == '%' || next == ',';
}

static void read_memory(Assembler *assembler, WrittenOperand *written) {
    X86Operand *operand = &written->operand;
    *operand = x86_memory(X86_NO_REGISTER, 0);
    if (!starts_registers(assembler))
        read_value(assembler, operand);
    if (!as_accept(assembler, '('))
        return;
    if (as_accept(assembler, '%')) {
        NamedRegister base = x86_read_register(assembler);
        if (base.reg == X86_RDX && base.bytes == 2 && as_accept(assembler, ')')) { // a port
            *written = (WrittenOperand){x86_register(X86_RDX), .class = CLASS_GENERAL, .bytes = 2};
            return;
        }
        if ((base.class != CLASS_GENERAL && base.class != CLASS_POINTER) || base.bytes < 4)
            as_error(assembler, "this register cannot be the base");
        operand->base = base.reg;
        written->has_short_address = base.bytes == 4;
    }
    if (as_accept(assembler, ','))
        read_index(assembler, written);
    as_expect(assembler, ')');
}

static void read_operand(Assembler *assembler, WrittenOperand *written) {
    *written = (WrittenOperand){.is_indirect = as_accept(assembler, '*')};
    if (as_accept(assembler, '$')) {
        written->operand = x86_immediate(0);
        read_value(assembler, &written->operand);
        return;
    }
    if (as_accept(assembler, '%')) {
        NamedRegister named = x86_read_register(assembler);
        if (named.class != CLASS_SEGMENT || !as_accept(assembler, ':')) {
            written->operand = x86_register(named.reg);
            written->class = named.class;
            written->bytes = named.bytes;
            return;
        }
        written->segment = X86_SEGMENT_ES + (named.reg - X86_ES);
        written->is_indirect |= as_accept(assembler, '*');
    }
    read_memory(assembler, written);
}

// Reads what follows a '{': a mask, "z", a broadcast or a rounding mode.
static void read_decoration(Assembler *assembler, WrittenInstruction *written) {
    static const char *const modes[] = {"rn", "rd", "ru", "rz"};
    X86Options *options = &written->options;
    written->needs_evex = true;
    if (as_accept(assembler, '%')) {
        NamedRegister mask = x86_read_register(assembler);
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

void x86_read_operands(Assembler *assembler, WrittenInstruction *written) {
    for (bool more = !as_at_end(assembler); more; more = as_accept(assembler, ',')) {
        if (as_peek(assembler) != '{') {
            if (written->count == X86_MAX_OPERANDS)
                as_error(assembler, "too many operands");
            WrittenOperand *operand = &written->operands[written->count++];
            read_operand(assembler, operand);
            written->needs_evex |= operand->bytes == 64 ||
                                   (operand->operand.base & 0xf0) == X86_XMM16 ||
                                   (operand->operand.index & 0xf0) == X86_XMM16;
        }
        while (as_accept(assembler, '{'))
            read_decoration(assembler, written);
    }
}
