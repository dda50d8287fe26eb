// Checks on the way to an object: that pointers are aligned and not null, that subscripts are in
// bounds, and that the shadow of the bytes allows their use.
#include "lower/sanitize/sanitize.h"

// ---- Shadow memory

// Nothing that is poisoned is smaller than this, so it cannot hide between two probes this close.
enum { SMALLEST_RED_ZONE = 16, LARGEST_PROBED = 64 };

static IrValue probe(Lowering *l, Lvalue place, uint64_t offset, IrType type) {
    IrValue address = lower_address(l, lower_part(l, place, (int64_t)offset));
    IrValue index = shadow_index(l, address);
    int64_t start = l->dialect->machine->shadow_offset;
    return start <= INT32_MAX
               ? ir_load(&l->ir, type, index, (int32_t)start, false)
               : ir_load(&l->ir, type, lower_with(l, IR_ADD, index, start), 0, false);
}

// Shadow that is all zeros allows the access. In any other case the library is asked, so the rare
// granule that is partly usable costs a call, and every access is spared the code for it.
void check_memory(Lowering *l, Position at, Lvalue place, uint64_t size, uint32_t alignment,
                  Access access) {
    static const char *const names[2][6] = {{"__asan_load1", "__asan_load2", "__asan_load4",
                                             "__asan_load8", "__asan_load16", "__asan_loadN"},
                                            {"__asan_store1", "__asan_store2", "__asan_store4",
                                             "__asan_store8", "__asan_store16", "__asan_storeN"}};
    if (!(l->checks & SANITIZE_ADDRESS) || size == 0)
        return;
    Position position = l->ir.position;
    l->ir.position = at;
    bool is_simple = is_integer_size(size, 16) && alignment >= MIN(size, GRANULE);
    IrLabel fine = ir_new_label(&l->ir);
    if (size <= LARGEST_PROBED) {
        IrValue shadow = probe(l, place, 0, is_simple && size == 16 ? IR_I16 : IR_I8);
        for (uint64_t offset = 0; !is_simple && offset < size - 1;) {
            offset = MIN(offset + SMALLEST_RED_ZONE, size - 1);
            shadow = ir_binary(&l->ir, IR_OR, shadow, probe(l, place, offset, IR_I8));
        }
        ir_branch(&l->ir, shadow, false, fine);
    }
    const char *name = names[access == ACCESS_WRITE][is_simple ? __builtin_ctzll(size) : 5];
    if (l->dialect->sanitizers.recovered & SANITIZE_ADDRESS)
        name = arena_format(&l->scratch, "%s_noabort", name);
    IrValue arguments[] = {lower_address(l, place), ir_integer(&l->ir, IR_I64, (int64_t)size)};
    sanitize_call_library(l, name, IR_VOID, arguments, is_simple ? 1 : 2);
    ir_place_label(&l->ir, fine);
    l->ir.position = position;
}

// ---- Pointers and subscripts

// What is done with an object. The library knows the first three by these numbers.
typedef enum { USE_LOAD, USE_STORE, USE_MEMBER = 3, USE_SUBSCRIPT, USE_ADDRESS } Use;

static Fault pointer_fault(uint32_t check, Position at, IrValue pointer, const Type *type, Use use,
                           unsigned alignment_bits) {
    return (Fault){check,
                   "type_mismatch_v1",
                   at,
                   .types = {type},
                   .words = {alignment_bits | use << 8},
                   .word_count = 1,
                   .operands = {{.value = pointer}}};
}

static void check_pointer(Lowering *l, Position at, IrValue pointer, const Type *type, Use use) {
    bool tests_null = l->checks & SANITIZE_NULL;
    bool tests_alignment = l->checks & SANITIZE_ALIGNMENT && type->alignment > 1;
    if (use > USE_MEMBER || !(tests_null || tests_alignment))
        return;
    Fault fault = pointer_fault(SANITIZE_NULL, at, pointer, type, use,
                                tests_alignment ? __builtin_ctz(type->alignment) : 0);
    // One report serves both checks, unless they are to end differently.
    const Sanitizers *asked = &l->dialect->sanitizers;
    bool ends_alike =
        !(asked->recovered & SANITIZE_NULL) == !(asked->recovered & SANITIZE_ALIGNMENT) &&
        !(asked->trapped & SANITIZE_NULL) == !(asked->trapped & SANITIZE_ALIGNMENT);
    if (tests_null && !(tests_alignment && ends_alike))
        report_if(l, pointer, false, &fault);
    if (!tests_alignment)
        return;
    IrLabel bad = ir_new_label(&l->ir);
    IrLabel fine = ir_new_label(&l->ir);
    if (tests_null && ends_alike)
        ir_branch(&l->ir, pointer, false, bad);
    ir_branch(&l->ir, lower_with(l, IR_AND, pointer, type->alignment - 1), false, fine);
    ir_place_label(&l->ir, bad);
    fault.check = SANITIZE_ALIGNMENT;
    report(l, &fault);
    ir_place_label(&l->ir, fine);
}

