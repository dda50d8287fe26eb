// ELF files, as the inputs of the object tools and of the DWARF readers.
// Seeds: *.o *.so *.tmp *.debug prog* a.out
// Words: src/inspect/edit*.c src/dwarf/read*.c
// Flags: -max_len=32768
#include "dwarf/read.h"
#include "dwarf/unwind.h"
#include "elf_mutator.h"
#include "scratch.h"

enum { PLACES_IN_SECTION = 16 };

static const struct {
    ToolMain *tool;
    const char *options;
} commands[] = {
    {readelf_main, "-a"},
    {readelf_main, "-W -C -S -s -r -n -g -V -I -d"},
    {readelf_main, "-z -x .debug_info -p .debug_str -x 1 -p 2"},
    {nm_main, "-a -l -S -n --special-syms"},
    {nm_main, "-D --format=sysv --size-sort"},
    {nm_main, "-C -P"},
    {size_main, "-A --common"},
    {size_main, "-t"},
    {ldd_main, "--all"},
    {objdump_main, "-x -T -R"},
    {objdump_main, "-d -r -l"},
    {objdump_main, "-S -R -M intel"},
    {objdump_main, "-D -s -z"},
    {addr2line_main, "-a -f -i 0 0x10 0x1040 0x401000 main main+8 -e"},
    {strip_main, "-o output"},
    {strip_main, "-o output --strip-unneeded -R .data"},
    {strip_main, "-o output -g -x"},
    {strip_main, "-o output --only-keep-debug"},
    {objcopy_main, ""},
    {ld_main, "-o output -shared -R"},
    {objcopy_main, "-O binary --gap-fill=1"},
    {objcopy_main, "--compress-debug-sections=zstd --localize-hidden --prefix-symbols=x"},
    {objcopy_main, "--decompress-debug-sections --weaken -j .text* -j .debug*"},
    {objcopy_main, "--add-section=.new=input --rename-section=.data=.other,alloc -N main"},
    {objcopy_main, "--update-section=.data=input --set-section-flags=.bss=alloc,load,contents"},
};

// ldd sees a processor with no features, since glibc's header tests one of them by `1 << 31`.
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming)
const void *__x86_get_cpuid_feature_leaf(void) {
    static const unsigned none[8];
    return none;
}

static bool read_word(void *context, uint64_t address, uint64_t *word) {
    (void)context;
    *word = address + 8;
    return address % 8 == 0;
}

// Asks every question about a few places in each section.
static void query(Arena *arena, Str bytes) {
    Str image = {arena_copy(arena, bytes.text, bytes.length), bytes.length};
    ElfFile file = elf_open("input", image);
    Unwinder *unwinder = unwinder_create(arena, &file);
    DwarfReader *reader = dwarf_open(arena, &file);
    for (uint32_t i = 1; i < file.section_count; i++) {
        const ElfSection *section = &file.sections[i];
        for (unsigned j = 0; section->sh_flags & SHF_ALLOC && j < PLACES_IN_SECTION; j++) {
            uint64_t address = section->sh_addr + section->sh_size / PLACES_IN_SECTION * j;
            unwinder_step(unwinder, address, &(UnwoundProcess){read_word, NULL, 7},
                          &(StackFrame){0});
            if (!reader)
                continue;
            SourcePlace place;
            dwarf_find_line(reader, i, address, &place);
            dwarf_find_function(reader, i, address);
            dwarf_find_declaration(reader, i, address, &place);
        }
    }
}

void fuzz(Arena *arena, Str input) {
    unsigned choice = take_choice(&input);
    scratch_confine(true);
    choice %= 32;
    if (choice < COUNT_OF(commands)) {
        scratch_write("input", input);
        scratch_run(arena, commands[choice].tool, "%s input %s", commands[choice].options,
                    commands[choice].tool == objcopy_main ? "output" : "");
    } else {
        query(arena, input);
    }
}
