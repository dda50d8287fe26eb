// Matching an intrinsic to the assembler's table. If a row has room for a result before the
// arguments, that is where the result goes; otherwise it replaces the first argument. A function
// that has AVX gets the VEX form of every instruction that has one.
#include "target/x86_64/intrinsic.h"

#include "codegen/intrinsic.h"
#include "machine/x86_64_features.h"
#include "target/x86_64/match.h"

// The registers that instructions use though assembly text does not name them.
typedef struct {
    const char *mnemonic;
    uint8_t written;
    uint8_t read[X86_MAX_OPERANDS]; // for each argument
} Unnamed;

#define NAMED_OPERAND X86_NO_REGISTER
static const Unnamed unnamed_registers[] = {
    {"pcmpestri", X86_RCX, {NAMED_OPERAND, X86_RAX, NAMED_OPERAND, X86_RDX}},
    {"pcmpestrm", X86_XMM0, {NAMED_OPERAND, X86_RAX, NAMED_OPERAND, X86_RDX}},
    {"pcmpistri", X86_RCX, {NAMED_OPERAND, NAMED_OPERAND, NAMED_OPERAND, NAMED_OPERAND}},
    {"pcmpistrm", X86_XMM0, {NAMED_OPERAND, NAMED_OPERAND, NAMED_OPERAND, NAMED_OPERAND}},
    {NULL, X86_NO_REGISTER, {NAMED_OPERAND, NAMED_OPERAND, NAMED_OPERAND, NAMED_OPERAND}},
};

// All that a name may mean.
typedef struct {
    Candidates plain;
    Candidates with_v;
    const Unnamed *unnamed;
    const X86Row *setter; // for a name such as "ptest; sete"
} Meaning;

// One attempt at a row.
typedef struct {
    const IrFunction *function;
    const IrInstruction *use;
    const IrIntrinsic *request;
    const Meaning *meaning;
    bool is_lenient; // an int may stand for a vector, as the count of a shift does
    IntrinsicForm *form;
} Trial;

static Candidates candidates_for(Arena *arena, MnemonicIndex *index, Str name) {
    Candidates by_syntax[2] = {0};
    x86_find_candidates(arena, index, name, by_syntax);
    return by_syntax[0];
}

static const Meaning *meaning_of(Map *mnemonics, Str name) {
    Meaning *meaning = map_get(mnemonics, name);
    if (meaning)
        return meaning;
    Arena *arena = mnemonics->arena;
    MnemonicIndex *index = map_get(mnemonics, STR(";")); // which is the name of no instruction
    if (!index)
        map_entry(mnemonics, STR(";"))->value = index = NEW(arena, MnemonicIndex);
    const char *with_v = arena_format(arena, "v%.*s", STR_ARGS(name));
    name.text = with_v + 1;
    Str first = {name.text, strcspn(name.text, ";")};
    map_entry(mnemonics, name)->value = meaning = NEW(arena, Meaning);
    meaning->unnamed = unnamed_registers;
    while (meaning->unnamed->mnemonic && !str_equal(first, str_from(meaning->unnamed->mnemonic)))
        meaning->unnamed++;
    if (first.length != name.length) {
        const char *second = name.text + first.length + strspn(name.text + first.length, "; ");
        Candidates setters = candidates_for(arena, index, str_from(second));
        if (setters.count == 0 || setters.items[0].row < &x86_rows[X86_SETO] ||
            setters.items[0].row > &x86_rows[X86_SETO + X86_CC_G])
            return meaning;
        meaning->setter = setters.items[0].row;
    }
    meaning->plain = candidates_for(arena, index, first);
    meaning->with_v = candidates_for(arena, index, (Str){with_v, first.length + 1});
    return meaning;
}

