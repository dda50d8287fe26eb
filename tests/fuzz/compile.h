// One step of `kiln cc`, for the fuzzers of the C front end.
#pragma once

#include "harness.h"

#include "driver/cc/builtin_headers.h"
#include "driver/cc/step.h"

#include <stdio.h>
#include <stdlib.h>

// Reading those of the intrinsics would take most of a fuzzer's time.
static inline const BuiltinFolder *small_builtin_headers(Arena *arena) {
    Vector(BuiltinFile) files = {0};
    for (size_t i = 0; i < builtin_headers.count; i++)
        if (!str_ends_with(builtin_headers.files[i].name, STR("intrin.h")) &&
            !str_ends_with(builtin_headers.files[i].name, STR("neon.h")))
            PUSH(arena, &files, builtin_headers.files[i]);
    return arena_copy(arena, &(BuiltinFolder){builtin_headers.path, files.items, files.count},
                      sizeof(BuiltinFolder));
}

// Takes `text` as far as `options` say. `path` names it, and tells its language.
static inline bool compile(Arena *arena, const char *options, const char *path, Str text,
                           StepResult *result) {
    Command command = {.arena = arena, .tool = "kiln-cc", .last_stage = STAGE_ASSEMBLE};
    command_read(&command, split_words(arena, options));
    command.pp.builtin_folder = small_builtin_headers(arena);
    PUSH(arena, &command.pp.system_folders, builtin_headers.path);
    command.lower.opt.verifies = command.dialect.optimization.level != OPTIMIZE_NOTHING;
    command.pp.no_stdc_predef = true;
    command.pp.missing_headers_are_generated |= command.last_stage != STAGE_PREPROCESS;
    Step step = {.path = path,
                 .language = language_of_file(path),
                 .stage = command.last_stage,
                 .rule_target = command.wants_dependencies ? "input.o" : NULL,
                 .counts_path = "input.gcda",
                 .text = text};
    bool succeeded = step_run(&command, &step, arena, false, result);
    // The verifier's complaint is a finding, unless the message only quotes the input.
    Str complaint = STR("invalid IR after");
    const char *messages = buffer_terminate(&result->messages);
    if (command.lower.opt.verifies &&
        memmem(messages, result->messages.length, complaint.text, complaint.length) &&
        !memmem(text.text, text.length, complaint.text, complaint.length)) {
        fputs(messages, stderr);
        abort();
    }
    return succeeded;
}
