/* The AVX2 intrinsics. */
#ifndef _AVX2INTRIN_H_INCLUDED
#define _AVX2INTRIN_H_INCLUDED

#include <avxintrin.h>

#define __AVX2_1(name) __builtin_instruction(__m256i(__m256i), name, "avx2")
#define __AVX2_2(name) __builtin_instruction(__m256i(__m256i, __m256i), name, "avx2")
#define __AVX2_WIDEN(name) __builtin_instruction(__m256i(__m128i), name, "avx2")
#define __AVX2_SHIFT(name) __builtin_instruction(__m256i(__m256i, __m128i), name, "avx2")
#define __AVX2_SHIFT_BY(name) __builtin_instruction(__m256i(__m256i, int), name, "avx2")
#define __AVX2_IMMEDIATE(name) __builtin_instruction(__m256i(__m256i, int), name, 255, "avx2")
#define __AVX2_2_IMMEDIATE(name)                                                                   \
    __builtin_instruction(__m256i(__m256i, __m256i, int), name, 255, "avx2")

#define _mm256_add_epi8 __AVX2_2("vpaddb")
#define _mm256_add_epi16 __AVX2_2("vpaddw")
#define _mm256_add_epi32 __AVX2_2("vpaddd")
#define _mm256_adds_epi8 __AVX2_2("vpaddsb")
#define _mm256_adds_epi16 __AVX2_2("vpaddsw")
#define _mm256_adds_epu8 __AVX2_2("vpaddusb")
#define _mm256_adds_epu16 __AVX2_2("vpaddusw")
#define _mm256_sub_epi8 __AVX2_2("vpsubb")
#define _mm256_sub_epi16 __AVX2_2("vpsubw")
#define _mm256_sub_epi32 __AVX2_2("vpsubd")
#define _mm256_subs_epi8 __AVX2_2("vpsubsb")
#define _mm256_subs_epi16 __AVX2_2("vpsubsw")
#define _mm256_subs_epu8 __AVX2_2("vpsubusb")
#define _mm256_subs_epu16 __AVX2_2("vpsubusw")
#define _mm256_madd_epi16 __AVX2_2("vpmaddwd")
#define _mm256_mulhi_epi16 __AVX2_2("vpmulhw")
#define _mm256_mullo_epi16 __AVX2_2("vpmullw")
#define _mm256_cmpeq_epi8 __AVX2_2("vpcmpeqb")
#define _mm256_cmpeq_epi16 __AVX2_2("vpcmpeqw")
#define _mm256_cmpeq_epi32 __AVX2_2("vpcmpeqd")
#define _mm256_cmpgt_epi8 __AVX2_2("vpcmpgtb")
#define _mm256_cmpgt_epi16 __AVX2_2("vpcmpgtw")
#define _mm256_cmpgt_epi32 __AVX2_2("vpcmpgtd")
#define _mm256_unpacklo_epi8 __AVX2_2("vpunpcklbw")
#define _mm256_unpacklo_epi16 __AVX2_2("vpunpcklwd")
#define _mm256_unpacklo_epi32 __AVX2_2("vpunpckldq")
#define _mm256_add_epi64 __AVX2_2("vpaddq")
#define _mm256_sub_epi64 __AVX2_2("vpsubq")
#define _mm256_max_epi16 __AVX2_2("vpmaxsw")
#define _mm256_max_epu8 __AVX2_2("vpmaxub")
#define _mm256_min_epi16 __AVX2_2("vpminsw")
#define _mm256_min_epu8 __AVX2_2("vpminub")
#define _mm256_mulhi_epu16 __AVX2_2("vpmulhuw")
#define _mm256_avg_epu8 __AVX2_2("vpavgb")
#define _mm256_avg_epu16 __AVX2_2("vpavgw")
#define _mm256_sad_epu8 __AVX2_2("vpsadbw")
#define _mm256_unpackhi_epi8 __AVX2_2("vpunpckhbw")
#define _mm256_unpackhi_epi16 __AVX2_2("vpunpckhwd")
#define _mm256_unpackhi_epi32 __AVX2_2("vpunpckhdq")
#define _mm256_and_si256 __AVX2_2("vpand")
#define _mm256_andnot_si256 __AVX2_2("vpandn")
#define _mm256_or_si256 __AVX2_2("vpor")
#define _mm256_xor_si256 __AVX2_2("vpxor")
#define _mm256_packs_epi16 __AVX2_2("vpacksswb")
#define _mm256_packs_epi32 __AVX2_2("vpackssdw")
#define _mm256_packus_epi16 __AVX2_2("vpackuswb")
#define _mm256_unpacklo_epi64 __AVX2_2("vpunpcklqdq")
#define _mm256_unpackhi_epi64 __AVX2_2("vpunpckhqdq")
#define _mm256_mul_epu32 __AVX2_2("vpmuludq")
#define _mm256_hadd_epi16 __AVX2_2("vphaddw")
#define _mm256_hadd_epi32 __AVX2_2("vphaddd")
#define _mm256_hadds_epi16 __AVX2_2("vphaddsw")
#define _mm256_hsub_epi16 __AVX2_2("vphsubw")
#define _mm256_hsub_epi32 __AVX2_2("vphsubd")
#define _mm256_hsubs_epi16 __AVX2_2("vphsubsw")
#define _mm256_maddubs_epi16 __AVX2_2("vpmaddubsw")
#define _mm256_mulhrs_epi16 __AVX2_2("vpmulhrsw")
#define _mm256_sign_epi8 __AVX2_2("vpsignb")
#define _mm256_sign_epi16 __AVX2_2("vpsignw")
#define _mm256_sign_epi32 __AVX2_2("vpsignd")
#define _mm256_shuffle_epi8 __AVX2_2("vpshufb")
#define _mm256_cmpeq_epi64 __AVX2_2("vpcmpeqq")
#define _mm256_min_epi8 __AVX2_2("vpminsb")
#define _mm256_min_epi32 __AVX2_2("vpminsd")
#define _mm256_min_epu16 __AVX2_2("vpminuw")
#define _mm256_min_epu32 __AVX2_2("vpminud")
#define _mm256_max_epi8 __AVX2_2("vpmaxsb")
#define _mm256_max_epi32 __AVX2_2("vpmaxsd")
#define _mm256_max_epu16 __AVX2_2("vpmaxuw")
#define _mm256_max_epu32 __AVX2_2("vpmaxud")
#define _mm256_mul_epi32 __AVX2_2("vpmuldq")
#define _mm256_mullo_epi32 __AVX2_2("vpmulld")
#define _mm256_packus_epi32 __AVX2_2("vpackusdw")
#define _mm256_cmpgt_epi64 __AVX2_2("vpcmpgtq")
#define _mm256_abs_epi8 __AVX2_1("vpabsb")
#define _mm256_abs_epi16 __AVX2_1("vpabsw")
#define _mm256_abs_epi32 __AVX2_1("vpabsd")
#define _mm256_cvtepi8_epi16 __AVX2_WIDEN("vpmovsxbw")
#define _mm256_cvtepi8_epi32 __AVX2_WIDEN("vpmovsxbd")
#define _mm256_cvtepi8_epi64 __AVX2_WIDEN("vpmovsxbq")
#define _mm256_cvtepi16_epi32 __AVX2_WIDEN("vpmovsxwd")
#define _mm256_cvtepi16_epi64 __AVX2_WIDEN("vpmovsxwq")
#define _mm256_cvtepi32_epi64 __AVX2_WIDEN("vpmovsxdq")
#define _mm256_cvtepu8_epi16 __AVX2_WIDEN("vpmovzxbw")
#define _mm256_cvtepu8_epi32 __AVX2_WIDEN("vpmovzxbd")
#define _mm256_cvtepu8_epi64 __AVX2_WIDEN("vpmovzxbq")
#define _mm256_cvtepu16_epi32 __AVX2_WIDEN("vpmovzxwd")
#define _mm256_cvtepu16_epi64 __AVX2_WIDEN("vpmovzxwq")
#define _mm256_cvtepu32_epi64 __AVX2_WIDEN("vpmovzxdq")
#define _mm256_sll_epi16 __AVX2_SHIFT("vpsllw")
#define _mm256_sll_epi32 __AVX2_SHIFT("vpslld")
#define _mm256_sra_epi16 __AVX2_SHIFT("vpsraw")
#define _mm256_sra_epi32 __AVX2_SHIFT("vpsrad")
#define _mm256_srl_epi16 __AVX2_SHIFT("vpsrlw")
#define _mm256_srl_epi32 __AVX2_SHIFT("vpsrld")
#define _mm256_sll_epi64 __AVX2_SHIFT("vpsllq")
#define _mm256_srl_epi64 __AVX2_SHIFT("vpsrlq")
#define _mm256_slli_epi16 __AVX2_SHIFT_BY("vpsllw")
#define _mm256_slli_epi32 __AVX2_SHIFT_BY("vpslld")
#define _mm256_slli_epi64 __AVX2_SHIFT_BY("vpsllq")
#define _mm256_srai_epi16 __AVX2_SHIFT_BY("vpsraw")
#define _mm256_srai_epi32 __AVX2_SHIFT_BY("vpsrad")
#define _mm256_srli_epi16 __AVX2_SHIFT_BY("vpsrlw")
#define _mm256_srli_epi32 __AVX2_SHIFT_BY("vpsrld")
#define _mm256_srli_epi64 __AVX2_SHIFT_BY("vpsrlq")
#define _mm256_slli_si256 __AVX2_IMMEDIATE("vpslldq")
#define _mm256_srli_si256 __AVX2_IMMEDIATE("vpsrldq")
#define _mm256_shuffle_epi32 __AVX2_IMMEDIATE("vpshufd")
#define _mm256_shufflehi_epi16 __AVX2_IMMEDIATE("vpshufhw")
#define _mm256_shufflelo_epi16 __AVX2_IMMEDIATE("vpshuflw")
#define _mm256_permute4x64_epi64 __AVX2_IMMEDIATE("vpermq")
#define _mm256_bslli_epi128 _mm256_slli_si256
#define _mm256_bsrli_epi128 _mm256_srli_si256
#define _mm256_alignr_epi8 __AVX2_2_IMMEDIATE("vpalignr")
#define _mm256_blend_epi16 __AVX2_2_IMMEDIATE("vpblendw")
#define _mm256_blend_epi32 __AVX2_2_IMMEDIATE("vpblendd")
#define _mm256_mpsadbw_epu8 __AVX2_2_IMMEDIATE("vmpsadbw")
#define _mm256_permute2x128_si256 __AVX2_2_IMMEDIATE("vperm2i128")
#define _mm_blend_epi32                                                                            \
    __builtin_instruction(__m128i(__m128i, __m128i, int), "vpblendd", 255, "avx2")
