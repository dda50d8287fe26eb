// Setting the preprocessor up, and the order of its inputs: the predefined macros, -D and -U, the
// files of -imacros, <stdc-predef.h>, the files of -include, and the main file.
#include "base/stopwatch.h"
#include "machine/macros.h"
#include "pp/state.h"

#include <errno.h>

void pp_for_each_name(Preprocessor *pp, void (*visit)(void *argument, const Name *name),
                      void *argument) {
    for (size_t i = 0; i <= pp->names.mask; i++) {
        if (pp->names.slots[i].offset)
            visit(argument, (const Name *)(pp->names.base + pp->names.slots[i].offset));
    }
}

Name *pp_intern(Preprocessor *pp, Str spelling) {
    // The name gets the kind that a token of this spelling would, since one may come later.
    char first = spelling.length ? spelling.text[0] : '_';
    char last = spelling.length ? spelling.text[spelling.length - 1] : '_';
    TokenKind kind = TOKEN_IDENTIFIER;
    if (last == '"' || last == '\'')
        kind = last == '"' ? TOKEN_STRING : TOKEN_CHARACTER;
    else if (first == '.' || (first >= '0' && first <= '9'))
        kind = TOKEN_NUMBER;
    return name_of(pp, (Token){0, names_intern_unpadded(&pp->names, spelling, kind)});
}

static void create_names(Preprocessor *pp) {
    Names *names = &pp->names;
    names_create(names, pp->arena.heap, pp->dialect, pp->main_file->text.length);
    pp->end_name = names_add_unlisted(names, STR(""), TOKEN_END);
    pp->refill_name = names_add_unlisted(names, STR(""), TOKEN_REFILL);
    pp->pragma_name = names_add_unlisted(names, STR("#pragma"), TOKEN_PRAGMA);
    pp->pragma_end_name = names_add_unlisted(names, STR(""), TOKEN_PRAGMA_END);
    for (const char *mark = "()[]{},;?~=!*^&|+-><:.%#"; *mark; mark++)
        pp->single_punctuators[(uint8_t)*mark] =
            names_intern_unpadded(names, (Str){mark, 1}, TOKEN_OTHER);
    pp->defined = pp_intern(pp, STR("defined"));
    pp->va_args = pp_intern(pp, STR("__VA_ARGS__"));
    pp->va_opt = pp_intern(pp, STR("__VA_OPT__"));
    name_directives(pp);
}

Preprocessor *pp_create(Heap *heap, Sources *sources, Diagnostics *diag, const PpOptions *options,
                        const char *path, Str text) {
    Preprocessor *pp = heap_take(heap, sizeof *pp, 64);
    pp->arena.heap = heap;
    pp->sources = sources;
    pp->diag = diag;
    pp->options = options;
    pp->dialect = options->dialect;
    pp->features = pp->dialect->features;
    pp->is_pedantic = diag_wants(diag, WARNING_PEDANTIC);
    pp->has_dollars = !options->no_dollars && !is_assembly(pp);
    pp->spelling = pp->text = pp->path = (Buffer){.arena = &pp->arena};
    pp->paths = pp->subfolders = pp->once_files = pp->predicates = (Map){.arena = &pp->arena};
    File file;
    if (text.text)
        file = file_from_text(heap, text);
    else if (!file_read(heap, path, &file))
        diag_fatal(diag, NO_POSITION, "%s: %s", path, strerror(errno));
    pp->main_file = make_source_file(pp, strcmp(path, "-") == 0 ? "<stdin>" : path, file.contents);
    create_names(pp);
    return pp;
}

size_t pp_source_size(const Preprocessor *pp) {
    return pp->main_file->text.length;
}

Lexer lexer_for_copy(Preprocessor *pp, const char *name, Str text, bool is_system) {
    char *copy = arena_zeroed(&pp->arena, text.length + FILE_PADDING);
    if (text.length)
        memcpy(copy, text.text, text.length);
    text.text = copy;
    return lexer_for(text, sources_add_text(pp->sources, name, text, is_system), true);
}

static void define_predefined_macros(Preprocessor *pp) {
    const PpOptions *options = pp->options;
    Buffer text = {.arena = &pp->arena};
    list_predefined_macros(
        pp->dialect,
        (MacroChoices){is_assembly(pp), options->no_system_macros, options->is_small_pic}, &text);
    Str lines = file_padded(&text);
    pp->lexer = lexer_for(lines, sources_add_text(pp->sources, "<built-in>", lines, true), true);
    print_marker(pp, position_of(pp, lines.text), MARKER_PLAIN);
    define_trusted_lines(pp);
}

