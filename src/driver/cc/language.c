// Telling an input's language by -x or by its suffix.
#include "base/fail.h"
#include "driver/cc/command.h"

static const struct {
    const char *name;
    const char *suffixes[2];
} languages[] = {
    [LANGUAGE_NONE] = {"none", {NULL}},
    [LANGUAGE_C] = {"c", {".c"}},
    [LANGUAGE_HEADER] = {"c-header", {".h"}},
    [LANGUAGE_PREPROCESSED] = {"cpp-output", {".i"}},
    [LANGUAGE_ASSEMBLY] = {"assembler", {".s"}},
    [LANGUAGE_ASSEMBLY_WITH_CPP] = {"assembler-with-cpp", {".S", ".sx"}},
    [LANGUAGE_IR] = {"ir", {".ir"}},
};

// Of C++, Objective-C and Fortran, which would otherwise go to the linker.
static const char *const foreign_suffixes[] = {
    ".cc", ".cpp", ".cxx", ".c++", ".C", ".cp", ".CPP", ".ii",  ".hpp", ".hh", ".hxx",
    ".H",  ".tcc", ".m",   ".mm",  ".f", ".F",  ".for", ".f90", ".F90", ".f95"};

static bool is_among(const char *suffix, const char *const *suffixes, size_t count) {
    for (size_t i = 0; i < count && suffixes[i]; i++)
        if (strcmp(suffix, suffixes[i]) == 0)
            return true;
    return false;
}

Language language_named(const char *name) {
    for (Language language = 0; language < COUNT_OF(languages); language++)
        if (strcmp(name, languages[language].name) == 0)
            return language;
    fail("language '%s': only C and assembly are supported", name);
}

Language language_of_file(const char *path) {
    const char *suffix = strrchr(path, '.');
    if (!suffix)
        return LANGUAGE_NONE;
    for (Language language = 0; language < COUNT_OF(languages); language++)
        if (is_among(suffix, languages[language].suffixes, COUNT_OF(languages->suffixes)))
            return language;
    if (is_among(suffix, foreign_suffixes, COUNT_OF(foreign_suffixes)))
        fail("%s: only C and assembly are supported", path);
    return LANGUAGE_NONE;
}
