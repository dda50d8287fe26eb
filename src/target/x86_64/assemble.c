// x86-64 as the stream and the assembler see it.
#include "as/target.h"
#include "target/x86_64/encode.h"

enum { DWARF_RSP = 7, DWARF_RETURN_ADDRESS = 16 };

const AsTarget x86_64_assembly = {
    .object = &x86_64_object,
    .frame = {.code_alignment = 1,
              .data_alignment = -8,
              .return_column = DWARF_RETURN_ADDRESS,
              .initial_count = 2,
              .initial = {{.kind = CFI_DEF_CFA, .reg = DWARF_RSP, .operand = 8},
                          {.kind = CFI_OFFSET, .reg = DWARF_RETURN_ADDRESS, .operand = -8}}},
    .modifiers = x86_modifier_names,
    .modifier_count = X86_MODIFIER_COUNT,
    .no_op_byte = 0x90,
    .relocation_named = x86_relocation_named,
};
