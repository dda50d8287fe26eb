// Reading the command lines of kiln-ar and kiln-ranlib, which are GNU's.
#include "driver/tools/ar_command.h"

#include "base/fail.h"
#include "driver/tools.h"

#include <stdio.h>
#include <stdlib.h>

static const char ar_help[] =
    "Usage: kiln-ar [-]OPERATION[MODIFIERS] [MEMBER] [COUNT] ARCHIVE [FILE...]\n\n"
    "Operations:\n"
    "  r    insert files, in place of members of the same name\n"
    "  q    append files\n"
    "  d    delete members\n"
    "  m    move members, to the end unless a or b is given\n"
    "  t    list members\n"
    "  p    print members\n"
    "  x    extract members\n"
    "  s    write the index, as ranlib does\n\n"
    "Modifiers:\n"
    "  [a]  put files after MEMBER\n"
    "  [b]  put files before MEMBER; the same as [i]\n"
    "  [c]  create the archive without saying so\n"
    "  [D]  record no times, owners or modes (default)\n"
    "  [U]  record them\n"
    "  [N]  act on instance COUNT of a name\n"
    "  [o]  give extracted files their recorded times\n"
    "  [P]  match and record whole paths\n"
    "  [s]  write an index (default)\n"
    "  [S]  write none\n"
    "  [T]  make a thin archive, which only names its members; the same as --thin\n"
    "  [u]  replace only the members that are older than their files\n"
    "  [v]  say what is done\n\n"
    "  --output=FOLDER  extract into FOLDER\n"
    "  @<file>          read more arguments from a file\n"
    "  --help           print this\n"
    "  --version        print the version\n";

static const char ranlib_help[] = "Usage: kiln-ranlib [-D | -U | -t] ARCHIVE...\n\n"
                                  "Writes the index of each archive, which holds no time stamp.\n";

// Answers --help or --version, if the word is one of them.
static bool answer(const char *word, const char *tool, const char *help) {
    if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0)
        fputs(help, stdout);
    else if (strcmp(word, "--version") == 0 || strcmp(word, "-V") == 0 || strcmp(word, "V") == 0)
        printf("%s (Kiln) " KILN_VERSION "\n", tool);
    else
        return false;
    return true;
}

static void read_letters(ArCommand *command, const char *letters) {
    static const char opposites[] = "DUsSab";
    for (; *letters; letters++) {
        char letter = *letters == 'i' ? 'b' : *letters;
        const char *paired = strchr(opposites, letter);
        if (paired)
            command->letters[(unsigned char)opposites[(paired - opposites) ^ 1]] = false;
        if (paired || strchr("cNoPTuv", letter))
            command->letters[(unsigned char)letter] = true;
        else if (!strchr("rqdmtpx", letter))
            fail("'%c' is not a supported operation or modifier; 'kiln-ar --help' lists them",
                 letter);
        else if (command->operation && command->operation != letter)
            fail("two different operations: '%c' and '%c'", command->operation, letter);
        else
            command->operation = letter;
    }
}

static const char *take_word(StringList *words, const char *what) {
    if (words->count == 0)
        fail("missing %s; 'kiln-ar --help' shows the usage", what);
    words->count--;
    return *words->items++;
}

static void read_operands(ArCommand *command, StringList words) {
    if (!command->operation && !command->letters['s'])
        fail("no operation given; 'kiln-ar --help' lists them");
    command->operation = command->operation ? command->operation : 's';
    if (command->letters['a'] || command->letters['b'])
        command->anchor = take_word(&words, "the member for 'a' or 'b'");
    if (command->letters['N']) {
        char *end;
        command->instance = strtoul(take_word(&words, "the count for 'N'"), &end, 10);
        if (command->instance == 0 || *end || !strchr("xd", command->operation))
            fail("'N' takes a positive count, and goes with 'x' or 'd'");
    }
    command->path = take_word(&words, "the archive");
    command->names = words;
}

bool ar_read_command(Arena *arena, StringList arguments, ArCommand *command) {
    *command = (ArCommand){.instance = 1};
    StringList operands = {0};
    bool has_letters = false;
    for (bool options_ended = false; arguments.count != 0;) {
        const char *word = take_word(&arguments, "");
        if (options_ended || (word[0] != '-' && has_letters)) {
            PUSH(arena, &operands, word);
        } else if (answer(word, "kiln-ar", ar_help)) {
            return false;
        } else if (strcmp(word, "--") == 0) {
            options_ended = true;
        } else if (strcmp(word, "--thin") == 0) {
            command->letters['T'] = true;
        } else if (strcmp(word, "--output") == 0) {
            command->folder = take_word(&arguments, "the folder for '--output'");
        } else if (str_starts_with(str_from(word), STR("--output="))) {
            command->folder = strchr(word, '=') + 1;
        } else if (str_starts_with(str_from(word), STR("--"))) {
            fail("unrecognized command-line option '%s'", word);
        } else {
            read_letters(command, word + (word[0] == '-'));
            has_letters = true;
        }
    }
    read_operands(command, operands);
    return true;
}

StringList ranlib_read_command(Arena *arena, StringList arguments) {
    StringList paths = {0};
    for (uint32_t i = 0; i < arguments.count; i++) {
        const char *word = arguments.items[i];
        if (word[0] != '-')
            PUSH(arena, &paths, word);
        else if (answer(strcmp(word, "-v") == 0 ? "-V" : word, "kiln-ranlib", ranlib_help))
            return (StringList){0};
        else if (!word[1] || word[1 + strspn(word + 1, "DUt")])
            fail("unrecognized command-line option '%s'", word);
    }
    if (paths.count == 0)
        fail("no archive given");
    return paths;
}
