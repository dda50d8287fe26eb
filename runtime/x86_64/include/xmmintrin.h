/* The SSE intrinsics. */
#ifndef _XMMINTRIN_H_INCLUDED
#define _XMMINTRIN_H_INCLUDED

#include <mm_malloc.h>
#include <mmintrin.h>

typedef float __m128 __attribute__((__vector_size__(16), __may_alias__));
typedef float __m128_u __attribute__((__vector_size__(16), __may_alias__, __aligned__(1)));
typedef float __v4sf __attribute__((__vector_size__(16)));

/* The optimiser sees through a list of elements, which is slow without it. */
#ifdef __OPTIMIZE__
#define __BEST(elements, instructions) elements
#else
#define __BEST(elements, instructions) instructions
#endif
#define __TIMES_2(a) a, a
#define __TIMES_4(a) a, a, a, a
#define __TIMES_8(a) __TIMES_4(a), __TIMES_4(a)
#define __TIMES_16(a) __TIMES_8(a), __TIMES_8(a)
#define __TIMES_32(a) __TIMES_16(a), __TIMES_16(a)

#define __PS_1(name) __builtin_instruction(__m128(__m128), name)
#define __PS_2(name) __builtin_instruction(__m128(__m128, __m128), name)

#define _mm_add_ps __PS_2("addps")
#define _mm_add_ss __PS_2("addss")
#define _mm_sub_ps __PS_2("subps")
#define _mm_sub_ss __PS_2("subss")
#define _mm_mul_ps __PS_2("mulps")
#define _mm_mul_ss __PS_2("mulss")
#define _mm_div_ps __PS_2("divps")
#define _mm_div_ss __PS_2("divss")
#define _mm_min_ps __PS_2("minps")
#define _mm_min_ss __PS_2("minss")
#define _mm_max_ps __PS_2("maxps")
#define _mm_max_ss __PS_2("maxss")
#define _mm_cmpeq_ps __PS_2("cmpeqps")
#define _mm_cmpeq_ss __PS_2("cmpeqss")
#define _mm_cmplt_ps __PS_2("cmpltps")
#define _mm_cmplt_ss __PS_2("cmpltss")
#define _mm_cmple_ps __PS_2("cmpleps")
#define _mm_cmple_ss __PS_2("cmpless")
#define _mm_cmpneq_ps __PS_2("cmpneqps")
#define _mm_cmpneq_ss __PS_2("cmpneqss")
#define _mm_cmpnlt_ps __PS_2("cmpnltps")
#define _mm_cmpnlt_ss __PS_2("cmpnltss")
#define _mm_cmpnle_ps __PS_2("cmpnleps")
#define _mm_cmpnle_ss __PS_2("cmpnless")
#define _mm_cmpord_ps __PS_2("cmpordps")
#define _mm_cmpord_ss __PS_2("cmpordss")
#define _mm_cmpunord_ps __PS_2("cmpunordps")
#define _mm_cmpunord_ss __PS_2("cmpunordss")
#define _mm_and_ps __PS_2("andps")
#define _mm_andnot_ps __PS_2("andnps")
#define _mm_or_ps __PS_2("orps")
#define _mm_xor_ps __PS_2("xorps")
#define _mm_unpackhi_ps __PS_2("unpckhps")
#define _mm_unpacklo_ps __PS_2("unpcklps")
#define _mm_move_ss __PS_2("movss")
#define _mm_shuffle_ps __builtin_instruction(__m128(__m128, __m128, int), "shufps", 255)
#define _mm_sqrt_ps __builtin_instruction(__m128(__m128), "sqrtps")
#define _mm_movemask_ps __builtin_instruction(int(__m128), "movmskps")
#define _mm_cvtss_si32 __builtin_instruction(int(__m128), "cvtss2si")
#define _mm_cvtss_si64 __builtin_instruction(long long(__m128), "cvtss2si")
#define _mm_cvttss_si32 __builtin_instruction(int(__m128), "cvttss2si")
#define _mm_cvttss_si64 __builtin_instruction(long long(__m128), "cvttss2si")
#define _mm_cvtsi32_ss __builtin_instruction(__m128(__m128, int), "cvtsi2ss")
#define _mm_cvtsi64_ss __builtin_instruction(__m128(__m128, long long), "cvtsi2ss")
#define _mm_cvtss_f32 __builtin_instruction(float(__m128), "movaps")
#define _mm_load_ps __builtin_instruction(__m128(const float *), "movaps")
#define _mm_loadu_ps __builtin_instruction(__m128(const float *), "movups")
#define _mm_load_ss __builtin_instruction(__m128(const float *), "movss")
#define _mm_store_ps __builtin_instruction(void(float *, __m128), "movaps")
#define _mm_storeu_ps __builtin_instruction(void(float *, __m128), "movups")
#define _mm_store_ss __builtin_instruction(void(float *, __m128), "movss")
#define _mm_stream_ps __builtin_instruction(void(float *, __m128), "movntps")
#define _mm_loadh_pi __builtin_instruction(__m128(__m128, const __m64 *), "movhps")
#define _mm_storeh_pi __builtin_instruction(void(__m64 *, __m128), "movhps")
#define _mm_loadl_pi __builtin_instruction(__m128(__m128, const __m64 *), "movlps")
#define _mm_storel_pi __builtin_instruction(void(__m64 *, __m128), "movlps")
#define _mm_rcp_ps __PS_1("rcpps")
#define _mm_rsqrt_ps __PS_1("rsqrtps")
#define _mm_movehl_ps __PS_2("movhlps")
#define _mm_movelh_ps __PS_2("movlhps")
#define _mm_max_pi16 __M64_2("pmaxsw")
#define _mm_max_pu8 __M64_2("pmaxub")
#define _mm_min_pi16 __M64_2("pminsw")
#define _mm_min_pu8 __M64_2("pminub")
#define _mm_mulhi_pu16 __M64_2("pmulhuw")
#define _mm_avg_pu8 __M64_2("pavgb")
#define _mm_avg_pu16 __M64_2("pavgw")
#define _mm_sad_pu8 __M64_2("psadbw")
#define _mm_shuffle_pi16 __builtin_instruction(__m64(__m64, int), "pshuflw", 255)
#define _mm_extract_pi16 __builtin_instruction(int(__m64, int), "pextrw", 3)
#define _mm_insert_pi16 __builtin_instruction(__m64(__m64, int, int), "pinsrw", 3)
#define _mm_sfence __builtin_instruction(void(void), "sfence")
#define _mm_pause __builtin_instruction(void(void), "pause")

