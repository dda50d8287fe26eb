# A sum may lack its last term before the registers of an address, as "4+%0" in an asm can.
# RUN: %as %s -o %t.o && objdump -d %t.o | FileCheck %s
	movl	4+(%rdi), %eax
	movl	-8+(%rdi,%rax), %eax
# CHECK: mov 0x4(%rdi),%eax
# CHECK: mov -0x8(%rdi,%rax,1),%eax
