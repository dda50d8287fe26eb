// x86-64 Linux, under the System V ABI.
#include "machine/floating_macros.h"
#include "machine/machine.h"
#include "machine/x86_64_features.h"

#include <elf.h>

// clang-format off
static const char macros[] =
    "__GCC_CONSTRUCTIVE_SIZE 64\n"
    "__GCC_DESTRUCTIVE_SIZE 64\n"
    "__MMX_WITH_SSE__ 1\n"
    "__SIZEOF_FLOAT128__ 16\n"
    "__SSE2_MATH__ 1\n"
    "__SSE_MATH__ 1\n"
    "__amd64 1\n"
    "__amd64__ 1\n"
    "__k8 1\n"
    "__k8__ 1\n"
    "__x86_64 1\n"
    "__x86_64__ 1\n"
    "__DECIMAL_DIG__ 21\n"
    FLOATING_MACROS("LDBL", "", "L", EXTENDED80)
    FLOATING_MACROS("FLT64X", "", "F64x", EXTENDED80);
// clang-format on

static void list_macros(const Dialect *dialect, Buffer *lines) {
    buffer_text(lines, macros);
    buffer_text(lines,
                dialect->has_far_data ? "__code_model_medium__ 1\n" : "__code_model_small__ 1\n");
    if (dialect->hardening.flow != 0)
        buffer_format(lines, "__CET__ %u\n", dialect->hardening.flow);
}

static const VaListMember va_list_members[] = {
    {"gp_offset", VA_UNSIGNED},
    {"fp_offset", VA_UNSIGNED},
    {"overflow_arg_area", VA_POINTER},
    {"reg_save_area", VA_POINTER},
};

// A function that clobbers these saves them on entry, and keeps no variable in them.
#define PRESERVED "rbx r12 r13 r14 r15 "

// A jump buffer begins as gcc's does, and then holds the top of the shadow stack. Where there is
// none, rdssp does nothing.
static const MachineBuiltin builtins[] = {
    {"setjmp", "ip",
     "leaq .Lresumed%=(%%rip), %q0; movq %%rbp, (%1); movq %q0, 8(%1); movq %%rsp, 16(%1)\n"
     "xorl %0, %0; rdsspq %q0; movq %q0, 24(%1)\n"
     "xorl %0, %0; jmp .Lset%=; .Lresumed%=: endbr64; movl $1, %0; .Lset%=:",
     PRESERVED, 0},
    {"longjmp", "vpi",
     ".Lpop%=: xorl %%ecx, %%ecx; rdsspq %%rcx; jrcxz .Lgo%=; cmpq 24(%0), %%rcx; jae .Lgo%=\n"
     "movl $1, %%ecx; incsspq %%rcx; jmp .Lpop%=\n"
     ".Lgo%=: movq 8(%0), %%rcx; movq (%0), %%rbp; movq 16(%0), %%rsp; jmp *%%rcx",
     "rcx ", 0},
    {"unwind_init", "v", "", PRESERVED, 0},
    {"dwarf_cfa", "p", "leaq 16(%%rbp), %0", "", 0},
    {"thread_pointer", "p", "movq %%fs:0, %0", "", 0},
    {"ia32_pause", "v", "pause", "", 0},
    {"ia32_lfence", "v", "lfence", "", 0},
    {"ia32_mfence", "v", "mfence", "", 0},
    {"ia32_sfence", "v", "sfence", "", 0},
    {"ia32_rdtsc", "Q", "rdtsc; shlq $32, %%rdx; leaq (%%rax,%%rdx), %0", "rax rdx ", 0},
    {"ia32_crc32qi", "uuu", "movl %1, %0; crc32b %b2, %0", "", X86_HAS_CRC32},
    {"ia32_crc32hi", "uuh", "movl %1, %0; crc32w %2, %0", "", X86_HAS_CRC32},
    {"ia32_crc32si", "uuu", "movl %1, %0; crc32l %2, %0", "", X86_HAS_CRC32},
    {"ia32_crc32di", "QQQ", "movq %1, %0; crc32q %2, %0", "", X86_HAS_CRC32},
    {0},
};

// clang-format off
#define ROUNDING(function, mode)                                                                   \
    {"roundsd", X86_HAS_SSE4_1, function, "00", mode},                                             \
    {"roundss", X86_HAS_SSE4_1, function "f", "00", mode}

// In a mode, 4 stands for the current one, and 8 says to raise no exception for an inexact result.
static const MachineInstruction mathematics[] = {
    ROUNDING("roundeven", 8), ROUNDING("floor", 9), ROUNDING("ceil", 10), ROUNDING("trunc", 11),
    ROUNDING("rint", 4), ROUNDING("nearbyint", 12),
    {"vfmadd213sd", X86_HAS_FMA, "fma", "012", 0}, {"vfmadd213ss", X86_HAS_FMA, "fmaf", "012", 0},
    {0},
};

#define PREFETCH(name, features) {.mnemonic = "prefetch" name, .needs = (features)}
static const MachineInstruction prefetches[] = {
    PREFETCH("nta", 0), PREFETCH("t2", 0), PREFETCH("t1", 0), PREFETCH("t0", 0),
    PREFETCH("w", X86_HAS_PRFCHW), PREFETCH("w", X86_HAS_PRFCHW), PREFETCH("w", X86_HAS_PRFCHW),
    PREFETCH("w", X86_HAS_PRFCHW),
};
// clang-format on

const Machine machine_x86_64 = {
    .triple = "x86_64-linux-gnu",
    .processor_names = "x86_64=amd64 ",
    .elf_machine = EM_X86_64,
    .dynamic_linker = "/lib64/ld-linux-x86-64.so.2",
    .linker_emulation = "elf_x86_64",
    .list_macros = list_macros,
    .errata = "",
    .debian_name = "amd64",
    .extensions = "__float80 __float128 __builtin_ms_va_list ms_va_start ms_va_end ms_va_copy "
                  "cpu_init cpu_is cpu_supports cdecl cf_check force_align_arg_pointer gcc_struct "
                  "ms_abi ms_struct nocf_check regparm sysv_abi ",
    .largest_vector_alignment = UINT32_MAX,
    .largest_bit_int_alignment = 8,
    .profiler = "mcount",
    .char_is_signed = true,
    .wchar_is_signed = true,
    .long_double_format = FLOAT_EXTENDED80,
    .function_alignment = 16,
    .largest_alignment = 16,
    .shadow_offset = 0x7fff8000,
    .va_list_tag = "__va_list_tag",
    .va_list_is_array = true,
    .va_list_members = va_list_members,
    .va_list_member_count = COUNT_OF(va_list_members),
    .builtins = builtins,
    .wide_exchange = {NULL, "bppp",
                      "movq (%2), %%rax; movq 8(%2), %%rdx; movq (%3), %%rbx; movq 8(%3), %%rcx\n"
                      "lock cmpxchg16b (%1); sete %0; je .Lswapped%=\n"
                      "movq %%rax, (%2); movq %%rdx, 8(%2); .Lswapped%=:",
                      "rax rbx rcx rdx memory ", X86_HAS_CX16},
    .memory_constraints = "",
    .whole_moves = "movaps movapd movups movupd movdqa movdqu lddqu vmovaps vmovapd vmovups "
                   "vmovupd vmovdqa vmovdqu vlddqu ",
    .lanes = x86_64_lanes,
    .features = &x86_64_features,
    .costs = {12, {1, 0}, .compares_narrow_integers = true},
    .mathematics = mathematics,
    .prefetches = prefetches,
};
