// The machines that Kiln knows, and the one that it runs on.
#include "machine/machine.h"

const Machine *const machines[] = {&machine_x86_64, &machine_aarch64, NULL};

#if defined __x86_64__
const Machine *const host_machine = &machine_x86_64;
#elif defined __aarch64__
const Machine *const host_machine = &machine_aarch64;
#else
#error "Kiln runs on x86-64 and AArch64"
#endif

const Machine *machine_named(Str processor) {
    const Machine *const *machine = machines;
    while (*machine && feature_place_in((*machine)->processor_names, processor) < 0)
        machine++;
    return *machine;
}

bool is_foreign_extension(const Machine *machine, Str name) {
    for (const Machine *const *other = machines; *other; other++)
        if (*other != machine && machine_has_extension(*other, name))
            return !machine_has_extension(machine, name);
    return false;
}
