// Expansion: `$x`, `$(name)`, `$(name:from=to)` and the way into the functions. The result is
// appended to the caller's buffer, so a chain of variables copies its text only once.
#include "make/evaluate.h"

enum { DEEPEST_EXPANSION = 50000, DEEPEST_BRACKETS = 4000 };
enum { MOST_TEXTS = 5000000, MOST_WORK_IN_GIB = 4, MOST_MEMORY_IN_GIB = 1 };

Buffer *scratch_take(Make *make) {
    Variables *variables = make->variables;
    if (variables->spare.count > 0)
        return variables->spare.items[--variables->spare.count];
    Buffer *buffer = NEW(make->arena, Buffer);
    buffer->arena = make->arena;
    buffer_reserve(buffer, 1);
    return buffer;
}

void scratch_release(Make *make, Buffer *buffer) {
    buffer->length = 0;
    PUSH(make->arena, &make->variables->spare, buffer);
}

Buffer *scratch_expand(Make *make, const Scope *scope, Str text) {
    Buffer *buffer = scratch_take(make);
    expand_into(make, scope, text, buffer);
    return buffer;
}

Location expansion_place(const Make *make) {
    return make->variables->expanding.file ? make->variables->expanding : make->reading;
}

const char *find_closing(const char *open, const char *end) {
    char close = *open == '(' ? ')' : '}';
    size_t depth = 0;
    for (const char *at = open; at < end; at++) {
        if (*at == *open)
            depth++;
        else if (*at == close && --depth == 0)
            return at;
    }
    return NULL;
}

// Each level reads all that is inside it.
const char *find_closing_to_expand(Make *make, const char *open, const char *end) {
    const char *close = find_closing(open, end);
    if (LIKELY(!close || close - open < DEEPEST_BRACKETS))
        return close;
    int depth = 0;
    for (const char *at = open; at < close; at++) {
        depth += (*at == '(' || *at == '{') && at[-1] == '$';
        depth -= (*at == ')' || *at == '}') && depth > 0;
        if (depth > DEEPEST_BRACKETS)
            make_fatal(make, expansion_place(make), "references are nested more than %d deep",
                       DEEPEST_BRACKETS);
    }
    return close;
}

void refuse_length(Make *make) {
    make_fatal(make, expansion_place(make), "a value is longer than %d MiB", LONGEST_TEXT >> 20);
}

void expand_value(Make *make, const Scope *scope, Variable *variable, Buffer *result) {
    if (variable->flavor == FLAVOR_SIMPLE) {
        make->variables->work.bytes += variable->value.length;
        buffer_str(result, variable->value);
        return;
    }
    Location expanding = make->variables->expanding;
    Location reading = make->reading;
    if (variable->where.file)
        make->variables->expanding = variable->where;
    if (!reading.file)
        make->reading = variable->where;
    expand_into(make, scope, variable->value, result);
    make->variables->expanding = expanding;
    make->reading = reading;
}

// Appends the value of the next variable that `search` finds. Returns false if there is none.
static bool expand_found(Make *make, const Scope *scope, Search *search, Buffer *result) {
    Variable *variable = search_next(make, search);
    if (!variable)
        return false;
    if (variable->is_expanding && variable->flavor == FLAVOR_RECURSIVE)
        make_fatal(make, variable->where.file ? variable->where : expansion_place(make),
                   "Recursive variable '%.*s' references itself (eventually)",
                   STR_ARGS(variable->name));
    if (variable->appends) {
        size_t start = result->length;
        expand_found(make, scope, search, result);
        if (result->length > start)
            buffer_byte(result, ' ');
    }
    variable->is_expanding = true;
    expand_value(make, scope, variable, result);
    variable->is_expanding = false;
    return true;
}

void expand_name(Make *make, const Scope *scope, Str name, Buffer *result) {
    Search search = {.name = name, .scope = scope};
    if (!expand_found(make, scope, &search, result) && make->options.warn_undefined_variables)
        make_error(make, make->reading, "warning: undefined variable '%.*s'", STR_ARGS(name));
}

void substitute_words(Make *make, const Pattern *pattern, const Pattern *replacement, Str words,
                      Buffer *result) {
    size_t start = result->length;
    for (Str word, stem; next_word(&words, &word);) {
        if (!pattern_match(pattern, word, &stem))
            buffer_str(result, word);
        else if (replacement->has_percent || replacement->prefix.length > 0)
            pattern_fill(replacement, stem, result);
        else
            continue;
        buffer_byte(result, ' ');
        check_length(make, result->length);
    }
    if (result->length > start)
        result->length--;
}

