# RUN: bash %S/Inputs/same-as-gnu.sh %as %s %t
# Subsections follow their section in the order of their numbers, and local commons follow .bss.
a:	nop; jmp 1f
	.subsection 2
2:	ret; .p2align 4; jmp 3f
	.text 1
1:	call f; .quad a; jmp 2b
	.previous
	.byte 7
	.text
3:	ret
	.pushsection .data, 1
	.long 1
	.popsection
	.data
	.lcomm late, 8
	.quad late, early
	.bss
early:	.zero 3
