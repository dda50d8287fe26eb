// Encoding .debug_macro (DWARF 5, section 6.3). Version 4 of it is GNU's, for any earlier DWARF.
#include "dwarf/macro.h"

enum { HAS_LINE_TABLE = 2 };

ObjSection *dwarf_begin_macros(Object *object, unsigned version) {
    ObjSection *section = dwarf_section(object, ".debug_macro");
    append_integer(&section->data, MAX(version, 4), 2);
    buffer_byte(&section->data, HAS_LINE_TABLE);
    dwarf_refer(object, section, DWARF_OFFSET_SIZE, dwarf_section(object, ".debug_line")->start);
    return section;
}

void dwarf_macro_step(ObjSection *section, MacroStep step, DwarfPlace place, Str text) {
    Buffer *out = &section->data;
    buffer_byte(out, step);
    if (step == MACRO_STEP_END || step == MACRO_STEP_LEAVE_FILE)
        return;
    append_uleb128(out, place.line);
    if (step == MACRO_STEP_ENTER_FILE)
        append_uleb128(out, place.file);
    else
        dwarf_append_string(out, text);
}
