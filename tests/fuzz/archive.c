// Archives, as each tool that takes them reads and changes them.
// Seeds: *.a
// Words: src/obj/archive*.c
// Flags: -max_len=16384
#include "scratch.h"

#include <sys/stat.h>
#include <unistd.h>

static const struct {
    ToolMain *tool;
    const char *words;
} commands[] = {
    {ar_main, "tv input"},
    {ar_main, "p input"},
    {ar_main, "xo input a.o x86_64.o --output=extracted"},
    {ar_main, "ru input x86_64.o"},
    {ar_main, "q input aarch64.o"},
    {ar_main, "qT input x86_64.o libx86_64.a"},
    {ar_main, "dN 2 input a.o"},
    {ar_main, "mb a.o input b.o"},
    {ar_main, "rcT output.a input"},
    {ranlib_main, "input"},
    {nm_main, "-s -A input"},
    {objdump_main, "-a -f input"},
    {strip_main, "-g input"},
    {ld_main, "-shared --whole-archive input -o output"},
    {ld_main, "x86_64.o -z muldefs -u f -u a -u foo -( input -) -o output"},
    {ld_main, "-u main -u _start -u helper input -M --why=main -o output"},
};

void fuzz(Arena *arena, Str input) {
    unsigned choice = take_choice(&input);
    if (scratch_confine(true)) {
        scratch_make_objects(arena);
        mkdir("extracted", 0777);
    }
    unlink("output.a");
    scratch_write("input", input);
    choice %= COUNT_OF(commands);
    scratch_run(arena, commands[choice].tool, "%s", commands[choice].words);
}
