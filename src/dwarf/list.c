// Encoding lists. A function's code has its final size by now unless it is text, so most entries
// are two short offsets from its start, and need no relocation.
#include "dwarf/list.h"

enum { HEADER_SIZE = 12, SHORT_REGISTERS = 32 };

typedef struct {
    Object *object;
    ObjSection *section;
    Buffer *out;
    unsigned version;
    bool has_homes;
} ListWriter;

static void add_address(const ListWriter *writer, ObjValue address) {
    object_field(writer->object, writer->section, (FixupKind){.size = DWARF_ADDRESS_SIZE}, address,
                 NO_POSITION);
}

static void add_signed(const ListWriter *writer, unsigned operation, int64_t number) {
    buffer_byte(writer->out, operation);
    append_sleb128(writer->out, number);
}

static void add_register(const ListWriter *writer, unsigned first, unsigned general,
                         uint32_t number) {
    buffer_byte(writer->out, number < SHORT_REGISTERS ? first + number : general);
    if (number >= SHORT_REGISTERS)
        append_uleb128(writer->out, number);
}

static void add_value(const ListWriter *writer, const DwarfSpan *span) {
    if (span->home.kind == HOME_NOWHERE) {
        add_signed(writer, DW_OP_consts, span->addend);
        return;
    }
    if (span->home.kind == HOME_STATIC) {
        buffer_byte(writer->out, DW_OP_addr);
        add_address(writer, (ObjValue){span->home.number, .addend = span->addend});
        return;
    }
    if (span->home.kind == HOME_FRAME) {
        add_signed(writer, DW_OP_fbreg, span->home.number);
        if (!span->is_address)
            buffer_byte(writer->out, DW_OP_deref);
    } else if (span->is_on_entry) {
        buffer_append(writer->out,
                      (uint8_t[]){DW_OP_entry_value, 1, DW_OP_reg0 + span->home.number}, 3);
    } else {
        add_register(writer, DW_OP_breg0, DW_OP_bregx, span->home.number);
        append_sleb128(writer->out, span->addend);
        return;
    }
    if (span->addend != 0) {
        add_signed(writer, DW_OP_consts, span->addend);
        buffer_byte(writer->out, DW_OP_plus);
    }
}

static void add_location(const ListWriter *writer, const DwarfSpan *span) {
    bool is_computed = span->addend != 0 || span->is_address || span->is_on_entry;
    if (!is_computed && span->home.kind == HOME_REGISTER) {
        add_register(writer, DW_OP_reg0, DW_OP_regx, span->home.number);
    } else if (!is_computed && span->home.kind == HOME_FRAME) {
        add_signed(writer, DW_OP_fbreg, span->home.number);
    } else {
        add_value(writer, span);
        buffer_byte(writer->out, DW_OP_stack_value);
    }
}

static void add_with_size(const ListWriter *writer, const DwarfSpan *span,
                          void (*add)(const ListWriter *, const DwarfSpan *)) {
    size_t field = writer->out->length;
    unsigned size = writer->version >= 5 ? 1 : 2;
    append_integer(writer->out, 0, size);
    add(writer, span);
    writer->out->bytes[field] = (char)(writer->out->length - field - size);
}

void dwarf_write_value(Object *object, ObjSection *section, const DwarfSpan *span) {
    add_with_size(&(ListWriter){object, section, &section->data, .version = 5}, span, add_value);
}

// Returns false if the range turns out to be empty.
static bool add_range(const ListWriter *writer, const DwarfSpan *span, const DwarfSpans *spans) {
    ObjSymbol base = spans->base;
    ObjValue begin = {.symbol = span->code.begin},
             end = {span->code.end, .addend = span->reaches_past_end};
    if (writer->version >= 5 && spans->has_sizes) {
        ObjValue low =
            object_simplify(writer->object, (ObjValue){begin.symbol, .minus = base}, false);
        ObjValue high =
            object_simplify(writer->object, (ObjValue){end.symbol, base, end.addend}, false);
        if (value_is_constant(low) && value_is_constant(high)) {
            if (low.addend == high.addend)
                return false;
            buffer_byte(writer->out, writer->has_homes ? DW_LLE_offset_pair : DW_RLE_offset_pair);
            append_uleb128(writer->out, low.addend);
            append_uleb128(writer->out, high.addend);
            return true;
        }
    }
    if (writer->version >= 5)
        buffer_byte(writer->out, writer->has_homes ? DW_LLE_start_end : DW_RLE_start_end);
    add_address(writer, begin);
    add_address(writer, end);
    return true;
}

// Before DWARF 5 all addresses are whole, and so count from zero.
static void add_base(const ListWriter *writer, ObjSymbol base) {
    if (writer->version >= 5) {
        buffer_byte(writer->out, writer->has_homes ? DW_LLE_base_address : DW_RLE_base_address);
        add_address(writer, (ObjValue){.symbol = base});
    } else {
        append_integer(writer->out, UINT64_MAX, DWARF_ADDRESS_SIZE);
        append_integer(writer->out, 0, DWARF_ADDRESS_SIZE);
    }
}

ObjValue dwarf_write_list(Object *object, unsigned version, const DwarfSpans *spans,
                          bool has_homes) {
    static const char *const names[2][2] = {{".debug_ranges", ".debug_loc"},
                                            {".debug_rnglists", ".debug_loclists"}};
    ObjSection *section = dwarf_section(object, names[version >= 5][has_homes]);
    ListWriter writer = {object, section, &section->data, version, has_homes};
    if (version >= 5 && writer.out->length == 0)
        buffer_append(writer.out, (uint8_t[HEADER_SIZE]){[4] = 5, [6] = DWARF_ADDRESS_SIZE},
                      HEADER_SIZE);
    ObjValue start = {.symbol = section->start, .addend = (int64_t)writer.out->length};
    if (spans->base != 0)
        add_base(&writer, spans->base);
    for (uint32_t i = 0; i < spans->count; i++)
        if (add_range(&writer, &spans->items[i], spans) && has_homes)
            add_with_size(&writer, &spans->items[i], add_location);
    buffer_fill(writer.out, 0, version >= 5 ? 1 : 2 * DWARF_ADDRESS_SIZE);
    if (version >= 5)
        dwarf_patch_length(writer.out, 0);
    return start;
}
