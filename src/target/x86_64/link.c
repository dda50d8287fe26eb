// x86-64 for the linker: its relocation types, its PLT, and the rewrites of code that the System V
// psABI allows once it is known where a symbol lies.
#include "link/target.h"

enum {
    SECTION_LARGE = 0x10000000,
    SECTION_INDEX_LARGE_COMMON = 0xff02,
    PREFIX_OPERAND_SIZE = 0x66,
    REX_W = 0x48,
    REX_R = 0x04,
    REX_B = 0x01,
    OPCODE_ADD = 0x03,
    OPCODE_ADD_IMMEDIATE = 0x81,
    OPCODE_MOV = 0x8b,
    OPCODE_LEA = 0x8d,
    OPCODE_NOP = 0x90,
    OPCODE_MOV_IMMEDIATE = 0xc7,
    MODRM_REGISTER = 0xc0,
    MODRM_RIP = 0x05,
    MODRM_FORM_MASK = 0xc7,
    LARGE_TLS_CALL = 22, // the length of the sequence in the large model
    FIELD = 4,           // the size of a displacement
};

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
    memset(out, OPCODE_NOP, size);
}

static void put_code(char *out, Str code) {
    memcpy(out, code.text, code.length);
}

// Stores `value` in the field that ends at `end`.
static void put_field(char *end, uint64_t value) {
    *(ElfWord *)(end - FIELD) = (uint32_t)value;
}

// Whether `code` stands `distance` bytes from the relocation's field.
static bool has_code(const Site *site, int distance, Str code) {
    size_t start = site->relocation->r_offset + (size_t)distance;
    return start <= site->code.length &&
           str_starts_with((Str){site->code.text + start, site->code.length - start}, code);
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

// A call of __tls_get_addr, as compilers write it: `lead` comes before the relocation's field and
// `call` after it. The sequence ends `tail` bytes after the field.
typedef struct {
    uint32_t type;
    Str lead;
    Str call;
    unsigned tail;
} TlsCall;

#define CODE(literal)                                                                              \
    { literal, sizeof(literal) - 1 }

static const TlsCall tls_calls[] = {
    {R_X86_64_TLSGD, CODE("\x66\x48\x8d\x3d"), CODE("\x66\x66\x48\xe8"), 8}, // through the PLT
    {R_X86_64_TLSGD, CODE("\x66\x48\x8d\x3d"), CODE("\x66\x48\xff\x15"), 8}, // through the GOT
    {R_X86_64_TLSGD, CODE("\x48\x8d\x3d"), CODE("\x48\xb8"), 15},            // in the large model
    {R_X86_64_TLSLD, CODE("\x48\x8d\x3d"), CODE("\xe8"), 5},
    {R_X86_64_TLSLD, CODE("\x48\x8d\x3d"), CODE("\xff\x15"), 6},
    {R_X86_64_TLSLD, CODE("\x48\x8d\x3d"), CODE("\x48\xb8"), 15},
};

static const TlsCall *match_tls_call(const Site *site) {
    size_t end = site->relocation->r_offset + FIELD;
    for (const TlsCall *form = tls_calls; form < tls_calls + COUNT_OF(tls_calls); form++) {
        if (form->type == ELF64_R_TYPE(site->relocation->r_info) && site->next &&
            site->next->r_offset == end + form->call.length &&
            end + form->tail <= site->code.length &&
            has_code(site, -(int)form->lead.length, form->lead) &&
            has_code(site, FIELD, form->call))
            return form;
    }
    return NULL;
}

// Whether the field belongs to the 64-bit instruction `opcode field(%rip), %register`.
static bool is_instruction(const Site *site, uint8_t opcode) {
    const uint8_t *field = (const uint8_t *)site->code.text + site->relocation->r_offset;
    return site->relocation->r_offset >= 3 && (field[-3] & ~REX_R) == REX_W &&
           field[-2] == opcode && (field[-1] & MODRM_FORM_MASK) == MODRM_RIP;
}

static unsigned tls_sequence_length(const Site *site) {
    switch (ELF64_R_TYPE(site->relocation->r_info)) {
    case R_X86_64_GOTTPOFF:
        return is_instruction(site, OPCODE_MOV) || is_instruction(site, OPCODE_ADD);
    case R_X86_64_GOTPC32_TLSDESC:
        return is_instruction(site, OPCODE_LEA);
    case R_X86_64_TLSDESC_CALL:
        return has_code(site, 0, STR("\xff\x10"));
    default:
        return match_tls_call(site) ? 2 : 0;
    }
}

// Turns `opcode field(%rip), %register` into its form with an immediate operand.
static void make_immediate(uint8_t *field) {
    field[-3] = field[-3] & REX_R ? REX_W | REX_B : REX_W;
    field[-2] = field[-2] == OPCODE_ADD ? OPCODE_ADD_IMMEDIATE : OPCODE_MOV_IMMEDIATE;
    field[-1] = MODRM_REGISTER | (field[-1] >> 3 & 7);
}

// Returns the end of the field that takes the value, or NULL if there is none.
static char *rewrite_tls_call(const TlsCall *form, char *field, TlsRewrite rewrite) {
    static const Str load_thread_pointer = CODE("\x64\x48\x8b\x04\x25\0\0\0\0"); // mov %fs:0, %rax
    char *out = field - form->lead.length;
    size_t length = form->lead.length + FIELD + form->tail;
    memset(out, OPCODE_NOP, length);
    // Where few bytes are left over, prefixes without effect use them up at no cost.
    size_t spare = length - load_thread_pointer.length;
    if (spare <= FIELD)
        out = (char *)memset(out, PREFIX_OPERAND_SIZE, spare) + spare;
    else if (length == LARGE_TLS_CALL)
        put_code(out + length - 6, STR("\x66\x0f\x1f\x44\0\0")); // nop
    put_code(out, load_thread_pointer);
    if (form->type == R_X86_64_TLSLD)
        return NULL;
    Str add = rewrite == TLS_TO_LOCAL_EXEC ? STR("\x48\x8d\x80")  // lea offset(%rax), %rax
                                           : STR("\x48\x03\x05"); // add entry(%rip), %rax
    put_code(out + load_thread_pointer.length, add);
    return out + load_thread_pointer.length + add.length + FIELD;
}

static Elf64_Rela rewrite_tls(const Site *site, char *field, TlsRewrite rewrite) {
    Elf64_Rela rest = *site->relocation;
    uint32_t type = ELF64_R_TYPE(rest.r_info);
    char *end = field + FIELD;
    if (type == R_X86_64_TLSDESC_CALL) {
        put_code(field, STR("\x66\x90")); // nop
        return (Elf64_Rela){0};
    }
    if (type == R_X86_64_TLSGD || type == R_X86_64_TLSLD)
        end = rewrite_tls_call(match_tls_call(site), field, rewrite);
    else if (rewrite == TLS_TO_LOCAL_EXEC)
        make_immediate((uint8_t *)field);
    else
        field[-2] = (char)OPCODE_MOV;
    if (!end)
        return (Elf64_Rela){0};
    rest.r_offset += (uint64_t)(end - FIELD - field);
    rest.r_info = rewrite == TLS_TO_LOCAL_EXEC ? R_X86_64_TPOFF32 : R_X86_64_GOTTPOFF;
    rest.r_addend += rewrite == TLS_TO_LOCAL_EXEC ? FIELD : 0;
    return rest;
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
    .large_section_flag = SECTION_LARGE,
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
    .tls_sequence_length = tls_sequence_length,
    .rewrite_tls = rewrite_tls,
};
