// What the files of the preprocessor share: its state, and what each offers to the others.
#pragma once

#include "base/map.h"
#include "pp/header.h"
#include "pp/literal.h"
#include "pp/macro.h"
#include "pp/names.h"
#include "pp/pp.h"

enum {
    BATCH_TOKENS = 4096,
    DEFAULT_INCLUDE_DEPTH = 200,
    MAX_NESTING = 4096,      // of macro calls in arguments, and of an #if expression
    DEEP_NESTING = 8,        // from which a call does not keep a copy of its arguments
    MAX_EXPANSION = 1 << 25, // tokens and bytes that one macro call in a file may go through
    MAX_EMBEDDED = 64 << 20,
    MAX_PARAMETERS = 65535,
    TOKEN_SPACING = TOKEN_AFTER_SPACE | TOKEN_STARTS_LINE,
};

#define COMMAND_LINE "<command-line>"

// A place in some text, which is followed by FILE_PADDING readable bytes, the first of them a NUL.
typedef struct {
    const char *cursor;
    const char *end;
    Position bias;     // a byte's position is this plus its address, modulo 2^32
    uint32_t flags;    // gathered so far for the next token
    bool in_directive; // the end of the line is a TOKEN_END
} Lexer;

typedef struct {
    Found found;
    Lexer includer;          // where to go on afterwards
    const char *first_token; // an #ifndef here may be a guard
    Position start;
    uint32_t outer_conditions;
    uint32_t marker_depth; // how many files its line markers have entered
    bool is_system;
} Inclusion;

typedef struct {
    Token directive; // the word that began it
    Name *guard;
    bool was_taken;
    bool has_else;
    bool is_skipped; // it lies in a group that is not taken
} Condition;

// A name's pp_flags say which directive it names.
typedef enum {
    DIRECTIVE_NONE,
    DIRECTIVE_IF,
    DIRECTIVE_IFDEF,
    DIRECTIVE_IFNDEF,
    DIRECTIVE_ELIF,
    DIRECTIVE_ELIFDEF,
    DIRECTIVE_ELIFNDEF,
    DIRECTIVE_ELSE,
    DIRECTIVE_ENDIF,
    DIRECTIVE_DEFINE,
    DIRECTIVE_UNDEF,
    DIRECTIVE_INCLUDE,
    DIRECTIVE_INCLUDE_NEXT,
    DIRECTIVE_IMPORT,
    DIRECTIVE_EMBED,
    DIRECTIVE_LINE,
    DIRECTIVE_ERROR,
    DIRECTIVE_WARNING,
    DIRECTIVE_PRAGMA,
    DIRECTIVE_IDENT,
    DIRECTIVE_SCCS,
    DIRECTIVE_ASSERT,
    DIRECTIVE_UNASSERT,
    DIRECTIVE_COUNT
} Directive;

// What lex_run knows of 64 bytes of text, with a bit for each.
typedef struct {
    const char *text;
    uint64_t starts;  // may begin a token: it is not space, nor the further part of a word
    uint64_t outside; // is no part of a word
} Window;

// The name of a directive, as it is spotted with no search: eight bytes of text and a mask.
typedef struct {
    uint64_t bytes;
    uint64_t mask;
    uint32_t name;
    uint32_t length;
} DirectiveWord;
enum { DIRECTIVE_PLACES = 32 };

typedef struct Printer Printer;

struct Preprocessor {
    Lexer lexer;
    Window window;
    Names names;
    uint32_t single_punctuators[128]; // the name of each punctuator of one character
    uint32_t end_name, refill_name, pragma_name, pragma_end_name;
    Name *defined, *va_args, *va_opt;
    DirectiveWord directive_words[DIRECTIVE_PLACES];

    Arena arena;
    Sources *sources;
    Diagnostics *diag;
    const PpOptions *options;
    const Dialect *dialect;
    Printer *printer;                         // NULL unless the output is text
    Vector(struct MacroChange) macro_changes; // for -g3
    bool is_pedantic;
    bool has_dollars;
    bool keeps_comments;
    bool keeps_macro_comments;
    bool is_in_body;  // of a macro whose comments are kept
    bool tracks_uses; // of macros, for -dU, -Wunused-macros or a watcher
    bool has_poison;
    bool has_warned_of_comment;
    Buffer spelling; // of the token that is being lexed
    Buffer text;     // of the token that is being made

