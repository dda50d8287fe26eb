// The sections and symbols of an object under construction, and the ways to add to a section.
#include "obj/object.h"

Object *object_create(Arena *arena, Diagnostics *diag, const ObjTarget *target) {
    Object *object = NEW(arena, Object);
    *object = (Object){
        .arena = arena,
        .diag = diag,
        .target = target,
        .symbols_by_name = {.arena = arena},
        .label_pages = {.arena = arena},
        .sections_by_name = {.arena = arena},
        .scratch = {.arena = arena},
    };
    object_label(object);
    PUSH(arena, &object->sections, NULL);
    return object;
}

// ---- Sections

enum { READ_WRITE = SHF_ALLOC | SHF_WRITE, READ_EXECUTE = SHF_ALLOC | SHF_EXECINSTR };

// Each also covers the names that go on from it after a dot.
static const struct {
    const char *name;
    uint32_t type;
    uint32_t flags;
    uint32_t entry_size;
} conventions[] = {
    {".text", SHT_PROGBITS, READ_EXECUTE, 0},
    {".data", SHT_PROGBITS, READ_WRITE, 0},
    {".bss", SHT_NOBITS, READ_WRITE, 0},
    {".rodata", SHT_PROGBITS, SHF_ALLOC, 0},
    {".tdata", SHT_PROGBITS, READ_WRITE | SHF_TLS, 0},
    {".tbss", SHT_NOBITS, READ_WRITE | SHF_TLS, 0},
    {".init_array", SHT_INIT_ARRAY, READ_WRITE, 8},
    {".fini_array", SHT_FINI_ARRAY, READ_WRITE, 8},
    {".preinit_array", SHT_PREINIT_ARRAY, READ_WRITE, 8},
    {".init", SHT_PROGBITS, READ_EXECUTE, 0},
    {".fini", SHT_PROGBITS, READ_EXECUTE, 0},
    {".data1", SHT_PROGBITS, READ_WRITE, 0},
    {".rodata1", SHT_PROGBITS, SHF_ALLOC, 0},
    {".ldata", SHT_PROGBITS, READ_WRITE, 0},
    {".lbss", SHT_NOBITS, READ_WRITE, 0},
    {".lrodata", SHT_PROGBITS, SHF_ALLOC, 0},
    {".got", SHT_PROGBITS, READ_WRITE, 0},
    {".persistent", SHT_PROGBITS, READ_WRITE, 0},
    {".noinit", SHT_NOBITS, READ_WRITE, 0},
    {".gnu.linkonce.b", SHT_NOBITS, READ_WRITE, 0},
    {".note.GNU-stack", SHT_PROGBITS, 0, 0},
    {".note", SHT_NOTE, 0, 0},
};

bool section_name_has_stem(Str name, const char *stem) {
    size_t length = strlen(stem);
    return str_starts_with(name, (Str){stem, length}) &&
           (name.length == length || name.text[length] == '.');
}

SectionSpec section_spec_for(Str name) {
    for (size_t i = 0; i < COUNT_OF(conventions); i++) {
        if (section_name_has_stem(name, conventions[i].name))
            return (SectionSpec){.name = name,
                                 .type = conventions[i].type,
                                 .flags = conventions[i].flags,
                                 .entry_size = conventions[i].entry_size};
    }
    return (SectionSpec){.name = name, .type = SHT_PROGBITS};
}

ObjSection *object_section(Object *object, const SectionSpec *spec) {
    uint32_t identity[] = {spec->group, spec->linked_to, spec->unique, spec->subsection,
                           (uint32_t)spec->flags & SHF_GNU_RETAIN};
    Buffer *key = &object->scratch;
    key->length = 0;
    buffer_append(key, identity, sizeof identity);
    buffer_str(key, spec->name);
    MapEntry *entry = map_entry(&object->sections_by_name, buffer_contents(key));
    if (entry->value)
        return entry->value;

    ObjSection *section = NEW(object->arena, ObjSection);
    entry->key = arena_string(object->arena, buffer_contents(key));
    entry->value = section;
    // Even an empty section has a place, for a fix-up or a stretch of no size.
    section->data = (Buffer){.bytes = "", .arena = object->arena};
    section->number = object->sections.count;
    section->alignment = 1;
    section->spec = *spec;
    section->spec.name.text = entry->key + sizeof identity;
    PUSH(object->arena, &object->sections, section);
    section->start = object_label(object);
    object_define(object, section, section->start);
    object_details(object, section->start)->type = STT_SECTION;
    if (spec->subsection) { // a stretch of no size, so that nothing after it counts as settled
        object_stretch(object, section, (Stretch){.kind = STRETCH_ALIGN, .value.addend = 1});
        section->awaits_values = true;
    }
    return section;
}

