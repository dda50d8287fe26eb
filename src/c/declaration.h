// What the files that read declarations offer one another.
#pragma once

#include "c/parser.h"

// ---- Attributes: attribute.c, attribute_set.c, type_attribute.c, restraint.c

// Reads one `__attribute__((...))`, and adds what it holds to `attributes`.
void parse_gnu_attributes(Parser *p, Attributes *attributes);
// Reads as many as there are.
static inline void accept_gnu_attributes(Parser *p, Attributes *attributes) {
    while (p->kind == TOKEN_ATTRIBUTE)
        parse_gnu_attributes(p, attributes);
}

// Reads one attribute, with any arguments, and returns whether it is among `had`.
bool parse_attribute_query(Parser *p, Attributes had);
// Reads one `[[...]]`.
void parse_standard_attributes(Parser *p, Attributes *attributes);
// The same, where they belong to a type, as none of ISO C's can.
void parse_attributes_of_type(Parser *p, Attributes *attributes);
// Reports any of ISO C's attributes whose flag is not among `allowed`.
void check_standard_attributes(Parser *p, Attributes attributes, uint32_t allowed, Position at);
enum { ON_ANY_DECLARATION = ATTRIBUTE_DEPRECATED | ATTRIBUTE_UNUSED };

static inline bool at_standard_attribute(Parser *p) {
    return p->kind == TOKEN_OPEN_BRACKET && peek(p)->kind == TOKEN_OPEN_BRACKET;
}

// Reads any attributes, of either form, and adds them to `attributes`.
static inline void parse_attributes(Parser *p, Attributes *attributes) {
    for (;;) {
        if (p->kind == TOKEN_ATTRIBUTE)
            parse_gnu_attributes(p, attributes);
        else if (at_standard_attribute(p))
            parse_standard_attributes(p, attributes);
        else
            return;
    }
}

// Gives `attributes` details of its own, and returns them to be changed.
AttributeDetails *edit_details(Parser *p, Attributes *attributes);
// The attributes of both, with those of `newer` winning.
Attributes merge_attributes(Parser *p, Attributes older, Attributes newer);
// Applies vector_size and mode to `type`, and takes them out of `attributes`.
Type *apply_type_attributes(Parser *p, Type *type, Attributes *attributes, Position at);
// Gives Windows' convention to the function that `type` is or leads to. `is_loose` says that the
// attribute stood inside or after the declarator, where it could mean a function that is returned.
Type *with_windows_convention(Parser *p, Type *type, bool is_loose, Position at);
// Checks the value of an alignment. Returns 0 if it is in error.
uint32_t checked_alignment(Parser *p, const Node *value);
// The visibility of this name, or -1.
int visibility_named(Str name);
// The processor's features for a function with these attributes that is defined here.
FeatureSet features_in_force(const Parser *p, Attributes attributes);
// Reads the list in an `optimize` attribute or pragma, and returns its RESTRAIN_ bits.
unsigned parse_optimize_options(Parser *p, Position at);
// Reports the use of something that is deprecated or unavailable.
COLD void report_deprecated(Parser *p, const Name *name, Attributes attributes, Position at);

static inline void check_deprecated(Parser *p, const Name *name, Attributes attributes,
                                    Position at) {
    if (UNLIKELY(attributes.flags & (ATTRIBUTE_DEPRECATED | ATTRIBUTE_UNAVAILABLE)))
        report_deprecated(p, name, attributes, at);
}

// ---- Specifiers: specifier.c, record.c, enum.c, layout.c

// Where a declaration stands, which decides what it may hold.
typedef enum { IN_FILE, IN_BLOCK, IN_PARAMETERS, IN_RECORD, IN_TYPE_NAME } Context;

typedef struct {
    Type *type; // int if none was given
    Position position;
    TokenKind storage;  // typedef, extern, static, auto or register; or 0
    uint32_t alignment; // from _Alignas
    Attributes attributes;
    bool is_empty;
    bool has_type;
    bool has_alignas;
    bool names_qualified_type; // by a typedef name, typeof or _Atomic()
    bool is_inferred;          // __auto_type, or C23's auto: `type` holds only the qualifiers
    bool is_thread_local;
    bool is_constexpr;
    bool is_inline;
    bool is_no_return;
    bool has_tag;      // a struct, union or enum specifier
    bool declares_tag; // which defined or declared its type, rather than referring to it
} Specifiers;

