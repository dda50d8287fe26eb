/* The SSE2 intrinsics. */
#ifndef _EMMINTRIN_H_INCLUDED
#define _EMMINTRIN_H_INCLUDED

#include <xmmintrin.h>

typedef long long __m128i __attribute__((__vector_size__(16), __may_alias__));
typedef long long __m128i_u __attribute__((__vector_size__(16), __may_alias__, __aligned__(1)));
typedef double __m128d __attribute__((__vector_size__(16), __may_alias__));
typedef double __m128d_u __attribute__((__vector_size__(16), __may_alias__, __aligned__(1)));
typedef double __v2df __attribute__((__vector_size__(16)));
typedef unsigned long long __v2du __attribute__((__vector_size__(16)));
typedef int __v4si __attribute__((__vector_size__(16)));
typedef unsigned __v4su __attribute__((__vector_size__(16)));
typedef short __v8hi __attribute__((__vector_size__(16)));
typedef unsigned short __v8hu __attribute__((__vector_size__(16)));
typedef char __v16qi __attribute__((__vector_size__(16)));
typedef signed char __v16qs __attribute__((__vector_size__(16)));
typedef unsigned char __v16qu __attribute__((__vector_size__(16)));

#define __PD_2(name) __builtin_instruction(__m128d(__m128d, __m128d), name)
#define __SI_2(name) __builtin_instruction(__m128i(__m128i, __m128i), name)
#define __SI_SHIFT(name) __builtin_instruction(__m128i(__m128i, int), name)
#define __SI_IMMEDIATE(name) __builtin_instruction(__m128i(__m128i, int), name, 255)
#define _MM_SHUFFLE2(lane1, lane0) ((lane1) << 1 | (lane0))

/* Doubles. */
#define _mm_add_pd __PD_2("addpd")
#define _mm_add_sd __PD_2("addsd")
#define _mm_sub_pd __PD_2("subpd")
#define _mm_sub_sd __PD_2("subsd")
#define _mm_mul_pd __PD_2("mulpd")
#define _mm_mul_sd __PD_2("mulsd")
#define _mm_div_pd __PD_2("divpd")
#define _mm_div_sd __PD_2("divsd")
#define _mm_min_pd __PD_2("minpd")
#define _mm_min_sd __PD_2("minsd")
#define _mm_max_pd __PD_2("maxpd")
#define _mm_max_sd __PD_2("maxsd")
#define _mm_cmpeq_pd __PD_2("cmpeqpd")
#define _mm_cmpeq_sd __PD_2("cmpeqsd")
#define _mm_cmplt_pd __PD_2("cmpltpd")
#define _mm_cmplt_sd __PD_2("cmpltsd")
#define _mm_cmple_pd __PD_2("cmplepd")
#define _mm_cmple_sd __PD_2("cmplesd")
#define _mm_cmpneq_pd __PD_2("cmpneqpd")
#define _mm_cmpneq_sd __PD_2("cmpneqsd")
#define _mm_cmpnlt_pd __PD_2("cmpnltpd")
#define _mm_cmpnlt_sd __PD_2("cmpnltsd")
#define _mm_cmpnle_pd __PD_2("cmpnlepd")
#define _mm_cmpnle_sd __PD_2("cmpnlesd")
#define _mm_cmpord_pd __PD_2("cmpordpd")
#define _mm_cmpord_sd __PD_2("cmpordsd")
#define _mm_cmpunord_pd __PD_2("cmpunordpd")
#define _mm_cmpunord_sd __PD_2("cmpunordsd")
#define _mm_and_pd __PD_2("andpd")
#define _mm_andnot_pd __PD_2("andnpd")
#define _mm_or_pd __PD_2("orpd")
#define _mm_xor_pd __PD_2("xorpd")
#define _mm_unpackhi_pd __PD_2("unpckhpd")
#define _mm_unpacklo_pd __PD_2("unpcklpd")
#define _mm_move_sd __PD_2("movsd")
#define _mm_shuffle_pd __builtin_instruction(__m128d(__m128d, __m128d, int), "shufpd", 255)
#define _mm_sqrt_pd __builtin_instruction(__m128d(__m128d), "sqrtpd")
#define _mm_movemask_pd __builtin_instruction(int(__m128d), "movmskpd")
#define _mm_cvtsd_si32 __builtin_instruction(int(__m128d), "cvtsd2si")
#define _mm_cvtsd_si64 __builtin_instruction(long long(__m128d), "cvtsd2si")
#define _mm_cvttsd_si32 __builtin_instruction(int(__m128d), "cvttsd2si")
#define _mm_cvttsd_si64 __builtin_instruction(long long(__m128d), "cvttsd2si")
#define _mm_cvtsi32_sd __builtin_instruction(__m128d(__m128d, int), "cvtsi2sd")
#define _mm_cvtsi64_sd __builtin_instruction(__m128d(__m128d, long long), "cvtsi2sd")
#define _mm_cvtsd_f64 __builtin_instruction(double(__m128d), "movaps")
#define _mm_load_pd __builtin_instruction(__m128d(const double *), "movapd")
#define _mm_loadu_pd __builtin_instruction(__m128d(const double *), "movupd")
#define _mm_load_sd __builtin_instruction(__m128d(const double *), "movsd")
#define _mm_store_pd __builtin_instruction(void(double *, __m128d), "movapd")
#define _mm_storeu_pd __builtin_instruction(void(double *, __m128d), "movupd")
#define _mm_store_sd __builtin_instruction(void(double *, __m128d), "movsd")
#define _mm_stream_pd __builtin_instruction(void(double *, __m128d), "movntpd")
#define _mm_loadh_pd __builtin_instruction(__m128d(__m128d, const double *), "movhpd")
#define _mm_storeh_pd __builtin_instruction(void(double *, __m128d), "movhpd")
#define _mm_loadl_pd __builtin_instruction(__m128d(__m128d, const double *), "movlpd")
#define _mm_storel_pd __builtin_instruction(void(double *, __m128d), "movlpd")
#define _mm_sqrt_sd __PD_2("sqrtsd")

