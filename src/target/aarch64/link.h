// What the parts of AArch64's description for the linker share.
#pragma once

#include "link/target.h"
#include "target/aarch64/instruction.h"

// Types that <elf.h> may lack, or has under older names than the tools print.
#ifndef R_AARCH64_PLT32
#define R_AARCH64_PLT32 314
#endif
#ifndef R_AARCH64_GOTPCREL32
#define R_AARCH64_GOTPCREL32 315
#endif
enum {
    R_AARCH64_NULL = 256,
    R_AARCH64_TLS_DTPMOD64 = R_AARCH64_TLS_DTPMOD,
    R_AARCH64_TLS_DTPREL64 = R_AARCH64_TLS_DTPREL,
    R_AARCH64_TLS_TPREL64 = R_AARCH64_TLS_TPREL,
};

// The fields of instructions that relocations fill.
enum {
    FORM_MARK = 1, // none: the relocation only says what the instruction is for
    FORM_ADR,
    FORM_ADD,
    FORM_LOAD,
    FORM_MOVE,
    FORM_SIGNED_MOVE, // becomes movz or movn
    FORM_OFFSET14,
    FORM_OFFSET19,
    FORM_OFFSET26,
};

enum { INSTRUCTION_BYTES = 4, REGISTER_MASK = 31 };

#define WORD_ADD_X16 (A64_ADD_IMMEDIATE | A64_WIDE | A64_X16 << A64_FIELD_N | A64_X16)
#define WORD_LOAD_X (A64_LDR_X | A64_SCALED)
#define WORD_AUTIA1716 0xd503219fU
#define WORD_PACIBSP 0xd503237fU

static inline bool is_adrp(uint32_t word) {
    return (word & 0x9f000000) == A64_ADRP;
}

// Returns the instruction at `offset`, or 0, which is none, if that is outside `code`.
static inline uint32_t word_at(Str code, size_t offset) {
    bool is_inside = offset <= code.length && code.length - offset >= INSTRUCTION_BYTES;
    return is_inside ? *(const ElfWord *)(code.text + offset) : 0;
}

// Returns `word` with `value` in its field of this form; the bits that do not fit are dropped.
uint32_t a64_with_field(uint32_t word, unsigned form, uint64_t value);
// Returns "adrp xNUMBER, destination" for an instruction at `place`.
uint32_t a64_page_word(unsigned number, uint64_t place, uint64_t destination);

unsigned a64_tls_sequence_length(const Site *site);
Elf64_Rela a64_rewrite_tls(const Site *site, char *field, TlsRewrite rewrite);

extern const ShortBranches a64_short_branches;
