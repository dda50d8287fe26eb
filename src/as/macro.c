// The directives that make text: macros and repeats.
#include "as/assembler.h"

#define MAX_EXPANDED_BYTES ((uint64_t)1 << 30)

enum { MOST_COMPARED = 16 };

typedef struct {
    Str name;
    Str value; // the default
    bool is_required;
    bool takes_rest;
} Parameter;

struct Macro {
    Vector(Parameter) parameters;
    Map later_parameters; // past the first few: their indices, by name
    Str body;
};

Str as_skip_to_word(Assembler *assembler, const char *missing, const char **start) {
    as_rest(assembler);
    if (!as_next_statement(assembler))
        as_reject(assembler, "missing '%s'", missing);
    if (as_peek(assembler) == '/' || *assembler->at == '#')
        assembler->at = strchrnul(assembler->at, '\n');
    Str word;
    do
        word = as_word(assembler);
    while (word.length != 0 && as_accept(assembler, ':'));
    *start = word.text;
    return word;
}

static bool opens_repeat(Str word) {
    return word_is(word, ".rept") || word_is(word, ".rep") || word_is(word, ".irp") ||
           word_is(word, ".irpc");
}

// Reads up to the matching .endm or .endr.
static Str read_body(Assembler *assembler, bool is_macro) {
    if (!as_at_end(assembler))
        as_error(assembler, "unexpected text at the end of the statement");
    const char *closer = is_macro ? ".endm" : ".endr", *start = assembler->at, *end;
    for (unsigned depth = 1; depth != 0;) {
        Str word = as_skip_to_word(assembler, closer, &end);
        depth += is_macro ? word_is(word, ".macro") : opens_repeat(word);
        depth -= word_is(word, closer);
    }
    return (Str){start, end - start};
}

// Under .altmacro, "<text>" quotes an argument, and '!' escapes a character in it.
static Str read_angled(Assembler *assembler) {
    Buffer text = {.arena = &assembler->expansions};
    const char *at = assembler->at + 1;
    for (unsigned depth = 1; (depth += (*at == '<') - (*at == '>')) != 0; at++) {
        at += *at == '!';
        if (*at == '\0' || *at == '\n')
            as_error(assembler, "missing '>'");
        buffer_byte(&text, *at);
    }
    assembler->at = at + 1;
    buffer_terminate(&text);
    return buffer_contents(&text);
}

static bool starts_comment(const Assembler *assembler, const char *at) {
    return at[0] == '/' &&
           (at[1] == '*' || (at[1] == '/' && assembler->stream->target->has_slash_comments));
}

// Whether what stands at `next`, after an operand and a space, begins another argument.
static bool starts_argument(const Assembler *assembler, const char *next) {
    if (strchr("-*", *next))
        return assembler->stream->target->signs_start_arguments && !char_is(next[1], CHAR_SPACE);
    return !strchr("+/&|^<>=~!:)]", *next);
}

// An argument ends at a comma, or at a space that has no operator beside it.
Str as_macro_argument(Assembler *assembler) {
    static const char joiners[] = "+*/&|^<>=~!,:()[]-%";
    bool is_alternate = assembler->has_alternate_macros;
    if (is_alternate && as_accept(assembler, '%'))
        return str_from(
            arena_format(&assembler->expansions, "%lld", (long long)as_constant(assembler)));
    if (is_alternate && *assembler->at == '<')
        return read_angled(assembler);
    bool is_quoted = as_peek(assembler) == '"';
    const char *start = assembler->at + is_quoted, *at = start;
    if (is_quoted) {
        as_string(assembler);
        return (Str){start - is_alternate, assembler->at - 1 - start + 2 * is_alternate};
    }
    for (int depth = 0; !char_is(*at, assembler->enders) && *at != ','; at++) {
        depth += (*at == '(' || *at == '[') - (*at == ')' || *at == ']');
        if (starts_comment(assembler, at))
            break;
        if (at[0] == '\'' && at[1] && at[1] != '\n' && at[2] == '\'')
            at += 2;
        if (depth > 0 || !char_is(*at, CHAR_SPACE))
            continue;
        const char *next = at;
        while (char_is(*next, CHAR_SPACE))
            next++;
        bool ends_operand = at[-1] == ')' || at[-1] == ']' || !strchr(joiners, at[-1]);
        if (char_is(*next, assembler->enders) || *next == ',' || starts_comment(assembler, next) ||
            (ends_operand && starts_argument(assembler, next)))
            break;
        at = next - 1;
    }
    assembler->at = at;
    return (Str){start, at - start};
}

static int find_parameter(const Macro *macro, Str name) {
    for (uint32_t i = 0; i < MIN(macro->parameters.count, MOST_COMPARED); i++)
        if (str_equal(macro->parameters.items[i].name, name))
            return (int)i;
    const int *index =
        macro->parameters.count > MOST_COMPARED ? map_get(&macro->later_parameters, name) : NULL;
    return index ? *index : -1;
}

static const char *name_end(const char *at, const char *end) {
    while (at < end && char_is(*at, CHAR_NAME))
        at++;
    return at;
}

