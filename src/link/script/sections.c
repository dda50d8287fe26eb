// Parsing the inside of SECTIONS: output sections, overlays, and the patterns for their inputs.
#include "link/script/tree.h"

#include <ctype.h>
#include <stdlib.h>

// Input sections

static const struct {
    const char *word;
    SortKey key;
} sort_words[] = {
    {"SORT", SORT_NAME},
    {"SORT_BY_NAME", SORT_NAME},
    {"SORT_BY_ALIGNMENT", SORT_ALIGNMENT},
    {"SORT_BY_INIT_PRIORITY", SORT_PRIORITY},
    {"SORT_NONE", SORT_NONE},
};

#define FLAG(name)                                                                                 \
    { #name, name }
static const struct {
    const char *word;
    uint64_t flag;
} flag_words[] = {
    FLAG(SHF_WRITE),   FLAG(SHF_ALLOC),     FLAG(SHF_EXECINSTR),  FLAG(SHF_MERGE),
    FLAG(SHF_STRINGS), FLAG(SHF_INFO_LINK), FLAG(SHF_LINK_ORDER), FLAG(SHF_OS_NONCONFORMING),
    FLAG(SHF_GROUP),   FLAG(SHF_TLS),       FLAG(SHF_EXCLUDE),    FLAG(SHF_GNU_RETAIN),
};

static SortKey accept_sort(Parser *parser) {
    for (size_t i = 0; i < COUNT_OF(sort_words); i++) {
        if (accept_call(parser, sort_words[i].word))
            return sort_words[i].key;
    }
    return SORT_UNSET;
}

static const char *parse_glob(Parser *parser) {
    parser->reader.has_globs = true;
    const char *glob = parse_script_name(parser, IN_FILE_LISTS);
    parser->reader.has_globs = false;
    return glob;
}

static void accept_exclusions(Parser *parser, StringList *files) {
    if (!accept_call(parser, "EXCLUDE_FILE"))
        return;
    while (!accept_sign(parser, ")"))
        PUSH(parser->arena, files, parse_glob(parser));
}

static void parse_flags(Parser *parser, Selection *selection) {
    do {
        bool is_barred = accept_sign(parser, "!");
        ScriptPlace place = script_place(&parser->reader);
        const char *word = parse_script_name(parser, IN_EXPRESSIONS);
        size_t i = 0;
        while (i < COUNT_OF(flag_words) && strcmp(word, flag_words[i].word) != 0)
            i++;
        if (i == COUNT_OF(flag_words))
            script_fail_at(place, "unknown section flag '%s'", word);
        *(is_barred ? &selection->barred_flags : &selection->required_flags) |= flag_words[i].flag;
    } while (accept_sign(parser, "&"));
    expect_sign(parser, ")");
}

// --sort-section adds its key to every pattern that has room for it.
static void complete_keys(const Parser *parser, SortKey *keys) {
    SectionOrder order = parser->link->options->section_order;
    SortKey key = order == SECTIONS_BY_NAME ? SORT_NAME : SORT_ALIGNMENT;
    if (keys[1] == keys[0])
        keys[1] = SORT_UNSET;
    if (order != SECTIONS_UNSORTED && keys[0] != SORT_NONE && keys[1] == SORT_UNSET)
        keys[keys[0] != SORT_UNSET] = key;
}

static void index_pattern(Arena *arena, Script *script, SectionPattern *pattern) {
    size_t length = pattern->literal_length;
    MapEntry *entry = map_entry(&script->patterns_by_start, (Str){pattern->glob, length});
    SectionPatterns *list = entry->value =
        entry->value ? entry->value : NEW(arena, SectionPatterns);
    PUSH(arena, list, pattern);
    for (uint32_t i = 0; i < script->literal_lengths.count; i++) {
        if (script->literal_lengths.items[i] == length)
            return;
    }
    PUSH(arena, &script->literal_lengths, length);
}

static void add_pattern(Parser *parser, SectionPattern *pattern) {
    Script *script = parser->script;
    if (strcmp(pattern->glob, ".init") != 0 && strcmp(pattern->glob, ".fini") != 0)
        complete_keys(parser, pattern->keys);
    pattern->literal_length = strcspn(pattern->glob, "*?[\\");
    pattern->group = pattern->number = script->patterns.count + 1;
    for (uint32_t i = script->patterns.count; i-- > 0;) {
        const SectionPattern *other = script->patterns.items[i];
        if (other->selection != pattern->selection)
            break;
        if (memcmp(other->keys, pattern->keys, sizeof pattern->keys) == 0) {
            pattern->group = other->group;
            break;
        }
    }
    pattern->selection->is_sorted |= pattern->keys[0] > SORT_NONE;
    PUSH(parser->arena, &script->patterns, pattern);
    index_pattern(parser->arena, script, pattern);
}

static void parse_pattern(Parser *parser, Selection *selection) {
    SectionPattern *pattern = NEW(parser->arena, SectionPattern);
    pattern->selection = selection;
    accept_exclusions(parser, &pattern->excluded_files);
    size_t depth = 0;
    while (depth < COUNT_OF(pattern->keys) && (pattern->keys[depth] = accept_sort(parser)))
        depth++;
    accept_exclusions(parser, &pattern->excluded_files);
    pattern->glob = parse_glob(parser);
    for (; depth != 0; depth--)
        expect_sign(parser, ")");
    add_pattern(parser, pattern);
}

static void parse_selection(Parser *parser, bool is_kept) {
    Selection *selection = NEW(parser->arena, Selection);
    *selection = (Selection){.definition = parser->definition,
                             .place = script_place(&parser->reader),
                             .is_kept = is_kept};
    if (accept_call(parser, "INPUT_SECTION_FLAGS"))
        parse_flags(parser, selection);
    SortKey key = accept_sort(parser);
    selection->is_sorted = selection->sorts_files = key == SORT_NAME;
    accept_exclusions(parser, &selection->excluded_files);
    selection->file = parse_glob(parser);
    if (key != SORT_UNSET)
        expect_sign(parser, ")");
    if (strcmp(selection->file, "CONSTRUCTORS") == 0) // for formats that have no sections for them
        return;
    add_statement(parser, STATEMENT_SELECTION)->selection = selection;
    if (!strpbrk(selection->file, "*?[:"))
        PUSH(parser->arena, &parser->script->named_files, selection);
    if (!accept_sign(parser, "(")) {
        SectionPattern *all = NEW(parser->arena, SectionPattern);
        *all = (SectionPattern){.selection = selection, .glob = "*"};
        add_pattern(parser, all);
        return;
    }
    do {
        parse_pattern(parser, selection);
        accept_sign(parser, ",");
    } while (!accept_sign(parser, ")"));
}

// The body of an output section

// A lone hexadecimal number gives as many bytes as it has digits for.
static Fill *parse_fill(Parser *parser) {
    Fill *fill = NEW(parser->arena, Fill);
    ScriptReader ahead = parser->reader;
    script_recut(&ahead, IN_EXPRESSIONS);
    const char *text = arena_string(parser->arena, script_advance(&ahead));
    size_t digits =
        strncasecmp(text, "0x", 2) == 0 ? strspn(text + 2, "0123456789abcdefABCDEF") : 0;
    bool has_operator = ahead.token.length != 0 && strchr("+-*/%&|^<>?", ahead.token.text[0]) &&
                        !script_is_at(&ahead, "/DISCARD/");
    if (digits == 0 || text[2 + digits] != '\0' || has_operator) {
        fill->value = parse_used_expression(parser);
        return fill;
    }
    Buffer bytes = {.arena = parser->arena};
    for (const char *pair = text + 2 - digits % 2; *pair; pair += 2)
        buffer_byte(&bytes,
                    (int)strtol((char[]){pair == text + 1 ? '0' : pair[0], pair[1], 0}, NULL, 16));
    fill->bytes = buffer_contents(&bytes);
    parser->reader = ahead;
    return fill;
}

static const Expression *parse_argument(Parser *parser) {
    const Expression *value = parse_used_expression(parser);
    expect_sign(parser, ")");
    return value;
}

static bool accept_data(Parser *parser) {
    static const struct {
        const char *word;
        unsigned size;
    } kinds[] = {{"BYTE", 1}, {"SHORT", 2}, {"LONG", 4}, {"QUAD", 8}, {"SQUAD", 8}};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (!accept_call(parser, kinds[i].word))
            continue;
        Statement *statement = add_statement(parser, STATEMENT_DATA);
        statement->value = parse_argument(parser);
        statement->data = NEW(parser->arena, Section);
        *statement->data = (Section){.name = kinds[i].word, .size = kinds[i].size, .is_live = true};
        parser->definition->has_data = true;
        return true;
    }
    return false;
}

