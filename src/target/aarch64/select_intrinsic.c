// The instructions that intrinsics ask for by name. The allocator knows nothing of neighbouring or
// low registers, so those are fixed, and spread about so that they seldom meet.
#include "target/aarch64/intrinsic.h"
#include "target/aarch64/select.h"

enum { LIST_PLACES = 3, LOW_PLACES = 4, LISTS_SOUGHT_WITHIN = 64 };

typedef struct {
    Selection *s;
    const IrIntrinsic *request;
    Virtual temporary;
    Virtual results[LONGEST_LIST];
} Issue;

static const IrIntrinsic *request_of(const Selection *s, IrValue value) {
    return s->code[value].operation == IR_INTRINSIC
               ? &s->ssa->function.intrinsics.items[s->code[value].a]
               : NULL;
}

// ---- Lanes and halves

// Makes `*part`, a vector or a scalar, the vector that it is a lane of, if it is known to be one.
static bool step_to_whole(Selection *s, IrValue *part, unsigned *lane) {
    const IrInstruction *at = &s->code[*part];
    const IrIntrinsic *request = request_of(s, *part);
    const IntrinsicPlan *plan;
    unsigned size = size_of(at->type);
    if (at->operation == IR_EXTRACT) {
        *lane = at->b;
        *part = at->a;
        return true;
    }
    if (size > 8 || !request || request->value_count != 1 ||
        a64_plan_intrinsic(&s->mnemonics, &s->ssa->function, at, &plan) || plan->count != 1)
        return false;
    uint32_t word = plan->steps[0].word;
    *lane = (word >> A64_FIELD_M & 31) / size / 2;
    uint32_t opcode = word ^ a64_lane(size, *lane);
    if (word != (A64_V_ORR | A64_FULL) && opcode != A64_V_DUP_SCALAR &&
        (opcode & ~A64_FULL) != A64_V_UMOV)
        return false;
    *part = request->values[0];
    return true;
}

A64Lane a64_lane_of(Selection *s, IrValue value) {
    A64Lane found = {value, 0};
    unsigned size = size_of(select_type(s, value)), part_size = size;
    for (unsigned lane; step_to_whole(s, &found.vector, &lane);) {
        found.index += lane * part_size / size;
        part_size = size_of(select_type(s, found.vector));
    }
    return found;
}

static bool is_half(const Issue *issue, Mention mention) {
    return mention.subject < OF_RESULT && !mention.is_lane &&
           select_type(issue->s, issue->request->values[mention.subject]) == IR_F64;
}

// Whether it is a vector instruction without A64_FULL.
static bool is_of_low_half(const IntrinsicStep *step) {
    return (step->word & 0xde000000) == 0x0e000000;
}

// An instruction that widens the lanes of low halves has a twin for high ones.
static bool takes_high_halves(const Issue *issue, const IntrinsicStep *step) {
    Selection *s = issue->s;
    if (!is_of_low_half(step) || size_of(select_type(s, s->value)) != 16 ||
        step->mentions[0].subject == OF_TEMPORARY)
        return false;
    bool has_halves = false;
    for (unsigned i = 1; i < step->count; i++) {
        Mention mention = step->mentions[i];
        if (is_half(issue, mention) &&
            a64_lane_of(s, issue->request->values[mention.subject]).index != 1)
            return false;
        has_halves |= is_half(issue, mention);
    }
    return has_halves;
}

// ---- Operands

static Virtual source_of(Issue *issue, Mention mention, unsigned place, bool is_high) {
    Selection *s = issue->s;
    if (mention.subject == OF_TEMPORARY)
        return issue->temporary;
    IrValue value = issue->request->values[mention.subject + place];
    if (mention.is_general)
        return select_virtual(s, value);
    return is_high && is_half(issue, mention) ? select_virtual(s, a64_lane_of(s, value).vector)
                                              : a64_in_vector(s, value);
}

