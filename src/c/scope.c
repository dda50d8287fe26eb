// Scopes, and the globals that outlast them. A Name points at its innermost declaration, which
// points at the one it hides, so a look-up is one load and leaving a scope undoes its bindings.
#include "c/declaration.h"

uint32_t open_scope(Parser *p) {
    p->depth++;
    return p->bindings.count;
}

static Decl **binding_of(const Decl *decl) {
    return decl->kind == DECL_TAG ? &decl->name->tag : &decl->name->decl;
}

void close_scope(Parser *p, uint32_t mark) {
    while (p->bindings.count > mark) {
        Decl *decl = p->bindings.items[--p->bindings.count];
        *binding_of(decl) = decl->shadowed;
    }
    p->depth--;
}

Decl **names_since(Parser *p, uint32_t mark) {
    uint32_t count = p->bindings.count - mark;
    Decl **names = NEW_ARRAY(p->tree, Decl *, count + 1);
    for (uint32_t i = 0; i < count; i++)
        names[i] = p->bindings.items[mark + i];
    return names;
}

Decl *new_decl(Arena *arena, DeclKind kind, Name *name, Type *type, Position at) {
    Decl *decl = arena_allocate(arena, sizeof *decl);
    *decl = (Decl){.kind = kind, .name = name, .type = type, .position = at};
    return decl;
}

void bind(Parser *p, Decl *decl) {
    Decl **binding = binding_of(decl);
    decl->depth = p->depth;
    decl->shadowed = *binding;
    *binding = decl;
    if (p->depth > 0)
        PUSH(p->arena, &p->bindings, decl);
}

Decl *new_local(Parser *p, Arena *arena, Name *name, Type *type, Position at) {
    Decl *decl = new_decl(arena, DECL_LOCAL, name, type, at);
    decl->index = p->local_count++;
    return decl;
}

Decl *new_temporary(Parser *p, Type *type, Position at) {
    return new_local(p, p->tree, NULL, type, at);
}

Global *new_global(Parser *p, GlobalKind kind, Type *type, Position at) {
    Global *global = arena_allocate(p->arena, sizeof *global);
    *global = (Global){.kind = kind, .type = type, .position = at};
    return global;
}

Global *new_linked_global(Parser *p, Name *name, Type *type, Position at, bool is_external) {
    Global *global =
        new_global(p, type->kind == TYPE_FUNCTION ? GLOBAL_FUNCTION : GLOBAL_OBJECT, type, at);
    global->name = name;
    global->has_linkage = true;
    global->is_external = is_external;
    return global;
}

void hide_global(Parser *p, Global *global) {
    map_entry(&p->hidden_globals, name_str(global->name))->value = global;
    global->name->has_hidden_global = true;
}

Global *find_global(Parser *p, Name *name) {
    for (const Decl *decl = name->decl; decl; decl = decl->shadowed) {
        if (decl->kind == DECL_GLOBAL && decl->global->has_linkage)
            return decl->global;
    }
    return name->has_hidden_global ? map_get(&p->hidden_globals, name_str(name)) : NULL;
}

Global *external_function(Parser *p, Name *name, Type *type, Position at) {
    Global *global = find_global(p, name);
    if (!global) {
        global = new_linked_global(p, name, type, at, true);
        global->is_implicit = true;
        hide_global(p, global);
    }
    return global;
}

void list_global(Parser *p, Global *global) {
    if (!global->is_listed)
        PUSH(p->arena, &p->unit.globals, global);
    global->is_listed = true;
}

// These may return twice whatever their declarations say, with up to two leading underscores.
static bool is_known_to_return_twice(const Name *name) {
    static const char *const names[] = {"setjmp", "sigsetjmp", "savectx", "vfork", "getcontext"};
    const char *text = name->text + (name->text[0] == '_');
    text += text[0] == '_';
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (text[0] == names[i][0] && strcmp(text, names[i]) == 0)
            return true;
    }
    return false;
}

void use_global(Parser *p, Global *global) {
    global->is_used = true;
    if (global->saved_body)
        PUSH(p->arena, &p->wanted_bodies, global);
    if (global->kind == GLOBAL_FUNCTION && global->is_external &&
        is_known_to_return_twice(global->name))
        global->attributes.flags |= ATTRIBUTE_RETURNS_TWICE;
}

static unsigned global_flags(const Parser *p, const Global *global) {
    uint32_t attributes = global->attributes.flags;
    unsigned flags = (attributes & ATTRIBUTE_NO_RETURN ? NODE_NO_RETURN : 0) |
                     (attributes & ATTRIBUTE_RETURNS_TWICE ? NODE_RETURNS_TWICE : 0);
    if (attributes & (ATTRIBUTE_WEAK | ATTRIBUTE_WEAK_REFERENCE))
        return flags | NODE_WEAK;
    if (attributes & ATTRIBUTE_IFUNC)
        return flags;
    bool is_local = !global->is_external || global->attributes.visibility == VISIBILITY_HIDDEN ||
                    global->attributes.visibility == VISIBILITY_INTERNAL ||
                    (global->is_defined && p->dialect->pic != PIC_LIBRARY);
    return is_local ? flags | NODE_BINDS_LOCALLY : flags;
}

Node *global_node(Parser *p, Global *global, Type *type, Position at) {
    if (!global->is_used)
        use_global(p, global);
    if (!global->is_evaluated && !p->unevaluated)
        global->is_evaluated = true;
    Node *node = new_node(p, NODE_GLOBAL, at, type);
    node->global = global;
    node->flags = (uint8_t)global_flags(p, global);
    if (global->is_thread_local)
        node->operation = attribute_details(global->attributes)->tls_model;
    if (global->attributes.flags & ATTRIBUTE_ALWAYS_INLINE && global->body) {
        node->third = link_to(node, global->body);
        if (p->body)
            p->body->function->measures_members |= global->body->measures_members;
    }
    if (node->flags & NODE_RETURNS_TWICE && p->body)
        p->body->function->calls_returns_twice = true;
    return node;
}