// Expands what stands between the brackets, once the references within it have been expanded.
static void expand_reference(Make *make, const Scope *scope, Str text, Buffer *result) {
    const char *colon = str_find(text, ':');
    const char *equals = colon ? str_find(str_between(colon, str_end(text)), '=') : NULL;
    if (!equals) {
        expand_name(make, scope, text, result);
        return;
    }
    Str to = str_between(equals + 1, str_end(text));
    Pattern pattern = pattern_parse(make->arena, str_between(colon + 1, equals));
    Pattern replacement = {STR(""), to, true};
    if (pattern.has_percent)
        replacement = pattern_parse(make->arena, to);
    else
        pattern = (Pattern){STR(""), pattern.prefix, true};
    Buffer *value = scratch_take(make);
    expand_name(make, scope, str_between(text.text, colon), value);
    substitute_words(make, &pattern, &replacement, buffer_contents(value), result);
    scratch_release(make, value);
}

// Expands the reference or call that opens at `open`, and returns its closing bracket.
static const char *expand_brackets(Make *make, const Scope *scope, const char *open,
                                   const char *end, Buffer *result) {
    const char *close = function_expand(make, scope, open, end, result);
    if (close)
        return close;
    close = str_find(str_between(open, end), *open == '(' ? ')' : '}');
    if (!close)
        make_fatal(make, expansion_place(make), "unterminated variable reference");
    if (!str_find(str_between(open, close), '$')) {
        expand_reference(make, scope, str_between(open + 1, close), result);
        return close;
    }
    close = find_closing_to_expand(make, open, end);
    if (!close)
        return end - 1;
    Buffer *name = scratch_expand(make, scope, str_between(open + 1, close));
    expand_reference(make, scope, buffer_contents(name), result);
    scratch_release(make, name);
    return close;
}

// Enters one more text, and refuses an expansion that has run away.
static inline void count_work(Make *make, Str text) {
    if (++make->variables->depth > DEEPEST_EXPANSION)
        make_fatal(make, expansion_place(make), "expansion is nested more than %d deep",
                   DEEPEST_EXPANSION);
    Work *work = &make->variables->work;
    if (make->variables->depth == 1)
        *work = (Work){.memory_before = memory_in_use(make)};
    if (UNLIKELY(++work->texts > MOST_TEXTS))
        make_fatal(make, expansion_place(make),
                   "one expansion goes through more than %d variables and arguments", MOST_TEXTS);
    if (UNLIKELY((work->bytes += text.length) >> 30 >= MOST_WORK_IN_GIB))
        make_fatal(make, expansion_place(make),
                   "one expansion goes through more than %d GiB of text", MOST_WORK_IN_GIB);
    if (UNLIKELY((memory_in_use(make) - work->memory_before) >> 30 >= MOST_MEMORY_IN_GIB))
        make_fatal(make, expansion_place(make), "one expansion takes more than %d GiB of memory",
                   MOST_MEMORY_IN_GIB);
}

void expand_into(Make *make, const Scope *scope, Str text, Buffer *result) {
    count_work(make, text);
    const char *end = str_end(text);
    for (const char *at; (at = str_find(text, '$')) && at + 1 < end;
         text = str_between(at + 1, end)) {
        buffer_str(result, str_between(text.text, at++));
        if (*at == '(' || *at == '{')
            at = expand_brackets(make, scope, at, end, result);
        else if (*at == '$')
            buffer_byte(result, '$');
        else
            expand_name(make, scope, (Str){at, 1}, result);
        check_length(make, result->length);
    }
    buffer_str(result, text);
    make->variables->depth--;
}

static Str keep(Make *make, Buffer *scratch) {
    Str text = arena_str(make->arena, buffer_contents(scratch));
    scratch_release(make, scratch);
    return text;
}

Str expand(Make *make, const Scope *scope, Str text) {
    return keep(make, scratch_expand(make, scope, text));
}

Str expand_variable(Make *make, const Scope *scope, Str name) {
    Buffer *value = scratch_take(make);
    expand_found(make, scope, &(Search){.name = name, .scope = scope}, value);
    return keep(make, value);
}
