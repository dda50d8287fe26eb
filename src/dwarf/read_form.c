// Reading the value of an attribute, in whichever form it is stored (DWARF 5, section 7.5.6).
#include "dwarf/reader.h"

// How a form's number is stored, where that is not a count of bytes.
enum { AS_ULEB = 17, AS_SLEB, AS_OFFSET, AS_ADDRESS, AS_TEXT };

#define FORM(name, class, storage) [DW_FORM_##name] = {CLASS_##class, storage}
static const struct {
    uint8_t class;
    uint8_t storage;
} forms[] = {
    FORM(addr, ADDRESS, AS_ADDRESS),
    FORM(addrx, ADDRESS_INDEX, AS_ULEB),
    FORM(addrx1, ADDRESS_INDEX, 1),
    FORM(addrx2, ADDRESS_INDEX, 2),
    FORM(addrx3, ADDRESS_INDEX, 3),
    FORM(addrx4, ADDRESS_INDEX, 4),
    FORM(block, BLOCK, AS_ULEB),
    FORM(block1, BLOCK, 1),
    FORM(block2, BLOCK, 2),
    FORM(block4, BLOCK, 4),
    FORM(exprloc, BLOCK, AS_ULEB),
    FORM(data1, CONSTANT, 1),
    FORM(data2, CONSTANT, 2),
    FORM(data4, CONSTANT, 4),
    FORM(data8, CONSTANT, 8),
    FORM(data16, CONSTANT, 16),
    FORM(sdata, CONSTANT, AS_SLEB),
    FORM(udata, CONSTANT, AS_ULEB),
    FORM(flag, CONSTANT, 1),
    FORM(flag_present, CONSTANT, 0),
    FORM(implicit_const, CONSTANT, 0),
    FORM(sec_offset, CONSTANT, AS_OFFSET),
    FORM(ref_sig8, CONSTANT, 8),
    FORM(string, STRING, AS_TEXT),
    FORM(strp, STRING_OFFSET, AS_OFFSET),
    FORM(line_strp, LINE_STRING_OFFSET, AS_OFFSET),
    FORM(strp_sup, SHARED_STRING_OFFSET, AS_OFFSET),
    FORM(strx, STRING_INDEX, AS_ULEB),
    FORM(strx1, STRING_INDEX, 1),
    FORM(strx2, STRING_INDEX, 2),
    FORM(strx3, STRING_INDEX, 3),
    FORM(strx4, STRING_INDEX, 4),
    FORM(ref1, UNIT_REFERENCE, 1),
    FORM(ref2, UNIT_REFERENCE, 2),
    FORM(ref4, UNIT_REFERENCE, 4),
    FORM(ref8, UNIT_REFERENCE, 8),
    FORM(ref_udata, UNIT_REFERENCE, AS_ULEB),
    FORM(ref_addr, REFERENCE, AS_OFFSET),
    FORM(ref_sup4, SHARED_REFERENCE, 4),
    FORM(ref_sup8, SHARED_REFERENCE, 8),
    FORM(loclistx, LIST_INDEX, AS_ULEB),
    FORM(rnglistx, LIST_INDEX, AS_ULEB),
};

// GNU's forms are forerunners of standard ones.
static uint64_t standard_form(uint64_t form, UnitFormat format) {
    switch (form) {
    case DW_FORM_GNU_addr_index:
        return DW_FORM_addrx;
    case DW_FORM_GNU_str_index:
        return DW_FORM_strx;
    case DW_FORM_GNU_ref_alt:
        return format.offset_size == 8 ? DW_FORM_ref_sup8 : DW_FORM_ref_sup4;
    case DW_FORM_GNU_strp_alt:
        return DW_FORM_strp_sup;
    default:
        return form;
    }
}

static uint64_t read_stored(Cursor *cursor, UnitFormat format, unsigned storage) {
    uint64_t start = cursor->offset;
    switch (storage) {
    case AS_ULEB:
        return cursor_uleb(cursor);
    case AS_SLEB:
        return (uint64_t)cursor_sleb(cursor);
    case AS_OFFSET:
        return cursor_fixed(cursor, format.offset_size);
    case AS_ADDRESS:
        return cursor_fixed(cursor, format.address_size);
    case AS_TEXT:
        cursor_string(cursor);
        return start;
    case 16:
        cursor_take(cursor, storage);
        return 0;
    default:
        return cursor_fixed(cursor, storage);
    }
}

FormValue form_read(Cursor *cursor, UnitFormat format, uint64_t form) {
    form = standard_form(form == DW_FORM_indirect ? cursor_uleb(cursor) : form, format);
    if (form >= COUNT_OF(forms) || forms[form].class == CLASS_ABSENT)
        cursor_fail(cursor, "an attribute has an unknown form");
    bool is_wide_reference = form == DW_FORM_ref_addr && format.version == 2;
    uint64_t number =
        read_stored(cursor, format, is_wide_reference ? AS_ADDRESS : forms[form].storage);
    if (forms[form].class != CLASS_BLOCK)
        return (FormValue){number, 0, forms[form].class};
    cursor_take(cursor, number);
    return (FormValue){cursor->offset - number, (uint32_t)number, CLASS_BLOCK};
}
