// The inside of lowering: its state, and what its files offer one another.
//
// A scalar or a vector of 16 bytes is an IR value of its own, and so is a vector of 32 bytes in a
// function that has registers for it. Everything else is an aggregate (a struct, union, array,
// complex number or other vector) and is known by its address. That may be the address of the
// object itself, so whoever needs a snapshot makes a copy.
#pragma once

#include "ir/builder.h"
#include "lower/lower.h"

typedef struct KeptFunction KeptFunction;
typedef struct KeptNotes KeptNotes;

// What lowering knows of a Global.
typedef struct {
    Global *global;
    KeptFunction *kept; // its IR, if that waits for the optimiser
    ObjSymbol id;
    ObjSymbol far_pointer; // a word nearby that holds its address, if code has needed one
    Position first_call;   // in code that was emitted
    bool is_needed;
    bool is_emitted;
    bool calls_itself;  // as was seen when it was inlined
    bool is_local_copy; // of an inline definition
} Symbol;

// A mention of a symbol, which counts only if its code turns out to be reachable.
typedef struct {
    Symbol *symbol;
    IrValue value;
    Position call; // NO_POSITION if only its address is taken
} Reference;

typedef enum {
    LOCAL_UNSEEN,
    LOCAL_VARIABLE, // read with ir_get
    LOCAL_CONSTANT, // the same, and a parameter of an inlined call that holds a constant throughout
    LOCAL_VALUE,    // such a parameter with any value, which its slot does not hold
    LOCAL_MEMORY,   // reached through the slot's address
    LOCAL_INDIRECT, // a variable-length array, whose address the slot holds
    LOCAL_GUARDED,  // between red zones, and reached in the same way
} LocalKind;

typedef struct {
    IrSlot slot;
    IrValue constant; // of any parameter of an inlined call that never changes
    uint8_t kind;     // a LocalKind
} Local;

// One function's body as it is lowered: the outermost one, or one that is being inlined.
typedef struct Activation {
    struct Activation *caller;
    const Function *function;
    Local *locals;
    IrLabel *labels;
    uint32_t scope;       // the IR scope of its parameters
    uint32_t first_guard; // those below are its callers'
    uint32_t depth;
    Position call;          // where it is inlined
    uint32_t inlined_count; // how many calls have been inlined in it, at any depth
    // Where `return` goes, and leaves its value, when it cannot simply return.
    IrLabel exit;
    IrSlot result;
    bool has_returned; // some `return` has jumped there
    const IrPassed *extra_arguments;
    uint32_t extra_count;
} Activation;

// Code that has been built to run a guard and those outside it, on the way to `destination`.
typedef struct Route {
    struct Route *next;
    IrLabel destination;
    IrLabel start;
} Route;

// The code that runs a cleanup, and then those outside it, when the stack is unwound. Each label is
// made once something needs it.
typedef struct Landing {
    struct Landing *outer;
    IrLabel from_call;
    IrLabel from_inner; // with the exception in its slot already
} Landing;

typedef struct {
    const Guard *guard;
    IrSlot saved_stack;
    Route *routes;
    Landing *landing; // for a cleanup under -fexceptions
} OpenGuard;

// Where `break` or `continue` goes, and how many guards are in force there.
typedef struct {
    IrLabel label;
    uint32_t guard_count : 31;
    bool is_goto : 1;
} Exit;

typedef struct Coverage Coverage;
typedef struct DebugNotes DebugNotes;
typedef struct GuardedFrame GuardedFrame;
typedef struct Sanitizer Sanitizer;

struct Lowering {
    IrFunction ir;
    bool marks_members;    // for __builtin_object_size
    bool has_wide_vectors; // the function's features give them registers
    bool optimizes;        // functions are kept for the optimiser
    struct {
        IrValue vector, element;
    } splat;             // the function's latest
    uint16_t restraints; // the RESTRAIN_ bits that hold for this code
    Local *locals;       // those of `activation`
    Activation *activation;
    uint32_t block_scope;  // the IR scope of the innermost block, where temporaries go
    uint32_t checks;       // the SANITIZE_ bits that hold for this code
    GuardedFrame *guarded; // NULL unless this function's stack has red zones
    Exit break_exit;
    Exit continue_exit;
    const Node *discarded; // the expression whose value is known not to be used
    Vector(OpenGuard) guards;
    Landing *landing; // of the innermost guard that has one
    IrSlot exception; // on its way between landings, if `has_exception_slot`
    bool has_exception_slot;
    Vector(IrPassed) arguments; // of the calls that are open
    Vector(Reference) references;
    Arena scratch; // for what lasts to the end of a function

