/* Arm's intrinsics for general registers: bit operations, checksums, barriers and hints. */
#ifndef _GCC_ARM_ACLE_H
#define _GCC_ARM_ACLE_H

#include <stdint.h>

#define __INTRINSIC                                                                                \
    extern __inline __attribute__((__gnu_inline__, __always_inline__, __artificial__))
#define __CRC(type, text) __builtin_instruction(uint32_t(uint32_t, type), text, "crc")

#define __crc32b __CRC(uint8_t, "crc32b w%0, w%1, w%2")
#define __crc32h __CRC(uint16_t, "crc32h w%0, w%1, w%2")
#define __crc32w __CRC(uint32_t, "crc32w w%0, w%1, w%2")
#define __crc32d __CRC(uint64_t, "crc32x w%0, w%1, x%2")
#define __crc32cb __CRC(uint8_t, "crc32cb w%0, w%1, w%2")
#define __crc32ch __CRC(uint16_t, "crc32ch w%0, w%1, w%2")
#define __crc32cw __CRC(uint32_t, "crc32cw w%0, w%1, w%2")
#define __crc32cd __CRC(uint64_t, "crc32cx w%0, w%1, x%2")

#define __clz __builtin_instruction(unsigned(uint32_t), "clz w%0, w%1")
#define __clzl __builtin_instruction(unsigned(unsigned long), "clz x%0, x%1")
#define __clzll __builtin_instruction(unsigned(uint64_t), "clz x%0, x%1")
#define __cls __builtin_instruction(unsigned(uint32_t), "cls w%0, w%1")
#define __clsl __builtin_instruction(unsigned(unsigned long), "cls x%0, x%1")
#define __clsll __builtin_instruction(unsigned(uint64_t), "cls x%0, x%1")
#define __rbit __builtin_instruction(uint32_t(uint32_t), "rbit w%0, w%1")
#define __rbitl __builtin_instruction(unsigned long(unsigned long), "rbit x%0, x%1")
#define __rbitll __builtin_instruction(uint64_t(uint64_t), "rbit x%0, x%1")
#define __rev16 __builtin_instruction(uint32_t(uint32_t), "rev16 w%0, w%1")
#define __rev16l __builtin_instruction(unsigned long(unsigned long), "rev16 x%0, x%1")
#define __rev16ll __builtin_instruction(uint64_t(uint64_t), "rev16 x%0, x%1")
#define __revsh __builtin_instruction(int16_t(int16_t), "rev16 w%0, w%1")
#define __rev __builtin_instruction(uint32_t(uint32_t), "rev w%0, w%1")
#define __revl __builtin_instruction(unsigned long(unsigned long), "rev x%0, x%1")
#define __revll __builtin_instruction(uint64_t(uint64_t), "rev x%0, x%1")

__INTRINSIC uint32_t __ror(uint32_t __a, uint32_t __b) {
    return __a >> (__b & 31) | __a << (-__b & 31);
}
__INTRINSIC uint64_t __rorll(uint64_t __a, uint32_t __b) {
    return __a >> (__b & 63) | __a << (-__b & 63);
}
#define __rorl __rorll

#define __dmb __builtin_instruction(void(unsigned), "dmb #%i", 0 ... 15)
#define __dsb __builtin_instruction(void(unsigned), "dsb #%i", 0 ... 15)
#define __isb __builtin_instruction(void(unsigned), "isb #%i", 0 ... 15)
#define __nop __builtin_instruction(void(void), "nop")
#define __yield __builtin_instruction(void(void), "yield")
#define __wfe __builtin_instruction(void(void), "wfe")
#define __wfi __builtin_instruction(void(void), "wfi")
#define __sev __builtin_instruction(void(void), "sev")
#define __sevl __builtin_instruction(void(void), "sevl")

#endif
