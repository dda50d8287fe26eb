// Names and bindings come from the last word on them, wherever in the file that stands.
// RUN: %cc -c %s -o %t.o && nm %t.o | FileCheck %s
// RUN: %cc %t.o -o %t && %t

// CHECK-DAG: w absent
static void optional(void) __attribute__((weakref("absent")));

// CHECK-DAG: d count.{{[0-9]+}}
// CHECK-DAG: W late_weak
int late_weak(void) {
    static int count = 1;
    return count++;
}
int late_weak(void) __attribute__((weak));

// CHECK-DAG: T other_name
int other_name(void) __attribute__((alias("late_weak")));

// CHECK-DAG: R in_object
const int in_source __asm__("in_object") = 2;

__attribute__((constructor(200))) static void start(void) {
    other_name();
}

int main(void) {
    return optional || late_weak() != in_source;
}
