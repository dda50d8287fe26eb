// Parsing whole scripts, and the commands of their top level.
#include "link/script/tree.h"

#include <errno.h>
#include <unistd.h>

// Moves to the next item of a list, or past the list's end.
static bool has_item(Parser *parser) {
    accept_sign(parser, ",");
    return !accept_sign(parser, ")");
}

// Inputs

static void add_input(Parser *parser, InputKind kind, const char *name) {
    PUSH(parser->arena, &parser->inputs, (Input){.kind = kind, .mode = parser->mode, .name = name});
}

static void parse_input(Parser *parser) {
    const char *name = parse_script_name(parser, IN_FILE_LISTS);
    if (name[0] == '-' && name[1] == 'l')
        add_input(parser, INPUT_LIBRARY, name + 2);
    else
        add_input(parser, INPUT_FILE,
                  parser->is_option ? locate_for_script(parser->link, name, parser->reader.path)
                                    : name);
}

static void parse_inputs(Parser *parser) {
    while (has_item(parser)) {
        if (!accept_call(parser, "AS_NEEDED")) {
            parse_input(parser);
            continue;
        }
        InputMode outer = parser->mode;
        parser->mode.as_needed = true;
        while (has_item(parser))
            parse_input(parser);
        parser->mode = outer;
    }
}

static void parse_group(Parser *parser) {
    add_input(parser, INPUT_GROUP_START, NULL);
    parse_inputs(parser);
    add_input(parser, INPUT_GROUP_END, NULL);
}

static void parse_startup(Parser *parser) {
    parse_input(parser);
    LAST(&parser->inputs).comes_first = true;
    expect_sign(parser, ")");
}

static void parse_search_dir(Parser *parser) {
    const char *folder = parse_last_name(parser);
    PUSH(parser->arena, &parser->link->library_folders,
         apply_sysroot(parser->link, parser->arena, folder, NULL));
}

static void parse_extern(Parser *parser) {
    while (has_item(parser))
        require_root(parser->link, parse_script_name(parser, IN_FILE_LISTS));
}

// The output

// Returns the link's options, for a script to change.
static LinkOptions *own_options(Link *link) {
    LinkOptions *options = arena_copy(link->arena, link->options, sizeof *options);
    link->options = options;
    return options;
}

static void parse_output(Parser *parser) {
    const char *path = parse_last_name(parser);
    if (parser->link->options->names_output)
        return;
    LinkOptions *options = own_options(parser->link);
    options->output = path;
    options->names_output = true;
}

// Of up to three formats, the first applies unless a byte order was asked for.
static void parse_format(Parser *parser) {
    ScriptPlace place = script_place(&parser->reader);
    const char *format = parse_script_name(parser, IN_FILE_LISTS);
    if (strcmp(format, "binary") == 0) {
        parser->link->script = parser->script;
        if (!parser->link->options->names_format)
            own_options(parser->link)->is_flat = true;
    } else if (strcmp(format, parser->link->target->format) != 0) {
        script_fail_at(place, "the output format '%s' is not supported", format);
    }
    while (has_item(parser))
        parse_script_name(parser, IN_FILE_LISTS);
}

static void parse_target(Parser *parser) {
    ScriptPlace place = script_place(&parser->reader);
    const char *format = parse_last_name(parser);
    parser->mode.is_raw = strcmp(format, "binary") == 0;
    if (!parser->mode.is_raw && strcmp(format, parser->link->target->format) != 0)
        script_fail_at(place, "the input format '%s' is not supported", format);
}

static void parse_architecture(Parser *parser) {
    ScriptPlace place = script_place(&parser->reader);
    const char *name = parse_last_name(parser);
    if (strcmp(name, parser->link->target->architecture) != 0)
        script_fail_at(place, "the architecture '%s' is not supported", name);
}

static void parse_feature(Parser *parser) {
    ScriptPlace place = script_place(&parser->reader);
    const char *name = parse_last_name(parser);
    if (strcasecmp(name, "SANE_EXPR") != 0)
        script_fail_at(place, "unknown feature '%s'", name);
    parser->script->has_sane_expressions = true;
}

