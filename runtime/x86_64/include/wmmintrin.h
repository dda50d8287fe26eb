/* The AES and CLMUL intrinsics. */
#ifndef _WMMINTRIN_H_INCLUDED
#define _WMMINTRIN_H_INCLUDED

#include <emmintrin.h>

#define _mm_aesenc_si128 __builtin_instruction(__m128i(__m128i, __m128i), "aesenc", "aes")
#define _mm_aesenclast_si128 __builtin_instruction(__m128i(__m128i, __m128i), "aesenclast", "aes")
#define _mm_aesdec_si128 __builtin_instruction(__m128i(__m128i, __m128i), "aesdec", "aes")
#define _mm_aesdeclast_si128 __builtin_instruction(__m128i(__m128i, __m128i), "aesdeclast", "aes")
#define _mm_aesimc_si128 __builtin_instruction(__m128i(__m128i), "aesimc", "aes")
#define _mm_aeskeygenassist_si128                                                                  \
    __builtin_instruction(__m128i(__m128i, int), "aeskeygenassist", 255, "aes")
#define _mm_clmulepi64_si128                                                                       \
    __builtin_instruction(__m128i(__m128i, __m128i, int), "pclmulqdq", 255, "pclmul")

#endif
