// The processor's part in finishing an object: branches, no-ops, the fields of instructions and the
// choice of relocations.
#include "target/aarch64/fixup.h"

#include "link/target.h"

static uint32_t word_at(const uint8_t *place) {
    uint32_t word;
    memcpy(&word, place, sizeof word);
    return word;
}

static void put_word(uint8_t *place, uint32_t word) {
    memcpy(place, &word, sizeof word);
}

A64Slot a64_slot_of(uint32_t word) {
    if ((word & 0x7c000000) == A64_B)
        return word >> 31 ? A64_IN_CALL : A64_IN_JUMP;
    if ((word & 0x1f000000) == A64_ADR)
        return word >> 31 ? A64_IN_ADRP : A64_IN_ADR;
    if ((word & 0x1f800000) == A64_ADD_IMMEDIATE)
        return A64_IN_ADD;
    if ((word & 0x3b000000) == (A64_STRB | A64_SCALED))
        return A64_IN_ACCESS_1 + a64_access_scale(word);
    if ((word & 0x7e000000) == A64_CBZ || (word & 0xff000000) == A64_B_IF)
        return A64_IN_BRANCH;
    if ((word & 0x7e000000) == A64_TBZ)
        return A64_IN_TEST;
    if ((word & 0x3b000000) == A64_LDR_LITERAL_W)
        return A64_IN_LITERAL;
    if ((word & 0x1f800000) == A64_MOVN)
        return (word & A64_MOVK) == A64_MOVK ? A64_IN_MOVK : A64_IN_MOVE;
    return A64_IN_NOTHING;
}

// ---- Branches and padding

// A branch lies just before its stretch, so nothing moves unless one turns out to be long.
static unsigned long_branch_size(unsigned code) {
    return code;
}

static void write_branch(uint8_t *place, const Stretch *branch, int64_t distance, Fixup *fixup) {
    uint32_t word = word_at(place - 4), words_away = (uint32_t)(distance / 4 + 1);
    if (branch->size != 0) {
        put_word(place - 4, a64_opposite_branch(word) | 2 << 5);
        put_word(place, A64_B | (fixup ? 0 : words_away & 0x3ffffff));
    } else if (!fixup) {
        words_away &= branch->limit / 2 + 1; // the reach is one word short of a power of two
        put_word(place - 4, word | words_away << (branch->code ? 5 : 0));
    }
    if (fixup) {
        fixup->kind = (FixupKind){.size = 4, .modifier = A64_FIXUP_FIELD};
        fixup->offset += branch->size - 4;
    }
}

static void write_no_ops(uint8_t *place, size_t size, unsigned longest) {
    (void)longest;
    memset(place, 0, size % 4);
    for (size_t offset = size % 4; offset < size; offset += 4)
        put_word(place + offset, A64_NOP);
}

// ---- Relocations

enum {
    TRUNCATES = 1,    // the bits above the field do not matter
    NAMES_SYMBOL = 2, // only the linker can fill it in, and from the symbol itself
    IS_THREAD_LOCAL = 4,
    THREAD = IS_THREAD_LOCAL | NAMES_SYMBOL
};

