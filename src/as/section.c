// The directives that choose the section.
#include "as/assembler.h"

#include "as/stream_text.h"

#include <stdlib.h>

static void switch_to(Assembler *assembler, ObjSection *section) {
    assembler->previous_section = assembler->stream->section;
    stream_switch(assembler->stream, section);
}

// Reads a subsection's number, if there is one, and returns that part of the section.
static ObjSection *read_subsection(Assembler *assembler, SectionSpec spec, bool has_number) {
    spec.subsection = 0;
    ObjSection *whole = object_section(assembler->object, &spec);
    if (!has_number)
        return whole;
    spec = whole->spec;
    spec.subsection = (uint32_t)as_constant_in(assembler, 0, INT32_MAX, "a subsection");
    if (spec.subsection && spec.type == SHT_NOBITS)
        as_reject(assembler, "a section of zeros cannot have subsections");
    ObjSection *part = object_section(assembler->object, &spec);
    part->start = whole->start;
    return part;
}

static void subsection(Assembler *assembler, int unused) {
    (void)unused;
    switch_to(assembler, read_subsection(assembler, assembler->stream->section->spec, true));
}

// Within a section, the line table must go by rising addresses.
static void sort_rows_by_subsection(Assembler *assembler) {
    const Object *object = assembler->object;
    LineTable *table = &assembler->stream->lines;
    uint32_t count = table->rows.count;
    const LineRow *rows = arena_copy(assembler->arena, table->rows.items, count * sizeof *rows);
    uint64_t *keys = NEW_ARRAY(assembler->arena, uint64_t, count);
    for (uint32_t i = 0; i < count; i++) {
        const ObjSection *home =
            object->sections.items[object_record(object, rows[i].label)->section];
        keys[i] = (uint64_t)home->spec.subsection << 32 | i;
    }
    qsort(keys, count, sizeof *keys, compare_uint64);
    for (uint32_t i = 0; i < count; i++)
        table->rows.items[i] = rows[(uint32_t)keys[i]];
}

void as_join_subsections(Assembler *assembler) {
    Object *object = assembler->object;
    Vector(uint64_t) keys = {0};
    for (uint32_t i = 1; i < object->sections.count; i++) {
        uint64_t number = object->sections.items[i]->spec.subsection;
        if (number != 0)
            PUSH(assembler->arena, &keys, number << 32 | i);
    }
    if (keys.count == 0)
        return;
    sort_rows_by_subsection(assembler);
    qsort(keys.items, keys.count, sizeof *keys.items, compare_uint64);
    for (uint32_t i = 0; i < keys.count; i++)
        object_join_subsection(object, object->sections.items[(uint32_t)keys.items[i]]);
}

static void standard_section(Assembler *assembler, int which) {
    static const char *const names[] = {".text", ".data", ".bss"};
    SectionSpec spec = section_spec_for(str_from(names[which]));
    switch_to(assembler, read_subsection(assembler, spec, !as_at_end(assembler)));
}

static Str read_section_name(Assembler *assembler) {
    if (as_peek(assembler) == '"')
        return as_keep(assembler, as_string(assembler));
    const char *start = assembler->at;
    while (!char_is(*assembler->at, CHAR_SPACE | assembler->enders) && *assembler->at != ',')
        assembler->at++;
    if (assembler->at == start)
        as_error(assembler, "expected the name of a section");
    return (Str){start, assembler->at - start};
}

static uint32_t read_type(Assembler *assembler) {
    if (!as_accept(assembler, '@'))
        as_accept(assembler, '%');
    if (char_is(as_peek(assembler), CHAR_DIGIT))
        return (uint32_t)as_constant(assembler);
    Str name = as_name(assembler);
    for (size_t i = 0; i < COUNT_OF(section_type_names); i++)
        if (word_is(name, section_type_names[i].name))
            return section_type_names[i].type;
    if (!word_is(name, "unwind"))
        as_error(assembler, "unknown section type '%.*s'", STR_ARGS(name));
    return assembler->object->target->unwind_section_type;
}

static uint64_t flag_for(Assembler *assembler, char letter) {
    for (size_t i = 0; i < COUNT_OF(section_letters); i++)
        if (letter == section_letters[i].letter)
            return section_letters[i].flag;
    if (letter == 'l')
        return assembler->object->target->large_section_flag;
    if (letter != 'G' && letter != 'o')
        as_error(assembler, "unknown section flag '%c'", letter);
    return letter == 'G' ? SHF_GROUP : SHF_LINK_ORDER;
}

static bool accept_keyword(Assembler *assembler, const char *keyword) {
    const char *start = assembler->at;
    if (as_accept(assembler, ',') && as_accept_word(assembler, keyword))
        return true;
    assembler->at = start;
    return false;
}