    Vector(Context) contexts;
    Vector(MacroArgument) arguments;
    Vector(TokenList *) spare_lists; // with room for all that there are
    uint32_t list_count;
    TokenList passing_arguments; // see borrow_arguments
    Vector(Macro) parameter_marks;
    Vector(SavedMacro) saved_macros;
    FeatureSet features; // as #pragma GCC target has left them
    Vector(FeatureSet) saved_features;
    Vector(const Macro *) watched_macros; // for -Wunused-macros
    Map predicates;                       // of #assert
    uint32_t pending_spacing;             // left by an expansion for the next token
    unsigned nesting;
    unsigned arguments_being_read;
    size_t expansion_work;
    Position outermost_call;
    uint32_t counter;
    int64_t start_time; // 0 until a macro asks for it

    SourceFile *main_file;
    Vector(Inclusion) inclusions;
    Vector(Condition) conditions;
    Vector(Visit) visits;
    Folder *quote_chain;
    Folder *bracket_chain;
    Folder *working_folder;
    Map paths;      // to a SourceFile, or to `absent`
    Map subfolders; // to anything if it exists, or to `absent`
    Map once_files; // by their text
    Buffer path;
    char absent;
    uint32_t forced_includes_done;

    struct PpWatcher *watcher;
    const Folder *first_searched; // by the latest search

    Recording *recording; // NULL unless a header is being precompiled
    HeaderName main_files_opening;
    bool opening_is_read; // a precompiled header stands for the next #include
    Position opening_start;

    Token batch[BATCH_TOKENS + 1];
};

static inline Name *name_of(const Preprocessor *pp, Token token) {
    return token_name(pp->names.base, token);
}

static inline TokenKind kind_of(const Preprocessor *pp, Token token) {
    return name_of(pp, token)->kind;
}

static inline bool is_word(const Preprocessor *pp, Token token) {
    return kind_of(pp, token) >= TOKEN_IDENTIFIER;
}

static inline bool is_end(const Preprocessor *pp, Token token) {
    return (token.name_and_flags & ~(uint32_t)TOKEN_FLAGS) == pp->end_name;
}

static inline bool is_spelled(const Preprocessor *pp, Token token, const char *spelling) {
    return strcmp(name_of(pp, token)->text, spelling) == 0;
}

static inline bool is_plain_string(const Preprocessor *pp, Token token) {
    return kind_of(pp, token) == TOKEN_STRING && name_of(pp, token)->text[0] == '"';
}

// What lies between the quotes of a plain string, with its escapes as they are written.
static inline Str contents_of(const Preprocessor *pp, Token string) {
    return (Str){name_of(pp, string)->text + 1, name_of(pp, string)->length - 2};
}

static inline Directive directive_of(const Preprocessor *pp, Token word) {
    return name_of(pp, word)->pp_flags;
}

static inline bool is_comment(const Preprocessor *pp, Token token) {
    return kind_of(pp, token) == TOKEN_OTHER && name_of(pp, token)->text[0] == '/';
}

static inline Token with_spacing(Token token, uint32_t spacing) {
    return (Token){token.position, (token.name_and_flags & ~(uint32_t)TOKEN_SPACING) | spacing};
}

static inline bool is_defined(const Name *name) {
    return name->macro && name->macro->kind != MACRO_POISONED &&
           name->macro->kind != MACRO_VARIADIC_WORD;
}

static inline Position position_of(const Preprocessor *pp, const char *byte) {
    return pp->lexer.bias + (Position)(uintptr_t)byte;
}

static inline Lexer lexer_for(Str text, Position start, bool in_directive) {
    return (Lexer){text.text, text.text + text.length, start - (Position)(uintptr_t)text.text,
                   in_directive ? 0 : TOKEN_STARTS_LINE, in_directive};
}

static inline Literal literal_of(const Preprocessor *pp, Token token) {
    return (Literal){pp->diag, pp->dialect, name_of(pp, token), token.position};
}

static inline bool is_assembly(const Preprocessor *pp) {
    return pp->options->language == PP_ASSEMBLY;
}

static inline bool in_system_header(const Preprocessor *pp) {
    return pp->inclusions.count == 0 || LAST(&pp->inclusions).is_system;
}

// translate.c

