// The names of each processor's types of relocation, for the tools that list them.
#include "inspect/inspection.h"
#include "link/target.h"

const char *relocation_type_name(uint32_t machine, uint32_t type) {
    const LinkTarget *target = link_target_for(machine);
    return target ? target->relocation_name(type) : NULL;
}
