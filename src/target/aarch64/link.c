// AArch64 for the linker: its relocation types, the fields that they fill, and its PLT.
#include "target/aarch64/link.h"

#include "base/fail.h"

static const RelocationType relocation_types[] = {
#define DATA(name, ...) [R_AARCH64_##name] = DATA_TYPE(__VA_ARGS__),
#define CODE(name, ...) [R_AARCH64_##name] = CODE_TYPE(__VA_ARGS__),
#define LOADER(name)
#include "target/aarch64/relocations.def"
#undef DATA
#undef CODE
#undef LOADER
};

static const char *relocation_name(uint32_t type) {
    switch (type) {
#define LOADER(name)                                                                               \
    case R_AARCH64_##name:                                                                         \
        return "R_AARCH64_" #name;
#define DATA(name, ...)                                                                            \
    case R_AARCH64_##name:                                                                         \
        return "R_AARCH64_" #name;
#define CODE DATA
#include "target/aarch64/relocations.def"
    default:
        return NULL;
    }
}

static uint32_t with_bits(uint32_t word, unsigned position, unsigned count, uint64_t value) {
    uint32_t mask = ((1U << count) - 1) << position;
    return (word & ~mask) | ((uint32_t)value << position & mask);
}

uint32_t a64_with_field(uint32_t word, unsigned form, uint64_t value) {
    enum { MOVN = 0, MOVZ = 2 };
    bool is_negative = (int64_t)value < 0;
    switch (form) {
    case FORM_ADR:
        return with_bits(with_bits(word, 29, 2, value), 5, 19, value >> 2);
    case FORM_ADD:
    case FORM_LOAD:
        return with_bits(word, 10, 12, value);
    case FORM_MOVE:
        return with_bits(word, 5, 16, value);
    case FORM_SIGNED_MOVE:
        return with_bits(with_bits(word, 29, 2, is_negative ? MOVN : MOVZ), 5, 16,
                         is_negative ? ~value : value);
    case FORM_OFFSET14:
        return with_bits(word, 5, 14, value);
    case FORM_OFFSET19:
        return with_bits(word, 5, 19, value);
    case FORM_OFFSET26:
        return with_bits(word, 0, 26, value);
    default:
        return word;
    }
}

static bool fill_instruction(char *field, const RelocationType *type, uint64_t value) {
    ElfWord *word = (ElfWord *)field;
    *word = a64_with_field(*word, type->form, (uint64_t)((int64_t)value >> type->shift));
    bool is_scaled = type->form == FORM_LOAD || type->form >= FORM_OFFSET14;
    return !is_scaled || (value & ((1U << type->shift) - 1)) == 0;
}

uint32_t a64_page_word(unsigned number, uint64_t place, uint64_t destination) {
    return a64_with_field(A64_ADRP | number, FORM_ADR,
                          destination / RELOCATION_PAGE - place / RELOCATION_PAGE);
}

static void fill_code(char *out, size_t size) {
    enum { LONGEST_JUMP = 1 << 26 };
    out += size % INSTRUCTION_BYTES;
    size -= size % INSTRUCTION_BYTES;
    for (size_t step; size > MOST_NO_OP_BYTES; out += step, size -= step) {
        step = MIN(size, LONGEST_JUMP);
        *(ElfWord *)out = a64_with_field(A64_B, FORM_OFFSET26, step / INSTRUCTION_BYTES);
    }
    for (; size >= INSTRUCTION_BYTES; size -= INSTRUCTION_BYTES)
        *(ElfWord *)(out + size - INSTRUCTION_BYTES) = A64_NOP;
}

// The PLT

enum { PLT_HEADER = 32, PLT_ENTRY = 16, HARDENED_PLT_ENTRY = 24 };

// Fills `size` bytes with a jump through `slot`, whose address the dynamic linker finds in x16.
static void write_jump(char *out, size_t size, uint64_t place, uint64_t slot, bool is_signed) {
    uint64_t offset = slot % RELOCATION_PAGE;
    if ((slot - place + ((uint64_t)1 << 32) - RELOCATION_PAGE) >> 33 != 0)
        fail("the PLT cannot reach the GOT, which is more than 4 GB away");
    ElfWord *word = (ElfWord *)out;
    fill_code(out, size);
    *word++ = a64_page_word(A64_X16, place, slot);
    *word++ = a64_with_field(a64_dn(WORD_LOAD_X, A64_X17, A64_X16), FORM_LOAD, offset / 8);
    *word++ = a64_with_field(WORD_ADD_X16, FORM_ADD, offset);
    if (is_signed)
        *word++ = WORD_AUTIA1716;
    *word = a64_dn(A64_BR, 0, A64_X17);
}

static void write_header_after(size_t skipped, char *out, uint64_t plt, uint64_t got) {
    *(ElfWord *)(out + skipped) =
        a64_pair(a64_dnma(A64_STP_X, A64_X16, A64_SP, 0, A64_LR), A64_PAIR_PRE_INDEX, -16);
    skipped += INSTRUCTION_BYTES;
    write_jump(out + skipped, PLT_HEADER - skipped, plt + skipped, got + 16, false);
}

static void write_plain_header(char *out, uint64_t plt, uint64_t got) {
    write_header_after(0, out, plt, got);
}

