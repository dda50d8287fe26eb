// The .gcno file: for each function its blocks, its arcs, and the lines of each block. It is made
// of 32-bit words; a record is a tag, a length in bytes, and that many bytes.
#include "lower/coverage/coverage.h"

#include <stdlib.h>

enum {
    NOTES_MAGIC = 'g' << 24 | 'c' << 16 | 'n' << 8 | 'o',
    TAG_FUNCTION = 0x01000000,
    TAG_BLOCKS = 0x01410000,
    TAG_ARCS = 0x01430000,
    TAG_LINES = 0x01450000,
    STAMP_OFFSET = 8,
};

typedef struct {
    Lowering *lowering;
    const CoverageInput *input;
    Buffer bytes;
    size_t record; // where the contents of the open one begin
} Writer;

static void write_word(Writer *writer, uint32_t word) {
    buffer_append(&writer->bytes, &word, sizeof word);
}

static void write_string(Writer *writer, Str string) {
    write_word(writer, (uint32_t)string.length + 1);
    buffer_str(&writer->bytes, string);
    buffer_byte(&writer->bytes, '\0');
}

static void write_path(Writer *writer, const char *path) {
    if (writer->lowering->options.coverage.has_absolute_paths && path[0] != '/')
        path = arena_format(&writer->lowering->scratch, "%s/%s", writer->input->directory, path);
    write_string(writer, str_from(path));
}

static void begin_record(Writer *writer, uint32_t tag) {
    write_word(writer, tag);
    write_word(writer, 0);
    writer->record = writer->bytes.length;
}

static void end_record(const Writer *writer) {
    uint32_t length = (uint32_t)(writer->bytes.length - writer->record);
    memcpy(writer->bytes.bytes + writer->record - sizeof length, &length, sizeof length);
}

static int compare_places(const void *left, const void *right) {
    const Place *a = left;
    const Place *b = right;
    int by_path = a->path == b->path ? 0 : strcmp(a->path, b->path);
    return by_path ? by_path : THREE_WAY(a->line, b->line);
}

// gcov counts a line as often as it is listed. What a system header inlines into the user's
// function, such as an intrinsic, is left out.
static void write_lines(Writer *writer, const Block *block, uint32_t number, Place function) {
    Place *places = NEW_ARRAY(&writer->lowering->scratch, Place, block->positions.count);
    for (uint32_t i = 0; i < block->positions.count; i++)
        places[i] = sources_place(writer->input->sources, block->positions.items[i]);
    qsort(places, block->positions.count, sizeof *places, compare_places);
    Place previous = {0};
    for (uint32_t i = 0; i < block->positions.count; i++) {
        Place place = places[i];
        if (place.line == 0 || (place.is_system && !function.is_system))
            continue;
        if (!previous.path) {
            begin_record(writer, TAG_LINES);
            write_word(writer, number);
        }
        if (place.path != previous.path) {
            write_word(writer, 0);
            write_path(writer, place.path);
        }
        if (place.path != previous.path || place.line != previous.line)
            write_word(writer, place.line);
        previous = place;
    }
    if (!previous.path)
        return;
    write_word(writer, 0);
    write_word(writer, 0); // no further file
    end_record(writer);
}

static void write_function(Writer *writer, const Graph *graph, uint32_t number) {
    Place start = sources_place(writer->input->sources, graph->position);
    Place end = sources_place(writer->input->sources, graph->end);
    if (end.line < start.line || strcmp(end.path, start.path) != 0)
        end = start;
    begin_record(writer, TAG_FUNCTION);
    write_word(writer, number);
    write_word(writer, 0); // a checksum of its place, for which the stamp serves
    write_word(writer, coverage_checksum(graph));
    write_string(writer, lower_name_in_object(graph->symbol->global));
    write_word(writer, false); // not made by the compiler
    write_path(writer, start.path);
    uint32_t extent[] = {start.line, start.column, end.line, end.column};
    buffer_append(&writer->bytes, extent, sizeof extent);
    end_record(writer);

    begin_record(writer, TAG_BLOCKS);
    write_word(writer, graph->blocks.count);
    end_record(writer);
    for (uint32_t from = 0; from < graph->blocks.count; from++) {
        const Block *block = &graph->blocks.items[from];
        if (from == GRAPH_EXIT)
            continue;
        begin_record(writer, TAG_ARCS);
        write_word(writer, from);
        for (uint32_t i = 0; i < block->arcs.count; i++) {
            write_word(writer, block->arcs.items[i].to);
            write_word(writer, block->arcs.items[i].flags);
        }
        end_record(writer);
    }
    for (uint32_t i = 0; i < graph->blocks.count; i++)
        write_lines(writer, &graph->blocks.items[i], i, start);
    arena_reset(&writer->lowering->scratch);
}

Str lower_finish_coverage(Lowering *lowering, const CoverageInput *input) {
    Writer writer = {lowering, input, .bytes = {.arena = lowering->arena}};
    uint32_t header[] = {NOTES_MAGIC, GCOV_VERSION, 0, 0}; // then the stamp and a checksum
    buffer_append(&writer.bytes, header, sizeof header);
    write_string(&writer, str_from(input->directory));
    write_word(&writer, true); // gcov may mark the lines that ran only in part
    const Coverage *coverage = lowering->coverage;
    for (uint32_t i = 0; coverage && i < coverage->graphs.count; i++)
        write_function(&writer, &coverage->graphs.items[i], i + 1);
    // Counts belong to notes with the same stamp. One that comes of their contents is reproducible.
    uint32_t stamp = (uint32_t)hash_bytes(buffer_contents(&writer.bytes));
    memcpy(writer.bytes.bytes + STAMP_OFFSET, &stamp, sizeof stamp);
    if (coverage && lowering->options.coverage.counts)
        coverage_emit_data(lowering, input->data_path, stamp);
    return buffer_contents(&writer.bytes);
}
