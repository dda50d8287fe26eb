/* The intrinsics that work on general registers and on the state of the processor. */
#ifndef _X86GPRINTRIN_H_INCLUDED
#define _X86GPRINTRIN_H_INCLUDED

#include <mmintrin.h>
#include <popcntintrin.h>

/* BMI. */
#define __andn_u32 __builtin_instruction(unsigned(unsigned, unsigned), "andn", "bmi")
#define __bextr_u32 __builtin_instruction(unsigned(unsigned, unsigned), "bextr", "bmi")
#define __blsi_u32 __builtin_instruction(unsigned(unsigned), "blsi", "bmi")
#define __blsmsk_u32 __builtin_instruction(unsigned(unsigned), "blsmsk", "bmi")
#define __blsr_u32 __builtin_instruction(unsigned(unsigned), "blsr", "bmi")
#define __tzcnt_u32 __builtin_instruction(unsigned(unsigned), "tzcnt", "bmi")
#define _andn_u32 __andn_u32
#define _blsi_u32 __blsi_u32
#define _blsmsk_u32 __blsmsk_u32
#define _blsr_u32 __blsr_u32
#define _tzcnt_u32 __tzcnt_u32
#define __andn_u64                                                                                 \
    __builtin_instruction(unsigned long long(unsigned long long, unsigned long long), "andn", "bmi")
#define __bextr_u64                                                                                \
    __builtin_instruction(unsigned long long(unsigned long long, unsigned long long), "bextr",     \
                          "bmi")
#define __blsi_u64 __builtin_instruction(unsigned long long(unsigned long long), "blsi", "bmi")
#define __blsmsk_u64 __builtin_instruction(unsigned long long(unsigned long long), "blsmsk", "bmi")
#define __blsr_u64 __builtin_instruction(unsigned long long(unsigned long long), "blsr", "bmi")
#define __tzcnt_u64 __builtin_instruction(unsigned long long(unsigned long long), "tzcnt", "bmi")
#define _andn_u64 __andn_u64
#define _blsi_u64 __blsi_u64
#define _blsmsk_u64 __blsmsk_u64
#define _blsr_u64 __blsr_u64
#define _tzcnt_u64 __tzcnt_u64
#define __tzcnt_u16 __builtin_instruction(unsigned short(unsigned short), "tzcnt", "bmi")
#define _tzcnt_u16 __tzcnt_u16
__INTRINSIC unsigned _bextr_u32(unsigned __a, unsigned __start, unsigned __length) {
    return __bextr_u32(__a, (__start & 0xff) | (__length & 0xff) << 8);
}
__INTRINSIC unsigned long long _bextr_u64(unsigned long long __a, unsigned __start,
                                          unsigned __length) {
    return __bextr_u64(__a, (__start & 0xff) | (__length & 0xff) << 8);
}

/* BMI2. */
#define _bzhi_u32 __builtin_instruction(unsigned(unsigned, unsigned), "bzhi", "bmi2")
#define _pdep_u32 __builtin_instruction(unsigned(unsigned, unsigned), "pdep", "bmi2")
#define _pext_u32 __builtin_instruction(unsigned(unsigned, unsigned), "pext", "bmi2")
#define _bzhi_u64                                                                                  \
    __builtin_instruction(unsigned long long(unsigned long long, unsigned long long), "bzhi",      \
                          "bmi2")
#define _pdep_u64                                                                                  \
    __builtin_instruction(unsigned long long(unsigned long long, unsigned long long), "pdep",      \
                          "bmi2")
#define _pext_u64                                                                                  \
    __builtin_instruction(unsigned long long(unsigned long long, unsigned long long), "pext",      \
                          "bmi2")
__INTRINSIC unsigned long long _mulx_u64(unsigned long long __a, unsigned long long __b,
                                         unsigned long long *__high) {
    __uint128_t __whole = (__uint128_t)__a * __b;
    *__high = (unsigned long long)(__whole >> 64);
    return (unsigned long long)__whole;
}

/* LZCNT. */
#define __lzcnt16 __builtin_instruction(unsigned short(unsigned short), "lzcnt", "lzcnt")
#define __lzcnt32 __builtin_instruction(unsigned(unsigned), "lzcnt", "lzcnt")
#define __lzcnt64 __builtin_instruction(unsigned long long(unsigned long long), "lzcnt", "lzcnt")
#define _lzcnt_u32 __lzcnt32
#define _lzcnt_u64 __lzcnt64

