// The options of the `optimize` attribute and pragma. Those that hold the optimiser back are
// obeyed, since a program may be wrong without them. Those that only ask for more are hints.
#include "c/declaration.h"

static const struct {
    const char *option;
    uint8_t restraints;
} restraining[] = {
    {"O0", RESTRAIN_ALL | RESTRAINTS_OF_LOWERING},
    {"0", RESTRAIN_ALL | RESTRAINTS_OF_LOWERING},
    {"O1", RESTRAIN_ALIASING | RESTRAIN_TAIL_CALLS},
    {"1", RESTRAIN_ALIASING | RESTRAIN_TAIL_CALLS},
    {"Og", RESTRAIN_ALIASING | RESTRAIN_TAIL_CALLS},
    {"wrapv", RESTRAIN_OVERFLOW},
    {"wrapv-pointer", RESTRAIN_OVERFLOW},
    {"no-strict-overflow", RESTRAIN_OVERFLOW},
    {"no-strict-aliasing", RESTRAIN_ALIASING},
    {"no-omit-frame-pointer", RESTRAIN_FRAME_POINTER},
    {"no-delete-null-pointer-checks", RESTRAIN_NULL_CHECKS},
    {"no-optimize-sibling-calls", RESTRAIN_TAIL_CALLS},
    {"no-tree-vectorize", RESTRAIN_VECTORS},
    {"no-tree-loop-distribute-patterns", RESTRAIN_LIBRARY_CALLS},
};

// These ask for more than an optimisation.
static const char *const refused[] = {"stack-protector", "stack-clash", "trapv",
                                      "pack-struct",     "short-enums", "single-precision",
                                      "rounding-math"};

static unsigned restraints_of(Parser *p, Position at, const char *option) {
    const char *name = option[0] != '-' ? option : option + 1 + (option[1] == 'f');
    for (size_t i = 0; i < COUNT_OF(refused); i++)
        if (strstr(name, refused[i]) && !strstr(name, "no-"))
            error_at(p, at,
                     "the option '%s' is not supported in the 'optimize' attribute or pragma",
                     option);
    for (size_t i = 0; i < COUNT_OF(restraining); i++)
        if (strcmp(name, restraining[i].option) == 0)
            return restraining[i].restraints;
    return 0;
}

unsigned parse_optimize_options(Parser *p, Position at) {
    unsigned restraints = 0;
    do {
        if (p->kind == TOKEN_STRING) {
            for (char *rest = arena_string(&p->scratch, parse_plain_string(p)); rest;)
                restraints |= restraints_of(p, at, strsep(&rest, ", "));
        } else if (p->kind != TOKEN_CLOSE_PAREN && p->kind != TOKEN_PRAGMA_END) {
            const Node *level = parse_assignment(p);
            if (level->kind == NODE_INTEGER && level->value <= 1)
                restraints |= restraints_of(p, at, level->value == 0 ? "0" : "1");
        }
    } while (accept(p, TOKEN_COMMA));
    return restraints;
}
