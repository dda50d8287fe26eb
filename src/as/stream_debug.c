// What a stream does for the compiler's debug information. A row of the line table is added with
// a position, and learns its line when the file has ended; in text it is a hole until then.
#include "as/stream_text.h"

// Every instruction and directive has a tab, and a label has none.
static bool has_text_since(const Stream *stream, size_t offset) {
    return memchr(stream->text.bytes + offset, '\t', stream->text.length - offset) != NULL;
}

ObjSymbol stream_mark(Stream *stream) {
    if (!stream->is_text)
        return stream_here(stream);
    if (!stream->last_here || has_text_since(stream, stream->last_here_offset)) {
        stream->last_here = object_label(stream->object);
        stream_define(stream, stream->last_here);
        stream->last_here_offset = stream->text.length;
    }
    return stream->last_here;
}

// In text, a row's mark is the number of its hole.
static NO_INLINE uint32_t hole_for_row(Stream *stream) {
    const LineTable *table = &stream->lines;
    if (table->rows.count != 0 &&
        !has_text_since(stream, stream->holes.items[LAST(&table->rows).mark].offset))
        return LAST(&table->rows).mark;
    PUSH(stream->object->arena, &stream->holes,
         (TextHole){.offset = stream->text.length, .kind = HOLE_TEXT, .if_local = ""});
    return stream->holes.count - 1;
}

void stream_line(Stream *stream, Position position, unsigned flags) {
    LineTable *table = &stream->lines;
    LineRow row = {.line = position, .flags = flags | LINE_IS_POSITION};
    row.label = stream->section->start;
    if (UNLIKELY(stream->is_text))
        row.mark = hole_for_row(stream);
    else if (UNLIKELY(stream->section->spec.subsection)) // whose marks do not survive its joining
        row.label = stream_here(stream);
    else
        row.mark = object_mark(stream->object, stream->section);
    // A row that turned out to have no code gives way.
    if (table->rows.count != 0 && LAST(&table->rows).mark == row.mark &&
        LAST(&table->rows).label == row.label)
        row.flags |= table->rows.items[--table->rows.count].flags & ~LINE_IS_STATEMENT;
    PUSH(stream->object->arena, &table->rows, row);
}

static void print_files(Buffer *text, const LineTable *table) {
    for (uint32_t i = table->version < 5; i < table->files.count; i++) {
        LineFile file = table->files.items[i];
        buffer_format(text, "\t.file\t%u ", i);
        if (i == 0) {
            text_append_quoted(text, file.directory);
            buffer_byte(text, ' ');
        } else if (file.directory.length != 0) {
            file.name = str_from(arena_format(text->arena, "%.*s/%.*s", STR_ARGS(file.directory),
                                              STR_ARGS(file.name)));
        }
        text_append_quoted(text, file.name);
        buffer_byte(text, '\n');
    }
}

static void print_lines(Stream *stream) {
    const LineTable *table = &stream->lines;
    Buffer text = {.arena = stream->object->arena};
    print_files(table->rows.count != 0 ? &text : &stream->text, table);
    for (uint32_t i = 0; i < table->rows.count; i++, text.length = 0) {
        const LineRow *row = &table->rows.items[i];
        const uint32_t numbers[] = {row->file, row->line, row->column};
        buffer_text(&text, "\t.loc");
        for (size_t j = 0; j < COUNT_OF(numbers); j++) {
            buffer_byte(&text, j == 0 ? '\t' : ' ');
            buffer_decimal(&text, numbers[j]);
        }
        if ((row->flags ^ (i != 0 ? row[-1].flags : LINE_IS_STATEMENT)) & LINE_IS_STATEMENT)
            buffer_text(&text, row->flags & LINE_IS_STATEMENT ? " is_stmt 1" : " is_stmt 0");
        buffer_text(&text, row->flags & LINE_PROLOGUE_END ? " prologue_end\n" : "\n");
        stream->holes.items[row->mark].if_local = arena_string(text.arena, buffer_contents(&text));
    }
}

static void print_section(Stream *stream, ObjSection *section) {
    stream_switch(stream, section);
    stream_print_label(stream, section->start);
    size_t done = 0;
    for (uint32_t i = 0; i < section->fixups.count; i++) {
        const Fixup *fixup = &section->fixups.items[i];
        stream_bytes(stream, (Str){section->data.bytes + done, fixup->offset - done});
        stream_modified_value(stream, fixup->kind.size, fixup->value, fixup->kind.modifier);
        done = fixup->offset + fixup->kind.size;
    }
    if (done < section->data.length)
        stream_bytes(stream, (Str){section->data.bytes + done, section->data.length - done});
}

void stream_end_debug(Stream *stream, uint32_t first_section) {
    if (!stream->is_text)
        return;
    print_lines(stream);
    for (uint32_t i = first_section; i < stream->object->sections.count; i++)
        print_section(stream, stream->object->sections.items[i]);
}
