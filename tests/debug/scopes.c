// Each name means what it does in the source at that place, whether in a register or in memory.
// RUN: %cc -g -w %s -o %t && %debug %t | FileCheck %s
// RUN: %cc -g -w -S %s -o %t.s && gcc %t.s -o %t && %debug %t | FileCheck %s

int name __asm__("renamed") = 1;
int outside = 7;
static int hidden = 8;

struct Large {
    long parts[4];
};

static void stop(void) {}

static int old_style(small, real)
char small;
float real;
{
    stop();
    return small + (int)real;
}

// NOLINTBEGIN(misc-unused-parameters): they are for the debugger
static void arguments(int unused, double real, struct Large large, long b, long c, long d, long e,
                      long f, short on_stack, ...) {
    stop();
}
// NOLINTEND(misc-unused-parameters)

int main(void) {
    static int count = 40;
    _Alignas(64) int aligned = 64;
    int outside = 0;
    count += hidden;
    stop();
    {
        int name = 2;
        enum { LIMIT = 10 };
        for (int i = 0; i < 100; i++)
            name += i;
        stop();
        {
            static const char *name = "inner";
            enum { LIMIT = 20 };
            extern int outside;
            outside += *name != 0;
            stop();
        }
    }
    outside = ({
        long name = 4;
        stop();
        (int)name;
    });
again:
    arguments(5, 2.5, (struct Large){{1, 2, 3, 4}}, 1, 2, 3, 4, 5, -6);
    return old_style('a', 1.5F) == outside;
}

// gdb: break stop
// gdb: run
// gdb: up
// gdb: printf "%d %d %d %d %d\n", name, count, aligned, outside, hidden
// CHECK: 1 48 64 0 8
// gdb: continue
// gdb: up
// gdb: printf "%d %d\n", name, LIMIT
// CHECK: 4952 10
// gdb: continue
// gdb: up
// gdb: printf "%s %d %d\n", name, LIMIT, outside
// CHECK: inner 20 8
// gdb: continue
// gdb: up
// gdb: printf "%d %d\n", name, sizeof name
// CHECK: {{^}}4 8
// gdb: break main:again
// gdb: continue
// CHECK: Breakpoint 2, main () at {{.*}}scopes.c:56
// gdb: set print frame-arguments all
// gdb: continue
// gdb: up
// CHECK: arguments (unused=5, real=2.5, large={parts = {1, 2, 3, 4}}, b=1, c=2, d=3, e=4, f=5,
// CHECK-SAME: on_stack=-6)
// gdb: continue
// gdb: up
// CHECK: old_style (small=97 'a', real=1.5)
