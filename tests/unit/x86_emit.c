// Whatever a code generator emits, the object that it gets directly has the same code as the one
// that comes from assembling the printed text.
#include "as/as.h"
#include "target/x86_64/table.h"

#include <setjmp.h>
#include <stdlib.h>

#include <cmocka.h>

enum { ROUNDS_PER_ROW = 60 };

static X86Operand random_memory(unsigned *seed, ObjSymbol symbol) {
    static const int32_t displacements[] = {0, 0, 1, -128, 127, 128, -129, INT32_MIN};
    int32_t displacement = displacements[rand_r(seed) % COUNT_OF(displacements)];
    X86Register base = rand_r(seed) % 16, index = rand_r(seed) % 16;
    if (rand_r(seed) % 8 == 0)
        return x86_symbol(symbol, X86_PLAIN, displacement % 1000);
    if (index == X86_RSP || rand_r(seed) % 2)
        return x86_memory(base, displacement);
    return x86_indexed(rand_r(seed) % 4 ? base : X86_NO_REGISTER, index, rand_r(seed) % 4,
                       displacement);
}

static X86Operand random_operand(unsigned *seed, unsigned pattern, unsigned size,
                                 ObjSymbol symbol) {
    static const int32_t immediates[] = {0, 1, -1, 127, -128, 128, 30000, -2000000000};
    X86Class class = PATTERN_CLASS(pattern);
    if (PATTERN_PLACE(pattern) == PLACE_IMMEDIATE) {
        unsigned bytes = pattern_bytes(pattern, size, 16);
        return x86_immediate(immediates[rand_r(seed) % (bytes == 1 ? 6 : bytes == 2 ? 7 : 8)]);
    }
    if (pattern & OR_MEMORY && (class == CLASS_NONE || rand_r(seed) % 2))
        return random_memory(seed, symbol);
    unsigned number = PATTERN_PLACE(pattern) == PLACE_IMPLIED
                          ? PATTERN_SPECIAL(pattern) - SPECIAL_FIRST
                          : (unsigned)rand_r(seed) % 16;
    return x86_register(class == CLASS_X87      ? X86_ST0 + number % 8
                        : class == CLASS_VECTOR ? X86_XMM0 + number
                                                : number);
}

// Between two registers, text cannot say which of two equal encodings is meant.
static bool has_twin(const X86Instruction *instruction) {
    const X86Row *row = &x86_rows[instruction->opcode];
    bool has_memory =
        instruction->operands[0].kind == X86_MEMORY || instruction->operands[1].kind == X86_MEMORY;
    for (const X86Row *earlier = x86_rows; earlier < row; earlier++)
        if (strcmp(earlier->mnemonic, row->mnemonic) == 0 && !has_memory)
            return true;
    return row->flags & W1 && strcmp(row->mnemonic, "movq") == 0;
}

static void emit_row(Stream *stream, X86Opcode opcode, unsigned *seed, ObjSymbol symbol) {
    const X86Row *row = &x86_rows[opcode];
    uint16_t patterns[X86_MAX_OPERANDS];
    X86Instruction instruction = {.opcode = opcode, .size = 1 << rand_r(seed) % 4};
    if (row->flags & VEX && !(row->flags & SSE))
        instruction.vex_length = row->flags & VEX128 ? 16 : 32;
    unsigned count = row_patterns(row, instruction.vex_length == 0, patterns);
    if (PATTERN_PLACE(row->operands[0]) == PLACE_TARGET ||
        (row->flags & BWLQ && !(row->flags & instruction.size)) ||
        (row->flags & NO_SUFFIX && row->flags & STACK && instruction.size != 8))
        return;
    for (unsigned i = 0; i < count; i++)
        instruction.operands[i] = random_operand(seed, patterns[i], instruction.size, symbol);
    if (has_twin(&instruction))
        return;
    if (count <= 2 && instruction.vex_length == 0)
        x86_emit2(stream, opcode, instruction.size, instruction.operands[0],
                  instruction.operands[1]);
    else
        x86_emit(stream, &instruction);
}

static Str emit_all(Stream *stream) {
    Object *object = stream->object;
    ObjSymbol near = object_label(object), far = object_label(object);
    unsigned seed = 1;
    stream_define(stream, near);
    for (X86Opcode opcode = 0; opcode < X86_NAMED_COUNT; opcode++) {
        ObjSymbol skip = object_label(object);
        x86_jump(stream, opcode % (X86_CC_ALWAYS + 1), skip);
        for (int round = 0; round < ROUNDS_PER_ROW; round++)
            emit_row(stream, opcode, &seed, far);
        stream_define(stream, skip);
    }
    x86_load_address(stream, X86_R9, near);
    x86_load_address(stream, X86_RAX, far);
    x86_call(stream, far);
    stream_end_function(stream, near);
    object_name(object, near, STR("near"));
    object_name(object, far, STR("far"));
    object_details(object, near)->binds_locally = true;
    return stream_finish(stream);
}

static void text_and_object_agree(void **state) {
    (void)state;
    Arena arena = {.heap = heap_create()};
    Sources *sources = sources_create(&arena);
    Diagnostics *diag = diag_create(arena.heap, sources, NULL, "test");
    Stream *direct = stream_create(&arena, diag, &x86_assembly, STREAM_OBJECT);
    Stream *assembled = stream_create(&arena, diag, &x86_assembly, STREAM_OBJECT);
    emit_all(direct);
    Str text = emit_all(stream_create(&arena, diag, &x86_assembly, STREAM_TEXT));
    text.text = arena_string(&arena, text);
    as_assemble_file(assembled, sources, "printed.s", text, NULL);
    stream_finish(assembled);

    Buffer messages = {.arena = &arena};
    diag_render(diag, &messages);
    assert_string_equal(buffer_terminate(&messages), "");
    const ObjSection *expected = assembled->section, *actual = direct->section;
    assert_true(actual->data.length > 10000);
    assert_int_equal(actual->data.length, expected->data.length);
    assert_memory_equal(actual->data.bytes, expected->data.bytes, expected->data.length);
    assert_int_equal(actual->fixups.count, expected->fixups.count);
    for (uint32_t i = 0; i < expected->fixups.count; i++) {
        assert_int_equal(actual->fixups.items[i].relocation, expected->fixups.items[i].relocation);
        assert_int_equal(actual->fixups.items[i].value.addend,
                         expected->fixups.items[i].value.addend);
    }
    heap_destroy(arena.heap);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(text_and_object_agree)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
