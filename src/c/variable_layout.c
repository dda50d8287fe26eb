// GNU C's structs and unions with members of variable size. What follows such a member lies at a
// constant offset from a base, a hidden local that is set where the type is defined.
#include "c/declaration.h"

static Node *size_constant(Parser *p, Position at, uint64_t value) {
    return new_integer(p, at, p->types.size, value);
}

static Decl *kept(Parser *p, Position at, Node *value) {
    Decl *variable = new_local(p, p->arena, NULL, p->types.size, at);
    add_array_size(p, build_assignment(p, at, local_node(p, variable, at), value));
    return variable;
}

Node *build_offset(Parser *p, Position at, Decl *base, uint64_t offset) {
    Node *constant = size_constant(p, at, offset);
    return base ? build_binary(p, NODE_ADD, at, local_node(p, base, at), constant) : constant;
}

// The first multiple of `alignment` that is no less than `base` and `bits` together.
static Decl *rounded_up(Parser *p, Position at, Decl *base, Wide bits, uint64_t alignment) {
    Node *last = build_offset(p, at, base, (uint64_t)((bits + 7) / 8) + alignment - 1);
    last->flags |= NODE_PARENTHESIZED; // there is no source here for -Wparentheses to doubt
    return kept(p, at, build_binary(p, NODE_AND, at, last, size_constant(p, at, -alignment)));
}

static Decl *larger(Parser *p, Position at, Decl *size, Type *type) {
    Node *is_less =
        build_binary(p, NODE_LESS, at, build_offset(p, at, size, 0), build_size(p, at, type));
    return kept(
        p, at,
        build_conditional(p, at, is_less, build_size(p, at, type), build_offset(p, at, size, 0)));
}

// The alignment that the base must have for a member's place to be a constant from it.
static uint32_t alignment_needed(Member member, uint32_t packing) {
    place_member(&member, 0, member.is_packed, packing);
    return member.alignment;
}

static uint32_t alignment_of_size(const Type *type) {
    type = type_deep_element(type);
    return type_has_variable_size(type) ? 1 : (uint32_t)(type->size & -type->size) | !type->size;
}

void lay_out_variable_record(Parser *p, Type *type, uint32_t packing) {
    Record *record = type->record;
    Position at = record->position;
    Decl *base = NULL;
    Wide end = 0; // in bits, from the base
    uint64_t base_alignment = UINT32_MAX + UINT64_C(1);
    for (Member *member = record->members; member < record->members + record->member_count;
         member++) {
        uint32_t needed = alignment_needed(*member, packing);
        if (needed > base_alignment) {
            if (member->is_bit_field && member->bit_width != 0)
                error_at(p, member->position,
                         "a bit-field after a less aligned member of variable size is not "
                         "supported");
            base = rounded_up(p, at, base, end, needed);
            base_alignment = needed;
            end = 0;
        }
        Wide bit = place_member(member, end, member->is_packed, packing);
        member->offset = (uint64_t)(bit / 8);
        member->bit_offset = (uint8_t)(bit % 8);
        if (aligns_record(p, member))
            type->alignment = MAX(type->alignment, member->alignment);
        if (type->kind == TYPE_UNION) {
            base = larger(p, at, base, member->type);
            continue;
        }
        member->base = base;
        end = bit + (member->is_bit_field ? member->bit_width : (Wide)member->type->size * 8);
        if (type_has_variable_size(member->type)) {
            base = kept(p, at,
                        build_binary(p, NODE_ADD, at, build_offset(p, at, base, member->offset),
                                     build_size(p, at, member->type)));
            base_alignment |= member->offset | alignment_of_size(member->type);
            base_alignment &= -base_alignment;
            end = 0;
        }
    }
    type->size_variable = rounded_up(p, at, base, end, type->alignment);
    type->size = UINT64_MAX;
    type->is_variably_modified = true;
}

Node *build_displaced_record(Parser *p, Position at, Node *record, Decl *base) {
    Type *pointer = type_pointer_to(&p->types, record->type);
    Type *bytes = type_pointer_to(&p->types, basic_type(p, TYPE_CHAR));
    Node *address = convert(p, new_linked(p, NODE_ADDRESS, at, pointer, record, NULL), bytes);
    address = new_linked(p, NODE_POINTER_ADD, at, bytes, address, local_node(p, base, at));
    mark_address_taken(record);
    return new_linked(p, NODE_DEREFERENCE, at, record->type, convert(p, address, pointer), NULL);
}
