// 10,000 rounds, with errors and new contexts among them, leave no memory, mapping or descriptor.
// RUN: %cc %s %libkiln -o %t && %t
#include "Inputs/host.h"

#include <malloc.h>
#include <unistd.h>

typedef struct {
    long mapped_pages, resident_pages, allocated, free_descriptor;
} Use;

static Use run_rounds(int count) {
    KilnContext *context = kiln_create(NULL, NULL);
    for (int i = 0; i < count; i++) {
        char text[100];
        sprintf(text, "int abs(int); int f(void) { return abs(%d); }", -i);
        assert(evaluate(context, text) == i);
        if (i % 100 != 0)
            continue;
        assert(!load(context, "int f(void) { return x; }"));
        assert(!load(context, "int g(void); int f(void) { return g(); }"));
        kiln_destroy(kiln_create(NULL, NULL));
    }
    Use use = {.allocated = (long)mallinfo2().uordblks};
    FILE *status = fopen("/proc/self/statm", "r");
    assert(fscanf(status, "%ld %ld", &use.mapped_pages, &use.resident_pages) == 2);
    use.free_descriptor = fileno(status);
    fclose(status);
    kiln_destroy(context);
    return use;
}

int main(void) {
    Use few = run_rounds(200);
    Use many = run_rounds(10000);
    assert(many.free_descriptor == few.free_descriptor);
    assert(many.allocated - few.allocated < 30000);
    // A heap's size and its resident part vary by up to a huge page.
    assert(many.mapped_pages - few.mapped_pages < 1000);
    assert(many.resident_pages - few.resident_pages < 1000);
}
