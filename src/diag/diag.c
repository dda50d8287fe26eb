// Collecting messages, and judging warnings by their switches, their place and the pragmas. Any
// thread adds to the list without a lock.
#include "diag/message.h"

#include "base/fail.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

typedef enum { VERDICT_UNSET, VERDICT_IGNORED, VERDICT_WARNING, VERDICT_ERROR } Verdict;

// What the pragmas have said up to some point.
typedef struct {
    uint8_t verdicts[WARNING_COUNT];
} PragmaState;

typedef struct {
    PragmaReach reach;
    const PragmaState *state;
} PragmaChange;

struct Diagnostics {
    Arena arena; // for pragmas and rendering
    Sources *sources;
    const WarningSettings *settings;
    const char *tool;
    const Diagnostics *parent; // of a fork
    Message *newest;
    uint32_t serial;
    unsigned error_count;
    unsigned promoted_count; // of those errors, the ones that were warnings
    unsigned warning_count;  // that have been kept, promoted or not
    size_t warning_bytes;
    bool has_left_out_warnings;
    bool pragma_turns_on[WARNING_COUNT];
    bool wants_more_than_defaults;
    Vector(PragmaChange) changes;
    Vector(const PragmaState *) pushed;
};

enum { MESSAGE_ALIGNMENT = 64, USUAL_FALLTHROUGH_LEVEL = 3 };

static const WarningSettings default_settings;
static const PragmaState no_pragmas;

// What a note or an underline adds to. Like errno, it belongs to the thread.
static _Thread_local Message *latest;

Diagnostics *diag_create(Heap *heap, Sources *sources, const WarningSettings *settings,
                         const char *tool) {
    Diagnostics *diag = heap_take(heap, sizeof *diag, MESSAGE_ALIGNMENT);
    diag->arena.heap = heap;
    diag->sources = sources;
    diag->settings = settings ? settings : &default_settings;
    diag->tool = tool;
    for (Warning warning = 0; warning < WARNING_COUNT; warning++)
        diag->wants_more_than_defaults |=
            diag_wants(diag, warning) && !warning_is_on(&default_settings, warning);
    return diag;
}

static Message *new_message(Diagnostics *diag, Severity severity, Position at, const char *format,
                            va_list arguments) {
    va_list measured;
    va_copy(measured, arguments);
    size_t size = (size_t)vsnprintf(NULL, 0, format, measured) + 1;
    va_end(measured);
    Message *message = heap_take(diag->arena.heap, sizeof *message + size, MESSAGE_ALIGNMENT);
    message->serial = __atomic_fetch_add(&diag->serial, 1, __ATOMIC_RELAXED);
    message->at = at;
    message->severity = severity;
    message->warning = WARNING_ALWAYS;
    vsnprintf(message->text, size, format, arguments);
    latest = message;
    return message;
}

static void keep(Diagnostics *diag, Message *message) {
    if (message->severity >= SEVERITY_ERROR)
        __atomic_fetch_add(&diag->error_count, 1, __ATOMIC_RELAXED);
    message->older = __atomic_exchange_n(&diag->newest, message, __ATOMIC_ACQ_REL);
}

// Macros can repeat one mistake millions of times.
enum { MOST_ERRORS = 10000 };

void diag_error(Diagnostics *diag, Position at, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    keep(diag, new_message(diag, SEVERITY_ERROR, at, format, arguments));
    va_end(arguments);
    if (at != NO_POSITION && diag_error_count(diag) >= MOST_ERRORS)
        diag_fatal(diag, at, "stopping at the limit of %d errors", MOST_ERRORS);
}

void diag_remark(Diagnostics *diag, Position at, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    keep(diag, new_message(diag, SEVERITY_NOTE, at, format, arguments));
    va_end(arguments);
}

void diag_fatal(Diagnostics *diag, Position at, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    keep(diag, new_message(diag, SEVERITY_FATAL, at, format, arguments));
    va_end(arguments);
    unwind();
}

static bool reaches(Sources *sources, const PragmaReach *reach, Position at) {
    if (sources_compare(sources, reach->from, at) <= 0)
        return true;
    for (ExpansionStep step; reach->pending_count; at = step.call) {
        for (uint32_t i = 0; i < reach->pending_count; i++)
            if (at >= reach->pending[i].first && at <= reach->pending[i].last)
                return true;
        if (!sources_expansion(sources, at, &step))
            break;
    }
    return false;
}

