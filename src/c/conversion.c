// Conversions (C17 6.3): those that an operand undergoes, casts, and those of assignment.
#include "c/declaration.h"
#include "c/lint/lint.h"

static inline Node *new_implicit(Parser *p, NodeKind kind, Type *type, Node *operand) {
    Node *node = new_linked(p, kind, operand->position, type, operand, NULL);
    node->flags = NODE_IMPLICIT;
    return node;
}

Node *value_of_unusual(Parser *p, Node *node) {
    Type *type = node->type;
    if (type->kind == TYPE_ARRAY && p->dialect->standard < STANDARD_C99 && !is_lvalue(node))
        return node; // C90 6.2.2.1 converts only lvalues
    if (type->kind == TYPE_ARRAY) {
        const Decl *variable = mark_address_taken(node);
        if (variable && variable->is_register)
            return error_node(p, node->position, "address of register variable '%s' requested",
                              variable->name->text);
        return new_implicit(p, NODE_ADDRESS, type_pointer_to(&p->types, type->base), node);
    }
    if (type->kind == TYPE_FUNCTION)
        return new_implicit(p, NODE_ADDRESS, type_pointer_to(&p->types, type), node);
    if (type->kind == TYPE_VOID)
        return error_node(p, node->position, "void value not ignored as it ought to be");
    return type->is_complete
               ? node
               : error_node(p, node->position, "invalid use of undefined type %s", quoted(p, type));
}

static bool fits_in_node(const Type *type) {
    return (type_is_integer(type) || type->kind == TYPE_POINTER || type->kind == TYPE_NULLPTR) &&
           type->size <= sizeof(uint64_t);
}

// Converts a NODE_INTEGER or NODE_FLOAT, reusing it if possible. Returns NULL if no node can hold
// the result.
static Node *convert_literal(Parser *p, Node *node, Type *type) {
    bool is_integer = node->kind == NODE_INTEGER;
    if (is_integer && fits_in_node(type)) {
        node->value =
            type->kind == TYPE_BOOL ? node->value != 0 : (uint64_t)wrap_integer(type, node->value);
        if (node->type->kind == TYPE_POINTER)
            node->flags |= NODE_NOT_STRICT;
        node->type = type;
        return node;
    }
    if (p->leaves_rounding && type_is_floating(type) && !(is_integer && node->value == 0))
        return NULL;
    Constant constant;
    if (!(fits_in_node(type) || type_is_floating(type)) || !evaluate(p, node, &constant) ||
        !convert_constant(&constant, node->type, type))
        return NULL;
    Node *result = type_is_floating(type)
                       ? new_float(p, node->position, type, constant.bits)
                       : new_integer(p, node->position, type, (uint64_t)constant.integer);
    // Only a floating constant that is cast at once is part of an integer constant expression.
    result->flags = NODE_FOLDED | (node->flags & NODE_FOLDED && !is_integer ? NODE_NOT_STRICT : 0);
    if (!is_integer && result->kind == NODE_INTEGER && type->kind != TYPE_BOOL &&
        float_to_integer(node->type->format, *node->bits, 128, true) != constant.integer)
        result->flags |= NODE_OVERFLOWED;
    return result;
}

Node *with_excess_precision(Parser *p, Node *node) {
    node = new_implicit(p, NODE_CONVERT, basic_type(p, TYPE_FLOAT16), node);
    node->flags |= NODE_HAS_EXCESS;
    return node;
}

static Node *new_conversion(Parser *p, Node *node, Type *type) {
    if (UNLIKELY(has_excess_precision(node)) && type->kind != TYPE_VECTOR)
        node = node_left(node);
    Node *literal = node->kind == NODE_INTEGER || node->kind == NODE_FLOAT
                        ? convert_literal(p, node, type)
                        : NULL;
    return literal ? literal : new_implicit(p, NODE_CONVERT, type, node);
}