__INTRINSIC __m128d _mm_cmpgt_pd(__m128d __a, __m128d __b) {
    return _mm_cmplt_pd(__b, __a);
}
__INTRINSIC __m128d _mm_cmpgt_sd(__m128d __a, __m128d __b) {
    return _mm_move_sd(__a, _mm_cmplt_sd(__b, __a));
}
__INTRINSIC __m128d _mm_cmpge_pd(__m128d __a, __m128d __b) {
    return _mm_cmple_pd(__b, __a);
}
__INTRINSIC __m128d _mm_cmpge_sd(__m128d __a, __m128d __b) {
    return _mm_move_sd(__a, _mm_cmple_sd(__b, __a));
}
__INTRINSIC __m128d _mm_cmpngt_pd(__m128d __a, __m128d __b) {
    return _mm_cmpnlt_pd(__b, __a);
}
__INTRINSIC __m128d _mm_cmpngt_sd(__m128d __a, __m128d __b) {
    return _mm_move_sd(__a, _mm_cmpnlt_sd(__b, __a));
}
__INTRINSIC __m128d _mm_cmpnge_pd(__m128d __a, __m128d __b) {
    return _mm_cmpnle_pd(__b, __a);
}
__INTRINSIC __m128d _mm_cmpnge_sd(__m128d __a, __m128d __b) {
    return _mm_move_sd(__a, _mm_cmpnle_sd(__b, __a));
}

/* With a NaN, only "neq" holds. The "ucomi" forms raise nothing for a quiet one. */
__INTRINSIC int _mm_comieq_sd(__m128d __a, __m128d __b) {
    return __a[0] <= __b[0] && __a[0] >= __b[0];
}
__INTRINSIC int _mm_comineq_sd(__m128d __a, __m128d __b) {
    return !_mm_comieq_sd(__a, __b);
}
__INTRINSIC int _mm_comilt_sd(__m128d __a, __m128d __b) {
    return __a[0] < __b[0];
}
__INTRINSIC int _mm_comile_sd(__m128d __a, __m128d __b) {
    return __a[0] <= __b[0];
}
__INTRINSIC int _mm_comigt_sd(__m128d __a, __m128d __b) {
    return __a[0] > __b[0];
}
__INTRINSIC int _mm_comige_sd(__m128d __a, __m128d __b) {
    return __a[0] >= __b[0];
}
__INTRINSIC int _mm_ucomieq_sd(__m128d __a, __m128d __b) {
    return __a[0] == __b[0];
}
__INTRINSIC int _mm_ucomineq_sd(__m128d __a, __m128d __b) {
    return __a[0] != __b[0];
}
__INTRINSIC int _mm_ucomilt_sd(__m128d __a, __m128d __b) {
    return __builtin_isless(__a[0], __b[0]);
}
__INTRINSIC int _mm_ucomile_sd(__m128d __a, __m128d __b) {
    return __builtin_islessequal(__a[0], __b[0]);
}
__INTRINSIC int _mm_ucomigt_sd(__m128d __a, __m128d __b) {
    return __builtin_isgreater(__a[0], __b[0]);
}
__INTRINSIC int _mm_ucomige_sd(__m128d __a, __m128d __b) {
    return __builtin_isgreaterequal(__a[0], __b[0]);
}

