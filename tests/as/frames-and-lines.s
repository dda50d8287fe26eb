# RUN: bash %S/Inputs/same-as-gnu.sh %as %s %t
# RUN: readelf --debug-dump=decodedline %t.o | FileCheck %s
# Unwind tables match those of GNU as, and line rows land on their instructions.
	.file 0 "/project" "main.c"
	.file 1 "lib/part.c"
first:	.cfi_startproc
	.cfi_personality 0x9b, personality
	.cfi_lsda 0x1b, table
	.loc 1 10 3
# CHECK: part.c 10 0 x
	pushq %rbp
	.cfi_adjust_cfa_offset 8
	.cfi_rel_offset %rbp, 0
	jmp 1f
	.cfi_remember_state
	.skip 300
	.cfi_def_cfa rbp, 16
	.loc 1 500 1 is_stmt 0
# CHECK-NEXT: part.c 500 0x132{{ *$}}
1:	ret
	.cfi_restore_state
	.cfi_escape 0x2e, 0x10
	.cfi_endproc
	.cfi_startproc simple
	.cfi_signal_frame
	.cfi_undefined rip
	.loc 1 2 1 is_stmt 1
# CHECK-NEXT: part.c 2 0x133 x
	ret
	.cfi_endproc
