// Walking a function's code in the order of its layout, beside its story. The moment of each
// instruction says what the variables are, and the contents of the machine's places say where.
#include "codegen/debug/trail.h"

#include "codegen/debug/whereabouts.h"

// Past this much work for each instruction, the rest of a function shows no variables.
enum { EFFORT_PER_INSTRUCTION = 400 };

// As a set of registers that lose their values, this includes the spills.
#define EVERY_PLACE (~(RegisterSet)0)

typedef struct {
    uint32_t moment; // that assigned it, or 0
    uint32_t latest; // of its stays
    Virtual holder;  // if that is open and in a place
    uint8_t place;
    bool is_open;
    bool is_dirty;
    bool is_listed; // among `placed`
} Variable;

// A variable to look at again: when a place has its holder, or its name may mean something new.
typedef struct Waiter {
    IrSlot slot;
    struct Waiter *next;
} Waiter;

typedef struct {
    const Mir *mir;
    const Ssa *ssa;
    const Moment *moments;
    const Virtual *holders;
    MirTrail *trail;
    Contents contents;
    const DefinitionList *definitions;
    int64_t effort; // that is left

    Virtual held[MOST_PLACES];
    BlockId *seen_in;  // for each virtual register, the latest block in which a place held it
    uint8_t *arrivals; // for each, one more than the register that it came in, or 0
    Glossary glossary;
    BlockId block;
    IrValue cursor;  // the first instruction whose marks have not been passed
    bool *is_passed; // of each value: the cursor has been beyond it in this walk of its block
    uint32_t origin;
    bool is_in_prologue;
    bool wants_label; // for the next step, since the end of the latest matters

    uint32_t moment;
    uint32_t *shadowed; // for each moment on the way to that, its variable's moment before
    uint32_t *descent;
    Variable *variables;
    Waiter **holder_waiters; // for each virtual register
    Waiter **name_waiters;
    Waiter *spare_waiters;
    Vector(IrSlot) placed;
    Vector(IrSlot) dirty;
} Follower;

static uint32_t present_step(const Follower *f) {
    return f->trail->steps.count - 1;
}

static void make_dirty(Follower *f, IrSlot slot) {
    if (!f->variables[slot].is_dirty)
        PUSH(f->ssa->scratch, &f->dirty, slot);
    f->variables[slot].is_dirty = true;
}

static void await(Follower *f, IrSlot slot, Waiter **list) {
    if (*list && (*list)->slot == slot)
        return;
    Waiter *waiter = f->spare_waiters ? f->spare_waiters : NEW(f->ssa->scratch, Waiter);
    f->spare_waiters = waiter->next;
    *waiter = (Waiter){slot, *list};
    *list = waiter;
}

static void wake(Follower *f, Waiter **list) {
    for (Waiter *waiter; (waiter = *list); f->spare_waiters = waiter) {
        make_dirty(f, waiter->slot);
        *list = waiter->next;
        waiter->next = f->spare_waiters;
    }
}

// Comes before and after each change of the glossary.
static void wake_known_names(Follower *f) {
    for (uint32_t i = 0; i < f->glossary.count; i++)
        wake(f, &f->name_waiters[f->glossary.items[i].name]);
}

// Undoes the assignments back to where the two moments' chains part, and does the other's.
static void go_to_moment(Follower *f, uint32_t wanted) {
    uint32_t count = 0;
    if (f->effort < 0)
        wanted = 0;
    for (; f->moment != wanted; f->effort--) {
        if (wanted > f->moment) {
            wanted = f->moments[f->descent[count++] = wanted].parent;
            continue;
        }
        IrSlot slot = f->moments[f->moment].variable;
        if (slot != NO_VARIABLE) {
            f->variables[slot].moment = f->shadowed[f->moment];
            make_dirty(f, slot);
        }
        f->moment = f->moments[f->moment].parent;
    }
    while (count != 0) {
        IrSlot slot = f->moments[f->moment = f->descent[--count]].variable;
        if (slot == NO_VARIABLE)
            continue;
        f->shadowed[f->moment] = f->variables[slot].moment;
        f->variables[slot].moment = f->moment;
        make_dirty(f, slot);
    }
}

