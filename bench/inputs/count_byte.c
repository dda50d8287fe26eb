// Counts a byte's occurrences, 32 at a time. Nearly all of its compile is the header.
#include <immintrin.h>

size_t count_byte(const char *text, size_t length, char wanted) {
    __m256i copies = _mm256_set1_epi8(wanted);
    size_t count = 0, done = 0;
    for (; length - done >= sizeof copies; done += sizeof copies) {
        __m256i block = _mm256_loadu_si256((const __m256i *)(text + done));
        count += __builtin_popcount(_mm256_movemask_epi8(_mm256_cmpeq_epi8(block, copies)));
    }
    for (; done < length; done++)
        count += text[done] == wanted;
    return count;
}
