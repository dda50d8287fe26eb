// x86-64 for the linker: its relocation types, its PLT, and the loads from the GOT that it may
// bypass.
#include "target/x86_64/link.h"

enum { SECTION_INDEX_LARGE_COMMON = 0xff02 };

static const RelocationType relocation_types[] = {
#define DATA(name, ...) [R_X86_64_##name] = DATA_TYPE(__VA_ARGS__),
#define LOADER(name)
#include "target/x86_64/relocations.def"
#undef DATA
#undef LOADER
};

static const char *relocation_name(uint32_t type) {
    switch (type) {
#define LOADER(name)                                                                               \
    case R_X86_64_##name:                                                                          \
        return "R_X86_64_" #name;
#define DATA(name, ...)                                                                            \
    case R_X86_64_##name:                                                                          \
        return "R_X86_64_" #name;
#include "target/x86_64/relocations.def"
    default:
        return NULL;
    }
}

static void fill_code(char *out, size_t size) {
    enum { LONGEST_JUMP = 1 << 30 };
    for (size_t step; size > MOST_NO_OP_BYTES; out += step, size -= step) {
        step = MIN(size, LONGEST_JUMP);
        *out = (char)OPCODE_LONG_JUMP;
        put_field(out + 1 + FIELD, step - (1 + FIELD));
    }
    memset(out, OPCODE_NOP, size);
}

static void write_plt_header(char *out, uint64_t plt, uint64_t got) {
    put_code(out, STR("\xff\x35\0\0\0\0"    // push got+8(%rip)
                      "\xff\x25\0\0\0\0"    // jmp *got+16(%rip)
                      "\x0f\x1f\x40\x00")); // nop
    put_field(out + 6, got + 8 - (plt + 6));
    put_field(out + 12, got + 16 - (plt + 12));
}

static uint64_t write_plt_entry(char *out, uint64_t entry, uint64_t slot, uint64_t plt,
                                uint32_t index) {
    put_code(out, STR("\xff\x25\0\0\0\0" // jmp *slot(%rip)
                      "\x68\0\0\0\0"     // push $index
                      "\xe9\0\0\0\0"));  // jmp plt
    put_field(out + 6, slot - (entry + 6));
    put_field(out + 11, index);
    put_field(out + 16, plt - (entry + 16));
    return entry + 6;
}

static void write_plt_jump(char *out, uint64_t entry, uint64_t slot) {
    put_code(out, STR("\xf3\x0f\x1e\xfa"        // endbr64
                      "\xff\x25\0\0\0\0"        // jmp *slot(%rip)
                      "\x66\x0f\x1f\x44\0\0")); // nop
    put_field(out + 10, slot - (entry + 10));
}

static uint64_t write_plt_stub(char *out, uint64_t stub, uint64_t slot, uint64_t plt,
                               uint32_t index) {
    (void)slot;
    put_code(out, STR("\xf3\x0f\x1e\xfa" // endbr64
                      "\x68\0\0\0\0"     // push $index
                      "\xe9\0\0\0\0"     // jmp plt
                      "\x66\x90"));      // nop
    put_field(out + 9, index);
    put_field(out + 14, plt - (stub + 14));
    return stub;
}

static const PltForm plain_plt = {
    16, 16, write_plt_header, write_plt_entry, write_plt_jump, .is_split = false};
static const PltForm marked_plt = {
    16, 16, write_plt_header, write_plt_stub, write_plt_jump, .is_split = true};

static const PropertyRange property_ranges[] = {
    {0xc0000000, 0xc0000000, PROPERTY_OR_IF_ALL}, // the first forms of "ISA used"
    {0xc0000001, 0xc0000001, PROPERTY_OR},        // and of "ISA needed"
    {0xc0000002, 0xc0007fff, PROPERTY_AND},       {0xc0008000, 0xc000ffff, PROPERTY_OR},
    {0xc0010000, 0xc0017fff, PROPERTY_OR_IF_ALL}, {0},
};

#define FEATURE(name)                                                                              \
    .type = GNU_PROPERTY_X86_FEATURE_1_AND, .bits = GNU_PROPERTY_X86_FEATURE_1_##name
#define LEVEL(name) .type = GNU_PROPERTY_X86_ISA_1_NEEDED, .bits = GNU_PROPERTY_X86_ISA_1_##name

