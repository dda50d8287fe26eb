// Arithmetic on values that hold symbols: as much of it as can be done with what is known so far.
#include "obj/object.h"

// A definition that cannot be folded is worked out anew at each mention, so forty lines that each
// mention the one before twice would take for ever.
enum { MAX_EQUATE_DEPTH = 20000, MAX_EQUATE_STEPS = 1000000 };

typedef struct {
    Object *object;
    bool may_estimate;
    unsigned depth, steps;
} Evaluation;

static int64_t divide(Object *object, const ObjExpression *expression) {
    int64_t left = expression->left.addend, right = expression->right.addend;
    bool wants_quotient = expression->operation == OBJ_DIVIDE;
    if (right == 0)
        diag_fatal(object->diag, expression->position, "division by zero");
    if (right == -1)
        return wants_quotient ? (int64_t)(0 - (uint64_t)left) : 0;
    return wants_quotient ? left / right : left % right;
}

// As in GNU as, a comparison that holds gives -1, but a logical operator gives 1.
static uint64_t apply_to_numbers(Object *object, const ObjExpression *expression) {
    int64_t left = expression->left.addend, right = expression->right.addend;
    uint64_t bits = left, other = right;
    switch (expression->operation) {
    case OBJ_IDENTITY:
        return bits;
    case OBJ_ADD:
        return bits + other;
    case OBJ_SUBTRACT:
        return bits - other;
    case OBJ_MULTIPLY:
        return bits * other;
    case OBJ_DIVIDE:
    case OBJ_REMAINDER:
        return divide(object, expression);
    case OBJ_SHIFT_LEFT:
        return other < 64 ? bits << other : 0;
    case OBJ_SHIFT_RIGHT:
        return other < 64 ? bits >> other : 0;
    case OBJ_AND:
        return bits & other;
    case OBJ_OR:
        return bits | other;
    case OBJ_OR_NOT:
        return bits | ~other;
    case OBJ_XOR:
        return bits ^ other;
    case OBJ_EQUAL:
        return -(left == right);
    case OBJ_NOT_EQUAL:
        return -(left != right);
    case OBJ_LESS:
        return -(left < right);
    case OBJ_LESS_EQUAL:
        return -(left <= right);
    case OBJ_GREATER:
        return -(left > right);
    case OBJ_GREATER_EQUAL:
        return -(left >= right);
    case OBJ_LOGICAL_AND:
        return left && right;
    case OBJ_LOGICAL_OR:
        return left || right;
    }
    return 0;
}

static uint64_t estimated_offset(const Object *object, const SymbolRecord *record) {
    const ObjSection *section = object->sections.items[record->section];
    return record->value +
           (record->stretches ? section->stretches.items[record->stretches - 1].shift : 0);
}

// Removes a pair of symbols whose distance is known, and adds that to `*addend`.
static void cancel(const Evaluation *evaluation, ObjSymbol *plus, ObjSymbol *minus,
                   uint64_t *addend) {
    if (!*plus || !*minus)
        return;
    const Object *object = evaluation->object;
    const SymbolRecord *to = object_record(object, *plus), *from = object_record(object, *minus);
    if (to != from) {
        if (!record_is_placed(to) || to->section != from->section ||
            (to->stretches != from->stretches && !evaluation->may_estimate))
            return;
        *addend += estimated_offset(object, to) - estimated_offset(object, from);
    }
    *plus = *minus = 0;
}

static bool add(const Evaluation *evaluation, ObjValue left, ObjValue right, ObjValue *sum) {
    uint64_t addend = (uint64_t)left.addend + (uint64_t)right.addend;
    cancel(evaluation, &left.symbol, &right.minus, &addend);
    cancel(evaluation, &right.symbol, &left.minus, &addend);
    if ((left.symbol && right.symbol) || (left.minus && right.minus))
        return false;
    *sum = (ObjValue){left.symbol | right.symbol, left.minus | right.minus, (int64_t)addend};
    return true;
}

