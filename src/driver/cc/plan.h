// The plan of a `kiln cc` command: for each source, its steps and the files that they write.
#pragma once

#include "driver/cc/step.h"

// A source takes one step, or under -save-temps one for each stage.
enum { MOST_STEPS = 3 };

typedef struct {
    const Input *input;
    Step steps[MOST_STEPS];
    const char *outputs[MOST_STEPS]; // "-" is standard output, and NULL is no file
    unsigned step_count;
    const char *rule_file;  // or NULL
    const char *sarif_file; // or NULL
    const char *notes_file; // the .gcno file, or NULL
} Task;

typedef struct {
    Vector(Task) tasks;
    const char *program; // what the linker writes, or NULL
} Plan;

// Fails if an output would replace an input or another output. Warns of inputs that go unused.
Plan plan_command(const Command *command, Diagnostics *diag);
