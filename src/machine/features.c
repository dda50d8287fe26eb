// Choosing features: one that is added brings all that it needs, and one that is taken away takes
// all that need it.
#include "machine/features.h"

int feature_place_in(const char *names, Str name) {
    for (int place = 0; *names;) {
        Str entry = {names, strcspn(names, " =")};
        if (str_equal(entry, name))
            return place;
        names += entry.length;
        place += *names++ == ' ';
    }
    return -1;
}

FeatureSet feature_named(const FeatureTable *table, Str name) {
    for (unsigned i = 0; i < table->count; i++)
        if (str_equal(name, str_from(table->rows[i].name)))
            return (FeatureSet)1 << i;
    return 0;
}

const char *feature_name(const FeatureTable *table, FeatureSet features) {
    return table->rows[63 - __builtin_clzll(features)].name;
}

// A row needs only earlier rows, so one pass does for each of these two.
static FeatureSet with_needs(const FeatureTable *table, FeatureSet features) {
    for (unsigned i = table->count; i-- > 0;)
        if (features >> i & 1)
            features |= table->rows[i].needs;
    return features;
}

static FeatureSet with_dependents(const FeatureTable *table, FeatureSet features) {
    for (unsigned i = 0; i < table->count; i++)
        if (table->rows[i].needs & features)
            features |= (FeatureSet)1 << i;
    return features;
}

static const FeatureGroup *find_group(const FeatureGroup *groups, Str name) {
    while (groups->names && feature_place_in(groups->names, name) < 0)
        groups++;
    return groups->names ? groups : NULL;
}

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

bool option_is_listed(const char *list, Str name) {
    return is_listed(list, STR(""), name);
}

bool opposite_is_listed(const char *list, Str name) {
    Str prefix = str_take_prefix(&name, STR("no-")) ? STR("") : STR("no-");
    return is_listed(list, prefix, name);
}

static Str meaning_of(const FeatureTable *table, Str option) {
    for (const FeatureSynonym *synonym = table->synonyms; synonym->option; synonym++)
        if (str_equal(option, str_from(synonym->option)))
            return str_from(synonym->meaning);
    return option;
}

static FeatureVerdict change(const FeatureTable *table, FeatureChoice *choice, Str name,
                             bool is_removal) {
    FeatureSet feature = feature_named(table, name);
    const FeatureGroup *unoffered = feature ? NULL : find_group(table->unoffered, name);
    if (!feature && !unoffered)
        return FEATURE_UNKNOWN;
    if (is_removal && feature & table->required)
        return FEATURE_REQUIRED;
    FeatureSet changed = is_removal ? with_dependents(table, feature)
                                    : with_needs(table, unoffered ? unoffered->features : feature);
    choice->named |= changed;
    choice->features = is_removal ? choice->features & ~changed : choice->features | changed;
    return unoffered && !is_removal ? FEATURE_UNOFFERED : FEATURE_CHOSEN;
}

static FeatureVerdict modify(const FeatureTable *table, FeatureSet *features, Str list);

// An extension that is not offered, and brings nothing else, is one that only assembly can use.
static FeatureVerdict modify_one(const FeatureTable *table, FeatureSet *features, Str name) {
    Str meaning = meaning_of(table, name);
    FeatureVerdict verdict = FEATURE_CHOSEN;
    if (!str_equal(meaning, name)) {
        verdict = modify(table, features, meaning);
    } else if (str_equal(name, STR("nothing"))) {
        *features &= table->required | table->switches;
    } else {
        FeatureChoice choice = {*features, 0};
        bool is_removal = str_take_prefix(&name, STR("no"));
        verdict = change(table, &choice, name, is_removal);
        if (verdict == FEATURE_UNOFFERED && choice.named == 0)
            verdict = FEATURE_CHOSEN;
        *features = choice.features;
    }
    return verdict;
}

// Obeys a list such as "crc+nolse", and returns the worst verdict.
static FeatureVerdict modify(const FeatureTable *table, FeatureSet *features, Str list) {
    FeatureVerdict worst = FEATURE_CHOSEN;
    do {
        FeatureVerdict verdict = modify_one(table, features, str_take_until(&list, '+'));
        worst = MAX(worst, verdict);
    } while (list.length != 0);
    return worst;
}

static FeatureVerdict choose_processor(const FeatureTable *table, const FeatureGroup *processors,
                                       FeatureChoice *choice, Str text) {
    Str name = table->cores ? str_take_until(&text, '+') : text;
    const FeatureGroup *processor = find_group(processors, name);
    if (!processor && !(table->detect && str_equal(name, STR("native"))))
        return FEATURE_UNKNOWN;
    FeatureSet own = processor ? with_needs(table, processor->features) : table->detect();
    own |= table->baseline;
    FeatureVerdict verdict =
        table->cores && text.length != 0 ? modify(table, &own, text) : FEATURE_CHOSEN;
    FeatureSet kept = choice->named | table->switches;
    choice->features = (choice->features & kept) | (own & ~kept);
    return verdict;
}

FeatureVerdict features_choose(const FeatureTable *table, FeatureChoice *choice, Str option) {
    if (str_take_prefix(&option, STR("arch=")))
        return choose_processor(table, table->processors, choice, option);
    if (table->cores && str_take_prefix(&option, STR("cpu=")))
        return choose_processor(table, table->cores, choice, option);
    if (table->cores && str_take_prefix(&option, STR("+")))
        return modify(table, &choice->features, option);
    option = meaning_of(table, option);
    bool is_removal = str_take_prefix(&option, STR("no-"));
    return change(table, choice, option, is_removal);
}

static bool only_tunes(const FeatureTable *table, Str option) {
    return option.length == 0 || option_is_listed(table->harmless_options, option) ||
           opposite_is_listed(table->harmless_options, option) ||
           opposite_is_listed(table->refused_options, option);
}

Str features_choose_list(const FeatureTable *table, FeatureChoice *choice, Str list) {
    while (list.length != 0) {
        Str option = str_take_until(&list, ',');
        if (!only_tunes(table, option) &&
            features_choose(table, choice, option) > FEATURE_UNOFFERED)
            return option;
    }
    return (Str){0};
}
