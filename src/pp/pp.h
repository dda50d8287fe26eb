// The preprocessor: from a file to batches of tokens, or to -E and -M text.
#pragma once

#include "diag/diag.h"
#include "machine/machine.h"
#include "pp/token.h"

typedef struct Preprocessor Preprocessor;

// Returns the next tokens of the translation unit, which are good until the next call. They end
// with a TOKEN_REFILL, after at least one other token, or with TOKEN_END.
//
// Of the pragmas, only those that mean something to the parser are passed on, unexpanded and
// without the word `pragma`: pack, weak, redefine_extname, scalar_storage_order, STDC, and GCC's
// visibility, target, optimize, push_options and pop_options.
const Token *pp_next_batch(Preprocessor *pp);

Name *pp_intern(Preprocessor *pp, Str spelling);
