/* The AVX intrinsics. */
#ifndef _AVXINTRIN_H_INCLUDED
#define _AVXINTRIN_H_INCLUDED

#include <smmintrin.h>

typedef float __m256 __attribute__((__vector_size__(32), __may_alias__));
typedef float __m256_u __attribute__((__vector_size__(32), __may_alias__, __aligned__(1)));
typedef double __m256d __attribute__((__vector_size__(32), __may_alias__));
typedef double __m256d_u __attribute__((__vector_size__(32), __may_alias__, __aligned__(1)));
typedef long long __m256i __attribute__((__vector_size__(32), __may_alias__));
typedef long long __m256i_u __attribute__((__vector_size__(32), __may_alias__, __aligned__(1)));
typedef double __v4df __attribute__((__vector_size__(32)));
typedef float __v8sf __attribute__((__vector_size__(32)));
typedef long long __v4di __attribute__((__vector_size__(32)));
typedef unsigned long long __v4du __attribute__((__vector_size__(32)));
typedef int __v8si __attribute__((__vector_size__(32)));
typedef unsigned __v8su __attribute__((__vector_size__(32)));
typedef short __v16hi __attribute__((__vector_size__(32)));
typedef unsigned short __v16hu __attribute__((__vector_size__(32)));
typedef char __v32qi __attribute__((__vector_size__(32)));
typedef signed char __v32qs __attribute__((__vector_size__(32)));
typedef unsigned char __v32qu __attribute__((__vector_size__(32)));

#define _CMP_EQ_OQ 0x00
#define _CMP_LT_OS 0x01
#define _CMP_LE_OS 0x02
#define _CMP_UNORD_Q 0x03
#define _CMP_NEQ_UQ 0x04
#define _CMP_NLT_US 0x05
#define _CMP_NLE_US 0x06
#define _CMP_ORD_Q 0x07
#define _CMP_EQ_UQ 0x08
#define _CMP_NGE_US 0x09
#define _CMP_NGT_US 0x0a
#define _CMP_FALSE_OQ 0x0b
#define _CMP_NEQ_OQ 0x0c
#define _CMP_GE_OS 0x0d
#define _CMP_GT_OS 0x0e
#define _CMP_TRUE_UQ 0x0f
#define _CMP_EQ_OS 0x10
#define _CMP_LT_OQ 0x11
#define _CMP_LE_OQ 0x12
#define _CMP_UNORD_S 0x13
#define _CMP_NEQ_US 0x14
#define _CMP_NLT_UQ 0x15
#define _CMP_NLE_UQ 0x16
#define _CMP_ORD_S 0x17
#define _CMP_EQ_US 0x18
#define _CMP_NGE_UQ 0x19
#define _CMP_NGT_UQ 0x1a
#define _CMP_FALSE_OS 0x1b
#define _CMP_NEQ_OS 0x1c
#define _CMP_GE_OQ 0x1d
#define _CMP_GT_OQ 0x1e
#define _CMP_TRUE_US 0x1f

