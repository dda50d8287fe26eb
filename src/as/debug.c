// The directives for unwind tables and line tables.
#include "as/assembler.h"

enum { MAX_FILE_NUMBER = 1 << 20 };

static unsigned read_register(Assembler *assembler) {
    int number = assembler->stream->target->read_dwarf_register(assembler);
    return number >= 0 ? number : (int)as_constant_in(assembler, 0, UINT16_MAX, "a register");
}

static void track_frame(Assembler *assembler, CfiKind kind) {
    Stream *stream = assembler->stream;
    // Inline assembly may stand inside a frame that the compiler opened.
    bool is_open = stream->frames.count != 0 && LAST(&stream->frames).kind != CFI_END;
    if (is_open == (kind == CFI_START))
        as_reject(assembler, is_open ? "the previous '.cfi_startproc' is still open"
                                     : "no '.cfi_startproc' comes before this");
    if (is_open && object_record(assembler->object, LAST(&stream->frames).label)->section !=
                       stream->section->number)
        as_reject(assembler, "the '.cfi_startproc' for this is in another section");
    if (kind == CFI_START || kind == CFI_END) {
        assembler->frame_section = kind == CFI_START ? stream->section : NULL;
        assembler->frame_position = stream->position;
        assembler->remembered_states = 0;
    }
    if (kind == CFI_RESTORE_STATE && assembler->remembered_states == 0)
        as_reject(assembler, "no '.cfi_remember_state' matches this");
    assembler->remembered_states += (kind == CFI_REMEMBER_STATE) - (kind == CFI_RESTORE_STATE);
}

static void read_pointer(Assembler *assembler, CfiKind kind) {
    unsigned encoding = (unsigned)as_constant_in(assembler, 0, UINT8_MAX, "the encoding");
    ObjSymbol symbol = 0;
    if (encoding != EH_POINTER_OMITTED) {
        if (eh_pointer_size(encoding) == 0)
            as_error(assembler, "unsupported pointer encoding");
        as_expect(assembler, ',');
        symbol = as_symbol_for(assembler, as_expression(assembler));
    }
    stream_cfi(assembler->stream, kind, encoding, symbol);
}

void as_cfi(Assembler *assembler, CfiKind kind) {
    Stream *stream = assembler->stream;
    track_frame(assembler, kind);
    if (kind == CFI_PERSONALITY || kind == CFI_LSDA) {
        read_pointer(assembler, kind);
        return;
    }
    unsigned takes = cfi_syntax[kind].takes;
    do {
        unsigned reg = takes & CFI_TAKES_REGISTER ? read_register(assembler) : 0;
        int64_t operand = kind == CFI_START && as_accept_word(assembler, "simple");
        if (takes == (CFI_TAKES_REGISTER | CFI_TAKES_OPERAND))
            as_expect(assembler, ',');
        if (takes & CFI_TAKES_OPERAND)
            operand = kind == CFI_REGISTER ? read_register(assembler) : as_constant(assembler);
        bool is_factored = kind == CFI_OFFSET || kind == CFI_VAL_OFFSET;
        if (is_factored && operand % stream->target->frame.data_alignment != 0)
            as_reject(assembler, "the offset is not a multiple of a stack slot");
        stream_cfi(stream, kind, reg, operand);
    } while ((kind == CFI_ESCAPE || takes == CFI_TAKES_REGISTER) && as_accept(assembler, ','));
}

void as_cfi_byte(Assembler *assembler, uint8_t operation) {
    track_frame(assembler, CFI_ESCAPE);
    stream_cfi(assembler->stream, CFI_ESCAPE, 0, operation);
}

static void choose_frame_sections(Assembler *assembler, int unused) {
    (void)unused;
    Stream *stream = assembler->stream;
    stream->wants_eh_frame = stream->wants_debug_frame = false;
    for (bool more = !as_at_end(assembler); more; more = as_accept(assembler, ',')) {
        if (as_accept_word(assembler, ".eh_frame"))
            stream->wants_eh_frame = true;
        else if (as_accept_word(assembler, ".debug_frame"))
            stream->wants_debug_frame = true;
        else
            as_error(assembler, "expected '.eh_frame' or '.debug_frame'");
    }
}

