// The directives that choose and make text: macros, repeats, conditionals and included files.
#include "as/assembler.h"

#define MAX_EXPANDED_BYTES ((uint64_t)1 << 30)

typedef struct {
    Str name;
    Str value; // the default
    bool is_required;
    bool takes_rest;
} Parameter;

struct Macro {
    Vector(Parameter) parameters;
    Str body;
};

// Moves to the next statement, and returns its first word after any labels. `*start` is set to
// where that word starts.
static Str skip_to_word(Assembler *assembler, const char *missing, const char **start) {
    as_rest(assembler);
    if (!as_next_statement(assembler))
        as_reject(assembler, "missing '%s'", missing);
    if (as_peek(assembler) == '/')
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
        Str word = skip_to_word(assembler, closer, &end);
        depth += is_macro ? word_is(word, ".macro") : opens_repeat(word);
        depth -= word_is(word, closer);
    }
    return (Str){start, end - start};
}

// An argument ends at a comma, or at a space that has no operator beside it.
static Str read_argument(Assembler *assembler) {
    static const char joiners[] = "+*/&|^<>=~!,:()[]-%";
    bool is_quoted = as_peek(assembler) == '"';
    const char *start = assembler->at + is_quoted, *at = start;
    if (is_quoted) {
        as_string(assembler);
        return (Str){start, assembler->at - 1 - start};
    }
    for (int depth = 0; !char_is(*at, CHAR_END) && *at != ','; at++) {
        depth += (*at == '(' || *at == '[') - (*at == ')' || *at == ']');
        if (at[0] == '/' && at[1] == '*')
            break;
        if (depth > 0 || !char_is(*at, CHAR_SPACE))
            continue;
        const char *next = at;
        while (char_is(*next, CHAR_SPACE))
            next++;
        bool ends_operand = at[-1] == ')' || at[-1] == ']' || !strchr(joiners, at[-1]);
        if (char_is(*next, CHAR_END) || *next == ',' || (next[0] == '/' && next[1] == '*') ||
            (ends_operand && (strchr("(%[-", *next) ? *next != '-' : !strchr(joiners, *next))))
            break;
        at = next - 1;
    }
    assembler->at = at;
    return (Str){start, at - start};
}

static int find_parameter(const Macro *macro, Str name) {
    for (uint32_t i = 0; i < macro->parameters.count; i++)
        if (str_equal(macro->parameters.items[i].name, name))
            return (int)i;
    return -1;
}

static void substitute(Buffer *text, const Macro *macro, const Str *values, unsigned serial) {
    const char *at = macro->body.text, *end = at + macro->body.length;
    for (const char *slash; (slash = memchr(at, '\\', end - at));) {
        buffer_append(text, at, slash - at);
        for (at = slash + 1; at < end && char_is(*at, CHAR_NAME);)
            at++;
        int parameter = find_parameter(macro, (Str){slash + 1, at - slash - 1});
        if (parameter >= 0) {
            buffer_str(text, values[parameter]);
        } else if (slash[1] == '@') {
            buffer_decimal(text, serial);
            at++;
        } else if (slash[1] == '(' && slash[2] == ')') {
            at += 2;
        } else {
            buffer_append(text, slash, at - slash);
        }
    }
    buffer_append(text, at, end - at);
}

