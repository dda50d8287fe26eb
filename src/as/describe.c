// Debugging information for the assembly text itself, under -g: a row of the line table for each
// line with an instruction, and a unit that lists the code and its functions.
#include "as/assembler.h"

#include "base/file.h"
#include "dwarf/info.h"

static Str shown_path(const Assembler *assembler, const char *path) {
    return str_from(path_map_prefix(assembler->arena, &assembler->options.debug_prefix_maps, path));
}

void as_begin_description(Assembler *assembler, const char *path) {
    LineFile home = {.directory = shown_path(assembler, assembler->options.directory),
                     .name = shown_path(assembler, path)};
    assembler->describes_text = true;
    assembler->described_files.arena = assembler->arena;
    PUSH(assembler->arena, &assembler->stream->lines.files, home);
}

void as_cancel_description(Assembler *assembler) {
    LineTable *table = &assembler->stream->lines;
    if (assembler->describes_text)
        table->files.count = table->rows.count = 0;
    assembler->describes_text = false;
}

void as_describe_instruction(Assembler *assembler) {
    Stream *stream = assembler->stream;
    LineTable *table = &stream->lines;
    Place place = sources_place(assembler->sources, stream->position);
    MapEntry *entry = map_entry(&assembler->described_files, str_from(place.path));
    if (!entry->value) {
        entry->value = (void *)(uintptr_t)table->files.count;
        PUSH(assembler->arena, &table->files, line_file_at(shown_path(assembler, place.path)));
    }
    LineRow row = {
        .file = (uint32_t)(uintptr_t)entry->value, .line = place.line, .flags = LINE_IS_STATEMENT};
    const LineRow *last = table->rows.count != 0 ? &LAST(&table->rows) : NULL;
    if (last && last->file == row.file && last->line == row.line &&
        object_record(assembler->object, last->label)->section == stream->section->number)
        return;
    row.label = stream_here(stream);
    PUSH(assembler->arena, &table->rows, row);
}

// Lists each section that has rows.
static void list_code(Assembler *assembler, DwarfUnit *unit) {
    Object *object = assembler->object;
    const LineTable *table = &assembler->stream->lines;
    bool *is_listed = NEW_ARRAY(assembler->arena, bool, object->sections.count);
    Vector(DwarfRange) ranges = {0};
    for (uint32_t i = 0; i < table->rows.count; i++) {
        uint32_t number = object_record(object, table->rows.items[i].label)->section;
        if (is_listed[number])
            continue;
        is_listed[number] = true;
        DwarfRange range = {object->sections.items[number]->start, object_label(object)};
        object_define(object, object->sections.items[number], range.end);
        PUSH(assembler->arena, &ranges, range);
    }
    unit->ranges = ranges.items;
    unit->range_count = ranges.count;
}

static void describe_function(Assembler *assembler, DwarfWriter *writer, ObjSymbol symbol) {
    Object *object = assembler->object;
    const SymbolRecord *record = &object->symbols.items[symbol];
    const SymbolDetails *details = record->details;
    if (!record_is_placed(record) || record_is_temporary(record) || details->type != STT_FUNC ||
        (value_is_constant(details->size) && details->size.addend == 0))
        return;
    // A bare label, so that the addresses are this file's even if the symbol is overridden.
    ObjSymbol begin = object_label(object);
    object_equate(object, begin, &(ObjExpression){.left.symbol = symbol});
    ObjSymbol end = object_label(object);
    object_equate(object, end,
                  &(ObjExpression){OBJ_ADD, {.symbol = begin}, details->size, details->position});
    dwarf_write_entry(writer,
                      &(DwarfEntry){.tag = DW_TAG_subprogram,
                                    .flags = details->binding == STB_LOCAL ? 0 : ENTRY_EXTERNAL,
                                    .name = details->name,
                                    .code = {begin, end}});
}

static bool has_contents(Assembler *assembler, const char *name) {
    const Object *object = assembler->object;
    for (uint32_t i = 1; i < object->sections.count; i++)
        if (str_equal(object->sections.items[i]->spec.name, str_from(name)))
            return object->sections.items[i]->data.length != 0;
    return false;
}

void as_end_description(Assembler *assembler) {
    const LineTable *table = &assembler->stream->lines;
    if (table->rows.count == 0 || has_contents(assembler, ".debug_line"))
        as_cancel_description(assembler);
    if (!assembler->describes_text || has_contents(assembler, ".debug_info"))
        return;
    DwarfUnit unit = {.version = table->version,
                      .language = DW_LANG_Mips_Assembler,
                      .producer = str_from(assembler->options.producer),
                      .name = table->files.items[0].name,
                      .directory = table->files.items[0].directory};
    list_code(assembler, &unit);
    DwarfWriter *writer = dwarf_begin_unit(assembler->object, &unit);
    for (ObjSymbol symbol = 1, count = assembler->object->symbols.count; symbol < count; symbol++)
        describe_function(assembler, writer, symbol);
    dwarf_end_unit(writer);
}
