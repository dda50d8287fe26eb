// What `kiln run` adds to a program that starts threads. Each gets a stack for signals, without
// which the crash handler could not run when the thread's own stack is full. This is assembled once
// for each function that starts threads, and the linker sends that function's calls here.

SYS_sigaltstack = 132
SYS_munmap = 215
SYS_mmap = 222

SIGNAL_STACK_BYTES = 256 << 10

	.section .note.GNU-stack, "", %progbits
	.section .init_array.00000, "aw", %init_array
	.balign 8
	.quad kiln.make_key

	.data
	.balign 4
.Lkey:	.long 0

	.text
	.balign 4
kiln.make_key:
	adrp x0, .Lkey
	add x0, x0, :lo12:.Lkey
	adr x1, kiln.end_thread
	b pthread_key_create

// Keeps the return address and one register in a frame of `bytes`.
.macro enter register, bytes
	stp \register, x30, [sp, #-\bytes]!
	.cfi_def_cfa_offset \bytes
	.cfi_offset 30, 8 - \bytes
.endm

.macro leave register, bytes
	ldp \register, x30, [sp], #\bytes
	.cfi_def_cfa_offset 0
	.cfi_restore 30
.endm

// The thread's function and argument travel in the first words of the new stack.
.macro wrap name, function, argument
	.globl __wrap_\name
	.hidden __wrap_\name
__wrap_\name:
	.cfi_startproc
	stp x0, x1, [sp, #-32]!
	.cfi_def_cfa_offset 32
	stp x2, x3, [sp, #16]
	mov x0, #0
	mov x1, #SIGNAL_STACK_BYTES
	mov x2, #3 // PROT_READ and PROT_WRITE
	mov x3, #0x4022 // MAP_NORESERVE, MAP_ANONYMOUS and MAP_PRIVATE
	mov x4, #-1
	mov x5, #0
	mov x8, #SYS_mmap
	svc #0
	mov x4, x0
	ldp x2, x3, [sp, #16]
	ldp x0, x1, [sp], #32
	.cfi_def_cfa_offset 0
	tbz x4, #63, 1f
	b __real_\name
1:	stp \function, \argument, [x4]
	adr \function, kiln.begin_thread
	mov \argument, x4
	enter x4, 16
	bl __real_\name
	leave x4, 16
	cbnz w0, .Lfree_stack
	ret
	.cfi_endproc
.endm

#ifdef WRAPS_pthread_create
	wrap pthread_create, x2, x3
#else
	wrap thrd_create, x1, x2
#endif

kiln.begin_thread:
	.cfi_startproc
	enter x0, 48
	mov x2, #SIGNAL_STACK_BYTES
	stp x0, xzr, [sp, #16]
	str x2, [sp, #32]
	add x0, sp, #16
	mov x1, #0
	mov x8, #SYS_sigaltstack
	svc #0
	adrp x0, .Lkey
	ldr w0, [x0, :lo12:.Lkey]
	ldr x1, [sp]
	bl pthread_setspecific
	leave x0, 48
	ldp x16, x0, [x0]
	br x16
	.cfi_endproc

kiln.end_thread:
	mov x4, x0
	mov x1, #2 // SS_DISABLE
	stp xzr, x1, [sp, #-32]!
	mov x0, sp
	mov x1, #0
	mov x8, #SYS_sigaltstack
	svc #0
	add sp, sp, #32
// Frees the stack at x4, and keeps x0.
.Lfree_stack:
	mov x2, x0
	mov x0, x4
	mov x1, #SIGNAL_STACK_BYTES
	mov x8, #SYS_munmap
	svc #0
	mov x0, x2
	ret
