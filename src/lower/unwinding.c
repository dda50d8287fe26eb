// -fexceptions. C catches nothing, but an exception of C++ or the cancellation of a thread runs the
// cleanups of each scope that it leaves, and then goes on.
#include "lower/sanitize/hooks.h"

void lower_land_call(Lowering *l, IrValue call) {
    ir_set_landing(&l->ir, call, lower_needed_label(l, &l->landing->from_call),
                   object_symbol(l->stream->object, STR("__gcc_personality_v0")));
}

void lower_run_cleanup(Lowering *l, const OpenGuard *open) {
    Landing *current = l->landing;
    l->landing = open->landing->outer;
    lower_value(l, open->guard->cleanup);
    l->landing = current;
}

static IrSlot exception_slot(Lowering *l) {
    if (!l->has_exception_slot)
        l->exception = lower_lasting_pointer(l);
    l->has_exception_slot = true;
    return l->exception;
}

static void go_on_unwinding(Lowering *l) {
    if (l->landing) {
        ir_jump(&l->ir, lower_needed_label(l, &l->landing->from_inner));
        return;
    }
    if (l->checks)
        sanitize_abandon_frames(l);
    IrPassed exception = {.value = ir_get(&l->ir, exception_slot(l)), .type = IR_POINTER};
    lower_runtime_call(l, "_Unwind_Resume", (IrPassed){0}, &exception, 1);
    ir_trap(&l->ir);
}

void lower_close_landing(Lowering *l, const OpenGuard *open) {
    const Landing *landing = open->landing;
    l->landing = landing->outer;
    if (landing->from_call == IR_NO_LABEL && landing->from_inner == IR_NO_LABEL)
        return;
    IrLabel past = ir_new_label(&l->ir);
    ir_jump(&l->ir, past);
    if (landing->from_call != IR_NO_LABEL)
        ir_set(&l->ir, exception_slot(l), ir_place_landing(&l->ir, landing->from_call));
    if (landing->from_inner != IR_NO_LABEL)
        ir_place_label(&l->ir, landing->from_inner);
    lower_value(l, open->guard->cleanup);
    go_on_unwinding(l);
    ir_place_label(&l->ir, past);
}
