// Compresses text with bzip2, and decompresses it twice.
#include <bzlib.h>

#include "workload.h"

void run(int percent) {
    unsigned size = percent * 30000, packed_size = size;
    char *text = random_text(size), *packed = allocate(size), *unpacked = allocate(size);
    require(BZ2_bzBuffToBuffCompress(packed, &packed_size, text, size, 5, 0, 0) == BZ_OK);
    sum_bytes(packed, packed_size);
    for (int i = 0; i < 2; i++)
        require(BZ2_bzBuffToBuffDecompress(unpacked, &size, packed, packed_size, 0, 0) == BZ_OK);
    sum_bytes(unpacked, size);
}
