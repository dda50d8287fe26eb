// Functions and objects with linkage (C17 6.2.2): each declaration is checked against the earlier
// ones, and adds to what their Global knows.
#include "c/declaration.h"

// The attributes that a symbol table shows even for a name that is defined elsewhere.
enum {
    SYMBOL_ATTRIBUTES = ATTRIBUTE_WEAK | ATTRIBUTE_WEAK_REFERENCE | ATTRIBUTE_ALIAS |
                        ATTRIBUTE_IFUNC | ATTRIBUTE_VISIBILITY
};

static bool differ(const char *older, const char *newer) {
    return older && newer && strcmp(older, newer) != 0;
}

static void check_attribute_conflicts(Parser *p, const Global *global, Attributes *attributes,
                                      Position at) {
    const AttributeDetails *older = attribute_details(global->attributes);
    const AttributeDetails *newer = attribute_details(*attributes);
    const char *name = global->name->text;
    if (differ(older->assembler_name, newer->assembler_name)) {
        warn_at(p, WARNING_PRAGMAS, at,
                "asm declaration ignored due to conflict with previous rename");
        edit_details(p, attributes)->assembler_name = NULL;
    }
    if (differ(older->section, newer->section))
        error_at(p, at, "section of '%s' conflicts with previous declaration", name);
    if (differ(older->symbol_version, newer->symbol_version))
        error_at(p, at, "more than one 'symver' attribute on a declaration is not supported");
    if (attributes->flags & ATTRIBUTE_WEAK && !global->is_external &&
        !((attributes->flags | global->attributes.flags) & ATTRIBUTE_WEAK_REFERENCE))
        error_at(p, at, "weak declaration of '%s' must be public", name);
    if (attributes->flags & ATTRIBUTE_WEAK_REFERENCE && global->is_external)
        error_at(p, at, "'weakref' symbol '%s' must have static linkage", name);
    if (attributes->flags & global->attributes.flags & ATTRIBUTE_VISIBILITY &&
        attributes->visibility != global->attributes.visibility) {
        warn_at(p, WARNING_ATTRIBUTES, at,
                "redeclaration of '%s' with different visibility (old visibility preserved)", name);
        attributes->visibility = global->attributes.visibility;
    }
}

void add_global_attributes(Parser *p, Global *global, Attributes attributes, Position at) {
    if (!attributes.details && !(attributes.flags & SYMBOL_ATTRIBUTES)) {
        global->attributes.flags |= attributes.flags;
        return;
    }
    check_attribute_conflicts(p, global, &attributes, at);
    global->attributes = merge_attributes(p, global->attributes, attributes);
    if (global->attributes.flags & ATTRIBUTE_WEAK_REFERENCE) {
        global->attributes.flags &= ~ATTRIBUTE_ALIAS;
    } else if (attributes.flags & (ATTRIBUTE_ALIAS | ATTRIBUTE_IFUNC)) {
        if (global->has_body || global->data)
            error_at(p, at, "'%s' defined both normally and as an alias", global->name->text);
        global->is_defined = true;
    }
    const AttributeDetails *details = attribute_details(attributes);
    if (attributes.flags & SYMBOL_ATTRIBUTES || details->assembler_name || details->symbol_version)
        list_global(p, global);
}

static void check_storage_class(Parser *p, const Specifiers *specifiers,
                                const Declarator *declarator) {
    Position at = declarator->position;
    const char *name = declarator->name->text;
    TokenKind storage = specifiers->storage;
    if (declarator->type->kind == TYPE_FUNCTION) {
        if (storage == TOKEN_AUTO || storage == TOKEN_REGISTER || specifiers->is_thread_local ||
            (storage == TOKEN_STATIC && p->depth > 0))
            error_at(p, at, "invalid storage class for function '%s'", name);
    } else if (storage == TOKEN_REGISTER &&
               attribute_details(declarator->attributes)->assembler_name) {
        error_at(p, at, "global register variables are not supported");
    } else if (storage == TOKEN_AUTO || storage == TOKEN_REGISTER) {
        error_at(p, at, "file-scope declaration of '%s' specifies '%s'", name,
                 token_kind_spelling(storage));
    }
    if (UNLIKELY(declarator->type->is_variably_modified))
        error_at(p, at, "'%s' has a variably modified type, and so must have no linkage", name);
}