#define _mm256_blendv_epi8                                                                         \
    __builtin_instruction(__m256i(__m256i, __m256i, __m256i), "vpblendvb", "avx2")
#define _mm256_movemask_epi8 __builtin_instruction(int(__m256i), "vpmovmskb", "avx2")
#define _mm256_permute4x64_pd __builtin_instruction(__m256d(__m256d, int), "vpermpd", 255, "avx2")
#define _mm256_extracti128_si256                                                                   \
    __builtin_instruction(__m128i(__m256i, int), "vextracti128", 1, "avx2")
#define _mm256_inserti128_si256                                                                    \
    __builtin_instruction(__m256i(__m256i, __m128i, int), "vinserti128", 1, "avx2")
#define _mm256_stream_load_si256                                                                   \
    __builtin_instruction(__m256i(const __m256i *), "vmovntdqa", "avx2")
__INTRINSIC __m256i _mm256_permutevar8x32_epi32(__m256i __a, __m256i __b) {
    return __AVX2_2("vpermd")(__b, __a);
}
__INTRINSIC __m256 _mm256_permutevar8x32_ps(__m256 __a, __m256i __b) {
    return __builtin_instruction(__m256(__m256i, __m256), "vpermps", "avx2")(__b, __a);
}
__INTRINSIC __m256i _mm256_broadcastsi128_si256(__m128i __a) {
    return _mm256_inserti128_si256(_mm256_castsi128_si256(__a), __a, 1);
}
#define _mm_broadcastsi128_si256 _mm256_broadcastsi128_si256
#define _mm_broadcastsd_pd __builtin_instruction(__m128d(__m128d), "vmovddup", "avx2")
#define _mm256_broadcastsd_pd __builtin_instruction(__m256d(__m128d), "vbroadcastsd", "avx2")

