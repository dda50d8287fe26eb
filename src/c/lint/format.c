// The formats of printf and scanf (C17 7.21.6, with POSIX's and glibc's additions), checked against
// their arguments.
#include "c/lint/lint.h"

#include <stdlib.h>

// The library's headers leave these for the compiler to know.
static const struct {
    const char *name;
    uint8_t style;
    uint8_t index;
    uint8_t first_checked;
} known_functions[] = {
    {"printf", FORMAT_PRINTF, 1, 2},   {"fprintf", FORMAT_PRINTF, 2, 3},
    {"sprintf", FORMAT_PRINTF, 2, 3},  {"snprintf", FORMAT_PRINTF, 3, 4},
    {"vprintf", FORMAT_PRINTF, 1, 0},  {"vfprintf", FORMAT_PRINTF, 2, 0},
    {"vsprintf", FORMAT_PRINTF, 2, 0}, {"scanf", FORMAT_SCANF, 1, 2},
    {"fscanf", FORMAT_SCANF, 2, 3},    {"sscanf", FORMAT_SCANF, 2, 3},
};

// A length modifier and the signed integer that it selects. The longer of two like ones is first.
static const struct {
    const char *text;
    TypeKind kind;
} modifiers[] = {{"hh", TYPE_SIGNED_CHAR}, {"h", TYPE_SHORT},     {"ll", TYPE_LONG_LONG},
                 {"l", TYPE_LONG},         {"q", TYPE_LONG_LONG}, {"L", TYPE_LONG_LONG},
                 {"j", TYPE_LONG},         {"z", TYPE_LONG},      {"Z", TYPE_LONG},
                 {"t", TYPE_LONG},         {"", TYPE_INT}};

typedef struct {
    Parser *p;
    bool is_scanf;
    bool checks_arguments;
    bool is_numbered; // %1$d has been seen
    Position position;
    const Node *first; // the first variable argument
    unsigned first_number;
    const Node *argument; // the next
    unsigned number;
    const char *start; // of the directive in hand
    const char *at;
} Checker;

static TypeKind signed_kind(const Type *type) {
    type = type->kind == TYPE_ENUM && type->base ? type->base : type;
    if (type_is_character(type))
        return TYPE_SIGNED_CHAR;
    return type->kind >= TYPE_SHORT && type->kind <= TYPE_UNSIGNED_INT128
               ? type->kind - !type->is_signed
               : type->kind;
}

static bool suits(const Type *expected, const Type *actual, bool is_written) {
    if (expected->kind != TYPE_POINTER)
        return signed_kind(expected) == signed_kind(actual);
    if (actual->kind != TYPE_POINTER)
        return actual->kind == TYPE_NULLPTR && expected->base->kind == TYPE_VOID;
    return expected->base->kind == TYPE_VOID ||
           (!(is_written && actual->base->qualifiers & QUALIFIER_CONST) &&
            suits(expected->base, actual->base, false));
}

// Reads the `1$` that may begin a directive or follow a `*`, and moves to that argument.
static void read_argument_number(Checker *checker) {
    char *end;
    unsigned long number = strtoul(checker->at, &end, 10);
    if (*checker->at < '1' || *checker->at > '9' || *end != '$')
        return;
    checker->at = end + 1;
    checker->is_numbered = true;
    checker->argument = checker->first;
    for (checker->number = checker->first_number; checker->argument && --number > 0;
         checker->number++)
        checker->argument = node_next(checker->argument);
}

static void take_argument(Checker *checker, const Type *expected, bool is_written) {
    Parser *p = checker->p;
    const Node *argument = checker->argument;
    int length = (int)(checker->at - checker->start);
    if (!checker->checks_arguments)
        return;
    if (!argument) {
        warn_at(p, WARNING_FORMAT, checker->position,
                "format '%.*s' expects a matching %s argument", length, checker->start,
                quoted(p, expected));
        checker->checks_arguments = false;
        return;
    }
    if (!suits(expected, argument->type, is_written) &&
        warn_at(p, WARNING_FORMAT, argument->position,
                "format '%.*s' expects argument of type %s, but argument %u has type %s", length,
                checker->start, quoted(p, expected), checker->number, quoted(p, argument->type)))
        diag_underline(p->diag, node_range(argument));
    checker->argument = node_next(argument);
    checker->number++;
}

static bool skip(Checker *checker, char character) {
    bool is_there = *checker->at == character;
    checker->at += is_there;
    return is_there;
}

// A width or a precision.
static void read_amount(Checker *checker) {
    if (checker->is_scanf || !skip(checker, '*')) {
        checker->at += strspn(checker->at, "0123456789");
        return;
    }
    Checker saved = *checker;
    read_argument_number(checker);
    take_argument(checker, basic_type(checker->p, TYPE_INT), false);
    if (checker->is_numbered) {
        checker->argument = saved.argument;
        checker->number = saved.number;
    }
}

// The type of the value that a conversion prints or stores, or NULL if it is unknown.
static Type *converted_type(Parser *p, char conversion, size_t modifier, bool is_scanf) {
    TypeKind integer = modifiers[modifier].kind;
    bool is_long = strcmp(modifiers[modifier].text, "l") == 0;
    if (strchr("diouxXbBn", conversion)) {
        TypeKind kind = is_scanf || conversion == 'n' ? integer : MAX(integer, TYPE_INT);
        return basic_type(p, kind + !strchr("din", conversion));
    }
    if (strchr("aAeEfFgG", conversion))
        return basic_type(p, integer == TYPE_LONG_LONG ? TYPE_LONG_DOUBLE
                             : is_scanf && !is_long    ? TYPE_FLOAT
                                                       : TYPE_DOUBLE);
    if (strchr("cC", conversion) && !is_scanf)
        return basic_type(p, TYPE_INT);
    if (strchr(is_scanf ? "csCS[" : "sS", conversion))
        return is_long || strchr("CS", conversion) ? p->types.wide_char : basic_type(p, TYPE_CHAR);
    return conversion == 'p' ? p->types.void_pointer : NULL;
}

