// Variable arguments, as in appendix 14 of AAPCS64.
#include "machine/aarch64_features.h"
#include "target/aarch64/quick_call.h"

// Memory that one pair of instructions cannot reach is found once for all.
void a64_save_argument_registers(Quick *quick, A64Memory area, uint32_t size) {
    const AbiState *named = &quick->named;
    if (area.offset < -512 || area.offset + A64_SAVED_VECTORS_START > 512) {
        a64_load_address_of(quick, SPARE, area);
        area = a64_memory(SPARE, 0);
    }
    a64_move_row(quick, 0, named->integers, MIN(size / 8, A64_ARGUMENT_REGISTERS), 8,
                 a64_displaced(area, 8L * named->integers));
    if (size > A64_SAVED_VECTORS_START && a64_has_vectors(quick))
        a64_move_row(quick, 0, A64_V0 + named->vectors, A64_V0 + A64_ARGUMENT_REGISTERS, 16,
                     a64_displaced(area, A64_SAVED_VECTORS_START + 16L * named->vectors));
}

void a64_quick_va_start(Quick *quick, IrValue value) {
    const AbiState *named = &quick->named;
    A64Memory list = a64_block(quick, quick->code[value].a);
    const int64_t addresses[] = {
        [A64_VA_STACK / 8] = FIRST_STACK_PARAMETER + (int64_t)named->stack_size,
        [A64_VA_INTEGER_TOP / 8] = quick->save_area + A64_SAVED_VECTORS_START,
        [A64_VA_VECTOR_TOP / 8] = quick->save_area + A64_SAVE_AREA_SIZE};
    for (size_t i = 0; i < COUNT_OF(addresses); i++) {
        a64_load_address_of(quick, SPARE, a64_in_frame(addresses[i]));
        a64_store_to(quick, IR_POINTER, a64_displaced(list, 8 * (int64_t)i), SPARE);
    }
    uint32_t integers = 8 * (named->integers - A64_ARGUMENT_REGISTERS);
    uint32_t vectors = 16 * (named->vectors - A64_ARGUMENT_REGISTERS);
    a64_load_constant(quick->stream, SPARE, (uint64_t)vectors << 32 | integers, 8);
    a64_store_to(quick, IR_I64, a64_displaced(list, A64_VA_INTEGER_OFFSET), SPARE);
}

// The reading of one argument.
typedef struct {
    Quick *quick;
    A64Memory list;
    AbiPlace place; // that it would have as the first
    bool is_aligned;
    unsigned pointer; // is set to its address
} Reader;

static void align_pointer(const Reader *r) {
    a64_add_constant(r->quick->stream, r->pointer, r->pointer, 15, ADDRESS_SPARE);
    emit(r->quick, a64_dn(A64_AND_IMMEDIATE | A64_WIDE, r->pointer, r->pointer) |
                       a64_logical_immediate(-16, 8));
}

// Registers that do not suffice are used up all the same.
static void find_saved(const Reader *r, const AbiState *needs, ObjSymbol on_stack) {
    Quick *quick = r->quick;
    const VaBank *bank =
        needs->vectors != 0 ? &a64_convention.list.vectors : &a64_convention.list.integers;
    A64Memory offset = a64_displaced(r->list, bank->offset);
    a64_access(quick, a64_d(A64_LDRSW, r->pointer), offset);
    if (r->is_aligned && needs->vectors == 0)
        align_pointer(r);
    emit(quick, a64_dn(A64_ADDS_IMMEDIATE, SPARE, r->pointer) |
                    a64_arithmetic_immediate(8 * needs->integers + 16 * needs->vectors));
    a64_store_to(quick, IR_I32, offset, SPARE);
    a64_jump(quick->stream, A64_GT, on_stack);
    a64_load_from(quick, IR_POINTER, SPARE, a64_displaced(r->list, bank->base));
    emit(quick, a64_dnm(A64_ADD | A64_WIDE, r->pointer, r->pointer, SPARE));
}

static void find_on_stack(const Reader *r, uint64_t size) {
    A64Memory next = a64_displaced(r->list, A64_VA_STACK);
    a64_load_from(r->quick, IR_POINTER, r->pointer, next);
    if (r->is_aligned)
        align_pointer(r);
    a64_add_constant(r->quick->stream, SPARE, r->pointer, (int64_t)align_up(size, 8),
                     ADDRESS_SPARE);
    a64_store_to(r->quick, IR_POINTER, next, SPARE);
}

// Copies the members of a homogeneous aggregate, which lie `stride` apart.
static void copy_row(const Reader *r, A64Memory target, int64_t stride) {
    IrType type = r->place.whole_type;
    for (int64_t i = 0; i <= r->place.followers; i++) {
        a64_load_from(r->quick, type, SPARE_VECTOR, a64_memory(r->pointer, i * stride));
        a64_store_to(r->quick, type, a64_displaced(target, i * size_of(type)), SPARE_VECTOR);
    }
}

void a64_quick_va_arg(Quick *quick, IrValue value, unsigned hint) {
    const IrInstruction *instruction = &quick->code[value];
    const IrPassed *wanted = &quick->function->arguments.items[instruction->b];
    uint64_t size = a64_passed_size(wanted);
    AbiState needs = {0};
    Reader r = {quick, .place = a64_place_argument(&needs, wanted),
                .is_aligned = a64_is_aligned_argument(wanted)};
    A64Plan plan = {0};
    if (wanted->shape)
        a64_plan_block(quick, &plan, instruction->c, 0);
    r.list = a64_block(quick, instruction->a);
    A64Memory target = a64_take_memory(quick, &plan);
    if (size == 0)
        return;
    r.pointer = quick_allocate(quick, IR_POINTER, NO_HINT);
    bool is_row = r.place.followers != 0;
    ObjSymbol on_stack = quick_new_label(quick), found = quick_new_label(quick);
    find_saved(&r, &needs, on_stack);
    if (is_row)
        copy_row(&r, target, 16);
    a64_jump(quick->stream, A64_ALWAYS, found);
    stream_define(quick->stream, on_stack);
    find_on_stack(&r, r.place.is_reference ? 8 : size);
    if (is_row)
        copy_row(&r, target, size_of(r.place.whole_type));
    stream_define(quick->stream, found);
    A64Memory source = a64_memory(r.pointer, 0);
    if (r.place.is_reference)
        a64_load_from(quick, IR_POINTER, r.pointer, source);
    if (!wanted->shape)
        a64_define_from(quick, value, source, hint);
    else if (!is_row)
        a64_copy_block(quick, target, source, size);
}
