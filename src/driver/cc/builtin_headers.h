// The headers of runtime/include and runtime/PROCESSOR/include, which the build puts into the
// program.
#pragma once

#include "pp/pp.h"

extern const BuiltinFolder builtin_headers;
