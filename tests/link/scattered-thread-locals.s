# Thread-local sections make one block, which cannot lie in two segments.
# RUN: %as %s -o %t.o && not %ld %t.o -o %t 2>&1 | FileCheck %s
# CHECK: error: the thread-local section '{{.*}}' lies apart from the others
.globl _start
_start: ret
.section .tcode, "axT"
.long 1
.section .tdata, "awT"
.long 2
