// What alloca gives outlasts the scope of a variable-length array around it.
// RUN: %cc %s -o %t && %exec %t
#include <alloca.h>
#include <string.h>

int main(int argc, char **argv) {
    char *kept;
    {
        char array[argc];
        array[0] = argv[0][0];
        kept = alloca(1);
        *kept = array[0];
    }
    memset(alloca(256), 0, 256);
    return *kept != argv[0][0];
}
