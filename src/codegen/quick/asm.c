// Inline assembly: loading the inputs, handing the text to the assembler, and storing the outputs.
// All other values wait in the frame, and no variable has a register that a statement may need.
#include "codegen/quick/asm.h"

// Inputs are loaded in this order, and outputs saved in the opposite, so that no move changes a
// spare register that holds an operand.
typedef enum { TURN_OF_MOST, TURN_OF_SPARES, TURN_OF_FIRST_SPARE } Turn;

static Turn turn_of(const AsmMoves *moves, const AsmOperand *operand) {
    if (operand->place.kind != ASM_REGISTER || !(moves->spares & register_bit(operand->place.base)))
        return TURN_OF_MOST;
    return operand->place.base == first_register(moves->spares) ? TURN_OF_FIRST_SPARE
                                                                : TURN_OF_SPARES;
}

static bool is_in_general_register(const Asm *assembly, const AsmOperand *operand) {
    return !(assembly->syntax->vector & register_bit(operand->place.base));
}

static bool is_in_pointer(const Asm *assembly, const AsmOperand *operand) {
    return asm_pointers(assembly->syntax) & register_bit(operand->place.base);
}

static AsmPlace second_half(AsmPlace memory) {
    memory.value += 8;
    return memory;
}

// Whether one move, which needs no other register, takes an operand to or from its own.
static bool moves_directly(const Asm *assembly, const AsmMoves *moves, const AsmOperand *operand) {
    const IrAsmOperand *source = operand->source;
    if (operand->place.kind != ASM_REGISTER || is_wide(source->type) || source->type == IR_F16 ||
        is_in_pointer(assembly, operand) || turn_of(moves, operand) != TURN_OF_MOST)
        return false;
    return is_in_general_register(assembly, operand) == ir_is_integer(source->type) &&
           (!source->is_address || asm_local_of(assembly->quick, source).kind != ASM_NOWHERE);
}

// The memory at an address, by way of the carrier.
static AsmPlace carry(Quick *quick, const AsmMoves *moves, IrValue address) {
    quick->rules->load(quick, IR_POINTER, moves->carrier, address);
    quick->held = register_bit(moves->carrier);
    return asm_in_memory(moves->carrier, 0);
}

// Copies an input to a temporary, from where it can go to any kind of place.
static AsmPlace stage_input(Quick *quick, const AsmMoves *moves, const IrAsmOperand *source) {
    AsmPlace copy = asm_temporary(quick);
    if (source->is_address) {
        moves->copy(quick, copy, carry(quick, moves, source->value), size_of(source->type));
    } else {
        unsigned carrier = source->type <= IR_I64 ? moves->carrier : quick->rules->vector_spare;
        quick->rules->load(quick, source->type, carrier, source->value);
        moves->write(quick, source->type, copy, carrier);
    }
    return copy;
}

static bool needs_loading(const AsmOperand *operand) {
    return operand->is_read &&
           (operand->place.kind == ASM_REGISTER || operand->place.kind == ASM_STACKED ||
            operand->tie >= 0 ||
            (operand->place.kind == ASM_MEMORY && !operand->source->is_address));
}

// Pushes the inputs that may be anywhere on the stack, then the second, then the top.
static unsigned push_inputs(Asm *assembly, const AsmMoves *moves, const AsmPlace *copies) {
    uint32_t count = assembly->statement->operand_count;
    unsigned depth = 0;
    for (uint32_t i = 0; i < count; i++)
        depth += assembly->operands[i].is_read && assembly->operands[i].place.kind == ASM_STACKED;
    unsigned level = depth;
    for (StackLevel wanted = STACK_ANYWHERE; wanted >= STACK_TOP; wanted--) {
        for (uint32_t i = 0; i < count; i++) {
            AsmOperand *operand = &assembly->operands[i];
            StackLevel asked =
                operand->tie >= 0 ? assembly->operands[operand->tie].level : operand->level;
            if (operand->is_read && operand->place.kind == ASM_STACKED && asked == wanted) {
                moves->push(assembly->quick, operand->source->type, copies[i]);
                operand->place.base = --level;
            }
        }
    }
    return depth;
}

