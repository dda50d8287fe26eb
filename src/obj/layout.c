// Settling a section: choosing the size of each stretch, and then opening the gaps for them.
//
// Branches start short and only grow. Each pass walks the stretches in order and guesses that a
// target further on has moved as far as the branch has, unless padding between them may take up
// the move. GNU as guesses the same way, so both reach the same layout where several would do.
#include "obj/object.h"

// A pass can leave one more branch to grow in the next, so without a bound a chain of them would
// take quadratic time. A function needs about ten passes, and a megabyte of aligned code a hundred.
enum { FEWEST_PASSES_ALLOWED = 256, STEPS_ALLOWED = 1 << 28, PASSES_WHEN_ALL_LONG = 16 };

typedef struct {
    Object *object;
    ObjSection *section;
    Stretch *stretches;
    uint32_t count;
    bool is_final;
} Layout;

static uint32_t shift_before(const Layout *layout, uint32_t index) {
    return index ? layout->stretches[index - 1].shift : 0;
}

// Whether nothing at link time or later in the file can change what the symbol means.
static bool is_fixed(const Layout *layout, const SymbolDetails *details) {
    if (!layout->is_final)
        return str_starts_with(details->name, STR(".L"));
    return details->binding != STB_WEAK && details->type != STT_GNU_IFUNC;
}

// Decides whether a branch has its target in this section; if not, it is long, with a fix-up.
static void classify_branch(const Layout *layout, Stretch *branch) {
    const SymbolRecord *target = object_record(layout->object, branch->value.symbol);
    if (LIKELY(!target->details)) {
        branch->is_near = !branch->value.minus && target->section == layout->section->number;
        branch->is_long |= !branch->is_near;
        return;
    }
    bool fixed = is_fixed(layout, target->details);
    if (branch->uses_plt)
        fixed &=
            target->details->binding == STB_LOCAL || target->details->visibility != STV_DEFAULT;
    ObjValue value = branch->value;
    if (UNLIKELY(target->section == OBJ_EQUATED)) {
        fixed &=
            !target->details->is_weak_reference && !object_is_ifunc(layout->object, value.symbol);
        value = object_simplify(layout->object, value, false);
        target = object_record(layout->object, value.symbol);
    }
    branch->is_near = fixed && !value.minus && target->section == layout->section->number;
    if (branch->is_near)
        branch->value = value;
    branch->is_long |= !branch->is_near;
}

static uint32_t branch_size(const Layout *layout, const Stretch *branch) {
    const ObjTarget *target = layout->object->target;
    return branch->is_long ? target->long_branch_size(branch->code) : target->short_branch_size;
}

static uint32_t padding_size(const Stretch *padding, uint64_t address) {
    uint32_t size = (uint32_t)(-address & (padding->value.addend - 1));
    return padding->limit != 0 && size > padding->limit ? 0 : size;
}

// The value of a stretch's operand, with the labels where they are now.
static int64_t operand_now(const Layout *layout, const Stretch *stretch) {
    ObjValue value = object_simplify(layout->object, stretch->value, true);
    if (stretch->kind == STRETCH_ORIGIN && value.symbol && !value.minus) {
        value.minus = layout->section->start;
        value = object_simplify(layout->object, value, true);
    }
    if (!value_is_constant(value))
        diag_fatal(layout->object->diag, stretch->position, "the operand is not a constant");
    return value.addend;
}

// How many bytes a space or an origin asks for, which may be nonsense until the last pass.
static int64_t gap_now(const Layout *layout, const Stretch *stretch, uint64_t address) {
    uint64_t operand = operand_now(layout, stretch);
    return (int64_t)(stretch->kind == STRETCH_ORIGIN ? operand - address : operand);
}

static Str leb128_now(const Layout *layout, const Stretch *stretch) {
    Buffer *bytes = &layout->object->scratch;
    bytes->length = 0;
    if (stretch->kind == STRETCH_ULEB)
        append_uleb128(bytes, operand_now(layout, stretch));
    else
        append_sleb128(bytes, operand_now(layout, stretch));
    return buffer_contents(bytes);
}

static bool is_known_number(const Stretch *stretch) {
    return stretch->kind == STRETCH_ULEB && value_is_constant(stretch->value);
}

