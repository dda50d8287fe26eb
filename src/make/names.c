// Lists of file names: their quoting, home folders, wildcards and groups of archive members.
#include "make/crew.h"
#include "make/graph_state.h"

#include <glob.h>
#include <pwd.h>
#include <stdlib.h>
#include <unistd.h>

// Takes the next name off `text`. Backslashes quote blanks, colons, bars and each other before one.
static bool next_name(Arena *arena, Str *text, Str *name) {
    Str whole = trim_start(*text);
    if (!next_word(text, name))
        return false;
    if (LIKELY(!str_find(*name, '\\')))
        return true;
    Buffer unquoted = {.arena = arena};
    const char *at = whole.text;
    for (; at < str_end(whole); at++) {
        bool is_special = is_blank(*at) || *at == ':' || *at == '|';
        size_t backslashes = is_special ? backslashes_before(whole.text, at) : 0;
        unquoted.length -= (backslashes + 1) / 2;
        if (is_space(*at) && backslashes % 2 == 0)
            break;
        buffer_byte(&unquoted, *at);
    }
    *name = buffer_contents(&unquoted);
    *text = str_between(at, str_end(whole));
    return true;
}

Str expand_tilde(Make *make, Str name) {
    const char *slash = str_find(name, '/');
    Str user = str_between(name.text + 1, slash ? slash : str_end(name));
    const char *home = NULL;
    if (user.length == 0) {
        home = expand_variable(make, NULL, STR("HOME")).text;
        home = home[0] ? home : getenv("HOME");
    }
    if (!home || !home[0]) {
        const struct passwd *entry =
            user.length > 0 ? getpwnam(arena_string(make->arena, user)) : getpwuid(getuid());
        if (!entry)
            return name;
        home = entry->pw_dir;
    }
    Str rest = str_after(name, user.length + 1);
    return str_from(arena_format(make->arena, "%s%.*s", home, STR_ARGS(rest)));
}

static bool has_wildcard(Str name) {
    return find_any(name.text, str_end(name), STR("*?[")) < str_end(name);
}

// Appends in order the paths that match, each with `ending` after it.
static void add_globbed(Make *make, Str wildcard, int flags, const char *ending, Words *names) {
    glob_t found = {0};
    uint32_t first = names->count;
    if (glob(arena_string(make->arena, wildcard), GLOB_NOSORT | flags, NULL, &found) == 0) {
        for (size_t i = 0; i < found.gl_pathc; i++)
            PUSH(make->arena, names,
                 str_from(arena_format(make->arena, "%s%s", found.gl_pathv[i], ending)));
        qsort(names->items + first, found.gl_pathc, sizeof *names->items, compare_strings);
    }
    globfree(&found);
}

// The last folders of a wildcard are listed by the graph, which would else list them again.
static void add_existing(Make *make, Str name, Words *names) {
    Str folder = folder_part(name);
    Str base = str_after(name, folder.length);
    bool is_simple = make->graph && base.length != 0 && !str_find(name, '\\');
    if (is_simple && has_wildcard(base)) {
        Words folders = {0};
        if (has_wildcard(folder))
            add_globbed(make, (Str){folder.text, folder.length - 1}, GLOB_ONLYDIR, "/", &folders);
        else
            PUSH(make->arena, &folders, folder);
        folders_match(make, &folders, arena_string(make->arena, base), names);
    } else if (is_simple && !has_wildcard(folder)) {
        name = arena_str(make->arena, name);
        if (file_exists(name.text))
            PUSH(make->arena, names, name);
    } else {
        add_globbed(make, name, 0, "", names);
    }
}

enum { NAMES_PER_TASK = 64 };

static void empty_missing_names(void *argument, size_t task, unsigned worker) {
    (void)worker;
    const Words *names = argument;
    for (size_t i = task * NAMES_PER_TASK; i < MIN((task + 1) * NAMES_PER_TASK, names->count); i++)
        if (!file_exists(names->items[i].text))
            names->items[i].length = 0;
}

// A makefile may ask which of thousands of dependency files there are.
static void drop_missing_names(Make *make, Words *names, uint32_t first) {
    Words asked = {names->items + first, names->count - first, 0};
    for (uint32_t i = 0; i < asked.count; i++)
        asked.items[i] = arena_str(make->arena, asked.items[i]);
    crew_for(make, (asked.count + NAMES_PER_TASK - 1) / NAMES_PER_TASK, empty_missing_names,
             &asked);
    names->count = first;
    for (uint32_t i = 0; i < asked.count; i++)
        if (asked.items[i].length != 0)
            names->items[names->count++] = asked.items[i];
}

static void add_name(Make *make, Str name, unsigned flags, Words *names) {
    if (!(flags & NAMES_KEEP_DOT))
        name = without_dot_slash(name);
    if ((flags & NAMES_GLOB) && name.text[0] == '~')
        name = expand_tilde(make, name);
    if (!(flags & NAMES_GLOB) || !((flags & NAMES_EXISTING) || has_wildcard(name))) {
        PUSH(make->arena, names, name);
        return;
    }
    uint32_t first = names->count;
    add_existing(make, name, names);
    if (names->count == first && !(flags & NAMES_EXISTING))
        PUSH(make->arena, names, name);
}

// If `name` opens a group such as `lib(a b)`, takes the rest of it off `text` and adds each member.
static bool add_archive_group(Make *make, Str name, Str *text, Words *names) {
    const char *open = str_find(name, '(');
    if (!open || open == name.text || str_end(name)[-1] == ')')
        return false;
    Str rest = *text;
    Str word;
    do {
        if (!next_word(&rest, &word))
            return false;
    } while (str_end(word)[-1] != ')');
    Str archive = without_dot_slash(str_between(name.text, open));
    Str first = str_between(open + 1, str_end(name));
    Str others = str_between(text->text, rest.text - 1);
    Str members =
        str_from(arena_format(make->arena, "%.*s%.*s", STR_ARGS(first), STR_ARGS(others)));
    while (next_word(&members, &word))
        PUSH(make->arena, names,
             str_from(arena_format(make->arena, "%.*s(%.*s)", STR_ARGS(archive), STR_ARGS(word))));
    *text = rest;
    return true;
}

void split_names(Make *make, Str text, unsigned flags, Words *names) {
    if (text.length == 0)
        return;
    if (find_any(text.text, str_end(text), STR("\\*?[~(")) == str_end(text)) {
        uint32_t first = names->count;
        for (Str name; next_word(&text, &name);)
            PUSH(make->arena, names, flags & NAMES_KEEP_DOT ? name : without_dot_slash(name));
        if (flags & NAMES_EXISTING && names->count > first)
            drop_missing_names(make, names, first);
        return;
    }
    for (Str name; next_name(make->arena, &text, &name);)
        if (!(flags & NAMES_ARCHIVES) || !add_archive_group(make, name, &text, names))
            add_name(make, name, flags, names);
}

void split_prerequisites(Make *make, Str text, unsigned flags, Words *normal, Words *order_only) {
    const char *bar = find_unquoted(text, '|');
    split_names(make, bar ? str_between(text.text, bar) : text, flags, normal);
    if (bar)
        split_names(make, str_between(bar + 1, str_end(text)), flags, order_only);
}
