// The quick code generator for x86-64: one pass over the IR, with no liveness analysis.
//
// The pass stops only at anchored instructions. The others form trees under those, and are selected
// from the top down when their one user asks for them, which folds them into its address modes and
// operands. An instruction that has been computed is overwritten with where its value is.
//
// Selecting an instruction has two steps. First each operand is *planned*, which computes whatever
// cannot be folded and may spill any register. Then the operands are *taken*, which brings them
// back and holds their registers until the instruction is done. At a label no value is in a
// register.
//
// A hint names the register where a value is wanted. One that is a variable's own is also a promise
// that nothing will read that variable before the result is there.
#pragma once

#include "codegen/codegen.h"
#include "codegen/frame.h"
#include "codegen/landing.h"
#include "codegen/switch.h"
#include "machine/x86_64_features.h"
#include "target/x86_64/abi.h"
#include "target/x86_64/harden.h"

CodeGenerator *x86_create_quick_generator(Stream *stream, const Dialect *dialect);

bool x86_is_register(Str name);

// The operations of computed instructions; field `a` holds the register or the offset.
enum { IN_REGISTER = IR_OPERATION_COUNT, IN_FRAME };

enum { REGISTER_COUNT = 32 };
#define NO_HINT X86_RSP
// Never holds a value or a variable, so any short sequence may use it.
#define SPARE_VECTOR X86_XMM15

#define REGISTERS_FROM(first, last) (((RegisterSet)2 << (last)) - ((RegisterSet)1 << (first)))
#define ONLY(reg) REGISTERS_FROM(reg, reg)
#define GENERAL_REGISTERS REGISTERS_FROM(X86_RAX, X86_R15)
#define VECTOR_REGISTERS REGISTERS_FROM(X86_XMM0, X86_XMM15)
#define PRESERVED_REGISTERS (ONLY(X86_RBX) | REGISTERS_FROM(X86_R12, X86_R15))
#define ALWAYS_SCRATCH                                                                             \
    (REGISTERS_FROM(X86_RAX, X86_RDX) | ONLY(X86_R11) | REGISTERS_FROM(X86_XMM0, X86_XMM0 + 7))
#define LEAF_REGISTERS REGISTERS_FROM(X86_RSI, X86_RDI)

// From the frame pointer, past the saved one and the return address.
enum { FIRST_STACK_PARAMETER = 16 };

// Conditions that take two flags to test. Like the others, they are opposites in the lowest bit.
enum { FLOATS_EQUAL = 0x20, FLOATS_UNEQUAL };

// Read-only data that is written out after the function: a constant, or else a jump table.
typedef struct {
    ObjSymbol label;
    uint32_t size; // for a table, of an entry: 4 for offsets from its start, or 8 for addresses
    IrWide bits;
    Str bytes; // in place of the bits, if there are any
    Cluster cluster;
    uint64_t lowest; // the number that the first entry is for
    uint32_t entry_count;
    IrLabel otherwise;
} Literal;

typedef struct {
    CodeGenerator generator;
    Stream *stream;
    Arena *arena;
    const Dialect *dialect;
    IrFunction *function;
    IrInstruction *code;
    IrType widest_vector; // that any value of the function has: IR_I8X16 or IR_I8X32
    bool moves_vectors;   // has moved something to or from a vector register

    RegisterSet scratch;   // those that values may use
    RegisterSet occupied;  // by a value that has uses left
    RegisterSet held;      // by the instruction that is being selected
    RegisterSet variables; // those that variables have
    RegisterSet saved;     // by the prologue
    IrValue owners[REGISTER_COUNT];

    Frame frame;
    Vector(ObjSymbol) labels; // made when first needed; that of IR_NO_LABEL is the epilogue's
    Vector(Literal) literals;
    Vector(AbiPlace) places; // of the parameters, and later of each call's arguments
    ClusterList clusters;
    LandingTable landings;
    Map constants;          // the label of each, by its contents and the section of the code
    Vector(char) inherited; // room for the tuned generator
    Map mnemonics;          // the rows that each intrinsic's name may mean

    AbiPlace result;
    AbiState named;         // what the named parameters use up
    int32_t result_pointer; // where the hidden pointer is kept
    int32_t save_area;      // of a variadic function, or one for Windows
    int32_t guard;          // where the stack guard is, or zero
    int32_t spills;         // the offset of their area, in a tuned function
    uint32_t asm_count;     // in the file so far
} Quick;

// An operand whose registers are still to be filled in from the values `base` and `index`. If the
// operand is absent, the plan is for the value `base`, wherever that is.
typedef struct {
    X86Operand operand;
    IrValue base;
    IrValue index;
} Plan;

