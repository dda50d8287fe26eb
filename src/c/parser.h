// The inside of the front end: the parser's state, and what its files offer one another.
//
// The parser descends recursively and checks as it goes. A semantic error is reported, and leaves a
// node or type of the error kind, about which nothing more is said. A syntax error puts the parser
// in a panic, in which the input seems to have ended and nothing is reported, until the enclosing
// statement or declaration skips ahead and carries on.
#pragma once

#include "base/map.h"
#include "c/c.h"

// Parsing and lowering recurse, so the depth of a tree is bounded. Each link of a chain such as
// a + b + c costs 1, and a level of brackets or statements at most three times NESTING_STEP.
enum { NESTING_LIMIT = 200000, NESTING_STEP = 16, PROMISED_LEVELS = 4000 };

// A scope that no jump may enter from outside.
typedef struct Barrier {
    struct Barrier *outer;
    const Decl *decl; // of variably modified type; NULL for a statement expression
} Barrier;

typedef struct {
    Label *label;
    Position position;
    Barrier *barrier;
} Jump;

// The function whose body is being read.
typedef struct {
    Function *function;
    Type *result;
    Map labels_by_name;
    Vector(Label *) labels;
    Vector(Label *) local_labels; // those of __label__ that are in scope
    Vector(Jump) jumps;
    Guard *guard;
    Barrier *barrier;
    struct OpenSwitch *open_switch;
    unsigned loops;
    bool is_no_return;
    unsigned earlier_errors;
    Global *name_string; // __func__
} Body;

// Nodes joined by their `next` links.
typedef struct {
    Node *first;
    Node *last;
} NodeList;

typedef struct {
    Name *name;
    uint32_t alignment;
} SavedPacking;

// Where the parser is in its input.
typedef struct {
    Token current;
    const Token *next;
} Cursor;

struct Parser {
    // The current token. In a panic it is a TOKEN_END, and `held` has the real one.
    TokenKind kind;
    Position position;
    Name *name;
    const Token *next;
    Position previous; // of the token before
    const Name *previous_name;
    char *heap_base;
    int nesting;
    unsigned open_braces;
    bool is_panicking;
    bool is_in_pragmas; // or they are passed over for now
    bool is_pedantic;
    bool leaves_rounding; // to run time: -frounding-math, or #pragma STDC FENV_ACCESS ON
    bool describes;       // debug information needs names and types that code does not
    bool lints;           // a warning that is off by default may be on
    Cursor held;
    Token end; // a TOKEN_END

    Arena *arena;  // for what lasts to the end of the file
    Arena *tree;   // for nodes and locals: the caller's arena, or `kept`
    Arena kept;    // for the trees of inline functions, and those outside any function
    Arena scratch; // for what lasts to the end of an external declaration
    Preprocessor *pp;
    Sources *sources;
    Diagnostics *diag;
    const Dialect *dialect;
    Types types;
    Unit unit;

    uint16_t depth;           // of the current scope
    uint16_t prototype_depth; // the depth of the innermost parameter list that is open, or 0
    Vector(Decl *) bindings;  // made in the open inner scopes
    Map hidden_globals;       // by name: those with linkage that only inner scopes have declared
    uint32_t local_count;
    Body *body;
    Node *array_sizes; // assignments to size variables that are still to be placed in the tree
    bool has_unspecified_length; // the open parameter list holds a [*]
    bool has_declared;           // the file is not empty
    bool keeps_nodes; // this external declaration left nodes in `kept` that are still needed

    Type *string_types[64]; // the latest for each length, modulo their number

    unsigned suggestions; // made so far

    // How many of each are open.
    unsigned unevaluated; // operands of sizeof and the like
    unsigned unreached;   // operands that a constant condition skips
    unsigned extensions;  // __extension__
    unsigned static_initializers;
    unsigned constant_contexts;    // array lengths and integer constant expressions
    unsigned generic_associations; // the type names of _Generic, which a colon ends

