// Applying relocations to a section's copy in the output.
#include "link/relocation.h"

#include <inttypes.h>

void fail_bad_relocation(const Link *link, const Section *section,
                         const ElfRelocation *relocation) {
    uint32_t number = ELF64_R_TYPE(relocation->r_info);
    if (number < link->target->relocation_type_count && link->target->relocation_types[number].name)
        elf_fail_damaged(&section->object->file, "a relocation lies outside its section");
    fail("%s: relocation type %u in section '%s' is not supported", section->object->file.name,
         number, section->name);
}

static _Noreturn COLD void fail_out_of_range(const Link *link, Arena *arena, const Section *section,
                                             const ElfRelocation *relocation, uint64_t value) {
    fail("%s: relocation truncated to fit: %s against '%s' cannot hold %#" PRIx64,
         describe_place(arena, section, relocation->r_offset),
         relocation_type(link, section, relocation)->name,
         describe_symbol(relocation_symbol(section->object, relocation)), value);
}

// In a merged section, the addend to the section's own symbol says which piece is meant.
static inline uint64_t defined_address(const Symbol *symbol, int64_t addend) {
    if (symbol->type == STT_SECTION && symbol->section && symbol->section->is_merged)
        return merged_address(symbol->section, symbol->value + (uint64_t)addend);
    return symbol->value + (uint64_t)addend;
}

uint64_t target_address(const Link *link, const Symbol *symbol, int64_t addend) {
    if (UNLIKELY(symbol->needs & NEEDS_PLT) && symbol_lives_in_plt(symbol))
        return plt_address(link, symbol) + (uint64_t)addend;
    return defined_address(symbol, addend);
}

static inline bool fits(const RelocationType *type, uint64_t value) {
    if (type->range == RANGE_ANY)
        return true;
    uint64_t half = (uint64_t)1 << (8 * type->size - 1);
    if (type->range == RANGE_UNSIGNED)
        return value < 2 * half;
    return value + half < (type->range == RANGE_SIGNED ? 2 : 3) * half;
}

static inline void store(char *field, unsigned size, uint64_t value) {
    if (size == 4)
        *(ElfWord *)field = (uint32_t)value;
    else if (size == WORD)
        *(ElfLong *)field = value;
    else
        memcpy(field, &value, size);
}

// Returns the subject plus the addend.
static inline uint64_t evaluate(const Link *link, Subject subject, const Symbol *symbol,
                                int64_t addend) {
    if (LIKELY(subject == SUBJECT_SYMBOL ||
               (subject == SUBJECT_CALL && !(symbol->needs & NEEDS_PLT))))
        return target_address(link, symbol, addend);
    uint64_t in_got = link->tables.got->address + (uint64_t)addend;
    switch (subject) {
    case SUBJECT_CALL:
        return plt_address(link, symbol) + (uint64_t)addend;
    case SUBJECT_SIZE:
        return symbol->size + (uint64_t)addend;
    case SUBJECT_GOT:
        return link->tables.plt_got->address + (uint64_t)addend;
    case SUBJECT_GOT_ENTRY:
        return in_got + symbol->slots->got;
    case SUBJECT_TLS_GENERAL:
        return in_got + symbol->slots->tls_general;
    case SUBJECT_TLS_MODULE:
        return in_got + link->tls_module;
    case SUBJECT_TLS_DESCRIPTOR:
        return in_got + symbol->slots->tls_descriptor;
    case SUBJECT_TLS_ENTRY:
        return in_got + symbol->slots->tls_entry;
    case SUBJECT_MODULE_OFFSET: // in a program, the code that found the module has been rewritten
        return defined_address(symbol, addend) -
               (link->is_shared ? link->tls_start : link->thread_pointer);
    case SUBJECT_THREAD_OFFSET:
        return defined_address(symbol, addend) - link->thread_pointer;
    default:
        return 0;
    }
}

// Returns how many relocations it has dealt with, which is none if the code stays as it is.
static unsigned rewrite_tls_access(const Link *link, Arena *arena, const Section *section,
                                   const ElfRelocation *relocation, char *field) {
    Subject subject = relocation_type(link, section, relocation)->subject;
    const Symbol *symbol = relocation_symbol(section->object, relocation);
    Site site = relocation_site(section, relocation);
    TlsRewrite rewrite = tls_rewrite(link, symbol, subject, &site);
    if (rewrite == TLS_UNCHANGED)
        return 0;
    uint64_t value = symbol->kind == SYMBOL_DEFINED ? symbol->value - link->thread_pointer : 0;
    if (rewrite == TLS_TO_INITIAL_EXEC && subject != SUBJECT_TLS_CALL)
        value =
            evaluate(link, SUBJECT_TLS_ENTRY, symbol, 0) - section->address - relocation->r_offset;
    if (!link->target->rewrite_tls(&site, field, rewrite, value))
        fail_out_of_range(link, arena, section, relocation, value);
    return link->target->tls_sequence_length(&site);
}

