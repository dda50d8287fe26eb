// The constraints and clobbers of an asm statement: what each operand may be.
#include "target/x86_64/asm.h"

#include <ctype.h>
#include <stdlib.h>

// With more operands and clobbers than this, the unpreserved registers may not be enough.
enum { MOST_WITHOUT_SAVING = 8 };

static const RegisterSet register_letters[128] = {
    ['a'] = ONLY(X86_RAX),
    ['b'] = ONLY(X86_RBX),
    ['c'] = ONLY(X86_RCX),
    ['d'] = ONLY(X86_RDX),
    ['S'] = ONLY(X86_RSI),
    ['D'] = ONLY(X86_RDI),
    ['Q'] = REGISTERS_FROM(X86_RAX, X86_RBX),
    ['R'] = ASM_ASSIGNABLE & REGISTERS_FROM(X86_RAX, X86_RDI),
    ['U'] = ASM_ASSIGNABLE & ASM_UNPRESERVED,
    ['r'] = ASM_ASSIGNABLE,
    ['q'] = ASM_ASSIGNABLE,
    ['l'] = ASM_ASSIGNABLE,
    ['p'] = ASM_ASSIGNABLE,
    ['g'] = ASM_ASSIGNABLE,
    ['X'] = ASM_ASSIGNABLE,
    ['A'] = ONLY(X86_RAX) | ONLY(X86_RDX),
    ['x'] = VECTOR_REGISTERS,
    ['v'] = VECTOR_REGISTERS,
};

static const struct {
    char letter;
    int64_t lowest;
    int64_t highest;
} immediate_letters[] = {
    {'i', INT64_MIN, INT64_MAX},
    {'n', INT64_MIN, INT64_MAX},
    {'s', INT64_MIN, INT64_MAX},
    {'X', INT64_MIN, INT64_MAX},
    {'g', INT32_MIN, INT32_MAX},
    {'e', INT32_MIN, INT32_MAX},
    {'Z', 0, UINT32_MAX},
    {'I', 0, 31},
    {'J', 0, 63},
    {'K', -128, 127},
    {'L', 0xff, 0xff},
    {'L', 0xffff, 0xffff},
    {'L', UINT32_MAX, UINT32_MAX},
    {'M', 0, 3},
    {'N', 0, 255},
    {'O', 0, 127},
};

static const struct {
    const char *name;
    X86Condition condition;
} flag_outputs[] = {
    {"o", X86_CC_O}, {"b", X86_CC_B},   {"c", X86_CC_B},   {"ae", X86_CC_AE}, {"e", X86_CC_E},
    {"z", X86_CC_E}, {"be", X86_CC_BE}, {"a", X86_CC_A},   {"s", X86_CC_S},   {"p", X86_CC_P},
    {"l", X86_CC_L}, {"ge", X86_CC_GE}, {"le", X86_CC_LE}, {"g", X86_CC_G},
};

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

static X86Register register_called(Str name) {
    name = plain_name(name);
    if (str_equal(name, STR("st")) || str_starts_with(name, STR("st(")))
        return X86_ST0;
    X86Register reg = x86_register_named(name);
    return reg >= X86_AH && reg <= X86_AH + X86_RBX ? reg - X86_AH : reg;
}

static RegisterSet set_called(Str name) {
    X86Register reg = register_called(name);
    return reg <= X86_XMM15 ? register_bit(reg) : 0;
}

bool x86_is_register(Str name) {
    return register_called(name) <= X86_XMM15 || register_called(name) == X86_ST0;
}

RegisterSet quick_asm_registers(const IrFunction *function) {
    RegisterSet needed = 0;
    for (uint32_t i = 0; i < function->asms.count; i++) {
        const IrAsm *statement = &function->asms.items[i];
        uint32_t demand = statement->operand_count;
        for (uint32_t j = 0; j < statement->clobber_count; j++) {
            needed |= set_called(statement->clobbers[j]);
            demand += (set_called(statement->clobbers[j]) & GENERAL_REGISTERS) != 0;
        }
        for (uint32_t j = 0; j < statement->operand_count; j++) {
            Str constraint = statement->operands[j].constraint;
            needed |= set_called(statement->operands[j].register_name);
            for (size_t k = 0; k < constraint.length; k++)
                needed |=
                    constraint.text[k] == 'b' || constraint.text[k] == 'Q' ? ONLY(X86_RBX) : 0;
        }
        if (demand > MOST_WITHOUT_SAVING)
            return PRESERVED_REGISTERS;
    }
    return needed & PRESERVED_REGISTERS;
}