static NO_INLINE Node *convert_unusual(Parser *p, Node *node, Type *type) {
    if (is_error(node))
        return node;
    if (UNLIKELY(type->kind == TYPE_VECTOR) && node->type->kind != TYPE_VECTOR)
        return new_implicit(p, NODE_SPLAT, type, convert(p, node, type->base));
    return new_conversion(p, node, type->unqualified);
}

Node *convert_to_other(Parser *p, Node *node, Type *type) {
    if (UNLIKELY(!type_is_word(type) || !type_is_integer(node->type)))
        return convert_unusual(p, node, type);
    if (node->kind != NODE_INTEGER)
        return new_implicit(p, NODE_CONVERT, type->unqualified, node);
    node->value = wrap_word(type, node->value);
    node->type = type->unqualified;
    return node;
}

Type *promoted_unusual_type(Parser *p, const Node *node) {
    Type *type = node->type;
    if (UNLIKELY(type->kind == TYPE_FP16))
        return basic_type(p, TYPE_FLOAT);
    const Member *bit_field =
        node->kind == NODE_LOCAL || !type_is_integer(type) ? NULL : bit_field_of(node);
    if (LIKELY(!bit_field) || bit_field->bit_width == type->width || type->kind == TYPE_BIT_INT)
        return type_promoted(&p->types, type);
    Type *integer = basic_type(p, TYPE_INT);
    if (bit_field->bit_width > integer->width)
        return type_bit_int(&p->types, bit_field->bit_width, type->is_signed);
    return bit_field->bit_width < integer->width || type->is_signed
               ? integer
               : basic_type(p, TYPE_UNSIGNED_INT);
}

Node *promote(Parser *p, Node *node) {
    return convert(p, node, promoted_type(p, node));
}

Node *promote_argument(Parser *p, Node *node) {
    if (node->type->kind == TYPE_ARRAY)
        return error_node(p, node->position, "invalid use of non-lvalue array");
    if (type_becomes_double(node->type))
        return convert(p, node, basic_type(p, TYPE_DOUBLE));
    Type *type = promoted_type(p, node);
    return convert(p, node, type->kind == TYPE_BIT_INT ? node->type : type);
}

bool is_null_pointer_constant(const Node *node) {
    const Type *type = node->type;
    if (node->kind != NODE_INTEGER || node->value != 0 ||
        node->flags & (NODE_NOT_STRICT | NODE_OVERFLOWED))
        return false;
    return type->kind != TYPE_POINTER ||
           (type->base->kind == TYPE_VOID && type->base->qualifiers == 0);
}

Node *condition_of(Parser *p, Node *node) {
    node = value_of(p, node);
    if (p->lints)
        lint_condition(p, node);
    if (LIKELY(type_is_scalar(node->type)) || is_error(node))
        return node;
    return error_node(p, node->position, "used a value of type %s where a scalar is required",
                      quoted(p, node->type));
}

static Node *cast_to_union(Parser *p, Position at, Type *type, Node *node) {
    for (uint32_t i = 0; i < type->record->member_count; i++) {
        const Member *member = &type->record->members[i];
        if (types_compatible(member->type, node->type)) {
            PEDANTIC(p, at, "ISO C forbids casts to union type");
            return build_union_value(p, at, type, member, node);
        }
    }
    return error_node(p, at, "cast to union type from type not present in union");
}

static bool is_function_pointer(const Type *type) {
    return type->kind == TYPE_POINTER && type->base->kind == TYPE_FUNCTION;
}

static bool may_cast(const Node *node, const Type *to) {
    const Type *from = node->type;
    if (to->kind == TYPE_VECTOR || from->kind == TYPE_VECTOR)
        return to->size == from->size &&
               (to->kind == from->kind || type_is_integer(to) || type_is_integer(from));
    if (to->kind == TYPE_NULLPTR)
        return from->kind == TYPE_NULLPTR || is_null_pointer_constant(node);
    if (from->kind == TYPE_NULLPTR)
        return to->kind == TYPE_POINTER || to->kind == TYPE_BOOL;
    if (to->kind == TYPE_POINTER || from->kind == TYPE_POINTER)
        return to->kind == from->kind || type_is_integer(to) || type_is_integer(from);
    return type_is_arithmetic(to) && type_is_arithmetic(from);
}

