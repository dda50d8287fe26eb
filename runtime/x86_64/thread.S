// What `kiln run` adds to a program that starts threads. Each gets a stack for signals, without
// which the crash handler could not run when the thread's own stack is full. This is assembled once
// for each function that starts threads, and the linker sends that function's calls here.

SYS_mmap = 9
SYS_munmap = 11
SYS_sigaltstack = 131

SIGNAL_STACK_BYTES = 256 << 10

	.section .note.GNU-stack, "", @progbits
	.section .init_array.00000, "aw", @init_array
	.balign 8
	.quad kiln.make_key

	.data
	.balign 4
.Lkey:	.long 0

	.text
kiln.make_key:
	lea .Lkey(%rip), %rdi
	lea kiln.end_thread(%rip), %rsi
	jmp pthread_key_create@PLT

// The thread's function and argument travel in the first words of the new stack.
.macro wrap name, function, argument
	.globl __wrap_\name
	.hidden __wrap_\name
__wrap_\name:
	.cfi_startproc
	.irp register, %rdi, %rsi, %rdx, %rcx
	push \register
	.cfi_adjust_cfa_offset 8
	.endr
	xor %edi, %edi
	mov $SIGNAL_STACK_BYTES, %esi
	mov $3, %edx // PROT_READ and PROT_WRITE
	mov $0x4022, %r10d // MAP_NORESERVE, MAP_ANONYMOUS and MAP_PRIVATE
	mov $-1, %r8
	xor %r9d, %r9d
	mov $SYS_mmap, %eax
	syscall
	.irp register, %rcx, %rdx, %rsi, %rdi
	pop \register
	.cfi_adjust_cfa_offset -8
	.endr
	test %rax, %rax
	js __real_\name@PLT
	mov \function, (%rax)
	mov \argument, 8(%rax)
	lea kiln.begin_thread(%rip), \function
	mov %rax, \argument
	push %rax
	.cfi_adjust_cfa_offset 8
	call __real_\name@PLT
	pop %rdi
	.cfi_adjust_cfa_offset -8
	test %eax, %eax
	jnz .Lfree_stack
	ret
	.cfi_endproc
.endm

#ifdef WRAPS_pthread_create
	wrap pthread_create, %rdx, %rcx
#else
	wrap thrd_create, %rsi, %rdx
#endif

kiln.begin_thread:
	.cfi_startproc
	push %rdi
	.cfi_adjust_cfa_offset 8
	mov %rdi, -24(%rsp)
	movq $0, -16(%rsp)
	movq $SIGNAL_STACK_BYTES, -8(%rsp)
	lea -24(%rsp), %rdi
	xor %esi, %esi
	mov $SYS_sigaltstack, %eax
	syscall
	mov .Lkey(%rip), %edi
	mov (%rsp), %rsi
	call pthread_setspecific@PLT
	pop %rax
	.cfi_adjust_cfa_offset -8
	mov 8(%rax), %rdi
	jmp *(%rax)
	.cfi_endproc

kiln.end_thread:
	mov %rdi, %rdx
	movq $2, -16(%rsp) // SS_DISABLE
	lea -24(%rsp), %rdi
	xor %esi, %esi
	mov $SYS_sigaltstack, %eax
	syscall
	mov %rdx, %rdi
// Keeps %eax.
.Lfree_stack:
	mov %eax, %edx
	mov $SIGNAL_STACK_BYTES, %esi
	mov $SYS_munmap, %eax
	syscall
	mov %edx, %eax
	ret
