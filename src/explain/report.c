// Notes, tables and parts, as JSON for report.js or as aligned text.
#include "explain/report.h"

#include <inttypes.h>

// A longer cell pushes the rest of its own row along, and leaves the others alone.
enum { WIDEST_COLUMN = 44 };

// Names come from the user's files, and must not be able to steer a terminal.
static void put_text(Buffer *text, Str words) {
    for (size_t i = 0; i < words.length; i++) {
        uint8_t byte = (uint8_t)words.text[i];
        bool is_wide_control =
            byte == 0xc2 && i + 1 < words.length && (uint8_t)words.text[i + 1] < 0xa0;
        i += is_wide_control;
        buffer_byte(text, byte == '\t'                                    ? ' '
                          : byte < ' ' || byte == 0x7f || is_wide_control ? '?'
                                                                          : byte);
    }
}

static void put_paragraph(Buffer *text, const char *lead, const char *words) {
    buffer_text(text, text->length ? "\n" : "");
    buffer_text(text, lead);
    put_text(text, str_from(words));
    buffer_byte(text, '\n');
}

void report_begin(Explanation *explanation, PartKind kind, const char *title) {
    Buffer *json = explanation->json;
    if (!json) {
        if (title)
            put_paragraph(explanation->text, kind == PART_PLAIN ? "== " : "-- ", title);
        return;
    }
    json_open(json, NULL, '{');
    if (title)
        json_text(json, "title", title);
    if (kind != PART_PLAIN)
        json_bool(json, "open", kind == PART_OPEN);
    json_open(json, "blocks", '[');
}

void report_end(Explanation *explanation) {
    if (explanation->json)
        buffer_text(explanation->json, "]}");
}

void report_note(Explanation *explanation, const char *text) {
    enum { WIDTH = 96 };
    if (explanation->json) {
        json_text(explanation->json, NULL, text);
        return;
    }
    Buffer *out = explanation->text;
    buffer_text(out, out->length ? "\n" : "");
    for (size_t column = 0; *text;) {
        size_t length = strcspn(text, " ");
        bool breaks = column + length > WIDTH;
        buffer_text(out, column == 0 ? "" : breaks ? "\n" : " ");
        put_text(out, (Str){text, length});
        column = (breaks ? 0 : column) + length + 1;
        text += length + (text[length] == ' ');
    }
    buffer_byte(out, '\n');
}

static void put_row(Buffer *text, const ReportRow *row, const size_t *widths) {
    for (size_t i = 0; i < MOST_COLUMNS && row->cells[i]; i++) {
        size_t length = strlen(row->cells[i]);
        buffer_text(text, row->cells[1] ? "  " : "");
        put_text(text, (Str){row->cells[i], length});
        buffer_fill(text, ' ', widths[i] - MIN(length, widths[i]));
    }
    while (text->bytes[text->length - 1] == ' ')
        text->length--;
    buffer_byte(text, '\n');
}

static void put_table(Buffer *text, const ReportTable *table) {
    ReportRow titles = {0};
    size_t widths[MOST_COLUMNS] = {0};
    for (size_t i = 0; i < MOST_COLUMNS && table->columns[i]; i++) {
        widths[i] = strcspn(table->columns[i], ":");
        titles.cells[i] = arena_string(text->arena, (Str){table->columns[i], widths[i]});
    }
    for (const ReportRow *row = table->rows.items; row <= &LAST(&table->rows); row++) {
        for (size_t i = 0; i < MOST_COLUMNS && row->cells[1] && row->cells[i]; i++)
            widths[i] = MAX(widths[i], MIN(strlen(row->cells[i]), WIDEST_COLUMN));
    }
    buffer_byte(text, '\n');
    put_row(text, &titles, widths);
    for (uint32_t i = 0; i < table->rows.count; i++)
        put_row(text, &table->rows.items[i], widths);
}

static void write_cells(Buffer *json, const char *key, const char *const *cells) {
    json_open(json, key, '[');
    for (size_t i = 0; i < MOST_COLUMNS && cells[i]; i++)
        json_text(json, NULL, cells[i]);
    json_close(json, ']');
}

void report_table(Explanation *explanation, const ReportTable *table) {
    Buffer *json = explanation->json;
    if (table->rows.count == 0)
        return;
    if (!json) {
        put_table(explanation->text, table);
        return;
    }
    json_open(json, NULL, '{');
    if (table->style)
        json_text(json, "style", table->style);
    write_cells(json, "columns", table->columns);
    json_open(json, "rows", '[');
    for (const ReportRow *row = table->rows.items; row <= &LAST(&table->rows); row++) {
        json_open(json, NULL, '{');
        write_cells(json, "cells", row->cells);
        if (row->at.line != 0)
            buffer_format(json, ",\"at\":[%u,%u]", row->at.source, row->at.line);
        json_close(json, '}');
    }
    buffer_text(json, "]}");
}

const char *show_hex(Arena *arena, uint64_t value) {
    return arena_format(arena, "0x%" PRIx64, value);
}

const char *show_count(Arena *arena, uint64_t count, const char *noun) {
    return arena_format(arena, "%" PRIu64 " %s%s", count, noun, count == 1 ? "" : "s");
}

const char *show_bytes(Arena *arena, Str bytes, size_t first, size_t marked) {
    static const char digits[] = "0123456789abcdef";
    Buffer text = {.arena = arena};
    for (size_t i = 0; i < bytes.length; i++) {
        buffer_text(&text, i ? " " : "");
        buffer_text(&text, marked && i == first ? "[" : "");
        buffer_byte(&text, digits[(uint8_t)bytes.text[i] >> 4]);
        buffer_byte(&text, digits[bytes.text[i] & 15]);
        buffer_text(&text, marked && i + 1 == MIN(first + marked, bytes.length) ? "]" : "");
    }
    return buffer_terminate(&text);
}

const char *show_offset(Arena *arena, const char *name, int64_t offset) {
    if (offset == 0)
        return name;
    return arena_format(arena, "%s%c0x%" PRIx64, name, offset < 0 ? '-' : '+',
                        offset < 0 ? -(uint64_t)offset : (uint64_t)offset);
}
