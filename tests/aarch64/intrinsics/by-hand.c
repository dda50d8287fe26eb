// The intrinsics that the comparison with gcc cannot list, or that gcc 12 lacks.
// RUN: %a64cc -march=armv8-a+crypto %s -o %t && %a64run %t
// RUN: %a64cc -march=armv8-a+crypto -O2 %s -o %t && %a64run %t
#ifdef __aarch64__
#include <arm_acle.h>
#include <arm_neon.h>
#include <assert.h>

static volatile uint32_t word = 0x12345678;
static volatile uint64_t three = 3;

static inline __attribute__((always_inline)) uint32x4_t shifted(uint32x4_t lanes, int count) {
    return vshrq_n_u32(lanes, count);
}

int main(void) {
    assert(__clz(word) == 3 && __clzll(word) == 35 && __clz(word - word) == 32);
    assert(__cls(~word) == 2 && __clsll(three) == 61);
    assert(__rbit(word) == 0x1e6a2c48 && __rbitll(three) == 3ULL << 62);
    assert(__rev(word) == 0x78563412 && __revll(three) == 3ULL << 56);
    assert(__rev16(word) == 0x34127856 && __revsh(0x80) == INT16_MIN);
    assert(__ror(word, 36) == 0x81234567 && __rorll(three, 1) == (1ULL << 63 | 1));
    __dmb(15);
    __yield();

    assert(vmull_p64(three << 62, three) == (poly128_t)5 << 62);
    poly64x2_t pair = vcombine_p64(vcreate_p64(0), vcreate_p64(three));
    assert(vgetq_lane_u64(vreinterpretq_u64_p128(vmull_high_p64(pair, pair)), 0) == 5);

    // An argument may have commas in it, and an immediate may be known only once it is inlined.
    uint32x4_t sum = vaddq_u32(vdupq_n_u32(word), (uint32x4_t){0, 1, 2, 8});
    assert(shifted(sum, 4)[3] == 0x1234568 && shifted(sum, 32)[0] == 0);
}
#endif