static void parse_body_item(Parser *parser) {
    if (accept_common_statement(parser) || accept_data(parser))
        return;
    if (accept_call(parser, "FILL")) {
        Fill *fill = parse_fill(parser);
        add_statement(parser, STATEMENT_FILL)->fill = fill;
        expect_sign(parser, ")");
    } else if (accept_call(parser, "KEEP")) {
        parse_selection(parser, true);
        expect_sign(parser, ")");
    } else if (accept_word(parser, "CREATE_OBJECT_SYMBOLS")) {
        script_fail(&parser->reader, "CREATE_OBJECT_SYMBOLS is not supported");
    } else {
        parse_selection(parser, false);
    }
}

// Output sections

bool is_at_section_type(const Parser *parser) {
    static const char *const words[] = {"NOLOAD", "READONLY", "TYPE",    "COPY",
                                        "INFO",   "DSECT",    "OVERLAY", ")"};
    Parser ahead = *parser;
    if (!accept_sign(&ahead, "("))
        return false;
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (accept_word(&ahead, words[i]))
            return true;
    }
    return false;
}

static void parse_type(Parser *parser, Definition *definition) {
    expect_sign(parser, "(");
    definition->is_read_only = accept_word(parser, "READONLY");
    bool is_nested = definition->is_read_only && accept_sign(parser, "(");
    if (accept_word(parser, "TYPE")) {
        expect_sign(parser, "=");
        definition->type = parse_used_expression(parser);
    } else if (accept_word(parser, "NOLOAD")) {
        definition->is_unloaded = true;
    } else if (!script_is_at(&parser->reader, ")")) {
        parse_script_name(parser, IN_COMMANDS);
        definition->is_unallocated = true;
    }
    if (is_nested)
        expect_sign(parser, ")");
    expect_sign(parser, ")");
}

