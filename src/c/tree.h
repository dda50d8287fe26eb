// The typed tree of a function. Every conversion is a node, with one exception: an lvalue that
// stands where a value is needed is simply read, as its type's qualifiers say.
#pragma once

#include "c/decl.h"

// After each kind: what its left, right and third links lead to, or which other field it uses.
typedef enum {
    NODE_ERROR, // already reported; never reaches lowering

    // Lvalues and function designators.
    NODE_LOCAL,       // `decl`
    NODE_GLOBAL,      // `global`; third: the Function to inline, if any; `operation`: a TlsChoice
    NODE_DEREFERENCE, // pointer
    NODE_COMPOUND_LITERAL, // the local's Decl, its Initializer
    // These three are lvalues when their operand is one.
    NODE_MEMBER,    // struct or union, Member
    NODE_REAL,      // complex
    NODE_IMAGINARY, // complex

    NODE_INTEGER, // `value`, extended as its type says: an integer of up to 64 bits, or a pointer
    NODE_FLOAT,   // `bits`
    NODE_COMPLEX, // real part, imaginary part
    // An lvalue, function or array. Given a struct, array or vector that is no lvalue, this is the
    // address of a copy that lasts until the end of the enclosing block.
    NODE_ADDRESS,
    NODE_LABEL_ADDRESS, // `label`
    // To the node's type: between scalars, or to void. To or from a vector it keeps the bits.
    NODE_CONVERT,
    NODE_SPLAT, // a scalar, copied to every element of a vector

    NODE_NEGATE,
    NODE_COMPLEMENT, // of a complex number, its conjugate
    NODE_NOT,        // any scalar

    // Both operands have the node's type, with two exceptions: the right one of a scalar shift is
    // any promoted integer, and one operand of complex arithmetic may be a real of the parts' type.
    NODE_MULTIPLY,
    NODE_DIVIDE,
    NODE_REMAINDER,
    NODE_ADD,
    NODE_SUBTRACT,
    NODE_SHIFT_LEFT,
    NODE_SHIFT_RIGHT,
    NODE_AND,
    NODE_XOR,
    NODE_OR,
    // Both operands have one type, or are pointers. The result is an int, or a vector of 0 and -1.
    NODE_LESS,
    NODE_GREATER,
    NODE_LESS_EQUAL,
    NODE_GREATER_EQUAL,
    NODE_EQUAL,
    NODE_NOT_EQUAL,
    NODE_LOGICAL_AND, // any scalars
    NODE_LOGICAL_OR,
    // These count in elements of the type that the left operand points to.
    NODE_POINTER_ADD,        // pointer, 64-bit integer
    NODE_POINTER_SUBTRACT,   // pointer, 64-bit integer
    NODE_POINTER_DIFFERENCE, // pointer, pointer

    NODE_ASSIGN, // lvalue, a value of its type
    // Compound assignment, ++ and --: lvalue, operand, the Type in which `operation` is done. The
    // operand is ready for that operation, and is evaluated before the lvalue is read. The old
    // value is converted to that type and the result back.
    NODE_MODIFY,
    NODE_CONDITIONAL, // any scalar, value if true (absent in `a ?: b`), value if false
    NODE_COMMA,
    // A pointer to a function or a function's NODE_GLOBAL, the first argument. Arguments are passed
    // as their own nodes' types say.
    NODE_CALL,
    NODE_BUILTIN,              // `operation` says which; see c/builtin.h
    NODE_STATEMENT_EXPRESSION, // first statement, the result if there is one, in the same scope

    // Statements. An expression may stand as one. The third link of a block or a statement
    // expression leads to its names, like a Function's, unless it has none.
    NODE_BLOCK,   // first statement
    NODE_DECLARE, // the local's Decl, its Initializer if it has one; allocates a variable array
    NODE_GUARD,   // `guard`, in force from here to the end of the block
    NODE_IF,      // any scalar, statement, statement or none
    NODE_LOOP,    // any scalar or none, body, step or none
    NODE_DO,      // any scalar, body
    NODE_SWITCH,  // promoted integer, body, Switch
    NODE_LABEL,   // `label`: a named one, a case or default; a statement by itself
    NODE_GOTO,    // `label`
    NODE_COMPUTED_GOTO, // pointer
    NODE_BREAK,
    NODE_CONTINUE,
    NODE_RETURN, // none, or a value of the result type (which may be void)
    NODE_ASM,    // `assembly`; see c/asm.h
} NodeKind;

enum {
    NODE_PARENTHESIZED = 1,
    NODE_IMPLICIT = 2,   // a conversion, address or dereference that the source does not spell
    NODE_POSTFIX = 4,    // of NODE_MODIFY: its value is the old one
    NODE_NOT_STRICT = 8, // of a constant: folded from something ISO C does not count as constant
    // Of NODE_GLOBAL, as far as was known at that point.
    NODE_BINDS_LOCALLY = 16, // is sure to be defined in this program or library, and not replaced
    NODE_WEAK = 32,
    NODE_NO_RETURN = 64,
    NODE_RETURNS_TWICE = 128,
    NODE_IS_BUILTIN = 4, // it was spelled as __builtin_NAME
    NODE_IS_SYNC = 16,   // of an atomic built-in function: it is one of the __sync_ family
    // Of NODE_CONVERT from float to _Float16: a further conversion starts from the float.
    NODE_HAS_EXCESS = 16,
    // Of NODE_INTEGER.
    NODE_OVERFLOWED = 16,
    NODE_FOLDED = 32, // made from an expression, whose binary operator may be in `operation`
    // Of an empty NODE_BLOCK.
    NODE_FALLS_THROUGH = 16, // stands for the fallthrough attribute
};

