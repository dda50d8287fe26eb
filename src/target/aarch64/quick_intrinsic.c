// Instructions that the source asks for by name, as the intrinsics' headers do: bringing their
// values to the registers that their plans mention.
#include "target/aarch64/intrinsic.h"
#include "target/aarch64/quick.h"

#define LIST_START A64_V0
#define LOW_REGISTER (LIST_START + LONGEST_LIST)

typedef struct {
    Quick *quick;
    const IrIntrinsic *request;
    IrValue values[IR_MOST_INTRINSIC_VALUES]; // as planned
    uint8_t registers[OF_TEMPORARY + 1];      // by subject
} Issue;

static IrType type_of(const Issue *issue, unsigned subject) {
    return quick_type(issue->quick, issue->request->values[subject]);
}

static void take_fixed(Issue *issue, Mention mention) {
    if (mention.length == 1 && !mention.is_low)
        return;
    unsigned start = mention.is_low ? LOW_REGISTER : LIST_START;
    if (mention.subject >= OF_RESULT) {
        quick_claim(issue->quick, REGISTERS_FROM(start, start + mention.length - 1));
        issue->registers[mention.subject] = start;
        return;
    }
    for (unsigned i = 0, subject = mention.subject; i < mention.length; i++, subject++)
        if (issue->registers[subject] == A64_NO_REGISTER)
            a64_take_into(issue->quick, issue->values[subject], type_of(issue, subject),
                          issue->registers[subject] = start + i);
}

static void take_free(Issue *issue, Mention mention, bool is_written) {
    Quick *quick = issue->quick;
    if (mention.subject >= OF_RESULT || issue->registers[mention.subject] != A64_NO_REGISTER)
        return;
    IrValue value = issue->values[mention.subject];
    IrType type = type_of(issue, mention.subject);
    unsigned reg = is_written ? a64_take_writable(quick, value, type, NO_HINT)
                              : quick_take_value(quick, value);
    if (!mention.is_general && !a64_is_vector(reg)) {
        unsigned general = reg;
        reg = quick_allocate(quick, IR_F64, NO_HINT);
        a64_move(quick, IR_I64, reg, general);
    }
    issue->registers[mention.subject] = reg;
}

static void take_values(Issue *issue, const IntrinsicPlan *plan, bool has_result) {
    for (unsigned i = 0; i < issue->request->value_count; i++)
        issue->values[i] = a64_plan(issue->quick, issue->request->values[i], NO_HINT);
    const IntrinsicStep *end = plan->steps + plan->count;
    for (const IntrinsicStep *step = plan->steps; step < end; step++)
        for (unsigned i = 0; i < step->count; i++)
            take_fixed(issue, step->mentions[i]);
    if (has_result)
        take_free(issue, end[-1].mentions[0], true);
    for (const IntrinsicStep *step = plan->steps; step < end; step++)
        for (unsigned i = 0; i < step->count; i++)
            take_free(issue, step->mentions[i], false);
    for (unsigned i = 0; i < issue->request->value_count; i++)
        if (issue->registers[i] == A64_NO_REGISTER)
            quick_release(issue->quick, issue->values[i]);
}

void a64_quick_intrinsic(Quick *quick, IrValue value, unsigned hint) {
    const IrInstruction *use = &quick->code[value];
    const IntrinsicPlan *plan;
    const char *fault = a64_plan_intrinsic(&quick->mnemonics, quick->function, use, &plan);
    bool has_result = use->type != IR_VOID;
    if (fault) {
        quick_reject(quick, value, fault);
        return;
    }
    Issue issue = {.quick = quick, .request = &quick->function->intrinsics.items[use->a]};
    memset(issue.registers, A64_NO_REGISTER, sizeof issue.registers);
    issue.registers[OF_TEMPORARY] = SPARE_VECTOR;
    take_values(&issue, plan, has_result);

    Mention written = plan->steps[plan->count - 1].mentions[0];
    bool crosses = has_result && !written.is_general && use->type <= IR_I64;
    if (has_result && issue.registers[written.subject] == A64_NO_REGISTER)
        issue.registers[OF_RESULT] =
            crosses ? SPARE_VECTOR : a64_result_register(quick, value, hint);
    for (const IntrinsicStep *step = plan->steps; step < plan->steps + plan->count; step++) {
        uint32_t word = step->word;
        for (unsigned i = 0; i < step->count; i++)
            word |= a64_field(issue.registers[step->mentions[i].subject], step->mentions[i].field);
        emit(quick, word);
    }
    unsigned result = issue.registers[written.subject] + issue.request->part;
    if (crosses)
        a64_define_by(quick, value,
                      a64_dn(A64_FMOV_TO_GENERAL | a64_between_banks(use->type), 0, result), hint);
    else if (has_result)
        quick_define(quick, value, result);
    else
        quick->held = 0;
}
