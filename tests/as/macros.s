# RUN: bash %S/Inputs/same-as-gnu.sh %as %s %t
# Macros, repeats and conditionals.
	.macro sum from=0, to:req, rest:vararg
	.byte \from, \rest
	.if \to - \from
	sum "(\from+1)", \to, \rest
	.exitm
	.endif
here\@\():
	.endm
	sum , 3, 7, 8
	sum to=1, rest=9
	.macro load address register
	movq \address, \register /* a comment */
	.endm
	load %rax %rcx
	load "-8(%rax,%rbx)", %rdx
	count = 0
	.rept 3
	.irp register, ax, bx
	addq $count, %r\register
	.endr
	count = count + 1
	.endr
	.irpc digit, 123
	.ifc \digit, 1
	.byte 10
	.elseif \digit == 2
	.ifndef count
	.error "not reached"
	.endif
	.byte 20
	.else
	.byte 30
	.endif
	.endr
