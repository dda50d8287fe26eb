// A parsed script, and the functions that the files of this folder share.
#pragma once

#include "link/passes.h"
#include "link/script/script.h"
#include "link/script_reader.h"

typedef struct Expression Expression;
typedef struct Statement Statement;
typedef struct Definition Definition;

// Expressions

typedef enum {
    // These have no operands.
    OP_NUMBER,
    OP_DOT,
    OP_HEADERS_SIZE,
    // These have a name.
    OP_SYMBOL,
    OP_DEFINED,
    OP_ADDRESS,
    OP_LOAD_ADDRESS,
    OP_SIZE,
    OP_ALIGNMENT,
    OP_ORIGIN,
    OP_LENGTH,
    // These look at one operand first.
    OP_NEGATE,
    OP_NOT,
    OP_COMPLEMENT,
    OP_ABSOLUTE,
    OP_LOG2_CEILING,
    OP_ALIGN_DOT,
    OP_ASSERT,
    OP_CHOOSE,
    OP_DATA_END,
    OP_SEGMENT_START,
    // These have two operands.
    OP_DATA_START,
    OP_RELRO_END,
    OP_ALIGN,
    OP_MAX,
    OP_MIN,
    OP_MULTIPLY,
    OP_DIVIDE,
    OP_REMAINDER,
    OP_ADD,
    OP_SUBTRACT,
    OP_SHIFT_LEFT,
    OP_SHIFT_RIGHT,
    OP_AND,
    OP_XOR,
    OP_OR,
    // These give a truth value.
    OP_LESS,
    OP_LESS_EQUAL,
    OP_GREATER,
    OP_GREATER_EQUAL,
    OP_EQUAL,
    OP_UNEQUAL,
    OP_BOTH,
    OP_EITHER,
} Operation;

struct Expression {
    Operation operation;
    unsigned height;
    ScriptPlace place;
    uint64_t number;
    const char *name; // or the message of an assertion
    const Expression *operands[3];
};

// A plain number, an absolute address, or an address in a section.
typedef struct {
    uint64_t number; // never an offset
    OutputSection *section;
    bool is_address;
} Value;

// A name that the script assigns to or asks about.
typedef struct {
    Symbol *symbol; // NULL unless the script defines it
    Symbol *prior;  // an object's definition, which the script overrides
    Section anchor; // what the symbol lies in, unless it is absolute
    Value value;
    Value settled;        // at the end of the previous pass
    unsigned pass;        // the last in which it was assigned
    bool is_known;        // its value rests on nothing unknown
    bool is_tested;       // by DEFINED
    bool was_known;       // at the end of the previous pass
    bool is_assigned;     // outside PROVIDE, and not by way of itself
    Statement *provision; // the PROVIDE that defines it if it is needed
} Variable;

// Input sections

typedef enum { SORT_UNSET, SORT_NONE, SORT_NAME, SORT_ALIGNMENT, SORT_PRIORITY } SortKey;

typedef struct Selection Selection;

typedef struct {
    Selection *selection;
    const char *glob;
    size_t literal_length; // of the part before any wildcard
    StringList excluded_files;
    SortKey keys[2];
    uint32_t number; // among all patterns, from 1; the lowest that fits takes a section
    uint32_t group;  // a selection's patterns that sort alike have their sections sorted together
} SectionPattern;

typedef Vector(SectionPattern *) SectionPatterns;

typedef struct {
    Section *section;
    const SectionPattern *pattern; // NULL for an orphan
    uint32_t arrival;
} Member;

// A description of input sections, such as `*(.text .text.*)`.
struct Selection {
    Definition *definition;
    ScriptPlace place;
    const char *file;
    StringList excluded_files;
    uint64_t required_flags, barred_flags;
    bool sorts_files;
    bool is_kept;
    bool is_sorted;
    Vector(Member) members;
};

// Statements

// What gaps are filled with: the bytes as written, or the four of an expression.
typedef struct {
    Str bytes;
    const Expression *value;
} Fill;

typedef enum {
    STATEMENT_ASSIGNMENT,
    STATEMENT_ASSERTION,
    STATEMENT_OUTPUT,
    STATEMENT_SELECTION,
    STATEMENT_DATA,
    STATEMENT_FILL,
} StatementKind;

struct Statement {
    Statement *next;
    StatementKind kind;
    ScriptPlace place;
    const Expression *value;
    const char *name;        // that is assigned to; NULL for the location counter
    const Definition *owner; // the output section that an assignment stands in
    bool is_provision, is_hidden;
    bool is_idle; // a PROVIDE that nothing needs
    union {
        Variable *variable;
        Definition *definition;
        Selection *selection;
        Section *data;
        Fill *fill;
    };
};

typedef struct {
    Statement *first, *last;
} Statements;