// Whether an array ends a structure that is reached by a pointer, and so may be longer than it
// says.
static bool may_run_on(const Node *array) {
    if (array->kind != NODE_MEMBER)
        return false;
    for (; array->kind == NODE_MEMBER; array = node_left(array)) {
        const Type *whole = node_left(array)->type;
        const Member *member = node_member(array);
        const Member *last = &whole->record->members[whole->record->member_count - 1];
        // The members of an anonymous member are found as copies, so they are told by their place.
        if (whole->kind == TYPE_STRUCT && member->offset < last->offset)
            return false;
    }
    return array->kind == NODE_DEREFERENCE;
}

static bool has_bounds(const Lowering *l, const Node *array) {
    const Type *type = array->type;
    return l->checks & SANITIZE_BOUNDS && type->kind == TYPE_ARRAY && type->is_complete &&
           type->size != 0 && (l->checks & SANITIZE_BOUNDS_STRICT || !may_run_on(array));
}

// Only the address of the element past the last may be taken.
static void check_index(Lowering *l, Position at, const Type *array, Operand index,
                        bool allows_end) {
    IrFunction *ir = &l->ir;
    IrValue length;
    if (type_has_variable_size(array)) {
        IrValue element = lower_size(l, array->base);
        IrValue is_empty = ir_compare(ir, IR_EQ, element, lower_zero(l, IR_I64));
        element = ir_binary(ir, IR_OR, element, lower_resize(l, is_empty, false, IR_I64));
        length = ir_binary(ir, IR_UDIV, lower_size(l, array), element);
    } else {
        length = ir_integer(ir, IR_I64, (int64_t)array->length);
    }
    report_if(l, ir_compare(ir, allows_end ? IR_UGT : IR_UGE, index.value, length), true,
              &(Fault){SANITIZE_BOUNDS, "out_of_bounds", at, .types = {array, index.type},
                       .operands = {index}});
}

// An object, and whether it is sure to lie within a variable.
typedef struct {
    Lvalue place;
    bool is_named;
} Found;

static Found find(Lowering *l, const Node *node, Position at, Use use);

// The array that a pointer was made from, if it was.
static const Node *decayed_array(const Node *pointer) {
    bool is_decay = pointer->kind == NODE_ADDRESS && pointer->flags & NODE_IMPLICIT &&
                    node_left(pointer)->type->kind == TYPE_ARRAY;
    return is_decay ? node_left(pointer) : NULL;
}

static Found find_element(Lowering *l, const Node *node, const Node *array, Use use) {
    const Node *sum = node_left(node);
    const Node *subscript = node_right(sum);
    Found whole = find(l, array, node->position, USE_SUBSCRIPT);
    if (subscript->kind == NODE_INTEGER && !array->type->is_variably_modified &&
        array->type->is_complete && subscript->value < array->type->length)
        return (Found){lower_part(l, whole.place, (int64_t)(subscript->value * node->type->size)),
                       whole.is_named};
    Operand index = {lower_value(l, subscript), subscript->type};
    if (has_bounds(l, array))
        check_index(l, node->position, array->type, index, use == USE_ADDRESS);
    Operand start = {lower_address(l, whole.place), sum->type};
    return (Found){lvalue_at(lower_operation(l, NODE_POINTER_ADD, sum->type, start, index)), false};
}

// `at` is where the object is used.
static Found find(Lowering *l, const Node *node, Position at, Use use) {
    const Node *inner = node_left(node);
    switch (node->kind) {
    case NODE_MEMBER: {
        const Member *member = node_member(node);
        Found found = find(l, inner, at, USE_MEMBER);
        found.place = lower_part(l, found.place, (int64_t)member->offset);
        if (member->is_bit_field) {
            found.place.bit_offset = member->bit_offset;
            found.place.bit_width = member->bit_width;
        }
        return found;
    }
    case NODE_REAL:
    case NODE_IMAGINARY: {
        Found found = find(l, inner, at, use);
        found.place =
            lower_part(l, found.place, node->kind == NODE_REAL ? 0 : (int64_t)node->type->size);
        return found;
    }
    case NODE_DEREFERENCE: {
        const Node *array = inner->kind == NODE_POINTER_ADD && node->last != NO_POSITION
                                ? decayed_array(node_left(inner))
                                : NULL;
        if (array)
            return find_element(l, node, array, use);
        IrValue pointer = lower_value(l, inner);
        // A constant under a member may be the old way to write offsetof.
        bool is_trusted =
            inner->kind == NODE_ADDRESS || (inner->kind == NODE_INTEGER && use == USE_MEMBER);
        if (!is_trusted)
            check_pointer(l, at, pointer, node->type, use);
        return (Found){lvalue_at(pointer), false};
    }
    default:
        return (Found){lower_lvalue(l, node), true};
    }
}

