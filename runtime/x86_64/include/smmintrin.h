/* The SSE4.1 and SSE4.2 intrinsics. */
#ifndef _SMMINTRIN_H_INCLUDED
#define _SMMINTRIN_H_INCLUDED

#include <popcntintrin.h>
#include <tmmintrin.h>

#define __SSE4_1(name) __builtin_instruction(__m128i(__m128i), name, "sse4.1")
#define __SSE4_2(name) __builtin_instruction(__m128i(__m128i, __m128i), name, "sse4.1")
#define __SSE4_TEST(name) __builtin_instruction(int(__m128i, __m128i), name, "sse4.1")

#define _mm_cmpeq_epi64 __SSE4_2("pcmpeqq")
#define _mm_min_epi8 __SSE4_2("pminsb")
#define _mm_min_epi32 __SSE4_2("pminsd")
#define _mm_min_epu16 __SSE4_2("pminuw")
#define _mm_min_epu32 __SSE4_2("pminud")
#define _mm_max_epi8 __SSE4_2("pmaxsb")
#define _mm_max_epi32 __SSE4_2("pmaxsd")
#define _mm_max_epu16 __SSE4_2("pmaxuw")
#define _mm_max_epu32 __SSE4_2("pmaxud")
#define _mm_mul_epi32 __SSE4_2("pmuldq")
#define _mm_mullo_epi32 __SSE4_2("pmulld")
#define _mm_packus_epi32 __SSE4_2("packusdw")
#define _mm_minpos_epu16 __SSE4_1("phminposuw")
#define _mm_cvtepi8_epi16 __SSE4_1("pmovsxbw")
#define _mm_cvtepi8_epi32 __SSE4_1("pmovsxbd")
#define _mm_cvtepi8_epi64 __SSE4_1("pmovsxbq")
#define _mm_cvtepi16_epi32 __SSE4_1("pmovsxwd")
#define _mm_cvtepi16_epi64 __SSE4_1("pmovsxwq")
#define _mm_cvtepi32_epi64 __SSE4_1("pmovsxdq")
#define _mm_cvtepu8_epi16 __SSE4_1("pmovzxbw")
#define _mm_cvtepu8_epi32 __SSE4_1("pmovzxbd")
#define _mm_cvtepu8_epi64 __SSE4_1("pmovzxbq")
#define _mm_cvtepu16_epi32 __SSE4_1("pmovzxwd")
#define _mm_cvtepu16_epi64 __SSE4_1("pmovzxwq")
#define _mm_cvtepu32_epi64 __SSE4_1("pmovzxdq")
#define _mm_testz_si128 __SSE4_TEST("ptest; sete")
#define _mm_testc_si128 __SSE4_TEST("ptest; setb")
#define _mm_testnzc_si128 __SSE4_TEST("ptest; seta")
#define _mm_test_all_zeros _mm_testz_si128
#define _mm_test_mix_ones_zeros _mm_testnzc_si128
#define _mm_blend_epi16                                                                            \
    __builtin_instruction(__m128i(__m128i, __m128i, int), "pblendw", 255, "sse4.1")
#define _mm_blend_ps __builtin_instruction(__m128(__m128, __m128, int), "blendps", 15, "sse4.1")
#define _mm_blend_pd __builtin_instruction(__m128d(__m128d, __m128d, int), "blendpd", 3, "sse4.1")
#define _mm_blendv_epi8                                                                            \
    __builtin_instruction(__m128i(__m128i, __m128i, __m128i), "pblendvb", "sse4.1")
#define _mm_blendv_ps __builtin_instruction(__m128(__m128, __m128, __m128), "blendvps", "sse4.1")
#define _mm_blendv_pd                                                                              \
    __builtin_instruction(__m128d(__m128d, __m128d, __m128d), "blendvpd", "sse4.1")
#define _mm_dp_ps __builtin_instruction(__m128(__m128, __m128, int), "dpps", 255, "sse4.1")
#define _mm_dp_pd __builtin_instruction(__m128d(__m128d, __m128d, int), "dppd", 255, "sse4.1")
#define _mm_mpsadbw_epu8                                                                           \
    __builtin_instruction(__m128i(__m128i, __m128i, int), "mpsadbw", 255, "sse4.1")
