// What the kernel and a call leave on the stack, when Kiln itself runs on x86-64.
#include "inspect/crash.h"

#ifdef __x86_64__
static const uint8_t context_words[] = {18, 17, 19, 16, 14, 13, 15, 20, 5,
                                        6,  7,  8,  9,  10, 11, 12, 21};

const HostFrames host_frames = {context_words, COUNT_OF(context_words), .stack_pointer = 7,
                                .address_mask = UINT64_MAX, .call_pushes = true};
#endif
