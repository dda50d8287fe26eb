// Checking that a function in SSA form keeps the promises of ssa.h and operation.def. Each step
// relies on those before it: the edges, then the links, then the blocks and their instructions.
#include "base/fail.h"
#include "ir/signature.h"
#include "ir/ssa.h"

typedef struct {
    Ssa *ssa;
    SsaFault fault;
    uint32_t *places;   // of the instructions in their blocks, from 1
    BlockId *seen_from; // for each block, the last switch that was found to lead to it
    bool has_indirect_jump;
} Verifier;

#define REQUIRE(condition, complaint)                                                              \
    do {                                                                                           \
        if (!(condition))                                                                          \
            return complaint;                                                                      \
    } while (false)

// Each check returns what is wrong, or NULL.
#define CHECK(check)                                                                               \
    do {                                                                                           \
        const char *complaint = check;                                                             \
        REQUIRE(!complaint, complaint);                                                            \
    } while (false)

// ---- Edges and links

static const char *check_edges(const Ssa *ssa, BlockId id, bool is_outward) {
    const BasicBlock *block = ssa_block(ssa, id);
    const EdgeList *edges = is_outward ? &block->successors : &block->predecessors;
    for (uint32_t i = 0; i < edges->count; i++) {
        Edge edge = edges->items[i];
        REQUIRE(edge.block != NO_BLOCK && edge.block < ssa->blocks.count,
                "an edge ends in no block");
        const BasicBlock *other = ssa_block(ssa, edge.block);
        const EdgeList *back = is_outward ? &other->predecessors : &other->successors;
        REQUIRE(edge.index < back->count && back->items[edge.index].block == id &&
                    back->items[edge.index].index == i,
                "the two ends of an edge disagree");
    }
    return NULL;
}

static const char *check_links(Verifier *v, BlockId id) {
    const Ssa *ssa = v->ssa;
    IrValue previous = IR_NO_VALUE;
    for (IrValue value = ssa_block(ssa, id)->first; value; value = ssa_links(ssa, value)->next) {
        REQUIRE(value < ssa_value_count(ssa), "a link leads to no instruction");
        REQUIRE(v->places[value] == 0, "an instruction is linked in twice");
        REQUIRE(ssa_block_of(ssa, value) == id, "an instruction says that it is in another block");
        REQUIRE(ssa_links(ssa, value)->previous == previous, "a backward link is wrong");
        v->places[value] = v->places[previous] + 1;
        previous = value;
    }
    REQUIRE(ssa_block(ssa, id)->last == previous, "the block's last instruction is another");
    return NULL;
}

// ---- Operands

static IrType type_of(const Ssa *ssa, IrValue value) {
    return ssa_type(ssa, ssa_resolve(ssa, value));
}

static const char *check_fixed(const Ssa *ssa, const IrInstruction *fixed) {
    unsigned size = ir_types[fixed->type].size;
    REQUIRE(ir_signatures[fixed->operation].result >> fixed->type & 1,
            "a fixed operand has the wrong type");
    if (fixed->operation == IR_SLOT_ADDRESS)
        REQUIRE(fixed->a < ssa->function.slots.count &&
                    ssa->function.slots.items[fixed->a].is_addressed,
                "an address is of a slot that is not marked as addressed");
    if (fixed->operation == IR_WIDE_CONSTANT)
        REQUIRE(size > sizeof(int64_t), "a wide constant has a narrow type");
    if (fixed->operation != IR_CONSTANT)
        return NULL;
    REQUIRE(size <= sizeof(int64_t), "a narrow constant has a wide type");
    int64_t top = ir_constant_bits(fixed) >> (8 * size - 1);
    REQUIRE(!ir_is_integer(fixed->type) || top == 0 || top == -1,
            "a constant is not sign-extended from its width");
    return NULL;
}