#define _mm_extract_epi8 __builtin_instruction(int(__m128i, int), "pextrb", 15, "sse4.1")
#define _mm_extract_epi32 __builtin_instruction(int(__m128i, int), "pextrd", 3, "sse4.1")
#define _mm_extract_epi64 __builtin_instruction(long long(__m128i, int), "pextrq", 1, "sse4.1")
#define _mm_extract_ps __builtin_instruction(int(__m128, int), "extractps", 3, "sse4.1")
#define _mm_insert_epi8 __builtin_instruction(__m128i(__m128i, int, int), "pinsrb", 15, "sse4.1")
#define _mm_insert_epi32 __builtin_instruction(__m128i(__m128i, int, int), "pinsrd", 3, "sse4.1")
#define _mm_insert_epi64                                                                           \
    __builtin_instruction(__m128i(__m128i, long long, int), "pinsrq", 1, "sse4.1")
#define _mm_insert_ps __builtin_instruction(__m128(__m128, __m128, int), "insertps", 255, "sse4.1")
#define _mm_stream_load_si128 __builtin_instruction(__m128i(const __m128i *), "movntdqa", "sse4.1")
#define _mm_round_ps __builtin_instruction(__m128(__m128, int), "roundps", 15, "sse4.1")
#define _mm_round_pd __builtin_instruction(__m128d(__m128d, int), "roundpd", 15, "sse4.1")
#define _mm_round_ss __builtin_instruction(__m128(__m128, __m128, int), "roundss", 15, "sse4.1")
#define _mm_round_sd __builtin_instruction(__m128d(__m128d, __m128d, int), "roundsd", 15, "sse4.1")

#define _MM_FROUND_TO_NEAREST_INT 0x00
#define _MM_FROUND_TO_NEG_INF 0x01
#define _MM_FROUND_TO_POS_INF 0x02
#define _MM_FROUND_TO_ZERO 0x03
#define _MM_FROUND_CUR_DIRECTION 0x04
#define _MM_FROUND_RAISE_EXC 0x00
#define _MM_FROUND_NO_EXC 0x08
#define _MM_FROUND_NINT _MM_FROUND_TO_NEAREST_INT
#define _MM_FROUND_FLOOR _MM_FROUND_TO_NEG_INF
#define _MM_FROUND_CEIL _MM_FROUND_TO_POS_INF
#define _MM_FROUND_TRUNC _MM_FROUND_TO_ZERO
#define _MM_FROUND_RINT _MM_FROUND_CUR_DIRECTION
#define _MM_FROUND_NEARBYINT (_MM_FROUND_CUR_DIRECTION | _MM_FROUND_NO_EXC)
#define _MM_MK_INSERTPS_NDX(from, to, cleared) ((from) << 6 | (to) << 4 | (cleared))
#define _MM_PICK_OUT_PS(a, lane)                                                                   \
    _mm_insert_ps(_mm_setzero_ps(), a, _MM_MK_INSERTPS_NDX(lane, 0, 14))
#define _MM_EXTRACT_FLOAT(to, a, lane)                                                             \
    { (to) = ((__v4sf)(a))[lane]; }

__INTRINSIC __m128 _mm_floor_ps(__m128 __a) {
    return _mm_round_ps(__a, _MM_FROUND_FLOOR);
}
__INTRINSIC __m128d _mm_floor_pd(__m128d __a) {
    return _mm_round_pd(__a, _MM_FROUND_FLOOR);
}
__INTRINSIC __m128 _mm_floor_ss(__m128 __a, __m128 __b) {
    return _mm_round_ss(__a, __b, _MM_FROUND_FLOOR);
}
__INTRINSIC __m128d _mm_floor_sd(__m128d __a, __m128d __b) {
    return _mm_round_sd(__a, __b, _MM_FROUND_FLOOR);
}
__INTRINSIC __m128 _mm_ceil_ps(__m128 __a) {
    return _mm_round_ps(__a, _MM_FROUND_CEIL);
}
__INTRINSIC __m128d _mm_ceil_pd(__m128d __a) {
    return _mm_round_pd(__a, _MM_FROUND_CEIL);
}
__INTRINSIC __m128 _mm_ceil_ss(__m128 __a, __m128 __b) {
    return _mm_round_ss(__a, __b, _MM_FROUND_CEIL);
}
__INTRINSIC __m128d _mm_ceil_sd(__m128d __a, __m128d __b) {
    return _mm_round_sd(__a, __b, _MM_FROUND_CEIL);
}
__INTRINSIC int _mm_test_all_ones(__m128i __a) {
    return _mm_testc_si128(__a, _mm_cmpeq_epi32(__a, __a));
}