/* Floats. */
#define __AVX_PS(name) __builtin_instruction(__m256(__m256, __m256), name, "avx")
#define _mm256_add_ps __AVX_PS("vaddps")
#define _mm256_sub_ps __AVX_PS("vsubps")
#define _mm256_mul_ps __AVX_PS("vmulps")
#define _mm256_div_ps __AVX_PS("vdivps")
#define _mm256_min_ps __AVX_PS("vminps")
#define _mm256_max_ps __AVX_PS("vmaxps")
#define _mm256_addsub_ps __AVX_PS("vaddsubps")
#define _mm256_hadd_ps __AVX_PS("vhaddps")
#define _mm256_hsub_ps __AVX_PS("vhsubps")
#define _mm256_and_ps __AVX_PS("vandps")
#define _mm256_andnot_ps __AVX_PS("vandnps")
#define _mm256_or_ps __AVX_PS("vorps")
#define _mm256_xor_ps __AVX_PS("vxorps")
#define _mm256_unpackhi_ps __AVX_PS("vunpckhps")
#define _mm256_unpacklo_ps __AVX_PS("vunpcklps")
#define _mm256_sqrt_ps __builtin_instruction(__m256(__m256), "vsqrtps", "avx")
#define _mm256_round_ps __builtin_instruction(__m256(__m256, int), "vroundps", 15, "avx")
#define _mm256_shuffle_ps __builtin_instruction(__m256(__m256, __m256, int), "vshufps", 255, "avx")
#define _mm256_blend_ps __builtin_instruction(__m256(__m256, __m256, int), "vblendps", 255, "avx")
#define _mm256_blendv_ps __builtin_instruction(__m256(__m256, __m256, __m256), "vblendvps", "avx")
#define _mm256_movemask_ps __builtin_instruction(int(__m256), "vmovmskps", "avx")
#define _mm_cmp_ss __builtin_instruction(__m128(__m128, __m128, int), "vcmpss", 31, "avx")
#define _mm_cmp_ps __builtin_instruction(__m128(__m128, __m128, int), "vcmpps", 31, "avx")
#define _mm_permute_ps __builtin_instruction(__m128(__m128, int), "vpermilps", 255, "avx")
#define _mm_permutevar_ps __builtin_instruction(__m128(__m128, __m128i), "vpermilps", "avx")
#define _mm_testz_ps __builtin_instruction(int(__m128, __m128), "vtestps; sete", "avx")
#define _mm_testc_ps __builtin_instruction(int(__m128, __m128), "vtestps; setb", "avx")
#define _mm_testnzc_ps __builtin_instruction(int(__m128, __m128), "vtestps; seta", "avx")
#define _mm256_cmp_ps __builtin_instruction(__m256(__m256, __m256, int), "vcmpps", 31, "avx")
#define _mm256_permute_ps __builtin_instruction(__m256(__m256, int), "vpermilps", 255, "avx")
#define _mm256_permutevar_ps __builtin_instruction(__m256(__m256, __m256i), "vpermilps", "avx")
#define _mm256_testz_ps __builtin_instruction(int(__m256, __m256), "vtestps; sete", "avx")
#define _mm256_testc_ps __builtin_instruction(int(__m256, __m256), "vtestps; setb", "avx")
#define _mm256_testnzc_ps __builtin_instruction(int(__m256, __m256), "vtestps; seta", "avx")
#define _mm256_load_ps __builtin_instruction(__m256(const float *), "vmovaps", "avx")
#define _mm256_loadu_ps __builtin_instruction(__m256(const float *), "vmovups", "avx")
#define _mm256_store_ps __builtin_instruction(void(float *, __m256), "vmovaps", "avx")
#define _mm256_storeu_ps __builtin_instruction(void(float *, __m256), "vmovups", "avx")
#define _mm256_stream_ps __builtin_instruction(void(float *, __m256), "vmovntps", "avx")
#define _mm256_broadcast_ss __builtin_instruction(__m256(const float *), "vbroadcastss", "avx")
#define _mm256_broadcast_ps __builtin_instruction(__m256(const __m128 *), "vbroadcastf128", "avx")
#define _mm_broadcast_ss __builtin_instruction(__m128(const float *), "vbroadcastss", "avx")
#define _mm256_dp_ps __builtin_instruction(__m256(__m256, __m256, int), "vdpps", 255, "avx")
#define _mm256_rcp_ps __builtin_instruction(__m256(__m256), "vrcpps", "avx")
#define _mm256_rsqrt_ps __builtin_instruction(__m256(__m256), "vrsqrtps", "avx")
#define _mm256_movehdup_ps __builtin_instruction(__m256(__m256), "vmovshdup", "avx")
#define _mm256_moveldup_ps __builtin_instruction(__m256(__m256), "vmovsldup", "avx")
__INTRINSIC __m128 _mm_maskload_ps(const float *__p, __m128i __mask) {
    return __builtin_instruction(__m128(__m128i, const float *), "vmaskmovps", "avx")(__mask, __p);
}
#define _mm_maskstore_ps __builtin_instruction(void(float *, __m128i, __m128), "vmaskmovps", "avx")
__INTRINSIC __m256 _mm256_maskload_ps(const float *__p, __m256i __mask) {
    return __builtin_instruction(__m256(__m256i, const float *), "vmaskmovps", "avx")(__mask, __p);
}
#define _mm256_maskstore_ps                                                                        \
    __builtin_instruction(void(float *, __m256i, __m256), "vmaskmovps", "avx")