    Arena *arena;
    Stream *stream;
    Diagnostics *diag;
    const Dialect *dialect;
    LowerOptions options;
    CodeGenerator *generator;
    DebugNotes *debug;    // NULL without -g
    Sanitizer *sanitizer; // NULL if nothing is checked
    ObjSection *text;
    ObjSection *read_only;
    uint32_t assembled;       // how many asm statements at file scope
    Map shapes;               // by canonical type
    Vector(Symbol *) symbols; // in order of id
    Vector(Symbol *) needed;
    Vector(ObjSymbol) kept; // the functions that wait for the optimiser
    Map definitions;        // by their names in the object; filled when it is first needed
    Coverage *coverage;     // NULL until a function is covered
};

// ---- Types: shape.c

enum { EXTENDED_FLOAT_BYTES = 10 }; // of an IR_F80; the rest is padding
enum { IR_TYPE_VARIES = IR_TYPE_COUNT };
extern const uint8_t ir_type_of_kind[TYPE_KIND_COUNT];
IrType lower_varying_type(const Lowering *l, const Type *type);

// IR_VOID for an aggregate.
static inline IrType lower_type(const Lowering *l, const Type *type) {
    IrType usual = ir_type_of_kind[type->kind];
    return LIKELY((int)usual != IR_TYPE_VARIES) ? usual : lower_varying_type(l, type);
}

static inline bool is_aggregate(const Lowering *l, const Type *type) {
    return lower_type(l, type) == IR_VOID && type->kind != TYPE_VOID;
}

static inline bool is_integer_size(uint64_t size, uint64_t largest) {
    return size <= largest && is_power_of_two(size);
}

const IrShape *lower_shape(Lowering *l, const Type *type);

// How a value of this type is passed or returned.
static inline IrPassed lower_passed(Lowering *l, const Type *type, IrValue value) {
    return (IrPassed){is_aggregate(l, type) ? lower_shape(l, type) : NULL, value,
                      lower_type(l, type), type->is_signed, .may_be_wide = l->has_wide_vectors};
}

// ---- Objects: lvalue.c, access.c, bit_field.c, local.c

// Where an object is. Its type goes beside it.
typedef struct {
    // Aligned, since gcc builds a result of 12 bytes in memory, where its halves stall the load.
    _Alignas(8) uint32_t base; // an address, or the slot of a variable
    int32_t offset;
    bool is_variable;
    uint8_t bit_offset;
    uint8_t bit_width; // 0 unless it is a bit-field
} Lvalue;

static inline Lvalue lvalue_at(IrValue address) {
    return (Lvalue){.base = address};
}

// The local, if that is what the expression names and it is a plain variable.
static ALWAYS_INLINE const Local *variable_of(const Lowering *l, const Node *node) {
    return node->kind == NODE_LOCAL && l->locals[node->decl->index].kind == LOCAL_VARIABLE
               ? &l->locals[node->decl->index]
               : NULL;
}

// Any expression will do: one that is no lvalue is put in a temporary.
Lvalue lower_lvalue(Lowering *l, const Node *node);
// The innermost member that an lvalue lies a constant distance into, or NULL.
const Node *lower_enclosing_member(const Node *node, uint64_t *offset);
// The part of an object that begins `offset` bytes into it.
Lvalue lower_part(Lowering *l, Lvalue whole, int64_t offset);
IrValue lower_address(Lowering *l, Lvalue lvalue);
// These two obey the type's qualifiers.
IrValue lower_load(Lowering *l, Lvalue lvalue, const Type *type);
void lower_store(Lowering *l, Lvalue lvalue, const Type *type, IrValue value);
// The same, for plain memory whatever the qualifiers.
IrValue lower_read(Lowering *l, IrValue address, const Type *type);
void lower_write(Lowering *l, IrValue address, const Type *type, IrValue value);