static const PragmaState *pragmas_at(const Diagnostics *diag, Position at) {
    uint32_t low = 0;
    for (uint32_t high = diag->changes.count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (reaches(diag->sources, &diag->changes.items[middle].reach, at))
            low = middle + 1;
        else
            high = middle;
    }
    return low == 0 ? &no_pragmas : diag->changes.items[low - 1].state;
}

static Verdict judge(const Diagnostics *diag, Warning warning, Position at, bool is_violation) {
    const WarningSettings *settings = diag->settings;
    if (at != NO_POSITION && !settings->in_system_headers && sources_is_system(diag->sources, at))
        return VERDICT_IGNORED;
    Verdict verdict = pragmas_at(diag, at)->verdicts[warning];
    if (verdict != VERDICT_UNSET)
        return verdict;
    if (!warning_is_on(settings, warning))
        return VERDICT_IGNORED;
    if (settings->is_error[warning] != TOGGLE_UNSET)
        return settings->is_error[warning] == TOGGLE_ON ? VERDICT_ERROR : VERDICT_WARNING;
    bool is_error = settings->all_are_errors || (is_violation && settings->pedantic_errors);
    return is_error ? VERDICT_ERROR : VERDICT_WARNING;
}

static void keep_warning(Diagnostics *diag, Message *message, Verdict verdict) {
    if (verdict == VERDICT_ERROR) {
        __atomic_fetch_add(&diag->promoted_count, 1, __ATOMIC_RELAXED);
        message->severity = SEVERITY_ERROR;
        message->was_promoted = !(message->is_violation && diag->settings->pedantic_errors);
    }
    if (verdict != VERDICT_IGNORED)
        keep(diag, message);
}

// Past the limit, only a warning that is to fail the job is still kept. A fork cannot tell.
static bool is_flooded(Diagnostics *diag, Verdict verdict) {
    enum { MOST_WARNINGS = 100000, MOST_WARNING_BYTES = 16 << 20 };
    if (diag->parent || (verdict == VERDICT_ERROR && diag_error_count(diag) == 0) ||
        (__atomic_fetch_add(&diag->warning_count, 1, __ATOMIC_RELAXED) < MOST_WARNINGS &&
         __atomic_load_n(&diag->warning_bytes, __ATOMIC_RELAXED) < MOST_WARNING_BYTES))
        return false;
    __atomic_store_n(&diag->has_left_out_warnings, true, __ATOMIC_RELAXED);
    return true;
}

static bool warn(Diagnostics *diag, Warning warning, Position at, bool is_violation,
                 const char *format, va_list arguments) {
    latest = NULL;
    if (!diag_wants(diag, warning))
        return false;
    Verdict verdict = diag->parent ? VERDICT_WARNING : judge(diag, warning, at, is_violation);
    if (verdict == VERDICT_IGNORED || is_flooded(diag, verdict))
        return false;
    Message *message = new_message(diag, SEVERITY_WARNING, at, format, arguments);
    __atomic_fetch_add(&diag->warning_bytes, strlen(message->text), __ATOMIC_RELAXED);
    message->warning = warning;
    message->is_violation = is_violation;
    keep_warning(diag, message, verdict);
    return true;
}

bool diag_warning(Diagnostics *diag, Warning warning, Position at, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    bool is_kept = warn(diag, warning, at, false, format, arguments);
    va_end(arguments);
    return is_kept;
}

bool diag_violation(Diagnostics *diag, Warning warning, Position at, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    bool is_kept = warn(diag, warning, at, true, format, arguments);
    va_end(arguments);
    return is_kept;
}

Diagnostics *diag_fork(Diagnostics *diag) {
    Diagnostics *fork = diag_create(diag->arena.heap, NULL, diag->settings, diag->tool);
    fork->parent = diag;
    fork->serial = UINT32_MAX / 2; // at one position, its messages come last
    return fork;
}

