// The processors that Kiln links for.
#include "link/target.h"
#include "obj/object.h"

extern const LinkTarget x86_link_target, a64_link_target;

const LinkTarget *const link_targets[] = {&x86_link_target, &a64_link_target, NULL};

const LinkTarget *link_target_for(uint32_t machine) {
    const LinkTarget *const *target = link_targets;
    while (*target && (*target)->machine != machine)
        target++;
    return *target;
}

uint32_t relocation_named(const LinkTarget *target, Str name) {
    if (str_equal(name, STR("BFD_RELOC_NONE")))
        return RELOCATION_OF_NO_TYPE;
    for (uint32_t type = 0; type < target->relocation_type_count; type++) {
        Subject subject = target->relocation_types[type].subject;
        if (subject != SUBJECT_UNSUPPORTED && subject < SUBJECT_TLS_GENERAL &&
            str_equal(name, str_from(target->relocation_name(type))))
            return type != 0 ? type : RELOCATION_OF_NO_TYPE;
    }
    return 0;
}
