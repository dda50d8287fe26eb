// Breakpoints stop after the prologue, and steps follow loops and statements of several lines.
// RUN: %cc -g %s -o %t && %debug %t | FileCheck %s
// RUN: %cc -g -S %s -o %t.s && %cc %t.s -o %t && %debug %t | FileCheck %s
// RUN: gcc %t.s -o %t && %debug %t | FileCheck %s
// RUN: %cc -gdwarf-4 -ffunction-sections %s -o %t && %debug %t | FileCheck %s

#define BUMP_TWICE(x) ((x)++, (x)++)

static int twice(int number) {
    int result = 2 * number;
    return result;
}

int main(void) {
    int sum = 0;
    for (int i = 0; i < 2; i++)
        sum += twice(i + 1);
    do
        BUMP_TWICE(sum);
    while (sum < 9);
    if (sum > 0 && // first half
        twice(sum) == 0)
        sum = 1;
    else
        sum = 0;
    return sum;
}

// gdb: break main
// gdb: run
// CHECK: Breakpoint 1, main () at {{.*}}stepping.c:15
// CHECK-NEXT: int sum = 0;
// gdb: next
// gdb: next
// CHECK-NEXT: for (int i = 0;
// CHECK-NEXT: sum += twice
// gdb: step
// CHECK-NEXT: twice (number=1) at {{.*}}stepping.c:10
// CHECK-NEXT: int result
// gdb: finish
// CHECK: Value returned is $1 = 2
// gdb: set $steps = 0
// gdb: while $steps++ < 11
// gdb:   next
// gdb: end
// CHECK-NEXT: for (int i = 0;
// CHECK-NEXT: sum += twice
// CHECK-NEXT: for (int i = 0;
// CHECK-NEXT: BUMP_TWICE(sum);
// CHECK-NEXT: while (sum < 9);
// CHECK-NEXT: BUMP_TWICE(sum);
// CHECK-NEXT: while (sum < 9);
// CHECK-NEXT: first half
// CHECK-NEXT: twice(sum) == 0)
// CHECK-NEXT: sum = 0;
// CHECK-NEXT: return sum;
// gdb: next
// CHECK-NEXT: 27 }
// gdb: break stepping.c:11 if number == 10
// gdb: delete 1
// gdb: run
// CHECK: Breakpoint 2, twice (number=10) at {{.*}}stepping.c:11
