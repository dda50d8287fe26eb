// From a recipe as it is written to the commands that it stands for.
#pragma once

#include "make/job.h"
#include "make/shell.h"

typedef struct {
    Str text;         // as it is echoed
    StringList words; // never empty
    Location where;
    bool is_silent;     // @
    bool ignores_error; // -
    bool is_recursive;  // + or $(MAKE)
} RecipeCommand;

typedef Vector(RecipeCommand) RecipeCommands;

Shell shell_of_scope(Make *make, const Scope *scope);

// Expands all of the job's lines, and sets its `is_all_recursive`.
RecipeCommands recipe_expand(Make *make, Job *job);
