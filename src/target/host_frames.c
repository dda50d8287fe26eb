// What the kernel and a call instruction leave on the stack, where unwind tables do not say.
#include "inspect/crash.h"

// Where the kernel's signal frame keeps each register, in words, in the order of DWARF's numbers.
// The last is the instruction pointer.
static const uint8_t context_words[] = {18, 17, 19, 16, 14, 13, 15, 20, 5,
                                        6,  7,  8,  9,  10, 11, 12, 21};

const uint32_t host_stack_pointer = 7;

StackFrame host_interrupted_frame(const UnwoundProcess *process, uint64_t context) {
    StackFrame frame = {.was_interrupted = true};
    for (size_t i = 0; i < COUNT_OF(context_words); i++)
        process->read_word(process->context, context + context_words[i] * sizeof(uint64_t),
                           &frame.registers[i]);
    frame.code = frame.registers[COUNT_OF(context_words) - 1];
    return frame;
}

bool host_undo_call(const UnwoundProcess *process, StackFrame *frame) {
    uint64_t top = frame->registers[host_stack_pointer];
    frame->registers[host_stack_pointer] += sizeof top;
    frame->was_interrupted = false;
    return process->read_word(process->context, top, &frame->code);
}