static void pass_marks_before(Follower *f, IrValue value) {
    if (f->ssa->story->marks.count == 1 || ssa_block_of(f->ssa, value) != f->block)
        return;
    for (; f->cursor != value && !f->is_passed[value];
         f->cursor = ssa_links(f->ssa, f->cursor)->next) {
        f->is_passed[f->cursor] = true;
        if (ssa_links(f->ssa, f->cursor)->marks != 0) {
            wake_known_names(f);
            glossary_pass(&f->glossary, f->ssa, ssa_links(f->ssa, f->cursor)->marks);
            wake_known_names(f);
        }
    }
}

// ---- Stays

static bool is_doomed(RegisterSet doomed, unsigned place) {
    return doomed == EVERY_PLACE || doomed & set_of(place);
}

static void end_stay(Follower *f, Variable *variable, bool reaches_into_end) {
    Stay *stay = &f->trail->stays.items[variable->latest];
    stay->end = present_step(f);
    f->wants_label |= stay->reaches_into_end = reaches_into_end;
    LAST(&f->trail->steps).flags |= STEP_WANTS_LABEL;
    variable->is_open = false;
}

// A place that outlasts the instruction in hand is best, and of those the one that it is in.
static unsigned find_place(Follower *f, const Variable *variable, Virtual holder,
                           RegisterSet doomed) {
    if (f->seen_in[holder] != f->block)
        return NO_PLACE;
    unsigned best = variable->holder == holder && f->held[variable->place] == holder
                        ? variable->place
                        : NO_PLACE;
    for (unsigned place = 0;
         place < f->contents.place_count && (best == NO_PLACE || is_doomed(doomed, best)); place++)
        if (f->held[place] == holder && (best == NO_PLACE || !is_doomed(doomed, place)))
            best = place;
    return best;
}

static Stay stay_on_entry(const Follower *f, Virtual holder, int64_t addend) {
    return f->arrivals[holder] != 0
               ? (Stay){addend, f->arrivals[holder] - 1, .kind = STAY_AS_ON_ENTRY}
               : (Stay){0};
}

// How a settled meaning can be told now. Sets the variable's holder and place to match.
static Stay find_stay(Follower *f, Variable *variable, Meaning meaning, RegisterSet doomed) {
    const IrInstruction *at =
        ssa_at(f->ssa, meaning.kind == MEANS_VALUE ? meaning.index : IR_NO_VALUE);
    // The address of a symbol in another module is known only at run time.
    bool is_linked = at->operation == IR_SYMBOL_ADDRESS &&
                     (at->mode || ir_symbol_facts(f->ssa->symbols, at->a)->is_direct);
    Virtual holder =
        meaning.kind == MEANS_VALUE && !is_linked ? f->holders[meaning.index] : NO_VIRTUAL;
    unsigned place = variable->place = holder ? find_place(f, variable, holder, doomed) : NO_PLACE;
    variable->holder = place != NO_PLACE ? holder : NO_VIRTUAL;
    if (place < MOST_REGISTERS)
        return (Stay){meaning.addend, place, .kind = STAY_IN_REGISTER};
    if (place != NO_PLACE)
        return (Stay){meaning.addend, 8 * (place - MOST_REGISTERS), .kind = STAY_IN_SPILL};
    if (is_linked)
        return (Stay){meaning.addend, at->a, .kind = STAY_AS_SYMBOL};
    if (meaning.kind == MEANS_NUMBER || meaning.kind == MEANS_SLOT)
        return (Stay){meaning.addend, meaning.index,
                      .kind = meaning.kind == MEANS_NUMBER ? STAY_AS_NUMBER : STAY_AS_SLOT};
    return stay_on_entry(f, holder, meaning.addend);
}

static void begin_stay(Follower *f, IrSlot slot, Stay stay) {
    MirTrail *trail = f->trail;
    Variable *variable = &f->variables[slot];
    if (stay.kind == STAY_NOWHERE)
        return;
    *(variable->latest ? &trail->stays.items[variable->latest].next : &trail->first_stays[slot]) =
        trail->stays.count;
    variable->latest = trail->stays.count;
    variable->is_open = true;
    stay.first = present_step(f);
    PUSH(f->mir->arena, &trail->stays, stay);
    LAST(&trail->steps).flags |= STEP_WANTS_LABEL;
}

