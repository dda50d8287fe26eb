// The text of -E: tokens on the lines that they came from, line markers, and macro definitions.
#include "base/utf8.h"
#include "pp/state.h"

#include <stdlib.h>

// A longer gap is bridged by a line marker.
enum { MOST_BLANK_LINES = 7 };

// A name whose meaning -dU has yet to show.
typedef struct {
    const Name *name;
    Macro *macro;  // NULL if it had no definition
    Position call; // in the text that used it; NO_POSITION for a directive
} MacroUse;

struct Printer {
    PrintOptions options;
    const BuiltinFolder *builtin_folder;
    Arena *arena;
    Buffer *text;
    Place place;     // of the line that is being written
    bool is_in_line; // something has been written on it
    Token previous;
    Vector(MacroUse) uses;
    Map shown_meanings; // from a name to its Macro, or to the Name itself
};

static bool prints_text(const Preprocessor *pp) {
    return pp->printer && !pp->printer->options.no_text &&
           pp->printer->options.macros != MACROS_ALONE;
}

bool prints_unexpanded(const Preprocessor *pp) {
    return prints_text(pp) && pp->printer->options.directives_only;
}

static void end_line(Printer *printer) {
    if (printer->is_in_line) {
        buffer_byte(printer->text, '\n');
        printer->place.line++;
    }
    printer->is_in_line = false;
}

// Tools take the names in line markers for files, except those in angle brackets (ccache) or
// holding <built-in> (Perl's makedepend). A header inside the program gets a name that is both.
static const char *name_in_marker(Printer *printer, const char *path) {
    size_t length = printer->builtin_folder ? strlen(printer->builtin_folder->path) : 0;
    if (length == 0 || strncmp(path, printer->builtin_folder->path, length) != 0 ||
        path[length] != '/')
        return path;
    return arena_format(printer->arena, "<built-in> <%s>", path + length + 1);
}

static void write_marker(Printer *printer, Place place, MarkerFlag flag) {
    static const char *const flags[] = {
        [MARKER_PLAIN] = "", [MARKER_ENTER] = " 1", [MARKER_LEAVE] = " 2"};
    end_line(printer);
    printer->place = place;
    if (printer->options.no_line_markers)
        return;
    buffer_text(printer->text, "# ");
    buffer_decimal(printer->text, place.line);
    buffer_byte(printer->text, ' ');
    append_quoted(printer->text, name_in_marker(printer, place.path));
    buffer_text(printer->text, flags[flag]);
    buffer_text(printer->text, place.is_system && place.line ? " 3 4\n" : "\n");
}

// Starts a new line of output, which stands for `place`.
static void move_to(Printer *printer, Place place) {
    end_line(printer);
    uint32_t gap = place.line - printer->place.line;
    if (gap > MOST_BLANK_LINES || place.path != printer->place.path ||
        printer->options.no_line_markers) {
        write_marker(printer, place, MARKER_PLAIN);
        return;
    }
    buffer_fill(printer->text, '\n', gap);
    printer->place = place;
}

void print_marker(Preprocessor *pp, Position at, MarkerFlag flag) {
    if (!prints_text(pp))
        return;
    Place place = sources_place(pp->sources, at);
    if (flag == MARKER_ENTER)
        move_to(pp->printer, sources_place(pp->sources, sources_included_at(pp->sources, at)));
    write_marker(pp->printer, place, flag);
}

// Counts the lines that end inside a comment or a raw string.
static void write_lines(Printer *printer, Str text) {
    buffer_str(printer->text, text);
    for (size_t i = 0; i < text.length; i++)
        printer->place.line += text.text[i] == '\n';
}

static void write_token(Preprocessor *pp, Token token) {
    Printer *printer = pp->printer;
    const Name *name = name_of(pp, token);
    const Name *previous = name_of(pp, printer->previous);
    if (!printer->is_in_line) {
        if (name->kind == TOKEN_HASH && !is_assembly(pp))
            buffer_byte(printer->text, ' '); // so that it is no directive when read again
    } else if (token.name_and_flags & TOKEN_SPACING ||
               ((printer->previous.position + previous->length != token.position ||
                 (previous->kind == TOKEN_DOT && name->kind == TOKEN_NUMBER)) &&
                tokens_would_join(previous, name)) ||
               (previous->kind >= TOKEN_IDENTIFIER && name->kind >= TOKEN_IDENTIFIER)) {
        buffer_byte(printer->text, ' ');
    }
    if (name->kind == TOKEN_OTHER || (name->kind == TOKEN_STRING && name->text[0] != '"'))
        write_lines(printer, name_str(name));
    else
        buffer_str(printer->text, name_str(name));
    printer->previous = token;
    printer->is_in_line = true;
}

