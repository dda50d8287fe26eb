// The constraints and clobbers of an asm statement: what each operand may be.
#include "codegen/asm/asm.h"

#include <ctype.h>

// The letters for floating constants are known, and match nothing: no instruction can hold one.
static const AsmConstraint common_constraints[] = {
    {"i", ASM_ANY_NUMBER, .takes_symbol = true},
    {"n", ASM_ANY_NUMBER},
    {"s", ASM_ANY_NUMBER, .takes_symbol = true},
    {"m", .is_memory = true},
    {"o", .is_memory = true},
    {"V", .is_memory = true},
    {"<", .is_memory = true},
    {">", .is_memory = true},
    {.name = "E"},
    {.name = "F"},
    {0},
};

static RegisterSet set_called(const AsmSyntax *syntax, Str name) {
    return name.length == 0 ? 0 : syntax->register_called(name).registers;
}

// Those that a constraint may leave no choice but to take.
static RegisterSet registers_demanded(const AsmSyntax *syntax, Str constraint) {
    enum { FEW_CHOICES = 4 };
    RegisterSet demanded = 0;
    for (const AsmConstraint *row = syntax->constraints; row->name; row++)
        if (__builtin_popcountll(row->registers) <= FEW_CHOICES &&
            memmem(constraint.text, constraint.length, row->name, strlen(row->name)))
            demanded |= row->registers;
    return demanded;
}

// The preserved registers of one kind, if the others may not be enough for a statement.
static RegisterSet overflow_of(const AsmSyntax *syntax, const IrAsm *statement, RegisterSet kind,
                               RegisterSet clobbered) {
    int demand = (int)statement->operand_count + __builtin_popcountll(clobbered & kind);
    return demand >= __builtin_popcountll(kind & ~syntax->preserved) ? kind : 0;
}

RegisterSet asm_preserved_registers(const AsmSyntax *syntax, const IrFunction *function) {
    RegisterSet needed = 0;
    for (uint32_t i = 0; i < function->asms.count; i++) {
        const IrAsm *statement = &function->asms.items[i];
        RegisterSet clobbered = 0;
        for (uint32_t j = 0; j < statement->clobber_count; j++)
            clobbered |= set_called(syntax, statement->clobbers[j]);
        for (uint32_t j = 0; j < statement->operand_count; j++)
            needed |= set_called(syntax, statement->operands[j].register_name) |
                      registers_demanded(syntax, statement->operands[j].constraint);
        needed |= clobbered | overflow_of(syntax, statement, syntax->general, clobbered) |
                  overflow_of(syntax, statement, syntax->vector, clobbered);
    }
    return needed & syntax->preserved;
}

