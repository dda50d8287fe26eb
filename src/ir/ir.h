// The intermediate representation of one function: a flat list of instructions, each of which
// defines at most one value, once. Whatever is assigned more than once lives in a slot. Control
// falls from each instruction to the next unless it jumps to a label. Nothing here knows C or a
// target. ir/builder.h makes functions, and ir/operation.def lists the operations.
#pragma once

#include "base/buffer.h"
#include "base/vector.h"
#include "diag/source.h"
#include "machine/features.h"

typedef uint32_t IrValue;  // the index of the instruction that defines it
typedef uint32_t IrSlot;   // an index into `slots`
typedef uint32_t IrLabel;  // an index into `labels`; never 0
typedef uint32_t IrSymbol; // the object's number for a symbol
enum { IR_NO_VALUE = 0, IR_NO_LABEL = 0 };

// Integers have no sign; operations do. Vectors of 32 bytes are values only in a
// function whose features give them registers. Elsewhere they, like all but those of 16 bytes, are
// aggregates.
typedef enum {
    IR_VOID,
    IR_I8,
    IR_I16,
    IR_I32,
    IR_I64,
    IR_I128,
    IR_F16,
    IR_F32,
    IR_F64,
    IR_F80, // takes 16 bytes
    IR_F128,
    IR_I8X16,
    IR_I16X8,
    IR_I32X4,
    IR_I64X2,
    IR_F32X4,
    IR_F64X2,
    IR_I8X32, // these six are in the order of the six before
    IR_I16X16,
    IR_I32X8,
    IR_I64X4,
    IR_F32X8,
    IR_F64X4,
    IR_TYPE_COUNT,
    IR_POINTER = IR_I64,
} IrType;

typedef struct {
    const char *name;
    uint8_t size; // and alignment, up to 16
} IrTypeFacts;
extern const IrTypeFacts ir_types[IR_TYPE_COUNT];

typedef enum {
#define OPERATION(id, name, a, b, c, traits) IR_##id,
#include "ir/operation.def"
#undef OPERATION
    IR_OPERATION_COUNT
} IrOperation;

// What one field of an instruction holds.
typedef enum {
    IR_FIELD_NONE,
    IR_FIELD_VALUE,
    IR_FIELD_NUMBER,
    IR_FIELD_BITS, // half of a constant
    IR_FIELD_WIDE, // an index into `wides`
    IR_FIELD_SLOT,
    IR_FIELD_LABEL,
    IR_FIELD_SYMBOL,
    IR_FIELD_LIST, // an index into `calls`, `switches`, `asms`, `intrinsics` or `arguments`
} IrFieldKind;

enum {
    IR_PURE = 1,      // changes nothing, though it may read memory
    IR_FIXED = 2,     // has one value throughout the function
    IR_COMMUTES = 4,  // the builder puts a constant operand second
    IR_ENDS_FLOW = 8, // control never falls to the next instruction
};

typedef struct {
    const char *name;
    uint8_t fields[3]; // IrFieldKind
    uint8_t traits;
} IrOperationFacts;
extern const IrOperationFacts ir_operations[IR_OPERATION_COUNT];

// What the builder notes about an instruction as it goes, so that one pass can generate code.
enum {
    IR_ANCHORED = 1,    // must be computed where it stands, not where it is used
    IR_OUTLASTS = 2,    // an IR_GET with an effect, but no IR_SET of its slot, before a use
    IR_ENTERS_LOOP = 4, // used in a loop that begins after it
};

// What the source promises, which is noted only for the optimiser. If a promise is broken the
// result is any value, so an instruction may keep it when it moves but not when its operands
// change.
enum {
    IR_NO_SIGNED_WRAP = 8, // an IR_ADD, IR_SUB, IR_MUL, IR_SHL or IR_NEG does not overflow
    IR_IN_OBJECT = 16,     // an IR_ADD or IR_SUB points into the object that its first operand does
    IR_EXACT = 32,         // an IR_SDIV or IR_SAR leaves no remainder
    IR_PROMISES = IR_NO_SIGNED_WRAP | IR_IN_OBJECT | IR_EXACT,
};