// Selects instruction `value`, whose result is best left in register `hint`.
typedef void Selector(Quick *quick, IrValue value, X86Register hint);
// Selects an instruction that has no result, or no choice of where to leave it.
typedef void Action(Quick *quick, IrValue value);

// ---- Small things

static inline IrType quick_type(const Quick *quick, IrValue value) {
    return quick->code[value].type;
}

static inline unsigned size_of(IrType type) {
    return ir_types[type].size;
}

// Values of these two types are always in memory.
static inline bool is_wide(IrType type) {
    return type == IR_I128 || type == IR_F80;
}

static inline bool is_vector_register(X86Register reg) {
    return reg >= X86_XMM0;
}

static inline bool fits_int32(int64_t number) {
    return number == (int32_t)number;
}

// Whether it is an integer constant that an instruction can hold, and if so which.
static inline bool is_immediate(const IrInstruction *instruction, int64_t *number) {
    *number = ir_constant_bits(instruction);
    return instruction->operation == IR_CONSTANT && instruction->type <= IR_I64 &&
           fits_int32(*number);
}

static inline bool quick_is_immediate(const Quick *quick, IrValue value, int64_t *number) {
    return is_immediate(&quick->code[value], number);
}

// The low bits of a number that an integer type has, extended.
static inline uint64_t zero_extended(IrType type, int64_t number) {
    return number & UINT64_MAX >> (64 - 8 * size_of(type));
}

static inline int64_t sign_extended(IrType type, int64_t number) {
    unsigned excess = 64 - 8 * size_of(type);
    return (int64_t)((uint64_t)number << excess) >> excess;
}

static inline IrType largest_integer_in(uint64_t size) {
    return size >= 8 ? IR_I64 : size >= 4 ? IR_I32 : size >= 2 ? IR_I16 : IR_I8;
}

static inline IrType quick_eightbyte_type(const AbiPlace *place, X86Register reg) {
    return place->whole_type != IR_VOID ? place->whole_type
           : is_vector_register(reg)    ? IR_F64
                                        : IR_I64;
}

// Reads an integer into a general register, with zeros above it.
static inline X86Opcode x86_load_opcode(IrType type) {
    return type <= IR_I16 ? X86_MOVZB + (type - IR_I8) : X86_MOV_R_RM;
}

static inline X86Opcode x86_vector_load_opcode(IrType type) {
    return size_of(type) >= 16  ? X86_MOVUPS_LOAD
           : size_of(type) == 8 ? X86_MOVSD_LOAD
                                : X86_MOVSS_LOAD;
}

static inline X86Opcode x86_vector_store_opcode(IrType type) {
    return size_of(type) >= 16  ? X86_MOVUPS_STORE
           : size_of(type) == 8 ? X86_MOVSD_STORE
                                : X86_MOVSS_STORE;
}

// The register of the variable that `value` reads, or NOT_IN_REGISTER.
static inline unsigned quick_variable_register(const Quick *quick, IrValue value) {
    const IrInstruction *instruction = &quick->code[value];
    return instruction->operation == IR_GET ? quick->frame.homes.items[instruction->a].reg
                                            : NOT_IN_REGISTER;
}

// Code without them leaves the vector registers as they are, for a kernel or for asm statements.
static inline bool quick_has_vectors(const Quick *quick) {
    return quick->function->features & HAS_SSE2;
}

static inline X86Operand in_frame(int32_t offset) {
    return x86_memory(X86_RBP, offset);
}

static inline X86Operand displaced(X86Operand memory, int64_t distance) {
    memory.value += distance;
    return memory;
}

static inline void emit0(Quick *quick, X86Opcode opcode) {
    x86_emit0(quick->stream, opcode, 0);
}

static inline void emit1(Quick *quick, X86Opcode opcode, unsigned size, X86Operand operand) {
    x86_emit1(quick->stream, opcode, size, operand);
}

static inline void emit2(Quick *quick, X86Opcode opcode, unsigned size, X86Operand first,
                         X86Operand second) {
    x86_emit2(quick->stream, opcode, size, first, second);
}

// An instruction on a register and any operand, two registers, or a register and an immediate.
static inline void emit_to(Quick *quick, X86Opcode opcode, unsigned size, X86Register reg,
                           X86Operand operand) {
    emit2(quick, opcode, size, x86_register(reg), operand);
}

static inline void emit_registers(Quick *quick, X86Opcode opcode, unsigned size, X86Register first,
                                  X86Register second) {
    emit_to(quick, opcode, size, first, x86_register(second));
}

