// Where members lie, by the System V rules with gcc's packing or by Microsoft's, and finding them
// by name.
#include "c/declaration.h"

// The slot of `name` in a record's hash table, or the free one where it belongs.
static Member **slot_for(const Record *record, const Name *name) {
    uint32_t at = (uint32_t)((uintptr_t)name * UINT64_C(0x9e3779b97f4a7c15) >> 32);
    while (record->visible[at & record->visible_mask] &&
           record->visible[at & record->visible_mask]->name != name)
        at++;
    return &record->visible[at & record->visible_mask];
}

const Member *find_member(const Record *record, const Name *name) {
    return *slot_for(record, name);
}

static bool is_anonymous(const Member *member) {
    return !member->name && !member->is_bit_field;
}

Name *embedded_name(const Parser *p, const Member *member) {
    const Decl *name = member->type->typedef_name;
    return p->dialect->plan9_extensions && is_anonymous(member) && name ? name->name : NULL;
}

bool find_embedded(const Record *record, Type *type, uint64_t *offset) {
    for (const Member *member = record->members; member < record->members + record->member_count;
         member++) {
        if (is_anonymous(member) && (types_compatible(member->type, type) ||
                                     find_embedded(member->type->record, type, offset))) {
            *offset += member->offset;
            return true;
        }
    }
    return false;
}

static uint32_t count_visible(const Record *record) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < record->member_count; i++)
        count += is_anonymous(&record->members[i])
                     ? 1 + count_visible(record->members[i].type->record)
                     : 1;
    return count;
}

// Enters the members of `inner`, which lies in `record` as `outer` says, or is `record` itself.
static void enter_members(Parser *p, Record *record, const Record *inner, const Member *outer) {
    for (uint32_t i = 0; i < inner->member_count; i++) {
        Member *member = &inner->members[i];
        Member passing;
        if (outer) {
            member = member->name ? arena_copy(p->arena, member, sizeof *member)
                                  : memcpy(&passing, member, sizeof *member);
            member->offset += outer->offset;
            member->base = outer->base;
            member->type = type_qualify(&p->types, member->type, outer->type->qualifiers);
        }
        if (is_anonymous(member)) {
            enter_members(p, record, member->type->record, member);
            Name *name = embedded_name(p, member);
            if (name) {
                member = arena_copy(p->arena, member, sizeof *member);
                member->name = name;
            }
        }
        if (member->name) {
            Member **slot = slot_for(record, member->name);
            if (*slot)
                error_at(p, member->position, "duplicate member '%s'", member->name->text);
            *slot = member;
        }
    }
}

static void index_members(Parser *p, Record *record) {
    uint32_t capacity = 2;
    for (uint32_t count = count_visible(record); capacity < 2 * count;)
        capacity *= 2;
    record->visible = NEW_ARRAY(p->arena, Member *, capacity);
    record->visible_mask = capacity - 1;
    enter_members(p, record, record, NULL);
}

static Wide align_bits(Wide bits, uint32_t alignment) {
    Wide unit = (Wide)alignment * 8;
    return (bits + unit - 1) & ~(unit - 1);
}

// As in gcc, a bit-field that fills an aligned integer is laid out as one, whatever its type.
// Returns the size of that integer, or 0.
static uint32_t integer_filled(const Member *member, Wide bit) {
    unsigned width = member->is_bit_field ? member->bit_width : 0;
    return width >= 8 && is_power_of_two(width) && (uint64_t)bit % width == 0 ? width / 8 : 0;
}

Wide place_member(Member *member, Wide bit, bool is_packed, uint32_t packing) {
    const Type *type = member->type;
    uint32_t asked = member->alignment;
    if (member->is_bit_field && member->bit_width == 0) {
        member->alignment = MAX(type->alignment, asked);
        return align_bits(bit, member->alignment);
    }
    uint32_t filled = is_packed ? 0 : integer_filled(member, bit);
    uint32_t natural = MAX(type->alignment, filled);
    // Under #pragma pack a packed bit-field still aligns the whole.
    bool is_unaligned = is_packed && !(packing && member->is_bit_field);
    member->alignment = MAX(is_unaligned ? 1 : natural, asked);
    if (packing) {
        member->alignment = MIN(member->alignment, packing);
        asked = MIN(asked, packing);
    }
    if (!member->is_bit_field)
        return align_bits(bit, member->alignment);
    if (asked)
        bit = align_bits(bit, asked);
    // A bit-field may not span more units of its type's alignment than the type itself does.
    uint64_t unit = (uint64_t)MAX(type->alignment, 1) * 8;
    uint64_t spanned = ((uint64_t)bit % unit + member->bit_width + unit - 1) / unit;
    return !is_packed && !packing && !filled && spanned > type->size * 8 / unit
               ? align_bits(bit, type->alignment)
               : bit;
}