// What is loaded is often stored again, so both take the first place, unless a load that follows
// closely has it. A table, which may stay for long, takes one of the others.
static unsigned list_start(const Selection *s, Virtual table) {
    unsigned place = table ? 1 + table % (LIST_PLACES - 1) : 0;
    for (uint32_t i = 1; !table && i <= MIN(s->pending.count, LISTS_SOUGHT_WITHIN); i++) {
        const MirInstruction *later = &s->pending.items[s->pending.count - i];
        const MirOperand *first = later->operand_count ? mir_operands(s->mir, later) : NULL;
        if (first && first->reg >= A64_V16 && first->reg < A64_V31) {
            if (first->role & MIR_DEFINES && select_type(s, s->value) != IR_VOID)
                place = (first->reg - A64_V16) / LONGEST_LIST + 1;
            break;
        }
    }
    return A64_V16 + place % LIST_PLACES * LONGEST_LIST;
}

static void add_list(Selection *s, Mention mention, const Virtual *list, unsigned role,
                     unsigned start) {
    for (unsigned i = 0; i < mention.length; i++)
        select_add(
            s, (MirOperand){list[i], role, start + i, 0, i == 0 ? mention.field : FIELD_IMPLIED});
}

// `results` is NULL for an instruction that writes no register.
static void add_step(Issue *issue, const IntrinsicStep *step, const Virtual *results) {
    Selection *s = issue->s;
    bool is_high = results && takes_high_halves(issue, step);
    Virtual sources[MOST_MENTIONS][LONGEST_LIST] = {0};
    unsigned first_read = results && step->mentions[0].subject >= OF_RESULT;
    unsigned start = 0;
    for (unsigned i = 0; i < step->count; i++) {
        for (unsigned place = 0; i >= first_read && place < step->mentions[i].length; place++)
            sources[i][place] = source_of(issue, step->mentions[i], place, is_high);
        if (step->mentions[i].length > 1)
            start = list_start(s, i != 0 ? sources[i][0] : NO_VIRTUAL);
    }
    a64_begin(s, step->word | (is_high ? A64_FULL : 0));
    for (unsigned i = 0; i < step->count; i++) {
        Mention mention = step->mentions[i];
        bool is_written = results && i == 0;
        if (mention.length > 1) {
            if (is_written)
                add_list(s, mention, results, MIR_DEFINES, start);
            if (i >= first_read)
                add_list(s, mention, sources[i], MIR_USE, start);
        } else if (is_written) {
            select_add(s, (MirOperand){results[0], MIR_DEFINES, ANY_REGISTER, first_read ? 0 : 2,
                                       mention.field});
            if (!first_read)
                select_add_use(s, sources[0][0], FIELD_TIED);
        } else {
            unsigned low = A64_V8 - 1 - sources[i][0] % LOW_PLACES;
            select_add(s, (MirOperand){sources[i][0], MIR_USE, mention.is_low ? low : ANY_REGISTER,
                                       0, mention.field});
        }
    }
}

// ---- Results

// Whether two neighbours are results of one instruction, which can then be made once for both.
static bool are_parts(const Selection *s, IrValue earlier, IrValue later) {
    const IrIntrinsic *one = request_of(s, earlier), *other = request_of(s, later);
    return one && other && one->part < other->part && str_equal(one->name, other->name) &&
           one->immediate == other->immediate && one->value_count == other->value_count &&
           memcmp(one->values, other->values, one->value_count * sizeof *one->values) == 0;
}

static void find_results(Issue *issue, IrValue value, Mention written) {
    Selection *s = issue->s;
    IrType type = select_type(s, value);
    for (IrValue earlier = IR_NO_VALUE; !earlier || are_parts(s, earlier, value);
         earlier = value, value = ssa_links(s->ssa, value)->next)
        if (request_of(s, value)->part < written.length)
            issue->results[request_of(s, value)->part] = s->facts[value].reg;
    for (unsigned i = 0; i < written.length; i++)
        if (issue->results[i] == NO_VIRTUAL)
            issue->results[i] = select_temporary(s, type);
}