__INTRINSIC __m256 _mm256_floor_ps(__m256 __a) {
    return _mm256_round_ps(__a, _MM_FROUND_FLOOR);
}
__INTRINSIC __m256 _mm256_ceil_ps(__m256 __a) {
    return _mm256_round_ps(__a, _MM_FROUND_CEIL);
}

/* Doubles. */
#define __AVX_PD(name) __builtin_instruction(__m256d(__m256d, __m256d), name, "avx")
#define _mm256_add_pd __AVX_PD("vaddpd")
#define _mm256_sub_pd __AVX_PD("vsubpd")
#define _mm256_mul_pd __AVX_PD("vmulpd")
#define _mm256_div_pd __AVX_PD("vdivpd")
#define _mm256_min_pd __AVX_PD("vminpd")
#define _mm256_max_pd __AVX_PD("vmaxpd")
#define _mm256_addsub_pd __AVX_PD("vaddsubpd")
#define _mm256_hadd_pd __AVX_PD("vhaddpd")
#define _mm256_hsub_pd __AVX_PD("vhsubpd")
#define _mm256_and_pd __AVX_PD("vandpd")
#define _mm256_andnot_pd __AVX_PD("vandnpd")
#define _mm256_or_pd __AVX_PD("vorpd")
#define _mm256_xor_pd __AVX_PD("vxorpd")
#define _mm256_unpackhi_pd __AVX_PD("vunpckhpd")
#define _mm256_unpacklo_pd __AVX_PD("vunpcklpd")
#define _mm256_sqrt_pd __builtin_instruction(__m256d(__m256d), "vsqrtpd", "avx")
#define _mm256_round_pd __builtin_instruction(__m256d(__m256d, int), "vroundpd", 15, "avx")
#define _mm256_shuffle_pd                                                                          \
    __builtin_instruction(__m256d(__m256d, __m256d, int), "vshufpd", 255, "avx")
#define _mm256_blend_pd __builtin_instruction(__m256d(__m256d, __m256d, int), "vblendpd", 15, "avx")
#define _mm256_blendv_pd                                                                           \
    __builtin_instruction(__m256d(__m256d, __m256d, __m256d), "vblendvpd", "avx")
#define _mm256_movemask_pd __builtin_instruction(int(__m256d), "vmovmskpd", "avx")
#define _mm_cmp_sd __builtin_instruction(__m128d(__m128d, __m128d, int), "vcmpsd", 31, "avx")
#define _mm_cmp_pd __builtin_instruction(__m128d(__m128d, __m128d, int), "vcmppd", 31, "avx")
#define _mm_permute_pd __builtin_instruction(__m128d(__m128d, int), "vpermilpd", 3, "avx")
#define _mm_permutevar_pd __builtin_instruction(__m128d(__m128d, __m128i), "vpermilpd", "avx")
#define _mm_testz_pd __builtin_instruction(int(__m128d, __m128d), "vtestpd; sete", "avx")
#define _mm_testc_pd __builtin_instruction(int(__m128d, __m128d), "vtestpd; setb", "avx")
#define _mm_testnzc_pd __builtin_instruction(int(__m128d, __m128d), "vtestpd; seta", "avx")
#define _mm256_cmp_pd __builtin_instruction(__m256d(__m256d, __m256d, int), "vcmppd", 31, "avx")
#define _mm256_permute_pd __builtin_instruction(__m256d(__m256d, int), "vpermilpd", 15, "avx")
#define _mm256_permutevar_pd __builtin_instruction(__m256d(__m256d, __m256i), "vpermilpd", "avx")
#define _mm256_testz_pd __builtin_instruction(int(__m256d, __m256d), "vtestpd; sete", "avx")
#define _mm256_testc_pd __builtin_instruction(int(__m256d, __m256d), "vtestpd; setb", "avx")
#define _mm256_testnzc_pd __builtin_instruction(int(__m256d, __m256d), "vtestpd; seta", "avx")
#define _mm256_load_pd __builtin_instruction(__m256d(const double *), "vmovapd", "avx")
#define _mm256_loadu_pd __builtin_instruction(__m256d(const double *), "vmovupd", "avx")
#define _mm256_store_pd __builtin_instruction(void(double *, __m256d), "vmovapd", "avx")
#define _mm256_storeu_pd __builtin_instruction(void(double *, __m256d), "vmovupd", "avx")
#define _mm256_stream_pd __builtin_instruction(void(double *, __m256d), "vmovntpd", "avx")
#define _mm256_broadcast_sd __builtin_instruction(__m256d(const double *), "vbroadcastsd", "avx")
#define _mm256_broadcast_pd __builtin_instruction(__m256d(const __m128d *), "vbroadcastf128", "avx")
#define _mm256_movedup_pd __builtin_instruction(__m256d(__m256d), "vmovddup", "avx")
__INTRINSIC __m128d _mm_maskload_pd(const double *__p, __m128i __mask) {
    return __builtin_instruction(__m128d(__m128i, const double *), "vmaskmovpd", "avx")(__mask,
                                                                                        __p);
}
#define _mm_maskstore_pd                                                                           \
    __builtin_instruction(void(double *, __m128i, __m128d), "vmaskmovpd", "avx")
