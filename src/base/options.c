// Matching words against option tables, and response files.
#include "base/options.h"

#include "base/fail.h"
#include "base/file.h"
#include "base/saved_text.h"

#include <ctype.h>

enum { HELP_COLUMN = 30, MOST_RESPONSE_FILES = 2000 };

// Returns what follows the option's name in `word`, or NULL if the word is not that option.
static const char *match(const OptionTable *table, const Option *option, const char *word) {
    const char *name = option->name;
    if (table->either_dashes && name[1] == '-' && word[1] != '-')
        name++;
    while (*name && *name == *word) {
        name++;
        word++;
    }
    bool fits =
        !*word || option->forms & VALUE_JOINED || (option->forms & VALUE_EQUALS && *word == '=');
    return !*name && fits ? word : NULL;
}

static char first_letter(const char *word) {
    return word[1] == '-' && word[2] ? word[2] : word[1];
}

static void list_letters(OptionReader *reader) {
    assert(reader->table->count <= MOST_OPTIONS);
    for (size_t i = 0; i < reader->table->count; i++) {
        char letter = first_letter(reader->table->options[i].name);
        reader->letters[i] = letter ? letter : '-';
    }
}

static const char *read_value(OptionReader *reader, const Argument *argument, const char *rest) {
    unsigned forms = argument->option->forms;
    if (*rest)
        return forms & VALUE_EQUALS && *rest == '=' ? rest + 1 : rest;
    if (forms == 0 || forms & VALUE_OPTIONAL)
        return NULL;
    if (forms == VALUE_JOINED)
        return rest;
    if (!(forms & VALUE_SEPARATE) || reader->next == reader->words.count)
        fail("missing argument to '%s'", argument->word);
    return reader->words.items[reader->next++];
}

Speller options_speller(const char *word) {
    return speller_for((Str){word, strcspn(word, "=")});
}

void options_fail_unknown(const OptionTable *table, const char *word, Speller speller) {
    for (size_t i = 0; i < table->count; i++)
        speller_consider(&speller, str_from(table->options[i].name));
    if (!speller.best.text)
        fail("unrecognized command-line option '%s'", word);
    fail("unrecognized command-line option '%s'; did you mean '%.*s%s'?", word,
         STR_ARGS(speller.best), word + speller.word.length);
}

bool options_next(OptionReader *reader, Argument *argument) {
    if (reader->next == reader->words.count)
        return false;
    const char *word = reader->words.items[reader->next++];
    *argument = (Argument){.value = word, .word = word};
    if (word[0] != '-' || word[1] == '\0')
        return true;
    const char *shortest_rest = NULL;
    char letter = first_letter(word);
    if (!reader->letters[0])
        list_letters(reader);
    for (const char *at = reader->letters; (at = strchr(at, letter)); at++) {
        size_t i = (size_t)(at - reader->letters);
        const char *rest = match(reader->table, &reader->table->options[i], word);
        if (rest && (!shortest_rest || rest > shortest_rest)) {
            shortest_rest = rest;
            argument->option = &reader->table->options[i];
        }
    }
    if (!shortest_rest)
        options_fail_unknown(reader->table, word, options_speller(word));
    argument->value = read_value(reader, argument, shortest_rest);
    return true;
}

void options_describe(const OptionTable *table, Buffer *text) {
    for (size_t i = 0; i < table->count; i++) {
        const Option *option = &table->options[i];
        if (!option->help)
            continue;
        size_t start = text->length;
        buffer_format(text, "  %s", option->name);
        if (option->forms & VALUE_OPTIONAL)
            buffer_format(text, "[=%s]", option->value_name);
        else if (option->forms & VALUE_EQUALS)
            buffer_format(text, "=%s", option->value_name);
        else if (option->forms != 0)
            buffer_format(text, option->forms & VALUE_SEPARATE ? " %s" : "%s", option->value_name);
        size_t width = text->length - start;
        buffer_fill(text, ' ', width + 2 < HELP_COLUMN ? HELP_COLUMN - width : 2);
        buffer_format(text, "%s\n", option->help);
    }
}

// Splits at white space, honouring both kinds of quotes and backslashes, as the GNU tools do.
static StringList split_words(Arena *arena, Str text) {
    StringList words = {0};
    char *out = arena_allocate(arena, text.length + 1);
    for (size_t at = 0; at < text.length; at++) {
        if (isspace((unsigned char)text.text[at]))
            continue;
        PUSH(arena, &words, out);
        for (char quote = 0; at < text.length && (quote || !isspace((unsigned char)text.text[at]));
             at++) {
            bool is_escaped = text.text[at] == '\\' && at + 1 < text.length;
            at += is_escaped;
            at += str_starts_with((Str){text.text + at, text.length - at}, STR("\r\n"));
            char character = text.text[at];
            if (is_escaped)
                *out++ = character;
            else if (quote && character == quote)
                quote = 0;
            else if (!quote && (character == '"' || character == '\''))
                quote = character;
            else
                *out++ = character;
        }
        *out++ = '\0';
    }
    return words;
}

static void expand_into(Arena *arena, StringList *expanded, StringList words,
                        unsigned *files_read) {
    for (uint32_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        File file;
        if (word[0] != '@' || !file_read(arena->heap, word + 1, &file)) {
            PUSH(arena, expanded, word);
            continue;
        }
        if (++*files_read > MOST_RESPONSE_FILES)
            fail("more than %d response files: does '%s' name itself?", MOST_RESPONSE_FILES,
                 word + 1);
        Str text = checked_text(arena->heap, word + 1, file.contents);
        expand_into(arena, expanded, split_words(arena, text), files_read);
    }
}

StringList expand_response_files(Arena *arena, StringList words) {
    StringList expanded = {0};
    unsigned files_read = 0;
    expand_into(arena, &expanded, words, &files_read);
    return expanded;
}