static inline void emit_number(Quick *quick, X86Opcode opcode, unsigned size, X86Register reg,
                               int64_t number) {
    emit_to(quick, opcode, size, reg, x86_immediate(number));
}

// The VEX form of an instruction on two operands, of which the first is a source too if need be.
void quick_emit_vex(Quick *quick, X86Opcode opcode, unsigned size, X86Operand first,
                    X86Operand second);

// An SSE instruction. `size` is that of its integer operand if it has one, and else 32 only for
// wide vectors. With AVX all take the VEX form, because processors are slow to go between the two.
static inline void emit_vector(Quick *quick, X86Opcode opcode, unsigned size, X86Operand first,
                               X86Operand second) {
    if (UNLIKELY(quick->function->features & HAS_AVX))
        quick_emit_vex(quick, opcode, size, first, second);
    else
        emit2(quick, opcode, size, first, second);
}

static inline void emit_vectors(Quick *quick, X86Opcode opcode, unsigned size, X86Register first,
                                X86Register second) {
    emit_vector(quick, opcode, size, x86_register(first), x86_register(second));
}

// A type that covers all that `reg` may hold.
static inline IrType quick_whole_type(const Quick *quick, X86Register reg) {
    return is_vector_register(reg) ? quick->widest_vector : IR_I64;
}

// Code without AVX, which may run next, is slow for as long as the high halves hold anything.
static inline void quick_clear_high_halves(Quick *quick) {
    if (UNLIKELY(quick->widest_vector == IR_I8X32))
        x86_emit(quick->stream, &(X86Instruction){.opcode = X86_VZEROUPPER, .vex_length = 16});
}

// Emits the form of add, or, adc, sbb, and, sub, xor or cmp that suits the operands, given the
// opcode of its first form, such as X86_ADD_RM_R.
static inline void emit_arithmetic(Quick *quick, X86Opcode first_form, unsigned size, X86Operand to,
                                   X86Operand from) {
    _Static_assert(X86_ADD_R_RM == X86_ADD_RM_R + X86_MEMORY - X86_REGISTER &&
                       X86_ADD_RM_I == X86_ADD_RM_R + X86_IMMEDIATE - X86_REGISTER,
                   "the forms are in the order of the kinds");
    emit2(quick, first_form + from.kind - X86_REGISTER, size, to, from);
}

static inline ObjSymbol quick_new_label(Quick *quick) {
    return object_label(quick->stream->object);
}

static inline ObjSymbol quick_label(Quick *quick, IrLabel label) {
    ObjSymbol *symbol = &quick->labels.items[label];
    if (*symbol == 0)
        *symbol = quick_new_label(quick);
    return *symbol;
}

// ---- quick.c: the pass

// Computes `value` now. It must not have been.
void quick_select(Quick *quick, IrValue value, X86Register hint);
// Selects an instruction whose operands are all fixed or computed, with every register vacant.
void quick_select_alone(Quick *quick, IrValue value, X86Register hint);
IrType quick_widest_vector_in(const IrFunction *function);
// Has a literal written out after the function, unless the same constant is at hand already, and
// returns its label.
ObjSymbol quick_add_literal(Quick *quick, Literal literal);
void quick_emit_literals(Quick *quick);
// A memory operand for a constant of `size` bytes.
X86Operand quick_literal(Quick *quick, unsigned size, uint64_t low, uint64_t high);

// ---- quick_register.c: where values are. Nothing here changes the flags unless it loads a
// constant or an address.

// Holds and returns a register for `type`: `hint` if it can be had.
X86Register quick_allocate(Quick *quick, IrType type, X86Register hint);
// Holds these very registers, and moves any values out of them.
void quick_claim(Quick *quick, RegisterSet registers);
void quick_spill(Quick *quick, RegisterSet registers);

static inline void quick_spill_all(Quick *quick) {
    if (quick->occupied != 0)
        quick_spill(quick, quick->occupied);
}

// Ends the selection of `value`, whose result is in `reg`.
static inline void quick_define(Quick *quick, IrValue value, X86Register reg) {
    IrInstruction *instruction = &quick->code[value];
    instruction->operation = IN_REGISTER;
    instruction->a = reg;
    quick->held = 0;
    if (instruction->uses != 0) {
        quick->occupied |= register_bit(reg) & quick->scratch;
        quick->owners[reg] = value;
    }
}

// Ends the selection of `value` with a temporary, to which the caller writes the result.
X86Operand quick_define_in_frame(Quick *quick, IrValue value);
// A temporary of 16 bytes, or 32 with AVX, that lasts until the next anchored instruction.
X86Operand quick_temporary(Quick *quick);
// Counts one use of a value as done.
void quick_release(Quick *quick, IrValue value);