static void locate(Follower *f, IrSlot slot, RegisterSet doomed) {
    Variable *variable = &f->variables[slot];
    Meaning meaning = f->moments[variable->moment].meaning;
    if (meaning.kind == MEANS_NAME)
        await(f, slot, &f->name_waiters[meaning.index]);
    meaning = story_settle(f->ssa, glossary_explain(&f->glossary, meaning), f->holders);
    Stay stay = find_stay(f, variable, meaning, doomed);
    if (meaning.kind == MEANS_VALUE && !variable->holder && f->holders[meaning.index])
        await(f, slot, &f->holder_waiters[f->holders[meaning.index]]);
    const Stay *old = &f->trail->stays.items[variable->latest];
    if (variable->is_open &&
        (old->kind != stay.kind || old->number != stay.number || old->addend != stay.addend))
        end_stay(f, variable, false);
    if (!variable->is_open)
        begin_stay(f, slot, stay);
    if (variable->holder && !variable->is_listed)
        PUSH(f->ssa->scratch, &f->placed, slot);
    variable->is_listed |= variable->holder != NO_VIRTUAL;
    variable->is_dirty = false;
}

// Adds a step, part of the way through which the registers `doomed` lose their values.
static void add_step(Follower *f, TrailStep step, RegisterSet doomed) {
    MirTrail *trail = f->trail;
    step.origin = f->origin;
    if (trail->steps.count == 0 || LAST(&trail->steps).origin != step.origin || f->wants_label)
        step.flags |= STEP_WANTS_LABEL;
    PUSH(f->mir->arena, &trail->steps, step);
    f->wants_label = false;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < f->placed.count; i++) {
        IrSlot slot = f->placed.items[kept] = f->placed.items[i];
        Variable *variable = &f->variables[slot];
        kept += variable->is_listed = variable->holder != NO_VIRTUAL;
        if (variable->is_listed &&
            (f->held[variable->place] != variable->holder || is_doomed(doomed, variable->place)))
            make_dirty(f, slot);
    }
    f->effort -= (f->placed.count = kept) + f->dirty.count;
    while (f->dirty.count != 0)
        locate(f, f->dirty.items[--f->dirty.count], doomed);
    for (uint32_t i = 0; doomed != 0 && i < f->placed.count; i++) {
        Variable *variable = &f->variables[f->placed.items[i]];
        if (!variable->holder || !is_doomed(doomed, variable->place))
            continue;
        // The two overlap by a byte, where the first counts.
        end_stay(f, variable, true);
        begin_stay(f, f->placed.items[i],
                   stay_on_entry(f, variable->holder, trail->stays.items[variable->latest].addend));
        await(f, f->placed.items[i], &f->holder_waiters[variable->holder]);
        variable->holder = NO_VIRTUAL;
    }
}

// ---- Calls

static void note_argument(Follower *f, const MirInstruction *call, IrValue value,
                          RegisterSet doomed) {
    Virtual holder = f->holders[value];
    if (holder == NO_VIRTUAL || ssa_type(f->ssa, value) > IR_I64)
        return;
    Variable variable = {0};
    Meaning meaning = story_settle(f->ssa, (Meaning){0, value, MEANS_VALUE}, f->holders);
    Stay stay = find_stay(f, &variable, meaning, doomed);
    if (variable.holder && is_doomed(doomed, variable.place))
        stay = stay_on_entry(f, holder, 0);
    FOR_EACH_MIR_OPERAND (operand, f->mir, call)
        if (operand->value == holder && operand->reg != IN_SLOT && stay.kind != STAY_NOWHERE)
            PUSH(f->mir->arena, &f->trail->arguments, (TrailArgument){operand->reg, stay});
}