__INTRINSIC __m256d _mm256_maskload_pd(const double *__p, __m256i __mask) {
    return __builtin_instruction(__m256d(__m256i, const double *), "vmaskmovpd", "avx")(__mask,
                                                                                        __p);
}
#define _mm256_maskstore_pd                                                                        \
    __builtin_instruction(void(double *, __m256i, __m256d), "vmaskmovpd", "avx")
__INTRINSIC __m256d _mm256_floor_pd(__m256d __a) {
    return _mm256_round_pd(__a, _MM_FROUND_FLOOR);
}
__INTRINSIC __m256d _mm256_ceil_pd(__m256d __a) {
    return _mm256_round_pd(__a, _MM_FROUND_CEIL);
}

/* Integers. */
#define _mm256_load_si256 __builtin_instruction(__m256i(const __m256i *), "vmovdqa", "avx")
#define _mm256_loadu_si256 __builtin_instruction(__m256i(const __m256i_u *), "vmovdqu", "avx")
#define _mm256_lddqu_si256 __builtin_instruction(__m256i(const __m256i_u *), "vlddqu", "avx")
#define _mm256_store_si256 __builtin_instruction(void(__m256i *, __m256i), "vmovdqa", "avx")
#define _mm256_storeu_si256 __builtin_instruction(void(__m256i_u *, __m256i), "vmovdqu", "avx")
#define _mm256_stream_si256 __builtin_instruction(void(__m256i *, __m256i), "vmovntdq", "avx")
#define _mm256_testz_si256 __builtin_instruction(int(__m256i, __m256i), "vptest; sete", "avx")
#define _mm256_testc_si256 __builtin_instruction(int(__m256i, __m256i), "vptest; setb", "avx")
#define _mm256_testnzc_si256 __builtin_instruction(int(__m256i, __m256i), "vptest; seta", "avx")

