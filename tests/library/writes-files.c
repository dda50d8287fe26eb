// Strings and files become an object or a program.
// RUN: rm -rf %t && mkdir %t && cd %t && %cc %s %libkiln -o host
// RUN: echo 'int g(void) { return N; }' > g.c && ./host
// RUN: ./program | grep -x 42
// RUN: gcc both.o -o both && ./both | grep -x 42
// RUN: gcc main.o -DN=7 g.c -o one && ./one | grep -x 7
#include "Inputs/host.h"

static const char text[] =
    "#include <stdio.h>\nint g(void); int main() { printf(\"%d\\n\", g()); }";

int main(void) {
    KilnContext *context = kiln_create(print_text, NULL);
    assert(kiln_set_options(context, OPTIONS("-DN=42", "-lm")));
    assert(kiln_compile_string(context, "main.c", text) && kiln_write_object(context, "main.o"));
    assert(kiln_compile_string(context, "main.c", text) && kiln_compile_file(context, "g.c"));
    assert(kiln_write_object(context, "both.o"));
    assert(kiln_compile_string(context, "main.c", text) && kiln_compile_file(context, "g.c"));
    assert(kiln_write_program(context, "program"));
    assert(kiln_compile_string(context, "main.c", text) && !kiln_write_program(context, "program"));
    kiln_destroy(context);
}
