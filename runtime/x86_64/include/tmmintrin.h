/* The SSSE3 intrinsics. */
#ifndef _TMMINTRIN_H_INCLUDED
#define _TMMINTRIN_H_INCLUDED

#include <pmmintrin.h>

#define __SSSE3_1(name) __builtin_instruction(__m128i(__m128i), name, "ssse3")
#define __SSSE3_2(name) __builtin_instruction(__m128i(__m128i, __m128i), name, "ssse3")
#define __SSSE3_M64_1(name) __builtin_instruction(__m64(__m64), name, "ssse3")
#define __SSSE3_M64_2(name) __builtin_instruction(__m64(__m64, __m64), name, "ssse3")

#define _mm_abs_epi8 __SSSE3_1("pabsb")
#define _mm_abs_epi16 __SSSE3_1("pabsw")
#define _mm_abs_epi32 __SSSE3_1("pabsd")
#define _mm_hadd_epi16 __SSSE3_2("phaddw")
#define _mm_hadd_epi32 __SSSE3_2("phaddd")
#define _mm_hadds_epi16 __SSSE3_2("phaddsw")
#define _mm_hsub_epi16 __SSSE3_2("phsubw")
#define _mm_hsub_epi32 __SSSE3_2("phsubd")
#define _mm_hsubs_epi16 __SSSE3_2("phsubsw")
#define _mm_maddubs_epi16 __SSSE3_2("pmaddubsw")
#define _mm_mulhrs_epi16 __SSSE3_2("pmulhrsw")
#define _mm_sign_epi8 __SSSE3_2("psignb")
#define _mm_sign_epi16 __SSSE3_2("psignw")
#define _mm_sign_epi32 __SSSE3_2("psignd")
#define _mm_shuffle_epi8 __SSSE3_2("pshufb")
#define _mm_alignr_epi8                                                                            \
    __builtin_instruction(__m128i(__m128i, __m128i, int), "palignr", 255, "ssse3")

#define _mm_abs_pi8 __SSSE3_M64_1("pabsb")
#define _mm_abs_pi16 __SSSE3_M64_1("pabsw")
#define _mm_abs_pi32 __SSSE3_M64_1("pabsd")
#define _mm_maddubs_pi16 __SSSE3_M64_2("pmaddubsw")
#define _mm_mulhrs_pi16 __SSSE3_M64_2("pmulhrsw")
#define _mm_sign_pi8 __SSSE3_M64_2("psignb")
#define _mm_sign_pi16 __SSSE3_M64_2("psignw")
#define _mm_sign_pi32 __SSSE3_M64_2("psignd")

#define __SSSE3_M64_PAIRS(name, a, b)                                                              \
    _mm_movepi64_pi64(name(__M64_JOIN("punpcklqdq")(a, b), _mm_setzero_si128()))
__INTRINSIC __m64 _mm_hadd_pi16(__m64 __a, __m64 __b) {
    return __SSSE3_M64_PAIRS(_mm_hadd_epi16, __a, __b);
}
__INTRINSIC __m64 _mm_hadd_pi32(__m64 __a, __m64 __b) {
    return __SSSE3_M64_PAIRS(_mm_hadd_epi32, __a, __b);
}
__INTRINSIC __m64 _mm_hadds_pi16(__m64 __a, __m64 __b) {
    return __SSSE3_M64_PAIRS(_mm_hadds_epi16, __a, __b);
}
__INTRINSIC __m64 _mm_hsub_pi16(__m64 __a, __m64 __b) {
    return __SSSE3_M64_PAIRS(_mm_hsub_epi16, __a, __b);
}
__INTRINSIC __m64 _mm_hsub_pi32(__m64 __a, __m64 __b) {
    return __SSSE3_M64_PAIRS(_mm_hsub_epi32, __a, __b);
}
__INTRINSIC __m64 _mm_hsubs_pi16(__m64 __a, __m64 __b) {
    return __SSSE3_M64_PAIRS(_mm_hsubs_epi16, __a, __b);
}
__INTRINSIC __m64 _mm_shuffle_pi8(__m64 __a, __m64 __b) {
    return __SSSE3_M64_2("pshufb")(__a, _mm_and_si64(__b, _mm_set1_pi8(-0x79)));
}
__INTRINSIC __m64 _mm_alignr_pi8(__m64 __a, __m64 __b, int __count) {
    return _mm_movepi64_pi64(
        _mm_alignr_epi8(_mm_setzero_si128(), __M64_JOIN("punpcklqdq")(__b, __a), __count));
}

#endif
