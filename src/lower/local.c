// Automatic storage: locals, temporaries and compound literals, and their initialisers.
#include "lower/sanitize/hooks.h"

// A slot in a scope that encloses the current one. The small scopes around `?:` and `&&` end before
// the objects that their operands make.
static IrSlot slot_in(Lowering *l, uint32_t scope, IrType type, uint64_t size, uint32_t alignment) {
    if (UNLIKELY(size == UINT64_MAX)) {
        diag_error(l->diag, l->ir.position,
                   "a temporary copy of a struct or union of variable size is not supported");
        size = 0;
    }
    uint32_t current = l->ir.scope;
    l->ir.scope = scope;
    IrSlot slot = type == IR_VOID ? ir_block(&l->ir, size, alignment) : ir_variable(&l->ir, type);
    l->ir.scope = current;
    return slot;
}

IrSlot lower_slot(Lowering *l, const Type *type, uint32_t scope) {
    return slot_in(l, scope, lower_type(l, type), type->size, type->alignment);
}

IrSlot lower_lasting_pointer(Lowering *l) {
    return slot_in(l, 0, IR_POINTER, 0, 0);
}

Lvalue lower_slot_object(Lowering *l, const Type *type, IrSlot slot) {
    return is_aggregate(l, type) ? lvalue_at(ir_slot_address(&l->ir, slot))
                                 : (Lvalue){.base = slot, .is_variable = true};
}

IrValue lower_temporary(Lowering *l, const Type *type) {
    return ir_slot_address(&l->ir,
                           slot_in(l, l->block_scope, IR_VOID, type->size, type->alignment));
}

IrValue lower_copy(Lowering *l, const Type *type, IrValue value) {
    IrValue address = lower_temporary(l, type);
    lower_write(l, address, type, value);
    return address;
}

IrValue lower_in_memory(Lowering *l, const Type *type, IrValue value) {
    return lower_type(l, type) == IR_VOID ? value : lower_copy(l, type, value);
}

static uint32_t declared_alignment(const Decl *decl) {
    return MAX(type_object_alignment(decl->type), attribute_details(decl->attributes)->alignment);
}

static uint32_t alignment_of_local(const Lowering *l, const Decl *decl) {
    uint32_t alignment = declared_alignment(decl);
    // Some ABIs promise this of arrays, and vector code relies on it.
    uint32_t largest = l->dialect->machine->largest_alignment;
    if (decl->type->kind == TYPE_ARRAY && decl->type->size >= largest)
        return MAX(alignment, largest);
    return alignment;
}

static LocalKind kind_of_local(const Type *type, IrType slot_type) {
    bool is_plain = !(type->qualifiers & (QUALIFIER_VOLATILE | QUALIFIER_ATOMIC));
    return slot_type != IR_VOID && is_plain ? LOCAL_VARIABLE : LOCAL_MEMORY;
}

void lower_allocate(Lowering *l, const Decl *decl, uint32_t scope) {
    const Type *type = decl->type;
    Local *local = &l->locals[decl->index];
    if (UNLIKELY(type_has_variable_size(type))) {
        *local = (Local){.slot = slot_in(l, scope, IR_POINTER, 0, 0), .kind = LOCAL_INDIRECT};
        return;
    }
    uint32_t alignment = alignment_of_local(l, decl);
    if (UNLIKELY(l->guarded) && sanitize_allocate(l, decl, scope, alignment))
        return;
    // A variable is aligned to no more than 16 bytes, which shows only if its address is taken.
    IrType scalar = alignment > (decl->is_address_taken ? MIN(type->size, 16) : type->size)
                        ? IR_VOID
                        : lower_type(l, type);
    *local = (Local){.slot = slot_in(l, scope, scalar, type->size, alignment),
                     .kind = kind_of_local(type, scalar)};
    if (UNLIKELY(decl->is_address_taken))
        lower_tag_variable(l, type, local->slot);
    if (UNLIKELY(l->checks & SANITIZE_BOOL) && type->kind == TYPE_BOOL && decl->is_address_taken)
        local->kind = LOCAL_MEMORY; // so that reading it is checked
    if (UNLIKELY(l->ir.stack_protector != GUARDS_NONE))
        l->ir.slots.items[local->slot].buffer = lower_buffer_kind(l, type);
}

void lower_parameter(Lowering *l, const Decl *decl, IrSlot slot) {
    const Type *type = decl->type;
    Local *local = &l->locals[decl->index];
    *local = (Local){.slot = slot, .kind = kind_of_local(type, lower_type(l, type))};
    if (UNLIKELY(decl->is_address_taken))
        lower_tag_variable(l, type, slot);
    // What comes in a register of 32 bytes is stored with no more alignment than a variable has.
    bool may_be_wide = l->has_wide_vectors && type->size == 32;
    uint32_t alignment = MIN(l->ir.slots.items[slot].alignment, may_be_wide ? 16 : UINT32_MAX);
    if (LIKELY(declared_alignment(decl) <= alignment && type->kind != TYPE_BIT_INT) ||
        (may_be_wide && local->kind == LOCAL_VARIABLE && !decl->is_address_taken))
        return;
    IrValue value = lower_read(l, ir_slot_address(&l->ir, slot), type);
    lower_allocate(l, decl, l->ir.scope);
    lower_store(l, lower_local(l, decl), type, value);
}

