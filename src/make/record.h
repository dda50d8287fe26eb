// What is kept of a run for --profile and --compdb.
#pragma once

#include "base/map.h"
#include "make/recipe.h"

typedef struct Span Span;

typedef struct {
    Vector(Span *) spans;
    Map span_of_owner;
    Vector(int64_t) lanes; // when each row of the trace is next free
    Buffer compilations;
} Records;

int64_t microseconds_now(void);

// Notes a job that began at `start` and has just ended.
void record_job(Make *make, Records *records, const Job *job, int64_t start);
// Notes the command, if it compiles a source file.
void record_command(Make *make, Records *records, const Job *job, const RecipeCommand *command);
// Writes the files that the options ask for, and prints the critical path.
void records_write(Make *make, Records *records);
