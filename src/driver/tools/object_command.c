// Reading the command lines of the object tools.
#include "driver/tools/object_command.h"

#include "base/fail.h"
#include "driver/tools.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

static const char *whole_long_option(Arena *arena, const OptionTable *table, const char *word) {
    size_t length = strcspn(word, "=");
    const Option *found = NULL;
    bool is_ambiguous = false;
    for (size_t i = 0; i < table->count; i++) {
        const Option *option = &table->options[i];
        if (strncmp(option->name, word, length) != 0)
            continue;
        if (option->name[length] == '\0')
            return word;
        is_ambiguous |= found && found->id != option->id;
        found = option;
    }
    if (is_ambiguous)
        fail("ambiguous command-line option '%s'", word);
    return found ? arena_format(arena, "%s%s", found->name, word + length) : word;
}

// Returns the letters after the first, if that is a flag and so takes no value; or else "".
static const char *bundled_letters(const OptionTable *table, const char *word) {
    for (size_t i = 0; i < table->count; i++) {
        if (table->options[i].name[1] == word[1] && table->options[i].forms != 0)
            return "";
    }
    return word + 2;
}

// Reads one argument from a reader whose words may be changed.
static Argument read_argument(Arena *arena, OptionReader *reader) {
    const char **word = &reader->words.items[reader->next];
    const char *letters = "";
    if (strncmp(*word, "--", 2) == 0)
        *word = whole_long_option(arena, reader->table, *word);
    else if ((*word)[0] == '-' && (*word)[1] && *(letters = bundled_letters(reader->table, *word)))
        *word = arena_string(arena, (Str){*word, 2});
    Argument argument;
    options_next(reader, &argument);
    if (*letters)
        reader->words.items[--reader->next] = arena_format(arena, "-%s", letters);
    return argument;
}

static void print_help(Arena *arena, const ObjectTool *tool) {
    Buffer text = {.arena = arena};
    options_describe(&tool->table, &text);
    printf("Usage: kiln-%s %s\n\n%s", tool->name, tool->usage, buffer_terminate(&text));
}

// libtool looks for "GNU nm" and "GNU strip".
static void print_version(const ObjectTool *tool) {
    if (!tool->is_own)
        printf("GNU %s (compatible: Kiln) " BINUTILS_VERSION "\n", tool->name);
    printf("kiln-%s (Kiln) " KILN_VERSION "\n", tool->name);
}

bool object_command_read(Arena *arena, const ObjectTool *tool, StringList words,
                         ObjectCommand *command) {
    *command = (ObjectCommand){0};
    OptionReader reader = {.table = &tool->table, .words = words};
    while (reader.next < words.count && strcmp(words.items[reader.next], "--") != 0) {
        Argument argument = read_argument(arena, &reader);
        if (!argument.option) {
            PUSH(arena, &command->operands, argument.value);
        } else if (argument.option->id == OBJECT_HELP) {
            print_help(arena, tool);
            return false;
        } else if (argument.option->id == OBJECT_VERSION) {
            print_version(tool);
            return false;
        } else if (argument.option->id != OBJECT_NO_EFFECT) {
            PUSH(arena, &command->options, argument);
        }
    }
    while (++reader.next < words.count)
        PUSH(arena, &command->operands, words.items[reader.next]);
    return true;
}

void object_command_refuse(const Argument *argument) {
    fail("'%s' is not a supported value for '%s'", argument->value, argument->option->name);
}

uint64_t object_command_number(const Argument *argument, const char *text, uint64_t most) {
    char *end;
    errno = 0;
    uint64_t number = strtoull(text, &end, 0);
    if (!isdigit((unsigned char)*text) || *end || errno != 0 || number > most)
        fail("'%s' is not a valid number for '%s'", text, argument->option->name);
    return number;
}

unsigned object_command_choice(const Argument *argument, const char *const *choices) {
    for (unsigned i = 0; choices[i]; i++) {
        if (strcasecmp(argument->value, choices[i]) == 0)
            return i;
    }
    object_command_refuse(argument);
}
