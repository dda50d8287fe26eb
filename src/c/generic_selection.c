// _Generic: its associations, of which no two may be compatible, and the choice among them.
#include "c/parser.h"

static Type *parse_association_type(Parser *p) {
    Position at = p->position;
    p->generic_associations++;
    Type *type = parse_type_name(p);
    p->generic_associations--;
    if (!type->is_complete || type->is_variably_modified)
        error_at(p, at, "'_Generic' association has %s type",
                 type->kind == TYPE_FUNCTION ? "function"
                 : type->is_complete         ? "variable length"
                                             : "incomplete");
    return type;
}

typedef Vector(Type *) TypeList;

// The types of a _Generic's associations.
typedef struct {
    TypeList all;
    TypeList vague; // those with no outline
    Map by_outline; // the rest, in TypeLists
} Associations;

static bool any_compatible(const TypeList *list, Type *type) {
    for (uint32_t i = 0; i < list->count; i++)
        if (types_compatible_with_qualifiers(type, list->items[i]))
            return true;
    return false;
}

static void add_association(Parser *p, Associations *seen, Position at, Type *type) {
    enum { MOST_ASSOCIATIONS = 4096 }; // a vague one is compared with all the others
    if (seen->all.count == MOST_ASSOCIATIONS)
        diag_fatal(p->diag, at, "'_Generic' has more than %d associations", MOST_ASSOCIATIONS);
    Buffer outline = {.arena = &p->scratch};
    TypeList *alike = &seen->vague;
    if (type_outline(type, &outline)) {
        MapEntry *entry = map_entry(&seen->by_outline, buffer_contents(&outline));
        alike = entry->value = entry->value ? entry->value : NEW(&p->scratch, TypeList);
    }
    if (alike == &seen->vague ? any_compatible(&seen->all, type)
                              : any_compatible(alike, type) || any_compatible(&seen->vague, type))
        error_at(p, at, "'_Generic' specifies two compatible types");
    PUSH(&p->scratch, alike, type);
    PUSH(&p->scratch, &seen->all, type);
}

Node *parse_generic(Parser *p) {
    PEDANTIC_BEFORE(p, STANDARD_C11, p->position, "ISO C99 does not support '_Generic'");
    advance(p);
    expect(p, TOKEN_OPEN_PAREN);
    Position at = p->position;
    p->unevaluated++;
    Node *control = parse_assignment(p);
    Type *selector = control->type->kind == TYPE_VOID ? control->type->unqualified
                                                      : value_of(p, control)->type->unqualified;
    p->unevaluated--;
    Associations seen = {.by_outline = {.arena = &p->scratch}};
    Node *chosen = NULL;
    Node *otherwise = NULL;
    expect(p, TOKEN_COMMA);
    do {
        Position association = p->position;
        Type *type = accept(p, TOKEN_DEFAULT) ? NULL : parse_association_type(p);
        bool matches = type && types_compatible_with_qualifiers(type, selector);
        if (type && type->kind != TYPE_ERROR)
            add_association(p, &seen, association, type);
        else if (!type && otherwise)
            error_at(p, association, "duplicate 'default' case in '_Generic'");
        expect(p, TOKEN_COLON);
        bool is_skipped = type ? !matches : chosen != NULL;
        p->unreached += is_skipped;
        Node *value = parse_assignment(p);
        p->unreached -= is_skipped;
        if (matches && chosen && selector->kind != TYPE_ERROR)
            error_at(p, association, "'_Generic' selector matches multiple associations");
        chosen = matches ? value : chosen;
        otherwise = type ? otherwise : value;
    } while (accept(p, TOKEN_COMMA));
    expect(p, TOKEN_CLOSE_PAREN);
    if (!chosen && !otherwise)
        return error_node(p, at,
                          "'_Generic' selector of type %s is not compatible with any association",
                          quoted(p, selector));
    return selector->kind == TYPE_ERROR ? new_error(p, at) : chosen ? chosen : otherwise;
}
