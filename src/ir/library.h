// The functions of the C library whose meaning the optimiser knows.
#pragma once

#include "ir/ir.h"

// Which rule, if any, may stand in for a call.
typedef enum {
    LIBRARY_OTHER,
    LIBRARY_CHECKED, // __NAME_chk, which is NAME with a check for overflow
    LIBRARY_COPY,
    LIBRARY_MOVE,
    LIBRARY_FILL,
    LIBRARY_CLEAR,
    LIBRARY_COMPARE,
    LIBRARY_FIND_BYTE,
    LIBRARY_LENGTH,
    LIBRARY_COPY_STRING,
    LIBRARY_COMPARE_STRINGS,
    LIBRARY_FIND_CHARACTER,
    LIBRARY_FREE,
    LIBRARY_PRINT,
    LIBRARY_ROOT,
    LIBRARY_POWER,
    LIBRARY_IS_NAN,
    LIBRARY_INSTRUCTION, // the machine may have one for it
    LIBRARY_KIND_COUNT
} LibraryKind;

enum {
    LIBRARY_READS = 1,        // it reads memory, and does no more
    LIBRARY_COMPUTES = 2,     // its result depends on its arguments alone
    LIBRARY_SETS_ERRNO = 4,   // but for this, it computes
    LIBRARY_ROUNDS = 8,       // it computes only if the rounding mode never changes
    LIBRARY_ALLOCATES = 16,   // see IR_CALL_ALLOCATES
    LIBRARY_GIVES_FIRST = 32, // it returns its first argument
    LIBRARY_GIVES_END = 64,   // it returns the end of what it wrote
    LIBRARY_IS_COLD = 128,
};

// A signature has a letter for the result and one for each parameter:
//   v void   i int   l any 64-bit integer   p pointer   f float   d double   . any more
//   e a long double of 80 bits
//   w a pointer to what is only written   z the size of what is allocated, or a factor of it
//   m a format   t the stream that it prints to   a a va_list, which may be an aggregate
// For a LIBRARY_CHECKED:
//   n the most that it writes   s the string that it copies
//   o the size of the object, and g how strict to be with the format; the plain function has
//   neither
typedef struct {
    const char *name;
    const char *signature;
    uint8_t kind; // a LibraryKind
    uint8_t traits;
} LibraryFunction;

// NULL if nothing is known of it.
const LibraryFunction *library_function_named(Str name);
// The function that may do the work of this one, or NULL: the plain form of one that checks, or the
// form for floats of one that rounds a double to a whole number.
const LibraryFunction *library_simpler_function(const LibraryFunction *function);
// Whether a call passes and expects what the signature says.
bool library_fits_call(const LibraryFunction *library, const IrFunction *function,
                       const IrCall *call);
