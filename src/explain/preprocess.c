// The preprocessor's stage: the tree of headers with the search for each, and each macro call of
// the user's, one replacement at a time.
#include "explain/front_stages.h"

#include "base/fail.h"
#include "pp/watch.h"

enum { MOST_REPLACEMENTS = 100000 };

typedef struct {
    PpWatcher watcher; // first, so that the callbacks can find the rest
    Front *front;
    const char *path;
    Vector(WatchedHeader) headers;
    Vector(WatchedReplacement) replacements;
} Watch;

static const char *const outcomes[] = {[HEADER_READ] = "read",
                                       [HEADER_GUARDED] = "guarded",
                                       [HEADER_READ_ONCE] = "once",
                                       [HEADER_MISSING] = "missing"};
static const char *const causes[] = {[REPLACED_IN_TEXT] = "call",
                                     [REPLACED_IN_ARGUMENT] = "argument",
                                     [REPLACED_IN_RESULT] = "rescan"};

static void see_header(PpWatcher *watcher, const WatchedHeader *header) {
    Watch *watch = (Watch *)watcher;
    PUSH(&watch->front->arena, &watch->headers, *header);
}

static void see_replacement(PpWatcher *watcher, const WatchedReplacement *replacement) {
    Watch *watch = (Watch *)watcher;
    PUSH(&watch->front->arena, &watch->replacements, *replacement);
}

static void preprocess(void *argument) {
    Watch *watch = argument;
    Front *front = watch->front;
    front_open(front, watch->path, (Str){0});
    pp_watch(front->pp, &watch->watcher);
    for (TokenKind kind = TOKEN_REFILL; kind != TOKEN_END;) {
        const Token *token = pp_next_batch(front->pp);
        while ((kind = token_name(front->arena.heap->base, *token)->kind) > TOKEN_REFILL)
            token++;
    }
}

static void write_header(Explanation *explanation, Sources *sources, const WatchedHeader *header) {
    Buffer *json = explanation->json;
    Place place = sources_place(sources, header->position);
    json_open(json, NULL, '{');
    json_text(json, "name", header->name);
    json_bool(json, "angled", header->is_angled);
    json_bool(json, "implied", place.line == 0);
    json_number(json, "depth", header->depth);
    json_text(json, "outcome", outcomes[header->outcome]);
    if (header->path)
        json_text(json, "path", header->path);
    if (header->guard)
        json_text(json, "guard", header->guard);
    json_open(json, "misses", '[');
    for (uint32_t i = 0; i < header->misses.count; i++)
        json_text(json, NULL, header->misses.items[i]);
    json_close(json, ']');
    explain_at(explanation, place);
    json_close(json, '}');
}

static void write_replacement(Explanation *explanation, Sources *sources,
                              const WatchedReplacement *step) {
    Buffer *json = explanation->json;
    json_open(json, NULL, '{');
    json_text(json, "cause", causes[step->cause]);
    json_str(json, "call", step->call);
    json_str(json, "result", step->result);
    if (step->defined_at != NO_POSITION) {
        Place place = sources_place(sources, step->defined_at);
        json_open(json, "definition", '{');
        json_str(json, "text", step->definition);
        json_text(json, "path", place.path);
        json_number(json, "line", place.line);
        explain_at(explanation, place);
        json_close(json, '}');
    }
    json_close(json, '}');
}

static void write_json(Explanation *explanation, const Watch *watch) {
    Buffer *json = explanation->json;
    Sources *sources = watch->front->sources;
    json_open(json, "headers", '[');
    for (uint32_t i = 0; i < watch->headers.count; i++)
        write_header(explanation, sources, &watch->headers.items[i]);
    json_close(json, ']');
    json_open(json, "expansions", '[');
    const WatchedReplacement *steps = watch->replacements.items;
    for (uint32_t i = 0, count = watch->replacements.count; i < count;) {
        Position call = steps[i].outermost;
        json_open(json, NULL, '{');
        explain_at(explanation, sources_place(sources, call));
        json_open(json, "steps", '[');
        for (; i < count && steps[i].outermost == call; i++)
            write_replacement(explanation, sources, &steps[i]);
        json_close(json, ']');
        json_close(json, '}');
    }
    json_close(json, ']');
    json_bool(json, "abridged", watch->watcher.replacements_left == 0);
}

static void write_text(Buffer *text, const Watch *watch) {
    for (uint32_t i = 0; i < watch->headers.count; i++) {
        const WatchedHeader *header = &watch->headers.items[i];
        if (sources_is_system(watch->front->sources, header->position))
            continue;
        int indent = 2 * (int)header->depth;
        buffer_format(text, header->is_angled ? "%*s#include <%s>\n" : "%*s#include \"%s\"\n",
                      indent, "", header->name);
        for (uint32_t j = 0; j < header->misses.count; j++)
            buffer_format(text, "%*s  not at %s\n", indent, "", header->misses.items[j]);
        if (header->path)
            buffer_format(text, "%*s  found at %s%s\n", indent, "", header->path,
                          header->outcome == HEADER_READ ? "" : ", and not read again");
    }
    for (uint32_t i = 0; i < watch->replacements.count; i++) {
        const WatchedReplacement *step = &watch->replacements.items[i];
        Place place = sources_place(watch->front->sources, step->outermost);
        if (i == 0 || step[-1].outermost != step->outermost)
            buffer_format(text, "%s:%u:%u:\n", place.path, place.line, place.column);
        buffer_format(text, "  %-9s%.*s => %.*s\n", causes[step->cause], STR_ARGS(step->call),
                      STR_ARGS(step->result));
    }
    if (watch->watcher.replacements_left == 0)
        buffer_format(text, "only the first %d replacements are shown\n", MOST_REPLACEMENTS);
}

// A missing header ends the work, and the search for it is then the thing to see.
static bool tell_unit(Explanation *explanation, const Step *step, Heap *heap) {
    Watch watch = {{see_header, see_replacement, MOST_REPLACEMENTS},
                   step_create_front(explanation->command, step, heap),
                   .path = step->path};
    Failure failure;
    attempt(preprocess, &watch, &failure);
    if (explanation->json)
        write_json(explanation, &watch);
    else
        write_text(explanation->text, &watch);
    return true;
}

bool explain_preprocess(Explanation *explanation) {
    return explain_each_c_source(explanation, tell_unit);
}
