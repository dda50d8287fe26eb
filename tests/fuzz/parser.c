// Fuzzes the parser, and with what it accepts, lowering, the optimiser and code generation.
// Seeds: *.c
// Words: src/pp/token.def src/c/*.c src/pp/pragma.c
#include "compile.h"
#include "mutate_c.h"

void fuzz(Arena *arena, Str input) {
    static const char *const extras[] = {"",
                                         "-S",
                                         "-std=c2x",
                                         "-std=gnu89 -pedantic",
                                         "-fPIC -fexceptions -fstack-protector-all",
                                         "-fsanitize=address,undefined",
                                         "--coverage -ftrapv",
                                         "-ffast-math -fwrapv"};
    unsigned choice = take_choice(&input);
    const char *options =
        arena_format(arena, "%s %s %s %s %s",
                     choice & 1 ? "--target=aarch64-linux-gnu" : "--target=x86_64-linux-gnu",
                     choice & 2 ? "-O2" : "-O0", choice & 4 ? "-g" : "",
                     choice & 8 ? "-Wall -Wextra" : "", choice & 16 ? extras[choice >> 5] : "");
    compile(arena, options, "input.c", first_part(arena->heap, input), &(StepResult){0});
}
