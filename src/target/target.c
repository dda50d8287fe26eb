// The targets that Kiln generates code for.
#include "codegen/codegen.h"

extern const Target x86_target, a64_target;

static const Target *const targets[] = {&x86_target, &a64_target};

const Target *target_for(const Machine *machine) {
    for (size_t i = 0; i < COUNT_OF(targets); i++)
        if (targets[i]->machine == machine)
            return targets[i];
    return NULL;
}
