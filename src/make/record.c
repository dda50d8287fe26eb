// The profile, in the Trace Event format that Perfetto reads, and Clang's compilation database.
#include "make/record.h"

#include "base/file.h"
#include "base/json.h"
#include "base/output.h"

#include <time.h>

struct Span {
    const char *target;
    int64_t start;
    int64_t duration;
    int64_t chain;  // the duration of the longest chain of jobs that ends with this one
    Span *previous; // in that chain
    uint32_t lane;
    bool is_critical;
};

static const char *const source_suffixes[] = {".c", ".cc", ".cpp", ".cxx", ".C", ".m", ".s", ".S"};
static const char *const compiler_names[] = {"cc", "gcc", "tcc", "clang", "c++", "g++", "clang++"};

int64_t microseconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

void record_job(Make *make, Records *records, const Job *job, int64_t start) {
    int64_t end = microseconds_now();
    Span *span = NEW(make->arena, Span);
    *span = (Span){.target = job->target, .start = start, .duration = end - start};
    records->span_of_owner.arena = make->arena;
    for (uint32_t i = 0; i < job->waited_for.count; i++) {
        Span *other = map_get(&records->span_of_owner, BYTES_OF(job->waited_for.items[i]));
        if (other && (!span->previous || other->chain > span->previous->chain))
            span->previous = other;
    }
    span->chain = span->duration + (span->previous ? span->previous->chain : 0);
    Str key = {arena_copy(make->arena, &job->owner, sizeof(void *)), sizeof(void *)};
    map_entry(&records->span_of_owner, key)->value = span;
    while (span->lane < records->lanes.count && records->lanes.items[span->lane] > start)
        span->lane++;
    if (span->lane == records->lanes.count)
        PUSH(make->arena, &records->lanes, 0);
    records->lanes.items[span->lane] = end;
    PUSH(make->arena, &records->spans, span);
}

static void print_critical_path(Make *make, Span *last) {
    make_message(make, "critical path, %.3f s:", (double)last->chain / 1e6);
    Vector(Span *) path = {0};
    for (Span *span = last; span; span = span->previous) {
        span->is_critical = true;
        PUSH(make->arena, &path, span);
    }
    for (; path.count != 0; path.count--)
        make_print(make, "%10.3f s  %s\n", (double)LAST(&path)->duration / 1e6,
                   LAST(&path)->target);
}

static void write_profile(Make *make, const Records *records) {
    Span *last = NULL;
    int64_t origin = INT64_MAX;
    for (uint32_t i = 0; i < records->spans.count; i++) {
        Span *span = records->spans.items[i];
        origin = MIN(origin, span->start);
        if (!last || span->chain > last->chain)
            last = span;
    }
    if (last)
        print_critical_path(make, last);
    Buffer json = {.arena = make->arena};
    buffer_text(&json, "{\"traceEvents\": [");
    for (uint32_t i = 0; i < records->spans.count; i++) {
        const Span *span = records->spans.items[i];
        buffer_text(&json, i == 0 ? "\n  {\"name\": " : ",\n  {\"name\": ");
        json_quote(&json, str_from(span->target));
        buffer_format(
            &json,
            ", \"cat\": \"%s\", \"ph\": \"X\", \"ts\": %ld, \"dur\": %ld, \"pid\": 1, \"tid\": %u}",
            span->is_critical ? "critical" : "recipe", span->start - origin, span->duration,
            span->lane + 1);
    }
    buffer_text(&json, "\n]}\n");
    file_write(make->arena, make->options.profile, OUTPUT_DATA, buffer_contents(&json));
}

static bool is_source(const char *word) {
    const char *suffix = strrchr(word, '.');
    return suffix && word[0] != '-' &&
           is_among(str_from(suffix), source_suffixes, COUNT_OF(source_suffixes));
}

// Any part of the name may tell, as in x86_64-linux-gnu-gcc-12.
static bool is_compiler(const char *word) {
    for (const char *part = path_base_name(word); word[0] != '-'; part++) {
        size_t length = strcspn(part, "-");
        if (is_among((Str){part, length}, compiler_names, COUNT_OF(compiler_names)))
            return !is_source(word);
        part += length;
        if (!*part)
            break;
    }
    return false;
}

static void append_entry(Buffer *json, const char *folder, StringList words, const char *source,
                         const char *output) {
    buffer_text(json, json->length ? ",\n  {\"directory\": " : "\n  {\"directory\": ");
    json_quote(json, str_from(folder));
    buffer_text(json, ", \"file\": ");
    json_quote(json, str_from(source));
    buffer_text(json, ", \"output\": ");
    json_quote(json, str_from(output));
    for (uint32_t i = 0; i < words.count; i++) {
        buffer_text(json, i == 0 ? ",\n   \"arguments\": [" : ", ");
        json_quote(json, str_from(words.items[i]));
    }
    buffer_text(json, "]}");
}

void record_command(Make *make, Records *records, const Job *job, const RecipeCommand *command) {
    records->compilations.arena = make->arena;
    const char *folder = make->folder;
    for (Str rest = command->text; rest.length != 0;) {
        StringList words = shell_next_command(make->arena, &rest);
        if (words.count == 2 && strcmp(words.items[0], "cd") == 0)
            folder = words.items[1][0] == '/'
                         ? words.items[1]
                         : arena_format(make->arena, "%s/%s", folder, words.items[1]);
        if (words.count == 0 || strcmp(words.items[0], "echo") == 0 ||
            strcmp(words.items[0], "printf") == 0)
            continue;
        for (; words.count != 0 && !is_compiler(words.items[0]); words.count--)
            words.items++;
        for (uint32_t i = 1; i < words.count; i++) {
            if (is_source(words.items[i]) && strcmp(words.items[i - 1], "-o") != 0)
                append_entry(&records->compilations, folder, words, words.items[i], job->target);
        }
    }
}

void records_write(Make *make, Records *records) {
    if (make->options.profile)
        write_profile(make, records);
    if (make->options.compile_database) {
        Buffer json = {.arena = make->arena};
        buffer_byte(&json, '[');
        buffer_str(&json, buffer_contents(&records->compilations));
        buffer_text(&json, "\n]\n");
        file_write(make->arena, make->options.compile_database, OUTPUT_DATA,
                   buffer_contents(&json));
    }
}