// A scalar is better spread by the rule that knows of constants, lanes and loads.
static bool select_as_splat(Selection *s, IrValue value, const IntrinsicPlan *plan) {
    const IrIntrinsic *request = request_of(s, value);
    if (!request || request->value_count != 1 || plan->count != 1)
        return false;
    unsigned size = size_of(select_type(s, request->values[0]));
    uint32_t word = plan->steps[0].word & ~A64_FULL;
    if (size > 8 || (word != (A64_V_DUP_GENERAL | a64_lane(size, 0)) &&
                     word != (A64_V_DUP_LANE | a64_lane(size, 0))))
        return false;
    a64_splat(s, select_virtual(s, value), request->values[0], size_of(select_type(s, value)));
    return true;
}

// An instruction that narrows lanes has a twin that puts them above a half that it is given.
static bool select_as_narrowing(Selection *s, IrValue value, const IntrinsicPlan *plan) {
    const IrIntrinsic *halves = request_of(s, value);
    if (!halves || halves->value_count != 2 || plan->count != 1 ||
        plan->steps[0].word != (A64_V_ZIP1 | A64_FULL | a64_lanes(8)) ||
        plan->steps[0].mentions[1].subject != 0 || plan->steps[0].mentions[2].subject != 1)
        return false;
    IrValue high = halves->values[1];
    if (!is_single_use(s, high, IR_INTRINSIC) || ssa_block_of(s->ssa, high) != s->block ||
        select_type(s, high) != IR_F64 ||
        a64_plan_intrinsic(&s->mnemonics, &s->ssa->function, &s->code[high], &plan))
        return false;
    const IntrinsicStep *step = &plan->steps[0];
    const IrValue *wide = request_of(s, high)->values;
    if (plan->count != 1 || !is_of_low_half(step) || step->mentions[0].subject != OF_RESULT ||
        step->count < 2 || step->count > 3)
        return false;
    for (unsigned i = 1; i < step->count; i++) {
        Mention mention = step->mentions[i];
        if (mention.subject != i - 1 || mention.is_lane || mention.length > 1 ||
            select_type(s, wide[i - 1]) < IR_I8X16)
            return false;
    }
    Virtual low = a64_in_vector(s, halves->values[0]), n = select_virtual(s, wide[0]);
    Virtual m = step->count == 3 ? select_virtual(s, wide[1]) : NO_VIRTUAL;
    a64_update(s, select_virtual(s, value), step->word | A64_FULL, low, n, m);
    return true;
}

// The quick generator reports what is wrong with an intrinsic that has no plan.
void a64_select_intrinsic(Selection *s, IrValue value) {
    const IrInstruction *use = &s->code[value];
    const IntrinsicPlan *plan;
    if (a64_plan_intrinsic(&s->mnemonics, &s->ssa->function, use, &plan)) {
        select_delegate(s, value);
        return;
    }
    IrValue previous = ssa_links(s->ssa, value)->previous;
    if (are_parts(s, previous, value)) {
        select_virtual(s, previous);
        return;
    }
    if (select_as_splat(s, value, plan) || select_as_narrowing(s, value, plan))
        return;
    Issue issue = {.s = s, .request = &s->ssa->function.intrinsics.items[use->a]};
    const IntrinsicStep *last = &plan->steps[plan->count - 1];
    for (const IntrinsicStep *step = plan->steps; step < last; step++) {
        Virtual made = select_temporary(s, IR_I8X16);
        add_step(&issue, step, &made);
        issue.temporary = made;
    }
    if (use->type == IR_VOID) {
        add_step(&issue, last, NULL);
    } else if (use->type <= IR_I64 && !last->mentions[0].is_general) {
        Virtual made = select_temporary(s, IR_F64);
        add_step(&issue, last, &made);
        a64_make(s, select_virtual(s, value), A64_FMOV_TO_GENERAL | a64_between_banks(use->type),
                 made, NO_VIRTUAL);
    } else {
        find_results(&issue, value, last->mentions[0]);
        add_step(&issue, last, issue.results);
    }
}
