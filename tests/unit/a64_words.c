// AArch64's words: the immediates that code generators ask for mean what was asked, and whatever is
// printed reads back as the same instruction.
#include "target/aarch64/table.h"

#include <setjmp.h>
#include <stdlib.h>

#include <cmocka.h>

static uint64_t random_bits(unsigned *seed) {
    uint64_t bits = 0;
    for (int i = 0; i < 4; i++)
        bits = bits << 16 ^ (unsigned)rand_r(seed);
    return bits;
}

// The last operand that is a number.
static uint64_t immediate_of(uint32_t word) {
    A64Operand operands[A64_MAX_OPERANDS];
    assert_non_null(a64_decode(word, operands));
    return operands[operands[2].class == A64_IS_NUMBER ? 2 : 1].value.addend;
}

static void finds_every_logical_immediate(void **state) {
    (void)state;
    unsigned count = 0;
    for (uint32_t field = 0; field < 1 << 13; field++) {
        A64Operand operands[A64_MAX_OPERANDS];
        if (!a64_decode(A64_AND_IMMEDIATE | A64_WIDE | field << 10, operands))
            continue;
        uint64_t value = operands[2].value.addend;
        uint32_t found = a64_logical_immediate(value, 8);
        assert_int_equal(immediate_of(A64_AND_IMMEDIATE | A64_WIDE | found), value);
        count += found == field << 10;
    }
    assert_int_equal(count, 5334);
}

static uint64_t after(uint32_t word, uint64_t held) {
    if ((word & ~A64_WIDE) >> 23 != A64_MOVK >> 23)
        return immediate_of(word);
    unsigned shift = 16 * a64_bits_at(word, 21, 2);
    return (held & ~((uint64_t)0xffff << shift)) | immediate_of(word) << shift;
}

static void builds_any_constant(void **state) {
    (void)state;
    unsigned seed = 1;
    for (int round = 0; round < 20000; round++) {
        const uint64_t halves[] = {0, 0xffff, 0x5555, 0x0ff0, random_bits(&seed) & 0xffff};
        uint64_t value = 0, held = 0;
        for (int i = 0; i < 4; i++)
            value = value << 16 | halves[rand_r(&seed) % COUNT_OF(halves)];
        uint32_t words[A64_LONGEST_CONSTANT];
        unsigned size = round % 4 ? 8 : 4, count = a64_constant_words(words, value, size);
        for (unsigned i = 0; i < count; i++)
            held = after(words[i], held);
        assert_int_equal(held, size == 8 ? value : (uint32_t)value);
        assert_in_range(count, 1, size / 2);
    }
}

static void reads_what_it_prints(void **state) {
    (void)state;
    Arena arena = {.heap = heap_create()};
    Diagnostics *diag = diag_create(arena.heap, sources_create(&arena), NULL, "test");
    Stream *stream = stream_create(&arena, diag, &a64_assembly, STREAM_OBJECT);
    Buffer first = {.arena = &arena}, second = {.arena = &arena};
    unsigned seed = 1, count = 0;
    for (const A64Rows *group = a64_groups; group < a64_groups + A64_GROUP_COUNT; group++)
        for (size_t i = 0; i < 40 * group->count; i++) {
            const A64Row *row = &group->rows[i % group->count];
            uint32_t word = row->bits ^ ((uint32_t)random_bits(&seed) & ~row->fixed);
            uint64_t target;
            first.length = second.length = 0;
            if (a64_print_word(&first, word, 0, &target, NULL) || first.bytes[0] == '.')
                continue;
            word = a64_word_of(stream, buffer_contents(&first), NO_POSITION);
            a64_print_word(&second, word, 0, &target, NULL);
            assert_string_equal(buffer_terminate(&first), buffer_terminate(&second));
            count++;
        }
    assert_true(count > 30000);
    heap_destroy(arena.heap);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(finds_every_logical_immediate),
                                       cmocka_unit_test(builds_any_constant),
                                       cmocka_unit_test(reads_what_it_prints)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
