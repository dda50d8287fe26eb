// The files that were read, as a make rule for -M and as a tree for -H.
#include "base/fail.h"
#include "base/make_name.h"
#include "pp/state.h"

enum { RULE_COLUMNS = 72 };

static StringList list_prerequisites(Preprocessor *pp, bool omits_system_headers) {
    StringList paths = {0};
    Map seen = {.arena = &pp->arena};
    // The main file leads, though the files of -include are read before it.
    for (uint32_t i = 0; i <= pp->visits.count; i++) {
        Visit visit =
            i ? pp->visits.items[i - 1] : (Visit){pp->main_file->path, .is_dependency = true};
        while (visit.path[0] == '.' && visit.path[1] == '/')
            visit.path += 1 + strspn(visit.path + 1, "/");
        if (!visit.is_dependency || (visit.is_system && omits_system_headers))
            continue;
        MapEntry *entry = map_entry(&seen, str_from(visit.path));
        if (!entry->value)
            PUSH(&pp->arena, &paths, visit.path);
        entry->value = pp;
    }
    return paths;
}

static void append_word(Buffer *text, const char *word, size_t *column) {
    if (*column && *column + strlen(word) > RULE_COLUMNS) {
        buffer_text(text, " \\\n ");
        *column = 1;
    } else if (*column) {
        buffer_byte(text, ' ');
        ++*column;
    }
    buffer_text(text, word);
    *column += strlen(word);
}

void pp_print_dependencies(Preprocessor *pp, const DependencyOptions *options, Buffer *text) {
    StringList paths = list_prerequisites(pp, options->omits_system_headers);
    size_t column = 0;
    for (uint32_t i = 0; i < options->targets.count; i++)
        append_word(text, options->targets.items[i], &column);
    buffer_byte(text, ':');
    column++;
    uint32_t first = strcmp(pp->main_file->path, "<stdin>") == 0;
    const char *leader = leading_prerequisite(&pp->arena, paths.items + first,
                                              paths.count - MIN(first, paths.count));
    if (leader)
        append_word(text, leader, &column);
    for (uint32_t i = first; i < paths.count; i++)
        append_word(text, quote_prerequisite(&pp->arena, paths.items[i]), &column);
    buffer_byte(text, '\n');
    for (uint32_t i = 1; options->adds_phony_targets && i < paths.count; i++)
        buffer_format(text, "%s:\n", quote_target(&pp->arena, paths.items[i]));
}

void pp_print_inclusions(Preprocessor *pp, Buffer *text) {
    bool in_main_file = false;
    for (uint32_t i = 0; i < pp->visits.count; i++) {
        const Visit *visit = &pp->visits.items[i];
        if (in_main_file) {
            buffer_fill(text, '.', visit->depth);
            buffer_format(text, " %s\n", visit->path);
        }
        in_main_file |= visit->depth == 0;
    }
}
