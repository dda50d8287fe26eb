// The sanitizers' names, for options and attributes.
#include "machine/sanitizer.h"

static const struct {
    const char *name;
    uint32_t checks;
} sanitizers[] = {
    {"address", SANITIZE_ADDRESS},
    {"alignment", SANITIZE_ALIGNMENT},
    {"all", SANITIZE_ALL},
    {"bool", SANITIZE_BOOL},
    {"bounds", SANITIZE_BOUNDS},
    {"bounds-strict", SANITIZE_BOUNDS | SANITIZE_BOUNDS_STRICT},
    {"builtin", SANITIZE_BUILTIN},
    {"float-cast-overflow", SANITIZE_FLOAT_CAST},
    {"float-divide-by-zero", SANITIZE_FLOAT_DIVIDE},
    {"integer-divide-by-zero", SANITIZE_DIVIDE},
    {"leak", SANITIZE_LEAK},
    {"nonnull-attribute", SANITIZE_NONNULL},
    {"null", SANITIZE_NULL},
    {"object-size", SANITIZE_OBJECT_SIZE},
    {"pointer-overflow", SANITIZE_POINTER_OVERFLOW},
    {"returns-nonnull-attribute", SANITIZE_RETURNS_NONNULL},
    {"shift", SANITIZE_SHIFT_BASE | SANITIZE_SHIFT_EXPONENT},
    {"shift-base", SANITIZE_SHIFT_BASE},
    {"shift-exponent", SANITIZE_SHIFT_EXPONENT},
    {"signed-integer-overflow", SANITIZE_OVERFLOW},
    {"undefined", SANITIZE_UNDEFINED},
    {"unreachable", SANITIZE_UNREACHABLE},
    {"vla-bound", SANITIZE_VLA_BOUND},
    // These are for C++, and have nothing to find in C.
    {"enum", 0},
    {"return", 0},
    {"vptr", 0},

    {"hwaddress", SANITIZE_UNSUPPORTED},
    {"kernel-address", SANITIZE_UNSUPPORTED},
    {"kernel-hwaddress", SANITIZE_UNSUPPORTED},
    {"memory", SANITIZE_UNSUPPORTED},
    {"pointer-compare", SANITIZE_UNSUPPORTED},
    {"pointer-subtract", SANITIZE_UNSUPPORTED},
    {"shadow-call-stack", SANITIZE_UNSUPPORTED},
    {"thread", SANITIZE_UNSUPPORTED},
};

bool sanitizer_named(Str name, uint32_t *checks) {
    for (size_t i = 0; i < COUNT_OF(sanitizers); i++)
        if (str_equal(name, str_from(sanitizers[i].name))) {
            *checks = sanitizers[i].checks;
            return true;
        }
    return false;
}