// Whether the earlier body was only for inlining, so that GNU C lets another replace it.
static bool may_be_redefined(const Parser *p, const Global *global) {
    return global->is_inline && global->is_external && !global->has_plain_inline &&
           has_gnu_inline_rules(p, global) && !global->is_defined;
}

// Returns what is wrong with declaring `global` again, as a format that takes its name; or NULL.
static const char *conflict(const Parser *p, const Global *global, const Specifiers *specifiers,
                            Type *type, bool is_definition) {
    bool is_function = type->kind == TYPE_FUNCTION;
    if (is_function != (global->kind == GLOBAL_FUNCTION))
        return "'%s' redeclared as different kind of symbol";
    if (!types_compatible(global->type, type))
        return "conflicting types for '%s'";
    if (!types_compatible_with_qualifiers(global->type, type))
        return "conflicting type qualifiers for '%s'";
    if (is_definition && (global->data || (global->has_body && !may_be_redefined(p, global)) ||
                          global->attributes.flags & (ATTRIBUTE_ALIAS | ATTRIBUTE_IFUNC)))
        return "redefinition of '%s'";
    if (specifiers->storage == TOKEN_STATIC && global->is_external)
        return "static declaration of '%s' follows non-static declaration";
    if (!specifiers->storage && !is_function && !global->is_external)
        return "non-static declaration of '%s' follows static declaration";
    if (specifiers->is_thread_local != global->is_thread_local)
        return "'%s' is thread-local in only one of its declarations";
    return NULL;
}

// A call declared the function. gcc lets the real declaration differ if the calls still work.
static bool replaces_guess(Parser *p, const Global *global, const Declarator *declarator) {
    Type *type = declarator->type;
    if (global->type->is_prototyped || global->type->base->kind != TYPE_INT)
        return true;
    if (type->kind != TYPE_FUNCTION || type->base->kind != TYPE_VOID)
        return false;
    if (violation_at(p, WARNING_ALWAYS, declarator->position, "conflicting types for '%s'; have %s",
                     global->name->text, quoted(p, type)))
        diag_note(p->diag, global->position, "previous implicit declaration of '%s'",
                  global->name->text);
    return true;
}

// Returns the Global that the declaration is about, or NULL if it is a new one.
static Global *earlier_global(Parser *p, const Specifiers *specifiers, const Declarator *declarator,
                              bool is_definition) {
    Name *name = declarator->name;
    const Decl *visible = name->decl;
    if (visible && !(visible->kind == DECL_GLOBAL && visible->global->has_linkage) &&
        !check_undeclared(p, name, declarator->position, DECL_GLOBAL))
        return NULL;
    Global *global = find_global(p, name);
    if (!global || (specifiers->storage == TOKEN_STATIC && may_be_redefined(p, global)))
        return NULL;
    // A type that has been reported agrees with nothing, so that a Global's type keeps to its kind.
    if (declarator->type->kind == TYPE_ERROR || global->type->kind == TYPE_ERROR)
        return NULL;
    if (UNLIKELY(global->is_implicit) && replaces_guess(p, global, declarator)) {
        bool is_function = declarator->type->kind == TYPE_FUNCTION;
        if (global->type->is_prototyped && (!is_function || specifiers->storage == TOKEN_STATIC))
            return NULL;
        if (is_function)
            global->type = declarator->type;
    }
    const char *problem = conflict(p, global, specifiers, declarator->type, is_definition);
    if (!problem)
        return global;
    if (error_at(p, declarator->position, problem, name->text))
        diag_note(p->diag, global->position, "previous %sdeclaration of '%s' with type %s",
                  global->is_implicit ? "implicit " : "", name->text, quoted(p, global->type));
    return NULL;
}

static void record_function(Parser *p, Global *global, const Specifiers *specifiers, Position at) {
    bool is_main = global->is_external && (specifiers->is_inline || specifiers->is_no_return) &&
                   !p->dialect->is_freestanding && str_equal(name_str(global->name), STR("main"));
    if (is_main)
        violation_at(p, WARNING_ALWAYS, at, "'main' declared '%s'",
                     specifiers->is_inline ? "inline" : "_Noreturn");
    if (specifiers->is_no_return)
        global->attributes.flags |= ATTRIBUTE_NO_RETURN;
    global->is_inline |= specifiers->is_inline && !is_main;
    if (p->depth == 0) {
        global->has_extern_declaration |=
            !specifiers->is_inline || specifiers->storage == TOKEN_EXTERN;
        global->has_plain_inline |= specifiers->is_inline && specifiers->storage != TOKEN_EXTERN;
    }
}

