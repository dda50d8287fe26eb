// Quoting for make.
#include "base/make_name.h"

#include "base/buffer.h"
#include "base/fail.h"

const char *quote_for_make(Arena *arena, const char *path) {
    Buffer quoted = {.arena = arena};
    size_t backslashes = 0;
    for (const char *at = path; *at; at++) {
        if (*at == '\n' || *at == ';')
            fail("cannot name '%s' in a make rule, since it holds a %s", path,
                 *at == ';' ? "semicolon" : "newline");
        if (strchr(" \t#:", *at))
            buffer_fill(&quoted, '\\', backslashes + 1);
        if (*at == '$')
            buffer_byte(&quoted, '$');
        buffer_byte(&quoted, *at);
        backslashes = *at == '\\' ? backslashes + 1 : 0;
    }
    return buffer_terminate(&quoted);
}
