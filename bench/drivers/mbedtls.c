// Hashes a buffer with Mbed TLS's portable MD5, SHA-1, SHA-256 and SHA-512.
#include <mbedtls/md5.h>
#include <mbedtls/sha1.h>
#include <mbedtls/sha256.h>
#include <mbedtls/sha512.h>

#include "workload.h"

enum { SIZE = 1 << 16 };

void run(int percent) {
    unsigned char *data = (unsigned char *)random_text(SIZE);
    for (int i = 0; i < percent * 8; i++) {
        // Each digest goes into the next one's input.
        mbedtls_md5_ret(data, SIZE, data);
        mbedtls_sha1_ret(data, SIZE, data);
        mbedtls_sha256_ret(data, SIZE, data, false);
        mbedtls_sha512_ret(data, SIZE, data, false);
        sum_bytes(data, 64);
    }
}
