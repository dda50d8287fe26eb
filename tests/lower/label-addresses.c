// Tables of label addresses, and of distances between labels, in a function emitted on demand.
// RUN: %cc %s -o %t && %exec %t

static inline int run(int which) {
    static void *const addresses[] = {&&first, &&second};
    static const int distance = &&second - &&first;
    goto *(which < 2 ? addresses[which] : &&first + distance);
first:
    return 1;
second:
    return 2;
}

int main(void) {
    return run(0) != 1 || run(1) != 2 || run(2) != 2;
}
