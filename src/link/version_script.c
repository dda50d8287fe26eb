// Version scripts and dynamic lists: which names are exported, and under which version.
#include "base/saved_text.h"
#include "link/passes.h"
#include "link/script_reader.h"

#include <errno.h>
#include <fnmatch.h>

#define PUNCTUATION "{};:"

enum { FIRST_VERSION = VER_NDX_GLOBAL + 1, MOST_VERSIONS = 30000, USUAL_CANDIDATES = 256 };

uint16_t find_version(const Link *link, Str name) {
    const uint16_t *index = map_get(&link->version_indices, name);
    return index ? *index : 0;
}

uint16_t add_version(Link *link, Str name) {
    if (link->versions.count == MOST_VERSIONS)
        fail("more than %d versions", MOST_VERSIONS);
    PUSH(link->arena, &link->versions, (Version){.name = name});
    uint16_t index = (uint16_t)(FIRST_VERSION + link->versions.count - 1);
    link->version_indices.arena = link->arena;
    MapEntry *entry = map_entry(&link->version_indices, name);
    if (!entry->value)
        entry->value = arena_copy(link->arena, &index, sizeof index);
    return index;
}

static void add_glob(Arena *arena, PatternSet *set, Pattern *pattern) {
    static const char special[] = "*?[]\\";
    Str text = str_from(pattern->text);
    size_t tail = text.length;
    while (!strchr(special, text.text[tail - 1]))
        tail--;
    set->glob_index.lists.arena = arena;
    affixes_add(&set->glob_index, (Str){text.text, strcspn(text.text, special)},
                str_from(text.text + tail));
    PUSH(arena, &set->globs, pattern);
}

static void add_pattern(Link *link, PatternSet *set, Str text, bool is_quoted, Pattern kind) {
    Pattern *pattern = NEW(link->arena, Pattern);
    *pattern = (Pattern){arena_string(link->arena, text), kind.version, kind.is_cxx};
    if (kind.is_cxx && !set->has_cxx)
        demangle(&set->demangler, link->arena, "_Z"); // loads it, so that threads can copy it
    set->has_cxx |= kind.is_cxx;
    if (!is_quoted && strpbrk(pattern->text, "*?[")) {
        add_glob(link->arena, set, pattern);
        return;
    }
    Map *exact = kind.is_cxx ? &set->exact_cxx : &set->exact;
    exact->arena = link->arena;
    MapEntry *entry = map_entry(exact, text);
    const Pattern *earlier = entry->value;
    if (!earlier || earlier->version == VER_NDX_LOCAL)
        entry->value = pattern;
    PUSH(link->arena, &set->names, pattern);
}

// A lone star yields to any other pattern, and between equals a global one wins.
static int precedence(const Pattern *pattern) {
    bool is_star = pattern->text[0] == '*' && pattern->text[1] == '\0';
    return 2 * !is_star + (pattern->version != VER_NDX_LOCAL);
}

const Pattern *match_patterns(const PatternSet *set, Arena *arena, Str name) {
    const Pattern *best = map_get(&set->exact, name);
    if (best)
        return best;
    const char *demangled = set->has_cxx
                                ? demangle(&(Demangler){set->demangler.function}, arena, name.text)
                                : name.text;
    if (set->has_cxx && (best = map_get(&set->exact_cxx, str_from(demangled))))
        return best;
    uint32_t room[USUAL_CANDIDATES];
    Candidates globs = {room, 0, COUNT_OF(room)};
    affixes_find(&set->glob_index, name, arena, &globs);
    if (set->has_cxx)
        affixes_find(&set->glob_index, str_from(demangled), arena, &globs);
    for (uint32_t i = globs.count; i-- > 0;) {
        const Pattern *pattern = set->globs.items[globs.items[i]];
        if ((!best || precedence(pattern) > precedence(best)) &&
            (precedence(pattern) < 2 ||
             fnmatch(pattern->text, pattern->is_cxx ? demangled : name.text, 0) == 0))
            best = pattern;
    }
    return best;
}

static void parse_pattern(Link *link, ScriptReader *reader, PatternSet *set, Pattern kind) {
    bool is_quoted = reader->is_quoted;
    add_pattern(link, set, script_name(reader), is_quoted, kind);
}

// The last item in braces may go without its semicolon.
static void end_item(ScriptReader *reader) {
    if (!str_equal(reader->token, STR("}")))
        script_expect(reader, ";");
}

