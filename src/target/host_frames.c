// What the kernel and a call instruction leave on the stack, where unwind tables do not say.
#include "inspect/crash.h"

// Where the kernel's signal frame keeps each register, in words, in the order of DWARF's numbers.
// The last is the instruction pointer.
#ifdef __aarch64__
static const uint8_t context_words[] = {23, 24, 25, 26, 27, 28, 29, 30, 31, 32, 33,
                                        34, 35, 36, 37, 38, 39, 40, 41, 42, 43, 44,
                                        45, 46, 47, 48, 49, 50, 51, 52, 53, 54, 55};

const uint32_t host_stack_pointer = 31;
const uint64_t host_address_mask = ((uint64_t)1 << 48) - 1;

bool host_undo_call(const UnwoundProcess *process, StackFrame *frame) {
    enum { LINK_REGISTER = 30 };
    (void)process;
    frame->code = frame->registers[LINK_REGISTER];
    frame->was_interrupted = false;
    return true;
}
#else
static const uint8_t context_words[] = {18, 17, 19, 16, 14, 13, 15, 20, 5,
                                        6,  7,  8,  9,  10, 11, 12, 21};

const uint32_t host_stack_pointer = 7;
const uint64_t host_address_mask = UINT64_MAX;

bool host_undo_call(const UnwoundProcess *process, StackFrame *frame) {
    uint64_t top = frame->registers[host_stack_pointer];
    frame->registers[host_stack_pointer] += sizeof top;
    frame->was_interrupted = false;
    return process->read_word(process->context, top, &frame->code);
}
#endif

StackFrame host_interrupted_frame(const UnwoundProcess *process, uint64_t context) {
    StackFrame frame = {.was_interrupted = true};
    for (size_t i = 0; i < COUNT_OF(context_words); i++) {
        process->read_word(process->context, context + context_words[i] * sizeof(uint64_t),
                           &frame.code);
        if (i < UNWOUND_REGISTERS)
            frame.registers[i] = frame.code;
    }
    return frame;
}
