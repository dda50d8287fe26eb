// x86-64 for the object tools: the names in its files, and what its dynamic linker has built in.
#include "inspect/processor.h"

extern const LinkTarget x86_link_target;
extern const Disassembler x86_disassembler;

static const NamedValue protections[] = {
    {1, "IBT"}, {2, "SHSTK"}, {4, "LAM_U48"}, {8, "LAM_U57"}, {0}};
static const NamedValue levels[] = {
    {1, "x86-64-baseline"}, {2, "x86-64-v2"}, {4, "x86-64-v3"}, {8, "x86-64-v4"}, {0}};
static const NamedValue features[] = {
    {1 << 0, "x86"},
    {1 << 1, "x87"},
    {1 << 2, "MMX"},
    {1 << 3, "XMM"},
    {1 << 4, "YMM"},
    {1 << 5, "ZMM"},
    {1 << 6, "FXSR"},
    {1 << 7, "XSAVE"},
    {1 << 8, "XSAVEOPT"},
    {1 << 9, "XSAVEC"},
    {1 << 10, "TMM"},
    {1 << 11, "MASK"},
    {0},
};

static const FlagProperty properties[] = {
    {GNU_PROPERTY_X86_FEATURE_1_AND, "x86 feature", protections, "<None>"},
    {GNU_PROPERTY_X86_ISA_1_NEEDED, "x86 ISA needed", levels, ""},
    {GNU_PROPERTY_X86_ISA_1_USED, "x86 ISA used", levels, ""},
    {0xc0008001, "x86 feature needed", features, "<None>"},
    {0xc0010001, "x86 feature used", features, "<None>"},
    {0},
};

static const NamedValue section_types[] = {NAMED(SHT_, X86_64_UNWIND), {0}};

#ifdef __x86_64__
#include <sys/platform/x86.h>

// The levels of the psABI, from the second. glibc's own view of the processor heeds GLIBC_TUNABLES.
static unsigned host_level(void) {
    static const unsigned needs[][10] = {
        {x86_cpu_CMPXCHG16B, x86_cpu_LAHF64_SAHF64, x86_cpu_POPCNT, x86_cpu_SSE4_1, x86_cpu_SSE4_2,
         x86_cpu_SSSE3},
        {x86_cpu_AVX, x86_cpu_AVX2, x86_cpu_BMI1, x86_cpu_BMI2, x86_cpu_F16C, x86_cpu_FMA,
         x86_cpu_LZCNT, x86_cpu_MOVBE},
        {x86_cpu_AVX512F, x86_cpu_AVX512BW, x86_cpu_AVX512CD, x86_cpu_AVX512DQ, x86_cpu_AVX512VL},
    };
    for (unsigned i = 0; i < COUNT_OF(needs); i++) {
        for (const unsigned *feature = needs[i]; *feature; feature++) {
            if (!x86_cpu_active(*feature))
                return i + 1;
        }
    }
    return COUNT_OF(needs) + 1;
}
#else
static unsigned host_level(void) {
    return 1;
}
#endif

static void add_levels(Arena *arena, StringList *folders) {
    for (unsigned level = host_level(); level > 1; level--)
        PUSH(arena, folders, levels[level - 1].name);
}

const Processor x86_processor = {
    .link = &x86_link_target,
    .disassembler = &x86_disassembler,
    .title = "Advanced Micro Devices X86-64",
    .family = "i386",
    .section_types = section_types,
    .properties = properties,
    .unwind_remark = "No processor specific unwind information to decode\n",
    .cache_flags = 0x0303,
    .add_levels = add_levels,
};