// Like lower_load of `node`, and lower_store for an assignment, with what the optimiser must know.
IrValue lower_tagged_load(Lowering *l, const Node *node, Lvalue lvalue);
void lower_tagged_store(Lowering *l, const Node *assignment, Lvalue lvalue, IrValue value);
// Tags the copy, from `first` on, that initialises a whole local.
void lower_tag_initial_copy(Lowering *l, IrValue first, const Node *source);
void lower_tag_variable(Lowering *l, const Type *type, IrSlot slot);

IrValue lower_load_bits(Lowering *l, Lvalue field, const Type *type);
void lower_store_bits(Lowering *l, Lvalue field, const Type *type, IrValue value);
// What a bit-field makes of `value`.
IrValue lower_cut_to_field(Lowering *l, Lvalue field, const Type *type, IrValue value);

// A slot for a `type` in the IR scope `scope`, and the object in such a slot.
IrSlot lower_slot(Lowering *l, const Type *type, uint32_t scope);
Lvalue lower_slot_object(Lowering *l, const Type *type, IrSlot slot);
// A variable for a pointer, which lasts as long as the function.
IrSlot lower_lasting_pointer(Lowering *l);
// The address of room for a `type`, until the end of the innermost block.
IrValue lower_temporary(Lowering *l, const Type *type);
// The address of a new temporary that holds `value`.
IrValue lower_copy(Lowering *l, const Type *type, IrValue value);
// The address of an aggregate, or of a copy of a scalar.
IrValue lower_in_memory(Lowering *l, const Type *type, IrValue value);
// Gives a local a slot in the IR scope `scope`.
void lower_allocate(Lowering *l, const Decl *decl, uint32_t scope);
void lower_parameter(Lowering *l, const Decl *decl, IrSlot slot);
Lvalue lower_local(Lowering *l, const Decl *decl);
void lower_declaration(Lowering *l, const Node *node);
// Sets each of `size` bytes.
void lower_set_bytes(Lowering *l, IrValue address, uint8_t byte, IrValue size);
// Takes `size` bytes of stack for the program's use.
IrValue lower_alloca(Lowering *l, IrValue size, uint32_t alignment);
Lvalue lower_compound_literal(Lowering *l, const Node *node);

// ---- Hardening: harden.c

StackProtector lower_stack_protector(const Lowering *l, const Function *function);
IrBuffer lower_buffer_kind(const Lowering *l, const Type *type);
// Fills a local as -ftrivial-auto-var-init says, before any initialiser.
void lower_fill(Lowering *l, const Decl *decl, bool has_initializer);

// ---- Expressions: expression.c, condition.c

// Returns IR_NO_VALUE if the type is void.
IrValue lower_value(Lowering *l, const Node *node);
// The new value that a NODE_MODIFY makes of the old one and of its operand's.
IrValue lower_modified(Lowering *l, const Node *node, IrValue old, IrValue operand);
// Jumps if the truth of a scalar expression equals `when`.
void lower_branch(Lowering *l, const Node *node, bool when, IrLabel label);
// The value of &&, || or !.
IrValue lower_logical(Lowering *l, const Node *node);
IrValue lower_conditional(Lowering *l, const Node *node);

// ---- Operations on values: conversion.c, arithmetic.c, complex.c, vector.c

IrValue lower_convert(Lowering *l, IrValue value, const Type *from, const Type *to);
// Cuts or extends an integer.
static inline IrValue lower_resize(Lowering *l, IrValue value, bool is_signed, IrType to) {
    IrType from = ir_type_of(&l->ir, value);
    if (from == to)
        return value;
    return ir_convert(&l->ir, to < from ? IR_TRUNCATE : is_signed ? IR_SEXT : IR_ZEXT, to, value);
}
// Keeps the low `width` bits of an integer and extends them over the rest.
IrValue lower_extend_bits(Lowering *l, IrValue value, unsigned width, bool is_signed);
// Every value of a bit-precise type is kept extended over the IR integer that holds it.
static inline IrValue lower_wrap(Lowering *l, IrValue value, const Type *type) {
    return UNLIKELY(type->kind == TYPE_BIT_INT)
               ? lower_extend_bits(l, value, type->width, type->is_signed)
               : value;
}
// The IR computes nothing in IR_F16: this makes one an IR_F32, and leaves other values alone.
IrValue lower_widen_half(Lowering *l, IrValue value);
// An IR_I32 that is 1 if a scalar's truth equals `when`, and otherwise 0.
IrValue lower_truth(Lowering *l, IrValue value, const Type *type, bool when);