    Vector(Decl *) decl_stack; // parameters and enumerators
    Vector(Member) member_stack;
    Vector(struct Derivation) derivations;
    Vector(struct Level) levels;       // of initialisers
    Vector(Global *) wanted_bodies;    // saved as tokens, and since used
    Vector(Function *) held_functions; // by parser_suspend
    uint32_t held_returned;

    uint32_t packing; // #pragma pack, or 0
    Vector(SavedPacking) saved_packings;
    Vector(uint8_t) visibilities; // #pragma GCC visibility
    FeatureSet features;          // after #pragma GCC target; zero before any
    uint8_t restraints;           // after #pragma GCC optimize
    Vector(uint8_t) saved_restraints;
    Vector(struct NamePragma) name_pragmas;
};

// ---- Tokens and messages: parser.c

void advance_past_marker(Parser *p);

static inline void advance(Parser *p) {
    Token token = *p->next++;
    p->previous = p->position;
    p->previous_name = p->name;
    p->position = token.position;
    p->name = token_name(p->heap_base, token);
    p->kind = p->name->kind;
    if (UNLIKELY(p->kind <= TOKEN_PRAGMA))
        advance_past_marker(p);
}

// The token after the current one.
const Name *peek(Parser *p);

static inline bool accept(Parser *p, TokenKind kind) {
    if (p->kind != kind)
        return false;
    advance(p);
    return true;
}

// Where the token before the current one ends, if it was written in a file.
Position previous_end(Parser *p);
// Both report a syntax error at the current token, and panic.
COLD void expected(Parser *p, const char *what);
COLD void expected_token(Parser *p, TokenKind kind);

static inline void expect(Parser *p, TokenKind kind) {
    if (!accept(p, kind))
        expected_token(p, kind);
}

// Returns NULL after a syntax error.
Name *expect_identifier(Parser *p);
// Skips from an opening parenthesis, bracket or brace past the one that closes it.
void skip_brackets(Parser *p);
COLD void panic(Parser *p);
// Ends a panic, if there is input left, by skipping to the next statement or declaration that has
// `outer_braces` around it.
COLD void recover(Parser *p, unsigned outer_braces);
// Reads `tokens`, which end with a TOKEN_END, in place of the input. Returns what `resume` needs.
Cursor divert(Parser *p, const Token *tokens);
void resume(Parser *p, Cursor cursor);
Token current_token(const Parser *p);

// Braces are counted, so that recovery knows how far to skip.
static inline void open_brace(Parser *p) {
    p->open_braces += p->kind == TOKEN_OPEN_BRACE;
    expect(p, TOKEN_OPEN_BRACE);
}

static inline void close_brace(Parser *p) {
    p->open_braces -= p->kind == TOKEN_CLOSE_BRACE;
    expect(p, TOKEN_CLOSE_BRACE);
}

// These are silent in a panic, and return whether they reported.
COLD PRINTF_LIKE(3) bool error_at(Parser *p, Position at, const char *format, ...);
COLD PRINTF_LIKE(4) bool warn_at(Parser *p, Warning warning, Position at, const char *format, ...);
COLD PRINTF_LIKE(4) bool violation_at(Parser *p, Warning warning, Position at, const char *format,
                                      ...);
// Reports an error and returns a node of the error kind.
COLD PRINTF_LIKE(3) Node *error_node(Parser *p, Position at, const char *format, ...);

// Under -pedantic, and outside __extension__, reports something that ISO C forbids.
#define PEDANTIC(p, at, ...)                                                                       \
    (UNLIKELY((p)->is_pedantic) && !(p)->extensions                                                \
         ? (void)violation_at(p, WARNING_PEDANTIC, at, __VA_ARGS__)                                \
         : (void)0)
// The same, for something that `version` of the standard brought in.
#define PEDANTIC_BEFORE(p, version, at, ...)                                                       \
    ((p)->dialect->standard < (version) ? PEDANTIC(p, at, __VA_ARGS__) : (void)0)

