# .func and .endfunc serve only stabs, and add nothing to the object.
# RUN: %as %s -o %t.o && as %s -o %t.gnu.o
# RUN: diff <(readelf -x .text %t.o) <(readelf -x .text %t.gnu.o)
	.func first, entry
entry:	ret
	.endfunc
