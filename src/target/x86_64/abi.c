// Classification of arguments and results, as in section 3.2.3 of the System V x86-64 psABI.
#include "target/x86_64/abi.h"

const uint8_t x86_integer_arguments[X86_INTEGER_ARGUMENTS] = {X86_RDI, X86_RSI, X86_RDX,
                                                              X86_RCX, X86_R8,  X86_R9};

const uint8_t x86_windows_arguments[X86_WINDOWS_ARGUMENTS] = {X86_RCX, X86_RDX, X86_R8, X86_R9};

typedef enum { NO_CLASS, INTEGER, SSE, SSE_UP, X87, X87_UP, MEMORY } Class;

// Of the two eightbytes. If the whole is in memory, the first says so.
typedef struct {
    uint8_t of[2];
    bool is_wide; // two more follow, both of the class SSE_UP
} Classes;

static Classes classify_scalar(IrType type) {
    if (type == IR_VOID)
        return (Classes){.of = {NO_CLASS, NO_CLASS}};
    if (type == IR_F80)
        return (Classes){.of = {X87, X87_UP}};
    bool is_wide = ir_types[type].size > 8;
    if (ir_is_integer(type))
        return (Classes){.of = {INTEGER, is_wide ? INTEGER : NO_CLASS}};
    return (Classes){.of = {SSE, is_wide ? SSE_UP : NO_CLASS}};
}

static Class merge(Class a, Class b) {
    if (a == b || a == NO_CLASS || b == NO_CLASS)
        return MAX(a, b);
    if (a == MEMORY || b == MEMORY)
        return MEMORY;
    if (a == INTEGER || b == INTEGER)
        return INTEGER;
    return a >= X87 || b >= X87 ? MEMORY : SSE;
}

static Classes classify_aggregate(const IrShape *shape) {
    const Classes in_memory = {.of = {MEMORY, MEMORY}};
    // A small one has no leaves if it holds a vector of one float, which gcc keeps in memory.
    if (shape->size > 16 || (shape->size != 0 && shape->leaf_count == 0 && !shape->is_empty))
        return in_memory;
    Classes classes = {.of = {NO_CLASS, NO_CLASS}};
    for (uint32_t i = 0; i < shape->leaf_count; i++) {
        IrLeaf leaf = shape->leaves[i];
        unsigned size = ir_types[leaf.type].size;
        // gcc looks for misalignment only in an array's first element.
        if (leaf.offset % size != 0 && !leaf.is_repeat)
            return in_memory;
        Classes own = classify_scalar(leaf.type);
        if (size <= 8 && leaf.offset % 8 + size > 8)
            own.of[1] = own.of[0];
        for (unsigned word = leaf.offset / 8, part = 0; word < 2; word++, part++)
            classes.of[word] = merge(classes.of[word], own.of[part]);
    }
    if (classes.of[0] == MEMORY || classes.of[1] == MEMORY ||
        (classes.of[1] == X87_UP && classes.of[0] != X87))
        return in_memory;
    if (classes.of[1] == SSE_UP && classes.of[0] != SSE)
        classes.of[1] = SSE;
    return classes;
}

// Whether an aggregate is one vector of 32 bytes, overlaid by nothing that would split it.
static bool is_one_wide_vector(const IrShape *shape) {
    bool has_vector = false;
    for (uint32_t i = 0; i < shape->leaf_count; i++) {
        IrLeaf leaf = shape->leaves[i];
        if (leaf.offset >= 8 || classify_scalar(leaf.type).of[0] != SSE)
            return false;
        has_vector |= ir_is_wide_vector(leaf.type);
    }
    return has_vector;
}

static Classes classify(const IrPassed *passed) {
    if (UNLIKELY(x86_passed_size(passed) == 32) &&
        (!passed->shape || is_one_wide_vector(passed->shape)))
        return passed->may_be_wide ? (Classes){.of = {SSE, SSE_UP}, .is_wide = true}
                                   : (Classes){.of = {MEMORY, MEMORY}};
    return passed->shape ? classify_aggregate(passed->shape) : classify_scalar(passed->type);
}

static unsigned count_class(Classes classes, Class wanted) {
    return (classes.of[0] == wanted) + (classes.of[1] == wanted);
}

static AbiPlace place_in_registers(AbiState *state, Classes classes, const uint8_t *integers) {
    AbiPlace place = {.whole_type = classes.is_wide           ? IR_I8X32
                                    : classes.of[1] == SSE_UP ? IR_I8X16
                                                              : IR_VOID};
    for (unsigned i = 0; i < 2; i++)
        place.registers[i] = classes.of[i] == INTEGER ? integers[state->integers++]
                             : classes.of[i] == SSE   ? X86_XMM0 + state->vectors++
                                                      : X86_NO_REGISTER;
    return place;
}

