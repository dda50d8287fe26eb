// The inside of the register allocator.
//
// Values that are best kept in one place, as a phi and its inputs are, are joined into webs. The
// webs get home registers in order of worth: once for the whole function, and again within each
// loop where some that matter have none. Homes give foresight but bind nothing. One walk over the
// code makes the real choices: it puts a value at home if it can, meets each instruction's
// constraints, and evicts and reloads as it must, so a live range is split wherever that is needed.
// Then each edge gets the moves between the states at its two ends, and a value that is stored too
// often is stored once, where it is defined.
//
// Blocks are numbered off in their order, with a point for the phis and one for each instruction.
// Operands are read at time 2 * point and written at the time after.
#pragma once

#include "codegen/mir.h"

enum { NO_REGISTER = ANY_REGISTER, UNUSED = 0 };
#define NEVER UINT32_MAX

typedef struct LiveRange {
    struct LiveRange *next;
    uint32_t from;
    uint32_t to; // the time after its last
} LiveRange;

typedef struct {
    LiveRange *ranges; // in order; those that the walk has passed may have been dropped
    LiveRange *finger; // where ranges were last added
    uint32_t from;     // bounds on all of them
    uint32_t to;
    float weight;    // what it costs to keep it in memory, in the region `region`
    uint32_t region; // the latest that mentions it
    Virtual partner; // of another web, to or from which it is moved most often
    float partner_weight;
    float hint_weight;
    uint8_t hint; // the fixed register to or from which it is moved most often
    uint8_t home;
    bool is_local;    // lies within one block, and crosses no call
    bool is_resident; // is stored once defined, has no ranges to speak of, and keeps its slot
    bool has_slot;
    uint32_t readers; // of its slot, among the moves that are still to be made
} Web;

typedef struct {
    Virtual web;       // the member whose index is the web's
    BlockId block;     // that defines it
    uint32_t stamp;    // the block in which it was last seen to be live
    uint32_t next_use; // a point in the current block, or NEVER
    uint8_t reg;       // where the walk has it; otherwise it is in its slot, or has a recipe
    uint8_t first_reg; // where it is defined
    uint16_t stores;
    float store_cost;
} Value;

typedef struct LiveValue {
    struct LiveValue *next;
    Virtual value;
    uint32_t first_use;
} LiveValue;

// What the registers hold.
typedef struct {
    RegisterSet occupied;
    RegisterSet dirty;      // whose values are not in their slots too
    const Virtual *holders; // of the occupied ones, in order
} State;

typedef struct {
    uint32_t start; // its points
    uint32_t end;
    LiveValue *live_in; // without its phis
    bool is_walked;
    bool has_edge_steps_placed;
    State entry; // with one predecessor, only which registers are occupied
    State exit;
    uint32_t first_step; // in `steps`
    uint32_t step_count;
} BlockFacts;

// A set of registers at each index, with their unions over groups of indices.
typedef struct {
    RegisterSet *cells;
    RegisterSet *groups;
    RegisterSet *stretches; // over groups of groups
} Track;

// The instructions of one kind that want registers for themselves.
typedef struct {
    Track registers; // by point
    double *before;  // their frequencies, summed up to each point
} Obstacles;

typedef struct {
    Virtual web;
    uint8_t home;
    uint32_t until; // the point at which the web gets this home back
} FormerHome;

// A register, IN_SLOT, or NO_REGISTER for a source that has a recipe.
typedef struct {
    Virtual value;
    uint8_t reg;
} Location;

typedef struct {
    Location to;
    Location from;
} Move;

typedef struct {
    Mir *mir;
    const Ssa *ssa;
    Arena *arena;
    const RegisterFile *file;
    Value *values;
    Web *webs;
    BlockFacts *blocks;
    uint32_t *next_uses; // for each operand, of its value
    uint32_t *phi_uses;  // the first of each phi, or UNUSED
    uint32_t point_count;
    Virtual spare[BANK_COUNT][2]; // have slots for what waits while moves are made

    // homes.c
    Track homes;  // by time: those of the webs that are live
    Track wishes; // likewise, their hints
    Obstacles calls;
    Obstacles others;
    RegisterSet unopened; // preserved, and so far not worth saving
    float opening_cost;
    uint32_t region;
    Vector(Virtual) mentioned; // the webs of the latest region
    Vector(FormerHome) former_homes;

    // The walk
    BlockId block;
    float frequency;
    uint32_t point;
    IrValue source;
    RegisterSet occupied;
    RegisterSet dirty;
    Virtual holders[MOST_REGISTERS]; // a free register's may be a copy that is still there
    bool has_failed;
    Vector(Move) moves;
    // The code so far, as indices into the function's instructions and then into `added`.
    Vector(uint32_t) steps;
    Vector(MirInstruction) added;
    Vector(MirOperand) added_operands;
} Allocator;

