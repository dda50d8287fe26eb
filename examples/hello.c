// The smallest program.
#include <stdio.h>

int main(void) {
    puts("Hello from Kiln.");
    return 0;
}
