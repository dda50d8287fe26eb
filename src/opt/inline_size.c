// Weighing a function for the inliner: how large its code will be, and how much of that would go
// away if some of its arguments were constants.
#include "opt/unit.h"

// Turning a call or a division into something cheaper is worth more than the code that it saves.
enum {
    WORTH_OF_DIRECT_CALL = 12,
    WORTH_OF_KNOWN_DIVISOR = 8,
    BYTES_PER_MOVE = 16,
    LARGEST_BLOCK_SIZE = 8,
    LARGEST_ASM_SIZE = 1000
};
enum { TIME_OF_CALL = 15, TIME_OF_SWITCH = 4 };
// In a set of parameters: it depends on something else too.
enum { VARIES = 1 << MOST_WEIGHED_PARAMETERS };

static uint32_t size_of_asm(Str text) {
    uint32_t lines = text.length != 0;
    for (size_t i = 0; i + 1 < text.length; i++)
        lines += text.text[i] == '\n' || text.text[i] == ';';
    return MIN(lines, LARGEST_ASM_SIZE);
}

static uint32_t size_of_instruction(const Ssa *ssa, const IrInstruction *at) {
    const IrFunction *function = &ssa->function;
    switch (at->operation) {
    case IR_PARAMETER:
    case IR_PHI:
    case IR_GOTO:
    case IR_RETURN:
    case IR_UNREACHABLE:
    case IR_SEXT ... IR_TRUNCATE:
    case IR_BITCAST:
    case IR_EXPECT ... IR_MEMBER:
        return 0;
    case IR_IF: // a comparison counts by itself, if there is one
        return ir_is_test(ssa_at(ssa, at->a)->operation) ? 1 : 2;
    case IR_SELECT:
        return 2;
    case IR_CALL:
        return 1 + function->calls.items[at->b].argument_count + (at->uses != 0);
    case IR_SWITCH:
        return 4 + function->switches.items[at->b].case_count;
    case IR_COPY:
    case IR_ZERO:
        return MIN(2 + ir_block_size(function, at) / BYTES_PER_MOVE, LARGEST_BLOCK_SIZE);
    case IR_ASM:
        return size_of_asm(function->asms.items[at->b].text);
    default:
        return 1;
    }
}

// Slots in scopes that do not enclose each other share their memory.
static uint64_t size_of_frame(const Ssa *ssa) {
    const IrFunction *function = &ssa->function;
    ArenaMark mark = arena_mark(ssa->scratch);
    uint64_t *depths = NEW_ARRAY(ssa->scratch, uint64_t, function->scopes.count + 1);
    for (uint32_t i = 0; i < ssa->fixed_capacity; i++) {
        const IrInstruction *at = ssa_at(ssa, ssa->fixed[i]);
        if (at->operation == IR_SLOT_ADDRESS && at->uses != 0)
            depths[function->slots.items[at->a].scope] += function->slots.items[at->a].size;
    }
    uint64_t deepest = depths[0];
    for (uint32_t scope = 1; scope < function->scopes.count; scope++) {
        depths[scope] += depths[function->scopes.items[scope].parent];
        deepest = MAX(deepest, depths[scope]);
    }
    arena_rewind(ssa->scratch, mark);
    return deepest;
}

uint32_t opt_size_of(const Ssa *ssa, uint64_t *frame) {
    uint32_t size = 0;
    FOR_EACH_BLOCK (block, ssa)
        FOR_EACH_VALUE (value, ssa, block)
            size += size_of_instruction(ssa, ssa_at(ssa, value));
    *frame = size_of_frame(ssa);
    return size;
}

typedef struct {
    const Ssa *ssa;
    Summary *summary;
    uint32_t *inputs;    // for each value, the parameters that decide it
    uint32_t *dominated; // for each block, the size of all that it dominates
} Scales;

static void note_saving(Summary *summary, uint32_t parameters, uint32_t size) {
    for (size_t i = 0; i < MOST_SAVINGS && parameters != 0 && parameters < VARIES; i++) {
        Saving *saving = &summary->savings[i];
        if (saving->parameters == 0 || saving->parameters == parameters) {
            *saving = (Saving){parameters, MIN(saving->size + size, UINT16_MAX)};
            return;
        }
    }
}

// A choice that is settled takes with it all but an average one of its arms.
static uint32_t size_of_other_arms(const Scales *scales, BlockId block) {
    uint32_t count = ssa_block(scales->ssa, block)->successors.count;
    uint32_t size = 0;
    for (uint32_t i = 0; i < count; i++) {
        BlockId arm = ssa_successor(scales->ssa, block, i);
        size += ssa_block(scales->ssa, arm)->predecessors.count == 1 ? scales->dominated[arm] : 0;
    }
    return size - size / MAX(count, 1);
}

static void note_access(const Scales *scales, IrValue address) {
    const IrInstruction *at = ssa_at(scales->ssa, address);
    if (at->operation == IR_PARAMETER && at->a < MOST_WEIGHED_PARAMETERS &&
        scales->summary->accesses[at->a] < UINT8_MAX)
        scales->summary->accesses[at->a]++;
}

static uint32_t inputs_of(const Scales *scales, IrValue value) {
    uint32_t inputs = 0;
    FOR_EACH_OPERAND (operand, scales->ssa, value)
        inputs |= scales->inputs[*operand];
    return inputs;
}

