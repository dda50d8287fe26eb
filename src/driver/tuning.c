// Options that ask nothing of Kiln. Build systems probe by exit status, so these are told apart
// from options that are unknown and from those that Kiln cannot honour.
#include "driver/command.h"

#include "driver/tuning.def"

typedef struct {
    char letter;
    bool may_stand_alone;
    const char *harmless;
    const char *refused;
} Family;

static const Family families[] = {
    {'f', false, harmless_features, refused_features},
    {'m', false, harmless_machine_options, refused_machine_options},
    {'g', true, harmless_debug_options, refused_debug_options},
};

// Whether `list` holds `prefix` followed by `name`.
static bool is_listed(const char *list, Str prefix, Str name) {
    for (const char *end; *list; list = end + 1) {
        end = strchr(list, ' ');
        Str entry = {list, (size_t)(end - list)};
        if (!str_starts_with(entry, prefix))
            continue;
        entry = (Str){entry.text + prefix.length, entry.length - prefix.length};
        if (strchr("=-", end[-1]) ? str_starts_with(name, entry) : str_equal(name, entry))
            return true;
    }
    return false;
}

static bool opposite_is_listed(const char *list, Str name) {
    Str negation = STR("no-");
    if (!str_starts_with(name, negation))
        return is_listed(list, negation, name);
    return is_listed(list, STR(""), str_from(name.text + negation.length));
}

static bool either_is_listed(const char *list, Str name) {
    return is_listed(list, STR(""), name) || opposite_is_listed(list, name);
}

static const Family *family_of(const char *option) {
    const Family *family = families;
    while (family->letter != option[1])
        family++;
    return family;
}

Tuning classify_tuning_option(const char *option) {
    const Family *family = family_of(option);
    Str name = str_from(option + 2);
    if ((name.length == 0 && family->may_stand_alone) || is_listed(family->harmless, STR(""), name))
        return TUNING_HARMLESS;
    if (is_listed(family->refused, STR(""), name))
        return TUNING_REFUSED;
    if (opposite_is_listed(family->harmless, name) || opposite_is_listed(family->refused, name))
        return TUNING_HARMLESS;
    return family->letter == 'f' && either_is_listed(foreign_features, name) ? TUNING_FOREIGN
                                                                             : TUNING_UNKNOWN;
}

void consider_tuning_options(Arena *arena, const char *option, Speller *speller) {
    const Family *family = family_of(option);
    const char *negation = str_starts_with(str_from(option + 2), STR("no-")) ? "no-" : "";
    const char *lists[] = {family->harmless, family->refused};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        for (const char *entry = lists[i]; *entry; entry = strchr(entry, ' ') + 1)
            speller_consider(speller,
                             str_from(arena_format(arena, "-%c%s%.*s", family->letter, negation,
                                                   (int)strcspn(entry, "= "), entry)));
}
