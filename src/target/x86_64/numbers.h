// The bytes of machine code, and the numbers in objects, that more than the instruction table
// names.
#pragma once

enum {
    PREFIX_ES = 0x26,
    PREFIX_CS = 0x2e,
    PREFIX_SS = 0x36,
    PREFIX_DS = 0x3e,
    PREFIX_FS = 0x64,
    PREFIX_GS = 0x65,
    PREFIX_OPERAND_SIZE = 0x66,
    PREFIX_ADDRESS_SIZE = 0x67,
    PREFIX_LOCK = 0xf0,
    PREFIX_REPNZ = 0xf2,
    PREFIX_REPZ = 0xf3,
};

enum { REX = 0x40, REX_W = 8, REX_R = 4, REX_X = 2, REX_B = 1 };

enum {
    OPCODE_ADD = 0x03,
    OPCODE_ADD_IMMEDIATE = 0x81,
    OPCODE_MOV = 0x8b, // to a register
    OPCODE_LEA = 0x8d,
    OPCODE_MOV_TO_SEGMENT = 0x8e,
    OPCODE_NOP = 0x90,
    OPCODE_WAIT = 0x9b,
    OPCODE_MOV_IMMEDIATE = 0xc7,
    OPCODE_FLOAT = 0xd8, // and the seven after it
    OPCODE_LONG_JUMP = 0xe9,
    OPCODE_SHORT_JUMP = 0xeb,
};

// The top bits of ModRM.
enum { MOD_DISPLACEMENT_8 = 0x40, MOD_DISPLACEMENT_32 = 0x80, MOD_REGISTER = 0xc0 };

enum { SHF_X86_64_LARGE = 0x10000000 };
