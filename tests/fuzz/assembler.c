// The assembler, for either target. .include and .incbin find only the input's parts.
// Seeds: *.s *.S
// Words: src/as/*.c src/target/*/table*.def src/target/*/assemble.c src/target/*/parse*.c
// Words: src/target/*/fixup.c src/target/*/register.c src/target/aarch64/modifiers.def
// Flags: -max_len=1024
#include "scratch.h"

void fuzz(Arena *arena, Str input) {
    unsigned choice = take_choice(&input);
    scratch_confine(true);
    arena->heap->size = 48 << 20; // one line may fairly ask for gigabytes
    scratch_write("input.s", first_part(arena->heap, input));
    static const char *const options[] = {"", "-g", "--gdwarf-3 --defsym given=1",
                                          "--gdwarf-5 --compress-debug-sections=zstd"};
    scratch_run(arena, as_main, "--target=%s-linux-gnu %s input.s -o output",
                choice % 2 ? "aarch64" : "x86_64", options[choice / 2 % COUNT_OF(options)]);
}
