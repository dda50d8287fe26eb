// Applying relocations to a section's copy in the output.
#include "link/relocation.h"

#include <inttypes.h>

void fail_bad_relocation(const Link *link, const Section *section,
                         const ElfRelocation *relocation) {
    uint32_t number = ELF64_R_TYPE(relocation->r_info);
    if (number < link->target->relocation_type_count &&
        link->target->relocation_types[number].subject != SUBJECT_UNSUPPORTED)
        elf_fail_damaged(&section->object->file, "a relocation lies outside its section");
    fail("%s: relocation type %u in section '%s' is not supported", section->object->file.name,
         number, section->name);
}

static _Noreturn COLD void fail_out_of_range(const Link *link, Arena *arena, const Section *section,
                                             const ElfRelocation *relocation, uint64_t value) {
    fail("%s: relocation truncated to fit: %s against '%s' cannot hold %#" PRIx64,
         describe_place(arena, section, relocation->r_offset), relocation_name(link, relocation),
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
    uint64_t half = (uint64_t)1 << (type->bits - 1);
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
        return link->got_base->address + (uint64_t)addend;
    case SUBJECT_GOT_ENTRY:
        return in_got + symbol->slots->got;
    case SUBJECT_SUM_ENTRY:
        return link->tables.got->address +
               (addend == 0
                    ? symbol->slots->got
                    : *(uint32_t *)map_get(&link->got_sums, BYTES_OF(((Sum){symbol, addend}))));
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
        return symbol->kind != SYMBOL_DEFINED
                   ? (uint64_t)addend
                   : defined_address(symbol, addend) - link->thread_pointer;
    default:
        return 0;
    }
}

static inline uint64_t less_origin(const Link *link, const RelocationType *type, uint64_t value,
                                   uint64_t place) {
    if (LIKELY(type->origin <= ORIGIN_PLACE))
        return type->origin == ORIGIN_PLACE ? value - place : value;
    if (type->origin == ORIGIN_GOT)
        return value - link->got_base->address;
    uint64_t inside = type->origin == ORIGIN_PLACE_PAGE ? place
                      : type->origin == ORIGIN_GOT_PAGE ? link->got_base->address
                                                        : value;
    return value - (inside & -(uint64_t)RELOCATION_PAGE);
}

// Returns what an instruction holds in place of a value that is out of its range: the way to a
// thunk, or for a weak symbol that nothing defines, its own place.
static COLD uint64_t value_in_reach(const Link *link, Arena *arena, const Section *section,
                                    const ElfRelocation *relocation, uint64_t value) {
    const RelocationType *type = relocation_type(link, section, relocation);
    const Symbol *symbol = relocation_symbol(section->object, relocation);
    uint64_t place = section->address + relocation->r_offset;
    if (link->islands && type->form == link->target->short_branches->form) {
        uint64_t thunk = thunk_address(link, symbol, relocation->r_addend, place);
        if (thunk != 0)
            return thunk - place;
    }
    if (type->subject != SUBJECT_SYMBOL || symbol->kind != SYMBOL_UNDEFINED ||
        type->origin == ORIGIN_ZERO)
        fail_out_of_range(link, arena, section, relocation, value);
    return 0;
}

// A branch to a function that nothing defines goes on to the next instruction.
static NO_INLINE void fill_instruction(const Link *link, Arena *arena, const Section *section,
                                       const ElfRelocation *relocation, const RelocationType *type,
                                       char *field, uint64_t value) {
    if (type->subject == SUBJECT_CALL) {
        const Symbol *symbol = relocation_symbol(section->object, relocation);
        if (symbol->kind == SYMBOL_UNDEFINED && !(symbol->needs & NEEDS_PLT))
            value = type->size;
    }
    if (UNLIKELY(!fits(type, value)))
        value = value_in_reach(link, arena, section, relocation, value);
    if (UNLIKELY(!link->target->fill_instruction(field, type, value)))
        fail("%s: relocation %s against '%s' needs an address that is a multiple of %u",
             describe_place(arena, section, relocation->r_offset),
             relocation_name(link, relocation),
             describe_symbol(relocation_symbol(section->object, relocation)), 1U << type->shift);
}

// `type` is not the relocation's own if the code has been rewritten.
static inline void fill_field(const Link *link, Arena *arena, const Section *section,
                              const ElfRelocation *relocation, const RelocationType *type,
                              char *field, uint64_t value) {
    if (type->form != FORM_DATA)
        fill_instruction(link, arena, section, relocation, type, field, value);
    else if (LIKELY(fits(type, value)))
        store(field, type->size, value);
    else
        fail_out_of_range(link, arena, section, relocation, value);
}

