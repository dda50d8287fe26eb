// Encoding debugging entries. Attributes are always written in one order, so the set of those that
// an entry has is all it takes to find its abbreviation. Names stand in the entries themselves,
// which spares the compiler and the linker a relocation and a look-up for each.
#include "dwarf/list.h"

// In the order of writing: the attribute's name in the standard, its form, and that before DWARF 4.
#define ATTRIBUTES(ROW)                                                                            \
    ROW(NAME, name, string, string)                                                                \
    ROW(LINKAGE_NAME, linkage_name, string, string)                                                \
    ROW(ORIGIN, abstract_origin, ref4, ref4)                                                       \
    ROW(CALLEE, call_origin, ref4, ref4)                                                           \
    ROW(CALL_FILE, call_file, udata, udata)                                                        \
    ROW(CALL_LINE, call_line, udata, udata)                                                        \
    ROW(FILE, decl_file, udata, udata)                                                             \
    ROW(LINE, decl_line, udata, udata)                                                             \
    ROW(TYPE, type, ref4, ref4)                                                                    \
    ROW(EXTERNAL, external, flag_present, flag)                                                    \
    ROW(DECLARATION, declaration, flag_present, flag)                                              \
    ROW(PROTOTYPED, prototyped, flag_present, flag)                                                \
    ROW(VECTOR, GNU_vector, flag_present, flag)                                                    \
    ROW(INLINED, inline, data1, data1)                                                             \
    ROW(SIZE, byte_size, udata, udata)                                                             \
    ROW(OFFSET, data_member_location, udata, udata)                                                \
    ROW(BIT_OFFSET, data_bit_offset, udata, udata)                                                 \
    ROW(COUNT, count, udata, udata)                                                                \
    ROW(VALUE, const_value, udata, udata)                                                          \
    ROW(SIGNED_VALUE, const_value, sdata, sdata)                                                   \
    ROW(ENCODING, encoding, data1, data1)                                                          \
    ROW(BIT_SIZE, bit_size, data1, data1)                                                          \
    ROW(LOCATION, location, exprloc, block)                                                        \
    ROW(LOCATIONS, location, sec_offset, data4)                                                    \
    ROW(LENGTH, count, exprloc, block)                                                             \
    ROW(LOW_PC, low_pc, addr, addr)                                                                \
    ROW(HIGH_PC, high_pc, data4, addr)                                                             \
    ROW(FRAME_BASE, frame_base, exprloc, block)                                                    \
    ROW(RANGES, ranges, sec_offset, data4)                                                         \
    ROW(RETURN_ADDRESS, call_return_pc, addr, addr)                                                \
    ROW(TAIL_CALL, call_tail_call, flag_present, flag)                                             \
    ROW(ALL_TAIL_CALLS, call_all_tail_calls, flag_present, flag)                                   \
    ROW(CALL_VALUE, call_value, exprloc, block)                                                    \
    ROW(PRODUCER, producer, string, string)                                                        \
    ROW(DIRECTORY, comp_dir, string, string)                                                       \
    ROW(LANGUAGE, language, udata, udata)                                                          \
    ROW(LINES, stmt_list, sec_offset, data4)                                                       \
    ROW(MACROS, macros, sec_offset, data4)                                                         \
    ROW(GNU_MACROS, GNU_macros, sec_offset, data4)

#define ROW(name, attribute, form, old_form) AT_##name,
typedef enum { ATTRIBUTES(ROW) ATTRIBUTE_COUNT } Attribute;
#undef ROW

