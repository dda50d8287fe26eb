// The times of targets: reading them, and setting them for -t.
#include "base/file.h"
#include "make/graph_state.h"
#include "make/job.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { MAX_LINKS = 40 };

Timestamp timestamp_of(struct timespec time) {
    if (time.tv_sec < 0)
        return TIME_EPOCH;
    return TIME_EPOCH + (uint64_t)time.tv_sec * NANOSECONDS + (uint64_t)time.tv_nsec;
}

Timestamp file_time_at(int folder, const char *path) {
    struct stat status;
    if (fstatat(folder, path, &status, 0) == 0)
        return timestamp_of(status.st_mtim);
    return errno == ENOENT || errno == ENOTDIR ? TIME_MISSING : TIME_UNKNOWN;
}

bool file_exists(const char *path) {
    return faccessat(AT_FDCWD, path, F_OK, AT_SYMLINK_NOFOLLOW) == 0;
}

// For -L: the newest of `time` and the times of the symbolic links that `path` leads through.
static Timestamp newest_link_time(Make *make, const char *path, Timestamp time) {
    struct stat status;
    for (int i = 0; i < MAX_LINKS && lstat(path, &status) == 0 && S_ISLNK(status.st_mode); i++) {
        time = MAX(time, timestamp_of(status.st_mtim));
        char link[PATH_MAX];
        ssize_t length = readlink(path, link, sizeof link);
        if (length <= 0)
            break;
        const char *folder = link[0] == '/' ? "" : path_folder(make->arena, path);
        path = arena_format(make->arena, "%s%.*s", folder, (int)length, link);
    }
    return time;
}

Timestamp file_time(Make *make, const char *path) {
    Timestamp time = file_time_at(AT_FDCWD, path);
    if (time == TIME_UNKNOWN) {
        make_error(make, NOWHERE, "stat: %s: %s", path, strerror(errno));
        return TIME_MISSING;
    }
    return make->options.check_symlink_times ? newest_link_time(make, path, time) : time;
}

static void check_not_in_future(Make *make, const Target *target) {
    Graph *graph = make->graph;
    if (target->time <= graph->now || graph->has_clock_skew || target->was_remade)
        return;
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    graph->now = timestamp_of(now);
    if (target->time <= graph->now)
        return;
    double seconds = (double)(target->time - graph->now) / NANOSECONDS;
    make_error(make, NOWHERE,
               seconds >= 99 ? "Warning: File '%s' has modification time %.0f s in the future"
                             : "Warning: File '%s' has modification time %.2g s in the future",
               target->path.text, seconds);
    graph->has_clock_skew = true;
}

void read_target_time(Make *make, Target *target) {
    Str archive;
    Str member;
    if (split_member(target->path, &archive, &member)) {
        target->time = member_time(make, archive, member);
        target->has_coarse_time = true;
        return;
    }
    bool is_early = target->early_time != TIME_UNKNOWN && !target->was_remade &&
                    make->graph->early_generation == jobs_generation(make);
    target->time = is_early ? target->early_time : file_time(make, target->path.text);
    if (target->time == TIME_MISSING && !target->is_made_here && locate_target(make, target)) {
        if (target->renamed) {
            target->time = target_time(make, target->renamed);
            return;
        }
        const Target *found = graph_find(make, target->path); // -o or -W may have named it
        bool is_set = found && (found->time == TIME_OLDEST || found->time == TIME_NEWEST);
        target->time = is_set ? found->time : file_time(make, target->path.text);
    }
    check_not_in_future(make, target);
    // A file that was there before is not make's to skip or to delete.
    if (target->time != TIME_MISSING && target->state == TARGET_UNSEEN)
        target->is_intermediate = false;
    // Every `::` rule is judged by the time that the file had before any of them ran.
    for (Target *rule = target->next_rule; rule; rule = rule->next_rule) {
        if (rule->time == TIME_UNKNOWN) {
            rule->time = target->time;
            rule->path = target->path;
        }
    }
}

bool touch_target(Make *make, const Target *target) {
    const char *path = target->path.text;
    if (!make->options.silent && !make->graph->is_silent)
        make_print(make, "touch %s\n", path);
    if (make->options.dry_run)
        return true;
    Str archive;
    Str member;
    if (split_member(target->path, &archive, &member))
        return touch_member(make, arena_string(make->arena, archive), member);
    if (utimensat(AT_FDCWD, path, NULL, 0) == 0)
        return true;
    int descriptor = errno == ENOENT ? open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666) : -1;
    if (descriptor < 0) {
        make_error(make, NOWHERE, "touch: open: %s: %s", path, strerror(errno));
        return false;
    }
    close(descriptor);
    return true;
}
