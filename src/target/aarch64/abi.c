// Placing arguments and results, as in sections 6.8 and 6.9 of AAPCS64. The rules' numbers are its.
#include "target/aarch64/abi.h"

enum { LARGEST_IN_GENERAL_REGISTERS = 16 };

// How many vector registers it takes: one for a float or a short vector, and one for each member of
// a homogeneous aggregate.
static unsigned vector_count(const IrPassed *passed) {
    if (!passed->shape)
        return passed->type >= IR_F16;
    return passed->shape->uniform_count <= MOST_PASSED_PARTS ? passed->shape->uniform_count : 0;
}

static bool is_indirect(const IrPassed *passed) {
    return a64_passed_size(passed) > LARGEST_IN_GENERAL_REGISTERS && vector_count(passed) == 0;
}

bool a64_is_aligned_argument(const IrPassed *passed) {
    if (!passed->shape)
        return ir_types[passed->type].size == 16 || passed->role == IR_STARTS_PAIR;
    return passed->shape->natural_alignment >= 16 && passed->shape->size != 0 &&
           !is_indirect(passed);
}

static AbiPlace place_on_stack(AbiState *state, uint64_t size, bool is_aligned) {
    uint64_t offset = align_up(state->stack_size, is_aligned ? 16 : 8);
    state->stack_size = offset + align_up(size, 8);
    return (AbiPlace){.kind = ABI_MEMORY, .offset = (int32_t)offset};
}

// C.1 to C.6. What does not fit closes the bank.
static AbiPlace place_in_vectors(AbiState *state, const IrPassed *passed, unsigned count) {
    unsigned first = state->vectors;
    state->vectors = MIN(first + count, A64_ARGUMENT_REGISTERS);
    if (first + count > A64_ARGUMENT_REGISTERS)
        return place_on_stack(state, a64_passed_size(passed), a64_is_aligned_argument(passed));
    return (AbiPlace){.registers = {A64_FIRST_VECTOR_ARGUMENT + first, ABI_NO_REGISTER},
                      .whole_type = passed->shape ? passed->shape->uniform_type : passed->type,
                      .followers = count - 1};
}

// C.9 to C.17.
static AbiPlace place_in_integers(AbiState *state, uint64_t size, bool is_aligned) {
    unsigned count = align_up(size, 8) / 8;
    unsigned first = align_up(state->integers, is_aligned ? 2 : 1);
    state->integers = MIN(first + count, A64_ARGUMENT_REGISTERS);
    if (first + count > A64_ARGUMENT_REGISTERS)
        return place_on_stack(state, size, is_aligned);
    return (AbiPlace){.registers = {count > 0 ? first : ABI_NO_REGISTER,
                                    count > 1 ? first + 1 : ABI_NO_REGISTER}};
}

AbiPlace a64_place_any_argument(AbiState *state, const IrPassed *argument) {
    if (argument->role == IR_RESULT_ADDRESS)
        return (AbiPlace){.registers = {A64_RESULT_ADDRESS_REGISTER, ABI_NO_REGISTER}};
    if (vector_count(argument) != 0)
        return place_in_vectors(state, argument, vector_count(argument));
    if (!is_indirect(argument))
        return place_in_integers(state, a64_passed_size(argument),
                                 a64_is_aligned_argument(argument));
    AbiPlace place = place_in_integers(state, 8, false); // B.4
    place.is_reference = state->has_references = true;
    return place;
}

// A result goes where it would as the only argument.
AbiPlace a64_place_result(AbiState *state, const IrPassed *result) {
    *state = (AbiState){0};
    if (!result->shape && result->type <= IR_I64)
        return (AbiPlace){
            .registers = {result->type == IR_VOID ? ABI_NO_REGISTER : 0, ABI_NO_REGISTER}};
    return is_indirect(result) ? (AbiPlace){.kind = ABI_MEMORY}
                               : a64_place_any_argument(&(AbiState){0}, result);
}

static PassedParts parts_of(const IrPassed *passed, AbiPlace place) {
    PassedParts parts = {.stride = 8, .is_indirect = place.is_reference};
    if (place.kind != ABI_REGISTERS || place.is_reference)
        return parts;
    if (place.whole_type != IR_VOID) {
        parts.stride = ir_types[place.whole_type].size;
        memset(parts.types, place.whole_type, place.followers + 1);
        return parts;
    }
    for (unsigned i = 0; i < 2 && place.registers[i] != ABI_NO_REGISTER; i++)
        parts.types[i] = a64_passed_size(passed) > 8 * i + 4 ? IR_I64 : IR_I32;
    parts.role = a64_is_aligned_argument(passed) ? IR_STARTS_PAIR : IR_NO_ROLE;
    return parts;
}

const Convention a64_convention = {
    .place_result = a64_place_result,
    .place_argument = a64_place_any_argument,
    .parts_of = parts_of,
    .result_address_role = IR_RESULT_ADDRESS,
    .list = {.integers = {A64_ARGUMENT_REGISTERS, A64_VA_INTEGER_OFFSET, A64_VA_INTEGER_TOP},
             .vectors = {A64_ARGUMENT_REGISTERS, A64_VA_VECTOR_OFFSET, A64_VA_VECTOR_TOP},
             .stack = A64_VA_STACK,
             .counts_from_end = true},
};
