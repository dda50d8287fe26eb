// The assembler's main loop: labels, and the dispatch of each statement on its first word.
#include "as/assembler.h"

#include "base/file.h"
#include "base/saved_text.h"

#include <errno.h>
#include <stdlib.h>

enum { MAX_INPUT_DEPTH = 1000 };

static Word *enter_word(Assembler *assembler, const char *name) {
    return map_entry(&assembler->words, str_from(name))->value = NEW(assembler->arena, Word);
}

static void finish(Assembler *assembler) {
    for (uint32_t i = 0; i < assembler->numeric_list.count; i++)
        if (assembler->numeric_list.items[i]->forward)
            diag_error(assembler->diag, assembler->numeric_list.items[i]->first_use,
                       "no such numeric label comes after this");
    if (assembler->conditionals.count != 0)
        diag_error(assembler->diag, LAST(&assembler->conditionals).position, "missing '.endif'");
    if (assembler->frame_section)
        diag_error(assembler->diag, assembler->frame_position, "missing '.cfi_endproc'");
    if (assembler->stream->target->finish)
        assembler->stream->target->finish(assembler);
    as_join_subsections(assembler);
    as_finish_symbols(assembler);
    as_end_description(assembler);
}

static Assembler *assembler_of(Stream *stream) {
    static const Directive *const tables[] = {
        as_control_directives, as_data_directives,   as_debug_directives,  as_macro_directives,
        as_section_directives, as_symbol_directives, as_padding_directives};
    if (stream->assembler)
        return stream->assembler;
    Arena *arena = stream->object->arena;
    Assembler *assembler = stream->assembler = NEW(arena, Assembler);
    *assembler =
        (Assembler){.enders = CHAR_END | (stream->target->has_slash_comments ? 0 : CHAR_HASH),
                    .stream = stream,
                    .object = stream->object,
                    .arena = arena,
                    .expansions.heap = arena->heap,
                    .diag = stream->object->diag,
                    .words.arena = arena,
                    .deferred.arena = arena,
                    .numeric_labels.arena = arena,
                    .string.arena = arena,
                    .lowered.arena = arena,
                    .last_row.flags = LINE_IS_STATEMENT};
    stream->before_finish = finish;
    stream->target->start(assembler);
    map_reserve(&assembler->words, 256);
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        for (const Directive *directive = tables[i]; directive->name; directive++)
            *enter_word(assembler, directive->name) =
                (Word){.directive = directive,
                       .adds_data =
                           tables[i] == as_data_directives && stream->object->target->data_symbol};
    for (const Synonym *synonym = stream->target->synonyms; synonym && synonym->name; synonym++) {
        const Word *meaning = as_find_word(assembler, str_from(synonym->meaning));
        *enter_word(assembler, synonym->name) = *meaning;
    }
    for (int kind = 0; kind < CFI_KIND_COUNT; kind++)
        enter_word(assembler, cfi_syntax[kind].directive)->cfi = kind + 1;
    return assembler;
}

Str as_lowered(Assembler *assembler, Str word) {
    Buffer *lowered = &assembler->lowered;
    lowered->length = 0;
    for (size_t i = 0; i < word.length; i++)
        buffer_byte(lowered,
                    word.text[i] | (word.text[i] >= 'A' && word.text[i] <= 'Z' ? 0x20 : 0));
    return buffer_contents(lowered);
}

Word *as_find_word(Assembler *assembler, Str word) {
    Word *found = map_get(&assembler->words, word);
    if (LIKELY(found))
        return found;
    Str lowered = as_lowered(assembler, word);
    found = map_get(&assembler->words, lowered);
    if (!found) {
        Str name = as_keep(assembler, lowered);
        found = enter_word(assembler, name.text);
        found->target_word = assembler->stream->target->find_word(assembler, name);
    }
    return found;
}

static void define_label(Assembler *assembler, Str name, bool is_numeric) {
    Object *object = assembler->object;
    ObjSymbol symbol;
    if (is_numeric) {
        char *end;
        NumericLabel *label = as_numeric_label(assembler, strtoull(name.text, &end, 10));
        if (end != name.text + name.length)
            as_reject(assembler, "a name cannot start with a digit");
        symbol = label->forward ? label->forward : object_label(object);
        *label = (NumericLabel){.backward = symbol};
    } else {
        symbol = object_mention(object, name);
        if (object_record(object, symbol)->section != OBJ_UNDEFINED)
            as_reject(assembler, "symbol '%.*s' is already defined", STR_ARGS(name));
    }
    object_define(object, assembler->stream->section, symbol);
}

