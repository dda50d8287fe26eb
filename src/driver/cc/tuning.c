// Options that ask nothing of Kiln. Build systems probe by exit status, so these are told apart
// from options that are unknown and from those that Kiln cannot honour.
#include "driver/cc/command.h"

#include "driver/cc/tuning.def"

typedef struct {
    bool may_stand_alone;
    const char *harmless;
    const char *refused;
} Family;

static Family family_of(const Machine *machine, const char *option) {
    if (option[1] == 'm')
        return (Family){false, machine->features->harmless_options,
                        machine->features->refused_options};
    return option[1] == 'f' ? (Family){false, harmless_features, refused_features}
                            : (Family){true, harmless_debug_options, refused_debug_options};
}

Tuning classify_tuning_option(const Machine *machine, const char *option) {
    Family family = family_of(machine, option);
    Str name = str_from(option + 2);
    if ((name.length == 0 && family.may_stand_alone) || option_is_listed(family.harmless, name))
        return TUNING_HARMLESS;
    if (option_is_listed(family.refused, name))
        return TUNING_REFUSED;
    if (opposite_is_listed(family.harmless, name) || opposite_is_listed(family.refused, name))
        return TUNING_HARMLESS;
    bool is_foreign = option[1] == 'f' && (option_is_listed(foreign_features, name) ||
                                           opposite_is_listed(foreign_features, name));
    return is_foreign ? TUNING_FOREIGN : TUNING_UNKNOWN;
}

void consider_tuning_options(Arena *arena, const Machine *machine, const char *option,
                             Speller *speller) {
    Family family = family_of(machine, option);
    const char *negation = str_starts_with(str_from(option + 2), STR("no-")) ? "no-" : "";
    const char *lists[] = {family.harmless, family.refused};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        for (const char *entry = lists[i]; *entry; entry = strchr(entry, ' ') + 1)
            speller_consider(speller, str_from(arena_format(arena, "-%c%s%.*s", option[1], negation,
                                                            (int)strcspn(entry, "= "), entry)));
}
