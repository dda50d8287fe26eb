// --why: the chain of references that brought a symbol's object into the link, and under
// --gc-sections the chain that keeps its section.
#include "link/inquiry.h"

#define say(link, ...) buffer_format((link)->report, __VA_ARGS__)

void record_keeper(Link *link, Keeper keeper) {
    Keeper *copy = arena_copy(link->arena, &keeper, sizeof keeper);
    link->keepers.arena = link->arena;
    map_entry(&link->keepers, BYTES_OF(copy->section))->value = copy;
}

// For a symbol that is needed though no object refers to it.
static void tell_root(Link *link, const Symbol *symbol) {
    const char *reason = "is needed by a shared library";
    if (symbol->is_exported && (link->is_shared || link->options->export_dynamic))
        reason = "is exported";
    if (strcmp(symbol->name, link->options->init_function) == 0 ||
        strcmp(symbol->name, link->options->fini_function) == 0)
        reason = "is called on loading or unloading";
    for (uint32_t i = 0; i < link->roots.count; i++) {
        if (link->roots.items[i] == symbol)
            reason = symbol == link->entry ? "is the entry point"
                                           : "is asked for by an option or a script";
    }
    say(link, "  '%s' %s\n", shown_name(link, symbol->name), reason);
}

// Each object was taken for an earlier one, so the chain ends.
static void tell_members(Link *link, const Object *object) {
    for (; object->taken_for && object->taken_by; object = object->taken_by)
        say(link, "  %s refers to '%s'\n", object->taken_by->file.name,
            shown_name(link, object->taken_for->name));
    if (object->taken_for)
        tell_root(link, object->taken_for);
    else if (object->archive)
        say(link, "  %s is under --whole-archive\n", object->archive);
    else
        say(link, "  %s is an input\n", object->file.name);
}

static void tell_sections(Link *link, const Section *section) {
    const Keeper *keeper = map_get(&link->keepers, BYTES_OF(section));
    if (!keeper) {
        say(link, "its section %s is %s\n", section->name,
            section->is_live ? "of a kind that is always kept"
                             : "removed, since nothing that is kept refers to it");
        return;
    }
    say(link, "its section %s is kept because\n", section->name);
    for (; keeper->user; keeper = map_get(&link->keepers, BYTES_OF(keeper->user))) {
        say(link, "  %s:(%s) ", keeper->user->object->file.name, keeper->user->name);
        if (keeper->symbol)
            say(link, "refers to '%s'\n", shown_name(link, describe_symbol(keeper->symbol)));
        else
            say(link, "is kept, and %s describes it\n", keeper->section->name);
        if (!map_get(&link->keepers, BYTES_OF(keeper->user)))
            return;
    }
    if (keeper->symbol)
        tell_root(link, keeper->symbol);
    else
        say(link, "  %s is %s\n", keeper->section->name,
            keeper->section->is_retained ? "kept for a script, or for __start_ and __stop_"
                                         : "of a kind that is always kept");
}

static const Object *first_user(const Link *link, const Symbol *symbol) {
    for (uint32_t i = 0; i < link->objects.count; i++) {
        const Object *object = link->objects.items[i];
        for (uint32_t j = 0; j < global_count(object); j++) {
            if (object->globals[j] == symbol)
                return object;
        }
    }
    return NULL;
}

static void tell_symbol(Link *link, const Symbol *symbol) {
    const char *name = shown_name(link, symbol->name);
    if (symbol->kind >= SYMBOL_COMMON && symbol->object) {
        say(link, "'%s' is defined in %s, which is in the link because\n", name,
            symbol->object->file.name);
        tell_members(link, symbol->object);
        if (link->options->gc_sections && symbol->section)
            tell_sections(link, symbol->section);
        return;
    }
    say(link, "'%s' is %s%s, and is needed because\n", name,
        symbol->kind == SYMBOL_UNDEFINED ? "undefined" : "defined ",
        symbol->kind == SYMBOL_SHARED
            ? arena_format(link->arena, "in %s", symbol->library->elf.file.name)
        : symbol->kind == SYMBOL_DEFINED ? "by the linker"
                                         : "");
    const Object *user = first_user(link, symbol);
    if (user) {
        say(link, "  %s refers to '%s'\n", user->file.name, name);
        tell_members(link, user);
    } else {
        tell_root(link, symbol);
    }
}

// A C++ function goes by its mangled name, or its plain one with or without the parameters.
static bool is_called(Link *link, const Symbol *symbol, const char *name) {
    if (!symbol->name || symbol->type == STT_FILE || symbol->type == STT_SECTION)
        return false;
    if (str_equal(symbol_bare_name(symbol), str_from(name)) || strcmp(symbol->name, name) == 0)
        return true;
    const char *shown = shown_name(link, symbol->name);
    size_t length = strlen(name);
    return strncmp(shown, name, length) == 0 && (!shown[length] || shown[length] == '(');
}

void answer_why(Link *link) {
    for (uint32_t i = 0; i < link->options->why.count; i++) {
        const char *name = link->options->why.items[i];
        size_t before = link->report->length;
        for (size_t j = 0; j < run_count(link); j++) {
            FOR_EACH_IN_RUN (symbol, symbol_run(link, j)) {
                if (is_called(link, symbol, name))
                    tell_symbol(link, symbol);
            }
        }
        if (link->report->length == before)
            say(link,
                "'%s' is not in the link: no object in it defines that name or refers to it\n",
                name);
    }
}
