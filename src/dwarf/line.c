// Encoding the line table as a DWARF line-number program, with one sequence for each section.
#include "dwarf/line.h"

#include "dwarf/info.h"

// A special opcode advances the line by LINE_BASE plus less than LINE_RANGE, and the address too.
enum {
    OPCODE_BASE = 13,
    LINE_BASE = -5,
    LINE_RANGE = 14,
    LONGEST_SPECIAL_STEP = (255 - OPCODE_BASE) / LINE_RANGE,
    LONGEST_ROW = 64,
};

typedef struct {
    Object *object;
    const LineTable *table;
    ObjSection *section;
    Buffer *out;
} LineWriter;

LineFile line_file_at(Str path) {
    const char *slash = memrchr(path.text, '/', path.length);
    if (!slash || slash == path.text)
        return (LineFile){.name = path};
    size_t length = slash - path.text;
    return (LineFile){.directory = {path.text, length},
                      .name = {slash + 1, path.length - length - 1}};
}

// File 0 is the primary source file, which is file 1 unless it was given.
static LineFile file_numbered(const LineTable *table, uint32_t number) {
    LineFile file = table->files.items[number];
    if (file.name.length == 0 && number == 0 && table->files.count > 1)
        file = table->files.items[1];
    if (file.name.length == 0)
        file.name = STR("<unknown>");
    return file;
}

// Appends each directory once, from index 1 on, and returns the index for each file. Index 0 is
// the directory of the compilation.
static uint32_t *list_directories(const LineWriter *writer, Buffer *list, uint32_t *count) {
    Arena *arena = writer->object->arena;
    const LineTable *table = writer->table;
    uint32_t *indices = NEW_ARRAY(arena, uint32_t, table->files.count);
    Map seen = {.arena = arena};
    for (uint32_t i = 0; i < table->files.count; i++) {
        Str directory = file_numbered(table, i).directory;
        if (directory.length == 0 ||
            (table->version >= 5 && str_equal(directory, table->files.items[0].directory)))
            continue;
        MapEntry *entry = map_entry(&seen, directory);
        if (!entry->value) {
            entry->value = (void *)(uintptr_t)seen.count;
            dwarf_append_string(list, directory);
        }
        indices[i] = (uint32_t)(uintptr_t)entry->value;
    }
    *count = seen.count;
    return indices;
}

static void write_files(const LineWriter *writer) {
    const LineTable *table = writer->table;
    Buffer *out = writer->out, directories = {.arena = writer->object->arena};
    uint32_t directory_count;
    const uint32_t *indices = list_directories(writer, &directories, &directory_count);
    if (table->version < 5) {
        dwarf_append_string(out, buffer_contents(&directories));
        for (uint32_t i = 1; i < table->files.count; i++) {
            dwarf_append_string(out, file_numbered(table, i).name);
            append_uleb128(out, indices[i]);
            append_integer(out, 0, 2); // neither time nor size is known
        }
        buffer_byte(out, 0);
        return;
    }
    buffer_append(out, (uint8_t[]){1, DW_LNCT_path, DW_FORM_string}, 3);
    append_uleb128(out, directory_count + 1);
    Str home = table->files.items[0].directory;
    dwarf_append_string(out, home.length ? home : STR("."));
    buffer_str(out, buffer_contents(&directories));

    bool has_checksums = true;
    for (uint32_t i = 0; i < table->files.count; i++)
        has_checksums &= file_numbered(table, i).has_checksum;
    static const uint8_t columns[] = {DW_LNCT_path,  DW_FORM_string, DW_LNCT_directory_index,
                                      DW_FORM_udata, DW_LNCT_MD5,    DW_FORM_data16};
    buffer_byte(out, 2 + has_checksums);
    buffer_append(out, columns, 2 * (2 + has_checksums));
    append_uleb128(out, table->files.count);
    for (uint32_t i = 0; i < table->files.count; i++) {
        LineFile file = file_numbered(table, i);
        dwarf_append_string(out, file.name);
        append_uleb128(out, indices[i]);
        buffer_append(out, file.checksum, has_checksums ? sizeof file.checksum : 0);
    }
}

static void write_header(const LineWriter *writer) {
    static const uint8_t operand_counts[OPCODE_BASE - 1] = {0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1};
    Buffer *out = writer->out;
    unsigned version = writer->table->version;
    append_integer(out, version, 2);
    if (version >= 5)
        append_integer(out, DWARF_ADDRESS_SIZE, 2); // and no segment selectors
    size_t length_field = out->length;
    append_integer(out, 0, 4);
    buffer_byte(out, 1 << writer->object->target->instruction_shift);
    if (version >= 4)
        buffer_byte(out, 1); // operations in an instruction
    buffer_append(out, (int8_t[]){true, LINE_BASE, LINE_RANGE, OPCODE_BASE}, 4);
    buffer_append(out, operand_counts, sizeof operand_counts);
    write_files(writer);
    dwarf_patch_length(out, length_field);
}

// The next four write at `out`, where there is room, and return the end of what they wrote.
static inline uint8_t *extended_opcode(uint8_t *out, int opcode, size_t operand_size) {
    return mempcpy(out, (uint8_t[]){0, (uint8_t)(operand_size + 1), (uint8_t)opcode}, 3);
}

static inline uint8_t *set_register(uint8_t *out, int opcode, uint32_t old_value, uint32_t value) {
    if (value == old_value)
        return out;
    *out = opcode;
    return write_uleb128(out + 1, value);
}