__INTRINSIC __m128d _mm_setzero_pd(void) {
    return __BEST((__m128d){0}, __builtin_instruction(__m128d(int), "movd")(0));
}
__INTRINSIC __m128d _mm_set_pd(double __e1, double __e0) {
    return (__m128d){__e0, __e1};
}
__INTRINSIC __m128d _mm_setr_pd(double __e0, double __e1) {
    return (__m128d){__e0, __e1};
}
__INTRINSIC __m128d _mm_set_sd(double __a) {
    return __builtin_instruction(__m128d(__m128d, double), "movsd")(_mm_setzero_pd(), __a);
}
__INTRINSIC __m128d _mm_set1_pd(double __a) {
    return __BEST((__m128d){__TIMES_2(__a)},
                  __builtin_instruction(__m128d(double, double, int), "shufpd", 255)(__a, __a, 0));
}
__INTRINSIC __m128d _mm_load1_pd(const double *__p) {
    return _mm_set1_pd(*__p);
}
__INTRINSIC __m128d _mm_loadr_pd(const double *__p) {
    __m128d __a = _mm_load_pd(__p);
    return _mm_shuffle_pd(__a, __a, 1);
}
__INTRINSIC void _mm_store1_pd(double *__p, __m128d __a) {
    _mm_store_pd(__p, _mm_shuffle_pd(__a, __a, 0));
}
__INTRINSIC void _mm_storer_pd(double *__p, __m128d __a) {
    _mm_store_pd(__p, _mm_shuffle_pd(__a, __a, 1));
}

