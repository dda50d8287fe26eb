// A function in SSA form: the IR's instructions, linked into the blocks of a control-flow graph.
//
// A block holds its phis, then other instructions, and last one that ends flow. Constants and the
// other IR_FIXED values lie in no block, and equal ones are the same value. A switch's labels are
// indices of its successors, which are all different. Only one block has an IR_INDIRECT_JUMP, and
// each of its successors has a symbol and no other predecessor.
//
// There are no lists of uses. A replaced instruction forwards to its replacement, and ssa_tidy
// later follows those links, drops what is dead and counts the uses. A transformation that would
// have to mend phis turns values into variables, with IR_GET and IR_SET, and calls ssa_promote.
//
// Instructions, links and blocks move only in ssa_reserve, and in what says that it calls that. The
// other lists may move whenever an instruction that has one is added.
#pragma once

#include "ir/symbol.h"

typedef uint32_t BlockId;
typedef uint32_t LoopId; // 0 stands for the whole function
enum { NO_BLOCK = 0, ENTRY_BLOCK = 1 };
// A chance is a number of thousandths from 1 to 999.
enum { CHANCE_UNKNOWN = 0, CHANCE_CERTAIN = 1000 };

// A list of blocks that grows at its head.
typedef struct BlockNode {
    struct BlockNode *next;
    BlockId block;
} BlockNode;

// What SSA form adds to an instruction. A copy has the same `origin` and `access`.
typedef struct {
    IrValue previous;
    IrValue next;
    BlockId block;
    uint32_t origin; // its moment in the story, if there is one
    uint32_t access; // the kind of object that a load or store touches; 0 may be any
    // The rest is for the story.
    uint32_t marks : 30;
    uint32_t is_moved : 1;   // it does not run just when its statement would
    uint32_t is_altered : 1; // a pass sets this if it has the instruction give another value
} SsaLinks;

typedef struct Story Story; // see ir/story.h

// One end of an edge: the block at the other end, and the edge's index in that block's list.
typedef struct {
    BlockId block;
    uint32_t index;
} Edge;

typedef Vector(Edge) EdgeList;

typedef struct {
    IrValue first;
    IrValue last;
    EdgeList predecessors; // a phi has an input for each
    EdgeList successors;
    IrSymbol symbol; // defined here, if the block's address is taken
    uint32_t marks;  // for the story

    // Set by ssa_analyse.
    uint32_t rank; // its index in `order`
    BlockId dominator;
    BlockId first_child; // in the tree of dominators, where siblings are in order of rank
    BlockId next_sibling;
    uint32_t tree_first; // its number in a preorder walk of that tree
    uint32_t tree_end;   // one more than the last of its descendants'
    LoopId loop;         // the innermost
    // Set by ssa_estimate_frequencies.
    float frequency; // for each call of the function
    float chance;    // that an IR_IF goes to its first successor
    bool is_cold;
} BasicBlock;

// A natural loop. Loops come after their parents.
typedef struct {
    BlockId header;
    LoopId parent;
    uint32_t depth;
    uint32_t first; // the ranks of its blocks, those of inner loops too, are from this to `end`
    uint32_t end;
    bool is_innermost;
} Loop;

typedef struct {
    // Its labels only list the exported symbols, which need defining even if no block has them. The
    // slot of a scalar parameter is unused, and a slot that no instruction mentions takes no room.
    // Everything is allocated from its arena.
    IrFunction function;
    Vector(SsaLinks) links; // of each instruction
    Vector(BasicBlock) blocks;
    Vector(IrValue) inputs; // a phi has room for `b` of them, from index `a`
    const IrSymbols *symbols;
    Story *story;   // NULL unless the function has origins
    Arena *scratch; // for any work on the function; the functions here leave it as they found it

    // The blocks that can be reached, in reverse postorder, with those of each loop together.
    Vector(BlockId) order;
    Vector(Loop) loops;
    bool is_analysed;    // no edge has changed since ssa_analyse
    bool is_irreducible; // some cycle is no loop's

    IrValue *fixed; // a hash table of the IR_FIXED values
    uint32_t fixed_count;
    uint32_t fixed_capacity;
} Ssa;

