// What the hosts of these tests share.
#define _GNU_SOURCE 1
#include <assert.h>
#include <kiln.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define OPTIONS(...) ((const char *const[]){__VA_ARGS__, NULL})

static inline void print_text(const KilnDiagnostic *diagnostic, void *user) {
    (void)user;
    fputs(diagnostic->text, stdout);
}

static inline KilnModule *load(KilnContext *context, const char *text) {
    return kiln_compile_string(context, "text.c", text) ? kiln_load(context) : NULL;
}

static inline int call(KilnModule *module, const char *name) {
    assert(module);
    int (*function)(void) = kiln_lookup(module, name);
    assert(function);
    return function();
}

// Returns what the function f of `text` returns.
static inline int evaluate(KilnContext *context, const char *text) {
    KilnModule *module = load(context, text);
    int result = call(module, "f");
    kiln_unload(module);
    return result;
}
