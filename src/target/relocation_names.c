// The names of each processor's types of relocation, for the tools that list them.
#include "inspect/inspection.h"

#define X86(name) [R_X86_64_##name] = "R_X86_64_" #name

static const char *const x86_64_names[] = {
    X86(NONE),
    X86(64),
    X86(PC32),
    X86(GOT32),
    X86(PLT32),
    X86(COPY),
    X86(GLOB_DAT),
    X86(JUMP_SLOT),
    X86(RELATIVE),
    X86(GOTPCREL),
    X86(32),
    X86(32S),
    X86(16),
    X86(PC16),
    X86(8),
    X86(PC8),
    X86(DTPMOD64),
    X86(DTPOFF64),
    X86(TPOFF64),
    X86(TLSGD),
    X86(TLSLD),
    X86(DTPOFF32),
    X86(GOTTPOFF),
    X86(TPOFF32),
    X86(PC64),
    X86(GOTOFF64),
    X86(GOTPC32),
    X86(GOT64),
    X86(GOTPCREL64),
    X86(GOTPC64),
    X86(GOTPLT64),
    X86(PLTOFF64),
    X86(SIZE32),
    X86(SIZE64),
    X86(GOTPC32_TLSDESC),
    X86(TLSDESC_CALL),
    X86(TLSDESC),
    X86(IRELATIVE),
    X86(RELATIVE64),
    X86(GOTPCRELX),
    X86(REX_GOTPCRELX),
};

const char *relocation_type_name(uint32_t machine, uint32_t type) {
    return machine == EM_X86_64 && type < COUNT_OF(x86_64_names) ? x86_64_names[type] : NULL;
}
