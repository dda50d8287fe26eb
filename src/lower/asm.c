// Asm statements. The IR takes each output by its address, so one that has none, a bit-field, goes
// through a temporary.
#include "c/asm.h"
#include "as/as.h"
#include "lower/lowering.h"

static IrType operand_type(const Lowering *l, const Type *type) {
    if (!is_aggregate(l, type))
        return lower_type(l, type);
    return type->is_complete && is_integer_size(type->size, 16) ? ir_sized_integer(type->size)
                                                                : IR_VOID;
}

static IrAsmOperand describe_operand(const Lowering *l, const AsmOperand *operand) {
    const Node *node = operand->value;
    const char *name =
        node->kind == NODE_LOCAL ? attribute_details(node->decl->attributes)->assembler_name : NULL;
    return (IrAsmOperand){.name = operand->name,
                          .constraint = operand->constraint,
                          .register_name = str_from(name ? name : ""),
                          .type = operand_type(l, node->type)};
}

static void lower_input(Lowering *l, const AsmOperand *operand, IrAsmOperand *lowered) {
    lowered->is_address = operand->is_memory || is_aggregate(l, operand->value->type);
    lowered->value = operand->is_memory ? lower_address(l, lower_lvalue(l, operand->value))
                                        : lower_value(l, operand->value);
}

static Lvalue lower_output(Lowering *l, const AsmOperand *operand, IrAsmOperand *lowered) {
    const Type *type = operand->value->type;
    Lvalue target = lower_lvalue(l, operand->value);
    lowered->is_address = true;
    lowered->is_volatile = type->qualifiers & QUALIFIER_VOLATILE;
    lowered->value = target.bit_width != 0 ? lower_copy(l, type, lower_load(l, target, type))
                                           : lower_address(l, target);
    return target;
}

static void store_bit_fields(Lowering *l, const Assembly *assembly, const IrAsmOperand *operands,
                             const Lvalue *targets) {
    for (uint32_t i = 0; i < assembly->output_count; i++) {
        const Type *type = assembly->operands.items[i].value->type;
        if (targets[i].bit_width != 0)
            lower_store(l, targets[i], type, lower_read(l, operands[i].value, type));
    }
}

NO_INLINE void lower_asm(Lowering *l, const Node *node) {
    const Assembly *assembly = node->assembly;
    IrAsmOperand *operands = NEW_ARRAY(&l->scratch, IrAsmOperand, assembly->operands.count);
    Lvalue *targets = NEW_ARRAY(&l->scratch, Lvalue, assembly->output_count);
    for (uint32_t i = 0; i < assembly->operands.count; i++) {
        const AsmOperand *operand = &assembly->operands.items[i];
        operands[i] = describe_operand(l, operand);
        if (i < assembly->output_count)
            targets[i] = lower_output(l, operand, &operands[i]);
        else
            lower_input(l, operand, &operands[i]);
    }
    uint32_t label_count = assembly->labels.count;
    IrLabel *labels = NEW_ARRAY(&l->scratch, IrLabel, label_count);
    Str *label_names = NEW_ARRAY(&l->scratch, Str, label_count);
    for (uint32_t i = 0; i < label_count; i++) {
        labels[i] = ir_new_label(&l->ir);
        label_names[i] = name_str(assembly->labels.items[i]->name);
    }
    l->ir.position = node->position;
    ir_asm(&l->ir, &(IrAsm){assembly->text, assembly->is_basic, operands, assembly->output_count,
                            assembly->operands.count, assembly->clobbers.items,
                            assembly->clobbers.count, labels, label_names, label_count});
    store_bit_fields(l, assembly, operands, targets);
    if (label_count == 0)
        return;
    // Each jump lands first on code that does what leaving the statement that way takes.
    IrLabel end = ir_new_label(&l->ir);
    ir_jump(&l->ir, end);
    for (uint32_t i = 0; i < label_count; i++) {
        ir_place_label(&l->ir, labels[i]);
        store_bit_fields(l, assembly, operands, targets);
        lower_goto(l, assembly->labels.items[i]);
    }
    ir_place_label(&l->ir, end);
}

IrValue lower_machine_builtin(Lowering *l, const MachineBuiltin *builtin, const Type *type,
                              const Operand *arguments, uint32_t count) {
    lower_require_features(l, builtin->needs, l->ir.position);
    uint32_t outputs = type->kind != TYPE_VOID;
    IrAsmOperand *operands = NEW_ARRAY(&l->scratch, IrAsmOperand, outputs + count);
    if (outputs != 0)
        operands[0] = (IrAsmOperand){.constraint = STR("=&r"),
                                     .type = lower_type(l, type),
                                     .is_address = true,
                                     .value = lower_temporary(l, type)};
    for (uint32_t i = 0; i < count; i++)
        operands[outputs + i] = (IrAsmOperand){.constraint = STR("r"),
                                               .type = lower_type(l, arguments[i].type),
                                               .value = arguments[i].value};
    Vector(Str) clobbers = {0};
    for (const char *name = builtin->clobbers; *name; name = strchr(name, ' ') + 1)
        PUSH(&l->scratch, &clobbers, (Str){name, strcspn(name, " ")});
    ir_asm(&l->ir, &(IrAsm){.text = str_from(builtin->text),
                            .operands = operands,
                            .output_count = outputs,
                            .operand_count = outputs + count,
                            .clobbers = clobbers.items,
                            .clobber_count = clobbers.count});
    return outputs != 0 ? lower_read(l, operands[0].value, type) : IR_NO_VALUE;
}

// With no initialiser it starts as what the register holds, which is how programs read the stack
// pointer.
COLD void lower_register_variable(Lowering *l, const Decl *decl, bool has_initializer) {
    const char *name = attribute_details(decl->attributes)->assembler_name;
    if (!name)
        return;
    IrType type = lower_type(l, decl->type);
    if (!codegen_is_register(target_for(l->dialect->machine), str_from(name))) {
        diag_error(l->diag, decl->position, "invalid register name '%s' for '%s'", name,
                   decl->name->text);
    } else if (!has_initializer && type >= IR_I8 && type <= IR_I64) {
        IrAsmOperand *operand = NEW(&l->scratch, IrAsmOperand);
        *operand = (IrAsmOperand){.constraint = STR("=r"),
                                  .register_name = str_from(name),
                                  .type = type,
                                  .is_address = true,
                                  .value = lower_address(l, lower_local(l, decl))};
        ir_asm(
            &l->ir,
            &(IrAsm){.text = STR(""), .operands = operand, .output_count = 1, .operand_count = 1});
    }
}

void lower_file_assembly(Lowering *l, const FileAssembly *list, uint32_t count) {
    if (l->assembled < count)
        stream_switch(l->stream, l->text);
    for (; l->assembled < count; l->assembled++)
        as_assemble_inline(l->stream, list[l->assembled].text, list[l->assembled].position);
}
