// What selection learns in one pass forwards: where memory may change, how values are used, and how
// much of each one's register is known to be zero.
#include "codegen/tuned/select.h"

// How far back a division or multiplication looks for its twin, and through how many phis a loop's
// variable is followed.
enum { TWIN_REACH = 12, PHI_REACH = 2, MOST_INPUTS_FOLLOWED = 4 };

unsigned select_bits(const Selection *s, IrValue value) {
    const IrInstruction *instruction = &s->code[value];
    if (instruction->operation > IR_SYMBOL_ADDRESS)
        return s->facts[value].bits;
    if (instruction->operation != IR_CONSTANT || instruction->type > IR_I64)
        return 64;
    uint64_t bits = ir_without_sign(instruction->type, ir_constant_bits(instruction));
    return bits == 0 ? 0 : 64 - __builtin_clzll(bits);
}

static bool is_needless(const Selection *s, const IrInstruction *conversion) {
    IrType from = select_type(s, conversion->a);
    if (from > IR_I64 || conversion->type > IR_I64)
        return false;
    return conversion->operation == IR_TRUNCATE ||
           select_bits(s, conversion->a) + (conversion->operation == IR_SEXT) <= 8 * size_of(from);
}

IrValue select_holder(const Selection *s, IrValue value) {
    while ((s->code[value].operation >= IR_SEXT && s->code[value].operation <= IR_TRUNCATE &&
            is_needless(s, &s->code[value])) ||
           (s->code[value].operation == IR_BITCAST && size_of(s->code[value].type) > 8))
        value = s->code[value].a;
    return value;
}

// Whether an IR_I32 that is still to come will have zeros above it, if `phi` does.
static bool will_be_clean(const Selection *s, IrValue value, IrValue phi, unsigned reach) {
    const IrInstruction *instruction = &s->code[value];
    if (value == phi || s->facts[value].order != 0 || instruction->operation <= IR_SYMBOL_ADDRESS)
        return value == phi || select_bits(s, value) <= 32;
    switch (instruction->operation) {
    case IR_LOAD:
    case IR_ADD ... IR_SAR:
    case IR_NEG ... IR_NOT:
    case IR_SEXT ... IR_ZEXT:
    case IR_SELECT ... IR_ROTATE:
        return true;
    case IR_PHI: {
        uint32_t count = ssa_block(s->ssa, ssa_block_of(s->ssa, value))->predecessors.count;
        bool is_clean = reach != 0 && count <= MOST_INPUTS_FOLLOWED;
        for (uint32_t i = 0; is_clean && i < count; i++)
            is_clean = will_be_clean(s, ssa_inputs(s->ssa, value)[i], phi, reach - 1);
        return is_clean;
    }
    default:
        return false;
    }
}

static unsigned bits_of_phi(const Selection *s, IrValue phi) {
    unsigned bits = 0;
    for (uint32_t i = 0; i < ssa_block(s->ssa, s->block)->predecessors.count; i++) {
        IrValue input = ssa_inputs(s->ssa, phi)[i];
        if (s->facts[input].order != 0 || s->code[input].operation <= IR_SYMBOL_ADDRESS)
            bits = MAX(bits, select_bits(s, input));
        else if (select_type(s, phi) == IR_I32 && will_be_clean(s, input, phi, PHI_REACH))
            bits = MAX(bits, 32);
        else
            return 64;
    }
    return bits;
}

// For an operation that is done on whole registers of `width` bits.
static unsigned bits_of_arithmetic(const Selection *s, const IrInstruction *instruction,
                                   unsigned width) {
    unsigned left = MIN(select_bits(s, instruction->a), width);
    unsigned right = MIN(select_bits(s, instruction->b), width);
    int64_t count;
    if (instruction->operation == IR_AND)
        return MIN(left, right);
    if (instruction->type < IR_I32)
        return width;
    bool has_count = select_is_immediate(s, instruction->b, &count) && (uint64_t)count < width;
    switch (instruction->operation) {
    case IR_ADD:
        return MAX(left, right) + 1;
    case IR_OR ... IR_XOR:
        return MAX(left, right);
    case IR_MUL:
        return left + right;
    case IR_SHL:
        return has_count ? left + count : width;
    case IR_SHR ... IR_SAR:
        if (instruction->operation == IR_SAR && left == width)
            return width;
        return has_count ? left - MIN(count, left) : left;
    case IR_UDIV:
        return left;
    case IR_UREM:
        return right;
    default:
        return width;
    }
}

