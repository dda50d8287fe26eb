// #include: reading a header's name, readying a file's text, and entering and leaving files.
#include "base/charset.h"
#include "base/saved_text.h"
#include "base/utf8.h"
#include "pp/state.h"

enum { MOST_INCLUSIONS = 1000000 };

static COLD Str converted_to_utf8(Preprocessor *pp, const char *path, Str text) {
    const char *charset = pp->dialect->input_charset;
    Buffer converted = {.arena = &pp->arena};
    size_t done = charset_convert(&converted, text, charset, "UTF-8");
    if (done != text.length)
        diag_fatal(pp->diag, NO_POSITION, "%s: the byte at offset %zu is not valid in %s", path,
                   done, charset);
    return file_padded(&converted);
}

SourceFile *make_source_file(Preprocessor *pp, const char *path, Str saved) {
    // What -E prints is in UTF-8 already, and so is a file that has its byte order mark.
    if (UNLIKELY(pp->dialect->input_charset) && pp->options->language != PP_PREPROCESSED &&
        without_byte_order_mark(saved).length == saved.length)
        saved = converted_to_utf8(pp, path, saved);
    SourceFile *source = NEW(&pp->arena, SourceFile);
    *source = (SourceFile){.path = path, .saved = saved, .text = translate(pp, saved)};
    if (UNLIKELY(pp->options->reads_scripts) && str_starts_with(source->text, STR("#!"))) {
        size_t length = strcspn(source->text.text, "\n");
        source->text = (Str){source->text.text + length, source->text.length - length};
    }
    return source;
}

bool scan_header_name(Preprocessor *pp, HeaderName *name, Buffer *spelling) {
    skip_space(pp);
    const char *text = pp->lexer.cursor;
    if (*text != '<' && *text != '"')
        return false;
    *name = (HeaderName){.is_angled = *text == '<', .position = position_of(pp, text)};
    size_t plain = strcspn(text + 1, ">\"\\\n");
    buffer_append(spelling, text + 1, plain);
    text += plain;
    while (*(text = skip_splices(text + 1)) != (name->is_angled ? '>' : '"')) {
        if (*text == '\n' || *text == '\0')
            return false;
        buffer_byte(spelling, *text);
    }
    pp->lexer.cursor = text + 1;
    pp->lexer.flags = 0;
    return true;
}

static bool compute_header_name(Preprocessor *pp, HeaderName *name, Buffer *spelling,
                                const char *user) {
    Token token = next_expanded(pp);
    *name = (HeaderName){.is_angled = kind_of(pp, token) == TOKEN_LESS, .position = token.position};
    spelling->length = 0;
    if (is_plain_string(pp, token)) {
        buffer_str(spelling, contents_of(pp, token));
        return true;
    }
    if (!name->is_angled) {
        diag_error(pp->diag, token.position, "%s expects \"FILENAME\" or <FILENAME>", user);
        return false;
    }
    while (kind_of(pp, token = next_expanded(pp)) != TOKEN_GREATER) {
        if (is_end(pp, token)) {
            diag_error(pp->diag, name->position, "missing terminating > character");
            return false;
        }
        if (token.name_and_flags & TOKEN_SPACING && spelling->length)
            buffer_byte(spelling, ' ');
        buffer_str(spelling, name_str(name_of(pp, token)));
    }
    return true;
}

HeaderName read_header_name(Preprocessor *pp, const char *user) {
    HeaderName name;
    Buffer spelling = {.arena = &pp->arena};
    if (!(pp->contexts.count == 0 && scan_header_name(pp, &name, &spelling)) &&
        !compute_header_name(pp, &name, &spelling, user))
        return name;
    if (spelling.length == 0)
        diag_error(pp->diag, name.position, "empty filename in %s", user);
    else
        name.text = buffer_terminate(&spelling);
    return name;
}

void mark_once(Preprocessor *pp, SourceFile *file) {
    if (file->is_once)
        return;
    MapEntry *entry = map_entry(&pp->once_files, file->text);
    file->is_once = true;
    file->next_once = entry->value;
    entry->value = file;
}

// As in gcc, two paths lead to the same file if the time and the contents are the same.
bool was_read_once(Preprocessor *pp, const SourceFile *file) {
    if (file->is_once && file->was_entered)
        return true;
    if (pp->once_files.count == 0)
        return false;
    for (SourceFile *other = map_get(&pp->once_files, file->text); other; other = other->next_once)
        if (other->was_entered && path_modified(other->path) == path_modified(file->path))
            return true;
    return false;
}

