// With -g, instructions have the lines of the source, and functions have entries.
// RUN: %cc -g -c %s -o %t.o -fdebug-prefix-map=%S=/source
// RUN: llvm-dwarfdump --verify %t.o
// RUN: llvm-dwarfdump --debug-info --debug-line %t.o | FileCheck %s
// RUN: echo 'nop; .file 1 "own.c"; .loc 1 77; nop' | %as -g -o %t.own.o
// RUN: llvm-dwarfdump --debug-info --debug-line %t.own.o | FileCheck %s --check-prefix=OWN

// CHECK: DW_AT_name ("/source/describe.S")
// CHECK: DW_TAG_subprogram
// CHECK: DW_AT_name ("f")
// CHECK: DW_AT_high_pc (0x0000000000000004)
// OWN-NOT: DW_TAG_compile_unit
// OWN: 0x0000000000000001 77
#define TWICE(x) x; x
    .globl f
    .type f, @function
// CHECK: 0x0000000000000000 [[#@LINE+1]] 0
f:  jmp 1f
// CHECK-NEXT: 0x0000000000000002 [[#@LINE+1]] 0
1:  TWICE(nop)
    .size f, . - f
    .section .text.other, "ax"
// CHECK: 0x0000000000000000 [[#@LINE+1]] 0
    ret