static inline const VirtualFacts *facts_of(const Allocator *a, Virtual value) {
    return &a->mir->virtuals.items[value];
}

static inline bool has_recipe(const Allocator *a, Virtual value) {
    return facts_of(a, value)->recipe != 0;
}

// A value of more than 8 bytes keeps out of registers that a call would cut short.
static inline RegisterSet bank_of(const Allocator *a, Virtual value) {
    const VirtualFacts *facts = facts_of(a, value);
    return a->file->banks[facts->bank] & ~(facts->size > 8 ? a->file->half_preserved : 0);
}

static inline Web *web_of(const Allocator *a, Virtual value) {
    return &a->webs[a->values[value].web];
}

static inline const MirPhi *phi_of(const Allocator *a, BlockId block, uint32_t index) {
    return &a->mir->phis.items[a->mir->blocks[block].first_phi + index];
}

static inline Virtual input_of(const Allocator *a, const MirPhi *phi, uint32_t index) {
    return a->mir->inputs.items[phi->first_input + index];
}

static inline float frequency_of(const Allocator *a, BlockId block) {
    return ssa_block(a->ssa, block)->frequency;
}

// The best of some registers, or NO_REGISTER.
static inline unsigned best_of(const Allocator *a, RegisterSet registers) {
    if (registers == 0)
        return NO_REGISTER;
    const uint8_t *reg = a->file->order;
    while (!(registers & register_bit(*reg)))
        reg++;
    return *reg;
}

// ---- liveness.c

// Numbers the points, and finds each value's ranges and last uses.
void find_liveness(Allocator *a);

// ---- webs.c

void join_webs(Allocator *a);

// ---- homes.c

// Finds what calls and other instructions want, and the frequency of those.
void find_obstacles(Allocator *a);
void choose_homes(Allocator *a);
// Weighs the webs of a loop that is entered `entries` times, and if that is worth it, gives them
// new homes for as long as it lasts. Returns the registers that are nobody's home in it, and that
// no call is likely to clobber. `residents` are those that hold live values on the way in.
RegisterSet choose_loop_homes(Allocator *a, LoopId loop, float entries, RegisterSet residents);
// Gives back the homes that webs had before the loops that end by the current point.
void restore_homes(Allocator *a);
// The homes of the webs that are live from the current point to a little later.
RegisterSet homes_ahead(const Allocator *a);

// ---- moves.c

// Adds a move, a load, a store or a recipe to the code.
void emit_move(Allocator *a, Location to, Location from);
// Stores a value that `reg` holds to its own slot, with a first detail that says so. That may later
// give way to one store for all.
void emit_store(Allocator *a, Virtual value, unsigned reg);
// Makes the `moves` as if all at once, and forgets them. The registers `kept` must not change.
void emit_moves(Allocator *a, RegisterSet kept);

static inline Location location_of(const Allocator *a, Virtual value) {
    unsigned reg = a->values[value].reg;
    return (Location){value, reg != NO_REGISTER || has_recipe(a, value) ? reg : IN_SLOT};
}

// ---- assign.c

static inline void occupy(Allocator *a, unsigned reg, Virtual value, bool is_dirty) {
    a->holders[reg] = value;
    a->values[value].reg = reg;
    a->occupied |= register_bit(reg);
    a->dirty = (a->dirty & ~register_bit(reg)) | (RegisterSet)is_dirty << reg;
}

static inline void vacate(Allocator *a, unsigned reg) {
    a->values[a->holders[reg]].reg = NO_REGISTER;
    a->occupied &= ~register_bit(reg);
    a->dirty &= ~register_bit(reg);
}

void assign_instruction(Allocator *a, uint32_t index);
// Moves to their homes, where those can be had, the values in these registers.
void send_home(Allocator *a, RegisterSet registers);

// ---- walk.c

void walk_blocks(Allocator *a);
// Adds to the code the moves for the edge out of a block that has one successor.
void connect_edge(Allocator *a, BlockId block);
