// Reading AArch64 assembly text in GNU's syntax.
#pragma once

#include "as/assembler.h"
#include "target/aarch64/table.h"

// A constant that "ldr x0, =value" asked for.
typedef struct {
    ObjSymbol label;
    ObjValue value;
    int64_t high; // the upper half of 16 bytes
    uint8_t size;
    Position position;
} A64Literal;

typedef Vector(A64Literal) A64Pool;

typedef struct A64Forms A64Forms;

// An instruction with an immediate that is not known yet. It is matched when the text has ended.
typedef struct {
    const A64Forms *forms;
    ObjSymbol place;
    Position position;
    A64Operand operands[A64_MAX_OPERANDS];
} A64Postponed;

typedef struct {
    Vector(A64Postponed) postponed;
    Map aliases;           // from a name given by .req, in lower case, to its A64Operand
    Vector(A64Pool) pools; // by the number of a section
} A64Syntax;

// Reads a register's name or alias, with its lanes, if one comes next.
bool a64_read_register(Assembler *assembler, A64Operand *operand);
// Reads the operands of a statement. `classes` has, for each place, the set that some row accepts
// there: that tells a register or a condition from a symbol with the same name.
void a64_read_operands(Assembler *assembler, const uint16_t *classes, A64Operand *operands);
// Refuses the statement if a register of SVE or SME comes next.
void a64_refuse_scalable(Assembler *assembler);

// Reads what follows '=', and returns the label that it will have in the section's pool (pool.c).
ObjSymbol a64_read_literal(Assembler *assembler, unsigned size);
// Places the present section's literals here.
void a64_place_pool(Assembler *assembler);
void a64_place_all_pools(Assembler *assembler);
