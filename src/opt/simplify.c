// The pass that simplifies values, in one walk down the tree of dominators. Each instruction is
// folded, decided from the branches above it, found to be equal to an earlier one, or rewritten.
// What a rewrite makes is simplified in turn as it is made.
#include "opt/branch.h"
#include "opt/simplifier.h"
#include "opt/switch.h"

enum {
    FUEL = 48,
    MOST_FOLDED_INPUTS = 8,
    ROOM_FOR_REWRITES = 4096,
    FARTHEST_OFFSET = 1 << 28,
    UNMAPPED_BYTES = 4096, // from address 0
};

static bool may_change(Simplifier *s) {
    bool may = opt_may_rewrite(s->o);
    s->changed |= may;
    return may;
}

static bool is_constant(const Ssa *ssa, IrValue value) {
    return ssa_at(ssa, value)->operation - (unsigned)IR_CONSTANT <= IR_WIDE_CONSTANT - IR_CONSTANT;
}

static bool has_float(IrType type) {
    return ir_is_float(type) || ir_narrow_vector(type) >= IR_F32X4;
}

// Keeps the counts of uses near enough to the truth for rules that ask for a single one.
static void release(Ssa *ssa, IrValue value, unsigned depth) {
    IrInstruction *instruction = ssa_at(ssa, ssa_resolve(ssa, value));
    if (value == IR_NO_VALUE || instruction->uses == 0 || --instruction->uses != 0 || depth == 0 ||
        !ir_is_arithmetic(instruction->operation))
        return;
    release(ssa, instruction->a, depth - 1);
    release(ssa, instruction->b, depth - 1);
    release(ssa, instruction->c, depth - 1);
}

static void set_operand(Ssa *ssa, IrValue *operand, IrValue value) {
    ssa_at(ssa, value)->uses++;
    release(ssa, *operand, 3);
    *operand = value;
}

// ---- Numbering

static bool has_same_operands(const IrInstruction *a, const IrInstruction *b) {
    return (a->a == b->a && a->b == b->b && a->c == b->c) ||
           (a->a == b->b && a->b == b->a && ir_operations[a->operation].traits & IR_COMMUTES);
}

static IrValue *entry_for(const Simplifier *s, const IrInstruction *wanted) {
    uint32_t in_either_order = wanted->a * (wanted->b | 1) + wanted->b * (wanted->a | 1);
    for (uint32_t i = opt_mix((wanted->operation << 24) + wanted->c, in_either_order);; i++) {
        IrValue *entry = &s->numbered[i & s->numbered_mask];
        const IrInstruction *known = ssa_at(s->ssa, *entry);
        if (*entry == IR_NO_VALUE ||
            (known->operation == wanted->operation && known->type == wanted->type &&
             has_same_operands(known, wanted)))
            return entry;
    }
}

// The walk never comes back to what an entry dominates once it has left, so one entry is enough.
static bool is_available(const Simplifier *s, IrValue value) {
    return value != IR_NO_VALUE &&
           ssa_dominates(s->ssa, ssa_block_of(s->ssa, value), ssa_block_of(s->ssa, s->here));
}

static void record(Simplifier *s, IrValue *entry, IrValue value) {
    if (s->numbered_room == 0)
        return;
    s->numbered_room -= *entry == IR_NO_VALUE;
    *entry = value;
}

// Replaces a value with the equal one in `entry` if that is at hand, and else puts it there.
static void number(Simplifier *s, IrValue *entry, IrValue value) {
    if (is_available(s, *entry) && may_change(s))
        ssa_replace(s->ssa, value, *entry);
    else
        record(s, entry, value);
}

IrValue simplify_find(const Simplifier *s, IrInstruction instruction) {
    IrValue known = *entry_for(s, &instruction);
    return is_available(s, known) ? known : IR_NO_VALUE;
}