Lvalue lower_local(Lowering *l, const Decl *decl) {
    const Local *local = &l->locals[decl->index];
    // The front end's own temporaries have no declaration.
    if (UNLIKELY(local->kind == LOCAL_UNSEEN))
        lower_allocate(l, decl, l->activation->scope);
    if (local->kind <= LOCAL_CONSTANT)
        return (Lvalue){.base = local->slot, .is_variable = true};
    if (UNLIKELY(local->kind == LOCAL_VALUE))
        return lvalue_at(lower_copy(l, decl->type, local->constant));
    if (local->kind == LOCAL_MEMORY)
        return lvalue_at(ir_slot_address(&l->ir, local->slot));
    return lvalue_at(ir_get(&l->ir, local->slot));
}

static void zero_part(Lowering *l, Lvalue part, uint64_t size) {
    if (size != 0)
        ir_zero(&l->ir, lower_address(l, part), size);
}

static void copy_string(Lowering *l, Lvalue part, const InitializerStep *step) {
    uint64_t size = MIN(step->type->size, step->value->type->size);
    if (size != 0)
        ir_copy(&l->ir, lower_address(l, part), lower_value(l, step->value), size);
    zero_part(l, lower_part(l, part, (int64_t)size), step->type->size - size);
}

static Lvalue part_for_step(Lowering *l, const Decl *decl, const InitializerStep *step,
                            uint64_t offset) {
    Lvalue whole = lower_local(l, decl);
    if (whole.is_variable && lower_type(l, step->type) == lower_type(l, decl->type))
        return whole;
    Lvalue part = lower_part(l, whole, (int64_t)offset);
    if (step->bit_field) {
        part.bit_offset = step->bit_field->bit_offset;
        part.bit_width = step->bit_field->bit_width;
    }
    return part;
}

static void take_step(Lowering *l, const Decl *decl, const InitializerStep *step) {
    const Type *type = step->type->unqualified;
    if (UNLIKELY(step->type->qualifiers == QUALIFIER_VOLATILE))
        type = step->type;
    IrValue value;
    if (!step->value && step->is_copy) {
        value = lower_load(l, part_for_step(l, decl, step, step->source), type);
    } else if (!step->value && !is_aggregate(l, type)) {
        value = lower_zero(l, lower_type(l, type));
    } else if (!step->value) {
        zero_part(l, part_for_step(l, decl, step, step->offset), type->size);
        return;
    } else if (type->kind == TYPE_ARRAY) {
        copy_string(l, part_for_step(l, decl, step, step->offset), step);
        return;
    } else if (step->value->kind == NODE_CALL && is_aggregate(l, type) && !decl->is_address_taken &&
               type->size == decl->type->size && type->alignment <= decl->type->alignment) {
        lower_call(l, step->value, lower_address(l, lower_local(l, decl)));
        return;
    } else {
        value = lower_value(l, step->value);
    }
    IrValue first = l->ir.instructions.count;
    lower_store(l, part_for_step(l, decl, step, step->offset), type, value);
    if (UNLIKELY(l->optimizes) && step->value && type->canonical == decl->type->canonical)
        lower_tag_initial_copy(l, first, step->value);
}

static void initialize(Lowering *l, const Decl *decl, const Initializer *initializer) {
    if (initializer->zero_first)
        zero_part(l, lower_local(l, decl), decl->type->size);
    for (uint32_t i = 0; i < initializer->count; i++)
        take_step(l, decl, &initializer->steps[i]);
}

void lower_set_bytes(Lowering *l, IrValue address, uint8_t byte, IrValue size) {
    IrPassed arguments[] = {{.value = address, .type = IR_POINTER},
                            {.value = ir_integer(&l->ir, IR_I32, byte), .type = IR_I32},
                            {.value = size, .type = IR_I64}};
    lower_runtime_call(l, "memset", (IrPassed){0}, arguments, COUNT_OF(arguments));
}

IrValue lower_alloca(Lowering *l, IrValue size, uint32_t alignment) {
    return l->guarded ? sanitize_alloca(l, size, alignment) : ir_alloca(&l->ir, size, alignment);
}

static void declare_variable_array(Lowering *l, const Decl *decl, bool is_zeroed) {
    IrValue size = lower_size(l, decl->type);
    IrValue address = lower_alloca(l, size, alignment_of_local(l, decl));
    ir_set(&l->ir, l->locals[decl->index].slot, address);
    if (is_zeroed)
        lower_set_bytes(l, address, 0, size);
}

NO_INLINE void lower_declaration(Lowering *l, const Node *node) {
    const Decl *decl = link_target(node, node->left);
    const Initializer *initializer = link_target(node, node->right);
    if (l->locals[decl->index].kind == LOCAL_UNSEEN)
        lower_allocate(l, decl, l->block_scope);
    if (UNLIKELY(decl->is_register))
        lower_register_variable(l, decl, initializer != NULL);
    bool is_variable_array = l->locals[decl->index].kind == LOCAL_INDIRECT;
    if (UNLIKELY(is_variable_array))
        declare_variable_array(l, decl, initializer != NULL);
    if (UNLIKELY(l->dialect->hardening.fill != FILL_NOTHING))
        lower_fill(l, decl, initializer != NULL);
    if (initializer && !is_variable_array)
        initialize(l, decl, initializer);
}

Lvalue lower_compound_literal(Lowering *l, const Node *node) {
    const Decl *decl = link_target(node, node->left);
    lower_allocate(l, decl, l->block_scope);
    if (UNLIKELY(l->dialect->hardening.fill != FILL_NOTHING))
        lower_fill(l, decl, true);
    initialize(l, decl, link_target(node, node->right));
    return lower_local(l, decl);
}