// Returns `text` with no byte order mark, and with its line endings and trigraphs replaced.
Str translate(Preprocessor *pp, Str text);
// Gives the warnings of -Wtrigraphs for a file whose first byte is at `start`.
void warn_of_trigraphs(Preprocessor *pp, const SourceFile *file, Position start);

// lexer.c

// Returns the next token of the text, be it a macro's name or the # of a directive.
Token lex_token(Preprocessor *pp);
// Whether `text` begins a # that needs no care.
static inline bool is_plain_hash(const char *text) {
    return *text == '#' && text[1] != '#' && text[1] != '\\';
}
// Lexes the plain # at `text`, which is next.
static inline Token lex_hash(Preprocessor *pp, const char *text, uint32_t flags) {
    pp->lexer.cursor = text + 1;
    pp->lexer.flags = 0;
    return (Token){position_of(pp, text), pp->single_punctuators['#'] | flags};
}
// Writes tokens from `out` on, and returns their end. Stops at `limit`, or short of it at a token
// that needs the preprocessor, which is left in the slot that it returns. Only a # is sure to have
// its spacing.
Token *lex_run(Preprocessor *pp, Token *out, const Token *limit);

// spelling.c

// Lexes any token at `start`, however odd; moves the cursor past it and returns its name.
uint32_t lex_carefully(Preprocessor *pp, const char *start);
// Whether a quote straight after this whole word may begin a raw string.
bool is_raw_prefix(const Preprocessor *pp, Str word);
// If `start` is the quote of a raw string, returns the string's end; otherwise NULL.
const char *raw_string_end(Preprocessor *pp, const char *start);
// Whether `left` and `right`, written with no space between, could read as other tokens.
bool tokens_would_join(const Name *left, const Name *right);

// skip.c

const char *skip_splices_slowly(const char *text);
static inline const char *skip_splices(const char *text) {
    return UNLIKELY(*text == '\\') ? skip_splices_slowly(text) : text;
}
// Returns the end of the comment that begins at `slash`, or NULL if none does.
const char *skip_comment(Preprocessor *pp, const char *slash);
// Moves the cursor to the next token or the end, and gathers that token's flags.
void skip_space(Preprocessor *pp);
// Moves the cursor to the end of the logical line. Returns false if a # or an open quote was in it.
bool skip_line(Preprocessor *pp);
// Moves the cursor past the # of the next directive. Returns false at the end of the file.
bool skip_to_directive(Preprocessor *pp);

// screen.c

// Given the parenthesis after a macro's name, returns the end of the line if the definition is sure
// to give no message; otherwise NULL.
const char *faultless_definition_end(const char *parenthesis);

// define.c

// Reads the macro name that `directive` needs. Returns a TOKEN_END after an error.
Token read_macro_name(Preprocessor *pp, Directive directive);
void run_define(Preprocessor *pp);
// Defines a macro for each line of the text, which is Kiln's own and needs no checking.
void define_trusted_lines(Preprocessor *pp);
void run_undef(Preprocessor *pp);
// Fills in the body and the parameters. The body is empty after an error.
void define_parse(Preprocessor *pp, Macro *macro);
// How `item`, a token or a parameter's use in the parsed `macro`, is written there.
Str written_spelling(const Preprocessor *pp, const Macro *macro, Token item);
// Notes that the macro which `name` names was expanded, or that its definition was asked for.
void track_use(Preprocessor *pp, Token name);
static inline void note_use(Preprocessor *pp, Token name) {
    if (UNLIKELY(pp->tracks_uses))
        track_use(pp, name);
}
void report_unused_macros(Preprocessor *pp);

// assertion.c

// Obeys an #assert or an #unassert.
void run_assertion(Preprocessor *pp, Token word);
// Obeys the value of -A: "predicate=answer" or "predicate(answer)", after a minus to withdraw it.
void apply_assertion_option(Preprocessor *pp, const char *option);
// Reads what follows a # in an #if. Returns false after an error.
bool test_assertion(Preprocessor *pp, Token hash, bool *holds);

// expand.c

