// Scanning relocations before anything has an address, to learn what the output must provide for
// them: entries in the GOT and the PLT, copies of variables, and jobs for the dynamic linker.
#include "link/relocation.h"

// One relocation under scrutiny.
typedef struct {
    Link *link;
    Arena *arena;
    const Section *section;
    const ElfRelocation *relocation;
    const RelocationType *type;
    Symbol *symbol;
} Scan;

static void need(Symbol *symbol, unsigned needs) {
    if ((__atomic_load_n(&symbol->needs, __ATOMIC_RELAXED) & needs) != needs)
        __atomic_fetch_or(&symbol->needs, needs, __ATOMIC_RELAXED);
}

static void raise_flag(bool *flag) {
    __atomic_store_n(flag, true, __ATOMIC_RELAXED);
}

static _Noreturn COLD void refuse(const Scan *scan, const char *why) {
    fail("%s: relocation %s against '%s' %s",
         describe_place(scan->arena, scan->section, scan->relocation->r_offset),
         relocation_name(scan->link, scan->relocation), describe_symbol(scan->symbol), why);
}

static _Noreturn COLD void refuse_position_dependence(const Scan *scan) {
    refuse(scan, scan->link->is_shared
                     ? "can not be used when making a shared object; recompile with -fPIC"
                     : "can not be used when making a PIE object; recompile with -fPIE, or link "
                       "with -no-pie");
}

static void leave_to_loader(const Scan *scan, DynamicKind kind) {
    Object *object = scan->section->object;
    if (scan->type->size != WORD && kind != DYNAMIC_SHORT_SIZE)
        refuse_position_dependence(scan);
    if (!(scan->section->flags & SHF_WRITE)) {
        if (scan->link->options->text_relocations == CHOICE_NO)
            refuse(scan, "is in a read-only section, which -z text forbids; recompile with -fPIC");
        raise_flag(&scan->link->has_text_relocations);
    }
    if (scan->symbol->is_preemptible)
        need(scan->symbol, NEEDS_DYNAMIC_SYMBOL);
    if (kind == DYNAMIC_RELATIVE &&
        can_be_packed(scan->link, scan->section, scan->relocation->r_offset))
        PUSH(scan->arena, &object->packed_words,
             (PackedWord){scan->section, scan->relocation->r_offset});
    else
        add_dynamic_relocation(scan->arena, &object->dynamic,
                               (DynamicRelocation){scan->section, scan->relocation->r_offset,
                                                   scan->symbol, scan->relocation->r_addend, kind});
}

// A program can settle the address of a library's symbol by standing in for it.
static void scan_foreign_address(const Scan *scan) {
    const Link *link = scan->link;
    bool is_absolute = scan->type->origin == ORIGIN_ZERO;
    bool is_pointer = scan->type->size == WORD && scan->section->flags & SHF_WRITE;
    bool can_stand_in = link->options->copy_relocations || symbol_is_function(scan->symbol);
    // A program's code is not changed on loading for the sake of a weak symbol that nothing
    // defines.
    if (!link->is_shared && scan->symbol->kind == SYMBOL_UNDEFINED && !scan->symbol->is_required &&
        is_absolute && scan->type->size == WORD && !is_pointer)
        return;
    if (is_absolute && (link->is_pic || is_pointer || (!can_stand_in && scan->type->size == WORD)))
        leave_to_loader(scan, DYNAMIC_ADDRESS);
    else if (!link->is_shared && scan->symbol->kind == SYMBOL_SHARED && !can_stand_in)
        refuse(scan,
               "needs a copy of the variable, which -z nocopyreloc forbids; recompile with -fPIC");
    else if (!link->is_shared && scan->symbol->kind == SYMBOL_SHARED)
        need(scan->symbol, NEEDS_ADDRESS | (symbol_is_function(scan->symbol) ? NEEDS_PLT : 0));
    else if (link->is_pic)
        refuse_position_dependence(scan);
}

// Dynamic linkers find where they are loaded by a hidden symbol that a script sets to 0.
static bool marks_load_address(const Symbol *symbol) {
    return !symbol->object && symbol->value == 0 && symbol->visibility == STV_HIDDEN;
}

