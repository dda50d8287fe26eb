// All that the object tools know of a processor, beyond what the linker does.
#pragma once

#include "inspect/disassembler.h"
#include "link/target.h"

// A table of these ends with a NULL name.
typedef struct {
    uint64_t value;
    const char *name;
} NamedValue;

#define NAMED(prefix, name)                                                                        \
    { prefix##name, #name }

// Returns the name of `value`, or NULL. So it does if `table` is NULL.
const char *name_of_value(const NamedValue *table, uint64_t value);

// A program property that is a word of flags. A table of them ends with a NULL label.
typedef struct {
    uint32_t type;
    const char *label;
    const NamedValue *names;
    const char *if_empty;
} FlagProperty;

// Its tables and functions may be NULL. For an unknown processor, so is all but `link`.
typedef struct {
    const LinkTarget *link;
    const Disassembler *disassembler;
    const char *title;  // in a file's header
    const char *family; // a shorter name for the architecture, which objcopy takes too
    const NamedValue *section_types, *segment_types, *dynamic_tags;
    int64_t last_bare_tag;          // its tags up to this one are shown without a value
    const NamedValue *symbol_marks; // bits of st_other
    const FlagProperty *properties;
    const char *unwind_remark; // what readelf says of unwind tables of the processor's own
    bool shows_header_flags;   // among objdump's private headers

    // What glibc's dynamic linker has built in.
    int32_t cache_flags; // of its entries in ld.so.cache
    // Appends the folders of glibc-hwcaps that this computer can run, best first.
    void (*add_levels)(Arena *arena, StringList *levels);
} Processor;

// These are in src/target. The list ends in NULL.
extern const Processor *const processors[];
// For a processor that Kiln does not know, this returns one with no `title`.
const Processor *processor_of(const ElfFile *file);