static inline uint8_t *write_changes(uint8_t *out, const LineRow *before, const LineRow *row) {
    out = set_register(out, DW_LNS_set_file, before->file, row->file);
    out = set_register(out, DW_LNS_set_column, before->column, row->column);
    if (row->discriminator != 0) {
        size_t size = uleb128_size(row->discriminator);
        out =
            write_uleb128(extended_opcode(out, DW_LNE_set_discriminator, size), row->discriminator);
    }
    out = set_register(out, DW_LNS_set_isa, before->isa, row->isa);
    if ((before->flags ^ row->flags) & LINE_IS_STATEMENT)
        *out++ = DW_LNS_negate_stmt;
    if (LIKELY(!(row->flags & (LINE_BASIC_BLOCK | LINE_PROLOGUE_END | LINE_EPILOGUE_BEGIN))))
        return out;
    if (row->flags & LINE_BASIC_BLOCK)
        *out++ = DW_LNS_set_basic_block;
    if (row->flags & LINE_PROLOGUE_END)
        *out++ = DW_LNS_set_prologue_end;
    if (row->flags & LINE_EPILOGUE_BEGIN)
        *out++ = DW_LNS_set_epilogue_begin;
    return out;
}

// Advances by so many lines and units of code, and adds a row.
static inline uint8_t *write_step(uint8_t *out, int64_t lines, uint64_t units) {
    if (lines < LINE_BASE || lines >= LINE_BASE + LINE_RANGE) {
        *out = DW_LNS_advance_line;
        out = write_sleb128(out + 1, lines);
        lines = 0;
    }
    uint64_t opcode = OPCODE_BASE + (lines - LINE_BASE);
    if (opcode + units * LINE_RANGE > UINT8_MAX) {
        if (opcode + (units - LONGEST_SPECIAL_STEP) * LINE_RANGE <= UINT8_MAX) {
            *out++ = DW_LNS_const_add_pc;
            units -= LONGEST_SPECIAL_STEP;
        } else {
            out = set_register(out, DW_LNS_advance_pc, 0, (uint32_t)units);
            units = 0;
        }
    }
    *out = opcode + units * LINE_RANGE;
    return out + 1;
}

static uint8_t *set_address(const LineWriter *writer, uint8_t *out, ObjValue address) {
    out = extended_opcode(out, DW_LNE_set_address, DWARF_ADDRESS_SIZE);
    object_fixup(writer->object, writer->section, (char *)out - writer->out->bytes,
                 (FixupKind){.size = DWARF_ADDRESS_SIZE}, address, NO_POSITION);
    memset(out, 0, DWARF_ADDRESS_SIZE);
    return out + DWARF_ADDRESS_SIZE;
}

// `next` links the rows of one section, by one more than their indices.
static void write_sequence(const LineWriter *writer, const ObjSection *code, const uint32_t *next,
                           uint32_t first) {
    Object *object = writer->object;
    Buffer *data = writer->out;
    const LineRow *before = &(LineRow){.file = 1, .line = 1, .flags = LINE_IS_STATEMENT};
    uint64_t address = 0;
    int64_t view = 0;
    unsigned shift = object->target->instruction_shift;
    for (uint32_t link = first; link; link = next[link - 1]) {
        const LineRow *row = &writer->table->rows.items[link - 1];
        uint64_t offset = row->mark ? code->marks.items[row->mark - 1].offset
                                    : object_record(object, row->label)->value;
        uint8_t *out = write_changes((uint8_t *)buffer_reserve(data, LONGEST_ROW), before, row);
        view = offset == address ? view + 1 : 0;
        if (link == first || (view != 0 && row->flags & LINE_RESETS_VIEW)) {
            out = set_address(writer, out,
                              (ObjValue){row->label, .addend = row->mark ? (int64_t)offset : 0});
            address = offset;
            view = 0;
        }
        out = write_step(out, (int64_t)row->line - before->line,
                         (offset >> shift) - (address >> shift));
        data->length = (char *)out - data->bytes;
        if (row->view)
            object_equate(object, row->view, &(ObjExpression){.left.addend = view});
        address = offset;
        before = row;
    }
    uint8_t *out = set_register(
        (uint8_t *)buffer_reserve(data, LONGEST_ROW), DW_LNS_advance_pc, 0,
        (uint32_t)((align_up(section_size(code), 1 << shift) >> shift) - (address >> shift)));
    data->length = (char *)extended_opcode(out, DW_LNE_end_sequence, 0) - data->bytes;
}

void dwarf_write_lines(Object *object, const LineTable *table) {
    if (table->files.count == 0)
        return;
    ObjSection *section = dwarf_section(object, ".debug_line");
    if (section->data.length != 0) {
        if (table->rows.count != 0)
            diag_error(object->diag, NO_POSITION, "'.loc' is used, but .debug_line has contents");
        return;
    }
    LineWriter writer = {object, table, section, &section->data};
    append_integer(writer.out, 0, 4);
    write_header(&writer);

    uint32_t *first = NEW_ARRAY(object->arena, uint32_t, object->sections.count);
    uint32_t *next = NEW_ARRAY(object->arena, uint32_t, table->rows.count);
    for (uint32_t link = table->rows.count; link > 0; link--) {
        uint32_t number = object_record(object, table->rows.items[link - 1].label)->section;
        next[link - 1] = first[number];
        first[number] = link;
    }
    for (uint32_t i = 1; i < object->sections.count; i++)
        if (first[i])
            write_sequence(&writer, object->sections.items[i], next, first[i]);
    dwarf_patch_length(writer.out, 0);
}
