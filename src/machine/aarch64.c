// AArch64 Linux, under Arm's procedure call standard, AAPCS64.
#include "machine/aarch64_features.h"
#include "machine/floating_macros.h"
#include "machine/machine.h"

#include <elf.h>

// clang-format off
static const char macros[] =
    "__AARCH64EL__ 1\n"
    "__ARM_64BIT_STATE 1\n"
    "__ARM_ALIGN_MAX_PWR 28\n"
    "__ARM_ALIGN_MAX_STACK_PWR 16\n"
    "__ARM_ARCH_8A 1\n"
    "__ARM_ARCH_ISA_A64 1\n"
    "__ARM_ARCH_PROFILE 65\n"
    "__ARM_FEATURE_CLZ 1\n"
    "__ARM_FEATURE_IDIV 1\n"
    "__ARM_FEATURE_UNALIGNED 1\n"
    "__ARM_PCS_AAPCS64 1\n"
    "__FLT_EVAL_METHOD_C99__ 0\n"
    "__GCC_CONSTRUCTIVE_SIZE 64\n"
    "__GCC_DESTRUCTIVE_SIZE 256\n"
    "__GCC_HAVE_SYNC_COMPARE_AND_SWAP_16 1\n"
    "__aarch64__ 1\n"
    "__DECIMAL_DIG__ 36\n"
    FLOATING_MACROS("LDBL", "", "L", BINARY128)
    FLOATING_MACROS("FLT64X", "", "F64x", BINARY128);
// clang-format on

static void list_macros(const Dialect *dialect, Buffer *lines) {
    buffer_text(lines, macros);
    buffer_text(lines, "__AARCH64_CMODEL_SMALL__ 1\n");
    buffer_text(lines, dialect->features & A64_HAS_V9 ? "__ARM_ARCH 9\n" : "__ARM_ARCH 8\n");
    buffer_text(lines, dialect->short_enums ? "__ARM_SIZEOF_MINIMAL_ENUM 1\n"
                                            : "__ARM_SIZEOF_MINIMAL_ENUM 4\n");
    buffer_text(lines,
                dialect->short_wchar ? "__ARM_SIZEOF_WCHAR_T 2\n" : "__ARM_SIZEOF_WCHAR_T 4\n");
    if (dialect->features & A64_HAS_FP)
        buffer_text(lines, "__ARM_FP 14\n__FP_FAST_FMA 1\n__FP_FAST_FMAF 1\n__FP_FAST_FMAF32 1\n"
                           "__FP_FAST_FMAF32x 1\n__FP_FAST_FMAF64 1\n");
    FlowProtection flow = dialect->hardening.flow;
    if (flow & PROTECTS_BRANCHES)
        buffer_text(lines, "__ARM_FEATURE_BTI_DEFAULT 1\n");
    if (flow & PROTECTS_RETURNS)
        buffer_format(lines, "__ARM_FEATURE_PAC_DEFAULT %d\n",
                      (flow & SIGNS_WITH_SECOND_KEY ? 2 : 1) | (flow & SIGNS_IN_LEAVES ? 4 : 0));
}

static const VaListMember va_list_members[] = {
    {"__stack", VA_POINTER},  {"__gr_top", VA_POINTER}, {"__vr_top", VA_POINTER},
    {"__gr_offs", VA_SIGNED}, {"__vr_offs", VA_SIGNED},
};

static const MachineBuiltin builtins[] = {
    {0},
};

static const MachineInstruction mathematics[] = {
    {0},
};

const Machine machine_aarch64 = {
    .triple = "aarch64-linux-gnu",
    .processor_names = "aarch64=arm64 ",
    .elf_machine = EM_AARCH64,
    .dynamic_linker = "/lib/ld-linux-aarch64.so.1",
    .linker_emulation = "aarch64linux",
    .list_macros = list_macros,
    .errata = "cortex-a53-843419 cortex-a53-835769 ",
    .debian_name = "arm64",
    .extensions = "__fp16 aarch64_vector_pcs ",
    .unnamed_bit_fields_align = true,
    .largest_vector_alignment = 16,
    .largest_bit_int_alignment = 16,
    .profiler = "_mcount",
    .profiler_takes_caller = true,
    .long_double_format = FLOAT_BINARY128,
    .function_alignment = 16,
    .largest_alignment = 16,
    .shadow_offset = (int64_t)1 << 36,
    .va_list_tag = "__va_list",
    .va_list_members = va_list_members,
    .va_list_member_count = COUNT_OF(va_list_members),

    .builtins = builtins,

    .whole_moves = "",
    .lanes = aarch64_lanes,

    .features = &aarch64_features,
    .costs = {20, {4, 4}, .has_plain_addresses = true},
    .mathematics = mathematics,
};
