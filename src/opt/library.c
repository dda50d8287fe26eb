// Calls to the C library. Each is marked with what its function does, a checked one that cannot
// fail becomes plain, and a rule may then stand in for it. library_string.c has those for memory,
// and library_print.c that for printing.
#include "opt/library.h"

static const IrSymbolFacts *callee_facts(const Ssa *ssa, IrValue call) {
    const IrInstruction *callee = ssa_at(ssa, ssa_resolve(ssa, ssa_at(ssa, call)->a));
    return ir_symbol_facts(ssa->symbols, callee->operation == IR_SYMBOL_ADDRESS ? callee->a : 0);
}

const LibraryFunction *library_callee(const Optimizer *o, IrValue value) {
    if (ssa_at(o->ssa, value)->operation != IR_CALL)
        return NULL;
    const LibraryFunction *function = callee_facts(o->ssa, value)->library;
    const IrCall *call = ssa_call(o->ssa, value);
    return function && (!o->dialect->no_builtin || call->flags & IR_CALL_BUILTIN) &&
                   library_fits_call(function, &o->ssa->function, call)
               ? function
               : NULL;
}

unsigned library_allocated_size(const Optimizer *o, IrValue call, IrValue factors[2]) {
    const Ssa *ssa = o->ssa;
    const LibraryFunction *function = library_callee(o, call);
    unsigned count = 0;
    for (unsigned i = 1; function && function->signature[i]; i++)
        if (function->signature[i] == 'z')
            factors[count++] = library_argument(ssa, call, i - 1);
    const uint8_t *places = callee_facts(ssa, call)->size_arguments;
    for (; !function && count < 2 && places[count] != 0; count++) {
        if (places[count] > ssa_call(ssa, call)->argument_count)
            return 0;
        factors[count] = library_argument(ssa, call, places[count] - 1);
        if (!ir_is_small_integer(ssa_type(ssa, factors[count])))
            return 0;
    }
    return count;
}

static bool mark(const LibraryCall *c) {
    const Dialect *dialect = c->o->dialect;
    unsigned traits = c->function->traits;
    bool computes = traits & LIBRARY_COMPUTES ||
                    (traits & LIBRARY_ROUNDS && !dialect->rounding_math &&
                     (!(traits & LIBRARY_SETS_ERRNO) || dialect->optimization.ignores_math_errno));
    unsigned flags = (computes ? IR_CALL_PURE | IR_CALL_READS_NOTHING : 0) |
                     (traits & LIBRARY_READS ? IR_CALL_PURE : 0) |
                     (traits & LIBRARY_ALLOCATES ? IR_CALL_ALLOCATES : 0) |
                     (traits & LIBRARY_IS_COLD ? IR_CALL_COLD : 0);
    IrCall *call = ssa_call(c->ssa, c->call);
    if (!(flags & ~call->flags) || !opt_may_rewrite(c->o))
        return false;
    call->flags |= flags;
    return flags & IR_CALL_PURE && ssa_at(c->ssa, c->call)->uses == 0;
}

IrValue library_call_instead(const LibraryCall *c, IrSymbol callee, IrType type, IrValue first,
                             IrValue second) {
    Ssa *ssa = c->ssa;
    IrFunction *function = &ssa->function;
    IrCall call = *ssa_call(ssa, c->call);
    call.result = (IrPassed){.type = type};
    call.flags &= ~IR_CALL_VARIADIC;
    call.first_argument = function->arguments.count;
    call.argument_count = 1 + (second != IR_NO_VALUE);
    for (uint32_t i = 0; i < call.argument_count; i++) {
        IrValue value = i == 0 ? first : second;
        PUSH(function->arena, &function->arguments,
             (IrPassed){.value = value, .type = ssa_type(ssa, value)});
    }
    PUSH(function->arena, &function->calls, call);
    return ssa_insert(ssa, c->call, IR_CALL, type, ssa_symbol_address(ssa, callee),
                      function->calls.count - 1, 0);
}

// ---- Checked functions

static bool cannot_overflow(const LibraryCall *c) {
    int64_t room, length;
    Str text;
    if (argument_for(c, 'n') == argument_for(c, 'o'))
        return true;
    if (!ssa_is_constant(c->ssa, argument_for(c, 'o'), &room))
        return false;
    if (ssa_is_constant(c->ssa, argument_for(c, 'n'), &length))
        return (uint64_t)length <= (uint64_t)room;
    return room == -1 || (library_known_string(c->ssa, argument_for(c, 's'), &text) &&
                          text.length < (uint64_t)room);
}

// To be strict is to refuse %n in a format that can be changed, and gaps among numbered arguments.
static bool needs_no_strictness(const LibraryCall *c) {
    int64_t level;
    Str format;
    return argument_for(c, 'g') == IR_NO_VALUE ||
           (ssa_is_constant(c->ssa, argument_for(c, 'g'), &level) && level <= 0) ||
           (library_known_string(c->ssa, argument_for(c, 'm'), &format) &&
            !memchr(format.text, '$', format.length));
}

