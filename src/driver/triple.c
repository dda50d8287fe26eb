// Target triples, as options and the names of links spell them.
#include "driver/triple.h"

#include "base/fail.h"

#include <errno.h>

// Reads as far as "linux", and leaves the rest in `text`.
static const Machine *take_system(Str *text) {
    const Machine *machine = machine_named(str_take_until(text, '-'));
    for (int words = 0; machine && words < 2; words++)
        if (str_equal(str_take_until(text, '-'), STR("linux")))
            return machine;
    return NULL;
}

Triple triple_read(Str text) {
    const Machine *machine = take_system(&text);
    bool is_musl = str_equal(text, STR("musl"));
    bool is_known = is_musl || text.length == 0 || str_equal(text, STR("gnu"));
    return (Triple){is_known ? machine : NULL, is_musl};
}

Triple triple_of_program(void) {
    Str name = str_from(program_invocation_short_name);
    return (Triple){take_system(&name), strstr(program_invocation_short_name, "musl-") != NULL};
}

const Machine *choose_machine(const char *option) {
    const Machine *machine = (option ? triple_read(str_from(option)) : triple_of_program()).machine;
    if (option && !machine)
        fail("the target '%s' is not supported", option);
    return machine ? machine : host_machine;
}