// .file "NAME", or .file NUMBER ["DIRECTORY"] "NAME" [md5 VALUE]
static void name_file(Assembler *assembler, int unused) {
    (void)unused;
    LineTable *table = &assembler->stream->lines;
    if (as_peek(assembler) == '"') {
        stream_source_name(assembler->stream, as_string(assembler));
        return;
    }
    as_cancel_description(assembler);
    uint32_t number = (uint32_t)as_constant_in(assembler, 0, MAX_FILE_NUMBER, "the file number");
    LineFile file = {.name = as_keep(assembler, as_string(assembler))};
    if (as_peek(assembler) == '"') {
        file.directory = file.name;
        file.name = as_keep(assembler, as_string(assembler));
    } else if (number != 0) {
        file = line_file_at(file.name);
    }
    file.has_checksum = as_accept_word(assembler, "md5") && as_peek(assembler);
    unsigned __int128 checksum = file.has_checksum ? as_wide_number(assembler) : 0;
    for (size_t i = sizeof file.checksum; i-- > 0; checksum >>= 8)
        file.checksum[i] = (uint8_t)checksum;
    if (number == 0)
        table->version = 5;
    while (table->files.count <= number)
        PUSH(assembler->arena, &table->files, (LineFile){0});
    table->files.items[number] = file;
}

static void read_view(Assembler *assembler, LineRow *row) {
    if (as_peek(assembler) == '-' || char_is(*assembler->at, CHAR_DIGIT)) {
        row->flags |= *assembler->at == '-' ? LINE_RESETS_VIEW : 0;
        as_constant_in(assembler, 0, 0, "a numeric view");
        return;
    }
    row->view = object_mention(assembler->object, as_name(assembler));
    if (object_record(assembler->object, row->view)->section != OBJ_UNDEFINED)
        as_error(assembler, "the view's symbol is already defined");
}

static void read_row_option(Assembler *assembler, LineRow *row) {
    Str word = as_word(assembler);
    if (word_is(word, "view"))
        read_view(assembler, row);
    else if (word_is(word, "is_stmt"))
        row->flags = (row->flags & ~LINE_IS_STATEMENT) | as_constant_in(assembler, 0, 1, "is_stmt");
    else if (word_is(word, "discriminator"))
        row->discriminator = (uint32_t)as_constant_in(assembler, 0, UINT32_MAX, "a discriminator");
    else if (word_is(word, "isa"))
        row->isa = (uint8_t)as_constant_in(assembler, 0, UINT8_MAX, "an isa");
    else if (word_is(word, "basic_block"))
        row->flags |= LINE_BASIC_BLOCK;
    else if (word_is(word, "prologue_end"))
        row->flags |= LINE_PROLOGUE_END;
    else if (word_is(word, "epilogue_begin"))
        row->flags |= LINE_EPILOGUE_BEGIN;
    else
        as_error(assembler, "unknown option '%.*s' of '.loc'", STR_ARGS(word));
}

static void locate(Assembler *assembler, int unused) {
    (void)unused;
    LineTable *table = &assembler->stream->lines;
    LineRow row = {.flags = assembler->last_row.flags & LINE_IS_STATEMENT,
                   .isa = assembler->last_row.isa,
                   .column = assembler->last_row.column};
    row.file = (uint32_t)as_constant_in(assembler, 0, MAX_FILE_NUMBER, "the file number");
    if (assembler->describes_text || row.file >= table->files.count ||
        table->files.items[row.file].name.length == 0)
        as_error(assembler, "no '.file' has the number %u", row.file);
    row.line = (uint32_t)as_constant_in(assembler, 0, UINT32_MAX, "the line");
    if (char_is(as_peek(assembler), CHAR_DIGIT))
        row.column = (uint32_t)as_constant_in(assembler, 0, UINT32_MAX, "the column");
    while (!as_at_end(assembler))
        read_row_option(assembler, &row);
    row.label = stream_here(assembler->stream);
    assembler->last_row = row;
    PUSH(assembler->arena, &table->rows, row);
}

const Directive as_debug_directives[] = {
    {".cfi_sections", choose_frame_sections, 0},
    {".file", name_file, 0},
    {".loc", locate, 0},
    {0},
};