static void load_input(Asm *assembly, const AsmMoves *moves, const AsmOperand *operand,
                       AsmPlace copy) {
    Quick *quick = assembly->quick;
    const IrAsmOperand *source = operand->source;
    unsigned reg = operand->place.base;
    if (operand->has_address_register) {
        if (source->is_address)
            quick->rules->load(quick, IR_POINTER, reg, source->value);
        else
            moves->point(quick, reg, copy);
    } else if (!source->is_address && moves_directly(assembly, moves, operand)) {
        quick->rules->load(quick, source->type, reg, source->value);
    } else if (!operand->is_read || operand->place.kind != ASM_REGISTER) {
        return;
    } else if (operand->is_pair) {
        moves->read(quick, IR_I64, reg, copy);
        moves->read(quick, IR_I64, reg + assembly->syntax->pair_distance, second_half(copy));
    } else if (!is_in_pointer(assembly, operand)) {
        bool is_bits = is_in_general_register(assembly, operand);
        moves->read(quick, is_bits ? largest_integer_in(size_of(source->type)) : source->type, reg,
                    copy);
    }
}

// Returns how many inputs are on the stack of registers.
static unsigned load_inputs(Asm *assembly, const AsmMoves *moves) {
    Quick *quick = assembly->quick;
    uint32_t count = assembly->statement->operand_count;
    AsmPlace copies[MOST_ASM_OPERANDS];
    for (uint32_t i = 0; i < count; i++) {
        AsmOperand *operand = &assembly->operands[i];
        copies[i] = asm_local_of(quick, operand->source);
        if (!needs_loading(operand) || moves_directly(assembly, moves, operand))
            continue;
        copies[i] = stage_input(quick, moves, operand->source);
        if (operand->place.kind != ASM_MEMORY || operand->has_address_register)
            continue;
        if (operand->tie < 0)
            operand->place = copies[i];
        else
            moves->copy(quick, carry(quick, moves, assembly->operands[operand->tie].source->value),
                        copies[i], size_of(operand->source->type));
    }
    for (Turn turn = TURN_OF_MOST; turn <= TURN_OF_FIRST_SPARE; turn++)
        for (uint32_t i = 0; i < count; i++)
            if (turn_of(moves, &assembly->operands[i]) == turn)
                load_input(assembly, moves, &assembly->operands[i], copies[i]);
    return push_inputs(assembly, moves, copies);
}

static void save_output(Asm *assembly, const AsmMoves *moves, const AsmOperand *operand,
                        AsmPlace copy) {
    Quick *quick = assembly->quick;
    IrType type = operand->source->type;
    unsigned reg = operand->place.base;
    if (operand->condition >= 0)
        moves->set(quick, reg, operand->condition);
    if (moves_directly(assembly, moves, operand)) {
        moves->write(quick, type, asm_local_of(quick, operand->source), reg);
        return;
    }
    IrType whole = ir_is_wide_vector(type)                     ? IR_I8X32
                   : is_in_general_register(assembly, operand) ? IR_I64
                                                               : IR_I8X16;
    moves->write(quick, whole, copy, reg);
    if (operand->is_pair)
        moves->write(quick, whole, second_half(copy), reg + assembly->syntax->pair_distance);
}

// The text pops the inputs that are tied to outputs or clobbered; the others are still there.
static void pop_operands(Asm *assembly, const AsmMoves *moves, const AsmPlace *copies,
                         unsigned inputs) {
    unsigned popped = assembly->clobbered_levels;
    for (unsigned level = 0; level < 2; level++) {
        for (uint32_t i = 0; i < assembly->statement->output_count; i++) {
            const AsmOperand *operand = &assembly->operands[i];
            if (operand->place.kind == ASM_STACKED && operand->place.base == level) {
                moves->pop(assembly->quick, operand->source->type, copies[i]);
                popped |= (unsigned)(operand->is_read || operand->is_matched) << level;
            }
        }
    }
    for (unsigned level = 0; level < inputs; level++)
        if (!(popped >> level & 1))
            moves->pop(assembly->quick, IR_VOID, (AsmPlace){0});
}