static bool read_clobbers(Asm *assembly) {
    const IrAsm *statement = assembly->statement;
    for (uint32_t i = 0; i < statement->clobber_count; i++) {
        Str name = statement->clobbers[i];
        if (str_equal(name, STR("memory")) || str_equal(name, STR("cc")))
            continue;
        AsmRegister named = assembly->syntax->register_called(name);
        if (!named.is_known)
            return asm_error(assembly, "unknown register name '%.*s' in 'asm'", STR_ARGS(name));
        assembly->clobbered |= named.registers;
        assembly->clobbered_levels |= named.levels;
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
static AsmPlace constant_of(const IrInstruction *code, const IrAsmOperand *source) {
    AsmPlace constant = {.kind = source->is_address ? ASM_NOWHERE : ASM_IMMEDIATE};
    if (!code)
        return constant;
    const IrInstruction *instruction = asm_base_of(code, source->value, &constant.value);
    if (instruction->operation == IR_CONSTANT)
        constant.value += ir_constant_bits(instruction);
    else if (instruction->operation == IR_SYMBOL_ADDRESS)
        constant.symbol = instruction->a;
    else
        constant.kind = ASM_NOWHERE;
    return constant;
}

static void try_immediate(Asm *assembly, AsmOperand *operand, const AsmConstraint *row) {
    AsmPlace constant = constant_of(assembly->code, operand->source);
    IrType type = operand->source->type;
    int64_t number = constant.value;
    if (row->lowest >= 0 && type >= IR_I8 && type < IR_I64)
        number = (int64_t)ir_without_sign(type, number);
    bool fits = row->takes_number && number >= row->lowest && number <= row->highest &&
                (!row->suits || row->suits(number));
    // An operand that may be anything is a symbol only if that has a fixed address.
    if (constant.symbol != 0)
        fits = row->takes_symbol && (!row->is_memory || assembly->dialect->pic == PIC_NONE);
    if (constant.kind == ASM_IMMEDIATE && !operand->is_written && (fits || !assembly->code))
        operand->place = constant;
}

static bool read_flag_output(Asm *assembly, AsmOperand *operand, Str name) {
    operand->condition = assembly->syntax->condition_called(name);
    operand->registers = assembly->syntax->general;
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

// Applies the rows whose name `text` starts with. Returns its length, or 0 if there are none.
static size_t apply_rows(Asm *assembly, AsmOperand *operand, const AsmConstraint *rows, Str text) {
    size_t length = 0;
    for (const AsmConstraint *row = rows; row->name; row++) {
        if (row->name[0] != text.text[0] || !str_starts_with(text, str_from(row->name)))
            continue;
        length = strlen(row->name);
        operand->registers |= row->registers;
        operand->allows_memory |= row->is_memory;
        if (row->level != NOT_STACKED)
            operand->level = row->level;
        if (row->takes_number || row->takes_symbol)
            try_immediate(assembly, operand, row);
    }
    return length;
}

// Leaves `*cursor` at the last letter of the name.
static bool read_name(Asm *assembly, AsmOperand *operand, const char **cursor, const char *end) {
    Str rest = {*cursor, end - *cursor};
    operand->is_early |= **cursor == '&';
    if (strchr("=+&%?!*^$ \t", **cursor))
        return true;
    size_t length = apply_rows(assembly, operand, assembly->syntax->constraints, rest);
    if (length == 0)
        length = apply_rows(assembly, operand, common_constraints, rest);
    if (length == 0)
        return asm_error(assembly, "the 'asm' constraint '%c' is not supported", **cursor);
    *cursor += length - 1;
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
        if (!(isdigit((unsigned char)*cursor) || *cursor == '['
                  ? read_tie(assembly, operand, &cursor, end)
                  : read_name(assembly, operand, &cursor, end)))
            return false;
    }
    return true;
}

// Narrows the registers to those that can hold the operand, and those that its variable names.
static void fit_registers(const AsmSyntax *syntax, AsmOperand *operand) {
    const IrAsmOperand *source = operand->source;
    RegisterSet pairs = syntax->pair_starts | syntax->pair_starts << syntax->pair_distance;
    RegisterSet named = set_called(syntax, source->register_name);
    operand->is_pair = source->type == IR_I128 &&
                       (operand->registers == pairs ||
                        (operand->registers == syntax->general && !operand->allows_memory));
    if (operand->registers != 0 && named != 0) {
        operand->registers = named;
        operand->allows_memory = false;
        operand->place.kind = ASM_NOWHERE;
    }
    if (source->type == IR_VOID || source->type == IR_F80 || operand->is_pair)
        operand->registers = 0;
    else if (size_of(source->type) > 8 ||
             (!ir_is_integer(source->type) && operand->registers & syntax->vector))
        operand->registers &= syntax->vector;
    if (source->type < IR_F32 || source->type > IR_F80)
        operand->level = NOT_STACKED;
}

static bool is_possible(const AsmOperand *operand) {
    return operand->registers != 0 || operand->allows_memory ||
           operand->place.kind == ASM_IMMEDIATE || operand->tie >= 0 || operand->is_pair ||
           operand->level != NOT_STACKED;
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

                                    .tie = -1,
                                    .condition = -1,
                                    .is_read = !is_output,
                                    .is_written = is_output};
            if (!read_constraint(assembly, operand, alternative))
                return false;
            fit_registers(assembly->syntax, operand);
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
    return !(assembly->clobbered & register_bit(assembly->syntax->frame_pointer)) ||
           asm_error(assembly, "the frame pointer cannot be clobbered in 'asm'");
}

bool asm_read(Asm *assembly) {
    if (assembly->statement->operand_count > MOST_ASM_OPERANDS)
        return asm_error(assembly, "more than %d operands in 'asm'", MOST_ASM_OPERANDS);
    return read_clobbers(assembly) && read_constraints(assembly);
}

bool codegen_is_register(const Target *target, Str name) {
    return target->asm_syntax->register_called(name).can_hold_variable;
}
