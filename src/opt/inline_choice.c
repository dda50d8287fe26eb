// Which calls to inline. A call is worth some growth, by how it is declared and how often it runs.
// The best bargains are taken first, until the function or its frame has grown enough.
#include "opt/unit.h"

#include <stdlib.h>

// The growth that one call may cause.
typedef struct {
    uint16_t plain;
    uint16_t declared; // `inline`
} Allowance;

static const Allowance allowances[] = {
    [OPTIMIZE_SOME] = {2, 30},
    [OPTIMIZE_SIZE] = {0, 0},
    [OPTIMIZE_SPEED] = {12, 70},
    [OPTIMIZE_MOST] = {30, 200},
};

enum {
    // Times are in instructions that are run. Allowances are multiplied for a callee that takes
    // little, and more so in a loop.
    BRIEF_TIME = 15,
    BRIEF_FACTOR = 2,
    LONGEST_HOT_TIME = 60,
    HOT_FACTOR = 3,
    OVERHEAD_SIZE = 8, // of a prologue, an epilogue and padding
    CALL_SIZE = 2,     // with no arguments
    // A function may always grow to this size, and otherwise to twice its own.
    LARGE_FUNCTION = 2700,
    // Code is optimised again in each function that it moves to, so a chain must not be long.
    DEEPEST_CHAIN = 10,
    LARGEST_FLATTENED = 1 << 20,
    // A frame may always grow to this size, and otherwise to some times its own.
    LARGE_FRAME = 256,
    FRAME_GROWTH = 8,
};
#define HOT_FREQUENCY 2.0F
#define SURE_FREQUENCY 0.9F

typedef struct {
    IrValue call;
    uint32_t index; // among the sites, in order of the code
    IrSymbol callee;
    const Summary *summary;
    int32_t growth;
    float price; // the lower, the sooner it is considered
    bool is_forced;
    bool is_chosen;
} Site;

typedef struct {
    Optimizer *o;
    Program *program;
    const OptSymbol *caller;
    Vector(Site) sites;
    uint32_t size;
    uint64_t frame;
} Chooser;

static uint32_t allowance_at(OptimizationLevel level, const OptSymbol *callee) {
    return callee->is_inline ? allowances[level].declared : allowances[level].plain;
}

uint32_t opt_largest_growth(const Program *program, IrSymbol callee) {
    const OptSymbol *symbol = &program->unit->symbols[callee];
    return CALL_SIZE + symbol->code->parameters.count +
           allowance_at(program->unit->dialect->optimization.level, symbol) *
               (symbol->is_inline ? 1 : HOT_FACTOR);
}

// The passes that the callee has turned off would run on its code, and its guard would be lost.
static bool is_at_home(const Chooser *c, const OptSymbol *callee) {
    const IrFunction *host = &c->o->ssa->function;
    return callee->code->features == host->features &&
           callee->code->stack_protector == host->stack_protector &&
           !(callee->restraints & ~c->caller->restraints & ~RESTRAINTS_OF_LOWERING);
}

static int32_t growth_at(const Ssa *ssa, const IrInstruction *at, const Summary *summary) {
    const IrCall *call = ssa_call_of(ssa, at);
    uint32_t constants = 0;
    uint32_t saved = 0;
    for (uint32_t i = 0; i < MIN(call->argument_count, MOST_WEIGHED_PARAMETERS); i++) {
        const IrPassed *argument = &ssa->function.arguments.items[call->first_argument + i];
        IrOperation operation = ssa_at(ssa, argument->value)->operation;
        if (operation == IR_SLOT_ADDRESS)
            saved += summary->accesses[i];
        else if (ir_operations[operation].traits & IR_FIXED)
            constants |= 1U << i;
    }
    for (size_t i = 0; i < MOST_SAVINGS; i++)
        saved += summary->savings[i].parameters & ~constants ? 0 : summary->savings[i].size;
    // Savings may overlap.
    uint32_t left = summary->size - MIN(saved, summary->size - summary->size / 4);
    return (int32_t)left - (int32_t)(CALL_SIZE + call->argument_count);
}

static void list_sites(Chooser *c) {
    const Ssa *ssa = c->o->ssa;
    FOR_EACH_BLOCK (block, ssa)
        FOR_EACH_VALUE (value, ssa, block) {
            const IrInstruction *at = ssa_at(ssa, value);
            IrSymbol id = at->operation == IR_CALL ? opt_callee(&ssa->function, at) : 0;
            const Summary *summary =
                id ? opt_summary_for(c->program, ssa->function.symbol, id) : NULL;
            if (!summary || !summary->body)
                continue;
            const OptSymbol *callee = &c->program->unit->symbols[id];
            Site site = {value,
                         c->sites.count,
                         id,
                         summary,
                         growth_at(ssa, at, summary),
                         .is_forced = callee->must_be_inlined || c->caller->flattens};
            bool has_chance = site.is_forced || opt_is_called_once(c->program, id) ||
                              site.growth <= (int32_t)opt_largest_growth(c->program, id);
            if (has_chance && is_at_home(c, callee) &&
                opt_call_fits(&ssa->function, at, callee->code))
                PUSH(c->o->scratch, &c->sites, site);
        }
}

