// Objects and shared libraries, as the linker's inputs.
// Seeds: *.o *.so *.so.?
// Words: src/link/*.c
// Flags: -max_len=32768
#include "elf_mutator.h"
#include "scratch.h"

static const char *const products[] = {
    "",
    "-pie",
    "-shared",
    "-r",
    "-static",
    "-shared -Bsymbolic --hash-style=both --default-symver",
    "-pie -z pack-relative-relocs -z now -E",
    "-T all.ld",
};

static const char *const options[] = {
    "--eh-frame-hdr",
    "--gc-sections -e main --print-gc-sections --why=function --eh-frame-hdr",
    "--emit-relocs -M --cref --warn-common -y main",
    "--unresolved-symbols=report-all --build-id --no-allow-shlib-undefined",
    "--compress-debug-sections=zstd --no-relax -x --sort-common",
    "-s --wrap=main --as-needed -O2 --sort-section=name",
    "-S -d -z ibtplt --fix-cortex-a53-843419 --fix-cortex-a53-835769",
    "--threads=2",
};

static const char script[] = "SECTIONS { . = 0x10000; .text : { *(.text*) } . = ALIGN(4096);\n"
                             ".data : { *(SORT(.data*)) } /DISCARD/ : { *(.rodata.str*) } }\n";

void fuzz(Arena *arena, Str input) {
    unsigned choice = take_choice(&input);
    if (!elf_has_magic(input) || input.length < sizeof(ElfHeader))
        return;
    if (scratch_confine(true)) {
        scratch_make_objects(arena);
        scratch_write("all.ld", str_from(script));
    }
    scratch_write("input", input);
    const ElfHeader *header = (const ElfHeader *)input.text;
    const char *processor = header->e_machine == EM_AARCH64 ? "aarch64" : "x86_64";
    static const char *const companions[] = {"", "", "input", "-L."};
    unsigned companion = choice / 64;
    scratch_run(arena, ld_main,
                "%s --unresolved-symbols=ignore-all %s %s input %s %s%s%s -o output",
                choice / 8 % 8 == 3 ? "" : "-z muldefs", products[choice % 8],
                options[choice / 8 % 8], companions[companion], companion == 3 ? "-l" : "",
                companion % 2 ? processor : "", companion == 1 ? ".o" : "");
}
