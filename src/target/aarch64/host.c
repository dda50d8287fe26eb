// What the kernel and a call leave on the stack, when Kiln itself runs on AArch64.
#include "inspect/crash.h"

#ifdef __aarch64__
static const uint8_t context_words[] = {23, 24, 25, 26, 27, 28, 29, 30, 31, 32, 33,
                                        34, 35, 36, 37, 38, 39, 40, 41, 42, 43, 44,
                                        45, 46, 47, 48, 49, 50, 51, 52, 53, 54, 55};

const HostFrames host_frames = {context_words, COUNT_OF(context_words), .stack_pointer = 31,
                                .address_mask = ((uint64_t)1 << 48) - 1, .link_register = 30};
#endif
