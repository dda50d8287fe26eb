/* The SSE3 intrinsics. */
#ifndef _PMMINTRIN_H_INCLUDED
#define _PMMINTRIN_H_INCLUDED

#include <emmintrin.h>

#define _mm_addsub_ps __builtin_instruction(__m128(__m128, __m128), "addsubps", "sse3")
#define _mm_hadd_ps __builtin_instruction(__m128(__m128, __m128), "haddps", "sse3")
#define _mm_hsub_ps __builtin_instruction(__m128(__m128, __m128), "hsubps", "sse3")
#define _mm_addsub_pd __builtin_instruction(__m128d(__m128d, __m128d), "addsubpd", "sse3")
#define _mm_hadd_pd __builtin_instruction(__m128d(__m128d, __m128d), "haddpd", "sse3")
#define _mm_hsub_pd __builtin_instruction(__m128d(__m128d, __m128d), "hsubpd", "sse3")
#define _mm_movehdup_ps __builtin_instruction(__m128(__m128), "movshdup", "sse3")
#define _mm_moveldup_ps __builtin_instruction(__m128(__m128), "movsldup", "sse3")
#define _mm_movedup_pd __builtin_instruction(__m128d(__m128d), "movddup", "sse3")
#define _mm_loaddup_pd __builtin_instruction(__m128d(const double *), "movddup", "sse3")
#define _mm_lddqu_si128 __builtin_instruction(__m128i(const __m128i_u *), "lddqu", "sse3")

#define _MM_DENORMALS_ZERO_OFF 0x0000
#define _MM_DENORMALS_ZERO_ON 0x0040
#define _MM_DENORMALS_ZERO_MASK 0x0040
#define _MM_GET_DENORMALS_ZERO_MODE() (_mm_getcsr() & _MM_DENORMALS_ZERO_MASK)
#define _MM_SET_DENORMALS_ZERO_MODE(bits)                                                          \
    _mm_setcsr((_mm_getcsr() & ~_MM_DENORMALS_ZERO_MASK) | (bits))

__INTRINSIC void _mm_monitor(const void *__p, unsigned __extensions, unsigned __hints) {
    __asm__ __volatile__("monitor" : : "a"(__p), "c"(__extensions), "d"(__hints) : "memory");
}
__INTRINSIC void _mm_mwait(unsigned __extensions, unsigned __hints) {
    __asm__ __volatile__("mwait" : : "c"(__extensions), "a"(__hints) : "memory");
}

#endif
