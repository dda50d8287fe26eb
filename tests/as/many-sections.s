# More sections than the ELF header can count.
# RUN: %as %s -o %t.o
# RUN: readelf -hsW %t.o | FileCheck %s
# CHECK: Number of section headers: 0 (66008)
# CHECK: GLOBAL DEFAULT 66003 last
	.macro another
	.section .text.\@, "ax"
	.endm
	.rept 66000
	another
	.endr
	.globl last
last:	ret