static inline IrValue lower_zero(Lowering *l, IrType type) {
    return ir_constant(&l->ir, type, 0, 0);
}

// `left` combined with a constant.
static inline IrValue lower_with(Lowering *l, IrOperation operation, IrValue left, int64_t number) {
    bool is_shift = operation >= IR_SHL && operation <= IR_SAR;
    IrValue right = ir_integer(&l->ir, is_shift ? IR_I32 : ir_type_of(&l->ir, left), number);
    return ir_binary(&l->ir, operation, left, right);
}

typedef struct {
    IrValue value;
    const Type *type;
} Operand;

// The value of an operand that the parser has required to be a constant.
static inline int64_t constant_of(const Lowering *l, Operand operand) {
    return ir_constant_bits(&l->ir.instructions.items[operand.value]);
}

// Any operator from NODE_MULTIPLY to NODE_NOT_EQUAL, or on pointers, with a result of `type`.
IrValue lower_operation(Lowering *l, NodeKind kind, const Type *type, Operand left, Operand right);
// NODE_NEGATE or NODE_COMPLEMENT.
IrValue lower_unary(Lowering *l, NodeKind kind, const Type *type, IrValue value);
// The same on real types and pointers only.
IrValue lower_arithmetic(Lowering *l, NodeKind kind, const Type *type, IrValue left, IrValue right);
IrValue lower_comparison(Lowering *l, NodeKind kind, const Type *type, IrValue left, IrValue right);
// The same on two types that are words, where `type` is the left one. It makes no promises.
IrValue lower_on_words(Lowering *l, NodeKind kind, const Type *type, IrValue left, IrValue right);
// An IR_I64, even for a variable-length array.
IrValue lower_size(Lowering *l, const Type *type);

IrValue lower_complex(Lowering *l, const Type *type, IrValue real, IrValue imaginary);
IrValue lower_complex_operation(Lowering *l, NodeKind kind, const Type *type, Operand left,
                                Operand right);
IrValue lower_complex_unary(Lowering *l, NodeKind kind, const Type *type, IrValue value);
// Either type may be real.
IrValue lower_complex_convert(Lowering *l, IrValue value, const Type *from, const Type *to);
IrValue lower_complex_truth(Lowering *l, IrValue value, const Type *type, bool when);

IrValue lower_vector_operation(Lowering *l, NodeKind kind, const Type *type, Operand left,
                               Operand right);
IrValue lower_vector_unary(Lowering *l, NodeKind kind, const Type *type, IrValue value);
// These three give IR_NO_VALUE if the work must be done element by element. `right_element` is all
// the elements of `right`, if they are known to be the same.
IrValue lower_lanes_operation(Lowering *l, NodeKind kind, const Type *type, Operand left,
                              IrValue right, IrValue right_element);
IrValue lower_lanes_unary(Lowering *l, NodeKind kind, const Type *type, IrValue value);
IrValue lower_lanes_conversion(Lowering *l, const Type *type, Operand vector);
IrValue lower_splat(Lowering *l, const Type *type, IrValue element);
IrValue lower_convert_elements(Lowering *l, const Type *type, Operand vector);
// Picks from the elements of `first` and `second`, which may be absent, by those of `mask`.
IrValue lower_shuffle(Lowering *l, const Type *type, Operand first, Operand second, Operand mask);

// ---- Calls: call.c, inline.c

// An aggregate result goes to `destination`, or to a temporary if that is IR_NO_VALUE.
IrValue lower_call(Lowering *l, const Node *node, IrValue destination);
// Calls a function of the compiler's run-time libraries.
IrValue lower_runtime_call(Lowering *l, const char *name, IrPassed result,
                           const IrPassed *arguments, uint32_t count);
bool lower_can_inline(Lowering *l, const Function *callee, const Node *call);
// `arguments` may move once anything else is lowered.
IrValue lower_inline(Lowering *l, const Function *callee, const IrPassed *arguments,
                     uint32_t count);
