// The command line of an object tool, read as GNU's are: letters may be run together (-gP), a long
// name may be cut short while it stays unique, and "--" ends the options.
#pragma once

#include "base/options.h"

// Ids for a table's rows that are dealt with here. A tool's own start at 0.
enum { OBJECT_HELP = -1, OBJECT_VERSION = -2, OBJECT_NO_EFFECT = -3 };

// The two rows of an option that takes no value and has both a letter and a long name.
#define OBJECT_FLAG(letter, name, id, help)                                                        \
    {name, id, 0, NULL, help " (" letter ")"}, {                                                   \
        letter, id, 0, NULL, NULL                                                                  \
    }

// The same for one that takes a value.
#define OBJECT_VALUED(letter, name, id, value, help)                                               \
    {name, id, VALUE_LONG, value, help " (" letter ")"}, {                                         \
        letter, id, VALUE_SHORT, value, NULL                                                       \
    }
// The rows of --help and --version, whose letters differ from tool to tool.
#define OBJECT_QUESTIONS(help_letter, version_letter)                                              \
    OBJECT_FLAG(help_letter, "--help", OBJECT_HELP, "print this"),                                 \
        OBJECT_FLAG(version_letter, "--version", OBJECT_VERSION, "print the version")

typedef struct {
    const char *name;  // such as "nm"
    const char *usage; // what follows "Usage: kiln-NAME " in --help, up to the options
    bool is_own;       // binutils has no such tool
    OptionTable table;
} ObjectTool;

typedef struct {
    Vector(Argument) options; // in order
    StringList operands;
} ObjectCommand;

// Returns false if the command asked for help or the version, which has then been printed.
bool object_command_read(Arena *arena, const ObjectTool *tool, StringList words,
                         ObjectCommand *command);

// Fails with a message that the option's value is not supported.
_Noreturn void object_command_refuse(const Argument *argument);

// Reads `text`, a part of an option's value, as a number in C's notation. Fails if it is none, or
// is above `most`.
uint64_t object_command_number(const Argument *argument, const char *text, uint64_t most);

// Returns the place of an option's value among `choices`, which end in NULL. Fails if it has none.
unsigned object_command_choice(const Argument *argument, const char *const *choices);
