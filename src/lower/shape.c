// C's types as the IR sees them: a scalar's IR type, and an aggregate's shape for passing it.
#include "lower/lowering.h"

const uint8_t ir_type_of_kind[TYPE_KIND_COUNT] = {
    [TYPE_BOOL] = IR_I8,
    [TYPE_CHAR] = IR_I8,
    [TYPE_SIGNED_CHAR] = IR_I8,
    [TYPE_UNSIGNED_CHAR] = IR_I8,
    [TYPE_SHORT] = IR_I16,
    [TYPE_UNSIGNED_SHORT] = IR_I16,
    [TYPE_INT] = IR_I32,
    [TYPE_UNSIGNED_INT] = IR_I32,
    [TYPE_LONG] = IR_I64,
    [TYPE_UNSIGNED_LONG] = IR_I64,
    [TYPE_LONG_LONG] = IR_I64,
    [TYPE_UNSIGNED_LONG_LONG] = IR_I64,
    [TYPE_INT128] = IR_I128,
    [TYPE_UNSIGNED_INT128] = IR_I128,
    [TYPE_BIT_INT] = IR_TYPE_VARIES,
    [TYPE_ENUM] = IR_TYPE_VARIES,
    [TYPE_FP16] = IR_F16,
    [TYPE_FLOAT16] = IR_F16,
    [TYPE_FLOAT] = IR_F32,
    [TYPE_FLOAT32] = IR_F32,
    [TYPE_FLOAT32X] = IR_F64,
    [TYPE_DOUBLE] = IR_F64,
    [TYPE_FLOAT64] = IR_F64,
    [TYPE_FLOAT64X] = IR_TYPE_VARIES,
    [TYPE_LONG_DOUBLE] = IR_TYPE_VARIES,
    [TYPE_FLOAT128] = IR_F128,
    [TYPE_POINTER] = IR_POINTER,
    [TYPE_NULLPTR] = IR_POINTER,
    [TYPE_VECTOR] = IR_TYPE_VARIES,
};

static bool is_one_float(const Type *vector) {
    return vector->size == vector->base->size && !type_is_integer(vector->base);
}

IrType lower_varying_type(const Lowering *l, const Type *type) {
    if (type_is_integer(type))
        return is_power_of_two(type->size) ? ir_sized_integer(type->size) : IR_I32;
    if (type->kind != TYPE_VECTOR)
        return type->format == FLOAT_EXTENDED80 ? IR_F80 : IR_F128;
    if (type->size == 8 && l->dialect->machine->has_half_vectors)
        return IR_F64;
    if ((type->size != 16 && !(type->size == 32 && l->has_wide_vectors)) || is_one_float(type))
        return IR_VOID;
    IrType element = lower_type(l, type->base);
    IrType narrow = element == IR_F32   ? IR_F32X4
                    : element == IR_F64 ? IR_F64X2
                                        : IR_I8X16 + __builtin_ctzll(MIN(type->base->size, 8));
    return type->size == 16 ? narrow : narrow + (IR_I8X32 - IR_I8X16);
}

typedef struct {
    Lowering *lowering;
    Vector(IrLeaf) leaves;
    uint32_t types_at[IR_SHAPE_MAX_DESCRIBED]; // a bit for each, so that unions list a leaf once
    bool has_odd_vector;                       // one that no leaf describes
    bool is_repeat;                            // for the leaves that are added next
} Outline;

static void add_leaf(Outline *outline, uint64_t offset, IrType type) {
    if (outline->types_at[offset] & 1U << type)
        return;
    outline->types_at[offset] |= 1U << type;
    PUSH(outline->lowering->arena, &outline->leaves, (IrLeaf){offset, type, outline->is_repeat});
}

// The like floats or short vectors that fill a type.
typedef struct {
    bool is_mixed; // it has something else too, or padding
    bool is_of_vectors;
    uint8_t type; // IR_VOID if it is empty
} Row;

// A shape, with what an enclosing one needs to know of it.
typedef struct {
    IrShape shape;
    const Type *type;
    bool has_odd_vector;
    Row row;
} KnownShape;

static void add_part(Outline *outline, uint64_t offset, const Type *type) {
    if (type->size == 0 || !type->is_complete)
        return;
    if (!is_aggregate(outline->lowering, type)) {
        add_leaf(outline, offset, lower_type(outline->lowering, type));
        return;
    }
    const KnownShape *part = (const KnownShape *)lower_shape(outline->lowering, type);
    outline->has_odd_vector |= part->has_odd_vector;
    bool is_repeat = outline->is_repeat;
    for (uint32_t i = 0; i < part->shape.leaf_count; i++) {
        outline->is_repeat = is_repeat || part->shape.leaves[i].is_repeat;
        add_leaf(outline, offset + part->shape.leaves[i].offset, part->shape.leaves[i].type);
    }
    outline->is_repeat = is_repeat;
}

// gcc takes such a bit-field for a plain integer, which an enclosing structure may misalign.
static bool fills_an_integer(const Member *member) {
    unsigned size = member->bit_width / 8;
    return member->bit_width % 8 == 0 && is_power_of_two(size) && member->bit_offset == 0 &&
           member->offset % size == 0 && !member->is_packed;
}

static IrType integer_that_holds(unsigned bits) {
    IrType type = IR_I8;
    while (8 * ir_types[type].size < bits)
        type++;
    return type;
}

