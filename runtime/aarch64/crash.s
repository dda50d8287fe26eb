// What `kiln run` adds to a program so that a crash is explained. The handler only starts Kiln,
// which reads the stopped program's memory. It calls no library, since a crash may have broken that.
// The driver fills in `kiln.path`. Names with a dot cannot clash with C's.

SYS_openat = 56
SYS_close = 57
SYS_lseek = 62
SYS_ppoll = 73
SYS_exit = 93
SYS_tkill = 130
SYS_sigaltstack = 132
SYS_rt_sigaction = 134
SYS_gettid = 178
SYS_clone = 220
SYS_execve = 221
SYS_wait4 = 260
SYS_close_range = 436

SIGNAL_STACK_BYTES = 256 << 10
HANDLER_FLAGS = 0x08000004 // SA_ONSTACK and SA_SIGINFO
AS_VFORK = 0x4111 // CLONE_VFORK, CLONE_VM and SIGCHLD

.macro system_call number
	mov x8, #\number
	svc #0
.endm

.macro address register, place
	adrp \register, \place
	add \register, \register, :lo12:\place
.endm

	.section .note.GNU-stack, "", %progbits
	.section .init_array.00000, "aw", %init_array
	.balign 8
	.quad kiln.catch_crashes

	.data
	.balign 8
.Lstack:	.quad .Lstack_bytes, 0, SIGNAL_STACK_BYTES
.Lcatch:	.quad kiln.report_crash, HANDLER_FLAGS, 0, -1
.Ldefault:	.quad 0, 0, 0, 0
.Lwords:	.quad kiln.path, .Ltool, .Loption
.Lnothing:	.quad 0
.Lis_reporting:	.long 0
.Lsignals:	.byte 4, 5, 6, 7, 8, 11, 0 // ILL, TRAP, ABRT, BUS, FPE and SEGV
.Ltool:		.asciz "run"
.Loption:	.asciz "--report-crash"
.Lmemory:	.asciz "/proc/self/mem"
	.globl kiln.path
	.hidden kiln.path
kiln.path:	.skip 4096 // PATH_MAX

	.bss
	.balign 16
.Lstack_bytes:	.skip SIGNAL_STACK_BYTES

	.text
	.balign 4
// A signal that is already caught or ignored stays so.
kiln.catch_crashes:
	address x0, .Lstack
	mov x1, #0
	system_call SYS_sigaltstack
	address x4, .Lsignals
	sub sp, sp, #32
	mov x2, sp
	mov x3, #8
1:	ldrb w0, [x4]
	address x1, .Lcatch
	system_call SYS_rt_sigaction
	ldr x5, [x2]
	cbz x5, 2f
	ldrb w0, [x4]
	mov x1, x2
	system_call SYS_rt_sigaction
2:	ldrb w0, [x4, #1]!
	cbnz w0, 1b
	add sp, sp, #32
	ret

// Kiln gets this process's memory as its standard input, positioned at a CrashRecord.
kiln.report_crash:
	address x3, .Lis_reporting
1:	ldaxr w4, [x3]
	cbnz w4, .Lwait_for_the_end
	stxr w4, w0, [x3]
	cbnz w4, 1b
	mov w5, w0
	system_call SYS_gettid
	stp x0, x5, [sp, #-32]!
	stp x1, x2, [sp, #16]
	mov x0, #AS_VFORK
	mov x1, #0
	system_call SYS_clone
	cbz x0, .Lstart_kiln
	tbnz x0, #63, 1f
	mov x2, #0
	mov x3, #0
	system_call SYS_wait4
// The signal comes again once the handler has returned, so a core shows the place of the crash.
1:	mov x0, x5
	address x1, .Ldefault
	mov x2, #0
	mov x3, #8
	system_call SYS_rt_sigaction
	ldp x0, x1, [sp], #32
	system_call SYS_tkill
	ret

// The program may have used up its descriptors.
.Lstart_kiln:
	system_call SYS_close
	mov x0, #3
	mov w1, #-1
	mov x2, #0
	system_call SYS_close_range
	address x1, .Lmemory
	system_call SYS_openat
	mov x1, sp
	system_call SYS_lseek
	address x1, .Lwords
	ldr x0, [x1]
	address x2, .Lnothing
	system_call SYS_execve
	system_call SYS_exit

.Lwait_for_the_end:
	.irp register, x0, x1, x2, x3
	mov \register, #0
	.endr
	system_call SYS_ppoll
	b .Lwait_for_the_end
