// ifdef, ifeq and their kin. A conditional inside a skipped part is counted but not evaluated.
#include "make/source.h"

static _Noreturn void invalid_syntax(const Source *source) {
    make_fatal(source->make, source->make->reading, "invalid syntax in conditional");
}

static void reject_extra_text(const Source *source, Str keyword, Str rest) {
    if (trim(rest).length > 0)
        make_error(source->make, source->make->reading, "extraneous text after '%.*s' directive",
                   STR_ARGS(keyword));
}

static bool is_defined(const Source *source, Str rest) {
    Str text = expand(source->make, source->scope, rest);
    Str name;
    next_word(&text, &name);
    if (trim(text).length > 0)
        invalid_syntax(source);
    const Variable *variable = variable_find(source->make, source->scope, name);
    return variable && variable->value.length > 0;
}

// Takes off `rest` the text before the first `stop` outside parentheses, and the stop itself.
static Str take_until(const Source *source, Str *rest, char stop) {
    int depth = 0;
    for (size_t i = 0; i < rest->length; i++) {
        char c = rest->text[i];
        if (c == stop && depth <= 0) {
            Str operand = {rest->text, i};
            *rest = trim_start(str_after(*rest, i + 1));
            return operand;
        }
        depth += (c == '(') - (c == ')');
    }
    invalid_syntax(source);
}

static Str take_quoted(const Source *source, Str *rest) {
    if (!str_starts_with(*rest, STR("\"")) && !str_starts_with(*rest, STR("'")))
        invalid_syntax(source);
    const char *close = str_find(str_after(*rest, 1), rest->text[0]);
    if (!close)
        invalid_syntax(source);
    Str operand = str_between(rest->text + 1, close);
    *rest = trim_start(str_between(close + 1, str_end(*rest)));
    return operand;
}

static bool are_equal(const Source *source, Str keyword, Str rest) {
    bool has_parentheses = str_starts_with(rest, STR("("));
    rest = str_after(rest, has_parentheses);
    Str left =
        has_parentheses ? trim_end(take_until(source, &rest, ',')) : take_quoted(source, &rest);
    Str right = has_parentheses ? take_until(source, &rest, ')') : take_quoted(source, &rest);
    reject_extra_text(source, keyword, rest);
    Buffer *values = scratch_expand(source->make, source->scope, left);
    Str first = buffer_contents(values);
    expand_into(source->make, source->scope, right, values);
    first.text = values->bytes;
    bool equal = str_equal(first, str_after(buffer_contents(values), first.length));
    scratch_release(source->make, values);
    return equal;
}

static bool tests_definition(Str keyword) {
    return str_equal(keyword, STR("ifdef")) || str_equal(keyword, STR("ifndef"));
}

static bool is_test(Str keyword) {
    return tests_definition(keyword) || str_equal(keyword, STR("ifeq")) ||
           str_equal(keyword, STR("ifneq"));
}

static Branch test(const Source *source, Str keyword, Str rest) {
    bool holds =
        tests_definition(keyword) ? is_defined(source, rest) : are_equal(source, keyword, rest);
    return holds != str_starts_with(keyword, STR("ifn")) ? BRANCH_TAKEN : BRANCH_AWAITED;
}

static void read_else(const Source *source, Conditional *conditional, Str rest) {
    if (conditional->has_else)
        make_fatal(source->make, source->make->reading, "only one 'else' per conditional");
    conditional->has_else = rest.length == 0;
    conditional->branch = conditional->branch == BRANCH_AWAITED ? BRANCH_TAKEN : BRANCH_PAST;
    Str keyword;
    next_word(&rest, &keyword);
    if (!is_test(keyword))
        reject_extra_text(source, STR("else"), keyword);
    else if (conditional->branch == BRANCH_TAKEN)
        conditional->branch = test(source, keyword, trim_start(rest));
}

bool read_conditional(Source *source, Str keyword, Str rest) {
    if (is_test(keyword)) {
        Branch branch = is_skipping(source) ? BRANCH_PAST : test(source, keyword, rest);
        PUSH(source->make->arena, &source->conditionals, (Conditional){branch, false});
        return true;
    }
    bool is_end = str_equal(keyword, STR("endif"));
    if (!is_end && !str_equal(keyword, STR("else")))
        return false;
    if (is_end)
        reject_extra_text(source, keyword, rest);
    if (source->conditionals.count == 0)
        make_fatal(source->make, source->make->reading, "extraneous '%.*s'", STR_ARGS(keyword));
    if (is_end)
        source->conditionals.count--;
    else
        read_else(source, &LAST(&source->conditionals), rest);
    return true;
}