static bool are_same_instruction(const IrIntrinsic *one, const IrIntrinsic *other) {
    return str_equal(one->name, other->name) && one->immediate == other->immediate &&
           one->largest == other->largest && one->part == other->part && one->lacks == other->lacks;
}

static bool has_same_list(const Ssa *ssa, IrValue a, IrValue b) {
    const IrInstruction *one = ssa_at(ssa, a);
    const IrInstruction *other = ssa_at(ssa, b);
    if (one->operation != other->operation || one->type != other->type ||
        (one->operation == IR_PHI ? ssa_block_of(ssa, a) != ssa_block_of(ssa, b)
         : one->operation == IR_INTRINSIC
             ? !are_same_instruction(&ssa->function.intrinsics.items[one->a],
                                     &ssa->function.intrinsics.items[other->a])
             : one->a != other->a))
        return false;
    for (uint32_t i = 0;; i++) {
        const IrValue *mine = ssa_listed_operand(ssa, a, i);
        const IrValue *yours = ssa_listed_operand(ssa, b, i);
        if (!mine || !yours || *mine != *yours)
            return !mine && !yours;
    }
}

// For a phi, or a call or intrinsic that depends only on its arguments.
static void number_list(Simplifier *s, IrValue value) {
    uint32_t i = ssa_at(s->ssa, value)->operation == IR_PHI ? ssa_block_of(s->ssa, value) << 16 : 0;
    FOR_EACH_OPERAND (operand, s->ssa, value)
        i = opt_mix(i, *operand);
    IrValue *entry;
    do
        entry = &s->numbered[i++ & s->numbered_mask];
    while (*entry != IR_NO_VALUE && !has_same_list(s->ssa, *entry, value));
    number(s, entry, value);
}

// ---- Arithmetic

static Truth truth_of(const Simplifier *s, IrValue condition) {
    const IrInstruction *test = ssa_at(s->ssa, condition);
    if (!ir_is_comparison(test->operation))
        return opt_decide(s->o, &s->conditions, IR_NE, condition, IR_NO_VALUE);
    if (ssa_block_of(s->ssa, condition) == ssa_block_of(s->ssa, s->here))
        return TRUTH_UNKNOWN; // or it would have been decided where it stands
    return opt_decide(s->o, &s->conditions, test->operation, test->a, test->b);
}

static IrValue decide(const Simplifier *s, const IrInstruction *instruction) {
    if (ir_compares_floats(instruction->operation)) {
        Truth truth = opt_decide_order(s->o, &s->conditions, instruction);
        if (truth != TRUTH_UNKNOWN)
            return ssa_integer(s->ssa, IR_I32, truth);
    }
    if (is_constant(s->ssa, instruction->a))
        return opt_fold(s->o, instruction);
    if (ir_is_comparison(instruction->operation)) {
        Truth truth = opt_decide(s->o, &s->conditions, instruction->operation, instruction->a,
                                 instruction->b);
        return truth == TRUTH_UNKNOWN ? IR_NO_VALUE : ssa_integer(s->ssa, IR_I32, truth);
    }
    if (instruction->operation == IR_SELECT) {
        Truth truth = instruction->b == instruction->c ? TRUTH_TRUE : truth_of(s, instruction->a);
        return truth == TRUTH_UNKNOWN ? IR_NO_VALUE
               : truth == TRUTH_TRUE  ? instruction->b
                                      : instruction->c;
    }
    return IR_NO_VALUE;
}

static void put_constant_second(Simplifier *s, IrInstruction *instruction) {
    bool compares = ir_is_comparison(instruction->operation);
    if (!(compares || ir_operations[instruction->operation].traits & IR_COMMUTES) ||
        is_constant(s->ssa, instruction->b))
        return;
    IrValue constant = instruction->a;
    instruction->a = instruction->b;
    instruction->b = constant;
    instruction->notes &= ~IR_IN_OBJECT;
    if (compares)
        instruction->operation = ir_mirrored(instruction->operation);
}