// ---- Reading

static inline IrInstruction *ssa_at(const Ssa *ssa, IrValue value) {
    return &ssa->function.instructions.items[value];
}

static inline SsaLinks *ssa_links(const Ssa *ssa, IrValue value) {
    return &ssa->links.items[value];
}

static inline BasicBlock *ssa_block(const Ssa *ssa, BlockId block) {
    return &ssa->blocks.items[block];
}

// A bound on the values, for arrays that they index.
static inline uint32_t ssa_value_count(const Ssa *ssa) {
    return ssa->function.instructions.count;
}

static inline IrType ssa_type(const Ssa *ssa, IrValue value) {
    return ssa_at(ssa, value)->type;
}

// NO_BLOCK for a fixed value, and for one that has been removed.
static inline BlockId ssa_block_of(const Ssa *ssa, IrValue value) {
    return ssa_links(ssa, value)->block;
}

static inline IrInstruction *ssa_terminator(const Ssa *ssa, BlockId block) {
    return ssa_at(ssa, ssa_block(ssa, block)->last);
}

static inline BlockId ssa_successor(const Ssa *ssa, BlockId block, uint32_t index) {
    return ssa_block(ssa, block)->successors.items[index].block;
}

static inline BlockId ssa_predecessor(const Ssa *ssa, BlockId block, uint32_t index) {
    return ssa_block(ssa, block)->predecessors.items[index].block;
}

static inline IrValue *ssa_inputs(const Ssa *ssa, IrValue phi) {
    return &ssa->inputs.items[ssa_at(ssa, phi)->a];
}

static inline uint32_t ssa_input_count(const Ssa *ssa, IrValue phi) {
    return ssa_block(ssa, ssa_block_of(ssa, phi))->predecessors.count;
}

static inline bool ssa_is_phi_of(const Ssa *ssa, IrValue value, BlockId block) {
    return ssa_at(ssa, value)->operation == IR_PHI && ssa_block_of(ssa, value) == block;
}

static inline IrCall *ssa_call_of(const Ssa *ssa, const IrInstruction *call) {
    return &ssa->function.calls.items[call->b];
}

static inline IrCall *ssa_call(const Ssa *ssa, IrValue call) {
    return ssa_call_of(ssa, ssa_at(ssa, call));
}

// The type that a load gives or a store takes. Either may be volatile.
static inline IrType ssa_accessed_type(const Ssa *ssa, IrValue access) {
    const IrInstruction *instruction = ssa_at(ssa, access);
    return instruction->type != IR_VOID ? instruction->type : ssa_type(ssa, instruction->b);
}

// Whether an instruction's result points into the same object as its first operand.
static inline bool ssa_is_address_step(const Ssa *ssa, const IrInstruction *instruction) {
    return (instruction->operation == IR_ADD || instruction->operation == IR_SUB) &&
           instruction->type == IR_POINTER &&
           (instruction->notes & IR_IN_OBJECT ||
            ssa_at(ssa, instruction->b)->operation == IR_CONSTANT);
}

// Whether `value` is a constant of at most 64 bits, and if so its bits, sign-extended.
static inline bool ssa_is_constant(const Ssa *ssa, IrValue value, int64_t *bits) {
    *bits = ir_constant_bits(ssa_at(ssa, value));
    return ssa_at(ssa, value)->operation == IR_CONSTANT;
}

// What stands for `value` now.
static inline IrValue ssa_resolve(const Ssa *ssa, IrValue value) {
    IrValue end = value;
    while (UNLIKELY(ssa_at(ssa, end)->operation == IR_FORWARD))
        end = ssa_at(ssa, end)->a;
    for (IrValue next; value != end; value = next) {
        next = ssa_at(ssa, value)->a;
        ssa_at(ssa, value)->a = end;
    }
    return end;
}

// Whether an instruction must stay even if nothing uses it.
static inline bool ssa_has_effect(const Ssa *ssa, const IrInstruction *instruction) {
    if (instruction->operation == IR_CALL)
        return !(ssa_call_of(ssa, instruction)->flags & IR_CALL_PURE) ||
               instruction->c != IR_NO_VALUE;
    return !(ir_operations[instruction->operation].traits & IR_PURE);
}

