// One run of make: what the command line asked for, the state of each part, and the messages.
// A restart, after a makefile has been remade, begins with a new Make.
#pragma once

#include "base/buffer.h"
#include "base/vector.h"

#define STANDARD_INPUT_NAME "/dev/stdin"

typedef struct {
    const char *file; // NULL if the thing does not come from a makefile
    uint32_t line;
} Location;

#define NOWHERE ((Location){0})

typedef enum { SYNC_NONE, SYNC_LINE, SYNC_TARGET, SYNC_RECURSE } OutputSync;

typedef struct {
    StringList makefiles;       // -f
    const Str *standard_input;  // under -f -, the text of the makefile called STANDARD_INPUT_NAME
    StringList include_folders; // -I
    StringList evaluations;     // --eval
    StringList old_files;       // -o
    StringList new_files;       // -W
    StringList goals;
    unsigned jobs;   // -j; 0 is no limit
    double max_load; // -l; 0 is no limit
    OutputSync output_sync;
    unsigned debug;             // -d, --debug; 0 is off
    bool always_make;           // -B
    bool environment_overrides; // -e
    bool ignore_errors;         // -i
    bool keep_going;            // -k
    bool check_symlink_times;   // -L
    bool dry_run;               // -n
    bool print_database;        // -p
    bool question;              // -q
    bool no_builtin_rules;      // -r
    bool no_builtin_variables;  // -R
    bool silent;                // -s
    bool touch;                 // -t
    bool print_directory;       // -w
    bool no_print_directory;
    bool trace;
    bool warn_undefined_variables;
    bool why;
    bool list;
    bool graph;
    const char *profile;
    const char *compile_database;
} MakeOptions;

typedef struct Variables Variables;
typedef struct Reader Reader;
typedef struct Graph Graph;
typedef struct Jobs Jobs;
typedef struct Console Console;
typedef struct Crew Crew;

typedef struct Make Make;
struct Make {
    Heap *heap;
    Arena *arena; // for what lasts as long as the run; the main thread's
    MakeOptions options;
    const char *program;     // the name that messages begin with
    const char *tool_prefix; // with "cc" after it, this runs Kiln's compiler; NULL is "kiln-"
    const char *folder;      // the current folder, absolute
    unsigned level;          // MAKELEVEL
    unsigned restarts;
    bool explain; // add the lines that GNU make does not print: on a terminal, or under --why

    // Set by the graph when it meets the special target of the same name.
    bool posix;
    bool one_shell;
    bool second_expansion;
    bool export_all; // also by a bare `export`

    Location reading; // the makefile line being read, or the recipe line being expanded

    // Where all of make's own text goes; `descriptor` is 1 or 2.
    void (*write)(Make *make, int descriptor, Str text);

    Variables *variables;
    Reader *reader;
    Graph *graph;
    Jobs *jobs;
    Console *console;
    Crew *crew;
};

// Returns "FILE:LINE", or from NOWHERE "<builtin>".
const char *location_text(Arena *arena, Location where);

// Writes `text` as it is, through `make->write`.
void make_write(Make *make, int descriptor, Str text);
// Writes to standard output, with nothing added.
PRINTF_LIKE(2) void make_print(Make *make, const char *format, ...);
// Writes "make: TEXT\n" to standard output.
PRINTF_LIKE(2) void make_message(Make *make, const char *format, ...);
// Writes "FILE:LINE: TEXT\n", or from NOWHERE "make: TEXT\n", to standard error.
PRINTF_LIKE(3) void make_error(Make *make, Location where, const char *format, ...);
// Writes "FILE:LINE: *** TEXT.  Stop.\n" to standard error and calls `unwind`.
_Noreturn PRINTF_LIKE(3) void make_fatal(Make *make, Location where, const char *format, ...);
// The same message without the unwinding, for a caller that has lines to add.
PRINTF_LIKE(3) void make_report_fatal(Make *make, Location where, const char *format, ...);
