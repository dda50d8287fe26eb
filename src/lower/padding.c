// __builtin_clear_padding: zeroing the bits of an object that are no part of its value.
#include "lower/lowering.h"

// Unions let a small type have any number of parts.
enum { LARGEST_ELEMENT = 1 << 24, MOST_PARTS = 1 << 25 };

// Sets the bits of `mask` that hold the value of a `type` in some way. Counts the parts, and
// stops past MOST_PARTS.
static void mark_value(const Lowering *l, uint8_t *mask, const Type *type, uint64_t *parts) {
    if (++*parts > MOST_PARTS || type->size == 0)
        return;
    if (type_is_record(type)) {
        for (uint32_t i = 0; i < type->record->member_count; i++) {
            const Member *member = &type->record->members[i];
            if (!member->is_bit_field)
                mark_value(l, mask + member->offset, member->type, parts);
            for (unsigned bit = member->bit_offset;
                 member->name && bit < member->bit_offset + member->bit_width; bit++)
                mask[member->offset + bit / 8] |= 1U << bit % 8;
        }
    } else if (type->kind == TYPE_ARRAY || type->kind == TYPE_COMPLEX ||
               type->kind == TYPE_VECTOR) {
        for (uint64_t offset = 0; offset < type->size && *parts <= MOST_PARTS;
             offset += type->base->size)
            mark_value(l, mask + offset, type->base, parts);
    } else {
        memset(mask, UINT8_MAX, lower_type(l, type) == IR_F80 ? EXTENDED_FLOAT_BYTES : type->size);
    }
}

static void clear_element(Lowering *l, IrValue address, const uint8_t *mask, int32_t size) {
    for (int32_t offset = 0, end; offset < size; offset = MAX(end, offset + 1)) {
        for (end = offset; end < size && mask[end] == 0;)
            end++;
        if (end != offset) {
            ir_zero(&l->ir, lower_with(l, IR_ADD, address, offset), end - offset);
        } else if (mask[offset] != UINT8_MAX) {
            IrValue byte = ir_load(&l->ir, IR_I8, address, offset, false);
            ir_store(&l->ir, address, offset, lower_with(l, IR_AND, byte, mask[offset]), false);
        }
    }
}

void lower_clear_padding(Lowering *l, IrValue address, const Type *type) {
    const Type *element = type_deep_element(type);
    if (element->size > LARGEST_ELEMENT) {
        diag_error(l->diag, l->ir.position,
                   "'__builtin_clear_padding' is not supported on a struct or union of variable "
                   "size, or of more than 16 MiB");
        return;
    }
    uint8_t *mask = NEW_ARRAY(&l->scratch, uint8_t, element->size);
    uint64_t parts = 0;
    mark_value(l, mask, element, &parts);
    if (parts > MOST_PARTS) {
        diag_error(l->diag, l->ir.position,
                   "'__builtin_clear_padding' is not supported on a type of more than %d parts",
                   MOST_PARTS);
        return;
    }
    IrFunction *ir = &l->ir;
    IrValue end = ir_binary(ir, IR_ADD, address, lower_size(l, type));
    IrSlot cursor = ir_variable(ir, IR_POINTER);
    IrLabel top = ir_new_label(ir);
    IrLabel done = ir_new_label(ir);
    ir_set(ir, cursor, address);
    ir_begin_loop(ir);
    ir_place_label(ir, top);
    ir_branch(ir, ir_compare(ir, IR_EQ, ir_get(ir, cursor), end), true, done);
    clear_element(l, ir_get(ir, cursor), mask, (int32_t)element->size);
    ir_set(ir, cursor, lower_with(l, IR_ADD, ir_get(ir, cursor), (int64_t)element->size));
    ir_jump(ir, top);
    ir_end_loop(ir);
    ir_place_label(ir, done);
}
