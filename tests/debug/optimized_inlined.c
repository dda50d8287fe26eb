// Calls that the optimiser has inlined are frames of their own, with their arguments and locals.
// RUN: %cc -O2 -g -no-pie %s -o %t && %debug %t | FileCheck %s
// RUN: llvm-dwarfdump --verify %t
// RUN: objdump -d %t | sed -n 's/^ *\([0-9a-f]*\):.*call.*<leaf>/\1/p' > %t.address
// RUN: addr2line -fi -e %t < %t.address | FileCheck --check-prefix=LINES %s
// RUN: %kiln addr2line -fi -e %t < %t.address | FileCheck --check-prefix=LINES %s
// RUN: %cc -O2 -gdwarf-4 %s -o %t && %debug %t | FileCheck %s
// RUN: llvm-dwarfdump --verify %t
// RUN: %cc -O2 -g -S %s -o %t.s && gcc %t.s -o %t && %debug %t | FileCheck %s
// RUN: %cc -O2 -g -c %s -o %t.o && objcopy -O binary -j .text %t.o %t.with
// RUN: %cc -O2 -c %s -o %t.o && objcopy -O binary -j .text %t.o %t.without
// RUN: cmp %t.with %t.without
#include <string.h>

volatile int sink;
const char *volatile word = "word";

__attribute__((noinline)) int leaf(int number, const char *text) {
    sink = number + *text;
    return sink;
}

static int middle(int number, const char *text) {
    int limit = 40;
    int result = leaf(number * 2, text);
    return result + number + limit;
}

__attribute__((noinline)) int outer(int count, double scale) {
    if (count == 0)
        return -1;
    char buffer[16];
    memcpy(buffer, word, 5);
    int sum = 0;
    for (int i = 0; i < count; i++) {
        sum += middle(i + 3, buffer);
        sum += (int)(scale * i);
    }
    return sum;
}

int main(void) {
    return outer(sink + 3, sink + 1.5) == 0;
}

// LINES: middle
// LINES-NEXT: optimized_inlined.c:25
// LINES-NEXT: outer
// LINES-NEXT: optimized_inlined.c:36

// gdb: break outer
// gdb: run
// CHECK: outer (count=3, scale=1.5) at {{.*}}optimized_inlined.c:30
// gdb: break leaf
// gdb: continue
// gdb: continue
// gdb: backtrace full
// CHECK: #0 leaf (number=8, text={{.*}} "word") at {{.*}}optimized_inlined.c:19
// CHECK: #1 {{.*}}middle (number=4, text={{.*}} "word") at {{.*}}optimized_inlined.c:25
// CHECK-NEXT: limit = 40
// CHECK-NEXT: result = <optimized out>
// CHECK: #2 {{.*}}outer (count=3, scale=1.5) at {{.*}}optimized_inlined.c:36
// CHECK-NEXT: i = 1
// CHECK-NEXT: buffer = "word
// CHECK-NEXT: sum = 168
