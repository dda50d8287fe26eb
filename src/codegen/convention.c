// Cutting what is passed into the scalars that registers carry.
#include "codegen/convention.h"

void convention_find_parts(const Convention *convention, const IrPassed *result,
                           const IrPassed *arguments, uint32_t count, PassedParts *parts) {
    AbiState state;
    AbiPlace place = convention->place_result(&state, result);
    parts[0] = convention->parts_of(result, place);
    parts[0].is_indirect = place.kind == ABI_MEMORY;
    parts[0].role = parts[0].is_indirect ? convention->result_address_role : IR_NO_ROLE;
    for (uint32_t i = 0; i < count; i++)
        parts[i + 1] =
            convention->parts_of(&arguments[i], convention->place_argument(&state, &arguments[i]));
}
