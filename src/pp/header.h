// Headers as the preprocessor keeps them: where they are looked for, and what has been found.
#pragma once

#include "pp/macro.h"
#include "pp/pp.h"

typedef struct Folder {
    struct Folder *next; // to search
    Str prefix;          // empty, or ends in a slash
    bool is_system;
    const BuiltinFolder *builtin;
} Folder;

typedef struct SourceFile {
    const char *path;
    Str saved;          // as it is on disk
    Str text;           // without a byte order mark or trigraphs
    Folder *own_folder; // where its "headers" are looked for first, once that is needed
    Name *guard;        // including it does nothing while this macro is defined
    struct SourceFile *next_once;
    struct SourceFile *successor; // in a precompiled header: the file that is found today
    bool is_builtin;
    bool is_once;
    bool was_entered;
} SourceFile;

typedef struct {
    SourceFile *file; // NULL if there is none
    Folder *folder;   // NULL if no search led to it
    uint32_t search;  // while recording, the number of that search, from 1
} Found;

typedef struct {
    const char *text; // NULL after an error
    bool is_angled;
    Position position;
} HeaderName;

// A file that was asked for, as -M and -H list it.
typedef struct {
    const char *path;
    unsigned depth;
    bool is_system;
    bool is_dependency;
} Visit;

// One search for a header, which must end alike when a precompiled header is used.
typedef struct {
    const char *name;
    Found found;
    uint32_t includer; // the search that found the file which asks; 0 for the command line
    uint32_t opening;  // which one it is, from 1; or 0
    bool is_angled;
    bool is_next;
    bool is_inclusion;
    bool was_read_once;
} Search;

typedef struct {
    MacroKind kind;
    Token token;
    const char *value;
} RecordedString;

// What was asked of the world while a header was precompiled.
typedef struct {
    SourceFile *header; // until it is included
    Vector(Search) searches;
    Vector(RecordedString) strings;
    uint32_t opening_count;
    const SourceFile *last_opening;
    Position last_opening_start; // NO_POSITION if there was no need to read it
    bool reads_times;
} Recording;