static uint32_t known_alignment(const Node *node) {
    uint32_t alignment = node->type->alignment;
    for (; node->kind == NODE_MEMBER; node = node_left(node))
        alignment = MIN(alignment, node_member(node)->alignment);
    return alignment;
}

// The variable from whose address the expression itself works out that of an object, or NULL.
static const Node *variable_behind(const Node *node) {
    for (bool is_pointer = false;; node = node_left(node)) {
        if (node->kind == (is_pointer ? NODE_ADDRESS : NODE_DEREFERENCE))
            is_pointer = !is_pointer;
        else if (!is_pointer && node->kind != NODE_MEMBER)
            return node->kind == NODE_LOCAL || node->kind == NODE_GLOBAL ? node : NULL;
        else if (is_pointer && node->kind != NODE_POINTER_ADD &&
                 node->kind != NODE_POINTER_SUBTRACT &&
                 (node->kind != NODE_CONVERT || node_left(node)->type->kind != TYPE_POINTER))
            return NULL;
    }
}

// What is only declared here may be larger than it says, as the symbols of a linker script are.
static bool has_known_size(const Node *variable) {
    const Type *type = variable->type;
    return type->is_complete && type->kind != TYPE_FUNCTION && !type->is_variably_modified &&
           !(type_is_record(type) && type->record->has_flexible_array) &&
           (variable->kind == NODE_LOCAL || variable->global->is_defined || variable->global->data);
}

static void check_room(Lowering *l, const Node *node, Position at, Lvalue place, Use use) {
    const Node *variable = variable_behind(node);
    if (!variable || !has_known_size(variable) || place.bit_width != 0)
        return;
    IrValue address = lower_address(l, place);
    IrValue offset =
        ir_binary(&l->ir, IR_SUB, address, lower_address(l, lower_lvalue(l, variable)));
    uint64_t size = variable->type->size;
    uint64_t places = size < node->type->size ? 0 : size - node->type->size + 1;
    Fault fault = pointer_fault(SANITIZE_OBJECT_SIZE, at, address, node->type, use, 0);
    report_if(l, ir_compare(&l->ir, IR_UGE, offset, ir_integer(&l->ir, IR_I64, (int64_t)places)),
              true, &fault);
}

Lvalue sanitize_lvalue(Lowering *l, const Node *node, Position at, Access access) {
    const Type *type = node->type;
    if (access == ACCESS_ADDRESS || type->kind == TYPE_VOID || type->kind == TYPE_FUNCTION)
        return find(l, node, at, USE_ADDRESS).place;
    Use use = access == ACCESS_READ ? USE_LOAD : USE_STORE;
    Found found = find(l, node, at, use);
    Lvalue place = found.place;
    // What has variable size is copied by memmove, which the library checks.
    if (found.is_named || type_has_variable_size(type))
        return place;
    if (l->checks & SANITIZE_OBJECT_SIZE)
        check_room(l, node, at, place, use);
    if (place.bit_width != 0)
        check_memory(l, at, place, (place.bit_offset + place.bit_width + 7U) / 8, 1, access);
    else
        check_memory(l, at, place, type->size, known_alignment(node), access);
    return place;
}

IrValue sanitize_read(Lowering *l, const Node *node) {
    const Type *type = node->type;
    if (node == l->discarded && !(type->qualifiers & (QUALIFIER_VOLATILE | QUALIFIER_ATOMIC)))
        return lower_load(l, lower_lvalue(l, node), type);
    Lvalue place = sanitize_lvalue(l, node, node->position, ACCESS_READ);
    IrValue value = lower_load(l, place, type);
    if (type->kind == TYPE_BOOL && l->checks & SANITIZE_BOOL && place.bit_width == 0)
        report_if(l, ir_compare(&l->ir, IR_UGT, value, ir_integer(&l->ir, IR_I8, 1)), true,
                  &(Fault){SANITIZE_BOOL, "load_invalid_value", node->position, .types = {type},
                           .operands = {{value, type}}});
    return value;
}