typedef struct {
    uint8_t operation; // IrOperation
    uint8_t type;      // IrType of the result
    uint8_t notes;
    uint8_t mode; // IrOrder for atomics; for IR_SYMBOL_ADDRESS, whether it is direct
    uint32_t uses;
    uint32_t a, b, c;
    Position position;
} IrInstruction;
_Static_assert(sizeof(IrInstruction) == 24, "instructions are the bulk of a function");

// The same numbers as __ATOMIC_RELAXED and its kin.
typedef enum {
    IR_RELAXED,
    IR_CONSUME,
    IR_ACQUIRE,
    IR_RELEASE,
    IR_ACQUIRE_RELEASE,
    IR_SEQUENTIAL
} IrOrder;

// Where a thread-local variable may be, from the most general model to the quickest.
typedef enum {
    IR_TLS_GLOBAL_DYNAMIC, // anywhere: a library's default
    IR_TLS_LOCAL_DYNAMIC,  // in this library
    IR_TLS_INITIAL_EXEC,   // in a module loaded at start-up: a program's `extern`
    IR_TLS_LOCAL_EXEC,     // in this program
} IrTlsModel;

typedef struct {
    uint64_t low;
    uint64_t high;
} IrWide;

// One scalar inside an aggregate.
typedef struct {
    uint8_t offset;
    uint8_t type;   // IrType
    bool is_repeat; // lies in an array, after its first element
} IrLeaf;

enum { IR_SHAPE_MAX_DESCRIBED = 64 };

// An aggregate, as far as a calling convention cares. The leaves are the scalars of all nested
// members and elements, in order of declaration; those of a union overlap, and those of a packed
// structure may be misaligned. A bit-field, named or not, is an IR_I8 for each byte it touches; but
// in a union, or if it fills an aligned integer, it is the smallest integer that holds it. A vector
// of 8 bytes is an IR_F64, and a smaller one of integers is the integer of its size. An aggregate
// has no leaves if it is larger than IR_SHAPE_MAX_DESCRIBED, or holds a vector of more than 32
// bytes or of a single float. One of 32 bytes is a leaf in any function.
typedef struct {
    uint64_t size;
    uint32_t alignment;
    bool is_complex; // a complex number itself, with two leaves
    bool is_empty;   // holds nothing but padding and unnamed bit-fields, whatever its size
    uint32_t leaf_count;
    const IrLeaf *leaves;
    uint32_t natural_alignment; // its members' largest, whatever is asked of the whole
    // If it is nothing but a row of like floats, or of vectors of one size up to 16 bytes: the
    // IrType of the first, and how many there are.
    uint8_t uniform_type;
    uint8_t uniform_count;
} IrShape;

// What a callee is known to do with an address. One that is lent is neither kept nor returned.
typedef enum { IR_GIVEN, IR_LENT, IR_LENT_TO_READ } IrLoan;

// Why a scalar that opt/passing.c has made does not simply take the next register.
typedef enum { IR_NO_ROLE, IR_STARTS_PAIR, IR_RESULT_ADDRESS } IrRole;

// An argument, a parameter or a result: a scalar, an aggregate, or with neither, nothing.
typedef struct {
    const IrShape *shape; // NULL for a scalar; must last until code has been generated
    uint32_t value;       // an argument's IrValue (an aggregate's address); a parameter's IrSlot
    uint8_t type;         // a scalar's IrType
    bool is_signed;       // how an IR_I8 or IR_I16 is extended
    bool may_be_wide;     // the function has registers of 32 bytes, and this is not an argument for
                          // `...`
    uint8_t loan;         // an IrLoan, for an argument
    bool is_restricted;   // a parameter that is declared `restrict`
    uint8_t role;         // an IrRole
} IrPassed;

enum {
    IR_CALL_VARIADIC = 1, // or unprototyped
    IR_CALL_RETURNS_TWICE = 2,
    // By Windows' convention. Every argument is then a scalar of at most 8 bytes, and the result is
    // one too, or a vector.
    IR_CALL_WINDOWS = 4,
    // The rest serve the optimiser.
    IR_CALL_PURE = 8,           // returns, and writes no memory but its result
    IR_CALL_READS_NOTHING = 16, // but its arguments
    IR_CALL_COLD = 32,
    IR_CALL_ALLOCATES = 64, // returns null, or the only pointer to a new object
    IR_CALL_TAIL = 128, // is followed by the return of its result, and needs nothing in the frame
    IR_CALL_WRITES_NOTHING = 256, // but its result, if it returns at all
    IR_CALL_BUILTIN = 512,        // means the library's function even under -fno-builtin
};

