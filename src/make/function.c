// The table of built-in functions, how a call is taken apart, and the functions that steer
// expansion itself: conditions, loops, calls and the like.
#include "make/function.h"

#include "make/reader.h"

static void function_if(Call *call) {
    size_t start = call->result->length;
    expand_into(call->make, call->scope, trim(call->arguments[0]), call->result);
    size_t chosen = call->result->length > start ? 1 : 2;
    call->result->length = start;
    if (chosen < call->count)
        expand_into(call->make, call->scope, call->arguments[chosen], call->result);
}

static void function_or(Call *call) {
    size_t start = call->result->length;
    for (size_t i = 0; i < call->count && call->result->length == start; i++)
        expand_into(call->make, call->scope, trim(call->arguments[i]), call->result);
}

static void function_and(Call *call) {
    size_t start = call->result->length;
    for (size_t i = 0; i < call->count; i++) {
        call->result->length = start;
        expand_into(call->make, call->scope, trim(call->arguments[i]), call->result);
        if (call->result->length == start)
            return;
    }
}

static Variable local_variable(Str name, Str value) {
    return (Variable){
        .name = name, .value = value, .origin = ORIGIN_AUTOMATIC, .flavor = FLAVOR_SIMPLE};
}

static void function_foreach(Call *call) {
    Make *make = call->make;
    Buffer *name = scratch_expand(make, call->scope, call->arguments[0]);
    Buffer *list = scratch_expand(make, call->scope, call->arguments[1]);
    Variable variable = local_variable(STR(""), STR(""));
    Str text = buffer_contents(name);
    next_word(&text, &variable.name);
    VariableSet set = {.first = &variable, .last = &variable};
    Scope scope = {.set = &set, .parent = call->scope};
    // Each round of the outermost loop may do as much work as a line of its own.
    Variables *variables = make->variables;
    Work before = variables->work;
    bool is_nested = variables->is_in_loop;
    variables->is_in_loop = true;
    for (text = buffer_contents(list); next_word(&text, &variable.value);) {
        if (!is_nested)
            variables->work = (Work){before.texts, before.bytes, memory_in_use(make)};
        call_word(call, STR(""));
        expand_into(make, &scope, call->arguments[2], call->result);
    }
    variables->is_in_loop = is_nested;
    scratch_release(make, list);
    scratch_release(make, name);
}

static void function_value(Call *call) {
    const Variable *variable = variable_find(call->make, call->scope, call->arguments[0]);
    if (variable)
        buffer_str(call->result, variable->value);
}

static void function_origin(Call *call) {
    const Variable *variable = variable_find(call->make, call->scope, call->arguments[0]);
    buffer_text(call->result, variable ? origin_name(variable->origin) : "undefined");
}

static void function_flavor(Call *call) {
    const Variable *variable = variable_find(call->make, call->scope, call->arguments[0]);
    if (!variable)
        buffer_text(call->result, "undefined");
    else
        buffer_text(call->result, variable->flavor == FLAVOR_SIMPLE ? "simple" : "recursive");
}

static void function_eval(Call *call) {
    read_text(call->make, call->scope, call->arguments[0]);
}

// There is more than one argument only by way of $(call).
static const char *message_of(const Call *call) {
    Buffer text = {.arena = call->make->arena};
    for (size_t i = 0; i < call->count; i++) {
        buffer_text(&text, i > 0 ? ", " : "");
        buffer_str(&text, call->arguments[i]);
    }
    return buffer_terminate(&text);
}

static void function_info(Call *call) {
    make_print(call->make, "%s\n", message_of(call));
}

static void function_warning(Call *call) {
    make_error(call->make, call->make->reading, "%s", message_of(call));
}

static void function_error(Call *call) {
    make_fatal(call->make, call->make->reading, "%s", message_of(call));
}

static void function_guile(Call *call) {
    make_fatal(call->make, expansion_place(call->make), "the 'guile' function is not supported");
}

static Function function_call;

