// The processors whose code can be disassembled.
#include "inspect/disassembler.h"

#include <elf.h>

const Disassembler *disassembler_for(uint32_t machine) {
    return machine == EM_X86_64 ? &disassembler_x86_64 : NULL;
}
