// gdb stops in a module, and shows its lines, its variables and the host's frames.
// RUN: %cc -g %s %libkiln -o %t
// RUN: gdb -nx -batch -ex 'set breakpoint pending on' -ex 'break twice' -ex run -ex bt %t \
// RUN:   | FileCheck %s
// CHECK: #0 twice (n=21) at text.c:2
// CHECK: #1 {{.*}} f () at text.c:4
// CHECK: main ()
#include "Inputs/host.h"

int main(void) {
    KilnContext *context = kiln_create(print_text, NULL);
    kiln_set_options(context, OPTIONS("-g"));
    return evaluate(context, "int twice(int n) {\nreturn 2 * n;\n}\nint f() { return twice(21); }");
}
