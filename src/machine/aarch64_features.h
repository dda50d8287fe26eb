// The features of AArch64, each as a FeatureSet of its own: A64_HAS_LSE and so on.
#pragma once

#include "machine/features.h"

enum {
#define FEATURE(id, ...) A64_FEATURE_ROW_##id,
#include "machine/aarch64_features.def"
#undef FEATURE
    A64_FEATURE_ROW_COUNT
};
static_assert(A64_FEATURE_ROW_COUNT <= 31, "the sets below are enumerators, which are ints");

enum {
#define FEATURE(id, ...) A64_HAS_##id = 1 << A64_FEATURE_ROW_##id,
#include "machine/aarch64_features.def" // NOLINT(readability-duplicate-include): now the sets
#undef FEATURE
};

// features_choose takes "arch=armv8.2-a+crypto+nolse", "cpu=cortex-a72" and "+crc".
extern const FeatureTable aarch64_features;
