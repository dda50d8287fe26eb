// One message as data: what diag.c collects and render.c turns into text.
#pragma once

#include "diag/diag.h"

typedef enum { SEVERITY_NOTE, SEVERITY_WARNING, SEVERITY_ERROR, SEVERITY_FATAL } Severity;

enum { MOST_RANGES = 3 };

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
