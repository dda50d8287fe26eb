// AArch64 instructions going into a stream: as words and fix-ups in an object, or as text.
#include "target/aarch64/fixup.h"
#include "target/aarch64/print.h"

void a64_emit_slowly(Stream *stream, uint32_t word) {
    if (stream->is_text)
        a64_print_line(stream, word, A64_PLAIN, (ObjValue){0});
    else
        append_integer(&stream->section->data, word, sizeof word);
}

void a64_emit_symbol(Stream *stream, uint32_t word, A64Modifier modifier, ObjSymbol symbol,
                     int64_t addend) {
    ObjValue value = {.symbol = symbol, .addend = addend};
    unsigned shift = a64_modifiers[modifier].shift;
    if (UNLIKELY(shift != 0))
        word |= shift == 12 ? A64_TIMES_4096 : a64_half_word(0, shift);
    if (UNLIKELY(stream->is_text)) {
        a64_print_line(stream, word, modifier, value);
        return;
    }
    a64_fixup(stream, A64_FIXUP_FIELD + modifier, value);
    a64_emit(stream, word);
}

void a64_branch(Stream *stream, uint32_t word, ObjSymbol target) {
    bool is_plain = word == A64_B, is_test = (word & 0x7e000000) == A64_TBZ;
    Stretch branch = {.kind = STRETCH_BRANCH,
                      .value.symbol = target,
                      .position = stream->position,
                      .limit = (is_plain  ? 1 << 27
                                : is_test ? 1 << 15
                                          : 1 << 20) -
                               4,
                      .code = is_plain ? 0 : A64_LONG_BRANCH_EXTRA,
                      .uses_plt = true};
    if (UNLIKELY(stream->is_text)) {
        a64_print_branch(stream, word, branch);
        return;
    }
    a64_emit(stream, word);
    object_stretch(stream->object, stream->section, branch);
}

void a64_load_address(Stream *stream, unsigned reg, ObjSymbol symbol) {
    if (UNLIKELY(stream->is_text)) {
        a64_print_address_load(stream, reg, symbol);
        return;
    }
    a64_fixup(stream, A64_FIXUP_ADDRESS, (ObjValue){.symbol = symbol});
    a64_emit(stream, a64_d(A64_ADRP, reg));
    a64_fixup(stream, A64_FIXUP_ADDRESS, (ObjValue){.symbol = symbol});
    a64_emit(stream, a64_dn(A64_ADD_IMMEDIATE | A64_WIDE, reg, reg));
}

void a64_call_tls_descriptor(Stream *stream, ObjSymbol variable, unsigned scratch) {
    a64_emit_symbol(stream, a64_d(A64_ADRP, A64_X0), A64_TLSDESC, variable, 0);
    a64_emit_symbol(stream, a64_dn(A64_LDR_X | A64_SCALED, scratch, A64_X0), A64_TLSDESC_LO12,
                    variable, 0);
    a64_emit_symbol(stream, a64_dn(A64_ADD_IMMEDIATE | A64_WIDE, A64_X0, A64_X0), A64_TLSDESC_LO12,
                    variable, 0);
    if (stream->is_text) {
        buffer_text(&stream->text, "\t.tlsdesccall\t");
        stream_print_symbol(stream, variable);
        buffer_byte(&stream->text, '\n');
    } else {
        a64_mark_for_linker(stream, R_AARCH64_TLSDESC_CALL, (ObjValue){.symbol = variable});
    }
    a64_emit(stream, a64_dn(A64_BLR, 0, scratch));
}

void a64_load_constant(Stream *stream, unsigned reg, uint64_t value, unsigned size) {
    if (LIKELY(value <= UINT16_MAX)) {
        a64_emit(stream, a64_d(A64_MOVZ | a64_half_word((uint16_t)value, 0), reg));
        return;
    }
    uint32_t words[A64_LONGEST_CONSTANT];
    for (unsigned i = 0, count = a64_constant_words(words, value, size); i < count; i++)
        a64_emit(stream, a64_d(words[i], reg));
}

void a64_add_constant(Stream *stream, unsigned d, unsigned n, int64_t value, unsigned scratch) {
    uint64_t amount = value < 0 ? 0 - (uint64_t)value : (uint64_t)value;
    uint32_t bits = A64_WIDE | (value < 0 ? A64_SUBTRACTS : 0);
    if (amount >> 24) {
        a64_load_constant(stream, scratch, amount, 8);
        a64_emit(stream,
                 a64_dnm(A64_ADD_EXTENDED | bits, d, n, scratch) | a64_extended(A64_UXTX, 0));
        return;
    }
    bits |= A64_ADD_IMMEDIATE;
    if (amount >> 12) {
        a64_emit(stream, a64_dn(bits, d, n) | a64_arithmetic_immediate(amount & 0xfff000));
        n = d;
    }
    if (amount & 0xfff || d != n)
        a64_emit(stream, a64_dn(bits, d, n) | a64_arithmetic_immediate(amount & 0xfff));
}
