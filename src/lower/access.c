// What the types on the way to an lvalue let the optimiser assume (C17 6.5p7), as the tags of
// ir/access.h. Where gcc lets more through than the standard does, so do these.
#include "ir/access.h"
#include "lower/lowering.h"

enum {
    NAMED_SCALAR = ACCESS_RECORDS - 1, // stands for a record: the scalar is a variable by itself
    BIT_FIELDS = ACCESS_MEMBERS - 1,   // stands for a member: neighbours share their bytes
    MOST_PARTS = 48,                   // that are looked at in an aggregate
};

static uint32_t hash_name(const Name *name) {
    return name ? hash_bytes(name_str(name)) : 0;
}

// The same for a struct that is incomplete, and for one that is compatible.
static uint32_t record_number(const Type *type) {
    const Record *record = type->record;
    uint32_t hash = hash_name(record->tag);
    if (!record->tag && record->member_count != 0)
        hash = hash_name(record->members[0].name) + 61 * record->member_count + type->size;
    return 1 + hash % (NAMED_SCALAR - 1);
}

static bool may_alias(const Type *type) {
    return type->kind == TYPE_VECTOR || (type->kind != TYPE_FUNCTION && type->may_alias) ||
           (type_is_tagged(type) && type->record->may_alias);
}

static uint32_t arithmetic_kind(const Type *type) {
    if (type->kind == TYPE_BOOL)
        return ACCESS_BOOL;
    if (type_is_floating(type))
        return type->size == 4 ? ACCESS_FLOAT : type->size == 8 ? ACCESS_DOUBLE : ACCESS_OTHER;
    if (!type_is_integer(type) || type->size == 1)
        return ACCESS_ANY;
    return type->size <= 8 ? ACCESS_SHORT + __builtin_ctzll(type->size) - 1 : ACCESS_OTHER;
}

static uint32_t kind_of(const Type *type) {
    if (type->kind != TYPE_POINTER)
        return arithmetic_kind(type);
    uint32_t hash = 0;
    for (; type->kind == TYPE_POINTER || type->kind == TYPE_ARRAY || type->kind == TYPE_VECTOR;
         type = type->base)
        hash += type->kind == TYPE_POINTER ? ACCESS_POINTER : 0;
    if (type->kind == TYPE_VOID || type->kind == TYPE_ENUM)
        return ACCESS_POINTER;
    hash += type_is_record(type) ? record_number(type) : arithmetic_kind(type);
    return ACCESS_POINTER + 1 + hash % (ACCESS_KINDS - ACCESS_POINTER - 1);
}

// Adds the bits for all that a type is made of. Returns false if it may hold anything.
static bool gather_parts(const Type *type, uint32_t *bits, int *budget) {
    while (type->kind == TYPE_ARRAY && !may_alias(type))
        type = type->base;
    if (--*budget < 0 || may_alias(type))
        return false;
    if (!type_is_record(type)) {
        *bits |= access_kind_bit(kind_of(type));
        return kind_of(type) != ACCESS_ANY;
    }
    *bits |= access_record_bit(record_number(type));
    for (uint32_t i = 0; i < type->record->member_count; i++)
        if (!gather_parts(type->record->members[i].type, bits, budget))
            return false;
    return true;
}

static uint32_t aggregate_tag(const Type *type) {
    uint32_t bits = ACCESS_AGGREGATE;
    int budget = MOST_PARTS;
    return type->kind == TYPE_STRUCT && type->record->member_count > 1 &&
                   gather_parts(type, &bits, &budget)
               ? bits
               : 0;
}

static bool holds_only_scalars(const Type *type) {
    for (uint32_t i = 0; i < type->record->member_count; i++) {
        const Type *member = type->record->members[i].type;
        if (!type_is_scalar(member) || may_alias(member))
            return false;
    }
    return type->record->member_count <= MOST_PARTS;
}

// What has been learnt on the way out from the scalar.
typedef struct {
    uint32_t kind;
    uint32_t record;
    uint32_t member;
    bool is_indexed;
    bool is_in_union;
} Trail;

// The member that `type` itself declares for `member`, which may be one of an anonymous member's.
static const Member *own_member(const Type *type, const Member *member, uint64_t offset) {
    const Member *members = type->record->members;
    uint32_t count = type->record->member_count;
    if ((uintptr_t)member - (uintptr_t)members < count * sizeof *members)
        return member;
    for (const Member *own = members; own < members + count; own++)
        if (type_is_record(own->type) && !own->name ? offset - own->offset < own->type->size
                                                    : own->name == member->name)
            return own;
    return NULL;
}

// Steps out of a member into its struct or union. Returns false if the access may touch anything.
static bool leave_member(Trail *trail, const Type *type, const Member *member, uint64_t offset) {
    if (may_alias(type))
        return false;
    if (type->kind == TYPE_UNION) {
        *trail = (Trail){.is_in_union = true};
        return holds_only_scalars(type);
    }
    const Member *own = own_member(type, member, offset);
    if (!own || (own->name != member->name &&
                 !leave_member(trail, own->type, member, offset - own->offset)))
        return false;
    uint32_t index = own - type->record->members;
    if (trail->record != 0 || type->record->member_count == 1)
        return true;
    // Characters at the end of a struct are often room for something else.
    if (trail->kind == ACCESS_ANY && trail->is_indexed && index + 1 == type->record->member_count)
        return false;
    if (own->is_bit_field)
        trail->kind = ACCESS_ANY;
    else if (type_is_character(own->type))
        trail->kind = ACCESS_BOOL;
    trail->record = record_number(type);
    trail->member = own->is_bit_field ? BIT_FIELDS : index;
    return true;
}

