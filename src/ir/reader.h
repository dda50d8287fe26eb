// What the parts of the reader of IR text share. Spaces and comments are passed over after each
// token, so the cursor is always at the next one or at the end of a line.
#pragma once

#include "ir/read.h"
#include "ir/words.h"

// A phi is read last, when its block's edges are known.
typedef struct {
    IrValue value;
    const char *inputs;
} PendingPhi;
typedef Vector(PendingPhi) PendingPhis;

typedef struct {
    const char *cursor;
    Str text;
    Position start;
    Arena *arena;
    Diagnostics *diag;
    IrFile *file;
    Map symbols; // the maps hold pointers to numbers

    // Of the function being read.
    Ssa *ssa;
    Map values;
    Map blocks;
    Map slots;
    BlockId block;
    PendingPhis phis;
} Reader;

// ---- Tokens: read_token.c

Position read_position(const Reader *r);
#define READ_FAIL(r, ...) diag_fatal((r)->diag, read_position(r), __VA_ARGS__)

// The next byte; a newline at the end of the text.
char read_peek(const Reader *r);
bool read_is_done(const Reader *r);
// Goes to the first token of the next line that has one, from anywhere in this one.
void read_skip_line(Reader *r);
// The same, if nothing is left of this line.
void read_end_of_line(Reader *r);
// Takes a whole word or a mark, if it is next.
bool read_accept(Reader *r, const char *token);
void read_expect(Reader *r, const char *token);
// Empty if none is next.
Str read_word(Reader *r);
// The row of the next word, or NULL.
const IrWord *read_word_of(Reader *r, const IrWord *words);
uint32_t read_flags(Reader *r, const IrWord *words);
// Sets the truths that the next words name.
void read_truths(Reader *r, const IrWord *words, void *structure);
Str read_string(Reader *r);
int64_t read_number(Reader *r, int64_t least, int64_t most);
uint32_t read_alignment(Reader *r);
// The bits of a number of `type`, as memory holds them.
IrWide read_constant(Reader *r, IrType type);
// IR_TYPE_COUNT if it is not the name of one.
IrType ir_type_named(Str name);
// IR_TYPE_COUNT if none is next.
IrType read_optional_type(Reader *r);
IrType read_type(Reader *r);
IrSymbol read_symbol(Reader *r);
// Takes no token.
IrSymbol read_symbol_named(Reader *r, Str name);
// Both take a name, after `sigil` if that is not empty.
void read_new_name(Reader *r, Map *names, const char *sigil, uint32_t number);
uint32_t read_known_name(Reader *r, const Map *names, const char *sigil);

// ---- Instructions: read_instruction.c

IrPassed read_passed_type(Reader *r);
// Takes `operation` or `operation.type`.
IrInstruction read_operation(Reader *r);
// Adds to the current block. `value` has been made for its result, or is IR_NO_VALUE.
void read_instruction(Reader *r, IrValue value);
void read_phi_inputs(Reader *r, IrValue phi);
