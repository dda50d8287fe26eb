// Quoting with single quotes, within which a shell gives no character a meaning.
#include "base/shell_word.h"

#include "base/buffer.h"

const char *quote_for_shell(Arena *arena, const char *word) {
    if (*word && !strpbrk(word, " \t\r\n\"'\\$`&|;<>()*?[]{}#~!"))
        return word;
    Buffer quoted = {.arena = arena};
    buffer_byte(&quoted, '\'');
    for (; *word; word++)
        buffer_str(&quoted, *word == '\'' ? STR("'\\''") : (Str){word, 1});
    buffer_byte(&quoted, '\'');
    return buffer_terminate(&quoted);
}