static bool read_clobbers(Asm *assembly) {
    static const char *const harmless[] = {"memory", "cc", "flags", "dirflag", "fpsr", "fpcr"};
    const IrAsm *statement = assembly->statement;
    for (uint32_t i = 0; i < statement->clobber_count; i++) {
        Str name = plain_name(statement->clobbers[i]);
        X86Register reg = register_called(name);
        bool is_known = reg != X86_NO_REGISTER;
        for (size_t j = 0; j < COUNT_OF(harmless); j++)
            is_known |= str_equal(name, str_from(harmless[j]));
        if (!is_known)
            return asm_error(assembly, "unknown register name '%.*s' in 'asm'", STR_ARGS(name));
        assembly->clobbered |= set_called(name);
        if (reg == X86_ST0)
            assembly->x87_clobbers |=
                str_ends_with(name, STR("(1)"))
                    ? 2
                    : str_ends_with(name, STR("st")) || str_ends_with(name, STR("(0)"));
    }
    return true;
}

const IrInstruction *asm_base_of(const IrInstruction *code, IrValue value, int64_t *offset) {
    const IrInstruction *instruction = &code[value];
    int64_t number;
    *offset = 0;
    while (instruction->operation == IR_ADD && is_immediate(&code[instruction->b], &number)) {
        *offset += number;
        instruction = &code[instruction->a];
    }
    return instruction;
}

// The immediate that an input is, if it is a number or a symbol's address plus one.
static X86Operand constant_of(const IrInstruction *code, const IrAsmOperand *source) {
    X86Operand constant = x86_immediate(0);
    if (!code)
        return source->is_address ? (X86Operand){0} : constant;
    const IrInstruction *instruction = asm_base_of(code, source->value, &constant.value);
    if (source->is_address ||
        (instruction->operation != IR_CONSTANT && instruction->operation != IR_SYMBOL_ADDRESS))
        return (X86Operand){0};
    if (instruction->operation == IR_CONSTANT)
        constant.value += ir_constant_bits(instruction);
    else
        constant.symbol = instruction->a;
    return constant;
}

// Returns whether `letter` is for immediates at all.
static bool read_immediate_letter(Asm *assembly, AsmOperand *operand, char letter) {
    X86Operand constant = constant_of(assembly->code, operand->source);
    IrType type = operand->source->type;
    bool takes_symbol =
        letter == 'i' || letter == 's' || (letter == 'X' && assembly->dialect->pic == PIC_NONE);
    bool is_known = false;
    for (size_t i = 0; i < COUNT_OF(immediate_letters); i++) {
        if (immediate_letters[i].letter != letter)
            continue;
        is_known = true;
        int64_t number = constant.value;
        if (immediate_letters[i].lowest >= 0 && type >= IR_I8 && type < IR_I64)
            number &= ((int64_t)1 << 8 * size_of(type)) - 1;
        bool fits = number >= immediate_letters[i].lowest && number <= immediate_letters[i].highest;
        if (constant.kind == X86_IMMEDIATE && !operand->is_written &&
            (constant.symbol == 0 || takes_symbol) && (fits || !assembly->code))
            operand->place = constant;
    }
    return is_known;
}

static bool read_flag_output(Asm *assembly, AsmOperand *operand, Str name) {
    bool is_negated = str_starts_with(name, STR("n"));
    Str plain = {name.text + is_negated, name.length - is_negated};
    for (size_t i = 0; i < COUNT_OF(flag_outputs); i++)
        if (str_equal(plain, str_from(flag_outputs[i].name)))
            operand->condition = (int)(flag_outputs[i].condition ^ is_negated);
    operand->registers = ASM_ASSIGNABLE;
    return operand->condition >= 0 ||
           asm_error(assembly, "unknown 'asm' flag output '@cc%.*s'", STR_ARGS(name));
}

// Reads the number or name of the output that an input is tied to.
static bool read_tie(Asm *assembly, AsmOperand *operand, const char **cursor, const char *end) {
    const char *start = *cursor;
    const char *close = *start == '[' ? memchr(start, ']', end - start) : NULL;
    if (close) {
        operand->tie = asm_find_name(assembly->statement, (Str){start + 1, close - start - 1});
        *cursor = close;
    } else if (start + 1 < end && isdigit((unsigned char)start[1])) {
        operand->tie = 10 * (start[0] - '0') + (*++*cursor - '0');
    } else {
        operand->tie = *start - '0';
    }
    return (!operand->is_written && operand->tie >= 0 &&
            operand->tie < (int)assembly->statement->output_count) ||
           asm_error(assembly, "matching constraint references invalid operand number");
}