typedef struct {
    const char *name;
    const Expression *origin, *length;
    unsigned wanted, unwanted; // attributes
    uint64_t start, size, next;
    const Definition *last;        // the latest section in it
    const Definition *first_spilt; // the first that does not fit
} Region;

enum {
    REGION_READ_ONLY = 1,
    REGION_WRITABLE = 2,
    REGION_CODE = 4,
    REGION_ANY = 8,
    REGION_LOADED = 16
};

typedef enum { ONLY_ALWAYS, ONLY_IF_READ_ONLY, ONLY_IF_WRITABLE } Constraint;

// An output section, as the script describes it.
struct Definition {
    OutputSection output; // comes first, so that each leads to the other
    ScriptPlace place;
    Statements body;
    const Expression *address, *load_address, *alignment, *member_alignment, *type;
    const char *region_name, *load_region_name;
    Region *region, *load_region;
    StringList segment_names;
    Fill *fill;
    Selection *orphans;
    const Definition *overlaid; // the one before it in an OVERLAY
    Constraint constraint;
    bool is_discarded, is_disabled, is_orphan, is_overlay;
    bool is_unloaded, is_unallocated, is_read_only, aligns_with_input;
    bool has_inputs, has_data;
    bool is_filed;          // it has its offset in the file
    uint32_t matched_flags; // of the sections that its patterns take, if it has a constraint
    uint64_t natural_alignment;
    uint64_t load; // its load address
};

// A line of PHDRS.
typedef struct {
    const char *name;
    ScriptPlace place;
    const Expression *type, *load_address, *flags;
    bool has_file_header, has_program_headers;
    Vector(Definition *) members;
} SegmentDefinition;

typedef struct {
    Statements statements;
    const char *neighbour;
    ScriptPlace place;
    bool is_before;
} Insertion;

// Output sections that must not refer to each other, or only not to the first.
typedef struct {
    StringList names;
    bool guards_first;
} Separation;

struct Script {
    Statements statements;
    Vector(Insertion) insertions;
    Vector(Statement *) assignments;
    Vector(const Expression *) uses; // the expressions outside assignments
    Vector(Definition *) definitions;
    Map definitions_by_name; // those that are in force
    SectionPatterns patterns;
    Map patterns_by_start;          // from what comes before any wildcard to SectionPatterns
    Vector(size_t) literal_lengths; // of those keys, each once
    Vector(Selection *) named_files;
    Vector(Region *) regions;
    Map regions_by_name;
    Vector(SegmentDefinition) segments;
    Vector(Separation) separations;
    Map variables;
    Vector(Variable *) defined;
    Definition *dropped; // takes the linker's own sections that the script discards
    uint32_t announced_assignments, announced_uses;
    uint64_t tls_alignment;
    unsigned pass;
    bool has_sections, has_segments;
    bool replaces_default; // its SECTIONS came by -T, without INSERT
    bool has_sane_expressions;
    bool wants_headers; // it leaves room for them
};

// One pass over the statements.
typedef struct {
    Link *link;
    Script *script;
    uint64_t dot;
    Definition *current;     // NULL between output sections
    OutputSection *previous; // what `.` lies in between them
    const Statement *ahead;  // the output section that look_ahead found, until it is reached
    bool has_looked_ahead;
    const Definition *last_outside_regions;
    uint64_t data_start, relro_end, tls_end;
    bool is_final;   // all has settled, so what is wrong now is an error
    bool is_unknown; // the expression in hand rests on a symbol that has no value yet
    bool has_changed;
} Pass;

// Parsing: parser.c, statements.c, commands.c, memory_map.c, sections.c and expressions.c

// The characters that end a name, in each of the language's settings.
#define IN_COMMANDS "(){},;:="
#define IN_FILE_LISTS "(){},;"
#define IN_EXPRESSIONS "(){},;:=+-*/%&|^~!<>?"

typedef struct {
    Link *link;
    Arena *arena;
    Script *script;
    ScriptReader reader;
    InputList inputs;
    InputMode mode;
    Statements *statements; // where new ones go
    Definition *definition; // whose body is being read
    unsigned depth, include_depth;
    bool is_option; // it was named by -T
} Parser;

typedef void ItemParser(Parser *parser);

