// Attributes, in both the GNU and the standard form. They are read into an Attributes value, and
// whoever makes the declaration decides what they mean for it.
#include "c/declaration.h"

#include <stdlib.h>

enum { LARGEST_ALIGNMENT = 1 << 28, LARGEST_PRIORITY = 65535, UNKNOWN_ATTRIBUTE = UINT8_MAX };

// The attribute being read. Its reader starts after the opening parenthesis, if there is one.
typedef struct {
    Parser *p;
    Attributes *attributes;
    const char *name;
    Position position;
    bool has_arguments;
} Reading;

static AttributeDetails *details_of(const Reading *reading) {
    return edit_details(reading->p, reading->attributes);
}

static int index_among(Str name, const char *const *names, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (str_equal(name, str_from(names[i])))
            return (int)i;
    }
    return -1;
}

int visibility_named(Str name) {
    static const char *const names[] = {"default", "internal", "hidden", "protected"};
    return index_among(name, names, COUNT_OF(names));
}

static bool require_arguments(const Reading *reading) {
    if (!reading->has_arguments)
        error_at(reading->p, reading->position,
                 "wrong number of arguments specified for '%s' attribute", reading->name);
    return reading->has_arguments;
}

static const char *string_argument(const Reading *reading) {
    return require_arguments(reading) ? parse_plain_string(reading->p).text : "";
}

static Name *word_argument(const Reading *reading) {
    return require_arguments(reading) ? expect_identifier(reading->p) : NULL;
}

// Returns 0 if it is in error.
static uint32_t number_argument(const Reading *reading, uint32_t largest) {
    const Node *value = parse_integer_constant(reading->p, "attribute argument");
    if (!is_error(value) && value->value > largest)
        error_at(reading->p, value->position, "'%s' attribute argument must be from 0 to %u",
                 reading->name, largest);
    return is_error(value) || value->value > largest ? 0 : (uint32_t)value->value;
}

uint32_t checked_alignment(Parser *p, const Node *value) {
    if (is_error(value))
        return 0;
    if (node_is_negative(value) || !is_power_of_two(value->value))
        error_at(p, value->position, "requested alignment '%lld' is not a positive power of 2",
                 (long long)value->value);
    else if (value->value > LARGEST_ALIGNMENT)
        error_at(p, value->position, "requested alignment exceeds maximum %d", LARGEST_ALIGNMENT);
    else
        return (uint32_t)value->value;
    return 0;
}

static void read_aligned(const Reading *reading) {
    Parser *p = reading->p;
    uint32_t alignment = p->dialect->machine->largest_alignment;
    if (reading->has_arguments) {
        const Node *value = parse_integer_constant(p, "requested alignment");
        alignment = value->value ? checked_alignment(p, value) : 0;
    }
    AttributeDetails *details = details_of(reading);
    details->alignment = MAX(details->alignment, alignment);
    details->last_alignment = alignment ?: details->last_alignment;
}

static void read_cleanup(const Reading *reading) {
    const Name *name = word_argument(reading);
    if (name && name->decl && name->decl->kind == DECL_GLOBAL &&
        name->decl->type->kind == TYPE_FUNCTION)
        details_of(reading)->cleanup = name->decl;
    else if (name)
        error_at(reading->p, reading->position, "cleanup argument not a function");
}

static void read_constructor(const Reading *reading) {
    if (reading->has_arguments)
        details_of(reading)->constructor_priority = number_argument(reading, LARGEST_PRIORITY) + 1;
}

static void read_destructor(const Reading *reading) {
    if (reading->has_arguments)
        details_of(reading)->destructor_priority = number_argument(reading, LARGEST_PRIORITY) + 1;
}

// What belongs to one symbol alone stays behind.
static void read_copy(const Reading *reading) {
    enum {
        LEFT_BEHIND = ATTRIBUTE_ALIAS | ATTRIBUTE_ALWAYS_INLINE | ATTRIBUTE_DEPRECATED |
                      ATTRIBUTE_GNU_INLINE | ATTRIBUTE_IFUNC | ATTRIBUTE_NO_INLINE |
                      ATTRIBUTE_STANDARD | ATTRIBUTE_UNAVAILABLE | ATTRIBUTE_VISIBILITY |
                      ATTRIBUTE_WEAK | ATTRIBUTE_WEAK_REFERENCE
    };
    Parser *p = reading->p;
    if (!require_arguments(reading))
        return;
    const Node *node = parse_assignment(p);
    while (node->kind == NODE_ADDRESS)
        node = node_left(node);
    if (node->kind != NODE_GLOBAL && node->kind != NODE_LOCAL) {
        if (!is_error(node))
            error_at(p, node->position,
                     "the 'copy' attribute is supported only for a named function or variable");
        return;
    }
    Attributes copy = node_attributes(node);
    copy.flags &= ~LEFT_BEHIND;
    copy.visibility = VISIBILITY_DEFAULT;
    AttributeDetails *details = edit_details(p, &copy);
    details->assembler_name = details->target = details->symbol_version = NULL;
    *reading->attributes = merge_attributes(p, copy, *reading->attributes);
}