// "&name" and "&name&" stand for a parameter too. `text` holds no backslash.
static void substitute_joined(Buffer *out, const Macro *macro, const Str *values, Str text) {
    const char *at = text.text, *end = at + text.length;
    for (const char *sign; (sign = memchr(at, '&', end - at));) {
        const char *after = name_end(sign + 1, end);
        int parameter = find_parameter(macro, (Str){sign + 1, after - sign - 1});
        after += after < end && *after == '&';
        buffer_append(out, at, (parameter >= 0 ? sign : after) - at);
        if (parameter >= 0)
            buffer_str(out, values[parameter]);
        at = after;
    }
    buffer_append(out, at, end - at);
}

static void substitute(Buffer *text, const Macro *macro, const Str *values, unsigned serial) {
    const char *at = macro->body.text, *end = at + macro->body.length;
    for (const char *slash; (slash = memchr(at, '\\', end - at));) {
        substitute_joined(text, macro, values, (Str){at, slash - at});
        at = name_end(slash + 1, end);
        int parameter = find_parameter(macro, (Str){slash + 1, at - slash - 1});
        if (parameter >= 0) {
            buffer_str(text, values[parameter]);
        } else if (slash[1] == '@') {
            buffer_decimal(text, serial);
            at++;
        } else if (slash[1] == '(' && slash[2] == ')') {
            at += 2;
        } else if (slash[1] == '&') {
            buffer_byte(text, *at++);
        } else {
            buffer_append(text, slash, at - slash);
        }
    }
    substitute_joined(text, macro, values, (Str){at, end - at});
}

// Reads the names after LOCAL, up to the end of the line, and gives each a label of its own.
static const char *read_locals(Assembler *assembler, const char *at, const char *end, Map *locals) {
    for (; at < end && !char_is(*at, assembler->enders); at++) {
        Str name = {at, name_end(at, end) - at};
        if (name.length == 0)
            continue;
        map_entry(locals, name)->value =
            arena_format(&assembler->expansions, ".LL%04x", ++assembler->local_names);
        at += name.length - 1;
    }
    return at;
}

// Under .altmacro, a parameter needs no backslash, and '&' joins it to the text beside it.
static void substitute_bare_names(Assembler *assembler, Buffer *text, const Macro *macro,
                                  const Str *values) {
    Map locals = {.arena = &assembler->expansions};
    const char *at = macro->body.text, *end = at + macro->body.length;
    for (bool starts_statement = true; at < end;) {
        const char *start = at + (*at == '\\' || (*at == '&' && at[1] != '&'));
        Str name = {start, name_end(start, end) - start};
        int parameter = find_parameter(macro, name);
        const char *local = name.length != 0 ? map_get(&locals, name) : NULL;
        const char *after = MAX(start + name.length, at + 1);
        if (starts_statement && word_is(name, "local")) {
            after = read_locals(assembler, after, end, &locals);
        } else if (parameter >= 0 || local) {
            buffer_str(text, local ? str_from(local) : values[parameter]);
            after += after < end && *after == '&';
        } else if (at[0] == '\\' && at[1] == '@') {
            buffer_decimal(text, assembler->macros_expanded);
            after++;
        } else if (at[0] == '\\' && at[1] == '(' && at[2] == ')') {
            after += 2;
        } else {
            buffer_append(text, at, after - at);
        }
        starts_statement =
            char_is(*at, assembler->enders) || (starts_statement && char_is(*at, CHAR_SPACE));
        at = after;
    }
}

void as_count_expansion(Assembler *assembler, size_t bytes) {
    assembler->expanded_bytes += bytes + 64;
    if (assembler->expanded_bytes > MAX_EXPANDED_BYTES)
        diag_fatal(assembler->diag, assembler->stream->position,
                   "macros, repeats and included files make more than 1 GiB of text");
}

// `values` is NULL for a body that is taken as it stands. Returns false if it was left early.
static bool run_body(Assembler *assembler, const Macro *macro, const Str *values, bool is_macro) {
    Position position = assembler->stream->position;
    ArenaMark mark = arena_mark(&assembler->expansions);
    Buffer text = {.arena = &assembler->expansions};
    if (values && assembler->has_alternate_macros)
        substitute_bare_names(assembler, &text, macro, values);
    else if (values)
        substitute(&text, macro, values, assembler->macros_expanded);
    else
        buffer_str(&text, macro->body);
    assembler->macros_expanded += is_macro;
    as_count_expansion(assembler, text.length);
    buffer_terminate(&text);
    uint32_t open_conditionals = assembler->conditionals.count;
    bool is_whole =
        as_run(assembler,
               (Input){.text = buffer_contents(&text), .start = position, .is_expansion = true});
    if (is_macro || !is_whole)
        assembler->conditionals.count = MIN(assembler->conditionals.count, open_conditionals);
    assembler->stream->position = position;
    arena_rewind(&assembler->expansions, mark);
    return is_whole;
}

