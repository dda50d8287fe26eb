// The note that tells the linker which protections of control flow an object is ready for.
#pragma once

#include "as/stream.h"

// Adds a GNU property of four bytes, and leaves the current section as it is.
void property_note_emit(Stream *stream, uint32_t type, uint32_t features);
