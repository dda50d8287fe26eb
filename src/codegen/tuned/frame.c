// What a tuned function keeps in its frame. From the top down: the guard, the slots, the registers
// for va_arg, the spills, the quick generator's temporaries and the arguments of calls.
#include "codegen/tuned/emit.h"

// The offset of a slot that needs no place.
enum { NO_PLACE = INT32_MAX };

static void place_slots(Emitter *e, uint64_t reserved) {
    Quick *quick = e->quick;
    const IrFunction *function = quick->function;
    SlotHome *homes = quick->frame.homes.items;
    for (IrSlot slot = 0; slot < function->slots.count; slot++)
        if (!function->slots.items[slot].is_addressed)
            homes[slot].offset = NO_PLACE;
    for (uint32_t i = 0; i < function->parameters.count; i++)
        if (function->parameters.items[i].shape && e->tuned->places[i].kind == ABI_MEMORY)
            homes[function->parameters.items[i].value].offset =
                FIRST_STACK_PARAMETER + e->tuned->places[i].offset;
    frame_lay_out(&quick->frame, function, reserved);
}

int32_t emit_lay_out_slots(Emitter *e, int32_t reserved) {
    Quick *quick = e->quick;
    Frame *frame = &quick->frame;
    const TunedFunction *tuned = e->tuned;
    quick->guard = tuned->is_guarded ? -(reserved += 8) : 0;
    quick_begin_frame(quick);
    place_slots(e, reserved);
    frame->size = align_up(frame->size, 8);
    if (tuned->saved_size != 0)
        quick->save_area = frame_extend(frame, tuned->saved_size);
    frame->size += e->mir->spill_size;
    e->spills = (int32_t)-frame->size;
    if (tuned->temporaries != 0)
        frame->size = align_up(frame->size, FRAME_ALIGNMENT);
    e->temporaries = (int32_t)frame->size;
    frame->size += (uint64_t)tuned->temporaries * frame->large_size + tuned->outgoing_size;
    quick_check_frame_size(quick);
    return (int32_t)frame->size;
}