static uint32_t other_size(const Layout *layout, const Stretch *stretch, uint64_t address) {
    if (stretch->kind == STRETCH_ALIGN)
        return padding_size(stretch, address);
    if (is_known_number(stretch))
        return stretch->size;
    if (stretch->kind == STRETCH_ULEB || stretch->kind == STRETCH_SLEB)
        return MAX(stretch->size, (uint32_t)leb128_now(layout, stretch).length);
    int64_t gap = gap_now(layout, stretch, address);
    if (gap > 0 && address + gap > SECTION_MAX_BYTES)
        diag_fatal(layout->object->diag, stretch->position, "the section would be too large");
    return (uint32_t)MAX(gap, 0);
}

static void first_guess(const Layout *layout) {
    uint32_t shift = 0, paddings = 0;
    for (uint32_t i = 0; i < layout->count; i++) {
        Stretch *stretch = &layout->stretches[i];
        if (stretch->kind == STRETCH_BRANCH) {
            classify_branch(layout, stretch);
            stretch->size = branch_size(layout, stretch);
        } else if (stretch->kind == STRETCH_ALIGN) {
            stretch->size = padding_size(stretch, stretch->offset + shift);
            paddings++;
        } else if (stretch->kind == STRETCH_ULEB) {
            stretch->value = object_simplify(layout->object, stretch->value, false);
            stretch->size = is_known_number(stretch) ? uleb128_size(stretch->value.addend) : 0;
        }
        stretch->shift = shift += stretch->size;
        stretch->paddings = paddings;
    }
}

// `address` is where the branch starts, and `moved` how far it has moved in this pass.
static bool is_out_of_reach(const Layout *layout, uint32_t index, int64_t address, int64_t moved) {
    const Stretch *branch = &layout->stretches[index];
    const SymbolRecord *label = object_record(layout->object, branch->value.symbol);
    int64_t target =
        (int64_t)(label->value + shift_before(layout, label->stretches) + branch->value.addend);
    if (label->stretches > index && moved != 0) {
        if (moved < 0 || layout->stretches[label->stretches - 1].paddings == branch->paddings)
            target = wrapping_sum(target, moved);
        else if (target <= address)
            return false;
    }
    int64_t reach =
        branch->limit ? (int64_t)branch->limit : layout->object->target->short_branch_reach;
    return target < address + branch->size - reach || target >= address + branch->size + reach;
}

// Returns whether anything changed its size.
static bool relax(const Layout *layout, bool makes_all_long) {
    bool changed = false;
    uint64_t shift = 0;
    for (uint32_t i = 0; i < layout->count; i++) {
        Stretch *stretch = &layout->stretches[i];
        uint32_t size = stretch->size;
        int64_t address = (int64_t)(stretch->offset + shift);
        if (stretch->kind != STRETCH_BRANCH) {
            size = other_size(layout, stretch, address);
        } else if (!stretch->is_long &&
                   (makes_all_long || is_out_of_reach(layout, i, address,
                                                      (int64_t)(shift + size) - stretch->shift))) {
            stretch->is_long = true;
            size = branch_size(layout, stretch);
        }
        changed |= size != stretch->size;
        stretch->size = size;
        stretch->shift = (uint32_t)(shift += size);
    }
    if (layout->section->data.length + shift > SECTION_MAX_BYTES)
        diag_fatal(layout->object->diag, NO_POSITION, "section '%.*s' is too large",
                   STR_ARGS(layout->section->spec.name));
    return changed;
}

static void write_branch(const Layout *layout, const Stretch *branch, uint32_t address) {
    Object *object = layout->object;
    uint8_t *place = (uint8_t *)layout->section->data.bytes + address;
    if (branch->is_near) {
        const SymbolRecord *label = object_record(object, branch->value.symbol);
        uint64_t target = label->value + shift_before(layout, label->stretches);
        int64_t distance = (int64_t)(target + branch->value.addend - address - branch->size);
        if (distance != (int32_t)distance)
            diag_fatal(object->diag, branch->position, "the branch cannot reach its target");
        object->target->write_branch(place, branch, distance, NULL);
        return;
    }
    Fixup fixup = {.value = branch->value, .offset = address, .position = branch->position};
    object->target->write_branch(place, branch, 0, &fixup);
    PUSH(object->arena, &layout->section->fixups, fixup);
}

// A number that shrank in a later pass keeps its room, and is padded with bytes that add nothing.
static void write_leb128(const Layout *layout, const Stretch *stretch, uint8_t *place) {
    if (stretch->size == 1 && is_known_number(stretch)) {
        *place = (uint8_t)stretch->value.addend;
        return;
    }
    Str bytes = leb128_now(layout, stretch);
    bool is_negative = stretch->kind == STRETCH_SLEB && bytes.text[bytes.length - 1] & 0x40;
    memset(place, is_negative ? 0xff : 0x80, stretch->size);
    memcpy(place, bytes.text, bytes.length);
    place[bytes.length - 1] |= 0x80;
    place[stretch->size - 1] &= 0x7f;
}

