// Cuts a switch into clusters, greedily from the lowest case up.
#include "codegen/switch.h"

enum { FEWEST_CASES_IN_TABLE = 5, MOST_ENTRIES_PER_CASE = 8, SPARE_ENTRIES = 32 };

void switch_plan(ClusterList *clusters, Arena *arena, const IrFunction *function,
                 const IrSwitch *choice, bool may_use_tables) {
    clusters->count = 0;
    for (uint32_t done = 0; done < choice->case_count;) {
        const IrCase *first = &function->cases.items[choice->first_case + done];
        uint32_t count = 1;
        while (may_use_tables && done + count < choice->case_count &&
               first[count].high - first->low <
                   (uint64_t)count * MOST_ENTRIES_PER_CASE + SPARE_ENTRIES)
            count++;
        if (count < FEWEST_CASES_IN_TABLE)
            count = 1;
        PUSH(arena, clusters, (Cluster){first, count});
        done += count;
    }
}
