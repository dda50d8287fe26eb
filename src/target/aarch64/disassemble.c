// AArch64's instructions for the object tools. The text comes from the assembler's own table.
#include "inspect/disassembler.h"
#include "target/aarch64/link.h"

struct Decoder {
    Buffer *text, *remark;
};

static Decoder *create(Arena *arena, unsigned syntax) {
    (void)syntax;
    Decoder *decoder = NEW(arena, Decoder);
    *decoder = (Decoder){NEW(arena, Buffer), NEW(arena, Buffer)};
    decoder->text->arena = decoder->remark->arena = arena;
    return decoder;
}

static unsigned register_at(uint32_t word, unsigned field) {
    return word >> field & REGISTER_MASK;
}

// Recognises "adrp", "ldr" from that page, and "br" or "blr" to what was loaded. In a PLT, "bti"
// may come first, and "add" and "autia1716" before the branch.
static SlotJump find_slot_jump(Str code, uint64_t address) {
    size_t at = word_at(code, 0) == A64_BTI_C ? INSTRUCTION_BYTES : 0;
    uint32_t page = word_at(code, at), load = word_at(code, at + 4);
    if (!is_adrp(page) || (load & 0xffc00000) != WORD_LOAD_X ||
        register_at(load, A64_FIELD_N) != register_at(page, A64_FIELD_D))
        return (SlotJump){0};
    uint64_t pages = (uint64_t)((int32_t)(page << 8) >> 13) << 2 | (page >> 29 & 3);
    uint64_t slot = ((address + at) / RELOCATION_PAGE + pages) * RELOCATION_PAGE +
                    (uint64_t)(load >> 10 & 0xfff) * 8;
    at += 8;
    at += (word_at(code, at) & 0xffc003ff) == WORD_ADD_X16 ? INSTRUCTION_BYTES : 0;
    at += word_at(code, at) == WORD_AUTIA1716 ? INSTRUCTION_BYTES : 0;
    uint32_t branch = word_at(code, at) ^ a64_field(register_at(load, A64_FIELD_D), A64_FIELD_N);
    if (branch != A64_BR && branch != A64_BLR)
        return (SlotJump){0};
    return (SlotJump){(uint32_t)at + INSTRUCTION_BYTES, branch == A64_BLR, slot};
}

static bool is_branch(uint32_t word) {
    return (word & 0x1c000000) == A64_B;
}

static void decode(const Decoder *decoder, Str code, uint64_t address, DecodedInstruction *result) {
    Buffer *text = decoder->text, *remark = decoder->remark;
    uint32_t word = word_at(code, 0);
    text->length = remark->length = 0;
    result->size = code.length < INSTRUCTION_BYTES ? 1 : INSTRUCTION_BYTES;
    result->reference = REFERS_TO_NOTHING;
    if (result->size == 1)
        buffer_format(text, ".byte\t0x%02x", (uint8_t)code.text[0]);
    else if (a64_print_word(text, word, address, &result->target, remark))
        result->reference = is_branch(word) ? REFERS_TO_CODE
                            : is_adrp(word) ? REFERS_TO_PAGE
                                            : REFERS_TO_OPERAND;
    result->text_length = (uint32_t)text->length;
    buffer_str(text, buffer_contents(remark));
    assert(text->length <= sizeof result->text);
    result->remark_length = (uint32_t)text->length - result->text_length;
    memcpy(result->text, text->bytes, text->length);
    result->jump = find_slot_jump(code, address);
}

const Disassembler a64_disassembler = {
    .register_pattern = "\\b(?:[xwbhsdqv]\\d\\d?|[xw]zr|w?sp)\\b",
    .bytes_per_line = INSTRUCTION_BYTES,
    .shows_words = true,
    .create = create,
    .decode = decode,
};
