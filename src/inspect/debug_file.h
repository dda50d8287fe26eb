// Finding debugging information that has been split off into files of its own.
#pragma once

#include "obj/elf_read.h"

// Looks where gdb does: by build id, and then by the name and checksum in .gnu_debuglink.
bool debug_file_find(Arena *arena, const ElfFile *file, ElfFile *debug);
// Looks for the file that .gnu_debugaltlink names, in which dwz keeps what several files share.
bool debug_file_find_supplement(Arena *arena, const ElfFile *file, ElfFile *supplement);
