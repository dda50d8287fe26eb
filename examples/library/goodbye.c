#include "greet.h"

#include <stdio.h>

void goodbye(const char *name) {
    printf("Goodbye, %s.\n", name);
}