/* Integers. */
#define _mm_add_epi8 __SI_2("paddb")
#define _mm_add_epi16 __SI_2("paddw")
#define _mm_add_epi32 __SI_2("paddd")
#define _mm_adds_epi8 __SI_2("paddsb")
#define _mm_adds_epi16 __SI_2("paddsw")
#define _mm_adds_epu8 __SI_2("paddusb")
#define _mm_adds_epu16 __SI_2("paddusw")
#define _mm_sub_epi8 __SI_2("psubb")
#define _mm_sub_epi16 __SI_2("psubw")
#define _mm_sub_epi32 __SI_2("psubd")
#define _mm_subs_epi8 __SI_2("psubsb")
#define _mm_subs_epi16 __SI_2("psubsw")
#define _mm_subs_epu8 __SI_2("psubusb")
#define _mm_subs_epu16 __SI_2("psubusw")
#define _mm_madd_epi16 __SI_2("pmaddwd")
#define _mm_mulhi_epi16 __SI_2("pmulhw")
#define _mm_mullo_epi16 __SI_2("pmullw")
#define _mm_cmpeq_epi8 __SI_2("pcmpeqb")
#define _mm_cmpeq_epi16 __SI_2("pcmpeqw")
#define _mm_cmpeq_epi32 __SI_2("pcmpeqd")
#define _mm_cmpgt_epi8 __SI_2("pcmpgtb")
#define _mm_cmpgt_epi16 __SI_2("pcmpgtw")
#define _mm_cmpgt_epi32 __SI_2("pcmpgtd")
#define _mm_unpacklo_epi8 __SI_2("punpcklbw")
#define _mm_unpacklo_epi16 __SI_2("punpcklwd")
#define _mm_unpacklo_epi32 __SI_2("punpckldq")
#define _mm_sll_epi16 __SI_2("psllw")
#define _mm_sll_epi32 __SI_2("pslld")
#define _mm_sra_epi16 __SI_2("psraw")
#define _mm_sra_epi32 __SI_2("psrad")
#define _mm_srl_epi16 __SI_2("psrlw")
#define _mm_srl_epi32 __SI_2("psrld")
#define _mm_add_epi64 __SI_2("paddq")
#define _mm_sub_epi64 __SI_2("psubq")
#define _mm_sll_epi64 __SI_2("psllq")
#define _mm_srl_epi64 __SI_2("psrlq")
#define _mm_max_epi16 __SI_2("pmaxsw")
#define _mm_max_epu8 __SI_2("pmaxub")
#define _mm_min_epi16 __SI_2("pminsw")
#define _mm_min_epu8 __SI_2("pminub")
#define _mm_mulhi_epu16 __SI_2("pmulhuw")
#define _mm_avg_epu8 __SI_2("pavgb")
#define _mm_avg_epu16 __SI_2("pavgw")
#define _mm_sad_epu8 __SI_2("psadbw")
#define _mm_unpackhi_epi8 __SI_2("punpckhbw")
#define _mm_unpackhi_epi16 __SI_2("punpckhwd")
#define _mm_unpackhi_epi32 __SI_2("punpckhdq")
#define _mm_and_si128 __SI_2("pand")
#define _mm_andnot_si128 __SI_2("pandn")
#define _mm_or_si128 __SI_2("por")
#define _mm_xor_si128 __SI_2("pxor")
#define _mm_packs_epi16 __SI_2("packsswb")
#define _mm_packs_epi32 __SI_2("packssdw")
#define _mm_packus_epi16 __SI_2("packuswb")
#define _mm_unpacklo_epi64 __SI_2("punpcklqdq")
#define _mm_unpackhi_epi64 __SI_2("punpckhqdq")
#define _mm_mul_epu32 __SI_2("pmuludq")
#define _mm_mul_su32 __M64_2("pmuludq")
#define _mm_slli_epi16 __SI_SHIFT("psllw")
#define _mm_slli_epi32 __SI_SHIFT("pslld")
#define _mm_slli_epi64 __SI_SHIFT("psllq")
#define _mm_srai_epi16 __SI_SHIFT("psraw")
#define _mm_srai_epi32 __SI_SHIFT("psrad")
#define _mm_srli_epi16 __SI_SHIFT("psrlw")
#define _mm_srli_epi32 __SI_SHIFT("psrld")
#define _mm_srli_epi64 __SI_SHIFT("psrlq")
#define _mm_slli_si128 __SI_IMMEDIATE("pslldq")
#define _mm_srli_si128 __SI_IMMEDIATE("psrldq")
#define _mm_shuffle_epi32 __SI_IMMEDIATE("pshufd")
#define _mm_shufflehi_epi16 __SI_IMMEDIATE("pshufhw")
#define _mm_shufflelo_epi16 __SI_IMMEDIATE("pshuflw")
#define _mm_extract_epi16 __builtin_instruction(int(__m128i, int), "pextrw", 7)
#define _mm_insert_epi16 __builtin_instruction(__m128i(__m128i, int, int), "pinsrw", 7)
#define _mm_movemask_epi8 __builtin_instruction(int(__m128i), "pmovmskb")
#define _mm_move_epi64 __builtin_instruction(__m128i(__m128i), "movq")
#define _mm_load_si128 __builtin_instruction(__m128i(const __m128i *), "movdqa")
#define _mm_loadu_si128 __builtin_instruction(__m128i(const __m128i_u *), "movdqu")
#define _mm_loadl_epi64 __builtin_instruction(__m128i(const __m128i_u *), "movq")
#define _mm_loadu_si64 __builtin_instruction(__m128i(const void *), "movq")
#define _mm_loadu_si32 __builtin_instruction(__m128i(const void *), "movd")
#define _mm_store_si128 __builtin_instruction(void(__m128i *, __m128i), "movdqa")
#define _mm_storeu_si128 __builtin_instruction(void(__m128i_u *, __m128i), "movdqu")
#define _mm_storel_epi64 __builtin_instruction(void(__m128i_u *, __m128i), "movq")
#define _mm_storeu_si64 __builtin_instruction(void(void *, __m128i), "movq")
#define _mm_storeu_si32 __builtin_instruction(void(void *, __m128i), "movd")
#define _mm_stream_si128 __builtin_instruction(void(__m128i *, __m128i), "movntdq")
#define _mm_stream_si32 __builtin_instruction(void(int *, int), "movnti")
#define _mm_stream_si64 __builtin_instruction(void(long long *, long long), "movnti")
#define _mm_clflush __builtin_instruction(void(const void *), "clflush")
#define _mm_lfence __builtin_instruction(void(void), "lfence")
#define _mm_mfence __builtin_instruction(void(void), "mfence")