// Returns the parameters that decide the value.
static uint32_t weigh_instruction(const Scales *scales, IrValue value) {
    const IrInstruction *at = ssa_at(scales->ssa, value);
    uint32_t size = size_of_instruction(scales->ssa, at);
    switch (at->operation) {
    case IR_PARAMETER:
        return 1U << MIN(at->a, MOST_WEIGHED_PARAMETERS);
    case IR_IF:
    case IR_SWITCH:
        note_saving(scales->summary, scales->inputs[at->a],
                    size + size_of_other_arms(scales, ssa_block_of(scales->ssa, value)));
        return VARIES;
    case IR_CALL:
        note_saving(scales->summary, scales->inputs[at->a], WORTH_OF_DIRECT_CALL);
        return VARIES;
    case IR_LOAD:
    case IR_STORE:
        note_access(scales, at->a);
        return VARIES;
    case IR_SDIV ... IR_UREM:
        note_saving(scales->summary, scales->inputs[at->b], WORTH_OF_KNOWN_DIVISOR);
        break;
    default:
        if (at->operation == IR_PHI || !(ir_operations[at->operation].traits & IR_PURE))
            return VARIES;
    }
    uint32_t inputs = inputs_of(scales, value);
    note_saving(scales->summary, inputs, size);
    return inputs;
}

static void find_savings(const Ssa *ssa, Summary *summary) {
    ArenaMark mark = arena_mark(ssa->scratch);
    Scales scales = {ssa, summary, NEW_ARRAY(ssa->scratch, uint32_t, ssa_value_count(ssa)),
                     NEW_ARRAY(ssa->scratch, uint32_t, ssa->blocks.count)};
    for (uint32_t rank = ssa->order.count - 1; rank != 0; rank--) {
        BlockId block = ssa->order.items[rank];
        FOR_EACH_VALUE (value, ssa, block)
            scales.dominated[block] += size_of_instruction(ssa, ssa_at(ssa, value));
        scales.dominated[ssa_block(ssa, block)->dominator] += scales.dominated[block];
    }
    FOR_EACH_BLOCK (block, ssa)
        FOR_EACH_VALUE (value, ssa, block)
            scales.inputs[value] = weigh_instruction(&scales, value);
    arena_rewind(ssa->scratch, mark);
}

static float expected_time(Ssa *ssa) {
    ssa_estimate_frequencies(ssa);
    float time = 0;
    FOR_EACH_BLOCK (block, ssa) {
        uint32_t cost = 0;
        FOR_EACH_VALUE (value, ssa, block) {
            const IrInstruction *at = ssa_at(ssa, value);
            cost += at->operation == IR_CALL     ? TIME_OF_CALL
                    : at->operation == IR_SWITCH ? TIME_OF_SWITCH
                                                 : size_of_instruction(ssa, at);
        }
        time += (float)cost * ssa_block(ssa, block)->frequency;
    }
    return time;
}

bool opt_needs_own_frame(const Program *program, const Ssa *ssa) {
    const IrFunction *function = &ssa->function;
    if (function->is_variadic || function->calls_returns_twice || function->moves_stack ||
        function->realigns_stack)
        return true;
    for (uint32_t i = 0; i < function->labels.count; i++)
        if (program->entities[function->labels.items[i].symbol].is_in_data)
            return true;
    FOR_EACH_BLOCK (block, ssa)
        FOR_EACH_VALUE (value, ssa, block) {
            const IrInstruction *at = ssa_at(ssa, value);
            if (at->operation == IR_FRAME_ADDRESS || at->operation == IR_RETURN_ADDRESS ||
                at->operation == IR_INDIRECT_JUMP)
                return true;
        }
    return false;
}

static bool calls_itself(const Ssa *ssa) {
    FOR_EACH_BLOCK (block, ssa)
        FOR_EACH_VALUE (value, ssa, block)
            if (ssa_at(ssa, value)->operation == IR_CALL &&
                opt_callee(&ssa->function, ssa_at(ssa, value)) == ssa->function.symbol)
                return true;
    return false;
}

// However much constants save, a function that is this many times too large stays too large.
enum { BEST_SHRINKING = 4 };
// A copy brings all its slots and scopes, even if no code is left to use them.
enum { MOST_IDLE_SLOTS = 1 << 9, MOST_OWN_IDLE_SLOTS = 1 << 13 };

bool opt_weigh_for_inlining(const Optimizer *o, Summary *summary) {
    const Program *program = o->program;
    const Ssa *ssa = o->ssa;
    IrSymbol id = ssa->function.symbol;
    const OptSymbol *symbol = &program->unit->symbols[id];
    if (!program->entities[id].is_named || !symbol->is_final || symbol->refuses_inlining ||
        !(o->dialect->optimization.inlines || symbol->must_be_inlined))
        return false;
    summary->size = opt_size_of(ssa, &summary->frame);
    uint32_t own_slots = symbol->code->slots.count + symbol->code->scopes.count;
    if (ssa->function.slots.count + ssa->function.scopes.count >
            MOST_IDLE_SLOTS + MIN(own_slots, MOST_OWN_IDLE_SLOTS) + 2 * summary->size &&
        !symbol->must_be_inlined)
        return false;
    bool may_be_large =
        symbol->must_be_inlined || program->has_flattening || opt_is_called_once(program, id);
    if ((!may_be_large && summary->size / BEST_SHRINKING > opt_largest_growth(program, id)) ||
        opt_needs_own_frame(program, ssa) || calls_itself(ssa))
        return false;
    find_savings(ssa, summary);
    summary->time = expected_time(o->ssa);
    return true;
}
