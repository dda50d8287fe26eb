// From a function's IR to its graph. gcov counts a line each time that control comes to it from
// another, so the graph must be the one that the source spells: the blocks that hold only
// lowering's own labels and jumps are stepped over.
#include "lower/coverage/coverage.h"

// A run of instructions that control enters at its start and leaves at its end.
typedef struct {
    IrValue head; // its last label, or what comes before it
    IrValue last;
    uint32_t stand_in; // the run where control first meets anything; itself if it is not empty
    uint32_t block;    // 0 if it cannot be reached
    bool is_empty;
    Block contents; // with arcs to runs
} Run;

// Computed gotos meet in one run, which has no code, and go on from there to every label they may.
enum { DISPATCH_RUN = GRAPH_EXIT + 1, FIRST_RUN };

typedef struct {
    Lowering *lowering;
    const IrFunction *ir;
    Map spelled; // the positions of labels and jumps that the source has, until they are met
    Vector(Run) runs;
    uint32_t *label_runs;
} Finder;

static Str key_of(const Position *position) {
    return BYTES_OF(*position);
}

static void note_spelled_jumps(Finder *finder, const Node *node) {
    for (; node; node = node->kind == NODE_IF ? node_third(node) : NULL) {
        if (node->kind == NODE_BLOCK)
            for (const Node *inner = node_left(node); inner; inner = node_next(inner))
                note_spelled_jumps(finder, inner);
        else if (node->kind >= NODE_IF && node->kind <= NODE_SWITCH)
            note_spelled_jumps(finder, node_right(node));
        else if (node->kind >= NODE_LABEL && node->kind <= NODE_RETURN)
            map_entry(&finder->spelled, key_of(&node->position))->value = finder;
    }
}

// Whether the instruction is the work of the line at its position.
static bool stands_for_line(Finder *finder, const IrInstruction *instruction) {
    uint8_t traits = ir_operations[instruction->operation].traits;
    bool is_plumbing = instruction->operation == IR_LABEL || instruction->operation == IR_JUMP;
    if (!is_plumbing && instruction->operation != IR_RETURN)
        return !(traits & IR_PURE) || (!(traits & IR_FIXED) && instruction->uses != 0);
    if (!map_get(&finder->spelled, key_of(&instruction->position)))
        return !is_plumbing;
    map_entry(&finder->spelled, key_of(&instruction->position))->value = NULL;
    return true;
}

static void add_position(Finder *finder, Run *run, Position position) {
    run->is_empty = false;
    if (run->contents.positions.count == 0 || LAST(&run->contents.positions) != position)
        PUSH(finder->lowering->arena, &run->contents.positions, position);
}

static bool is_exported_label(const IrFunction *ir, const IrInstruction *instruction) {
    return instruction->operation == IR_LABEL && ir->labels.items[instruction->a].is_exported;
}

static bool ends_run(const IrFunction *ir, const IrInstruction *instruction) {
    IrOperation operation = instruction->operation;
    return operation == IR_BRANCH || operation == IR_CALL ||
           ir_operations[operation].traits & IR_ENDS_FLOW || is_exported_label(ir, instruction) ||
           (operation == IR_ASM && ir->asms.items[instruction->b].label_count != 0);
}

static void start_run(Finder *finder, IrValue head) {
    PUSH(&finder->lowering->scratch, &finder->runs,
         (Run){head, head, finder->runs.count, .is_empty = finder->runs.count >= FIRST_RUN});
}

