// Compresses text with Zstandard at levels that use different searches, and decompresses it.
#include <zstd.h>

#include "workload.h"

void run(int percent) {
    static const struct {
        int level;
        int share; // of the text
        int rounds;
    } jobs[] = {{1, 1, 4}, {3, 1, 3}, {7, 1, 1}, {17, 8, 1}};
    size_t whole = percent * 30000, room = ZSTD_compressBound(whole);
    char *text = random_text(whole), *packed = allocate(room), *unpacked = allocate(whole);
    for (size_t i = 0; i < sizeof jobs / sizeof *jobs; i++) {
        size_t size = whole / jobs[i].share;
        for (int round = 0; round < jobs[i].rounds; round++) {
            size_t packed_size = ZSTD_compress(packed, room, text, size, jobs[i].level);
            sum_bytes(packed, packed_size);
            for (int again = 0; again < 3; again++)
                require(ZSTD_decompress(unpacked, size, packed, packed_size) == size);
        }
        sum_bytes(unpacked, size);
    }
}