static void add_members(Outline *outline, const Record *record, bool is_union) {
    for (uint32_t i = 0; i < record->member_count; i++) {
        const Member *member = &record->members[i];
        if (!member->is_bit_field)
            add_part(outline, member->offset, member->type);
        else if (is_union)
            add_leaf(outline, 0, integer_that_holds(member->bit_width));
        else if (fills_an_integer(member))
            add_leaf(outline, member->offset, ir_sized_integer(member->bit_width / 8));
        else if (member->bit_width != 0)
            for (unsigned byte = 0; 8 * byte < member->bit_offset + member->bit_width; byte++)
                add_leaf(outline, member->offset + byte, IR_I8);
    }
}

static void add_contents(Outline *outline, const Type *type) {
    if (type_is_record(type))
        add_members(outline, type->record, type->kind == TYPE_UNION && type->size != 0);
    else if (type->kind == TYPE_VECTOR && type->size == 32)
        add_leaf(outline, 0, IR_I8X32);
    else if (type->kind == TYPE_VECTOR && (type->size > 8 || is_one_float(type)))
        outline->has_odd_vector = true;
    else if (type->kind == TYPE_VECTOR && type->size == 8)
        add_leaf(outline, 0, IR_F64);
    else if (type->kind == TYPE_VECTOR && type_is_integer(type->base))
        add_leaf(outline, 0, ir_sized_integer(type->size));
    else
        for (uint64_t offset = 0; offset < type->size; offset += type->base->size) {
            outline->is_repeat = offset != 0;
            add_part(outline, offset, type->base);
        }
}

static bool is_empty_part(Lowering *l, const Type *type) {
    return type->is_complete && is_aggregate(l, type) && lower_shape(l, type)->is_empty;
}

static bool is_empty(Lowering *l, const Type *type) {
    if (!type_is_record(type))
        return type->size == 0 || is_empty_part(l, type->base);
    for (uint32_t i = 0; i < type->record->member_count; i++) {
        const Member *member = &type->record->members[i];
        if (member->is_bit_field ? member->name != NULL : !is_empty_part(l, member->type))
            return false;
    }
    return true;
}

static Row row_of(Lowering *l, const Type *type) {
    if (!type->is_complete)
        return (Row){.is_mixed = true};
    if (is_aggregate(l, type))
        return ((const KnownShape *)lower_shape(l, type))->row;
    IrType scalar = lower_type(l, type);
    return (Row){ir_is_integer(scalar) || type->size > 16, type->kind == TYPE_VECTOR, scalar};
}

static bool can_extend(Row row, Row more) {
    return !more.is_mixed && (row.type == IR_VOID || more.type == IR_VOID ||
                              (row.is_of_vectors == more.is_of_vectors &&
                               ir_types[row.type].size == ir_types[more.type].size));
}

// As in gcc, an array of no elements spoils a row, and so does a bit-field of no width in a union.
static Row find_row(Lowering *l, const Type *type) {
    const Row mixed = {.is_mixed = true};
    if (type->size > IR_SHAPE_MAX_DESCRIBED)
        return mixed;
    if (type->kind == TYPE_VECTOR)
        return (Row){type->size != 8 && type->size != 16, true,
                     type->size == 8 ? IR_F64 : IR_I64X2};
    if (!type_is_record(type))
        return type->kind == TYPE_ARRAY && type->length == 0 ? mixed : row_of(l, type->base);
    Row row = {0};
    uint64_t filled = 0;
    for (uint32_t i = 0; i < type->record->member_count; i++) {
        const Member *member = &type->record->members[i];
        if (member->is_bit_field && member->bit_width == 0 && type->kind != TYPE_UNION)
            continue;
        Row more = row_of(l, member->type);
        if (!can_extend(row, more))
            return mixed;
        row = row.type == IR_VOID ? more : row;
        filled = MAX(filled, member->type->size + (type->kind == TYPE_UNION ? 0 : filled));
    }
    return filled == type->size ? row : mixed;
}

static uint32_t natural_alignment(const Type *type) {
    if (!type_is_record(type))
        return type->alignment;
    uint32_t alignment = 1;
    for (uint32_t i = 0; i < type->record->member_count; i++)
        alignment = MAX(alignment, type->record->members[i].alignment);
    return alignment;
}

const IrShape *lower_shape(Lowering *l, const Type *type) {
    if (type_has_variable_size(type)) {
        static const IrShape nothing = {.alignment = 1, .natural_alignment = 1, .is_empty = true};
        diag_error(l->diag, l->ir.position,
                   "returning a struct or union of variable size is not supported");
        return &nothing;
    }
    type = type->canonical;
    KnownShape *known = map_get(&l->shapes, BYTES_OF(type));
    if (known)
        return &known->shape;
    Outline outline = {.lowering = l};
    if (type->size <= IR_SHAPE_MAX_DESCRIBED)
        add_contents(&outline, type);
    known = NEW(l->arena, KnownShape);
    *known = (KnownShape){{type->size, type->alignment, type->kind == TYPE_COMPLEX,
                           is_empty(l, type), outline.has_odd_vector ? 0 : outline.leaves.count,
                           outline.leaves.items, .natural_alignment = natural_alignment(type)},
                          type,
                          outline.has_odd_vector,
                          find_row(l, type)};
    if (!known->row.is_mixed && known->row.type != IR_VOID) {
        known->shape.uniform_type = known->row.type;
        known->shape.uniform_count = type->size / ir_types[known->row.type].size;
    }
    map_entry(&l->shapes, BYTES_OF(known->type))->value = known;
    return &known->shape;
}
