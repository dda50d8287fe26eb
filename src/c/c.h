// The C front end: from tokens to one typed tree at a time, and the file's static data.
#pragma once

#include "c/tree.h"
#include "pp/pp.h"

typedef struct Parser Parser;

// What is known once the whole file has been read.
typedef struct {
    // Each global that is defined here, or has a name, binding or visibility that was asked for, in
    // order of declaration. Strings and labels are not listed.
    Vector(Global *) globals;
    Vector(FileAssembly) assembly; // asm at file scope
    // For debug information only: types that no variable need have.
    Vector(Type *) enums;
    Vector(Type *) cast_types;
} Unit;

// `arena` must outlast all use of the trees, and belongs to the calling thread.
Parser *parser_create(Arena *arena, Preprocessor *pp, Sources *sources, Diagnostics *diag,
                      const Dialect *dialect);

// Reads on to the end of the next function that is sure to be emitted, and returns it with its tree
// in `tree`, or NULL at the end of the file. The parser never looks at that tree again. Inline
// functions are kept back in their Globals. After any error, no more functions are returned.
Function *parse_next_function(Parser *parser, Arena *tree);

// For a precompiled header: reads all the input that there is so far, and holds its functions back.
void parser_suspend(Parser *parser);
// Goes on once the preprocessor has more input. parse_next_function then starts with those.
void parser_resume(Parser *parser);

// For use after parse_next_function has returned NULL, and only if there was no error.
const Unit *parser_unit(const Parser *parser);

// What __has_attribute, __has_c_attribute and __has_builtin answer: a FeatureAnswer.
long c_answer_feature(const Dialect *dialect, FeatureQuery query, Str scope, Str name);
bool c_has_builtin(const Machine *machine, Str name);
