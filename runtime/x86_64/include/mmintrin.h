/* The MMX intrinsics. They work in the low halves of SSE registers, and leave the x87 alone.
   One that is a single instruction is a macro, which costs next to nothing until it is used. */
#ifndef _MMINTRIN_H_INCLUDED
#define _MMINTRIN_H_INCLUDED

typedef int __m64 __attribute__((__vector_size__(8), __may_alias__));
typedef int __m64_u __attribute__((__vector_size__(8), __may_alias__, __aligned__(1)));
typedef long long __v1di __attribute__((__vector_size__(8)));
typedef int __v2si __attribute__((__vector_size__(8)));
typedef short __v4hi __attribute__((__vector_size__(8)));
typedef char __v8qi __attribute__((__vector_size__(8)));
typedef float __v2sf __attribute__((__vector_size__(8)));
typedef long long __v2di __attribute__((__vector_size__(16)));

#define __INTRINSIC                                                                                \
    extern __inline __attribute__((__gnu_inline__, __always_inline__, __artificial__))
#define __M64_2(name) __builtin_instruction(__m64(__m64, __m64), name)
#define __M64_SHIFT(name) __builtin_instruction(__m64(__m64, int), name)
/* Two operands in one register, the upper half of a register, and a pack of one with itself. */
#define __M64_JOIN(name) __builtin_instruction(__v2di(__m64, __m64), name)
#define __M64_HIGH(whole) __builtin_instruction(__m64(__v2di, int), "pshufd", 255)(whole, 0xee)
#define __M64_PACK(name) __builtin_instruction(__m64(__v2di, __v2di), name)

#define _mm_add_pi8 __M64_2("paddb")
#define _mm_add_pi16 __M64_2("paddw")
#define _mm_add_pi32 __M64_2("paddd")
#define _mm_adds_pi8 __M64_2("paddsb")
#define _mm_adds_pi16 __M64_2("paddsw")
#define _mm_adds_pu8 __M64_2("paddusb")
#define _mm_adds_pu16 __M64_2("paddusw")
#define _mm_sub_pi8 __M64_2("psubb")
#define _mm_sub_pi16 __M64_2("psubw")
#define _mm_sub_pi32 __M64_2("psubd")
#define _mm_subs_pi8 __M64_2("psubsb")
#define _mm_subs_pi16 __M64_2("psubsw")
#define _mm_subs_pu8 __M64_2("psubusb")
#define _mm_subs_pu16 __M64_2("psubusw")
#define _mm_madd_pi16 __M64_2("pmaddwd")
#define _mm_mulhi_pi16 __M64_2("pmulhw")
#define _mm_mullo_pi16 __M64_2("pmullw")
#define _mm_cmpeq_pi8 __M64_2("pcmpeqb")
#define _mm_cmpeq_pi16 __M64_2("pcmpeqw")
#define _mm_cmpeq_pi32 __M64_2("pcmpeqd")
#define _mm_cmpgt_pi8 __M64_2("pcmpgtb")
#define _mm_cmpgt_pi16 __M64_2("pcmpgtw")
#define _mm_cmpgt_pi32 __M64_2("pcmpgtd")
#define _mm_unpacklo_pi8 __M64_2("punpcklbw")
#define _mm_unpacklo_pi16 __M64_2("punpcklwd")
#define _mm_unpacklo_pi32 __M64_2("punpckldq")
#define _mm_sll_pi16 __M64_2("psllw")
#define _mm_sll_pi32 __M64_2("pslld")
#define _mm_sra_pi16 __M64_2("psraw")
#define _mm_sra_pi32 __M64_2("psrad")
#define _mm_srl_pi16 __M64_2("psrlw")
#define _mm_srl_pi32 __M64_2("psrld")
#define _mm_and_si64 __M64_2("pand")
#define _mm_andnot_si64 __M64_2("pandn")
#define _mm_or_si64 __M64_2("por")
#define _mm_xor_si64 __M64_2("pxor")
#define _mm_add_si64 __M64_2("paddq")
#define _mm_sub_si64 __M64_2("psubq")
#define _mm_sll_si64 __M64_2("psllq")
#define _mm_srl_si64 __M64_2("psrlq")
#define _mm_slli_pi16 __M64_SHIFT("psllw")
#define _mm_slli_pi32 __M64_SHIFT("pslld")
#define _mm_slli_si64 __M64_SHIFT("psllq")
#define _mm_srai_pi16 __M64_SHIFT("psraw")
#define _mm_srai_pi32 __M64_SHIFT("psrad")
#define _mm_srli_pi16 __M64_SHIFT("psrlw")
#define _mm_srli_pi32 __M64_SHIFT("psrld")
#define _mm_srli_si64 __M64_SHIFT("psrlq")
#define _mm_empty __builtin_instruction(void(void), "emms")
#define _mm_cvtsi32_si64 __builtin_instruction(__m64(int), "movd")
#define _mm_cvtsi64_si32 __builtin_instruction(int(__m64), "movd")
#define _mm_cvtsi64_m64 __builtin_instruction(__m64(long long), "movq")
#define _mm_cvtm64_si64 __builtin_instruction(long long(__m64), "movq")

