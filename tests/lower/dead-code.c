// What a constant condition cuts off needs no definition, even through an inline function.
// RUN: %cc %s -o %t && %exec %t
// RUN: %cc -c %s -o %t.o && nm %t.o | not grep -E 'missing|helper|refused'
int missing(void);
__attribute__((error("refused"))) void refused(void);

static inline int helper(void) {
    return missing();
}

int main(int argc, char **argv) {
    if (0)
        helper();
    if (argv && 0)
        refused();
    while (0 && missing())
        missing();
    switch (sizeof(int)) {
    case 1:
        return missing();
    case 2 ... 8:
        break;
    default:
        missing();
    }
    if (argc)
        goto inside;
    if (0) {
        missing();
    inside:
        return sizeof(char) == 1 ? 0 : missing();
    }
    return 1;
}