static const PropertyKeyword property_keywords[] = {
    {"ibt", FEATURE(IBT), .help = "claim that the code is ready for indirect branch tracking"},
    {"shstk", FEATURE(SHSTK), .help = "claim that it is ready for a shadow stack"},
    {"ibtplt", .help = "make the PLT ready for indirect branch tracking", .plt = PLT_MARKED},
    {"x86-64-baseline", LEVEL(BASELINE), .help = NULL},
    {"x86-64-v2", LEVEL(V2), .help = "refuse to load on a lesser processor; also -v3 and -v4"},
    {"x86-64-v3", LEVEL(V3), .help = NULL},
    {"x86-64-v4", LEVEL(V4), .help = NULL},
    {0},
};

static uint64_t thread_pointer(const Elf64_Phdr *segment) {
    return align_up(segment->p_vaddr + segment->p_memsz, segment->p_align);
}

static bool can_bypass_got(const Site *site) {
    const ElfRelocation *relocation = site->relocation;
    uint32_t type = ELF64_R_TYPE(relocation->r_info);
    if ((type != R_X86_64_GOTPCRELX && type != R_X86_64_REX_GOTPCRELX) ||
        relocation->r_addend != -FIELD || relocation->r_offset < 2)
        return false;
    return (uint8_t)site->code.text[relocation->r_offset - 2] == OPCODE_MOV ||
           (type == R_X86_64_GOTPCRELX &&
            (has_code(site, -2, STR("\xff\x15")) || has_code(site, -2, STR("\xff\x25"))));
}

static void bypass_got(char *field) {
    if ((uint8_t)field[-2] == OPCODE_MOV)
        field[-2] = (char)OPCODE_LEA;
    else if (field[-1] == '\x15')
        put_code(field - 2, STR("\x67\xe8")); // addr32 call
    else
        put_code(field - 2, STR("\x90\xe9")); // nop; jmp
}

const LinkTarget x86_link_target = {
    .name = "x86-64",
    .system = &machine_x86_64,
    .format = "elf64-x86-64",
    .architecture = "i386:x86-64",
    .machine = EM_X86_64,
    .page_size = 4096,
    .common_page_size = 4096,
    .fixed_base = 0x400000,
    .unwind_section_type = SHT_X86_64_UNWIND,
    .large_section_flag = SHF_X86_64_LARGE,
    .large_common_index = SECTION_INDEX_LARGE_COMMON,
    .fill_code = fill_code,
    .relocation_types = relocation_types,
    .relocation_type_count = COUNT_OF(relocation_types),
    .relocation_name = relocation_name,
    .dynamic_types =
        {
            [DYNAMIC_RELATIVE] = R_X86_64_RELATIVE,
            [DYNAMIC_ADDRESS] = R_X86_64_64,
            [DYNAMIC_GOT_ENTRY] = R_X86_64_GLOB_DAT,
            [DYNAMIC_PLT_ENTRY] = R_X86_64_JUMP_SLOT,
            [DYNAMIC_INDIRECT] = R_X86_64_IRELATIVE,
            [DYNAMIC_SIZE] = R_X86_64_SIZE64,
            [DYNAMIC_SHORT_SIZE] = R_X86_64_SIZE32,
            [DYNAMIC_COPY] = R_X86_64_COPY,
            [DYNAMIC_TLS_MODULE] = R_X86_64_DTPMOD64,
            [DYNAMIC_MODULE_OFFSET] = R_X86_64_DTPOFF64,
            [DYNAMIC_THREAD_OFFSET] = R_X86_64_TPOFF64,
            [DYNAMIC_TLS_DESCRIPTOR] = R_X86_64_TLSDESC,
        },
    .plt_forms = {&plain_plt, &marked_plt},
    .property_ranges = property_ranges,
    .property_keywords = property_keywords,
    .report_keyword = "cet-report",
    .protections_property = GNU_PROPERTY_X86_FEATURE_1_AND,
    .branch_protection = GNU_PROPERTY_X86_FEATURE_1_IBT,
    .thread_pointer = thread_pointer,
    .can_bypass_got = can_bypass_got,
    .bypass_got = bypass_got,
    .tls_sequence_length = x86_tls_sequence_length,
    .rewrite_tls = x86_rewrite_tls,
};
