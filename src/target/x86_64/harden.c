// Stack guards, stack probes and the marks of control-flow enforcement.
#include "target/x86_64/harden.h"

#include "codegen/property.h"

// Where glibc and musl keep the secret, in the thread's control block.
enum { SECRET_OFFSET = 0x28 };

static void with_secret(Stream *stream, X86Opcode opcode, X86Register reg) {
    x86_emit(stream, &(X86Instruction){.opcode = opcode,
                                       .size = 8,
                                       .segment = X86_SEGMENT_FS,
                                       .operands = {x86_register(reg),
                                                    x86_memory(X86_NO_REGISTER, SECRET_OFFSET)}});
}

void x86_set_guard(Stream *stream, X86Operand guard, X86Register spare) {
    with_secret(stream, X86_MOV_R_RM, spare);
    x86_emit2(stream, X86_MOV_RM_R, 8, guard, x86_register(spare));
    x86_emit2(stream, X86_XOR_RM_R, 4, x86_register(spare), x86_register(spare));
}

void x86_check_guard(Stream *stream, X86Operand guard, X86Register spare, ObjSymbol smashed) {
    x86_emit2(stream, X86_MOV_R_RM, 8, x86_register(spare), guard);
    with_secret(stream, X86_SUB_R_RM, spare);
    x86_jump(stream, X86_CC_NE, smashed);
}

// The comparison is signed so that a goal which has wrapped below zero is never reached.
void x86_probe_down_to(Stream *stream, X86Register goal) {
    const X86Operand top = x86_register(X86_RSP);
    ObjSymbol again = object_label(stream->object);
    stream_define(stream, again);
    x86_emit2(stream, X86_CMP_RM_I, 8, x86_memory(X86_RSP, 0), x86_immediate(0));
    x86_emit2(stream, X86_SUB_RM_I, 8, top, x86_immediate(X86_PROBE_INTERVAL));
    x86_emit2(stream, X86_CMP_RM_R, 8, top, x86_register(goal));
    x86_jump(stream, X86_CC_G, again);
    x86_emit2(stream, X86_MOV_RM_R, 8, top, x86_register(goal));
    x86_emit2(stream, X86_CMP_RM_I, 8, x86_memory(X86_RSP, 0), x86_immediate(0));
}

void x86_jump_untracked(Stream *stream, const Dialect *dialect, X86Operand target) {
    bool is_tracking = dialect->hardening.flow & PROTECTS_BRANCHES;
    x86_emit(stream, &(X86Instruction){.opcode = X86_JMP_RM,
                                       .size = 8,
                                       .prefix = is_tracking ? X86_NOTRACK : 0,
                                       .operands = {target}});
}

void x86_note_hardening(Stream *stream, const Dialect *dialect) {
    property_note_protections(stream, dialect->hardening.flow, GNU_PROPERTY_X86_FEATURE_1_AND,
                              GNU_PROPERTY_X86_FEATURE_1_IBT, GNU_PROPERTY_X86_FEATURE_1_SHSTK);
}
