# RUN: bash %S/Inputs/same-as-gnu.sh %as %s %t
# Branches are short exactly when they reach, with padding and computed sizes between.
start:	jmp 1f
	.skip 127
1:	jne 1f
	.skip 128
1:	.skip 126
	je 1b
	jg 1b
	jmp 2f
	.p2align 4,,10
	.skip 110
	jmp start
2:	jmp external; jmp overridable; jmp global; jmp global@PLT; call global; call start
	.weak overridable
	.globl global
overridable:
global:	loop global_end
	.p2align 7
global_end:
	.org . + 3, 0xcc
	.data
	.uleb128 global_end - start, 300
	.sleb128 start - global_end
	.skip (global_end - global) / 8
	.long start - ., 2b - 1b