static void parse_separation(Parser *parser) {
    Separation separation = {0};
    while (has_item(parser))
        PUSH(parser->arena, &separation.names, parse_script_name(parser, IN_FILE_LISTS));
    PUSH(parser->arena, &parser->script->separations, separation);
    parser->link->script = parser->script;
}

static void parse_one_way_separation(Parser *parser) {
    parse_separation(parser);
    LAST(&parser->script->separations).guards_first = true;
}

// The layout

static void parse_sections(Parser *parser) {
    parser->script->has_sections = true;
    parser->script->replaces_default |= parser->is_option;
    parser->link->script = parser->script;
    parse_script_block(parser, parse_sections_item);
}

static void parse_insert(Parser *parser) {
    Script *script = parser->script;
    Insertion insertion = {.statements = script->statements,
                           .place = script_place(&parser->reader)};
    insertion.is_before = accept_word(parser, "BEFORE");
    if (!insertion.is_before)
        expect_word(parser, "AFTER");
    insertion.neighbour = parse_script_name(parser, IN_COMMANDS);
    PUSH(parser->arena, &script->insertions, insertion);
    script->statements = (Statements){0};
    script->replaces_default = false;
}

static void parse_versions(Parser *parser) {
    expect_sign(parser, "{");
    parse_version_nodes(parser->link, &parser->reader);
    expect_sign(parser, "}");
}

static void parse_common_allocation(Parser *parser) {
    own_options(parser->link)->define_commons = true;
}

static void parse_group_allocation(Parser *parser) {
    own_options(parser->link)->dissolve_groups = true;
}

static const struct {
    const char *name;
    ItemParser *parse;
    bool has_parenthesis; // after which `parse` takes over
} commands[] = {
    {"GROUP", parse_group, true},
    {"OUTPUT_FORMAT", parse_format, true},
    {"INPUT", parse_inputs, true},
    {"EXTERN", parse_extern, true},
    {"FORCE_COMMON_ALLOCATION", parse_common_allocation, false},
    {"FORCE_GROUP_ALLOCATION", parse_group_allocation, false},
    {"INSERT", parse_insert, false},
    {"LD_FEATURE", parse_feature, true},
    {"MEMORY", parse_memory_command, false},
    {"NOCROSSREFS", parse_separation, true},
    {"NOCROSSREFS_TO", parse_one_way_separation, true},
    {"OUTPUT", parse_output, true},
    {"OUTPUT_ARCH", parse_architecture, true},
    {"PHDRS", parse_segments_command, false},
    {"REGION_ALIAS", parse_region_alias, true},
    {"SEARCH_DIR", parse_search_dir, true},
    {"SECTIONS", parse_sections, false},
    {"STARTUP", parse_startup, true},
    {"TARGET", parse_target, true},
    {"VERSION", parse_versions, false},
};

static void parse_command(Parser *parser) {
    enum { LONGEST_QUOTE = 40 };
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        if (commands[i].has_parenthesis ? accept_call(parser, commands[i].name)
                                        : accept_word(parser, commands[i].name)) {
            commands[i].parse(parser);
            return;
        }
    }
    if (accept_common_statement(parser))
        return;
    script_recut(&parser->reader, IN_COMMANDS);
    Str token = parser->reader.token;
    token.length = MIN(token.length, LONGEST_QUOTE);
    script_fail(&parser->reader, "%s'%.*s' is not supported",
                parser->is_option ? "the command "
                                  : "file format not recognized, and as a linker script, ",
                STR_ARGS(token));
}

// Whole scripts

// `link->script` is set only once there is more to the script than a list of inputs.
static Parser open_parser(Link *link, const char *path, Str text) {
    Script *script = link->parsed_script;
    if (!script) {
        script = link->parsed_script = NEW(link->arena, Script);
        script->definitions_by_name.arena = script->patterns_by_start.arena = link->arena;
        script->regions_by_name.arena = script->variables.arena = link->arena;
    }
    return (Parser){.link = link,
                    .arena = link->arena,
                    .script = script,
                    .reader = script_open(path, text, IN_COMMANDS),
                    .statements = &script->statements};
}