// The use is in `block`, by the instruction at `place`.
static const char *check_use(const Verifier *v, IrValue value, BlockId block, uint32_t place) {
    const Ssa *ssa = v->ssa;
    REQUIRE(value != IR_NO_VALUE && value < ssa_value_count(ssa), "an operand is missing");
    value = ssa_resolve(ssa, value);
    if (ir_operations[ssa_at(ssa, value)->operation].traits & IR_FIXED)
        return check_fixed(ssa, ssa_at(ssa, value));
    BlockId home = ssa_block_of(ssa, value);
    REQUIRE(home != NO_BLOCK && v->places[value] != 0, "an operand has been removed");
    REQUIRE(ssa_type(ssa, value) != IR_VOID, "an operand has no result");
    REQUIRE(home == block ? v->places[value] < place : ssa_dominates(ssa, home, block),
            "an operand's definition does not dominate its use");
    return NULL;
}

static const char *check_phi(const Verifier *v, IrValue phi) {
    const Ssa *ssa = v->ssa;
    const IrInstruction *instruction = ssa_at(ssa, phi);
    IrValue previous = ssa_links(ssa, phi)->previous;
    const EdgeList *predecessors = &ssa_block(ssa, ssa_block_of(ssa, phi))->predecessors;
    REQUIRE(!previous || ssa_at(ssa, previous)->operation == IR_PHI,
            "a phi comes after another kind of instruction");
    REQUIRE(predecessors->count != 0, "a phi is in the entry block");
    REQUIRE(instruction->b >= predecessors->count &&
                instruction->a + instruction->b <= ssa->inputs.count,
            "a phi has no room for its inputs");
    for (uint32_t i = 0; i < predecessors->count; i++) {
        IrValue input = ssa_inputs(ssa, phi)[i];
        CHECK(check_use(v, input, predecessors->items[i].block, UINT32_MAX));
        REQUIRE(type_of(ssa, input) == instruction->type, "an input's type is not the phi's");
    }
    return NULL;
}

static const char *check_signature(const Ssa *ssa, const IrInstruction *instruction) {
    static const char *const complaints[] = {"the first operand has the wrong type",
                                             "the second operand has the wrong type",
                                             "the third operand has the wrong type"};
    const IrSignature *signature = &ir_signatures[instruction->operation];
    const uint32_t fields[] = {instruction->a, instruction->b, instruction->c};
    REQUIRE(signature->result >> instruction->type & 1, "the result has the wrong type");
    for (unsigned i = 0; i < COUNT_OF(fields); i++) {
        if (ir_operations[instruction->operation].fields[i] != IR_FIELD_VALUE)
            continue;
        IrTypeSet allowed = signature->operands[i];
        if (allowed & IR_LIKE_RESULT)
            allowed |= 1 << instruction->type;
        if (allowed & IR_LIKE_FIRST)
            allowed |= 1 << type_of(ssa, instruction->a);
        REQUIRE(allowed >> type_of(ssa, fields[i]) & 1,
                fields[i] == IR_NO_VALUE ? "an operand is missing" : complaints[i]);
    }
    return NULL;
}

// ---- Particular operations

static IrType passed_type(const IrPassed *passed) {
    return passed->shape ? IR_POINTER : passed->type;
}

static const char *check_result(const IrInstruction *instruction, const IrPassed *result) {
    REQUIRE(instruction->type == (result->shape ? IR_VOID : result->type),
            "the result's type is not the one that is passed");
    REQUIRE(!result->shape == !instruction->c, "an aggregate result, and only that, needs a place");
    return NULL;
}

static const char *check_call(const Ssa *ssa, const IrInstruction *instruction) {
    const IrCall *call = ssa_call_of(ssa, instruction);
    REQUIRE(call->landing == IR_NO_LABEL, "a call has a landing");
    for (uint32_t i = 0; i < call->argument_count; i++) {
        const IrPassed *argument = &ssa->function.arguments.items[call->first_argument + i];
        REQUIRE(type_of(ssa, argument->value) == passed_type(argument),
                "an argument's type is not the one that is passed");
    }
    return check_result(instruction, &call->result);
}