static void write_marked_header(char *out, uint64_t plt, uint64_t got) {
    *(ElfWord *)out = A64_BTI_C;
    write_header_after(INSTRUCTION_BYTES, out, plt, got);
}

static void write_entry(unsigned hardening, char *out, uint64_t entry, uint64_t slot) {
    size_t skipped = hardening & PLT_MARKED ? INSTRUCTION_BYTES : 0;
    *(ElfWord *)out = A64_BTI_C;
    write_jump(out + skipped, (hardening ? HARDENED_PLT_ENTRY : PLT_ENTRY) - skipped,
               entry + skipped, slot, hardening & PLT_SIGNED);
}

// The dynamic linker tells an entry by its slot, so each starts out leading to the header.
#define PLT_FORM(name, hardening, header, ...)                                                     \
    static uint64_t name##_entry(char *out, uint64_t entry, uint64_t slot, uint64_t plt,           \
                                 uint32_t index) {                                                 \
        (void)index;                                                                               \
        write_entry(hardening, out, entry, slot);                                                  \
        return plt;                                                                                \
    }                                                                                              \
    static const PltForm name = {PLT_HEADER, (hardening) ? HARDENED_PLT_ENTRY : PLT_ENTRY, header, \
                                 name##_entry, .tags = {__VA_ARGS__}}

PLT_FORM(plain_plt, 0, write_plain_header, 0);
PLT_FORM(marked_plt, PLT_MARKED, write_marked_header, DT_AARCH64_BTI_PLT);
PLT_FORM(signed_plt, PLT_SIGNED, write_plain_header, DT_AARCH64_PAC_PLT);
PLT_FORM(marked_signed_plt, PLT_MARKED | PLT_SIGNED, write_marked_header, DT_AARCH64_BTI_PLT,
         DT_AARCH64_PAC_PLT);

static const PropertyRange property_ranges[] = {
    {GNU_PROPERTY_AARCH64_FEATURE_1_AND, GNU_PROPERTY_AARCH64_FEATURE_1_AND, PROPERTY_AND},
    {0},
};

static const PropertyKeyword property_keywords[] = {
    {"force-bti", GNU_PROPERTY_AARCH64_FEATURE_1_AND, GNU_PROPERTY_AARCH64_FEATURE_1_BTI,
     "claim that branch targets are marked, and warn of objects that do not", .is_checked = true},
    {"pac-plt", .help = "have the PLT authenticate the addresses in its slots", .plt = PLT_SIGNED},
    {0},
};

// The variables follow a control block of two words, which the thread pointer points at.
static uint64_t thread_pointer(const Elf64_Phdr *segment) {
    return segment->p_vaddr - MAX(segment->p_align, 16);
}

const LinkTarget a64_link_target = {
    .name = "AArch64",
    .system = &machine_aarch64,
    .other_emulation = "aarch64elf",
    .format = "elf64-littleaarch64",
    .architecture = "aarch64",
    .machine = EM_AARCH64,
    .page_size = 65536,
    .common_page_size = 4096,
    .fixed_base = 0x400000,
    .unwind_section_type = SHT_PROGBITS,
    .large_common_index = SHN_UNDEF,
    .markers = "xd",
    .fill_code = fill_code,
    .relocation_types = relocation_types,
    .relocation_type_count = COUNT_OF(relocation_types),
    .relocation_name = relocation_name,
    .dynamic_types =
        {
            [DYNAMIC_RELATIVE] = R_AARCH64_RELATIVE,
            [DYNAMIC_ADDRESS] = R_AARCH64_ABS64,
            [DYNAMIC_GOT_ENTRY] = R_AARCH64_GLOB_DAT,
            [DYNAMIC_PLT_ENTRY] = R_AARCH64_JUMP_SLOT,
            [DYNAMIC_INDIRECT] = R_AARCH64_IRELATIVE,
            [DYNAMIC_COPY] = R_AARCH64_COPY,
            [DYNAMIC_TLS_MODULE] = R_AARCH64_TLS_DTPMOD64,
            [DYNAMIC_MODULE_OFFSET] = R_AARCH64_TLS_DTPREL64,
            [DYNAMIC_THREAD_OFFSET] = R_AARCH64_TLS_TPREL64,
            [DYNAMIC_TLS_DESCRIPTOR] = R_AARCH64_TLSDESC,
        },
    .fill_instruction = fill_instruction,
    .short_branches = &a64_short_branches,
    .got_starts_at_entries = true,
    .plt_forms = {&plain_plt, &marked_plt, &signed_plt, &marked_signed_plt},
    .eager_mark = STO_AARCH64_VARIANT_PCS,
    .eager_tag = DT_AARCH64_VARIANT_PCS,
    .property_ranges = property_ranges,
    .property_keywords = property_keywords,
    .report_keyword = "bti-report",
    .protections_property = GNU_PROPERTY_AARCH64_FEATURE_1_AND,
    .branch_protection = GNU_PROPERTY_AARCH64_FEATURE_1_BTI,
    .thread_pointer = thread_pointer,
    .tls_sequence_length = a64_tls_sequence_length,
    .rewrite_tls = a64_rewrite_tls,
};