static void note_call(Follower *f, const MirInstruction *instruction, bool is_tail,
                      RegisterSet doomed) {
    MirTrail *trail = f->trail;
    const IrFunction *function = &f->ssa->function;
    const IrInstruction *at = ssa_at(f->ssa, instruction->source);
    const IrInstruction *callee = ssa_at(f->ssa, at->a);
    TrailCall call = {trail->steps.count, callee->operation == IR_SYMBOL_ADDRESS ? callee->a : 0,
                      trail->arguments.count, .is_tail = is_tail};
    for (uint32_t i = 0; call.callee != 0 && i < function->calls.items[at->b].argument_count; i++)
        note_argument(
            f, instruction,
            function->arguments.items[function->calls.items[at->b].first_argument + i].value,
            doomed);
    call.argument_count = trail->arguments.count - call.first_argument;
    if (!is_tail && call.argument_count == 0)
        return;
    PUSH(f->mir->arena, &trail->calls, call);
    f->wants_label = true;
}

static void note_arrivals(Follower *f) {
    const Mir *mir = f->mir;
    FOR_EACH_MIR_OPERAND (operand, mir, mir_instruction_in(mir, ENTRY_BLOCK, 0))
        if (mir->virtuals.items[operand->value].bank == BANK_GENERAL)
            f->arrivals[operand->value] = operand->reg + 1;
}

// ---- Blocks

// Takes on the line, scope and variables of an instruction, as far as it has them.
static TrailStep step_for(Follower *f, IrValue source) {
    const SsaLinks *links = ssa_links(f->ssa, source);
    Position position = ssa_at(f->ssa, source)->position;
    if (source == IR_NO_VALUE || position == NO_POSITION || links->origin == 0)
        return (TrailStep){.position = NO_POSITION};
    f->origin = f->moments[links->origin].origin;
    if (links->is_moved)
        return (TrailStep){position, .flags = STEP_IS_ASIDE};
    pass_marks_before(f, source);
    go_to_moment(f, links->origin);
    TrailStep step = {position, .flags = f->is_in_prologue ? STEP_ENDS_PROLOGUE : 0};
    f->is_in_prologue = false;
    return step;
}

// The instruction that the top of a block counts as part of.
static IrValue leader_of(const Follower *f, BlockId block) {
    const MirBlock *facts = &f->mir->blocks[block];
    IrValue leader = IR_NO_VALUE;
    for (uint32_t i = 0; i <= facts->count; i++) {
        IrValue source = i < facts->count ? f->mir->instructions.items[facts->first + i].source
                                          : ssa_block(f->ssa, block)->last;
        if (ssa_links(f->ssa, source)->origin == 0 ||
            ssa_at(f->ssa, source)->position == NO_POSITION)
            continue;
        if (!ssa_links(f->ssa, source)->is_moved)
            return source;
        leader = leader ? leader : source;
    }
    return leader;
}

static TrailStep enter_block(Follower *f, BlockId block) {
    const Ssa *ssa = f->ssa;
    f->block = block;
    f->cursor = ssa_block(ssa, block)->first;
    if (f->mir->blocks[block].is_copied)
        FOR_EACH_VALUE (value, ssa, block)
            f->is_passed[value] = false;
    contents_enter(&f->contents, block, f->held);
    if (block == ENTRY_BLOCK)
        contents_pass(&f->contents, mir_instruction_in(f->mir, block, 0), f->held);
    for (uint32_t place = 0; place < f->contents.place_count; place++) {
        f->seen_in[f->held[place]] = block;
        wake(f, &f->holder_waiters[f->held[place]]);
    }
    wake_known_names(f);
    glossary_load(&f->glossary, f->definitions[block]);
    glossary_pass(&f->glossary, ssa, ssa_block(ssa, block)->marks);
    wake_known_names(f);
    IrValue leader = block != ENTRY_BLOCK ? leader_of(f, block) : IR_NO_VALUE;
    if (leader == IR_NO_VALUE || ssa_links(ssa, leader)->is_moved)
        go_to_moment(f, block == ENTRY_BLOCK ? ssa->story->entry : 0);
    TrailStep step = step_for(f, leader);
    if (leader == IR_NO_VALUE && ssa_block(ssa, block)->predecessors.count == 1 &&
        ssa_block(ssa, block)->marks == 0) {
        // It only has the moves for an edge.
        step = step_for(f, ssa_block(ssa, ssa_predecessor(ssa, block, 0))->last);
        step.flags |= STEP_IS_ASIDE;
    }
    return step;
}