static inline bool starts_specifiers(const Name *name) {
    return (name->kind >= TOKEN_VOID && name->kind <= TOKEN_NORETURN) || is_typedef_name(name);
}

// The qualifier that a token is, or 0.
static inline unsigned qualifier_of(TokenKind kind) {
    return kind >= TOKEN_CONST && kind <= TOKEN_ATOMIC ? 1u << (kind - TOKEN_CONST) : 0;
}

// `attributes` are any that have been read already.
void parse_specifiers(Parser *p, Context context, Attributes attributes, Specifiers *specifiers);
// Qualifies a type, and reports qualifiers that it cannot have.
Type *checked_qualify(Parser *p, Type *type, unsigned qualifiers, Position at);
// Reads a struct, union or enum specifier.
Type *parse_tagged(Parser *p, Specifiers *specifiers);
// These read from the opening brace to the attributes after the closing one.
void parse_members(Parser *p, Type *type, Attributes attributes);
void parse_enumerators(Parser *p, Type *type, Attributes attributes);
// Gives an enum its integer type, and so completes it.
void set_enum_type(Type *type, Type *integer);
// Places the members, which come with the alignments that were asked for, and completes the type.
void lay_out_record(Parser *p, Type *type, Attributes attributes, uint32_t packing);
// The name that an anonymous member has under -fplan9-extensions: its typedef's, or NULL.
Name *embedded_name(const Parser *p, const Member *member);
// Whether an anonymous member at any depth has this type. If so, adds its place to `*offset`.
bool find_embedded(const Record *record, Type *type, uint64_t *offset);
// Returns the bit at which a member goes, no lower than `bit`, and sets its alignment.
Wide place_member(Member *member, Wide bit, bool is_packed, uint32_t packing);
// Whether the record is at least as aligned as this member of it.
bool aligns_record(const Parser *p, const Member *member);
// Places the members, raises the type's alignment, and leaves work in `p->array_sizes`.
void lay_out_variable_record(Parser *p, Type *type, uint32_t packing);
void make_transparent(Parser *p, Type *type, Position at);
// Declares __builtin_va_list and the other types that need no header.
void declare_builtin_types(Parser *p);

// ---- Declarators: declarator.c, parameter.c

// What a parameter list leaves for a function definition.
typedef struct {
    Decl **parameters;
    Decl **bindings; // all that its scope declared, with tags and enumerators; in the scratch arena
    uint32_t parameter_count;
    uint32_t binding_count;
    bool is_identifier_list;
    bool has_unspecified_length; // [*]
    Node *array_sizes;
} ParameterScope;

typedef struct {
    Name *name;                // NULL if it is abstract
    Position position;         // of the name, or of where it would be
    bool is_function;          // the derivation next to the name is a parameter list
    uint8_t array_qualifiers;  // of a parameter: those between its first brackets
    uint8_t result_qualifiers; // of a function, as written
    Type *type;
    Attributes attributes;     // with those of the specifiers
    ParameterScope parameters; // of the function that is declared
} Declarator;
static_assert(sizeof(Declarator) <= 80,
              "gcc clears anything larger with a slow string instruction");

void parse_declarator(Parser *p, const Specifiers *specifiers, Context context,
                      Declarator *declarator);
// Reads from after the opening parenthesis. The function type still lacks its result.
Type *parse_parameters(Parser *p, ParameterScope *scope, bool may_be_defined);
// Records in `scope` what has been bound since open_scope gave `mark`.
void keep_bindings(Parser *p, ParameterScope *scope, uint32_t mark);
// Checks a parameter's declaration, and gives it its adjusted type.
void define_parameter(Parser *p, Decl *parameter, const Specifiers *specifiers,
                      const Declarator *declarator);
// Takes what lies above `first` off the parser's stack, and returns a lasting copy.
Decl **pop_decls(Parser *p, uint32_t first);
// `what` is "type" or "return type".
COLD void report_implicit_int(Parser *p, const Declarator *declarator, const char *what);
// Adds to the work that with_array_sizes, or the next declaration, will place in the tree.
void add_array_size(Parser *p, Node *expression);
// For a message: the declarator's name in quotes, or words that stand in for it.
const char *declarator_name(Parser *p, const Declarator *declarator);

