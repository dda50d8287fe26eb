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

static bool strip_prefix(Str *text, Str prefix) {
    bool has_prefix = str_starts_with(*text, prefix);
    if (has_prefix)
        *text = (Str){text->text + prefix.length, text->length - prefix.length};
    return has_prefix;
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

// Obeys a list such as "crc+nolse". What is not offered brings only the features that it needs.
static FeatureVerdict modify(const FeatureTable *table, FeatureSet *features, Str list) {
    FeatureChoice choice = {*features, 0};
    do {
        Str name = str_take_until(&list, '+');
        Str meaning = meaning_of(table, name);
        if (str_equal(name, STR("nothing"))) {
            choice.features &= table->required | table->switches;
            continue;
        }
        do {
            Str part = str_take_until(&meaning, '+');
            bool is_removal = strip_prefix(&part, STR("no"));
            if (change(table, &choice, part, is_removal) > FEATURE_UNOFFERED)
                return FEATURE_UNKNOWN;
        } while (meaning.length != 0);
    } while (list.length != 0);
    *features = choice.features;
    return FEATURE_CHOSEN;
}

static FeatureVerdict choose_processor(const FeatureTable *table, const FeatureGroup *processors,
                                       FeatureChoice *choice, Str text) {
    Str name = table->cores ? str_take_until(&text, '+') : text;
    const FeatureGroup *processor = find_group(processors, name);
    if (!processor && !(table->detect && str_equal(name, STR("native"))))
        return FEATURE_UNKNOWN;
    FeatureSet own = processor ? with_needs(table, processor->features) : table->detect();
    own |= table->baseline;
    if (table->cores && text.length != 0 && modify(table, &own, text) != FEATURE_CHOSEN)
        return FEATURE_UNKNOWN;
    FeatureSet kept = choice->named | table->switches;
    choice->features = (choice->features & kept) | (own & ~kept);
    return FEATURE_CHOSEN;
}

FeatureVerdict features_choose(const FeatureTable *table, FeatureChoice *choice, Str option) {
    if (strip_prefix(&option, STR("arch=")))
        return choose_processor(table, table->processors, choice, option);
    if (table->cores && strip_prefix(&option, STR("cpu=")))
        return choose_processor(table, table->cores, choice, option);
    if (table->cores && strip_prefix(&option, STR("+")))
        return modify(table, &choice->features, option);
    option = meaning_of(table, option);
    bool is_removal = strip_prefix(&option, STR("no-"));
    return change(table, choice, option, is_removal);
}

static bool only_tunes(Str option) {
    return option.length == 0 || str_starts_with(option, STR("tune=")) ||
           str_starts_with(option, STR("prefer-vector-width=")) ||
           str_equal(option, STR("fpmath=sse"));
}

Str features_choose_list(const FeatureTable *table, FeatureChoice *choice, Str list) {
    while (list.length != 0) {
        Str option = str_take_until(&list, ',');
        if (!only_tunes(option) && features_choose(table, choice, option) > FEATURE_UNOFFERED)
            return option;
    }
    return (Str){0};
}
