// Spelling those names as GNU's tools do, for the linker and objcopy alike.
#include "obj/binary_name.h"

#include <ctype.h>

char *binary_symbol_name(Arena *arena, const char *path, const char *suffix) {
    char *name = arena_format(arena, "_binary_%s_%s", path, suffix);
    for (char *at = name; *at; at++)
        *at = isalnum((unsigned char)*at) ? *at : '_';
    return name;
}
