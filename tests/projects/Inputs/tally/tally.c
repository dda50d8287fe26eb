#include "tally.h"

#include <math.h>

_Thread_local int tally_count;
_Thread_local double sum_of_squares; // the export list hides this

void tally_add(double number) {
    sum_of_squares += number * number;
    tally_count++;
}

double tally_length(void) {
    return sqrt(sum_of_squares);
}
