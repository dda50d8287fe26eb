// Reading .debug_line: a unit's table of files, and the program that gives each address its line.
#include "dwarf/reader.h"

typedef struct {
    const char *name;
    uint64_t directory;
    SourcePlace place; // empty until needed
} PathEntry;

typedef Vector(PathEntry) PathList;

typedef struct {
    uint64_t address;
    uint32_t file;
    uint32_t line;
    uint32_t column;
    uint32_t discriminator;
} Row;

// Rows with rising addresses.
typedef struct {
    uint32_t first;
    uint32_t end;
} Sequence;

struct UnitLines {
    UnitFormat format;
    uint8_t instruction_size;
    int8_t line_base;
    uint8_t line_range;
    uint8_t opcode_base;
    const char *operand_counts; // of the standard opcodes, from 1
    PathList directories;
    PathList files;
    Cursor program; // what has not been run yet
    Vector(Row) rows;
    Vector(Sequence) sequences;
    RangeIndex ranges; // of the sequences
};

static void add_old_file(Arena *arena, UnitLines *lines, Cursor *cursor, const char *name) {
    PathEntry file = {.name = name, .directory = cursor_uleb(cursor)};
    cursor_uleb(cursor); // time
    cursor_uleb(cursor); // size
    PUSH(arena, &lines->files, file);
}

// Before version 5 both tables count from 1.
static void read_old_paths(Arena *arena, UnitLines *lines, Cursor *cursor) {
    PUSH(arena, &lines->directories, (PathEntry){0});
    PUSH(arena, &lines->files, (PathEntry){0});
    for (const char *name; *(name = cursor_string(cursor));)
        PUSH(arena, &lines->directories, (PathEntry){.name = name});
    for (const char *name; *(name = cursor_string(cursor));)
        add_old_file(arena, lines, cursor, name);
}

static PathList read_paths(const DebugUnit *unit, UnitFormat format, Cursor *cursor) {
    struct {
        uint64_t content, form;
    } columns[UINT8_MAX];
    uint8_t column_count = cursor_byte(cursor);
    for (unsigned i = 0; i < column_count; i++) {
        columns[i].content = cursor_uleb(cursor);
        columns[i].form = cursor_uleb(cursor);
    }
    PathList paths = {0};
    uint64_t count = cursor_uleb(cursor);
    if (count > cursor->end - cursor->offset)
        cursor_fail(cursor, "a table of paths is longer than its header");
    while (count--) {
        PathEntry path = {0};
        for (unsigned i = 0; i < column_count; i++) {
            FormValue value = form_read(cursor, format, columns[i].form);
            if (columns[i].content == DW_LNCT_path)
                path.name = unit_string(unit, DEBUG_LINE, value);
            else if (columns[i].content == DW_LNCT_directory_index)
                path.directory = value.number;
        }
        PUSH(unit->reader->arena, &paths, path);
    }
    return paths;
}

static void read_header(const DebugUnit *unit, UnitLines *lines) {
    Cursor section = cursor_at(unit->reader, DEBUG_LINE, unit->root.slots[SLOT_LINES].number);
    UnitFormat *format = &lines->format;
    *format = unit->format;
    Cursor program = cursor_record(&section, &format->offset_size);
    format->version = (uint16_t)cursor_fixed(&program, 2);
    if (format->version < 2 || format->version > 5)
        cursor_fail(&program, "the DWARF version is not one of 2 to 5");
    if (format->version == 5)
        cursor_take(&program, 2); // the sizes of addresses and segment selectors
    Cursor header = cursor_part(&program, cursor_fixed(&program, format->offset_size));
    lines->instruction_size = cursor_byte(&header);
    cursor_take(&header, format->version >= 4 ? 2 : 1); // operations in a bundle, and is_stmt
    lines->line_base = (int8_t)cursor_byte(&header);
    lines->line_range = cursor_byte(&header);
    lines->opcode_base = cursor_byte(&header);
    if (lines->line_range == 0 || lines->opcode_base == 0)
        cursor_fail(&header, "a line program has no special opcodes");
    lines->operand_counts = cursor_take(&header, lines->opcode_base - 1u);
    if (format->version == 5) {
        lines->directories = read_paths(unit, *format, &header);
        lines->files = read_paths(unit, *format, &header);
    } else {
        read_old_paths(unit->reader->arena, lines, &header);
    }
    lines->program = program;
}

static UnitLines *lines_of(DebugUnit *unit) {
    if (!unit->lines) {
        unit->lines = NEW(unit->reader->arena, UnitLines);
        if (unit->root.slots[SLOT_LINES].class != CLASS_ABSENT)
            read_header(unit, unit->lines);
    }
    return unit->lines;
}

static const Row first_row = {.file = 1, .line = 1};

static void add_row(Arena *arena, UnitLines *lines, Row *row) {
    PUSH(arena, &lines->rows, *row);
    row->discriminator = 0;
}