// ---- Declarations: declaration.c, linkage.c, function.c, initializer.c

// Reads the declaration that begins a `for`.
void parse_loop_declaration(Parser *p, NodeList *statements);
// Reads a declaration. In a block, its statements go to `statements`. At file scope it may be a
// function's definition, which is returned, with its tree in `tree`, if it is to be emitted now.
Function *parse_declaration(Parser *p, Attributes attributes, NodeList *statements, Arena *tree);
void parse_static_assertion(Parser *p);
// Reports, and returns false, if `name` has been declared in this scope.
bool check_undeclared(Parser *p, const Name *name, Position at, DeclKind kind);
// Applies _Alignas to a declarator's attributes.
void apply_alignas(Parser *p, const Specifiers *specifiers, Declarator *declarator);
// Declares a function, or an object with linkage.
Decl *declare_with_linkage(Parser *p, const Specifiers *specifiers, const Declarator *declarator,
                           bool is_definition);
// Adds attributes to a global, and does what they ask.
void add_global_attributes(Parser *p, Global *global, Attributes attributes, Position at);

Function *parse_function_definition(Parser *p, const Specifiers *specifiers, Declarator *declarator,
                                    Arena *tree);
// Whether `inline` has its meaning from before C99 for this function.
bool has_gnu_inline_rules(const Parser *p, const Global *global);
// Whether the function being read is, so far, an inline definition in the sense of C17 6.7.4p7.
bool is_in_inline_definition(const Parser *p);
// Whether an inline function's body is an external definition, by the declarations so far.
bool is_external_definition(const Parser *p, const Global *global);
// Parses the bodies that were saved as tokens and have since been used.
void parse_wanted_bodies(Parser *p);

// Both read an initialiser, or take `value` as one if that is not NULL, and complete `*type` if it
// is an array of unknown length.
Initializer *parse_automatic_initializer(Parser *p, Type **type, Node *value);
Data *parse_static_initializer(Parser *p, Type **type, Node *value);

// ---- Scopes: scope.c

Decl *new_local(Parser *p, Arena *arena, Name *name, Type *type, Position at);
Global *new_linked_global(Parser *p, Name *name, Type *type, Position at, bool is_external);
// Lets find_global find a global that no declaration at file scope names.
void hide_global(Parser *p, Global *global);
void use_global(Parser *p, Global *global);

// ---- Statements: statement.c, jump.c, switch.c

// Reads a function's braces, in the scope of its parameters, and appends what they hold.
void parse_function_block(Parser *p, NodeList *statements);
Node *parse_statement(Parser *p);
// Reads `( expression )`.
Node *parse_parenthesized(Parser *p);
Node *parse_switch(Parser *p);
// Reads a `case` or `default` label.
Node *parse_case(Parser *p);
Label *new_label(Parser *p, Name *name, Position at);
// Puts a label at this point of the function, and returns its statement.
Node *place_label(Parser *p, Label *label, Position at);
Node *define_label(Parser *p, Name *name, Position at);
// Reads a __label__ declaration.
void parse_local_labels(Parser *p);
// Ends the scope of the __label__ declarations that came after the first `count`.
void close_local_labels(Parser *p, uint32_t count);
// Forbids jumps from outside to the rest of the block.
void raise_barrier(Parser *p, const Decl *decl);
// Reports a jump from a place within `from` to one within `to`, if it crosses a barrier inwards.
void check_barriers(Parser *p, Position at, const Barrier *from, const Barrier *to,
                    const char *jump);
// Checks the function's labels and gotos, once it has been read.
void check_jumps(Parser *p);
// Adds a statement after which leaving the block calls `cleanup`, or if that is NULL frees stack.
void add_guard(Parser *p, NodeList *statements, Node *cleanup, Position at);

// ---- Pragmas: pragma.c

// Obeys pragmas until the current token is not one.
void parse_pragmas(Parser *p);
// Applies #pragma weak and redefine_extname, at the end of the file.
void apply_name_pragmas(Parser *p);
