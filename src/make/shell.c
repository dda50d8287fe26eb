// Splitting commands into words. Most lines of a recipe are a program and its arguments, and
// starting a shell to split those would take as long as compiling a small file.
#include "make/shell.h"

#include "base/buffer.h"
#include "make/process.h"
#include "make/text.h"

#define SHELL_SYNTAX "#;\"*?[]&|<>(){}$`^~!"

static const char *const shell_commands[] = {
    ".",        ":",       "alias", "bg",    "break",  "case",   "cd",   "command",
    "continue", "eval",    "exec",  "exit",  "export", "fc",     "fg",   "for",
    "getopts",  "hash",    "if",    "jobs",  "login",  "logout", "read", "readonly",
    "return",   "set",     "shift", "test",  "times",  "trap",   "type", "ulimit",
    "umask",    "unalias", "unset", "until", "wait",   "while",
};
static const char *const posix_shells[] = {"sh", "bash", "ksh", "rksh", "zsh", "ash", "dash"};

bool is_among(Str word, const char *const *words, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (str_equal(word, str_from(words[i])))
            return true;
    }
    return false;
}

bool shell_is_posix(const Shell *shell) {
    Str name = str_after(shell->program, folder_part(shell->program).length);
    return is_among(name, posix_shells, COUNT_OF(posix_shells));
}

// Appends the words of `line`. Returns false at anything that only a shell can do.
static bool split_words(Arena *arena, Str line, StringList *words) {
    char *out = arena_allocate(arena, line.length + 1);
    bool is_in_word = false;
    bool is_quoted = false;
    for (size_t at = 0; at < line.length; at++) {
        char character = line.text[at];
        if (!is_quoted && character == '\\' && at + 1 < line.length && line.text[at + 1] == '\n') {
            at++;
            continue;
        }
        if (!is_quoted && is_blank(character)) {
            if (is_in_word)
                *out++ = '\0';
            is_in_word = false;
            continue;
        }
        if (!is_in_word)
            PUSH(arena, words, out);
        is_in_word = true;
        if (character == '\'')
            is_quoted = !is_quoted;
        else if (is_quoted)
            *out++ = character;
        else if (character == '\\' && at + 1 < line.length)
            *out++ = line.text[++at];
        else if (strchr(SHELL_SYNTAX "\n\\", character) || (character == '=' && words->count == 1))
            return false;
        else
            *out++ = character;
    }
    *out = '\0';
    return !is_quoted;
}

static StringList terminated(Arena *arena, StringList words) {
    PUSH(arena, &words, NULL);
    words.count--;
    return words;
}

static bool is_default(const Shell *shell) {
    for (size_t i = 0; i < shell->ifs.length; i++) {
        if (!strchr(" \t\n", shell->ifs.text[i]))
            return false;
    }
    return str_equal(shell->program, STR(DEFAULT_SHELL)) &&
           (str_equal(shell->flags, STR("-c")) || str_equal(shell->flags, STR("-ec")));
}

StringList shell_script_words(Arena *arena, const Shell *shell, Str script) {
    Str program = shell->program;
    StringList words = shell_next_command(arena, &program);
    if (words.count == 0)
        PUSH(arena, &words, DEFAULT_SHELL);
    Str rest = shell->flags;
    StringList flags = shell_next_command(arena, &rest);
    for (uint32_t i = 0; i < flags.count; i++)
        PUSH(arena, &words, flags.items[i]);
    PUSH(arena, &words, arena_string(arena, script));
    return terminated(arena, words);
}

StringList shell_words(Arena *arena, const Shell *shell, Str line) {
    while (line.length != 0 && is_blank(line.text[0]))
        line = str_after(line, 1);
    StringList words = {0};
    if (line.length == 0)
        return words;
    if (is_default(shell) && split_words(arena, line, &words) &&
        (words.count == 0 ||
         !is_among(str_from(words.items[0]), shell_commands, COUNT_OF(shell_commands))))
        return terminated(arena, words);
    return shell_script_words(arena, shell, line);
}

// Whether the word before `sign` is the number of a descriptor that it redirects, as in 2>log.
static bool is_redirected(Str written, char sign) {
    for (size_t i = 0; i < written.length; i++) {
        if (written.text[i] < '0' || written.text[i] > '9')
            return false;
    }
    return sign == '<' || sign == '>';
}

StringList shell_next_command(Arena *arena, Str *script) {
    StringList words = {0};
    Buffer word = {.arena = arena};
    char quote = 0;
    bool has_quotes = false; // which make a word even of nothing
    size_t at = 0, start = 0;
    for (bool is_over = false; !is_over; at++) {
        char character = at < script->length ? script->text[at] : '\0';
        is_over = !character || (!quote && strchr(";&|<>()\n", character));
        if (is_over || (!quote && is_blank(character))) {
            if ((word.length != 0 || has_quotes) &&
                !is_redirected((Str){script->text + start, at - start}, character))
                PUSH(arena, &words,
                     arena_string(arena, (Str){buffer_terminate(&word), word.length}));
            word.length = 0;
            has_quotes = false;
            start = at + 1;
        } else if (character == '\\' && quote != '\'' && at + 1 < script->length &&
                   (!quote || strchr("\"\\$`\n", script->text[at + 1]))) {
            if (script->text[++at] != '\n')
                buffer_byte(&word, script->text[at]);
        } else if (quote ? character == quote : character == '"' || character == '\'') {
            quote = quote ? '\0' : character;
            has_quotes = true;
        } else {
            buffer_byte(&word, character);
        }
    }
    at = MIN(at, script->length);
    *script = str_after(*script, at);
    return words;
}
