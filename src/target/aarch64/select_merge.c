// Making one instruction of two: neighbouring loads or stores become pairs before they have
// registers, and afterwards an access takes in the step of its base.
#include "target/aarch64/select.h"

#include "ir/access.h"

#include <stdlib.h>

// How many instructions may lie between the two.
enum { REACH = 40 };

static bool is_access(const MirInstruction *instruction) {
    return instruction->opcode == TUNED_ACCESS || instruction->opcode == TUNED_PAIR;
}

static bool is_load(const Mir *mir, const MirInstruction *access) {
    return access->operand_count != 0 && mir_operands(mir, access)->role & MIR_DEFINES;
}

// The operand in a field, or NULL.
static const MirOperand *operand_in(const Mir *mir, const MirInstruction *instruction,
                                    unsigned field) {
    for (uint32_t i = 0; i < instruction->operand_count; i++)
        if (mir_operands(mir, instruction)[i].field == field)
            return &mir_operands(mir, instruction)[i];
    return NULL;
}

// ---- Pairs

// The bytes that an access reaches. Without a start, they may be any.
typedef struct {
    uint64_t start; // stands for its anchor and its base
    int64_t offset;
    int64_t size;
    uint32_t tag; // see ir/access.h
} Reach;

static Reach reach_of(const Mir *mir, MirInstruction *access) {
    const Details *details = details_of(access);
    const MirOperand *base = operand_in(mir, access, FIELD_BASE);
    IrOperation operation = ssa_at(mir->ssa, access->source)->operation;
    bool is_pair = access->opcode == TUNED_PAIR;
    Reach reach = {
        0, details->displacement,
        is_pair ? 2 << a64_pair_scale(details->word) : 1 << a64_access_scale(details->word), 0};
    if (!is_pair && (operation == IR_LOAD || operation == IR_STORE))
        reach.tag = ssa_links(mir->ssa, access->source)->access;
    if (!operand_in(mir, access, FIELD_INDEX) && (!base || details->anchor_kind == ANCHOR_NONE))
        reach.start = (uint64_t)details->anchor_kind << 32 | (base ? base->value : details->anchor);
    return reach;
}

// Memory may change its type, so types let only a load go up past a store.
static bool may_overlap(Reach one, Reach other, bool trusts_types) {
    if (one.start != other.start)
        return !trusts_types || access_may_overlap(one.tag, other.tag);
    return one.offset < other.offset + other.size && other.offset < one.offset + one.size;
}

// The pair's word for two accesses that have this one, less any register; or A64_NO_ENCODING.
static uint32_t pair_word(uint32_t access) {
    access &= ~a64_d(0, A64_ZR);
    if (access == A64_LDRSW)
        return A64_LDPSW;
    unsigned size = 1U << a64_access_scale(access);
    for (unsigned is_vector = 0; is_vector < 2 && size >= 4; is_vector++)
        if ((access & ~A64_LOADS) == a64_store(size, is_vector) && (is_vector || size < 16))
            return a64_store_pair(size, is_vector) | (access & A64_LOADS);
    return A64_NO_ENCODING;
}

// Whether `other` may touch memory in a way that `access` must not be moved across.
static bool is_barrier(const Mir *mir, MirInstruction *other, const MirInstruction *access,
                       Reach reach) {
    if (other->traits & TUNED_STAYS_APART)
        return true;
    if (is_access(other))
        return !(is_load(mir, other) && is_load(mir, access)) &&
               may_overlap(reach, reach_of(mir, other), is_load(mir, access));
    IrOperation operation = ssa_at(mir->ssa, other->source)->operation;
    return other->opcode >= TUNED_CALL || other->opcode == TUNED_SEQUENCE ||
           operation == IR_INTRINSIC || operation == IR_INTRINSIC_EFFECT ||
           operation >= IR_ATOMIC_LOAD;
}

// Makes `kept` the pair of itself and `other`.
static void join(Mir *mir, MirInstruction *kept, MirInstruction *other, uint32_t word) {
    bool is_lower = details_of(kept)->displacement < details_of(other)->displacement;
    MirInstruction *halves[] = {is_lower ? kept : other, is_lower ? other : kept};
    uint32_t first = mir->operands.count;
    RESERVE(mir->arena, &mir->operands, 3);
    for (unsigned i = 0; i < 2; i++) {
        const MirOperand *moved = operand_in(mir, halves[i], A64_FIELD_D);
        unsigned field = i == 0 ? A64_FIELD_D : A64_FIELD_A;
        if (moved)
            mir->operands.items[mir->operands.count++] =
                (MirOperand){moved->value, moved->role, moved->reg, 0, field};
        else
            word |= a64_field(A64_ZR, field);
    }
    const MirOperand *base = operand_in(mir, kept, FIELD_BASE);
    if (base)
        mir->operands.items[mir->operands.count++] = *base;
    details_of(kept)->displacement = details_of(halves[0])->displacement;
    details_of(kept)->word = word;
    kept->opcode = TUNED_PAIR;
    kept->first_operand = first;
    kept->operand_count = mir->operands.count - first;
    other->opcode = 0;
}

