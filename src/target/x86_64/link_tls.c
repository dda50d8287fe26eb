// Rewriting a program's thread-local accesses to cheaper models, as the System V psABI allows.
#include "target/x86_64/link.h"

// The length of the sequence in the large model.
enum { LARGE_TLS_CALL = 22 };
enum { MODRM_FORM_MASK = 0xc7, MODRM_RIP = 0x05 };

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
    return site->relocation->r_offset >= 3 && (field[-3] & ~REX_R) == (REX | REX_W) &&
           field[-2] == opcode && (field[-1] & MODRM_FORM_MASK) == MODRM_RIP;
}

unsigned x86_tls_sequence_length(const Site *site) {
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
    field[-3] = REX | REX_W | (field[-3] & REX_R ? REX_B : 0);
    field[-2] = field[-2] == OPCODE_ADD ? OPCODE_ADD_IMMEDIATE : OPCODE_MOV_IMMEDIATE;
    field[-1] = MOD_REGISTER | (field[-1] >> 3 & 7);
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

Elf64_Rela x86_rewrite_tls(const Site *site, char *field, TlsRewrite rewrite) {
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
    if (rewrite == TLS_TO_LOCAL_EXEC)
        rest.r_addend = (int64_t)((uint64_t)rest.r_addend + FIELD);
    return rest;
}