static const char *check_switch(const Verifier *v, BlockId block, const IrSwitch *choice) {
    const EdgeList *successors = &ssa_block(v->ssa, block)->successors;
    const uint64_t bias = choice->is_signed ? (uint64_t)1 << 63 : 0;
    for (uint32_t i = 0; i < successors->count; i++) {
        BlockId *seen = &v->seen_from[successors->items[i].block];
        REQUIRE(*seen != block, "a switch has the same successor twice");
        *seen = block;
    }
    REQUIRE(choice->otherwise < successors->count, "a switch's default is no successor");
    for (uint32_t i = 0; i < choice->case_count; i++) {
        const IrCase *range = &v->ssa->function.cases.items[choice->first_case + i];
        REQUIRE(range->label < successors->count, "a case's label is no successor");
        REQUIRE((range->low ^ bias) <= (range->high ^ bias) &&
                    (i == 0 || (range[-1].high ^ bias) < (range->low ^ bias)),
                "the cases do not ascend");
    }
    return NULL;
}

static const char *check_indirect_jump(Verifier *v, BlockId block) {
    REQUIRE(!v->has_indirect_jump, "there is more than one indirect jump");
    v->has_indirect_jump = true;
    for (uint32_t i = 0; i < ssa_block(v->ssa, block)->successors.count; i++)
        REQUIRE(ssa_block(v->ssa, ssa_successor(v->ssa, block, i))->symbol,
                "an indirect jump leads to a block with no symbol");
    return NULL;
}

static const char *check_conversion(const IrInstruction *instruction, IrType from) {
    unsigned before = ir_types[from].size;
    unsigned after = ir_types[instruction->type].size;
    if (instruction->operation == IR_BITCAST)
        return before == after ? NULL : "a bitcast changes the size";
    if (instruction->operation == IR_TRUNCATE)
        return before > after ? NULL : "a truncation does not narrow";
    return before < after ? NULL : "an extension does not widen";
}

static const char *check_operation(Verifier *v, BlockId block, const IrInstruction *instruction) {
    const Ssa *ssa = v->ssa;
    const IrFunction *function = &ssa->function;
    switch (instruction->operation) {
    case IR_GET ... IR_SET:
        return "a variable has not been promoted";
    case IR_SEXT ... IR_TRUNCATE:
    case IR_BITCAST:
        return check_conversion(instruction, type_of(ssa, instruction->a));
    case IR_PARAMETER:
        REQUIRE(block == ENTRY_BLOCK, "a parameter is outside the entry block");
        REQUIRE(instruction->a < function->parameters.count &&
                    !function->parameters.items[instruction->a].shape &&
                    function->parameters.items[instruction->a].type == instruction->type,
                "the function has no such parameter");
        return NULL;
    case IR_IF:
        return instruction->b < CHANCE_CERTAIN ? NULL : "a chance is above 999";
    case IR_SWITCH:
        return check_switch(v, block, &function->switches.items[instruction->b]);
    case IR_INDIRECT_JUMP:
        return check_indirect_jump(v, block);
    case IR_RETURN:
        REQUIRE(!instruction->a || type_of(ssa, instruction->a) == passed_type(&function->result),
                "what is returned has not the function's type");
        return NULL;
    case IR_CALL:
        return check_call(ssa, instruction);
    case IR_VA_ARG:
        return check_result(instruction, &function->arguments.items[instruction->b]);
    case IR_ALLOCA:
        return function->moves_stack ? NULL : "the function is not marked as moving its stack";
    default:
        return NULL;
    }
}

static const char *check_promises(const IrInstruction *instruction) {
    IrOperation operation = instruction->operation;
    bool is_sum = operation == IR_ADD || operation == IR_SUB;
    REQUIRE(!(instruction->notes & IR_IN_OBJECT) || (is_sum && instruction->type == IR_POINTER),
            "only the sum or difference of an address stays in an object");
    REQUIRE(!(instruction->notes & IR_NO_SIGNED_WRAP) || is_sum || operation == IR_MUL ||
                operation == IR_SHL || operation == IR_NEG,
            "this operation cannot promise not to wrap");
    return NULL;
}

