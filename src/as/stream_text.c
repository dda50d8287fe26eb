// Printing a stream as GNU assembly text. Names and bindings are not known until the file ends, so
// the text is written with holes for them, which are filled in last.
#include "as/stream_text.h"

#include "as/target.h"

enum { BYTES_PER_LINE = 64 };

const SectionLetter section_letters[] = {
    {'a', SHF_ALLOC},   {'w', SHF_WRITE}, {'x', SHF_EXECINSTR}, {'M', SHF_MERGE},
    {'S', SHF_STRINGS}, {'T', SHF_TLS},   {'e', SHF_EXCLUDE},   {'R', SHF_GNU_RETAIN},
};

const SectionTypeName section_type_names[] = {
    {"progbits", SHT_PROGBITS},
    {"nobits", SHT_NOBITS},
    {"note", SHT_NOTE},
    {"init_array", SHT_INIT_ARRAY},
    {"fini_array", SHT_FINI_ARRAY},
    {"preinit_array", SHT_PREINIT_ARRAY},
};

void text_append_quoted(Buffer *text, Str string) {
    buffer_byte(text, '"');
    for (size_t i = 0; i < string.length; i++) {
        uint8_t byte = string.text[i];
        if (byte == '"' || byte == '\\' || byte == '\n')
            buffer_append(text, (char[]){'\\', byte == '\n' ? 'n' : (char)byte}, 2);
        else if (byte >= ' ' && byte <= '~')
            buffer_byte(text, byte);
        else
            buffer_append(
                text, (char[]){'\\', '0' + (byte >> 6), '0' + (byte >> 3 & 7), '0' + (byte & 7)},
                4);
    }
    buffer_byte(text, '"');
}

static bool needs_quotes(Str name) {
    for (size_t i = 0; i < name.length; i++) {
        uint8_t byte = name.text[i];
        bool is_letter = ((byte | 0x20) >= 'a' && (byte | 0x20) <= 'z') || byte >= 0x80;
        bool may_follow = (byte >= '0' && byte <= '9') || byte == '$';
        if (!is_letter && byte != '_' && byte != '.' && !(may_follow && i > 0))
            return true;
    }
    return false;
}

// A quoted symbol has no escapes but those for a quote and a backslash.
static void append_name(Buffer *text, const Object *object, ObjSymbol symbol) {
    const SymbolDetails *details = object_record(object, symbol)->details;
    if (!details || !needs_quotes(details->name)) {
        object_spell(object, symbol, text);
        return;
    }
    buffer_byte(text, '"');
    for (size_t i = 0; i < details->name.length; i++) {
        if (details->name.text[i] == '"' || details->name.text[i] == '\\')
            buffer_byte(text, '\\');
        buffer_byte(text, details->name.text[i]);
    }
    buffer_byte(text, '"');
}

static void add_hole(Stream *stream, TextHole hole) {
    hole.offset = stream->text.length;
    PUSH(stream->object->arena, &stream->holes, hole);
}

void stream_print_symbol(Stream *stream, ObjSymbol symbol) {
    add_hole(stream, (TextHole){.kind = HOLE_NAME, .symbol = symbol});
}

void stream_print_choice(Stream *stream, ObjSymbol symbol, const char *if_local,
                         const char *otherwise) {
    add_hole(stream, (TextHole){0, symbol, HOLE_CHOICE, if_local, otherwise});
}

void stream_widen_text(Stream *stream, size_t offset, size_t count) {
    Buffer *text = &stream->text;
    buffer_reserve(text, count);
    memmove(text->bytes + offset + count, text->bytes + offset, text->length - offset);
    text->length += count;
    for (uint32_t i = stream->holes.count; i != 0 && stream->holes.items[i - 1].offset >= offset;
         i--)
        stream->holes.items[i - 1].offset += count;
    if (stream->last_here_offset >= offset)
        stream->last_here_offset += count;
}

static void add_stretch(Stream *stream, Stretch stretch) {
    object_stretch(stream->object, stream->section, stretch)->offset =
        (uint32_t)section_size(stream->section);
}

// The stretch's position is the number of its hole.
void stream_print_branch(Stream *stream, Stretch branch, const char *if_short,
                         const char *if_long) {
    branch.position = stream->holes.count;
    add_stretch(stream, branch);
    add_hole(stream, (TextHole){.kind = HOLE_TEXT, .if_local = if_short, .otherwise = if_long});
}

void stream_spell_symbol(Stream *stream, Buffer *text, ObjSymbol symbol) {
    Object *object = stream->object;
    if (object_details(object, symbol)->name.length == 0) {
        Buffer name = {.arena = object->arena};
        object_spell(object, symbol, &name);
        object_name(object, symbol, buffer_contents(&name));
        PUSH(object->arena, &stream->spelled_early, (EarlyName){symbol, buffer_contents(&name)});
    }
    append_name(text, object, symbol);
}

static void start_directive(Buffer *text, const char *directive) {
    buffer_byte(text, '\t');
    buffer_text(text, directive);
    buffer_byte(text, '\t');
}