static bool drop_check(const LibraryCall *c) {
    IrSymbol plain = callee_facts(c->ssa, c->call)->simpler;
    if (plain == 0 || !cannot_overflow(c) || !needs_no_strictness(c) || !opt_may_rewrite(c->o))
        return false;
    IrCall *call = ssa_call(c->ssa, c->call);
    IrPassed *arguments = ir_arguments(&c->ssa->function, call);
    const char *letter = c->function->signature + 1;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < call->argument_count; i++, letter += *letter != '.')
        if (*letter != 'o' && *letter != 'g')
            arguments[kept++] = arguments[i];
    call->argument_count = kept;
    ssa_at(c->ssa, c->call)->a = ssa_symbol_address(c->ssa, plain);
    return true;
}

// ---- Mathematics

static IrValue compute(const LibraryCall *c, IrOperation operation, IrValue a, IrValue b) {
    return ssa_insert(c->ssa, c->call, operation, ssa_type(c->ssa, c->call), a, b, 0);
}

// The call stays, on a cold path, for the arguments that set errno.
static void guard_root(const LibraryCall *c, IrValue root) {
    Ssa *ssa = c->ssa;
    IrType type = ssa_type(ssa, root);
    IrValue failed = ssa_insert(ssa, c->call, IR_UNORDERED, IR_I32, root, root, 0);
    IrValue branch = ssa_insert(ssa, c->call, IR_IF, IR_VOID, failed, 1, 0);
    BlockId before = ssa_block_of(ssa, branch);
    BlockId after = ssa_split_block(ssa, c->call);
    BlockId detour = ssa_add_block(ssa);
    IrValue call = ssa_clone(ssa, c->call);
    ssa_call(ssa, call)->flags |= IR_CALL_COLD;
    ssa_move_to_end(ssa, call, detour);
    ssa_add_edge(ssa, before, detour);
    ssa_add_edge(ssa, before, after);
    ssa_add_goto(ssa, detour, after);
    IrValue result = ssa_add_phi(ssa, after, type);
    ssa_inputs(ssa, result)[0] = root;
    ssa_inputs(ssa, result)[1] = call;
    ssa_replace(ssa, c->call, result);
}

static bool is_never_negative(const Ssa *ssa, IrValue value, unsigned depth) {
    const IrInstruction *instruction = ssa_at(ssa, ssa_resolve(ssa, value));
    if (instruction->operation == IR_FADD && depth != 0)
        return is_never_negative(ssa, instruction->a, depth - 1) &&
               is_never_negative(ssa, instruction->b, depth - 1);
    if (instruction->operation == IR_CONSTANT)
        return !(ir_constant_bits(instruction) >> (8 * ir_types[instruction->type].size - 1));
    return instruction->operation == IR_FABS || instruction->operation == IR_UNSIGNED_TO_FLOAT ||
           (instruction->operation == IR_FMUL &&
            ssa_resolve(ssa, instruction->a) == ssa_resolve(ssa, instruction->b));
}

static bool root_may_set_errno(const LibraryCall *c) {
    enum { MOST_TERMS = 4 };
    return !c->o->dialect->optimization.ignores_math_errno &&
           !is_never_negative(c->ssa, library_argument(c->ssa, c->call, 0), MOST_TERMS);
}

static IrValue fold_root(const LibraryCall *c) {
    return root_may_set_errno(c) ? IR_NO_VALUE
                                 : compute(c, IR_SQRT, library_argument(c->ssa, c->call, 0), 0);
}

// As under gcc, a square that overflows leaves errno alone.
static IrValue fold_power(const LibraryCall *c) {
    bool is_double = ssa_type(c->ssa, c->call) == IR_F64;
    int64_t two = is_double ? 0x4000000000000000 : 0x40000000;
    int64_t exponent;
    IrValue base = library_argument(c->ssa, c->call, 0);
    return ssa_is_constant(c->ssa, library_argument(c->ssa, c->call, 1), &exponent) &&
                   exponent == two
               ? compute(c, IR_FMUL, base, base)
               : IR_NO_VALUE;
}

static IrValue fold_is_nan(const LibraryCall *c) {
    IrValue number = library_argument(c->ssa, c->call, 0);
    return compute(c, IR_UNORDERED, number, number);
}

// An intrinsic may be moved, so this is only for what reads no rounding mode that changes.
static IrValue fold_instruction(const LibraryCall *c) {
    enum { LARGEST_IMMEDIATE = UINT8_MAX };
    IrFunction *function = &c->ssa->function;
    const MachineInstruction *row = c->o->dialect->machine->mathematics;
    while (row->function && strcmp(row->function, c->function->name) != 0)
        row++;
    if (!row->function || row->needs & ~function->features ||
        !(ssa_call(c->ssa, c->call)->flags & IR_CALL_READS_NOTHING))
        return IR_NO_VALUE;
    IrIntrinsic request = {str_from(row->mnemonic), .immediate = row->immediate,
                           .largest = row->immediate != 0 ? LARGEST_IMMEDIATE : 0};
    for (const char *digit = row->operands; *digit; digit++)
        request.values[request.value_count++] = library_argument(c->ssa, c->call, *digit - '0');
    PUSH(function->arena, &function->intrinsics, request);
    return compute(c, IR_INTRINSIC, function->intrinsics.count - 1, 0);
}

