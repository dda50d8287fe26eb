// The threads that help to read folders, dependency files and times, before any recipe runs.
#pragma once

#include "base/thread.h"
#include "make/make.h"

enum { CREW_SIZE = 8 };

// Calls `work(argument, task, worker)` for each task below `count`, with `worker` below CREW_SIZE.
// A descriptor that a task opens is good only in that task.
void crew_for(Make *make, size_t count, ParallelWork *work, void *argument);
// For what a worker makes that lasts as long as the run.
Arena *crew_arena(const Make *make, unsigned worker);
// Lets the threads go. From then on, the caller of crew_for does all the work.
void crew_dismiss(Make *make);
