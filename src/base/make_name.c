// Quoting for make. Where there is a choice, the form is one that ninja and CMake read too.
#include "base/make_name.h"

#include "base/buffer.h"
#include "base/fail.h"

static const char *quote(Arena *arena, const char *path, bool is_target) {
    if (!strpbrk(path, " \t#:%|$=\\;\n"))
        return path;
    Buffer quoted = {.arena = arena};
    size_t backslashes = 0;
    for (const char *at = path; *at; at++) {
        if (*at == '\n' || *at == ';')
            fail("cannot name '%s' in a make rule, since it holds a %s", path,
                 *at == ';' ? "semicolon" : "newline");
        if (strchr(is_target ? " \t#:%" : " \t#:|", *at))
            buffer_fill(&quoted, '\\', backslashes + 1);
        if (*at == '$')
            buffer_byte(&quoted, '$');
        // No backslash keeps a line such as "a=b.o: a.c" from being an assignment.
        buffer_str(&quoted, is_target && *at == '=' ? STR("$(or =)") : (Str){at, 1});
        backslashes = *at == '\\' ? backslashes + 1 : 0;
    }
    return buffer_terminate(&quoted);
}

const char *quote_target(Arena *arena, const char *path) {
    return quote(arena, path, true);
}

const char *quote_prerequisite(Arena *arena, const char *path) {
    return quote(arena, path, false);
}

// "a.o: a=b.c" sets a variable, but not with another word in front. That is a later prerequisite,
// or else a variable that is empty to make, in characters that ninja passes over.
const char *leading_prerequisite(Arena *arena, const char *const *paths, size_t count) {
    if (count == 0 || !strchr(paths[0], '='))
        return NULL;
    for (size_t i = 1; i < count; i++) {
        if (!strchr(paths[i], '='))
            return quote_prerequisite(arena, paths[i]);
    }
    return "$^";
}
