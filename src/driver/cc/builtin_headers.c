// Kiln's own headers are part of the program, so it finds them wherever it is put and opens no
// file.
#include "driver/cc/builtin_headers.h"

// Made by scripts/embed-headers. It defines `files`.
#include "builtin_headers.inc"

const BuiltinFolder builtin_headers = {"/kiln-built-in/include", files, COUNT_OF(files)};