__INTRINSIC __m128 _mm_sqrt_ss(__m128 __a) {
    return __PS_2("sqrtss")(__a, __a);
}
__INTRINSIC __m128 _mm_rcp_ss(__m128 __a) {
    return __PS_2("rcpss")(__a, __a);
}
__INTRINSIC __m128 _mm_rsqrt_ss(__m128 __a) {
    return __PS_2("rsqrtss")(__a, __a);
}
__INTRINSIC __m128 _mm_cmpgt_ps(__m128 __a, __m128 __b) {
    return _mm_cmplt_ps(__b, __a);
}
__INTRINSIC __m128 _mm_cmpgt_ss(__m128 __a, __m128 __b) {
    return _mm_move_ss(__a, _mm_cmplt_ss(__b, __a));
}
__INTRINSIC __m128 _mm_cmpge_ps(__m128 __a, __m128 __b) {
    return _mm_cmple_ps(__b, __a);
}
__INTRINSIC __m128 _mm_cmpge_ss(__m128 __a, __m128 __b) {
    return _mm_move_ss(__a, _mm_cmple_ss(__b, __a));
}
__INTRINSIC __m128 _mm_cmpngt_ps(__m128 __a, __m128 __b) {
    return _mm_cmpnlt_ps(__b, __a);
}
__INTRINSIC __m128 _mm_cmpngt_ss(__m128 __a, __m128 __b) {
    return _mm_move_ss(__a, _mm_cmpnlt_ss(__b, __a));
}
__INTRINSIC __m128 _mm_cmpnge_ps(__m128 __a, __m128 __b) {
    return _mm_cmpnle_ps(__b, __a);
}
__INTRINSIC __m128 _mm_cmpnge_ss(__m128 __a, __m128 __b) {
    return _mm_move_ss(__a, _mm_cmpnle_ss(__b, __a));
}