static void parse_language(Link *link, ScriptReader *reader, PatternSet *set, uint16_t version) {
    Pattern kind = {.version = version, .is_cxx = str_equal(reader->token, STR("C++"))};
    if (!kind.is_cxx && !str_equal(reader->token, STR("C")))
        script_fail(reader, "extern \"%.*s\" is not supported", STR_ARGS(reader->token));
    script_advance(reader);
    script_expect(reader, "{");
    while (!script_accept(reader, "}")) {
        parse_pattern(link, reader, set, kind);
        end_item(reader);
    }
}

static bool accept_label(ScriptReader *reader, const char *label) {
    ScriptReader ahead = *reader;
    if (!script_accept(&ahead, label) || !script_accept(&ahead, ":"))
        return false;
    *reader = ahead;
    return true;
}

static void parse_patterns(Link *link, ScriptReader *reader, PatternSet *set, uint16_t global) {
    script_expect(reader, "{");
    for (uint16_t version = global; !script_accept(reader, "}");) {
        if (accept_label(reader, "global")) {
            version = global;
        } else if (accept_label(reader, "local")) {
            version = VER_NDX_LOCAL;
        } else {
            if (script_accept(reader, "extern"))
                parse_language(link, reader, set, version);
            else
                parse_pattern(link, reader, set, (Pattern){.version = version});
            end_item(reader);
        }
    }
}

static void parse_version(Link *link, ScriptReader *reader) {
    if (find_version(link, reader->token))
        script_fail(reader, "duplicate version '%.*s'", STR_ARGS(reader->token));
    uint16_t version = add_version(link, script_name(reader));
    parse_patterns(link, reader, &link->version_patterns, version);
    while (reader->token.text && !str_equal(reader->token, STR(";"))) {
        if (!find_version(link, reader->token))
            script_fail(reader, "unknown version '%.*s'", STR_ARGS(reader->token));
        Str parent = script_name(reader);
        PUSH(link->arena, &LAST(&link->versions).parents, parent);
    }
}

void parse_version_nodes(Link *link, ScriptReader *reader) {
    script_recut(reader, PUNCTUATION);
    while (reader->token.text && !script_is_at(reader, "}")) {
        if (script_is_at(reader, "{"))
            parse_patterns(link, reader, &link->version_patterns, VER_NDX_GLOBAL);
        else
            parse_version(link, reader);
        script_expect(reader, ";");
    }
}

static void read_script(Link *link, const char *path, PatternSet *set) {
    File file;
    const char *name = path;
    const StringList *folders = &link->options->library_folders;
    for (uint32_t i = 0; !file_read(link->arena->heap, path, &file); i++) {
        if (errno != ENOENT || name[0] == '/' || i == folders->count)
            fail("cannot read '%s': %s", name, strerror(errno));
        path = arena_format(link->arena, "%s/%s", folders->items[i], name);
    }
    PUSH(link->arena, &link->symbol_lists, path);
    ScriptReader reader =
        script_open(path, checked_text(link->arena->heap, path, file.contents), PUNCTUATION);
    if (set == &link->version_patterns)
        parse_version_nodes(link, &reader);
    while (reader.token.text) {
        parse_patterns(link, &reader, set, VER_NDX_GLOBAL);
        script_expect(&reader, ";");
    }
}

static void list_pattern(Link *link, const char *text) {
    add_pattern(link, &link->dynamic_list, str_from(text), false,
                (Pattern){.version = VER_NDX_GLOBAL});
}

void read_version_scripts(Link *link) {
    const LinkOptions *options = link->options;
    if (options->default_version)
        add_version(link, str_from(options_own_name(options)));
    for (uint32_t i = 0; i < options->version_scripts.count; i++)
        read_script(link, options->version_scripts.items[i], &link->version_patterns);
    for (uint32_t i = 0; i < options->dynamic_lists.count; i++)
        read_script(link, options->dynamic_lists.items[i], &link->dynamic_list);
    for (uint32_t i = 0; i < options->export_lists.count; i++)
        read_script(link, options->export_lists.items[i], &link->dynamic_list);
    for (uint32_t i = 0; i < options->exported_patterns.count; i++)
        list_pattern(link, options->exported_patterns.items[i]);
    if (options->lists_operator_new) {
        list_pattern(link, "_Zn[wa]*");
        list_pattern(link, "_Zd[la]*");
    }
    if (options->lists_type_information)
        list_pattern(link, "_ZT[IS]*");
}
