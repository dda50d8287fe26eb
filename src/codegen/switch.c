// Cuts a switch into clusters, greedily from the lowest case up.
#include "codegen/switch.h"

enum { FEWEST_CASES_IN_TABLE = 5, MOST_ENTRIES_PER_CASE = 8, SPARE_ENTRIES = 32 };

static bool is_dense(const IrCase *first, uint32_t last) {
    return first[last].high - first->low < (uint64_t)last * MOST_ENTRIES_PER_CASE + SPARE_ENTRIES;
}

void switch_plan(ClusterList *clusters, Arena *arena, const IrFunction *function,
                 const IrSwitch *choice, bool may_use_tables) {
    clusters->count = 0;
    for (uint32_t done = 0; done < choice->case_count;) {
        const IrCase *first = &function->cases.items[choice->first_case + done];
        uint32_t left = choice->case_count - done;
        uint32_t count = may_use_tables && is_dense(first, left - 1) ? left : 1;
        while (may_use_tables && count < left && is_dense(first, count))
            count++;
        if (count < FEWEST_CASES_IN_TABLE)
            count = 1;
        PUSH(arena, clusters, (Cluster){first, count});
        done += count;
    }
}