#define _mm_broadcastss_ps __builtin_instruction(__m128(__m128), "vbroadcastss", "avx2")
#define _mm_broadcastb_epi8 __builtin_instruction(__m128i(__m128i), "vpbroadcastb", "avx2")
#define _mm_broadcastw_epi16 __builtin_instruction(__m128i(__m128i), "vpbroadcastw", "avx2")
#define _mm_broadcastd_epi32 __builtin_instruction(__m128i(__m128i), "vpbroadcastd", "avx2")
#define _mm_broadcastq_epi64 __builtin_instruction(__m128i(__m128i), "vpbroadcastq", "avx2")
#define _mm_sllv_epi32 __builtin_instruction(__m128i(__m128i, __m128i), "vpsllvd", "avx2")
#define _mm_sllv_epi64 __builtin_instruction(__m128i(__m128i, __m128i), "vpsllvq", "avx2")
#define _mm_srlv_epi32 __builtin_instruction(__m128i(__m128i, __m128i), "vpsrlvd", "avx2")
#define _mm_srlv_epi64 __builtin_instruction(__m128i(__m128i, __m128i), "vpsrlvq", "avx2")
#define _mm_srav_epi32 __builtin_instruction(__m128i(__m128i, __m128i), "vpsravd", "avx2")
#define _mm_maskstore_epi32                                                                        \
    __builtin_instruction(void(int *, __m128i, __m128i), "vpmaskmovd", "avx2")
__INTRINSIC __m128i _mm_maskload_epi32(const int *__p, __m128i __mask) {
    return __builtin_instruction(__m128i(__m128i, const int *), "vpmaskmovd", "avx2")(__mask, __p);
}
#define _mm_maskstore_epi64                                                                        \
    __builtin_instruction(void(long long *, __m128i, __m128i), "vpmaskmovq", "avx2")
__INTRINSIC __m128i _mm_maskload_epi64(const long long *__p, __m128i __mask) {
    return __builtin_instruction(__m128i(__m128i, const long long *), "vpmaskmovq", "avx2")(__mask,
                                                                                            __p);
}

#define _mm256_broadcastss_ps __builtin_instruction(__m256(__m128), "vbroadcastss", "avx2")
#define _mm256_broadcastb_epi8 __builtin_instruction(__m256i(__m128i), "vpbroadcastb", "avx2")
#define _mm256_broadcastw_epi16 __builtin_instruction(__m256i(__m128i), "vpbroadcastw", "avx2")
#define _mm256_broadcastd_epi32 __builtin_instruction(__m256i(__m128i), "vpbroadcastd", "avx2")
#define _mm256_broadcastq_epi64 __builtin_instruction(__m256i(__m128i), "vpbroadcastq", "avx2")
#define _mm256_sllv_epi32 __builtin_instruction(__m256i(__m256i, __m256i), "vpsllvd", "avx2")
#define _mm256_sllv_epi64 __builtin_instruction(__m256i(__m256i, __m256i), "vpsllvq", "avx2")
#define _mm256_srlv_epi32 __builtin_instruction(__m256i(__m256i, __m256i), "vpsrlvd", "avx2")
#define _mm256_srlv_epi64 __builtin_instruction(__m256i(__m256i, __m256i), "vpsrlvq", "avx2")
#define _mm256_srav_epi32 __builtin_instruction(__m256i(__m256i, __m256i), "vpsravd", "avx2")
#define _mm256_maskstore_epi32                                                                     \
    __builtin_instruction(void(int *, __m256i, __m256i), "vpmaskmovd", "avx2")
__INTRINSIC __m256i _mm256_maskload_epi32(const int *__p, __m256i __mask) {
    return __builtin_instruction(__m256i(__m256i, const int *), "vpmaskmovd", "avx2")(__mask, __p);
}
#define _mm256_maskstore_epi64                                                                     \
    __builtin_instruction(void(long long *, __m256i, __m256i), "vpmaskmovq", "avx2")
__INTRINSIC __m256i _mm256_maskload_epi64(const long long *__p, __m256i __mask) {
    return __builtin_instruction(__m256i(__m256i, const long long *), "vpmaskmovq", "avx2")(__mask,
                                                                                            __p);
}

/* Gathers. One with no mask is the masked one with every lane chosen. */
#define __GATHER(vector, indices, name)                                                            \
    __builtin_instruction(vector(vector, const void *, indices, vector, int), name, 8, "avx2")
#define __GATHER_ALL(name, masked, vector, indices, ones)                                          \
    __INTRINSIC vector name(const void *__base, indices __indices, int __scale) {                  \
        return masked(__builtin_instruction(vector(int), "vmovd", "avx")(0), __base, __indices,    \
                      (vector)ones(-1), __scale);                                                  \
    }