// For a warning that a system header's macro, such as NULL, should not hide: the place that used
// it.
COLD Position user_position(Parser *p, Position at);

const char *quoted(Parser *p, const Type *type);

_Noreturn COLD void refuse_nesting(Parser *p);

// The caller puts `p->nesting` back.
static inline void nest(Parser *p, int cost) {
    p->nesting += cost;
    if (UNLIKELY(p->nesting > NESTING_LIMIT))
        refuse_nesting(p);
}

// Whether the code that is being read may ever run.
static inline bool is_reached(const Parser *p) {
    return !p->unreached && !p->unevaluated;
}

// ---- Nodes

static inline Type *basic_type(const Parser *p, TypeKind kind) {
    return p->types.basic[kind];
}

static inline Node *new_node(Parser *p, NodeKind kind, Position at, Type *type) {
    Node *node = arena_allocate(p->tree, sizeof *node);
    arena_claim_ahead(p->tree);
    *node = (Node){.kind = kind, .position = at, .type = type};
    return node;
}

static inline Node *new_linked(Parser *p, NodeKind kind, Position at, Type *type, const void *left,
                               const void *right) {
    Node *node = new_node(p, kind, at, type);
    node->left = link_to(node, left);
    node->right = link_to(node, right);
    return node;
}

// `value` is already cut and extended as `type` says.
static inline Node *new_integer(Parser *p, Position at, Type *type, uint64_t value) {
    Node *node = new_node(p, NODE_INTEGER, at, type);
    node->value = value;
    return node;
}

static inline Node *new_error(Parser *p, Position at) {
    return new_node(p, NODE_ERROR, at, basic_type(p, TYPE_ERROR));
}

static inline bool is_error(const Node *node) {
    return node->type->kind == TYPE_ERROR;
}

static inline void list_append(NodeList *list, Node *node) {
    if (list->last)
        list->last->next = link_to(list->last, node);
    else
        list->first = node;
    list->last = node;
}

// The first and last tokens of an expression.
Range node_range(const Node *node);

// ---- Scopes: scope.c

// Returns what close_scope needs.
uint32_t open_scope(Parser *p);
void close_scope(Parser *p, uint32_t mark);
// What has been bound since open_scope gave `mark`, and then NULL, in the tree's arena.
Decl **names_since(Parser *p, uint32_t mark);
Decl *new_decl(Arena *arena, DeclKind kind, Name *name, Type *type, Position at);
// Makes a declaration, or a tag, the meaning of its name in the current scope.
void bind(Parser *p, Decl *decl);
// Stores only once, since a store would take the cache line from the thread that lowers.
static inline void mark_used(Decl *decl) {
    if (!decl->is_used)
        decl->is_used = true;
}

static inline Node *local_node(Parser *p, Decl *decl, Position at) {
    Node *node = new_node(p, NODE_LOCAL, at, decl->type);
    node->decl = decl;
    return node;
}

// A local with no name.
Decl *new_temporary(Parser *p, Type *type, Position at);
// An unnamed static object.
Global *new_global(Parser *p, GlobalKind kind, Type *type, Position at);
// The function or object with linkage that has this name, whether it is in scope or not.
Global *find_global(Parser *p, Name *name);
// The same, but makes an external one of `type`, without bringing it into scope, if there is none.
Global *external_function(Parser *p, Name *name, Type *type, Position at);
// Puts a global in the unit's list, once.
void list_global(Parser *p, Global *global);
// Refers to a global, as `type`, and marks it used.
Node *global_node(Parser *p, Global *global, Type *type, Position at);

// ---- Expressions: expression.c, generic_selection.c, literal.c

Node *parse_expression(Parser *p);
Node *parse_assignment(Parser *p);
Node *parse_conditional(Parser *p);
// C17 6.5.1.1.
Node *parse_generic(Parser *p);
// Reads a constant expression and reports if it is not an integer constant; `what` is the subject
// of the message. Returns a NODE_INTEGER or an error.
Node *parse_integer_constant(Parser *p, const char *what);
// The same, for a value of any width. Returns false after an error.
bool parse_wide_constant(Parser *p, const char *what, unsigned __int128 *value);
// The value of the current token, a number whose Name does not yet keep it.
Node *new_number(Parser *p);

