// What the dynamic linker will see of each global symbol: whether it is exported, under which
// version, and whether a definition elsewhere may take its place.
#include "link/passes.h"

static bool is_defined_in_version(const Symbol *symbol, const char *version) {
    return symbol && symbol->kind == SYMBOL_DEFINED && symbol->has_version &&
           strcmp(symbol_version_name(symbol), version) == 0;
}

// "name@VERSION" and "name@@VERSION" are one symbol to the dynamic linker, so only one can stand.
static void join_default_version(Link *link, Symbol *symbol, Symbol *by_default, Map *forwards) {
    bool is_same = symbol->section == by_default->section && symbol->value == by_default->value;
    if (symbol->binding != STB_WEAK && by_default->binding == STB_WEAK) {
        by_default->object = symbol->object;
        by_default->section = symbol->section;
        by_default->value = symbol->value;
        by_default->size = symbol->size;
        by_default->type = symbol->type;
        by_default->binding = symbol->binding;
    } else if (symbol->binding != STB_WEAK && !is_same &&
               !link->options->allow_multiple_definition) {
        report_multiple_definition(link, by_default, symbol);
    }
    symbol->is_localized = true;
    map_entry(forwards, symbol_key(symbol))->value = by_default;
}

// Takes the version from a name of the form "name@VERSION" or, for the default, "name@@VERSION".
static void apply_named_version(Link *link, Symbol *symbol, Map *forwards) {
    Str name = str_from(symbol_version_name(symbol));
    uint16_t version = name.length != 0 ? find_version(link, name) : VER_NDX_GLOBAL;
    if (version == 0 && link->is_shared)
        link_error(link, "%s: version node not found for symbol %s", definer_name(symbol),
                   symbol->name);
    else if (version == 0)
        version = add_version(link, name);
    bool is_default = symbol->name[symbol->length] == '@';
    symbol->version = version | (is_default ? 0 : ELF_VERSION_HIDDEN);
    // The plain name that `.symver name, name@VERSION` leaves behind is not a second export.
    Symbol *plain = is_default ? NULL : find_symbol(link, symbol_bare_name(symbol));
    if (plain && plain->kind == SYMBOL_DEFINED && !plain->has_version &&
        plain->section == symbol->section && plain->value == symbol->value) {
        plain->is_localized = true;
        map_entry(forwards, symbol_key(plain))->value = symbol;
    } else if (is_defined_in_version(plain, name.text)) {
        join_default_version(link, symbol, plain, forwards);
    }
}

// A reference to "name@VERSION" is met by the output's own "name@@VERSION".
static void bind_to_default_version(const Link *link, const Symbol *symbol, Map *forwards) {
    Symbol *definition = find_symbol(link, symbol_bare_name(symbol));
    if (is_defined_in_version(definition, symbol_version_name(symbol)))
        map_entry(forwards, symbol_key(symbol))->value = definition;
}

static void apply_named_versions(Link *link) {
    Map forwards = {.arena = link->arena}; // from names to the symbols that are to be used for them
    for (uint32_t i = 0; i < link->versioned.count; i++) {
        Symbol *symbol = link->versioned.items[i];
        if (symbol->has_version && symbol->kind == SYMBOL_DEFINED)
            apply_named_version(link, symbol, &forwards);
        else if (symbol->has_version)
            bind_to_default_version(link, symbol, &forwards);
    }
    for (uint32_t i = 0; forwards.count != 0 && i < link->objects.count; i++) {
        Object *object = link->objects.items[i];
        for (uint32_t j = 0; j < global_count(object); j++) {
            Symbol *other = map_get(&forwards, symbol_key(object->globals[j]));
            object->globals[j] = other ? other : object->globals[j];
        }
    }
}

// By custom each version is also an absolute symbol, which packaging tools look for.
static void define_version_symbols(Link *link) {
    for (uint32_t i = 0; i < link->versions.count; i++) {
        Str name = link->versions.items[i].name;
        Symbol *symbol = intern_symbol(link, arena_string(link->arena, name));
        if (symbol->kind != SYMBOL_UNDEFINED || symbol->has_version)
            continue;
        define_by_linker(symbol);
        symbol->type = STT_OBJECT;
        symbol->version = find_version(link, name);
    }
}