// Obeys `# LINE "FILE"` at the start of a line, as the preprocessor leaves it.
static void read_line_marker(Assembler *assembler) {
    const char *start = assembler->at;
    const Input *input = assembler->input;
    if (!input->is_file || (start > input->text.text && start[-1] != '\n') || start[1] != ' ' ||
        !char_is(start[2], CHAR_DIGIT))
        return;
    char *after;
    uint32_t line = (uint32_t)strtoul(start + 2, &after, 10);
    const char *end = strchrnul(after, '\n');
    if (after[0] != ' ' || after[1] != '"' || !*end || !memchr(after + 2, '"', end - after - 2))
        return;
    assembler->at = after;
    Str path = as_keep(assembler, as_string(assembler));
    assembler->at = end;
    if (path.length != 0)
        sources_renumber(assembler->sources, as_position(assembler) + 1,
                         (Place){.path = path.text, .line = line}, NO_POSITION);
}

// Two loads that may overlap cover the word, and the length goes in a byte that they share.
static ALWAYS_INLINE const Word *find_recent_word(Assembler *assembler, Str name) {
    const char *text = name.text, *end = text + name.length;
    uint64_t low = 0, high = 0;
    if (UNLIKELY(name.length < 2 || name.length > 15))
        return as_find_word(assembler, name);
    if (name.length >= 8) {
        memcpy(&low, text, 8);
        memcpy(&high, end - 8, 8);
    } else if (name.length >= 4) {
        memcpy(&low, text, 4);
        memcpy((char *)&high + 4, end - 4, 4);
    } else {
        memcpy(&low, text, 2);
        memcpy((char *)&high + 4, end - 2, 2);
    }
    high = (high & ~(uint64_t)UINT8_MAX) | name.length;
    uint64_t hash = (low * 0x9e3779b97f4a7c15 ^ high) * 0x9e3779b97f4a7c15;
    RecentWord *recent = &assembler->recent_words[hash >> (64 - RECENT_WORD_BITS)];
    if (UNLIKELY(recent->halves[0] != low || recent->halves[1] != high))
        *recent = (RecentWord){{low, high}, as_find_word(assembler, name)};
    return recent->word;
}

// An instruction may need padding after data, so its bytes no longer depend on its text alone.
static NO_INLINE void run_data_in_code(Assembler *assembler, const Directive *directive) {
    assembler->memos = NULL;
    stream_open_data(assembler->stream);
    directive->run(assembler, directive->argument);
    stream_close_data(assembler->stream);
}

static COLD void run_unknown_word(Assembler *assembler, Str name) {
    const AsTarget *target = assembler->stream->target;
    if (!target->read_other_statement || !target->read_other_statement(assembler, name))
        as_reject(assembler, "unknown or unsupported %s '%.*s'",
                  name.text[0] == '.' ? "directive" : "instruction", STR_ARGS(name));
}

static ALWAYS_INLINE void run_word(Assembler *assembler, Str name) {
    const Word *word = find_recent_word(assembler, name);
    if (word->macro)
        as_expand_macro(assembler, word->macro);
    else if (word->target_word)
        as_run_target_word(assembler, word->target_word, name);
    else if (word->adds_data && stream_maps_data(assembler->stream))
        run_data_in_code(assembler, word->directive);
    else if (word->directive)
        word->directive->run(assembler, word->directive->argument);
    else if (word->cfi)
        as_cfi(assembler, word->cfi - 1);
    else
        run_unknown_word(assembler, name);
}

static void run_statement(Assembler *assembler) {
    for (char first; !char_is(first = as_peek(assembler), CHAR_END | CHAR_HASH);) {
        assembler->stream->position = as_position(assembler);
        if (first == '/') {
            assembler->at = strchrnul(assembler->at, '\n');
            return;
        }
        Str name = first == '"'   ? as_name(assembler)
                   : first == '{' ? (Str){assembler->at++, 1}
                                  : as_word(assembler);
        if (name.length == 0)
            as_error(assembler, "unexpected character '%c' at the start of a statement", first);
        char next = as_peek(assembler);
        assembler->at += next == ':' || next == '=';
        if (next == ':') {
            define_label(assembler, name, char_is(first, CHAR_DIGIT));
            continue;
        }
        if (UNLIKELY(next == '='))
            as_assign(assembler, name, as_accept(assembler, '=') ? ASSIGN_DEFERRED : ASSIGN_SET);
        else
            run_word(assembler, name);
        if (!as_at_end(assembler))
            as_error(assembler, "unexpected text at the end of the statement");
        return;
    }
    if (*assembler->at == '#')
        read_line_marker(assembler);
}