void diag_join(Diagnostics *diag, Diagnostics *fork) {
    while (fork->newest) {
        Message *message = fork->newest;
        fork->newest = message->older;
        if (message->severity == SEVERITY_WARNING)
            keep_warning(diag, message,
                         judge(diag, message->warning, message->at, message->is_violation));
        else
            keep(diag, message);
    }
}

void diag_note(Diagnostics *diag, Position at, const char *format, ...) {
    Message *previous = latest;
    if (!previous)
        return;
    va_list arguments;
    va_start(arguments, format);
    previous->note = new_message(diag, SEVERITY_NOTE, at, format, arguments);
    va_end(arguments);
}

void diag_underline(Diagnostics *diag, Range range) {
    (void)diag;
    if (latest && latest->range_count < MOST_RANGES && range.first != NO_POSITION &&
        range.last != NO_POSITION)
        latest->ranges[latest->range_count++] = range;
}

bool diag_wants(const Diagnostics *diag, Warning warning) {
    diag = diag->parent ? diag->parent : diag;
    return !diag->settings->inhibited &&
           (warning_is_on(diag->settings, warning) ||
            __atomic_load_n(&diag->pragma_turns_on[warning], __ATOMIC_RELAXED));
}

unsigned diag_fallthrough_level(const Diagnostics *diag) {
    return diag->settings->fallthrough_level ? diag->settings->fallthrough_level
                                             : USUAL_FALLTHROUGH_LEVEL;
}

bool diag_wants_more_than_defaults(const Diagnostics *diag) {
    return diag->wants_more_than_defaults;
}

unsigned diag_error_count(const Diagnostics *diag) {
    return __atomic_load_n(&diag->error_count, __ATOMIC_RELAXED);
}

unsigned diag_mistake_count(const Diagnostics *diag) {
    return diag_error_count(diag) - __atomic_load_n(&diag->promoted_count, __ATOMIC_RELAXED);
}

// Returns `state` with a new verdict on what `option` names, or NULL if it names nothing.
static const PragmaState *changed_state(Diagnostics *diag, const PragmaState *state, Str option,
                                        Verdict verdict) {
    bool named[WARNING_COUNT];
    if (!str_starts_with(option, STR("-W")) ||
        !warning_select((Str){option.text + 2, option.length - 2}, named))
        return NULL;
    PragmaState *changed = arena_copy(&diag->arena, state, sizeof *state);
    for (Warning warning = 0; warning < WARNING_COUNT; warning++) {
        if (named[warning])
            changed->verdicts[warning] = verdict;
        if (named[warning] && verdict != VERDICT_IGNORED)
            __atomic_store_n(&diag->pragma_turns_on[warning], true, __ATOMIC_RELAXED);
    }
    diag->wants_more_than_defaults |= verdict != VERDICT_IGNORED;
    return changed;
}

bool diag_pragma(Diagnostics *diag, PragmaReach reach, DiagnosticPragma pragma, Str option) {
    static const Verdict verdicts[] = {[DIAGNOSTIC_IGNORED] = VERDICT_IGNORED,
                                       [DIAGNOSTIC_WARNING] = VERDICT_WARNING,
                                       [DIAGNOSTIC_ERROR] = VERDICT_ERROR};
    const PragmaState *state = diag->changes.count ? LAST(&diag->changes).state : &no_pragmas;
    if (pragma == DIAGNOSTIC_PUSH) {
        PUSH(&diag->arena, &diag->pushed, state);
        return true;
    }
    if (pragma == DIAGNOSTIC_POP)
        state = diag->pushed.count ? diag->pushed.items[--diag->pushed.count] : &no_pragmas;
    else
        state = changed_state(diag, state, option, verdicts[pragma]);
    if (state)
        PUSH(&diag->arena, &diag->changes, (PragmaChange){reach, state});
    return state != NULL;
}

static int compare_messages(const void *first, const void *second, void *sources) {
    const Message *a = *(const Message *const *)first;
    const Message *b = *(const Message *const *)second;
    int order = a->at == b->at ? 0 : sources_compare(sources, a->at, b->at);
    return order != 0 ? order : THREE_WAY(a->serial, b->serial);
}

