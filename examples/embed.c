// Plots a formula that the command line gives, by compiling it with libkiln.
#include <kiln.h>
#include <stdio.h>

enum { ROWS = 12, WIDTH = 30, LONGEST_SOURCE = 4096 };

static void show(const KilnDiagnostic *diagnostic, void *stream) {
    fputs(diagnostic->text, stream);
}

static double square(double x) {
    return x * x;
}

int main(int count, char **words) {
    char source[LONGEST_SOURCE];
    snprintf(source, sizeof source,
             "double square(double);\n"
             "double formula(double x) { return %s; }\n",
             count > 1 ? words[1] : "1 - square(2 * x - 1)");

    KilnContext *context = kiln_create(show, stderr);
    KilnModule *module = NULL;
    if (context && kiln_add_symbol(context, "square", square) &&
        kiln_compile_string(context, "formula.c", source))
        module = kiln_load(context);
    kiln_destroy(context);
    if (!module)
        return 1;

    double (*formula)(double) = kiln_lookup(module, "formula");
    for (int row = 0; row <= ROWS; row++) {
        double y = formula((double)row / ROWS);
        printf("%6.3f %*s\n", y, y > 0 && y <= 2 ? 1 + (int)(y * WIDTH) : 1, "*");
    }
    kiln_unload(module);
    return 0;
}
