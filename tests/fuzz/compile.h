// One step of `kiln cc`, for the fuzzers of the C front end.
#pragma once

#include "harness.h"

#include "driver/cc/builtin_headers.h"
#include "driver/cc/step.h"

// Takes `text` as far as `options` say. `path` names it, and tells its language.
static inline bool compile(Arena *arena, const char *options, const char *path, Str text,
                           StepResult *result) {
    Command command = {.arena = arena, .tool = "kiln-cc", .last_stage = STAGE_ASSEMBLE};
    command_read(&command, split_words(arena, options));
    command.pp.builtin_folder = &builtin_headers;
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
    return step_run(&command, &step, arena, false, result);
}