static const char *check_instruction(Verifier *v, BlockId block, IrValue value) {
    const IrInstruction *instruction = ssa_at(v->ssa, value);
    unsigned traits = ir_operations[instruction->operation].traits;
    REQUIRE(ir_signatures[instruction->operation].result != 0,
            "the operation has no signature in SSA form");
    REQUIRE(!(traits & IR_FIXED), "a fixed value is in a block");
    REQUIRE(!(traits & IR_ENDS_FLOW) || value == ssa_block(v->ssa, block)->last,
            "flow ends before the block does");
    if (instruction->operation == IR_PHI)
        CHECK(check_phi(v, value));
    else
        FOR_EACH_OPERAND (operand, v->ssa, value)
            CHECK(check_use(v, *operand, block, v->places[value]));
    CHECK(check_signature(v->ssa, instruction));
    CHECK(check_promises(instruction));
    return check_operation(v, block, instruction);
}

// ---- Blocks

static const char *check_block(const Ssa *ssa, BlockId id) {
    const BasicBlock *block = ssa_block(ssa, id);
    IrOperation end = ssa_terminator(ssa, id)->operation;
    REQUIRE(ir_operations[end].traits & IR_ENDS_FLOW, "the block has no end");
    REQUIRE(end == IR_SWITCH || end == IR_INDIRECT_JUMP ||
                block->successors.count == (end == IR_IF ? 2U : end == IR_GOTO),
            "the block has the wrong number of successors for its end");
    REQUIRE(id != ENTRY_BLOCK || block->predecessors.count == 0,
            "the entry block has a predecessor");
    REQUIRE(!block->symbol ||
                (block->predecessors.count == 1 &&
                 ssa_terminator(ssa, ssa_predecessor(ssa, id, 0))->operation == IR_INDIRECT_JUMP),
            "a block with a symbol is reached other than by the indirect jump");
    for (uint32_t i = 0; i < block->successors.count; i++)
        REQUIRE(ssa_in_loop(ssa, 0, block->successors.items[i].block),
                "the analysis is out of date");
    for (uint32_t i = 0; i < block->predecessors.count; i++)
        REQUIRE(ssa_dominates(ssa, block->dominator, block->predecessors.items[i].block),
                "the analysis is out of date");
    return NULL;
}

static const char *check_function(Verifier *v) {
    Ssa *ssa = v->ssa;
    for (BlockId block = ENTRY_BLOCK; block < ssa->blocks.count; block++) {
        CHECK(check_edges(ssa, block, true));
        CHECK(check_edges(ssa, block, false));
        CHECK(check_links(v, block));
    }
    ssa_analyse(ssa);
    FOR_EACH_BLOCK (block, ssa) {
        v->fault = (SsaFault){.block = block};
        CHECK(check_block(ssa, block));
        FOR_EACH_VALUE (value, ssa, block) {
            v->fault.value = value;
            CHECK(check_instruction(v, block, value));
        }
    }
    return NULL;
}

SsaFault ssa_find_fault(Ssa *ssa) {
    ArenaMark mark = arena_mark(ssa->scratch);
    Verifier v = {ssa, .places = NEW_ARRAY(ssa->scratch, uint32_t, ssa_value_count(ssa)),
                  .seen_from = NEW_ARRAY(ssa->scratch, BlockId, ssa->blocks.count)};
    const char *complaint = check_function(&v);
    v.fault.complaint = complaint;
    arena_rewind(ssa->scratch, mark);
    return v.fault;
}

void ssa_verify(Ssa *ssa, const char *pass) {
    SsaFault fault = ssa_find_fault(ssa);
    if (!fault.complaint)
        return;
    Buffer place = {.arena = ssa->scratch};
    if (fault.block != NO_BLOCK)
        ssa_print_place(ssa, fault.block, fault.value, &place);
    else // it is not safe to walk
        buffer_str(&place, ir_symbol_facts(ssa->symbols, ssa->function.symbol)->name);
    fail("invalid IR after '%s': %s, in %s", pass, fault.complaint, buffer_terminate(&place));
}