// "FLAGS"[, @TYPE[, ENTRY SIZE][, LINKED SYMBOL][, GROUP[, comdat]][, unique, NUMBER]]
static void read_kind(Assembler *assembler, SectionSpec *spec) {
    uint64_t flags = 0;
    Str letters = as_string(assembler);
    for (size_t i = 0; i < letters.length; i++) {
        if (letters.text[i] != '?') {
            flags |= flag_for(assembler, letters.text[i]);
            continue;
        }
        spec->group = assembler->stream->section->spec.group;
        spec->is_comdat = assembler->stream->section->spec.is_comdat;
    }
    spec->flags |= flags & ~(uint64_t)(SHF_GROUP | SHF_LINK_ORDER);
    const char *after_flags = assembler->at;
    bool has_type = !accept_keyword(assembler, "unique");
    assembler->at = after_flags;
    if (has_type && as_accept(assembler, ',')) {
        uint32_t type = read_type(assembler);
        bool is_array = spec->entry_size != 0; // old compilers call .init_array @progbits
        spec->type = is_array && type == SHT_PROGBITS ? spec->type : type;
    }
    if (flags & SHF_MERGE) {
        as_expect(assembler, ',');
        spec->entry_size = (uint32_t)as_constant_in(assembler, 1, INT32_MAX, "the entry size");
    }
    if (flags & SHF_LINK_ORDER) {
        as_expect(assembler, ',');
        spec->linked_to = as_symbol(assembler);
    }
    if (flags & SHF_GROUP) {
        as_expect(assembler, ',');
        spec->group = object_symbol(assembler->object, read_section_name(assembler));
        spec->is_comdat = accept_keyword(assembler, "comdat");
    }
    if (accept_keyword(assembler, "unique")) {
        as_expect(assembler, ',');
        spec->unique = 1 + (uint32_t)as_constant_in(assembler, 0, UINT32_MAX - 1, "the number");
    }
}

static bool has_large_name(Str name) {
    static const char *const stems[] = {".lbss", ".ldata", ".lrodata"};
    for (size_t i = 0; i < COUNT_OF(stems); i++)
        if (section_name_has_stem(name, stems[i]))
            return true;
    return false;
}

static void named_section(Assembler *assembler, int pushes) {
    SectionSpec spec = section_spec_for(read_section_name(assembler));
    if (has_large_name(spec.name))
        spec.flags |= assembler->object->target->large_section_flag;
    bool has_kind = as_accept(assembler, ',');
    const char *number =
        pushes && has_kind && char_is(as_peek(assembler), CHAR_DIGIT) ? assembler->at : NULL;
    if (number) {
        as_constant(assembler);
        has_kind = as_accept(assembler, ',');
    }
    if (has_kind)
        read_kind(assembler, &spec);
    const char *end = assembler->at;
    assembler->at = number ? number : end;
    ObjSection *section = read_subsection(assembler, spec, number);
    assembler->at = end;
    if (pushes)
        PUSH(assembler->arena, &assembler->section_stack,
             (SectionPair){assembler->stream->section, assembler->previous_section});
    switch_to(assembler, section);
    if (has_kind && spec.flags & ~section->spec.flags)
        as_reject(assembler, "section '%.*s' had other flags before", STR_ARGS(spec.name));
    if (has_kind && spec.flags & SHF_MERGE && spec.entry_size != section->spec.entry_size)
        as_reject(assembler, "section '%.*s' had another entry size before", STR_ARGS(spec.name));
}

static void pop_section(Assembler *assembler, int unused) {
    (void)unused;
    if (assembler->section_stack.count == 0)
        as_reject(assembler, "no '.pushsection' matches this");
    SectionPair pair = assembler->section_stack.items[--assembler->section_stack.count];
    stream_switch(assembler->stream, pair.current);
    assembler->previous_section = pair.previous;
}

static void previous_section(Assembler *assembler, int unused) {
    (void)unused;
    if (!assembler->previous_section)
        as_reject(assembler, "there is no previous section");
    switch_to(assembler, assembler->previous_section);
}

static void identify(Assembler *assembler, int unused) {
    (void)unused;
    stream_comment(assembler->stream, as_string(assembler));
}

const Directive as_section_directives[] = {
    {".text", standard_section, 0},
    {".data", standard_section, 1},
    {".bss", standard_section, 2},
    {".section", named_section, false},
    {".pushsection", named_section, true},
    {".popsection", pop_section, 0},
    {".subsection", subsection, 0},
    {".previous", previous_section, 0},
    {".ident", identify, 0},
    {0},
};