static void relocate_loaded(const Link *link, Arena *arena, const Section *section, char *out) {
    for (uint32_t i = 0; i < section->relocation_count; i++) {
        const ElfRelocation *relocation = &section->relocations[i];
        const RelocationType *type = relocation_type(link, section, relocation);
        const Symbol *symbol = relocation_symbol(section->object, relocation);
        prefetch_relocations(relocation);
        char *field = out + relocation->r_offset;
        Subject subject = type->subject;
        if (UNLIKELY(subject == SUBJECT_NONE || symbol->is_discarded))
            continue;
        if (subject == SUBJECT_GOT_ENTRY) {
            Site site = relocation_site(section, relocation);
            if (bypasses_got(link, symbol, &site)) {
                link->target->bypass_got(field);
                subject = SUBJECT_SYMBOL;
            }
        } else if (UNLIKELY(subject >= SUBJECT_TLS_GENERAL && subject <= SUBJECT_TLS_ENTRY)) {
            unsigned done = rewrite_tls_access(link, arena, section, relocation, field);
            if (done != 0) {
                i += done - 1;
                continue;
            }
        }
        uint64_t value = LIKELY(is_direct(type) && !(symbol->needs & NEEDS_PLT))
                             ? defined_address(symbol, relocation->r_addend)
                             : evaluate(link, subject, symbol, relocation->r_addend);
        if (type->origin == ORIGIN_PLACE)
            value -= section->address + relocation->r_offset;
        else if (type->origin == ORIGIN_GOT)
            value -= link->tables.plt_got->address;
        if (UNLIKELY(!fits(type, value)))
            fail_out_of_range(link, arena, section, relocation, value);
        store(field, type->size, value);
    }
}

const Section *surviving_copy(const Section *section) {
    const Section *survivor = section->is_duplicate ? section->survivor : NULL;
    return survivor && survivor->is_live && !survivor->is_merged ? survivor : NULL;
}

uint64_t value_of_discarded(const Section *section, const Symbol *symbol, int64_t addend) {
    const Section *survivor = surviving_copy(symbol->section);
    if (survivor)
        return survivor->address + symbol->value + (uint64_t)addend;
    // In these lists, a pair of zeros would mark the end.
    return strcmp(section->name, ".debug_ranges") == 0 || strcmp(section->name, ".debug_loc") == 0;
}

static COLD uint64_t unusual_value(const Link *link, Arena *arena, const Section *section,
                                   const ElfRelocation *relocation) {
    const RelocationType *type = relocation_type(link, section, relocation);
    const Symbol *symbol = relocation_symbol(section->object, relocation);
    Subject subject = type->subject;
    if (symbol->is_discarded)
        return value_of_discarded(section, symbol, relocation->r_addend);
    if (subject == SUBJECT_MODULE_OFFSET)
        return symbol->section ? defined_address(symbol, relocation->r_addend) - link->tls_start
                               : 0;
    if (subject >= SUBJECT_GOT_ENTRY && subject != SUBJECT_THREAD_OFFSET)
        fail("%s: relocation %s cannot be used in a section that is not loaded",
             describe_place(arena, section, relocation->r_offset), type->name);
    uint64_t value = evaluate(link, subject, symbol, relocation->r_addend);
    if (type->origin == ORIGIN_PLACE)
        return value - section->address - relocation->r_offset;
    return type->origin == ORIGIN_GOT ? value - link->tables.plt_got->address : value;
}

// Debug information holds most of a link's relocations, nearly all of them plain addresses.
static void relocate_unloaded(const Link *link, Arena *arena, const Section *section, char *out) {
    const Section *strings = NULL;
    for (uint32_t i = 0; i < section->relocation_count; i++) {
        const ElfRelocation *relocation = &section->relocations[i];
        const RelocationType *type = relocation_type(link, section, relocation);
        const Symbol *symbol = relocation_symbol(section->object, relocation);
        prefetch_relocations(relocation);
        if (!strings && symbol->section && symbol->section->is_merged)
            prefetch_pieces(strings = symbol->section, section->relocation_count);
        bool is_plain =
            type->subject == SUBJECT_SYMBOL && type->origin == ORIGIN_ZERO && !symbol->is_discarded;
        uint64_t value = LIKELY(is_plain) ? defined_address(symbol, relocation->r_addend)
                                          : unusual_value(link, arena, section, relocation);
        if (UNLIKELY(!fits(type, value)))
            fail_out_of_range(link, arena, section, relocation, value);
        store(out + relocation->r_offset, type->size, value);
    }
}

void relocate_section(const Link *link, Arena *arena, const Section *section, char *out) {
    if (section->flags & SHF_ALLOC)
        relocate_loaded(link, arena, section, out);
    else
        relocate_unloaded(link, arena, section, out);
}
