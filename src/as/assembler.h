// The assembler's state, and the reading primitives that directives and targets share. There are no
// tokens: each part of a statement is read straight from the text, at `at`.
#pragma once

#include "as/as.h"
#include "as/target.h"

#include <setjmp.h>
#include <strings.h>

typedef struct Macro Macro;
typedef struct Memo Memo;
typedef void DirectiveHandler(Assembler *assembler, int argument);

typedef struct {
    const char *name;
    DirectiveHandler *run;
    int argument;
} Directive;

// What the first word of a statement means.
typedef struct {
    const Directive *directive;
    const Macro *macro;
    const void *target_word;
    uint8_t cfi; // one more than a CfiKind
    bool adds_data;
} Word;

// A word of up to 15 bytes, packed into numbers, which are quicker to compare than a map is to ask.
typedef struct {
    uint64_t halves[2];
    const Word *word;
} RecentWord;
enum { RECENT_WORD_BITS = 8 };

// A file, or the expansion of a macro, that is being read.
typedef struct Input {
    Str text;
    Position start; // of a file's first byte, or of all of an expansion
    bool is_file;
    bool is_finished;  // by .exitm or .end
    bool is_expansion; // of a macro or a repeat
    unsigned depth;
    struct Input *outer;
    jmp_buf next_statement;
} Input;

typedef struct {
    ObjSection *current;
    ObjSection *previous;
} SectionPair;

typedef struct {
    bool has_else;
    Position position;
} Conditional;

typedef struct {
    ObjSymbol symbol;
    Str name;
    bool removes_original;
    bool hides_original;
    bool makes_original_local;
    Position position;
} SymbolVersion;

typedef struct {
    ObjSymbol backward;
    ObjSymbol forward;
    Position first_use;
} NumericLabel;

typedef struct {
    ObjSymbol symbol;
    uint64_t size;
} LocalCommon;

struct Assembler {
    const char *at;
    uint8_t enders; // the classes of character that end a statement
    Input *input;
    Stream *stream;
    Object *object;
    Arena *arena;
    Arena expansions; // a stack, in step with the inputs
    Diagnostics *diag;
    Sources *sources; // NULL for inline assembly
    AsOptions options;
    void *target_state;
    Map words;
    RecentWord recent_words[1 << RECENT_WORD_BITS];
    Buffer string;  // the last one read
    Buffer lowered; // the last word looked up
    Memo *memos;
    uint32_t memo_epoch;  // a target adds one when the same text may come to mean something else
    bool is_repeatable;   // the statement has so far read no symbol and drawn no warning
    bool has_passed_sign; // an expression has met a number of 2^63 or more
    unsigned nesting;
    unsigned modifier; // met in the expression being read

    Map deferred; // from the name of a symbol to the text that .eqv gave it
    Map numeric_labels;
    Vector(NumericLabel *) numeric_list;
    Vector(Conditional) conditionals;
    bool has_alternate_macros; // by .altmacro
    unsigned macros_expanded;
    unsigned local_names; // made for LOCAL
    uint64_t expanded_bytes;
    ObjSection *previous_section;
    Vector(SectionPair) section_stack;
    Vector(SymbolVersion) versions;
    Vector(LocalCommon) local_commons;
    ObjSection *frame_section; // of the open .cfi_startproc
    Position frame_position;
    unsigned remembered_states;
    LineRow last_row;
    bool describes_text; // under -g, unless the text has a line table of its own
    Map described_files; // from a path to its number
};

// ---- Reading (scan.c)

enum {
    CHAR_NAME = 1,
    CHAR_DIGIT = 2,
    CHAR_SPACE = 4,
    CHAR_END = 8,
    CHAR_OPERATOR = 16,
    CHAR_HASH = 32
};
extern const uint8_t as_char_classes[256], as_digit_values[256];

static inline bool char_is(char byte, unsigned classes) {
    return as_char_classes[(uint8_t)byte] & classes;
}

// The value of a hexadecimal digit, or 16 for any other byte.
static inline unsigned digit_value(char byte) {
    return as_digit_values[(uint8_t)byte] ^ 16U;
}

static inline Position as_position(const Assembler *assembler) {
    const Input *input = assembler->input;
    return input->start + (input->is_file ? (Position)(assembler->at - input->text.text) : 0);
}

// These report an error, here or at the statement's start, and go on with the next statement.
_Noreturn COLD PRINTF_LIKE(2) void as_error(Assembler *assembler, const char *format, ...);
_Noreturn COLD PRINTF_LIKE(2) void as_reject(Assembler *assembler, const char *format, ...);
COLD PRINTF_LIKE(2) void as_warn(Assembler *assembler, const char *format, ...);

