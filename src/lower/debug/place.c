// Positions as a debugger knows them: the table of files, the lines of code, and the places where
// macros were defined.
#include "dwarf/macro.h"
#include "lower/debug/debug.h"

Str debug_path(const Describer *d, const char *path) {
    return str_from(path_map_prefix(d->arena, &d->lowering->options.debug_prefix_maps, path));
}

static NO_INLINE uint32_t find_file(Describer *d, const char *path) {
    LineTable *table = &d->lowering->stream->lines;
    MapEntry *entry = map_entry(&d->files, str_from(path));
    if (!entry->value) {
        entry->value = (void *)(uintptr_t)table->files.count;
        PUSH(d->arena, &table->files, line_file_at(debug_path(d, path)));
    }
    d->latest_path = path;
    return d->latest_file = (uint32_t)(uintptr_t)entry->value;
}

static inline uint32_t file_number(Describer *d, const char *path) {
    return LIKELY(path == d->latest_path) ? d->latest_file : find_file(d, path);
}

void debug_begin_files(Describer *d, const DwarfUnit *unit) {
    LineTable *table = &d->lowering->stream->lines;
    table->version = d->version;
    if (table->files.count == 0) // an asm statement may have named some
        PUSH(d->arena, &table->files, (LineFile){0});
    table->files.items[0] = (LineFile){.directory = unit->directory, .name = unit->name};
    find_file(d, d->input->path);
}

DwarfPlace debug_place(Describer *d, Position position) {
    Place place = sources_place(d->input->sources, position);
    return place.line ? (DwarfPlace){file_number(d, place.path), place.line} : (DwarfPlace){0};
}

// All that a macro makes stands at its call, and needs one row.
void debug_settle_lines(Describer *d) {
    LineTable *table = &d->lowering->stream->lines;
    Sources *sources = d->input->sources;
    uint32_t kept = 0;
    Position previous = NO_POSITION;
    for (uint32_t i = 0; i < table->rows.count; i++) {
        LineRow *row = &table->rows.items[kept];
        *row = table->rows.items[i];
        Position position = NO_POSITION;
        if (row->flags & LINE_IS_POSITION) {
            position = sources_outermost(sources, row->line);
            if (position == previous &&
                !(row->flags & (LINE_STARTS_FUNCTION | LINE_PROLOGUE_END)) &&
                !(row->flags & ~row[-1].flags & LINE_IS_STATEMENT))
                continue;
            Place place = sources_place(sources, position);
            row->file = file_number(d, place.path);
            row->line = place.line;
            row->column = place.column;
        }
        previous = position;
        kept++;
    }
    table->rows.count = kept;
}

// ---- Macros

// One reading of a file.
typedef struct {
    Position included_at;
    uint32_t file;
} Inclusion;

typedef struct {
    Describer *describer;
    ObjSection *section;
    Vector(Inclusion) open; // the unit's own file first
    Vector(Inclusion) wanted;
} MacroWriter;

static void enter_file(MacroWriter *writer, Inclusion inclusion) {
    Describer *d = writer->describer;
    DwarfPlace place = {inclusion.file, debug_place(d, inclusion.included_at).line};
    dwarf_macro_step(writer->section, MACRO_STEP_ENTER_FILE, place, (Str){0});
    PUSH(d->arena, &writer->open, inclusion);
}

static void leave_files(MacroWriter *writer, uint32_t kept) {
    for (; writer->open.count > kept; writer->open.count--)
        dwarf_macro_step(writer->section, MACRO_STEP_LEAVE_FILE, (DwarfPlace){0}, (Str){0});
}

// Leaves and enters files until that of `position` is the innermost. What the command line brings
// in counts as included by the unit's own file, at line 0.
static void move_to(MacroWriter *writer, Position position) {
    Describer *d = writer->describer;
    Inclusion own = {NO_POSITION, file_number(d, d->input->path)};
    writer->wanted.count = 0;
    for (uint32_t file; (file = debug_place(d, position).file) != 0;) {
        position = sources_included_at(d->input->sources, position);
        if (position != NO_POSITION || file != own.file)
            PUSH(d->arena, &writer->wanted, (Inclusion){position, file});
    }
    PUSH(d->arena, &writer->wanted, own);
    uint32_t shared = 0;
    for (; shared < writer->open.count && writer->wanted.count != 0; shared++) {
        if (memcmp(&writer->open.items[shared], &LAST(&writer->wanted), sizeof own) != 0)
            break;
        writer->wanted.count--;
    }
    leave_files(writer, shared);
    while (writer->wanted.count != 0)
        enter_file(writer, writer->wanted.items[--writer->wanted.count]);
}

static void write_macro_change(void *argument, Position position, bool defines, Str text) {
    MacroWriter *writer = argument;
    DwarfPlace place = debug_place(writer->describer, position);
    // What has no line comes before the first file.
    if (place.line != 0 || writer->open.count != 0)
        move_to(writer, position);
    dwarf_macro_step(writer->section, defines ? MACRO_STEP_DEFINE : MACRO_STEP_UNDEFINE, place,
                     text);
}

void debug_write_macros(Describer *d) {
    MacroWriter writer = {d,
                          .section = dwarf_begin_macros(d->lowering->stream->object, d->version)};
    pp_for_each_macro_change(d->input->pp, write_macro_change, &writer);
    move_to(&writer, NO_POSITION);
    leave_files(&writer, 0);
    dwarf_macro_step(writer.section, MACRO_STEP_END, (DwarfPlace){0}, (Str){0});
}