static void start_definition(Stream *stream, const char *directive, ObjSymbol symbol) {
    add_hole(stream, (TextHole){.kind = HOLE_ATTRIBUTES, .symbol = symbol});
    if (directive)
        start_directive(&stream->text, directive);
    stream_print_symbol(stream, symbol);
}

void stream_print_label(Stream *stream, ObjSymbol symbol) {
    start_definition(stream, NULL, symbol);
    buffer_text(&stream->text, ":\n");
}

void text_quoted_directive(Stream *stream, const char *directive, Str string) {
    start_directive(&stream->text, directive);
    text_append_quoted(&stream->text, string);
    buffer_byte(&stream->text, '\n');
}

static void print_section_kind(Stream *stream, const SectionSpec *spec) {
    Buffer *text = &stream->text;
    buffer_text(text, ",\"");
    for (size_t i = 0; i < COUNT_OF(section_letters); i++)
        if (spec->flags & section_letters[i].flag)
            buffer_byte(text, section_letters[i].letter);
    if (spec->flags & stream->object->target->large_section_flag)
        buffer_byte(text, 'l');
    buffer_format(text, "%s%s\"", spec->linked_to ? "o" : "", spec->group ? "G" : "");
    for (size_t i = 0; i < COUNT_OF(section_type_names); i++)
        if (spec->type == section_type_names[i].type)
            buffer_format(text, ",@%s", section_type_names[i].name);
    if (spec->flags & SHF_MERGE)
        buffer_format(text, ",%u", spec->entry_size);
    const ObjSymbol symbols[] = {spec->linked_to, spec->group};
    for (size_t i = 0; i < COUNT_OF(symbols); i++)
        if (symbols[i]) {
            buffer_byte(text, ',');
            stream_print_symbol(stream, symbols[i]);
        }
    if (spec->group && spec->is_comdat)
        buffer_text(text, ",comdat");
    if (spec->unique)
        buffer_format(text, ",unique,%u", spec->unique - 1);
}

void text_switch(Stream *stream, const ObjSection *section) {
    const SectionSpec *spec = &section->spec;
    Buffer *text = &stream->text;
    bool has_own_directive = str_equal(spec->name, STR(".text")) ||
                             str_equal(spec->name, STR(".data")) ||
                             str_equal(spec->name, STR(".bss"));
    if (has_own_directive && !spec->group && !spec->unique && !spec->linked_to) {
        buffer_format(text, "\t%.*s\n", STR_ARGS(spec->name));
        return;
    }
    start_directive(text, ".section");
    if (needs_quotes(spec->name))
        text_append_quoted(text, spec->name);
    else
        buffer_str(text, spec->name);
    print_section_kind(stream, spec);
    buffer_byte(text, '\n');
}

void text_set_size(Stream *stream, ObjSymbol symbol, const uint64_t *size) {
    start_directive(&stream->text, ".size");
    stream_print_symbol(stream, symbol);
    buffer_text(&stream->text, size ? ", " : ", .-");
    if (size)
        buffer_decimal(&stream->text, (int64_t)*size);
    else
        stream_print_symbol(stream, symbol);
    buffer_byte(&stream->text, '\n');
}

void text_alias(Stream *stream, ObjSymbol symbol, ObjSymbol target) {
    start_definition(stream, ".set", symbol);
    buffer_text(&stream->text, ", ");
    stream_print_symbol(stream, target);
    buffer_byte(&stream->text, '\n');
}

void text_common(Stream *stream, ObjSymbol symbol, uint64_t size, uint64_t alignment) {
    start_definition(stream, ".comm", symbol);
    buffer_format(&stream->text, ", %llu, %llu\n", (unsigned long long)size,
                  (unsigned long long)alignment);
}

void text_align(Stream *stream, uint64_t alignment, uint32_t limit) {
    start_directive(&stream->text, ".balign");
    buffer_decimal(&stream->text, (int64_t)alignment);
    if (limit != 0)
        buffer_format(&stream->text, ",,%u", limit);
    buffer_byte(&stream->text, '\n');
    if (stream->section->spec.flags & SHF_EXECINSTR)
        add_stretch(
            stream,
            (Stretch){.kind = STRETCH_ALIGN, .value.addend = (int64_t)alignment, .limit = limit});
}

void text_bytes(Stream *stream, Str bytes) {
    for (size_t at = 0; at < bytes.length; at += BYTES_PER_LINE) {
        Str line = {bytes.text + at, MIN(bytes.length - at, BYTES_PER_LINE)};
        bool ends_in_zero = line.text[line.length - 1] == '\0';
        line.length -= ends_in_zero;
        text_quoted_directive(stream, ends_in_zero ? ".string" : ".ascii", line);
    }
}

