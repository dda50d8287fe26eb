# What `kiln run` adds to a program so that a crash is explained. The handler only starts Kiln,
# which reads the stopped program's memory. It calls no library, since a crash may have broken that.
# The driver fills in `kiln.path`. Names with a dot cannot clash with C's.

SYS_open = 2
SYS_close = 3
SYS_lseek = 8
SYS_rt_sigaction = 13
SYS_rt_sigreturn = 15
SYS_pause = 34
SYS_vfork = 58
SYS_execve = 59
SYS_exit = 60
SYS_wait4 = 61
SYS_sigaltstack = 131
SYS_gettid = 186
SYS_tkill = 200
SYS_close_range = 436

SIGNAL_STACK_BYTES = 256 << 10
HANDLER_FLAGS = 0x0c000004 # SA_ONSTACK, SA_RESTORER and SA_SIGINFO

	.section .note.GNU-stack, "", @progbits
	.section .init_array.00000, "aw", @init_array
	.balign 8
	.quad kiln.catch_crashes

	.data
	.balign 8
.Lstack:	.quad .Lstack_bytes, 0, SIGNAL_STACK_BYTES
.Lcatch:	.quad kiln.report_crash, HANDLER_FLAGS, .Lreturn, -1
.Ldefault:	.quad 0, 0, 0, 0
.Lwords:	.quad kiln.path, .Ltool, .Loption
.Lnothing:	.quad 0
.Lis_reporting:	.long 0
.Lsignals:	.byte 4, 5, 6, 7, 8, 11, 0 # ILL, TRAP, ABRT, BUS, FPE and SEGV
.Ltool:		.asciz "run"
.Loption:	.asciz "--report-crash"
.Lmemory:	.asciz "/proc/self/mem"
	.globl kiln.path
	.hidden kiln.path
kiln.path:	.skip 4096 # PATH_MAX

	.bss
.Lstack_bytes:	.skip SIGNAL_STACK_BYTES

	.text
# A signal that is already caught or ignored stays so.
kiln.catch_crashes:
	lea .Lstack(%rip), %rdi
	xor %esi, %esi
	mov $SYS_sigaltstack, %eax
	syscall
	lea .Lsignals(%rip), %r8
	lea -32(%rsp), %rdx
	mov $8, %r10d
1:	movzbl (%r8), %edi
	lea .Lcatch(%rip), %rsi
	mov $SYS_rt_sigaction, %eax
	syscall
	cmpq $0, (%rdx)
	je 2f
	mov %rdx, %rsi
	mov $SYS_rt_sigaction, %eax
	syscall
2:	inc %r8
	cmpb $0, (%r8)
	jne 1b
	ret

# Kiln gets this process's memory as its standard input, positioned at a CrashRecord.
kiln.report_crash:
	lock btsl $0, .Lis_reporting(%rip)
	jc .Lwait_for_the_end
	mov $SYS_gettid, %eax
	syscall
	push %rdx
	push %rsi
	push %rdi
	push %rax
	mov $SYS_vfork, %eax
	syscall
	mov %eax, %edi
	test %eax, %eax
	jz .Lstart_kiln
	js 1f
	xor %esi, %esi
	xor %edx, %edx
	xor %r10d, %r10d
	mov $SYS_wait4, %eax
	syscall
# The signal comes again once the handler has returned, so a core shows the place of the crash.
1:	mov 8(%rsp), %edi
	lea .Ldefault(%rip), %rsi
	xor %edx, %edx
	mov $8, %r10d
	mov $SYS_rt_sigaction, %eax
	syscall
	pop %rdi
	pop %rsi
	mov $SYS_tkill, %eax
	syscall
	add $16, %rsp
	ret

# The program may have used up its descriptors.
.Lstart_kiln:
	mov $SYS_close, %eax
	syscall
	mov $3, %edi
	mov $-1, %esi
	xor %edx, %edx
	mov $SYS_close_range, %eax
	syscall
	lea .Lmemory(%rip), %rdi
	xor %esi, %esi
	mov $SYS_open, %eax
	syscall
	mov %eax, %edi
	mov %rsp, %rsi
	xor %edx, %edx
	mov $SYS_lseek, %eax
	syscall
	lea .Lwords(%rip), %rsi
	mov (%rsi), %rdi
	lea .Lnothing(%rip), %rdx
	mov $SYS_execve, %eax
	syscall
	mov $SYS_exit, %eax
	syscall

.Lwait_for_the_end:
	mov $SYS_pause, %eax
	syscall
	jmp .Lwait_for_the_end

.Lreturn:
	mov $SYS_rt_sigreturn, %rax
	syscall
