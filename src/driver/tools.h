// The tools that the one program holds.
#pragma once

#include "base/vector.h"

#define KILN_VERSION "0.1.0"

// The release of GNU binutils whose options the tools take. Build systems ask for it.
#define BINUTILS_VERSION "2.40"

// A tool takes the words after its name, with @FILE already expanded, and returns its exit status.
// If it gives up through fail(), main prints "kiln-NAME: error: MESSAGE" and the status is 1.
// Main flushes standard output, and runs the cleanups of the arena's heap.
typedef int ToolMain(Arena *arena, StringList arguments);

ToolMain cc_main, cpp_main, run_main, explain_main, as_main, ld_main, make_main, env_main;
ToolMain ar_main, ranlib_main, strip_main, objcopy_main;
ToolMain nm_main, objdump_main, addr2line_main, readelf_main, ldd_main, size_main;

// Whether `word` names a script whose #! line started this process.
bool was_started_as_script(const char *word);