/* With a NaN, only "neq" holds. The "ucomi" forms raise nothing for a quiet one. */
__INTRINSIC int _mm_comieq_ss(__m128 __a, __m128 __b) {
    return __a[0] <= __b[0] && __a[0] >= __b[0];
}
__INTRINSIC int _mm_comineq_ss(__m128 __a, __m128 __b) {
    return !_mm_comieq_ss(__a, __b);
}
__INTRINSIC int _mm_comilt_ss(__m128 __a, __m128 __b) {
    return __a[0] < __b[0];
}
__INTRINSIC int _mm_comile_ss(__m128 __a, __m128 __b) {
    return __a[0] <= __b[0];
}
__INTRINSIC int _mm_comigt_ss(__m128 __a, __m128 __b) {
    return __a[0] > __b[0];
}
__INTRINSIC int _mm_comige_ss(__m128 __a, __m128 __b) {
    return __a[0] >= __b[0];
}
__INTRINSIC int _mm_ucomieq_ss(__m128 __a, __m128 __b) {
    return __a[0] == __b[0];
}
__INTRINSIC int _mm_ucomineq_ss(__m128 __a, __m128 __b) {
    return __a[0] != __b[0];
}
__INTRINSIC int _mm_ucomilt_ss(__m128 __a, __m128 __b) {
    return __builtin_isless(__a[0], __b[0]);
}
__INTRINSIC int _mm_ucomile_ss(__m128 __a, __m128 __b) {
    return __builtin_islessequal(__a[0], __b[0]);
}
__INTRINSIC int _mm_ucomigt_ss(__m128 __a, __m128 __b) {
    return __builtin_isgreater(__a[0], __b[0]);
}
__INTRINSIC int _mm_ucomige_ss(__m128 __a, __m128 __b) {
    return __builtin_isgreaterequal(__a[0], __b[0]);
}

__INTRINSIC __m128 _mm_setzero_ps(void) {
    return __BEST((__m128){0}, __builtin_instruction(__m128(int), "movd")(0));
}
__INTRINSIC __m128 _mm_set_ps(float __e3, float __e2, float __e1, float __e0) {
    return (__m128){__e0, __e1, __e2, __e3};
}
__INTRINSIC __m128 _mm_setr_ps(float __e0, float __e1, float __e2, float __e3) {
    return (__m128){__e0, __e1, __e2, __e3};
}
__INTRINSIC __m128 _mm_set_ss(float __a) {
    return __builtin_instruction(__m128(__m128, float), "movss")(_mm_setzero_ps(), __a);
}
__INTRINSIC __m128 _mm_set1_ps(float __a) {
    return __BEST((__m128){__TIMES_4(__a)},
                  __builtin_instruction(__m128(float, float, int), "shufps", 255)(__a, __a, 0));
}
__INTRINSIC __m128 _mm_load1_ps(const float *__p) {
    return _mm_set1_ps(*__p);
}
__INTRINSIC __m128 _mm_loadr_ps(const float *__p) {
    __m128 __a = _mm_load_ps(__p);
    return _mm_shuffle_ps(__a, __a, 0x1b);
}
__INTRINSIC void _mm_store1_ps(float *__p, __m128 __a) {
    _mm_store_ps(__p, _mm_shuffle_ps(__a, __a, 0));
}
__INTRINSIC void _mm_storer_ps(float *__p, __m128 __a) {
    _mm_store_ps(__p, _mm_shuffle_ps(__a, __a, 0x1b));
}

