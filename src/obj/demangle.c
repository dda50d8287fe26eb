// Demangling, through libstdc++'s __cxa_demangle.
#include "obj/demangle.h"

#include "base/fail.h"

#include <dlfcn.h>
#include <stdlib.h>

static void load(Demangler *demangler) {
    void *library = dlopen("libstdc++.so.6", RTLD_LAZY);
    *(void **)&demangler->function = library ? dlsym(library, "__cxa_demangle") : NULL;
    if (!demangler->function)
        fail("cannot demangle C++ names: %s", dlerror());
}

const char *demangle(Demangler *demangler, Arena *arena, const char *name) {
    // The function also reads the names of types, so it would turn a variable `i` into `int`.
    size_t dots = strspn(name, ".$");
    const char *core = name + dots;
    if (strncmp(core, "_Z", 2) != 0 && strncmp(core, "_GLOBAL_", 8) != 0)
        return name;
    if (!demangler->function)
        load(demangler);
    const char *version = strchrnul(core, '@');
    if (*version)
        core = arena_string(arena, (Str){core, (size_t)(version - core)});
    int status;
    char *text = demangler->function(core, NULL, NULL, &status);
    if (!text)
        return name;
    name = dots || *version ? arena_format(arena, "%.*s%s%s", (int)dots, name, text, version)
                            : arena_duplicate(arena, text);
    free(text);
    return name;
}