static ALWAYS_INLINE Node *parse_number(Parser *p) {
    const Decl *known = p->name->decl;
    Node *node =
        LIKELY(known) ? new_integer(p, p->position, known->type, known->value) : new_number(p);
    advance(p);
    return node;
}

Node *parse_character(Parser *p);
// Reads adjacent string literals as one: a NODE_GLOBAL.
Node *parse_string(Parser *p);
// The same, for a place that needs plain text, which ends in a NUL. Empty after an error.
Str parse_plain_string(Parser *p);
Node *new_float(Parser *p, Position at, Type *type, FloatBits bits);
Global *new_string(Parser *p, Type *element, Buffer units, Position at);

// ---- Conversions: conversion.c

Node *value_of_unusual(Parser *p, Node *node);

// An expression as an operand: an array or function becomes a pointer, and what has no value is
// reported. The node's type may still be qualified.
static inline Node *value_of(Parser *p, Node *node) {

    bool is_usual = type_is_scalar(node->type) && node->type->is_complete;
    return LIKELY(is_usual) ? node : value_of_unusual(p, node);
}

static inline Node *value_or_void(Parser *p, Node *node) {
    return node->type->kind == TYPE_VOID ? node : value_of(p, node);
}

// These take the result of value_of.

Node *convert_to_other(Parser *p, Node *node, Type *type);

// Converts implicitly, with no check.
static ALWAYS_INLINE Node *convert(Parser *p, Node *node, Type *type) {
    return node->type->canonical == type->canonical ? node : convert_to_other(p, node, type);
}

// Applies the integer promotions, or those of an argument that has no parameter.
Node *promote(Parser *p, Node *node);
Node *promote_argument(Parser *p, Node *node);
Type *promoted_unusual_type(Parser *p, const Node *node);

// The type that `promote` would give.
static ALWAYS_INLINE Type *promoted_type(Parser *p, const Node *node) {
    bool may_be_bit_field =
        node->kind == NODE_MEMBER ? node_member(node)->is_bit_field : node->kind >= NODE_ASSIGN;
    return LIKELY(type_is_word(node->type) && !may_be_bit_field) ? node->type->unqualified
                                                                 : promoted_unusual_type(p, node);
}

Node *build_cast(Parser *p, Position at, Type *type, Node *node);
bool is_null_pointer_constant(const Node *node);
// Whether two types are vectors that differ at most in the signedness of their elements.
bool vectors_agree(const Type *a, const Type *b);

// Which of the four kinds of assignment a conversion is for, to word its messages.
typedef struct {
    enum { FOR_ASSIGNMENT, FOR_INITIALIZATION, FOR_RETURN, FOR_ARGUMENT } kind;
    Position position;
    unsigned argument;  // from 1
    const Name *callee; // may be NULL
} Purpose;

// Converts as if by assignment (C17 6.5.16.1).
Node *convert_for(Parser *p, Node *node, Type *type, const Purpose *purpose);
// Checks that an expression can be tested against zero, and returns its value.
Node *condition_of(Parser *p, Node *node);

// ---- Operators: binary.c, unary.c, assignment.c, call.c. These apply value_of themselves.