void print_directive(Preprocessor *pp, Position at, Directive directive, const TokenList *tokens) {
    if (!prints_text(pp))
        return;
    Printer *printer = pp->printer;
    move_to(printer, sources_place(pp->sources, at));
    buffer_format(printer->text, "#%s", directive_name(directive));
    printer->is_in_line = true;
    for (uint32_t i = 0; i < tokens->count; i++)
        write_token(pp, i ? tokens->items[i] : with_spacing(tokens->items[i], TOKEN_AFTER_SPACE));
    end_line(printer);
}

void print_include(Preprocessor *pp, Token word, HeaderName name, Str rest) {
    Printer *printer = pp->printer;
    if (!prints_text(pp) || !printer->options.shows_includes)
        return;
    move_to(printer, sources_place(pp->sources, word.position));
    buffer_format(printer->text, name.is_angled ? "#%s <%s>" : "#%s \"%s\"",
                  name_of(pp, word)->text, name.text);
    if (pp->keeps_comments)
        write_lines(printer, rest);
    printer->is_in_line = true;
    end_line(printer);
}

// Begins a #define or an #undef. As in gcc, the name is in ASCII.
static void write_macro_name(Buffer *text, Directive directive, const char *name) {
    buffer_format(text, "#%s ", directive_name(directive));
    for (uint32_t code; *name;) {
        size_t length = utf8_decode(name, &code);
        if (length > 1)
            buffer_format(text, "\\U%08x", code);
        else
            buffer_byte(text, *name);
        name += MAX(length, 1);
    }
}

static void write_body_item(Preprocessor *pp, Buffer *text, const Macro *macro, Token item) {
    static const char *const operators[] = {"", "", "", "#", "##", "__VA_OPT__(", "#__VA_OPT__(",
                                            ")"};
    BodyOperation operation = body_operation(item);
    if (item.name_and_flags & TOKEN_AFTER_SPACE || operation == BODY_PASTE)
        buffer_byte(text, ' ');
    buffer_text(text, operators[operation]);
    if (operation < BODY_PASTE && pp->printer)
        write_lines(pp->printer, written_spelling(pp, macro, item));
    else if (operation < BODY_PASTE)
        buffer_str(text, written_spelling(pp, macro, item));
}

// Writes all that follows the name in a definition.
static void spell_macro(Preprocessor *pp, Buffer *text, Macro *macro) {
    if (!macro->body)
        define_parse(pp, macro);
    buffer_text(text, macro->kind == MACRO_FUNCTION ? "(" : "");
    for (uint32_t i = 0; i < macro->parameter_count; i++) {
        Token parameter = macro->body[macro->body_count + i];
        buffer_text(text, i ? "," : "");
        if (name_of(pp, parameter) != pp->va_args)
            buffer_str(text, written_spelling(pp, macro, parameter));
    }
    buffer_text(text, macro->is_variadic ? "...) " : macro->kind == MACRO_FUNCTION ? ") " : " ");
    for (uint32_t i = 0; i < macro->body_count; i++)
        write_body_item(pp, text, macro, macro->body[i]);
}

static void write_definition(Preprocessor *pp, Macro *macro) {
    write_macro_name(pp->printer->text, DIRECTIVE_DEFINE, macro->origin.name);
    spell_macro(pp, pp->printer->text, macro);
    buffer_byte(pp->printer->text, '\n');
}

typedef struct MacroChange {
    Token name;
    Macro *macro; // NULL for #undef
} MacroChange;

void pp_for_each_macro_change(Preprocessor *pp, MacroVisitor *visit, void *argument) {
    Buffer text = {.arena = &pp->arena};
    for (uint32_t i = 0; i < pp->macro_changes.count; i++, text.length = 0) {
        MacroChange change = pp->macro_changes.items[i];
        buffer_str(&text, name_str(name_of(pp, change.name)));
        if (change.macro)
            spell_macro(pp, &text, change.macro);
        visit(argument, change.name.position, change.macro != NULL, buffer_contents(&text));
    }
}

// Writes the line that gives `name` the meaning `macro`, which is NULL for none.
static void write_meaning(Preprocessor *pp, const Name *name, Macro *macro) {
    Printer *printer = pp->printer;
    end_line(printer);
    if (macro && printer->options.macros != MACROS_NAMED) {
        write_definition(pp, macro);
    } else {
        write_macro_name(printer->text, macro ? DIRECTIVE_DEFINE : DIRECTIVE_UNDEF, name->text);
        buffer_byte(printer->text, '\n');
    }
    printer->place.line += printer->place.line != 0 || printer->options.macros == MACROS_USED;
}

void print_macro_use(Preprocessor *pp, Token token) {
    Printer *printer = pp->printer;
    Name *name = name_of(pp, token);
    if (!prints_text(pp) || printer->options.macros != MACROS_USED ||
        (name->macro && name->macro->kind > MACRO_FUNCTION))
        return;
    MapEntry *entry = map_entry(&printer->shown_meanings, name_str(name));
    void *meaning = name->macro ? (void *)name->macro : name;
    if (entry->value != meaning)
        PUSH(&pp->arena, &printer->uses,
             (MacroUse){name, name->macro,
                        pp->lexer.in_directive ? NO_POSITION : pp->outermost_call});
    entry->value = meaning;
}

