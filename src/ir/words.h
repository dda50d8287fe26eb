// The words of the IR's text that name flags, for the printer and the reader.
#pragma once

#include "ir/symbol.h"

// These lists end in a row of zeros.
typedef struct {
    const char *word;
    uint32_t value;
} IrWord;

extern const IrWord ir_order_words[];    // IrOrder
extern const IrWord ir_promise_words[];  // bits of an instruction's notes
extern const IrWord ir_call_words[];     // bits of a call's flags
extern const IrWord ir_function_words[]; // offsets of the truths in an IrFunction
extern const IrWord ir_symbol_words[];   // offsets of the truths in an IrSymbolFacts

// Whether a name with this byte can stand without quotes.
static inline bool ir_is_name_byte(unsigned char byte) {
    return (unsigned)(byte | ' ') - 'a' < 26 || (unsigned)byte - '0' < 10 || byte == '_' ||
           byte == '.';
}

static inline bool ir_has_order(IrOperation operation) {
    return operation >= IR_ATOMIC_LOAD && operation <= IR_FENCE;
}