static void parse_attributes(Parser *parser, Definition *definition) {
    while (!script_is_at(&parser->reader, "{")) {
        if (accept_call(parser, "AT"))
            definition->load_address = parse_argument(parser);
        else if (accept_call(parser, "ALIGN"))
            definition->alignment = parse_argument(parser);
        else if (accept_call(parser, "SUBALIGN"))
            definition->member_alignment = parse_argument(parser);
        else if (accept_word(parser, "ALIGN_WITH_INPUT"))
            definition->aligns_with_input = true;
        else if (accept_word(parser, "ONLY_IF_RO"))
            definition->constraint = ONLY_IF_READ_ONLY;
        else if (accept_word(parser, "ONLY_IF_RW"))
            definition->constraint = ONLY_IF_WRITABLE;
        else
            script_expect(&parser->reader, "{");
    }
}

static void parse_body(Parser *parser, Definition *definition) {
    Statements *outer = parser->statements;
    parser->statements = &definition->body;
    parser->definition = definition;
    parse_script_block(parser, parse_body_item);
    parser->statements = outer;
    parser->definition = NULL;
}

// What follows the closing brace: `>REGION AT>REGION :SEGMENT =FILL`.
static void parse_destination(Parser *parser, Definition *definition) {
    for (;;) {
        script_recut(&parser->reader, IN_EXPRESSIONS);
        if (script_accept(&parser->reader, "AT")) {
            expect_sign(parser, ">");
            definition->load_region_name = parse_script_name(parser, IN_COMMANDS ">");
        } else if (accept_sign(parser, ">")) {
            definition->region_name = parse_script_name(parser, IN_COMMANDS ">");
        } else if (accept_sign(parser, ":")) {
            PUSH(parser->arena, &definition->segment_names,
                 parse_script_name(parser, IN_COMMANDS ">"));
        } else if (accept_sign(parser, "=")) {
            definition->fill = parse_fill(parser);
        } else {
            return;
        }
    }
}

