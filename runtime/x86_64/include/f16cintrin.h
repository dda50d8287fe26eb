/* The intrinsics that convert to and from floats of 16 bits. */
#ifndef _F16CINTRIN_H_INCLUDED
#define _F16CINTRIN_H_INCLUDED

#include <avxintrin.h>

#define _mm_cvtph_ps __builtin_instruction(__m128(__m128i), "vcvtph2ps", "f16c")
#define _mm_cvtps_ph __builtin_instruction(__m128i(__m128, int), "vcvtps2ph", 255, "f16c")
#define _mm256_cvtph_ps __builtin_instruction(__m256(__m128i), "vcvtph2ps", "f16c")
#define _mm256_cvtps_ph __builtin_instruction(__m128i(__m256, int), "vcvtps2ph", 255, "f16c")
__INTRINSIC float _cvtsh_ss(unsigned short __a) {
    return _mm_cvtss_f32(_mm_cvtph_ps(_mm_cvtsi32_si128(__a)));
}
__INTRINSIC unsigned short _cvtss_sh(float __a, int __rounding) {
    return (unsigned short)_mm_cvtsi128_si32(_mm_cvtps_ph(_mm_set_ss(__a), __rounding));
}

#endif
