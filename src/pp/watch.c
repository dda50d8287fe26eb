// Telling a watcher what the preprocessor does. Replacements are reported on the path that tracks
// uses of macros, so a compile that nobody watches makes no further test for them.
#include "pp/watch.h"
#include "pp/state.h"

enum { LONGEST_TEXT = 600 };

void pp_watch(Preprocessor *pp, PpWatcher *watcher) {
    pp->watcher = watcher;
    pp->tracks_uses = true;
}

void watch_header(Preprocessor *pp, Found found, HeaderName name) {
    WatchedHeader header = {name.text, name.is_angled, name.position, pp->inclusions.count - 1,
                            .outcome = HEADER_MISSING};
    for (const Folder *folder = pp->first_searched;
         name.text[0] != '/' && folder && folder != found.folder; folder = folder->next)
        PUSH(&pp->arena, &header.misses,
             arena_format(&pp->arena, "%.*s%s", STR_ARGS(folder->prefix), name.text));
    if (found.file) {
        const Name *guard = found.file->guard;
        header.path = found.file->path;
        header.guard = guard && is_defined(guard) ? guard->text : NULL;
        header.outcome = header.guard                    ? HEADER_GUARDED
                         : was_read_once(pp, found.file) ? HEADER_READ_ONCE
                                                         : HEADER_READ;
    }
    pp->watcher->see_header(pp->watcher, &header);
}

static void append_tokens(Preprocessor *pp, Buffer *text, const Token *tokens, uint32_t start,
                          uint32_t end) {
    for (uint32_t i = start; i < end; i++) {
        const Name *name = name_of(pp, tokens[i]);
        if (text->length + name->length > LONGEST_TEXT) {
            buffer_text(text, " …");
            return;
        }
        if (i != start && (tokens[i].name_and_flags & TOKEN_SPACING ||
                           tokens_would_join(name_of(pp, tokens[i - 1]), name)))
            buffer_byte(text, ' ');
        buffer_str(text, name_str(name));
    }
}

static Str spell_call(Preprocessor *pp, const MacroCall *call) {
    Buffer text = {.arena = &pp->arena};
    buffer_str(&text, name_str(name_of(pp, call->name)));
    if (!call->raw)
        return buffer_contents(&text);
    for (uint32_t i = call->first_argument; i < pp->arguments.count && text.length <= LONGEST_TEXT;
         i++) {
        const MacroArgument *argument = &pp->arguments.items[i];
        buffer_text(&text, i == call->first_argument ? "(" : ", ");
        append_tokens(pp, &text, call->raw->items, argument->start, argument->end);
    }
    buffer_byte(&text, ')');
    return buffer_contents(&text);
}

void track_replacement(Preprocessor *pp, const MacroCall *call, const Token *result,
                       uint32_t count) {
    const Macro *macro = call->macro;
    bool is_written = macro->kind <= MACRO_FUNCTION;
    if (is_written)
        track_use(pp, call->name);
    if (!pp->watcher || pp->watcher->replacements_left == 0 || in_system_header(pp))
        return;
    pp->watcher->replacements_left--;
    Buffer text = {.arena = &pp->arena};
    append_tokens(pp, &text, result, 0, count);
    WatchedReplacement replacement = {pp->outermost_call,
                                      call->name.position == pp->outermost_call ? REPLACED_IN_TEXT
                                      : pp->nesting ? REPLACED_IN_ARGUMENT
                                                    : REPLACED_IN_RESULT,
                                      .call = spell_call(pp, call),
                                      .result = buffer_contents(&text)};
    if (is_written) {
        replacement.definition = str_from(arena_format(
            &pp->arena, "%s%.*s%s", macro->origin.name, (int)MIN(macro->origin.size, LONGEST_TEXT),
            macro->text, macro->origin.size > LONGEST_TEXT ? " …" : ""));
        replacement.defined_at = macro->origin.body;
    }
    pp->watcher->see_replacement(pp->watcher, &replacement);
}

void track_short_replacement(Preprocessor *pp, Token name, Token result) {
    track_replacement(pp, &(MacroCall){.macro = name_of(pp, name)->macro, .name = name}, &result,
                      1);
}