void text_value(Stream *stream, const char *directive, ObjValue value, unsigned modifier) {
    Buffer *text = &stream->text;
    start_directive(text, directive);
    if (value.symbol)
        stream_print_symbol(stream, value.symbol);
    if (modifier)
        buffer_format(text, "@%s", stream->target->modifiers[modifier]);
    if (value.symbol && value.addend > 0)
        buffer_byte(text, '+');
    if (!value.symbol || value.addend != 0)
        buffer_decimal(text, value.addend);
    if (value.minus) {
        buffer_byte(text, '-');
        stream_print_symbol(stream, value.minus);
    }
    buffer_byte(text, '\n');
}

void text_cfi(Stream *stream, CfiKind kind, unsigned reg, int64_t operand) {
    Buffer *text = &stream->text;
    unsigned takes = cfi_syntax[kind].takes;
    buffer_byte(text, '\t');
    buffer_text(text, cfi_syntax[kind].directive);
    if (takes & CFI_TAKES_REGISTER) {
        buffer_byte(text, ' ');
        buffer_decimal(text, reg);
    }
    if (takes & CFI_TAKES_OPERAND) {
        buffer_text(text, takes & CFI_TAKES_REGISTER ? ", " : " ");
        if (kind == CFI_PERSONALITY || kind == CFI_LSDA)
            stream_print_symbol(stream, (ObjSymbol)operand);
        else
            buffer_decimal(text, operand);
    }
    buffer_text(text, kind == CFI_START && operand ? " simple\n" : "\n");
}

// ---- Filling in the holes

static void print_attribute(Buffer *text, const Object *object, ObjSymbol symbol,
                            const char *directive, const char *rest) {
    if (!directive || !rest)
        return;
    start_directive(text, directive);
    append_name(text, object, symbol);
    buffer_text(text, rest);
}

static void print_attributes(Buffer *text, const Object *object, ObjSymbol symbol) {
    static const char *const bindings[16] = {[STB_GLOBAL] = ".globl", [STB_WEAK] = ".weak"};
    static const char *const visibilities[4] = {
        [STV_INTERNAL] = ".internal", [STV_HIDDEN] = ".hidden", [STV_PROTECTED] = ".protected"};
    static const char *const types[16] = {[STT_OBJECT] = ", @object\n",
                                          [STT_TLS] = ", @object\n",
                                          [STT_FUNC] = ", @function\n",
                                          [STT_GNU_IFUNC] = ", @gnu_indirect_function\n"};
    const SymbolRecord *record = object_record(object, symbol);
    const SymbolDetails *details = record->details;
    if (!details)
        return;
    bool is_defined = record->section != OBJ_UNDEFINED;
    if (is_defined || details->binding == STB_WEAK)
        print_attribute(text, object, symbol, bindings[details->binding], "\n");
    print_attribute(text, object, symbol, visibilities[details->visibility], "\n");
    if (is_defined)
        print_attribute(text, object, symbol, ".type", types[details->type]);
}

static void fill_hole(Buffer *text, const Object *object, const TextHole *hole) {
    const SymbolDetails *details = object_record(object, hole->symbol)->details;
    if (hole->kind == HOLE_NAME)
        append_name(text, object, hole->symbol);
    else if (hole->kind == HOLE_ATTRIBUTES)
        print_attributes(text, object, hole->symbol);
    else if (hole->kind == HOLE_TEXT)
        buffer_text(text, hole->if_local);
    else
        buffer_text(text, object_binds_locally(details) ? hole->if_local : hole->otherwise);
}

static void choose_branches(Stream *stream, ObjSection *section) {
    object_measure(stream->object, section);
    for (uint32_t i = 0; i < section->stretches.count; i++)
        if (section->stretches.items[i].is_long) {
            TextHole *hole = &stream->holes.items[section->stretches.items[i].position];
            hole->if_local = hole->otherwise;
        }
}

Str text_finish(Stream *stream) {
    const Object *object = stream->object;
    for (uint32_t i = 1; i < object->sections.count; i++)
        choose_branches(stream, object->sections.items[i]);
    Buffer text = {.arena = object->arena};
    buffer_reserve(&text, stream->text.length + 8 * (size_t)stream->holes.count);
    size_t done = 0;
    for (uint32_t i = 0; i < stream->holes.count; i++) {
        const TextHole *hole = &stream->holes.items[i];
        buffer_append(&text, stream->text.bytes + done, hole->offset - done);
        done = hole->offset;
        fill_hole(&text, object, hole);
    }
    buffer_append(&text, stream->text.bytes + done, stream->text.length - done);

    for (ObjSymbol symbol = 1; symbol < object->symbols.count; symbol++)
        if (object->symbols.items[symbol].section == OBJ_UNDEFINED)
            print_attributes(&text, object, symbol);
    for (uint32_t i = 0; i < stream->spelled_early.count; i++) {
        EarlyName early = stream->spelled_early.items[i];
        if (str_equal(early.name, object_record(object, early.symbol)->details->name))
            continue;
        buffer_format(&text, "\t.set\t%.*s, ", STR_ARGS(early.name));
        append_name(&text, object, early.symbol);
        buffer_byte(&text, '\n');
    }
    return buffer_contents(&text);
}