char as_skip_comments(Assembler *assembler);

// Skips spaces and comments, and returns the next byte.
static inline char as_peek(Assembler *assembler) {
    const char *at = assembler->at;
    while (char_is(*at, CHAR_SPACE))
        at++;
    assembler->at = at;
    if (UNLIKELY(*at == '/'))
        return as_skip_comments(assembler);
    return *at;
}

static inline bool as_accept(Assembler *assembler, char byte) {
    if (as_peek(assembler) != byte)
        return false;
    assembler->at++;
    return true;
}

static inline bool as_at_end(Assembler *assembler) {
    return char_is(as_peek(assembler), assembler->enders);
}

// Reads letters, digits and the like, of which there may be none.
static inline Str as_word(Assembler *assembler) {
    as_peek(assembler);
    const char *start = assembler->at, *at = start;
    while (char_is(*at, CHAR_NAME))
        at++;
    assembler->at = at;
    return (Str){start, at - start};
}

// Whether `word` is `known`, in either case.
static ALWAYS_INLINE bool word_is(Str word, const char *known) {
    return strlen(known) == word.length && (memcmp(word.text, known, word.length) == 0 ||
                                            strncasecmp(word.text, known, word.length) == 0);
}

bool as_accept_word(Assembler *assembler, const char *word);
void as_expect(Assembler *assembler, char byte);
// A word or a quoted name. The result of these two lasts until either is called again.
Str as_name(Assembler *assembler);
Str as_string(Assembler *assembler);
// Reads the character after a backslash, or any other.
uint8_t as_character(Assembler *assembler);
Str as_keep(Assembler *assembler, Str text);
// Moves to the end of the statement, and returns what it passed without trailing spaces.
Str as_rest(Assembler *assembler);
// Moves from the end of a statement to the start of the next. Returns false if there is none.
bool as_pass_separator(Assembler *assembler);

static inline bool as_next_statement(Assembler *assembler) {
    if (UNLIKELY(*assembler->at != '\n'))
        return as_pass_separator(assembler);
    assembler->at++;
    return true;
}

// ---- Expressions (expression.c)

// Returns the end of the decimal or hexadecimal number at `at`, or NULL if there is none that is
// short enough to read with no check for overflow.
static inline const char *scan_plain_number(const char *at, int64_t *result) {
    const char *start = at;
    uint64_t value = 0;
    if (at[0] != '0') {
        for (unsigned digit; (digit = (unsigned)*at - '0') < 10; at++)
            value = value * 10 + digit;
    } else if (*++at == 'x') {
        for (unsigned digit; (digit = digit_value(*++at)) < 16;)
            value = value << 4 | digit;
    }
    *result = (int64_t)value;
    return (size_t)(at - start - 1) < 18 ? at : NULL;
}

// Most expressions are one number and a delimiter. Reads the number if this one is.
static ALWAYS_INLINE bool as_accept_number(Assembler *assembler, int64_t *value) {
    bool is_negative = as_peek(assembler) == '-';
    const char *end = scan_plain_number(assembler->at + is_negative, value);
    if (!end || char_is(*end, CHAR_NAME))
        return false;
    while (char_is(*end, CHAR_SPACE))
        end++;
    if (char_is(*end, CHAR_OPERATOR) || *end == '@')
        return false;
    *value = is_negative ? (int64_t)(0 - (uint64_t)*value) : *value;
    assembler->at = end;
    return true;
}

ObjValue as_general_expression(Assembler *assembler, unsigned *modifier);
int64_t as_general_constant(Assembler *assembler);

// Reads an expression in which one symbol may have a modifier, as in "name@PLT".
static ALWAYS_INLINE ObjValue as_modified_expression(Assembler *assembler, unsigned *modifier) {
    int64_t number;
    *modifier = 0;
    if (as_accept_number(assembler, &number))
        return (ObjValue){.addend = number};
    return as_general_expression(assembler, modifier);
}

static inline ObjValue as_expression(Assembler *assembler) {
    unsigned modifier;
    ObjValue value = as_modified_expression(assembler, &modifier);
    if (modifier)
        as_error(assembler, "an '@' modifier is not allowed here");
    return value;
}

static inline int64_t as_constant(Assembler *assembler) {
    int64_t number;
    return as_accept_number(assembler, &number) ? number : as_general_constant(assembler);
}

static inline int64_t as_constant_in(Assembler *assembler, int64_t least, int64_t most,
                                     const char *what) {
    int64_t value = as_constant(assembler);
    if (value < least || value > most)
        as_error(assembler, "%s must be from %lld to %lld", what, (long long)least,
                 (long long)most);
    return value;
}

