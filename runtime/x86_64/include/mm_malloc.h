/* Aligned allocation, for the SSE intrinsics. */
#ifndef _MM_MALLOC_H_INCLUDED
#define _MM_MALLOC_H_INCLUDED

#include <stdlib.h>

/* <stdlib.h> hides posix_memalign from a strictly conforming program. */
extern int __mm_memalign(void **, size_t, size_t) __asm__("posix_memalign");

static __inline void *_mm_malloc(size_t __size, size_t __alignment) {
    void *__block;
    if (__alignment == 1 || __alignment == 2 || __alignment == 4)
        __alignment = sizeof __block;
    return __mm_memalign(&__block, __alignment, __size) == 0 ? __block : NULL;
}

static __inline void _mm_free(void *__block) {
    free(__block);
}

#endif
