// Building hints, and settling them in the list form, where each instruction keeps its place.
#include "ir/hint.h"

#include "ir/arithmetic.h"
#include "ir/builder.h"

// Changes the count of uses of each value in an instruction's fields.
static void count_uses(IrFunction *function, const IrInstruction *user, bool is_added) {
    const uint32_t fields[] = {user->a, user->b, user->c};
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        if (ir_operations[user->operation].fields[i] != IR_FIELD_VALUE)
            continue;
        if (is_added)
            ir_use(function, fields[i]);
        else
            function->instructions.items[fields[i]].uses--;
    }
}

IrValue ir_hint(IrFunction *function, IrOperation operation, IrType type, uint32_t a, uint32_t b,
                uint32_t c) {
    function->has_hints = true;
    count_uses(function, &(IrInstruction){operation, .a = a, .b = b, .c = c}, true);
    return ir_append(function, operation, type, !(ir_operations[operation].traits & IR_PURE), a, b,
                     c);
}

static void rewrite(IrFunction *function, IrInstruction *old, IrInstruction new) {
    count_uses(function, old, false);
    new.uses = old->uses;
    new.position = old->position;
    *old = new;
}

static void make_constant(IrFunction *function, IrInstruction *old, uint64_t bits) {
    bits = ir_fit_bits(old->type, bits);
    rewrite(function, old, (IrInstruction){IR_CONSTANT, old->type, .a = bits, .b = bits >> 32});
}

// Members are still marked, since they are settled last.
static int64_t visible_size(const IrFunction *function, IrValue address, unsigned mode) {
    uint64_t offset = 0;
    for (int64_t number;;) {
        const IrInstruction *step = &function->instructions.items[address];
        bool is_member = step->operation == IR_MEMBER;
        if (step->operation == IR_SLOT_ADDRESS && mode != (IR_SIZE_OF_MEMBER | IR_SIZE_AT_LEAST))
            number = (int64_t)function->slots.items[step->a].size;
        else if ((step->operation != IR_ADD && !is_member) ||
                 !ir_is_constant(function, step->b, &number))
            return ir_unknown_size(mode);
        if (step->operation == IR_SLOT_ADDRESS ||
            (is_member && mode == IR_SIZE_OF_MEMBER && number >= 0 && (int64_t)offset >= 0))
            return offset > (uint64_t)number ? 0 : (int64_t)(number - offset);
        offset += is_member ? 0 : number;
        mode &= is_member && !(mode & IR_SIZE_AT_LEAST) ? ~IR_SIZE_OF_MEMBER : ~0;
        address = step->a;
    }
}

static void fold(IrFunction *function, IrInstruction *instruction) {
    const IrInstruction *code = function->instructions.items;
    int64_t left, right;
    uint64_t result;
    switch (instruction->operation) {
    case IR_IS_CONSTANT:
        make_constant(function, instruction, code[instruction->a].operation == IR_CONSTANT);
        break;
    case IR_OBJECT_SIZE:
        make_constant(function, instruction,
                      visible_size(function, instruction->a, instruction->b & ~IR_SIZE_MAY_VARY));
        break;
    case IR_ADD ... IR_SAR:
    case IR_EQ ... IR_ULE:
        if (ir_is_constant(function, instruction->a, &left) &&
            ir_is_constant(function, instruction->b, &right) &&
            ir_fold(instruction->operation, code[instruction->a].type, left, right, &result))
            make_constant(function, instruction, result);
        break;
    case IR_SEXT ... IR_TRUNCATE:
    case IR_EXPECT:
        if (instruction->type != IR_I128 && ir_is_constant(function, instruction->a, &left))
            make_constant(function, instruction,
                          instruction->operation == IR_ZEXT
                              ? ir_without_sign(code[instruction->a].type, left)
                              : (uint64_t)left);
        break;
    case IR_BRANCH:
        if (ir_is_constant(function, instruction->b, &left))
            rewrite(function, instruction,
                    (left != 0) == instruction->c
                        ? (IrInstruction){IR_JUMP, .notes = IR_ANCHORED, .a = instruction->a}
                        : (IrInstruction){0});
        break;
    default:
        break;
    }
}

// What only a question needed must not be computed, since it may fault.
static void clear_away(IrFunction *function, IrInstruction *instruction) {
    IrOperation operation = instruction->operation;
    bool is_pure = ir_operations[operation].traits & IR_PURE;
    if (operation == IR_COLD_PATH || operation == IR_PREFETCH ||
        (is_pure && instruction->uses == 0 && !(ir_operations[operation].traits & IR_FIXED))) {
        rewrite(function, instruction, (IrInstruction){0});
    } else if (operation == IR_EXPECT || operation == IR_MEMBER) {
        make_constant(function, &function->instructions.items[instruction->b], 0);
        instruction->operation = IR_ADD;
        instruction->c = 0;
    }
}

void ir_settle_hints(IrFunction *function) {
    for (IrValue value = 1; value < function->instructions.count; value++)
        fold(function, &function->instructions.items[value]);
    for (IrValue value = function->instructions.count - 1; value != 0; value--)
        clear_away(function, &function->instructions.items[value]);
    function->has_hints = false;
}
