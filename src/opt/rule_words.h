// The words of rules.def, for simplify_rules.c alone. Those of trees stand for lists of nodes, and
// the others for expressions in its function `apply`.
#pragma once

// clang-format off
// NOLINTBEGIN(bugprone-macro-parentheses,readability-identifier-naming): these make lists.

// ---- Leaves and marks
enum { x = NODE_X, y, z, w, C, D, E, R };
#define K(number) NODE_NUMBER, (number)
#define once(tree) NODE_ONCE, tree
#define nsw(tree) NODE_PROMISE, IR_NO_SIGNED_WRAP, tree
#define pointer(tree) NODE_PROMISE, IR_IN_OBJECT, tree
#define exact(tree) NODE_PROMISE, IR_EXACT, tree

// ---- Operations
#define add(a, b) IR_ADD, a, b
#define sub(a, b) IR_SUB, a, b
#define and(a, b) IR_AND, a, b
#define or(a, b) IR_OR, a, b
#define xor(a, b) IR_XOR, a, b
#define mul(a, b) IR_MUL, a, b
#define sdiv(a, b) IR_SDIV, a, b
#define udiv(a, b) IR_UDIV, a, b
#define srem(a, b) IR_SREM, a, b
#define urem(a, b) IR_UREM, a, b
#define shl(a, b) IR_SHL, a, b
#define shr(a, b) IR_SHR, a, b
#define sar(a, b) IR_SAR, a, b
#define rotate(a, b) IR_ROTATE, a, b
#define eq(a, b) IR_EQ, a, b
#define ne(a, b) IR_NE, a, b
#define slt(a, b) IR_SLT, a, b
#define sge(a, b) IR_SGE, a, b
#define sgt(a, b) IR_SGT, a, b
#define sle(a, b) IR_SLE, a, b
#define ult(a, b) IR_ULT, a, b
#define uge(a, b) IR_UGE, a, b
#define ugt(a, b) IR_UGT, a, b
#define ule(a, b) IR_ULE, a, b
#define fadd(a, b) IR_FADD, a, b
#define fsub(a, b) IR_FSUB, a, b
#define fmul(a, b) IR_FMUL, a, b
#define fdiv(a, b) IR_FDIV, a, b
#define feq(a, b) IR_FEQ, a, b
#define fne(a, b) IR_FNE, a, b
#define neg(a) IR_NEG, a
#define not(a) IR_NOT, a
#define bswap(a) IR_BSWAP, a
#define fneg(a) IR_FNEG, a
#define fabs(a) IR_FABS, a
#define sext(a) IR_SEXT, a
#define zext(a) IR_ZEXT, a
#define truncate(a) IR_TRUNCATE, a
#define bitcast(a) IR_BITCAST, a
#define float_to_float(a) IR_FLOAT_TO_FLOAT, a
#define signed_to_float(a) IR_SIGNED_TO_FLOAT, a
#define unsigned_to_float(a) IR_UNSIGNED_TO_FLOAT, a
#define select(a, b, c) IR_SELECT, a, b, c

// ---- Families
#define compare(a, b) NODE_COMPARE, a, b
#define equality(a, b) NODE_EQUALITY, a, b
#define signed_order(a, b) NODE_SIGNED_ORDER, a, b
#define bitwise(a, b) NODE_BITWISE, a, b
#define ring(a, b) NODE_RING, a, b
#define shift(a, b) NODE_SHIFT, a, b
#define float_arithmetic(a, b) NODE_FLOAT_ARITHMETIC, a, b
#define float_compare(a, b) NODE_FLOAT_COMPARE, a, b
#define extend(a) NODE_EXTEND, a

// ---- Only in results. The last three are kin to the comparison that was matched.
#define real(number) NODE_NUMBER, real_bits(type, number)
#define as(wanted, tree) NODE_AS, wanted, tree
#define keep(tree) NODE_PROMISE, m->bound.promises, tree
#define keep_if(fits, tree) NODE_PROMISE, m->bound.promises & ~((fits) ? 0 : IR_NO_SIGNED_WRAP), tree
#define keep_signed(tree) NODE_PROMISE, m->bound.promises & IR_NO_SIGNED_WRAP, tree
#define keep_signed_if(fits, tree) NODE_PROMISE, (fits) ? m->bound.promises & IR_NO_SIGNED_WRAP : 0, tree
#define inverted(a, b) ir_inverted(m->bound.comparison), a, b
#define mirrored(a, b) ir_mirrored(m->bound.comparison), a, b
#define without_sign(a, b) ir_as_unsigned(m->bound.comparison), a, b

// ---- Numbers, at the width of the result or of what is compared
#define r real_value(bound_to(m, R))
#define ones ir_all_ones(type)
#define S(number) ((__int128)(int64_t)(number))
#define U(number) ir_without_sign(type, number)
#define power(count) ((__int128)1 << (count))
#define log2_of(number) __builtin_ctzll(number)
#define fits(number) fits_type(type, number)
#define is_width(count) ((count) >= 8 && is_power_of_two(count))
#define type_of_width(count) (IR_I8 + log2_of((count) / 8))

// ---- Questions about values
#define type_of(value) bound_to(m, value)->type
#define width_of(value) ir_width(type_of(value))
#define bits(value) bounds_of(m, value)->bits
#define most(value) bounds_of(m, value)->most
#define is_natural(value) (bounds_of(m, value)->low >= 0)
#define is_always_natural(value) (is_natural(value) && opt_is_always_defined(m->ssa, m->bound.values[value - x]))
#define fits_signed(value, in) (fits_type(in, bounds_of(m, value)->low) && fits_type(in, bounds_of(m, value)->high))
#define is_constant(value) (bound_to(m, value)->operation == IR_CONSTANT)
#define is_test(value) ir_is_test(bound_to(m, value)->operation)
#define are_alike(a, b) (type_of(a) == type_of(b))
#define are_floats(a, b) (type_of(a) == IR_F32 && type_of(b) == IR_F32)
#define are_short(a, b) (width == 64 && !is_constant(b) && most(b) <= UINT32_MAX && most(a) <= UINT32_MAX)
#define complement(a, b) simplify_counts_complement(m->ssa, m->bound.values[a - x], m->bound.values[b - x], width)
#define narrows(value) has_extension(m->ssa, bound_to(m, value), 2)

// ---- Questions about the moment
#define is_late m->s->is_late
#define is_exact (m->root->notes & IR_EXACT)
// Regrouping loses the promise not to overflow, which is what lets an int index be widened.
#define may_regroup (!(m->root->notes & IR_IN_OBJECT) && (width == 64 || !(m->root->notes & IR_NO_SIGNED_WRAP)))
// Until late, other uses of an extension may yet be found.
#define may_narrow(value) ((is_late && dialect->machine->costs.compares_narrow_integers) || width_of(value) == 32)
#define nans_are_quiet (!dialect->signaling_nans)
#define rounds_to_nearest (!dialect->rounding_math)

// NOLINTEND(bugprone-macro-parentheses,readability-identifier-naming)
// clang-format on
