// Where the rest of lowering hands over to the sanitizers, whose checks are ordinary IR. The first
// group is called only while `l->checks` is not empty, and the second only if `l->guarded` is set.
#pragma once

#include "lower/lowering.h"

// ---- Expressions: access.c, operation.c, call.c

typedef enum { ACCESS_READ, ACCESS_WRITE, ACCESS_ADDRESS } Access;

// These take the place of lower_lvalue, of that and lower_load, and of lower_operation.
Lvalue sanitize_lvalue(Lowering *l, const Node *node, Position at, Access access);
IrValue sanitize_read(Lowering *l, const Node *node);
IrValue sanitize_operation(Lowering *l, Position at, NodeKind kind, const Type *type, Operand left,
                           Operand right);
// These come just before the thing is done.
void sanitize_negation(Lowering *l, Position at, Operand operand);
void sanitize_float_cast(Lowering *l, Operand operand, const Type *to);
void sanitize_builtin(Lowering *l, const Node *node, const Operand *operands);
void sanitize_call(Lowering *l, const Node *node, const IrPassed *arguments);
void sanitize_return(Lowering *l, const Node *result, IrValue value);

// Comes before a call that leaves frames without returning, whose red zones would stay on the
// stack.
void sanitize_abandon_frames(Lowering *l);
// The object that an operator, such as `=` or `&`, has as its first operand.
static inline Lvalue lower_accessed(Lowering *l, const Node *node, Access access) {
    return UNLIKELY(l->checks) ? sanitize_lvalue(l, node_left(node), node->position, access)
                               : lower_lvalue(l, node_left(node));
}

// ---- The stack: frame.c

// Gives a local whose address is taken a place between red zones, if it can have one.
bool sanitize_allocate(Lowering *l, const Decl *decl, uint32_t scope, uint32_t alignment);
// Takes the place of ir_alloca.
IrValue sanitize_alloca(Lowering *l, IrValue size, uint32_t alignment);
// The stack pointer is about to go back to `saved`.
void sanitize_release_stack(Lowering *l, IrValue saved);
// Control leaves the innermost block at its end, is about to jump, or has come to a label.
void sanitize_end_block(Lowering *l);
void sanitize_jump(Lowering *l, Exit exit);
void sanitize_label(Lowering *l, const Label *label, IrLabel place);
// Comes before the function's one return, and adds what runs before its body.
void sanitize_leave_function(Lowering *l);

// ---- Called if `l->sanitizer` is set: frame.c, global.c

// Chooses the checks for the current function, once it has its parameters.
void sanitize_enter_function(Lowering *l);
// If a static object is to have a red zone, aligns the stream for it and returns a label there,
// which stands for this very definition whatever the object's name comes to mean. Otherwise 0.
ObjSymbol sanitize_begin_object(Lowering *l, const Global *global, uint64_t size,
                                uint32_t alignment);
// Comes after the last of the `size` bytes of such an object.
void sanitize_end_object(Lowering *l, const Global *global, ObjSymbol start, uint64_t size);
// Emits the constructor that tells the run-time library of them.
void sanitize_finish(Lowering *l);
