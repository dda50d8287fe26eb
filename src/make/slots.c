// The slots for jobs, and the server's side of the jobserver protocol.
#include "make/slots.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_TOKENS = PAGE_BYTES }; // any pipe holds this many

bool slots_join(Slots *slots, const char *name) {
    if (!jobserver_join(&slots->pool, name))
        return false;
    slots->name = arena_duplicate(slots->arena, name);
    fcntl(slots->pool.reader, F_SETFD, FD_CLOEXEC);
    fcntl(slots->pool.writer, F_SETFD, FD_CLOEXEC);
    return true;
}

static const char *create_pipe(Slots *slots, bool is_named) {
    int ends[2];
    if (!is_named)
        return pipe(ends) == 0 ? arena_format(slots->arena, "%d,%d", ends[0], ends[1]) : NULL;
    const char *folder = getenv("TMPDIR");
    const char *path = arena_format(slots->arena, "%s/GMfifo%d",
                                    folder && *folder == '/' ? folder : "/tmp", getpid());
    if (mkfifo(path, 0600) != 0)
        return NULL;
    slots->fifo = path;
    return arena_format(slots->arena, "fifo:%s", path);
}

void slots_serve(Make *make, Slots *slots, unsigned count, bool is_named) {
    const char *name = create_pipe(slots, is_named);
    if (!name || !slots_join(slots, name))
        make_fatal(make, NOWHERE, "creating jobs pipe: %s", strerror(errno));
    for (unsigned i = 1; i < MIN(count, MOST_TOKENS); i++)
        jobserver_give(&slots->pool, '+');
}

void slots_close(Slots *slots) {
    if (!slots->name)
        return;
    while (slots->used != 0)
        slots_give(slots);
    close(slots->pool.reader);
    if (slots->pool.writer != slots->pool.reader)
        close(slots->pool.writer);
    if (slots->fifo)
        unlink(slots->fifo);
    slots->name = slots->fifo = NULL;
}

// The average lags a minute behind, so the jobs that are running now are a floor under it.
static bool is_overloaded(const Make *make, const Slots *slots) {
    double load;
    return make->options.max_load > 0 && getloadavg(&load, 1) == 1 &&
           MAX(load, slots->used) >= make->options.max_load;
}

bool slots_take(const Make *make, Slots *slots, int *awaited) {
    *awaited = -1;
    if (slots->used != 0) {
        if (is_overloaded(make, slots) || (!slots->name && slots->used == make->options.jobs))
            return false;
        if (slots->name) {
            int token = jobserver_take(&slots->pool);
            *awaited = slots->pool.reader;
            if (token < 0)
                return false;
            PUSH(slots->arena, &slots->tokens, (unsigned char)token);
        }
    }
    slots->used++;
    return true;
}

void slots_give(Slots *slots) {
    slots->used--;
    if (slots->tokens.count != 0)
        jobserver_give(&slots->pool, slots->tokens.items[--slots->tokens.count]);
}

const int *slots_inherited(const Slots *slots, int descriptors[2]) {
    descriptors[0] = slots->pool.reader;
    descriptors[1] = slots->pool.writer;
    return slots->name && descriptors[0] != descriptors[1] ? descriptors : NULL;
}
