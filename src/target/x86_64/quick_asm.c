// Inline assembly: loading the inputs, handing the text to the assembler, and storing the outputs.
// All other values wait in the frame, and no variable has a register that a statement may need.
#include "target/x86_64/asm.h"

#include "as/as.h"

// Carries addresses and bits while the general registers hold no operand yet.
#define CARRIER X86_R11

static bool is_on_x87(const AsmOperand *operand) {
    return operand->place.kind == X86_REGISTER && operand->place.base >= X86_ST0;
}

static bool is_in_general_register(const AsmOperand *operand) {
    return operand->place.kind == X86_REGISTER && !is_vector_register(operand->place.base);
}

static IrType integer_like(IrType type) {
    return IR_I8 + __builtin_ctz(size_of(type));
}

// Whether one move, which needs no other register, takes an operand to or from its own.
static bool moves_directly(const Quick *quick, const AsmOperand *operand) {
    const IrAsmOperand *source = operand->source;
    if (operand->place.kind != X86_REGISTER || is_on_x87(operand) || is_wide(source->type) ||
        source->type == IR_F16 || operand->place.base == X86_RSP || operand->place.base == X86_RBP)
        return false;
    return is_in_general_register(operand) == ir_is_integer(source->type) &&
           (!source->is_address || asm_local_of(quick, source).kind != X86_ABSENT);
}

// Copies an input to a temporary, from where it can go to any kind of place.
static X86Operand stage_input(Quick *quick, const IrAsmOperand *source) {
    X86Operand copy = quick_temporary(quick);
    if (source->is_address) {
        quick_load(quick, IR_POINTER, CARRIER, source->value);
        quick->held = ONLY(CARRIER);
        quick_copy_block(quick, copy, x86_memory(CARRIER, 0), size_of(source->type));
    } else {
        X86Register carrier = source->type <= IR_I64 ? CARRIER : SPARE_VECTOR;
        quick_load(quick, source->type, carrier, source->value);
        quick_store(quick, source->type, copy, x86_register(carrier));
    }
    return copy;
}

static bool needs_loading(const AsmOperand *operand) {
    return operand->is_read &&
           (operand->place.kind == X86_REGISTER || operand->tie >= 0 ||
            (operand->place.kind == X86_MEMORY && !operand->source->is_address));
}

// Pushes the inputs that may be anywhere on the x87's stack, then %st(1), then %st(0).
static unsigned push_x87_inputs(Asm *assembly, const X86Operand *copies) {
    uint32_t count = assembly->statement->operand_count;
    unsigned depth = 0;
    for (uint32_t i = 0; i < count; i++)
        depth += needs_loading(&assembly->operands[i]) && is_on_x87(&assembly->operands[i]);
    unsigned level = depth;
    for (X86Register wanted = X86_ST0 + 2; wanted >= X86_ST0; wanted--) {
        for (uint32_t i = 0; i < count; i++) {
            AsmOperand *operand = &assembly->operands[i];
            X86Register asked =
                operand->tie >= 0 ? assembly->operands[operand->tie].x87 : operand->x87;
            if (needs_loading(operand) && is_on_x87(operand) && asked == wanted) {
                quick_push_x87(assembly->quick, operand->source->type, copies[i]);
                operand->place.base = X86_ST0 + --level;
            }
        }
    }
    return depth;
}

static void load_input(Asm *assembly, const AsmOperand *operand, X86Operand copy) {
    Quick *quick = assembly->quick;
    IrType type = operand->source->type;
    if (operand->is_pair)
        quick_load_place(quick, &(AbiPlace){.registers = {X86_RAX, X86_RDX}}, copy);
    else if (operand->place.base != X86_RSP && operand->place.base != X86_RBP)
        quick_move(quick, is_in_general_register(operand) ? integer_like(type) : type,
                   operand->place.base, copy);
}

// Returns how many inputs are on the x87's stack.
static unsigned load_inputs(Asm *assembly) {
    Quick *quick = assembly->quick;
    uint32_t count = assembly->statement->operand_count;
    X86Operand copies[MOST_ASM_OPERANDS];
    for (uint32_t i = 0; i < count; i++) {
        AsmOperand *operand = &assembly->operands[i];
        copies[i] = asm_local_of(quick, operand->source);
        if (!needs_loading(operand) || moves_directly(quick, operand))
            continue;
        copies[i] = stage_input(quick, operand->source);
        if (operand->place.kind != X86_MEMORY)
            continue;
        if (operand->tie < 0) {
            operand->place = copies[i];
        } else {
            quick_load(quick, IR_POINTER, CARRIER, assembly->operands[operand->tie].source->value);
            quick->held = ONLY(CARRIER);
            quick_copy_block(quick, x86_memory(CARRIER, 0), copies[i],
                             size_of(operand->source->type));
        }
    }
    for (uint32_t i = 0; i < count; i++) {
        const AsmOperand *operand = &assembly->operands[i];
        if (operand->has_address_register)
            quick_load(quick, IR_POINTER, operand->place.base, operand->source->value);
        else if (!operand->source->is_address && moves_directly(quick, operand))
            quick_load(quick, operand->source->type, operand->place.base, operand->source->value);
        else if (needs_loading(operand) && operand->place.kind == X86_REGISTER &&
                 !is_on_x87(operand))
            load_input(assembly, operand, copies[i]);
    }
    return push_x87_inputs(assembly, copies);
}