/* Conversions. */
#define _mm_cvtsi32_si128 __builtin_instruction(__m128i(int), "movd")
#define _mm_cvtsi64_si128 __builtin_instruction(__m128i(long long), "movq")
#define _mm_cvtsi128_si32 __builtin_instruction(int(__m128i), "movd")
#define _mm_cvtsi128_si64 __builtin_instruction(long long(__m128i), "movq")
#define _mm_movepi64_pi64 __builtin_instruction(__m64(__m128i), "movq")
#define _mm_movpi64_epi64 __builtin_instruction(__m128i(__m64), "movq")
#define _mm_cvtepi32_pd __builtin_instruction(__m128d(__m128i), "cvtdq2pd")
#define _mm_cvtpi32_pd __builtin_instruction(__m128d(__m64), "cvtdq2pd")
#define _mm_cvtepi32_ps __builtin_instruction(__m128(__m128i), "cvtdq2ps")
#define _mm_cvtpd_epi32 __builtin_instruction(__m128i(__m128d), "cvtpd2dq")
#define _mm_cvtpd_pi32 __builtin_instruction(__m64(__m128d), "cvtpd2dq")
#define _mm_cvttpd_epi32 __builtin_instruction(__m128i(__m128d), "cvttpd2dq")
#define _mm_cvttpd_pi32 __builtin_instruction(__m64(__m128d), "cvttpd2dq")
#define _mm_cvtps_epi32 __builtin_instruction(__m128i(__m128), "cvtps2dq")
#define _mm_cvttps_epi32 __builtin_instruction(__m128i(__m128), "cvttps2dq")
#define _mm_cvtpd_ps __builtin_instruction(__m128(__m128d), "cvtpd2ps")
#define _mm_cvtps_pd __builtin_instruction(__m128d(__m128), "cvtps2pd")
#define _mm_cvtsd_ss __builtin_instruction(__m128(__m128, __m128d), "cvtsd2ss")
#define _mm_cvtss_sd __builtin_instruction(__m128d(__m128d, __m128), "cvtss2sd")
#define _mm_castps_pd __builtin_instruction(__m128d(__m128), "movaps")
#define _mm_castps_si128 __builtin_instruction(__m128i(__m128), "movaps")
#define _mm_castpd_ps __builtin_instruction(__m128(__m128d), "movaps")
#define _mm_castpd_si128 __builtin_instruction(__m128i(__m128d), "movaps")
#define _mm_castsi128_ps __builtin_instruction(__m128(__m128i), "movaps")
#define _mm_castsi128_pd __builtin_instruction(__m128d(__m128i), "movaps")

