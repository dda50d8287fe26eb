// Modules are independent of each other and of their context, and see the host and the C library.
// RUN: %cc %s %libkiln -rdynamic -o %t && %t
// RUN: gcc -fsanitize=address %s %libkiln -rdynamic -o %t && %t 2>&1 | count 0
#include "Inputs/host.h"

#include <dlfcn.h>

int exported = 5;
static int events;

static int seven(void) {
    return 7;
}

static void many_at_once(void) {
    enum { COUNT = 20 };
    KilnContext *context = kiln_create(print_text, NULL);
    KilnModule *modules[COUNT] = {0};
    for (int round = 0; round < 2; round++) {
        for (int i = round; i < COUNT; i += round + 1) {
            char text[100];
            sprintf(text, "int n = %d; int f(void) { return n++; }", 100 * round + i);
            kiln_unload(modules[i]);
            modules[i] = load(context, text);
        }
    }
    kiln_destroy(context);
    for (int i = 0; i < COUNT; i++) {
        assert(call(modules[i], "f") == i % 2 * 100 + i);
        assert(*(int *)kiln_lookup(modules[i], "n") == i % 2 * 100 + i + 1);
        kiln_unload(modules[i]);
    }
}

static void symbols(KilnContext *context) {
    assert(kiln_add_symbol(context, "end", &events) && kiln_add_symbol(context, "rand", abort));
    assert(kiln_add_symbol(context, "rand", seven) && kiln_add_symbol(context, "seven", seven));
    assert(evaluate(context, "int rand(void), (*p)(void) = rand;"
                             "int f(void) { return rand() + p() + (p == rand); }") == 15);
    assert(evaluate(context, "extern int exported; int f(void) { return exported; }") == 5);
    assert(evaluate(context, "int exported = 1, seven = 2;"
                             "int f(void) { return exported + seven; }") == 3);
    assert(evaluate(context, "__attribute__((weak)) int none(); int f() { return !none; }") == 1);
    // The oldest realpath, which a reference with no version would get, refuses NULL.
    assert(evaluate(context, "#include <stdlib.h>\nint f(void) { char *p = realpath(\"/\", 0);"
                             "int c = *p; free(p); return c; }") == '/');
    assert(evaluate(context, "__int128 a = 84, b = 2; int f(void) { return a / b; }") == 42);
    assert(evaluate(context, "_Thread_local int t = 3; int f(void) { return ++t; }") == 4);
}

static void lifetime(KilnContext *context) {
    events = 0;
    KilnModule *module =
        load(context, "#include <stdlib.h>\nextern int end; static void last(void) { end += 10; }"
                      "__attribute__((constructor)) void in(void) { end++; atexit(last); }"
                      "__attribute__((destructor)) void out(void) { end += 100; }");
    assert(module && events == 1);
    assert(!kiln_lookup(module, "last") && !kiln_lookup(module, "puts"));
    kiln_unload(module);
    assert(events == 111);
}

static void several_sources(KilnContext *context) {
    assert(kiln_compile_string(context, "dropped.c", "int g(void) { return 0; }"));
    kiln_discard(context);
    assert(kiln_compile_string(context, "-o", "int g(void) { return 6; }"));
    assert(kiln_compile_string(context, "empty.c", ""));
    assert(evaluate(context, "int g(void); int f(void) { return g(); }") == 6);
}

int main(void) {
    many_at_once();
    const char *const *choices[] = {NULL, OPTIONS("-O2", "-g"), OPTIONS("-lm")};
    KilnContext *context = kiln_create(print_text, NULL);
    for (int i = 0; i < 3; i++) {
        assert(kiln_set_options(context, choices[i]));
        symbols(context);
        lifetime(context);
        several_sources(context);
    }
    assert(evaluate(context, "#include <math.h>\ndouble x = 27; int f(void) { return "
                             "lround(cbrt(x)); }") == 3);
    // A module that cannot go is not mistaken for the next.
    assert(kiln_set_options(context, OPTIONS("-Wl,-z,nodelete")));
    assert(evaluate(context, "int f(void) { return 1; }") == 1);
    assert(evaluate(context, "int f(void) { return 2; }") == 2);
    kiln_destroy(context);
}
