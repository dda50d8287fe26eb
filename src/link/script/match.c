// Which pattern takes each section: the first in the script that fits. From here until it is laid
// out, a section holds the number of its pattern in `address`.
#include "link/script/tree.h"

#include <fnmatch.h>
#include <limits.h>

Definition *new_definition(Link *link, const char *name) {
    Definition *definition = NEW(link->arena, Definition);
    definition->output.name = name;
    definition->output.header.sh_addralign = 1;
    PUSH(link->arena, &link->parsed_script->definitions, definition);
    return definition;
}

static bool matches_text(const char *glob, Str text) {
    char copy[PATH_MAX];
    if (text.length >= sizeof copy)
        return false;
    *(char *)mempcpy(copy, text.text, text.length) = '\0';
    return fnmatch(glob, copy, 0) == 0;
}

// The path of an object, or its name in its archive.
static Str own_name(const Object *object) {
    Str name = str_from(object->file.name);
    size_t skipped = object->archive ? strlen(object->archive) + 1 : 0;
    if (skipped == 0 || skipped >= name.length || name.text[name.length - 1] != ')')
        return name;
    return (Str){name.text + skipped, name.length - skipped - 1};
}

// A name without a folder fits a file in any.
static bool matches_path(const char *glob, const char *path) {
    return fnmatch(glob, path, 0) == 0 || strcmp(glob, path_base_name(path)) == 0;
}

// `object` is NULL for the linker's own sections.
static bool matches_file(const char *glob, const Object *object) {
    if (glob[0] == '*' && glob[1] == '\0')
        return true;
    if (!object)
        return false;
    const char *colon = strchr(glob, ':');
    if (!colon && !object->archive)
        return matches_path(glob, object->file.name);
    if (!colon)
        return matches_text(glob, own_name(object)) || matches_path(glob, object->archive);
    if (colon[1] != '\0' && !matches_text(colon + 1, own_name(object)))
        return false;
    char archive[PATH_MAX];
    size_t length = MIN((size_t)(colon - glob), sizeof archive - 1);
    *(char *)mempcpy(archive, glob, length) = '\0';
    return object->archive ? matches_path(archive, object->archive) : length == 0;
}

static bool is_excluded(const StringList *globs, const Object *object) {
    for (uint32_t i = 0; i < globs->count; i++) {
        if (matches_file(globs->items[i], object))
            return true;
    }
    return false;
}

// All but the section's name.
static bool admits(const SectionPattern *pattern, const Section *section, const Object *object) {
    const Selection *selection = pattern->selection;
    return !selection->definition->is_disabled &&
           (section->flags & selection->required_flags) == selection->required_flags &&
           !(section->flags & selection->barred_flags) && matches_file(selection->file, object) &&
           !is_excluded(&selection->excluded_files, object) &&
           !is_excluded(&pattern->excluded_files, object);
}

static bool matches_rest(const char *glob, const char *name) {
    if (glob[0] == '\0')
        return name[0] == '\0';
    return (glob[0] == '*' && glob[1] == '\0') || fnmatch(glob, name, 0) == 0;
}

uint64_t find_pattern(const Script *script, const Section *section, const Object *object) {
    uint64_t best = NO_PATTERN;
    Str name = str_from(section->name);
    for (uint32_t i = 0; i < script->literal_lengths.count; i++) {
        size_t length = script->literal_lengths.items[i];
        const SectionPatterns *list =
            length <= name.length ? map_get(&script->patterns_by_start, (Str){name.text, length})
                                  : NULL;
        for (uint32_t j = 0; list && j < list->count && list->items[j]->number < best; j++) {
            const SectionPattern *pattern = list->items[j];
            if (matches_rest(pattern->glob + length, name.text + length) &&
                admits(pattern, section, object))
                best = pattern->number;
        }
    }
    return best;
}

static void match_object(Link *link, size_t index, Arena *arena) {
    (void)arena;
    const Object *object = link->objects.items[index];
    FOR_EACH_LIVE_SECTION (section, object) {
        section->address = find_pattern(link->script, section, object);
        const SectionPattern *pattern = pattern_of(link->script, section);
        if (pattern && pattern->selection->definition->constraint != ONLY_ALWAYS)
            __atomic_fetch_or(&pattern->selection->definition->matched_flags,
                              section->flags | SHF_ALLOC, __ATOMIC_RELAXED);
    }
}

// Takes out the output sections that break a constraint, and finds their inputs other places.
static void enforce(Link *link, Constraint constraint) {
    bool has_strays = false;
    for (uint32_t i = 0; i < link->script->definitions.count; i++) {
        Definition *definition = link->script->definitions.items[i];
        bool is_writable = definition->matched_flags & SHF_WRITE;
        if (definition->constraint == constraint &&
            is_writable != (constraint == ONLY_IF_WRITABLE)) {
            definition->is_disabled = true;
            has_strays |= definition->matched_flags != 0;
        }
    }
    if (has_strays)
        for_each(link, link->objects.count, match_object);
}

// A section with SHF_LINK_ORDER describes another, and goes with it.
static void discard_dependents(const Object *object) {
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        FOR_EACH_LIVE_SECTION (section, object) {
            const Section *subject = section_subject(section);
            if (subject && !subject->is_live) {
                discard_section(section);
                has_changed = true;
            }
        }
    }
}

static void obey_patterns(Link *link, size_t index, Arena *arena) {
    (void)arena;
    const Object *object = link->objects.items[index];
    FOR_EACH_LIVE_SECTION (section, object) {
        const SectionPattern *pattern = pattern_of(link->script, section);
        const Definition *definition = pattern ? pattern->selection->definition : NULL;
        if (pattern ? definition->is_discarded : link->options->orphans == ORPHANS_DISCARD) {
            discard_section(section);
        } else if (pattern) {
            section->is_retained |= pattern->selection->is_kept;
            section->is_merged &= !definition->is_unloaded;
        }
    }
    discard_dependents(object);
    for (uint32_t i = 0; i < global_count(object); i++) {
        Symbol *symbol = object->globals[i];
        if (symbol->object == object && symbol->section && !symbol->section->is_live)
            symbol->is_localized = true;
    }
}

static void match_sections(Link *link) {
    Script *script = link->script;
    for_each(link, link->objects.count, match_object);
    enforce(link, ONLY_IF_READ_ONLY);
    enforce(link, ONLY_IF_WRITABLE);
    for_each(link, link->objects.count, obey_patterns);
    for (uint32_t i = script->definitions.count; i-- > 0;) {
        Definition *definition = script->definitions.items[i];
        if (!definition->is_disabled && !definition->is_discarded)
            map_entry(&script->definitions_by_name, str_from(definition->output.name))->value =
                definition;
    }
}

void apply_script(Link *link) {
    Script *script = link->script;
    script->dropped = NEW(link->arena, Definition);
    script->dropped->output.name = "/DISCARD/";
    if (link->options->is_flat && link->options->relocatable)
        fail("'-r' cannot give the output format 'binary'");
    link->has_script_layout = script->has_sections || script->has_segments ||
                              script->insertions.count != 0 || script->regions.count != 0 ||
                              script->separations.count != 0 || options_shape_layout(link->options);
    if (link->has_script_layout && !script->replaces_default && !link->options->relocatable)
        add_built_in_script(link);
    insert_statements(script);
    if (link->has_script_layout)
        match_sections(link);
    define_script_symbols(link);
}
