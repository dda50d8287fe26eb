// What people and compilers write gives the bytes and relocations that GNU as gives.
// RUN: %as --target=aarch64-linux-gnu -EL -mabi=lp64 -march=armv8.2-a %s -o %t.kiln
// RUN: aarch64-linux-gnu-as %s -o %t.gnu
// RUN: for who in kiln gnu; do cp %t.$who %t.o; aarch64-linux-gnu-objdump -dr %t.o > %t.$who.txt; \
// RUN:   aarch64-linux-gnu-objdump -srj .data -j .eh_frame %t.o >> %t.$who.txt; done
// RUN: diff %t.kiln.txt %t.gnu.txt
// RUN: aarch64-linux-gnu-readelf -s %t.kiln | FileCheck %s
// CHECK: NOTYPE LOCAL DEFAULT 1 $x
// CHECK: NOTYPE LOCAL DEFAULT 1 $d
// CHECK: FUNC GLOBAL DEFAULT [VARIANT_PCS] 1 first
# A hash starts a comment only here.
    .arch armv8.4-a+crypto+fp16
    .arch_extension lse
    .globl first
    .type first, %function
    .variant_pcs first
    .align 4
first:
    .cfi_startproc
    paciasp
    .cfi_negate_ra_state
    stp fp, lr, [sp, #-16]!
    .cfi_def_cfa_offset 16
    .cfi_offset x29, -16
    .cfi_offset d8, -8
    bti jc

    // Immediates that choose another instruction.
    add x0, x1, #-5; cmp w0, -1; add x0, x1, 4096
    mov x0, #-1; mov w0, #0xffff0000; mov x0, 0xffffffff; mov sp, #1
    bic x0, x1, #15; and w0, w1, #-2
    ldr x0, [x1, #-8]; str w0, [x1, 3]; prfm pldl1keep, [x0, #-8]
    ADD X0, SP, X1, LSL#3; cmp sp, x1; uxtw x0, w1
    ldrb w0, [x1, x2, lsl #0]; ldr x0, [x1, x2, lsl #0]
    tbz x0, #3, first; tbnz x0, 63, 1f; bhs 1f; b.LO .+8
1:  fmov d0, #1; fmov s0, -.5; fmov s0, #0x3f800000; fcmp d0, #0

    // Values that are known only further on.
    mov x0, #later << 12; and x0, x0, #later; ldp x0, x1, [x0, #later]; add x0, x0, #(2f - 1b)
2:  .set later, 16

    // Symbols with the names of registers, conditions and shifts.
    bl s1; adrp x0, d1; ldr x0, q1; b eq; cbz x0, lsl; adr x0, z0

    adrp x0, datum + 8; add x0, x0, :lo12:datum + 8; ldr q0, [x0, #:lo12:datum]
    adrp x0, :got:outside; ldr x0, [x0, :got_lo12:outside]
    movz x0, #:abs_g3:outside; movk x0, #:abs_g0_nc:outside; movz x0, #:abs_g1_s:-0x123456
    add x0, x0, #:tprel_hi12:own, lsl #12; add x0, x0, #:tprel_lo12_nc:own
    adrp x0, :gottprel:own; ldr x0, [x0, #:gottprel_lo12:own]
    adrp x0, :tlsdesc:own; ldr x1, [x0, :tlsdesc_lo12:own]; add x0, x0, :tlsdesc_lo12:own
    .tlsdesccall own
    blr x1

count .req x5
state .req v7
    .macro twice what, by // a comment
    add \what, \what, \by
    .endm
    twice count, #3 // and another
    twice state.4s, state.4s
    ld1 {state.16b - v9.16b}, [COUNT], #48
    .unreq count
count .req x6
    twice count, #3

    ld1 {v31.2d, v0.2d}, [x0], x2; ld4 {v0.b-v3.b}[15], [x0]; mov v0.2d[1], x1
    aese v0.16b, v1.16b; pmull2 v0.1q, v1.2d, v2.2d; sha512h q0, q1, v2.2d
    sdot v0.4s, v1.16b, v2.4b[3]; fmla v0.8h, v1.8h, v15.h[7]; movi v0.4s, #1, msl #8
    casal x0, x1, [x2]; casp x0, x1, x2, x3, [x4]; stadd w0, [x1]; ldapr x0, [x1, #0]
    crc32cx w0, w1, x2; mrs x0, TPIDR_EL0; msr s3_0_c15_c2_0, x0; msr daifset, #2; dc zva, x0

    ldr w0, =0x1234; ldr w1, =0x1234; ldr x0, =outside; ldr x1, =-1
    .inst 0xd503201f, 0xd65f03c0
    .align 3
    .word 0x12345678, 0
    .ltorg
    ldr x2, =0x1122334455667788
    .align 3
    .cfi_endproc

    .data
datum:
    .word 6 / 2, outside - .
    .xword first
    .hword 1
