// Code generation: one function's IR goes in, and its instructions and unwind information go into
// a stream. An IrSymbol is an ObjSymbol of that stream's object.
#pragma once

#include "as/stream.h"
#include "codegen/convention.h"
#include "codegen/debug/trace.h"
#include "codegen/flow.h"
#include "codegen/frame.h"
#include "codegen/mir.h"
#include "codegen/variadic.h"
#include "dwarf/info.h"
#include "ir/hint.h"
#include "machine/machine.h"

typedef struct CodeGenerator CodeGenerator;
typedef struct AsmSyntax AsmSyntax; // see asm/asm.h
typedef struct AsmBinder AsmBinder; // see tuned/asm.h

// All that shared code knows of a processor.
typedef struct {
    const Machine *machine;
    const AsTarget *assembly; // for stream_create
    CodeGenerator *(*create_quick_generator)(Stream *stream, const Dialect *dialect);
    const AsmSyntax *asm_syntax;
    // Adds the notes that say what the code is ready for.
    void (*mark_object)(Stream *stream, const Dialect *dialect);

    // The tuned generator.
    bool (*can_tune)(const IrFunction *function);
    const Convention *convention;
    const AsmBinder *asm_binder;
    // On any thread: selects, allocates and lays out a tidy function, which it changes. The result
    // is in `arena`, and points into `ssa`; both must last until it has been emitted.
    Mir *(*select)(Ssa *ssa, const Dialect *dialect, Arena *arena);
    // On the stream's thread: does as codegen_function does, with the file's quick generator.
    // Under a trace it passes the steps of the function's trail.
    void (*emit)(CodeGenerator *generator, Mir *mir);
} Target;

// A target's generator begins with this.
struct CodeGenerator {
    void (*generate)(CodeGenerator *generator, IrFunction *function);
    // Where a slot of the function that was generated last lives.
    DwarfHome (*find_home)(const CodeGenerator *generator, IrSlot slot);
    // The same for a register of a tuned function, or an offset in its area for spills.
    DwarfHome (*find_place)(const CodeGenerator *generator, bool is_spill, uint32_t number);
    Trace *trace; // set this for debug information
    Flow flow;    // of the function that was generated last
};

// The target that `machine` describes.
const Target *target_for(const Machine *machine);

// Whether a variable may ask for the register of this name.
bool codegen_is_register(const Target *target, Str name);
// A function that the tuned generator cannot take goes to the quick one, and is not inlined.
bool codegen_can_tune(const Target *target, const IrFunction *function);
// A bit for each operand that is given by its address but may be a value in a register.
uint32_t codegen_asm_values(const IrAsm *statement, const Dialect *dialect, Arena *scratch);

// Makes the quick generator for one file. It allocates from the stream's arena, reports to the
// stream's diagnostics, and keeps `dialect`.
static inline CodeGenerator *codegen_create(Stream *stream, const Dialect *dialect) {
    return target_for(dialect->machine)->create_quick_generator(stream, dialect);
}

// Emits a function at the end of the stream's current section, which is current again afterwards.
// Defines `function->symbol` there and gives it its size; the section, any alignment, and the
// symbol's name, type and binding are the caller's to set. Defines the exported labels too, even
// those in dead code. Uses up the instructions' counts of uses, so call it once for a function.
static inline void codegen_function(CodeGenerator *generator, IrFunction *function) {
    if (UNLIKELY(function->has_hints))
        ir_settle_hints(function);
    generator->generate(generator, function);
}