// A short function with a long way that it seldom takes is best left short, and inlined itself.
static bool would_spoil_caller(const Chooser *c, const Site *site, float frequency) {
    IrSymbol caller = c->o->ssa->function.symbol;
    uint32_t largest = opt_largest_growth(c->program, caller);
    return frequency < SURE_FREQUENCY && c->program->entities[caller].call_count > 1 &&
           !c->caller->refuses_inlining && c->size <= largest && c->size + site->growth > largest;
}

// If all calls go, so does the function itself. For speed, the file may then grow by half of it.
static int64_t even_growth(const Chooser *c, const Site *site) {
    uint32_t calls = c->program->entities[site->callee].call_count;
    if (!opt_knows_all_calls(c->program, site->callee) || calls < 2)
        return 0;
    uint32_t size = site->summary->size;
    return (c->o->dialect->optimization.level >= OPTIMIZE_SPEED ? (size + OVERHEAD_SIZE) * 3 / 2
                                                                : size) /
           calls;
}

// The growth that a call may cause.
static int64_t allowance_for(const Chooser *c, const Site *site, const BasicBlock *block) {
    const Ssa *ssa = c->o->ssa;
    const OptSymbol *callee = &c->program->unit->symbols[site->callee];
    const Entity *entity = &c->program->entities[site->callee];
    OptimizationLevel level = c->o->dialect->optimization.level;
    if (callee->call_flags & IR_CALL_COLD && !c->caller->is_cold)
        return INT32_MIN;
    if (level == OPTIMIZE_FOR_DEBUGGING)
        return 0;
    if (opt_is_called_once(c->program, site->callee) && entity->caller == ssa->function.symbol &&
        site->summary->depth < DEEPEST_CHAIN && !would_spoil_caller(c, site, block->frequency))
        return LARGE_FUNCTION;
    int64_t even = even_growth(c, site);
    if (block->is_cold || site->summary->never_returns)
        return even;
    // What is saved is the call itself, which matters if it is frequent and the rest is brief.
    bool is_brief = site->summary->time <= (float)BRIEF_TIME;
    bool is_hot =
        block->frequency >= HOT_FREQUENCY && site->summary->time <= (float)LONGEST_HOT_TIME;
    int factor = callee->is_inline ? 1 : is_hot ? HOT_FACTOR : is_brief ? BRIEF_FACTOR : 1;
    return MAX(even, (int64_t)allowance_at(level, callee) * factor);
}

static int compare_prices(const void *a, const void *b) {
    const Site *x = a;
    const Site *y = b;
    return x->price != y->price ? THREE_WAY(x->price, y->price) : THREE_WAY(x->index, y->index);
}

// Marks the sites that are chosen.
static void choose(Chooser *c) {
    Ssa *ssa = c->o->ssa;
    c->size = opt_size_of(ssa, &c->frame);
    ssa_estimate_frequencies(ssa);
    Vector(Site) offers = {0};
    for (uint32_t i = 0; i < c->sites.count; i++) {
        Site site = c->sites.items[i];
        const BasicBlock *block = ssa_block(ssa, ssa_block_of(ssa, site.call));
        site.price = site.is_forced ? 0 : (float)site.growth / block->frequency;
        if (site.is_forced || site.growth <= allowance_for(c, &site, block))
            PUSH(c->o->scratch, &offers, site);
    }
    if (offers.count > 1)
        qsort(offers.items, offers.count, sizeof(Site), compare_prices);
    uint64_t size = c->size;
    uint64_t largest = MAX(LARGE_FUNCTION, 2 * size);
    uint64_t largest_frame = MAX(LARGE_FRAME, FRAME_GROWTH * c->frame);
    for (uint32_t i = 0; i < offers.count; i++) {
        const Site *site = &offers.items[i];
        uint64_t growth = MAX(site->growth, 0);
        bool fits = site->is_forced ? size + growth <= LARGEST_FLATTENED
                                    : (growth == 0 || size + growth <= largest) &&
                                          c->frame + site->summary->frame <= largest_frame;
        c->sites.items[site->index].is_chosen = fits;
        size += fits ? growth : 0;
    }
}

bool opt_inline_calls(Optimizer *o) {
    Program *program = o->program;
    Ssa *ssa = o->ssa;
    if (ssa->function.calls.count == 0)
        return false;
    Chooser c = {
        .o = o, .program = program, .caller = &program->unit->symbols[ssa->function.symbol]};
    list_sites(&c);
    if (c.sites.count == 0)
        return false;
    choose(&c);
    // From the last to the first, so that splitting a block moves each instruction only once.
    bool changed = false;
    uint32_t *depth = &program->entities[ssa->function.symbol].summary.depth;
    for (uint32_t i = c.sites.count; i-- != 0;) {
        const Site *site = &c.sites.items[i];
        if (site->is_chosen && opt_may_rewrite(o)) {
            opt_inline(o, site->call, site->summary->body);
            changed = true;
            if (site->growth > (int32_t)opt_largest_growth(program, site->callee))
                *depth = MAX(*depth, site->summary->depth + 1);
        }
    }
    return changed;
}
