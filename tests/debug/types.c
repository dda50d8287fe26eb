// gdb prints a value of every kind of type, and knows no type that is not used.
// RUN: %cc -g %s -o %t && %debug %t | FileCheck %s
// RUN: llvm-dwarfdump --verify %t
// RUN: llvm-dwarfdump %t | not grep -e Unused -e UNUSED
// RUN: %cc -g -S %s -o %t.s && gcc %t.s -o %t && %debug %t | FileCheck %s
// RUN: %cc -gdwarf-4 %s -o %t && %debug %t | FileCheck %s
// RUN: %cc -gdwarf-2 %s -o %t && %debug %t | FileCheck %s

struct Unused {
    int member;
};
enum { UNUSED };
enum { ONLY_NAMED = 3 };
struct OnlyCast {
    int first;
};

typedef unsigned long Size;
typedef const Size Fixed;
typedef float Lanes __attribute__((vector_size(16)));
typedef enum { NEGATIVE = -1, LARGE = 200 } Level;

struct Late *early;
struct Opaque *opaque;

struct Node {
    struct Node *next;
    unsigned low : 3;
    int : 2;
    int negative : 7;
    long wide : 40;
    union {
        short half;
        struct {
            char bytes[2];
        };
    };
    Level level;
    int rest[];
} node = {0, 5, -9, 1L << 35, {0x4241}, NEGATIVE};

static int pick(int first, ...) {
    return first;
}

static void stop(void) {}

int main(void) {
    Fixed fixed = ONLY_NAMED;
    const volatile char *restrict text = "text";
    int grid[2][3] = {{1, 2, 3}, {4, 5, 6}};
    int (*function)(int, ...) = pick;
    _Complex double complex = 1.5 + 2.0i;
    Lanes lanes = {1, 2, 3, 4};
    _Bool truth = 1;
    long double extended = 0.25L;
    __int128 huge = (__int128)1 << 70;
    _Atomic int counter = 6;
    stop();
    return ((struct OnlyCast *)grid)->first - 1;
}

struct Late {
    int inside;
};

// gdb: break stop
// gdb: run
// gdb: up
// gdb: info locals
// CHECK: fixed = 3
// CHECK-NEXT: text = {{.*}} "text"
// CHECK-NEXT: grid = {{[{][{]}}1, 2, 3}, {4, 5, 6}}
// CHECK-NEXT: function = {{.*}} <pick>
// CHECK-NEXT: complex = 1.5 + 2i
// CHECK-NEXT: lanes = {1, 2, 3, 4}
// CHECK-NEXT: truth = true
// CHECK-NEXT: extended = 0.25
// CHECK-NEXT: huge = 1180591620717411303424
// CHECK-NEXT: counter = 6
// gdb: print node
// CHECK-NEXT: {next = 0x0, low = 5, negative = -9, wide = 34359738368,
// CHECK-SAME: {half = 16961, {bytes = "AB"}}, level = NEGATIVE, rest = 0x
// gdb: whatis fixed
// CHECK-NEXT: type = Fixed
// gdb: whatis Fixed
// CHECK-NEXT: type = const Size
// gdb: whatis text
// CHECK-NEXT: type = const volatile char * restrict
// gdb: whatis function
// CHECK-NEXT: type = int (*)(int, ...)
// gdb: ptype lanes
// CHECK-NEXT: type = float __attribute__ ((vector_size(4)))
// gdb: ptype opaque
// CHECK: <incomplete type>
// gdb: ptype early
// CHECK: int inside;
// gdb: printf "%d %d %d\n", ONLY_NAMED, ((struct OnlyCast *)grid)->first, function(9)
// CHECK: 3 1 9