/* Sums with a carry, which need no feature, and ADX. */
#define __WITH_CARRY(__name, __type, __overflows, __instruction)                                   \
    __INTRINSIC unsigned char __name(unsigned char __carry, __type __a, __type __b,                \
                                     __type *__result) {                                           \
        unsigned char __out;                                                                       \
        if (__builtin_constant_p(__carry) && __carry == 0)                                         \
            return __overflows(__a, __b, __result);                                                \
        __asm__("add $255, %2\n\t" __instruction " %3, %0"                                         \
                : "+r"(__a), "=@ccc"(__out), "+&q"(__carry)                                        \
                : "r"(__b));                                                                       \
        *__result = __a;                                                                           \
        return __out;                                                                              \
    }
__WITH_CARRY(_addcarry_u32, unsigned, __builtin_add_overflow, "adc")
__WITH_CARRY(_addcarry_u64, unsigned long long, __builtin_add_overflow, "adc")
__WITH_CARRY(_subborrow_u32, unsigned, __builtin_sub_overflow, "sbb")
__WITH_CARRY(_subborrow_u64, unsigned long long, __builtin_sub_overflow, "sbb")
#undef __WITH_CARRY
#define _addcarryx_u32 _addcarry_u32
#define _addcarryx_u64 _addcarry_u64

/* Bits and bytes. */
#define __bsfd __builtin_instruction(int(int), "bsf")
#define __bsrd __builtin_instruction(int(int), "bsr")
__INTRINSIC int __bsfq(long long __a) {
    return __builtin_ctzll(__a);
}
__INTRINSIC int __bsrq(long long __a) {
    return __builtin_clzll(__a) ^ 63;
}
__INTRINSIC int __bswapd(int __a) {
    return (int)__builtin_bswap32(__a);
}
__INTRINSIC long long __bswapq(long long __a) {
    return (long long)__builtin_bswap64(__a);
}
__INTRINSIC int __popcntd(unsigned __a) {
    return __builtin_popcount(__a);
}
__INTRINSIC long long __popcntq(unsigned long long __a) {
    return __builtin_popcountll(__a);
}
__INTRINSIC unsigned char __rolb(unsigned char __a, int __count) {
    return (unsigned char)(__a << (__count & 7) | __a >> (-(unsigned)__count & 7));
}
__INTRINSIC unsigned char __rorb(unsigned char __a, int __count) {
    return (unsigned char)(__a >> (__count & 7) | __a << (-(unsigned)__count & 7));
}
__INTRINSIC unsigned short __rolw(unsigned short __a, int __count) {
    return (unsigned short)(__a << (__count & 15) | __a >> (-(unsigned)__count & 15));
}
__INTRINSIC unsigned short __rorw(unsigned short __a, int __count) {
    return (unsigned short)(__a >> (__count & 15) | __a << (-(unsigned)__count & 15));
}
__INTRINSIC unsigned __rold(unsigned __a, int __count) {
    return (unsigned)(__a << (__count & 31) | __a >> (-(unsigned)__count & 31));
}
__INTRINSIC unsigned __rord(unsigned __a, int __count) {
    return (unsigned)(__a >> (__count & 31) | __a << (-(unsigned)__count & 31));
}
__INTRINSIC unsigned long long __rolq(unsigned long long __a, int __count) {
    return (unsigned long long)(__a << (__count & 63) | __a >> (-(unsigned)__count & 63));
}
__INTRINSIC unsigned long long __rorq(unsigned long long __a, int __count) {
    return (unsigned long long)(__a >> (__count & 63) | __a << (-(unsigned)__count & 63));
}
#define __crc32b __builtin_instruction(unsigned(unsigned, unsigned char), "crc32b", "crc32")
#define __crc32w __builtin_instruction(unsigned(unsigned, unsigned short), "crc32", "crc32")
#define __crc32d __builtin_instruction(unsigned(unsigned, unsigned), "crc32", "crc32")
#define __crc32q                                                                                   \
    __builtin_instruction(unsigned long long(unsigned long long, unsigned long long), "crc32",     \
                          "crc32")
#define _bit_scan_forward __bsfd
#define _bit_scan_reverse __bsrd
#define _bswap __bswapd
#define _bswap64 __bswapq
#define _popcnt32 __popcntd
#define _popcnt64 __popcntq
#define _rotwl(a, count) __rolw(a, count)
#define _rotwr(a, count) __rorw(a, count)
#define _rotl(a, count) __rold(a, count)
#define _rotr(a, count) __rord(a, count)
#define _lrotl(a, count) __rolq(a, count)
#define _lrotr(a, count) __rorq(a, count)