// A load goes up to an earlier one, and a store down to a later one. The pending instructions are
// in reverse.
static void find_partner(Selection *s, uint32_t index) {
    Mir *mir = s->mir;
    MirInstruction *access = &s->pending.items[index];
    uint32_t word = pair_word(details_of(access)->word);
    Reach reach = word != A64_NO_ENCODING ? reach_of(mir, access) : (Reach){0};
    int direction = is_load(mir, access) ? 1 : -1;
    for (unsigned i = 0; i < REACH && reach.start != 0 && (index += direction) < s->pending.count;
         i++) {
        MirInstruction *other = &s->pending.items[index];
        if (other->opcode == 0)
            continue;
        if (is_barrier(mir, other, access, reach))
            return;
        if (other->opcode != TUNED_ACCESS || pair_word(details_of(other)->word) != word)
            continue;
        Reach next = reach_of(mir, other);
        if (next.start == reach.start && llabs(next.offset - reach.offset) == reach.size &&
            a64_pair(word, A64_PAIR_OFFSET, MIN(next.offset, reach.offset)) != A64_NO_ENCODING) {
            join(mir, other, access, word);
            return;
        }
    }
}

void a64_make_pairs(Selection *s) {
    for (uint32_t i = s->pending.count; i-- != 0;)
        if (s->pending.items[i].opcode == TUNED_ACCESS &&
            !(s->pending.items[i].traits & TUNED_STAYS_APART))
            find_partner(s, i);
    uint32_t count = 0;
    for (uint32_t i = 0; i < s->pending.count; i++)
        if (s->pending.items[i].opcode != 0)
            s->pending.items[count++] = s->pending.items[i];
    s->pending.count = count;
}

// ---- Steps

static unsigned count_mentions(const Mir *mir, const MirInstruction *instruction, unsigned reg) {
    unsigned count = 0;
    for (uint32_t i = 0; i < instruction->operand_count; i++)
        count += mir_operands(mir, instruction)[i].reg == reg;
    return count;
}

// `offset` is that of the access from the base before the step.
static bool take_step(MirInstruction *access, int64_t offset, int64_t step) {
    Details *details = details_of(access);
    uint32_t word =
        access->opcode == TUNED_PAIR
            ? a64_pair(details->word, offset == 0 ? A64_PAIR_POST_INDEX : A64_PAIR_PRE_INDEX, step)
            : details->word | a64_unscaled(step) | (offset == 0 ? A64_POST_INDEX : A64_PRE_INDEX);
    if ((offset != 0 && offset != step) || word == A64_NO_ENCODING)
        return false;
    details->word = word;
    access->opcode = TUNED_STEP;
    return true;
}

// Looks from an addition towards `end`. Accesses that the step passes get new displacements.
static bool find_taker(const Mir *mir, MirInstruction *addition, const MirInstruction *end,
                       int64_t step) {
    unsigned reg = mir_operands(mir, addition)->reg;
    int direction = end > addition ? 1 : -1;
    MirInstruction *passed[REACH];
    unsigned count = 0;
    for (MirInstruction *other = addition + direction;
         other != end && labs(other - addition) <= REACH; other += direction) {
        if ((other->opcode >= TUNED_CALL && other->opcode < MIR_MOVE) || other->clobbers != 0)
            return false;
        unsigned mentions = count_mentions(mir, other, reg);
        if (mentions == 0)
            continue;
        const MirOperand *base = is_access(other) ? operand_in(mir, other, FIELD_BASE) : NULL;
        if (mentions != 1 || other->traits & TUNED_STAYS_APART || !base || base->reg != reg ||
            reach_of(mir, other).start == 0)
            return false;
        int64_t offset = details_of(other)->displacement;
        if (take_step(other, offset + (direction > 0 ? step : 0), step)) {
            while (count != 0)
                details_of(passed[--count])->displacement += (int32_t)(direction * step);
            return true;
        }
        uint32_t word = details_of(other)->word;
        offset += direction * step;
        if ((other->opcode == TUNED_PAIR ? a64_pair(word, A64_PAIR_OFFSET, offset)
                                         : a64_at_offset(word, offset)) == A64_NO_ENCODING)
            return false;
        passed[count++] = other;
    }
    return false;
}

void a64_merge_steps(TunedFunction *tuned) {
    const Mir *mir = &tuned->mir;
    for (uint32_t i = 0; i < mir->layout.count; i++) {
        const MirBlock *block = &mir->blocks[mir->layout.items[i]];
        MirInstruction *first = &mir->instructions.items[block->first], *end = first + block->count;
        for (MirInstruction *addition = first; addition != end; addition++) {
            const MirOperand *operands = mir_operands(mir, addition);
            int64_t step = details_of(addition)->immediate;
            if (addition->traits & TUNED_MAY_STEP && operands[0].reg == operands[1].reg &&
                (find_taker(mir, addition, first - 1, step) ||
                 find_taker(mir, addition, end, step)))
                addition->opcode = TUNED_NOTHING;
        }
    }
}
