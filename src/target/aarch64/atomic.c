// Atomic changes: one instruction with LSE, and otherwise a loop round an exclusive load and store.
#include "target/aarch64/atomic.h"

#include "machine/aarch64_features.h"

enum { STATUS = A64_X16, CHANGED = A64_X17 };

// How each operation from IR_ATOMIC_EXCHANGE on is done.
static const struct {
    uint32_t combination; // of the old value and the operand, in a loop
    uint32_t single;      // with LSE
    uint32_t preparation; // of the operand for that, from zero
} ways[] = {
    {0, A64_SWP, 0},
    {A64_ADD, A64_LDADD, 0},
    {A64_SUB, A64_LDADD, A64_SUB},
    {A64_AND, A64_LDCLR, A64_ORN},
    {A64_ORR, A64_LDSET, 0},
    {A64_EOR, A64_LDEOR, 0},
    {A64_AND, 0, 0},
    {0, A64_CAS, 0},
};
_Static_assert(COUNT_OF(ways) == IR_COMPARE_EXCHANGE - IR_ATOMIC_EXCHANGE + 1, "a row for each");

static bool acquires(IrOrder order) {
    return order != IR_RELAXED && order != IR_RELEASE;
}

static bool releases(IrOrder order) {
    return order >= IR_RELEASE;
}

static void emit_single(Stream *stream, const A64Atomic *atomic) {
    uint32_t word = ways[atomic->operation - IR_ATOMIC_EXCHANGE].single;
    uint32_t preparation = ways[atomic->operation - IR_ATOMIC_EXCHANGE].preparation;
    word |= a64_access_size(atomic->size);
    if (atomic->operation == IR_COMPARE_EXCHANGE) {
        word |= (acquires(atomic->order) ? A64_CAS_ACQUIRES : 0) |
                (releases(atomic->order) ? A64_CAS_RELEASES : 0);
        a64_emit(stream, a64_dnm(a64_mov(8), atomic->result, 0, atomic->operand));
        a64_emit(stream, a64_dnm(word, atomic->desired, atomic->address, atomic->result));
        return;
    }
    if (preparation)
        a64_emit(stream, a64_dnm(preparation | A64_WIDE, CHANGED, A64_ZR, atomic->operand));
    word |=
        (acquires(atomic->order) ? A64_ACQUIRES : 0) | (releases(atomic->order) ? A64_RELEASES : 0);
    a64_emit(stream, a64_dnm(word, atomic->result, atomic->address,
                             preparation ? CHANGED : atomic->operand));
}

// Returns the register that holds what is to be stored.
static unsigned emit_change(Stream *stream, const A64Atomic *atomic, ObjSymbol done) {
    uint32_t combination = ways[atomic->operation - IR_ATOMIC_EXCHANGE].combination;
    if (atomic->operation == IR_COMPARE_EXCHANGE) {
        uint32_t comparison = A64_SUBS_EXTENDED | a64_width(atomic->size) |
                              a64_extended(A64_UXTB + __builtin_ctz(atomic->size), 0);
        a64_emit(stream, a64_dnm(comparison, A64_ZR, atomic->result, atomic->operand));
        a64_jump(stream, A64_NE, done);
        return atomic->desired;
    }
    if (!combination)
        return atomic->operand;
    a64_emit(stream, a64_dnm(combination | A64_WIDE, CHANGED, atomic->result, atomic->operand));
    if (atomic->operation == IR_ATOMIC_NAND)
        a64_emit(stream, a64_dnm(A64_ORN | A64_WIDE, CHANGED, A64_ZR, CHANGED));
    return CHANGED;
}

static void emit_loop(Stream *stream, const A64Atomic *atomic) {
    uint32_t size = a64_access_size(atomic->size);
    ObjSymbol again = object_labels(stream->object, 2), done = again + 1;
    stream_define(stream, again);
    a64_emit(stream, a64_dn((acquires(atomic->order) ? A64_LDAXR : A64_LDXR) | size, atomic->result,
                            atomic->address));
    unsigned stored = emit_change(stream, atomic, done);
    a64_emit(stream, a64_dnm((releases(atomic->order) ? A64_STLXR : A64_STXR) | size, stored,
                             atomic->address, STATUS));
    a64_branch(stream, a64_d(A64_CBNZ, STATUS), again);
    stream_define(stream, done);
}

void a64_emit_atomic(Stream *stream, FeatureSet features, const A64Atomic *atomic) {
    if (features & A64_HAS_LSE && ways[atomic->operation - IR_ATOMIC_EXCHANGE].single)
        emit_single(stream, atomic);
    else
        emit_loop(stream, atomic);
}
