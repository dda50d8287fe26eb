// The disassembler. Zydis decodes, and is loaded only when there is something to decode; the text
// is written here, because scripts expect GNU's and Zydis's own formatter has another.
#include "target/x86_64/disassemble.h"

#include "base/fail.h"
#include "target/x86_64/numbers.h"

#include <dlfcn.h>
#include <stdio.h>

// The release whose structures the headers describe.
#define ZYDIS_LIBRARY "libZydis.so.4.0"
_Static_assert(ZYDIS_VERSION >> 32 == 0x40000, "ZYDIS_LIBRARY names another release");

enum { MNEMONIC_WIDTH = 6 };

static const char *const prefix_names[UINT8_MAX + 1] = {
    [PREFIX_ES] = "es",
    [PREFIX_CS] = "cs",
    [PREFIX_SS] = "ss",
    [PREFIX_DS] = "ds",
    [REX] = "rex",
    "rex.B",
    "rex.X",
    "rex.XB",
    "rex.R",
    "rex.RB",
    "rex.RX",
    "rex.RXB",
    "rex.W",
    "rex.WB",
    "rex.WX",
    "rex.WXB",
    "rex.WR",
    "rex.WRB",
    "rex.WRX",
    "rex.WRXB",
    [PREFIX_FS] = "fs",
    [PREFIX_GS] = "gs",
    [PREFIX_OPERAND_SIZE] = "data16",
    [PREFIX_ADDRESS_SIZE] = "addr32",
    [PREFIX_LOCK] = "lock",
    [PREFIX_REPNZ] = "repnz",
    [PREFIX_REPZ] = "repz",
};

static void *find_function(void *library, const char *name) {
    void *function = library ? dlsym(library, name) : NULL;
    if (!function)
        fail("cannot load the Zydis disassembler: %s", dlerror());
    return function;
}

#define LOAD(library, name) ((__typeof__(name) *)find_function(library, #name))

enum { SYNTAX_INTEL = 1 };

static Decoder *create(Arena *arena, unsigned syntax) {
    void *library = dlopen(ZYDIS_LIBRARY, RTLD_LAZY);
    Decoder *decoder = NEW(arena, Decoder);
    decoder->is_intel = syntax == SYNTAX_INTEL;
    decoder->decode_instruction = LOAD(library, ZydisDecoderDecodeInstruction);
    decoder->decode_operands = LOAD(library, ZydisDecoderDecodeOperands);
    decoder->mnemonic_name = LOAD(library, ZydisMnemonicGetString);
    LOAD(library, ZydisDecoderInit)
    (&decoder->zydis, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    __typeof__(ZydisRegisterGetString) *name_of = LOAD(library, ZydisRegisterGetString);
    for (ZydisRegister reg = 0; reg <= ZYDIS_REGISTER_MAX_VALUE; reg++) {
        Word *word = &decoder->registers[reg];
        char *out = stpcpy(word->text, decoder->is_intel ? "" : "%");
        if (reg >= ZYDIS_REGISTER_ST0 && reg <= ZYDIS_REGISTER_ST7)
            sprintf(out, "st(%d)", reg - ZYDIS_REGISTER_ST0);
        else if (reg >= ZYDIS_REGISTER_DR0 && reg <= ZYDIS_REGISTER_DR15 && !decoder->is_intel)
            sprintf(out, "db%d", reg - ZYDIS_REGISTER_DR0);
        else
            stpcpy(out, name_of(reg));
        word->length = (uint8_t)strlen(word->text);
    }
    return decoder;
}

static bool is_shown(const Disassembly *line, const ZydisDecodedOperand *operand) {
    const ZydisDecodedInstruction *instruction = &line->instruction;
    if (line->style == STYLE_STRING)
        return operand->type == ZYDIS_OPERAND_TYPE_MEMORY ||
               (operand->id < 2 && operand->type == ZYDIS_OPERAND_TYPE_REGISTER);
    if (operand->encoding == ZYDIS_OPERAND_ENCODING_MASK)
        return false;
    if (instruction->mnemonic == ZYDIS_MNEMONIC_NOP)
        return operand->id == 0;
    if (operand->encoding != ZYDIS_OPERAND_ENCODING_NONE)
        return true;
    if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE) // the 1 of a shift
        return line->decoder->is_intel;
    return !is_register_in(operand, ZYDIS_REGISTER_ST0, ZYDIS_REGISTER_ST0) ||
           (line->style != STYLE_ONE_FLOAT && instruction->raw.modrm.mod == 3);
}