/* The lanes that are not converted are cleared first, so that they raise no exception. */
#define __PS_LOW(whole) __PS_1("movq")(whole)
__INTRINSIC __m64 _mm_cvtps_pi32(__m128 __a) {
    return __builtin_instruction(__m64(__m128), "cvtps2dq")(__PS_LOW(__a));
}
__INTRINSIC __m64 _mm_cvttps_pi32(__m128 __a) {
    return __builtin_instruction(__m64(__m128), "cvttps2dq")(__PS_LOW(__a));
}
__INTRINSIC __m64 _mm_cvtps_pi16(__m128 __a) {
    __v2di __whole = (__v2di)__PS_1("cvtps2dq")(__a);
    return __M64_PACK("packssdw")(__whole, __whole);
}
__INTRINSIC __m64 _mm_cvtps_pi8(__m128 __a) {
    return _mm_packs_pi16(_mm_cvtps_pi16(__a), _mm_setzero_si64());
}
__INTRINSIC __m128 _mm_cvtpi32x2_ps(__m64 __a, __m64 __b) {
    return __PS_1("cvtdq2ps")((__m128)__M64_JOIN("punpcklqdq")(__a, __b));
}
__INTRINSIC __m128 _mm_cvtpi32_ps(__m128 __a, __m64 __b) {
    return _mm_shuffle_ps(_mm_cvtpi32x2_ps(__b, __b), __a, 0xe4);
}
__INTRINSIC __m128 _mm_cvtpi16_ps(__m64 __a) {
    return __PS_1("cvtdq2ps")((__m128)__M64_JOIN("punpcklwd")(__a, _mm_srai_pi16(__a, 15)));
}
__INTRINSIC __m128 _mm_cvtpu16_ps(__m64 __a) {
    return __PS_1("cvtdq2ps")((__m128)__M64_JOIN("punpcklwd")(__a, _mm_setzero_si64()));
}
__INTRINSIC __m128 _mm_cvtpi8_ps(__m64 __a) {
    return _mm_cvtpi16_ps(_mm_srai_pi16(_mm_unpacklo_pi8(__a, __a), 8));
}
__INTRINSIC __m128 _mm_cvtpu8_ps(__m64 __a) {
    return _mm_cvtpu16_ps(_mm_unpacklo_pi8(__a, _mm_setzero_si64()));
}

__INTRINSIC int _mm_movemask_pi8(__m64 __a) {
    return __builtin_instruction(int(__m64), "pmovmskb")(__a) & 0xff;
}
__INTRINSIC void _mm_stream_pi(__m64 *__p, __m64 __a) {
    __builtin_instruction(void(__m64 *, long long), "movnti")(__p, _mm_cvtm64_si64(__a));
}
__INTRINSIC void _mm_maskmove_si64(__m64 __a, __m64 __mask, char *__p) {
    int __i;
    for (__i = 0; __i < 8; __i++)
        if ((signed char)((__v8qi)__mask)[__i] < 0)
            __p[__i] = ((__v8qi)__a)[__i];
}

enum _mm_hint {
    _MM_HINT_NTA,
    _MM_HINT_T2,
    _MM_HINT_T1,
    _MM_HINT_T0,
    _MM_HINT_ET1 = 6,
    _MM_HINT_ET0
};
#define __PREFETCH(name) __builtin_instruction(void(const void *), name)
__INTRINSIC void _mm_prefetch(const void *__p, enum _mm_hint __hint) {
    if ((__hint & 3) == _MM_HINT_T0)
        __PREFETCH("prefetcht0")(__p);
    else if ((__hint & 3) == _MM_HINT_T1)
        __PREFETCH("prefetcht1")(__p);
    else if ((__hint & 3) == _MM_HINT_T2)
        __PREFETCH("prefetcht2")(__p);
    else
        __PREFETCH("prefetchnta")(__p);
}

