// RUN: %cc %s -o %t && %t
#include <assert.h>

static int cleanups;

static void count(int *guarded) {
    cleanups += *guarded;
}

int main(void) {
    struct {
        int before : 3, field : 9;
    } s = {1, 5};
    __asm__("addl %[step], %0" : "+r"(s.field) : [step] "n"(2 * 3));
    assert(s.before == 1 && s.field == 11);

    register long fixed __asm__("r10") = 7;
    long copy;
    __asm__("movq %%r10, %0" : "=m"(copy) : "r"(fixed));
    assert(copy == 7);

    {
        __attribute__((cleanup(count), unused)) int guarded = 1;
        __asm__ goto("jmp %l[out]" :: ::out);
        return 1;
    }
out:
    assert(cleanups == 1);
}
