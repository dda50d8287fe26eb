# Debug information may refer to merged strings that --gc-sections has left out.
# RUN: %as %s -o %t.o && %ld --gc-sections %t.o -o %t
# RUN: readelf -x .debug_info %t | FileCheck %s
# CHECK: 0x00000000 00000000 00000000
.globl _start
_start: ret
.section .rodata.str1.1, "aMS", @progbits, 1
unused: .string "unused"
.section .debug_info
.quad unused