IrValue *ssa_listed_operand(const Ssa *ssa, IrValue value, uint32_t index);

// The next field of `value`, or entry of its list, that holds a value; or NULL.
static ALWAYS_INLINE IrValue *ssa_next_operand(const Ssa *ssa, IrValue value, uint32_t *cursor) {
    IrInstruction *instruction = ssa_at(ssa, value);
    const uint8_t *kinds = ir_operations[instruction->operation].fields;
    while (*cursor < 3) {
        uint32_t i = (*cursor)++;
        IrValue *field = i == 0 ? &instruction->a : i == 1 ? &instruction->b : &instruction->c;
        if (kinds[i] == IR_FIELD_VALUE && *field != IR_NO_VALUE)
            return field;
    }
    bool has_list = kinds[0] == IR_FIELD_LIST || kinds[1] == IR_FIELD_LIST;
    return has_list ? ssa_listed_operand(ssa, value, (*cursor)++ - 3) : NULL;
}

// NOLINTBEGIN(bugprone-macro-parentheses): the first argument of each is a name to declare.

// `operand` points at each operand in turn. Use `continue` or `return`, but not `break`.
#define FOR_EACH_OPERAND(operand, ssa, value)                                                      \
    for (IrValue operand##_cursor = 0, *operand;                                                   \
         (operand = ssa_next_operand(ssa, value, &operand##_cursor));)

// The body may remove or move `value`, and add instructions before it.
#define FOR_EACH_VALUE(value, ssa, block)                                                          \
    for (IrValue value = ssa_block(ssa, block)->first, value##_next;                               \
         value && (value##_next = ssa_links(ssa, value)->next, true); value = value##_next)

#define FOR_EACH_PHI(phi, ssa, block)                                                              \
    for (IrValue phi = ssa_block(ssa, block)->first, phi##_next;                                   \
         ssa_at(ssa, phi)->operation == IR_PHI && (phi##_next = ssa_links(ssa, phi)->next, true);  \
         phi = phi##_next)

// In the order of the last ssa_analyse: all blocks, or those of a loop.
#define FOR_EACH_BLOCK(block, ssa) FOR_EACH_BLOCK_IN (block, ssa, 0)
#define FOR_EACH_BLOCK_IN(block, ssa, loop)                                                        \
    for (BlockId block##_rank = (ssa)->loops.items[loop].first, block;                             \
         block##_rank < (ssa)->loops.items[loop].end &&                                            \
         (block = (ssa)->order.items[block##_rank], true);                                         \
         block##_rank++)

// NOLINTEND(bugprone-macro-parentheses)

static inline void ssa_resolve_operands(const Ssa *ssa, IrValue value) {
    FOR_EACH_OPERAND (operand, ssa, value)
        *operand = ssa_resolve(ssa, *operand);
}

// The first instruction of a block that is no phi.
IrValue ssa_after_phis(const Ssa *ssa, BlockId block);
// The first instruction of the entry block that is no IR_PARAMETER.
IrValue ssa_after_parameters(const Ssa *ssa);
// The first instruction after `value` that is no IR_RESULT or IR_PARAMETER.
IrValue ssa_after_results(const Ssa *ssa, IrValue value);

// ---- Changing instructions: ssa.c

// Empties `ssa`, of which the arenas and symbols must be set, and keeps its arrays for use again.
void ssa_clear(Ssa *ssa);
// Makes room for the function to grow several times over, and by `extra` instructions besides.
// Growing past that is a failure, so this comes before each pass.
void ssa_reserve(Ssa *ssa, size_t extra);

// The one value for an IR_FIXED instruction.
IrValue ssa_fixed(Ssa *ssa, IrInstruction instruction);
// A constant of any type of up to 16 bytes, from its bits as memory holds them.
IrValue ssa_constant(Ssa *ssa, IrType type, uint64_t low, uint64_t high);
// `number` cut to the type's width, or sign-extended to IR_I128.
IrValue ssa_integer(Ssa *ssa, IrType type, int64_t number);
IrValue ssa_undefined(Ssa *ssa, IrType type);
IrValue ssa_slot_address(Ssa *ssa, IrSlot slot);
IrValue ssa_symbol_address(Ssa *ssa, IrSymbol symbol);
// A new slot of scope 0: a variable, or with IR_VOID a block of memory.
IrSlot ssa_new_slot(Ssa *ssa, IrType type, uint64_t size, uint32_t alignment);

// Adds an instruction that is in no block yet.
IrValue ssa_create(Ssa *ssa, IrInstruction instruction);
// Puts an instruction before another, or at the end of a block. It leaves any block that it is in.
void ssa_move_before(Ssa *ssa, IrValue value, IrValue before);
void ssa_move_to_end(Ssa *ssa, IrValue value, BlockId block);
// Adds an instruction before `before`, whose position and origin it takes, and counts its operands'
// uses. Nothing is folded.
IrValue ssa_insert(Ssa *ssa, IrValue before, IrOperation operation, IrType type, uint32_t a,
                   uint32_t b, uint32_t c);
// Adds a phi whose inputs are all IR_NO_VALUE, for the caller to fill in.
IrValue ssa_add_phi(Ssa *ssa, BlockId block, IrType type);
// Takes an instruction out of its block. Nothing that stays may use it.
void ssa_remove(Ssa *ssa, IrValue value);
// Removes an instruction, whose uses become uses of `replacement`.
void ssa_replace(Ssa *ssa, IrValue value, IrValue replacement);

// ---- Changing the graph: ssa_edge.c

// An empty block, which is not in `order` and is in loop 0.
BlockId ssa_add_block(Ssa *ssa);
// Makes `to` the last successor of `from`. Its phis get a last input of IR_NO_VALUE.
void ssa_add_edge(Ssa *ssa, BlockId from, BlockId to);
// Ends a block that has no end yet with a jump to `to`, as ssa_add_edge does.
void ssa_add_goto(Ssa *ssa, BlockId from, BlockId to);
// Has successor number `index` of `from` be `to`, as ssa_add_edge does. Where an edge stops coming
// to a block, that block's last predecessor takes its index, with the inputs of the phis.
void ssa_redirect(Ssa *ssa, BlockId from, uint32_t index, BlockId to);
// Makes a block's last instruction a jump to its successor number `index`, and drops the others.
void ssa_keep_successor(Ssa *ssa, BlockId block, uint32_t index);
// Drops the other edges out of a block. Those that are kept close up, in order.
void ssa_keep_successors(Ssa *ssa, BlockId block, const bool *is_kept);
// Drops all the edges out of a block. Its last instruction is the caller's to change.
void ssa_drop_successors(Ssa *ssa, BlockId block);
// Puts a new block on an edge that is not from an IR_INDIRECT_JUMP. Indices stay as they were.
BlockId ssa_split_edge(Ssa *ssa, BlockId from, uint32_t index);
// Moves `value`, which is no phi, and all after it to a new block that takes over the successors.
// The old block is left with no end.
BlockId ssa_split_block(Ssa *ssa, IrValue value);
// Joins to a block its only successor, of which it is the only predecessor.
void ssa_join(Ssa *ssa, BlockId block);

// ---- Copying: ssa_copy.c

// A copy of an instruction that is no phi, with the same operands and in no block.
IrValue ssa_clone(Ssa *ssa, IrValue value);
// Copies blocks that have been through ssa_demote, and sets `copies[block]` for each. `copies` has
// NO_BLOCK for all others. Edges among them go to the copies, and edges out go where they did.
// `values` is room for an entry for each value that the blocks use or define; it starts as zeros,
// and is left with the copy of each instruction.
void ssa_clone_blocks(Ssa *ssa, const BlockId *blocks, uint32_t count, BlockId *copies,
                      IrValue *values);

// Where the parts of another function went. The arrays are in the scratch arena.
typedef struct {
    IrValue *values;
    BlockId *blocks;
    IrSlot first_slot; // its slots follow in order
} SsaImport;

// Adds all of a tidy function, with no edge to it. Its scopes go inside `scope`. Calls ssa_reserve.
SsaImport ssa_import(Ssa *ssa, const Ssa *other, uint32_t scope);
// Makes `ssa` a copy of a tidy function, numbered in order with no gaps. Calls ssa_reserve.
void ssa_assign(Ssa *ssa, const Ssa *other);
// A copy of a tidy function that is only to be read, and takes no more of `arena` than it must.
const Ssa *ssa_freeze(const Ssa *ssa, Arena *arena);

// ---- Making SSA form: ssa_build.c, ssa_promote.c, ssa_demote.c

// Whether ssa_build can take a function. Exceptions and `asm goto` have edges that it cannot show.
bool ssa_can_build(const IrFunction *function);
// Makes `ssa` the tidy SSA form of a function. A variable whose address is taken is loaded and
// stored. Nothing that it keeps belongs to `function`, except shapes and the names of intrinsics.
void ssa_build(Ssa *ssa, const IrFunction *function);
// Does away with every IR_GET and IR_SET. Calls ssa_reserve and ssa_analyse.
void ssa_promote(Ssa *ssa);
// Makes variables of the phis of the chosen blocks and of their successors, and of each value that
// a chosen block defines and another uses. Those blocks can then be copied, and the edges into and
// out of them changed at will. The function is tidy, or was until edges were split.
void ssa_demote(Ssa *ssa, const bool *is_chosen);

// ---- Analysis: ssa_analyse.c, ssa_tidy.c, ssa_frequency.c

// Finds the order, dominators and loops, unless they are known. Empties the blocks that cannot be
// reached, and drops their edges. A block with a symbol can be reached only by the indirect jump.
void ssa_analyse(Ssa *ssa);
// Analyses the function, resolves every operand, drops dead instructions and the phis that have
// only one input, and counts each value's uses. After a change those counts are only a guide.
void ssa_tidy(Ssa *ssa);

// Every block dominates itself.
static inline bool ssa_dominates(const Ssa *ssa, BlockId above, BlockId below) {
    const BasicBlock *root = ssa_block(ssa, above);
    return ssa_block(ssa, below)->tree_first - root->tree_first < root->tree_end - root->tree_first;
}

BlockId ssa_common_dominator(const Ssa *ssa, BlockId a, BlockId b);

// The one edge that leaves a loop, by its near end. It is from NO_BLOCK if there are more, or none.
Edge ssa_sole_exit(const Ssa *ssa, LoopId loop);

// False for NO_BLOCK and for blocks that are newer than the analysis.
static inline bool ssa_in_loop(const Ssa *ssa, LoopId loop, BlockId block) {
    uint32_t rank = ssa_block(ssa, block)->rank;
    return rank >= ssa->loops.items[loop].first && rank < ssa->loops.items[loop].end;
}

// Guesses how often each block of a tidy function runs.
void ssa_estimate_frequencies(Ssa *ssa);
// After that, the share of a block's runs that go on to its successor number `index`.
float ssa_probability(const Ssa *ssa, BlockId block, uint32_t index);

// ---- Text and checks: print_ssa.c, verify.c

// Appends the function in the form that docs/optimizer.md describes. It need not be tidy.
void ssa_print(const Ssa *ssa, Buffer *text);
// Appends a `declare` line for each symbol of which anything is known.
void ssa_print_symbols(const IrSymbols *symbols, Buffer *text);
// Appends the function's name, and a block and an instruction as ssa_print would show them.
void ssa_print_place(const Ssa *ssa, BlockId block, IrValue value, Buffer *text);

typedef struct {
    const char *complaint; // NULL if nothing is wrong
    BlockId block;         // NO_BLOCK if the edges or links are broken
    IrValue value;         // IR_NO_VALUE if it is the block that is at fault
} SsaFault;

// The first promise that the function breaks. Calls ssa_analyse.
SsaFault ssa_find_fault(Ssa *ssa);
// Fails if there is one, and lays the blame on `pass`.
void ssa_verify(Ssa *ssa, const char *pass);