static void follow_code(Follower *f, TrailStep first) {
    const MirBlock *block = &f->mir->blocks[f->block];
    for (uint32_t i = 0; i < block->count; i++) {
        const MirInstruction *instruction = &f->mir->instructions.items[block->first + i];
        bool leaves =
            i + 1 == block->count && ssa_terminator(f->ssa, f->block)->operation == IR_RETURN;
        TrailStep step = step_for(f, instruction->source);
        RegisterSet doomed = leaves ? EVERY_PLACE : mir_lost_across(instruction);
        add_step(f, i == 0 && step.position == NO_POSITION ? first : step, doomed);
        if ((leaves || instruction->traits & MIR_CALLS) &&
            ssa_at(f->ssa, instruction->source)->operation == IR_CALL)
            note_call(f, instruction, leaves, doomed);
        contents_pass(&f->contents, instruction, f->held);
        FOR_EACH_MIR_OPERAND (operand, f->mir, instruction)
            if (operand->role & MIR_DEFINES)
                f->seen_in[operand->value] = f->block;
    }
}

static void follow_block(Follower *f, BlockId block) {
    add_step(f, enter_block(f, block), 0);
    follow_code(f, (TrailStep){.position = NO_POSITION});
    if (f->mir->blocks[block].continuation != NO_BLOCK)
        follow_code(f, enter_block(f, f->mir->blocks[block].continuation));
    // A breakpoint on the function must not lie in a loop.
    TrailStep jump = {.position = NO_POSITION};
    if (f->is_in_prologue)
        jump = (TrailStep){ssa_at(f->ssa, IR_NO_VALUE)->position, .flags = STEP_ENDS_PROLOGUE};
    f->is_in_prologue = false;
    add_step(f, jump, 0);
}

MirTrail *trail_follow(const Mir *mir, const Virtual *holders) {
    const Ssa *ssa = mir->ssa;
    Arena *scratch = ssa->scratch;
    ArenaMark mark = arena_mark(scratch);
    MirTrail *trail = NEW(mir->arena, MirTrail);
    trail->first_stays = NEW_ARRAY(mir->arena, uint32_t, ssa->function.slots.count);
    PUSH(mir->arena, &trail->stays, (Stay){0});
    RESERVE(mir->arena, &trail->steps, mir->instructions.count + 2 * mir->layout.count);
    Follower f = {mir,
                  ssa,
                  ssa->story->moments.items,
                  holders,
                  trail,
                  contents_find(mir),
                  names_find(ssa),
                  (int64_t)EFFORT_PER_INSTRUCTION *
                      (mir->instructions.count + ssa->story->moments.count),
                  .seen_in = NEW_ARRAY(scratch, BlockId, mir->virtuals.count),
                  .arrivals = NEW_ARRAY(scratch, uint8_t, mir->virtuals.count),
                  .is_passed = NEW_ARRAY(scratch, bool, ssa_value_count(ssa)),
                  .is_in_prologue = true,
                  .shadowed = NEW_ARRAY(scratch, uint32_t, ssa->story->moments.count),
                  .descent = NEW_ARRAY(scratch, uint32_t, ssa->story->moments.count),
                  .holder_waiters = NEW_ARRAY(scratch, Waiter *, mir->virtuals.count),
                  .name_waiters = NEW_ARRAY(scratch, Waiter *, ssa->story->name_count),
                  .variables = NEW_ARRAY(scratch, Variable, ssa->function.slots.count)};
    note_arrivals(&f);
    for (uint32_t i = 0; i < mir->layout.count; i++)
        follow_block(&f, mir->layout.items[i]);
    go_to_moment(&f, f.origin = 0);
    add_step(&f, (TrailStep){.position = NO_POSITION}, 0);
    arena_rewind(scratch, mark);
    return trail;
}
