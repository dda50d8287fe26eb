#include "greet.h"

int main(int count, char **words) {
    const char *name = count > 1 ? words[1] : "world";
    hello(name);
    goodbye(name);
    return 0;
}