typedef struct {
    IrPassed result;
    uint32_t first_argument; // in `arguments`
    uint32_t argument_count;
    uint32_t flags;
    IrLabel landing; // if any, where control goes when an exception comes out of the callee
    uint32_t scope;  // one more than that of the slots that are in use at the call; 0 if unknown
} IrCall;

// The values from `low` to `high`, extended to 64 bits as the switch's signedness says.
typedef struct {
    uint64_t low;
    uint64_t high;
    IrLabel label;
} IrCase;

typedef struct {
    uint32_t first_case; // in `cases`, in ascending order
    uint32_t case_count;
    IrLabel otherwise;
    bool is_signed;
} IrSwitch;

// An operand of inline assembly. The target picks among the constraint's alternatives.
typedef struct {
    Str name;          // for %[name]; may be empty
    Str constraint;    // as written, with its `=`, `+` and `&`
    Str register_name; // of the `register ... asm("name")` variable that it is; may be empty
    IrType type;       // IR_VOID for an aggregate that is not the size of a scalar
    // An output, or an input whose constraint allows only memory, is given by its address. So may
    // any other input be. An input for "i" or "n" is a constant, or a symbol's address plus one.
    bool is_address; // in SSA form, an output that is not has its old value, and an IR_RESULT
    bool is_volatile;
    IrValue value;
} IrAsmOperand;

// All that it points to must last until code has been generated.
typedef struct {
    Str text;
    bool is_basic;                // has no colons, so `%` means nothing in it
    const IrAsmOperand *operands; // outputs, then inputs
    uint32_t output_count;
    uint32_t operand_count;
    const Str *clobbers;
    uint32_t clobber_count;
    const IrLabel *labels; // of `asm goto`
    const Str *label_names;
    uint32_t label_count;
} IrAsm;

enum { IR_MOST_INTRINSIC_VALUES = 6 };

// A machine instruction that is asked for by name. The target says where its values must be.
typedef struct {
    Str name;
    FeatureSet lacks; // if it needs features that the function has not, and so is only an error
    IrValue values[IR_MOST_INTRINSIC_VALUES];
    bool is_address[IR_MOST_INTRINSIC_VALUES]; // the value stands for the memory that it points to
    uint8_t value_count;
    uint8_t part;       // which of the instruction's results this is
    uint8_t least;      // that the immediate after the values may be
    uint8_t largest;    // likewise; 0 if there is none
    uint16_t immediate; // above `largest` if the source gave a constant that does not fit
} IrIntrinsic;

// How likely a slot is to be overrun. In a guarded frame, the likeliest lie nearest the guard.
typedef enum { IR_NO_BUFFER, IR_BUFFER, IR_TEXT_BUFFER } IrBuffer;

typedef struct {
    uint64_t size;
    uint32_t alignment;
    uint32_t scope;
    uint32_t weight;   // its gets and sets, with those in loops counted many times
    IrValue last_set;  // while building
    uint32_t access;   // the tag of its gets and sets, if it is in memory; see ir/access.h
    uint8_t type;      // IrType; IR_VOID for a block of memory
    bool is_addressed; // so it must be in memory
    uint8_t buffer;    // an IrBuffer; noted only if the stack is protected
    bool is_shown;     // to a debugger, as a variable of the source
} IrSlotFacts;

// Slots whose scopes do not enclose each other are never in use together. Scope 0 is the function,
// and a scope comes after its parent.
typedef struct {
    uint32_t parent;
    bool has_call; // or inline assembly, in it or in a scope inside it
    bool has_ended;
} IrScope;

typedef struct {
    IrValue place; // its IR_LABEL instruction
    bool is_exported;
    IrSymbol symbol; // if it is exported
} IrLabelFacts;

// A scope of the source that a debugger is told of. Origin 0 is the function itself, and an origin
// comes after its parent.
typedef struct {
    uint32_t parent;
    IrSymbol function; // whose lowering made the scope
    uint32_t number;   // that lowering's own for it; 0 is the whole of that function
    Position call;     // where the optimiser has inlined that function, if the number is 0
    IrSlot first_slot; // where that function's slots have gone
} IrOrigin;

