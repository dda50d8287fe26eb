// The builder folds and canonicalises arithmetic and notes distant uses, and the printer shows it.
#include "ir/builder.h"

#include <setjmp.h>

#include <cmocka.h>

static const IrPassed int32 = {.type = IR_I32};

static Str any_name(void *context, IrSymbol symbol) {
    (void)context;
    (void)symbol;
    return STR("f");
}

static void prints_folded_arithmetic(void **state) {
    (void)state;
    Arena arena = {.heap = heap_create()};
    IrFunction function = {.arena = &arena};
    ir_begin(&function, 1, int32, false);
    IrValue n = ir_get(&function, ir_parameter(&function, int32));
    IrValue half = ir_integer(&function, IR_I32, 4);
    IrValue product = ir_binary(&function, IR_MUL, ir_binary(&function, IR_ADD, half, half), n);
    ir_return(&function, ir_compare(&function, IR_SLT, half, product));
    Buffer text = {.arena = &arena};
    ir_print(&function, &text, any_name, NULL);
    assert_string_equal(buffer_terminate(&text), "function i32 @f(i32 $0) {\n"
                                                 "    $0 = variable.i32\n"
                                                 "    %1 = get.i32 $0\n"
                                                 "    %2 = constant.i32 4\n"
                                                 "    %3 = constant.i32 8\n"
                                                 "    %4 = constant.i32 3\n"
                                                 "    %5 = shl.i32 %1, %4\n"
                                                 "    %6 = sgt.i32 %5, %2\n"
                                                 "    return %6\n"
                                                 "}\n");
    heap_destroy(arena.heap);
}

static void anchors_a_read_that_a_set_overtakes(void **state) {
    (void)state;
    Arena arena = {.heap = heap_create()};
    IrFunction function = {.arena = &arena};
    ir_begin(&function, 1, int32, false);
    IrSlot changed = ir_parameter(&function, int32);
    IrSlot steady = ir_parameter(&function, int32);
    IrValue old = ir_get(&function, changed);
    IrValue same = ir_get(&function, steady);
    ir_set(&function, changed, ir_integer(&function, IR_I32, 1));
    ir_return(&function, ir_binary(&function, IR_ADD, old, same));
    assert_true(function.instructions.items[old].notes & IR_ANCHORED);
    assert_false(function.instructions.items[same].notes & IR_ANCHORED);
    heap_destroy(arena.heap);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(prints_folded_arithmetic),
        cmocka_unit_test(anchors_a_read_that_a_set_overtakes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