void parse_script_text(Link *link, const char *path, Str text) {
    Parser parser = open_parser(link, path, text);
    parse_script_items(&parser, parse_command);
}

InputList read_input_script(Link *link, const InputFile *file, InputMode mode) {
    Parser parser = open_parser(link, file->path, file->file.contents);
    parser.mode = mode;
    parse_script_items(&parser, parse_command);
    announce_assignments(link);
    return parser.inputs;
}

static void read_assignment_option(Link *link, const char *text) {
    Parser parser = open_parser(link, "--defsym", str_from(text));
    parse_symbol_assignment(&parser);
    if (parser.reader.token.text)
        script_fail(&parser.reader, "unexpected '%.*s'", STR_ARGS(parser.reader.token));
}

static InputList read_script_option(Link *link, const Input *input) {
    const InputFile *file = read_script_file(link, input->name, "");
    if (!file)
        fail("cannot open linker script file '%s': %s", input->name, strerror(errno));
    Parser parser = open_parser(link, file->path, file->file.contents);
    parser.mode = input->mode;
    parser.is_option = true;
    parse_script_items(&parser, parse_command);
    return parser.inputs;
}

static void append_input(Link *link, InputList *inputs, Input input) {
    PUSH(link->arena, inputs, input);
    if (input.comes_first) {
        memmove(inputs->items + 1, inputs->items, (inputs->count - 1) * sizeof input);
        inputs->items[0] = input;
    }
}

void read_option_scripts(Link *link) {
    const LinkOptions *given = link->options;
    if (!given->has_scripts && !options_shape_layout(given))
        return;
    link->script = open_parser(link, "", STR("")).script;
    InputList inputs = {0};
    for (uint32_t i = 0; i < given->inputs.count; i++) {
        const Input *input = &given->inputs.items[i];
        if (input->kind == INPUT_ASSIGNMENT) {
            read_assignment_option(link, input->name);
        } else if (input->kind == INPUT_SCRIPT) {
            InputList named = read_script_option(link, input);
            for (uint32_t j = 0; j < named.count; j++)
                append_input(link, &inputs, named.items[j]);
        } else {
            append_input(link, &inputs, *input);
        }
    }
    if (inputs.count == 0 && link->script->named_files.count == 0)
        fail("no input files");
    // The folders of -L are searched before those of SEARCH_DIR.
    LinkOptions *options = own_options(link);
    for (uint32_t i = 0; i < link->library_folders.count; i++)
        PUSH(link->arena, &options->library_folders, link->library_folders.items[i]);
    link->library_folders.count = 0;
    options->inputs = inputs;
    link->may_lack_entry |=
        (link->script->replaces_default || options->is_flat) && !link->entry && !options->entry;
    announce_assignments(link);
}

InputList missing_script_inputs(Link *link) {
    const Script *script = link->script;
    Map present = {.arena = link->arena};
    InputList inputs = {0};
    for (uint32_t i = 0; script->named_files.count != 0 && i < link->files.count; i++) {
        const char *path = link->files.items[i]->path;
        map_entry(&present, str_from(path))->value = link;
        map_entry(&present, str_from(path_base_name(path)))->value = link;
    }
    for (uint32_t i = 0; i < script->named_files.count; i++) {
        Selection *selection = script->named_files.items[i];
        MapEntry *entry = map_entry(&present, str_from(selection->file));
        if (entry->value)
            continue;
        entry->value = link;
        const char *path = locate_for_script(link, selection->file, selection->place.path);
        if (access(path, F_OK) != 0)
            script_fail_at(selection->place, "cannot find '%s'", path);
        PUSH(link->arena, &inputs, (Input){.kind = INPUT_FILE, .name = path});
    }
    return inputs;
}