// `values` is NULL for a body that is taken as it stands.
static void run_body(Assembler *assembler, const Macro *macro, const Str *values, bool is_macro) {
    Position position = assembler->stream->position;
    ArenaMark mark = arena_mark(&assembler->expansions);
    Buffer text = {.arena = &assembler->expansions};
    if (values)
        substitute(&text, macro, values, assembler->macros_expanded);
    else
        buffer_str(&text, macro->body);
    assembler->macros_expanded += is_macro;
    assembler->expanded_bytes += text.length + 64;
    if (assembler->expanded_bytes > MAX_EXPANDED_BYTES)
        diag_fatal(assembler->diag, position, "macros and repeats make more than 1 GiB of text");
    buffer_terminate(&text);
    uint32_t open_conditionals = assembler->conditionals.count;
    as_run(assembler,
           (Input){.text = buffer_contents(&text), .start = position, .is_macro = is_macro});
    if (is_macro)
        assembler->conditionals.count = MIN(assembler->conditionals.count, open_conditionals);
    assembler->stream->position = position;
    arena_rewind(&assembler->expansions, mark);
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
            parameters[index].takes_rest ? as_rest(assembler) : read_argument(assembler);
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
    for (as_accept(assembler, ','); !as_at_end(assembler); as_accept(assembler, ',')) {
        Parameter parameter = {.name = as_keep(assembler, as_name(assembler))};
        if (as_accept(assembler, ':') &&
            !(parameter.is_required = as_accept_word(assembler, "req")) &&
            !(parameter.takes_rest = as_accept_word(assembler, "vararg")))
            as_error(assembler, "expected 'req' or 'vararg'");
        if (as_accept(assembler, '='))
            parameter.value = as_keep(assembler, read_argument(assembler));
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

// Finishes every input out to the nearest macro or, for .end, all of them.
static void leave(Assembler *assembler, int only_macro) {
    const Input *last = assembler->input;
    while (last && !(only_macro && last->is_macro))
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
    for (; count > 0 && !assembler->input->is_finished; count--)
        run_body(assembler, &macro, NULL, false);
}

static void repeat_for_each(Assembler *assembler, int by_character) {
    Parameter parameter = {.name = as_word(assembler)};
    Vector(Str) values = {0};
    for (as_accept(assembler, ','); !as_at_end(assembler); as_accept(assembler, ',')) {
        Str value = read_argument(assembler);
        for (size_t i = 0; by_character && i < value.length; i++)
            PUSH(assembler->arena, &values, (Str){value.text + i, 1});
        if (!by_character)
            PUSH(assembler->arena, &values, value);
    }
    if (values.count == 0)
        PUSH(assembler->arena, &values, STR(""));
    Macro macro = {{&parameter, 1, 1}, read_body(assembler, false)};
    for (uint32_t i = 0; i < values.count && !assembler->input->is_finished; i++)
        run_body(assembler, &macro, &values.items[i], false);
}

// ---- Conditionals

// The first three are the signs of an expression for which the condition holds.
enum {
    IF_NEGATIVE = 1,
    IF_ZERO = 2,
    IF_POSITIVE = 4,
    IF_NONZERO = 5,
    IF_DEFINED = 8,
    IF_BLANK = 16,
    IF_SAME = 32,
    IF_NOT = 64
};

static Str read_compared_text(Assembler *assembler, bool is_last) {
    if (as_peek(assembler) == '"')
        return read_argument(assembler);
    Str text = as_rest(assembler);
    const char *comma = is_last ? NULL : memchr(text.text, ',', text.length);
    if (comma) {
        assembler->at = comma;
        for (text.length = comma - text.text;
             text.length && char_is(text.text[text.length - 1], CHAR_SPACE);)
            text.length--;
    }
    return text;
}

static bool holds(Assembler *assembler, int test) {
    if (test & IF_NOT)
        return !holds(assembler, test & ~IF_NOT);
    if (test == IF_BLANK)
        return as_rest(assembler).length == 0;
    if (test == IF_DEFINED) {
        ObjSymbol symbol = object_find_symbol(assembler->object, as_name(assembler));
        return object_record(assembler->object, symbol)->section != OBJ_UNDEFINED;
    }
    if (test == IF_SAME) {
        Str first = read_compared_text(assembler, false);
        as_expect(assembler, ',');
        return str_equal(first, read_compared_text(assembler, true));
    }
    int64_t value = as_constant(assembler);
    return test & (value < 0 ? IF_NEGATIVE : value == 0 ? IF_ZERO : IF_POSITIVE);
}

// Skips to the conditional's end or, if `seeks_arm`, to an arm that holds.
static void skip_arms(Assembler *assembler, bool seeks_arm) {
    Conditional open = assembler->conditionals.items[--assembler->conditionals.count];
    const char *start;
    for (unsigned depth = 1; depth != 0;) {
        Str word = skip_to_word(assembler, ".endif", &start);
        depth += word.length >= 3 && word_is((Str){word.text, 3}, ".if");
        depth -= word_is(word, ".endif");
        if (depth != 1 || !seeks_arm)
            continue;
        open.has_else = word_is(word, ".else");
        if (open.has_else || (word_is(word, ".elseif") && holds(assembler, IF_NONZERO))) {
            PUSH(assembler->arena, &assembler->conditionals, open);
            return;
        }
    }
}

static void open_conditional(Assembler *assembler, int test) {
    PUSH(assembler->arena, &assembler->conditionals,
         (Conditional){false, assembler->stream->position});
    if (!holds(assembler, test))
        skip_arms(assembler, true);
}

static void end_arm(Assembler *assembler, int is_last) {
    if (assembler->conditionals.count == 0 || (!is_last && LAST(&assembler->conditionals).has_else))
        as_reject(assembler, "no '.if' matches this");
    if (is_last)
        assembler->conditionals.count--;
    else
        skip_arms(assembler, false);
}

// ---- The rest

static void include(Assembler *assembler, int unused) {
    (void)unused;
    const char *path;
    Input input = {.text = as_read_file(assembler, &path), .start = assembler->stream->position};
    input.is_file = assembler->sources != NULL;
    if (input.is_file)
        input.start = sources_add_file(assembler->sources, path, input.text, input.start, false);
    as_run(assembler, input);
}

static void complain(Assembler *assembler, int is_error) {
    Str message =
        as_at_end(assembler) ? STR("the source asks for this message") : as_string(assembler);
    if (is_error)
        as_reject(assembler, "%.*s", STR_ARGS(message));
    diag_warning(assembler->diag, WARNING_ALWAYS, assembler->stream->position, "%.*s",
                 STR_ARGS(message));
}

static void unmatched(Assembler *assembler, int is_macro) {
    as_reject(assembler, "no '%s' matches this", is_macro ? ".macro" : ".rept");
}

// For what only shapes a listing.
static void ignore(Assembler *assembler, int unused) {
    (void)unused;
    as_rest(assembler);
}

const Directive as_control_directives[] = {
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
    {".if", open_conditional, IF_NONZERO},
    {".ifne", open_conditional, IF_NONZERO},
    {".ifeq", open_conditional, IF_ZERO},
    {".iflt", open_conditional, IF_NEGATIVE},
    {".ifgt", open_conditional, IF_POSITIVE},
    {".ifle", open_conditional, IF_NOT | IF_POSITIVE},
    {".ifge", open_conditional, IF_NOT | IF_NEGATIVE},
    {".ifdef", open_conditional, IF_DEFINED},
    {".ifndef", open_conditional, IF_NOT | IF_DEFINED},
    {".ifnotdef", open_conditional, IF_NOT | IF_DEFINED},
    {".ifb", open_conditional, IF_BLANK},
    {".ifnb", open_conditional, IF_NOT | IF_BLANK},
    {".ifc", open_conditional, IF_SAME},
    {".ifnc", open_conditional, IF_NOT | IF_SAME},
    {".ifeqs", open_conditional, IF_SAME},
    {".ifnes", open_conditional, IF_NOT | IF_SAME},
    {".else", end_arm, false},
    {".elseif", end_arm, false},
    {".endif", end_arm, true},
    {".include", include, 0},
    {".error", complain, true},
    {".err", complain, true},
    {".warning", complain, false},
    {".noaltmacro", ignore, 0},
    {".list", ignore, 0},
    {".nolist", ignore, 0},
    {".psize", ignore, 0},
    {".title", ignore, 0},
    {".sbttl", ignore, 0},
    {".eject", ignore, 0},
    {".extern", ignore, 0},
    {".addrsig", ignore, 0},
    {".addrsig_sym", ignore, 0},
    {0},
};