void object_join_subsection(Object *object, ObjSection *part) {
    SectionSpec spec = part->spec;
    spec.subsection = 0;
    ObjSection *whole = object_section(object, &spec);
    uint32_t bytes_before = (uint32_t)whole->data.length, stretches_before = whole->stretches.count;
    for (uint32_t i = 0; i < part->stretches.count; i++) {
        object_stretch(object, whole, part->stretches.items[i]);
        LAST(&whole->stretches).offset = bytes_before + part->stretches.items[i].offset;
    }
    for (uint32_t i = 0; i < part->fixups.count; i++) {
        PUSH(object->arena, &whole->fixups, part->fixups.items[i]);
        LAST(&whole->fixups).offset += bytes_before;
    }
    for (uint32_t i = 0; i < part->moving_labels.count; i++) {
        SymbolRecord *label = object_record(object, part->moving_labels.items[i]);
        label->section = whole->number;
        label->value += bytes_before;
        label->stretches += stretches_before;
        PUSH(object->arena, &whole->moving_labels, part->moving_labels.items[i]);
    }
    buffer_str(&whole->data, buffer_contents(&part->data));
    whole->alignment = MAX(whole->alignment, part->alignment);
    *part = (ObjSection){.spec = part->spec, .number = part->number, .start = whole->start};
}

// ---- Symbols

SymbolDetails *object_details(Object *object, ObjSymbol symbol) {
    SymbolRecord *record = object_record(object, symbol);
    if (!record->details)
        record->details = NEW(object->arena, SymbolDetails);
    return record->details;
}

void object_equate(Object *object, ObjSymbol symbol, const ObjExpression *expression) {
    SymbolRecord *record = object_record(object, symbol);
    if (expression->operation == OBJ_IDENTITY && value_is_constant(expression->left)) {
        record->section = OBJ_ABSOLUTE;
        record->value = expression->left.addend;
        return;
    }
    record->section = OBJ_EQUATED;
    object_details(object, symbol)->expression =
        arena_copy(object->arena, expression, sizeof *expression);
}

void object_common(Object *object, ObjSymbol symbol, uint64_t size, uint64_t alignment) {
    SymbolRecord *record = object_record(object, symbol);
    record->section = OBJ_COMMON;
    record->value = alignment;
    SymbolDetails *details = object_details(object, symbol);
    details->size = (ObjValue){.addend = (int64_t)size};
    if (details->type == STT_NOTYPE)
        details->type = STT_OBJECT;
}

// ---- Contents

void append_uleb128(Buffer *data, uint64_t value) {
    uint8_t *start = (uint8_t *)buffer_reserve(data, LONGEST_LEB128);
    data->length += write_uleb128(start, value) - start;
}

void append_sleb128(Buffer *data, int64_t value) {
    uint8_t *start = (uint8_t *)buffer_reserve(data, LONGEST_LEB128);
    data->length += write_sleb128(start, value) - start;
}

void object_field(Object *object, ObjSection *section, FixupKind kind, ObjValue value,
                  Position position) {
    bool is_known = value_is_constant(value) && !kind.modifier && !kind.is_relative;
    if (!is_known)
        object_fixup(object, section, section->data.length, kind, value, position);
    append_integer(&section->data, is_known ? value.addend : 0, kind.size);
}

void object_fill(Object *object, ObjSection *section, int byte, uint64_t count, Position position) {
    bool takes_no_room = section->spec.type == SHT_NOBITS && byte == 0;
    uint64_t limit = takes_no_room ? INT64_MAX : SECTION_MAX_BYTES;
    if (count > limit || section_size(section) + count > limit)
        diag_fatal(object->diag, position, "section '%.*s' would be larger than %llu bytes",
                   STR_ARGS(section->spec.name), (unsigned long long)limit);
    if (takes_no_room)
        section->zeros += count;
    else if (count != 0)
        buffer_fill(&section->data, byte, count);
}

void object_align(Object *object, ObjSection *section, uint64_t alignment, unsigned fill,
                  uint32_t limit) {
    section->alignment = MAX(section->alignment, alignment);
    if (alignment <= 1)
        return;
    if (section->stretches.count != 0) {
        object_stretch(object, section,
                       (Stretch){.kind = STRETCH_ALIGN,
                                 .value.addend = (int64_t)alignment,
                                 .code = fill,
                                 .limit = limit});
        return;
    }
    uint64_t size = -section_size(section) & (alignment - 1);
    if (size == 0 || (limit != 0 && size > limit))
        return;
    object_fill(object, section, (uint8_t)fill, size, NO_POSITION);
    if (fill == FILL_DEFAULT && section->spec.flags & SHF_EXECINSTR &&
        section->spec.type != SHT_NOBITS)
        object->target->write_no_ops((uint8_t *)section->data.bytes + section->data.length - size,
                                     size, 0);
}
