// What the letters and names of an asm statement mean, and how its operands are spelled.
#include "target/x86_64/asm.h"

#include <ctype.h>

#define ASSIGNABLE (GENERAL_REGISTERS & ~REGISTERS_FROM(X86_RSP, X86_RBP))

static const AsmConstraint constraints[] = {
    {"a", .registers = ONLY(X86_RAX)},
    {"b", .registers = ONLY(X86_RBX)},
    {"c", .registers = ONLY(X86_RCX)},
    {"d", .registers = ONLY(X86_RDX)},
    {"S", .registers = ONLY(X86_RSI)},
    {"D", .registers = ONLY(X86_RDI)},
    {"Q", .registers = REGISTERS_FROM(X86_RAX, X86_RBX)},
    {"R", .registers = ASSIGNABLE & REGISTERS_FROM(X86_RAX, X86_RDI)},
    {"U", .registers = ASSIGNABLE & ~PRESERVED_REGISTERS},
    {"r", .registers = ASSIGNABLE},
    {"q", .registers = ASSIGNABLE},
    {"l", .registers = ASSIGNABLE},
    {"p", .registers = ASSIGNABLE},
    {"g", ASSIGNABLE, .is_memory = true, ASM_NUMBERS(INT32_MIN, INT32_MAX)},
    {"X", ASSIGNABLE, .is_memory = true, ASM_ANY_NUMBER, .takes_symbol = true},
    {"A", .registers = ONLY(X86_RAX) | ONLY(X86_RDX)},
    {"x", .registers = VECTOR_REGISTERS},
    {"v", .registers = VECTOR_REGISTERS},
    {"Yz", .registers = ONLY(X86_XMM0)},
    {"t", .level = STACK_TOP},
    {"u", .level = STACK_SECOND},
    {"f", .level = STACK_ANYWHERE},
    {"e", ASM_NUMBERS(INT32_MIN, INT32_MAX)},
    {"Z", ASM_NUMBERS(0, UINT32_MAX)},
    {"I", ASM_NUMBERS(0, 31)},
    {"J", ASM_NUMBERS(0, 63)},
    {"K", ASM_NUMBERS(-128, 127)},
    {"L", ASM_NUMBERS(0xff, 0xff)},
    {"L", ASM_NUMBERS(0xffff, 0xffff)},
    {"L", ASM_NUMBERS(UINT32_MAX, UINT32_MAX)},
    {"M", ASM_NUMBERS(0, 3)},
    {"N", ASM_NUMBERS(0, 255)},
    {"O", ASM_NUMBERS(0, 127)},
    {.name = "G"},
    {.name = "C"},
    {0},
};

static const struct {
    const char *name;
    X86Condition condition;
} flag_outputs[] = {
    {"o", X86_CC_O}, {"b", X86_CC_B},   {"c", X86_CC_B},   {"ae", X86_CC_AE}, {"e", X86_CC_E},
    {"z", X86_CC_E}, {"be", X86_CC_BE}, {"a", X86_CC_A},   {"s", X86_CC_S},   {"p", X86_CC_P},
    {"l", X86_CC_L}, {"ge", X86_CC_GE}, {"le", X86_CC_LE}, {"g", X86_CC_G},
};

static int condition_called(Str name) {
    bool is_negated = str_starts_with(name, STR("n"));
    Str plain = {name.text + is_negated, name.length - is_negated};
    for (size_t i = 0; i < COUNT_OF(flag_outputs); i++)
        if (str_equal(plain, str_from(flag_outputs[i].name)))
            return (int)(flag_outputs[i].condition ^ is_negated);
    return -1;
}

// A register may also go by its place in this list, which is gcc's.
static const char *const numbered_registers[] = {
    "ax",    "dx",    "cx",    "bx",    "si",    "di",    "bp",    "sp",   "st",
    "st(1)", "st(2)", "st(3)", "st(4)", "st(5)", "st(6)", "st(7)", "argp", "flags",
    "fpsr",  "frame", "xmm0",  "xmm1",  "xmm2",  "xmm3",  "xmm4",  "xmm5", "xmm6",
    "xmm7",  "mm0",   "mm1",   "mm2",   "mm3",   "mm4",   "mm5",   "mm6",  "mm7",
    "r8",    "r9",    "r10",   "r11",   "r12",   "r13",   "r14",   "r15",  "xmm8",
    "xmm9",  "xmm10", "xmm11", "xmm12", "xmm13", "xmm14", "xmm15",
};

// A register's name without a prefix, and in place of a number.
static Str plain_name(Str name) {
    if (name.length != 0 && (name.text[0] == '%' || name.text[0] == '#'))
        name = (Str){name.text + 1, name.length - 1};
    size_t number = 0;
    for (size_t i = 0; i < name.length; i++) {
        number = 10 * number + (size_t)(name.text[i] - '0');
        if (!isdigit((unsigned char)name.text[i]) || number >= COUNT_OF(numbered_registers))
            return name;
    }
    return name.length == 0 ? name : str_from(numbered_registers[number]);
}

