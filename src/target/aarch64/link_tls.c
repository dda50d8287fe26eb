// Rewriting a program's thread-local accesses to cheaper models. Each instruction is replaced on
// its own, since a compiler may have scheduled others between those of a descriptor's call.
#include "target/aarch64/link.h"

// An instruction, and the type of relocation that completes it.
typedef struct {
    uint32_t word;
    uint32_t type;
} Replacement;

// All of these work on x0, whose number is 0.
// clang-format off
#define MOVE_HIGH (A64_MOVZ | A64_WIDE | 1 << 21)
#define MOVE_LOW (A64_MOVK | A64_WIDE)
#define NOTHING {A64_NOP, R_AARCH64_NONE}
#define OFFSET_HIGH {MOVE_HIGH, R_AARCH64_TLSLE_MOVW_TPREL_G1}
#define OFFSET_LOW {MOVE_LOW, R_AARCH64_TLSLE_MOVW_TPREL_G0_NC}
#define ENTRY_PAGE {A64_ADRP, R_AARCH64_TLSIE_ADR_GOTTPREL_PAGE21}
#define ENTRY_IN_PAGE {WORD_LOAD_X, R_AARCH64_TLSIE_LD64_GOTTPREL_LO12_NC}
#define ENTRY_NEARBY {A64_LDR_LITERAL_X, R_AARCH64_TLSIE_LD_GOTTPREL_PREL19}
#define ENTRY_HIGH {MOVE_HIGH, R_AARCH64_TLSIE_MOVW_GOTTPREL_G1}
#define ENTRY_LOW {MOVE_LOW, R_AARCH64_TLSIE_MOVW_GOTTPREL_G0_NC}
// clang-format on

typedef struct {
    uint32_t type;
    Replacement local_exec, initial_exec;
} Rule;

static const Rule rules[] = {
    {R_AARCH64_TLSDESC_ADR_PAGE21, OFFSET_HIGH, ENTRY_PAGE},
    {R_AARCH64_TLSDESC_LD64_LO12, OFFSET_LOW, ENTRY_IN_PAGE},
    {R_AARCH64_TLSDESC_ADD_LO12, NOTHING, NOTHING},
    {R_AARCH64_TLSDESC_CALL, NOTHING, NOTHING},
    {R_AARCH64_TLSIE_ADR_GOTTPREL_PAGE21, OFFSET_HIGH, ENTRY_PAGE},
    {R_AARCH64_TLSIE_LD64_GOTTPREL_LO12_NC, OFFSET_LOW, ENTRY_IN_PAGE},
    {R_AARCH64_TLSGD_ADR_PAGE21, OFFSET_HIGH, ENTRY_PAGE},
    {R_AARCH64_TLSGD_ADD_LO12_NC, OFFSET_LOW, ENTRY_IN_PAGE},
    // The tiny code model
    {R_AARCH64_TLSDESC_LD_PREL19, OFFSET_HIGH, ENTRY_NEARBY},
    {R_AARCH64_TLSDESC_ADR_PREL21, OFFSET_LOW, NOTHING},
    // The large one
    {R_AARCH64_TLSDESC_OFF_G1, OFFSET_HIGH, ENTRY_HIGH},
    {R_AARCH64_TLSDESC_OFF_G0_NC, OFFSET_LOW, ENTRY_LOW},
    {R_AARCH64_TLSDESC_LDR, NOTHING, {0xf8606800, R_AARCH64_NONE}}, // ldr x0, [GOT, x0]
    {R_AARCH64_TLSDESC_ADD, NOTHING, NOTHING},
};

static const Rule *find_rule(uint32_t type) {
    for (const Rule *rule = rules; rule < rules + COUNT_OF(rules); rule++) {
        if (rule->type == type)
            return rule;
    }
    return NULL;
}

// Whether `start` holds "adrp xN" and "ldr xN, [xN]". Were the registers to differ, or the page to
// serve a second load, two moves could not stand for them.
static bool is_entry_load(Str code, size_t start) {
    uint32_t page = word_at(code, start), number = page & REGISTER_MASK;
    return is_adrp(page) && word_at(code, start + 4) == a64_dn(WORD_LOAD_X, number, number);
}

// Whether `start` holds "adrp x0", "add x0, x0", "bl" and "nop".
static bool is_address_call(Str code, size_t start) {
    return word_at(code, start) == A64_ADRP &&
           word_at(code, start + 4) == (A64_ADD_IMMEDIATE | A64_WIDE) &&
           word_at(code, start + 8) == A64_BL && word_at(code, start + 12) == A64_NOP;
}

unsigned a64_tls_sequence_length(const Site *site) {
    uint32_t type = ELF64_R_TYPE(site->relocation->r_info);
    size_t offset = site->relocation->r_offset;
    switch (type) {
    case R_AARCH64_TLSIE_ADR_GOTTPREL_PAGE21:
        return is_entry_load(site->code, offset);
    case R_AARCH64_TLSIE_LD64_GOTTPREL_LO12_NC:
        return is_entry_load(site->code, offset - 4);
    case R_AARCH64_TLSGD_ADR_PAGE21:
        return is_address_call(site->code, offset);
    case R_AARCH64_TLSGD_ADD_LO12_NC:
        if (!is_address_call(site->code, offset - 4))
            return 0;
        return site->next && site->next->r_offset == offset + 4 ? 2 : 1;
    default:
        return find_rule(type) != NULL;
    }
}

Elf64_Rela a64_rewrite_tls(const Site *site, char *field, TlsRewrite rewrite) {
    Elf64_Rela rest = *site->relocation;
    const Rule *rule = find_rule(ELF64_R_TYPE(rest.r_info));
    Replacement new = rewrite == TLS_TO_LOCAL_EXEC ? rule->local_exec : rule->initial_exec;
    ElfWord *word = (ElfWord *)field;
    if (rule->type == R_AARCH64_TLSIE_ADR_GOTTPREL_PAGE21 ||
        rule->type == R_AARCH64_TLSIE_LD64_GOTTPREL_LO12_NC) {
        new.word |= *word &REGISTER_MASK;
    } else if (rule->type == R_AARCH64_TLSDESC_LDR && rewrite == TLS_TO_INITIAL_EXEC) {
        new.word |= *word &REGISTER_MASK << 5;
    } else if (rule->type == R_AARCH64_TLSGD_ADD_LO12_NC) {
        word[1] = a64_d(A64_MRS | A64_TPIDR_EL0, A64_X0 + 1);
        word[2] = a64_dnm(A64_ADD | A64_WIDE, A64_X0, A64_X0 + 1, A64_X0);
    }
    *word = new.word;
    rest.r_info = new.type;
    return rest;
}