// Checks from just after a `%`. Returns false if the rest of the format cannot be understood.
static bool check_directive(Checker *checker) {
    Parser *p = checker->p;
    read_argument_number(checker);
    bool is_skipped = checker->is_scanf && skip(checker, '*');
    checker->at += strspn(checker->at, checker->is_scanf ? "'I" : "-+ #0'I");
    read_amount(checker);
    if (!checker->is_scanf && skip(checker, '.'))
        read_amount(checker);
    bool allocates = checker->is_scanf && skip(checker, 'm');
    size_t modifier = 0;
    while (strncmp(checker->at, modifiers[modifier].text, strlen(modifiers[modifier].text)) != 0)
        modifier++;
    checker->at += strlen(modifiers[modifier].text);
    char conversion = *checker->at++;
    if (conversion == '%' || (conversion == 'm' && !checker->is_scanf))
        return true;
    Type *type = conversion ? converted_type(p, conversion, modifier, checker->is_scanf) : NULL;
    if (!type) {
        warn_at(p, WARNING_FORMAT, checker->position, "%s '%.*s' in format",
                conversion ? "unknown conversion" : "unfinished conversion",
                (int)(checker->at - checker->start), checker->start);
        return false;
    }
    if (conversion == '[') {
        skip(checker, '^');
        skip(checker, ']');
        checker->at += strcspn(checker->at, "]");
        if (!skip(checker, ']'))
            warn_at(p, WARNING_FORMAT, checker->position, "no closing ']' for '%%[' format");
    }
    bool is_written = checker->is_scanf || conversion == 'n';
    for (int levels = (is_written || strchr("sS", conversion)) + allocates; levels > 0; levels--)
        type = type_pointer_to(&p->types, type);
    if (!is_skipped)
        take_argument(checker, type, is_written);
    return true;
}

static void check_text(Checker checker, const char *text, bool is_only_choice) {
    for (checker.at = text; (checker.start = strchr(checker.at, '%'));) {
        checker.at = checker.start + 1;
        if (!check_directive(&checker))
            return;
    }
    if (checker.checks_arguments && checker.argument && !checker.is_numbered && is_only_choice &&
        *text)
        warn_at(checker.p, WARNING_FORMAT_EXTRA_ARGS, checker.argument->position,
                "too many arguments for format");
}

static const Node *argument_at(const Node *call, unsigned number) {
    const Node *argument = number ? node_right(call) : NULL;
    while (argument && --number > 0)
        argument = node_next(argument);
    return argument;
}

// Returns false if the format is something that can change.
static bool check_format(const Checker *checker, const Node *format, bool is_only_choice) {
    while (format->kind == NODE_CONVERT)
        format = node_left(format);
    if (format->kind == NODE_CONDITIONAL && format->right)
        return check_format(checker, node_right(format), false) &&
               check_format(checker, node_third(format), false);
    if (format->kind == NODE_CALL && node_left(format)->kind == NODE_GLOBAL) {
        const AttributeDetails *details = attribute_details(node_left(format)->global->attributes);
        const Node *translated = details->format_style == FORMAT_TRANSLATION
                                     ? argument_at(format, details->format_index)
                                     : NULL;
        return translated && check_format(checker, translated, false);
    }
    Constant address;
    if (evaluate(checker->p, format, &address) && address.kind == CONSTANT_ADDRESS &&
        address.target->kind == GLOBAL_STRING && address.integer < address.target->data->size &&
        address.target->type->base->size == 1) {
        check_text(*checker, address.target->data->bytes.bytes + (size_t)address.integer,
                   is_only_choice);
        return true;
    }
    const Node *object = format->kind == NODE_ADDRESS ? node_left(format) : format;
    return format->kind == NODE_INTEGER ||
           (object->kind <= NODE_GLOBAL && type_deep_qualifiers(object->type) & QUALIFIER_CONST);
}

void lint_format(Parser *p, const Node *call) {
    const Global *callee = node_left(call)->global;
    AttributeDetails details = *attribute_details(callee->attributes);
    bool may_be_known = !details.format_style && callee->is_external && !p->dialect->no_builtin &&
                        callee->name->text[callee->name->length - 1] == 'f';
    for (size_t i = 0; may_be_known && i < COUNT_OF(known_functions); i++) {
        if (strcmp(known_functions[i].name, callee->name->text) == 0)
            details = (AttributeDetails){.format_style = known_functions[i].style,
                                         .format_index = known_functions[i].index,
                                         .format_first_checked = known_functions[i].first_checked};
    }
    const Node *format = argument_at(call, details.format_index);
    if ((details.format_style != FORMAT_PRINTF && details.format_style != FORMAT_SCANF) ||
        !format || !wants(p, WARNING_FORMAT))
        return;
    const Node *first = argument_at(call, details.format_first_checked);
    Checker checker = {.p = p,
                       .is_scanf = details.format_style == FORMAT_SCANF,
                       .checks_arguments = details.format_first_checked != 0,
                       .position = format->position,
                       .first = first,
                       .first_number = details.format_first_checked,
                       .argument = first,
                       .number = details.format_first_checked};
    if (check_format(&checker, format, true) || !checker.checks_arguments)
        return;
    if (first || !warn_at(p, WARNING_FORMAT_SECURITY, format->position,
                          "format not a string literal and no format arguments"))
        warn_at(p, WARNING_FORMAT_NONLITERAL, format->position,
                "format not a string literal, argument types not checked");
}
