// Finding the case of a switch: a binary search among its clusters, and tables for the dense ones.
#include "codegen/quick/quick.h"

// A search among this many clusters or fewer tries each in turn.
enum { LONGEST_LINEAR_SEARCH = 4 };

void quick_emit_jump_table(Quick *quick, const Literal *table) {
    const IrCase *range = table->cluster.first;
    const IrCase *end = range + table->cluster.count;
    for (uint64_t entry = 0; entry < table->entry_count; entry++) {
        if (range != end && entry > range->high - table->lowest)
            range++;
        IrLabel label =
            range != end && entry >= range->low - table->lowest ? range->label : table->otherwise;
        stream_value(quick->stream, table->size,
                     (ObjValue){.symbol = quick_label(quick, label),
                                .minus = table->size == 4 ? table->label : 0});
    }
}

static ObjSymbol add_table(Quick *quick, const Search *search, Cluster cluster) {
    return quick_add_literal(quick, (Literal){.size = 4,
                                              .cluster = cluster,
                                              .lowest = cluster.first->low,
                                              .entry_count = cluster_span(cluster) + 1,
                                              .otherwise = search->choice->otherwise});
}

// Jumps to the right case if the number is in the cluster, and otherwise goes on or, after the last
// cluster, to the default.
static void try_cluster(Quick *quick, const Search *search, Cluster cluster, bool is_last) {
    const QuickRules *rules = quick->rules;
    const IrCase *first = cluster.first;
    uint64_t span = cluster_span(cluster);
    ObjSymbol otherwise = quick_label(quick, search->choice->otherwise);
    if (span != 0)
        rules->subtract_case(quick, search, first->low);
    if (cluster.count == 1) {
        ObjSymbol target = quick_label(quick, first->label);
        if (span == 0)
            rules->branch_on_case(quick, search, IR_EQ, search->number, first->low, target);
        else
            rules->branch_on_case(quick, search, IR_ULE, search->offset, span, target);
        if (is_last)
            rules->jump(quick, otherwise);
        return;
    }
    ObjSymbol outside = is_last ? otherwise : quick_new_label(quick);
    rules->branch_on_case(quick, search, IR_UGT, search->offset, span, outside);
    rules->jump_through_table(quick, search, add_table(quick, search, cluster));
    if (!is_last)
        stream_define(quick->stream, outside);
}

static void search_clusters(Quick *quick, const Search *search, const Cluster *clusters,
                            uint32_t count) {
    if (count <= LONGEST_LINEAR_SEARCH) {
        for (uint32_t i = 0; i < count; i++)
            try_cluster(quick, search, clusters[i], i + 1 == count);
        return;
    }
    uint32_t half = count / 2;
    ObjSymbol upper = quick_new_label(quick);
    quick->rules->branch_on_case(quick, search, search->choice->is_signed ? IR_SGE : IR_UGE,
                                 search->number, clusters[half].first->low, upper);
    search_clusters(quick, search, clusters, half);
    stream_define(quick->stream, upper);
    search_clusters(quick, search, clusters + half, count - half);
}

void quick_search(Quick *quick, const Search *search) {
    switch_plan(&quick->clusters, quick->arena, quick->function, search->choice,
                !quick->dialect->no_jump_tables);
    if (quick->clusters.count == 0)
        quick->rules->jump(quick, quick_label(quick, search->choice->otherwise));
    search_clusters(quick, search, quick->clusters.items, quick->clusters.count);
}

void quick_mark_cases(Quick *quick) {
    const IrFunction *function = quick->function;
    for (uint32_t i = 0; i < function->switches.count; i++) {
        const IrSwitch *choice = &function->switches.items[i];
        switch_plan(&quick->clusters, quick->arena, function, choice,
                    !quick->dialect->no_jump_tables);
        for (uint32_t j = 0; j < quick->clusters.count; j++) {
            Cluster cluster = quick->clusters.items[j];
            for (uint32_t k = 0; cluster.count > 1 && k < cluster.count; k++)
                quick->is_case.items[cluster.first[k].label] =
                    quick->is_case.items[choice->otherwise] = true;
        }
    }
}
