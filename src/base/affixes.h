// An index of patterns by the plain text with which each begins and ends, so that a word need not
// be tried against them all. `(Affixes){.lists.arena = arena}` is an empty one.
#pragma once

#include "base/map.h"
#include "base/vector.h"

typedef struct {
    size_t prefix;
    size_t suffix;
} AffixLengths;

typedef struct {
    Map lists; // of patterns, by a hash of their affixes
    Vector(AffixLengths) lengths;
    uint32_t count;
} Affixes;

typedef Vector(uint32_t) Candidates;

// Adds the next pattern. They are numbered from 0.
void affixes_add(Affixes *index, Str prefix, Str suffix);
// Adds to `found` every pattern that may match `word`, and leaves it sorted and without repeats.
void affixes_find(const Affixes *index, Str word, Arena *arena, Candidates *found);