#define _mm_mask_i32gather_epi32 __GATHER(__m128i, __m128i, "vpgatherdd")
#define _mm_mask_i32gather_epi64 __GATHER(__m128i, __m128i, "vpgatherdq")
#define _mm_mask_i32gather_ps __GATHER(__m128, __m128i, "vgatherdps")
#define _mm_mask_i32gather_pd __GATHER(__m128d, __m128i, "vgatherdpd")
#define _mm_mask_i64gather_epi32 __GATHER(__m128i, __m128i, "vpgatherqd")
#define _mm_mask_i64gather_epi64 __GATHER(__m128i, __m128i, "vpgatherqq")
#define _mm_mask_i64gather_ps __GATHER(__m128, __m128i, "vgatherqps")
#define _mm_mask_i64gather_pd __GATHER(__m128d, __m128i, "vgatherqpd")
#define _mm256_mask_i32gather_epi32 __GATHER(__m256i, __m256i, "vpgatherdd")
#define _mm256_mask_i32gather_epi64 __GATHER(__m256i, __m128i, "vpgatherdq")
#define _mm256_mask_i32gather_ps __GATHER(__m256, __m256i, "vgatherdps")
#define _mm256_mask_i32gather_pd __GATHER(__m256d, __m128i, "vgatherdpd")
#define _mm256_mask_i64gather_epi32 __GATHER(__m128i, __m256i, "vpgatherqd")
#define _mm256_mask_i64gather_epi64 __GATHER(__m256i, __m256i, "vpgatherqq")
#define _mm256_mask_i64gather_ps __GATHER(__m128, __m256i, "vgatherqps")
#define _mm256_mask_i64gather_pd __GATHER(__m256d, __m256i, "vgatherqpd")
__GATHER_ALL(_mm_i32gather_epi32, _mm_mask_i32gather_epi32, __m128i, __m128i, _mm_set1_epi32)
__GATHER_ALL(_mm_i32gather_epi64, _mm_mask_i32gather_epi64, __m128i, __m128i, _mm_set1_epi32)
__GATHER_ALL(_mm_i32gather_ps, _mm_mask_i32gather_ps, __m128, __m128i, _mm_set1_epi32)
__GATHER_ALL(_mm_i32gather_pd, _mm_mask_i32gather_pd, __m128d, __m128i, _mm_set1_epi32)
__GATHER_ALL(_mm_i64gather_epi32, _mm_mask_i64gather_epi32, __m128i, __m128i, _mm_set1_epi32)
__GATHER_ALL(_mm_i64gather_epi64, _mm_mask_i64gather_epi64, __m128i, __m128i, _mm_set1_epi32)
__GATHER_ALL(_mm_i64gather_ps, _mm_mask_i64gather_ps, __m128, __m128i, _mm_set1_epi32)
__GATHER_ALL(_mm_i64gather_pd, _mm_mask_i64gather_pd, __m128d, __m128i, _mm_set1_epi32)
__GATHER_ALL(_mm256_i32gather_epi32, _mm256_mask_i32gather_epi32, __m256i, __m256i,
             _mm256_set1_epi32)
__GATHER_ALL(_mm256_i32gather_epi64, _mm256_mask_i32gather_epi64, __m256i, __m128i,
             _mm256_set1_epi32)
__GATHER_ALL(_mm256_i32gather_ps, _mm256_mask_i32gather_ps, __m256, __m256i, _mm256_set1_epi32)
__GATHER_ALL(_mm256_i32gather_pd, _mm256_mask_i32gather_pd, __m256d, __m128i, _mm256_set1_epi32)
__GATHER_ALL(_mm256_i64gather_epi32, _mm256_mask_i64gather_epi32, __m128i, __m256i, _mm_set1_epi32)
__GATHER_ALL(_mm256_i64gather_epi64, _mm256_mask_i64gather_epi64, __m256i, __m256i,
             _mm256_set1_epi32)
__GATHER_ALL(_mm256_i64gather_ps, _mm256_mask_i64gather_ps, __m128, __m256i, _mm_set1_epi32)
__GATHER_ALL(_mm256_i64gather_pd, _mm256_mask_i64gather_pd, __m256d, __m256i, _mm256_set1_epi32)

#endif