static void check_pointer_cast(Parser *p, Position at, const Node *node, const Type *to) {
    const Type *from = node->type;
    if (to->kind == from->kind) {
        if (is_function_pointer(to) != is_function_pointer(from) && !is_null_pointer_constant(node))
            PEDANTIC(p, at,
                     "ISO C forbids conversion between function pointer and object pointer type");
    } else if (to->size != from->size && from->kind == TYPE_POINTER && to->kind != TYPE_BOOL &&
               to->kind != TYPE_ENUM) {
        warn_at(p, WARNING_POINTER_TO_INT_CAST, at,
                "cast from pointer to integer of different size");
    } else if (to->size != from->size && to->kind == TYPE_POINTER && from->kind != TYPE_BOOL &&
               from->kind != TYPE_ENUM && node->kind != NODE_INTEGER) {
        warn_at(p, WARNING_INT_TO_POINTER_CAST, at,
                "cast to pointer from integer of different size");
    }
}

Node *build_cast(Parser *p, Position at, Type *type, Node *node) {
    type = type->unqualified;
    if (type->kind != TYPE_VOID || node->type->kind != TYPE_VOID)
        node = value_of(p, node);
    if (is_error(node) || type->kind == TYPE_ERROR)
        return new_error(p, at);
    if (type->kind == TYPE_VOID)
        return new_linked(p, NODE_CONVERT, at, type, node, NULL);
    if (type->kind == TYPE_ARRAY || type->kind == TYPE_FUNCTION)
        return error_node(p, at, "cast specifies %s type",
                          type->kind == TYPE_ARRAY ? "array" : "function");
    if (!type->is_complete)
        return error_node(p, at, "conversion to incomplete type");
    if (type_is_record(type) && types_compatible(type, node->type)) {
        PEDANTIC(p, at, "ISO C forbids casting nonscalar to the same type");
        return build_comma(p, at, new_integer(p, at, basic_type(p, TYPE_INT), 0), node);
    }
    if (type->kind == TYPE_UNION)
        return cast_to_union(p, at, type, node);
    if (!may_cast(node, type))
        return error_node(p, at, "cannot convert a value of type %s to %s", quoted(p, node->type),
                          quoted(p, type));
    if (type->kind == TYPE_POINTER || node->type->kind == TYPE_POINTER)
        check_pointer_cast(p, at, node, type);
    if (p->lints)
        lint_cast(p, at, node, type);
    if (UNLIKELY(type->alignment != type->canonical->alignment) && type_is_arithmetic(type))
        type = type->canonical;
    Node *result = new_conversion(p, node, type);
    result->position = at;
    result->operation = NODE_ERROR;
    result->flags =
        result->kind == NODE_CONVERT ? 0 : (result->flags | NODE_FOLDED) & ~NODE_PARENTHESIZED;
    return result;
}

// The start of a message about an assignment, worded for its purpose.
static const char *describe(Parser *p, const Purpose *purpose, const Type *to, const Type *from) {
    switch (purpose->kind) {
    case FOR_ASSIGNMENT:
        return arena_format(&p->scratch, "assignment to %s from %s", quoted(p, to),
                            quoted(p, from));
    case FOR_INITIALIZATION:
        return arena_format(&p->scratch, "initialization of %s from %s", quoted(p, to),
                            quoted(p, from));
    case FOR_RETURN:
        return arena_format(&p->scratch, "returning %s from a function with return type %s",
                            quoted(p, from), quoted(p, to));
    default:
        return arena_format(&p->scratch, "passing %s as argument %u of '%s', which expects %s,",
                            quoted(p, from), purpose->argument,
                            purpose->callee ? purpose->callee->text : "the function",
                            quoted(p, to));
    }
}

