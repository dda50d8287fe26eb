// One step of a `kiln cc` plan: one source taken as far as one stage, in memory.
#pragma once

#include "driver/cc/command.h"
#include "driver/cc/front.h"

typedef struct {
    const char *path;
    Language language;
    Stage stage;             // any but STAGE_LINK
    const char *rule_target; // if not NULL, a make rule is wanted; -MT and -MQ outrank this
    const char *counts_path; // the .gcda file, under --coverage
    Str text;                // if not null, the source itself, which `path` only names
    RemarkList *remarks;     // if not NULL, takes the messages in place of the result
} Step;

static inline bool step_precompiles(const Step *step) {
    return step->language == LANGUAGE_HEADER && step->stage > STAGE_CHECK;
}

// All of it lasts as long as the step's heap.
typedef struct {
    Str product; // preprocessed text, assembly text, an object or a precompiled header
    Str coverage_notes;
    Buffer rule;
    Buffer messages;
    Buffer sarif_run; // if that stands in place of the messages
    Sources *sources; // that give meaning to the step's positions
} StepResult;

// Makes the front end that the step would use, with its source not yet open.
Front *step_create_front(const Command *command, const Step *step, Heap *heap);

// Runs the step with `arena` and its heap, and on a second thread too if `may_use_worker`. Returns
// false if there were errors, which are among the messages.
bool step_run(const Command *command, const Step *step, Arena *arena, bool may_use_worker,
              StepResult *result);
