// Rule lines. The colon may come out of a variable, and what follows it may be an assignment that
// must not be expanded, so a line is expanded a word at a time until its colon shows.
#include "base/fail.h"
#include "make/source.h"

// A line being taken apart. Its start has been expanded into `source->rule_text`.
typedef struct {
    Str unexpanded; // what is left before the semicolon or comment
    Str recipe;     // what follows the semicolon; its text is NULL if there is none
} Line;

void add_recipe_line(Source *source, Str line) {
    Make *make = source->make;
    if (!source->rule.recipe) {
        source->rule.recipe = NEW(make->arena, Recipe);
        source->rule.recipe->where = make->reading;
    }
    // A continued line begins with a tab, whatever the prefix was when it was read.
    char *text = arena_string(make->arena, line);
    char prefix = recipe_prefix(make);
    for (size_t i = 1; prefix != '\t' && i < line.length; i++)
        if (text[i - 1] == '\n' && text[i] == prefix)
            text[i] = '\t';
    PUSH(make->arena, &source->rule.recipe->lines, (Str){text, line.length});
}

void finish_rule(Source *source) {
    bool has_targets = source->has_rule && source->rule.targets.length > 0;
    source->has_rule = false;
    if (has_targets)
        graph_add_rule(source->make, &source->rule);
}

static Str take_piece(Str *text) {
    const char *end = str_end(*text);
    const char *at = trim_start(*text).text;
    if (at < end && *at == ':')
        at += at + 1 < end && at[1] == ':' ? 2 : 1;
    else
        while ((at = find_any(at, end, STR(" \t:$"))) < end && *at == '$')
            at = skip_reference(at, end) + 1;
    Str piece = str_between(text->text, at);
    *text = str_between(at, end);
    return piece;
}

// A semicolon that comes out of a variable starts the recipe too, if the line has none of its own.
static void split_expanded_recipe(Source *source, Line *line, size_t from) {
    Buffer *text = source->rule_text;
    const char *semicolon =
        line->recipe.text ? NULL : find_unquoted(str_after(buffer_contents(text), from), ';');
    if (!semicolon)
        return;
    size_t length = (size_t)(semicolon - text->bytes);
    expand_into(source->make, source->scope, line->unexpanded, text);
    line->unexpanded = STR("");
    line->recipe = str_after(buffer_contents(text), length + 1);
    line->recipe = arena_str(source->make->arena, line->recipe);
    text->length = length;
}

// Returns the colon in `source->rule_text`, or NULL if the whole line has none.
static const char *expand_to_colon(Source *source, Line *line) {
    Buffer *text = source->rule_text;
    text->length = 0;
    while (line->unexpanded.length > 0) {
        size_t from = text->length;
        expand_into(source->make, source->scope, take_piece(&line->unexpanded), text);
        from -= backslashes_before(text->bytes, text->bytes + from);
        split_expanded_recipe(source, line, from);
        const char *colon = find_unquoted(str_after(buffer_contents(text), from), ':');
        if (colon)
            return colon;
    }
    return NULL;
}

static _Noreturn void missing_separator(Make *make, Str line) {
    bool wants_tab = recipe_prefix(make) == '\t';
    bool has_eight = wants_tab && str_starts_with(line, STR("        "));
    make_report_fatal(make, make->reading, "missing separator%s",
                      has_eight ? " (did you mean TAB instead of 8 spaces?)" : "");
    if (make->explain && wants_tab && !has_eight && line.text[0] == ' ')
        make_error(make, make->reading,
                   "note: this line starts with spaces, but a recipe line must start with a tab");
    unwind();
}

static void assign_for_targets(Source *source, Str targets, Assignment *assignment) {
    Make *make = source->make;
    Words names = {0};
    split_names(make, targets, NAMES_GLOB | NAMES_ARCHIVES, &names);
    Str written_name = assignment->name;
    for (uint32_t i = 0; i < names.count; i++) {
        if (find_unquoted(names.items[i], '%')) {
            assignment->name = assignment_name(make, source->scope, written_name, make->reading);
            assign_for_pattern(make, source->scope, names.items[i], assignment);
        } else {
            Target *target = graph_target(make, names.items[i]);
            Scope scope = {.set = target->variables, .parent = source->scope, .inherits = true};
            assignment->name = assignment_name(make, &scope, written_name, make->reading);
            assign_for_target(make, source->scope, &target->variables, assignment);
        }
    }
}