static COLD void report_assignment(Parser *p, Warning warning, const Purpose *purpose,
                                   const Type *to, const Node *node, const char *problem) {
    if (diag_wants(p->diag, warning) &&
        violation_at(p, warning, user_position(p, purpose->position), "%s %s",
                     describe(p, purpose, to, node->type), problem))
        diag_underline(p->diag, node_range(node));
}

static bool differ_only_in_sign(const Type *a, const Type *b) {
    if (!type_is_integer(a) || !type_is_integer(b) || !a->is_complete || !b->is_complete ||
        (a->kind == TYPE_ENUM && b->kind == TYPE_ENUM))
        return false;
    a = a->kind == TYPE_ENUM ? a->base : a;
    b = b->kind == TYPE_ENUM ? b->base : b;
    if (type_is_character(a) || type_is_character(b))
        return type_is_character(a) && type_is_character(b);
    return a->kind != TYPE_BOOL && b->kind != TYPE_BOOL &&
           a->kind + a->is_signed == b->kind + b->is_signed && a->size == b->size;
}

static void check_pointer_assignment(Parser *p, Node *node, Type *type, const Purpose *purpose) {
    Type *to = type->base;
    Type *from = node->type->base;
    unsigned lost = type_deep_qualifiers(from) & ~type_deep_qualifiers(to) & ~QUALIFIER_ATOMIC;
    if (to->kind == TYPE_VOID || from->kind == TYPE_VOID) {
        if ((to->kind == TYPE_FUNCTION || from->kind == TYPE_FUNCTION) &&
            !is_null_pointer_constant(node))
            PEDANTIC(p, purpose->position,
                     "ISO C forbids conversion between function pointer and 'void *'");
    } else if (!types_compatible(to, from) ||
               (to->qualifiers ^ from->qualifiers) & QUALIFIER_ATOMIC) {
        if (!differ_only_in_sign(to, from)) {
            report_assignment(p, WARNING_INCOMPATIBLE_POINTER_TYPES, purpose, type, node,
                              "uses an incompatible pointer type");
            return;
        }
        if (!lost)
            report_assignment(p, WARNING_POINTER_SIGN, purpose, type, node,
                              "has pointer targets that differ in signedness");
    } else if (to->kind == TYPE_ARRAY && type_deep_qualifiers(from) != type_deep_qualifiers(to) &&
               !lost) {
        PEDANTIC_BEFORE(
            p, STANDARD_C23, purpose->position,
            "invalid use of pointers to arrays with different qualifiers in ISO C before C23");
    }
    const char *problem = lost & QUALIFIER_CONST
                              ? "discards 'const' qualifier from pointer target type"
                              : "discards a qualifier from pointer target type";
    if (lost && from->kind == TYPE_ARRAY &&
        !(p->is_pedantic && (p->dialect->standard >= STANDARD_C23 || to->kind == TYPE_ARRAY)))
        warn_at(p, WARNING_DISCARDED_ARRAY_QUALIFIERS, purpose->position, "%s %s",
                describe(p, purpose, type, node->type), problem);
    else if (lost)
        report_assignment(p, WARNING_DISCARDED_QUALIFIERS, purpose, type, node, problem);
}

// Warns of a constant that fits its new type neither as signed nor as unsigned.
static void check_constant_range(Parser *p, const Node *node, const Type *type, Position at) {
    __int128 value = (__int128)node_wide_value(node);
    if (type->kind == TYPE_BOOL || type->width >= node->type->width || !is_reached(p))
        return;
    if (value >> type->width > 0 || value >> (type->width - 1) < -1)
        warn_at(p, WARNING_OVERFLOW, user_position(p, at),
                "conversion from %s to %s changes value from '%lld' to '%lld'",
                quoted(p, node->type), quoted(p, type), (long long)value,
                (long long)wrap_integer(type, (Wide)value));
}

