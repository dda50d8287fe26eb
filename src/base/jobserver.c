// The client's side of the jobserver protocol.
#include "base/jobserver.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

// The numbers may have been closed by make and since used for something else.
static bool is_one_pipe(int reader, int writer) {
    struct stat one;
    struct stat other;
    return fstat(reader, &one) == 0 && fstat(writer, &other) == 0 && S_ISFIFO(one.st_mode) &&
           one.st_ino == other.st_ino;
}

bool jobserver_join(Jobserver *pool, const char *name) {
    if (!str_starts_with(str_from(name), STR("fifo:")))
        return sscanf(name, "%d,%d", &pool->reader, &pool->writer) == 2 &&
               pool->reader != pool->writer && is_one_pipe(pool->reader, pool->writer) &&
               fcntl(pool->reader, F_SETFL, O_NONBLOCK) == 0;
    pool->reader = pool->writer = open(strchr(name, ':') + 1, O_RDWR | O_NONBLOCK | O_CLOEXEC);
    if (is_one_pipe(pool->reader, pool->writer))
        return true;
    close(pool->reader);
    return false;
}

int jobserver_take(const Jobserver *pool) {
    unsigned char token;
    return read(pool->reader, &token, 1) == 1 ? token : -1;
}

void jobserver_give(const Jobserver *pool, int token) {
    unsigned char byte = (unsigned char)token;
    while (write(pool->writer, &byte, 1) < 0 && errno == EINTR)
        continue;
}

typedef struct {
    Jobserver pool;
    bool was_opened;
    unsigned count;
    unsigned char tokens[];
} Claim;

static void release_claim(void *resource) {
    Claim *claim = resource;
    while (claim->count != 0)
        jobserver_give(&claim->pool, claim->tokens[--claim->count]);
    if (claim->was_opened)
        close(claim->pool.reader);
}

static const char *pool_in_makeflags(Arena *arena) {
    const Str option = STR("--jobserver-auth=");
    const char *name = NULL;
    for (const char *at = getenv("MAKEFLAGS"); at && (at = strstr(at, option.text)); at = name)
        name = at + option.length;
    return name ? arena_string(arena, (Str){name, strcspn(name, " ")}) : NULL;
}

unsigned jobserver_claim(Heap *heap, unsigned wanted) {
    Arena arena = {.heap = heap};
    const char *name = wanted != 0 ? pool_in_makeflags(&arena) : NULL;
    if (!name)
        return wanted;
    Claim *claim = arena_zeroed(&arena, sizeof(Claim) + wanted);
    const char *other_name = getenv(JOBSERVER_VARIABLE);
    if (!jobserver_join(&claim->pool, name) &&
        !(other_name && jobserver_join(&claim->pool, other_name)))
        return wanted;
    claim->was_opened = claim->pool.reader == claim->pool.writer;
    heap_defer(heap, release_claim, claim);
    for (int token; claim->count < wanted && (token = jobserver_take(&claim->pool)) >= 0;)
        claim->tokens[claim->count++] = (unsigned char)token;
    return claim->count;
}
