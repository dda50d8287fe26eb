// The features of x86-64, each as a FeatureSet of its own: X86_HAS_AVX2 and so on.
#pragma once

#include "machine/features.h"

enum {
#define FEATURE(id, ...) X86_FEATURE_ROW_##id,
#include "machine/x86_64_features.def"
#undef FEATURE
    X86_FEATURE_ROW_COUNT
};
static_assert(X86_FEATURE_ROW_COUNT <= 31, "the sets below are enumerators, which are ints");

enum {
#define FEATURE(id, ...) X86_HAS_##id = 1 << X86_FEATURE_ROW_##id,
#include "machine/x86_64_features.def" // NOLINT(readability-duplicate-include): now the sets
#undef FEATURE
};

extern const FeatureTable x86_64_features;
