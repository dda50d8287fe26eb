// The note that tells the linker which protections of control flow an object is ready for.
#pragma once

#include "as/stream.h"
#include "machine/machine.h"

// Adds the GNU property `type`, with the target's bit for each protection that `flow` has, unless
// it has none. Leaves the current section as it is.
void property_note_protections(Stream *stream, FlowProtection flow, uint32_t type,
                               uint32_t for_branches, uint32_t for_returns);