// What happens in an `artificial` function, such as an intrinsic, is reported where that is called.
Position lower_position_for_user(const Lowering *l, Position position);
// Makes the current activation's exit, and the slot for its result in the IR scope `scope`.
void lower_prepare_exit(Lowering *l, uint32_t scope);
// Places the current activation's exit, and gives what was returned.
IrValue lower_exit(Lowering *l);
// Makes `activation` the current one, for `function`, in the current IR scope.
void lower_activate(Lowering *l, Activation *activation, const Function *function);

// ---- Windows' calling convention: windows.c

// Like ir_call, for the arguments from number `first` on and a result of `type`, which if it is an
// aggregate goes to `destination`. Sets `*call` to the instruction.
IrValue lower_windows_call(Lowering *l, IrValue callee, const Type *type, IrValue destination,
                           uint32_t first, unsigned flags, IrValue *call);
// Sets the result and declares the parameters of the function that has just been activated.
void lower_windows_entry(Lowering *l);
// Takes the next argument from the __builtin_ms_va_list at `list`.
IrValue lower_windows_argument(Lowering *l, const Type *type, IrValue list);
// What that function returns to its caller, given what it has computed.
IrValue lower_windows_result(Lowering *l, IrValue value);

// ---- Statements: statement.c, asm.c

// Returns `*label`, which is made if it is IR_NO_LABEL.
static inline IrLabel lower_needed_label(Lowering *l, IrLabel *label) {
    if (*label == IR_NO_LABEL)
        *label = ir_new_label(&l->ir);
    return *label;
}

void lower_statement(Lowering *l, const Node *node);
IrValue lower_statement_expression(Lowering *l, const Node *node);
void lower_asm(Lowering *l, const Node *node);
IrValue lower_machine_builtin(Lowering *l, const MachineBuiltin *builtin, const Type *type,
                              const Operand *arguments, uint32_t count);
// For the declaration of a `register` variable, which may name its register.
void lower_register_variable(Lowering *l, const Decl *decl, bool has_initializer);
// Assembles those of the first `count` asm statements at file scope that are still to be.
void lower_file_assembly(Lowering *l, const FileAssembly *list, uint32_t count);
// Runs the guards that lie between here and `label`, and jumps there.
void lower_goto(Lowering *l, const Label *label);

// ---- Cleanups while the stack is unwound: unwinding.c

// Has exceptions from `call` go to the current landing.
void lower_land_call(Lowering *l, IrValue call);
// Runs the cleanup of a guard that has a landing. Exceptions from it go to the landing outside.
void lower_run_cleanup(Lowering *l, const OpenGuard *open);
// Builds the guard's landing, which is the current one, as its scope ends.
void lower_close_landing(Lowering *l, const OpenGuard *open);

// ---- Built-in functions and atomic objects: builtin.c, hint.c, overflow.c, atomic.c, padding.c

void lower_clear_padding(Lowering *l, IrValue address, const Type *type);
IrValue lower_builtin(Lowering *l, const Node *node);
IrValue lower_hint(Lowering *l, const Node *node);
// Given the address of the lvalue `node`, tells the optimiser of any member that it lies in.
IrValue lower_mark_member(Lowering *l, const Node *node, IrValue address);
// Sets `*result` to the exact result, wrapped to `type`, and returns whether that changed it.
IrValue lower_overflow(Lowering *l, NodeKind kind, const Type *type, Operand left, Operand right,
                       IrValue *result);
IrValue lower_atomic_load(Lowering *l, IrValue address, const Type *type, IrOrder order);
void lower_atomic_store(Lowering *l, IrValue address, const Type *type, IrValue value,
                        IrOrder order);
IrValue lower_atomic_modify(Lowering *l, const Node *node, IrValue address, IrValue operand);
IrValue lower_atomic_builtin(Lowering *l, const Node *node, const Operand *operands,
                             uint32_t count);

// ---- Intrinsics: intrinsic.c

IrValue lower_instruction(Lowering *l, const Node *node, const Operand *operands, uint32_t count);
// Returns false if the function lacks any of `needed`, which is an error if this code is reached.
// Leaves the IR's position at the program's own code.
bool lower_require_features(Lowering *l, FeatureSet needed, Position at);

// ---- Symbols and static data: reference.c, data.c