// Moves a register, memory or an integer to a register. The bits above `type` are left undefined.
void quick_move(Quick *quick, IrType type, X86Register to, X86Operand from);
// Stores a register or an integer; for an IR_F16, four bytes.
void quick_store(Quick *quick, IrType type, X86Operand to, X86Operand from);

// Register moves that take effect all at once.
typedef struct {
    RegisterSet targets;
    uint8_t sources[REGISTER_COUNT];
} Shuffle;

static inline void shuffle_add(Shuffle *shuffle, X86Register to, X86Register from) {
    shuffle->sources[to] = from;
    if (to != from)
        shuffle->targets |= register_bit(to);
}

// May change %rax, which must not be a target.
void quick_shuffle(Quick *quick, Shuffle *shuffle);

// ---- quick_operand.c: planning and taking operands

// Makes `value` ready: computed, or so simple that quick_load needs no other register for it.
static inline void quick_prepare(Quick *quick, IrValue value, X86Register hint) {
    unsigned operation = quick->code[value].operation;
    if (operation > IR_GET && operation < IN_REGISTER)
        quick_select(quick, value, hint);
}

// Plans `value` as a register, memory or immediate operand.
void quick_plan(Quick *quick, Plan *plan, IrValue value, X86Register hint);
// Plans the memory at `address` + `offset`.
void quick_plan_address(Quick *quick, Plan *plan, IrValue address, int32_t offset);
// The same for a block, with one register at most and room to add to the displacement.
void quick_plan_block(Quick *quick, Plan *plan, IrValue address, int32_t offset);
// Whether computing `value` reads the variable that is in `reg`.
bool quick_reads(const Quick *quick, IrValue value, X86Register reg);

// Where a ready value is. The operand is absent for an address or a large integer.
X86Operand quick_locate(Quick *quick, IrValue value);
// Loads a ready value, or its low part of type `type`, and does not count that as a use.
void quick_load(Quick *quick, IrType type, X86Register to, IrValue value);

// Each of these counts as one use of what was planned.
X86Operand quick_take(Quick *quick, const Plan *plan);
// Never gives an immediate.
X86Operand quick_take_stored(Quick *quick, const Plan *plan, IrType type);
// Gives a register that must not be changed.
X86Register quick_take_register(Quick *quick, const Plan *plan, IrType type);
// Gives a register that may be changed.
X86Register quick_take_writable(Quick *quick, const Plan *plan, IrType type, X86Register hint);
// Puts it in `reg`, and claims `also` too.
void quick_take_into(Quick *quick, const Plan *plan, IrType type, X86Register reg,
                     RegisterSet also);

// Plans and takes the only operand of an instruction.
X86Operand quick_operand(Quick *quick, IrValue value, X86Register hint);
X86Register quick_writable(Quick *quick, IrValue value, X86Register hint);

// ---- quick_memory.c and quick_atomic.c

Selector quick_get, quick_read, quick_thread_address, quick_alloca, quick_stack_save,
    quick_frame_address;
Action quick_set, quick_write, quick_copy, quick_zero, quick_stack_restore, quick_atomic_store,
    quick_atomic_update, quick_compare_exchange, quick_fence;
// Changes memory by `bits`, by way of `updated`, and leaves its old value in %rax.
void quick_atomic_loop(Quick *quick, IrOperation operation, IrType type, X86Operand memory,
                       X86Register bits, X86Register updated);

// Copies between memory operands that have no index. Needs one register, and one more for each
// operand that is a symbol.
void quick_copy_block(Quick *quick, X86Operand to, X86Operand from, uint64_t size);
// Puts `value` in a variable's register, and does not count that as a use.
void quick_assign(Quick *quick, X86Register reg, IrValue value);
// Lowers the stack pointer by `size`, and then to a multiple of `alignment`.
void quick_grow_stack(Quick *quick, X86Operand size, uint32_t alignment);
// Defines `value` as what `memory` holds.
void quick_define_from(Quick *quick, IrValue value, X86Operand memory, X86Register hint);

// ---- quick_integer.c and quick_divide.c

Selector quick_arithmetic, quick_multiply, quick_shift, quick_negate, quick_count_bits,
    quick_swap_bytes, quick_extend, quick_truncate, quick_divide;

// The first form of the instruction for an operation from IR_ADD to IR_XOR.
X86Opcode quick_arithmetic_opcode(IrOperation operation);
X86Opcode x86_extension_opcode(bool is_signed, IrType from);
// Extends an operand of type `from` to `size` bytes, which is 4 or 8.
void quick_emit_extension(Quick *quick, bool is_signed, IrType from, unsigned size, X86Register to,
                          X86Operand operand);
