// The order of the functions' turns. Callees come first as far as cycles allow, and where a cycle
// must be cut, it is cut at a call that would not have been inlined.
#include "opt/unit.h"

// In instructions as lowering makes them, of which about a third are left in the end.
enum { LARGEST_LIKELY_INLINE = 150, LARGEST_LIKELY_DECLARED_INLINE = 600 };

typedef struct {
    IrSymbol function;
    uint32_t next_callee;
} Visit;

static bool takes_turn(const Program *program, IrSymbol function) {
    return program->entities[function].is_reached && !program->unit->symbols[function].is_opaque;
}

static bool is_likely_inlined(const Program *program, IrSymbol function) {
    const OptSymbol *symbol = &program->unit->symbols[function];
    uint32_t largest = symbol->is_inline ? LARGEST_LIKELY_DECLARED_INLINE : LARGEST_LIKELY_INLINE;
    return symbol->is_final && !symbol->refuses_inlining &&
           (symbol->code->instructions.count <= largest || opt_is_called_once(program, function));
}

// Puts each function of the turns after those that a depth-first walk comes to from it.
static void put_callees_first(Program *program, Arena *scratch,
                              bool (*follows)(const Program *, IrSymbol)) {
    uint32_t count = program->turns.count;
    const IrSymbol *starts = arena_copy(scratch, program->turns.items, count * sizeof *starts);
    bool *is_seen = NEW_ARRAY(scratch, bool, program->unit->facts.count);
    Visit *path = NEW_ARRAY(scratch, Visit, count);
    uint32_t done = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t depth = !is_seen[starts[i]];
        path[0] = (Visit){starts[i], 0};
        is_seen[starts[i]] = true;
        while (depth != 0) {
            Visit *visit = &path[depth - 1];
            const Entity *entity = &program->entities[visit->function];
            if (visit->next_callee == entity->callees.count) {
                program->turns.items[done++] = path[--depth].function;
                continue;
            }
            IrSymbol callee = entity->callees.items[visit->next_callee++];
            if (!is_seen[callee] && takes_turn(program, callee) && follows(program, callee)) {
                is_seen[callee] = true;
                path[depth++] = (Visit){callee, 0};
            }
        }
    }
}

// Sorting by height in the graph puts a function far from those that it would have to wait for.
static void sort_by_height(Program *program, Arena *scratch) {
    uint32_t count = program->turns.count;
    const IrSymbol *order = arena_copy(scratch, program->turns.items, count * sizeof *order);
    uint32_t *heights = NEW_ARRAY(scratch, uint32_t, program->unit->facts.count);
    uint32_t *starts = NEW_ARRAY(scratch, uint32_t, count + 2);
    for (uint32_t i = 0; i < count; i++) {
        const Entity *entity = &program->entities[order[i]];
        uint32_t below = 0;
        for (uint32_t j = 0; j < entity->callees.count; j++)
            below = MAX(below, heights[entity->callees.items[j]]);
        heights[order[i]] = below + 1;
        starts[below + 2]++;
    }
    for (uint32_t height = 1; height <= count; height++)
        starts[height] += starts[height - 1];
    for (uint32_t i = 0; i < count; i++) {
        program->turns.items[starts[heights[order[i]]]++] = order[i];
        program->entities[order[i]].turn = starts[heights[order[i]]];
    }
}

// Warmth spreads from the functions that may be called from anywhere, and stops at `cold`.
static void find_cold_functions(Program *program, Arena *scratch) {
    const OptUnit *unit = program->unit;
    IrSymbol *pending = NEW_ARRAY(scratch, IrSymbol, unit->order.count);
    uint32_t count = 0;
    for (uint32_t i = 0; i < unit->order.count; i++) {
        IrSymbol id = unit->order.items[i];
        OptSymbol *symbol = &unit->symbols[id];
        symbol->is_cold = symbol->call_flags & IR_CALL_COLD || !program->entities[id].is_exposed;
        if (!symbol->is_cold)
            pending[count++] = id;
    }
    while (count != 0) {
        const Entity *entity = &program->entities[pending[--count]];
        for (uint32_t i = 0; i < entity->callees.count; i++) {
            OptSymbol *callee = &unit->symbols[entity->callees.items[i]];
            if (callee->is_cold && !(callee->call_flags & IR_CALL_COLD)) {
                callee->is_cold = false;
                pending[count++] = entity->callees.items[i];
            }
        }
    }
}

void opt_order_turns(Program *program) {
    const OptUnit *unit = program->unit;
    for (uint32_t i = 0; i < unit->order.count; i++) {
        IrSymbol id = unit->order.items[i];
        if (!takes_turn(program, id))
            continue;
        PUSH(unit->arena, &program->turns, id);
        uint32_t length = unit->symbols[id].code->instructions.count;
        program->instruction_count += length;
        program->longest = MAX(program->longest, length);
    }
    ArenaMark mark = arena_mark(unit->arena);
    put_callees_first(program, unit->arena, takes_turn);
    put_callees_first(program, unit->arena, is_likely_inlined);
    sort_by_height(program, unit->arena);
    find_cold_functions(program, unit->arena);
    arena_rewind(unit->arena, mark);
}