AbiPlace x86_place_result(AbiState *state, const IrPassed *result) {
    static const uint8_t integers[] = {X86_RAX, X86_RDX};
    const IrShape *shape = result->shape;
    *state = (AbiState){0};
    if (!shape && result->type <= IR_I64)
        return (AbiPlace){
            .registers = {result->type == IR_VOID ? X86_NO_REGISTER : X86_RAX, X86_NO_REGISTER}};
    Classes classes = classify(result);
    if (classes.of[0] == X87 || (shape && shape->is_complex && shape->leaves[0].type == IR_F80))
        return (AbiPlace){.kind = ABI_X87};
    if (shape && shape->is_empty)
        return (AbiPlace){.registers = {X86_NO_REGISTER, X86_NO_REGISTER}};
    if (classes.of[0] != MEMORY)
        return place_in_registers(&(AbiState){0}, classes, integers);
    state->integers = 1;
    return (AbiPlace){.kind = ABI_MEMORY};
}

uint32_t x86_stack_alignment(const IrPassed *passed) {
    uint32_t alignment = passed->shape ? passed->shape->alignment : ir_types[passed->type].size;
    return x86_passed_size(passed) == 0 ? 8 : MAX(alignment, 8);
}

// The arguments in registers have room on the stack too.
void x86_use_windows(AbiState *state) {
    *state = (AbiState){.integers = X86_INTEGER_ARGUMENTS,
                        .stack_size = 8 * X86_WINDOWS_ARGUMENTS,
                        .is_windows = true};
}

static AbiPlace place_for_windows(AbiState *state, IrType type) {
    unsigned position = state->position++;
    if (position >= X86_WINDOWS_ARGUMENTS) {
        state->stack_size += 8;
        return (AbiPlace){.kind = ABI_MEMORY, .offset = (int32_t)(8 * position)};
    }
    X86Register reg = ir_is_integer(type) ? x86_windows_arguments[position] : X86_XMM0 + position;
    return (AbiPlace){.registers = {reg, X86_NO_REGISTER}};
}

AbiPlace x86_place_any_argument(AbiState *state, const IrPassed *argument) {
    if (UNLIKELY(state->is_windows))
        return place_for_windows(state, argument->type);
    Classes classes = classify(argument);
    if (classes.of[0] < X87 &&
        state->integers + count_class(classes, INTEGER) <= X86_INTEGER_ARGUMENTS &&
        state->vectors + count_class(classes, SSE) <= X86_VECTOR_ARGUMENTS)
        return place_in_registers(state, classes, x86_integer_arguments);
    // An empty aggregate takes registers if there are any, but never room on the stack.
    if (argument->shape && argument->shape->is_empty)
        return (AbiPlace){.registers = {X86_NO_REGISTER, X86_NO_REGISTER}};
    uint32_t alignment = x86_stack_alignment(argument);
    uint64_t offset = align_up(state->stack_size, alignment);
    state->stack_size = offset + align_up(x86_passed_size(argument), 8);
    state->stack_alignment = MAX(state->stack_alignment, alignment);
    return (AbiPlace){.kind = ABI_MEMORY, .offset = (int32_t)offset};
}

static bool has_two_floats(const IrShape *shape, unsigned word) {
    unsigned floats = 0;
    for (uint32_t i = 0; shape && i < shape->leaf_count; i++)
        if (shape->leaves[i].type == IR_F32 && shape->leaves[i].offset / 8 == word)
            floats |= 1U << shape->leaves[i].offset % 8;
    return floats == (1 << 0 | 1 << 4);
}

static IrType part_type(const IrPassed *passed, X86Register reg, unsigned word) {
    bool is_long = x86_passed_size(passed) > 8 * word + 4;
    if (reg < X86_XMM0)
        return is_long ? IR_I64 : IR_I32;
    return has_two_floats(passed->shape, word) ? IR_F32X4 : is_long ? IR_F64 : IR_F32;
}

static PassedParts parts_of(const IrPassed *passed, AbiPlace place) {
    PassedParts parts = {.stride = 8};
    if (place.kind != ABI_REGISTERS || x86_passed_size(passed) == 0)
        return parts;
    if (place.whole_type != IR_VOID)
        return (PassedParts){.types = {place.whole_type},
                             .stride = ir_types[place.whole_type].size};
    for (unsigned i = 0; i < 2 && place.registers[i] != X86_NO_REGISTER; i++)
        parts.types[i] = part_type(passed, place.registers[i], i);
    return parts;
}

const Convention x86_convention = {
    .place_result = x86_place_result,
    .place_argument = x86_place_any_argument,
    .parts_of = parts_of,
    .list = {.integers = {X86_INTEGER_ARGUMENTS, X86_VA_INTEGER_OFFSET, X86_VA_SAVE_AREA},
             .vectors = {X86_VECTOR_ARGUMENTS, X86_VA_VECTOR_OFFSET, X86_VA_SAVE_AREA},
             .stack = X86_VA_STACK_AREA},
};
