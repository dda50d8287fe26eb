// The pragmas that the preprocessor passes on. They are obeyed as the parser steps onto them, so
// they may stand between any two tokens. A malformed one draws a warning, as in gcc.
#include "c/declaration.h"
#include "pp/literal.h"

// #pragma weak and redefine_extname may come before the declaration that they are about.
typedef struct NamePragma {
    Name *name;
    Name *other; // the alias's target or the new name, if any
    Position position;
    bool is_weak;
} NamePragma;

static bool accept_word(Parser *p, const char *word) {
    bool matches = p->kind >= TOKEN_IDENTIFIER && strcmp(p->name->text, word) == 0;
    if (matches)
        advance(p);
    return matches;
}

static Name *accept_identifier(Parser *p) {
    Name *name = p->name;
    return accept(p, TOKEN_IDENTIFIER) ? name : NULL;
}

static void pop_packing(Parser *p, const Name *name, Position at) {
    uint32_t count = p->saved_packings.count;
    while (name && count > 0 && p->saved_packings.items[count - 1].name != name)
        count--;
    if (count == 0) {
        warn_at(p, WARNING_PRAGMAS, at,
                "'#pragma pack (pop)' encountered without matching '#pragma pack (push)'");
        return;
    }
    p->packing = p->saved_packings.items[count - 1].alignment;
    p->saved_packings.count = count - 1;
}

static bool pragma_pack(Parser *p, Position at) {
    if (!accept(p, TOKEN_OPEN_PAREN))
        return false;
    bool pushes = accept_word(p, "push");
    bool pops = !pushes && accept_word(p, "pop");
    uint64_t packing = pushes ? p->packing : p->dialect->packing;
    Name *name = NULL;
    while (pushes || pops ? accept(p, TOKEN_COMMA) : p->kind == TOKEN_NUMBER) {
        if (p->kind == TOKEN_NUMBER && !pops && !number_is_floating(p->name))
            packing = parse_number(p)->value;
        else if (name || !(name = accept_identifier(p)))
            return false;
    }
    if (!accept(p, TOKEN_CLOSE_PAREN) || packing > LARGEST_PACKING ||
        (packing & (packing - 1)) != 0)
        return false;
    if (pushes)
        PUSH(p->arena, &p->saved_packings, (SavedPacking){name, p->packing});
    if (pops)
        pop_packing(p, name, at);
    else
        p->packing = (uint32_t)packing;
    return true;
}

static void apply_name_pragma(Parser *p, const NamePragma *pragma, Global *global) {
    Attributes attributes = {.flags = pragma->is_weak ? ATTRIBUTE_WEAK : 0};
    if (!pragma->is_weak) {
        if (!attribute_details(global->attributes)->assembler_name)
            edit_details(p, &attributes)->assembler_name = pragma->other->text;
    } else if (pragma->other && !(global->attributes.flags & ATTRIBUTE_ALIAS)) {
        attributes.flags |= ATTRIBUTE_ALIAS;
        edit_details(p, &attributes)->target = pragma->other->text;
    }
    add_global_attributes(p, global, attributes, pragma->position);
}

static bool pragma_on_name(Parser *p, Position at, bool is_weak) {
    NamePragma pragma = {.name = accept_identifier(p), .position = at, .is_weak = is_weak};
    if (!pragma.name ||
        ((!is_weak || accept(p, TOKEN_EQUAL)) && !(pragma.other = accept_identifier(p))))
        return false;
    Global *global = find_global(p, pragma.name);
    if (global)
        apply_name_pragma(p, &pragma, global);
    else
        PUSH(p->arena, &p->name_pragmas, pragma);
    return true;
}

void apply_name_pragmas(Parser *p) {
    for (uint32_t i = 0; i < p->name_pragmas.count; i++) {
        const NamePragma *pragma = &p->name_pragmas.items[i];
        Global *global = find_global(p, pragma->name);
        const Global *target =
            pragma->is_weak && pragma->other ? find_global(p, pragma->other) : NULL;
        if (!global && target)
            global = new_linked_global(p, pragma->name, target->type, pragma->position, true);
        if (global && global->is_external)
            apply_name_pragma(p, pragma, global);
    }
}

static bool pragma_visibility(Parser *p) {
    if (accept_word(p, "pop") && p->visibilities.count > 0) {
        p->visibilities.count--;
        return true;
    }
    if (!accept_word(p, "push") || !accept(p, TOKEN_OPEN_PAREN))
        return false;
    int visibility = visibility_named(name_str(p->name));
    if (visibility < 0)
        return false;
    PUSH(p->arena, &p->visibilities, (uint8_t)visibility);
    advance(p);
    return accept(p, TOKEN_CLOSE_PAREN);
}

// The preprocessor's digest of #pragma GCC target and its kin: the features, and the pragma's name.
static void pragma_options(Parser *p) {
    p->features = parse_number(p)->value;
    if (accept_word(p, "push_options"))
        PUSH(p->arena, &p->saved_restraints, p->restraints);
    else if (accept_word(p, "reset_options"))
        p->restraints = 0;
    else if (accept_word(p, "pop_options") && p->saved_restraints.count != 0)
        p->restraints = p->saved_restraints.items[--p->saved_restraints.count];
}

// Returns false if the pragma is malformed. Those not named here allow liberties with floating
// point, none of which Kiln takes.
static bool obey_pragma(Parser *p, Position at) {
    if (accept_word(p, "pack"))
        return pragma_pack(p, at);
    if (accept_word(p, "target"))
        pragma_options(p);
    if (accept_word(p, "weak"))
        return pragma_on_name(p, at, true);
    if (accept_word(p, "redefine_extname"))
        return pragma_on_name(p, at, false);
    if (accept_word(p, "scalar_storage_order") && accept_word(p, "big"))
        error_at(p, at, "'#pragma scalar_storage_order big-endian' is not supported");
    if (accept_word(p, "STDC") && accept_word(p, "FENV_ACCESS") && accept_word(p, "ON"))
        p->leaves_rounding = true;
    if (!accept_word(p, "GCC"))
        return true;
    if (accept_word(p, "visibility"))
        return pragma_visibility(p);
    if (accept_word(p, "optimize")) {
        accept(p, TOKEN_OPEN_PAREN);
        p->restraints |= parse_optimize_options(p, at);
    }
    return true;
}

void parse_pragmas(Parser *p) {
    if (p->is_in_pragmas)
        return;
    p->is_in_pragmas = true;
    while (accept(p, TOKEN_PRAGMA)) {
        Position at = p->position;
        const Name *name = p->name;
        if (!obey_pragma(p, at))
            warn_at(p, WARNING_PRAGMAS, at, "malformed '#pragma %s', ignored", name->text);
        while (p->kind != TOKEN_END && !accept(p, TOKEN_PRAGMA_END))
            advance(p);
    }
    p->is_in_pragmas = false;
}