/* Conversions. */
#define _mm256_cvtepi32_pd __builtin_instruction(__m256d(__m128i), "vcvtdq2pd", "avx")
#define _mm256_cvtepi32_ps __builtin_instruction(__m256(__m256i), "vcvtdq2ps", "avx")
#define _mm256_cvtpd_epi32 __builtin_instruction(__m128i(__m256d), "vcvtpd2dq", "avx")
#define _mm256_cvtpd_ps __builtin_instruction(__m128(__m256d), "vcvtpd2ps", "avx")
#define _mm256_cvtps_epi32 __builtin_instruction(__m256i(__m256), "vcvtps2dq", "avx")
#define _mm256_cvtps_pd __builtin_instruction(__m256d(__m128), "vcvtps2pd", "avx")
#define _mm256_cvttpd_epi32 __builtin_instruction(__m128i(__m256d), "vcvttpd2dq", "avx")
#define _mm256_cvttps_epi32 __builtin_instruction(__m256i(__m256), "vcvttps2dq", "avx")
#define _mm256_cvtsd_f64 __builtin_instruction(double(__m256d), "vmovaps", "avx")
#define _mm256_cvtss_f32 __builtin_instruction(float(__m256), "vmovaps", "avx")
#define _mm256_cvtsi256_si32 __builtin_instruction(int(__m256i), "vmovd", "avx")
#define _mm256_castps_pd __builtin_instruction(__m256d(__m256), "vmovaps", "avx")
#define _mm256_castps_si256 __builtin_instruction(__m256i(__m256), "vmovaps", "avx")
#define _mm256_castpd_ps __builtin_instruction(__m256(__m256d), "vmovaps", "avx")
#define _mm256_castpd_si256 __builtin_instruction(__m256i(__m256d), "vmovaps", "avx")
#define _mm256_castsi256_ps __builtin_instruction(__m256(__m256i), "vmovaps", "avx")
#define _mm256_castsi256_pd __builtin_instruction(__m256d(__m256i), "vmovaps", "avx")

/* Halves. */
#define _mm256_castps256_ps128 __builtin_instruction(__m128(__m256), "vmovaps", "avx")
#define _mm256_castps128_ps256 __builtin_instruction(__m256(__m128), "vmovaps", "avx")
#define _mm256_zextps128_ps256 _mm256_castps128_ps256
#define _mm256_extractf128_ps __builtin_instruction(__m128(__m256, int), "vextractf128", 1, "avx")
#define _mm256_insertf128_ps                                                                       \
    __builtin_instruction(__m256(__m256, __m128, int), "vinsertf128", 1, "avx")
#define _mm256_permute2f128_ps                                                                     \
    __builtin_instruction(__m256(__m256, __m256, int), "vperm2f128", 255, "avx")
__INTRINSIC __m256 _mm256_set_m128(__m128 __high, __m128 __low) {
    return _mm256_insertf128_ps(_mm256_castps128_ps256(__low), __high, 1);
}
__INTRINSIC __m256 _mm256_setr_m128(__m128 __low, __m128 __high) {
    return _mm256_set_m128(__high, __low);
}
__INTRINSIC __m256 _mm256_loadu2_m128(const float *__high, const float *__low) {
    return _mm256_set_m128(_mm_loadu_ps(__high), _mm_loadu_ps(__low));
}
__INTRINSIC void _mm256_storeu2_m128(float *__high, float *__low, __m256 __a) {
    _mm_storeu_ps(__low, _mm256_castps256_ps128(__a));
    _mm_storeu_ps(__high, _mm256_extractf128_ps(__a, 1));
}
#define _mm256_castpd256_pd128 __builtin_instruction(__m128d(__m256d), "vmovaps", "avx")
#define _mm256_castpd128_pd256 __builtin_instruction(__m256d(__m128d), "vmovaps", "avx")
#define _mm256_zextpd128_pd256 _mm256_castpd128_pd256
#define _mm256_extractf128_pd __builtin_instruction(__m128d(__m256d, int), "vextractf128", 1, "avx")
#define _mm256_insertf128_pd                                                                       \
    __builtin_instruction(__m256d(__m256d, __m128d, int), "vinsertf128", 1, "avx")
#define _mm256_permute2f128_pd                                                                     \
    __builtin_instruction(__m256d(__m256d, __m256d, int), "vperm2f128", 255, "avx")