/* SSE4.2. */
#define _mm_cmpgt_epi64 __builtin_instruction(__m128i(__m128i, __m128i), "pcmpgtq", "sse4.2")
#define _mm_crc32_u8 __builtin_instruction(unsigned(unsigned, unsigned char), "crc32b", "crc32")
#define _mm_crc32_u16 __builtin_instruction(unsigned(unsigned, unsigned short), "crc32", "crc32")
#define _mm_crc32_u32 __builtin_instruction(unsigned(unsigned, unsigned), "crc32", "crc32")
#define _mm_crc32_u64                                                                              \
    __builtin_instruction(unsigned long long(unsigned long long, unsigned long long), "crc32",     \
                          "crc32")

#define __SSE4_ENDED(name) __builtin_instruction(int(__m128i, __m128i, int), name, 255, "sse4.2")
#define __SSE4_COUNTED(name)                                                                       \
    __builtin_instruction(int(__m128i, int, __m128i, int, int), name, 255, "sse4.2")
#define _mm_cmpistrm                                                                               \
    __builtin_instruction(__m128i(__m128i, __m128i, int), "pcmpistrm", 255, "sse4.2")
#define _mm_cmpistri __SSE4_ENDED("pcmpistri")
#define _mm_cmpistra __SSE4_ENDED("pcmpistri; seta")
#define _mm_cmpistrc __SSE4_ENDED("pcmpistri; setb")
#define _mm_cmpistro __SSE4_ENDED("pcmpistri; seto")
#define _mm_cmpistrs __SSE4_ENDED("pcmpistri; sets")
#define _mm_cmpistrz __SSE4_ENDED("pcmpistri; sete")
#define _mm_cmpestrm                                                                               \
    __builtin_instruction(__m128i(__m128i, int, __m128i, int, int), "pcmpestrm", 255, "sse4.2")
#define _mm_cmpestri __SSE4_COUNTED("pcmpestri")
#define _mm_cmpestra __SSE4_COUNTED("pcmpestri; seta")
#define _mm_cmpestrc __SSE4_COUNTED("pcmpestri; setb")
#define _mm_cmpestro __SSE4_COUNTED("pcmpestri; seto")
#define _mm_cmpestrs __SSE4_COUNTED("pcmpestri; sets")
#define _mm_cmpestrz __SSE4_COUNTED("pcmpestri; sete")

#define _SIDD_UBYTE_OPS 0x00
#define _SIDD_UWORD_OPS 0x01
#define _SIDD_SBYTE_OPS 0x02
#define _SIDD_SWORD_OPS 0x03
#define _SIDD_CMP_EQUAL_ANY 0x00
#define _SIDD_CMP_RANGES 0x04
#define _SIDD_CMP_EQUAL_EACH 0x08
#define _SIDD_CMP_EQUAL_ORDERED 0x0c
#define _SIDD_POSITIVE_POLARITY 0x00
#define _SIDD_NEGATIVE_POLARITY 0x10
#define _SIDD_MASKED_POSITIVE_POLARITY 0x20
#define _SIDD_MASKED_NEGATIVE_POLARITY 0x30
#define _SIDD_LEAST_SIGNIFICANT 0x00
#define _SIDD_MOST_SIGNIFICANT 0x40
#define _SIDD_BIT_MASK 0x00
#define _SIDD_UNIT_MASK 0x40

#endif