// Arithmetic on a phi of constants, that nothing else uses, is another such phi.
static IrValue fold_into_phi(Simplifier *s, IrInstruction instruction) {
    Ssa *ssa = s->ssa;
    IrValue phi = instruction.a;
    BlockId block = ssa_block_of(ssa, phi);
    uint32_t count = ssa_block(ssa, block)->predecessors.count;
    IrValue folded[MOST_FOLDED_INPUTS];
    if (count > MOST_FOLDED_INPUTS || block != ssa_block_of(ssa, s->here) ||
        !ir_is_small_integer(instruction.type))
        return IR_NO_VALUE;
    for (uint32_t i = 0; i < count; i++) {
        instruction.a = ssa_inputs(ssa, phi)[i];
        if ((folded[i] = opt_fold(s->o, &instruction)) == IR_NO_VALUE)
            return IR_NO_VALUE;
    }
    if (!opt_may_rewrite(s->o))
        return IR_NO_VALUE;
    phi = ssa_add_phi(ssa, block, instruction.type);
    memcpy(ssa_inputs(ssa, phi), folded, count * sizeof *folded);
    return phi;
}

static IrValue rewrite(Simplifier *s, const IrInstruction *instruction) {
    const IrInstruction *first = ssa_at(s->ssa, instruction->a);
    IrValue better;
    if (first->operation == IR_PHI && first->uses == 1 && instruction->operation != IR_SELECT &&
        (better = fold_into_phi(s, *instruction)) != IR_NO_VALUE)
        return better;
    better = simplify_by_rules(s);
    if (better != IR_NO_VALUE || !ir_is_small_integer(instruction->type))
        return better;
    switch (instruction->operation) {
    case IR_AND:
        return is_constant(s->ssa, instruction->b) ? simplify_unwanted_bits(s)
                                                   : simplify_intervals(s);
    case IR_OR:
        better = simplify_intervals(s);
        return better != IR_NO_VALUE ? better : simplify_byte_swap(s);
    case IR_SHR:
    case IR_TRUNCATE:
        return simplify_unwanted_bits(s);
    case IR_SDIV ... IR_UREM:
        return s->is_late ? simplify_division(s) : simplify_even_division(s);
    default:
        return IR_NO_VALUE;
    }
}

static bool depends_on_rounding(const Simplifier *s, IrOperation operation) {
    return s->o->dialect->rounding_math &&
           ((operation >= IR_FADD && operation <= IR_FDIV) || operation == IR_SQRT ||
            (operation >= IR_SIGNED_TO_FLOAT && operation <= IR_FLOAT_TO_FLOAT));
}

// Returns what is to replace `here`, or IR_NO_VALUE.
static IrValue improve(Simplifier *s, IrInstruction *instruction) {
    if (is_constant(s->ssa, instruction->a))
        put_constant_second(s, instruction);
    IrValue better = decide(s, instruction);
    if (better != IR_NO_VALUE)
        return opt_may_rewrite(s->o) ? better : IR_NO_VALUE;
    IrValue *entry = entry_for(s, instruction);
    IrValue known = *entry;
    if (is_available(s, known) && !depends_on_rounding(s, instruction->operation) &&
        opt_may_rewrite(s->o)) {
        IrInstruction *twin = ssa_at(s->ssa, known);
        twin->notes &=
            twin->a == instruction->a ? instruction->notes : instruction->notes & ~IR_IN_OBJECT;
        return known;
    }
    if (s->fuel > 0 && (better = rewrite(s, instruction)) != IR_NO_VALUE)
        return better;
    record(s, *entry == known ? entry : entry_for(s, instruction), s->here);
    return IR_NO_VALUE;
}

static IrValue settle(Simplifier *s, IrValue value) {
    IrValue outer = s->here;
    s->here = value;
    IrInstruction *instruction = ssa_at(s->ssa, value);
    IrValue better = improve(s, instruction);
    s->here = outer;
    if (better == IR_NO_VALUE)
        return value;
    IrInstruction old = *instruction;
    ssa_replace(s->ssa, value, better);
    release(s->ssa, old.a, 3);
    release(s->ssa, old.b, 3);
    release(s->ssa, old.c, 3);
    s->changed = true;
    return better;
}

