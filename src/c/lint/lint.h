// Warnings about valid code that is probably a mistake. The parser calls these as it goes, most of
// them only when `p->lints` says that some warning beyond the defaults is on. Projects build with
// -Werror, so each check is no stricter than gcc's, and stays quiet when in doubt.
#pragma once

#include "c/declaration.h"

static inline bool wants(const Parser *p, Warning warning) {
    return diag_wants(p->diag, warning);
}

// ---- expression.c. Operands come after value_of and before any other conversion.

void lint_operation(Parser *p, NodeKind kind, Position at, const Node *left, const Node *right);
void lint_condition(Parser *p, const Node *condition);
// At a semicolon that follows the condition of an `if`.
void lint_empty_body(Parser *p);
void lint_subscript(Parser *p, const Node *index);
void lint_cast(Parser *p, Position at, const Node *operand, const Type *type);
// These two are called whatever `p->lints` says.
void lint_discarded(Parser *p, const Node *expression);
void lint_returned(Parser *p, const Node *value);

// ---- conversion.c

void lint_conversion(Parser *p, Position at, const Node *value, Type *type);
// The usual arithmetic conversions of two integers.
void lint_mixed_signs(Parser *p, NodeKind kind, Position at, const Node *left, const Node *right);

// ---- format.c

void lint_format(Parser *p, const Node *call);

// ---- declaration.c

// For a declaration in an inner scope, once it is bound.
void lint_shadowing(Parser *p, const Decl *decl);
// For a block that is about to end, whose bindings start at `mark`.
void lint_unused(Parser *p, uint32_t mark);
// Before the declaration takes effect.
void lint_function(Parser *p, const Specifiers *specifiers, const Declarator *declarator,
                   bool is_definition);
// At the end of the file.
void lint_global(Parser *p, const Global *global);

// ---- switch.c

void lint_switch(Parser *p, Position at, const Type *type, const Switch *table);

// ---- flow.c

void lint_flow(Parser *p, const Function *function);
