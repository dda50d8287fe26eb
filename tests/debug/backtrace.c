// A backtrace goes through a signal handler and the C library, with each caller's variables.
// RUN: %cc -g %s -o %t && %debug %t | FileCheck %s
#include <signal.h>
#include <stdlib.h>

static void handle(int number) {
    _Exit(number);
}

static int compare(const void *a, const void *b) {
    return raise(SIGUSR1) + (a < b);
}

int main(void) {
    int total = 0;
    int numbers[] = {2, 1};
    signal(SIGUSR1, handle);
    for (int i = 0; i < 10; i++)
        total += i;
    qsort(numbers, 2, sizeof *numbers, compare);
    return total;
}

// gdb: handle SIGUSR1 nostop noprint
// gdb: break handle
// gdb: run
// gdb: backtrace
// CHECK: #0 handle (number=10) at {{.*}}backtrace.c:7
// CHECK-NEXT: #1 <signal handler called>
// CHECK: in compare (a=0x{{.*}}, b=0x{{.*}}) at {{.*}}backtrace.c:11
// CHECK: qsort
// CHECK: in main () at {{.*}}backtrace.c:20
// gdb: frame function main
// gdb: print total
// CHECK: $1 = 45
