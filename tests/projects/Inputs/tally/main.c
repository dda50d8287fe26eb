#include "tally.h"

#include <stdio.h>
#include <stdlib.h>

#ifndef __KILN__
#error "another compiler was chosen"
#endif
#if !defined HAVE_STRDUP || defined HAVE_NO_SUCH_FUNCTION || SIZEOF_LONG != 8
#error "the build system has drawn a wrong conclusion"
#endif

int main(int count, char **words) {
    for (int i = 1; i < count; i++)
        tally_add(strtod(words[i], NULL));
    printf("%g from %d numbers\n", tally_length(), tally_count);
    return 0;
}
