// The directives that choose text: conditionals and included files.
#include "as/assembler.h"
#include "base/saved_text.h"

// ---- Conditionals

// The first three are the signs of an expression for which the condition holds.
enum {
    IF_NEGATIVE = 1,
    IF_ZERO = 2,
    IF_POSITIVE = 4,
    IF_NONZERO = 5,
    IF_DEFINED = 8,
    IF_BLANK = 16,
    IF_SAME = 32,
    IF_SAME_STRING = 64,
    IF_NOT = 128
};

// Outside quotes, spaces count only between two words, and there as one.
static Str read_compared_text(Assembler *assembler, bool is_last) {
    Buffer text = {.arena = &assembler->expansions};
    for (const char *end = NULL; !as_at_end(assembler) && (is_last || *assembler->at != ',');
         end = assembler->at) {
        const char *start = assembler->at;
        if (end && end != start && char_is(end[-1], CHAR_NAME) && char_is(*start, CHAR_NAME))
            buffer_byte(&text, ' ');
        if (*start == '"')
            as_string(assembler);
        else
            assembler->at++;
        buffer_append(&text, start, assembler->at - start);
    }
    return buffer_contents(&text);
}

static bool are_same(Assembler *assembler, bool are_strings) {
    ArenaMark mark = arena_mark(&assembler->expansions);
    Str first = are_strings ? arena_str(&assembler->expansions, as_string(assembler))
                            : read_compared_text(assembler, false);
    as_expect(assembler, ',');
    bool is_same =
        str_equal(first, are_strings ? as_string(assembler) : read_compared_text(assembler, true));
    arena_rewind(&assembler->expansions, mark);
    return is_same;
}

static bool holds(Assembler *assembler, int test) {
    if (test & IF_NOT)
        return !holds(assembler, test & ~IF_NOT);
    if (test == IF_BLANK)
        return as_rest(assembler).length == 0;
    if (test == IF_DEFINED) {
        ObjSymbol symbol = object_find_symbol(assembler->object, as_name(assembler));
        return object_record(assembler->object, symbol)->section != OBJ_UNDEFINED;
    }
    if (test & (IF_SAME | IF_SAME_STRING))
        return are_same(assembler, test == IF_SAME_STRING);
    int64_t value = as_constant(assembler);
    return test & (value < 0 ? IF_NEGATIVE : value == 0 ? IF_ZERO : IF_POSITIVE);
}

// Skips to the conditional's end or, if `seeks_arm`, to an arm that holds.
static void skip_arms(Assembler *assembler, bool seeks_arm) {
    Conditional open = assembler->conditionals.items[--assembler->conditionals.count];
    const char *start;
    for (unsigned depth = 1; depth != 0;) {
        Str word = as_skip_to_word(assembler, ".endif", &start);
        depth += word.length >= 3 && word_is((Str){word.text, 3}, ".if");
        depth -= word_is(word, ".endif") || word_is(word, ".endc");
        if (depth != 1 || !seeks_arm)
            continue;
        open.has_else = word_is(word, ".else");
        if (open.has_else || (word_is(word, ".elseif") && holds(assembler, IF_NONZERO))) {
            PUSH(assembler->arena, &assembler->conditionals, open);
            return;
        }
    }
}

static void open_conditional(Assembler *assembler, int test) {
    PUSH(assembler->arena, &assembler->conditionals,
         (Conditional){false, assembler->stream->position});
    if (!holds(assembler, test))
        skip_arms(assembler, true);
}

static void end_arm(Assembler *assembler, int is_last) {
    if (assembler->conditionals.count == 0 || (!is_last && LAST(&assembler->conditionals).has_else))
        as_reject(assembler, "no '.if' matches this");
    if (is_last)
        assembler->conditionals.count--;
    else
        skip_arms(assembler, false);
}

// ---- The rest

static void include(Assembler *assembler, int unused) {
    (void)unused;
    const char *path;
    Str saved = as_read_file(assembler, &path);
    Input input = {.text = checked_text(assembler->arena->heap, path, saved),
                   .start = assembler->stream->position};
    enum { COST_OF_OPENING = 4096 };
    as_count_expansion(assembler, saved.length + COST_OF_OPENING);
    input.is_file = assembler->sources != NULL;
    if (input.is_file)
        input.start = sources_add_file(assembler->sources, path, input.text, input.start, false);
    as_run(assembler, input);
}

static void complain(Assembler *assembler, int is_error) {
    Str message =
        as_at_end(assembler) ? STR("the source asks for this message") : as_string(assembler);
    if (is_error)
        as_reject(assembler, "%.*s", STR_ARGS(message));
    as_warn(assembler, "%.*s", STR_ARGS(message));
}

// For what only shapes a listing.
static void ignore(Assembler *assembler, int unused) {
    (void)unused;
    as_rest(assembler);
}

const Directive as_control_directives[] = {
    {".if", open_conditional, IF_NONZERO},
    {".ifne", open_conditional, IF_NONZERO},
    {".ifeq", open_conditional, IF_ZERO},
    {".iflt", open_conditional, IF_NEGATIVE},
    {".ifgt", open_conditional, IF_POSITIVE},
    {".ifle", open_conditional, IF_NOT | IF_POSITIVE},
    {".ifge", open_conditional, IF_NOT | IF_NEGATIVE},
    {".ifdef", open_conditional, IF_DEFINED},
    {".ifndef", open_conditional, IF_NOT | IF_DEFINED},
    {".ifnotdef", open_conditional, IF_NOT | IF_DEFINED},
    {".ifb", open_conditional, IF_BLANK},
    {".ifnb", open_conditional, IF_NOT | IF_BLANK},
    {".ifc", open_conditional, IF_SAME},
    {".ifnc", open_conditional, IF_NOT | IF_SAME},
    {".ifeqs", open_conditional, IF_SAME_STRING},
    {".ifnes", open_conditional, IF_NOT | IF_SAME_STRING},
    {".else", end_arm, false},
    {".elseif", end_arm, false},
    {".endif", end_arm, true},
    {".endc", end_arm, true},
    {".include", include, 0},
    {".error", complain, true},
    {".err", complain, true},
    {".warning", complain, false},
    {".list", ignore, 0},
    {".nolist", ignore, 0},
    {".psize", ignore, 0},
    {".title", ignore, 0},
    {".sbttl", ignore, 0},
    {".eject", ignore, 0},
    {".extern", ignore, 0},
    {".func", ignore, 0}, // these two only describe a function in stabs
    {".endfunc", ignore, 0},
    {".addrsig", ignore, 0},
    {".addrsig_sym", ignore, 0},
    {0},
};