__INTRINSIC __m64 _mm_unpackhi_pi8(__m64 __a, __m64 __b) {
    return __M64_HIGH(__M64_JOIN("punpcklbw")(__a, __b));
}
__INTRINSIC __m64 _mm_unpackhi_pi16(__m64 __a, __m64 __b) {
    return __M64_HIGH(__M64_JOIN("punpcklwd")(__a, __b));
}
__INTRINSIC __m64 _mm_unpackhi_pi32(__m64 __a, __m64 __b) {
    return __M64_HIGH(__M64_JOIN("punpckldq")(__a, __b));
}
__INTRINSIC __m64 _mm_packs_pi16(__m64 __a, __m64 __b) {
    __v2di __both = __M64_JOIN("punpcklqdq")(__a, __b);
    return __M64_PACK("packsswb")(__both, __both);
}
__INTRINSIC __m64 _mm_packs_pi32(__m64 __a, __m64 __b) {
    __v2di __both = __M64_JOIN("punpcklqdq")(__a, __b);
    return __M64_PACK("packssdw")(__both, __both);
}
__INTRINSIC __m64 _mm_packs_pu16(__m64 __a, __m64 __b) {
    __v2di __both = __M64_JOIN("punpcklqdq")(__a, __b);
    return __M64_PACK("packuswb")(__both, __both);
}

__INTRINSIC __m64 _mm_setzero_si64(void) {
    return _mm_cvtsi32_si64(0);
}
__INTRINSIC __m64 _mm_set_pi32(int __e1, int __e0) {
    return (__m64){__e0, __e1};
}
__INTRINSIC __m64 _mm_setr_pi32(int __e0, int __e1) {
    return (__m64){__e0, __e1};
}
__INTRINSIC __m64 _mm_set_pi16(short __e3, short __e2, short __e1, short __e0) {
    return (__m64)(__v4hi){__e0, __e1, __e2, __e3};
}
__INTRINSIC __m64 _mm_setr_pi16(short __e0, short __e1, short __e2, short __e3) {
    return (__m64)(__v4hi){__e0, __e1, __e2, __e3};
}
__INTRINSIC __m64 _mm_set_pi8(char __e7, char __e6, char __e5, char __e4, char __e3, char __e2,
                              char __e1, char __e0) {
    return (__m64)(__v8qi){__e0, __e1, __e2, __e3, __e4, __e5, __e6, __e7};
}
__INTRINSIC __m64 _mm_setr_pi8(char __e0, char __e1, char __e2, char __e3, char __e4, char __e5,
                               char __e6, char __e7) {
    return (__m64)(__v8qi){__e0, __e1, __e2, __e3, __e4, __e5, __e6, __e7};
}
__INTRINSIC __m64 _mm_set1_pi32(int __a) {
    return _mm_set_pi32(__a, __a);
}
__INTRINSIC __m64 _mm_set1_pi16(short __a) {
    return _mm_set1_pi32((unsigned short)__a * 0x10001U);
}
__INTRINSIC __m64 _mm_set1_pi8(char __a) {
    return _mm_set1_pi32((unsigned char)__a * 0x1010101U);
}

/* Older names. */
#define _m_paddb _mm_add_pi8
#define _m_paddw _mm_add_pi16
#define _m_paddd _mm_add_pi32
#define _m_paddsb _mm_adds_pi8
#define _m_paddsw _mm_adds_pi16
#define _m_paddusb _mm_adds_pu8
#define _m_paddusw _mm_adds_pu16
#define _m_psubb _mm_sub_pi8
#define _m_psubw _mm_sub_pi16
#define _m_psubd _mm_sub_pi32
#define _m_psubsb _mm_subs_pi8
#define _m_psubsw _mm_subs_pi16
#define _m_psubusb _mm_subs_pu8
#define _m_psubusw _mm_subs_pu16
#define _m_pmaddwd _mm_madd_pi16
#define _m_pmulhw _mm_mulhi_pi16
#define _m_pmullw _mm_mullo_pi16
#define _m_pcmpeqb _mm_cmpeq_pi8
#define _m_pcmpeqw _mm_cmpeq_pi16
#define _m_pcmpeqd _mm_cmpeq_pi32
#define _m_pcmpgtb _mm_cmpgt_pi8
#define _m_pcmpgtw _mm_cmpgt_pi16
#define _m_pcmpgtd _mm_cmpgt_pi32
#define _m_punpcklbw _mm_unpacklo_pi8
#define _m_punpcklwd _mm_unpacklo_pi16
#define _m_punpckldq _mm_unpacklo_pi32
#define _m_psllw _mm_sll_pi16
#define _m_pslld _mm_sll_pi32
#define _m_psraw _mm_sra_pi16
#define _m_psrad _mm_sra_pi32
#define _m_psrlw _mm_srl_pi16
#define _m_psrld _mm_srl_pi32
#define _m_pand _mm_and_si64
#define _m_pandn _mm_andnot_si64
#define _m_por _mm_or_si64
#define _m_pxor _mm_xor_si64
#define _m_punpckhbw _mm_unpackhi_pi8
#define _m_punpckhwd _mm_unpackhi_pi16
#define _m_punpckhdq _mm_unpackhi_pi32
#define _m_packsswb _mm_packs_pi16
#define _m_packssdw _mm_packs_pi32
#define _m_packuswb _mm_packs_pu16
#define _m_psllq _mm_sll_si64
#define _m_psrlq _mm_srl_si64
#define _m_psllwi _mm_slli_pi16
#define _m_pslldi _mm_slli_pi32
#define _m_psllqi _mm_slli_si64
#define _m_psrawi _mm_srai_pi16
#define _m_psradi _mm_srai_pi32
#define _m_psrlwi _mm_srli_pi16
#define _m_psrldi _mm_srli_pi32
#define _m_psrlqi _mm_srli_si64
#define _m_empty _mm_empty
#define _m_from_int _mm_cvtsi32_si64
#define _m_to_int _mm_cvtsi64_si32
#define _m_from_int64 _mm_cvtsi64_m64
#define _m_to_int64 _mm_cvtm64_si64
#define _mm_cvtsi64x_si64 _mm_cvtsi64_m64
#define _mm_set_pi64x _mm_cvtsi64_m64
#define _mm_cvtsi64_si64x _mm_cvtm64_si64

#endif