// Plans both operands, passing `*hint` on to the left if that is safe, and else withdrawing it.
void quick_plan_pair(Quick *quick, Plan *left, Plan *right, IrValue value, X86Register *hint);

// ---- quick_int128.c

// Selects any arithmetic, or an extension, whose result is an IR_I128.
void quick_int128(Quick *quick, IrValue value);
X86Condition quick_compare_int128(Quick *quick, IrValue value);

// ---- quick_float.c and quick_convert.c

Selector quick_float_arithmetic, quick_float_sign, quick_square_root, quick_integer_to_float,
    quick_float_to_integer, quick_float_to_float, quick_bitcast;

typedef struct {
    uint8_t condition;
    bool is_swapped;
    bool signals;
    uint8_t helper_condition; // of the helper's result against zero
    const char *helper;
} FloatComparison;
extern const FloatComparison x86_float_comparisons[IR_UNORDERED + 1];

// For an operation from IR_FADD to IR_FDIV.
X86Opcode quick_float_opcode(IrOperation operation, IrType type);
// The same for any arithmetic on a vector.
X86Opcode quick_vector_opcode(IrOperation operation, IrType type);
void quick_vector_arithmetic(Quick *quick, IrValue value, X86Register hint);
unsigned quick_compare_floats(Quick *quick, IrValue value);
enum { X87_ROUND_TOWARD_ZERO = 0xc00 }; // in the control word
// Pushes an IR_F32, IR_F64 or IR_F80 on the x87 stack, or pops one to memory.
void quick_push_x87(Quick *quick, IrType type, X86Operand operand);
void quick_pop_x87(Quick *quick, IrType type, X86Operand memory);

// ---- quick_control.c

Selector quick_truth;
Action quick_branch, quick_switch, quick_indirect_jump;

// The condition that an integer comparison tests.
X86Condition quick_comparison_condition(IrOperation operation);
// If `value` extends something whose range holds `*number`, returns that and narrows the number.
IrValue quick_before_extension(const IrInstruction *code, IrValue value, int64_t *number);
// The comparison that orders values, before `extension`, as `operation` does after it.
IrOperation quick_unextended_comparison(IrOperation operation, const IrInstruction *extension);

typedef struct {
    const IrSwitch *choice;
    unsigned size;
    X86Register number;
    X86Register offset; // of the number in a cluster
    X86Register table;
} Search;

// Jumps to the case that the number has. May change the other two registers.
void quick_search(Quick *quick, const Search *search);
// Jumps through a table of offsets from its start.
void quick_jump_by_offset(Quick *quick, X86Register table, X86Register index, X86Register spare);
void quick_emit_jump_table(Quick *quick, const Literal *table);

// ---- quick_call.c and quick_entry.c

Selector quick_va_arg;
Action quick_call, quick_exception, quick_return, quick_va_start;

// Calls a function of libgcc on one or two values, and leaves its result where the ABI does.
void quick_call_helper(Quick *quick, const char *name, IrValue first, IrValue second);
// Defines `value` as the scalar that a call has just returned.
void quick_define_result(Quick *quick, IrValue value);
// Moves what `place` says is in registers from or to `memory`, in whole eightbytes.
void quick_load_place(Quick *quick, const AbiPlace *place, X86Operand memory);
void quick_store_place(Quick *quick, const AbiPlace *place, X86Operand memory);
// Returns a copy in the frame of the `size` bytes at `address`, unless they are there already.
X86Operand quick_stage(Quick *quick, IrValue address, uint64_t size);

// Where the prologue left room for the frame's size.
typedef struct {
    ObjSymbol symbol; // in text
    size_t end;       // in an object
} FrameSizeField;

// Gives the slots their homes and emits the prologue.
FrameSizeField quick_enter(Quick *quick);
// Parts of the prologue and the epilogue. Only the first `size` bytes of `area` are filled.
void quick_check_frame_size(Quick *quick);
void quick_set_frame_pointer(Quick *quick);
void quick_save_argument_registers(Quick *quick, X86Operand area, uint32_t size);
void quick_report_smashing(Quick *quick, ObjSymbol smashed);
DwarfHome quick_find_home(const CodeGenerator *generator, IrSlot slot);
// Emits the epilogue, if it can be reached, and fills in the frame's size.
void quick_leave(Quick *quick, FrameSizeField field, bool is_reached);

// ---- quick_asm.c and quick_intrinsic.c

Selector quick_intrinsic;
Action quick_asm;

// The preserved registers that the function's inline assembly may need.
RegisterSet quick_asm_registers(const IrFunction *function);