COLD TokenList *new_list(Preprocessor *pp);
static inline TokenList *acquire_list(Preprocessor *pp) {
    return LIKELY(pp->spare_lists.count) ? pp->spare_lists.items[--pp->spare_lists.count]
                                         : new_list(pp);
}
static inline void release_list(Preprocessor *pp, TokenList *list) {
    list->count = 0;
    pp->spare_lists.items[pp->spare_lists.count++] = list;
}
// Has `list` read next, and then released.
void push_tokens(Preprocessor *pp, TokenList *list);
// These return TOKEN_END at the end of a directive, an argument or a file.
Token next_unexpanded(Preprocessor *pp);
Token next_expanded(Preprocessor *pp);
// Drops what is left of the expansions above the first `depth`.
void drop_contexts(Preprocessor *pp, uint32_t depth);
// Writes expanded tokens from `out` on. Returns their end: `limit`, unless the file has ended.
Token *expand_run(Preprocessor *pp, Token *out, const Token *limit);
// Expands the argument with this index, if that has not been done. The result moves at the next
// call.
const MacroArgument *expand_argument(Preprocessor *pp, MacroCall *call, uint32_t index);
// Reports a poisoned name, or __VA_ARGS__ or __VA_OPT__ out of place.
void report_forbidden_word(Preprocessor *pp, Token token);
// Counts one more level towards MAX_NESTING. The caller takes it off `nesting` again.
void enter_nesting(Preprocessor *pp);
// Counts work towards MAX_EXPANSION.
_Noreturn COLD void refuse_expansion(Preprocessor *pp);
static inline void charge_expansion(Preprocessor *pp, size_t work) {
    pp->expansion_work += work;
    if (UNLIKELY(pp->expansion_work > MAX_EXPANSION))
        refuse_expansion(pp);
}

// nesting.c

COLD void grow_list(Preprocessor *pp, TokenList *list, size_t extra);
static inline void reserve_tokens(Preprocessor *pp, TokenList *list, size_t extra) {
    if (UNLIKELY(list->count + extra > list->capacity))
        grow_list(pp, list, extra);
}
// For a call whose arguments have just been collected, all from the argument on top of the stack:
// empties their copy, and makes them a `view` of that argument, which is NULL after an error.
COLD void borrow_arguments(Preprocessor *pp, MacroCall *call, TokenList *view);

// substitute.c

// Appends the macro's body with its arguments in place. Returns the spacing that is left over.
uint32_t substitute(Preprocessor *pp, MacroCall *call, TokenList *result);

// builtin.c

void define_dynamic_macros(Preprocessor *pp);
// Replaces `*token`, which names a dynamic macro, with its value.
void expand_dynamic(Preprocessor *pp, MacroKind kind, Token *token);
// The value of a dynamic macro that gives a string.
const char *dynamic_string(Preprocessor *pp, MacroKind kind, Token token);
// Appends `text` as a string literal.
void append_quoted(Buffer *buffer, const char *text);

// directive.c

void name_directives(Preprocessor *pp);
// Lexes what follows a #.
Token lex_directive_word(Preprocessor *pp);
const char *directive_name(Directive directive);
// Obeys the directive that begins with `hash`. Returns false if the line is to be taken as text.
bool run_directive(Preprocessor *pp, Token hash);
// Drops the rest of the directive, unless that has been done.
void end_directive(Preprocessor *pp);
// Complains if more than space is left of the directive.
void expect_line_end(Preprocessor *pp, Directive directive);
// Makes the rest of the current file a system header.
void mark_system_header(Preprocessor *pp, Position at);

// condition.c and evaluate.c

void run_conditional(Preprocessor *pp, Token hash, Token word);
// Reports the conditionals that the current file leaves open.
void close_conditionals(Preprocessor *pp);
// Reads the expression of an #if. If it is just `!defined NAME`, sets `*guard` to the name.
bool evaluate_condition(Preprocessor *pp, Token word, Name **guard);
// Reads an expression as #if would. Returns false if it is faulty or negative.
bool evaluate_count(Preprocessor *pp, Token word, uint64_t *count);

// search.c and include.c

