# RUN: bash %S/Inputs/same-as-gnu.sh %as %s %t
# A jump to another name for an ifunc, or for a weak symbol through .weakref, is left to the linker.
	.globl chosen
	.type chosen, @gnu_indirect_function
	.set chosen, resolver
	.hidden inner
	.globl inner
	.set inner, chosen
resolver:
	ret
	jmp inner@PLT
	.weak soft
	.weakref reference, soft
soft:	jmp reference
	.quad reference
	.section .text, "axR"
	.nop 2
	.section once, "a", unique, 1
	.string16 "wide"