// The object whose address a pointer is, or NULL. `*is_exact` says that the pointer is followed as
// a subscript of that array, or has the object's own type.
static const Node *object_behind(const Node *dereference, bool *is_exact) {
    const Node *pointer = node_left(dereference);
    bool is_subscript = dereference->last != NO_POSITION;
    unsigned steps = 0;
    *is_exact = true;
    for (; pointer->kind != NODE_ADDRESS; pointer = node_left(pointer), steps++)
        if (pointer->kind == NODE_CONVERT && node_left(pointer)->type->kind == TYPE_POINTER)
            *is_exact = false;
        else if (pointer->kind != NODE_POINTER_ADD && pointer->kind != NODE_POINTER_SUBTRACT)
            return NULL;
    *is_exact &= is_subscript ? pointer->flags & NODE_IMPLICIT && steps <= 1
                              : !(pointer->flags & NODE_IMPLICIT) && steps == 0;
    return node_left(pointer);
}

static uint32_t tag_of(const Node *node) {
    const Type *type = node->type;
    Trail trail = {.kind = kind_of(type)};
    if (node->kind == NODE_GLOBAL && trail.kind != ACCESS_ANY)
        trail.record = NAMED_SCALAR;
    // Past a cast or pointer arithmetic, only a union still counts.
    for (bool is_exact = true; node;) {
        if (may_alias(node->type))
            return 0;
        if (node->kind == NODE_MEMBER) {
            const Member *member = node_member(node);
            node = node_left(node);
            Trail outer = is_exact ? trail : (Trail){.record = 1};
            if (!leave_member(&outer, node->type, member, member->offset) ||
                (!is_exact && outer.is_in_union))
                return 0;
            trail = is_exact ? outer : trail;
        } else if (node->kind == NODE_DEREFERENCE) {
            bool is_step_exact;
            node = object_behind(node, &is_step_exact);
            is_exact &= is_step_exact;
            trail.is_indexed = true;
        } else if (node->kind == NODE_GLOBAL || node->kind == NODE_LOCAL) {
            break;
        } else {
            return 0;
        }
    }
    if (type_is_scalar(type) || (type->kind == TYPE_UNION && holds_only_scalars(type)))
        return access_tag(trail.kind, trail.record, trail.member);
    return aggregate_tag(type);
}

static bool has_strict_aliasing(const Lowering *l) {
    return l->dialect->optimization.strict_aliasing && !(l->restraints & RESTRAIN_ALIASING);
}

void lower_tag_variable(Lowering *l, const Type *type, IrSlot slot) {
    if (has_strict_aliasing(l) && !may_alias(type) && kind_of(type) != ACCESS_ANY)
        l->ir.slots.items[slot].access = access_tag(kind_of(type), NAMED_SCALAR, 0);
}

void lower_tag_initial_copy(Lowering *l, IrValue first, const Node *source) {
    if (has_strict_aliasing(l) && source->type->kind == TYPE_STRUCT)
        ir_tag_accesses(&l->ir, first, tag_of(source));
}

// Makes the optimiser take the memory at `address` as read and written here.
static void expose(Lowering *l, IrValue address) {
    static const Str memory = {"memory", sizeof "memory" - 1};
    IrAsmOperand *operand = NEW(&l->scratch, IrAsmOperand);
    *operand = (IrAsmOperand){.constraint = STR("r"), .type = IR_POINTER, .value = address};
    ir_asm(&l->ir, &(IrAsm){STR(""), .operands = operand, .operand_count = 1, .clobbers = &memory,
                            .clobber_count = 1});
}

// A copy cannot be marked volatile, so it is hemmed in.
static bool is_volatile_aggregate(const Lowering *l, const Type *type) {
    return (type->qualifiers & (QUALIFIER_VOLATILE | QUALIFIER_ATOMIC)) == QUALIFIER_VOLATILE &&
           is_aggregate(l, type) && !type_has_variable_size(type);
}

IrValue lower_tagged_load(Lowering *l, const Node *node, Lvalue lvalue) {
    IrValue first = l->ir.instructions.count;
    IrValue value = lower_load(l, lvalue, node->type);
    if (is_volatile_aggregate(l, node->type)) {
        expose(l, value);
        value = lower_copy(l, node->type->unqualified, value);
        expose(l, value);
    } else if (has_strict_aliasing(l) && !is_aggregate(l, node->type) && !lvalue.is_variable) {
        ir_tag_accesses(&l->ir, first, tag_of(node));
    }
    return value;
}

void lower_tagged_store(Lowering *l, const Node *assignment, Lvalue lvalue, IrValue value) {
    const Node *target = node_left(assignment);
    const Type *type = target->type;
    if (is_volatile_aggregate(l, type)) {
        expose(l, lower_address(l, lvalue));
        lower_store(l, lvalue, type, value);
        expose(l, lower_address(l, lvalue));
        return;
    }
    IrValue first = l->ir.instructions.count;
    lower_store(l, lvalue, type, value);
    if (!has_strict_aliasing(l) || lvalue.is_variable || type->qualifiers & QUALIFIER_ATOMIC)
        return;
    uint32_t tag = tag_of(target);
    // A copy's tag is that of its source too.
    if (is_aggregate(l, type))
        tag = access_merge(tag, tag_of(node_right(assignment)));
    ir_tag_accesses(&l->ir, first, tag);
}
