// What AArch64 has for each operation on lanes. target/aarch64/intrinsic.h says how to read it.
#include "machine/lanes.h"

#include "machine/aarch64_features.h"

// clang-format off
#define ROW(operation, size, text) {LANES_##operation, size, 0, text, A64_HAS_SIMD}
#define NARROW(operation, form, ...)                                                               \
    ROW(operation, 1, form("16b", "8h", __VA_ARGS__)),                                             \
    ROW(operation, 2, form("8h", "4s", __VA_ARGS__)),                                              \
    ROW(operation, 4, form("4s", "2d", __VA_ARGS__))
#define ALL(operation, form, ...)                                                                  \
    NARROW(operation, form, __VA_ARGS__), ROW(operation, 8, form("2d", "", __VA_ARGS__))
#define FLOATS(operation, form, ...)                                                               \
    ROW(operation, 4, form("4s", "", __VA_ARGS__)), ROW(operation, 8, form("2d", "", __VA_ARGS__))

// The forms are given the lanes, and those of twice their size.
#define OF(lanes, name, d, n, m) name " v%" d "." lanes ", v%" n "." lanes ", v%" m "." lanes
#define UNARY(lanes, wide, name) name " v%0." lanes ", v%1." lanes
#define BINARY(lanes, wide, name) OF(lanes, name, "0", "1", "2")
#define TURNED(lanes, wide, name) OF(lanes, name, "0", "2", "1")
#define OPPOSITE(lanes, wide, name) OF(lanes, name, "t", "1", "2") "; not v%0.16b, v%t.16b"
#define IMMEDIATE(lanes, wide, name) UNARY(lanes, wide, name) ", #%i"
#define WIDENING(lanes, wide, name) name " v%0." wide ", v%1." lanes ", #0"
// A shift takes its count from the first byte of a lane, and goes right if that is negative.
#define PREPARED(lanes, wide, name, steps) steps OF(lanes, name, "0", "1", "t")
#define SPREAD "dup v%t.16b, v%2.b[0]; "
#define NEGATE(source) "neg v%t.16b, v%" source ".16b; "

const LaneInstruction aarch64_lanes[] = {
    ALL(ADD, BINARY, "add"),
    ALL(SUBTRACT, BINARY, "sub"),
    ROW(AND, 0, BINARY("16b", "", "and")),
    ROW(OR, 0, BINARY("16b", "", "orr")),
    ROW(XOR, 0, BINARY("16b", "", "eor")),
    NARROW(MULTIPLY, BINARY, "mul"),
    ALL(SHIFT_LEFT, IMMEDIATE, "shl"),
    ALL(SHIFT_RIGHT, IMMEDIATE, "ushr"),
    ALL(SHIFT_SIGNED, IMMEDIATE, "sshr"),
    ALL(SHIFT_ALL_LEFT, PREPARED, "ushl", SPREAD),
    ALL(SHIFT_ALL_RIGHT, PREPARED, "ushl", SPREAD NEGATE("t")),
    ALL(SHIFT_ALL_SIGNED, PREPARED, "sshl", SPREAD NEGATE("t")),
    ALL(SHIFT_EACH_LEFT, BINARY, "ushl"),
    ALL(SHIFT_EACH_RIGHT, PREPARED, "ushl", NEGATE("2")),
    ALL(SHIFT_EACH_SIGNED, PREPARED, "sshl", NEGATE("2")),
    ROW(AND_NOT, 0, TURNED("16b", "", "bic")),
    ROW(CHOOSE, 0, OF("16b", "bsl", "1", "2", "3")),
    ALL(EQUAL, BINARY, "cmeq"),
    ALL(GREATER, BINARY, "cmgt"),
    ALL(GREATER_UNSIGNED, BINARY, "cmhi"),
    NARROW(LEAST_SIGNED, BINARY, "smin"),
    NARROW(GREATEST_SIGNED, BINARY, "smax"),
    NARROW(LEAST_UNSIGNED, BINARY, "umin"),
    NARROW(GREATEST_UNSIGNED, BINARY, "umax"),
    FLOATS(FLOAT_EQUAL, BINARY, "fcmeq"),
    FLOATS(FLOAT_UNEQUAL, OPPOSITE, "fcmeq"),
    FLOATS(FLOAT_LESS, TURNED, "fcmgt"),
    FLOATS(FLOAT_NOT_GREATER, TURNED, "fcmge"),
    FLOATS(SQUARE_ROOT, UNARY, "fsqrt"),
    FLOATS(TO_FLOAT, UNARY, "scvtf"),
    FLOATS(FROM_FLOAT, UNARY, "fcvtzs"),
    ROW(WIDEN_LOW, 1, WIDENING("8b", "8h", "ushll")),
    ROW(WIDEN_LOW, 2, WIDENING("4h", "4s", "ushll")),
    ROW(WIDEN_LOW, 4, WIDENING("2s", "2d", "ushll")),
    NARROW(WIDEN_HIGH, WIDENING, "ushll2"),
    ROW(WIDEN_LOW_SIGNED, 1, WIDENING("8b", "8h", "sshll")),
    ROW(WIDEN_LOW_SIGNED, 2, WIDENING("4h", "4s", "sshll")),
    ROW(WIDEN_LOW_SIGNED, 4, WIDENING("2s", "2d", "sshll")),
    NARROW(WIDEN_HIGH_SIGNED, WIDENING, "sshll2"),
    ROW(CUT, 2, BINARY("16b", "", "uzp1")),
    ROW(CUT, 4, BINARY("8h", "", "uzp1")),
    ROW(CUT, 8, BINARY("4s", "", "uzp1")),
    ROW(SLIDE_DOWN, 0, OF("16b", "ext", "0", "1", "1") ", #%i"),
    ROW(SUM, 1, "addv b%0, v%1.16b"),
    ROW(SUM, 2, "addv h%0, v%1.8h"),
    ROW(SUM, 4, "addv s%0, v%1.4s"),
    ROW(SUM, 8, "addp d%0, v%1.2d"),
    ROW(SPLAT, 1, "dup v%0.16b, v%1.b[0]"),
    ROW(SPLAT, 2, "dup v%0.8h, v%1.h[0]"),
    ROW(SPLAT, 4, "dup v%0.4s, v%1.s[0]"),
    ROW(SPLAT, 8, "dup v%0.2d, v%1.d[0]"),
    ROW(FROM_SCALAR, 4, "fmov s%0, w%1"),
    ROW(FROM_SCALAR, 8, "fmov d%0, x%1"),
    ROW(TO_SCALAR, 4, "fmov w%0, s%1"),
    ROW(TO_SCALAR, 8, "fmov x%0, d%1"),
    {0},
};
// clang-format on