// The distance from a node to something else in its heap, in units of 8 bytes; 0 leads nowhere.
// So a node is never copied or moved alone.
typedef int32_t Link;

typedef struct Node Node;
typedef struct Label Label;
typedef struct Guard Guard;

struct Node {
    uint8_t kind; // a NodeKind
    uint8_t flags;
    uint16_t operation;
    Position position; // of its operator or keyword
    Type *type;        // NULL for a statement
    union {
        struct {
            Link left;
            Link right;
        };
        uint64_t value;
        const FloatBits *bits;
        Decl *decl;
        Global *global;
        Label *label;
        Guard *guard;
        struct Assembly *assembly;
    };
    union {
        Link third;
        Position last; // of the final token of a call, subscript or member access
    };
    Link next; // the following statement or argument
};
static_assert(sizeof(Node) == 32, "two nodes to a cache line");

static inline Link link_to(const Node *node, const void *target) {
    return target ? (Link)(((const char *)target - (const char *)node) >> 3) : 0;
}

static inline void *link_target(const Node *node, Link link) {
    return link ? (char *)node + (ptrdiff_t)link * 8 : NULL;
}

static inline Node *node_left(const Node *node) {
    return link_target(node, node->left);
}

static inline Node *node_right(const Node *node) {
    return link_target(node, node->right);
}

static inline Node *node_third(const Node *node) {
    return link_target(node, node->third);
}

static inline Node *node_next(const Node *node) {
    return link_target(node, node->next);
}

static inline const Member *node_member(const Node *node) {
    return link_target(node, node->right);
}

static inline bool is_comparison(NodeKind kind) {
    return kind >= NODE_LESS && kind <= NODE_NOT_EQUAL;
}

static inline bool node_is_expression(const Node *node) {
    return node->kind < NODE_BLOCK;
}

static inline bool node_is_bit_field(const Node *node) {
    return node->kind == NODE_MEMBER && node_member(node)->is_bit_field;
}
static inline bool node_is_string(const Node *node) {
    return node->kind == NODE_GLOBAL && node->global->kind == GLOBAL_STRING;
}
// Whether it is an integer constant that is true, or one that is false.
static inline bool node_is_constant_truth(const Node *node, bool truth) {
    return node->kind == NODE_INTEGER && (node->value != 0) == truth;
}
// Those of the variable or function that the node names, if it names one.
static inline Attributes node_attributes(const Node *node) {
    return node->kind == NODE_GLOBAL  ? node->global->attributes
           : node->kind == NODE_LOCAL ? node->decl->attributes
                                      : (Attributes){0};
}

// One step in setting up an automatic object. Steps are done in order, and may overlap.
typedef struct {
    uint64_t offset;
    Type *type;              // of the part that is set
    const Member *bit_field; // if it is one; `offset` is then that of the byte with its lowest bit
    // A value of that type. For an array it is a string literal's NODE_GLOBAL, whose type gives
    // the most bytes to copy. With no value, the part is copied from `source`, or else zeroed.
    Node *value;
    uint64_t source;
    bool is_copy;
} InitializerStep;

typedef struct {
    InitializerStep *steps;
    uint32_t count;
    bool zero_first; // the steps may leave bytes of the object unset
} Initializer;

// What must be done on leaving a scope by any way but a computed goto.
struct Guard {
    Guard *outer;
    uint32_t depth; // 1 for the outermost
    // A call to make. If NULL, the stack pointer goes back to where it was at the NODE_GUARD.
    Node *cleanup;
};

struct Label {
    Name *name; // NULL for a case
    Position position;
    uint32_t index;  // below its function's `label_count`
    Guard *guard;    // the innermost in force where it stands
    Global *address; // if that is taken
    bool is_cold;    // noted only when optimising

    // The parser's own.
    struct Barrier *barrier;
    Label *shadowed;
    bool is_defined;
    bool is_used;
    uint16_t local_depth; // of the scope of its __label__ declaration, if it has one
};

typedef struct {
    unsigned __int128 low; // extended as the switch's type says
    unsigned __int128 high;
    Label *label;
} __attribute__((packed, aligned(ARENA_ALIGNMENT))) Case;

typedef struct {
    Case *cases; // in rising order, with no overlap
    size_t count;
    Label *otherwise; // default
} Switch;

typedef struct {
    Str text;
    Position position;
} FileAssembly;

struct Function {
    Global *global;
    Type *type;
    Attributes attributes; // as they stood at the definition
    FeatureSet features;
    Decl **parameters; // with the types in which they arrive
    Decl **names;      // for -g only: all that its outermost scope declares, and then NULL
    uint32_t parameter_count;
    uint32_t local_count;
    uint32_t label_count;
    Position position;
    Position end;
    Node *body;                           // a NODE_BLOCK; that of `main` ends in a return
    const FileAssembly *earlier_assembly; // the start of the Unit's list, as it stood
    uint32_t earlier_assembly_count;
    bool calls_returns_twice;
    bool takes_label_address;
    bool reads_extra_arguments; // by va_start
    uint16_t restraints;        // the RESTRAIN_ bits that its attributes or a pragma ask for
    bool measures_members;      // by __builtin_object_size, itself or in what it must inline
};
