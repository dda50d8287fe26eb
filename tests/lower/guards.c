// Cleanups run, innermost first, and variable-length arrays are freed, on every way out.
// RUN: %cc %s -o %t && %exec %t | FileCheck %s
#include <stdio.h>

static void say(int *number) {
    printf("%d ", *number);
    *number = 0;
}

#define GUARDED __attribute__((cleanup(say), unused)) int

static int returns(void) {
    GUARDED outer = 1;
    if (outer == 0)
        return 7;
    GUARDED inner = 2;
    if (inner == 0)
        return 8;
    return outer;
}

int main(int argc, char **argv) {
    // CHECK: 2 1 =1
    printf("=%d\n", returns());
    // CHECK-NEXT: 10 11 12 4 3 5 =5
    for (int i = 10;; i++) {
        GUARDED round = i;
        if (i == 12)
            break;
    }
    {
        GUARDED outer = 3;
        {
            GUARDED inner = 4;
            goto out;
        }
    }
out:
    printf("=%d\n", ({
               GUARDED value = 5;
               value;
           }));
    int rounds = 0;
again:;
    char large[argc << 20];
    large[0] = argv[0][0];
    if (++rounds < 1000)
        goto again;
    return large[0] == 0;
}