// This must agree with the instructions that every target's rules choose.
static unsigned find_bits(const Selection *s, IrValue value) {
    const IrInstruction *instruction = &s->code[value];
    unsigned width = 8 * working_size(instruction->type);
    switch (instruction->operation) {
    case IR_LOAD ... IR_VOLATILE_LOAD:
        return 8 * size_of(instruction->type);
    case IR_ADD ... IR_SAR:
        return MIN(bits_of_arithmetic(s, instruction, width), width);
    case IR_EQ ... IR_UMUL_OVERFLOWS:
        return 1;
    case IR_NEG ... IR_NOT:
        return width;
    case IR_BSWAP:
        if (instruction->type == IR_I16 && select_bits(s, instruction->a) <= 16)
            return 16;
        // fall through
    case IR_CLZ ... IR_CTZ:
    case IR_ROTATE:
        return instruction->type == IR_I32 ? 32 : 64;
    case IR_SEXT ... IR_TRUNCATE:
        if (is_needless(s, instruction))
            return select_bits(s, instruction->a);
        return instruction->operation == IR_ZEXT   ? 8 * size_of(select_type(s, instruction->a))
               : instruction->operation == IR_SEXT ? width
                                                   : 64;
    case IR_SELECT:
        return MIN(MAX(select_bits(s, instruction->b), select_bits(s, instruction->c)), width);
    case IR_PHI:
        return bits_of_phi(s, value);
    default:
        return 64;
    }
}

static bool are_twins(const IrInstruction *one, const IrInstruction *other) {
    static const uint8_t twins[IR_OPERATION_COUNT] = {
        [IR_SDIV] = IR_SREM, [IR_UDIV] = IR_UREM, [IR_SMUL_HIGH] = IR_MUL, [IR_UMUL_HIGH] = IR_MUL};
    return one->a == other->a && one->b == other->b &&
           (twins[one->operation] == other->operation || twins[other->operation] == one->operation);
}

static void find_twin(Selection *s, IrValue value) {
    IrValue other = ssa_links(s->ssa, value)->previous;
    for (unsigned i = 0; i < TWIN_REACH && other != IR_NO_VALUE; i++) {
        if (are_twins(&s->code[value], &s->code[other]) && s->facts[other].twin == IR_NO_VALUE) {
            s->facts[value].twin = other;
            s->facts[other].twin = value;
            return;
        }
        other = ssa_links(s->ssa, other)->previous;
    }
}

static void note_uses(Selection *s, IrValue value) {
    const IrInstruction *instruction = &s->code[value];
    switch (instruction->operation) {
    case IR_COPY:
        s->facts[instruction->b].address_uses++;
        // fall through
    case IR_LOAD ... IR_VOLATILE_STORE:
    case IR_ZERO:
        s->facts[instruction->a].address_uses++;
        break;
    case IR_MUL ... IR_UREM:
    case IR_SMUL_HIGH ... IR_UMUL_HIGH:
        if (instruction->type <= IR_I64)
            find_twin(s, value);
        break;
    case IR_ADD:
        if (instruction->type == IR_I64 && s->code[instruction->a].operation > IR_SYMBOL_ADDRESS &&
            select_is_immediate(s, instruction->b, &(int64_t){0})) {
            s->facts[value].earlier_step = s->facts[instruction->a].step;
            s->facts[instruction->a].step = value;
        }
        break;
    case IR_VA_START:
        s->tuned->saved_size = s->target->save_area_size;
        break;
    case IR_ARGUMENT_AREA:
        s->tuned->saved_size = MAX(s->tuned->saved_size, instruction->a);
        break;
    default:
        break;
    }
}

void select_find_facts(Selection *s) {
    uint32_t order = 0;
    FOR_EACH_BLOCK (block, s->ssa) {
        uint32_t last_write = order;
        s->block = block;
        FOR_EACH_VALUE (value, s->ssa, block) {
            const IrInstruction *instruction = &s->code[value];
            ValueFacts *facts = &s->facts[value];
            bool is_integer = instruction->type != IR_VOID && instruction->type <= IR_I64;
            facts->bits = is_integer ? find_bits(s, value) : 64;
            facts->order = ++order;
            facts->last_write = last_write;
            if (!(ir_operations[instruction->operation].traits & IR_PURE))
                last_write = order;
            note_uses(s, value);
        }
    }
}
