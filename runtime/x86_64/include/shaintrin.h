/* The SHA intrinsics. */
#ifndef _SHAINTRIN_H_INCLUDED
#define _SHAINTRIN_H_INCLUDED

#include <emmintrin.h>

#define _mm_sha1msg1_epu32 __builtin_instruction(__m128i(__m128i, __m128i), "sha1msg1", "sha")
#define _mm_sha1msg2_epu32 __builtin_instruction(__m128i(__m128i, __m128i), "sha1msg2", "sha")
#define _mm_sha1nexte_epu32 __builtin_instruction(__m128i(__m128i, __m128i), "sha1nexte", "sha")
#define _mm_sha256msg1_epu32 __builtin_instruction(__m128i(__m128i, __m128i), "sha256msg1", "sha")
#define _mm_sha256msg2_epu32 __builtin_instruction(__m128i(__m128i, __m128i), "sha256msg2", "sha")
#define _mm_sha1rnds4_epu32                                                                        \
    __builtin_instruction(__m128i(__m128i, __m128i, int), "sha1rnds4", 3, "sha")
#define _mm_sha256rnds2_epu32                                                                      \
    __builtin_instruction(__m128i(__m128i, __m128i, __m128i), "sha256rnds2", "sha")

#endif