/* Memory. */
#define __pause __builtin_instruction(void(void), "pause")
#define _m_prefetchw __builtin_instruction(void(const void *), "prefetchw")
#define _fxsave __builtin_instruction(void(void *), "fxsave")
#define _fxsave64 __builtin_instruction(void(void *), "fxsave64")
#define _fxrstor __builtin_instruction(void(void *), "fxrstor")
#define _fxrstor64 __builtin_instruction(void(void *), "fxrstor64")

/* The rest have two results, or an effect beside their result, and so are inline assembly. */
#define __NEEDING(feature) __INTRINSIC __attribute__((__target__(feature)))
#define __RANDOM_STEP(name, feature, mnemonic, type)                                               \
    __NEEDING(feature) int name(type *__result) {                                                  \
        int __is_ready;                                                                            \
        __asm__ __volatile__(mnemonic " %0" : "=r"(*__result), "=@ccc"(__is_ready));               \
        return __is_ready;                                                                         \
    }
#define __ON_STATE(name, feature, mnemonic)                                                        \
    __NEEDING(feature) void name(void *__area, long long __parts) {                                \
        __asm__ __volatile__(mnemonic " (%0)"                                                      \
                             :                                                                     \
                             : "r"(__area), "a"(__parts), "d"(__parts >> 32)                       \
                             : "memory");                                                          \
    }
__RANDOM_STEP(_rdrand16_step, "rdrnd", "rdrand", unsigned short)
__RANDOM_STEP(_rdrand32_step, "rdrnd", "rdrand", unsigned)
__RANDOM_STEP(_rdrand64_step, "rdrnd", "rdrand", unsigned long long)
__RANDOM_STEP(_rdseed16_step, "rdseed", "rdseed", unsigned short)
__RANDOM_STEP(_rdseed32_step, "rdseed", "rdseed", unsigned)
__RANDOM_STEP(_rdseed64_step, "rdseed", "rdseed", unsigned long long)
__ON_STATE(_xsave, "xsave", "xsave")
__ON_STATE(_xsave64, "xsave", "xsave64")
__ON_STATE(_xrstor, "xsave", "xrstor")
__ON_STATE(_xrstor64, "xsave", "xrstor64")
__ON_STATE(_xsaveopt, "xsaveopt", "xsaveopt")
__ON_STATE(_xsaveopt64, "xsaveopt", "xsaveopt64")
__ON_STATE(_xsavec, "xsavec", "xsavec")
__ON_STATE(_xsavec64, "xsavec", "xsavec64")

#define _XCR_XFEATURE_ENABLED_MASK 0
__NEEDING("xsave") long long _xgetbv(unsigned __which) {
    unsigned __low, __high;
    __asm__ __volatile__("xgetbv" : "=a"(__low), "=d"(__high) : "c"(__which));
    return (long long)((unsigned long long)__high << 32 | __low);
}
__NEEDING("xsave") void _xsetbv(unsigned __which, long long __bits) {
    __asm__ __volatile__("xsetbv" : : "c"(__which), "a"(__bits), "d"(__bits >> 32));
}
__INTRINSIC unsigned long long __rdtsc(void) {
    return __builtin_ia32_rdtsc();
}
__INTRINSIC unsigned long long __rdtscp(unsigned *__processor) {
    unsigned __low, __high;
    __asm__ __volatile__("rdtscp" : "=a"(__low), "=d"(__high), "=c"(*__processor));
    return (unsigned long long)__high << 32 | __low;
}
__INTRINSIC unsigned long long __rdpmc(int __which) {
    unsigned __low, __high;
    __asm__ __volatile__("rdpmc" : "=a"(__low), "=d"(__high) : "c"(__which));
    return (unsigned long long)__high << 32 | __low;
}
__INTRINSIC unsigned long long __readeflags(void) {
    unsigned long long __flags;
    __asm__ __volatile__("pushfq; popq %0" : "=r"(__flags));
    return __flags;
}
__INTRINSIC void __writeeflags(unsigned long long __flags) {
    __asm__ __volatile__("pushq %0; popfq" : : "r"(__flags) : "cc");
}
#define _rdtsc() __rdtsc()
#define _rdtscp(processor) __rdtscp(processor)
#define _rdpmc(which) __rdpmc(which)

#endif
