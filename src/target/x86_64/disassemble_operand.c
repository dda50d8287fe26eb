// An instruction's operands as GNU's disassembler writes them, in AT&T and in Intel syntax.
#include "target/x86_64/disassemble.h"

#include <stdio.h>

enum { SIB_BASE_STACK = 4 };

void x86_write_hex(Disassembly *line, uint64_t value) {
    unsigned digits = (unsigned)(67 - __builtin_clzll(value | 1)) / 4;
    char *out = mempcpy(line->out, "0x", 2);
    line->out = out + digits;
    for (; digits--; value >>= 4)
        out[digits] = "0123456789abcdef"[value & 15];
}

static void write_displacement(Disassembly *line, int64_t value) {
    if (value < 0)
        write_char(line, '-');
    x86_write_hex(line, value < 0 ? -(uint64_t)value : (uint64_t)value);
}

static void write_register(Disassembly *line, ZydisRegister reg) {
    const Word *word = &line->decoder->registers[reg];
    memcpy(line->out, word, sizeof *word);
    line->out += word->length;
}

static uint64_t low_bits(uint64_t value, unsigned bits) {
    return bits < 64 ? value & ((UINT64_C(1) << bits) - 1) : value;
}

static void write_immediate(Disassembly *line, const ZydisDecodedOperand *operand) {
    if (operand->imm.is_relative) {
        line->result->reference = REFERS_TO_CODE;
        line->result->target = line->end + operand->imm.value.u;
    } else if (operand->encoding == ZYDIS_OPERAND_ENCODING_NONE) {
        write_char(line, '1');
    } else {
        if (!line->decoder->is_intel)
            write_char(line, '$');
        x86_write_hex(line, low_bits(operand->imm.value.u, line->instruction.operand_width));
    }
}

// Only fs and gs have an effect in 64-bit code, but string instructions name their segments.
static bool write_segment(Disassembly *line, const ZydisDecodedOperandMem *memory) {
    if (memory->segment < ZYDIS_REGISTER_FS && line->style != STYLE_STRING)
        return false;
    write_register(line, memory->segment);
    write_char(line, ':');
    return true;
}

// Whether a SIB byte that names no index is shown to have the index "riz", since it is needless.
static bool has_zero_index(const Disassembly *line, const ZydisDecodedOperandMem *memory) {
    const ZydisDecodedInstruction *instruction = &line->instruction;
    return !memory->index && (instruction->attributes & ZYDIS_ATTRIB_HAS_SIB) &&
           (instruction->raw.sib.scale != 0 ||
            (memory->base ? instruction->raw.sib.base != SIB_BASE_STACK
                          : instruction->address_width == 32));
}

static void write_index(Disassembly *line, const ZydisDecodedOperandMem *memory) {
    bool is_intel = line->decoder->is_intel;
    if (memory->index)
        write_register(line, memory->index);
    else
        write_text(line, &(line->instruction.address_width == 32 ? "%eiz" : "%riz")[is_intel]);
    write_char(line, is_intel ? '*' : ',');
    write_char(line, (char)('0' + (1 << line->instruction.raw.sib.scale)));
}

static bool is_relative(const ZydisDecodedOperandMem *memory) {
    return memory->base == ZYDIS_REGISTER_RIP || memory->base == ZYDIS_REGISTER_EIP;
}

static void write_att_memory(Disassembly *line, const ZydisDecodedOperandMem *memory) {
    bool has_index = memory->index || has_zero_index(line, memory);
    write_segment(line, memory);
    if (!memory->base && !has_index) {
        x86_write_hex(line, (uint64_t)memory->disp.value);
        return;
    }
    if (memory->disp.has_displacement)
        write_displacement(line, memory->disp.value);
    write_char(line, '(');
    if (memory->base)
        write_register(line, memory->base);
    if (has_index) {
        write_char(line, ',');
        write_index(line, memory);
    }
    write_char(line, ')');
}

static unsigned broadcast_count(const Disassembly *line) {
    static const uint8_t counts[ZYDIS_BROADCAST_MODE_MAX_VALUE + 1] = {
        [ZYDIS_BROADCAST_MODE_1_TO_2] = 2, 4, 8, 16, 32, 64};
    const ZydisDecodedInstructionAvx *avx = &line->instruction.avx;
    return avx->broadcast.is_static ? 0 : counts[avx->broadcast.mode];
}

static void write_intel_size(Disassembly *line, const ZydisDecodedOperand *operand) {
    static const char *const names[] = {
        [1] = "BYTE",   [2] = "WORD",     [4] = "DWORD",    [6] = "FWORD",   [8] = "QWORD",
        [10] = "TBYTE", [16] = "XMMWORD", [32] = "YMMWORD", [64] = "ZMMWORD"};
    const ZydisDecodedInstruction *instruction = &line->instruction;
    unsigned size = operand->size / 8;
    if (instruction->meta.category == ZYDIS_CATEGORY_PREFETCH ||
        instruction->meta.category == ZYDIS_CATEGORY_PREFETCHWT1 || line->style == STYLE_CACHE_LINE)
        size = 1;
    if (operand->mem.type == ZYDIS_MEMOP_TYPE_AGEN || line->style == STYLE_UNSIZED ||
        size >= COUNT_OF(names) || !names[size] ||
        (operand->encoding != ZYDIS_OPERAND_ENCODING_MODRM_RM && line->style != STYLE_STRING))
        return;
    write_text(line, instruction->mnemonic == ZYDIS_MNEMONIC_CMPXCHG16B ? "OWORD" : names[size]);
    write_text(line, broadcast_count(line) ? " BCST " : " PTR ");
}