static AsmRegister register_called(Str name) {
    name = plain_name(name);
    if (str_equal(name, STR("st")) || str_equal(name, STR("st(0)")))
        return (AsmRegister){true, true, .levels = 1};
    if (str_starts_with(name, STR("st(")))
        return (AsmRegister){true, true, .levels = str_equal(name, STR("st(1)")) ? 2 : 0};
    X86Register reg = x86_register_named(name);
    if (reg >= X86_AH && reg <= X86_AH + X86_RBX)
        reg -= X86_AH;
    if (reg <= X86_XMM15)
        return (AsmRegister){true, true, .registers = register_bit(reg)};
    return (AsmRegister){.is_known = reg != X86_NO_REGISTER ||
                                     feature_place_in("flags dirflag fpsr fpcr ", name) >= 0};
}

X86Operand x86_asm_operand(AsmPlace place) {
    if (place.kind == ASM_REGISTER || place.kind == ASM_STACKED)
        return x86_register(place.base + (place.kind == ASM_STACKED ? X86_ST0 : 0));
    if (place.kind == ASM_IMMEDIATE)
        return (X86Operand){X86_IMMEDIATE, .symbol = place.symbol, .value = place.value};
    if (place.base == ASM_FRAME_BASE)
        return x86_in_frame((int32_t)place.value);
    return (X86Operand){X86_MEMORY,
                        place.base == NOT_IN_REGISTER ? X86_RIP : place.base,
                        place.index == NOT_IN_REGISTER ? X86_NO_REGISTER : place.index,
                        place.scale,
                        place.modifier,
                        place.symbol,
                        place.value};
}

// Prints an operand without the '$' or '%' that it starts with.
static void print_bare(Asm *assembly, Buffer *text, X86Operand operand, unsigned size) {
    Buffer whole = {.arena = text->arena};
    x86_format_operand(assembly->quick->stream, &whole, operand, size);
    size_t skipped = operand.kind != X86_MEMORY;
    buffer_append(text, whole.bytes + skipped, whole.length - skipped);
}

static void print_as_address(Asm *assembly, Buffer *text, X86Operand place) {
    if (place.kind == X86_REGISTER)
        place = x86_memory(place.base, 0);
    else if (place.symbol != 0)
        place = x86_symbol(place.symbol, X86_PLAIN, (int32_t)place.value);
    print_bare(assembly, text, place, 8);
}

static bool print_operand(Asm *assembly, Buffer *text, const AsmOperand *operand, char modifier) {
    static const char widths[] = "bwkqxtg"; // of 1 byte, 2, 4 and so on
    X86Operand place = x86_asm_operand(operand->place);
    unsigned size =
        operand->source->type == IR_VOID || operand->is_pair ? 8 : size_of(operand->source->type);
    const char *width = modifier ? strchr(widths, modifier) : NULL;
    if (width) {
        size = 1U << (width - widths);
    } else if (modifier == 'h' && (place.kind != X86_REGISTER || place.base <= X86_RBX)) {
        place.base += place.kind == X86_REGISTER ? X86_AH : 0;
        size = 1;
    } else if (modifier == 'H' && place.kind == X86_MEMORY) {
        place.value += 8;
    } else if (modifier == 'A') {
        buffer_byte(text, '*');
    } else if (modifier == 'z' && size <= 8) {
        buffer_byte(text, "bwlq"[__builtin_ctz(size)]);
        return true;
    } else if (modifier == 'a') {
        print_as_address(assembly, text, place);
        return true;
    } else if (modifier == 'V' ||
               (modifier && strchr("cnpP", modifier) && place.kind == X86_IMMEDIATE)) {
        place.value = modifier == 'n' ? (int64_t) - (uint64_t)place.value : place.value;
        print_bare(assembly, text, place, size);
        return true;
    } else if (modifier && !strchr("pPXd", modifier)) {
        return false;
    }
    if (place.kind == X86_REGISTER && x86_is_vector(place.base))
        size = MAX(size, 16);
    x86_format_operand(assembly->quick->stream, text, place, size);
    if (modifier == 'd' && place.kind == X86_REGISTER &&
        assembly->quick->function->features & X86_HAS_AVX) {
        buffer_text(text, ", ");
        x86_format_operand(assembly->quick->stream, text, place, size);
    }
    return true;
}

// "%v" is the first letter of a mnemonic, if AVX is in use.
static bool print_letter(Asm *assembly, Buffer *text, char letter) {
    if (letter == 'v' && assembly->quick->function->features & X86_HAS_AVX)
        buffer_byte(text, 'v');
    return letter == 'v';
}

const AsmSyntax x86_asm_syntax = {
    .constraints = constraints,
    .general = ASSIGNABLE,
    .vector = VECTOR_REGISTERS,
    .preserved = PRESERVED_REGISTERS,
    .stack_pointer = X86_RSP,
    .frame_pointer = X86_RBP,
    .pair_starts = ONLY(X86_RAX),
    .pair_distance = X86_RDX - X86_RAX,
    .has_dialects = true,
    .register_called = register_called,
    .condition_called = condition_called,
    .print = print_operand,
    .print_letter = print_letter,
};
