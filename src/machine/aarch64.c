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

// A function that clobbers these saves them on entry, and keeps no variable in them.
#define PRESERVED "x19 x20 x21 x22 x23 x24 x25 x26 x27 x28 d8 d9 d10 d11 d12 d13 d14 d15 "

// A jump buffer is as gcc's. "hint 36" marks the target of an indirect jump.
static const MachineBuiltin builtins[] = {
    {"setjmp", "ip",
     "adr %0, .Lresumed%=; stp x29, %0, [%1]; mov %0, sp; str %0, [%1, 16]\n"
     "mov %w0, 0; b .Lset%=; .Lresumed%=: hint 36; mov %w0, 1; .Lset%=:",
     PRESERVED, 0},
    {"longjmp", "vpi", "ldr x17, [%0, 16]; ldp x29, x16, [%0]; mov sp, x17; br x16", "x16 x17 ", 0},
    {"unwind_init", "v", "", PRESERVED, 0},
    {"thread_pointer", "p", "mrs %0, tpidr_el0", "", 0},
    {"aarch64_get_fpcr", "u", "mrs %0, fpcr", "", 0},
    {"aarch64_get_fpsr", "u", "mrs %0, fpsr", "", 0},
    {"aarch64_set_fpcr", "vu", "mov w16, %w0; msr fpcr, x16", "x16 ", 0},
    {"aarch64_set_fpsr", "vu", "mov w16, %w0; msr fpsr, x16", "x16 ", 0},
    {"aarch64_get_fpcr64", "z", "mrs %0, fpcr", "", 0},
    {"aarch64_get_fpsr64", "z", "mrs %0, fpsr", "", 0},
    {"aarch64_set_fpcr64", "vz", "msr fpcr, %0", "", 0},
    {"aarch64_set_fpsr64", "vz", "msr fpsr, %0", "", 0},
    {0},
};

// clang-format off
#define OF_ONE(r) " " r "%0, " r "%1"
#define OF_TWO(r) OF_ONE(r) ", " r "%2"
#define OF_THREE(r) OF_TWO(r) ", " r "%3"
#define FLOATS(function, operands, mnemonic, registers)                                            \
    {mnemonic registers("d"), A64_HAS_FP, function, operands, 0},                                  \
    {mnemonic registers("s"), A64_HAS_FP, function "f", operands, 0}
#define ROUNDING(function, mode) FLOATS(function, "0", "frint" mode, OF_ONE)

static const MachineInstruction mathematics[] = {
    ROUNDING("roundeven", "n"), ROUNDING("floor", "m"), ROUNDING("ceil", "p"),
    ROUNDING("trunc", "z"), ROUNDING("round", "a"), ROUNDING("rint", "x"),
    ROUNDING("nearbyint", "i"),
    FLOATS("fmin", "01", "fminnm", OF_TWO), FLOATS("fmax", "01", "fmaxnm", OF_TWO),
    FLOATS("fma", "012", "fmadd", OF_THREE),
    {0},
};
// clang-format on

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
    .passes_by_natural_alignment = true,
    .long_double_format = FLOAT_BINARY128,
    .function_alignment = 16,
    .largest_alignment = 16,
    .shadow_offset = (int64_t)1 << 36,
    .va_list_tag = "__va_list",
    .va_list_members = va_list_members,
    .va_list_member_count = COUNT_OF(va_list_members),

    .builtins = builtins,
    // Only a store, of the same bytes if need be, proves that the two halves were read as one.
    .wide_exchange = {NULL, "bppp",
                      "ldp x9, x10, [%2]; .Lagain%=: ldp x11, x12, [%3]; ldaxp x13, x14, [%1]\n"
                      "cmp x13, x9; ccmp x14, x10, 0, eq\n"
                      "csel x11, x11, x13, eq; csel x12, x12, x14, eq\n"
                      "stlxp w15, x11, x12, [%1]; cbnz w15, .Lagain%=\n"
                      "cset %w0, eq; stp x13, x14, [%2]",
                      "x9 x10 x11 x12 x13 x14 x15 memory ", A64_HAS_V8},
    .atomics = {true, true, A64_HAS_OUTLINE_ATOMICS, A64_HAS_LSE, "__aarch64_"},
    .memory_constraints = "Q Ump Utq Utv ",

    .whole_moves = "",
    .lanes = aarch64_lanes,
    .has_half_vectors = true,

    .features = &aarch64_features,
    .costs = {20, {4, 4}, .has_plain_addresses = true},
    .mathematics = mathematics,
};
