// The optional parts of a processor's instruction set, as -m options and `target` choose them.
#pragma once

#include "base/core.h"

// Bit n stands for row n of the machine's features. No set in use is empty: it has the required.
typedef uint64_t FeatureSet;

typedef struct {
    const char *name;
    const char *macros; // with spaces between; NULL if there is none
    FeatureSet needs;   // directly
} Feature;

// A name for several features, or for a processor.
typedef struct {
    const char *names; // each followed by a space
    FeatureSet features;
} FeatureGroup;

typedef struct {
    const char *option;
    const char *meaning;
} FeatureSynonym;

// Names for the bits or values of a word that the run-time library fills in as a program starts.
typedef struct {
    const char *symbol;
    uint8_t word;      // counts 32 bits from the symbol
    bool is_bits;      // for __builtin_cpu_supports; otherwise values from 1, for __builtin_cpu_is
    const char *names; // in order, each followed by a space; '=' joins synonyms
} ProcessorWord;

typedef struct {
    const Feature *rows;
    unsigned count;
    FeatureSet baseline;
    FeatureSet required;            // the part of the baseline that cannot be taken away
    FeatureSet switches;            // those that are no part of a processor
    FeatureSet floats;              // without this, floating point and vectors are errors
    FeatureSet wide_vectors;        // with this, vectors of 32 bytes have registers
    FeatureSet wide_integers;       // and with this, their integers can be added all at once
    const FeatureGroup *processors; // these lists end in a row of zeros
    const FeatureGroup *unoffered;  // features without intrinsics, and the others that they bring
    // For `cpu=`. A machine that has these writes its features as +NAME and +noNAME.
    const FeatureGroup *cores;
    const FeatureSynonym *synonyms;
    // The other -m options, without those two characters, and a few -f options in full. A harmless
    // one tunes, or asks for what Kiln does anyway, and so does the opposite of a refused one.
    const char *obeyed_options;  // by a row in the driver's table
    const char *feature_options; // beside `cores`, those that features_choose takes
    const char *harmless_options;
    const char *refused_options;
    const ProcessorWord *words;
    FeatureSet (*detect)(void); // those of the processor that Kiln runs on; NULL on another machine
} FeatureTable;

// What a series of options has asked for. A feature that is named outranks any `arch=`.
typedef struct {
    FeatureSet features;
    FeatureSet named;
} FeatureChoice;

typedef enum {
    FEATURE_CHOSEN,
    FEATURE_UNOFFERED, // known, but without intrinsics; those that it needs have been chosen
    FEATURE_REQUIRED,  // cannot be taken away
    FEATURE_UNKNOWN,
} FeatureVerdict;

// Obeys one option, such as "avx2", "no-bmi" or "arch=haswell".
FeatureVerdict features_choose(const FeatureTable *table, FeatureChoice *choice, Str option);
// Obeys a list with commas, from a `target` attribute or pragma. Returns the first option that
// cannot be obeyed, or a Str with no text.
Str features_choose_list(const FeatureTable *table, FeatureChoice *choice, Str list);
// The set of the one feature with this name, or zero.
FeatureSet feature_named(const FeatureTable *table, Str name);
// The name of the last feature in a set, which is not empty.
const char *feature_name(const FeatureTable *table, FeatureSet features);
// The place of `name` in a list of names as the tables have them, or -1.
int feature_place_in(const char *names, Str name);
// Whether a list of options has `name`. A space follows each, and one that ends in '=' or '-' takes
// any value.
bool option_is_listed(const char *list, Str name);
// The same for `name` with "no-" put before it or taken off.
bool opposite_is_listed(const char *list, Str name);
