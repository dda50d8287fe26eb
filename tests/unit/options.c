// Words are matched against an option table in each of the forms that it allows.
#include "base/options.h"
#include "base/fail.h"

#include <setjmp.h>

#include <cmocka.h>

static const Option options[] = {
    {"-I", 'I', VALUE_SHORT, "DIR", NULL},
    {"-Io", 'o', 0, "", NULL},
    {"--name", 'n', VALUE_LONG, "NAME", NULL},
};
static const OptionTable table = {options, COUNT_OF(options), true};

static void expect(OptionReader *reader, int id, const char *value) {
    Argument argument;
    assert_true(options_next(reader, &argument));
    assert_int_equal(argument.option ? argument.option->id : 0, id);
    assert_string_equal(argument.value ? argument.value : "none", value);
}

static void reads_each_form(void **state) {
    (void)state;
    const char *words[] = {"-Ia", "-I", "b", "-Io", "-Iother", "--name=c", "-name", "d", "-"};
    OptionReader reader = {.table = &table, .words = {words, COUNT_OF(words), 0}};
    expect(&reader, 'I', "a");
    expect(&reader, 'I', "b");
    expect(&reader, 'o', "none");
    expect(&reader, 'I', "other");
    expect(&reader, 'n', "c");
    expect(&reader, 'n', "d");
    expect(&reader, 0, "-");
    assert_false(options_next(&reader, &(Argument){0}));
}

static void read_one(void *word) {
    options_next(&(OptionReader){.table = &table, .words = {word, 1, 0}}, &(Argument){0});
}

static void names_a_bad_word(void **state) {
    (void)state;
    Failure failure;
    assert_false(attempt(read_one, &(const char *){"--names"}, &failure));
    assert_string_equal(failure.message,
                        "unrecognized command-line option '--names'; did you mean '--name'?");
    assert_false(attempt(read_one, &(const char *){"--name"}, &failure));
    assert_string_equal(failure.message, "missing argument to '--name'");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_each_form),
        cmocka_unit_test(names_a_bad_word),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
