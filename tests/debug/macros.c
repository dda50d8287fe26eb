// Under -g3 a macro has the meaning that it has at the line where the program stands.
// RUN: %cc -g3 -DGIVEN=4 -include errno.h %s -o %t && %debug %t | FileCheck %s
// RUN: %cc -g3 -gdwarf-4 -DGIVEN=4 -include errno.h -S %s -o %t.s && gcc %t.s -o %t
// RUN: %debug %t | FileCheck %s
#include <limits.h>

#define STEP 1
#define SCALE(x, by) ((x) /* a comment */ * (by))

int main(void) {
    int value = STEP;
#undef STEP
#define STEP 2
    return value + STEP - 3;
}

// gdb: break main
// gdb: run
// gdb: printf "%d %d %d %d %d\n", STEP, SCALE(2, 3), GIVEN, INT_MAX, EINVAL
// CHECK: 1 6 4 2147483647 22
// gdb: next
// gdb: info macro STEP
// CHECK: Defined at {{.*}}macros.c:13
// CHECK-NEXT: #define STEP 2
// gdb: info macro INT_MAX
// CHECK: limits.h:
// CHECK: included at {{.*}}macros.c:5