bool accept_sign(Parser *parser, const char *sign);
void expect_sign(Parser *parser, const char *sign);
bool accept_word(Parser *parser, const char *word);
// Takes the word and the opening parenthesis that must follow it.
bool accept_call(Parser *parser, const char *word);
void expect_word(Parser *parser, const char *word);
const char *parse_script_name(Parser *parser, const char *punctuation);
// Returns the one name before a closing parenthesis.
const char *parse_last_name(Parser *parser);
// Returns the path of a file that is in the current folder, a library folder or beside `script`.
const char *locate_for_script(const Link *link, const char *name, const char *script);
// Returns NULL, with errno set, if the file cannot be read.
const InputFile *read_script_file(Link *link, const char *name, const char *script);
// Parses items, and those of included files, up to the end of the text.
void parse_script_items(Parser *parser, ItemParser *parse_item);
// The same, between braces.
void parse_script_block(Parser *parser, ItemParser *parse_item);
Statement *append_statement(Arena *arena, Statements *list, StatementKind kind);
Statement *add_statement(Parser *parser, StatementKind kind);
// Returns an assignment; `name` is NULL for the location counter.
Statement *add_assignment(Parser *parser, const char *name, const Expression *value);
Statement *parse_symbol_assignment(Parser *parser);
// Parses an assignment, an assertion or ENTRY, which may stand anywhere, if one is next.
bool accept_common_statement(Parser *parser);
void parse_script_text(Link *link, const char *path, Str text);
// These take over after their keyword, and the second after its parenthesis too.
void parse_memory_command(Parser *parser);
void parse_region_alias(Parser *parser);
void parse_segments_command(Parser *parser);
void parse_sections_item(Parser *parser);
// Whether the likes of "(NOLOAD)" are next.
bool is_at_section_type(const Parser *parser);

const Expression *parse_script_expression(Parser *parser);
// The same, for one that is no part of an assignment or of another expression.
const Expression *parse_used_expression(Parser *parser);
const Expression *parse_enclosed_expression(Parser *parser);
// Takes over after ASSERT.
const Expression *parse_script_assertion(Parser *parser);
Expression *new_operation(Parser *parser, Operation operation, const Expression *left,
                          const Expression *right);

// built_in.c

// Puts the linker's own layout before the script's statements.
void add_built_in_script(Link *link);
// Carries out INSERT.
void insert_statements(Script *script);
// `after` is NULL for the start of the list.
void splice_statements(Statements *list, Statement *after, Statements added);

// variables.c

Variable *variable_named(Link *link, const char *name);
// Has archives searched for what the new expressions use, and not for what is assigned to.
void announce_assignments(Link *link);
void define_script_symbols(Link *link);
void assign_variable(Pass *pass, const Statement *assignment);
// Notes whether a pass has changed any variable, and gives the symbols their values.
void settle_variables(Pass *pass);

// evaluate.c

Value evaluate_in_pass(Pass *pass, const Expression *expression);
// Returns an expression's value as an address, for which a number counts from the section's start.
Value evaluate_address(Pass *pass, const Expression *expression);
// Returns the option's address for a section or segment of this name, or NULL.
const uint64_t *find_start(const StartList *starts, const char *name);

// match.c, placement.c and orphans.c

Definition *new_definition(Link *link, const char *name);
// Returns the number of the first pattern that takes a section of `object`, or NO_PATTERN.
uint64_t find_pattern(const Script *script, const Section *section, const Object *object);
void sort_selection(Selection *selection);
// Returns the selection that takes a section for which the script has no pattern.
Selection *adopt_orphan(Link *link, const Section *section);
// Puts the output sections that orphans gave rise to among the statements.
void insert_orphans(Link *link);

// regions.c

Region *find_region(const Script *script, const char *name, ScriptPlace place);
void bind_regions(Link *link);
void reset_regions(Pass *pass);
// Notes that a section takes these addresses of a region.
void occupy_region(Pass *pass, Region *region, const Definition *definition, uint64_t start);
void report_regions(Link *link);

// segments.c and checks.c

// Fills in the members of the segments that PHDRS lists.
void bind_segments(Link *link);
// Returns `size`, or fails if no file is to be that large.
uint64_t checked_file_size(uint64_t size);
// Gives the sections their file offsets, and makes the segments.
void make_script_segments(Pass *pass);
void check_script_layout(Link *link);

// Returns NULL for an orphan.
static inline const SectionPattern *pattern_of(const Script *script, const Section *section) {
    return section->address == NO_PATTERN ? NULL : script->patterns.items[section->address - 1];
}

static inline Definition *definition_at(const Link *link, uint32_t index) {
    return (Definition *)link->outputs.items[index];
}

// Whether a section is only the pattern of each thread's zeros, and takes no room of its own.
static inline bool is_thread_zeros(const Elf64_Shdr *header) {
    return header->sh_type == SHT_NOBITS && header->sh_flags & SHF_TLS;
}

static inline bool is_live_output(const Statement *statement) {
    return statement->kind == STATEMENT_OUTPUT && !statement->definition->is_disabled &&
           !statement->definition->is_discarded;
}

// As align_up, for any step.
static inline uint64_t round_up(uint64_t value, uint64_t step) {
    return step <= 1 ? value : (value + step - 1) / step * step;
}
