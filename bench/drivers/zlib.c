// Deflates text at a quick and at the default level, and inflates it several times.
#include <zlib.h>

#include "workload.h"

void run(int percent) {
    size_t size = percent * 35000;
    Bytef *text = (Bytef *)random_text(size);
    Bytef *packed = allocate(compressBound(size));
    for (int level = 1; level <= 6; level += 5) {
        uLongf packed_size = compressBound(size);
        require(compress2(packed, &packed_size, text, size, level) == Z_OK);
        sum_bytes(packed, packed_size);
        for (int i = 0; i < 4; i++) {
            uLongf unpacked_size = size;
            require(uncompress(text, &unpacked_size, packed, packed_size) == Z_OK);
            sum_number(crc32(0, text, unpacked_size));
        }
    }
}
