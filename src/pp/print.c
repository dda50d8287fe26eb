// The text of -E: tokens on the lines that they came from, line markers, and macro definitions.
#include "pp/state.h"

#include <stdlib.h>

// A longer gap is bridged by a line marker.
enum { MOST_BLANK_LINES = 7 };

struct Printer {
    PrintOptions options;
    Buffer *text;
    Place place;     // of the line that is being written
    bool is_in_line; // something has been written on it
    Token previous;
};

static bool prints_text(const Preprocessor *pp) {
    return pp->printer && pp->printer->options.content <= PRINT_TEXT_AND_MACROS;
}

static void end_line(Printer *printer) {
    if (printer->is_in_line) {
        buffer_byte(printer->text, '\n');
        printer->place.line++;
    }
    printer->is_in_line = false;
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
    append_quoted(printer->text, place.path);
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

static void write_token(Preprocessor *pp, Token token) {
    Printer *printer = pp->printer;
    const Name *name = name_of(pp, token);
    const Name *previous = name_of(pp, printer->previous);
    if (!printer->is_in_line) {
        if (name->kind == TOKEN_HASH && !is_assembly(pp))
            buffer_byte(printer->text, ' '); // so that it is no directive when read again
    } else if (token.name_and_flags & TOKEN_SPACING ||
               (printer->previous.position + previous->length != token.position &&
                tokens_would_join(previous, name)) ||
               (previous->kind >= TOKEN_IDENTIFIER && name->kind >= TOKEN_IDENTIFIER)) {
        buffer_byte(printer->text, ' ');
    }
    buffer_str(printer->text, name_str(name));
    if (name->kind == TOKEN_OTHER || (name->kind == TOKEN_STRING && name->text[0] != '"'))
        for (uint32_t i = 0; i < name->length; i++)
            printer->place.line += name->text[i] == '\n';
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

static void write_body_item(Preprocessor *pp, const Macro *macro, Token item) {
    static const char *const operators[] = {"", "", "", "#", "##", "__VA_OPT__(", "#__VA_OPT__(",
                                            ")"};
    Buffer *text = pp->printer->text;
    BodyOperation operation = body_operation(item);
    if (item.name_and_flags & TOKEN_AFTER_SPACE || operation == BODY_PASTE)
        buffer_byte(text, ' ');
    buffer_text(text, operators[operation]);
    if (operation >= BODY_PASTE)
        return;
    if (operation != BODY_TOKEN)
        item = macro->body[macro->body_count + (item.name_and_flags >> BODY_PARAMETER_SHIFT)];
    buffer_str(text, name_str(name_of(pp, item)));
}

static void write_definition(Preprocessor *pp, Macro *macro) {
    Buffer *text = pp->printer->text;
    if (!macro->body)
        define_parse(pp, macro);
    buffer_format(text, "#define %s%s", macro->origin.name,
                  macro->kind == MACRO_FUNCTION ? "(" : "");
    for (uint32_t i = 0; i < macro->parameter_count; i++) {
        const Name *name = name_of(pp, macro->body[macro->body_count + i]);
        buffer_format(text, "%s%s", i ? "," : "", name == pp->va_args ? "" : name->text);
    }
    buffer_text(text, macro->is_variadic ? "...) " : macro->kind == MACRO_FUNCTION ? ") " : " ");
    for (uint32_t i = 0; i < macro->body_count; i++)
        write_body_item(pp, macro, macro->body[i]);
    buffer_byte(text, '\n');
}

void print_macro_change(Preprocessor *pp, Token name) {
    Printer *printer = pp->printer;
    if (printer->options.content != PRINT_TEXT_AND_MACROS)
        return;
    move_to(printer, sources_place(pp->sources, name.position));
    if (name_of(pp, name)->macro)
        write_definition(pp, name_of(pp, name)->macro);
    else
        buffer_format(printer->text, "#undef %s\n", name_of(pp, name)->text);
    printer->place.line += printer->place.line != 0;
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
    *printer = (Printer){.options = options, .text = text, .previous = {0, pp->end_name}};
    pp->keeps_comments = options.keeps_comments && prints_text(pp);
    if (prints_text(pp))
        write_marker(printer, (Place){.path = pp->main_file->path}, MARKER_PLAIN);
    while (advance_file(pp)) {
        if (!prints_text(pp))
            discard_file(pp);
        for (Token token = next_expanded(pp); !is_end(pp, token); token = next_expanded(pp))
            print_token(pp, token);
    }
    end_line(printer);
    if (options.content == PRINT_MACROS)
        write_all_definitions(pp);
}