static void read_deprecation(const Reading *reading) {
    if (reading->has_arguments)
        details_of(reading)->deprecation = string_argument(reading);
}

static void read_error(const Reading *reading) {
    details_of(reading)->call_error = string_argument(reading);
}

static void read_warning(const Reading *reading) {
    details_of(reading)->call_warning = string_argument(reading);
}

static void read_optimize(const Reading *reading) {
    if (reading->has_arguments)
        details_of(reading)->restraints |= parse_optimize_options(reading->p, reading->position);
}

// With arguments it only names the function that frees the result.
static void read_malloc(const Reading *reading) {
    if (!reading->has_arguments)
        details_of(reading)->allocates = true;
    else
        do
            parse_assignment(reading->p);
        while (accept(reading->p, TOKEN_COMMA));
}

static void read_noipa(const Reading *reading) {
    details_of(reading)->is_sealed = true;
}

static void read_section(const Reading *reading) {
    details_of(reading)->section = string_argument(reading);
}

static void read_symver(const Reading *reading) {
    if (attribute_details(*reading->attributes)->symbol_version)
        error_at(reading->p, reading->position,
                 "more than one 'symver' attribute on a declaration is not supported");
    details_of(reading)->symbol_version = string_argument(reading);
}

static void read_target(const Reading *reading) {
    details_of(reading)->target = string_argument(reading);
}

static void read_optional_target(const Reading *reading) {
    if (reading->has_arguments)
        read_target(reading);
}

static void read_features(const Reading *reading) {
    Parser *p = reading->p;
    FeatureChoice choice = {.features = features_in_force(p, *reading->attributes)};
    do {
        Str bad = features_choose_list(p->dialect->machine->features, &choice,
                                       str_from(string_argument(reading)));
        if (bad.text)
            error_at(p, reading->position, "the target option '%.*s' is not supported",
                     STR_ARGS(bad));
    } while (reading->has_arguments && accept(p, TOKEN_COMMA));
    details_of(reading)->features = choice.features;
}

static void read_format(const Reading *reading) {
    static const char *const styles[] = {"printf", "scanf", "gnu_printf", "gnu_scanf"};
    const Name *name = word_argument(reading);
    if (!name)
        return;
    int style = index_among(without_underscores(name_str(name)), styles, COUNT_OF(styles));
    AttributeDetails *details = details_of(reading);
    details->format_style = style < 0 ? FORMAT_OTHER : FORMAT_PRINTF + style % 2;
    expect(reading->p, TOKEN_COMMA);
    details->format_index = (uint8_t)number_argument(reading, UINT8_MAX);
    expect(reading->p, TOKEN_COMMA);
    details->format_first_checked = (uint8_t)number_argument(reading, UINT8_MAX);
}

static void read_format_argument(const Reading *reading) {
    AttributeDetails *details = details_of(reading);
    details->format_style = FORMAT_TRANSLATION;
    details->format_index =
        require_arguments(reading) ? (uint8_t)number_argument(reading, UINT8_MAX) : 0;
}

static void read_mode(const Reading *reading) {
    const Name *name = word_argument(reading);
    if (name)
        details_of(reading)->mode = pp_intern(reading->p->pp, without_underscores(name_str(name)));
}

static void read_tls_model(const Reading *reading) {
    static const char *const models[] = {"global-dynamic", "local-dynamic", "initial-exec",
                                         "local-exec"};
    int model = index_among(str_from(string_argument(reading)), models, COUNT_OF(models));
    if (model < 0)
        error_at(reading->p, reading->position,
                 "'tls_model' argument must be one of 'local-exec', 'initial-exec', "
                 "'local-dynamic', or 'global-dynamic'");
    details_of(reading)->tls_model = (uint8_t)(TLS_GLOBAL_DYNAMIC + model);
}

