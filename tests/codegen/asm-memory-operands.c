// Parts of a local or a static variable need no register as operands in memory.
// RUN: %cc %s -o %t && %t
#define FOUR(array, i) "m"(array[i]), "m"(array[(i) + 1]), "m"(array[(i) + 2]), "m"(array[(i) + 3])
#define SIXTEEN(array) FOUR(array, 0), FOUR(array, 4), FOUR(array, 8), FOUR(array, 12)

static int table[16] = {[1] = 10, [15] = 20};

int main(void) {
    int local[16] = {[2] = 1, [15] = 2};
    int sums[2];
    asm("movl %3, %0; addl %16, %0" : "=&r"(sums[0]) : SIXTEEN(local));
    asm("movl %2, %0; addl %16, %0" : "=&r"(sums[1]) : SIXTEEN(table));
    return sums[0] != 3 || sums[1] != 30;
}