// Each list must be known to ir/keep.c, and one that holds values to ir/splice.c.
// `(IrFunction){.arena = arena}` is ready for ir_begin. The arrays are used again by each function
// that is built in it, so the arena must not be reset in between.
typedef struct {
    Vector(IrInstruction) instructions;
    Position position;   // set this as you go: new instructions take it
    IrValue last_effect; // the newest instruction that is not pure
    uint32_t use_weight; // what a get or set adds to its slot's weight here
    uint32_t scope;      // the innermost open one
    Vector(IrSlotFacts) slots;
    Vector(IrScope) scopes;
    Vector(IrLabelFacts) labels;
    Vector(IrValue) open_loops; // where each begins
    Vector(IrWide) wides;
    Vector(IrPassed) parameters;
    Vector(IrPassed) arguments;
    Vector(IrCall) calls;
    Vector(IrCase) cases;
    Vector(IrSwitch) switches;
    Vector(IrAsm) asms;
    Vector(IrIntrinsic) intrinsics;
    Vector(uint32_t) accesses; // of the instructions, as far as any has one; see ir/access.h
    Vector(IrOrigin) origins;  // empty unless it is to be optimised and described
    const uint32_t *origin_of; // each instruction's then, until SSA form takes them over
    Arena *arena;

    FeatureSet features; // of the processor, that its code may use; set before ir_begin
    IrSymbol symbol;
    IrSymbol personality; // the routine that the unwinder asks about landings; 0 if there are none
    IrPassed result;
    bool is_variadic;
    bool is_windows;     // see IR_CALL_WINDOWS
    bool realigns_stack; // its callers may have misaligned it
    bool calls_returns_twice;
    bool has_hints;          // may have the operations of ir/hint.h
    bool has_deep_loops;     // nested too deeply to optimise in proportionate time
    bool moves_stack;        // has an IR_ALLOCA
    uint8_t stack_protector; // a StackProtector
} IrFunction;

// NULL if there are none.
static inline IrPassed *ir_arguments(const IrFunction *function, const IrCall *call) {
    return call->argument_count != 0 ? &function->arguments.items[call->first_argument] : NULL;
}

static inline bool ir_is_integer(IrType type) {
    return type >= IR_I8 && type <= IR_I128;
}

// The integer of 1, 2, 4, 8 or 16 bytes.
static inline IrType ir_sized_integer(uint64_t size) {
    return IR_I8 + __builtin_ctzll(size);
}

static inline bool ir_is_wide_vector(IrType type) {
    return type >= IR_I8X32;
}

// The vector of 16 bytes with the same elements; any other type is left as it is.
static inline IrType ir_narrow_vector(IrType type) {
    return ir_is_wide_vector(type) ? type - (IR_I8X32 - IR_I8X16) : type;
}

// How many bytes a load or store touches: an IR_F80's padding is left alone.
static inline uint32_t ir_stored_size(IrType type) {
    return type == IR_F80 ? 10 : ir_types[type].size;
}

// Sign-extends the low bytes that a type of at most 64 bits has, as an IR_CONSTANT holds them.
static inline uint64_t ir_fit_bits(IrType type, uint64_t bits) {
    unsigned excess = 64 - 8 * ir_types[type].size;
    return (int64_t)(bits << excess) >> excess;
}

// The bits of an IR_CONSTANT. Those of an integer are sign-extended from its width.
static inline int64_t ir_constant_bits(const IrInstruction *constant) {
    return (int64_t)((uint64_t)constant->b << 32 | constant->a);
}

// The size of an IR_COPY or IR_ZERO.
static inline uint64_t ir_block_size(const IrFunction *function, const IrInstruction *block) {
    return function->wides.items[block->c].low;
}

// An IR_TABLE's list lies among the wide constants: its size, and then its bytes.
uint32_t ir_add_table(IrFunction *function, Str bytes);

static inline Str ir_table(const IrFunction *function, uint32_t list) {
    return (Str){(const char *)&function->wides.items[list + 1], function->wides.items[list].low};
}

// Appends the function as text. `symbol_name(context, symbol)` names the symbols.
void ir_print(const IrFunction *function, Buffer *text, Str (*symbol_name)(void *, IrSymbol),
              void *context);