Node *build_binary(Parser *p, NodeKind kind, Position at, Node *left, Node *right);
const char *operator_spelling(NodeKind kind);
// An operator on two NODE_INTEGER of one type, as a constant if it has a value.
Node *fold_integers(Parser *p, NodeKind kind, Position at, Type *type, Node *left, Node *right);
Node *build_conditional(Parser *p, Position at, Node *condition, Node *yes, Node *no);
Node *build_comma(Parser *p, Position at, Node *left, Node *right);
Node *build_unary(Parser *p, TokenKind token, Position at, Node *operand);
Node *build_address(Parser *p, Position at, Node *operand);
// `offset` as a size_t, plus the value of `base` if there is one.
Node *build_offset(Parser *p, Position at, Decl *base, uint64_t offset);
// The struct that would lie `base` bytes after `record`, which is where a Member's offset counts
// from.
Node *build_displaced_record(Parser *p, Position at, Node *record, Decl *base);
// _Float16 is computed as float, and rounded only by a cast or an assignment (C23 H.3). This gives
// such a float its type.
Node *with_excess_precision(Parser *p, Node *node);
static inline bool has_excess_precision(const Node *node) {
    return node->kind == NODE_CONVERT && node->flags & NODE_HAS_EXCESS;
}
Node *build_dereference(Parser *p, Position at, Node *operand);
Node *build_subscript(Parser *p, Position at, Node *array, Node *index);
Node *build_member(Parser *p, Position at, Node *record, Name *name, bool through_pointer);
// The size of a complete type, as an expression.
Node *build_size(Parser *p, Position at, Type *type);
Node *build_assignment(Parser *p, Position at, Node *target, Node *value);
Node *build_compound_assignment(Parser *p, NodeKind operation, Position at, Node *target,
                                Node *operand);
Node *build_increment(Parser *p, NodeKind operation, Position at, Node *target, bool is_postfix);
// Reads `( arguments )`, each as parse_assignment leaves it, into the scratch arena.
typedef Vector(Node *) Arguments;
Arguments parse_arguments(Parser *p);
Node *build_call(Parser *p, Position at, Node *callee, Arguments arguments);
// Whether a call or a built-in is known not to return.
bool call_never_returns(const Node *call);
// Declares an undeclared function that is being called.
Decl *declare_implicitly(Parser *p, Name *name, Position at);

// What the operands of a binary operator come to, before a node is made of them.
typedef struct {
    NodeKind kind;
    Type *left;   // what the left operand is converted to
    Node *right;  // converted
    Type *result; // of the error kind if the operands are invalid
} Operation;
Operation check_operation(Parser *p, NodeKind kind, Position at, Node *left, Node *right);

bool is_lvalue(const Node *node);
// Reports, and returns false, if `node` may not be stored to. `action` is such as "assignment".
bool check_modifiable(Parser *p, Position at, Node *node, const char *action);
// Notes that the variable that `node` is a part of must be in memory. Returns that variable, if it
// is a local.
Decl *mark_address_taken(Node *node);
// The member, if the expression is a bit-field.
const Member *bit_field_of(const Node *node);
// The alignment that an expression is declared to have.
uint32_t alignment_of(const Node *node);

// ---- Constants: constant.c

typedef unsigned __int128 Wide;

typedef enum { CONSTANT_INTEGER, CONSTANT_FLOAT, CONSTANT_ADDRESS } ConstantKind;

// The value of a real or pointer type.
typedef struct {
    ConstantKind kind;
    Wide integer; // extended as the type says; for an address, the addend
    FloatBits bits;
    Global *target;
    Global *minus;
} Constant;

// Whether an expression of a real or pointer type has a value before the program runs, by gcc's
// generous rules for initialisers, and that value. Reports nothing.
bool evaluate(Parser *p, const Node *node, Constant *constant);
// The same for whether any scalar is true.
bool evaluate_truth(Parser *p, const Node *node, bool *truth);
// The same for a complex number, whose parts it gives.
bool evaluate_complex(Parser *p, const Node *node, Constant parts[2]);
// The static object, and the offset in it, that an lvalue designates, if its contents are known.
const Global *constant_object(Parser *p, const Node *node, uint64_t *offset);
// Returns a NODE_INTEGER or NODE_FLOAT in place of an expression that `evaluate` knows.
Node *fold(Parser *p, Node *node);
// Cuts a value to the width of an integer or pointer type and extends it again.
Wide wrap_integer(const Type *type, Wide value);
// The same for a type of up to 64 bits.
static inline uint64_t wrap_word(const Type *type, uint64_t value) {
    unsigned spare = 64 - type->width;
    return type->is_signed ? (uint64_t)((int64_t)(value << spare) >> spare)
                           : value << spare >> spare;
}