/* The control and status register. */
__INTRINSIC unsigned _mm_getcsr(void) {
    unsigned __bits;
    __builtin_instruction(void(unsigned *), "stmxcsr")(&__bits);
    return __bits;
}
__INTRINSIC void _mm_setcsr(unsigned __bits) {
    __builtin_instruction(void(unsigned *), "ldmxcsr")(&__bits);
}
#define _MM_EXCEPT_INVALID 0x0001
#define _MM_EXCEPT_DENORM 0x0002
#define _MM_EXCEPT_DIV_ZERO 0x0004
#define _MM_EXCEPT_OVERFLOW 0x0008
#define _MM_EXCEPT_UNDERFLOW 0x0010
#define _MM_EXCEPT_INEXACT 0x0020
#define _MM_EXCEPT_MASK 0x003f
#define _MM_MASK_INVALID 0x0080
#define _MM_MASK_DENORM 0x0100
#define _MM_MASK_DIV_ZERO 0x0200
#define _MM_MASK_OVERFLOW 0x0400
#define _MM_MASK_UNDERFLOW 0x0800
#define _MM_MASK_INEXACT 0x1000
#define _MM_MASK_MASK 0x1f80
#define _MM_ROUND_NEAREST 0x0000
#define _MM_ROUND_DOWN 0x2000
#define _MM_ROUND_UP 0x4000
#define _MM_ROUND_TOWARD_ZERO 0x6000
#define _MM_ROUND_MASK 0x6000
#define _MM_FLUSH_ZERO_OFF 0x0000
#define _MM_FLUSH_ZERO_ON 0x8000
#define _MM_FLUSH_ZERO_MASK 0x8000
#define _MM_GET_EXCEPTION_STATE() (_mm_getcsr() & _MM_EXCEPT_MASK)
#define _MM_SET_EXCEPTION_STATE(bits) _mm_setcsr((_mm_getcsr() & ~_MM_EXCEPT_MASK) | (bits))
#define _MM_GET_EXCEPTION_MASK() (_mm_getcsr() & _MM_MASK_MASK)
#define _MM_SET_EXCEPTION_MASK(bits) _mm_setcsr((_mm_getcsr() & ~_MM_MASK_MASK) | (bits))
#define _MM_GET_ROUNDING_MODE() (_mm_getcsr() & _MM_ROUND_MASK)
#define _MM_SET_ROUNDING_MODE(bits) _mm_setcsr((_mm_getcsr() & ~_MM_ROUND_MASK) | (bits))
#define _MM_GET_FLUSH_ZERO_MODE() (_mm_getcsr() & _MM_FLUSH_ZERO_MASK)
#define _MM_SET_FLUSH_ZERO_MODE(bits) _mm_setcsr((_mm_getcsr() & ~_MM_FLUSH_ZERO_MASK) | (bits))

#define _MM_SHUFFLE(lane3, lane2, lane1, lane0)                                                    \
    ((lane3) << 6 | (lane2) << 4 | (lane1) << 2 | (lane0))
#define _MM_TRANSPOSE4_PS(row0, row1, row2, row3)                                                  \
    do {                                                                                           \
        __m128 __low01 = _mm_unpacklo_ps(row0, row1), __high01 = _mm_unpackhi_ps(row0, row1);      \
        __m128 __low23 = _mm_unpacklo_ps(row2, row3), __high23 = _mm_unpackhi_ps(row2, row3);      \
        (row0) = _mm_movelh_ps(__low01, __low23);                                                  \
        (row1) = _mm_movehl_ps(__low23, __low01);                                                  \
        (row2) = _mm_movelh_ps(__high01, __high23);                                                \
        (row3) = _mm_movehl_ps(__high23, __high01);                                                \
    } while (0)

/* Other names. */
#define _mm_undefined_ps _mm_setzero_ps
#define _mm_set_ps1 _mm_set1_ps
#define _mm_load_ps1 _mm_load1_ps
#define _mm_store_ps1 _mm_store1_ps
#define _mm_cvtss_si64x _mm_cvtss_si64
#define _mm_cvttss_si64x _mm_cvttss_si64
#define _mm_cvtsi64x_ss _mm_cvtsi64_ss
#define _m_pmaxsw _mm_max_pi16
#define _m_pmaxub _mm_max_pu8
#define _m_pminsw _mm_min_pi16
#define _m_pminub _mm_min_pu8
#define _m_pmulhuw _mm_mulhi_pu16
#define _m_pavgb _mm_avg_pu8
#define _m_pavgw _mm_avg_pu16
#define _m_psadbw _mm_sad_pu8
#define _m_pextrw _mm_extract_pi16
#define _m_pinsrw _mm_insert_pi16
#define _m_pmovmskb _mm_movemask_pi8
#define _m_pshufw _mm_shuffle_pi16
#define _m_maskmovq _mm_maskmove_si64
#define _mm_cvt_ss2si _mm_cvtss_si32
#define _mm_cvtt_ss2si _mm_cvttss_si32
#define _mm_cvt_ps2pi _mm_cvtps_pi32
#define _mm_cvtt_ps2pi _mm_cvttps_pi32
#define _mm_cvt_si2ss _mm_cvtsi32_ss
#define _mm_cvt_pi2ps _mm_cvtpi32_ps

/* Programs count on this header to bring SSE2 too. */
#include <emmintrin.h>

#endif