__INTRINSIC __m256d _mm256_set_m128d(__m128d __high, __m128d __low) {
    return _mm256_insertf128_pd(_mm256_castpd128_pd256(__low), __high, 1);
}
__INTRINSIC __m256d _mm256_setr_m128d(__m128d __low, __m128d __high) {
    return _mm256_set_m128d(__high, __low);
}
__INTRINSIC __m256d _mm256_loadu2_m128d(const double *__high, const double *__low) {
    return _mm256_set_m128d(_mm_loadu_pd(__high), _mm_loadu_pd(__low));
}
__INTRINSIC void _mm256_storeu2_m128d(double *__high, double *__low, __m256d __a) {
    _mm_storeu_pd(__low, _mm256_castpd256_pd128(__a));
    _mm_storeu_pd(__high, _mm256_extractf128_pd(__a, 1));
}
#define _mm256_castsi256_si128 __builtin_instruction(__m128i(__m256i), "vmovaps", "avx")
#define _mm256_castsi128_si256 __builtin_instruction(__m256i(__m128i), "vmovaps", "avx")
#define _mm256_zextsi128_si256 _mm256_castsi128_si256
#define _mm256_extractf128_si256                                                                   \
    __builtin_instruction(__m128i(__m256i, int), "vextractf128", 1, "avx")
#define _mm256_insertf128_si256                                                                    \
    __builtin_instruction(__m256i(__m256i, __m128i, int), "vinsertf128", 1, "avx")
#define _mm256_permute2f128_si256                                                                  \
    __builtin_instruction(__m256i(__m256i, __m256i, int), "vperm2f128", 255, "avx")
__INTRINSIC __m256i _mm256_set_m128i(__m128i __high, __m128i __low) {
    return _mm256_insertf128_si256(_mm256_castsi128_si256(__low), __high, 1);
}
__INTRINSIC __m256i _mm256_setr_m128i(__m128i __low, __m128i __high) {
    return _mm256_set_m128i(__high, __low);
}
__INTRINSIC __m256i _mm256_loadu2_m128i(const __m128i_u *__high, const __m128i_u *__low) {
    return _mm256_set_m128i(_mm_loadu_si128(__high), _mm_loadu_si128(__low));
}
__INTRINSIC void _mm256_storeu2_m128i(__m128i_u *__high, __m128i_u *__low, __m256i __a) {
    _mm_storeu_si128(__low, _mm256_castsi256_si128(__a));
    _mm_storeu_si128(__high, _mm256_extractf128_si256(__a, 1));
}