// An instruction of 16 bytes may also read the low half of a wider vector, or clear the high half.
static bool fits_vector(const Trial *trial, unsigned pattern, IrType type) {
    unsigned length = trial->form->instruction.vex_length;
    return !ir_is_integer(type) && type != IR_F80 &&
           (length < 32 ||
            (pattern_bytes(pattern, 0, length) == 32) == (ir_types[type].size == 32));
}

static bool holds(const Trial *trial, unsigned pattern, IrType type) {
    unsigned size = ir_types[type].size;
    if (PATTERN_CLASS(pattern) == CLASS_VECTOR)
        return fits_vector(trial, pattern, type);
    if (type > IR_I64)
        return false;
    if (PATTERN_WIDTH(pattern) == WIDTH_SIZE)
        trial->form->instruction.size = size;
    return PATTERN_CLASS(pattern) == CLASS_LONG ||
           (PATTERN_CLASS(pattern) == CLASS_GENERAL && pattern_bytes(pattern, size, 0) == size);
}

static bool is_for_immediate(unsigned pattern) {
    return PATTERN_PLACE(pattern) == PLACE_IMMEDIATE && PATTERN_WIDTH(pattern) == WIDTH_8;
}

static const IrInstruction *argument_of(const Trial *trial, unsigned index) {
    return &trial->function->instructions.items[trial->request->values[index]];
}

static bool takes_argument(const Trial *trial, unsigned index, unsigned pattern) {
    const IrInstruction *argument = argument_of(trial, index);
    IntrinsicValue *value = &trial->form->values[index];
    if (trial->request->is_address[index]) {
        value->role = AS_MEMORY;
        return pattern & OR_MEMORY && PATTERN_PLACE(pattern) == PLACE_RM &&
               PATTERN_SPECIAL(pattern) == SPECIAL_NONE;
    }
    if (is_for_immediate(pattern)) {
        value->role = AS_IMMEDIATE;
        return argument->operation == IR_CONSTANT && argument->type <= IR_I64 &&
               (uint64_t)ir_constant_bits(argument) <= UINT8_MAX;
    }
    if (!holds(trial, pattern, argument->type)) {
        value->role = AS_COUNT;
        return trial->is_lenient && index == 1 && argument->type == IR_I32 &&
               PATTERN_CLASS(pattern) == CLASS_VECTOR;
    }
    if (PATTERN_PLACE(pattern) != PLACE_IMPLIED)
        return true;
    value->role = AS_FIXED;
    value->reg = X86_XMM0;
    return PATTERN_CLASS(pattern) == CLASS_VECTOR;
}

// The arguments are what to keep where the mask is clear, a base, indices, the mask and a scale.
static bool suits_gather(const Trial *trial, const uint16_t *patterns) {
    static const IntrinsicValue values[] = {
        {AS_OVERWRITTEN, 0, 0}, {AS_MEMORY, 1, 0}, {AS_INDICES, 1, 0}, {AS_OVERWRITTEN, 2, 0}};
    const IrIntrinsic *request = trial->request;
    if (request->value_count != COUNT_OF(values) || !request->is_address[1] ||
        !is_power_of_two(request->immediate) || request->immediate > 8)
        return false;
    memcpy(trial->form->values, values, sizeof values);
    trial->form->result = RESULT_REPLACES;
    trial->form->scale = __builtin_ctz(request->immediate);
    for (unsigned i = 0; i < COUNT_OF(values); i++)
        if (i != 1 && !fits_vector(trial, patterns[values[i].operand], argument_of(trial, i)->type))
            return false;
    return trial->use->type == argument_of(trial, 0)->type;
}

