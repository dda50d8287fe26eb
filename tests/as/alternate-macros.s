# RUN: bash %S/Inputs/same-as-gnu.sh %as %s %t
# .altmacro, .eqv and symbols that stand for registers.
	.altmacro
	.macro both a, b
	LOCAL again
again:	.byte a, \b
	jmp again
name&a:	.ascii "a"
	.endm
	both %1+2, <4, 5>
	both 7 8
	.noaltmacro
	.set v, 1
	.eqv w, v+1
	.long w
	.set v, 5
	.long w
	.set r, %rax
	mov r, 8(r,r,2)
