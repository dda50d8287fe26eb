// Running passes on functions that were written as text.
#pragma once

#include "ir/read.h"
#include "machine/machine.h"
#include "opt/options.h"

// Optimises each function by itself, and appends the declarations and what `options` ask to see.
void opt_run_on_text(const IrFile *file, const Dialect *dialect, const OptOptions *options,
                     Buffer *text);
