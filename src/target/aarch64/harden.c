// Stack guards, stack probes and branch protection.
#include "target/aarch64/harden.h"

#include "codegen/property.h"

// Turns paciasp and autiasp into pacibsp and autibsp.
enum { SECOND_KEY = 1 << 6 };

// Where glibc and musl keep the secret.
static void load_secret(Quick *quick, unsigned reg) {
    a64_load_address(quick->stream, reg,
                     object_symbol(quick->stream->object, STR("__stack_chk_guard")));
    a64_load_from(quick, IR_I64, reg, a64_memory(reg, 0));
}

void a64_set_guard(Quick *quick, A64Memory guard) {
    load_secret(quick, SPARE);
    a64_store_to(quick, IR_I64, guard, SPARE);
    emit(quick, a64_d(A64_MOVZ, SPARE));
}

void a64_check_guard(Quick *quick, A64Memory guard, ObjSymbol smashed) {
    a64_load_from(quick, IR_I64, SPARE, guard);
    load_secret(quick, ADDRESS_SPARE);
    emit(quick, a64_dnm(A64_EOR | A64_WIDE, SPARE, SPARE, ADDRESS_SPARE));
    emit(quick, a64_d(A64_MOVZ, ADDRESS_SPARE));
    a64_branch(quick->stream, a64_d(A64_CBNZ | A64_WIDE, SPARE), smashed);
}

void a64_report_smashing(Quick *quick, ObjSymbol smashed) {
    stream_define(quick->stream, smashed);
    // The stack pointer may have been restored from memory that was overrun.
    if (quick->function->moves_stack)
        a64_load_address_of(quick, A64_SP, a64_in_frame(quick->guard & -FRAME_ALIGNMENT));
    a64_call(quick->stream, object_symbol(quick->stream->object, STR("__stack_chk_fail")));
}

void a64_probe(Stream *stream) {
    a64_emit(stream, a64_at_offset(a64_dn(A64_LDR_X, A64_ZR, A64_SP), 0));
}

// The comparison is signed so that a goal which has wrapped below zero is never reached.
void a64_probe_down_to(Stream *stream, unsigned goal) {
    ObjSymbol again = stream_mark(stream);
    a64_probe(stream);
    a64_add_constant(stream, A64_SP, A64_SP, -A64_PROBE_INTERVAL, ADDRESS_SPARE);
    a64_emit(stream, a64_dnm(A64_SUBS_EXTENDED | A64_WIDE, A64_ZR, A64_SP, goal) |
                         a64_extended(A64_UXTX, 0));
    a64_jump(stream, A64_GT, again);
    a64_emit(stream, a64_dn(A64_ADD_IMMEDIATE | A64_WIDE, A64_SP, goal));
    a64_probe(stream);
}

void a64_lower_stack(Quick *quick, uint32_t alignment) {
    bool probes = quick->dialect->hardening.probes_stack;
    emit(quick, a64_dn(A64_AND_IMMEDIATE | A64_WIDE, probes ? SPARE : A64_SP, SPARE) |
                    a64_logical_immediate(-(uint64_t)MAX(alignment, FRAME_ALIGNMENT), 8));
    if (probes)
        a64_probe_down_to(quick->stream, SPARE);
}

void a64_allocate_on_stack(Quick *quick, unsigned size, uint32_t alignment) {
    emit(quick,
         a64_dnm(A64_SUB_EXTENDED | A64_WIDE, SPARE, A64_SP, size) | a64_extended(A64_UXTX, 0));
    a64_lower_stack(quick, alignment);
}

static uint32_t key_of(const Dialect *dialect) {
    return dialect->hardening.flow & SIGNS_WITH_SECOND_KEY ? SECOND_KEY : 0;
}

void a64_describe_signing(Stream *stream) {
    stream_cfi(stream, CFI_NEGATE_RA_STATE, 0, 0);
}

void a64_sign_return(Stream *stream, const Dialect *dialect) {
    a64_emit(stream, A64_PACIASP | key_of(dialect));
    a64_describe_signing(stream);
}

void a64_check_return(Stream *stream, const Dialect *dialect) {
    a64_emit(stream, A64_AUTIASP | key_of(dialect));
    a64_describe_signing(stream);
}

// The instruction that signs is a mark too.
void a64_protect_entry(Stream *stream, const Dialect *dialect, bool signs) {
    if (key_of(dialect) != 0)
        stream_cfi(stream, CFI_B_KEY_FRAME, 0, 0);
    if (signs)
        a64_sign_return(stream, dialect);
    else if (dialect->hardening.flow & PROTECTS_BRANCHES)
        a64_emit(stream, A64_BTI_C);
}

void a64_note_hardening(Stream *stream, const Dialect *dialect) {
    property_note_protections(stream, dialect->hardening.flow, GNU_PROPERTY_AARCH64_FEATURE_1_AND,
                              GNU_PROPERTY_AARCH64_FEATURE_1_BTI,
                              GNU_PROPERTY_AARCH64_FEATURE_1_PAC);
}
