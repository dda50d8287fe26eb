// Watching the preprocessor at work: each header that it looks for, and each macro that it
// replaces.
#pragma once

#include "pp/pp.h"

typedef enum { HEADER_READ, HEADER_GUARDED, HEADER_READ_ONCE, HEADER_MISSING } HeaderOutcome;

typedef struct {
    const char *name;
    bool is_angled;
    Position position;
    unsigned depth;    // 0 if the main file or the command line asks
    StringList misses; // the paths that were tried in vain, in order
    const char *path;  // NULL if it is missing
    const char *guard; // the macro that makes it HEADER_GUARDED
    HeaderOutcome outcome;
} WatchedHeader;

typedef enum { REPLACED_IN_TEXT, REPLACED_IN_ARGUMENT, REPLACED_IN_RESULT } ReplacementCause;

// One macro's call giving way to its body, which is yet to be rescanned. Long texts are cut short.
typedef struct {
    Position outermost; // the call in the file that led to this one
    ReplacementCause cause;
    Str call;
    Str result;
    Str definition; // what follows #define; empty for a macro such as __LINE__
    Position defined_at;
} WatchedReplacement;

// What these are given lasts as long as the preprocessor. They hear of no replacement that a system
// header's own text asks for.
typedef struct PpWatcher {
    void (*see_header)(struct PpWatcher *watcher, const WatchedHeader *header);
    void (*see_replacement)(struct PpWatcher *watcher, const WatchedReplacement *replacement);
    size_t replacements_left; // that it cares to hear of
} PpWatcher;

// Call this before the first token is asked for.
void pp_watch(Preprocessor *pp, PpWatcher *watcher);
