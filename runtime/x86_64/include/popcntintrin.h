/* The POPCNT intrinsics. */
#ifndef _POPCNTINTRIN_H_INCLUDED
#define _POPCNTINTRIN_H_INCLUDED

#define _mm_popcnt_u32 __builtin_instruction(int(unsigned), "popcnt", "popcnt")
#define _mm_popcnt_u64 __builtin_instruction(long long(unsigned long long), "popcnt", "popcnt")

#endif
