// The options whose meaning depends on the target, which may be named after them.
#include "base/fail.h"
#include "driver/cc/command.h"

// Where features are written as +NAME, only a few have an option of their own.
static bool may_choose_features(const FeatureTable *table, Str name) {
    if (!table->cores || memchr(name.text, '=', name.length))
        return true;
    return option_is_listed(table->feature_options, name);
}

static FeatureVerdict obey(const Machine *machine, FeatureChoice *choice, const char *word) {
    const FeatureTable *table = machine->features;
    Str name = str_from(word[1] == 'm' ? word + 2 : word);
    if (option_is_listed(table->obeyed_options, name))
        return FEATURE_CHOSEN;
    FeatureVerdict verdict =
        may_choose_features(table, name) ? features_choose(table, choice, name) : FEATURE_UNKNOWN;
    Tuning tuning =
        verdict == FEATURE_UNKNOWN ? classify_tuning_option(machine, word) : TUNING_UNKNOWN;
    return tuning == TUNING_HARMLESS  ? FEATURE_CHOSEN
           : tuning == TUNING_REFUSED ? FEATURE_UNOFFERED
                                      : verdict;
}

static void refuse_if_foreign(const Machine *machine, const char *word) {
    if (str_ends_with(str_from(word), STR("=native")) && machine != host_machine)
        fail("'%s' names this machine's processor, and the target is %s", word, machine->triple);
    for (const Machine *const *other = machines; *other; other++)
        if (*other != machine && obey(*other, &(FeatureChoice){0}, word) != FEATURE_UNKNOWN)
            fail("'%s' is for %s, and the target is %s", word, (*other)->triple, machine->triple);
}

const char *read_machine_options(Command *command) {
    const Machine *machine = command->dialect.machine;
    FeatureChoice choice = {machine->features->baseline, 0};
    bool has_architecture = false;
    for (uint32_t i = 0; i < command->machine_options.count; i++) {
        const char *word = command->machine_options.items[i];
        FeatureChoice before = choice;
        FeatureVerdict verdict = obey(machine, &choice, word);
        if (verdict == FEATURE_UNKNOWN) {
            refuse_if_foreign(machine, word);
            return word;
        }
        if (verdict != FEATURE_CHOSEN)
            fail("'%s' is not supported", word);
        // Beside -march, in either order, -mcpu only tunes.
        has_architecture |= str_starts_with(str_from(word), STR("-march="));
        if (has_architecture && str_starts_with(str_from(word), STR("-mcpu=")))
            choice = before;
    }
    command->dialect.features = choice.features;
    return NULL;
}

bool read_branch_protection(Str value, FlowProtection *flow) {
    static const struct {
        const char *name;
        FlowProtection bits, needs;
    } kinds[] = {{"bti", PROTECTS_BRANCHES, 0},
                 {"pac-ret", PROTECTS_RETURNS, 0},
                 {"leaf", SIGNS_IN_LEAVES, PROTECTS_RETURNS},
                 {"b-key", SIGNS_WITH_SECOND_KEY, PROTECTS_RETURNS}};
    *flow = str_equal(value, STR("standard")) ? PROTECTS_BRANCHES | PROTECTS_RETURNS : 0;
    if (*flow != 0 || str_equal(value, STR("none")))
        return true;
    do {
        Str name = str_take_until(&value, '+');
        size_t row = 0;
        while (row < COUNT_OF(kinds) && !str_equal(name, str_from(kinds[row].name)))
            row++;
        if (row == COUNT_OF(kinds) || kinds[row].needs & ~*flow)
            return false;
        *flow |= kinds[row].bits;
    } while (value.length != 0);
    return true;
}