static void scan_address(const Scan *scan) {
    const Symbol *symbol = scan->symbol;
    if (!symbol->section && symbol->kind == SYMBOL_DEFINED && scan->type->subject == SUBJECT_CALL)
        raise_flag(&scan->link->has_absolute_calls);
    if (symbol->is_preemptible)
        scan_foreign_address(scan);
    else if (!scan->link->is_pic || scan->type->origin == ORIGIN_OWN_PAGE)
        return;
    else if (scan->type->origin == ORIGIN_ZERO && symbol->section)
        leave_to_loader(scan, DYNAMIC_RELATIVE);
    else if (scan->type->origin != ORIGIN_ZERO && !symbol->section &&
             symbol->kind == SYMBOL_DEFINED && !marks_load_address(symbol))
        refuse(scan, "cannot reach an absolute symbol from code that may be loaded anywhere");
}

static void scan_thread_offset(const Scan *scan) {
    if (!scan->link->is_shared && !scan->symbol->is_preemptible)
        return;
    raise_flag(&scan->link->has_static_tls);
    leave_to_loader(scan, DYNAMIC_THREAD_OFFSET);
}

// Returns how many relocations it has dealt with.
static unsigned scan_tls_access(const Scan *scan) {
    Link *link = scan->link;
    Subject subject = scan->type->subject;
    Site site = relocation_site(scan->section, scan->relocation);
    // It would belong in the entry.
    if (scan->type->form != FORM_DATA && scan->relocation->r_addend != 0)
        refuse(scan, "cannot have an addend");
    TlsRewrite rewrite = tls_rewrite(link, scan->symbol, subject, &site);
    if (rewrite == TLS_TO_INITIAL_EXEC && subject != SUBJECT_TLS_CALL)
        need(scan->symbol, NEEDS_TLS_ENTRY);
    if (rewrite != TLS_UNCHANGED)
        return link->target->tls_sequence_length(&site);
    if (subject == SUBJECT_TLS_GENERAL)
        need(scan->symbol, NEEDS_TLS_GENERAL);
    else if (subject == SUBJECT_TLS_ENTRY)
        need(scan->symbol, NEEDS_TLS_ENTRY);
    else if (subject == SUBJECT_TLS_MODULE)
        raise_flag(&link->needs_tls_module);
    else if (!link->is_shared)
        refuse(scan, "is not in one of the code sequences that the ABI prescribes");
    else if (subject == SUBJECT_TLS_DESCRIPTOR)
        need(scan->symbol, NEEDS_TLS_DESCRIPTOR);
    return 1;
}

static unsigned scan_tls(const Scan *scan) {
    const Symbol *symbol = scan->symbol;
    if (symbol->kind != SYMBOL_UNDEFINED && symbol->type != STT_TLS &&
        scan->type->subject != SUBJECT_TLS_MODULE &&
        !(symbol->section && symbol->section->flags & SHF_TLS))
        refuse(scan, "is for a thread-local variable, but the definition is an ordinary one");
    if (scan->type->subject == SUBJECT_THREAD_OFFSET)
        scan_thread_offset(scan);
    else if (scan->type->subject != SUBJECT_MODULE_OFFSET)
        return scan_tls_access(scan);
    else if (symbol->kind != SYMBOL_DEFINED && symbol->is_preemptible)
        refuse(scan, "needs the variable to be defined in the same module");
    return 1;
}

// Compilers leave these tables outside the groups of the functions that they describe.
bool may_refer_to_discarded(const Section *section) {
    return strcmp(output_name(section), ".gcc_except_table") == 0 ||
           section->flags & SHF_LINK_ORDER;
}

// Whether an undefined symbol is to be reported. One that only gets a warning is left to the
// loader.
static bool is_unresolved(const Link *link, const Symbol *symbol) {
    const LinkOptions *options = link->options;
    bool is_allowed = symbol->is_preemptible && link->is_shared && !options->no_undefined;
    return symbol->is_required && !is_allowed && !options->ignore_unresolved;
}

// Whether the symbol stands for something in the output or at run time.
static bool is_usable(const Scan *scan) {
    const Symbol *symbol = scan->symbol;
    if (UNLIKELY(symbol->kind == SYMBOL_UNDEFINED) && is_unresolved(scan->link, symbol)) {
        Reference reference = {scan->section, scan->relocation->r_offset, scan->symbol};
        PUSH(scan->arena, &scan->section->object->undefined, reference);
        return scan->link->options->warn_unresolved;
    }
    if (LIKELY(!symbol->is_discarded))
        return true;
    if (!may_refer_to_discarded(scan->section))
        refuse(scan, "refers to a discarded section");
    return false;
}