bool as_run(Assembler *assembler, Input input) {
    const char *resume = assembler->at;
    input.outer = assembler->input;
    input.depth = input.outer ? input.outer->depth + 1 : 0;
    if (input.depth > MAX_INPUT_DEPTH)
        diag_fatal(assembler->diag, assembler->stream->position,
                   "macros and included files nest more than %d deep", MAX_INPUT_DEPTH);
    assembler->input = &input;
    assembler->at = input.text.text;
    if (setjmp(input.next_statement))
        as_rest(assembler);
    else
        run_statement(assembler);
    while (!assembler->input->is_finished && as_next_statement(assembler))
        run_statement(assembler);
    bool is_whole = !assembler->input->is_finished;
    assembler->input = input.outer;
    assembler->at = resume;
    return is_whole;
}

Str as_read_file(Assembler *assembler, const char **path) {
    const char *name = *path = as_keep(assembler, as_string(assembler)).text;
    const StringList *directories = &assembler->options.include_directories;
    File file;
    for (uint32_t i = 0; !file_read(assembler->arena->heap, *path, &file); i++) {
        if (i == directories->count)
            as_reject(assembler, "cannot read '%s': %s", name, strerror(errno));
        *path = arena_format(assembler->arena, "%s/%s", directories->items[i], name);
    }
    return file.contents;
}

void as_assemble_file(Stream *stream, Sources *sources, const char *path, Str text,
                      const AsOptions *options) {
    Assembler *assembler = assembler_of(stream);
    bool is_first = !assembler->sources;
    assembler->sources = sources;
    assembler->options = options ? *options : (AsOptions){0};
    if (is_first && assembler->options.describes_text)
        as_begin_description(assembler, path);
    stream_section_named(stream, STR(".data"));
    stream_section_named(stream, STR(".bss"));
    for (uint32_t i = 0; is_first && i < assembler->options.definitions.count; i++) {
        Str definition = str_from(assembler->options.definitions.items[i]);
        Position start = sources_add_text(sources, "<command-line>", definition, false);
        as_run(assembler, (Input){.text = definition, .start = start});
    }
    text = checked_text(assembler->arena->heap, path, text);
    as_expect_text(assembler, text.length);
    Position start = sources_add_file(sources, path, text, NO_POSITION, false);
    as_run(assembler, (Input){.text = text, .start = start, .is_file = true});
    if (assembler->options.no_executable_stack || assembler->options.executable_stack)
        stream_section_named(stream, STR(".note.GNU-stack"))->spec.flags =
            assembler->options.executable_stack ? SHF_EXECINSTR : 0;
}

void as_read_aside(Stream *stream, Str text, Position at, void (*read)(Assembler *, void *),
                   void *result) {
    Assembler *assembler = assembler_of(stream);
    ArenaMark mark = arena_mark(&assembler->expansions);
    Position position = stream->position;
    Input input = {.text = arena_str(&assembler->expansions, text), .start = at};
    assembler->input = &input;
    assembler->at = input.text.text;
    stream->position = at;
    if (!setjmp(input.next_statement))
        read(assembler, result);
    stream->position = position;
    assembler->input = NULL;
    arena_rewind(&assembler->expansions, mark);
}

void as_assemble_inline(Stream *stream, Str text, Position at) {
    if (stream->is_text) {
        buffer_format(&stream->text, "\t%.*s\n", STR_ARGS(text));
        // As in GCC, each statement is taken to be one instruction.
        uint64_t statements = 1;
        for (size_t i = 0; i < text.length; i++)
            statements += text.text[i] == '\n' || text.text[i] == ';';
        stream_count_bytes(stream, statements << stream->object->target->instruction_shift);
        return;
    }
    Assembler *assembler = assembler_of(stream);
    ArenaMark mark = arena_mark(&assembler->expansions);
    text = arena_str(&assembler->expansions, text);
    as_run(assembler, (Input){.text = text, .start = at});
    as_align_after_data(assembler);
    arena_rewind(&assembler->expansions, mark);
}
