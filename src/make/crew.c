// One team for all of make's parallel loops, which is started by the first that is long enough.
#include "make/crew.h"

#include <sched.h>

enum { FEWEST_SHARED_TASKS = 8 };

typedef struct {
    Arena arena;
    bool has_own_descriptors;
    char padding[64]; // keeps two workers off one cache line
} Member;

struct Crew {
    Team *team;
    bool is_dismissed;
    ParallelWork *work;
    void *argument;
    Member members[CREW_SIZE];
};

// Threads that share a table of descriptors pass its lock to and fro at each open and close.
static void run_task(void *argument, size_t task, unsigned worker) {
    Crew *crew = argument;
    if (worker != 0 && !crew->members[worker].has_own_descriptors) {
        crew->members[worker].has_own_descriptors = true;
        unshare(CLONE_FILES);
    }
    crew->work(crew->argument, task, worker);
}

static Crew *crew_of(Make *make) {
    if (!make->crew) {
        make->crew = NEW(make->arena, Crew);
        for (unsigned i = 0; i < CREW_SIZE; i++)
            make->crew->members[i].arena.heap = make->heap;
    }
    return make->crew;
}

void crew_for(Make *make, size_t count, ParallelWork *work, void *argument) {
    Crew *crew = crew_of(make);
    if (count < FEWEST_SHARED_TASKS || crew->is_dismissed) {
        for (size_t task = 0; task < count; task++)
            work(argument, task, 0);
        return;
    }
    if (!crew->team)
        crew->team = team_create(make->heap, MIN(processor_count(), CREW_SIZE));
    crew->work = work;
    crew->argument = argument;
    team_for(crew->team, count, run_task, crew);
}

Arena *crew_arena(const Make *make, unsigned worker) {
    return &make->crew->members[worker].arena;
}

void crew_dismiss(Make *make) {
    Crew *crew = crew_of(make);
    if (crew->team)
        team_dismiss(crew->team);
    crew->is_dismissed = true;
}
