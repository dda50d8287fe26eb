// Walking up a stack by a file's .eh_frame. Damaged information ends any call in fail().
#pragma once

#include "obj/elf_read.h"

// Rules for registers with higher numbers are passed over: no frame is found through them.
enum { UNWOUND_REGISTERS = 32 };

typedef struct {
    uint64_t registers[UNWOUND_REGISTERS]; // by their DWARF numbers
    uint64_t code;                         // where the frame will go on
    bool was_interrupted;                  // `code` is then no return address
} StackFrame;

// The process whose stack it is.
typedef struct {
    bool (*read_word)(void *context, uint64_t address, uint64_t *word);
    void *context;
    uint32_t stack_pointer; // a DWARF number
} UnwoundProcess;

typedef struct Unwinder Unwinder;

Unwinder *unwinder_create(Arena *arena, const ElfFile *file);

// Turns `frame`, which is at `address` as the file counts addresses, into its caller's. Returns
// false if it has none, or if the file or the stack does not say.
bool unwinder_step(const Unwinder *unwinder, uint64_t address, const UnwoundProcess *process,
                   StackFrame *frame);
