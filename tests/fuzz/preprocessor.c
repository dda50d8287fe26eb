// Fuzzes -E, in each of its modes.
// Seeds: *.c *.h *.S
// Words: src/pp/*.c src/pp/token.def
#include "compile.h"
#include "mutate_c.h"

void fuzz(Arena *arena, Str input) {
    static const char *const modes[] = {
        "", "-P -dD", "-C", "-CC -dU", "-dM", "-dI -dN -H", "-fdirectives-only", "-MD -MP -MG -M"};
    static const char *const dialects[] = {"", "-std=c89 -pedantic",
                                           "-std=c2x -Wall -Wextra -Wundef",
                                           "--target=aarch64-linux-gnu -trigraphs -g3"};
    unsigned choice = take_choice(&input);
    const char *options =
        arena_format(arena, "-E %s %s %s", modes[choice & 7], dialects[choice >> 3 & 3],
                     choice >> 5 == 6 ? "-fpreprocessed" : "");
    compile(arena, options, choice >> 5 == 7 ? "input.S" : "input.c",
            first_part(arena->heap, input), &(StepResult){0});
}
