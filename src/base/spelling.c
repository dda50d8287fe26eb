// Edit distance, in which swapping two neighbours is one edit and a change of case half of one.
#include "base/spelling.h"

#include <ctype.h>

enum { LONGEST_WORD = 64, CASE_COST = 1, EDIT_COST = 2 };

static unsigned replacement_cost(char a, char b) {
    return a == b                                                   ? 0
           : tolower((unsigned char)a) == tolower((unsigned char)b) ? CASE_COST
                                                                    : EDIT_COST;
}

static unsigned edit_distance(Str a, Str b) {
    uint8_t costs[LONGEST_WORD + 1][LONGEST_WORD + 1];
    for (size_t i = 0; i <= a.length; i++) {
        for (size_t j = 0; j <= b.length; j++) {
            unsigned cost = (unsigned)(i + j) * EDIT_COST;
            if (i > 0 && j > 0)
                cost = MIN(MIN(costs[i - 1][j], costs[i][j - 1]) + (unsigned)EDIT_COST,
                           costs[i - 1][j - 1] + replacement_cost(a.text[i - 1], b.text[j - 1]));
            if (i > 1 && j > 1 && a.text[i - 1] == b.text[j - 2] && a.text[i - 2] == b.text[j - 1])
                cost = MIN(cost, costs[i - 2][j - 2] + (unsigned)EDIT_COST);
            costs[i][j] = (uint8_t)cost;
        }
    }
    return costs[a.length][b.length];
}

static bool comes_before(Str a, Str b) {
    return a.length != b.length ? a.length < b.length : memcmp(a.text, b.text, a.length) < 0;
}

void speller_consider(Speller *speller, Str candidate) {
    size_t longer = MAX(speller->word.length, candidate.length);
    size_t shorter = MIN(speller->word.length, candidate.length);
    size_t most_edits = longer / 3;
    if (longer > LONGEST_WORD || longer - shorter > most_edits)
        return;
    unsigned distance = edit_distance(speller->word, candidate);
    if (distance == 0 || distance > most_edits * EDIT_COST || distance > speller->distance)
        return;
    if (distance < speller->distance || comes_before(candidate, speller->best)) {
        speller->best = candidate;
        speller->distance = distance;
    }
}
