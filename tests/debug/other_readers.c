// valgrind and addr2line find the lines, even under -g1.
// RUN: %cc -g %s -o %t && valgrind -q %t 2>&1 | FileCheck %s
// RUN: %cc -g1 %s -o %t && valgrind -q %t 2>&1 | FileCheck %s
// RUN: addr2line -f -e %t $(nm %t | sed -n 's/ t peek//p') | FileCheck %s --check-prefix=ENTRY
#include <stdlib.h>

// ENTRY: peek
// ENTRY-NEXT: {{^/.*}}/debug/other_readers.c:[[@LINE+1]]
static int peek(const volatile int *numbers, int index) {
    // CHECK: Invalid read of size 4
    // CHECK-NEXT: peek (other_readers.c:[[@LINE+1]])
    return numbers[index];
}

int main(void) {
    int *numbers = calloc(1, sizeof *numbers);
    // CHECK-NEXT: main (other_readers.c:[[@LINE+3]])
    // CHECK: calloc
    // CHECK-NEXT: main (other_readers.c:[[@LINE-3]])
    peek(numbers, 1);
    free(numbers);
    return 0;
}