unsigned __int128 as_wide_number(Assembler *assembler);
// A number of up to 128 bits, or any constant.
unsigned __int128 as_wide_constant(Assembler *assembler);
// Returns a symbol that stands for `value`.
ObjSymbol as_symbol_for(Assembler *assembler, ObjValue value);
ObjSymbol as_symbol(Assembler *assembler);
NumericLabel *as_numeric_label(Assembler *assembler, uint64_t number);

// The parts of an expression, for a target whose operands have a grammar of their own.

enum { MAX_EXPRESSION_NESTING = 2000 };

typedef struct {
    char text[3];
    uint8_t precedence;
    ObjOperator operation;
} Operator;

// The binary operator that `text` starts with, or NULL.
const Operator *as_operator_at(const char *text);
// Reads a number, a character or a symbol.
ObjValue as_primary(Assembler *assembler);
ObjValue as_apply_unary(Assembler *assembler, char sign, ObjValue value);
ObjValue as_combine(Assembler *assembler, ObjOperator operation, ObjValue left, ObjValue right);
// Reads what follows an '@' into `assembler->modifier`.
void as_read_modifier(Assembler *assembler);

static inline void as_accept_modifier(Assembler *assembler) {
    if (as_accept(assembler, '@'))
        as_read_modifier(assembler);
}

// Goes one level deeper. The caller takes one off `assembler->nesting` on the way out.
static inline void as_nest(Assembler *assembler) {
    if (++assembler->nesting > MAX_EXPRESSION_NESTING)
        as_error(assembler, "the expression nests more than %d deep", MAX_EXPRESSION_NESTING);
}

// ---- Statements (as.c)

// Assembles `text`, which a zero byte follows, and comes back to the present place. Returns false
// if .exitm or .end cut it short.
bool as_run(Assembler *assembler, Input input);
// Has `read` read `text`, in either kind of stream. It stops at its first error, reported at `at`.
void as_read_aside(Stream *stream, Str text, Position at, void (*read)(Assembler *, void *),
                   void *result);
// The word in lower case, until the next call.
Str as_lowered(Assembler *assembler, Str word);
Word *as_find_word(Assembler *assembler, Str word);
// Reads a file that .include or .incbin names.
Str as_read_file(Assembler *assembler, const char **path);

// Comes before an instruction: if data in the code ends here, pads it to where one may start.
static inline void as_align_after_data(Assembler *assembler) {
    Stream *stream = assembler->stream;
    if (UNLIKELY(stream->data_in_code.count != 0) && stream_follows_data(stream))
        object_align(assembler->object, stream->section,
                     1 << assembler->object->target->instruction_shift, 0, 0);
}

// Says that a file of this length is about to be read.
void as_expect_text(Assembler *assembler, size_t length);
// Has the target carry out the statement whose first word, `name`, has just been read (memo.c).
void as_run_target_word(Assembler *assembler, const void *word, Str name);

// ---- Debugging information for the text itself (describe.c)

void as_begin_description(Assembler *assembler, const char *path);
void as_cancel_description(Assembler *assembler);
// The target calls this before it emits an instruction, if `assembler->describes_text`.
void as_describe_instruction(Assembler *assembler);
void as_end_description(Assembler *assembler);

// ---- Directives. Each table ends with a row of zeros.

extern const Directive as_control_directives[], as_data_directives[], as_debug_directives[],
    as_macro_directives[], as_padding_directives[], as_section_directives[], as_symbol_directives[];

// Moves to the next statement, and returns its first word after any labels. `*start` is set to
// where that word starts.
Str as_skip_to_word(Assembler *assembler, const char *missing, const char **start);
Str as_macro_argument(Assembler *assembler);
void as_expand_macro(Assembler *assembler, const Macro *macro);
// Adds to the total of text that was made, which has a limit.
void as_count_expansion(Assembler *assembler, size_t bytes);
void as_cfi(Assembler *assembler, CfiKind kind);
// Adds a call frame operation of the target's own.
void as_cfi_byte(Assembler *assembler, uint8_t operation);
typedef enum { ASSIGN_SET, ASSIGN_ONCE, ASSIGN_DEFERRED } Assignment;
// Reads an expression, and gives its value to the symbol `name` or to the location counter.
void as_assign(Assembler *assembler, Str name, Assignment assignment);
void as_move_to(Assembler *assembler, ObjValue offset, unsigned fill);
void as_finish_symbols(Assembler *assembler);
void as_join_subsections(Assembler *assembler);
