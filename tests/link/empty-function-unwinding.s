# An empty function's unwind record does not hide that of the function at the same address.
# RUN: %link %s -o %t && %t

.section .text.a,"ax"
.section .text.b,"ax"
.globl main
main: .cfi_startproc
sub $88,%rsp
.cfi_adjust_cfa_offset 88
mov %rsp,%rdi; mov $9,%esi; call backtrace@PLT
cmp $1,%eax; setle %al
add $88,%rsp
ret
.cfi_endproc
.section .text.a,"ax"
.cfi_startproc
.cfi_endproc
.section .note.GNU-stack,"",@progbits