// An argument may have the type of any member of a transparent union, and is passed as that.
static Node *convert_to_transparent(Parser *p, Node *node, const Type *type,
                                    const Purpose *purpose) {
    for (uint32_t i = 0; i < type->record->member_count; i++) {
        Type *member = type->record->members[i].type;
        Type *from = node->type;
        bool pointers_agree = member->kind == TYPE_POINTER &&
                              (is_null_pointer_constant(node) ||
                               (from->kind == TYPE_POINTER &&
                                (member->base->kind == TYPE_VOID || from->base->kind == TYPE_VOID ||
                                 types_compatible(member->base, from->base))));
        if (pointers_agree || types_compatible(member, from))
            return convert_for(p, node, member, purpose);
    }
    return NULL;
}

// -fplan9-extensions: a pointer to a struct stands for one to its anonymous member.
static COLD Node *point_at_embedded(Parser *p, Node *pointer, Type *wanted) {
    Type *whole = pointer->type->base;
    uint64_t offset = 0;
    if (!type_is_record(whole) || !whole->is_complete ||
        !find_embedded(whole->record, wanted, &offset))
        return pointer;
    Member *member = NEW(p->arena, Member);
    *member = (Member){.type = type_qualify(&p->types, wanted->unqualified, whole->qualifiers),
                       .offset = offset,
                       .alignment = wanted->alignment};
    Position at = pointer->position;
    Node *record = new_linked(p, NODE_DEREFERENCE, at, whole, pointer, NULL);
    return new_linked(p, NODE_ADDRESS, at, type_pointer_to(&p->types, member->type),
                      new_linked(p, NODE_MEMBER, at, member->type, record, member), NULL);
}

Node *convert_for(Parser *p, Node *node, Type *type, const Purpose *purpose) {
    Type *from = node->type;
    if (LIKELY(from->canonical == type->canonical) || is_error(node))
        return node;
    if (type_is_arithmetic(type) && type_is_arithmetic(from)) {
        if (p->lints)
            lint_conversion(p, purpose->position, node, type);
        if (node->kind == NODE_INTEGER && type_is_integer(type))
            check_constant_range(p, node, type, purpose->position);
    } else if (type->kind == TYPE_POINTER && from->kind == TYPE_POINTER) {
        if (UNLIKELY(p->dialect->plan9_extensions))
            node = point_at_embedded(p, node, type->base);
        check_pointer_assignment(p, node, type, purpose);
    } else if (type->kind == TYPE_POINTER && type_is_integer(from)) {
        if (!is_null_pointer_constant(node))
            report_assignment(p, WARNING_INT_CONVERSION, purpose, type, node,
                              "makes pointer from integer without a cast");
    } else if (type_is_integer(type) && from->kind == TYPE_POINTER) {
        if (type->kind != TYPE_BOOL)
            report_assignment(p, WARNING_INT_CONVERSION, purpose, type, node,
                              "makes integer from pointer without a cast");
    } else if (type->kind == TYPE_ERROR) {
        return new_error(p, node->position);
    } else if (type_is_record(type) && types_compatible(type, from)) {
        return node;
    } else if (type->kind == TYPE_VECTOR
                   ? !vectors_agree(type, from)
                   : !((type->kind == TYPE_NULLPTR || from->kind == TYPE_NULLPTR) &&
                       may_cast(node, type))) {
        bool is_transparent = purpose->kind == FOR_ARGUMENT && type->kind == TYPE_UNION &&
                              type->record->is_transparent;
        Node *member = is_transparent ? convert_to_transparent(p, node, type, purpose) : NULL;
        return member ? member
                      : error_node(p, purpose->position, "%s has incompatible types",
                                   describe(p, purpose, type, from));
    }
    return convert(p, node, type);
}

bool vectors_agree(const Type *a, const Type *b) {
    return a->kind == TYPE_VECTOR && b->kind == TYPE_VECTOR && a->length == b->length &&
           a->size == b->size && type_is_integer(a->base) == type_is_integer(b->base);
}