bool aligns_record(const Parser *p, const Member *member) {
    return member->name || !member->is_bit_field || p->dialect->machine->unnamed_bit_fields_align;
}

static void set_place(Member *member, Wide bit) {
    member->offset = (uint64_t)(bit / 8);
    member->bit_offset = (uint8_t)(bit % 8);
}

static void set_size(Parser *p, Type *type, Wide bits) {
    Wide size = align_bits(bits, type->alignment) / 8;
    if (size > INT64_MAX)
        error_at(p, type->record->position, "type %s is too large", quoted(p, type));
    type->size = size > INT64_MAX ? 0 : (uint64_t)size;
}

// Bit-fields take whole units of their type, and neighbours share one if their types are of one
// size. One of no width ends a unit, and elsewhere means nothing.
static void lay_out_microsoft_record(Parser *p, Type *type, uint32_t packing) {
    Record *record = type->record;
    bool is_union = type->kind == TYPE_UNION;
    Wide end = 0;           // in bits, of the last unit or member
    Wide next = 0;          // the first free bit in that unit
    uint64_t unit_size = 0; // zero if the last member was no bit-field
    for (Member *member = record->members; member < record->members + record->member_count;
         member++) {
        uint64_t size = member->type->size;
        unsigned width = member->is_bit_field ? member->bit_width : 0;
        bool is_empty = member->is_bit_field && width == 0;
        uint32_t asked = MAX(member->alignment, 1);
        uint32_t alignment = MAX(member->is_packed ? 1 : member->type->alignment, asked);
        if (is_empty && unit_size == 0)
            alignment = asked;
        member->alignment = packing ? MIN(alignment, packing) : alignment;
        // As in gcc, a packed bit-field aligns the whole only if it ends a unit.
        alignment = MAX(alignment, integer_filled(member, is_union ? 0 : unit_size ? next : end));
        uint32_t whole = is_empty && unit_size != 0 ? MAX(member->type->alignment, alignment)
                         : is_empty || (member->is_bit_field && member->is_packed) ? 1
                                                                                   : alignment;
        type->alignment = MAX(type->alignment, packing ? MIN(whole, packing) : whole);
        if (is_union) {
            end = MAX(end, member->is_bit_field ? width : (Wide)size * 8);
            continue;
        }
        bool continues = member->is_bit_field && size == unit_size;
        if (!continues || is_empty || next + width > end) {
            uint32_t step = continues ? MIN(asked, member->alignment) : member->alignment;
            // gcc judges what was asked for by the last bit in use, and not by the unit's end.
            if (unit_size != 0 && next == align_bits(next, step))
                step = continues || member->is_packed ? 1 : MIN(step, member->type->alignment);
            next = align_bits(end, step);
            end = next + (is_empty ? 0 : (Wide)size * 8);
        }
        set_place(member, next);
        next += width;
        unit_size = width != 0 ? size : 0;
    }
    set_size(p, type, end);
}

static void lay_out_fixed_record(Parser *p, Type *type, uint32_t packing) {
    Record *record = type->record;
    Wide end = 0; // in bits
    for (Member *member = record->members; member < record->members + record->member_count;
         member++) {
        Wide bit =
            place_member(member, type->kind == TYPE_UNION ? 0 : end, member->is_packed, packing);
        set_place(member, bit);
        end = MAX(end,
                  bit + (member->is_bit_field ? member->bit_width : (Wide)member->type->size * 8));
        if (aligns_record(p, member))
            type->alignment = MAX(type->alignment, member->alignment);
    }
    set_size(p, type, end);
}

void lay_out_record(Parser *p, Type *type, Attributes attributes, uint32_t packing) {
    Record *record = type->record;
    bool varies = false;
    for (uint32_t i = 0; i < record->member_count; i++) {
        record->members[i].is_packed |= (attributes.flags & ATTRIBUTE_PACKED) != 0;
        varies |= type_has_variable_size(record->members[i].type);
        type->parts = MAX(type->parts, 1 + record->members[i].type->parts);
    }
    type->alignment = MAX(attribute_details(attributes)->last_alignment, 1);
    LayoutChoice layout = attribute_details(attributes)->layout;
    bool is_microsoft = layout ? layout == LAYOUT_MICROSOFT : p->dialect->ms_bit_fields;
    if (UNLIKELY(varies && is_microsoft))
        error_at(p, record->position,
                 "Microsoft's layout is not supported with a member of variable size");
    if (UNLIKELY(varies))
        lay_out_variable_record(p, type, packing);
    else if (UNLIKELY(is_microsoft))
        lay_out_microsoft_record(p, type, packing);
    else
        lay_out_fixed_record(p, type, packing);
    index_members(p, record);
    type_complete_tagged(type);
}