/* Elements. */
__INTRINSIC __m256 _mm256_setzero_ps(void) {
    return __BEST((__m256){0}, __builtin_instruction(__m256(int), "vmovd", "avx")(0));
}
#define _mm256_undefined_ps _mm256_setzero_ps
__INTRINSIC __m256d _mm256_setzero_pd(void) {
    return __BEST((__m256d){0}, __builtin_instruction(__m256d(int), "vmovd", "avx")(0));
}
#define _mm256_undefined_pd _mm256_setzero_pd
__INTRINSIC __m256i _mm256_setzero_si256(void) {
    return __BEST((__m256i){0}, __builtin_instruction(__m256i(int), "vmovd", "avx")(0));
}
#define _mm256_undefined_si256 _mm256_setzero_si256
__INTRINSIC __m256 _mm256_set_ps(float __e7, float __e6, float __e5, float __e4, float __e3,
                                 float __e2, float __e1, float __e0) {
    return (__m256){__e0, __e1, __e2, __e3, __e4, __e5, __e6, __e7};
}
__INTRINSIC __m256 _mm256_setr_ps(float __e0, float __e1, float __e2, float __e3, float __e4,
                                  float __e5, float __e6, float __e7) {
    return (__m256){__e0, __e1, __e2, __e3, __e4, __e5, __e6, __e7};
}
__INTRINSIC __m256 _mm256_set1_ps(float __a) {
    return __BEST(
        (__m256){__TIMES_8(__a)},
        _mm256_permute2f128_ps(_mm256_castps128_ps256(_mm_set1_ps(__a)), _mm256_setzero_ps(), 0));
}
__INTRINSIC __m256d _mm256_set_pd(double __e3, double __e2, double __e1, double __e0) {
    return (__m256d){__e0, __e1, __e2, __e3};
}
__INTRINSIC __m256d _mm256_setr_pd(double __e0, double __e1, double __e2, double __e3) {
    return (__m256d){__e0, __e1, __e2, __e3};
}
__INTRINSIC __m256d _mm256_set1_pd(double __a) {
    return __BEST(
        (__m256d){__TIMES_4(__a)},
        _mm256_permute2f128_pd(_mm256_castpd128_pd256(_mm_set1_pd(__a)), _mm256_setzero_pd(), 0));
}
__INTRINSIC __m256i _mm256_set_epi8(char __e31, char __e30, char __e29, char __e28, char __e27,
                                    char __e26, char __e25, char __e24, char __e23, char __e22,
                                    char __e21, char __e20, char __e19, char __e18, char __e17,
                                    char __e16, char __e15, char __e14, char __e13, char __e12,
                                    char __e11, char __e10, char __e9, char __e8, char __e7,
                                    char __e6, char __e5, char __e4, char __e3, char __e2,
                                    char __e1, char __e0) {
    return (__m256i)(__v32qi){__e0,  __e1,  __e2,  __e3,  __e4,  __e5,  __e6,  __e7,
                              __e8,  __e9,  __e10, __e11, __e12, __e13, __e14, __e15,
                              __e16, __e17, __e18, __e19, __e20, __e21, __e22, __e23,
                              __e24, __e25, __e26, __e27, __e28, __e29, __e30, __e31};
}
__INTRINSIC __m256i _mm256_setr_epi8(char __e0, char __e1, char __e2, char __e3, char __e4,
                                     char __e5, char __e6, char __e7, char __e8, char __e9,
                                     char __e10, char __e11, char __e12, char __e13, char __e14,
                                     char __e15, char __e16, char __e17, char __e18, char __e19,
                                     char __e20, char __e21, char __e22, char __e23, char __e24,
                                     char __e25, char __e26, char __e27, char __e28, char __e29,
                                     char __e30, char __e31) {
    return (__m256i)(__v32qi){__e0,  __e1,  __e2,  __e3,  __e4,  __e5,  __e6,  __e7,
                              __e8,  __e9,  __e10, __e11, __e12, __e13, __e14, __e15,
                              __e16, __e17, __e18, __e19, __e20, __e21, __e22, __e23,
                              __e24, __e25, __e26, __e27, __e28, __e29, __e30, __e31};
}
__INTRINSIC __m256i _mm256_set1_epi8(char __a) {
    return __BEST((__m256i)(__v32qi){__TIMES_32(__a)},
                  _mm256_permute2f128_si256(_mm256_castsi128_si256(_mm_set1_epi8(__a)),
                                            _mm256_setzero_si256(), 0));
}
__INTRINSIC __m256i _mm256_set_epi16(short __e15, short __e14, short __e13, short __e12,
                                     short __e11, short __e10, short __e9, short __e8, short __e7,
                                     short __e6, short __e5, short __e4, short __e3, short __e2,
                                     short __e1, short __e0) {
    return (__m256i)(__v16hi){__e0, __e1, __e2,  __e3,  __e4,  __e5,  __e6,  __e7,
                              __e8, __e9, __e10, __e11, __e12, __e13, __e14, __e15};
}
__INTRINSIC __m256i _mm256_setr_epi16(short __e0, short __e1, short __e2, short __e3, short __e4,
                                      short __e5, short __e6, short __e7, short __e8, short __e9,
                                      short __e10, short __e11, short __e12, short __e13,
                                      short __e14, short __e15) {
    return (__m256i)(__v16hi){__e0, __e1, __e2,  __e3,  __e4,  __e5,  __e6,  __e7,
                              __e8, __e9, __e10, __e11, __e12, __e13, __e14, __e15};
}
__INTRINSIC __m256i _mm256_set1_epi16(short __a) {
    return __BEST((__m256i)(__v16hi){__TIMES_16(__a)},
                  _mm256_permute2f128_si256(_mm256_castsi128_si256(_mm_set1_epi16(__a)),
                                            _mm256_setzero_si256(), 0));
}
__INTRINSIC __m256i _mm256_set_epi32(int __e7, int __e6, int __e5, int __e4, int __e3, int __e2,
                                     int __e1, int __e0) {
    return (__m256i)(__v8si){__e0, __e1, __e2, __e3, __e4, __e5, __e6, __e7};
}
__INTRINSIC __m256i _mm256_setr_epi32(int __e0, int __e1, int __e2, int __e3, int __e4, int __e5,
                                      int __e6, int __e7) {
    return (__m256i)(__v8si){__e0, __e1, __e2, __e3, __e4, __e5, __e6, __e7};
}
__INTRINSIC __m256i _mm256_set1_epi32(int __a) {
    return __BEST((__m256i)(__v8si){__TIMES_8(__a)},
                  _mm256_permute2f128_si256(_mm256_castsi128_si256(_mm_set1_epi32(__a)),
                                            _mm256_setzero_si256(), 0));
}
__INTRINSIC __m256i _mm256_set_epi64x(long long __e3, long long __e2, long long __e1,
                                      long long __e0) {
    return (__m256i){__e0, __e1, __e2, __e3};
}
__INTRINSIC __m256i _mm256_setr_epi64x(long long __e0, long long __e1, long long __e2,
                                       long long __e3) {
    return (__m256i){__e0, __e1, __e2, __e3};
}
__INTRINSIC __m256i _mm256_set1_epi64x(long long __a) {
    return __BEST((__m256i){__TIMES_4(__a)},
                  _mm256_permute2f128_si256(_mm256_castsi128_si256(_mm_set1_epi64x(__a)),
                                            _mm256_setzero_si256(), 0));
}
__INTRINSIC int _mm256_extract_epi8(__m256i __a, int __lane) {
    return _mm_extract_epi8(_mm256_extractf128_si256(__a, __lane / 16), __lane % 16);
}
__INTRINSIC __m256i _mm256_insert_epi8(__m256i __a, int __b, int __lane) {
    return _mm256_insertf128_si256(
        __a, _mm_insert_epi8(_mm256_extractf128_si256(__a, __lane / 16), __b, __lane % 16),
        __lane / 16);
}
__INTRINSIC int _mm256_extract_epi16(__m256i __a, int __lane) {
    return _mm_extract_epi16(_mm256_extractf128_si256(__a, __lane / 8), __lane % 8);
}
__INTRINSIC __m256i _mm256_insert_epi16(__m256i __a, int __b, int __lane) {
    return _mm256_insertf128_si256(
        __a, _mm_insert_epi16(_mm256_extractf128_si256(__a, __lane / 8), __b, __lane % 8),
        __lane / 8);
}
__INTRINSIC int _mm256_extract_epi32(__m256i __a, int __lane) {
    return _mm_extract_epi32(_mm256_extractf128_si256(__a, __lane / 4), __lane % 4);
}
__INTRINSIC __m256i _mm256_insert_epi32(__m256i __a, int __b, int __lane) {
    return _mm256_insertf128_si256(
        __a, _mm_insert_epi32(_mm256_extractf128_si256(__a, __lane / 4), __b, __lane % 4),
        __lane / 4);
}
__INTRINSIC long long _mm256_extract_epi64(__m256i __a, int __lane) {
    return _mm_extract_epi64(_mm256_extractf128_si256(__a, __lane / 2), __lane % 2);
}
__INTRINSIC __m256i _mm256_insert_epi64(__m256i __a, long long __b, int __lane) {
    return _mm256_insertf128_si256(
        __a, _mm_insert_epi64(_mm256_extractf128_si256(__a, __lane / 2), __b, __lane % 2),
        __lane / 2);
}

#define __ALL_VECTOR_REGISTERS                                                                     \
    "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8", "xmm9", "xmm10",       \
        "xmm11", "xmm12", "xmm13", "xmm14", "xmm15"
__INTRINSIC __attribute__((__target__("avx"))) void _mm256_zeroupper(void) {
    __asm__ __volatile__("vzeroupper" : : : __ALL_VECTOR_REGISTERS);
}
__INTRINSIC __attribute__((__target__("avx"))) void _mm256_zeroall(void) {
    __asm__ __volatile__("vzeroall" : : : __ALL_VECTOR_REGISTERS);
}

#endif