static void record_object(Parser *p, Global *global, const Specifiers *specifiers,
                          const Declarator *declarator, bool is_definition) {
    if (p->depth > 0 || (specifiers->storage == TOKEN_EXTERN && !is_definition) ||
        declarator->attributes.flags & (ATTRIBUTE_ALIAS | ATTRIBUTE_WEAK_REFERENCE))
        return;
    if (specifiers->storage == TOKEN_EXTERN &&
        !(type_deep_qualifiers(global->type) & QUALIFIER_CONST))
        warn_at(p, WARNING_ALWAYS, declarator->position, "'%s' initialized and declared 'extern'",
                global->name->text);
    if (!is_definition && !global->is_external && global->type->kind == TYPE_ARRAY &&
        !global->type->is_complete)
        PEDANTIC(p, declarator->position, "array size missing in '%s'", global->name->text);
    global->is_tentative = !is_definition && !global->data;
    global->is_defined = true;
    list_global(p, global);
}

// Binds the name, with the composite of its type and that of a declaration in sight (C17 6.2.7p4).
static Decl *bind_global(Parser *p, Global *global, const Declarator *declarator) {
    Decl *visible = declarator->name->decl;
    Type *type = declarator->type;
    if (visible && visible->kind == DECL_GLOBAL && visible->global == global) {
        if (!global->is_implicit)
            type = type_composite(&p->types, type, visible->type);
        if (visible->depth == p->depth) {
            visible->type = type;
            return visible;
        }
    }
    Decl *decl = new_decl(p->arena, DECL_GLOBAL, declarator->name, type, declarator->position);
    decl->global = global;
    bind(p, decl);
    return decl;
}

Decl *declare_with_linkage(Parser *p, const Specifiers *specifiers, const Declarator *declarator,
                           bool is_definition) {
    check_storage_class(p, specifiers, declarator);
    Global *global = earlier_global(p, specifiers, declarator, is_definition);
    if (global) {
        global->type = type_composite(&p->types, declarator->type, global->type);
        if (is_definition || !global->is_defined)
            global->position = declarator->position;
    } else {
        bool is_external = specifiers->storage != TOKEN_STATIC && !specifiers->is_constexpr;
        global = new_linked_global(p, declarator->name, declarator->type, declarator->position,
                                   is_external);
        global->is_thread_local = specifiers->is_thread_local;
        global->is_reported = find_global(p, declarator->name) != NULL;
        if (p->depth > 0)
            hide_global(p, global);
    }
    Attributes attributes = declarator->attributes;
    if (UNLIKELY(p->visibilities.count > 0) &&
        !((attributes.flags | global->attributes.flags) & ATTRIBUTE_VISIBILITY)) {
        attributes.flags |= ATTRIBUTE_VISIBILITY;
        attributes.visibility = LAST(&p->visibilities);
    }
    add_global_attributes(p, global, attributes, declarator->position);
    if (global->kind == GLOBAL_FUNCTION)
        record_function(p, global, specifiers, declarator->position);
    else
        record_object(p, global, specifiers, declarator, is_definition);
    if (!global->is_listed && (global->is_inline || !global->is_external))
        list_global(p, global);
    if ((is_definition || global->is_defined) &&
        !(global->attributes.flags & ATTRIBUTE_VISIBILITY) && !global->is_inline)
        global->attributes.visibility =
            global->is_external ? p->dialect->visibility : VISIBILITY_DEFAULT;
    Decl *decl = bind_global(p, global, declarator);
    global->is_implicit = false;
    return decl;
}

Decl *declare_implicitly(Parser *p, Name *name, Position at) {
    Global *global = find_global(p, name);
    if (global && global->kind != GLOBAL_FUNCTION)
        error_at(p, at, "called object '%s' is not a function or function pointer", name->text);
    if (!global || global->kind != GLOBAL_FUNCTION) {
        Type *known = p->dialect->no_builtin ? NULL : library_function_type(p, name);
        global = new_linked_global(
            p, name, known ? known : type_function_returning(&p->types, basic_type(p, TYPE_INT)),
            at, true);
        global->is_implicit = true;
        hide_global(p, global);
    }
    if (!global->is_reported && p->dialect->standard >= STANDARD_C99)
        report_implicit_declaration(p, name, at);
    global->is_reported = true;
    Decl *decl = new_decl(p->arena, DECL_GLOBAL, name, global->type, at);
    decl->global = global;
    bind(p, decl);
    return decl;
}
