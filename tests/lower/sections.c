// Each static object goes where its type, contents and attributes call for.
// RUN: %cc -fPIC -fcommon -c %s -o %t.o && readelf -SW %t.o | FileCheck --check-prefix=FLAGS %s
// RUN: objdump -t %t.o | FileCheck %s
// RUN: %cc -S -fPIC %s -o %t.s && as --fatal-warnings %t.s -o %t.o && %cc %t.o -o %t && %t
// RUN: %cc -ffunction-sections -fdata-sections -c %s -o %t.o
// RUN: objdump -t %t.o | FileCheck --check-prefix=APART %s

// CHECK-DAG: *COM* {{.*}} tentative
int tentative;
// CHECK-DAG: .bss {{.*}} zero
// APART-DAG: .bss.zero {{.*}} zero
int zero = 0;
// CHECK-DAG: .rodata {{.*}} text
const char text[] = "text";
// CHECK-DAG: .data.rel.ro {{.*}} address
const char *const address = text + 1;
// CHECK-DAG: .tdata {{.*}} per_thread
_Thread_local int per_thread = 3;

// FLAGS: mixed PROGBITS {{.*}} WA
__attribute__((section("mixed"))) const int fixed = 1;
__attribute__((section("mixed"))) int changing;

static int chosen(void) {
    return 4;
}
__attribute__((used)) static int (*resolver(void))(void) {
    return chosen;
}
// CHECK-DAG: i .text {{.*}} indirect
int indirect(void) __attribute__((ifunc("resolver")));

// APART-DAG: .text.main {{.*}} main
int main(void) {
    changing = fixed + per_thread;
    return changing != indirect() || *address != 'e';
}
