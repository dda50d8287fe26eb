// An argument that a function has overwritten is recovered from its callers, even across a tail
// call, but not where tail calls may have gone round in a circle.
// RUN: %cc -O2 -g %s -o %t && %debug %t | FileCheck %s
// RUN: llvm-dwarfdump --verify %t
#define APART __attribute__((noinline))

volatile int sink;

APART int stop(void) {
    return sink;
}

APART int inner(int number, const char *text) {
    sink = number + *text;
    return stop() + 1;
}

APART int hop(int number, int other) {
    sink = other;
    return inner(number, "text");
}

int odd(int count);

APART int even(int count) { // NOLINT(misc-no-recursion)
    sink = count;
    return count == 0 ? stop() + 1 : odd(count - 1);
}

APART int odd(int count) { // NOLINT(misc-no-recursion)
    return even(count - 1);
}

int main(void) {
    int number = sink + 41;
    int result = hop(number, 5);
    return result + number + even(4) == 0;
}

// gdb: set print entry-values no
// gdb: break stop
// gdb: run
// gdb: backtrace
// CHECK: #1 {{.*}} inner (number=41, text={{.*}} "text")
// CHECK-NEXT: #2 {{.*}} hop (number=41, other=5)
// CHECK-NEXT: #3 {{.*}} main ()
// gdb: continue
// gdb: backtrace
// CHECK: #1 {{.*}} even (count={{0|<optimized out>}})
