/* Atomics (C17 7.17), on the __atomic builtins. */
#ifndef _STDATOMIC_H
#define _STDATOMIC_H

typedef enum {
    memory_order_relaxed = __ATOMIC_RELAXED,
    memory_order_consume = __ATOMIC_CONSUME,
    memory_order_acquire = __ATOMIC_ACQUIRE,
    memory_order_release = __ATOMIC_RELEASE,
    memory_order_acq_rel = __ATOMIC_ACQ_REL,
    memory_order_seq_cst = __ATOMIC_SEQ_CST
} memory_order;

typedef _Atomic _Bool atomic_bool;
typedef _Atomic char atomic_char;
typedef _Atomic signed char atomic_schar;
typedef _Atomic unsigned char atomic_uchar;
typedef _Atomic short atomic_short;
typedef _Atomic unsigned short atomic_ushort;
typedef _Atomic int atomic_int;
typedef _Atomic unsigned atomic_uint;
typedef _Atomic long atomic_long;
typedef _Atomic unsigned long atomic_ulong;
typedef _Atomic long long atomic_llong;
typedef _Atomic unsigned long long atomic_ullong;
typedef _Atomic __CHAR16_TYPE__ atomic_char16_t;
typedef _Atomic __CHAR32_TYPE__ atomic_char32_t;
typedef _Atomic __WCHAR_TYPE__ atomic_wchar_t;
typedef _Atomic __SIZE_TYPE__ atomic_size_t;
typedef _Atomic __PTRDIFF_TYPE__ atomic_ptrdiff_t;
typedef _Atomic __INT_LEAST8_TYPE__ atomic_int_least8_t;
typedef _Atomic __UINT_LEAST8_TYPE__ atomic_uint_least8_t;
typedef _Atomic __INT_LEAST16_TYPE__ atomic_int_least16_t;
typedef _Atomic __UINT_LEAST16_TYPE__ atomic_uint_least16_t;
typedef _Atomic __INT_LEAST32_TYPE__ atomic_int_least32_t;
typedef _Atomic __UINT_LEAST32_TYPE__ atomic_uint_least32_t;
typedef _Atomic __INT_LEAST64_TYPE__ atomic_int_least64_t;
typedef _Atomic __UINT_LEAST64_TYPE__ atomic_uint_least64_t;
typedef _Atomic __INT_FAST8_TYPE__ atomic_int_fast8_t;
typedef _Atomic __UINT_FAST8_TYPE__ atomic_uint_fast8_t;
#if __has_include(<bits/alltypes.h>) /* musl, whose fast types are narrower than glibc's */
typedef _Atomic __INT32_TYPE__ atomic_int_fast16_t, atomic_int_fast32_t;
typedef _Atomic __UINT32_TYPE__ atomic_uint_fast16_t, atomic_uint_fast32_t;
#else
typedef _Atomic __INT_FAST16_TYPE__ atomic_int_fast16_t;
typedef _Atomic __UINT_FAST16_TYPE__ atomic_uint_fast16_t;
typedef _Atomic __INT_FAST32_TYPE__ atomic_int_fast32_t;
typedef _Atomic __UINT_FAST32_TYPE__ atomic_uint_fast32_t;
#endif
typedef _Atomic __INT_FAST64_TYPE__ atomic_int_fast64_t;
typedef _Atomic __UINT_FAST64_TYPE__ atomic_uint_fast64_t;
typedef _Atomic __INTPTR_TYPE__ atomic_intptr_t;
typedef _Atomic __UINTPTR_TYPE__ atomic_uintptr_t;
typedef _Atomic __INTMAX_TYPE__ atomic_intmax_t;
typedef _Atomic __UINTMAX_TYPE__ atomic_uintmax_t;

#if defined __STDC_VERSION__ && __STDC_VERSION__ > 201710L
#define __STDC_VERSION_STDATOMIC_H__ 202311L
typedef _Atomic unsigned char atomic_char8_t;
#define ATOMIC_CHAR8_T_LOCK_FREE 2
#endif

#define ATOMIC_BOOL_LOCK_FREE 2
#define ATOMIC_CHAR_LOCK_FREE 2
#define ATOMIC_CHAR16_T_LOCK_FREE 2
#define ATOMIC_CHAR32_T_LOCK_FREE 2
#define ATOMIC_WCHAR_T_LOCK_FREE 2
#define ATOMIC_SHORT_LOCK_FREE 2
#define ATOMIC_INT_LOCK_FREE 2
#define ATOMIC_LONG_LOCK_FREE 2
#define ATOMIC_LLONG_LOCK_FREE 2
#define ATOMIC_POINTER_LOCK_FREE 2

#define ATOMIC_VAR_INIT(value) (value)
#define atomic_init(object, value) atomic_store_explicit(object, value, __ATOMIC_RELAXED)
#define kill_dependency(value) ((void)0, (value))
#define atomic_is_lock_free(object) __atomic_always_lock_free(sizeof *(object), 0)