IrValue simplify_add(Simplifier *s, IrInstruction instruction) {
    IrValue value = ssa_insert(s->ssa, s->here, instruction.operation, instruction.type,
                               instruction.a, instruction.b, instruction.c);
    ssa_at(s->ssa, value)->notes = instruction.notes;
    s->fuel--;
    s->changed = true;
    return settle(s, value);
}

// Has an operand be the constant that a branch has found it equal to, or 0 if it is undefined.
static ALWAYS_INLINE void sharpen(Simplifier *s, IrValue *operand) {
    IrValue value = *operand = ssa_resolve(s->ssa, *operand);
    const IrInstruction *definition = ssa_at(s->ssa, value);
    uint32_t index = opt_latest_condition(&s->conditions, value);
    const Condition *known = &s->conditions.stack.items[index];
    if (known->comparison == IR_EQ && is_constant(s->ssa, known->other) && may_change(s))
        set_operand(s->ssa, operand, known->other);
    else if (definition->operation == IR_UNDEFINED && ir_is_integer(definition->type) &&
             may_change(s))
        *operand = ssa_integer(s->ssa, definition->type, 0);
}

// ---- Memory and calls

static void visit_access(Simplifier *s, IrInstruction *access) {
    Ssa *ssa = s->ssa;
    const IrInstruction *address = ssa_at(ssa, access->a = ssa_resolve(ssa, access->a));
    int64_t step;
    if (address->operation == IR_ADD && ssa_is_constant(ssa, address->b, &step) &&
        (uint64_t)step + (int32_t)access->c + FARTHEST_OFFSET < 2 * (uint64_t)FARTHEST_OFFSET &&
        may_change(s)) {
        access->c += step;
        set_operand(ssa, &access->a, ssa_resolve(ssa, address->a));
        address = ssa_at(ssa, access->a);
    }
    if (address->operation == IR_SYMBOL_ADDRESS && access->operation == IR_LOAD) {
        IrValue known = opt_fold_load(s->o, access->type, address->a, (int32_t)access->c, &step);
        if (known == IR_NO_VALUE || !may_change(s))
            return;
        if (step != 0)
            known = simplify_add(s, (IrInstruction){IR_ADD, IR_POINTER, IR_IN_OBJECT, .a = known,
                                                    .b = ssa_integer(ssa, IR_POINTER, step)});
        ssa_replace(ssa, s->here, known);
    } else if (access->a < s->conditions.value_count && s->conditions.latest[access->a] == 0 &&
               address->uses > 1 && access->c < UNMAPPED_BYTES &&
               (access->operation == IR_LOAD || access->operation == IR_STORE) &&
               s->o->dialect->optimization.deletes_null_checks) {
        opt_assume(s->o, &s->conditions,
                   (Condition){access->a, IR_NO_VALUE, IR_NE, .block = ssa_block_of(ssa, s->here)});
    }
}

static void visit_call(Simplifier *s, const IrInstruction *instruction) {
    enum { CONST = IR_CALL_PURE | IR_CALL_READS_NOTHING };
    const IrFunction *function = &s->ssa->function;
    const IrCall *call = &function->calls.items[instruction->b];
    if ((call->flags & (CONST | IR_CALL_ALLOCATES | IR_CALL_TAIL)) != CONST ||
        instruction->type == IR_VOID || call->result.shape || s->o->dialect->rounding_math)
        return;
    for (uint32_t i = 0; i < call->argument_count; i++)
        if (function->arguments.items[call->first_argument + i].shape)
            return;
    ssa_resolve_operands(s->ssa, s->here);
    number_list(s, s->here);
}

// ---- Vectors and intrinsics