// Does an operation of `type` on integers. Returns false if it has no result.
bool integer_operation(NodeKind kind, const Type *type, Wide left, Wide right, Wide *result);

// Converts between real and pointer types. Returns false if the result is no constant.
bool convert_constant(Constant *constant, const Type *from, const Type *to);
// Whether an expression has only the operands that an integer constant expression may have.
bool has_constant_operands(const Node *node);

// The value of a NODE_INTEGER, extended.
static inline Wide node_wide_value(const Node *node) {
    return node->type->is_signed ? (Wide)(int64_t)node->value : node->value;
}

static inline bool node_is_negative(const Node *node) {
    return node->type->is_signed && (int64_t)node->value < 0;
}

// ---- Type names and members: specifier.c, declarator.c, record.c

static inline bool is_typedef_name(const Name *name) {
    return name->kind == TOKEN_IDENTIFIER && name->decl && name->decl->kind == DECL_TYPEDEF;
}

static inline bool starts_type_name(const Name *name) {
    return (name->kind >= TOKEN_VOID && name->kind <= TOKEN_ALIGNAS) || is_typedef_name(name);
}

// Reads a type name. If it is variably modified, it leaves work in `p->array_sizes`: an expression
// takes that with `Node *outer = hold_array_sizes(p)` before, and `with_array_sizes` after.
Type *parse_type_name(Parser *p);

// The same, where _Alignas is allowed.
Type *parse_aligned_type_name(Parser *p, bool *has_alignas);
// Whether the current token is an undeclared name that can only be meant as a type.
bool is_unknown_type_name(Parser *p);
COLD void report_unknown_type(Parser *p);
COLD void report_undeclared(Parser *p, Name *name, Position at);
COLD void report_implicit_declaration(Parser *p, const Name *name, Position at);
COLD void report_unknown_member(Parser *p, const Type *type, const Name *name, Position at);

static inline Node *hold_array_sizes(Parser *p) {
    Node *outer = p->array_sizes;
    p->array_sizes = NULL;
    return outer;
}

// Returns an expression that first sets the sizes gathered since hold_array_sizes.
Node *with_array_sizes(Parser *p, Node *outer, Node *node);

// A member that can be named in a complete struct or union, or NULL.
const Member *find_member(const Record *record, const Name *name);

// ---- Initialisers: initializer.c

enum { LITERAL_STATIC = 1, LITERAL_THREAD_LOCAL = 2, LITERAL_CONSTEXPR = 4, LITERAL_REGISTER = 8 };
// Reads the braces of a compound literal.
Node *parse_compound_literal(Parser *p, Position at, Type *type, unsigned storage);
// A compound literal of a union type, in which one member is set.
Node *build_union_value(Parser *p, Position at, Type *type, const Member *member, Node *value);

// ---- Statements: statement.c, jump.c

// Reads a statement expression, from its opening brace to its closing one.
Node *parse_statement_expression(Parser *p, Position at);
// The label of this name, marked as jumped to from here.
Label *jump_to_label(Parser *p, Name *name, Position at);
Node *build_label_address(Parser *p, Name *name, Position at);

// ---- Built-in functions and asm statements: builtin/table.c, asm.c

// If the current token, an identifier with no declaration, names a built-in, reads its use and
// returns that. Otherwise returns NULL and reads nothing.
Node *parse_builtin(Parser *p);
// The type of a library function that gcc knows without a declaration, such as strlen, or NULL.
Type *library_function_type(Parser *p, const Name *name);
// Given a checked NODE_CALL of a named external function, returns it or a built-in in its place.
Node *recognize_library_call(Parser *p, Node *call);
// Reads an asm statement, from its keyword to its semicolon.
Node *parse_asm_statement(Parser *p);
