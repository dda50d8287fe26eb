// Charging processor time to activities. To read a thread's clock is a system call, as slow as a
// pass over a small function, so its cost is measured and given a row of its own.
#include "base/stopwatch.h"

#include <pthread.h>
#include <stdlib.h>
#include <time.h>

enum { MOST_ROWS = 128, TRIAL_READINGS = 32 };

typedef struct {
    const char *name;
    int64_t time; // all times are in nanoseconds
} Row;

struct TimeSheet {
    pthread_mutex_t lock;
    Row rows[MOST_ROWS];
    unsigned row_count;
    unsigned thread_count;
    int64_t start; // on the wall clock
    int64_t reading_cost;
};

static const char *const names[ACTIVITY_FIRST_PASS] = {
    [ACTIVITY_PREPROCESSING] = "reading and preprocessing",
    [ACTIVITY_PARSING] = "parsing",
    [ACTIVITY_LOWERING] = "lowering",
    [ACTIVITY_OPTIMIZING] = "optimising",
    [ACTIVITY_GENERATING] = "code generation",
    [ACTIVITY_DESCRIBING] = "debug information",
    [ACTIVITY_ASSEMBLING] = "assembling",
    [ACTIVITY_WRITING] = "writing",
    [ACTIVITY_LINKING] = "linking",
    [ACTIVITY_MESSAGES] = "messages",
    [ACTIVITY_WAITING] = "waiting for threads",
    [ACTIVITY_OTHER] = "other",
    [ACTIVITY_MEASURING] = "measuring",
};

_Thread_local Stopwatch own_stopwatch;

static int64_t read_clock(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * 1000000000 + now.tv_nsec;
}

void stopwatch_start(Arena *arena) {
    TimeSheet *sheet = NEW(arena, TimeSheet);
    pthread_mutex_init(&sheet->lock, NULL);
    for (; sheet->row_count < ACTIVITY_FIRST_PASS; sheet->row_count++)
        sheet->rows[sheet->row_count].name = names[sheet->row_count];
    sheet->thread_count = 1;
    sheet->start = read_clock(CLOCK_MONOTONIC);
    sheet->reading_cost = INT64_MAX;
    int64_t last = read_clock(CLOCK_THREAD_CPUTIME_ID);
    for (int i = 0; i < TRIAL_READINGS; i++) {
        int64_t now = read_clock(CLOCK_THREAD_CPUTIME_ID);
        sheet->reading_cost = MIN(sheet->reading_cost, now - last);
        last = now;
    }
    own_stopwatch = (Stopwatch){sheet, ACTIVITY_OTHER, last};
}

void stopwatch_inherit(Stopwatch creators) {
    if (!creators.sheet)
        return;
    own_stopwatch = (Stopwatch){creators.sheet, creators.activity, 0};
    __atomic_fetch_add(&creators.sheet->thread_count, 1, __ATOMIC_RELAXED);
}

static Activity find_pass(TimeSheet *sheet, const char *name) {
    for (unsigned i = ACTIVITY_FIRST_PASS; i < sheet->row_count; i++)
        if (sheet->rows[i].name[0] == name[0] && strcmp(sheet->rows[i].name, name) == 0)
            return i;
    assert(sheet->row_count < MOST_ROWS);
    sheet->rows[sheet->row_count].name = name;
    return sheet->row_count++;
}

Activity stopwatch_switch(Activity activity, const char *pass) {
    Stopwatch old = own_stopwatch;
    TimeSheet *sheet = old.sheet;
    int64_t now = read_clock(CLOCK_THREAD_CPUTIME_ID);
    int64_t cost = MIN(sheet->reading_cost, now - old.reading);
    pthread_mutex_lock(&sheet->lock);
    sheet->rows[old.activity].time += now - old.reading - cost;
    sheet->rows[ACTIVITY_MEASURING].time += cost;
    own_stopwatch = (Stopwatch){sheet, pass ? find_pass(sheet, pass) : activity, now};
    pthread_mutex_unlock(&sheet->lock);
    return old.activity;
}

static int longest_first(const void *a, const void *b) {
    int64_t first = ((const Row *)a)->time, second = ((const Row *)b)->time;
    return THREE_WAY(second, first);
}

static void print_row(Buffer *text, int indent, Row row, int64_t total) {
    enum { NAME_WIDTH = 28 };
    buffer_format(text, "%*s%-*s%10.3f ms %5.1f%%\n", indent, "", NAME_WIDTH - indent, row.name,
                  (double)row.time / 1e6, 100.0 * (double)row.time / (double)MAX(total, 1));
}

void stopwatch_report(Buffer *text) {
    TimeSheet *sheet = own_stopwatch.sheet;
    activity_enter(ACTIVITY_MEASURING);
    own_stopwatch.sheet = NULL;
    Row rows[MOST_ROWS];
    pthread_mutex_lock(&sheet->lock);
    unsigned count = sheet->row_count;
    memcpy(rows, sheet->rows, sizeof rows);
    pthread_mutex_unlock(&sheet->lock);
    int64_t total = 0;
    for (unsigned i = 0; i < count; i++)
        total += rows[i].time;
    Row between_passes = {"between passes", rows[ACTIVITY_OPTIMIZING].time};
    for (unsigned i = ACTIVITY_FIRST_PASS; i < count; i++)
        rows[ACTIVITY_OPTIMIZING].time += rows[i].time;
    qsort(rows + ACTIVITY_FIRST_PASS, count - ACTIVITY_FIRST_PASS, sizeof *rows, longest_first);

    unsigned threads = __atomic_load_n(&sheet->thread_count, __ATOMIC_RELAXED);
    buffer_format(text, "Processor time, on %u thread%s:\n", threads, threads == 1 ? "" : "s");
    for (Activity activity = 0; activity < ACTIVITY_FIRST_PASS; activity++) {
        if (rows[activity].time == 0)
            continue;
        print_row(text, 2, rows[activity], total);
        if (activity != ACTIVITY_OPTIMIZING)
            continue;
        for (unsigned i = ACTIVITY_FIRST_PASS; i < count; i++)
            print_row(text, 4, rows[i], total);
        print_row(text, 4, between_passes, total);
    }
    print_row(text, 2, (Row){"total", total}, total);
    buffer_format(text, "Time on the clock: %.3f ms\n",
                  (double)(read_clock(CLOCK_MONOTONIC) - sheet->start) / 1e6);
}
