// Parsing what a script says of the machine: the regions of MEMORY and the segments of PHDRS.
#include "link/script/tree.h"

#include <ctype.h>

static void name_region(Parser *parser, ScriptPlace place, const char *name, Region *region) {
    MapEntry *entry = map_entry(&parser->script->regions_by_name, str_from(name));
    if (entry->value)
        script_fail_at(place, "redefinition of memory region '%s'", name);
    entry->value = region;
    parser->link->script = parser->script;
}

static void parse_attributes(Parser *parser, Region *region) {
    static const char letters[] = "rwxail";
    static const unsigned attributes[] = {REGION_READ_ONLY, REGION_WRITABLE, REGION_CODE,
                                          REGION_ANY,       REGION_LOADED,   REGION_LOADED};
    for (bool is_inverted = false; !accept_sign(parser, ")");) {
        ScriptPlace place = script_place(&parser->reader);
        for (const char *text = parse_script_name(parser, IN_COMMANDS); *text; text++) {
            const char *letter = strchr(letters, tolower((unsigned char)*text));
            if (*text == '!')
                is_inverted = !is_inverted;
            else if (!letter)
                script_fail_at(place, "'%c' is not an attribute of a memory region", *text);
            else
                *(is_inverted ? &region->unwanted : &region->wanted) |=
                    attributes[letter - letters];
        }
    }
}

static const Expression *parse_extent(Parser *parser, const char *word, const char *abbreviation) {
    if (!accept_word(parser, abbreviation) && !accept_word(parser, (char[]){abbreviation[0], 0}))
        expect_word(parser, word);
    expect_sign(parser, "=");
    const Expression *value = parse_used_expression(parser);
    accept_sign(parser, ",");
    return value;
}

static void parse_region(Parser *parser) {
    Region *region = NEW(parser->arena, Region);
    ScriptPlace place = script_place(&parser->reader);
    region->name = parse_script_name(parser, IN_COMMANDS);
    name_region(parser, place, region->name, region);
    if (accept_sign(parser, "("))
        parse_attributes(parser, region);
    expect_sign(parser, ":");
    region->origin = parse_extent(parser, "ORIGIN", "org");
    region->length = parse_extent(parser, "LENGTH", "len");
    PUSH(parser->arena, &parser->script->regions, region);
}

void parse_memory_command(Parser *parser) {
    parse_script_block(parser, parse_region);
}

void parse_region_alias(Parser *parser) {
    ScriptPlace place = script_place(&parser->reader);
    const char *alias = parse_script_name(parser, IN_FILE_LISTS);
    expect_sign(parser, ",");
    name_region(parser, place, alias, find_region(parser->script, parse_last_name(parser), place));
}

static void parse_segment(Parser *parser) {
    SegmentDefinition segment = {.place = script_place(&parser->reader)};
    segment.name = parse_script_name(parser, IN_COMMANDS);
    segment.type = parse_script_expression(parser);
    while (!accept_sign(parser, ";")) {
        if (accept_word(parser, "FILEHDR"))
            segment.has_file_header = true;
        else if (accept_word(parser, "PHDRS"))
            segment.has_program_headers = true;
        else if (accept_word(parser, "AT"))
            segment.load_address = parse_enclosed_expression(parser);
        else if (accept_word(parser, "FLAGS"))
            segment.flags = parse_enclosed_expression(parser);
        else
            script_expect(&parser->reader, ";");
    }
    PUSH(parser->arena, &parser->script->segments, segment);
}

void parse_segments_command(Parser *parser) {
    parser->script->has_segments = true;
    parser->link->script = parser->script;
    parse_script_block(parser, parse_segment);
}