// The letters for floating constants are known, and match nothing: no instruction can hold one.
static bool read_letter(Asm *assembly, AsmOperand *operand, char letter) {
    RegisterSet registers =
        (unsigned char)letter < COUNT_OF(register_letters) ? register_letters[(int)letter] : 0;
    bool is_memory = letter != '\0' && strchr("moVgX<>", letter);
    operand->registers |= registers;
    operand->allows_memory |= is_memory;
    operand->is_early |= letter == '&';
    if (letter == 't' || letter == 'u' || letter == 'f')
        operand->x87 = X86_ST0 + (letter == 't' ? 0 : letter == 'u' ? 1 : 2);
    else if (!read_immediate_letter(assembly, operand, letter) && !registers && !is_memory &&
             !strchr("=+&%?!*^$ \tEFGC", letter))
        return asm_error(assembly, "the 'asm' constraint '%c' is not supported", letter);
    return true;
}

// Reads the constraint's `alternative`, counting from zero.
static bool read_constraint(Asm *assembly, AsmOperand *operand, unsigned alternative) {
    Str constraint = operand->source->constraint;
    const char *end = constraint.text + constraint.length;
    if (str_starts_with(constraint, STR("=@cc")))
        return read_flag_output(assembly, operand,
                                (Str){constraint.text + 4, constraint.length - 4});
    unsigned commas = 0;
    for (const char *cursor = constraint.text; cursor < end; cursor++) {
        operand->is_read |= *cursor == '+';
        commas += *cursor == ',';
        if (*cursor == ',' || commas != alternative)
            continue;
        if (*cursor == 'Y' && cursor + 1 < end && *++cursor == 'z')
            operand->registers |= ONLY(X86_XMM0);
        else if (!(isdigit((unsigned char)*cursor) || *cursor == '['
                       ? read_tie(assembly, operand, &cursor, end)
                       : read_letter(assembly, operand, *cursor)))
            return false;
    }
    return true;
}

// Narrows the registers to those that can hold the operand, and those that its variable names.
static void fit_registers(AsmOperand *operand) {
    const IrAsmOperand *source = operand->source;
    operand->is_pair = source->type == IR_I128 &&
                       (operand->registers == register_letters['A'] ||
                        (operand->registers == ASM_ASSIGNABLE && !operand->allows_memory));
    if (operand->registers != 0 && set_called(source->register_name) != 0) {
        operand->registers = set_called(source->register_name);
        operand->allows_memory = false;
        operand->place.kind = X86_ABSENT;
    }
    if (source->type == IR_VOID || source->type == IR_F80 || operand->is_pair)
        operand->registers = 0;
    else if (size_of(source->type) > 8 ||
             (!ir_is_integer(source->type) && operand->registers & VECTOR_REGISTERS))
        operand->registers &= VECTOR_REGISTERS;
    if (source->type < IR_F32 || source->type > IR_F80)
        operand->x87 = X86_NO_REGISTER;
}

static bool is_possible(const AsmOperand *operand) {
    return operand->registers != 0 || operand->allows_memory ||
           operand->place.kind == X86_IMMEDIATE || operand->tie >= 0 || operand->is_pair ||
           operand->x87 != X86_NO_REGISTER;
}

// Takes the first alternative that every operand can meet.
static bool read_constraints(Asm *assembly) {
    const IrAsm *statement = assembly->statement;
    unsigned alternatives = 1;
    for (size_t i = 0;
         statement->operand_count != 0 && i < statement->operands[0].constraint.length; i++)
        alternatives += statement->operands[0].constraint.text[i] == ',';
    for (unsigned alternative = 0; alternative < alternatives; alternative++) {
        bool fits = true;
        for (uint32_t i = 0; i < statement->operand_count; i++) {
            AsmOperand *operand = &assembly->operands[i];
            bool is_output = i < statement->output_count;
            *operand = (AsmOperand){.source = &statement->operands[i],
                                    .x87 = X86_NO_REGISTER,
                                    .tie = -1,
                                    .condition = -1,
                                    .is_read = !is_output,
                                    .is_written = is_output};
            if (!read_constraint(assembly, operand, alternative))
                return false;
            fit_registers(operand);
            fits &= is_possible(operand);
            if (operand->tie >= 0)
                assembly->operands[operand->tie].is_matched = true;
        }
        if (fits)
            return true;
    }
    return asm_error(assembly, "impossible constraint in 'asm'");
}

bool asm_spares_frame_pointer(Asm *assembly) {
    return !(assembly->clobbered & ONLY(X86_RBP)) ||
           asm_error(assembly, "the frame pointer cannot be clobbered in 'asm'");
}

bool asm_read(Asm *assembly) {
    if (assembly->statement->operand_count > MOST_ASM_OPERANDS)
        return asm_error(assembly, "more than %d operands in 'asm'", MOST_ASM_OPERANDS);
    return read_clobbers(assembly) && read_constraints(assembly);
}
