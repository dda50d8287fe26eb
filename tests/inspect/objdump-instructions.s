# Where GNU's text is more than a name and operands, it is the same here, in both syntaxes.
# RUN: as %s -o %t.o
# RUN: diff <(objdump -d %t.o) <(%objdump -d %t.o)
# RUN: diff <(objdump -d -M intel %t.o) <(%objdump -d -M intel %t.o)
general:
    addb $-1, (%rax)
    addq $-8, -16(%rbp,%r9,4)
    shll %cl, 8(,%rax,8)
    sar %eax
    movabs $0x123456789a, %rax
    mov %fs:0x28, %rax
    mov %eax, %ds
    movzbl (%eax), %ecx
    movslq %eax, %rdx
    cltq
    cmovae %eax, %ebx
    lock cmpxchg16b (%rdi)
    rep stosq
    repz cmpsb
    movsl
    in (%dx), %al
    enter $16, $0
    pushw $1
    notrack jmp *%rax
    call *general(%rip)
    bnd ret
    lretq
    sysretq
    xchg %ax, %ax
    .byte 0x66, 0x66, 0x48, 0xe8, 0, 0, 0, 0
    .byte 0x66, 0x66, 0x2e, 0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0
    .byte 0x48, 0x8d, 0x74, 0x26, 0
    .zero 12
floats:
    fldt (%rax)
    fildll (%rax)
    fsubp %st, %st(1)
    fdivr %st(2), %st
    fxch %st(1)
    fstcw (%rax)
vectors:
    cvtsi2sdq (%rax), %xmm0
    cmpltsd %xmm1, %xmm2
    pclmulhqlqdq %xmm1, %xmm2
    pblendvb %xmm0, %xmm1, %xmm2
    vcvtpd2psy (%rax), %xmm0
    vpcmpnleub %zmm1, %zmm2, %k1{%k2}
    vaddps 4(%rax){1to16}, %zmm1, %zmm2{%k1}{z}
    vaddpd {rz-sae}, %zmm1, %zmm2, %zmm3
    vpgatherdd (%rax,%zmm1,4), %zmm2{%k1}
    .byte 0x06, 0xe8, 1
    .type table, @object
table:
    .ascii "data amid the code"
