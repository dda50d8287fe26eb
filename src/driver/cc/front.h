// The front end at work on one source: all that a precompiled header holds.
#pragma once

#include "c/c.h"

// All that a front end is told. It refers to nothing else outside its heap but constants.
typedef struct {
    Dialect dialect;
    PpOptions pp;
    WarningSettings warnings;
} FrontSettings;

typedef struct {
    FrontSettings settings;
    Arena arena;
    Sources *sources;
    Diagnostics *diag;
    Preprocessor *pp; // NULL until front_open
    Parser *parser;   // NULL until front_parser
} Front;

static inline void front_set(Front *front, const FrontSettings *settings) {
    memcpy(&front->settings, settings, sizeof *settings);
    front->settings.pp.dialect = &front->settings.dialect;
}

static inline Front *front_create(Heap *heap, const FrontSettings *settings, const char *tool) {
    Front *front = heap_take(heap, sizeof *front, 64);
    front_set(front, settings);
    front->arena.heap = heap;
    front->sources = sources_create(&front->arena);
    front->diag = diag_create(heap, front->sources, &front->settings.warnings, tool);
    return front;
}

static inline void front_open(Front *front, const char *path, Str text) {
    front->pp =
        pp_create(front->arena.heap, front->sources, front->diag, &front->settings.pp, path, text);
}

// Starts the parser, or has that of a precompiled header go on.
static inline Parser *front_parser(Front *front) {
    if (front->parser)
        parser_resume(front->parser);
    else
        front->parser = parser_create(&front->arena, front->pp, front->sources, front->diag,
                                      &front->settings.dialect);
    return front->parser;
}
