// Reading an intrinsic's text. The assembler gives each instruction's word twice, once with every
// register 0 and once with each a number of its own, and the difference shows where they lie.
#include "target/aarch64/intrinsic.h"

#include "codegen/intrinsic.h"
#include "machine/aarch64_features.h"

#include <stdlib.h>

typedef struct {
    Arena *arena;
    Stream *aside;
    const IrIntrinsic *request;
    const IrInstruction *use;
} Reading;

// A plan, and then those that the same text has for other immediates.
typedef struct KnownPlan {
    IntrinsicPlan plan;
    bool is_sound;
    uint16_t immediate;
    struct KnownPlan *next;
} KnownPlan;

// Notes the register whose '%' is at `at`. Returns its place in its list, or -1 if it is one too
// many.
static int add_mention(IntrinsicStep *step, const char *at, bool continues_list) {
    if (continues_list) {
        Mention *list = &step->mentions[step->count - 1];
        return list->length < LONGEST_LIST ? list->length++ : -1;
    }
    if (step->count == MOST_MENTIONS || !(at[1] == 't' || (at[1] >= '0' && at[1] <= '6')))
        return -1;
    bool is_lane = strncmp(at + strcspn(at, "[,"), "[", 1) == 0;
    step->mentions[step->count++] =
        (Mention){at[1] == 't'   ? OF_TEMPORARY
                  : at[1] == '0' ? OF_RESULT
                                 : at[1] - '1',
                  1, .is_general = at[-1] == 'w' || at[-1] == 'x', .is_lane = is_lane,
                  .is_low = is_lane && at[3] == 'h'};
    return 0;
}

// The word for a line. With `is_numbered`, each mention's register is one more than its index.
static uint32_t assemble(const Reading *r, const char *line, bool is_numbered,
                         IntrinsicStep *step) {
    Buffer text = {.arena = r->arena};
    bool in_list = false, continues_list = false;
    step->count = 0;
    for (const char *at = line; *at; at++) {
        if (*at != '%' || at == line) {
            in_list = *at == '{' || (in_list && *at != '}');
            continues_list &= in_list;
            buffer_byte(&text, *at);
        } else if (at[1] == 'i') {
            char *end = (char *)at + 2;
            unsigned long factor = *end == '*' ? strtoul(end + 1, &end, 10) : 1;
            buffer_format(&text, "%lu", r->request->immediate * factor);
            at = end - 1;
        } else {
            int place = add_mention(step, at++, continues_list);
            if (place < 0)
                return A64_NO_ENCODING;
            buffer_format(&text, "%d", place + (is_numbered ? step->count : 0));
            continues_list = in_list;
        }
    }
    return a64_word_of(r->aside, (Str){buffer_terminate(&text), text.length}, 0);
}

static bool read_step(const Reading *r, const char *line, IntrinsicStep *step) {
    static const uint8_t fields[] = {A64_FIELD_D, A64_FIELD_N, A64_FIELD_A, A64_FIELD_M};
    step->word = assemble(r, line, false, step);
    uint32_t numbered = step->word == A64_NO_ENCODING ? step->word : assemble(r, line, true, step);
    if (numbered == A64_NO_ENCODING)
        return false;
    uint32_t unplaced = numbered ^ step->word;
    for (unsigned i = 0; i < step->count; i++) {
        const uint8_t *field = fields;
        while ((unplaced >> *field & 31) != i + 1)
            if (++field == fields + COUNT_OF(fields))
                return false;
        unplaced -= (i + 1) << *field;
        step->mentions[i].field = *field;
        step->mentions[i].is_low &= *field == A64_FIELD_M;
    }
    return unplaced == 0;
}

static bool read_plan(const Reading *r, IntrinsicPlan *plan) {
    char *text = arena_string(r->arena, r->request->name);
    char *usual = strsep(&text, "|");
    if (!text || r->request->immediate != r->request->largest)
        text = usual;
    while (text) {
        const char *line = strsep(&text, ";");
        if (plan->count == MOST_STEPS)
            return false;
        if (!read_step(r, line + strspn(line, " "), &plan->steps[plan->count++]))
            return false;
    }
    return true;
}

static bool suits_mention(const Reading *r, const IrFunction *function, Mention mention) {
    for (unsigned i = mention.subject; i < mention.subject + mention.length; i++) {
        if (i >= r->request->value_count)
            return false;
        IrType type = function->instructions.items[r->request->values[i]].type;
        if (type == IR_I128 || (mention.is_general && type > IR_I64) ||
            (mention.length > 1 && type <= IR_I64))
            return false;
    }
    return true;
}

// Whether every register has something to hold, and each result a register.
static bool suits(const Reading *r, const IrFunction *function, const IntrinsicPlan *plan) {
    for (unsigned s = 0; s < plan->count; s++) {
        const IntrinsicStep *step = &plan->steps[s];
        const Mention *first = &step->mentions[0];
        bool is_last = s + 1 == plan->count, writes = !is_last || r->use->type != IR_VOID;
        if (writes && (step->count == 0 || is_last == (first->subject == OF_TEMPORARY) ||
                       (is_last ? r->request->part >= first->length : first->length > 1) ||
                       (first->is_general && (!is_last || r->use->type > IR_I64))))
            return false;
        for (unsigned i = writes && first->subject >= OF_RESULT; i < step->count; i++) {
            Mention mention = step->mentions[i];
            if (mention.subject == OF_TEMPORARY ? s == 0 || mention.length > 1 || mention.is_general
                                                : !suits_mention(r, function, mention))
                return false;
        }
    }
    return true;
}

// Selection runs on any thread and reports nothing, so it has a stream whose messages go nowhere.
static Stream *aside_for(Map *known) {
    MapEntry *entry = map_entry(known, STR("")); // which is the name of no intrinsic
    if (!entry->value)
        entry->value = stream_create(known->arena, diag_create(known->arena->heap, NULL, NULL, ""),
                                     &a64_assembly, STREAM_OBJECT);
    return entry->value;
}

const char *a64_plan_intrinsic(Map *known, const IrFunction *function, const IrInstruction *use,
                               const IntrinsicPlan **plan) {
    const IrIntrinsic *request = &function->intrinsics.items[use->a];
    const char *fault = intrinsic_fault(known->arena, &aarch64_features, request);
    if (fault || request->name.length == 0)
        return fault ? fault : intrinsic_misfit(known->arena, request);
    Reading r = {known->arena, NULL, request, use};
    KnownPlan *first = map_get(known, request->name), *found = first;
    while (found && found->immediate != request->immediate)
        found = found->next;
    if (!found) {
        found = NEW(known->arena, KnownPlan);
        *found = (KnownPlan){.immediate = request->immediate, .next = first};
        r.aside = aside_for(known);
        found->is_sound = read_plan(&r, &found->plan);
        map_entry(known, arena_str(known->arena, request->name))->value = found;
    }
    *plan = &found->plan;
    return found->is_sound && suits(&r, function, *plan) ? NULL
                                                         : intrinsic_misfit(known->arena, request);
}
