// What the printers of the list form and of SSA form share.
#pragma once

#include "ir/listing.h"

// All but the first four members are for SSA form, whose parts are numbered afresh.
typedef struct {
    const IrFunction *function;
    Buffer *text;
    Str (*symbol_name)(void *, IrSymbol);
    void *context;
    const Ssa *ssa;
    uint32_t *values;
    uint32_t *blocks;
    uint32_t *slots;
    uint32_t *scopes;
    IrValue *parameters; // the instruction that stands in the heading for each
    IrMarks *marks;      // in either form, if not NULL: gains one for each instruction
} Printer;

void print_quoted(Buffer *text, Str string);
void print_symbol(const Printer *p, IrSymbol symbol);
// The type of a constant is left out if it is `implied`.
void print_value(const Printer *p, IrValue value, IrType implied);
// The rest print whole lines, but for the end of an instruction's.
void print_heading(const Printer *p);
void print_slot(const Printer *p, IrSlot slot);
void print_instruction(const Printer *p, IrValue value);
