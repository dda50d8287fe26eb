// Values in registers, and the constants and addresses that are made again wherever they are
// wanted.
#include "codegen/tuned/select.h"

// As under gcc, the linker copies into a program the data that it takes from a library.
bool select_is_direct(const Selection *s, const IrInstruction *symbol) {
    const IrSymbolFacts *facts = ir_symbol_facts(s->ssa->symbols, symbol->a);
    return symbol->mode || facts->is_direct ||
           ((s->dialect->pic == PIC_NONE ||
             (s->dialect->pic != PIC_LIBRARY && s->target->copies_library_data)) &&
            !facts->is_function && facts->is_not_null);
}

static bool is_realigned(const Selection *s, const IrInstruction *slot) {
    return s->ssa->function.slots.items[slot->a].alignment > FRAME_ALIGNMENT;
}

AnchorKind select_anchor_for(const Selection *s, IrValue value) {
    const IrInstruction *instruction = &s->code[value];
    if (instruction->operation == IR_SLOT_ADDRESS && !is_realigned(s, instruction))
        return ANCHOR_SLOT;
    if (UNLIKELY(instruction->operation == IR_ARGUMENT_AREA))
        return instruction->a != 0 ? ANCHOR_SAVED : ANCHOR_INCOMING;
    return instruction->operation == IR_SYMBOL_ADDRESS && select_is_direct(s, instruction)
               ? ANCHOR_SYMBOL
               : ANCHOR_NONE;
}

// ---- Registers

static Details *define(Selection *s, Virtual result, unsigned opcode, unsigned size) {
    Details *details = details_of(select_begin(s, opcode, size));
    select_add_result(s, result, 0);
    return details;
}

Virtual select_zeros(Selection *s, Virtual result) {
    define(s, result, TUNED_VECTOR_ZERO, 0);
    return result;
}

Virtual select_number(Selection *s, IrType type, int64_t number) {
    Virtual result = select_temporary(s, IR_I64);
    define(s, result, TUNED_NUMBER, 8)->immediate = (int64_t)ir_without_sign(type, number);
    select_as_recipe(s);
    return result;
}

Operand select_literal(Selection *s, unsigned size, uint64_t low, uint64_t high) {
    PUSH(s->mir->arena, &s->tuned->literals, (Literal){.size = MAX(size, 4), .bits = {low, high}});
    return anchored(ANCHOR_LITERAL, s->tuned->literals.count - 1, 0);
}

static Virtual make_fixed(Selection *s, IrValue value) {
    const IrInstruction *fixed = &s->code[value];
    if (fixed->operation == IR_CONSTANT && fixed->type <= IR_I64)
        return select_number(s, fixed->type, ir_constant_bits(fixed));
    Virtual result = select_temporary(s, fixed->type);
    AnchorKind kind = select_anchor_for(s, value);
    if (kind != ANCHOR_NONE) {
        s->target->take_address(s, result, anchored(kind, fixed->a, 0));
    } else if (fixed->operation == IR_SLOT_ADDRESS) {
        // A recipe may not change the flags, as aligning does.
        PUSH(s->ssa->scratch, &s->realigned, value);
        return result;
    } else if (fixed->operation == IR_SYMBOL_ADDRESS) {
        define(s, result, TUNED_FAR_ADDRESS, 8)->anchor = fixed->a;
    } else if (fixed->operation == IR_UNDEFINED) {
        define(s, result, TUNED_NOTHING, 0);
    } else {
        s->target->make_constant(s, result, fixed);
    }
    select_as_recipe(s);
    return result;
}

// A place in a slot or a symbol is as cheap to make again as its start is.
static Virtual make_first(Selection *s, IrValue value) {
    const IrInstruction *instruction = &s->code[value];
    int64_t offset;
    if (instruction->operation <= IR_SYMBOL_ADDRESS)
        return make_fixed(s, value);
    Virtual result = select_temporary(s, instruction->type);
    s->mir->virtuals.items[result].is_short =
        instruction->type <= IR_I32 || s->facts[value].bits <= 32;
    if (instruction->operation == IR_ADD && select_anchor_for(s, instruction->a) != ANCHOR_NONE &&
        select_is_immediate(s, instruction->b, &offset) && is_foldable(offset) &&
        !s->facts[value].feeds_flags) {
        s->target->take_address(
            s, result,
            anchored(select_anchor_for(s, instruction->a), s->code[instruction->a].a, offset));
        select_as_recipe(s);
    }
    return result;
}

Virtual select_virtual(Selection *s, IrValue value) {
    if (s->facts[value].reg != NO_VIRTUAL)
        return s->facts[value].reg;
    ValueFacts *facts = &s->facts[select_holder(s, value)];
    if (facts->reg == NO_VIRTUAL)
        facts->reg = make_first(s, facts - s->facts);
    return facts->reg;
}

Virtual select_extended(Selection *s, IrValue value, bool is_signed, unsigned size) {
    IrType from = select_type(s, value);
    int64_t number;
    if (size_of(from) >= size)
        return select_virtual(s, value);
    if (ssa_is_constant(s->ssa, value, &number))
        return select_number(s, size == 8 ? IR_I64 : IR_I32,
                             is_signed ? number : (int64_t)ir_without_sign(from, number));
    if (s->facts[value].order != 0 && s->facts[value].bits + is_signed <= 8 * (int)size_of(from))
        return select_virtual(s, value);
    return s->target->extend(s, NO_VIRTUAL, value, is_signed, size);
}