// Of several `case` labels in a row, the first stands for all.
static void find_runs(Finder *finder, const Function *function) {
    const IrFunction *ir = finder->ir;
    while (finder->runs.count <= FIRST_RUN)
        start_run(finder, 0);
    add_position(finder, &LAST(&finder->runs), function->position);
    bool follows_spelled_label = false;
    for (IrValue value = 1; value < ir->instructions.count; value++) {
        const IrInstruction *instruction = &ir->instructions.items[value];
        bool is_label = instruction->operation == IR_LABEL;
        bool has_line = stands_for_line(finder, instruction);
        bool is_alias = is_label && has_line && follows_spelled_label;
        if (is_label && !is_alias)
            start_run(finder, value);
        Run *run = &LAST(&finder->runs);
        run->last = value;
        if (is_label) {
            run->head = value;
            finder->label_runs[instruction->a] = finder->runs.count - 1;
        }
        if (has_line && !is_alias)
            add_position(finder, run, instruction->position);
        run->is_empty &= !is_exported_label(ir, instruction);
        follows_spelled_label = is_label && has_line && !ends_run(ir, instruction);
        if (ends_run(ir, instruction))
            start_run(finder, value);
    }
}

// Two runs with no code: the closing brace, and then one where all ways out meet, since gcov takes
// no branches from a function's last block.
static void add_last_runs(Finder *finder, const Function *function) {
    IrValue last = finder->ir->instructions.count - 1;
    start_run(finder, last);
    if (function->type->base->kind == TYPE_VOID)
        add_position(finder, &LAST(&finder->runs), function->end);
    start_run(finder, last);
    LAST(&finder->runs).is_empty = false;
}

static void add_arc(Finder *finder, Run *from, Arc arc) {
    PUSH(finder->lowering->arena, &from->contents.arcs, arc);
}

static void add_detour(Finder *finder, Run *from, IrLabel label) {
    add_arc(finder, from, (Arc){finder->label_runs[label], 0, SITE_DETOUR, from->last, 0});
}

static void add_arcs(Finder *finder, uint32_t index) {
    const IrFunction *ir = finder->ir;
    Run *run = &finder->runs.items[index];
    const IrInstruction *last = &ir->instructions.items[run->last];
    Arc sole = {index + 1, ARC_FALLS_THROUGH, SITE_AFTER, run->head, 0};
    Arc onward = {index + 1, ARC_FALLS_THROUGH, SITE_AFTER, run->last, 0};
    bool has_code = run->last != run->head;
    switch (has_code ? last->operation : IR_NOTHING) {
    case IR_JUMP:
        sole.to = finder->label_runs[last->a];
        break;
    case IR_INDIRECT_JUMP:
        sole.to = DISPATCH_RUN;
        break;
    case IR_RETURN:
        sole.to = finder->runs.count - 1;
        break;
    case IR_TRAP:
    case IR_UNREACHABLE:
        sole.to = GRAPH_EXIT;
        break;
    case IR_BRANCH:
        add_arc(finder, run, onward);
        add_detour(finder, run, last->a);
        return;
    case IR_SWITCH: {
        const IrSwitch *choice = &ir->switches.items[last->b];
        for (uint32_t i = 0; i < choice->case_count; i++)
            add_detour(finder, run, ir->cases.items[choice->first_case + i].label);
        add_detour(finder, run, choice->otherwise);
        return;
    }
    case IR_ASM:
        for (uint32_t i = 0; i < ir->asms.items[last->b].label_count; i++)
            add_detour(finder, run, ir->asms.items[last->b].labels[i]);
        sole = onward;
        break;
    case IR_CALL:
        if (run->last + 1 == ir->instructions.count || last[1].operation != IR_UNREACHABLE)
            add_arc(finder, run, onward);
        sole = (Arc){.to = GRAPH_EXIT, .flags = ARC_FAKE};
        break;
    default:
        break;
    }
    add_arc(finder, run, sole);
}

static void add_all_arcs(Finder *finder) {
    Run *runs = finder->runs.items;
    add_arc(finder, &runs[GRAPH_ENTRY], (Arc){FIRST_RUN, ARC_FALLS_THROUGH, SITE_AFTER, 0, 0});
    for (IrLabel label = 1; label < finder->ir->labels.count; label++)
        if (finder->ir->labels.items[label].is_exported)
            add_arc(finder, &runs[DISPATCH_RUN], (Arc){.to = finder->label_runs[label]});
    for (uint32_t i = FIRST_RUN; i + 1 < finder->runs.count; i++)
        add_arcs(finder, i);
    add_arc(finder, &LAST(&finder->runs), (Arc){.to = GRAPH_EXIT});
}

