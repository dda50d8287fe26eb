// RUN: %run
#include <assert.h>

#define SAME(a, b) static_assert(__builtin_types_compatible_p(a, b), #a)

typedef int Row[3];
typedef int Unary(int);
typedef Unary *Handler;

static int (*table[2][4])(int);
static int (*(*chooser)(int, int (*)(int)))[3];
extern int later[];
extern int later[5];
int takes(int(int), int[static 4], int *const, Row[]);

SAME(__typeof__(table), Handler[2][4]);
SAME(__typeof__(chooser), Row *(*)(int, Handler));
SAME(__typeof__(takes), int(Handler, int *, int *, Row *));
SAME(long unsigned int long, unsigned long long);
static_assert(sizeof later == 5 * sizeof(int), "the composite type has the length");

int main(void) {
    const Row row = {0};
    SAME(__typeof__(&row[0]), const int *);
    unsigned Row = 7; // a typedef name can be declared again in an inner scope
    assert(sizeof(Row) == sizeof(unsigned) && Row == 7);
    return 0;
}