static Definition *parse_output_name(Parser *parser) {
    Statement *statement = add_statement(parser, STATEMENT_OUTPUT);
    Definition *definition = new_definition(parser->link, parse_script_name(parser, IN_COMMANDS));
    definition->place = statement->place;
    definition->is_discarded = strcmp(definition->output.name, "/DISCARD/") == 0;
    return statement->definition = definition;
}

static void parse_output_section(Parser *parser) {
    Definition *definition = parse_output_name(parser);
    if (!script_is_at(&parser->reader, ":") && !is_at_section_type(parser))
        definition->address = parse_used_expression(parser);
    if (is_at_section_type(parser))
        parse_type(parser, definition);
    expect_sign(parser, ":");
    parse_attributes(parser, definition);
    parse_body(parser, definition);
    parse_destination(parser, definition);
}

// Overlays

static const Expression *about(Parser *parser, Operation operation, const Definition *definition) {
    Expression *expression = new_operation(parser, operation, NULL, NULL);
    expression->name = definition->output.name;
    return expression;
}

static void provide_load_symbols(Parser *parser, const Definition *definition) {
    Buffer name = {.arena = parser->arena};
    for (const char *letter = definition->output.name; *letter; letter++) {
        if (isalnum((unsigned char)*letter) || *letter == '_')
            buffer_byte(&name, *letter);
    }
    const Expression *start = about(parser, OP_LOAD_ADDRESS, definition);
    const Expression *stop =
        new_operation(parser, OP_ADD, start, about(parser, OP_SIZE, definition));
    const char *suffix = buffer_terminate(&name);
    add_assignment(parser, arena_format(parser->arena, "__load_start_%s", suffix), start)
        ->is_provision = true;
    add_assignment(parser, arena_format(parser->arena, "__load_stop_%s", suffix), stop)
        ->is_provision = true;
}

static void parse_overlay_member(Parser *parser) {
    Definition *definition = parse_output_name(parser);
    definition->is_overlay = true;
    parse_body(parser, definition);
    parse_destination(parser, definition);
    provide_load_symbols(parser, definition);
}

static void parse_overlay(Parser *parser) {
    Script *script = parser->script;
    Definition whole = {0};
    Separation separation = {0};
    if (!script_is_at(&parser->reader, ":"))
        whole.address = parse_used_expression(parser);
    expect_sign(parser, ":");
    bool is_separated = accept_word(parser, "NOCROSSREFS");
    parse_attributes(parser, &whole);
    uint32_t first = script->definitions.count;
    parse_script_block(parser, parse_overlay_member);
    parse_destination(parser, &whole);
    for (uint32_t i = first; i < script->definitions.count; i++) {
        Definition *member = script->definitions.items[i];
        member->overlaid = i == first ? NULL : script->definitions.items[i - 1];
        member->address = i == first ? whole.address : NULL;
        member->load_address = i == first ? whole.load_address : NULL;
        member->member_alignment = whole.member_alignment;
        member->region_name = whole.region_name;
        member->load_region_name = whole.load_region_name;
        member->fill = member->fill ? member->fill : whole.fill;
        if (member->segment_names.count == 0)
            member->segment_names = whole.segment_names;
        PUSH(parser->arena, &separation.names, member->output.name);
    }
    if (is_separated)
        PUSH(parser->arena, &script->separations, separation);
}

void parse_sections_item(Parser *parser) {
    if (accept_word(parser, "OVERLAY"))
        parse_overlay(parser);
    else if (!accept_common_statement(parser))
        parse_output_section(parser);
}
