// The homes of a function's slots, and its parameters' way there. Below the frame pointer lie the
// saved registers, the guard, the slots and the temporaries.
#include "codegen/quick/call.h"

#include "codegen/quick/asm.h"

// Leaves room to add any folded offset to a slot's.
enum { LARGEST_FRAME = INT32_MAX - (1 << 25) };

// A parameter that comes on the stack can stay there, unless it is a pointer or the like that an
// overrun could change before the guard is checked.
static void place_parameters(Quick *quick, bool is_guarded) {
    IrFunction *function = quick->function;
    RESERVE(quick->arena, &quick->places, function->parameters.count);
    quick->result = quick->rules->calls->place(
        &quick->named, &function->result, function->parameters.items, function->parameters.count,
        quick->places.items, function->is_windows);
    for (uint32_t i = 0; i < function->parameters.count; i++) {
        const IrPassed *parameter = &function->parameters.items[i];
        SlotHome *home = &quick->frame.homes.items[parameter->value];
        AbiPlace place = quick->places.items[i];
        if (place.kind == ABI_MEMORY && !place.is_reference &&
            !(is_guarded && !parameter->shape && parameter->type <= IR_I64))
            home->offset = FIRST_STACK_PARAMETER + place.offset;
        else if (place.kind != ABI_MEMORY && !parameter->shape)
            home->wish = place.registers[0];
    }
}

// Inline assembly may name any register, so beside it variables have only those that it leaves.
static void choose_registers(Quick *quick, const RegisterRoles *roles) {
    const IrFunction *function = quick->function;
    VariableRegisters registers = {roles->for_type, quick->rules->calls->preserved, roles->local};
    quick->saved = 0;
    if (function->asms.count != 0) {
        quick->saved = asm_preserved_registers(quick->rules->asm_moves->syntax, function);
        registers.preserved &= ~quick->saved;
        registers.clobbered = 0;
    } else if (!function->scopes.items[0].has_call) {
        registers.clobbered |= roles->leaf;
    }
    quick->variables = frame_choose_registers(&quick->frame, function, &registers);
    quick->saved |= quick->variables & registers.preserved;
    quick->scratch = (roles->scratch | roles->leaf) & ~quick->variables;
}

void quick_give_homes(Quick *quick, const RegisterRoles *roles) {
    bool is_guarded = frame_needs_guard(quick->function);
    quick_begin_frame(quick);
    place_parameters(quick, is_guarded);
    choose_registers(quick, roles);
    int32_t reserved = 8 * (int32_t)count_registers(quick->saved);
    quick->guard = is_guarded ? -(reserved += 8) : 0;
    frame_lay_out(&quick->frame, quick->function, reserved);
    quick_check_frame_size(quick);
}

DwarfHome quick_find_home(const CodeGenerator *generator, IrSlot slot) {
    const Quick *quick = (const Quick *)generator;
    const SlotHome *home = &quick->frame.homes.items[slot];
    if (home->reg != NOT_IN_REGISTER)
        return (DwarfHome){(int32_t)quick->rules->calls->dwarf_register(home->reg),
                           .kind = HOME_REGISTER};
    unsigned alignment = home->is_realigned ? quick->function->slots.items[slot].alignment : 1;
    return (DwarfHome){home->offset - FIRST_STACK_PARAMETER, .kind = HOME_FRAME,
                       .alignment_bits = __builtin_ctz(alignment)};
}

void quick_check_frame_size(Quick *quick) {
    if (quick->frame.size > LARGEST_FRAME || quick->named.stack_size > LARGEST_FRAME)
        diag_fatal(quick->stream->object->diag, quick->code[0].position,
                   "total size of local objects exceeds the maximum of %d bytes", LARGEST_FRAME);
}

// No instruction takes more than two of the largest temporaries.
uint64_t quick_frame_bound(const Quick *quick) {
    return quick->frame.size + (uint64_t)64 * quick->function->instructions.count;
}

// Even one that is never used is stored, for a debugger to show.
static void store_parameter(Quick *quick, const IrPassed *parameter, const AbiPlace *place) {
    SlotHome *home = &quick->frame.homes.items[parameter->value];
    // Only a typedef can align something so small so much, and that does not bind a parameter.
    home->is_realigned = false;
    if (parameter->shape || parameter->type == IR_I128)
        quick->rules->calls->store_place(quick, place, home->offset);
    else
        quick->rules->spill(quick, parameter->type, home->offset, place->registers[0]);
}

static void load_stack_parameters(Quick *quick) {
    const CallRules *rules = quick->rules->calls;
    for (uint32_t i = 0; i < quick->function->parameters.count; i++) {
        const IrPassed *parameter = &quick->function->parameters.items[i];
        const SlotHome *home = &quick->frame.homes.items[parameter->value];
        const AbiPlace *place = &quick->places.items[i];
        if (place->kind != ABI_MEMORY || place->is_reference)
            continue;
        int32_t passed = FIRST_STACK_PARAMETER + place->offset;
        if (home->reg != NOT_IN_REGISTER) {
            rules->load(quick, parameter->type, home->reg, passed);
        } else if (home->offset < 0) {
            rules->load(quick, parameter->type, rules->callee, passed);
            quick->rules->spill(quick, parameter->type, home->offset, rules->callee);
        }
    }
}

void quick_receive_parameters(Quick *quick) {
    const IrFunction *function = quick->function;
    const CallRules *rules = quick->rules->calls;
    if (quick->result.kind == ABI_MEMORY) {
        quick->result_pointer = frame_extend(&quick->frame, 8);
        quick->rules->spill(quick, IR_POINTER, quick->result_pointer, rules->result_address);
    }
    Shuffle shuffle;
    shuffle.targets = 0;
    for (uint32_t i = 0; i < function->parameters.count; i++) {
        const IrPassed *parameter = &function->parameters.items[i];
        const AbiPlace *place = &quick->places.items[i];
        unsigned reg = quick->frame.homes.items[parameter->value].reg;
        if (UNLIKELY(place->is_reference) || place->followers != 0)
            rules->receive_large(quick, parameter, place);
        else if (place->kind == ABI_REGISTERS && reg == NOT_IN_REGISTER)
            store_parameter(quick, parameter, place);
        else if (place->kind == ABI_REGISTERS)
            shuffle_add(&shuffle, reg, place->registers[0]);
    }
    quick_shuffle(quick, &shuffle);
    if (quick->named.stack_size != 0)
        load_stack_parameters(quick);
}
