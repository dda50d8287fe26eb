// Choosing the arcs to count, and adding their counters to the IR. As much enters a block as leaves
// it, so the arcs of a spanning tree need none (Knuth and Stevenson, 1973).
#include "ir/splice.h"
#include "lower/coverage/coverage.h"

static uint32_t group_of(uint32_t *groups, uint32_t block) {
    while (groups[block] != block)
        block = groups[block] = groups[groups[block]];
    return block;
}

// The tree takes the arcs that cannot be counted, which form no cycle, and then the costlier ones.
static void grow_tree(Lowering *l, Graph *graph) {
    static const SiteKind order[] = {SITE_NONE, SITE_DETOUR, SITE_AFTER};
    uint32_t *groups = NEW_ARRAY(&l->scratch, uint32_t, graph->blocks.count);
    for (uint32_t i = 0; i < graph->blocks.count; i++)
        groups[i] = i;
    groups[GRAPH_EXIT] = GRAPH_ENTRY;
    for (size_t round = 0; round < COUNT_OF(order); round++)
        for (uint32_t from = graph->blocks.count; from-- > 0;)
            for (uint32_t i = 0; i < graph->blocks.items[from].arcs.count; i++) {
                Arc *arc = &graph->blocks.items[from].arcs.items[i];
                if (arc->site != order[round] ||
                    group_of(groups, from) == group_of(groups, arc->to))
                    continue;
                groups[group_of(groups, from)] = group_of(groups, arc->to);
                arc->flags |= ARC_DERIVED;
            }
}

static void number_counters(Coverage *coverage, Graph *graph) {
    graph->first_counter = coverage->counter_count;
    for (Block *block = graph->blocks.items; block <= &LAST(&graph->blocks); block++)
        for (uint32_t i = 0; i < block->arcs.count; i++)
            if (!(block->arcs.items[i].flags & ARC_DERIVED))
                block->arcs.items[i].counter = coverage->counter_count++;
    graph->counter_count = coverage->counter_count - graph->first_counter;
}

typedef struct Site {
    struct Site *next; // at the same instruction
    const Arc *arc;
} Site;

typedef struct {
    Lowering *lowering;
    const Graph *graph;
    Site **sites;     // for each old instruction
    IrLabel *detours; // for each block, from the instruction at hand
    IrLabel *targets; // for each block, a label that leads to it
} Counting;

static void count(Lowering *l, const Arc *arc) {
    IrFunction *ir = &l->ir;
    int32_t offset = (int32_t)(arc->counter * COUNTER_BYTES);
    IrValue counters = ir_symbol_address(ir, l->coverage->counters, true);
    if (l->options.coverage.is_atomic)
        ir_atomic(ir, IR_ATOMIC_ADD, IR_I64, lower_with(l, IR_ADD, counters, offset),
                  ir_integer(ir, IR_I64, 1), IR_RELAXED);
    else
        ir_store(ir, counters, offset,
                 lower_with(l, IR_ADD, ir_load(ir, IR_I64, counters, offset, false), 1), false);
}

static void redirect(const Counting *counting, IrLabel *label) {
    uint32_t block = counting->graph->label_blocks[*label];
    if (counting->detours[block] == IR_NO_LABEL)
        return;
    counting->targets[block] = *label;
    *label = counting->detours[block];
}

static void redirect_all(const Counting *counting, IrInstruction *instruction) {
    IrFunction *ir = &counting->lowering->ir;
    if (instruction->operation == IR_BRANCH) {
        redirect(counting, &instruction->a);
    } else if (instruction->operation == IR_SWITCH) {
        IrSwitch *choice = &ir->switches.items[instruction->b];
        for (uint32_t i = 0; i < choice->case_count; i++)
            redirect(counting, &ir->cases.items[choice->first_case + i].label);
        redirect(counting, &choice->otherwise);
    } else {
        const IrAsm *statement = &ir->asms.items[instruction->b];
        for (uint32_t i = 0; i < statement->label_count; i++)
            redirect(counting, (IrLabel *)&statement->labels[i]);
    }
}