static void write_intel_memory(Disassembly *line, const ZydisDecodedOperandMem *memory) {
    bool has_index = memory->index || has_zero_index(line, memory);
    bool has_segment = write_segment(line, memory);
    if (!memory->base && !has_index) {
        write_text(line, has_segment ? "" : "ds:");
        x86_write_hex(line, (uint64_t)memory->disp.value);
        return;
    }
    write_char(line, '[');
    if (memory->base)
        write_register(line, memory->base);
    if (has_index) {
        write_text(line, memory->base ? "+" : "");
        write_index(line, memory);
    }
    if (memory->disp.has_displacement && memory->disp.value < 0 && !is_relative(memory)) {
        write_displacement(line, memory->disp.value);
    } else if (memory->disp.has_displacement) {
        write_char(line, '+');
        x86_write_hex(line, (uint64_t)memory->disp.value);
    }
    write_char(line, ']');
}

static void write_memory(Disassembly *line, const ZydisDecodedOperand *operand) {
    const ZydisDecodedOperandMem *memory = &operand->mem;
    if (is_relative(memory)) {
        DecodedInstruction *result = line->result;
        bool is_call = line->instruction.mnemonic == ZYDIS_MNEMONIC_CALL;
        result->reference = REFERS_TO_DATA;
        result->target = line->end + (uint64_t)memory->disp.value;
        if (is_call || line->instruction.mnemonic == ZYDIS_MNEMONIC_JMP)
            result->jump = (SlotJump){result->size, is_call, result->target};
    }
    if (line->decoder->is_intel) {
        write_intel_size(line, operand);
        write_intel_memory(line, memory);
    } else {
        write_att_memory(line, memory);
    }
    unsigned count = broadcast_count(line);
    if (count && (!line->decoder->is_intel || hides_vector_size(line)))
        line->out += sprintf(line->out, "{1to%u}", count);
}

static void write_register_operand(Disassembly *line, const ZydisDecodedOperand *operand) {
    bool is_implied = operand->encoding == ZYDIS_OPERAND_ENCODING_NONE;
    if (is_implied && operand->reg.value == ZYDIS_REGISTER_ST0)
        write_text(line, line->decoder->is_intel ? "st" : "%st");
    else if (is_implied && operand->reg.value == ZYDIS_REGISTER_DX && !line->decoder->is_intel)
        write_text(line, "(%dx)");
    else
        write_register(line, operand->reg.value);
}

static void write_mask(Disassembly *line) {
    const ZydisDecodedInstruction *instruction = &line->instruction;
    if (instruction->raw.evex.aaa) {
        write_char(line, '{');
        write_register(line, instruction->avx.mask.reg);
        write_char(line, '}');
    }
    if (instruction->raw.evex.z)
        write_text(line, "{z}");
}

// Returns the operand that rounding stands beside, which is the last vector, and sets `*text`.
static const ZydisDecodedOperand *find_rounding(const Disassembly *line, const char **text) {
    static const char *const names[] = {"{sae}", "{rn-sae}", "{rd-sae}", "{ru-sae}", "{rz-sae}"};
    const ZydisDecodedInstructionAvx *avx = &line->instruction.avx;
    *text = names[avx->rounding.mode];
    for (unsigned i = avx->has_sae || avx->rounding.mode ? line->count : 0; i--;) {
        const ZydisDecodedOperand *operand = line->operands[i];
        if (line->decoder->is_intel
                ? operand->type == ZYDIS_OPERAND_TYPE_REGISTER
                : is_register_in(operand, ZYDIS_REGISTER_XMM0, ZYDIS_REGISTER_ZMM31))
            return operand;
    }
    return NULL;
}

void x86_write_operands(Disassembly *line) {
    const ZydisDecodedInstruction *instruction = &line->instruction;
    bool is_intel = line->decoder->is_intel;
    bool is_evex = instruction->encoding == ZYDIS_INSTRUCTION_ENCODING_EVEX;
    const char *rounding = NULL;
    const ZydisDecodedOperand *rounded = is_evex ? find_rounding(line, &rounding) : NULL;
    if (!is_intel && instruction->meta.branch_type != ZYDIS_BRANCH_TYPE_NONE &&
        line->operands[0]->type != ZYDIS_OPERAND_TYPE_IMMEDIATE)
        write_char(line, '*');
    for (unsigned i = 0; i < line->count; i++) {
        const ZydisDecodedOperand *operand = line->operands[is_intel ? i : line->count - 1 - i];
        if (i != 0)
            write_char(line, ',');
        if (rounded && operand == rounded && !is_intel) {
            write_text(line, rounding);
            write_char(line, ',');
        }
        if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER)
            write_register_operand(line, operand);
        else if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY)
            write_memory(line, operand);
        else
            write_immediate(line, operand);
        if (is_evex && operand == line->operands[0])
            write_mask(line);
        if (rounded && operand == rounded && is_intel)
            write_text(line, rounding);
    }
}
