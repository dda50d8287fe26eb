// The features of x86-64, each as a FeatureSet of its own: HAS_AVX2 and so on.
#pragma once

#include "machine/features.h"

enum {
#define FEATURE(id, ...) FEATURE_ROW_##id,
#include "machine/x86_64_features.def"
#undef FEATURE
    FEATURE_ROW_COUNT
};
static_assert(FEATURE_ROW_COUNT <= 31, "the sets below are enumerators, which are ints");

enum {
#define FEATURE(id, ...) HAS_##id = 1 << FEATURE_ROW_##id,
#include "machine/x86_64_features.def" // NOLINT(readability-duplicate-include): now the sets
#undef FEATURE
};

extern const FeatureTable x86_64_features;
