// Names that have no declaration. Each is reported once in a scope.
#include "c/declaration.h"

bool is_unknown_type_name(Parser *p) {
    if (p->kind != TOKEN_IDENTIFIER || p->name->decl)
        return false;
    TokenKind next = peek(p)->kind;
    return next == TOKEN_IDENTIFIER || next == TOKEN_STAR;
}

void report_unknown_type(Parser *p) {
    const Decl *tag = p->name->tag;
    if (error_at(p, p->position, "unknown type name '%s'", p->name->text) && tag)
        diag_note(p->diag, p->position, "did you mean %s?", quoted(p, tag->type));
}

void report_undeclared(Parser *p, Name *name, Position at) {
    error_at(p, at, "'%s' undeclared %s", name->text,
             p->body ? "(first use in this function)" : "here (not in a function)");
    Decl *stand_in = new_decl(p->arena, DECL_LOCAL, name, basic_type(p, TYPE_ERROR), at);
    stand_in->is_reported = true;
    bind(p, stand_in);
}