void as_expand_macro(Assembler *assembler, const Macro *macro) {
    ArenaMark mark = arena_mark(&assembler->expansions);
    const Parameter *parameters = macro->parameters.items;
    Str *values = NEW_ARRAY(&assembler->expansions, Str, macro->parameters.count + 1);
    for (uint32_t next = 0; !as_at_end(assembler); as_accept(assembler, ',')) {
        const char *start = assembler->at;
        int index = find_parameter(macro, as_word(assembler));
        if (index < 0 || !as_accept(assembler, '=') || *assembler->at == '=') {
            assembler->at = start;
            if (next == macro->parameters.count)
                as_error(assembler, "too many arguments for the macro");
            index = (int)next++;
        }
        values[index] =
            parameters[index].takes_rest ? as_rest(assembler) : as_macro_argument(assembler);
    }
    for (uint32_t i = 0; i < macro->parameters.count; i++) {
        if (values[i].length == 0 && parameters[i].is_required)
            as_reject(assembler, "missing value for '%.*s'", STR_ARGS(parameters[i].name));
        if (values[i].length == 0)
            values[i] = parameters[i].value;
    }
    run_body(assembler, macro, values, true);
    arena_rewind(&assembler->expansions, mark);
}

static void define_macro(Assembler *assembler, int unused) {
    (void)unused;
    Str name = as_keep(assembler, as_name(assembler));
    Macro *macro = NEW(assembler->arena, Macro);
    macro->later_parameters.arena = assembler->arena;
    for (as_accept(assembler, ','); !as_at_end(assembler); as_accept(assembler, ',')) {
        Parameter parameter = {.name = as_keep(assembler, as_name(assembler))};
        if (as_accept(assembler, ':') &&
            !(parameter.is_required = as_accept_word(assembler, "req")) &&
            !(parameter.takes_rest = as_accept_word(assembler, "vararg")))
            as_error(assembler, "expected 'req' or 'vararg'");
        if (as_accept(assembler, '='))
            parameter.value = as_keep(assembler, as_macro_argument(assembler));
        int index = (int)macro->parameters.count;
        if (index >= MOST_COMPARED && find_parameter(macro, parameter.name) < 0)
            map_entry(&macro->later_parameters, parameter.name)->value =
                arena_copy(assembler->arena, &index, sizeof index);
        PUSH(assembler->arena, &macro->parameters, parameter);
    }
    macro->body = as_keep(assembler, read_body(assembler, true));
    Word *word = as_find_word(assembler, name);
    if (word->macro || word->directive)
        as_reject(assembler, "'%.*s' is already defined", STR_ARGS(name));
    word->macro = macro;
}

static void purge_macro(Assembler *assembler, int unused) {
    (void)unused;
    as_find_word(assembler, as_name(assembler))->macro = NULL;
}

// Finishes every input out to the nearest macro or repeat or, for .end, all of them.
static void leave(Assembler *assembler, int only_macro) {
    const Input *last = assembler->input;
    while (last && !(only_macro && last->is_expansion))
        last = last->outer;
    if (only_macro && !last)
        as_reject(assembler, "'.exitm' outside a macro");
    for (Input *input = assembler->input; input != (last ? last->outer : NULL);
         input = input->outer)
        input->is_finished = true;
}

static void repeat(Assembler *assembler, int unused) {
    (void)unused;
    int64_t count = as_constant_in(assembler, INT64_MIN, MAX_EXPANDED_BYTES / 64, "the count");
    Macro macro = {.body = read_body(assembler, false)};
    while (count > 0 && run_body(assembler, &macro, NULL, false))
        count--;
}

static void repeat_for_each(Assembler *assembler, int by_character) {
    Parameter parameter = {.name = as_word(assembler)};
    Vector(Str) values = {0};
    for (as_accept(assembler, ','); !as_at_end(assembler); as_accept(assembler, ',')) {
        Str value = as_macro_argument(assembler);
        for (size_t i = 0; by_character && i < value.length; i++)
            PUSH(assembler->arena, &values, (Str){value.text + i, 1});
        if (!by_character)
            PUSH(assembler->arena, &values, value);
        else if (as_peek(assembler) == ',')
            PUSH(assembler->arena, &values, STR(","));
    }
    if (values.count == 0)
        PUSH(assembler->arena, &values, STR(""));
    Macro macro = {.parameters = {&parameter, 1, 1}, .body = read_body(assembler, false)};
    for (uint32_t i = 0; i < values.count && run_body(assembler, &macro, &values.items[i], false);)
        i++;
}

static void unmatched(Assembler *assembler, int is_macro) {
    as_reject(assembler, "no '%s' matches this", is_macro ? ".macro" : ".rept");
}

static void choose_dialect(Assembler *assembler, int is_alternate) {
    assembler->has_alternate_macros = is_alternate;
}

const Directive as_macro_directives[] = {
    {".macro", define_macro, 0},
    {".purgem", purge_macro, 0},
    {".exitm", leave, true},
    {".end", leave, false},
    {".endm", unmatched, true},
    {".endr", unmatched, false},
    {".rept", repeat, 0},
    {".rep", repeat, 0},
    {".irp", repeat_for_each, false},
    {".irpc", repeat_for_each, true},
    {".altmacro", choose_dialect, true},
    {".noaltmacro", choose_dialect, false},
    {0},
};