static void save_output(Quick *quick, const AsmOperand *operand, X86Operand copy) {
    X86Operand reg = operand->place;
    if (operand->condition >= 0) {
        emit1(quick, X86_SETO + operand->condition, 1, reg);
        emit2(quick, X86_MOVZB, 4, reg, reg);
    }
    if (operand->is_pair)
        quick_store_place(quick, &(AbiPlace){.registers = {X86_RAX, X86_RDX}}, copy);
    else if (moves_directly(quick, operand))
        quick_store(quick, operand->source->type, asm_local_of(quick, operand->source), reg);
    else
        quick_store(quick,
                    ir_is_wide_vector(operand->source->type) ? IR_I8X32
                    : is_vector_register(reg.base)           ? IR_I8X16
                                                             : IR_I64,
                    copy, reg);
}

// The text pops the x87 inputs that are tied to outputs or clobbered; the others are still there.
static void pop_x87_operands(Asm *assembly, const X86Operand *copies, unsigned inputs) {
    unsigned popped = assembly->x87_clobbers;
    for (unsigned level = 0; level < 2; level++) {
        for (uint32_t i = 0; i < assembly->statement->output_count; i++) {
            const AsmOperand *operand = &assembly->operands[i];
            if (is_on_x87(operand) && operand->place.base == X86_ST0 + level) {
                quick_pop_x87(assembly->quick, operand->source->type, copies[i]);
                popped |= (unsigned)(operand->is_read || operand->is_matched) << level;
            }
        }
    }
    for (unsigned level = 0; level < inputs; level++)
        if (!(popped >> level & 1))
            emit1(assembly->quick, X86_FSTP_ST, 0, x86_register(X86_ST0));
}

// An output that is not a local goes to a temporary first, which frees the registers for their
// addresses.
static void store_outputs(Asm *assembly, unsigned x87_inputs) {
    Quick *quick = assembly->quick;
    uint32_t count = assembly->statement->output_count;
    X86Operand copies[MOST_ASM_OPERANDS];
    for (uint32_t i = 0; i < count; i++) {
        const AsmOperand *operand = &assembly->operands[i];
        bool is_in_register = operand->place.kind == X86_REGISTER;
        copies[i] = is_in_register && !moves_directly(quick, operand) ? quick_temporary(quick)
                                                                      : (X86Operand){0};
        if (is_in_register && !is_on_x87(operand))
            save_output(quick, operand, copies[i]);
    }
    pop_x87_operands(assembly, copies, x87_inputs);
    quick->held = ONLY(CARRIER);
    for (uint32_t i = 0; i < count; i++) {
        const IrAsmOperand *source = assembly->operands[i].source;
        if (copies[i].kind == X86_ABSENT)
            continue;
        quick_load(quick, IR_POINTER, CARRIER, source->value);
        quick_copy_block(quick, x86_memory(CARRIER, 0), copies[i], size_of(source->type));
    }
}

bool quick_assemble_statement(Quick *quick, Asm *assembly) {
    Buffer text = {.arena = quick->arena};
    assembly->quick = quick;
    quick->asm_count++;
    if (assembly->statement->is_basic) {
        buffer_str(&text, assembly->statement->text);
    } else if (assembly->fault || !asm_expand(assembly, &text)) {
        diag_error(quick->stream->object->diag, assembly->position, "%s", assembly->fault);
        return false;
    }
    buffer_terminate(&text);
    as_assemble_inline(quick->stream, buffer_contents(&text), assembly->position);
    return true;
}

// With operands to store, each label of an `asm goto` is reached by way of a stub that does so.
static void emit_statement(Asm *assembly) {
    Quick *quick = assembly->quick;
    const IrAsm *statement = assembly->statement;
    unsigned x87_inputs = load_inputs(assembly);
    bool has_stubs =
        statement->label_count != 0 && (statement->output_count != 0 || x87_inputs != 0);
    assembly->labels = NEW_ARRAY(quick->arena, ObjSymbol, statement->label_count);
    for (uint32_t i = 0; i < statement->label_count; i++)
        assembly->labels[i] =
            has_stubs ? quick_new_label(quick) : quick_label(quick, statement->labels[i]);
    if (!quick_assemble_statement(quick, assembly))
        return;
    store_outputs(assembly, x87_inputs);
    if (!has_stubs)
        return;
    ObjSymbol done = quick_new_label(quick);
    x86_jump(quick->stream, X86_CC_ALWAYS, done);
    for (uint32_t i = 0; i < statement->label_count; i++) {
        stream_define(quick->stream, assembly->labels[i]);
        store_outputs(assembly, x87_inputs);
        x86_jump(quick->stream, X86_CC_ALWAYS, quick_label(quick, statement->labels[i]));
    }
    stream_define(quick->stream, done);
}

void quick_asm(Quick *quick, IrValue value) {
    const IrAsm *statement = &quick->function->asms.items[quick->code[value].b];
    Asm assembly = {quick,          statement,    quick->code,
                    quick->dialect, quick->arena, .position = quick->code[value].position};
    if (statement->is_basic || !asm_read(&assembly) || !asm_spares_frame_pointer(&assembly) ||
        !asm_choose_places(&assembly)) {
        quick_spill_all(quick);
        quick_assemble_statement(quick, &assembly);
        return;
    }
    for (uint32_t i = 0; i < statement->operand_count; i++)
        if (assembly.operands[i].place.kind != X86_IMMEDIATE)
            quick_prepare(quick, statement->operands[i].value, NO_HINT);
    // One output may be the variable that points to another.
    for (uint32_t i = 0; i < statement->output_count; i++)
        if (quick->code[statement->operands[i].value].operation == IR_GET)
            quick_select(quick, statement->operands[i].value, NO_HINT);
    quick_spill_all(quick);
    emit_statement(&assembly);
    for (uint32_t i = 0; i < statement->operand_count; i++)
        quick_release(quick, statement->operands[i].value);
}
