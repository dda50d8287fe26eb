// What every part of a script's parser uses: signs, words and names, and blocks with INCLUDE in
// them.
#include "base/saved_text.h"
#include "link/script/tree.h"

#include <errno.h>
#include <unistd.h>

enum { DEEPEST_INCLUDE = 10, MOST_FILES = 1 << 20 };

bool accept_sign(Parser *parser, const char *sign) {
    return script_accept_sign(&parser->reader, sign);
}

void expect_sign(Parser *parser, const char *sign) {
    if (!accept_sign(parser, sign))
        script_expect(&parser->reader, sign);
}

bool accept_word(Parser *parser, const char *word) {
    if (!script_is_at(&parser->reader, word))
        return false;
    script_recut(&parser->reader, IN_COMMANDS);
    return script_accept(&parser->reader, word);
}

bool accept_call(Parser *parser, const char *word) {
    if (!accept_word(parser, word))
        return false;
    expect_sign(parser, "(");
    return true;
}

void expect_word(Parser *parser, const char *word) {
    script_recut(&parser->reader, IN_COMMANDS);
    script_expect(&parser->reader, word);
}

const char *parse_script_name(Parser *parser, const char *punctuation) {
    script_recut(&parser->reader, punctuation);
    return arena_string(parser->arena, script_name(&parser->reader));
}

const char *parse_last_name(Parser *parser) {
    const char *name = parse_script_name(parser, IN_FILE_LISTS);
    expect_sign(parser, ")");
    return name;
}

// Files

const char *locate_for_script(const Link *link, const char *name, const char *script) {
    const StringList *lists[] = {&link->options->library_folders, &link->library_folders};
    if (name[0] == '/' || access(name, F_OK) == 0)
        return name;
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        for (uint32_t j = 0; j < lists[i]->count; j++) {
            const char *path = arena_format(link->arena, "%s/%s", lists[i]->items[j], name);
            if (access(path, F_OK) == 0)
                return path;
        }
    }
    const char *path = arena_format(link->arena, "%s%s", path_folder(link->arena, script), name);
    return access(path, F_OK) == 0 ? path : name;
}

const InputFile *read_script_file(Link *link, const char *name, const char *script) {
    InputFile *file = NEW(link->arena, InputFile);
    file->path = locate_for_script(link, name, script);
    if (!file_read(link->arena->heap, file->path, &file->file))
        return NULL;
    file->file.contents = checked_text(link->arena->heap, file->path, file->file.contents);
    if (memchr(file->file.contents.text, '\0', file->file.contents.length))
        fail("%s: not a linker script: it is binary", file->path);
    PUSH(link->arena, &link->files, file);
    return file;
}

static void parse_item_or_include(Parser *parser, ItemParser *parse_item);

void parse_script_items(Parser *parser, ItemParser *parse_item) {
    while (parser->reader.token.text)
        parse_item_or_include(parser, parse_item);
}

static void parse_item_or_include(Parser *parser, ItemParser *parse_item) {
    if (accept_sign(parser, ";") || accept_sign(parser, ","))
        return;
    if (!accept_word(parser, "INCLUDE")) {
        parse_item(parser);
        return;
    }
    ScriptPlace place = script_place(&parser->reader);
    const char *name = parse_script_name(parser, IN_FILE_LISTS);
    if (parser->include_depth++ == DEEPEST_INCLUDE || parser->link->files.count > MOST_FILES)
        script_fail_at(place, "INCLUDE nests more than %d deep", DEEPEST_INCLUDE);
    const InputFile *file = read_script_file(parser->link, name, place.path);
    if (!file)
        script_fail_at(place, "cannot open linker script file '%s': %s", name, strerror(errno));
    ScriptReader outer = parser->reader;
    parser->reader = script_open(file->path, file->file.contents, IN_COMMANDS);
    parse_script_items(parser, parse_item);
    parser->reader = outer;
    parser->include_depth--;
}

void parse_script_block(Parser *parser, ItemParser *parse_item) {
    expect_sign(parser, "{");
    while (parser->reader.token.text && !script_is_at(&parser->reader, "}"))
        parse_item_or_include(parser, parse_item);
    expect_sign(parser, "}");
}
