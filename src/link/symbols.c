// The table of global symbols, and the rules that say which of two definitions stands: a strong one
// beats a common one, that beats a weak one, and any of an object's beats a shared library's.
#include "link/passes.h"

enum { RUN_LENGTH = 512, FIRST_CAPACITY = 64 };

static Symbol *new_symbol(Link *link) {
    if (link->global_runs.count == 0 || LAST(&link->global_runs).count == RUN_LENGTH) {
        SymbolRun run = {
            .symbols = heap_take(link->arena->heap, RUN_LENGTH * sizeof(Symbol), sizeof(Symbol))};
        PUSH(link->arena, &link->global_runs, run);
    }
    SymbolRun *run = &LAST(&link->global_runs);
    return &run->symbols[run->count++];
}

static Symbol *intern(Link *link, const char *name, NameKey key) {
    MapEntry *entry = map_entry_hashed(&link->symbols, (Str){name, key.length}, key.hash);
    if (!entry->value) {
        Symbol *symbol = entry->value = new_symbol(link);
        symbol->name = name;
        symbol->length = key.length;
        symbol->has_version = key.has_version;
        symbol->version = VER_NDX_GLOBAL;
        if (UNLIKELY(key.has_version))
            PUSH(link->arena, &link->versioned, symbol);
    }
    return entry->value;
}

Symbol *intern_symbol(Link *link, const char *name) {
    return intern(link, name, name_key(name));
}

Symbol *find_symbol(const Link *link, Str name) {
    return map_get(&link->symbols, name);
}

void define_by_linker(Symbol *symbol) {
    symbol->kind = SYMBOL_DEFINED;
    symbol->object = NULL;
    symbol->section = NULL;
    symbol->value = symbol->size = 0;
    symbol->type = STT_NOTYPE;
    symbol->binding = STB_GLOBAL;
    symbol->version = VER_NDX_GLOBAL;
}

static void look_for(Link *link, Symbol *symbol) {
    if (!find_in_libraries(link, symbol))
        PUSH(link->arena, &link->unresolved, symbol);
}

void want_symbol(Link *link, Symbol *symbol) {
    if (symbol->is_wanted)
        return;
    if (symbol->kind == SYMBOL_UNDEFINED && !symbol->is_referenced)
        look_for(link, symbol);
    symbol->is_wanted = true;
    if (symbol->kind == SYMBOL_UNDEFINED)
        PUSH(link->arena, &link->wanted, symbol);
}

static void refer(Link *link, Symbol *symbol, Object *object, bool is_weak) {
    if (symbol->kind == SYMBOL_UNDEFINED && (!symbol->object || (!is_weak && !symbol->is_required)))
        symbol->object = object;
    if (!is_weak) {
        want_symbol(link, symbol);
        symbol->is_required = true;
    } else if (symbol->kind == SYMBOL_UNDEFINED && !symbol->is_referenced && !symbol->is_wanted) {
        look_for(link, symbol);
    }
    symbol->is_referenced = true;
}

Symbol *require_root(Link *link, const char *name) {
    Symbol *symbol = intern_symbol(link, name);
    refer(link, symbol, NULL, false);
    PUSH(link->arena, &link->roots, symbol);
    return symbol;
}

static void redirect(Link *link, const char *from, const char *to) {
    Symbol *target = intern_symbol(link, to);
    intern_symbol(link, from)->is_wrapped = true;
    map_entry(&link->wraps, str_from(from))->value = target;
}

void seed_symbols(Link *link) {
    const LinkOptions *options = link->options;
    map_reserve(&link->symbols, FIRST_CAPACITY);
    for (uint32_t i = 0; i < options->wrapped.count; i++) {
        const char *name = options->wrapped.items[i];
        redirect(link, name, arena_format(link->arena, "__wrap_%s", name));
        redirect(link, arena_format(link->arena, "__real_%s", name), name);
    }
    for (uint32_t i = 0; i < options->undefined.count; i++)
        require_root(link, options->undefined.items[i]);
    for (uint32_t i = 0; i < options->required.count; i++)
        require_root(link, options->required.items[i]);
    if (options->entry || !(link->entry || link->is_shared || options->relocatable))
        link->entry = require_root(link, options->entry ? options->entry : "_start");
}

// The strictest visibility that any object gives a name holds for all. No library can then serve.
static void restrict_visibility(Link *link, Symbol *symbol, unsigned visibility) {
    if (symbol->visibility == STV_DEFAULT || visibility < symbol->visibility)
        symbol->visibility = (uint8_t)visibility;
    if (symbol->kind != SYMBOL_SHARED)
        return;
    symbol->kind = SYMBOL_UNDEFINED;
    symbol->object = NULL;
    symbol->value = symbol->size = 0;
    symbol->version = VER_NDX_GLOBAL;
    symbol->is_wanted = false;
    if (symbol->is_required)
        want_symbol(link, symbol);
}

typedef enum { STRENGTH_NONE, STRENGTH_WEAK, STRENGTH_COMMON, STRENGTH_STRONG } Strength;