enum { ANY_NUMBER = UINT32_MAX >> 1 };

typedef struct {
    char name[16];
    Function *run;
    unsigned fewest;
    unsigned most; // the last argument takes any further commas
    bool is_lazy;  // it expands its own arguments
} Builtin;

// In alphabetical order.
static const Builtin builtins[] = {
    {"abspath", function_abspath, 1, 1, false},
    {"addprefix", function_addprefix, 2, 2, false},
    {"addsuffix", function_addsuffix, 2, 2, false},
    {"and", function_and, 1, ANY_NUMBER, true},
    {"basename", function_basename, 1, 1, false},
    {"call", function_call, 1, ANY_NUMBER, false},
    {"dir", function_dir, 1, 1, false},
    {"error", function_error, 1, 1, false},
    {"eval", function_eval, 1, 1, false},
    {"file", function_file, 1, 2, false},
    {"filter", function_filter, 2, 2, false},
    {"filter-out", function_filter_out, 2, 2, false},
    {"findstring", function_findstring, 2, 2, false},
    {"firstword", function_firstword, 1, 1, false},
    {"flavor", function_flavor, 1, 1, false},
    {"foreach", function_foreach, 3, 3, true},
    {"guile", function_guile, 1, 1, true},
    {"if", function_if, 2, 3, true},
    {"info", function_info, 1, 1, false},
    {"join", function_join, 2, 2, false},
    {"lastword", function_lastword, 1, 1, false},
    {"notdir", function_notdir, 1, 1, false},
    {"or", function_or, 1, ANY_NUMBER, true},
    {"origin", function_origin, 1, 1, false},
    {"patsubst", function_patsubst, 3, 3, false},
    {"realpath", function_realpath, 1, 1, false},
    {"shell", function_shell, 1, 1, false},
    {"sort", function_sort, 1, 1, false},
    {"strip", function_strip, 1, 1, false},
    {"subst", function_subst, 3, 3, false},
    {"suffix", function_suffix, 1, 1, false},
    {"value", function_value, 1, 1, false},
    {"warning", function_warning, 1, 1, false},
    {"wildcard", function_wildcard, 1, 1, false},
    {"word", function_word, 2, 2, false},
    {"wordlist", function_wordlist, 3, 3, false},
    {"words", function_words, 1, 1, false},
};

// Returns the function whose name is the first word of `text`, or NULL.
static const Builtin *find_builtin(Str text) {
    size_t length = 0;
    while (length < text.length &&
           ((text.text[length] >= 'a' && text.text[length] <= 'z') || text.text[length] == '-'))
        length++;
    if (length == 0 || (length < text.length && !is_space(text.text[length])))
        return NULL;
    size_t low = 0;
    for (size_t high = COUNT_OF(builtins); low < high;) {
        size_t middle = (low + high) / 2;
        if (builtins[middle].name[0] < text.text[0])
            low = middle + 1;
        else
            high = middle;
    }
    for (; low < COUNT_OF(builtins) && builtins[low].name[0] == text.text[0]; low++)
        if (length < sizeof builtins[low].name && builtins[low].name[length] == '\0' &&
            memcmp(builtins[low].name, text.text, length) == 0)
            return &builtins[low];
    return NULL;
}

static void run_builtin(const Builtin *builtin, Call *call) {
    if (call->count == 0 && builtin->most == 1)
        return;
    if (call->count < builtin->fewest)
        make_fatal(call->make, expansion_place(call->make),
                   "insufficient number of arguments (%zu) to function '%s'", call->count,
                   builtin->name);
    builtin->run(call);
}

typedef struct {
    Variable variable;
    char digits[16];
} Parameter;

static Str spell_number(char *end, size_t number) {
    char *start = end;
    do {
        *--start = (char)('0' + number % 10);
        number /= 10;
    } while (number > 0);
    return str_between(start, end);
}