static uint32_t stand_in(Run *runs, uint32_t index) {
    while (runs[index].stand_in != index)
        index = runs[index].stand_in = runs[runs[index].stand_in].stand_in;
    return index;
}

// Of empty runs that form a loop, one stays.
static void step_over_empty_runs(Finder *finder) {
    Run *runs = finder->runs.items;
    for (uint32_t i = FIRST_RUN; i < finder->runs.count; i++)
        if (runs[i].is_empty)
            runs[i].stand_in = stand_in(runs, runs[i].contents.arcs.items[0].to);
    for (uint32_t i = 0; i < finder->runs.count; i++)
        for (uint32_t j = 0; j < runs[i].contents.arcs.count; j++)
            runs[i].contents.arcs.items[j].to = stand_in(runs, runs[i].contents.arcs.items[j].to);
}

// Gives a number to each run that can be reached, and to the last, in order.
static void number_blocks(Finder *finder) {
    Run *runs = finder->runs.items;
    uint32_t *pending = NEW_ARRAY(&finder->lowering->scratch, uint32_t, finder->runs.count);
    runs[GRAPH_EXIT].block = LAST(&finder->runs).block = 1;
    for (uint32_t count = 1; count != 0;) {
        const Block *contents = &runs[pending[--count]].contents;
        for (uint32_t i = 0; i < contents->arcs.count; i++) {
            uint32_t to = contents->arcs.items[i].to;
            if (!runs[to].block)
                pending[count++] = to;
            runs[to].block = 1;
        }
    }
    for (uint32_t i = GRAPH_EXIT, number = GRAPH_EXIT; i < finder->runs.count; i++)
        if (runs[i].block)
            runs[i].block = number++;
}

// Detours to one block are one arc. `latest_source` says for each block who last went there so.
static Block finish_block(const Finder *finder, uint32_t index, uint32_t *latest_source) {
    Block block = finder->runs.items[index].contents;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < block.arcs.count; i++) {
        Arc arc = block.arcs.items[i];
        arc.to = finder->runs.items[arc.to].block;
        if (arc.site != SITE_DETOUR || latest_source[arc.to] != index)
            block.arcs.items[kept++] = arc;
        if (arc.site == SITE_DETOUR)
            latest_source[arc.to] = index;
    }
    block.arcs.count = kept;
    return block;
}

Graph coverage_graph(Lowering *l, const Function *function) {
    Finder finder = {l, &l->ir, .spelled = {.arena = &l->scratch},
                     .label_runs = NEW_ARRAY(&l->scratch, uint32_t, l->ir.labels.count)};
    note_spelled_jumps(&finder, function->body);
    find_runs(&finder, function);
    add_last_runs(&finder, function);
    add_all_arcs(&finder);
    step_over_empty_runs(&finder);
    number_blocks(&finder);

    Graph graph = {.label_blocks = finder.label_runs,
                   .symbol = function->global->symbol,
                   .position = function->position,
                   .end = function->end};
    Run *runs = finder.runs.items;
    uint32_t *latest_source = NEW_ARRAY(&l->scratch, uint32_t, finder.runs.count);
    for (uint32_t i = 0; i < finder.runs.count; i++)
        if (i == GRAPH_ENTRY || runs[i].block)
            PUSH(l->arena, &graph.blocks, finish_block(&finder, i, latest_source));
    for (IrLabel label = 1; label < l->ir.labels.count; label++)
        graph.label_blocks[label] = runs[stand_in(runs, finder.label_runs[label])].block;
    return graph;
}
