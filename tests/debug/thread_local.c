// Each thread's own copy is printed, in a program and in a shared library.
// RUN: %cc -g -pthread %s -o %t && %debug %t | FileCheck %s
// RUN: %cc -g -S %s -o %t.s && gcc -pthread %t.s -o %t && %debug %t | FileCheck %s
// RUN: %cc -g -fPIC -shared %s -o %t.so && %cc %t.so -o %t && %debug %t | FileCheck %s
#include <pthread.h>

_Thread_local int own = 1;

static void stop(void) {}

static void *work(void *argument) {
    static _Thread_local long calls;
    own = 2;
    calls += 30;
    stop();
    return argument;
}

int main(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, work, NULL);
    return pthread_join(thread, NULL);
}

// gdb: set breakpoint pending on
// gdb: break thread_local.c:stop
// gdb: run
// gdb: up
// gdb: printf "worker: %d %d\n", own, calls
// CHECK: worker: 2 30
// gdb: thread 1
// gdb: printf "first: %d\n", own
// CHECK: first: 1
