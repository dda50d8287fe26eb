# RUN: (cat %s; printf "nop\n%%.0s" {1..5000}) > %t.s
# RUN: bash %S/Inputs/same-as-gnu.sh %as %t.s %t
# In a file long enough for lines to be remembered, the same text may still mean different things.
	.irp value, 1, 300
	.set n, \value
	addl $n, %eax
	addl $1, %eax
	call f
1:	movl $1b - 1b + n, %eax
	.endr
	.irp name, %rax, %r9
	.set r, \name
	push r
	.endr
	mov %eax, %ebx
	.intel_syntax prefix
	mov %eax, %ebx
	.att_syntax
	mov %eax, %ebx
	.macro mov a, b
	ret
	.endm
	mov %eax, %ebx
