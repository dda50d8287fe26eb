// Where the time goes, for -ftime-report. A thread is in one activity at a time, and each change
// charges the processor time that the thread has used since the last. So nothing is counted twice,
// and neither is time asleep. A thread that is not being timed pays one test for each change.
#pragma once

#include "base/buffer.h"

// The passes of the optimiser are numbered from ACTIVITY_FIRST_PASS, as they are met.
typedef enum {
    ACTIVITY_PREPROCESSING,
    ACTIVITY_PARSING,
    ACTIVITY_LOWERING,
    ACTIVITY_OPTIMIZING,
    ACTIVITY_GENERATING,
    ACTIVITY_DESCRIBING,
    ACTIVITY_ASSEMBLING,
    ACTIVITY_WRITING,
    ACTIVITY_LINKING,
    ACTIVITY_MESSAGES,
    ACTIVITY_WAITING,
    ACTIVITY_OTHER,
    ACTIVITY_MEASURING,
    ACTIVITY_FIRST_PASS
} Activity;

typedef struct TimeSheet TimeSheet;

typedef struct {
    TimeSheet *sheet; // which all threads share; NULL if this one is not being timed
    Activity activity;
    int64_t reading;
} Stopwatch;

extern _Thread_local Stopwatch own_stopwatch;

// Starts to time this thread, and those that it starts. `arena` must outlast them.
void stopwatch_start(Arena *arena);
// Starts to time a new thread, given its creator's `own_stopwatch`.
void stopwatch_inherit(Stopwatch creators);
// Stops timing this thread, and appends a table of all that has been charged.
void stopwatch_report(Buffer *text);

COLD Activity stopwatch_switch(Activity activity, const char *pass);

// Returns the activity that this one interrupts.
static inline Activity activity_enter(Activity activity) {
    return UNLIKELY(own_stopwatch.sheet) ? stopwatch_switch(activity, NULL) : ACTIVITY_OTHER;
}

static inline Activity activity_enter_pass(const char *name) {
    return UNLIKELY(own_stopwatch.sheet) ? stopwatch_switch(ACTIVITY_OPTIMIZING, name)
                                         : ACTIVITY_OTHER;
}