static void write_stretch(const Layout *layout, const Stretch *stretch) {
    uint32_t address = stretch->offset + stretch->shift - stretch->size;
    uint8_t *place = (uint8_t *)layout->section->data.bytes + address;
    if (stretch->kind == STRETCH_BRANCH)
        write_branch(layout, stretch, address);
    else if (stretch->kind == STRETCH_ULEB || stretch->kind == STRETCH_SLEB)
        write_leb128(layout, stretch, place);
    else if (stretch->kind != STRETCH_ALIGN && gap_now(layout, stretch, address) < 0)
        diag_error(layout->object->diag, stretch->position,
                   "the location counter cannot move backwards");
    else if (stretch->code == FILL_DEFAULT && layout->section->spec.flags & SHF_EXECINSTR)
        layout->object->target->write_no_ops(place, stretch->size,
                                             stretch->kind == STRETCH_SPACE ? stretch->limit : 0);
    else
        memset(place, (uint8_t)stretch->code, stretch->size);
}

static void open_gaps(const Layout *layout) {
    Buffer *data = &layout->section->data;
    size_t end = data->length;
    uint32_t growth = shift_before(layout, layout->count);
    buffer_reserve(data, growth);
    data->length += growth;
    for (uint32_t i = layout->count; i-- > 0;) {
        const Stretch *stretch = &layout->stretches[i];
        char *from = data->bytes + stretch->offset;
        memmove(from + stretch->shift, from, end - stretch->offset);
        end = stretch->offset;
    }
}

static void move_fixups(const Layout *layout) {
    ObjSection *section = layout->section;
    uint32_t passed = 0;
    for (uint32_t i = section->settled_fixups; i < section->fixups.count; i++) {
        Fixup *fixup = &section->fixups.items[i];
        while (passed < layout->count && layout->stretches[passed].offset <= fixup->offset)
            passed++;
        fixup->offset += shift_before(layout, passed);
    }
}

static void move_labels(const Layout *layout) {
    ObjSection *section = layout->section;
    for (uint32_t i = 0; i < section->moving_labels.count; i++) {
        SymbolRecord *label = object_record(layout->object, section->moving_labels.items[i]);
        label->value += shift_before(layout, label->stretches);
        label->stretches = 0;
    }
    section->moving_labels.count = 0;
    for (uint32_t i = section->settled_marks; i < section->marks.count; i++) {
        ObjMark *mark = &section->marks.items[i];
        *mark = (ObjMark){mark->offset + shift_before(layout, mark->stretches), 0};
    }
}

static Layout choose_sizes(Object *object, ObjSection *section, bool is_final) {
    Layout layout = {object, section, section->stretches.items, section->stretches.count, is_final};
    first_guess(&layout);
    unsigned allowed = FEWEST_PASSES_ALLOWED;
    if (!section->awaits_values && is_final)
        allowed = MAX(allowed, STEPS_ALLOWED / layout.count);
    for (unsigned pass = 0; relax(&layout, pass >= allowed); pass++)
        if (pass == allowed + PASSES_WHEN_ALL_LONG)
            diag_fatal(object->diag, layout.stretches[0].position,
                       "the sizes in section '%.*s' depend on each other and do not settle",
                       STR_ARGS(section->spec.name));
    return layout;
}

void object_measure(Object *object, ObjSection *section) {
    if (section->stretches.count != 0)
        choose_sizes(object, section, true);
}

static void settle(Object *object, ObjSection *section, bool is_final) {
    if (section->stretches.count == 0)
        return;
    Layout layout = choose_sizes(object, section, is_final);
    if (shift_before(&layout, layout.count) != 0) {
        open_gaps(&layout);
        move_fixups(&layout);
    }
    for (uint32_t i = 0; i < layout.count; i++)
        write_stretch(&layout, &layout.stretches[i]);
    move_labels(&layout);
    section->stretches.count = 0;
}

void object_settle(Object *object, ObjSection *section) {
    if (!section->awaits_values)
        settle(object, section, false);
}

void object_lay_out(Object *object, bool only_code) {
    // Sections that may measure others go last.
    for (int awaits_values = 0; awaits_values <= 1; awaits_values++)
        for (uint32_t i = 1; i < object->sections.count; i++) {
            ObjSection *section = object->sections.items[i];
            if (section->awaits_values == awaits_values &&
                (!only_code || !awaits_values || section->spec.flags & SHF_EXECINSTR))
                settle(object, section, true);
        }
}