// Shows the waiting uses but for those of `call`, which begins the next line. As in gcc,
// definitions come first, and the latest first.
static void write_uses(Preprocessor *pp, Position call) {
    Printer *printer = pp->printer;
    MacroUse *uses = printer->uses.items;
    uint32_t count = printer->uses.count;
    while (count && call && uses[count - 1].call == call)
        count--;
    if (count == 0)
        return;
    for (int wants_defined = 1; wants_defined >= 0; wants_defined--)
        for (uint32_t i = count; i-- > 0;)
            if ((uses[i].macro != NULL) == wants_defined)
                write_meaning(pp, uses[i].name, uses[i].macro);
    printer->uses.count -= count;
    memmove(uses, uses + count, printer->uses.count * sizeof *uses);
}

void report_macro_change(Preprocessor *pp, Token name) {
    Printer *printer = pp->printer;
    if (!printer)
        PUSH(&pp->arena, &pp->macro_changes, (MacroChange){name, name_of(pp, name)->macro});
    if (!printer || !prints_text(pp) || printer->options.macros == MACROS_HIDDEN)
        return;
    if (printer->options.macros == MACROS_USED) {
        write_uses(pp, NO_POSITION);
        return;
    }
    move_to(printer, sources_place(pp->sources, name.position));
    write_meaning(pp, name_of(pp, name), name_of(pp, name)->macro);
}

static int compare_definitions(const void *a, const void *b) {
    Position first = (*(Macro *const *)a)->origin.body;
    Position second = (*(Macro *const *)b)->origin.body;
    return (first > second) - (first < second);
}

static void write_all_definitions(Preprocessor *pp) {
    Macro **macros = arena_allocate(&pp->arena, pp->names.count * sizeof(Macro *));
    size_t count = 0;
    for (size_t i = 0; i <= pp->names.mask; i++) {
        uint32_t offset = pp->names.slots[i].offset;
        Macro *macro = offset ? name_of(pp, (Token){0, offset})->macro : NULL;
        if (macro && macro->kind <= MACRO_FUNCTION)
            macros[count++] = macro;
    }
    qsort(macros, count, sizeof(Macro *), compare_definitions);
    for (size_t i = 0; i < count; i++)
        write_definition(pp, macros[i]);
}

// All of an expansion goes on the line of its call. Assembly, and text without markers, keep each
// logical line whole; otherwise a token after a splice, comment or call moves to its own line.
static void print_token(Preprocessor *pp, Token token) {
    Printer *printer = pp->printer;
    bool starts_line = token.name_and_flags & TOKEN_STARTS_LINE || !printer->is_in_line;
    bool may_move = token.name_and_flags & TOKEN_AFTER_SPACE && !printer->options.no_line_markers &&
                    !is_assembly(pp);
    Position at = pp->contexts.count ? pp->outermost_call : token.position;
    if (starts_line || (may_move && at - printer->previous.position >
                                        name_of(pp, printer->previous)->length + 1)) {
        Place place = sources_place(pp->sources, at);
        if (starts_line && printer->uses.count)
            write_uses(pp, sources_outermost(pp->sources, at));
        if (starts_line || place.line > printer->place.line) {
            move_to(printer, place);
            if (token.name_and_flags & TOKEN_AFTER_SPACE)
                buffer_fill(printer->text, ' ', MAX(place.column, starts_line ? 1 : 2) - 1);
        }
    }
    write_token(pp, token);
}

void pp_print(Preprocessor *pp, PrintOptions options, Buffer *text) {
    Printer *printer = pp->printer = NEW(&pp->arena, Printer);
    options.directives_only &= pp->options->language < PP_PREPROCESSED;
    if (options.directives_only && options.macros != MACROS_ALONE)
        options.macros = MACROS_IN_PLACE;
    *printer = (Printer){.options = options,
                         .builtin_folder = pp->options->builtin_folder,
                         .arena = &pp->arena,
                         .text = text,
                         .previous = {0, pp->end_name},
                         .shown_meanings = {.arena = &pp->arena}};
    pp->keeps_comments = options.comments != COMMENTS_DROPPED && prints_text(pp);
    pp->keeps_macro_comments = pp->keeps_comments && options.comments == COMMENTS_KEPT_IN_MACROS;
    pp->tracks_uses = options.macros == MACROS_USED;
    Token (*next)(Preprocessor *) = options.directives_only ? next_unexpanded : next_expanded;
    if (prints_text(pp))
        write_marker(printer, (Place){.path = pp->main_file->path}, MARKER_PLAIN);
    while (advance_file(pp)) {
        if (!prints_text(pp))
            discard_file(pp);
        for (Token token = next(pp); !is_end(pp, token); token = next(pp))
            print_token(pp, token);
    }
    end_line(printer);
    write_uses(pp, NO_POSITION);
    if (options.macros == MACROS_ALONE)
        write_all_definitions(pp);
}
