// An assembler names a local symbol's GOT entry by its section and an addend. Each gets its own.
// RUN: %a64gcc -c %s -o %t.o
// RUN: %ld %t.o -o %t && %a64run %t
// RUN: %ld -pie %t.o -o %t && %a64run %t
        .globl _start
_start: adrp x0, :got:five
        ldr x0, [x0, :got_lo12:five]
        ldr x1, :got:seven
        ldr x0, [x0]
        ldr x1, [x1]
        add x0, x0, x1
        sub x0, x0, 12
        mov x8, 93
        svc 0
        .data
        .quad 0
five:   .quad 5
seven:  .quad 7