#define ROW(name, attribute, form, old_form)                                                       \
    {DW_AT_##attribute, DW_FORM_##form, DW_FORM_##old_form},
static const struct {
    uint16_t number;
    uint8_t form;
    uint8_t old_form;
} attributes[] = {ATTRIBUTES(ROW)};
#undef ROW

static_assert(ENTRY_SIGNED_VALUE / ENTRY_EXTERNAL == 1 << (AT_SIGNED_VALUE - AT_EXTERNAL),
              "an entry's flags are in the order of their attributes");

enum {
    SHAPE_CHILDREN = 55, // the bits of a shape above those of its attributes
    SHAPE_TAG = 56,
    MOST_ABBREVIATIONS = 127, // so a code takes one byte; C's entries come in fewer shapes
    SLOT_BITS = 8,
    LARGEST_WITHOUT_NAMES = 192,
    TRUTHS = ENTRY_EXTERNAL | ENTRY_DECLARATION | ENTRY_PROTOTYPED | ENTRY_VECTOR,
};

struct DwarfWriter {
    Object *object;
    ObjSection *section;
    Buffer *abbreviations;
    DwarfUnit unit;
    Vector(uint32_t) offsets;  // of each id's entry; zero until that is written
    Vector(uint32_t) forwards; // the places of references that still hold an id
    uint8_t *at;               // the next byte of the entry that is being written
    uint64_t shape;            // and which attributes it has so far
    unsigned abbreviation_count;
    uint64_t shapes[1 << SLOT_BITS]; // a hash table, with the codes beside it
    uint8_t codes[1 << SLOT_BITS];
};

ObjSection *dwarf_section(Object *object, const char *name) {
    return object_section(object, &(SectionSpec){.name = str_from(name), .type = SHT_PROGBITS});
}

void dwarf_refer(Object *object, ObjSection *section, unsigned size, ObjSymbol symbol) {
    object_field(object, section, (FixupKind){.size = size}, (ObjValue){.symbol = symbol},
                 NO_POSITION);
}

void dwarf_patch_length(Buffer *out, size_t field) {
    write_little_endian(out->bytes + field, out->length - field - 4, 4);
}

// ---- Abbreviations

static NO_INLINE uint8_t add_abbreviation(DwarfWriter *writer, uint64_t shape) {
    Buffer *out = writer->abbreviations;
    assert(writer->abbreviation_count < MOST_ABBREVIATIONS);
    uint8_t code = ++writer->abbreviation_count;
    buffer_append(out, (uint8_t[]){code, shape >> SHAPE_TAG, shape >> SHAPE_CHILDREN & 1}, 3);
    for (Attribute i = 0; i < ATTRIBUTE_COUNT; i++)
        if (shape >> i & 1) {
            append_uleb128(out, attributes[i].number);
            buffer_byte(out,
                        writer->unit.version >= 4 ? attributes[i].form : attributes[i].old_form);
        }
    append_integer(out, 0, 2);
    return code;
}

static uint8_t abbreviation_for(DwarfWriter *writer, uint64_t shape) {
    uint8_t slot = shape * 0x9e3779b97f4a7c15 >> (64 - SLOT_BITS);
    for (; writer->shapes[slot] != shape; slot++)
        if (writer->shapes[slot] == 0) {
            writer->shapes[slot] = shape;
            return writer->codes[slot] = add_abbreviation(writer, shape);
        }
    return writer->codes[slot];
}

// ---- Values. Room for them has been reserved.

static inline void has(DwarfWriter *writer, Attribute attribute) {
    writer->shape |= (uint64_t)1 << attribute;
}

static inline void put_byte(DwarfWriter *writer, unsigned byte) {
    *writer->at++ = byte;
}

static inline void put_unsigned(DwarfWriter *writer, uint64_t number) {
    writer->at = write_uleb128(writer->at, number);
}

static inline void put_signed(DwarfWriter *writer, int64_t number) {
    writer->at = write_sleb128(writer->at, number);
}

static inline uint32_t offset_here(const DwarfWriter *writer) {
    return (uint32_t)((char *)writer->at - writer->section->data.bytes);
}

static void put_field(DwarfWriter *writer, unsigned size, unsigned modifier, ObjValue value) {
    if (!value_is_constant(value))
        object_fixup(writer->object, writer->section, offset_here(writer),
                     (FixupKind){.size = size, .modifier = modifier}, value, NO_POSITION);
    memset(writer->at, 0, sizeof(uint64_t));
    writer->at += size;
}

static void put_address(DwarfWriter *writer, ObjSymbol symbol) {
    put_field(writer, DWARF_ADDRESS_SIZE, 0, (ObjValue){.symbol = symbol});
}

static void put_frame_address(DwarfWriter *writer, DwarfHome home) {
    put_byte(writer, DW_OP_fbreg);
    put_signed(writer, home.number);
    if (UNLIKELY(home.alignment_bits != 0)) {
        int64_t alignment = (int64_t)1 << home.alignment_bits;
        put_byte(writer, DW_OP_plus_uconst);
        put_unsigned(writer, alignment - 1);
        put_byte(writer, DW_OP_consts);
        put_signed(writer, -alignment);
        put_byte(writer, DW_OP_and);
    }
}

// The operations that give the 64 bits which a register or a place in the frame holds.
static void put_contents(DwarfWriter *writer, DwarfHome home) {
    if (home.kind == HOME_REGISTER) {
        put_byte(writer, DW_OP_bregx);
        put_unsigned(writer, home.number);
        put_signed(writer, 0);
    } else {
        put_frame_address(writer, home);
        put_byte(writer, DW_OP_deref);
    }
}

// ---- Attributes

static inline void add_string(DwarfWriter *writer, Attribute attribute, Str text) {
    has(writer, attribute);
    writer->at = mempcpy(writer->at, text.text, text.length);
    put_byte(writer, 0);
}

static inline void add_number(DwarfWriter *writer, Attribute attribute, uint64_t number) {
    has(writer, attribute);
    put_unsigned(writer, number);
}

static inline void add_reference(DwarfWriter *writer, Attribute attribute, DwarfId id) {
    has(writer, attribute);
    uint32_t offset = writer->offsets.items[id];
    if (offset == 0)
        PUSH(writer->object->arena, &writer->forwards, offset_here(writer));
    memcpy(writer->at, offset ? &offset : &id, sizeof offset);
    writer->at += sizeof offset;
}

static void add_section_offset(DwarfWriter *writer, Attribute attribute, ObjSymbol label) {
    has(writer, attribute);
    put_field(writer, DWARF_OFFSET_SIZE, 0, (ObjValue){.symbol = label});
}

static void add_list(DwarfWriter *writer, Attribute attribute, const DwarfSpans *spans) {
    has(writer, attribute);
    put_field(
        writer, DWARF_OFFSET_SIZE, 0,
        dwarf_write_list(writer->object, writer->unit.version, spans, attribute == AT_LOCATIONS));
}

static void add_location(DwarfWriter *writer, DwarfHome home) {
    // An empty location would mean that it is optimised out. With none, a debugger finds its
    // symbol.
    if (home.kind == HOME_THREAD && !writer->unit.thread_offset_modifier)
        return;
    has(writer, AT_LOCATION);
    uint8_t *size = writer->at++;
    if (home.is_indirect) {
        put_contents(writer, home);
    } else if (home.kind == HOME_FRAME) {
        put_frame_address(writer, home);
    } else if (home.kind == HOME_REGISTER && home.number < 32) {
        put_byte(writer, DW_OP_reg0 + home.number);
    } else if (home.kind == HOME_REGISTER) {
        put_byte(writer, DW_OP_regx);
        put_unsigned(writer, home.number);
    } else if (home.kind == HOME_STATIC) {
        put_byte(writer, DW_OP_addr);
        put_address(writer, home.number);
    } else {
        put_byte(writer, DW_OP_const8u);
        put_field(writer, sizeof(uint64_t), writer->unit.thread_offset_modifier,
                  (ObjValue){.symbol = home.number});
        put_byte(writer, DW_OP_form_tls_address);
    }
    *size = writer->at - size - 1;
}

static void add_length(DwarfWriter *writer, const DwarfLength *length) {
    has(writer, AT_LENGTH);
    uint8_t *size = writer->at++;
    put_contents(writer, length->size);
    if (length->element_size.kind != HOME_NOWHERE) {
        put_contents(writer, length->element_size);
    } else {
        put_byte(writer, DW_OP_constu);
        put_unsigned(writer, length->fixed_element_size);
    }
    put_byte(writer, DW_OP_div);
    *size = writer->at - size - 1;
}

static void add_code(DwarfWriter *writer, DwarfRange code) {
    has(writer, AT_LOW_PC);
    put_address(writer, code.begin);
    if (!code.end)
        return;
    has(writer, AT_HIGH_PC);
    if (writer->unit.version >= 4)
        put_field(writer, 4, 0, (ObjValue){.symbol = code.end, .minus = code.begin});
    else
        put_address(writer, code.end);
}

static void add_flags(DwarfWriter *writer, unsigned flags, uint64_t number) {
    writer->shape |= (uint64_t)(flags / ENTRY_EXTERNAL) << AT_EXTERNAL;
    for (unsigned rest = flags & TRUTHS; writer->unit.version < 4 && rest != 0; rest &= rest - 1)
        put_byte(writer, true);
    if (flags & ENTRY_INLINED)
        put_byte(writer, DW_INL_declared_inlined);
    if (flags & ENTRY_SIGNED_VALUE)
        put_signed(writer, (int64_t)number);
    else if (flags >= ENTRY_SIZE)
        put_unsigned(writer, number);
}

// ---- Entries

static inline void begin_entry(DwarfWriter *writer, DwarfTag tag, bool has_children, size_t text) {
    writer->at =
        (uint8_t *)buffer_reserve(&writer->section->data, LARGEST_WITHOUT_NAMES + text) + 1;
    writer->shape = (uint64_t)tag << SHAPE_TAG | (uint64_t)has_children << SHAPE_CHILDREN;
}

static inline void end_entry(DwarfWriter *writer) {
    Buffer *out = &writer->section->data;
    out->bytes[out->length] = (char)abbreviation_for(writer, writer->shape);
    out->length = offset_here(writer);
}

void dwarf_write_entry(DwarfWriter *writer, const DwarfEntry *entry) {
    Str linkage_name = entry->linkage_name ? str_from(entry->linkage_name) : (Str){0};
    begin_entry(writer, entry->tag, entry->flags & ENTRY_HAS_CHILDREN,
                entry->name.length + linkage_name.length);
    writer->offsets.items[entry->id] = (uint32_t)writer->section->data.length;
    if (entry->name.length != 0)
        add_string(writer, AT_NAME, entry->name);
    if (linkage_name.length != 0)
        add_string(writer, AT_LINKAGE_NAME, linkage_name);
    if (entry->origin)
        add_reference(writer, entry->return_address ? AT_CALLEE : AT_ORIGIN, entry->origin);
    if (entry->place.file) {
        add_number(writer, entry->origin ? AT_CALL_FILE : AT_FILE, entry->place.file);
        add_number(writer, entry->origin ? AT_CALL_LINE : AT_LINE, entry->place.line);
    }
    if (entry->type)
        add_reference(writer, AT_TYPE, entry->type);
    if (entry->flags > ENTRY_HAS_CHILDREN)
        add_flags(writer, entry->flags, entry->number);
    if (entry->encoding)
        add_number(writer, AT_ENCODING, entry->encoding);
    if (entry->bit_size) {
        has(writer, AT_BIT_SIZE);
        put_byte(writer, entry->bit_size);
    }
    if (entry->home.kind != HOME_NOWHERE)
        add_location(writer, entry->home);
    if (entry->homes)
        add_list(writer, AT_LOCATIONS, entry->homes);
    if (entry->length)
        add_length(writer, entry->length);
    if (entry->code.begin)
        add_code(writer, entry->code);
    if (entry->code.begin && entry->tag == DW_TAG_subprogram) {
        add_number(writer, AT_FRAME_BASE, 1);
        put_byte(writer, DW_OP_call_frame_cfa);
    }
    if (entry->ranges)
        add_list(writer, AT_RANGES, entry->ranges);
    if (entry->return_address) {
        has(writer, AT_RETURN_ADDRESS);
        put_address(writer, entry->return_address);
    }
    writer->shape |= (uint64_t)entry->is_tail_call << AT_TAIL_CALL |
                     (uint64_t)entry->has_all_tail_calls << AT_ALL_TAIL_CALLS |
                     (uint64_t)(entry->call_value != NULL) << AT_CALL_VALUE;
    end_entry(writer);
    if (entry->call_value)
        dwarf_write_value(writer->object, writer->section, entry->call_value);
}

void dwarf_end_children(DwarfWriter *writer) {
    buffer_byte(&writer->section->data, 0);
}

DwarfId dwarf_new_id(DwarfWriter *writer) {
    PUSH(writer->object->arena, &writer->offsets, 0);
    return writer->offsets.count - 1;
}

bool dwarf_is_written(const DwarfWriter *writer, DwarfId id) {
    return writer->offsets.items[id] != 0;
}

// ---- The unit

// The index from addresses to units (6.1.2), without which elfutils finds no lines.
static void write_address_index(const DwarfWriter *writer) {
    Object *object = writer->object;
    ObjSection *section = dwarf_section(object, ".debug_aranges");
    buffer_append(&section->data, (uint8_t[6]){[4] = 2}, 6);
    dwarf_refer(object, section, DWARF_OFFSET_SIZE, writer->section->start);
    append_integer(&section->data, DWARF_ADDRESS_SIZE, 6);
    for (uint32_t i = 0; i < writer->unit.range_count; i++) {
        DwarfRange range = writer->unit.ranges[i];
        dwarf_refer(object, section, DWARF_ADDRESS_SIZE, range.begin);
        object_field(object, section, (FixupKind){.size = DWARF_ADDRESS_SIZE},
                     (ObjValue){.symbol = range.end, .minus = range.begin}, NO_POSITION);
    }
    buffer_fill(&section->data, 0, 2 * DWARF_ADDRESS_SIZE);
    dwarf_patch_length(&section->data, 0);
}

static void write_unit_entry(DwarfWriter *writer, const DwarfUnit *unit) {
    Object *object = writer->object;
    begin_entry(writer, DW_TAG_compile_unit, true,
                unit->name.length + unit->producer.length + unit->directory.length);
    add_string(writer, AT_NAME, unit->name);
    if (unit->range_count == 1) {
        add_code(writer, unit->ranges[0]);
    } else if (unit->range_count > 1) {
        add_code(writer, (DwarfRange){0});
        DwarfSpan *spans = NEW_ARRAY(object->arena, DwarfSpan, unit->range_count);
        for (uint32_t i = 0; i < unit->range_count; i++)
            spans[i].code = unit->ranges[i];
        add_list(writer, AT_RANGES, &(DwarfSpans){spans, .count = unit->range_count});
    }
    add_string(writer, AT_PRODUCER, unit->producer);
    add_string(writer, AT_DIRECTORY, unit->directory);
    add_number(writer, AT_LANGUAGE, unit->language);
    add_section_offset(writer, AT_LINES, dwarf_section(object, ".debug_line")->start);
    if (unit->has_macros)
        add_section_offset(writer, unit->version >= 5 ? AT_MACROS : AT_GNU_MACROS,
                           dwarf_section(object, ".debug_macro")->start);
    end_entry(writer);
}

DwarfWriter *dwarf_begin_unit(Object *object, const DwarfUnit *unit) {
    DwarfWriter *writer = NEW(object->arena, DwarfWriter);
    writer->object = object;
    writer->unit = *unit;
    writer->section = dwarf_section(object, ".debug_info");
    ObjSection *abbreviations = dwarf_section(object, ".debug_abbrev");
    writer->abbreviations = &abbreviations->data;
    dwarf_new_id(writer);

    Buffer *out = &writer->section->data;
    append_integer(out, 0, 4);
    append_integer(out, unit->version, 2);
    if (unit->version >= 5)
        buffer_append(out, (uint8_t[]){DW_UT_compile, DWARF_ADDRESS_SIZE}, 2);
    dwarf_refer(object, writer->section, DWARF_OFFSET_SIZE, abbreviations->start);
    if (unit->version < 5)
        buffer_byte(out, DWARF_ADDRESS_SIZE);
    write_unit_entry(writer, unit);
    return writer;
}

void dwarf_end_unit(DwarfWriter *writer) {
    Buffer *out = &writer->section->data;
    dwarf_end_children(writer);
    dwarf_patch_length(out, 0);
    for (uint32_t i = 0; i < writer->forwards.count; i++) {
        char *field = out->bytes + writer->forwards.items[i];
        DwarfId id;
        memcpy(&id, field, sizeof id);
        assert(dwarf_is_written(writer, id));
        memcpy(field, &writer->offsets.items[id], sizeof id);
    }
    buffer_byte(writer->abbreviations, 0);
    write_address_index(writer);
}
