// Instructions that the source asks for by name, as the intrinsics' headers do. The assembler's
// table says what each takes. If it has room for a result before the arguments, that is where the
// result goes; otherwise the result replaces the first argument.
#include "target/x86_64/quick.h"

#undef ONLY // the table has a macro of this name too
#include "target/x86_64/match.h"

typedef enum { AS_REGISTER, AS_MEMORY, AS_IMMEDIATE, AS_VECTOR } Role;

// A row that suits a request, and how it takes each argument.
typedef struct {
    X86Instruction instruction;
    unsigned first; // the operand that the first argument is
    Role roles[2];
} Choice;

static const Candidates *candidates_for(Quick *quick, Str name) {
    Candidates *known = map_get(&quick->mnemonics, name);
    if (!known) {
        known = NEW_ARRAY(quick->arena, Candidates, 2); // AT&T's come first
        x86_find_candidates(quick->arena, &(MnemonicIndex){0}, name, known);
        name.text = arena_string(quick->arena, name);
        map_entry(&quick->mnemonics, name)->value = known;
    }
    return known;
}

static bool holds(unsigned pattern, IrType type, Choice *choice) {
    if (!ir_is_integer(type))
        return PATTERN_CLASS(pattern) == CLASS_VECTOR && type != IR_F80;
    if (PATTERN_WIDTH(pattern) == WIDTH_SIZE)
        choice->instruction.size = size_of(type);
    return !is_wide(type) && (PATTERN_CLASS(pattern) == CLASS_LONG ||
                              (PATTERN_CLASS(pattern) == CLASS_GENERAL &&
                               pattern_bytes(pattern, size_of(type), 0) == size_of(type)));
}

static bool is_for_immediate(unsigned pattern) {
    return PATTERN_PLACE(pattern) == PLACE_IMMEDIATE && PATTERN_WIDTH(pattern) == WIDTH_8;
}

// Only when `is_lenient` may an int stand for a vector, as the count of a shift does.
static bool takes_argument(const Quick *quick, const IrIntrinsic *request, IrValue argument,
                           unsigned index, unsigned pattern, bool is_lenient, Choice *choice) {
    IrType type = quick_type(quick, argument);
    Role *role = &choice->roles[index];
    int64_t number;
    if (request->is_address[index]) {
        *role = AS_MEMORY;
        return pattern & OR_MEMORY && PATTERN_PLACE(pattern) == PLACE_RM &&
               PATTERN_SPECIAL(pattern) == SPECIAL_NONE;
    }
    if (is_for_immediate(pattern)) {
        *role = AS_IMMEDIATE;
        return quick_is_immediate(quick, argument, &number) && number == (uint8_t)number;
    }
    *role = holds(pattern, type, choice) ? AS_REGISTER : AS_VECTOR;
    return *role == AS_REGISTER ||
           (is_lenient && index == 1 && type == IR_I32 && PATTERN_CLASS(pattern) == CLASS_VECTOR);
}

static bool suits(const Quick *quick, const IrInstruction *use, const X86Row *row, bool is_lenient,
                  Choice *choice) {
    const IrIntrinsic *request = &quick->function->intrinsics.items[use->c];
    uint16_t patterns[X86_MAX_OPERANDS];
    unsigned count = row_patterns(row, true, patterns);
    *choice = (Choice){.instruction.opcode = row - x86_rows,
                       .first = count - request->value_count - (request->largest != 0)};
    if (choice->first > (use->type != IR_VOID) ||
        (request->largest != 0 && !is_for_immediate(patterns[count - 1])))
        return false;
    for (unsigned i = 0; i < request->value_count; i++)
        if (!takes_argument(quick, request, i == 0 ? use->a : use->b, i,
                            patterns[choice->first + i], is_lenient, choice))
            return false;
    if (use->type != IR_VOID && (count == 0 || !holds(patterns[0], use->type, choice) ||
                                 (choice->first == 0 && choice->roles[0] != AS_REGISTER)))
        return false;
    return !(row->flags & BWLQ) || row->flags & choice->instruction.size;
}

static bool choose(Quick *quick, const IrInstruction *use, Choice *choice) {
    const IrIntrinsic *request = &quick->function->intrinsics.items[use->c];
    Diagnostics *diag = quick->stream->object->diag;
    if (request->immediate > request->largest) {
        diag_error(diag, use->position,
                   "the last argument of this intrinsic must be a constant from 0 to %u",
                   request->largest);
        return false;
    }
    const Candidates *candidates = candidates_for(quick, request->name);
    for (int is_lenient = 0; is_lenient <= 1; is_lenient++)
        for (uint32_t i = 0; i < candidates->count; i++)
            if (candidates->items[i].form == FORM_LEGACY &&
                suits(quick, use, candidates->items[i].row, is_lenient, choice))
                return true;
    diag_error(diag, use->position, "no instruction '%.*s' takes these operands",
               STR_ARGS(request->name));
    return false;
}

static X86Operand take_argument(Quick *quick, const Plan *plan, IrType type, Role role) {
    if (role == AS_MEMORY || role == AS_IMMEDIATE)
        return quick_take(quick, plan);
    X86Register reg = quick_take_register(quick, plan, type);
    if (role == AS_REGISTER)
        return x86_register(reg);
    emit_registers(quick, X86_MOVD_X_RM, 0, SPARE_VECTOR, reg);
    return x86_register(SPARE_VECTOR);
}

void quick_intrinsic(Quick *quick, IrValue value, X86Register hint) {
    const IrInstruction *use = &quick->code[value];
    const IrIntrinsic *request = &quick->function->intrinsics.items[use->c];
    IrValue arguments[] = {use->a, use->b};
    unsigned count = MIN(request->value_count, COUNT_OF(arguments));
    Choice choice;
    if (!choose(quick, use, &choice)) {
        if (use->type != IR_VOID)
            quick_define_in_frame(quick, value);
        return;
    }
    bool replaces = use->type != IR_VOID && choice.first == 0;
    if (replaces && quick->variables & register_bit(hint) && quick_reads(quick, use->b, hint))
        hint = NO_HINT;
    Plan plans[COUNT_OF(arguments)];
    for (unsigned i = 0; i < count; i++) {
        if (choice.roles[i] == AS_MEMORY)
            quick_plan_address(quick, &plans[i], arguments[i], 0);
        else
            quick_plan(quick, &plans[i], arguments[i], replaces && i == 0 ? hint : NO_HINT);
    }
    X86Operand *operands = choice.instruction.operands;
    for (unsigned i = 0; i < count; i++) {
        IrType type = quick_type(quick, arguments[i]);
        operands[choice.first + i] =
            replaces && i == 0 ? x86_register(quick_take_writable(quick, &plans[i], type, hint))
                               : take_argument(quick, &plans[i], type, choice.roles[i]);
    }
    if (request->largest != 0)
        operands[choice.first + count] = x86_immediate(request->immediate);
    if (choice.first != 0)
        operands[0] = x86_register(quick_allocate(quick, use->type, hint));
    x86_emit(quick->stream, &choice.instruction);
    if (use->type != IR_VOID)
        quick_define(quick, value, operands[0].base);
}