static void visit_lane(Simplifier *s) {
    ssa_resolve_operands(s->ssa, s->here);
    IrValue better = simplify_lanes(s);
    if (better != IR_NO_VALUE && may_change(s))
        ssa_replace(s->ssa, s->here, better);
}

// A vector that is cast to another by way of an IR_I128 need not leave its register.
static bool recast_vector(Simplifier *s, const IrInstruction *cast) {
    Ssa *ssa = s->ssa;
    const IrInstruction *middle = ssa_at(ssa, ssa_resolve(ssa, cast->a));
    if (cast->type < IR_I8X16 || middle->operation != IR_BITCAST || middle->type != IR_I128)
        return false;
    IrValue vector = ssa_resolve(ssa, middle->a);
    if (ssa_type(ssa, vector) == cast->type || !may_change(s))
        return false;
    ssa_replace(ssa, s->here, ssa_insert(ssa, s->here, IR_BITCAST, cast->type, vector, 0, 0));
    return true;
}

// One that reads floats may depend on the rounding mode, which another intrinsic can change.
static void visit_intrinsic(Simplifier *s, const IrInstruction *instruction) {
    const IrIntrinsic *request = &s->ssa->function.intrinsics.items[instruction->a];
    ssa_resolve_operands(s->ssa, s->here);
    bool has_floats = has_float(instruction->type);
    for (unsigned i = 0; i < request->value_count; i++) {
        if (request->is_address[i])
            return;
        has_floats |= has_float(ssa_type(s->ssa, request->values[i]));
    }
    if (!has_floats)
        number_list(s, s->here);
}

// ---- Control

static void visit_phi(Simplifier *s, IrValue phi, BlockId block) {
    Ssa *ssa = s->ssa;
    IrValue *inputs = ssa_inputs(ssa, phi);
    IrValue sole = IR_NO_VALUE;
    unsigned kinds = 0;
    for (uint32_t i = 0; i < ssa_block(ssa, block)->predecessors.count; i++) {
        IrValue input = inputs[i] = ssa_resolve(ssa, inputs[i]);
        if (input != phi && input != sole && ssa_at(ssa, input)->operation != IR_UNDEFINED) {
            sole = input;
            kinds++;
        }
    }
    BlockId home = ssa_block_of(ssa, sole);
    bool stands_above = home == NO_BLOCK || (home != block && ssa_dominates(ssa, home, block));
    if (kinds <= 1 && stands_above && may_change(s))
        ssa_replace(ssa, phi, kinds == 1 ? sole : ssa_undefined(ssa, ssa_type(ssa, phi)));
    else if (ssa_links(ssa, phi)->previous != IR_NO_VALUE ||
             ssa_at(ssa, ssa_links(ssa, phi)->next)->operation == IR_PHI)
        number_list(s, phi);
}

static void visit_if(Simplifier *s, IrInstruction *branch, BlockId block) {
    Ssa *ssa = s->ssa;
    const IrInstruction *test = ssa_at(ssa, branch->a = ssa_resolve(ssa, branch->a));
    Truth truth = truth_of(s, branch->a);
    if (truth != TRUTH_UNKNOWN) {
        if (may_change(s))
            ssa_keep_successor(ssa, block, truth == TRUTH_FALSE);
    } else if (ir_is_arithmetic(test->operation) && !ir_is_test(test->operation) && may_change(s)) {
        // As a comparison it is open to the rules.
        IrValue value = branch->a;
        ssa_at(ssa, value)->uses--;
        branch->a = simplify_with(s, IR_NE, value, 0);
        ssa_at(ssa, branch->a)->uses++;
    }
}