// The detours follow their instruction, so that no value need live any further.
static void add_detours(const Counting *counting, IrInstruction *instruction, const Site *sites) {
    IrFunction *ir = &counting->lowering->ir;
    bool has_any = false;
    for (const Site *site = sites; site; site = site->next)
        if (site->arc->site == SITE_DETOUR) {
            counting->detours[site->arc->to] = ir_new_label(ir);
            has_any = true;
        }
    if (!has_any)
        return;
    redirect_all(counting, instruction);
    IrLabel onward = ir_new_label(ir);
    ir_jump(ir, onward);
    for (const Site *site = sites; site; site = site->next)
        if (site->arc->site == SITE_DETOUR) {
            ir_place_label(ir, counting->detours[site->arc->to]);
            count(counting->lowering, site->arc);
            ir_jump(ir, counting->targets[site->arc->to]);
            counting->detours[site->arc->to] = IR_NO_LABEL;
        }
    ir_place_label(ir, onward);
}

static void list_sites(const Counting *counting) {
    const Graph *graph = counting->graph;
    for (const Block *block = graph->blocks.items; block <= &LAST(&graph->blocks); block++)
        for (uint32_t i = 0; i < block->arcs.count; i++) {
            const Arc *arc = &block->arcs.items[i];
            Site site = {counting->sites[arc->instruction], arc};
            if (!(arc->flags & ARC_DERIVED))
                counting->sites[arc->instruction] =
                    arena_copy(&counting->lowering->scratch, &site, sizeof site);
        }
}

static void add_counters(Lowering *l, const Graph *graph) {
    IrSplice splice = ir_begin_splice(&l->ir, &l->scratch);
    Counting counting = {l, graph, NEW_ARRAY(&l->scratch, Site *, splice.old_count),
                         NEW_ARRAY(&l->scratch, IrLabel, graph->blocks.count),
                         NEW_ARRAY(&l->scratch, IrLabel, graph->blocks.count)};
    list_sites(&counting);
    l->ir.position = graph->position;
    for (IrValue value = 0; value < splice.old_count; value++) {
        if (value != 0)
            add_detours(&counting, ir_splice_copy(&splice, value), counting.sites[value]);
        for (const Site *site = counting.sites[value]; site; site = site->next)
            if (site->arc->site == SITE_AFTER)
                count(l, site->arc);
    }
    ir_end_splice(&splice);
    for (uint32_t i = 0; i < l->references.count; i++)
        l->references.items[i].value = splice.new_values[l->references.items[i].value];
    Trace *trace = l->generator->trace;
    for (uint32_t i = 0; trace && i < trace->points.count; i++)
        trace->points.items[i].value = splice.new_values[trace->points.items[i].value];
}

// libgcov's forms of these write the counts before they are lost, or keep them from being doubled.
static void wrap_process_calls(Lowering *l) {
    static const char *const wrappers[] = {"__gcov_fork",   "__gcov_execl", "__gcov_execle",
                                           "__gcov_execlp", "__gcov_execv", "__gcov_execve",
                                           "__gcov_execvp"};
    IrInstruction *code = l->ir.instructions.items;
    for (IrValue value = 1; value < l->ir.instructions.count; value++) {
        IrInstruction *callee = &code[code[value].operation == IR_CALL ? code[value].a : 0];
        const Symbol *symbol =
            callee->operation == IR_SYMBOL_ADDRESS ? lower_find_symbol(l, callee->a) : NULL;
        for (size_t i = 0; symbol && symbol->global->is_external && i < COUNT_OF(wrappers); i++)
            if (strcmp(wrappers[i] + strlen("__gcov_"), symbol->global->name->text) == 0) {
                callee->a = object_symbol(l->stream->object, str_from(wrappers[i]));
                callee->mode = false;
            }
    }
}

void lower_cover_function(Lowering *l, const Function *function) {
    if (attribute_details(function->attributes)->refuses_profile)
        return;
    if (!l->coverage) {
        l->coverage = NEW(l->arena, Coverage);
        l->coverage->counters = object_label(l->stream->object);
    }
    Graph graph = coverage_graph(l, function);
    grow_tree(l, &graph);
    number_counters(l->coverage, &graph);
    if (l->options.coverage.counts) {
        wrap_process_calls(l);
        add_counters(l, &graph);
    }
    PUSH(l->arena, &l->coverage->graphs, graph);
}
