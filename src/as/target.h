// What a processor gives the stream and the assembler, which know none themselves.
#pragma once

#include "as/stream.h"

// A directive that does what another does.
typedef struct {
    const char *name;
    const char *meaning;
} Synonym;

struct AsTarget {
    const ObjTarget *object;
    FrameConvention frame;
    const char *const *modifiers; // each as it is written after '@'; the first is unused
    unsigned modifier_count;
    unsigned thread_offset_modifier; // gives a place in the module's thread-local storage, or zero
    // As the fill of an alignment in code, it asks for no-ops of any length. It is FILL_DEFAULT if
    // no byte is a no-op.
    uint16_t no_op_byte;
    // "//" starts a comment anywhere, and '#' only where a statement starts.
    bool has_slash_comments;
    bool signs_start_arguments; // "1 -2" and "a *b" are each two arguments of a macro
    // The options of GNU as for this processor that change nothing, up to a NULL. One that ends in
    // '=' takes any value.
    const char *const *idle_options;
    const Synonym *synonyms; // up to a row of zeros; may be NULL

    // Sets up `assembler->target_state`.
    void (*start)(Assembler *assembler);
    // Adds what waited for the end of the text. May be NULL.
    void (*finish)(Assembler *assembler);
    // Returns the target's own record for a mnemonic or directive in lower case, or NULL if there
    // is no such word. It is asked once for each word.
    const void *(*find_word)(Assembler *assembler, Str word);
    // Reads and carries out the rest of a statement that began with that word.
    void (*assemble)(Assembler *assembler, const void *word);
    // Returns whether it could carry out a statement whose first word is unknown. May be NULL.
    bool (*read_other_statement)(Assembler *assembler, Str name);
    // Reads a register's name, if one comes next, and returns its DWARF number; otherwise -1.
    int (*read_dwarf_register)(Assembler *assembler);
    // If a register comes next, reads it, makes `name` stand for it and returns true. May be NULL.
    bool (*read_alias)(Assembler *assembler, Str name);
    // Returns the ELF relocation type with this name, or zero.
    uint32_t (*relocation_named)(Str name);
};
