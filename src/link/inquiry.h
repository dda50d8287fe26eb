// What the files that explain a link share. None of it runs in a link that has nothing to explain.
#pragma once

#include "link/passes.h"
#include "obj/demangle.h"

typedef struct Definition Definition;

struct Inquiry {
    Demangler demangler;
    Map debug_readers; // by the file's image
    Vector(Definition) definitions;
    bool has_definitions;
    LibraryList standard_libraries; // NULL for each that the system lacks
    unsigned spellings;             // how many names have been compared with all the others
};

// places.c: what these cannot read they go without, so that no error hides another.

Inquiry *link_inquiry(Link *link);
// Returns a symbol's name as its source spells it.
const char *shown_name(Link *link, const char *name);
// Return "file:line", or NULL: of the code or data at a place, and of the definition there.
const char *source_of_use(Link *link, const Section *section, uint64_t offset);
const char *source_of_definition(Link *link, const ElfFile *file, uint32_t section, uint64_t value);
// Returns a section's number in its object.
uint32_t section_number(const Section *section);
// Returns the name of the function that holds a place, or NULL.
const char *function_at(const Section *section, uint64_t offset);
// As describe_place, given what to call that function.
const char *describe_place_in(Arena *arena, const Section *section, uint64_t offset,
                              const char *function);

// causes.c

// Adds a note on why `symbol`, which the input `user` needs, is undefined, if a cause can be found.
void explain_undefined(Link *link, Symbol *symbol, const char *user);

// lookalikes.c

// The same for a definition that is out of reach, or has nearly the right name.
void explain_by_lookalike(Link *link, const Symbol *symbol);
