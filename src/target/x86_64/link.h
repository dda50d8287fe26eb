// What the parts of x86-64's description for the linker share.
#pragma once

#include "link/target.h"
#include "target/x86_64/numbers.h"

// The size of a displacement.
enum { FIELD = 4 };

static inline void put_code(char *out, Str code) {
    memcpy(out, code.text, code.length);
}

// Stores `value` in the field that ends at `end`.
static inline void put_field(char *end, uint64_t value) {
    *(ElfWord *)(end - FIELD) = (uint32_t)value;
}

// Whether `code` stands `distance` bytes from the relocation's field.
static inline bool has_code(const Site *site, int distance, Str code) {
    size_t start = site->relocation->r_offset + (size_t)distance;
    return start <= site->code.length &&
           str_starts_with((Str){site->code.text + start, site->code.length - start}, code);
}

unsigned x86_tls_sequence_length(const Site *site);
Elf64_Rela x86_rewrite_tls(const Site *site, char *field, TlsRewrite rewrite);
