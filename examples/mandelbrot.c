// Floating point, structs passed by value, and the maths library.
#include <math.h>
#include <stdio.h>

enum { ROWS = 21, COLUMNS = 72, MOST_STEPS = 200 };

typedef struct {
    double real, imaginary;
} Point;

static Point square_and_add(Point z, Point c) {
    return (Point){z.real * z.real - z.imaginary * z.imaginary + c.real,
                   2 * z.real * z.imaginary + c.imaginary};
}

static char shade(Point c) {
    static const char shades[] = " .:-=+*%";
    Point z = {0, 0};
    for (int step = 1; step < MOST_STEPS; step++) {
        z = square_and_add(z, c);
        if (hypot(z.real, z.imaginary) > 2)
            return shades[(int)log2(step)];
    }
    return '#';
}

int main(void) {
    for (int row = 0; row < ROWS; row++) {
        for (int column = 0; column < COLUMNS; column++)
            putchar(shade((Point){2.8 * column / COLUMNS - 2.1, 2.4 * row / (ROWS - 1) - 1.2}));
        putchar('\n');
    }
    return 0;
}
