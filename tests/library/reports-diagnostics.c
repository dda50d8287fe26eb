// Every failure reaches the handler as data, prints nothing, leaks nothing and spoils nothing.
// RUN: gcc -fsanitize=address %s %libkiln -o %t && %t > %t.out 2>&1
// RUN: FileCheck %s --match-full-lines < %t.out && not grep -v '^[012]|' %t.out
#include "Inputs/host.h"

static void print_fields(const KilnDiagnostic *d, void *user) {
    assert(strstr(d->text, d->message));
    fprintf(user, "%d|%s|%u|%u|%s|%.*s\n", d->severity, d->path ? d->path : "", d->line, d->column,
            d->option ? d->option : "", (int)strcspn(d->message, "\n"), d->message);
}

int main(void) {
    KilnContext *context = kiln_create(print_fields, stdout);
    assert(kiln_set_options(context, OPTIONS("-Wall", "-D", "N=3")));
    // CHECK: 1|text.c|2|6|-Wunused-variable|unused variable 'x'
    assert(evaluate(context, "int f(void) {\n\tint x; return N; }") == 3);
    // CHECK-NEXT: 2|text.c|2|5||redefinition of 'a'
    // CHECK-NEXT: 0|text.c|1|5||previous declaration {{.*}}
    assert(!load(context, "int a = 1;\nint a = 2;"));
    // CHECK-NEXT: 2|text.c|1|10||missing.h: No such file or directory
    assert(!load(context, "#include \"missing.h\""));
    // CHECK-NEXT: 2||0|0||missing.c: No such file or directory
    assert(!kiln_compile_file(context, "missing.c"));
    // CHECK-NEXT: 2||0|0||{{.*}}undefined {{.*}}nowhere{{.*}}
    assert(!load(context, "int nowhere(void); int f(void) { return nowhere(); }"));
    // CHECK: 2||0|0||no source has been compiled
    assert(!kiln_load(context));
    // CHECK-NEXT: 2||0|0||{{.*}}'-fnonsense'{{.*}}
    assert(!kiln_set_options(context, OPTIONS("-fnonsense")));
    // CHECK-NEXT: 2||0|0||libkiln does not take options that print{{.*}}
    assert(!kiln_set_options(context, OPTIONS("--help")));
    // CHECK-NEXT: 2||0|0||'a.c' is a source and not an option
    assert(!kiln_set_options(context, OPTIONS("a.c")));
    assert(evaluate(context, "int f(void) { return N; }") == 3);
    // CHECK-NEXT: 2||0|0||cannot write 'missing/a.o': No such file or directory
    assert(kiln_compile_string(context, "a.c", "") && !kiln_write_object(context, "missing/a.o"));
    // CHECK-NEXT: 2||0|0||libkiln does not take the linker's '--version', which prints
    assert(kiln_set_options(context, OPTIONS("-Wl,--version")) && !load(context, ""));
    assert(kiln_compile_string(context, "waiting.c", "int x;"));
    kiln_destroy(context);
}