void enter_file(Preprocessor *pp, Found found, Position included_at) {
    SourceFile *file = found.file;
    const char *flaw = text_flaw(file->text);
    if (flaw)
        diag_fatal(pp->diag, included_at, "%s: %s", file->path, flaw);
    bool is_system =
        (found.folder && found.folder->is_system) || (pp->inclusions.count && in_system_header(pp));
    PUSH(&pp->arena, &pp->visits,
         (Visit){file->path, pp->inclusions.count, is_system,
                 !file->was_entered && !file->is_builtin});
    Inclusion inclusion = {found, pp->lexer, .outer_conditions = pp->conditions.count,
                           .is_system = is_system};
    Position start = sources_add_file(pp->sources, file->path, file->text, included_at, is_system);
    if (!is_system && !file->was_entered && pp->options->language == PP_C &&
        diag_wants(pp->diag, WARNING_TRIGRAPHS))
        warn_of_trigraphs(pp, file, start);
    file->was_entered = true;
    inclusion.start = start;
    PUSH(&pp->arena, &pp->inclusions, inclusion);
    pp->lexer = lexer_for(file->text, start, false);
    print_marker(pp, start, included_at ? MARKER_ENTER : MARKER_PLAIN);
    skip_space(pp);
    LAST(&pp->inclusions).first_token = pp->lexer.cursor;
}

void leave_file(Preprocessor *pp) {
    close_conditionals(pp);
    pp->lexer = pp->inclusions.items[--pp->inclusions.count].includer;
    if (pp->inclusions.count)
        print_marker(pp, position_of(pp, MIN(pp->lexer.cursor + 1, pp->lexer.end)), MARKER_LEAVE);
}

void include_file(Preprocessor *pp, Found found, HeaderName name) {
    unsigned limit =
        pp->options->max_include_depth ? pp->options->max_include_depth : DEFAULT_INCLUDE_DEPTH;
    if (UNLIKELY(pp->recording) && found.file) {
        Search *search = &pp->recording->searches.items[found.search - 1];
        search->is_inclusion = true;
        search->was_read_once = was_read_once(pp, found.file);
    }
    if (UNLIKELY(pp->watcher))
        watch_header(pp, found, name);
    if (!found.file && pp->options->missing_headers_are_generated)
        PUSH(
            &pp->arena, &pp->visits,
            (Visit){name.text, pp->inclusions.count, name.is_angled || in_system_header(pp), true});
    else if (!found.file)
        report_missing_header(pp, name);
    else if ((found.file->guard && is_defined(found.file->guard)) || was_read_once(pp, found.file))
        return;
    else if (pp->inclusions.count >= limit)
        diag_fatal(pp->diag, name.position,
                   "#include nested depth %u exceeds maximum of %u (use -fmax-include-depth=DEPTH "
                   "to increase the maximum)",
                   pp->inclusions.count, limit);
    else if (pp->visits.count >= MOST_INCLUSIONS)
        diag_fatal(pp->diag, name.position, "files are included more than %d times",
                   MOST_INCLUSIONS);
    else
        enter_file(pp, found, sources_outermost(pp->sources, name.position));
}

void run_include(Preprocessor *pp, Token word) {
    Directive directive = directive_of(pp, word);
    HeaderName name = read_header_name(pp, "#include");
    if (!name.text)
        return;
    const char *rest = pp->lexer.cursor;
    expect_line_end(pp, directive);
    end_directive(pp);
    if (pp->printer)
        print_include(pp, word, name, (Str){rest, (size_t)(pp->lexer.cursor - rest)});
    if (directive == DIRECTIVE_INCLUDE_NEXT && pp->inclusions.count == 1)
        diag_warning(pp->diag, WARNING_ALWAYS, word.position,
                     "#include_next in primary source file");
    if (UNLIKELY(pp->opening_is_read)) {
        pp->opening_is_read = false;
        if (pp->opening_start)
            sources_move_inclusion(pp->sources, pp->opening_start, name.position);
        return;
    }
    Found found = search_inclusion(pp, name, directive == DIRECTIVE_INCLUDE_NEXT);
    if (directive == DIRECTIVE_IMPORT && found.file)
        mark_once(pp, found.file);
    include_file(pp, found, name);
}