static void end_sequence(DwarfReader *reader, UnitLines *lines, Row *row) {
    Sequence sequence = {lines->sequences.count ? LAST(&lines->sequences).end : 0,
                         lines->rows.count};
    if (sequence.first < sequence.end) {
        ranges_add(reader, &lines->ranges, lines->rows.items[sequence.first].address, row->address,
                   lines->sequences.count);
        PUSH(reader->arena, &lines->sequences, sequence);
    }
    *row = first_row;
}

static void run_extended(DwarfReader *reader, UnitLines *lines, Row *row) {
    Cursor *program = &lines->program;
    uint64_t length = cursor_uleb(program);
    Cursor operands = cursor_part(program, length);
    uint8_t opcode = length ? cursor_byte(&operands) : 0;
    if (opcode == DW_LNE_end_sequence)
        end_sequence(reader, lines, row);
    else if (opcode == DW_LNE_set_address)
        row->address = cursor_fixed(&operands, (unsigned)MIN(length - 1, sizeof row->address));
    else if (opcode == DW_LNE_set_discriminator)
        row->discriminator = (uint32_t)cursor_uleb(&operands);
    else if (opcode == DW_LNE_define_file)
        add_old_file(reader->arena, lines, &operands, cursor_string(&operands));
}

static void run_standard(DwarfReader *reader, UnitLines *lines, Row *row, uint8_t opcode) {
    Cursor *program = &lines->program;
    switch (opcode) {
    case DW_LNS_copy:
        add_row(reader->arena, lines, row);
        break;
    case DW_LNS_advance_pc:
        row->address += cursor_uleb(program) * lines->instruction_size;
        break;
    case DW_LNS_advance_line:
        row->line += (uint32_t)cursor_sleb(program);
        break;
    case DW_LNS_set_file:
        row->file = (uint32_t)cursor_uleb(program);
        break;
    case DW_LNS_set_column:
        row->column = (uint32_t)cursor_uleb(program);
        break;
    case DW_LNS_const_add_pc:
        row->address +=
            (UINT8_MAX - lines->opcode_base) / lines->line_range * lines->instruction_size;
        break;
    case DW_LNS_fixed_advance_pc:
        row->address += cursor_fixed(program, 2);
        break;
    default:
        for (uint8_t count = (uint8_t)lines->operand_counts[opcode - 1]; count; count--)
            cursor_uleb(program);
    }
}

const RangeIndex *unit_line_ranges(DebugUnit *unit) {
    UnitLines *lines = lines_of(unit);
    if (lines->program.offset == lines->program.end)
        return &lines->ranges;
    Row row = first_row;
    while (lines->program.offset < lines->program.end) {
        uint8_t opcode = cursor_byte(&lines->program);
        if (opcode >= lines->opcode_base) {
            opcode -= lines->opcode_base;
            row.address += opcode / lines->line_range * lines->instruction_size;
            row.line += (uint32_t)(lines->line_base + opcode % lines->line_range);
            add_row(unit->reader->arena, lines, &row);
        } else if (opcode == 0) {
            run_extended(unit->reader, lines, &row);
        } else {
            run_standard(unit->reader, lines, &row, opcode);
        }
    }
    ranges_sort(&lines->ranges);
    return &lines->ranges;
}

static const char *join_path(Arena *arena, const char *folder, const char *path) {
    return folder && *folder && *path != '/' ? arena_format(arena, "%s/%s", folder, path) : path;
}

SourcePlace unit_place(DebugUnit *unit, uint64_t file, uint64_t line) {
    UnitLines *lines = lines_of(unit);
    if (file >= lines->files.count || !lines->files.items[file].name)
        return (SourcePlace){.line = (uint32_t)line};
    PathEntry *entry = &lines->files.items[file];
    if (!entry->place.path) {
        Arena *arena = unit->reader->arena;
        const char *root = unit_string(unit, DEBUG_INFO, unit->root.slots[SLOT_DIRECTORY]);
        const char *folder = entry->directory < lines->directories.count
                                 ? lines->directories.items[entry->directory].name
                                 : NULL;
        // Folder 0 is that of the compilation.
        entry->place.name = join_path(arena, entry->directory ? folder : NULL, entry->name);
        entry->place.path =
            join_path(arena, root || entry->directory ? root : folder, entry->place.name);
    }
    return (SourcePlace){entry->place.path, entry->place.name, (uint32_t)line, 0, 0};
}

bool unit_find_line(DebugUnit *unit, uint64_t address, SourcePlace *place) {
    const AddressRange *range = ranges_find(unit_line_ranges(unit), address);
    if (!range)
        return false;
    const Row *rows = unit->lines->rows.items;
    Sequence rest = unit->lines->sequences.items[range->item];
    while (rest.end - rest.first > 1) {
        uint32_t middle = rest.first + (rest.end - rest.first) / 2;
        if (rows[middle].address <= address)
            rest.first = middle;
        else
            rest.end = middle;
    }
    const Row *row = &rows[rest.first];
    *place = unit_place(unit, row->file, row->line);
    place->column = row->column;
    place->discriminator = row->discriminator;
    return place->path != NULL;
}