Symbol *lower_new_symbol(Lowering *l, Global *global);

static inline Symbol *lower_symbol(Lowering *l, Global *global) {
    return LIKELY(global->symbol) ? global->symbol : lower_new_symbol(l, global);
}

// Returns NULL if `id` belongs to no Global.
Symbol *lower_find_symbol(const Lowering *l, ObjSymbol id);
// Sees that a global is named, and emitted if it is defined here.
Symbol *lower_need(Lowering *l, Global *global);
// The address of a NODE_GLOBAL. `call` is the position of the call that it is for, if any.
IrValue lower_global(Lowering *l, const Node *node, Position call);
// Once a function's code is generated, notes what its reachable part needs.
void lower_settle_references(Lowering *l);

// The section for something that by default goes into the one called `usual`, or if that is NULL
// into .text.
ObjSection *lower_section(Lowering *l, const Global *global, Attributes attributes,
                          const char *usual);
// Whether nothing may write a static object.
bool lower_is_read_only(const Global *global);
uint32_t lower_alignment_of(const Lowering *l, const Global *global);
ObjSection *lower_object_section(Lowering *l, const Global *global);
// Emits the symbol's `far_pointer`.
void lower_far_pointer(Lowering *l, const Symbol *symbol);
void lower_object(Lowering *l, const Symbol *symbol);
// Lists a function among those that run before or after `main`, if it asks to be.
void lower_constructor(Lowering *l, const Symbol *symbol);
// Bracket the IR of a local function of the compiler's own, which is then listed in `array`, such
// as ".init_array", with that priority.
void lower_begin_helper(Lowering *l, const char *name);
void lower_end_helper(Lowering *l, const char *array, uint32_t priority);

// ---- Whole functions and the whole file: lower.c, handover.c, unit.c

// Goes to where a function's code is to be. `usual` is as for lower_section.
void lower_place_function(Lowering *l, const Function *function, const char *usual);
// Emits a function there: from `mir`, or if that is NULL by the quick generator.
void lower_emit_code(Lowering *l, IrFunction *code, Mir *mir);
// For -emit-ir. The name in the object is not settled yet.
Str lower_name_in_source(void *lowering, IrSymbol id);
void lower_print(Lowering *l, const IrFunction *code);
// Keeps the IR that has just been built, for the optimiser.
void lower_keep_function(Lowering *l, const Function *function, Symbol *symbol);
// Optimises and emits the functions, and notes which symbols are needed.
void lower_hand_over(Lowering *l, const Unit *unit);
// The attributes of a global that stands for some other symbol.
enum { NAMES_ANOTHER = ATTRIBUTE_ALIAS | ATTRIBUTE_IFUNC | ATTRIBUTE_WEAK_REFERENCE };
Str lower_name_in_object(const Global *global);
bool lower_has_definition(const Global *global);
bool lower_binds_locally(const Lowering *l, const Global *global);
// The definition that a global is another name for, by an attribute or an asm label; or NULL.
Global *lower_namesake(Lowering *l, const Unit *unit, const Global *global);
// Whether calls that were not inlined would have to get a copy of an inline definition.
bool lower_may_need_local_copy(const Symbol *symbol);

// ---- Notes for a debugger, which are taken only under -g: debug/note.c

void debug_create(Lowering *l);
// Opens the scope of the current activation. `call` is where it is inlined, if it is.
void debug_open_function(Lowering *l, Position call);
// Opens the scope of a block or statement expression that has names.
void debug_open_block(Lowering *l, const Node *block);
void debug_close_scope(Lowering *l);
void debug_label(Lowering *l, const Label *label, IrLabel place);
// Takes the place of codegen_function, and closes the function's scope.
void debug_generate(Lowering *l, const Function *function);
// The same in two steps, for a function that waits for the optimiser. The first gives `code` its
// origins, whose numbers are those of the notes. `mir` is NULL if the code is as it was.
KeptNotes *debug_keep(Lowering *l, const Function *function, IrFunction *code);
void debug_generate_kept(Lowering *l, const KeptNotes *kept, IrFunction *code, Mir *mir);

// ---- --coverage: coverage/counters.c

// Takes notes on the IR that has just been built, and adds counters to it, as the options ask.
void lower_cover_function(Lowering *l, const Function *function);
