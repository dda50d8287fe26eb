// What glibc's dynamic linker has built in for each processor.
#include "inspect/ldd.h"
#include "machine/machine.h"

#ifdef __x86_64__
#include <sys/platform/x86.h>

// The levels of the psABI, from the second. glibc's own view of the processor heeds GLIBC_TUNABLES.
static unsigned x86_64_level(void) {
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
static unsigned x86_64_level(void) {
    return 1;
}
#endif

bool loader_facts(Arena *arena, uint32_t machine, LoaderFacts *facts) {
    enum { CACHE_GLIBC_X86_64 = 0x0303 };
    if (machine != EM_X86_64)
        return false;
    *facts = (LoaderFacts){
        machine_x86_64.dynamic_linker, machine_x86_64.triple, CACHE_GLIBC_X86_64, {0}};
    for (unsigned level = x86_64_level(); level > 1; level--)
        PUSH(arena, &facts->levels, arena_format(arena, "x86-64-v%u", level));
    return true;
}