static void visit_switch(Simplifier *s, IrInstruction *jump, BlockId block) {
    Ssa *ssa = s->ssa;
    const IrSwitch *choice = switch_of(ssa, block);
    CaseRange known =
        switch_values(choice, simplify_bounds(s, jump->a = ssa_resolve(ssa, jump->a)));
    IrCase *cases = cases_of(ssa, choice);
    bool has_pruned = false;
    for (IrCase *one = cases; one < cases + choice->case_count; one++) {
        IrCase part = *one;
        bool is_possible = switch_clip_case(choice, &part, known);
        if (is_possible && part.low == known.low && part.high == known.high && may_change(s)) {
            ssa_keep_successor(ssa, block, one->label);
            return;
        }
        if (!is_possible && may_change(s)) {
            one->label = choice->otherwise;
            has_pruned = true;
        }
    }
    if (has_pruned)
        branch_prune_switch(ssa, block);
}

// ---- The walk

static void visit(Simplifier *s, IrValue value, BlockId block) {
    IrInstruction *instruction = ssa_at(s->ssa, value);
    s->here = value;
    s->fuel = FUEL;
    switch (instruction->operation) {
    case IR_SELECT:
        ssa_resolve_operands(s->ssa, value);
        settle(s, value);
        break;
    case IR_BITCAST:
        if (recast_vector(s, instruction))
            break;
        // fall through
    case IR_ADD ... IR_FLOAT_TO_FLOAT:
    case IR_ROTATE ... IR_UMUL_HIGH:
        sharpen(s, &instruction->a);
        sharpen(s, &instruction->b);
        settle(s, value);
        break;
    case IR_EXTRACT ... IR_INSERT:
        visit_lane(s);
        break;
    case IR_INTRINSIC:
        visit_intrinsic(s, instruction);
        break;
    case IR_THREAD_ADDRESS:
        number(s, entry_for(s, instruction), value);
        break;
    case IR_LOAD ... IR_VOLATILE_STORE:
        visit_access(s, instruction);
        break;
    case IR_CALL:
        visit_call(s, instruction);
        break;
    case IR_PHI:
        visit_phi(s, value, block);
        break;
    case IR_IF:
        visit_if(s, instruction, block);
        break;
    case IR_SWITCH:
        visit_switch(s, instruction, block);
        break;
    default:
        break;
    }
}

static bool is_reached(const Ssa *ssa, BlockId block) {
    for (uint32_t i = 0; i < ssa_block(ssa, block)->predecessors.count; i++)
        if (!ssa_dominates(ssa, block, ssa_predecessor(ssa, block, i)))
            return true;
    return block == ENTRY_BLOCK;
}

static bool simplify(Optimizer *o, bool is_late) {
    Ssa *ssa = o->ssa;
    uint32_t capacity = 2U << (31 - __builtin_clz(ssa_value_count(ssa) + 32));
    Simplifier s = {o,
                    ssa,
                    opt_no_conditions(o),
                    NEW_ARRAY(o->scratch, IrValue, capacity),
                    .numbered_mask = capacity - 1,
                    .numbered_room = capacity - capacity / 4,
                    .is_late = is_late};
    uint32_t count = ssa->loops.items[0].end - ssa->loops.items[0].first;
    uint32_t base = ssa_block(ssa, ENTRY_BLOCK)->tree_first;
    BlockId *preorder = arena_allocate(o->scratch, count * sizeof *preorder);
    FOR_EACH_BLOCK (block, ssa)
        preorder[ssa_block(ssa, block)->tree_first - base] = block;
    for (uint32_t i = 0; i < count;) {
        BlockId block = preorder[i];
        if (s.changed && !is_reached(ssa, block)) {
            for (; i < ssa_block(ssa, block)->tree_end - base; i++)
                ssa_drop_successors(ssa, preorder[i]);
            continue;
        }
        opt_enter_block(o, &s.conditions, block);
        FOR_EACH_VALUE (value, ssa, block) {
            if (UNLIKELY(ssa->links.capacity - ssa->links.count < ROOM_FOR_REWRITES))
                ssa_reserve(ssa, 0);
            visit(&s, value, block);
        }
        i++;
    }
    return s.changed;
}

bool opt_simplify(Optimizer *o) {
    return simplify(o, false);
}

bool opt_simplify_late(Optimizer *o) {
    return simplify(o, true);
}