// A float that is rounded to a whole number is still a float.
static IrValue fold_to_floats(const LibraryCall *c) {
    IrSymbol narrow = callee_facts(c->ssa, c->call)->simpler;
    if (narrow == 0 || !(c->function->traits & LIBRARY_COMPUTES))
        return IR_NO_VALUE;
    const IrInstruction *number = ssa_at(c->ssa, library_argument(c->ssa, c->call, 0));
    if (number->operation != IR_FLOAT_TO_FLOAT || ssa_type(c->ssa, number->a) != IR_F32)
        return IR_NO_VALUE;
    return compute(c, IR_FLOAT_TO_FLOAT, library_call_instead(c, narrow, IR_F32, number->a, 0), 0);
}

// ---- The pass

static IrValue fold_free(const LibraryCall *c) {
    IrValue null = ssa_integer(c->ssa, IR_POINTER, 0);
    return library_argument(c->ssa, c->call, 0) == null ? null : IR_NO_VALUE;
}

static LibraryRule *const rules[LIBRARY_KIND_COUNT] = {
    [LIBRARY_COPY] = fold_copy,
    [LIBRARY_MOVE] = fold_move,
    [LIBRARY_FILL] = fold_fill,
    [LIBRARY_CLEAR] = fold_fill,
    [LIBRARY_COMPARE] = fold_compare,
    [LIBRARY_FIND_BYTE] = fold_find_byte,
    [LIBRARY_LENGTH] = fold_length,
    [LIBRARY_COPY_STRING] = fold_copy_string,
    [LIBRARY_COMPARE_STRINGS] = fold_compare_strings,
    [LIBRARY_FIND_CHARACTER] = fold_find_character,
    [LIBRARY_FREE] = fold_free,
    [LIBRARY_PRINT] = fold_print,
    [LIBRARY_ROOT] = fold_root,
    [LIBRARY_POWER] = fold_power,
    [LIBRARY_IS_NAN] = fold_is_nan,
    [LIBRARY_INSTRUCTION] = fold_instruction,
};

// For each value, how many of its uses only ask whether it is zero.
static uint32_t *count_tests(const Optimizer *o) {
    const Ssa *ssa = o->ssa;
    uint32_t *counts = NEW_ARRAY(o->scratch, uint32_t, ssa_value_count(ssa));
    for (IrValue value = 1; value < ssa_value_count(ssa); value++) {
        const IrInstruction *user = ssa_at(ssa, value);
        int64_t bits;
        if (ssa_block_of(ssa, value) != NO_BLOCK &&
            (user->operation == IR_IF || user->operation == IR_SELECT ||
             ((user->operation == IR_EQ || user->operation == IR_NE) &&
              ssa_is_constant(ssa, user->b, &bits) && bits == 0)))
            counts[user->a]++;
    }
    return counts;
}

// The address sanitizer's own functions check more than the code that would replace them.
static bool apply_rule(const LibraryCall *c) {
    LibraryRule *rule = rules[c->function->kind];
    if (c->o->dialect->sanitizers.enabled & SANITIZE_ADDRESS || c->o->rewrites_left == 0)
        return false;
    IrValue result = fold_to_floats(c);
    if (result == IR_NO_VALUE && rule)
        result = rule(c);
    if (result == IR_NO_VALUE || !opt_may_rewrite(c->o))
        return false;
    ssa_replace(c->ssa, c->call, result);
    return true;
}

static bool may_guard_root(const LibraryCall *c) {
    return c->function->kind == LIBRARY_ROOT && !opt_favours_size(c->o) &&
           !(ssa_call(c->ssa, c->call)->flags & IR_CALL_COLD) && opt_may_rewrite(c->o);
}

// From the last instruction back, so that each that a guard moves to a new block moves once.
bool opt_fold_library_calls(Optimizer *o) {
    enum { MOST_ADDED = 32 };
    Ssa *ssa = o->ssa;
    const uint32_t *tests = NULL;
    bool has_changed = false;
    for (IrValue value = ssa->function.calls.count ? ssa_value_count(ssa) : 1; --value != 0;) {
        if (ssa_at(ssa, value)->operation != IR_CALL || ssa_block_of(ssa, value) == NO_BLOCK)
            continue;
        LibraryCall c = {o, ssa, value, .function = library_callee(o, value)};
        if (c.function && c.function->kind == LIBRARY_CHECKED && drop_check(&c)) {
            c.function = library_callee(o, value);
            has_changed = true;
        }
        if (!c.function)
            continue;
        ssa_reserve(ssa, MOST_ADDED);
        if (c.function->kind == LIBRARY_COMPARE) {
            tests = tests ? tests : count_tests(o);
            c.is_only_tested = tests[value] == ssa_at(ssa, value)->uses;
        }
        has_changed |= mark(&c);
        if (apply_rule(&c)) {
            has_changed = true;
        } else if (may_guard_root(&c)) {
            guard_root(&c, compute(&c, IR_SQRT, library_argument(ssa, value, 0), 0));
            has_changed = true;
        }
    }
    return has_changed;
}
