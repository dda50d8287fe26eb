// The body of an always_inline function is a frame of its own, with its own variables.
// RUN: %cc -g %s -o %t && %debug %t | FileCheck %s
// RUN: llvm-dwarfdump --verify %t

static inline __attribute__((always_inline)) int square(int number) {
    int result = number * number;
    return result;
}

static inline __attribute__((always_inline)) int next_square(int number) {
    return square(number + 1);
}

int main(void) {
    int number = square(2);
    number = next_square(number);
    return number - 25;
}

// gdb: break inlined.c:7
// CHECK: (2 locations)
// gdb: run
// CHECK: square (number=2) at {{.*}}inlined.c:7
// gdb: continue
// gdb: backtrace
// CHECK: #0 square (number=5) at {{.*}}inlined.c:7
// CHECK-NEXT: #1 {{.*}}next_square (number=4) at {{.*}}inlined.c:11
// CHECK-NEXT: #2 {{.*}}main () at {{.*}}inlined.c:16
// gdb: print result
// CHECK: $1 = 25
