// Finding what a misspelt word was meant to be.
#pragma once

#include "base/core.h"

typedef struct {
    Str word;
    Str best; // its text is NULL until something has come close
    unsigned distance;
} Speller;

static inline Speller speller_for(Str word) {
    return (Speller){.word = word, .distance = UINT32_MAX};
}

// Makes `candidate` the best so far if it is close enough, and closer than the others. The result
// does not depend on the order of the candidates.
void speller_consider(Speller *speller, Str candidate);