static void read_vector_size(const Reading *reading) {
    if (require_arguments(reading) &&
        !(details_of(reading)->vector_size = number_argument(reading, LARGEST_ALIGNMENT)))
        error_at(reading->p, reading->position, "zero vector size");
}

static void read_visibility(const Reading *reading) {
    int visibility = visibility_named(str_from(string_argument(reading)));
    if (visibility < 0)
        error_at(reading->p, reading->position,
                 "attribute 'visibility' argument must be one of 'default', 'hidden', 'protected', "
                 "or 'internal'");
    reading->attributes->visibility = (uint8_t)MAX(visibility, 0);
}

static void read_storage_order(const Reading *reading) {
    const char *order = string_argument(reading);
    if (strcmp(order, "little-endian") != 0)
        error_at(reading->p, reading->position,
                 "the 'scalar_storage_order' attribute is not supported for '%s'", order);
}

static void read_no_sanitize(const Reading *reading) {
    do {
        char *rest = arena_duplicate(&reading->p->scratch, string_argument(reading));
        for (const char *name; (name = strsep(&rest, ","));) {
            uint32_t checks = 0;
            if (!sanitizer_named(str_from(name), &checks))
                warn_at(reading->p, WARNING_ATTRIBUTES, reading->position,
                        "'%s' attribute directive ignored", name);
            details_of(reading)->unchecked |= checks;
        }
    } while (accept(reading->p, TOKEN_COMMA));
}

static void read_no_sanitize_address(const Reading *reading) {
    details_of(reading)->unchecked |= SANITIZE_ADDRESS;
}

static void read_no_sanitize_undefined(const Reading *reading) {
    details_of(reading)->unchecked |= SANITIZE_BY_UBSAN;
}

static void read_nonnull(const Reading *reading) {
    uint32_t marked = reading->has_arguments ? 0 : UINT32_MAX;
    for (bool more = reading->has_arguments; more; more = accept(reading->p, TOKEN_COMMA)) {
        uint32_t index = number_argument(reading, UINT32_MAX) - 1;
        marked |= index < 8 * sizeof marked ? 1U << index : 0;
    }
    details_of(reading)->nonnull |= marked;
}

static void read_allocated_size(const Reading *reading) {
    if (!require_arguments(reading))
        return;
    uint8_t first = number_argument(reading, UINT8_MAX);
    uint8_t second = accept(reading->p, TOKEN_COMMA) ? number_argument(reading, UINT8_MAX) : 0;
    memcpy(details_of(reading)->size_arguments, (uint8_t[]){first, second}, 2);
}

static void read_returns_nonnull(const Reading *reading) {
    details_of(reading)->returns_nonnull = true;
}

typedef struct {
    const char *name;
    void (*read)(const Reading *reading);
    uint32_t flags;
    bool is_refused;
    int version; // of a standard attribute: what __has_c_attribute answers
    bool is_for_sanitizers;
    bool is_for_optimizer;
    uint8_t mark; // if not zero, the value for the byte of the details at `mark_offset`
    uint8_t mark_offset;
} AttributeRow;