#define ON(slot, type) [A64_IN_##slot] = R_AARCH64_##type
#define ON_MOVES(type) ON(MOVE, type), ON(MOVK, type)
#define ON_ACCESSES(before, after)                                                                 \
    ON(ACCESS_1, before##LDST8##after), ON(ACCESS_2, before##LDST16##after),                       \
        ON(ACCESS_4, before##LDST32##after), ON(ACCESS_8, before##LDST64##after),                  \
        ON(ACCESS_16, before##LDST128##after)

const A64ModifierFacts a64_modifiers[A64_MODIFIER_COUNT] = {
    [A64_PLAIN] = {"", .relocations = {ON(CALL, CALL26), ON(JUMP, JUMP26), ON(BRANCH, CONDBR19),
                                       ON(TEST, TSTBR14), ON(LITERAL, LD_PREL_LO19),
                                       ON(ADR, ADR_PREL_LO21), ON(ADRP, ADR_PREL_PG_HI21)}},
#define MODIFIER(id, name, shift, traits, ...) [A64_##id] = {name, shift, traits, {__VA_ARGS__}},
#include "target/aarch64/modifiers.def"
#undef MODIFIER
};

static A64Modifier settle_address(const Object *object, const Fixup *fixup, uint8_t *place) {
    uint32_t word = word_at(place);
    bool is_local = object_binds_locally(object_record(object, fixup->value.symbol)->details);
    if (a64_slot_of(word) == A64_IN_ADRP)
        return is_local ? A64_PLAIN : A64_GOT;
    if (!is_local)
        put_word(place, a64_dn(A64_LDR_X | A64_SCALED, word, word));
    return is_local ? A64_LO12 : A64_GOT_LO12;
}

static bool prepare_fixup(Object *object, Fixup *fixup, uint8_t *place) {
    if (fixup->kind.modifier == A64_FIXUP_ADDRESS)
        fixup->kind.modifier = A64_FIXUP_FIELD + settle_address(object, fixup, place);
    const A64ModifierFacts *facts = &a64_modifiers[fixup->kind.modifier - A64_FIXUP_FIELD];
    A64Slot slot = a64_slot_of(word_at(place));
    // If it is relative already, it is the difference of two sections, which no field can hold.
    if (fixup->kind.is_relative)
        return true;
    fixup->relocation = facts->relocations[slot];
    fixup->kind.is_relative = slot <= A64_IN_ADR && !value_is_constant(fixup->value);
    if (facts->traits & IS_THREAD_LOCAL && fixup->value.symbol)
        object_details(object, fixup->value.symbol)->type = STT_TLS;
    return facts->traits & NAMES_SYMBOL || (slot == A64_IN_ADRP && !fixup->value.symbol);
}

static uint32_t with_distance(uint32_t word, A64Slot slot, int64_t distance) {
    unsigned bits = slot <= A64_IN_JUMP ? 28 : slot == A64_IN_TEST ? 16 : 21;
    if (((uint64_t)distance + (1U << (bits - 1))) >> bits || (slot != A64_IN_ADR && distance % 4))
        return A64_NO_ENCODING;
    uint32_t words = (uint32_t)(distance & ((1 << bits) - 1)) >> 2;
    return word | words << (slot <= A64_IN_JUMP ? 0 : 5) | (uint32_t)(distance & 3) << 29;
}

// A modifier that does not suit movk is signed, and makes the move a movn for a negative value.
static uint32_t with_move(uint32_t word, const A64ModifierFacts *facts, int64_t value) {
    if (!facts->relocations[A64_IN_MOVK]) {
        word = (word & ~A64_MOVK) | (value < 0 ? A64_MOVN : A64_MOVZ);
        value = value < 0 ? ~value : value;
    }
    uint64_t part = (uint64_t)value >> facts->shift;
    return part >> 16 && !(facts->traits & TRUNCATES) ? A64_NO_ENCODING
                                                      : word | a64_half_word((uint16_t)part, 0);
}

static uint32_t with_value(uint32_t word, const A64ModifierFacts *facts, int64_t value) {
    A64Slot slot = a64_slot_of(word);
    if (slot <= A64_IN_ADR)
        return with_distance(word, slot, value);
    if (slot == A64_IN_MOVE || slot == A64_IN_MOVK)
        return with_move(word, facts, value);
    // Of the rest, only :lo12: is not left to the linker.
    if (slot == A64_IN_ADD)
        return word | a64_arithmetic_immediate(value & 0xfff);
    return a64_at_offset(word & ~A64_SCALED, value & 0xfff);
}

static void fill_instruction(Object *object, const Fixup *fixup, uint8_t *place, int64_t value) {
    const A64ModifierFacts *facts = &a64_modifiers[fixup->kind.modifier - A64_FIXUP_FIELD];
    uint32_t word = with_value(word_at(place), facts, value);
    if (word != A64_NO_ENCODING)
        put_word(place, word);
    else if (fixup->kind.is_relative)
        diag_error(
            object->diag, fixup->position, "the target, %lld bytes away, is %s", (long long)value,
            value % 4 && a64_slot_of(word_at(place)) != A64_IN_ADR ? "misaligned" : "out of reach");
    else
        diag_error(object->diag, fixup->position, "the value %lld does not fit in the instruction",
                   (long long)value);
}

// An instruction's relocation, if it has one, is known by now.
static uint32_t relocation_type(Object *object, Fixup *fixup) {
    static const uint16_t types[2][9] = {
        {[2] = R_AARCH64_ABS16, [4] = R_AARCH64_ABS32, [8] = R_AARCH64_ABS64},
        {[2] = R_AARCH64_PREL16, [4] = R_AARCH64_PREL32, [8] = R_AARCH64_PREL64}};
    (void)object;
    return fixup->kind.modifier ? 0 : types[fixup->kind.is_relative][fixup->kind.size];
}

void a64_mark_for_linker(Stream *stream, uint32_t relocation, ObjValue value) {
    object_fixup(stream->object, stream->section, stream->section->data.length, (FixupKind){0},
                 value, stream->position);
    LAST(&stream->section->fixups).relocation = relocation;
}

uint32_t a64_relocation_named(Str name) {
    return relocation_named(link_target_for(EM_AARCH64), name);
}

const ObjTarget a64_object = {
    .elf_machine = EM_AARCH64,
    .unwind_section_type = SHT_PROGBITS,
    .instruction_shift = 2,
    .code_symbol = "$x",
    .data_symbol = "$d",
    .long_branch_size = long_branch_size,
    .write_branch = write_branch,
    .write_no_ops = write_no_ops,
    .prepare_fixup = prepare_fixup,
    .fill_instruction = fill_instruction,
    .relocation_type = relocation_type,
};
