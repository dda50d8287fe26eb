// A bit-field of any packing keeps its value and touches only its own bytes: here the structure
// ends where its page does.
// RUN: %cc %s -o %t && %exec %t
#include <assert.h>
#include <sys/mman.h>

struct __attribute__((packed)) packed {
    unsigned low : 3;
    long long spread : 63;
    unsigned __int128 wide : 100;
    int last : 17;
};

int main(void) {
    char *pages = mmap(0, 8192, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(pages + 4096, 4096, PROT_NONE);
    struct packed *p = (struct packed *)(pages + 4096) - 1;
    p->low = 5;
    p->spread = -0x123456789abcdef;
    p->wide = ((unsigned __int128)1 << 100) - 1;
    int too_large = 0x1ffff;
    int stored = p->last = too_large;
    assert(stored == -1);
    p->wide += 2;
    p->last--;
    assert(p->low == 5 && p->spread == -0x123456789abcdef && p->wide == 1 && p->last == -2);

    struct {
        unsigned long long odd : 40;
    } s = {0xffffffffff};
    assert(s.odd + 1 == 0 && s.odd << 4 == 0xfffffffff0);
}