// `expanded` is what follows the colon, as far as it has been expanded.
static bool read_target_assignment(Source *source, const Line *line, Str targets, Str expanded) {
    Make *make = source->make;
    if (!str_find(expanded, '=') && !str_find(line->unexpanded, '='))
        return false;
    Buffer *text = scratch_take(make);
    buffer_str(text, expanded);
    buffer_str(text, line->unexpanded);
    Assignment assignment;
    Statement statement = parse_definition(make, buffer_contents(text), &assignment);
    if (statement == STATEMENT_ASSIGN) {
        if (line->recipe.text) {
            buffer_byte(text, ';');
            buffer_str(text,
                       join_continuations(make, line->recipe, &(Buffer){.arena = make->arena}));
            parse_definition(make, buffer_contents(text), &assignment);
        }
        assign_for_targets(source, targets, &assignment);
    } else if (statement != STATEMENT_OTHER) {
        make_fatal(make, make->reading, "Malformed target-specific variable definition");
    }
    scratch_release(make, text);
    return statement == STATEMENT_ASSIGN;
}

// A backslash keeps an equals sign among the prerequisites from making the line an assignment.
static void expand_prerequisites(Source *source, Line *line) {
    Str text = line->unexpanded;
    line->unexpanded = STR("");
    for (const char *quote; (quote = str_find_text(text, STR("\\=")));) {
        Str before = str_between(text.text, quote);
        Str after = str_between(quote + 1, str_end(text));
        if (find_unquoted(before, '='))
            break;
        text = str_from(
            arena_format(source->make->arena, "%.*s%.*s", STR_ARGS(before), STR_ARGS(after)));
    }
    expand_into(source->make, source->scope, text, source->rule_text);
}

static void offer_default_goal(const Source *source) {
    Make *make = source->make;
    if (!source->sets_default_goal || make->reader->default_goal->value.length > 0)
        return;
    const char *goal = graph_default_goal(make, source->rule.targets);
    if (goal)
        variable_define(make, STR(".DEFAULT_GOAL"), str_from(goal), ORIGIN_FILE, FLAVOR_SIMPLE);
}

static void read_after_colon(Source *source, Line *line, size_t colon) {
    Buffer *text = source->rule_text;
    RuleLine rule = {.where = source->make->reading};
    rule.is_grouped = colon > 0 && text->bytes[colon - 1] == '&';
    rule.is_double_colon = colon + 1 < text->length && text->bytes[colon + 1] == ':';
    rule.targets = (Str){text->bytes, colon - rule.is_grouped};
    size_t after = colon + 1 + rule.is_double_colon;
    if (trim_start(rule.targets).length == 0) {
        source->rule = (RuleLine){0};
        source->has_rule = true;
        return;
    }
    if (read_target_assignment(source, line, rule.targets, str_after(buffer_contents(text), after)))
        return;
    expand_prerequisites(source, line);
    split_expanded_recipe(source, line, after);

    rule.targets.text = text->bytes;
    rule.prerequisites = str_after(buffer_contents(text), after);
    const char *second = find_unquoted(rule.prerequisites, ':');
    if (second) {
        rule.pattern = str_between(rule.prerequisites.text, second);
        rule.prerequisites = str_between(second + 1, str_end(rule.prerequisites));
    }
    source->rule = rule;
    source->has_rule = true;
    if (line->recipe.text)
        add_recipe_line(source, line->recipe);
    offer_default_goal(source);
}

void read_rule_line(Source *source, Str written) {
    Make *make = source->make;
    Buffer *unquoted = scratch_take(make);
    Buffer *joined = scratch_take(make);
    Line line = {0};
    const char *end = find_line_end(written, true, unquoted, &line.unexpanded);
    if (end && *end == ';')
        line.recipe = str_between(end + 1, str_end(written));
    line.unexpanded = trim_start(join_continuations(make, line.unexpanded, joined));
    if (line.unexpanded.length == 0 && line.recipe.text)
        make_fatal(make, make->reading, "missing rule before recipe");

    const char *colon = expand_to_colon(source, &line);
    if (colon)
        read_after_colon(source, &line, (size_t)(colon - source->rule_text->bytes));
    else if (trim_start(buffer_contents(source->rule_text)).length > 0)
        missing_separator(make, written);
    scratch_release(make, joined);
    scratch_release(make, unquoted);
}