static bool wants_color(const WarningSettings *settings) {
    if (settings->color != TOGGLE_UNSET)
        return settings->color == TOGGLE_ON;
    const char *terminal = getenv("TERM");
    const char *refusal = getenv("NO_COLOR");
    const char *palette = getenv("GCC_COLORS");
    return !(palette && !*palette) && terminal && strcmp(terminal, "dumb") != 0 &&
           !(refusal && *refusal) && isatty(STDERR_FILENO);
}

typedef Vector(const Message *) MessageList;

// Takes the messages out of `diag`, in source order and as far as -fmax-errors allows. Returns
// whether that limit was reached.
static bool take_messages(Diagnostics *diag, MessageList *messages) {
    for (; diag->newest; diag->newest = diag->newest->older)
        PUSH(&diag->arena, messages, diag->newest);
    if (messages->count == 0)
        return false;
    qsort_r(messages->items, messages->count, sizeof *messages->items, compare_messages,
            diag->sources);
    unsigned most_errors = diag->settings->errors_are_fatal ? 1 : diag->settings->most_errors;
    for (uint32_t i = 0, errors = 0; i < messages->count; i++) {
        if (messages->items[i]->severity == SEVERITY_ERROR && ++errors == most_errors) {
            messages->count = i + 1;
            return true;
        }
    }
    return false;
}

void diag_render(Diagnostics *diag, Buffer *text) {
    MessageList messages = {0};
    bool is_cut_short = take_messages(diag, &messages);
    if (messages.count == 0)
        return;
    const WarningSettings *settings = diag->settings;
    Renderer renderer = {text, diag->sources, settings, diag->tool, wants_color(settings), 0};
    bool any_promoted = false;
    bool any_fatal = false;
    for (uint32_t i = 0; i < messages.count; i++) {
        const Message *message = messages.items[i];
        render_message(&renderer, message);
        any_promoted |= message->was_promoted;
        any_fatal |= message->severity == SEVERITY_FATAL && message->at != NO_POSITION;
    }
    if (is_cut_short && settings->errors_are_fatal)
        buffer_text(text, "compilation terminated due to -Wfatal-errors.\n");
    else if (is_cut_short)
        buffer_format(text, "compilation terminated due to -fmax-errors=%u.\n",
                      settings->most_errors);
    else if (any_fatal)
        buffer_text(text, "compilation terminated.\n");
    if (diag->has_left_out_warnings)
        buffer_format(text, "%s: note: there are too many warnings to show them all\n", diag->tool);
    if (any_promoted)
        buffer_format(text, "%s: %s warnings being treated as errors\n", diag->tool,
                      settings->all_are_errors ? "all" : "some");
}

void diag_list(Diagnostics *diag, Arena *arena, RemarkList *remarks) {
    MessageList messages = {0};
    take_messages(diag, &messages);
    for (uint32_t i = 0; i < messages.count; i++) {
        for (const Message *message = messages.items[i]; message; message = message->note) {
            Buffer text = {.arena = arena};
            render_alone(&(Renderer){&text, diag->sources, diag->settings, diag->tool,
                                     diag->settings->color == TOGGLE_ON, 0},
                         message);
            const char *name = warning_name(message->warning);
            PUSH(arena, remarks,
                 (Remark){message->severity,
                          message->at ? sources_place(diag->sources, message->at) : (Place){0},
                          message->text, *name ? arena_format(arena, "-W%s", name) : NULL,
                          buffer_terminate(&text)});
        }
    }
}

void diag_render_sarif(Diagnostics *diag, const char *version, Buffer *runs) {
    MessageList messages = {0};
    take_messages(diag, &messages);
    render_sarif(&(Renderer){runs, diag->sources, diag->settings, .tool = diag->tool},
                 messages.items, messages.count, version, diag->error_count == 0);
}

void diag_flush(Diagnostics *diag) {
    Buffer text = {.arena = &diag->arena};
    diag_render(diag, &text);
    if (text.length != 0)
        fwrite(text.bytes, 1, text.length, stderr);
}

bool diag_attempt(Diagnostics *diag, void (*work)(void *), void *argument) {
    Failure failure;
    bool succeeded = attempt(work, argument, &failure);
    if (failure.message[0])
        diag_error(diag, NO_POSITION, "%s", failure.message);
    return succeeded;
}