// An output that is not a local goes to a temporary first, which frees the registers for their
// addresses.
static void store_outputs(Asm *assembly, const AsmMoves *moves, unsigned stacked_inputs) {
    Quick *quick = assembly->quick;
    uint32_t count = assembly->statement->output_count;
    AsmPlace copies[MOST_ASM_OPERANDS];
    for (uint32_t i = 0; i < count; i++) {
        const AsmOperand *operand = &assembly->operands[i];
        bool is_copied =
            operand->place.kind != ASM_MEMORY && !moves_directly(assembly, moves, operand);
        copies[i] = is_copied ? asm_temporary(quick) : (AsmPlace){0};
    }
    for (Turn turn = TURN_OF_FIRST_SPARE + 1; turn-- != TURN_OF_MOST;)
        for (uint32_t i = 0; i < count; i++) {
            const AsmOperand *operand = &assembly->operands[i];
            if (operand->place.kind == ASM_REGISTER && turn_of(moves, operand) == turn)
                save_output(assembly, moves, operand, copies[i]);
        }
    pop_operands(assembly, moves, copies, stacked_inputs);
    for (uint32_t i = 0; i < count; i++) {
        const IrAsmOperand *source = assembly->operands[i].source;
        if (copies[i].kind != ASM_NOWHERE)
            moves->copy(quick, carry(quick, moves, source->value), copies[i],
                        size_of(source->type));
    }
}

// With operands to store, each label of an `asm goto` is reached by way of a stub that does so.
static void emit_statement(Asm *assembly, const AsmMoves *moves) {
    Quick *quick = assembly->quick;
    const IrAsm *statement = assembly->statement;
    unsigned stacked_inputs = load_inputs(assembly, moves);
    bool has_stubs =
        statement->label_count != 0 && (statement->output_count != 0 || stacked_inputs != 0);
    assembly->labels = NEW_ARRAY(quick->arena, ObjSymbol, statement->label_count);
    for (uint32_t i = 0; i < statement->label_count; i++)
        assembly->labels[i] =
            has_stubs ? quick_new_label(quick) : quick_label(quick, statement->labels[i]);
    if (!asm_assemble(assembly, quick))
        return;
    store_outputs(assembly, moves, stacked_inputs);
    if (!has_stubs)
        return;
    ObjSymbol done = quick_new_label(quick);
    quick->rules->jump(quick, done);
    for (uint32_t i = 0; i < statement->label_count; i++) {
        stream_define(quick->stream, assembly->labels[i]);
        store_outputs(assembly, moves, stacked_inputs);
        quick->rules->jump(quick, quick_label(quick, statement->labels[i]));
    }
    stream_define(quick->stream, done);
}

void quick_asm(Quick *quick, IrValue value) {
    const AsmMoves *moves = quick->rules->asm_moves;
    const IrAsm *statement = &quick->function->asms.items[quick->code[value].b];
    Asm assembly = {moves->syntax,  statement,    quick->code,
                    quick->dialect, quick->arena, quick->code[value].position,
                    .quick = quick};
    if (statement->is_basic || !asm_read(&assembly) || !asm_spares_frame_pointer(&assembly) ||
        !asm_choose_places(&assembly, moves)) {
        quick_spill_all(quick);
        asm_assemble(&assembly, quick);
        return;
    }
    for (uint32_t i = 0; i < statement->operand_count; i++)
        if (assembly.operands[i].place.kind != ASM_IMMEDIATE)
            quick_prepare(quick, statement->operands[i].value, NO_HINT);
    // One output may be the variable that points to another.
    for (uint32_t i = 0; i < statement->output_count; i++)
        if (quick->code[statement->operands[i].value].operation == IR_GET)
            quick_select(quick, statement->operands[i].value, NO_HINT);
    quick_spill_all(quick);
    emit_statement(&assembly, moves);
    for (uint32_t i = 0; i < statement->operand_count; i++)
        quick_release(quick, statement->operands[i].value);
}
