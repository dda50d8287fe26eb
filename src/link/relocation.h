// The decisions about a relocation that scanning it and applying it must make alike.
#pragma once

#include "link/passes.h"

_Noreturn COLD void fail_bad_relocation(const Link *link, const Section *section,
                                        const ElfRelocation *relocation);

// Returns the relocation's type, once it is known to be supported and to lie inside its section.
static inline const RelocationType *relocation_type(const Link *link, const Section *section,
                                                    const ElfRelocation *relocation) {
    uint32_t number = ELF64_R_TYPE(relocation->r_info);
    if (UNLIKELY(number >= link->target->relocation_type_count))
        fail_bad_relocation(link, section, relocation);
    const RelocationType *type = &link->target->relocation_types[number];
    if (UNLIKELY(type->subject == SUBJECT_UNSUPPORTED || relocation->r_offset > section->size ||
                 type->size > section->size - relocation->r_offset))
        fail_bad_relocation(link, section, relocation);
    return type;
}

static inline const char *relocation_name(const Link *link, const ElfRelocation *relocation) {
    return link->target->relocation_name(ELF64_R_TYPE(relocation->r_info));
}

// Whether the relocation is to the symbol itself, or to its PLT entry if it has one.
static inline bool is_direct(const RelocationType *type) {
    return type->subject == SUBJECT_SYMBOL || type->subject == SUBJECT_CALL;
}

// The processor's own prefetching stops at the end of each page.
static inline void prefetch_relocations(const ElfRelocation *relocation) {
    enum { DISTANCE = 1024 };
    __builtin_prefetch((const char *)((uintptr_t)relocation + DISTANCE));
}

static inline Site relocation_site(const Section *section, const ElfRelocation *relocation) {
    bool is_last = relocation + 1 == section->relocations + section->relocation_count;
    return (Site){relocation, is_last ? NULL : relocation + 1, {section->bytes, section->size}};
}

// Whether code that loads the symbol's address from the GOT can compute it instead.
static inline bool bypasses_got(const Link *link, const Symbol *symbol, const Site *site) {
    return !symbol->is_preemptible && symbol->section && link->target->can_bypass_got &&
           !(symbol->section->flags & link->target->large_section_flag) &&
           (link->options->relax || !link->has_loader) && link->target->can_bypass_got(site);
}

// A program's own variables lie at known offsets from the thread pointer, and those of the
// libraries that it starts with at offsets that never change.
static inline TlsRewrite tls_rewrite(const Link *link, const Symbol *symbol, Subject subject,
                                     const Site *site) {
    if (link->is_shared || (subject == SUBJECT_TLS_ENTRY && symbol->is_preemptible) ||
        link->target->tls_sequence_length(site) == 0)
        return TLS_UNCHANGED;
    return symbol->is_preemptible && subject != SUBJECT_TLS_MODULE ? TLS_TO_INITIAL_EXEC
                                                                   : TLS_TO_LOCAL_EXEC;
}