static Strength strength(const Symbol *symbol) {
    if (symbol->kind == SYMBOL_DEFINED)
        return symbol->binding == STB_WEAK ? STRENGTH_WEAK : STRENGTH_STRONG;
    return symbol->kind == SYMBOL_COMMON ? STRENGTH_COMMON : STRENGTH_NONE;
}

// An assembler may give one definition under both "name" and "name@@VERSION".
static bool is_same_definition(const Symbol *a, const Symbol *b) {
    return a->section == b->section && a->value == b->value;
}

static void take_definition(Link *link, Symbol *symbol, const Symbol *offer) {
    if (offer->has_version && !symbol->has_version)
        PUSH(link->arena, &link->versioned, symbol);
    symbol->name = offer->name;
    symbol->object = offer->object;
    symbol->section = offer->section;
    symbol->value = offer->value;
    symbol->size = offer->size;
    symbol->version = VER_NDX_GLOBAL;
    symbol->kind = offer->kind;
    symbol->type = offer->type;
    symbol->binding = offer->binding;
    symbol->is_large = offer->is_large;
    symbol->has_version = offer->has_version;
    // An archive member that gives a common symbol a value is worth taking.
    if (offer->kind == SYMBOL_COMMON) {
        link->has_commons = true;
        PUSH(link->arena, &link->wanted, symbol);
    }
}

static void define(Link *link, Symbol *symbol, const Symbol *offer) {
    Strength held = strength(symbol);
    Strength offered = strength(offer);
    if (UNLIKELY(link->options->warn_common) && MIN(held, offered) == STRENGTH_COMMON)
        link_warning(link, "%s: the common symbol '%s' is also defined in %s", definer_name(offer),
                     symbol->name, definer_name(symbol));
    if (offered > held ||
        (offered == held && offer->has_version && is_same_definition(symbol, offer))) {
        take_definition(link, symbol, offer);
    } else if (offered == STRENGTH_COMMON && held == STRENGTH_COMMON) {
        symbol->is_large &= offer->is_large;
        symbol->size = MAX(symbol->size, offer->size);
        symbol->value = MAX(symbol->value, offer->value);
    } else if (offered == STRENGTH_STRONG && !link->options->allow_multiple_definition &&
               !is_same_definition(symbol, offer) &&
               (symbol->binding != STB_GNU_UNIQUE || offer->binding != STB_GNU_UNIQUE)) {
        report_multiple_definition(link, symbol, offer);
    }
}

static Symbol *resolve(Link *link, Object *object, uint32_t index) {
    const ElfSymbol *record = &object->table.items[index];
    NameKey key = object->keys[index - object->table.first_global];
    const char *name = object->table.names.text + record->st_name;
    Symbol *symbol = intern(link, name, key);
    if (UNLIKELY(symbol->is_wrapped) && record->st_shndx == SHN_UNDEF)
        symbol = map_get(&link->wraps, symbol_key(symbol));
    if (record->st_other != 0) {
        symbol->marks |= record->st_other >> MARKS_SHIFT;
        if (ELF64_ST_VISIBILITY(record->st_other) != STV_DEFAULT)
            restrict_visibility(link, symbol, ELF64_ST_VISIBILITY(record->st_other));
    }
    uint8_t binding = ELF64_ST_BIND(record->st_info);
    uint8_t type = ELF64_ST_TYPE(record->st_info);
    if (UNLIKELY(binding == STB_LOCAL || type == STT_SECTION))
        elf_fail_damaged(&object->file, "a local symbol stands among the global ones");
    Section *section = defining_section(object, index, link->arena);
    if (record->st_shndx == SHN_UNDEF || (section && section->is_duplicate)) {
        if (symbol->kind == SYMBOL_UNDEFINED &&
            (type == STT_TLS || (link->options->relocatable && type != STT_NOTYPE)))
            symbol->type = type;
        refer(link, symbol, object, binding == STB_WEAK);
        return symbol;
    }
    bool is_common = !section && record->st_shndx != SHN_ABS;
    if (is_common && record->st_shndx != SHN_COMMON &&
        record->st_shndx != link->target->large_common_index)
        elf_fail_damaged(&object->file, "a symbol has an unknown section index");
    Symbol offer = {
        .name = name,
        .object = object,
        .section = section,
        .value = record->st_value,
        .size = record->st_size,
        .kind = is_common ? SYMBOL_COMMON : SYMBOL_DEFINED,
        .type = type == STT_COMMON ? STT_OBJECT : type,
        .binding = binding,
        .is_large = record->st_shndx == link->target->large_common_index,
        .has_version = key.has_version,
    };
    define(link, symbol, &offer);
    return symbol;
}

void add_object(Link *link, Object *object) {
    PUSH(link->arena, &link->objects, object);
    discard_duplicate_groups(link, object);
    uint32_t count = global_count(object);
    for (uint32_t i = 0; i < count + 2 * LOOKAHEAD; i++) {
        if (i < count)
            map_prefetch_entry(&link->symbols, object->keys[i].hash);
        if (i - LOOKAHEAD < count)
            map_prefetch_contents(&link->symbols, object->keys[i - LOOKAHEAD].hash);
        uint32_t due = i - 2 * LOOKAHEAD;
        if (due < count)
            object->globals[due] = resolve(link, object, object->table.first_global + due);
    }
}