// Zydis gives the part of a register that counts, where GNU names the whole.
static void widen_register(const Disassembly *line, ZydisDecodedOperand *operand) {
    unsigned width = line->instruction.operand_width;
    if (width >= 32 && is_register_in(operand, ZYDIS_REGISTER_AX, ZYDIS_REGISTER_R15W))
        operand->reg.value += ZYDIS_REGISTER_EAX - ZYDIS_REGISTER_AX;
    if (width == 64 && is_register_in(operand, ZYDIS_REGISTER_EAX, ZYDIS_REGISTER_R15D))
        operand->reg.value += ZYDIS_REGISTER_RAX - ZYDIS_REGISTER_EAX;
}

static void swap_operands(Disassembly *line) {
    const ZydisDecodedOperand *first = line->operands[0];
    line->operands[0] = line->operands[1];
    line->operands[1] = first;
}

static void choose_operands(Disassembly *line, const ZydisDecoderContext *context) {
    const ZydisDecodedInstruction *instruction = &line->instruction;
    unsigned count = instruction->operand_count_visible;
    if (line->style == STYLE_STRING)
        count = instruction->mnemonic == ZYDIS_MNEMONIC_XLAT ? 1 : 2;
    else if (line->style == STYLE_BLEND)
        count = 3;
    else if (line->style == STYLE_BARE)
        count = 0;
    if (count)
        line->decoder->decode_operands(&line->decoder->zydis, context, instruction, line->decoded,
                                       (uint8_t)count);
    line->count = 0;
    line->memory = NULL;
    for (const ZydisDecodedOperand *operand = line->decoded; count--; operand++) {
        if (!is_shown(line, operand))
            continue;
        line->operands[line->count++] = operand;
        if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY)
            line->memory = operand;
    }
    if (line->style == STYLE_SAME_ORDER && !line->decoder->is_intel)
        swap_operands(line);
    if (line->style == STYLE_WIDENED)
        widen_register(line, &line->decoded[0]);
    if (instruction->mnemonic == ZYDIS_MNEMONIC_MOV && instruction->opcode == OPCODE_MOV_TO_SEGMENT)
        widen_register(line, &line->decoded[1]);
}

// Whether every bit of the REX prefix shows in the operands.
static bool rex_is_used(const Disassembly *line, uint8_t rex) {
    const ZydisDecodedInstruction *instruction = &line->instruction;
    unsigned used = instruction->attributes & ZYDIS_ATTRIB_HAS_SIB ? REX_X : 0;
    if (instruction->operand_width == 64 &&
        (line->style != STYLE_STACK || instruction->meta.branch_type == ZYDIS_BRANCH_TYPE_FAR) &&
        instruction->meta.category != ZYDIS_CATEGORY_COND_BR)
        used |= REX_W;
    for (unsigned i = 0; i < line->count; i++) {
        const ZydisDecodedOperand *operand = line->operands[i];
        if (rex == REX && is_register_in(operand, ZYDIS_REGISTER_SPL, ZYDIS_REGISTER_DIL))
            return true;
        if (operand->encoding == ZYDIS_OPERAND_ENCODING_MODRM_REG)
            used |= REX_R;
        else if (operand->encoding == ZYDIS_OPERAND_ENCODING_MODRM_RM ||
                 operand->encoding == ZYDIS_OPERAND_ENCODING_OPCODE)
            used |= REX_B;
    }
    return rex != REX && (rex & ~used) == REX;
}