static const AttributeRow gnu_attributes[] = {
#define FLAG(word, bits) {.name = #word, .flags = (bits)},
#define MARK(word, member, value)                                                                  \
    {.name = #word, .mark = (value), .mark_offset = offsetof(AttributeDetails, member)},
#define READ(word, bits, reader) {.name = #word, .flags = (bits), .read = (reader)},
#define CHECK(word, reader) {.name = #word, .read = (reader), .is_for_sanitizers = true},
#define TUNE(word, reader) {.name = #word, .read = (reader), .is_for_optimizer = true},
#define HINT(word) {.name = #word},
#define REFUSE(word) {.name = #word, .is_refused = true},
#include "c/attribute.def"
};
static_assert(COUNT_OF(gnu_attributes) < UNKNOWN_ATTRIBUTE, "a Name holds the index in one byte");

static const AttributeRow standard_attributes[] = {
    {"_Noreturn", NULL, ATTRIBUTE_NO_RETURN, .version = 202202},
    {"deprecated", read_deprecation, ATTRIBUTE_DEPRECATED, .version = 201904},
    {"fallthrough", NULL, ATTRIBUTE_FALLTHROUGH, .version = 201904},
    {"maybe_unused", NULL, ATTRIBUTE_UNUSED, .version = 201904},
    {"nodiscard", read_deprecation, ATTRIBUTE_NO_DISCARD, .version = 202003},
    {"noreturn", NULL, ATTRIBUTE_NO_RETURN, .version = 202202},
    {"reproducible", NULL, 0, .version = 202207},
    {"unsequenced", NULL, 0, .version = 202207},
};

static int compare_with_row(const void *name, const void *row) {
    return str_compare_text(*(const Str *)name, ((const AttributeRow *)row)->name);
}

static const AttributeRow *find_row(Str name, bool is_gnu) {
    name = without_underscores(name);
    return bsearch(&name, is_gnu ? gnu_attributes : standard_attributes,
                   is_gnu ? COUNT_OF(gnu_attributes) : COUNT_OF(standard_attributes),
                   sizeof(AttributeRow), compare_with_row);
}

// Another machine's attribute is unknown, as it is to gcc.
static const AttributeRow *find_gnu_row(const Machine *machine, Str name) {
    const AttributeRow *row = find_row(name, true);
    return row && is_foreign_extension(machine, str_from(row->name)) ? NULL : row;
}

static const AttributeRow *gnu_row(const Parser *p, Name *name) {
    if (name->attribute == 0) {
        const AttributeRow *row = find_gnu_row(p->dialect->machine, name_str(name));
        name->attribute = row ? (uint8_t)(row - gnu_attributes + 1) : UNKNOWN_ATTRIBUTE;
    }
    return name->attribute == UNKNOWN_ATTRIBUTE ? NULL : &gnu_attributes[name->attribute - 1];
}

// Steps over the name of a GNU attribute. Keywords such as __const have more spellings than others.
static const AttributeRow *take_gnu_name(Parser *p) {
    Name *name = p->kind == TOKEN_CONST ? pp_intern(p->pp, STR("const")) : p->name;
    advance(p);
    return gnu_row(p, name);
}

static bool is_gnu_scope(Str scope) {
    return str_equal(without_underscores(scope), STR("gnu"));
}

long c_answer_feature(const Dialect *dialect, FeatureQuery query, Str scope, Str name) {
    if (query == QUERY_BUILTIN)
        return c_has_builtin(dialect->machine, name);
    const AttributeRow *standard = scope.length == 0 ? find_row(name, false) : NULL;
    const AttributeRow *gnu = is_gnu_scope(scope) || (scope.length == 0 && query == QUERY_ATTRIBUTE)
                                  ? find_gnu_row(dialect->machine, name)
                                  : NULL;
    return standard ? standard->version
                    : gnu && !gnu->is_refused && gnu->read != read_storage_order;
}

// Reads the arguments of the attribute whose name was the last token.
static void read_attribute(Parser *p, Attributes *attributes, const AttributeRow *row,
                           const Name *name) {
    Position at = p->previous;
    if (!row)
        warn_at(p, WARNING_ATTRIBUTES, at, "'%.*s' attribute directive ignored",
                STR_ARGS(without_underscores(name_str(name))));
    else if (row->is_refused)
        error_at(p, at, "the '%s' attribute is not supported", row->name);
    else
        attributes->flags |= row->flags;
    if (row && row->mark)
        ((uint8_t *)edit_details(p, attributes))[row->mark_offset] = row->mark;
    if (!row || !(row->read || row->flags || row->mark) ||
        (row->is_for_sanitizers && !p->dialect->sanitizers.enabled) ||
        (row->is_for_optimizer && p->dialect->optimization.level == OPTIMIZE_NOTHING)) {
        if (p->kind == TOKEN_OPEN_PAREN)
            skip_brackets(p);
        return;
    }
    bool is_open = accept(p, TOKEN_OPEN_PAREN);
    if (row->read)
        row->read(
            &(Reading){p, attributes, row->name, at, is_open && p->kind != TOKEN_CLOSE_PAREN});
    if (is_open && p->kind != TOKEN_CLOSE_PAREN && (!row->read || p->kind == TOKEN_COMMA)) {
        error_at(p, at, "wrong number of arguments specified for '%s' attribute", row->name);
        panic(p);
    }
    if (is_open)
        expect(p, TOKEN_CLOSE_PAREN);
}

void parse_gnu_attributes(Parser *p, Attributes *attributes) {
    advance(p);
    expect(p, TOKEN_OPEN_PAREN);
    expect(p, TOKEN_OPEN_PAREN);
    do {
        const Name *name = p->name;
        if (p->kind >= TOKEN_IDENTIFIER)
            read_attribute(p, attributes, take_gnu_name(p), name);
    } while (accept(p, TOKEN_COMMA));
    expect(p, TOKEN_CLOSE_PAREN);
    expect(p, TOKEN_CLOSE_PAREN);
}

static bool is_same_text(const char *had, const char *asked) {
    return !asked || (had && strcmp(had, asked) == 0);
}

bool parse_attribute_query(Parser *p, Attributes had) {
    Position at = p->position;
    const Name *name = p->name;
    if (p->kind < TOKEN_IDENTIFIER) {
        expected(p, "identifier");
        return false;
    }
    const AttributeRow *row = take_gnu_name(p);
    const AttributeDetails *details = attribute_details(had);
    if (!row || !(row->flags || row->read == read_aligned || row->read == read_section)) {
        error_at(p, at, "'__builtin_has_attribute' is not supported for '%s'", name->text);
        row = NULL;
    }
    if (!row || p->kind != TOKEN_OPEN_PAREN) {
        if (p->kind == TOKEN_OPEN_PAREN)
            skip_brackets(p);
        return row && (row->flags                  ? (had.flags & row->flags) != 0
                       : row->read == read_aligned ? details->alignment != 0
                                                   : details->section != NULL);
    }
    Attributes asked = {0};
    read_attribute(p, &asked, row, name);
    const AttributeDetails *wanted = attribute_details(asked);
    return (had.flags & asked.flags) == asked.flags &&
           (row->read != read_visibility || had.visibility == asked.visibility) &&
           (!wanted->alignment || wanted->alignment == details->alignment) &&
           (!wanted->constructor_priority ||
            wanted->constructor_priority == details->constructor_priority) &&
           (!wanted->destructor_priority ||
            wanted->destructor_priority == details->destructor_priority) &&
           is_same_text(details->section, wanted->section) &&
           is_same_text(details->target, wanted->target) &&
           is_same_text(details->deprecation, wanted->deprecation);
}

static void parse_standard_attribute(Parser *p, Attributes *attributes) {
    Name *name = p->name;
    advance(p);
    if (p->kind != TOKEN_COLON || peek(p)->kind != TOKEN_COLON) {
        const AttributeRow *row = find_row(name_str(name), false);
        if (row && p->kind == TOKEN_OPEN_PAREN &&
            (!row->read || peek(p)->kind == TOKEN_CLOSE_PAREN))
            error_at(p, p->position, "wrong number of arguments specified for '%s' attribute",
                     row->name);
        if (!row)
            PEDANTIC(p, p->previous, "'%s' is not a standard attribute", name->text);
        attributes->flags |= row && row->flags ? ATTRIBUTE_STANDARD : 0;
        read_attribute(p, attributes, row, name);
        return;
    }
    bool is_gnu = is_gnu_scope(name_str(name));
    advance(p);
    advance(p);
    if (p->kind < TOKEN_IDENTIFIER) {
        expected(p, "identifier");
        return;
    }
    name = p->name;
    const AttributeRow *row = take_gnu_name(p);
    read_attribute(p, attributes, is_gnu ? row : NULL, name);
}

void parse_standard_attributes(Parser *p, Attributes *attributes) {
    PEDANTIC_BEFORE(p, STANDARD_C23, p->position,
                    "ISO C does not support '[[]]' attributes before C23");
    advance(p);
    advance(p);
    do {
        if (p->kind >= TOKEN_IDENTIFIER)
            parse_standard_attribute(p, attributes);
    } while (accept(p, TOKEN_COMMA));
    expect(p, TOKEN_CLOSE_BRACKET);
    expect(p, TOKEN_CLOSE_BRACKET);
}

void check_standard_attributes(Parser *p, Attributes attributes, uint32_t allowed, Position at) {
    enum {
        PLACED = ATTRIBUTE_NO_RETURN | ATTRIBUTE_DEPRECATED | ATTRIBUTE_FALLTHROUGH |
                 ATTRIBUTE_UNUSED | ATTRIBUTE_NO_DISCARD
    };
    if (attributes.flags & ATTRIBUTE_STANDARD && attributes.flags & PLACED & ~allowed)
        violation_at(p, WARNING_ATTRIBUTES, at,
                     "this attribute does not apply here, and is ignored");
}

void parse_attributes_of_type(Parser *p, Attributes *attributes) {
    Position at = p->position;
    Attributes own = {0};
    parse_standard_attributes(p, &own);
    check_standard_attributes(p, own, 0, at);
    if (!(own.flags & ATTRIBUTE_STANDARD))
        *attributes = merge_attributes(p, *attributes, own);
}
