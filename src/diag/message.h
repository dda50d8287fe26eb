// One message as data: what diag.c collects and render.c or sarif.c writes out.
#pragma once

#include "diag/diag.h"

enum { MOST_RANGES = 3, MOST_STOPS = 11 };

typedef struct Message {
    struct Message *older;
    struct Message *note; // the next of the notes that follow this message
    uint32_t serial;
    Position at;
    Range ranges[MOST_RANGES];
    uint32_t range_count;
    Severity severity;
    Warning warning;   // WARNING_ALWAYS for an error or a note
    bool is_violation; // see diag_violation
    bool was_promoted; // made an error by -Werror or a pragma
    char text[];
} Message;

typedef struct {
    Buffer *text;
    Sources *sources;
    const WarningSettings *settings;
    const char *tool;
    bool has_color;
    Position shown_inclusion; // the #include whose chain was printed last
} Renderer;

// Appends a message and its notes in gcc's form.
void render_message(Renderer *renderer, const Message *message);
// The same without its notes.
void render_alone(Renderer *renderer, const Message *message);
// Appends one run of a SARIF log, and a comma.
void render_sarif(const Renderer *renderer, const Message *const *messages, size_t count,
                  const char *version, bool succeeded);

typedef struct {
    Position at;       // in a file
    const char *macro; // that is called there; NULL for the first stop
} Stop;

// Lists the places from where a token is written out to the file, and returns how many there are.
// The insides of system and built-in macros are left out: the mistake is not there.
size_t trace_expansion(Sources *sources, Position position, Stop *stops);
// Where a name, number or literal that starts at `start` ends. Any other token counts as one byte.
size_t token_end(Str line, size_t start);