// Returns the word for a prefix, or NULL if the rest of the text shows its effect.
static const char *prefix_word(const Disassembly *line, unsigned index) {
    const ZydisDecodedInstruction *instruction = &line->instruction;
    ZydisInstructionAttributes attributes = instruction->attributes;
    uint8_t prefix = instruction->raw.prefixes[index].value;
    const char *name = prefix_names[prefix];
    if ((prefix & 0xf0) == REX)
        return index + 1 == instruction->raw.prefix_count && rex_is_used(line, prefix) ? NULL
                                                                                       : name;
    if (instruction->raw.prefixes[index].type == ZYDIS_PREFIX_TYPE_MANDATORY &&
        line->style != STYLE_STRING)
        return NULL;
    for (unsigned later = index + 1; later < instruction->raw.prefix_count; later++) {
        if (instruction->raw.prefixes[later].value == prefix)
            return name;
    }
    switch (prefix) {
    case PREFIX_OPERAND_SIZE:
        return instruction->operand_width == 16 ? NULL : name;
    case PREFIX_ADDRESS_SIZE:
        return line->memory || instruction->mnemonic == ZYDIS_MNEMONIC_JECXZ ? NULL : name;
    case PREFIX_FS:
    case PREFIX_GS:
        return line->memory ? NULL : name;
    case PREFIX_DS:
        return attributes & ZYDIS_ATTRIB_HAS_NOTRACK ? "notrack" : name;
    case PREFIX_REPNZ:
        return attributes & ZYDIS_ATTRIB_HAS_BND        ? "bnd"
               : attributes & ZYDIS_ATTRIB_HAS_XACQUIRE ? "xacquire"
                                                        : name;
    case PREFIX_REPZ:
        return attributes & ZYDIS_ATTRIB_HAS_REP        ? "rep"
               : attributes & ZYDIS_ATTRIB_HAS_XRELEASE ? "xrelease"
                                                        : name;
    default:
        return name;
    }
}

static void write_prefixes(Disassembly *line) {
    for (unsigned i = 0; i < line->instruction.raw.prefix_count; i++) {
        const char *word = prefix_word(line, i);
        if (word) {
            write_text(line, word);
            write_char(line, ' ');
        }
    }
}

static void write_instruction(Disassembly *line) {
    const ZydisDecodedInstruction *instruction = &line->instruction;
    write_prefixes(line);
    if (instruction->meta.isa_set == ZYDIS_ISA_SET_AVX_VNNI)
        write_text(line, "{vex} ");
    if (instruction->mnemonic == ZYDIS_MNEMONIC_NOP && instruction->opcode == OPCODE_NOP &&
        instruction->operand_width == 16) {
        write_text(line, line->decoder->is_intel ? "xchg   ax,ax" : "xchg   %ax,%ax");
        return;
    }
    x86_write_mnemonic(line);
    if (line->count == 0)
        return;
    memset(line->out, ' ', MNEMONIC_WIDTH + 1);
    line->out = MAX(line->out, line->result->text + MNEMONIC_WIDTH) + 1;
    x86_write_operands(line);
}

static void write_stray_byte(Disassembly *line, uint8_t byte, bool is_cut_short) {
    if (prefix_names[byte]) {
        write_text(line, prefix_names[byte]);
    } else if (is_cut_short) {
        write_text(line, ".byte ");
        x86_write_hex(line, byte);
    } else {
        write_text(line, "(bad)");
    }
}

static void decode(const Decoder *decoder, Str code, uint64_t address, DecodedInstruction *result) {
    Disassembly line; // too large to clear for each instruction
    line.decoder = decoder;
    line.result = result;
    line.out = result->text;
    const uint8_t *bytes = (const uint8_t *)code.text;
    line.waits = bytes[0] == OPCODE_WAIT && code.length > 2 && (bytes[1] & ~7) == OPCODE_FLOAT;
    result->reference = REFERS_TO_NOTHING;
    result->remark_length = result->jump.size = 0;
    ZydisDecoderContext context;
    ZyanStatus status = decoder->decode_instruction(&decoder->zydis, &context, bytes + line.waits,
                                                    code.length - line.waits, &line.instruction);
    if (ZYAN_SUCCESS(status)) {
        result->size = line.instruction.length + line.waits;
        line.end = address + result->size;
        line.style = x86_style_of(&line.instruction);
        choose_operands(&line, &context);
        write_instruction(&line);
    } else {
        result->size = 1;
        write_stray_byte(&line, bytes[0], status == ZYDIS_STATUS_NO_MORE_DATA);
    }
    result->text_length = (uint32_t)(line.out - result->text);
}

const Disassembler x86_disassembler = {
    .syntaxes = {"att", [SYNTAX_INTEL] = "intel"},
    .register_pattern = "%\\w+",
    .bytes_per_line = 7,
    .plt_entry_size = 16,
    .create = create,
    .decode = decode,
};
