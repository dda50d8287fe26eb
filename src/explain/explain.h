// `kiln explain`: one build, told stage by stage, as JSON for the page or as text for a terminal.
// This room stands on the driver, whose steps it runs; only the table of tools refers to it.
#pragma once

#include "base/json.h"
#include "driver/cc/step.h"

typedef struct ExaminedObject ExaminedObject;

// One source on the command line, and how far it came.
typedef struct {
    Step step;                // its path and language; the stage is STAGE_ASSEMBLE
    Str object;               // empty if it did not compile
    uint32_t link_word;       // where it stands among the linker's words
    ExaminedObject *examined; // NULL until a stage needs it
} ExplainedUnit;

// One of the user's files, as the page shows it.
typedef struct {
    const char *path;
    Str text;          // UTF-8, with no byte order mark, and with line feeds for line ends
    Vector(Str) lines; // empty until one is quoted
} ShownSource;

// The page holds so many nodes, lines of IR and instructions of one function.
enum { MOST_SHOWN_OF_FUNCTION = 100000 };

typedef struct Linked Linked;

typedef struct {
    Arena *arena;
    const Command *command;
    Vector(ExplainedUnit) units;
    Vector(ShownSource) sources;
    Map source_numbers;           // by path, and by path_identity
    Buffer diagnostics;           // of the build, as a terminal shows them
    Linked *linked;               // NULL if the link was not reached, or failed
    const char *register_pattern; // NULL until an instruction is decoded
    struct Decoder *decoder;      // likewise
    const char *output;
    Buffer *json; // for the page; NULL under --stage
    Buffer *text; // under --stage; otherwise NULL
} Explanation;

// A stage writes one value with no key to `json`, or else lines to `text`. If it returns false or
// gives up, it was not reached, and what it wrote is dropped.
typedef bool StageTeller(Explanation *explanation);

StageTeller explain_assembly, explain_object, explain_link, explain_load;

// Takes a step on a heap of its own, and keeps only its object and, unless that is NULL,
// `messages`.
bool explain_compile(Explanation *explanation, const Command *command, const Step *step,
                     Str *object, Buffer *messages);

// Links the units' objects in memory, as `command` says. Returns NULL if that fails.
Linked *explain_run_link(Explanation *explanation, const Command *command, Buffer *messages);

// Returns the index among `sources` of the user's file `path`, which is read when first asked for,
// or -1 if it is no regular file.
int explain_source(Explanation *explanation, const char *path);

// Whether a place is in the user's own text.
static inline bool is_users(Place place) {
    return !place.is_system && place.line != 0;
}

// Writes the member "at" for a line of the user's; for one of a system header, nothing.
void explain_at(Explanation *explanation, Place place);

// Writes the page, with `json` in it, to `path`.
void explain_write_page(Arena *arena, const char *path, Str json);
