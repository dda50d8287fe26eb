// Linker scripts that are given as inputs, such as the ones that stand in for libc.so and libm.a.
#include "link/passes.h"
#include "link/script_reader.h"

typedef struct {
    Link *link;
    ScriptReader reader;
    InputList inputs;
    InputMode mode;
} Script;

static void add_input(Script *script, InputKind kind, const char *name) {
    Input input = {.kind = kind, .mode = script->mode, .name = name};
    PUSH(script->link->arena, &script->inputs, input);
}

static void parse_input(Script *script) {
    const char *name = arena_string(script->link->arena, script_name(&script->reader));
    bool is_library = name[0] == '-' && name[1] == 'l';
    add_input(script, is_library ? INPUT_LIBRARY : INPUT_FILE, is_library ? name + 2 : name);
}

// Moves to the next item of a list, or past the list's end.
static bool has_item(Script *script) {
    script_accept(&script->reader, ",");
    return !script_accept(&script->reader, ")");
}

static void parse_inputs(Script *script) {
    while (has_item(script)) {
        if (!script_accept(&script->reader, "AS_NEEDED")) {
            parse_input(script);
            continue;
        }
        InputMode outer = script->mode;
        script->mode.as_needed = true;
        script_expect(&script->reader, "(");
        while (has_item(script))
            parse_input(script);
        script->mode = outer;
    }
}

static void parse_group(Script *script) {
    add_input(script, INPUT_GROUP_START, NULL);
    parse_inputs(script);
    add_input(script, INPUT_GROUP_END, NULL);
}

// Of up to three formats, the first applies unless a byte order was asked for.
static void parse_output_format(Script *script) {
    if (!str_equal(script->reader.token, str_from(script->link->target->format)))
        script_fail(&script->reader, "the output format '%.*s' is not supported",
                    STR_ARGS(script->reader.token));
    while (has_item(script))
        script_name(&script->reader);
}

static void parse_search_dir(Script *script) {
    Link *link = script->link;
    const char *folder = arena_string(link->arena, script_name(&script->reader));
    PUSH(link->arena, &link->library_folders, folder + (folder[0] == '='));
    script_expect(&script->reader, ")");
}

static void parse_extern(Script *script) {
    while (has_item(script))
        require_root(script->link, arena_string(script->link->arena, script_name(&script->reader)));
}

// Each takes over after the opening parenthesis.
static const struct {
    const char *name;
    void (*parse)(Script *script);
} commands[] = {
    {"EXTERN", parse_extern},         {"GROUP", parse_group},
    {"INPUT", parse_inputs},          {"OUTPUT_FORMAT", parse_output_format},
    {"SEARCH_DIR", parse_search_dir},
};

static void parse_command(Script *script) {
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        if (script_accept(&script->reader, commands[i].name)) {
            script_expect(&script->reader, "(");
            commands[i].parse(script);
            return;
        }
    }
    Str token = script->reader.token;
    token.length = MIN(token.length, 40);
    script_fail(&script->reader,
                "file format not recognized, and as a linker script, '%.*s' is not supported",
                STR_ARGS(token));
}

InputList read_input_script(Link *link, const InputFile *file, InputMode mode) {
    Script script = {link, script_open(file->path, file->file.contents, "(),;{}"), {0}, mode};
    while (script.reader.token.text) {
        if (!script_accept(&script.reader, ";"))
            parse_command(&script);
    }
    return script.inputs;
}
