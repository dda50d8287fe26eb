# An empty section is left out, and its local symbols too, which would lie outside any other.
# RUN: %as %s -o %t.o && %ld %t.o -o %t
# RUN: readelf -s %t | FileCheck %s --implicit-check-not=stray
# CHECK: kept
	.globl _start
_start:	ret
	.data
kept:	.byte 1
	.section .nothing,"aw"
	.balign 16
stray:
