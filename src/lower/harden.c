// What hardening needs to know of C: which locals are buffers, and how to fill one that has no
// initialiser.
#include "lower/lowering.h"

// As a pointer it leads nowhere, and as a size it is huge. gcc uses the same.
enum { PATTERN = 0xfe, USUAL_SMALLEST_TEXT_BUFFER = 8 };

StackProtector lower_stack_protector(const Lowering *l, const Function *function) {
    StackProtector chosen = l->dialect->hardening.stack_protector;
    const AttributeDetails *details = attribute_details(function->attributes);
    if (chosen == GUARDS_NONE || details->refuses_guard)
        return GUARDS_NONE;
    return details->wants_guard ? GUARDS_ALL : chosen == GUARDS_ON_REQUEST ? GUARDS_NONE : chosen;
}

IrBuffer lower_buffer_kind(const Lowering *l, const Type *type) {
    if (type->kind == TYPE_ARRAY) {
        unsigned smallest = l->dialect->hardening.smallest_text_buffer;
        const Type *element = type_deep_element(type);
        if (element->size == 1 && type->size >= (smallest ? smallest : USUAL_SMALLEST_TEXT_BUFFER))
            return IR_TEXT_BUFFER;
        IrBuffer inner = lower_buffer_kind(l, element);
        return MAX(inner, IR_BUFFER);
    }
    IrBuffer kind = IR_NO_BUFFER;
    for (uint32_t i = 0; type_is_record(type) && i < type->record->member_count; i++) {
        IrBuffer inner = lower_buffer_kind(l, type->record->members[i].type);
        kind = MAX(kind, inner);
    }
    return kind;
}

// Padding is always zero, so that copying the object out leaks nothing.
void lower_fill(Lowering *l, const Decl *decl, bool has_initializer) {
    const Type *type = decl->type;
    const AttributeDetails *details = attribute_details(decl->attributes);
    bool is_scalar = !is_aggregate(l, type);
    bool is_sized = !type_has_variable_size(type);
    if (details->is_uninitialized || details->assembler_name ||
        (has_initializer && (is_scalar || !is_sized)))
        return;
    bool is_zero =
        has_initializer || l->dialect->hardening.fill == FILL_ZERO || type->kind == TYPE_BOOL;
    if (is_scalar) {
        uint64_t bits = is_zero ? 0 : UINT64_MAX / UINT8_MAX * PATTERN;
        IrValue value = lower_wrap(l, ir_constant(&l->ir, lower_type(l, type), bits, bits), type);
        lower_store(l, lower_local(l, decl), type->unqualified, value);
        return;
    }
    IrValue address = lower_address(l, lower_local(l, decl));
    if (is_zero && is_sized)
        ir_zero(&l->ir, address, type->size);
    else
        lower_set_bytes(l, address, is_zero ? 0 : PATTERN, lower_size(l, type));
    if (!is_zero && is_sized)
        lower_clear_padding(l, address, type);
}
