// Suspect declarations: unused, hiding another, or lacking a prototype.
#include "c/lint/lint.h"

static bool is_function_or_pointer_to_one(const Type *type) {
    return (type->kind == TYPE_POINTER ? type->base : type)->kind == TYPE_FUNCTION;
}

void lint_shadowing(Parser *p, const Decl *decl) {
    const Decl *hidden = decl->shadowed;
    if (!hidden || decl->kind == DECL_TAG || hidden->is_reported || hidden->depth == decl->depth ||
        !wants(p, WARNING_SHADOW) || (decl->kind == DECL_GLOBAL && decl->global->has_linkage) ||
        hidden->position == NO_POSITION ||
        (hidden->type->kind == TYPE_FUNCTION && hidden->kind == DECL_GLOBAL &&
         !is_function_or_pointer_to_one(decl->type)))
        return;
    const char *what = hidden->is_parameter ? "a parameter"
                       : hidden->depth == 0 ? "a global declaration"
                                            : "a previous local";
    if (warn_at(p, WARNING_SHADOW, decl->position, "declaration of '%s' shadows %s",
                decl->name->text, what))
        diag_note(p->diag, hidden->position, "shadowed declaration is here");
}

static bool is_marked_unused(Attributes attributes, const Type *type) {
    if (type->typedef_name)
        attributes.flags |= type->typedef_name->attributes.flags;
    return attributes.flags & (ATTRIBUTE_UNUSED | ATTRIBUTE_USED) || type->kind == TYPE_ERROR;
}

static void check_unused(Parser *p, const Decl *decl) {
    const char *name = decl->name->text;
    const char *what = decl->is_parameter ? "parameter" : "variable";
    if (is_marked_unused(decl->kind == DECL_GLOBAL ? decl->global->attributes : decl->attributes,
                         decl->type))
        return;
    if (decl->kind == DECL_TYPEDEF)
        warn_at(p, WARNING_UNUSED_LOCAL_TYPEDEFS, decl->position,
                "typedef '%s' locally defined but not used", name);
    else if (!decl->is_used)
        warn_at(p, decl->is_parameter ? WARNING_UNUSED_PARAMETER : WARNING_UNUSED_VARIABLE,
                decl->position, "unused %s '%s'", what, name);
    else
        warn_at(p,
                decl->is_parameter ? WARNING_UNUSED_BUT_SET_PARAMETER
                                   : WARNING_UNUSED_BUT_SET_VARIABLE,
                decl->position, "%s '%s' set but not used", what, name);
}

void lint_unused(Parser *p, uint32_t mark) {
    // After an error, uses may have been skipped.
    for (uint32_t i = mark;
         i < p->bindings.count && diag_mistake_count(p->diag) == p->body->earlier_errors; i++) {
        const Decl *decl = p->bindings.items[i];
        bool is_static_local = decl->kind == DECL_GLOBAL && !decl->global->has_linkage &&
                               !(type_deep_qualifiers(decl->type) & QUALIFIER_VOLATILE);
        if (decl->kind == DECL_LOCAL
                ? decl->reads == 0
                : !decl->is_used && (is_static_local || decl->kind == DECL_TYPEDEF))
            check_unused(p, decl);
    }
}

void lint_function(Parser *p, const Specifiers *specifiers, const Declarator *declarator,
                   bool is_definition) {
    const char *name = declarator->name->text;
    const Global *earlier = find_global(p, declarator->name);
    bool has_prototype = earlier && !earlier->is_implicit && earlier->type->is_prototyped;
    bool is_reported = !declarator->type->is_prototyped && !has_prototype &&
                       warn_at(p, WARNING_STRICT_PROTOTYPES, declarator->position,
                               "function declaration isn't a prototype");
    if (!is_definition)
        return;
    if (!declarator->type->is_prototyped)
        warn_at(p, WARNING_OLD_STYLE_DEFINITION, declarator->position,
                "old-style function definition");
    if (is_reported || has_prototype || specifiers->storage == TOKEN_STATIC ||
        specifiers->is_inline || (earlier && !earlier->is_external) || strcmp(name, "main") == 0)
        return;
    if (!warn_at(p, WARNING_MISSING_PROTOTYPES, declarator->position,
                 "no previous prototype for '%s'", name) &&
        (!earlier || earlier->is_implicit))
        warn_at(p, WARNING_MISSING_DECLARATIONS, declarator->position,
                "no previous declaration for '%s'", name);
}

void lint_global(Parser *p, const Global *global) {
    enum { KEPT_ALIVE = ATTRIBUTE_CONSTRUCTOR | ATTRIBUTE_DESTRUCTOR | ATTRIBUTE_WEAK_REFERENCE };
    if (global->is_external || !global->has_linkage || global->is_used || global->is_inline ||
        global->attributes.flags & KEPT_ALIVE ||
        is_marked_unused(global->attributes, global->type) || diag_mistake_count(p->diag) > 0)
        return;
    unsigned qualifiers = type_deep_qualifiers(global->type);
    if (qualifiers & QUALIFIER_VOLATILE ||
        (qualifiers & QUALIFIER_CONST &&
         sources_included_at(p->sources, global->position) != NO_POSITION))
        return;
    Warning warning = global->kind == GLOBAL_FUNCTION ? WARNING_UNUSED_FUNCTION
                      : qualifiers & QUALIFIER_CONST  ? WARNING_UNUSED_CONST_VARIABLE
                                                      : WARNING_UNUSED_VARIABLE;
    if (wants(p, WARNING_UNUSED_VARIABLE) || warning != WARNING_UNUSED_CONST_VARIABLE)
        warn_at(p, warning, global->position, "'%s' %s", global->name->text,
                global->is_defined ? "defined but not used"
                                   : "declared 'static' but never defined");
}
