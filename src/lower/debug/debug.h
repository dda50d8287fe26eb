// Debug information for C. While a function is lowered, perhaps beside the parser, its scopes and
// names are only noted. The notes become DWARF at the end of the file, when every type is as
// complete as it will be and positions may be looked up.
#pragma once

#include "lower/lowering.h"

typedef enum {
    // Each of these three opens a scope, which lasts until a NOTE_END.
    NOTE_FUNCTION, // `global`, `type`, `code`
    NOTE_INLINED,  // `callee`, `code`, and the position of the call
    NOTE_BLOCK,    // `code`
    NOTE_END,
    // These two have `name`, `type` and `home`. A NOTE_SIZE follows for each variable-length
    // array that the type derives from, outermost first.
    NOTE_PARAMETER,
    NOTE_VARIABLE,
    NOTE_SIZE,       // `home`
    NOTE_ELLIPSIS,   // nothing more
    NOTE_GLOBAL,     // `global`, declared in the scope
    NOTE_TYPE,       // `type`, declared in the scope
    NOTE_ENUMERATOR, // `enumerator`
    NOTE_LABEL,      // `name`, `code.begin`
    NOTE_CALL,       // `called`, `call`; a NOTE_ARGUMENT follows for each known argument
    NOTE_ARGUMENT,   // `spans`: its register, and its value
} NoteKind;

// Some of the unit's `spans`.
typedef struct {
    uint32_t first;
    uint32_t count;
} SpanList;

typedef struct {
    uint8_t kind;   // a NoteKind
    bool has_spans; // in place of `code` or `home`
    bool has_calls; // a NOTE_FUNCTION has a NOTE_CALL for each tail call
    Position position;
    union {
        const Name *name;
        const Global *global;
        const Function *callee;
        const Decl *enumerator;
        const Symbol *called; // may be NULL
    };
    const Type *type;
    union {
        // Until the function's code is generated: the numbers of trace points, and a Local.
        DwarfRange code;
        const Local *local;
        DwarfHome home;
        SpanList spans;
        struct {
            ObjSymbol return_address;
            uint16_t argument_count;
            bool is_tail;
        } call;
    };
} Note;

typedef struct {
    Note note;
    IrLabel label;
} LabelNote;

// The notes of one function.
typedef struct {
    const Note *notes;
    uint32_t count;
} FunctionNotes;

struct DebugNotes {
    Trace trace;
    Vector(Note) notes;       // of the function that is being lowered
    Vector(uint32_t) open;    // the notes of its open scopes
    Vector(LabelNote) labels; // which belong to the whole function
    Vector(FunctionNotes) functions;
    Vector(DwarfRange) code; // by section
    Vector(DwarfSpan) spans;
};

// The notes of a function that waits for the optimiser, as they were taken.
struct KeptNotes {
    Position start;
    Position end;
    DebugNotes taken; // only its notes, labels and points
};

// Writing it all out.
typedef struct {
    Lowering *lowering;
    Arena *arena;
    const DebugInput *input;
    DwarfWriter *writer;
    unsigned version;
    bool has_types; // and locals

    Map files; // their numbers, by path
    const char *latest_path;
    uint32_t latest_file;
    ObjSymbol function_start; // of the one that is being written

    Map ids;                    // by the address of a Type, Record or Function
    Vector(const Type *) types; // all that have been referred to
    Map enums;                  // by their first enumerators
    Vector(const Function *) inlined;
    Vector(const Symbol *) called;
} Describer;

static inline Str optional_name(const Name *name) {
    return name ? name_str(name) : (Str){0};
}

static inline bool note_has_home(const Note *note) {
    return note->kind >= NOTE_PARAMETER && note->kind <= NOTE_SIZE;
}

static inline bool local_has_slot(const Local *local) {
    return local && local->kind != LOCAL_UNSEEN && local->kind != LOCAL_VALUE;
}

// ---- note.c

void debug_clear_notes(DebugNotes *debug);

// ---- optimized.c

// Adds the notes inside a function that the tuned generator has just emitted.
void debug_note_optimized(Lowering *l, const Mir *mir);

// ---- place.c

// A path as -fdebug-prefix-map has it.
Str debug_path(const Describer *d, const char *path);
// Starts the table of files, with the unit's own.
void debug_begin_files(Describer *d, const DwarfUnit *unit);
DwarfPlace debug_place(Describer *d, Position position);
// Gives the rows of the line table their files and lines.
void debug_settle_lines(Describer *d);
void debug_write_macros(Describer *d);

// ---- type.c

// The entry of `map` whose key is this address. It is added if need be.
MapEntry *debug_entry_for(Describer *d, Map *map, const void *address);
// The id of the entry for what is at `address`. Sets `*is_new` if it has had none before.
DwarfId debug_id_for(Describer *d, const void *address, bool *is_new);
// Returns zero for void. The type is written later, if it has not been.
DwarfId debug_type(Describer *d, const Type *type);
// Writes a type as a child of the open entry, unless it has been written.
void debug_write_type(Describer *d, const Type *type);
// Writes a variably modified type for one variable, whose NOTE_SIZE notes begin at `sizes`.
DwarfId debug_write_variable_type(Describer *d, const Type *type, const Note *sizes);
// Writes the types that have been referred to, and all that those refer to.
void debug_write_remaining_types(Describer *d);
