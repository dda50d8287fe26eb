// The DWARF reader, for versions 2 to 5: from a place in a program, library or relocatable object
// to the source that it came from. A unit's tables are read when a question first needs them.
// Damaged information ends any call in fail(), so a caller that can do without uses `attempt`.
#pragma once

#include "obj/elf_read.h"

// Belongs to one thread at a time, as its arena does.
typedef struct DwarfReader DwarfReader;

typedef struct DwarfFunction DwarfFunction;

// Whatever is not known is zero.
typedef struct {
    const char *path; // joined to the folder of the compilation
    const char *name; // the tail of `path` that the compiler was given, which suits a message
    uint32_t line;
    uint32_t column;
    uint32_t discriminator;
} SourcePlace;

// A function's code, or one inlined copy of it.
struct DwarfFunction {
    const char *name;            // mangled if the compiler says how; NULL if there is none
    bool is_symbol_name;         // `name` is known to be what the linker sees
    const DwarfFunction *caller; // into which this copy is inlined, or NULL
    SourcePlace call;            // where `caller` calls it
    SourcePlace declaration;
};

// Returns NULL if the file has no debugging information.
DwarfReader *dwarf_open(Arena *arena, const ElfFile *file);
// Names the file that holds what several files share, to which .gnu_debugaltlink points.
void dwarf_set_supplement(DwarfReader *reader, DwarfReader *supplement);

// Each of these takes a place as a symbol gives it: `value` is an offset into section number
// `section` in a relocatable object, and otherwise an address, when `section` is not used.

// Finds the line that the code at a place was made from.
bool dwarf_find_line(DwarfReader *reader, uint32_t section, uint64_t value, SourcePlace *place);
// Returns the innermost function, inlined or not, that holds a place, or NULL.
const DwarfFunction *dwarf_find_function(DwarfReader *reader, uint32_t section, uint64_t value);
// Finds the declaration of the variable that starts at a place, or of the function around it.
bool dwarf_find_declaration(DwarfReader *reader, uint32_t section, uint64_t value,
                            SourcePlace *place);
