// Checks at calls and returns, and on the arguments of built-in functions.
#include "c/builtin.h"
#include "lower/sanitize/sanitize.h"

void sanitize_abandon_frames(Lowering *l) {
    if (l->dialect->sanitizers.enabled & SANITIZE_ADDRESS)
        sanitize_call_library(l, "__asan_handle_no_return", IR_VOID, NULL, 0);
}

static bool is_argument_pack(const Node *node) {
    return node->kind == NODE_BUILTIN && node->operation == BUILTIN_VA_ARG_PACK;
}

static void check_argument(Lowering *l, Position at, IrValue pointer, uint32_t index) {
    if (l->checks & SANITIZE_NONNULL)
        report_if(l, pointer, false,
                  &(Fault){SANITIZE_NONNULL, "nonnull_arg", at, .words = {0, 0, index + 1},
                           .word_count = 3});
}

void sanitize_call(Lowering *l, const Node *node, const IrPassed *arguments) {
    const Node *callee = node_left(node);
    if (callee->kind != NODE_GLOBAL || callee->type->kind != TYPE_FUNCTION)
        return;
    uint32_t marked = attribute_details(callee->global->attributes)->nonnull;
    const Node *argument = node_right(node);
    for (uint32_t i = 0; marked != 0 && argument && !is_argument_pack(argument);
         i++, marked >>= 1, argument = node_next(argument))
        if (marked & 1 && argument->type->kind == TYPE_POINTER && argument->kind != NODE_ADDRESS)
            check_argument(l, callee->position, arguments[i].value, i);
    if (callee->flags & NODE_NO_RETURN)
        sanitize_abandon_frames(l);
}

void sanitize_return(Lowering *l, const Node *result, IrValue value) {
    if (!(l->checks & SANITIZE_RETURNS_NONNULL) || result->type->kind != TYPE_POINTER ||
        !attribute_details(l->activation->function->attributes)->returns_nonnull)
        return;
    IrValue place = ir_symbol_address(&l->ir, record_begin(l, result->position), true);
    report_if(l, value, false,
              &(Fault){SANITIZE_RETURNS_NONNULL, "nonnull_return_v1", NO_POSITION, .word_count = 2,
                       .operands = {{.value = place}}});
}

static void check_target(Lowering *l, const Node *node, Operand pointer, Access access) {
    const Type *type = pointer.type->base;
    check_memory(l, node->position, lvalue_at(pointer.value), type->size, type->alignment, access);
}

static void check_block(Lowering *l, const Node *node, const Operand *x, uint32_t index) {
    uint64_t size = (uint64_t)constant_of(l, x[2]);
    check_argument(l, node->position, x[index].value, index);
    check_memory(l, node->position, lvalue_at(x[index].value), size, 1,
                 index == 0 ? ACCESS_WRITE : ACCESS_READ);
}

static void check_array_length(Lowering *l, Position at, Operand length) {
    IrValue zero = lower_zero(l, lower_type(l, length.type));
    report_if(l, lower_comparison(l, NODE_LESS_EQUAL, length.type, length.value, zero), true,
              &(Fault){SANITIZE_VLA_BOUND, "vla_bound_not_positive", at,
                       .types = {length.type->canonical}, .operands = {length}});
}

// As in gcc, of the intrinsics only plain loads and stores are checked.
static void check_vector_move(Lowering *l, const Node *node, const Operand *arguments) {
    const Name *name = link_target(node, node->right);
    bool is_move = instruction_kind(name) > INSTRUCTION_SAME ||
                   feature_place_in(l->dialect->machine->whole_moves, name_str(name)) >= 0;
    if (!is_move || !arguments[0].type || arguments[0].type->kind != TYPE_POINTER)
        return;
    bool is_store = node->type->kind == TYPE_VOID && arguments[1].type;
    check_memory(l, node->position, lvalue_at(arguments[0].value),
                 (is_store ? arguments[1].type : node->type)->size, 1,
                 is_store ? ACCESS_WRITE : ACCESS_READ);
}

void sanitize_builtin(Lowering *l, const Node *node, const Operand *operands) {
    Position at = node->position;
    switch (node->operation) {
    case BUILTIN_UNREACHABLE:
        if (l->checks & SANITIZE_UNREACHABLE)
            report(l, &(Fault){SANITIZE_UNREACHABLE, "builtin_unreachable", .at = at});
        break;
    case BUILTIN_ARRAY_LENGTH:
        if (l->checks & SANITIZE_VLA_BOUND)
            check_array_length(l, at, operands[0]);
        break;
    case BUILTIN_CLZ:
    case BUILTIN_CTZ:
        if (l->checks & SANITIZE_BUILTIN)
            report_if(l, operands[0].value, false,
                      &(Fault){SANITIZE_BUILTIN, "invalid_builtin", at,
                               .words = {node->operation == BUILTIN_CLZ}, .word_count = 1});
        break;
    case BUILTIN_ABS:
        sanitize_negation(l, at, operands[0]);
        break;
    case BUILTIN_OF_MACHINE: {
        int64_t index = constant_of(l, operands[0]);
        if (strcmp(l->dialect->machine->builtins[index].name, "longjmp") == 0)
            sanitize_abandon_frames(l);
        break;
    }
    case BUILTIN_INSTRUCTION:
        check_vector_move(l, node, operands + INSTRUCTION_FIRST_ARGUMENT);
        break;
    case BUILTIN_COPY:
        check_block(l, node, operands, 1);
        check_block(l, node, operands, 0);
        break;
    case BUILTIN_ZERO:
        check_block(l, node, operands, 0);
        break;
    case BUILTIN_ADD_OVERFLOW ... BUILTIN_MULTIPLY_OVERFLOW:
        if (operands[2].type->kind == TYPE_POINTER)
            check_target(l, node, operands[2], ACCESS_WRITE);
        break;
    case BUILTIN_ATOMIC_LOAD:
        check_target(l, node, operands[0], ACCESS_READ);
        break;
    case BUILTIN_ATOMIC_COMPARE_EXCHANGE ... BUILTIN_ATOMIC_NAND:
        check_target(l, node, operands[0], ACCESS_WRITE);
        if (node->operation == BUILTIN_ATOMIC_COMPARE_EXCHANGE)
            check_target(l, node, (Operand){operands[1].value, operands[0].type}, ACCESS_READ);
        break;
    default:
        break;
    }
}
