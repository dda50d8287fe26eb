// The processors that Kiln links for.
#include "link/target.h"

extern const LinkTarget link_target_x86_64, a64_link_target;

const LinkTarget *const link_targets[] = {
#ifdef __aarch64__
    &a64_link_target, &link_target_x86_64,
#else
    &link_target_x86_64, &a64_link_target,
#endif
    NULL};

const LinkTarget *link_target_for(uint32_t machine) {
    const LinkTarget *const *target = link_targets;
    while (*target && (*target)->machine != machine)
        target++;
    return *target;
}
