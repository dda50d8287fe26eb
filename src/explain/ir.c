// The IR of each of the user's functions: as lowering made it, and after each pass that changed it.
#include "explain/front_stages.h"

#include "ir/listing.h"

// Past this many bytes of text, a function keeps only its first form and its latest.
enum { TEXT_BUDGET = 16 << 20 };

typedef struct {
    const char *pass;
    Buffer text;
    IrMarks marks;
    StringList idle_passes; // that came next, and changed nothing
} Form;

typedef struct {
    const char *name;
    Position position;
    Vector(Form) forms;
    bool is_abridged;
} History;

typedef struct {
    IrWatcher watcher; // first, so that the callback can find the rest
    Arena *arena;
    Map by_symbol;
    Vector(History *) histories;
    size_t text_bytes;
} Watch;

static History *history_of(Watch *watch, const IrListing *listing) {
    Str key = BYTES_OF(listing->symbol);
    MapEntry *entry = map_entry(&watch->by_symbol, key);
    if (!entry->value) {
        History *history = entry->value = NEW(watch->arena, History);
        entry->key = arena_copy(watch->arena, key.text, key.length);
        *history =
            (History){arena_string(watch->arena, listing->name), .position = listing->position};
        PUSH(watch->arena, &watch->histories, history);
    }
    return entry->value;
}

static void see(IrWatcher *watcher, const char *pass, const IrListing *listing) {
    Watch *watch = (Watch *)watcher;
    History *history = history_of(watch, listing);
    Str text = buffer_contents(&listing->text);
    if (history->forms.count != 0 &&
        str_equal(text, buffer_contents(&LAST(&history->forms).text))) {
        PUSH(watch->arena, &LAST(&history->forms).idle_passes, pass);
        return;
    }
    if (watch->text_bytes > TEXT_BUDGET && history->forms.count > 1)
        history->is_abridged = true;
    else
        PUSH(watch->arena, &history->forms, (Form){.text = {.arena = watch->arena}});
    Form *form = &LAST(&history->forms);
    form->pass = pass;
    form->text.length = form->marks.count = form->idle_passes.count = 0;
    buffer_str(&form->text, text);
    for (uint32_t i = 0; i < listing->marks.count; i++)
        PUSH(watch->arena, &form->marks, listing->marks.items[i]);
    watch->text_bytes += text.length;
}

// `places` has two numbers for each line of the text: those of an `at`, or else 0 for the line.
static void write_form(Explanation *explanation, Sources *sources, const Form *form) {
    Buffer *json = explanation->json;
    json_open(json, NULL, '{');
    json_text(json, "pass", form->pass);
    Str text = buffer_contents(&form->text), rest = text;
    for (uint32_t i = 0; i < MOST_SHOWN_OF_FUNCTION && rest.length != 0; i++)
        str_take_until(&rest, '\n');
    if (rest.length != 0)
        text = str_from(arena_format(explanation->arena, "%.*s; the rest is left out\n",
                                     (int)(text.length - rest.length), text.text));
    json_str(json, "text", text);
    json_open(json, "places", '[');
    for (size_t offset = 0, mark = 0; offset < text.length; offset++) {
        if (offset != 0 && text.text[offset - 1] != '\n')
            continue;
        Place place = {0};
        if (mark < form->marks.count && form->marks.items[mark].offset == offset)
            place = sources_place(sources, form->marks.items[mark++].position);
        int source = is_users(place) ? explain_source(explanation, place.path) : -1;
        json_number(json, NULL, MAX(source, 0));
        json_number(json, NULL, source < 0 ? 0 : place.line);
    }
    json_close(json, ']');
    json_open(json, "idle", '[');
    for (uint32_t i = 0; i < form->idle_passes.count; i++)
        json_text(json, NULL, form->idle_passes.items[i]);
    json_close(json, ']');
    json_close(json, '}');
}

static void write_history(Explanation *explanation, Sources *sources, const History *history) {
    Buffer *json = explanation->json;
    json_open(json, NULL, '{');
    json_text(json, "name", history->name);
    json_bool(json, "abridged", history->is_abridged);
    json_open(json, "forms", '[');
    for (uint32_t i = 0; i < history->forms.count; i++)
        write_form(explanation, sources, &history->forms.items[i]);
    json_close(json, ']');
    json_close(json, '}');
}

static void print_history(Buffer *text, const History *history) {
    for (uint32_t i = 0; i < history->forms.count; i++) {
        const Form *form = &history->forms.items[i];
        if (history->is_abridged && i + 1 == history->forms.count)
            buffer_text(text, "; some passes are left out\n");
        buffer_format(text, "; %s after %s\n", history->name, form->pass);
        buffer_str(text, buffer_contents(&form->text));
    }
}

static bool tell_unit(Explanation *explanation, const Step *step, Heap *heap) {
    Arena arena = {.heap = heap};
    Arena kept = {.heap = heap};
    Watch watch = {{{.heap = heap}, see}, &kept, .by_symbol = {.arena = &kept}};
    Command command = *explanation->command;
    command.lower.opt.watcher = &watch.watcher;
    StepResult result;
    bool succeeded = step_run(&command, step, &arena, false, &result);
    if (explanation->json)
        json_open(explanation->json, "functions", '[');
    for (uint32_t i = 0; i < watch.histories.count; i++) {
        const History *history = watch.histories.items[i];
        if (!is_users(sources_place(result.sources, history->position)))
            continue;
        if (explanation->json)
            write_history(explanation, result.sources, history);
        else
            print_history(explanation->text, history);
    }
    if (explanation->json)
        json_close(explanation->json, ']');
    return succeeded || watch.histories.count != 0;
}

bool explain_ir(Explanation *explanation) {
    return explain_each_c_source(explanation, tell_unit);
}
