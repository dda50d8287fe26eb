// RUN: %run
// RUN: gcc -w -fsyntax-only %s
#include <assert.h>
#include <stddef.h>

#define SHAPE(size, alignment, ...)                                                                \
    static_assert(sizeof(__VA_ARGS__) == (size) && _Alignof(__VA_ARGS__) == (alignment),           \
                  #__VA_ARGS__)

SHAPE(
    24, 8, struct {
        char a;
        double b;
        char c;
    });
SHAPE(
    8, 4, struct {
        char a;
        int b : 25;
    });
SHAPE(
    4, 4, struct {
        char a;
        int b : 24;
    });
SHAPE(
    5, 1, struct {
        char a;
        int : 0;
        char b;
    });
SHAPE(
    2, 1, struct {
        char a;
        long : 3;
    });
SHAPE(
    5, 1, struct __attribute__((packed)) {
        char a;
        int b : 25;
    });
SHAPE(
    32, 16, struct {
        char a;
        _Alignas(16) char b;
    });
SHAPE(
    4, 4, struct {
        char a;
        int rest[];
    });
SHAPE(
    4, 4, union {
        char a[3];
        int b : 2;
    });
enum __attribute__((packed)) small { SMALL = 200 };
enum large { LARGE = 1L << 40 };
SHAPE(1, 1, enum small);
SHAPE(8, 8, enum large);

#pragma pack(push, 2)
struct squeezed {
    char a;
    long b;
};
#pragma pack(pop)
struct loose {
    char a;
    long b;
};
SHAPE(10, 2, struct squeezed);
SHAPE(16, 8, struct loose);

struct nested {
    char a;
    union {
        short b;
        struct {
            char c;
            int d;
        };
    };
};

int main(void) {
    struct nested value = {.d = 5};
    assert(offsetof(struct nested, d) == 8 && value.d == 5 && value.b == 0);
    return 0;
}