static bool gives_result(const Trial *trial, unsigned first_pattern, bool has_room) {
    IntrinsicForm *form = trial->form;
    IrType type = trial->use->type;
    if (type == IR_VOID)
        return !has_room;
    if (trial->meaning->setter) {
        form->result = RESULT_CONDITION;
        form->setter = trial->meaning->setter - x86_rows;
        return !has_room && type <= IR_I32;
    }
    if (form->written != X86_NO_REGISTER) {
        form->result = RESULT_FIXED;
        return !has_room && (type <= IR_I64) == (form->written < X86_XMM0) && type != IR_I128 &&
               type != IR_F80;
    }
    form->result = has_room ? RESULT_OWN_OPERAND : RESULT_REPLACES;
    if (!has_room && form->values[0].role != AS_REGISTER)
        return false;
    if (!has_room)
        form->values[0].role = AS_OVERWRITTEN;
    return first_pattern != 0 && holds(trial, first_pattern, type);
}

static bool suits(const Trial *trial, const X86Row *row, unsigned vex_length) {
    const IrIntrinsic *request = trial->request;
    const Unnamed *unnamed = trial->meaning->unnamed;
    IntrinsicForm *form = trial->form;
    *form = (IntrinsicForm){.instruction = {.opcode = row - x86_rows, .vex_length = vex_length},
                            .written = unnamed->written};
    uint16_t patterns[X86_MAX_OPERANDS] = {0};
    unsigned count = row_patterns(row, vex_length == 0, patterns);
    if (PATTERN_SPECIAL(patterns[1]) == SPECIAL_VECTOR_INDEX)
        return suits_gather(trial, patterns);
    if (request->largest != 0) {
        if (count == 0 || !is_for_immediate(patterns[--count]))
            return false;
        form->instruction.operands[count] = x86_immediate(request->immediate);
    }
    for (unsigned i = request->value_count; i-- > 0;) {
        if (unnamed->read[i] != NAMED_OPERAND) {
            form->values[i] = (IntrinsicValue){AS_FIXED, NO_OPERAND, unnamed->read[i]};
            if (argument_of(trial, i)->type > IR_I64)
                return false;
        } else if (count == 0 || !takes_argument(trial, i, patterns[count - 1])) {
            return false;
        } else {
            form->values[i].operand = --count;
        }
    }
    if (count > 1 || !gives_result(trial, patterns[0], count == 1))
        return false;
    if (row->flags & DEFAULT_L && form->instruction.size == 0)
        form->instruction.size = 4;
    return !(row->flags & BWLQ) || row->flags & form->instruction.size;
}

// The widest form is tried first, since a narrower one would take wide vectors too.
static bool suits_any(const Trial *trial, const Candidates *candidates, bool has_avx) {
    for (uint32_t i = 0; has_avx && i < candidates->count; i++) {
        const Candidate *candidate = &candidates->items[i];
        if (candidate->form == FORM_VEX && candidate->row->flags & VEX256 &&
            suits(trial, candidate->row, 32))
            return true;
    }
    for (uint32_t i = 0; i < candidates->count; i++) {
        const Candidate *candidate = &candidates->items[i];
        bool is_vex = candidate->form == FORM_VEX && candidate->row->flags & VEX128;
        if ((is_vex || candidate->form == FORM_LEGACY) &&
            suits(trial, candidate->row, is_vex ? 16 : 0))
            return true;
    }
    return false;
}

const char *x86_choose_intrinsic(Map *mnemonics, const IrFunction *function,
                                 const IrInstruction *use, IntrinsicForm *form) {
    const IrIntrinsic *request = &function->intrinsics.items[use->a];
    const char *fault = intrinsic_fault(mnemonics->arena, &x86_64_features, request);
    if (fault)
        return fault;
    Trial trial = {function, use, request, meaning_of(mnemonics, request->name), false, form};
    bool has_avx = function->features & X86_HAS_AVX;
    bool may_suit = request->value_count <= X86_MAX_OPERANDS && request->part == 0;
    for (unsigned pass = has_avx ? 0 : 2; may_suit && pass < 4; pass++) {
        trial.is_lenient = pass & 1;
        if (suits_any(&trial, pass < 2 ? &trial.meaning->with_v : &trial.meaning->plain, has_avx))
            return NULL;
    }
    return intrinsic_misfit(mnemonics->arena, request);
}
