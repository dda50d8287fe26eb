// A call of a built-in function, and the functions that have files of their own.
#pragma once

#include "make/evaluate.h"

typedef struct {
    Make *make;
    const Scope *scope;
    const Str *arguments; // at least as many as the function needs
    size_t count;
    Buffer *result;
    bool has_words;
} Call;

// Appends `word` to the result, with a space between it and the one before.
static inline void call_word(Call *call, Str word) {
    if (call->has_words)
        buffer_byte(call->result, ' ');
    call->has_words = true;
    buffer_str(call->result, word);
    check_length(call->make, call->result->length);
}

typedef void Function(Call *call);

// Text and words.
Function function_subst, function_patsubst, function_strip, function_findstring, function_filter,
    function_filter_out, function_sort, function_word, function_wordlist, function_words,
    function_firstword, function_lastword, function_join, function_addprefix, function_addsuffix;

// File names, files and commands.
Function function_dir, function_notdir, function_suffix, function_basename, function_wildcard,
    function_realpath, function_abspath, function_file, function_shell;