// Does nothing the second time.
void build_search_chains(Preprocessor *pp, Arena *scratch);
SourceFile *make_source_file(Preprocessor *pp, const char *path, Str saved);
// Looks for `name` from `folder` on.
Found search_from(Preprocessor *pp, Folder *folder, HeaderName name);
// Takes `name` to be a path.
SourceFile *find_by_path(Preprocessor *pp, HeaderName name);
// Where a search by `includer` begins. With no file, that is the command line.
Folder *first_folder(Preprocessor *pp, Found includer, HeaderName name, bool is_next);
// Looks where an #include, or an #include_next, in the current file would.
Found search_header(Preprocessor *pp, HeaderName name, bool is_next);
// The same, and failing that for the header behind a precompiled one.
Found search_inclusion(Preprocessor *pp, HeaderName name, bool is_next);
_Noreturn void report_missing_header(Preprocessor *pp, HeaderName name);
// Reads <name> or "name" straight from the text, where neither escapes nor comments count.
bool scan_header_name(Preprocessor *pp, HeaderName *name, Buffer *spelling);
HeaderName read_header_name(Preprocessor *pp, const char *user);
void run_include(Preprocessor *pp, Token word);
// Goes on in the file that was found for `name`, unless that would add nothing.
void include_file(Preprocessor *pp, Found found, HeaderName name);
void enter_file(Preprocessor *pp, Found found, Position included_at);
void leave_file(Preprocessor *pp);
void mark_once(Preprocessor *pp, SourceFile *file);
bool was_read_once(Preprocessor *pp, const SourceFile *file);

// opening.c and replay.c: precompiled headers

typedef struct {
    HeaderName name; // its text is NULL if there is no such opening
    Found includer;
} Opening;

Opening opening_numbered(Preprocessor *pp, uint32_t index);
bool main_file_is_blank(Preprocessor *pp);
// Returns the header from which a precompiled one for `name` was made, if it is unchanged.
COLD SourceFile *find_by_label(Preprocessor *pp, Folder *folder, HeaderName name);
// Returns `found` with the number of the search.
COLD Found record_search(Preprocessor *pp, HeaderName name, bool is_next, Found found);
// Follows the include_file of an opening.
COLD void record_opening(Preprocessor *pp, Found found);
// Includes the header that is being precompiled. Returns false if that has been done.
COLD bool include_recorded_header(Preprocessor *pp);

// watch.c

// Tells the watcher of a header that is about to be included, just after the search for it.
COLD void watch_header(Preprocessor *pp, Found found, HeaderName name);
// While `tracks_uses`: follows the replacement of `call` by `count` tokens.
COLD void track_replacement(Preprocessor *pp, const MacroCall *call, const Token *result,
                            uint32_t count);
// The same for a macro with no parameters that gives one token.
COLD void track_short_replacement(Preprocessor *pp, Token name, Token result);

// embed.c

void run_embed(Preprocessor *pp, Token word);
// Reads the rest of a __has_embed, through its closing parenthesis, and returns its value.
int has_embed(Preprocessor *pp, HeaderName name);

// pragma.c

void run_pragma(Preprocessor *pp, Position at);
void run_pragma_operator(Preprocessor *pp, Token word);

// pp.c

// Starts a lexer on a padded copy of `text`, which no file holds.
Lexer lexer_for_copy(Preprocessor *pp, const char *name, Str text, bool is_system);
// Reads to the end of the current file for the sake of its directives alone.
void discard_file(Preprocessor *pp);
// Moves on from a file that has ended, or to the first. Returns false at the end of the last.
bool advance_file(Preprocessor *pp);

// print.c: the print_ functions do nothing unless the output is text

typedef enum { MARKER_PLAIN, MARKER_ENTER, MARKER_LEAVE } MarkerFlag;
void print_marker(Preprocessor *pp, Position at, MarkerFlag flag);
// Whether the text keeps its macro calls, for a later run to expand.
bool prints_unexpanded(const Preprocessor *pp);
void print_directive(Preprocessor *pp, Position at, Directive directive, const TokenList *tokens);
// For -dI. `rest` is what follows the name on the line.
void print_include(Preprocessor *pp, Token word, HeaderName name, Str rest);
// For -dU: has the meaning of `token` shown after this line, unless it has been shown.
void print_macro_use(Preprocessor *pp, Token token);
// Shows the #define or #undef that has just been obeyed, for -dD and -dN, or keeps it for -g3.
void report_macro_change(Preprocessor *pp, Token name);
static inline void note_macro_change(Preprocessor *pp, Token name) {
    if (pp->printer || pp->dialect->debug == DEBUG_MACROS)
        report_macro_change(pp, name);
}

// target.c

// Obeys target, push_options, pop_options or reset_options. `words` follow "GCC", to a TOKEN_END.
void run_target_pragma(Preprocessor *pp, Position at, const Token *words);
