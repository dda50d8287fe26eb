// Choosing the row and the shape that suit an instruction's operands. If none does, the message
// comes from the one that got furthest.
#include "target/aarch64/match.h"

enum { CLASS_BITS = A64_IS_TARGET + 1 };
_Static_assert(CLASS_BITS *A64_MAX_OPERANDS <= 64, "a form's classes fit in one number");

A64Forms a64_forms_of(Arena *arena, Str mnemonic) {
    A64Forms forms = {0};
    char padded[sizeof((A64Row){0}).mnemonic] = {0};
    if (mnemonic.length >= sizeof padded)
        return forms;
    memcpy(padded, mnemonic.text, mnemonic.length);
    for (const A64Rows *group = a64_groups; group < a64_groups + A64_GROUP_COUNT; group++)
        for (const A64Row *row = group->rows; row < group->rows + group->count; row++) {
            if (row->mnemonic[0] != padded[0] || memcmp(row->mnemonic, padded, sizeof padded) != 0)
                continue;
            A64Candidate form = {.row = row};
            for (unsigned i = 0; i < A64_MAX_OPERANDS; i++) {
                uint64_t classes = a64_classes_of(&a64_kinds[row->kinds[i]]);
                forms.classes[i] |= classes;
                form.classes |= classes << CLASS_BITS * i;
            }
            PUSH(arena, &forms.forms, form);
        }
    return forms;
}

// How far a row got: twice the operands that fitted, plus one if it can say why the next did not.
typedef struct {
    int progress;
    A64Coding coding;
} Attempt;

static bool try_shape(const A64Row *row, A64Coding *coding, Attempt *best) {
    for (int i = 0; i < A64_MAX_OPERANDS && row->kinds[i]; i++) {
        if (a64_encode_operand(coding, &a64_kinds[row->kinds[i]], &coding->operands[i]))
            continue;
        int progress = 2 * i + (coding->problem || coding->step);
        if (progress > best->progress)
            *best = (Attempt){progress, *coding};
        return false;
    }
    return true;
}

static _Noreturn void refuse_misfit(Assembler *assembler, const char *mnemonic, Attempt best) {
    const A64Coding *coding = &best.coding;
    int index = best.progress / 2;
    Buffer text = {.arena = assembler->arena};
    if (coding->problem)
        buffer_format(&text, " %s", coding->problem);
    else if (coding->step && coding->operands[index].class == A64_IS_ADDRESS)
        buffer_text(&text, " has an offset that");
    if (coding->step == 0 && !coding->problem)
        buffer_text(&text, " has the wrong size or form");
    else if (coding->step && coding->least == coding->most)
        buffer_format(&text, " must be %lld", (long long)coding->least);
    else if (coding->step)
        buffer_format(&text, " must be from %lld to %lld", (long long)coding->least,
                      (long long)coding->most);
    if (coding->step > 1 && coding->least != coding->most)
        buffer_format(&text, ", in steps of %lld", (long long)coding->step);
    as_reject(assembler, "operand %d of '%s'%s", index + 1, mnemonic, buffer_terminate(&text));
}

static _Noreturn void refuse_classes(Assembler *assembler, const A64Forms *forms,
                                     const A64Operand *operands, uint64_t classes) {
    static const char *const names[CLASS_BITS] = {[A64_IS_ABSENT] = "nothing",
                                                  [A64_IS_GENERAL] = "a general register",
                                                  [A64_IS_SCALAR] = "a scalar register",
                                                  [A64_IS_VECTOR] = "a vector",
                                                  [A64_IS_ELEMENT] = "a lane",
                                                  [A64_IS_LIST] = "a list of vectors",
                                                  [A64_IS_NUMBER] = "an immediate",
                                                  [A64_IS_REAL] = "a floating-point number",
                                                  [A64_IS_SHIFT] = "a shift",
                                                  [A64_IS_NAME] = "a name",
                                                  [A64_IS_ADDRESS] = "an address",
                                                  [A64_IS_TARGET] = "a label"};
    unsigned furthest = 0, wanted = 0;
    for (uint32_t i = 0; i < forms->forms.count; i++) {
        uint64_t accepted = forms->forms.items[i].classes;
        unsigned index = __builtin_ctzll(classes & ~accepted) / CLASS_BITS;
        wanted = index > furthest ? 0 : wanted;
        furthest = MAX(furthest, index);
        wanted |= index == furthest ? accepted >> CLASS_BITS * index & ((1 << CLASS_BITS) - 1) : 0;
    }
    Buffer text = {.arena = assembler->arena};
    for (; wanted; wanted &= wanted - 1)
        buffer_format(&text, "%s%s",
                      text.length == 0        ? ""
                      : wanted & (wanted - 1) ? ", "
                                              : " or ",
                      names[__builtin_ctz(wanted)]);
    as_reject(assembler, "operand %u of '%s' %s be %s", furthest + 1,
              forms->forms.items[0].row->mnemonic,
              operands[furthest].class == A64_IS_ABSENT ? "is missing, and must" : "must",
              buffer_terminate(&text));
}

uint32_t a64_match(Assembler *assembler, const A64Forms *forms, A64Operand *operands) {
    uint64_t classes = 0;
    for (unsigned i = 0; i < A64_MAX_OPERANDS; i++)
        classes |= (uint64_t)1 << (CLASS_BITS * i + operands[i].class);
    Attempt best = {.progress = -1};
    for (uint32_t i = 0; i < forms->forms.count; i++) {
        const A64Row *row = forms->forms.items[i].row;
        if (classes & ~forms->forms.items[i].classes)
            continue;
        for (unsigned shapes = row->shapes & A64_SHAPE_SET; shapes; shapes &= shapes - 1) {
            A64Coding coding = a64_begin_coding(row, __builtin_ctz(shapes), operands);
            if (try_shape(row, &coding, &best))
                return coding.word;
        }
    }
    if (best.progress < 0)
        refuse_classes(assembler, forms, operands, classes);
    refuse_misfit(assembler, forms->forms.items[0].row->mnemonic, best);
}
