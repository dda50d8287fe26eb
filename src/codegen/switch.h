// Planning a switch: its cases are cut into clusters, among which a binary search chooses.
#pragma once

#include "ir/ir.h"

// One case, to be compared with, or several that are dense enough for a table.
typedef struct {
    const IrCase *first;
    uint32_t count;
} Cluster;

typedef Vector(Cluster) ClusterList;

// Replaces the contents of `clusters` with those of `choice`, in ascending order.
void switch_plan(ClusterList *clusters, Arena *arena, const IrFunction *function,
                 const IrSwitch *choice, bool may_use_tables);

// The highest value that the cluster covers, less the lowest.
static inline uint64_t cluster_span(Cluster cluster) {
    return cluster.first[cluster.count - 1].high - cluster.first->low;
}
