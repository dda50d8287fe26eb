// Renumbering values, in instructions and in all the lists beside them.
#include "ir/splice.h"

IrSplice ir_begin_splice(IrFunction *function, Arena *scratch) {
    uint32_t count = function->instructions.count;
    function->instructions.count = 1;
    function->last_effect = function->accesses.count = 0;
    return (IrSplice){
        function, arena_copy(scratch, function->instructions.items, count * sizeof(IrInstruction)),
        count, NEW_ARRAY(scratch, IrValue, count + 1)};
}

static void renumber(const IrSplice *splice, uint32_t *value) {
    *value = splice->new_values[*value];
}

static void renumber_lists(const IrSplice *splice, const IrInstruction *instruction) {
    IrFunction *function = splice->function;
    if (instruction->operation == IR_CALL) {
        IrCall *call = &function->calls.items[instruction->b];
        call->result.value = instruction->c;
        for (uint32_t i = 0; i < call->argument_count; i++)
            renumber(splice, &function->arguments.items[call->first_argument + i].value);
    } else if (instruction->operation == IR_VA_ARG) {
        function->arguments.items[instruction->b].value = instruction->c;
    } else if (instruction->operation == IR_INTRINSIC ||
               instruction->operation == IR_INTRINSIC_EFFECT) {
        IrIntrinsic *request = &function->intrinsics.items[instruction->a];
        for (unsigned i = 0; i < request->value_count; i++)
            renumber(splice, &request->values[i]);
    } else if (instruction->operation == IR_ASM) {
        const IrAsm *statement = &function->asms.items[instruction->b];
        for (uint32_t i = 0; i < statement->operand_count; i++)
            renumber(splice, (IrValue *)&statement->operands[i].value);
    }
}

IrInstruction *ir_splice_copy(const IrSplice *splice, IrValue value) {
    IrFunction *function = splice->function;
    IrValue new = splice->new_values[value] = function->instructions.count;
    PUSH(function->arena, &function->instructions, splice->old[value]);
    IrInstruction *copy = &function->instructions.items[new];
    uint32_t *fields[] = {&copy->a, &copy->b, &copy->c};
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        if (ir_operations[copy->operation].fields[i] == IR_FIELD_VALUE)
            renumber(splice, fields[i]);
    renumber_lists(splice, copy);
    if (copy->operation == IR_LABEL)
        function->labels.items[copy->a].place = new;
    if (!(ir_operations[copy->operation].traits & IR_PURE))
        function->last_effect = new;
    function->position = copy->position;
    return copy;
}

void ir_end_splice(const IrSplice *splice) {
    IrFunction *function = splice->function;
    splice->new_values[splice->old_count] = function->instructions.count;
    for (uint32_t i = 0; i < function->slots.count; i++)
        renumber(splice, &function->slots.items[i].last_set);
}
