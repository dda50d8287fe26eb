// What the letters and names of an asm statement mean, and how its operands are spelled. An operand
// in memory is always a bare register's address, which every load and store can take.
#include "target/aarch64/asm.h"

#define ASSIGNABLE (REGISTERS_FROM(A64_X0, A64_FP - 1) & ~REGISTERS_FROM(A64_X16, A64_X18))

static bool suits_add(int64_t number) {
    return a64_arithmetic_immediate(number) != A64_NO_ENCODING;
}

static bool suits_subtract(int64_t number) {
    return a64_arithmetic_immediate(-(uint64_t)number) != A64_NO_ENCODING;
}

static bool suits_narrow_logic(int64_t number) {
    return a64_logical_immediate(number, 4) != A64_NO_ENCODING;
}

static bool suits_wide_logic(int64_t number) {
    return a64_logical_immediate(number, 8) != A64_NO_ENCODING;
}

static bool suits_narrow_move(int64_t number) {
    return a64_constant_words((uint32_t[A64_LONGEST_CONSTANT]){0}, number, 4) == 1;
}

static bool suits_wide_move(int64_t number) {
    return a64_constant_words((uint32_t[A64_LONGEST_CONSTANT]){0}, number, 8) == 1;
}

static const AsmConstraint constraints[] = {
    {"r", .registers = ASSIGNABLE},
    {"p", .registers = ASSIGNABLE},
    {"g", ASSIGNABLE, .is_memory = true, ASM_ANY_NUMBER},
    {"X", ASSIGNABLE, .is_memory = true, ASM_ANY_NUMBER, .takes_symbol = true},
    {"w", .registers = VECTOR_REGISTERS | ONLY(SPARE_VECTOR)},
    {"x", .registers = REGISTERS_FROM(A64_V0, A64_V16 - 1)},
    {"y", .registers = REGISTERS_FROM(A64_V0, A64_V8 - 1)},
    {.name = "k"}, // the stack pointer, which goes with "r"
    {"Q", .is_memory = true},
    {"Ump", .is_memory = true},
    {"Utq", .is_memory = true},
    {"Utv", .is_memory = true},
    {"I", ASM_ANY_NUMBER, .suits = suits_add},
    {"J", ASM_ANY_NUMBER, .suits = suits_subtract},
    {"K", ASM_NUMBERS(INT32_MIN, UINT32_MAX), .suits = suits_narrow_logic},
    {"L", ASM_ANY_NUMBER, .suits = suits_wide_logic},
    {"M", ASM_NUMBERS(INT32_MIN, UINT32_MAX), .suits = suits_narrow_move},
    {"N", ASM_ANY_NUMBER, .suits = suits_wide_move},
    {"Y", ASM_NUMBERS(0, 0)},
    {"Z", ASM_NUMBERS(0, 0)},
    {"S", .takes_symbol = true},
    {"Ush", .takes_symbol = true},
    {0},
};

static int condition_called(Str name) {
    return feature_place_in("eq ne hs=cs lo=cc mi pl vs vc hi ls ge lt gt le ", name);
}

// gcc also calls the general registers r0 to r30.
static AsmRegister register_called(Str name) {
    char usual[sizeof "x30"] = "x";
    if (name.length < sizeof usual && str_starts_with(name, STR("r")))
        name = (Str){(char *)memcpy(usual + 1, name.text + 1, name.length - 1) - 1, name.length};
    A64Register reg = a64_register_named(name);
    if (reg == A64_NO_REGISTER || str_ends_with(name, STR("zr")))
        return (AsmRegister){0};
    return (AsmRegister){true, true, .registers = register_bit(reg)};
}

// 'Q' is the low half of a pair, and 'R' and 'H' the high. From 'S' to 'V' come a vector register
// and the three after it.
static bool print_register(Buffer *text, unsigned reg, char modifier) {
    const char *known = a64_is_vector(reg) ? "bhsdqSTUV" : "wxQRHa";
    if (modifier && !strchr(known, modifier))
        return false;
    if (a64_is_vector(reg)) {
        bool is_list = modifier >= 'S' && modifier <= 'V';
        buffer_format(text, "%c%u", modifier && !is_list ? modifier : 'v',
                      (reg + (is_list ? modifier - 'S' : 0)) & 31);
    } else if (reg == A64_SP) {
        buffer_text(text, modifier == 'w' ? "wsp" : modifier == 'a' ? "[sp]" : "sp");
    } else if (modifier == 'a') {
        buffer_format(text, "[x%u]", reg);
    } else {
        buffer_format(text, "%c%u", modifier == 'w' ? 'w' : 'x',
                      reg + (modifier == 'R' || modifier == 'H'));
    }
    return true;
}

static bool print_immediate(Stream *stream, Buffer *text, AsmPlace place, char modifier) {
    if (place.symbol != 0) {
        buffer_text(text, modifier == 'L' ? ":lo12:" : "");
        stream_spell_symbol(stream, text, place.symbol);
        if (place.value != 0)
            buffer_format(text, "%+lld", (long long)place.value);
        return !modifier || strchr("cAL", modifier);
    }
    if (place.value == 0 && (modifier == 'w' || modifier == 'x'))
        buffer_format(text, "%czr", modifier);
    else
        buffer_format(
            text, "%lld",
            (long long)(modifier == 'n' ? -(uint64_t)place.value : (uint64_t)place.value));
    return !modifier || strchr("wxcn", modifier);
}

static bool print_operand(Asm *assembly, Buffer *text, const AsmOperand *operand, char modifier) {
    AsmPlace place = operand->place;
    if (place.kind == ASM_REGISTER)
        return print_register(text, place.base, modifier);
    if (place.kind == ASM_IMMEDIATE)
        return print_immediate(assembly->quick->stream, text, place, modifier);
    return !modifier && print_register(text, place.base, 'a');
}

const AsmSyntax a64_asm_syntax = {
    .constraints = constraints,
    .general = ASSIGNABLE,
    .vector = VECTOR_REGISTERS | ONLY(SPARE_VECTOR),
    .preserved = PRESERVED_REGISTERS,
    .stack_pointer = A64_SP,
    .frame_pointer = A64_FP,
    .pair_starts = 0x5555, // the even ones below x16
    .pair_distance = 1,
    .register_called = register_called,
    .condition_called = condition_called,
    .print = print_operand,
};