// Returns how many relocations it has dealt with, which is none if the code stays as it is.
static NO_INLINE unsigned rewrite_tls_access(const Link *link, Arena *arena, const Section *section,
                                             const ElfRelocation *relocation, char *out) {
    Subject subject = relocation_type(link, section, relocation)->subject;
    const Symbol *symbol = relocation_symbol(section->object, relocation);
    Site site = relocation_site(section, relocation);
    TlsRewrite rewrite = tls_rewrite(link, symbol, subject, &site);
    if (rewrite == TLS_UNCHANGED)
        return 0;
    Elf64_Rela rest = link->target->rewrite_tls(&site, out + relocation->r_offset, rewrite);
    const RelocationType *type = &link->target->relocation_types[ELF64_R_TYPE(rest.r_info)];
    if (type->subject != SUBJECT_NONE) {
        uint64_t value = evaluate(link, type->subject, symbol, rest.r_addend);
        fill_field(link, arena, section, relocation, type, out + rest.r_offset,
                   less_origin(link, type, value, section->address + rest.r_offset));
    }
    return link->target->tls_sequence_length(&site);
}

// Makes the code cheaper where that can be done. Returns how many relocations are then done with;
// if none, the field is still to be filled with `*subject`.
static inline unsigned rewrite_access(const Link *link, Arena *arena, const Section *section,
                                      const ElfRelocation *relocation, char *out,
                                      Subject *subject) {
    if (*subject >= SUBJECT_TLS_GENERAL && *subject <= SUBJECT_TLS_ENTRY)
        return rewrite_tls_access(link, arena, section, relocation, out);
    if (*subject != SUBJECT_GOT_ENTRY)
        return *subject == SUBJECT_NONE;
    Site site = relocation_site(section, relocation);
    if (bypasses_got(link, relocation_symbol(section->object, relocation), &site)) {
        link->target->bypass_got(out + relocation->r_offset);
        *subject = SUBJECT_SYMBOL;
    }
    return 0;
}

static void relocate_loaded(const Link *link, Arena *arena, const Section *section, char *out) {
    for (uint32_t i = 0; i < section->relocation_count; i++) {
        const ElfRelocation *relocation = &section->relocations[i];
        const RelocationType *type = relocation_type(link, section, relocation);
        const Symbol *symbol = relocation_symbol(section->object, relocation);
        prefetch_relocations(relocation);
        char *field = out + relocation->r_offset;
        Subject subject = type->subject;
        if (UNLIKELY(symbol->is_discarded))
            continue;
        uint64_t value;
        if (LIKELY(is_direct(type) && !(symbol->needs & NEEDS_PLT))) {
            value = defined_address(symbol, relocation->r_addend);
        } else {
            unsigned done = rewrite_access(link, arena, section, relocation, out, &subject);
            if (done != 0) {
                i += done - 1;
                continue;
            }
            value = evaluate(link, subject, symbol, relocation->r_addend);
        }
        fill_field(link, arena, section, relocation, type, field,
                   less_origin(link, type, value, section->address + relocation->r_offset));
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
             describe_place(arena, section, relocation->r_offset),
             relocation_name(link, relocation));
    uint64_t value = evaluate(link, subject, symbol, relocation->r_addend);
    return less_origin(link, type, value, section->address + relocation->r_offset);
}

static COLD void fill_unusual(const Link *link, Arena *arena, const Section *section,
                              const ElfRelocation *relocation, char *field) {
    fill_field(link, arena, section, relocation, relocation_type(link, section, relocation), field,
               unusual_value(link, arena, section, relocation));
}

// Debug information holds most of a link's relocations, nearly all of them plain addresses.
static void relocate_unloaded(const Link *link, Arena *arena, const Section *section, char *out) {
    const Section *strings = NULL;
    for (uint32_t i = 0; i < section->relocation_count; i++) {
        const ElfRelocation *relocation = &section->relocations[i];
        const RelocationType *type = relocation_type(link, section, relocation);
        const Symbol *symbol = relocation_symbol(section->object, relocation);
        prefetch_relocations(relocation);
        if (!strings && symbol->section && symbol->section->is_merged && !symbol->is_discarded)
            prefetch_pieces(strings = symbol->section, section->relocation_count);
        char *field = out + relocation->r_offset;
        if (UNLIKELY(!type->is_address || symbol->is_discarded)) {
            fill_unusual(link, arena, section, relocation, field);
            continue;
        }
        uint64_t value = defined_address(symbol, relocation->r_addend);
        if (UNLIKELY(!fits(type, value)))
            fail_out_of_range(link, arena, section, relocation, value);
        store(field, type->size, value);
    }
}

void relocate_section(const Link *link, Arena *arena, const Section *section, char *out) {
    if (section->flags & SHF_ALLOC)
        relocate_loaded(link, arena, section, out);
    else
        relocate_unloaded(link, arena, section, out);
}
