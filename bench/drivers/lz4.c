// Compresses text with LZ4's quick and thorough searches, and decompresses it.
#include <lz4.h>
#include <lz4hc.h>

#include "workload.h"

void run(int percent) {
    int size = percent * 30000, room = LZ4_compressBound(size);
    char *text = random_text(size), *packed = allocate(room), *unpacked = allocate(size);
    for (int round = 0; round < 20; round++) {
        int packed_size = round == 0 ? LZ4_compress_HC(text, packed, size, room, 9)
                                     : LZ4_compress_default(text, packed, size, room);
        sum_bytes(packed, packed_size);
        for (int i = 0; i < 4; i++)
            require(LZ4_decompress_safe(packed, unpacked, packed_size, size) == size);
    }
    sum_bytes(unpacked, size);
}