static bool apply(const Evaluation *evaluation, ObjExpression expression, ObjValue *result) {
    ObjOperator operation = expression.operation;
    if (operation == OBJ_IDENTITY || operation == OBJ_ADD)
        return add(evaluation, expression.left, expression.right, result);
    if (operation == OBJ_SUBTRACT)
        return add(evaluation, expression.left, value_negated(expression.right), result);
    bool is_comparison = operation >= OBJ_EQUAL && operation <= OBJ_GREATER_EQUAL;
    if (is_comparison && expression.left.symbol &&
        add(evaluation, expression.left, value_negated(expression.right), &expression.left))
        expression.right = (ObjValue){0};
    if (!value_is_constant(expression.left) || !value_is_constant(expression.right))
        return false;
    *result = (ObjValue){.addend = (int64_t)apply_to_numbers(evaluation->object, &expression)};
    return true;
}

bool object_apply(Object *object, const ObjExpression *expression, ObjValue *result) {
    return apply(&(Evaluation){.object = object}, *expression, result);
}

bool object_is_ifunc(const Object *object, ObjSymbol symbol) {
    for (unsigned depth = 0; depth < MAX_EQUATE_DEPTH; depth++) {
        const SymbolRecord *record = object_record(object, symbol);
        if (!record->details)
            break;
        if (record->details->type == STT_GNU_IFUNC)
            return true;
        const ObjExpression *meaning =
            record->section == OBJ_EQUATED ? record->details->expression : NULL;
        if (!meaning || meaning->operation != OBJ_IDENTITY || meaning->left.minus)
            break;
        symbol = meaning->left.symbol;
    }
    return false;
}

static ObjValue simplify(Evaluation *evaluation, ObjValue value);

static ObjValue expand(Evaluation *evaluation, ObjSymbol symbol) {
    Object *object = evaluation->object;
    SymbolRecord *record = object_record(object, symbol);
    ObjValue result = {.symbol = symbol};
    if (record->section == OBJ_ABSOLUTE)
        return (ObjValue){.addend = (int64_t)record->value};
    if (record->section != OBJ_EQUATED)
        return result;

    SymbolDetails *details = record->details;
    ObjExpression expression = *details->expression;
    if (details->is_being_expanded)
        diag_fatal(object->diag, expression.position, "a symbol is defined in terms of itself");
    if (++evaluation->depth > MAX_EQUATE_DEPTH)
        diag_fatal(object->diag, expression.position, "symbol definitions nest more than %d deep",
                   MAX_EQUATE_DEPTH);
    if (++evaluation->steps > MAX_EQUATE_STEPS)
        diag_fatal(object->diag, expression.position,
                   "a value goes through more than %d symbol definitions", MAX_EQUATE_STEPS);
    details->is_being_expanded = true;
    expression.left = simplify(evaluation, expression.left);
    expression.right = simplify(evaluation, expression.right);
    details->is_being_expanded = false;
    evaluation->depth--;
    if (apply(evaluation, expression, &result) && value_is_constant(result) &&
        !evaluation->may_estimate)
        *record = (SymbolRecord){result.addend, OBJ_ABSOLUTE, 0, details};
    return result;
}

static ObjValue simplify(Evaluation *evaluation, ObjValue value) {
    if (value_is_constant(value))
        return value;
    ObjValue result = expand(evaluation, value.symbol);
    if (value.minus &&
        !add(evaluation, result, value_negated(expand(evaluation, value.minus)), &result))
        return value;
    result.addend = wrapping_sum(result.addend, value.addend);
    return result;
}

ObjValue object_simplify(Object *object, ObjValue value, bool may_estimate) {
    // The two cases that debugging information is full of.
    const SymbolRecord *to = object_record(object, value.symbol);
    if (to->section == OBJ_ABSOLUTE && !value.minus)
        return (ObjValue){.addend = (int64_t)(to->value + (uint64_t)value.addend)};
    if (record_is_placed(to) && object_are_fixed_apart(object, value.symbol, value.minus))
        return (ObjValue){.addend =
                              (int64_t)(to->value - object_record(object, value.minus)->value +
                                        (uint64_t)value.addend)};
    return simplify(&(Evaluation){object, may_estimate, 0, 0}, value);
}