static void check_version_script_names(Link *link) {
    for (uint32_t i = 0; i < link->version_patterns.names.count; i++) {
        const Pattern *pattern = link->version_patterns.names.items[i];
        const Symbol *symbol = find_symbol(link, str_from(pattern->text));
        if (pattern->version != VER_NDX_LOCAL && !pattern->is_cxx &&
            (!symbol || symbol->kind != SYMBOL_DEFINED))
            link_error(link, "the version script names the undefined symbol '%s'", pattern->text);
    }
}

static bool is_excluded(const Link *link, const Object *object) {
    const StringList *names = &link->options->excluded_archives;
    for (uint32_t i = 0; i < names->count && object && object->archive; i++) {
        Str name = str_from(names->items[i]);
        Str archive = str_from(path_base_name(object->archive));
        if (str_equal(name, STR("ALL")) || str_equal(name, archive) ||
            (str_starts_with(archive, name) && strcmp(archive.text + name.length, ".a") == 0))
            return true;
    }
    return false;
}

static bool binds_to_itself(const Link *link, const Symbol *symbol) {
    const LinkOptions *options = link->options;
    Symbolic symbolic = options->symbolic;
    bool is_hosts = options->host && !symbol->object && !symbol->section;
    return symbol->binding != STB_GNU_UNIQUE && !is_hosts &&
           (symbolic == SYMBOLIC_ALL || options->dynamic_lists.count != 0 || options->lists_data ||
            options->lists_operator_new || options->lists_type_information ||
            (symbolic == SYMBOLIC_FUNCTIONS && symbol_is_function(symbol)));
}

static void decide_definition(const Link *link, Arena *arena, Symbol *symbol) {
    if (symbol->visibility == STV_HIDDEN || symbol->visibility == STV_INTERNAL ||
        is_excluded(link, symbol->object)) {
        symbol->is_localized = true;
    } else if (symbol->version == VER_NDX_GLOBAL && !symbol->has_version) {
        const Pattern *pattern = match_patterns(&link->version_patterns, arena, symbol_key(symbol));
        if (pattern)
            symbol->version = pattern->version;
        if (link->options->default_version && symbol->version == VER_NDX_GLOBAL)
            symbol->version = VER_NDX_GLOBAL + 1;
        symbol->is_localized |= symbol->version == VER_NDX_LOCAL;
    }
    if (symbol->is_localized || !link->is_dynamic) {
        symbol->is_exported = false;
        return;
    }
    const Pattern *listed = match_patterns(&link->dynamic_list, arena, symbol_key(symbol));
    bool is_listed = (listed && listed->version != VER_NDX_LOCAL) ||
                     (link->options->lists_data && symbol->type == STT_OBJECT);
    symbol->is_exported |= link->is_shared || link->options->export_dynamic || is_listed;
    symbol->is_preemptible = link->is_shared && symbol->visibility == STV_DEFAULT &&
                             (is_listed || !binds_to_itself(link, symbol));
}

// Whether a symbol that nothing defines is for the dynamic linker to find.
static bool is_left_to_loader(const Link *link) {
    return link->options->ignore_unresolved || link->options->warn_unresolved
               ? link->has_loader
               : link->is_shared && !link->options->no_undefined;
}

static void decide_run(Link *link, size_t index, Arena *arena) {
    const SymbolRun *run = &link->global_runs.items[index];
    FOR_EACH_IN_RUN (symbol, run) {
        if (symbol->kind == SYMBOL_DEFINED)
            decide_definition(link, arena, symbol);
        else if (symbol->kind == SYMBOL_SHARED)
            symbol->is_preemptible = true;
        else if (symbol->is_required)
            symbol->is_preemptible = is_left_to_loader(link) && symbol->visibility == STV_DEFAULT &&
                                     !symbol->has_version;
        else
            symbol->is_preemptible = link->has_loader && link->options->dynamic_undefined_weak &&
                                     symbol->visibility == STV_DEFAULT;
        if (symbol->is_exported)
            symbol_gnu_hash(symbol); // while there are threads to share the work
    }
}

void check_required_symbols(Link *link) {
    for (uint32_t i = 0; i < link->options->required.count; i++) {
        const Symbol *symbol = intern_symbol(link, link->options->required.items[i]);
        if (symbol->kind == SYMBOL_UNDEFINED)
            link_error(link, "the required symbol '%s' is not defined", symbol->name);
    }
}

void decide_exports(Link *link) {
    apply_named_versions(link);
    if (link->options->no_undefined_version)
        check_version_script_names(link);
    if (link->is_shared)
        define_version_symbols(link);
    serve_libraries(link);
    for_each(link, link->global_runs.count, decide_run);
}
