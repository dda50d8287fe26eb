// What a `kiln cc` or `kiln cpp` command line asks for.
#pragma once

#include "base/spelling.h"
#include "driver/cc/libc.h"
#include "driver/tools/as_command.h"
#include "lower/lower.h"
#include "pp/pp.h"

// In the order of the work. Of two that are asked for, the earlier holds.
typedef enum { STAGE_PREPROCESS, STAGE_CHECK, STAGE_COMPILE, STAGE_ASSEMBLE, STAGE_LINK } Stage;

typedef enum {
    LANGUAGE_NONE, // for the linker; after -x, "go by the suffix"
    LANGUAGE_C,
    LANGUAGE_HEADER,
    LANGUAGE_PREPROCESSED,
    LANGUAGE_ASSEMBLY,
    LANGUAGE_ASSEMBLY_WITH_CPP,
    LANGUAGE_IR,
} Language;

typedef struct {
    const char *path;
    Language language;
    uint32_t link_word; // where it stands in `link_words`
} Input;

typedef enum { TEMPS_NONE, TEMPS_BESIDE_OUTPUT, TEMPS_HERE } Temps;

typedef enum { MESSAGES_TEXT, MESSAGES_SARIF, MESSAGES_SARIF_FILE } MessageFormat;

// The options whose defaults depend on the -O level.
typedef struct {
    Toggle strict_aliasing;
    Toggle omit_frame_pointer;
    Toggle delete_null_pointer_checks;
    Toggle inline_functions;
    Toggle sibling_calls;
    Toggle math_errno;
    Toggle vectorize;
    Toggle loop_patterns;
    bool is_fast;       // -ffast-math
    bool is_fast_level; // -Ofast
} OptimizationChoices;

// A question that is answered in place of compiling.
typedef enum {
    ASK_NOTHING,
    ASK_HELP,
    ASK_VERSION,
    ASK_GCC_MAJOR,
    ASK_GCC_VERSION,
    ASK_MACHINE,
    ASK_SEARCH_FOLDERS,
    ASK_FILE,
    ASK_LIBGCC,
    ASK_PROGRAM,
    ASK_MULTI_DIRECTORY,
    ASK_MULTI_OS_DIRECTORY,
    ASK_MULTI_LIB,
    ASK_SYSROOT,
} Question;

typedef struct {
    Arena *arena;
    const char *tool; // such as "kiln-cc"
    Vector(Input) inputs;
    const char *output;
    Stage last_stage;
    Language language; // of the operands to come
    Temps temps;
    Question question;
    const char *subject; // of the question
    bool is_verbose;
    bool reports_time;
    bool is_dry_run;
    StringList foreign_options; // those for C++ only

    Dialect dialect;
    StringList machine_options; // the words whose meaning depends on the target
    Toggle signed_char;
    OptimizationChoices choices;
    WarningSettings warnings;
    MessageFormat message_format;
    LowerOptions lower;
    bool no_asynchronous_unwind_tables;
    bool unwind_tables;
    bool chose_profile_update;

    PpOptions pp;
    PrintOptions print;
    StringList preprocessor_words; // from -Wp, and read last
    StringList late_folders;       // -idirafter
    const char *header_prefix;     // -iprefix
    bool is_preprocessed;          // -fpreprocessed
    bool no_standard_includes;
    bool lists_inclusions;

    DependencyOptions dependencies;
    const char *dependency_file;
    bool wants_dependencies;

    AsCommand as;
    StringList assembler_words; // from -Wa

    LibcRequest system;
    Libc libc;
    StringList prefixes; // -B
    StringList library_folders;
    StringList link_words; // operands, libraries and linker options, in order
    bool has_link_input;
    bool is_static;
    bool is_static_pie;
    bool is_relocatable;
    bool is_shared;
    bool is_pie;
    bool asks_for_pie; // by an option, so that a fixed address will not do
    bool uses_threads;
    bool static_libgcc;
    bool static_libasan;
    bool static_liblsan;
    bool static_libubsan;
    bool no_start_files;
    bool no_default_libraries;
    bool no_libc;
    bool is_embedded;  // starts as after -fPIC -fno-semantic-interposition
    bool may_be_guest; // which a second thread would rule out
    unsigned threads;  // 0 leaves the choice to the state of the machine
} Command;

// Reads `arguments` into `command`, whose arena, tool, last stage and language are set. Fails on
// an option that is unknown, or known and not implemented.
void command_read(Command *command, StringList arguments);

// Draws the conclusions once every option is read, and fails if they do not fit together.
void command_settle(Command *command);

// Returns false if -Wa asked for no more than information. As under gcc, -I reaches .include too.
bool read_assembler_words(Command *command);

// These fail on a language that Kiln does not compile.
Language language_named(const char *name);
Language language_of_file(const char *path);

// Appends a line of help for each option.
void command_describe_options(Buffer *text);

typedef enum { TUNING_HARMLESS, TUNING_FOREIGN, TUNING_REFUSED, TUNING_UNKNOWN } Tuning;

// Says what to make of an `option` that starts with -f, -m or -g and has no row of its own.
Tuning classify_tuning_option(const Machine *machine, const char *option);
// Offers `speller` the names of that option's kin.
void consider_tuning_options(Arena *arena, const Machine *machine, const char *option,
                             Speller *speller);

// Once the target is known, obeys `command->machine_options`. Returns the first that no machine
// knows, or NULL; fails on one that is refused or is another machine's.
const char *read_machine_options(Command *command);
// Obeys the value of -mbranch-protection. Returns false if it is not valid.
bool read_branch_protection(Str value, FlowProtection *flow);

// Prints the answer to `command->question`.
void answer_question(const Command *command);
// Prints what -v begins with.
void print_configuration(const Command *command);