// The numbered variables of enclosing calls are hidden by empty ones.
static void call_variable(const Call *call, Str name) {
    Make *make = call->make;
    size_t outer_count = make->variables->call_arguments;
    size_t count = MAX(call->count, outer_count);
    Buffer *storage = scratch_take(make);
    Parameter *parameters = (Parameter *)buffer_reserve(storage, count * sizeof(Parameter));
    for (size_t i = 0; i < count; i++) {
        Parameter *parameter = &parameters[i];
        Str number = spell_number(parameter->digits + sizeof parameter->digits, i);
        Str value = i == 0 ? name : i < call->count ? call->arguments[i] : STR("");
        parameter->variable = local_variable(number, value);
        parameter->variable.next = i + 1 < count ? &parameters[i + 1].variable : NULL;
    }
    VariableSet set = {.first = &parameters[0].variable, .last = &parameters[count - 1].variable};
    Scope scope = {.set = &set, .parent = call->scope};
    // A call in the body of another hides all of that one's variables, so searches may skip them.
    if (call->scope && call->scope == make->variables->call_scope)
        scope.parent = call->scope->parent;

    const Scope *outer_scope = make->variables->call_scope;
    make->variables->call_scope = &scope;
    make->variables->call_arguments = count;
    Variable *variable = variable_find(make, call->scope, name);
    if (variable && !variable->appends)
        expand_value(make, &scope, variable, call->result);
    else
        expand_name(make, &scope, name, call->result);
    make->variables->call_arguments = outer_count;
    make->variables->call_scope = outer_scope;
    scratch_release(make, storage);
}

static void function_call(Call *call) {
    Str name = trim(call->arguments[0]);
    const Builtin *builtin = find_builtin(name);
    if (builtin) {
        call->arguments++;
        call->count--;
        run_builtin(builtin, call);
    } else if (name.length > 0) {
        call_variable(call, name);
    }
}

// Appends to `list`, as Strs, the parts of `text` between commas outside brackets like `open`.
static void split_arguments(Str text, char open, unsigned most, Buffer *list) {
    char close = open == '(' ? ')' : '}';
    int depth = 0;
    for (const char *at = text.text; at < str_end(text) && most > 1; at++) {
        depth += (*at == open) - (*at == close);
        if (*at == ',' && depth == 0) {
            Str argument = str_between(text.text, at);
            buffer_append(list, &argument, sizeof argument);
            text = str_between(at + 1, str_end(text));
            most--;
        }
    }
    buffer_append(list, &text, sizeof text);
}

// The buffer may move as it grows, so the arguments are pointed at it only when it is complete.
static void expand_arguments(const Call *call, Str *arguments, Buffer *storage) {
    for (size_t i = 0; i < call->count; i++) {
        size_t start = storage->length;
        expand_into(call->make, call->scope, arguments[i], storage);
        arguments[i].length = storage->length - start;
    }
    const char *text = storage->bytes;
    for (size_t i = 0; i < call->count; i++) {
        arguments[i].text = text;
        text += arguments[i].length;
    }
}

const char *function_expand(Make *make, const Scope *scope, const char *open, const char *end,
                            Buffer *result) {
    const Builtin *builtin = find_builtin(str_between(open + 1, end));
    if (!builtin)
        return NULL;
    const char *close = find_closing_to_expand(make, open, end);
    if (!close)
        make_fatal(make, expansion_place(make), "unterminated call to function '%s': missing '%c'",
                   builtin->name, *open == '(' ? ')' : '}');
    Buffer *list = scratch_take(make);
    Buffer *storage = scratch_take(make);
    Str text = trim_start(str_between(open + 1 + strlen(builtin->name), close));
    split_arguments(text, *open, builtin->most, list);
    Str *arguments = (Str *)list->bytes;
    Call call = {make, scope, arguments, list->length / sizeof(Str), result, false};
    if (!builtin->is_lazy)
        expand_arguments(&call, arguments, storage);
    run_builtin(builtin, &call);
    scratch_release(make, storage);
    scratch_release(make, list);
    return close;
}
