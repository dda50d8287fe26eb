# RUN: bash %S/Inputs/same-as-gnu.sh %as %s %t
# Relocations, symbol attributes and section kinds.
	movq value@GOTPCREL(%rip), %rax; call *puts@GOTPCREL(%rip); leaq .Ltext(%rip), %rdi
	movq counter@gottpoff(%rip), %rax; movl %fs:counter@tpoff, %eax; leaq local+8(%rip), %rsi
	call chosen; call optional; call old
	.type chosen, @gnu_indirect_function
	.set chosen, resolver
	.weakref optional, maybe_missing
	.symver old, old@VERSION_1
	.section .text.resolver, "axG", @progbits, resolver, comdat
	.weak resolver
resolver: ret
	.size resolver, . - resolver
	.section .rodata.str1.1, "aMS", @progbits, 1
	.string "first"
.Ltext:	.asciz "a\tb\101\x42"
	.pushsection .tbss, "awT", @nobits
counter: .zero 4
	.popsection
	.comm shared, 24, 8
	.lcomm local, 16
	.data
	.quad .Ltext, .Ltext + 1, local + 4
	.double 1.5, -0.1
	.float 3e10
	.octa 0x0102030405060708090a0b0c0d0e0f10
	.byte 'a', 1 + 2 * 3, 1 << 2 + 1, 7 & 3 + 1, 2 > 1, !0, 0b101, 017
