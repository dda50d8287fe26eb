// The fixed bits of the AArch64 instructions that code generators name. The instruction table takes
// its rows' bits from here. Each is the 32-bit, single-precision or 8-byte-vector form with every
// field zero: instruction.h has the bits that widen it and the functions that fill it in.
#pragma once

typedef enum {
    // ---- Integers. Add a64_width(size).

    // d, n, a64_arithmetic_immediate. Register 31 is sp, except as d where flags are set.
    A64_ADD_IMMEDIATE = 0x11000000,
    A64_ADDS_IMMEDIATE = 0x31000000,
    A64_SUB_IMMEDIATE = 0x51000000,
    A64_SUBS_IMMEDIATE = 0x71000000,
    // d, n, m, a64_shifted. Register 31 is zr.
    A64_ADD = 0x0b000000,
    A64_ADDS = 0x2b000000,
    A64_SUB = 0x4b000000,
    A64_SUBS = 0x6b000000,
    A64_AND = 0x0a000000,
    A64_BIC = 0x0a200000,
    A64_ORR = 0x2a000000,
    A64_ORN = 0x2a200000,
    A64_EOR = 0x4a000000,
    A64_EON = 0x4a200000,
    A64_ANDS = 0x6a000000,
    A64_BICS = 0x6a200000,
    // d, n, m, a64_extended. Register 31 is as with an immediate, and zr as m.
    A64_ADD_EXTENDED = 0x0b200000,
    A64_ADDS_EXTENDED = 0x2b200000,
    A64_SUB_EXTENDED = 0x4b200000,
    A64_SUBS_EXTENDED = 0x6b200000,
    // d, n, a64_logical_immediate. Register 31 is sp as d, unless flags are set.
    A64_AND_IMMEDIATE = 0x12000000,
    A64_ORR_IMMEDIATE = 0x32000000,
    A64_EOR_IMMEDIATE = 0x52000000,
    A64_ANDS_IMMEDIATE = 0x72000000,
    // d, a64_half_word
    A64_MOVN = 0x12800000,
    A64_MOVZ = 0x52800000,
    A64_MOVK = 0x72800000,
    // Through a64_bit_field and its kin, or a64_extract.
    A64_SBFM = 0x13000000,
    A64_BFM = 0x33000000,
    A64_UBFM = 0x53000000,
    A64_EXTR = 0x13800000,
    // d, n, m
    A64_ADC = 0x1a000000,
    A64_ADCS = 0x3a000000,
    A64_SBC = 0x5a000000,
    A64_SBCS = 0x7a000000,
    A64_UDIV = 0x1ac00800,
    A64_SDIV = 0x1ac00c00,
    A64_LSLV = 0x1ac02000,
    A64_LSRV = 0x1ac02400,
    A64_ASRV = 0x1ac02800,
    A64_RORV = 0x1ac02c00,
    A64_MUL = 0x1b007c00,
    A64_MNEG = 0x1b00fc00,
    // d, n, m, a: a plus or minus n * m
    A64_MADD = 0x1b000000,
    A64_MSUB = 0x1b008000,
    // These have one width only. d, n, m, and a for the last four.
    A64_SMULH = 0x9b407c00,
    A64_UMULH = 0x9bc07c00,
    A64_SMULL = 0x9b207c00,
    A64_UMULL = 0x9ba07c00,
    A64_SMADDL = 0x9b200000,
    A64_SMSUBL = 0x9b208000,
    A64_UMADDL = 0x9ba00000,
    A64_UMSUBL = 0x9ba08000,
    // d, n
    A64_RBIT = 0x5ac00000,
    A64_REV16 = 0x5ac00400,
    A64_REV32 = 0x5ac00800, // reverses each four bytes
    A64_REV64 = 0xdac00c00,
    A64_CLZ = 0x5ac01000,
    A64_CLS = 0x5ac01400,
    // d, n, m, a64_if: n if the condition holds, or else m, m + 1, ~m or -m
    A64_CSEL = 0x1a800000,
    A64_CSINC = 0x1a800400,
    A64_CSINV = 0x5a800000,
    A64_CSNEG = 0x5a800400,
    // n, m or five bits in its place, a64_if, and as d the flags to set if the condition fails
    A64_CCMN = 0x3a400000,
    A64_CCMP = 0x7a400000,
    A64_CCMN_IMMEDIATE = 0x3a400800,
    A64_CCMP_IMMEDIATE = 0x7a400800,
    // d, through a64_emit_symbol
    A64_ADR = 0x10000000,
    A64_ADRP = 0x90000000,

    // ---- Branches

    // Through a64_branch.
    A64_B = 0x14000000,
    A64_BL = 0x94000000,
    A64_B_IF = 0x54000000, // the condition in the place of d
    A64_CBZ = 0x34000000,  // d, a64_width
    A64_CBNZ = 0x35000000,
    A64_TBZ = 0x36000000, // d, a64_tested_bit
    A64_TBNZ = 0x37000000,
    // n
    A64_BR = 0xd61f0000,
    A64_BLR = 0xd63f0000,
    A64_RET_TO = 0xd65f0000,
    A64_RET = 0xd65f03c0,

    // ---- Memory. Register 31 is sp as the base n, and zr elsewhere.

    // d, n, and an address form from a64_at_offset or its kin.
    A64_STRB = 0x38000000,
    A64_LDRB = 0x38400000,
    A64_LDRSB_X = 0x38800000,
    A64_LDRSB_W = 0x38c00000,
    A64_STRH = 0x78000000,
    A64_LDRH = 0x78400000,
    A64_LDRSH_X = 0x78800000,
    A64_LDRSW = 0xb8800000,
    A64_STR_X = 0xf8000000,
    A64_LDR_X = 0xf8400000,
    A64_PRFM = 0xf8800000, // the kind of prefetch in the place of d
    A64_STR_B = 0x3c000000,
    A64_LDR_B = 0x3c400000,
    A64_STR_Q = 0x3c800000,
    // Through a64_pair.
    A64_STP_W = 0x28000000,
    A64_LDP_W = 0x28400000,
    A64_LDPSW = 0x68400000,
    A64_STP_X = 0xa8000000,
    A64_LDP_X = 0xa8400000,
    A64_STP_S = 0x2c000000,
    A64_LDP_S = 0x2c400000,
    // d, through a64_emit_symbol
    A64_LDR_LITERAL_W = 0x18000000,
    A64_LDR_LITERAL_X = 0x58000000,
    A64_LDR_LITERAL_S = 0x1c000000,

    // d, n, a64_access_size. An exclusive store puts zero in m if it succeeds.
    A64_LDAR = 0x08dffc00,
    A64_LDAPR = 0x38bfc000,
    A64_STLR = 0x089ffc00,
    A64_LDXR = 0x085f7c00,
    A64_LDAXR = 0x085ffc00,
    A64_STXR = 0x08007c00,
    A64_STLXR = 0x0800fc00,
    // The same for two 8-byte registers, d and a.
    A64_LDXP = 0xc87f0000,
    A64_LDAXP = 0xc87f8000,
    A64_STXP = 0xc8200000,
    A64_STLXP = 0xc8208000,
    // d gets the old value, n is the base and m the operand; a64_access_size.
    A64_LDADD = 0x38200000,
    A64_LDCLR = 0x38201000,
    A64_LDEOR = 0x38202000,
    A64_LDSET = 0x38203000,
    A64_LDSMAX = 0x38204000,
    A64_LDSMIN = 0x38205000,
    A64_LDUMAX = 0x38206000,
    A64_LDUMIN = 0x38207000,
    A64_SWP = 0x38208000,
    A64_ACQUIRES = 1 << 23,
    A64_RELEASES = 1 << 22,
    // d is the new value, n the base, and m the expected value, which the old one replaces.
    A64_CAS = 0x08a07c00,  // a64_access_size
    A64_CASP = 0x48207c00, // pairs of 8-byte registers, each starting with an even one
    A64_CAS_ACQUIRES = 1 << 22,
    A64_CAS_RELEASES = 1 << 15,

    // ---- Floating point. Add a64_precision(size).

    // d, n
    A64_FMOV = 0x1e204000,
    A64_FABS = 0x1e20c000,
    A64_FNEG = 0x1e214000,
    A64_FSQRT = 0x1e21c000,
    A64_FCVT_TO_S = 0x1e224000, // the precision is that of n
    A64_FCVT_TO_D = 0x1e22c000,
    A64_FCVT_TO_H = 0x1e23c000,
    A64_FRINTN = 0x1e244000,
    A64_FRINTP = 0x1e24c000,
    A64_FRINTM = 0x1e254000,
    A64_FRINTZ = 0x1e25c000,
    A64_FRINTA = 0x1e264000,
    A64_FRINTX = 0x1e274000,
    A64_FRINTI = 0x1e27c000,
    // d, n, m
    A64_FMUL = 0x1e200800,
    A64_FDIV = 0x1e201800,
    A64_FADD = 0x1e202800,
    A64_FSUB = 0x1e203800,
    A64_FMAX = 0x1e204800,
    A64_FMIN = 0x1e205800,
    A64_FMAXNM = 0x1e206800,
    A64_FMINNM = 0x1e207800,
    A64_FNMUL = 0x1e208800,
    // d, n, m, a
    A64_FMADD = 0x1f000000,  // a + n * m
    A64_FMSUB = 0x1f008000,  // a - n * m
    A64_FNMADD = 0x1f200000, // -a - n * m
    A64_FNMSUB = 0x1f208000, // -a + n * m
    // n, and m unless it is compared with zero
    A64_FCMP = 0x1e202000,
    A64_FCMP_ZERO = 0x1e202008,
    A64_FCMPE = 0x1e202010,
    A64_FCMPE_ZERO = 0x1e202018,
    // As their integer namesakes.
    A64_FCCMP = 0x1e200400,
    A64_FCCMPE = 0x1e200410,
    A64_FCSEL = 0x1e200c00,
    A64_FMOV_IMMEDIATE = 0x1e201000, // d, a64_float_immediate
    // d, n, and a64_width for the one that is a general register
    A64_FCVTNS = 0x1e200000,
    A64_FCVTNU = 0x1e210000,
    A64_SCVTF = 0x1e220000,
    A64_UCVTF = 0x1e230000,
    A64_FCVTAS = 0x1e240000,
    A64_FCVTAU = 0x1e250000,
    A64_FCVTPS = 0x1e280000,
    A64_FCVTPU = 0x1e290000,
    A64_FCVTMS = 0x1e300000,
    A64_FCVTMU = 0x1e310000,
    A64_FCVTZS = 0x1e380000,
    A64_FCVTZU = 0x1e390000,
    A64_FMOV_TO_GENERAL = 0x1e260000,
    A64_FMOV_FROM_GENERAL = 0x1e270000,
    // d, n, with nothing to add: the upper 8 bytes of a vector register
    A64_FMOV_FROM_UPPER = 0x9eae0000,
    A64_FMOV_TO_UPPER = 0x9eaf0000,

    // ---- Vectors. Add A64_FULL for 16 bytes.

    // d, n, m
    A64_V_AND = 0x0e201c00,
    A64_V_BIC = 0x0e601c00,
    A64_V_ORR = 0x0ea01c00,
    A64_V_ORN = 0x0ee01c00,
    A64_V_EOR = 0x2e201c00,
    A64_V_BSL = 0x2e601c00,
    A64_V_BIT = 0x2ea01c00,
    A64_V_BIF = 0x2ee01c00,
    A64_V_TBL = 0x0e000000,
    A64_V_EXT = 0x2e000000, // and the first byte's index, shifted left by 11
    // d, n, m, a64_lanes
    A64_V_ADD = 0x0e208400,
    A64_V_SUB = 0x2e208400,
    A64_V_MUL = 0x0e209c00,
    A64_V_MLA = 0x0e209400,
    A64_V_MLS = 0x2e209400,
    A64_V_CMEQ = 0x2e208c00,
    A64_V_CMTST = 0x0e208c00,
    A64_V_CMGT = 0x0e203400,
    A64_V_CMGE = 0x0e203c00,
    A64_V_CMHI = 0x2e203400,
    A64_V_CMHS = 0x2e203c00,
    A64_V_SMAX = 0x0e206400,
    A64_V_SMIN = 0x0e206c00,
    A64_V_SSHL = 0x0e204400,
    A64_V_ADDP = 0x0e20bc00,
    A64_V_UZP1 = 0x0e001800,
    A64_V_TRN1 = 0x0e002800,
    A64_V_ZIP1 = 0x0e003800,
    A64_V_UZP2 = 0x0e005800,
    A64_V_TRN2 = 0x0e006800,
    A64_V_ZIP2 = 0x0e007800,
    // d, n, a64_lanes
    A64_V_NOT = 0x2e205800,
    A64_V_CNT = 0x0e205800,
    A64_V_NEG = 0x2e20b800,
    A64_V_ABS = 0x0e20b800,
    A64_V_CMEQ_ZERO = 0x0e209800,
    A64_V_CMLT_ZERO = 0x0e20a800,
    A64_V_REV64 = 0x0e200800,
    A64_V_XTN = 0x0e212800, // the lanes are the narrow ones
    A64_V_ADDV = 0x0e31b800,
    // d, n, and m where there is one; A64_DOUBLE_LANES
    A64_V_FADD = 0x0e20d400,
    A64_V_FSUB = 0x0ea0d400,
    A64_V_FMUL = 0x2e20dc00,
    A64_V_FDIV = 0x2e20fc00,
    A64_V_FMLA = 0x0e20cc00,
    A64_V_FMLS = 0x0ea0cc00,
    A64_V_FCMEQ = 0x0e20e400,
    A64_V_FCMGE = 0x2e20e400,
    A64_V_FCMGT = 0x2ea0e400,
    A64_V_FABS = 0x0ea0f800,
    A64_V_FNEG = 0x2ea0f800,
    A64_V_FSQRT = 0x2ea1f800,
    A64_V_SCVTF = 0x0e21d800,
    A64_V_FCVTZS = 0x0ea1b800,
    // d, n, and the lanes' size and the count together from bit 16
    A64_V_SHL = 0x0f005400,
    A64_V_SSHLL = 0x0f00a400,
    A64_V_SSHR = 0x0f000400,
    // d, n, a64_lane
    A64_V_DUP_LANE = 0x0e000400,
    A64_V_DUP_GENERAL = 0x0e000c00,
    A64_V_SMOV = 0x0e002c00, // A64_FULL for an 8-byte result
    A64_V_UMOV = 0x0e003c00,
    A64_V_INS_GENERAL = 0x4e001c00,
    A64_V_INS_LANE = 0x6e000400, // and the source lane's offset in bytes, shifted left by 11
    A64_V_DUP_SCALAR = 0x5e000400,
    // d, a64_vector_byte
    A64_V_MOVI_BYTES = 0x0f00e400,
    A64_V_MOVI_MASK = 0x2f00e400, // a bit for each of eight bytes

    // ---- System

    A64_UDF = 0,
    A64_SVC = 0xd4000001, // 16 bits, shifted left by 5
    A64_BRK = 0xd4200000,
    A64_NOP = 0xd503201f,
    A64_YIELD = 0xd503203f,
    A64_XPACLRI = 0xd50320ff,
    A64_PACIASP = 0xd503233f,
    A64_AUTIASP = 0xd50323bf,
    A64_BTI_C = 0xd503245f,
    A64_BTI_J = 0xd503249f,
    A64_BTI_JC = 0xd50324df,
    A64_CLREX = 0xd5033f5f,
    A64_DMB_ISH = 0xd5033bbf,
    A64_DMB_ISHLD = 0xd50339bf,
    A64_DSB_ISH = 0xd5033b9f,
    A64_ISB = 0xd5033fdf,
    // d, and a system register such as the one below
    A64_MRS = 0xd5200000,
    A64_MSR = 0xd5000000,
    A64_TPIDR_EL0 = 0xde82 << 5,
} A64Opcode;
