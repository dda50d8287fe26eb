// An instruction's name as GNU's disassembler spells it, with its suffixes and conditions.
#include "target/x86_64/disassemble.h"

typedef struct {
    const char *names[2]; // in AT&T and in Intel syntax; NULL for Zydis's own
    uint8_t style;
} Spelling;

static const Spelling spellings[ZYDIS_MNEMONIC_MAX_VALUE + 1] = {
#define STYLED(mnemonic, style) [ZYDIS_MNEMONIC_##mnemonic] = {{NULL, NULL}, STYLE_##style},
#define RENAMED(mnemonic, att, intel, style)                                                       \
    [ZYDIS_MNEMONIC_##mnemonic] = {{att, intel}, STYLE_##style},
#include "target/x86_64/disassemble_names.def"
};

static const char *const float_conditions[] = {
    "eq",    "lt",     "le",     "unord",    "neq",    "nlt",    "nle",    "ord",
    "eq_uq", "nge",    "ngt",    "false",    "neq_oq", "ge",     "gt",     "true",
    "eq_os", "lt_oq",  "le_oq",  "unord_s",  "neq_us", "nlt_uq", "nle_uq", "ord_s",
    "eq_us", "nge_uq", "ngt_uq", "false_os", "neq_os", "ge_oq",  "gt_oq",  "true_us"};

// Zydis gives the string instructions movsd and cmpsd the mnemonics of two of SSE's.
static const Spelling *spelling_of(const ZydisDecodedInstruction *instruction) {
    ZydisMnemonic mnemonic = instruction->mnemonic;
    if (UNLIKELY(instruction->meta.category == ZYDIS_CATEGORY_STRINGOP))
        mnemonic = mnemonic == ZYDIS_MNEMONIC_MOVSD   ? ZYDIS_MNEMONIC_MOVSB
                   : mnemonic == ZYDIS_MNEMONIC_CMPSD ? ZYDIS_MNEMONIC_CMPSB
                                                      : mnemonic;
    return &spellings[mnemonic];
}

Style x86_style_of(const ZydisDecodedInstruction *instruction) {
    return spelling_of(instruction)->style;
}

static char size_suffix(unsigned bits) {
    return bits == 8 ? 'b' : bits == 16 ? 'w' : bits == 32 ? 'l' : 'q';
}

static void write_vector_suffix(Disassembly *line) {
    const ZydisDecodedInstruction *instruction = &line->instruction;
    unsigned bits = instruction->avx.vector_length;
    if (instruction->avx.broadcast.mode == ZYDIS_BROADCAST_MODE_INVALID && hides_vector_size(line))
        write_char(line, bits == 128 ? 'x' : bits == 256 ? 'y' : 'z');
}

static void write_att_suffix(Disassembly *line) {
    if (line->style == STYLE_EXTEND && line->operands[1]->size >= line->operands[0]->size &&
        line->instruction.mnemonic == ZYDIS_MNEMONIC_MOVSXD) {
        write_text(line, "xd");
    } else if (line->style == STYLE_EXTEND) {
        write_char(line, size_suffix(line->operands[1]->size));
        write_char(line, size_suffix(line->operands[0]->size));
    }
    if (!line->memory)
        return;
    unsigned bits = line->memory->size;
    switch (line->style) {
    case STYLE_SIZED:
        if (line->operands[0] == line->memory &&
            (line->count == 1 || line->operands[1]->type == ZYDIS_OPERAND_TYPE_IMMEDIATE))
            write_char(line, size_suffix(bits));
        break;
    case STYLE_STRING:
        if (line->count == 2 && (line->operands[0]->type == line->operands[1]->type ||
                                 line->instruction.meta.category == ZYDIS_CATEGORY_IOSTRINGOP))
            write_char(line, size_suffix(bits));
        break;
    case STYLE_BY_MEMORY:
        write_char(line, size_suffix(bits));
        break;
    case STYLE_FLOAT:
    case STYLE_ONE_FLOAT:
        write_char(line, bits == 32 ? 's' : bits == 64 ? 'l' : 't');
        break;
    case STYLE_FLOAT_INTEGER:
        write_text(line, bits == 16 ? "s" : bits == 32 ? "l" : "ll");
        break;
    case STYLE_NARROW:
        write_vector_suffix(line);
        break;
    default:
        break;
    }
}

// Returns the word that stands for the last operand, or NULL if that must be shown as a number.
static const char *condition_of(const Disassembly *line, const char *name) {
    static const char *const halves[] = {"lqlq", "hqlq", "lqhq", "hqhq"};
    uint64_t value = line->operands[line->count - 1]->imm.value.u;
    if (line->style == STYLE_CARRYLESS)
        return value & ~0x11u ? NULL : halves[(value & 1) | value >> 3];
    bool is_integer = name[1] == 'p';
    size_t count = is_integer || name[0] != 'v' ? 8 : COUNT_OF(float_conditions);
    return value >= count || (is_integer && (value & 3) == 3) ? NULL : float_conditions[value];
}

static void write_with_condition(Disassembly *line, const char *name) {
    const char *condition = condition_of(line, name);
    if (condition) {
        bool is_compare = line->style == STYLE_COMPARE;
        size_t stem = (size_t)(strstr(name, is_compare ? "cmp" : "mul") - name) + 3;
        line->out = mempcpy(line->out, name, stem);
        write_text(line, condition);
        name += stem + !is_compare;
        line->count--;
    }
    write_text(line, name);
}

static void write_float_name(Disassembly *line, const char *name) {
    const ZydisDecodedInstruction *instruction = &line->instruction;
    // AT&T syntax has subtraction and division the wrong way round unless they store to the top.
    bool is_crossed = !line->decoder->is_intel && (instruction->opcode | 2) == 0xde &&
                      instruction->raw.modrm.mod == 3 && instruction->raw.modrm.reg >= 4;
    if (is_crossed) {
        line->out = mempcpy(line->out, name, 4);
        write_text(line, name[4] == 'r' ? "" : "r");
        write_text(line, name + 4 + (name[4] == 'r'));
    } else {
        write_char(line, 'f');
        write_text(line, name + 1 + (line->waits && name[1] == 'n' && name[2] != 'o'));
    }
}

// A move with an immediate or an address of 64 bits.
static bool is_wide_move(const ZydisDecodedInstruction *instruction) {
    return instruction->mnemonic == ZYDIS_MNEMONIC_MOV &&
           (instruction->raw.imm[0].size == 64 || instruction->raw.disp.size == 64);
}

void x86_write_mnemonic(Disassembly *line) {
    const ZydisDecodedInstruction *instruction = &line->instruction;
    bool is_intel = line->decoder->is_intel;
    const char *name = spelling_of(instruction)->names[is_intel];
    if (!name)
        name = is_wide_move(instruction) ? "movabs"
                                         : line->decoder->mnemonic_name(instruction->mnemonic);
    bool is_far =
        line->style == STYLE_STACK && instruction->meta.branch_type == ZYDIS_BRANCH_TYPE_FAR;
    if (is_far && !is_intel)
        write_char(line, 'l');
    if (line->style == STYLE_COMPARE || line->style == STYLE_CARRYLESS)
        write_with_condition(line, name);
    else if (name[0] == 'f')
        write_float_name(line, name);
    else
        write_text(line, name);
    if (is_far && is_intel && instruction->mnemonic == ZYDIS_MNEMONIC_RET)
        write_char(line, 'f');
    if (line->style == STYLE_STACK && instruction->operand_width == 16 &&
        !(line->count && line->operands[0]->type == ZYDIS_OPERAND_TYPE_REGISTER) &&
        !(is_intel && line->memory))
        write_char(line, 'w');
    if ((line->style == STYLE_WIDE_SUFFIX || is_far) && instruction->operand_width == 64)
        write_char(line, 'q');
    if (!is_intel)
        write_att_suffix(line);
}
