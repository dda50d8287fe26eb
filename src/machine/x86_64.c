// x86-64 Linux, under the System V ABI.
#include "machine/machine.h"

static const VaListMember va_list_members[] = {
    {"gp_offset", false},
    {"fp_offset", false},
    {"overflow_arg_area", true},
    {"reg_save_area", true},
};

const Machine machine_x86_64 = {
    .triple = "x86_64-linux-gnu",
    .dynamic_linker = "/lib64/ld-linux-x86-64.so.2",
    .linker_emulation = "elf_x86_64",
    .char_is_signed = true,
    .wchar_is_signed = true,
    .long_double_format = FLOAT_EXTENDED80,
    .largest_alignment = 16,
    .va_list_is_array = true,
    .va_list_members = va_list_members,
    .va_list_member_count = COUNT_OF(va_list_members),
};