__INTRINSIC __m128i _mm_cmplt_epi8(__m128i __a, __m128i __b) {
    return _mm_cmpgt_epi8(__b, __a);
}
__INTRINSIC __m128i _mm_cmplt_epi16(__m128i __a, __m128i __b) {
    return _mm_cmpgt_epi16(__b, __a);
}
__INTRINSIC __m128i _mm_cmplt_epi32(__m128i __a, __m128i __b) {
    return _mm_cmpgt_epi32(__b, __a);
}
__INTRINSIC __m128i _mm_setzero_si128(void) {
    return __BEST((__m128i){0}, _mm_cvtsi32_si128(0));
}
__INTRINSIC __m128i _mm_set_epi64x(long long __e1, long long __e0) {
    return _mm_unpacklo_epi64(_mm_cvtsi64_si128(__e0), _mm_cvtsi64_si128(__e1));
}
__INTRINSIC __m128i _mm_set_epi64(__m64 __e1, __m64 __e0) {
    return (__m128i){(long long)__e0, (long long)__e1};
}
__INTRINSIC __m128i _mm_setr_epi64(__m64 __e0, __m64 __e1) {
    return (__m128i){(long long)__e0, (long long)__e1};
}
__INTRINSIC __m128i _mm_set_epi32(int __e3, int __e2, int __e1, int __e0) {
    return (__m128i)(__v4si){__e0, __e1, __e2, __e3};
}
__INTRINSIC __m128i _mm_setr_epi32(int __e0, int __e1, int __e2, int __e3) {
    return (__m128i)(__v4si){__e0, __e1, __e2, __e3};
}
__INTRINSIC __m128i _mm_set_epi16(short __e7, short __e6, short __e5, short __e4, short __e3,
                                  short __e2, short __e1, short __e0) {
    return (__m128i)(__v8hi){__e0, __e1, __e2, __e3, __e4, __e5, __e6, __e7};
}
__INTRINSIC __m128i _mm_setr_epi16(short __e0, short __e1, short __e2, short __e3, short __e4,
                                   short __e5, short __e6, short __e7) {
    return (__m128i)(__v8hi){__e0, __e1, __e2, __e3, __e4, __e5, __e6, __e7};
}
__INTRINSIC __m128i _mm_set_epi8(char __e15, char __e14, char __e13, char __e12, char __e11,
                                 char __e10, char __e9, char __e8, char __e7, char __e6, char __e5,
                                 char __e4, char __e3, char __e2, char __e1, char __e0) {
    return (__m128i)(__v16qi){__e0, __e1, __e2,  __e3,  __e4,  __e5,  __e6,  __e7,
                              __e8, __e9, __e10, __e11, __e12, __e13, __e14, __e15};
}
__INTRINSIC __m128i _mm_setr_epi8(char __e0, char __e1, char __e2, char __e3, char __e4, char __e5,
                                  char __e6, char __e7, char __e8, char __e9, char __e10,
                                  char __e11, char __e12, char __e13, char __e14, char __e15) {
    return (__m128i)(__v16qi){__e0, __e1, __e2,  __e3,  __e4,  __e5,  __e6,  __e7,
                              __e8, __e9, __e10, __e11, __e12, __e13, __e14, __e15};
}
__INTRINSIC __m128i _mm_set1_epi64x(long long __a) {
    return __BEST((__m128i){__TIMES_2(__a)}, _mm_shuffle_epi32(_mm_cvtsi64_si128(__a), 0x44));
}
__INTRINSIC __m128i _mm_set1_epi64(__m64 __a) {
    return _mm_set1_epi64x((long long)__a);
}
__INTRINSIC __m128i _mm_set1_epi32(int __a) {
    return __BEST((__m128i)(__v4si){__TIMES_4(__a)}, _mm_shuffle_epi32(_mm_cvtsi32_si128(__a), 0));
}
__INTRINSIC __m128i _mm_set1_epi16(short __a) {
    return __BEST((__m128i)(__v8hi){__TIMES_8(__a)},
                  _mm_set1_epi32((unsigned short)__a * 0x10001U));
}
__INTRINSIC __m128i _mm_set1_epi8(char __a) {
    return __BEST((__m128i)(__v16qi){__TIMES_16(__a)},
                  _mm_set1_epi32((unsigned char)__a * 0x1010101U));
}
__INTRINSIC __m128i _mm_loadu_si16(const void *__p) {
    return __builtin_instruction(__m128i(__m128i, const void *, int), "pinsrw",
                                 7)(_mm_setzero_si128(), __p, 0);
}
__INTRINSIC void _mm_storeu_si16(void *__p, __m128i __a) {
    __builtin_memcpy(__p, &__a, 2);
}
__INTRINSIC void _mm_maskmoveu_si128(__m128i __a, __m128i __mask, char *__p) {
    __asm__("maskmovdqu %1, %0" : : "x"(__a), "x"(__mask), "D"(__p) : "memory");
}

/* Other names. */
#define _mm_undefined_pd _mm_setzero_pd
#define _mm_set_pd1 _mm_set1_pd
#define _mm_load_pd1 _mm_load1_pd
#define _mm_store_pd1 _mm_store1_pd
#define _mm_cvtsd_si64x _mm_cvtsd_si64
#define _mm_cvttsd_si64x _mm_cvttsd_si64
#define _mm_cvtsi64x_sd _mm_cvtsi64_sd
#define _mm_undefined_si128 _mm_setzero_si128
#define _mm_bslli_si128 _mm_slli_si128
#define _mm_bsrli_si128 _mm_srli_si128
#define _mm_cvtsi64x_si128 _mm_cvtsi64_si128
#define _mm_cvtsi128_si64x _mm_cvtsi128_si64

#endif
