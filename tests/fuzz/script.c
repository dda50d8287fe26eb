// The linker's texts: linker scripts, version scripts, dynamic lists and response files.
// Seeds: *.ld *.lds *.script *.t *.map *.ver *.list *.rsp
// Words: src/link/script/*.c src/link/*script*.c src/driver/*/ld_options.def
// Flags: -max_len=4096
#include "scratch.h"

static const char *const uses[] = {
    "-T input",
    "-T input -M --print-memory-usage --gc-sections",
    "-T input -shared --build-id --eh-frame-hdr",
    "-T input -pie --emit-relocs --orphan-handling=warn",
    "-T input -r",
    "-T input --oformat=binary",
    "-T input -N --no-check-sections",
    "-L. input",
    "-shared --version-script input",
    "-pie --dynamic-list input",
    "@input",
};

void fuzz(Arena *arena, Str input) {
    unsigned choice = take_choice(&input);
    if (scratch_confine(true))
        scratch_make_objects(arena);
    scratch_write("input", first_part(arena->heap, input));
    scratch_run(arena, ld_main, "%s.o %s --threads=1 -o output", choice % 2 ? "aarch64" : "x86_64",
                uses[choice / 2 % COUNT_OF(uses)]);
}