static void apply_macro_option(Preprocessor *pp, MacroOption option) {
    size_t length = strcspn(option.text, "\n");
    char *equals = memchr(option.text, '=', length);
    pp->text.length = 0;
    buffer_append(&pp->text, option.text, length);
    if (!option.undefines && equals)
        pp->text.bytes[equals - option.text] = ' ';
    else if (!option.undefines)
        buffer_text(&pp->text, " 1");
    pp->lexer = lexer_for_copy(pp, COMMAND_LINE, buffer_contents(&pp->text), false);
    (option.undefines ? run_undef : run_define)(pp);
}

void discard_file(Preprocessor *pp) {
    uint32_t depth = pp->inclusions.count;
    for (const Token *limit = pp->batch + BATCH_TOKENS;;) {
        if (expand_run(pp, pp->batch, limit) == limit)
            continue;
        if (pp->inclusions.count == depth)
            return;
        leave_file(pp);
    }
}

static Found include_from_command_line(Preprocessor *pp, const char *path) {
    HeaderName name = {path, false, position_of(pp, pp->lexer.cursor)};
    Found found = search_inclusion(pp, name, false);
    include_file(pp, found, name);
    return found;
}

// The command line is an inclusion with no file and no text, below those that it asks for.
static void read_command_line(Preprocessor *pp) {
    const PpOptions *options = pp->options;
    PUSH(&pp->arena, &pp->inclusions, (Inclusion){0});
    for (uint32_t i = 0; i < options->macros.count; i++)
        apply_macro_option(pp, options->macros.items[i]);
    for (uint32_t i = 0; i < options->assertions.count; i++)
        apply_assertion_option(pp, options->assertions.items[i]);
    pp->lexer = lexer_for_copy(pp, COMMAND_LINE, STR(""), false);
    pp->lexer.in_directive = false;
    Position here = position_of(pp, pp->lexer.cursor);
    print_marker(pp, here, MARKER_PLAIN);
    for (uint32_t i = 0; i < options->macro_files.count; i++) {
        include_from_command_line(pp, options->macro_files.items[i]);
        if (pp->inclusions.count > 1) {
            discard_file(pp);
            leave_file(pp);
        }
    }
    HeaderName name = {"stdc-predef.h", true, here};
    Found found = options->no_stdc_predef ? (Found){0} : search_header(pp, name, false);
    if (found.file)
        include_file(pp, found, name);
}

bool advance_file(Preprocessor *pp) {
    const StringList *forced = &pp->options->forced_includes;
    if (pp->inclusions.count > 1) {
        leave_file(pp);
    } else if (pp->main_file->was_entered) {
        close_conditionals(pp);
        report_unused_macros(pp);
        return false;
    } else if (pp->options->language == PP_PREPROCESSED) {
        enter_file(pp, (Found){.file = pp->main_file}, NO_POSITION);
    } else if (pp->options->language == PP_UNEXPANDED) {
        build_search_chains(pp, &pp->arena);
        define_dynamic_macros(pp);
        enter_file(pp, (Found){.file = pp->main_file}, NO_POSITION);
    } else if (pp->inclusions.count == 0) {
        build_search_chains(pp, &pp->arena);
        define_dynamic_macros(pp);
        define_predefined_macros(pp);
        read_command_line(pp);
    } else if (pp->forced_includes_done < forced->count) {
        Found found = include_from_command_line(pp, forced->items[pp->forced_includes_done++]);
        if (pp->recording)
            record_opening(pp, found);
    } else if (pp->recording) {
        return include_recorded_header(pp);
    } else {
        pp->inclusions.count = 0;
        enter_file(pp, (Found){.file = pp->main_file}, NO_POSITION);
    }
    return true;
}

const Token *pp_next_batch(Preprocessor *pp) {
    Activity outer = activity_enter(ACTIVITY_PREPROCESSING);
    if (pp->inclusions.count == 0)
        advance_file(pp);
    const Token *limit = pp->batch + BATCH_TOKENS;
    Token *out = pp->batch;
    do
        out = expand_run(pp, out, limit);
    while (out < limit && advance_file(pp));
    *out =
        (Token){position_of(pp, pp->lexer.cursor), out == limit ? pp->refill_name : pp->end_name};
    activity_enter(outer);
    return pp->batch;
}