void atomic_thread_fence(memory_order);
void atomic_signal_fence(memory_order);
#define atomic_thread_fence(order) __atomic_thread_fence(order)
#define atomic_signal_fence(order) __atomic_signal_fence(order)

/* The comma drops the qualifiers. */
#define __kiln_plain(object) __typeof__((void)0, *(object))
/* The builtins add bytes to a pointer, where the standard adds elements. */
#define __kiln_scaled(object, operand) ((operand) * (__PTRDIFF_TYPE__)((__kiln_plain(object))0 + 1))

#define atomic_store_explicit(object, value, order)                                                \
    __extension__({                                                                                \
        __kiln_plain(object) __kiln_stored = (value);                                              \
        __atomic_store(object, &__kiln_stored, order);                                             \
    })
#define atomic_load_explicit(object, order)                                                        \
    __extension__({                                                                                \
        __kiln_plain(object) __kiln_loaded;                                                        \
        __atomic_load(object, &__kiln_loaded, order);                                              \
        __kiln_loaded;                                                                             \
    })
#define atomic_exchange_explicit(object, value, order)                                             \
    __extension__({                                                                                \
        __kiln_plain(object) __kiln_stored = (value), __kiln_loaded;                               \
        __atomic_exchange(object, &__kiln_stored, &__kiln_loaded, order);                          \
        __kiln_loaded;                                                                             \
    })
#define __kiln_compare_exchange(object, expected, value, weak, success, failure)                   \
    __extension__({                                                                                \
        __kiln_plain(object) __kiln_stored = (value);                                              \
        __atomic_compare_exchange(object, expected, &__kiln_stored, weak, success, failure);       \
    })
#define atomic_compare_exchange_strong_explicit(object, expected, value, success, failure)         \
    __kiln_compare_exchange(object, expected, value, 0, success, failure)
#define atomic_compare_exchange_weak_explicit(object, expected, value, success, failure)           \
    __kiln_compare_exchange(object, expected, value, 1, success, failure)
#define atomic_fetch_add_explicit(object, operand, order)                                          \
    __atomic_fetch_add(object, __kiln_scaled(object, operand), order)
#define atomic_fetch_sub_explicit(object, operand, order)                                          \
    __atomic_fetch_sub(object, __kiln_scaled(object, operand), order)
#define atomic_fetch_or_explicit(object, operand, order) __atomic_fetch_or(object, operand, order)
#define atomic_fetch_xor_explicit(object, operand, order) __atomic_fetch_xor(object, operand, order)
#define atomic_fetch_and_explicit(object, operand, order) __atomic_fetch_and(object, operand, order)

#define atomic_load(object) atomic_load_explicit(object, __ATOMIC_SEQ_CST)
#define atomic_store(object, value) atomic_store_explicit(object, value, __ATOMIC_SEQ_CST)
#define atomic_exchange(object, value) atomic_exchange_explicit(object, value, __ATOMIC_SEQ_CST)
#define atomic_fetch_add(object, value) atomic_fetch_add_explicit(object, value, __ATOMIC_SEQ_CST)
#define atomic_fetch_sub(object, value) atomic_fetch_sub_explicit(object, value, __ATOMIC_SEQ_CST)
#define atomic_fetch_or(object, value) atomic_fetch_or_explicit(object, value, __ATOMIC_SEQ_CST)
#define atomic_fetch_xor(object, value) atomic_fetch_xor_explicit(object, value, __ATOMIC_SEQ_CST)
#define atomic_fetch_and(object, value) atomic_fetch_and_explicit(object, value, __ATOMIC_SEQ_CST)
#define atomic_compare_exchange_strong(object, expected, value)                                    \
    atomic_compare_exchange_strong_explicit(object, expected, value, __ATOMIC_SEQ_CST,             \
                                            __ATOMIC_SEQ_CST)
#define atomic_compare_exchange_weak(object, expected, value)                                      \
    atomic_compare_exchange_weak_explicit(object, expected, value, __ATOMIC_SEQ_CST,               \
                                          __ATOMIC_SEQ_CST)

typedef struct {
    _Bool __is_set;
} atomic_flag;
#define ATOMIC_FLAG_INIT                                                                           \
    { 0 }

_Bool atomic_flag_test_and_set_explicit(volatile atomic_flag *, memory_order);
_Bool atomic_flag_test_and_set(volatile atomic_flag *);
void atomic_flag_clear_explicit(volatile atomic_flag *, memory_order);
void atomic_flag_clear(volatile atomic_flag *);
#define atomic_flag_test_and_set_explicit(flag, order)                                             \
    __atomic_test_and_set(&(flag)->__is_set, order)
#define atomic_flag_test_and_set(flag) atomic_flag_test_and_set_explicit(flag, __ATOMIC_SEQ_CST)
#define atomic_flag_clear_explicit(flag, order) __atomic_clear(&(flag)->__is_set, order)
#define atomic_flag_clear(flag) atomic_flag_clear_explicit(flag, __ATOMIC_SEQ_CST)
#endif