// Most relocations are of this kind, and are passed over without a closer look.
static inline bool needs_nothing(const Link *link, const RelocationType *type,
                                 const Symbol *symbol) {
    return is_direct(type) && symbol->section && !symbol->is_preemptible && !symbol->is_discarded &&
           symbol->kind == SYMBOL_DEFINED && symbol->type <= STT_SECTION &&
           (!link->is_pic || type->origin != ORIGIN_ZERO);
}

static NO_INLINE unsigned scan_relocation(const Scan *scan) {
    Symbol *symbol = scan->symbol;
    Subject subject = scan->type->subject;
    if (subject == SUBJECT_NONE || !is_usable(scan))
        return 1;
    if (subject >= SUBJECT_TLS_GENERAL)
        return scan_tls(scan);
    if (UNLIKELY(symbol->type == STT_TLS) && subject != SUBJECT_SIZE)
        refuse(scan, "is for an ordinary variable, but the definition is a thread-local one");
    if (UNLIKELY(symbol_is_indirect(symbol)))
        need(symbol, NEEDS_PLT);
    if (subject == SUBJECT_CALL && symbol->is_preemptible) {
        need(symbol, NEEDS_PLT);
    } else if (subject == SUBJECT_SYMBOL || subject == SUBJECT_CALL) {
        scan_address(scan);
    } else if (subject == SUBJECT_SUM_ENTRY && scan->relocation->r_addend != 0) {
        need(symbol, symbol->is_preemptible ? NEEDS_DYNAMIC_SYMBOL : 0);
        PUSH(scan->arena, &scan->section->object->got_sums,
             (Sum){symbol, scan->relocation->r_addend});
    } else if (subject == SUBJECT_GOT_ENTRY || subject == SUBJECT_SUM_ENTRY) {
        Site site = relocation_site(scan->section, scan->relocation);
        if (!bypasses_got(scan->link, symbol, &site))
            need(symbol, NEEDS_GOT);
    } else if (subject == SUBJECT_SIZE && symbol->is_preemptible && scan->type->size == WORD) {
        leave_to_loader(scan, DYNAMIC_SIZE);
    } else if (subject == SUBJECT_SIZE && symbol->is_preemptible &&
               (scan->section->flags & SHF_WRITE || symbol->kind == SYMBOL_UNDEFINED)) {
        leave_to_loader(scan, DYNAMIC_SHORT_SIZE);
    }
    return 1;
}

// Returns how many relocations apply to writable data, which is about how many the loader gets.
static size_t pointer_count(const Object *object) {
    size_t count = 0;
    FOR_EACH_LIVE_SECTION (section, object) {
        if (section->flags & SHF_WRITE)
            count += section->relocation_count;
    }
    return count;
}

static void scan_object(Link *link, size_t index, Arena *arena) {
    Object *object = link->objects.items[index];
    if (link->is_pic)
        RESERVE(arena, &object->dynamic.list, pointer_count(object));
    for (uint32_t i = 0; i < global_count(object); i++)
        __builtin_prefetch(object->globals[i]);
    FOR_EACH_LIVE_SECTION (section, object) {
        if (!(section->flags & SHF_ALLOC))
            continue;
        for (uint32_t j = 0; j < section->relocation_count;) {
            const ElfRelocation *relocation = &section->relocations[j];
            prefetch_relocations(relocation);
            const RelocationType *type = relocation_type(link, section, relocation);
            Symbol *symbol = relocation_symbol(object, relocation);
            j += needs_nothing(link, type, symbol)
                     ? 1
                     : scan_relocation(&(Scan){link, arena, section, relocation, type, symbol});
        }
    }
}

void scan_relocations(Link *link) {
    for_each(link, link->objects.count, scan_object);
    if (link->has_text_relocations && link->options->text_relocations == CHOICE_DEFAULT)
        link_warning(
            link, "creating DT_TEXTREL: code will be changed as it is loaded; compile with -fPIC");
}
