// The preprocessor: from a file to batches of tokens, or to -E and -M text.
#pragma once

#include "base/file.h"
#include "diag/diag.h"
#include "machine/machine.h"
#include "pp/token.h"

typedef struct Preprocessor Preprocessor;

typedef enum {
    PP_C,
    PP_ASSEMBLY,     // .S: stray quotes and unknown directives pass through
    PP_PREPROCESSED, // .i: only line markers and pragmas are obeyed
    PP_UNEXPANDED,   // the text of -fdirectives-only, which defines all of its macros itself
} PpLanguage;

// One -D or -U. `text` is the option's value: "NAME", "NAME=body" or "NAME(a,b)=body".
typedef struct {
    const char *text;
    bool undefines;
} MacroOption;

typedef enum { QUERY_ATTRIBUTE, QUERY_C_ATTRIBUTE, QUERY_BUILTIN } FeatureQuery;
// Gives the value of __has_attribute, __has_c_attribute or __has_builtin. `scope` is the `gnu` of
// `gnu::packed`, or empty. Both are as written, with any underscores around them.
typedef long FeatureAnswer(const Dialect *dialect, FeatureQuery query, Str scope, Str name);

// Headers that are in memory. Wherever `path` is among the folders to search, it stands for them.
// They are no files, so a make rule leaves them out.
typedef struct {
    Str name;
    Str contents;           // aligned and padded as by file_read
    const Machine *machine; // if it is not for all
} BuiltinFile;

typedef struct {
    const char *path;
    const BuiltinFile *files;
    size_t count;
} BuiltinFolder;

// Zero is the default for each member but `dialect`. All lists are in command-line order.
typedef struct {
    const Dialect *dialect;
    PpLanguage language;
    FeatureAnswer *answer_feature; // if NULL, every answer is 0

    Vector(MacroOption) macros;
    StringList assertions;      // -A
    StringList macro_files;     // -imacros
    StringList forced_includes; // -include
    StringList prefix_maps;     // -fmacro-prefix-map: "old=new"

    StringList quote_folders;  // -iquote
    StringList user_folders;   // -I, then CPATH
    StringList system_folders; // -isystem, C_INCLUDE_PATH, the standard ones, then -idirafter
    const BuiltinFolder *builtin_folder;
    const char *missing_header_hint; // if not NULL, a likely cause of any header's absence

    bool no_stdc_predef;                // -nostdinc or -ffreestanding: do not read <stdc-predef.h>
    bool no_system_macros;              // -undef
    bool trigraphs;                     // -trigraphs; a strict dialect before C23 has them anyway
    bool reads_scripts;                 // a first line that starts with #! is passed over
    bool no_dollars;                    // -fno-dollars-in-identifiers
    bool is_small_pic;                  // -fpic or -fpie, where __PIC__ is 1 and not 2
    bool missing_headers_are_generated; // -MG
    unsigned max_include_depth;         // -fmax-include-depth; 0 means 200
} PpOptions;

// Makes a preprocessor for the file `path`, where "-" is standard input, or for `text` under that
// name unless it is null. It keeps `options`, which it does not change. Gives up, as all functions
// here may, through diag_fatal or fail.
Preprocessor *pp_create(Heap *heap, Sources *sources, Diagnostics *diag, const PpOptions *options,
                        const char *path, Str text);

// Returns the next tokens of the translation unit, which are good until the next call. They end
// with a TOKEN_REFILL, after at least one other token, or with TOKEN_END.
//
// Of the pragmas, only those that mean something to the parser are passed on, unexpanded and
// without the word `pragma`: pack, weak, redefine_extname, scalar_storage_order, STDC, and GCC's
// visibility and optimize. Those that change the target's features all arrive as `target`, the
// resulting FeatureSet as a number, and the pragma's own name.
const Token *pp_next_batch(Preprocessor *pp);
// The size of the main file, in bytes.
size_t pp_source_size(const Preprocessor *pp);

Name *pp_intern(Preprocessor *pp, Str spelling);
// Calls `visit` for every name so far, in no useful order.
void pp_for_each_name(Preprocessor *pp, void (*visit)(void *argument, const Name *name),
                      void *argument);

typedef enum {
    MACROS_HIDDEN,
    MACROS_IN_PLACE, // -dD
    MACROS_NAMED,    // -dN
    MACROS_USED,     // -dU
    MACROS_ALONE,    // -dM
} MacroListing;

typedef enum { COMMENTS_DROPPED, COMMENTS_KEPT, COMMENTS_KEPT_IN_MACROS } CommentHandling;

typedef struct {
    MacroListing macros;
    CommentHandling comments; // -C and -CC
    bool no_text;             // -M
    bool no_line_markers;     // -P
    bool shows_includes;      // -dI
    bool directives_only;     // -fdirectives-only
} PrintOptions;

// Preprocesses the whole file and appends the result to `text`. Use this or pp_next_batch.
void pp_print(Preprocessor *pp, PrintOptions options, Buffer *text);

typedef struct {
    StringList targets;        // as they are to be written: see quote_target
    bool omits_system_headers; // -MM or -MMD
    bool adds_phony_targets;   // -MP
} DependencyOptions;

// Appends a make rule that names every file read so far.
void pp_print_dependencies(Preprocessor *pp, const DependencyOptions *options, Buffer *text);

// Under -g3, calls `visit` for each #define and #undef so far, in order. `text` is what follows the
// directive's name, as -dD prints it.
typedef void MacroVisitor(void *argument, Position position, bool defines, Str text);
void pp_for_each_macro_change(Preprocessor *pp, MacroVisitor *visit, void *argument);

// Appends what -H shows: each inclusion so far, after a dot for each level of nesting.
void pp_print_inclusions(Preprocessor *pp, Buffer *text);

// Appends what -v shows: the folders that are searched, and those that are left out.
void pp_print_search_list(Arena *arena, const PpOptions *options, Buffer *text);
