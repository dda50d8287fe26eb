// Finding the row, form, operand size and vector length that a written instruction means.
#include "target/x86_64/match.h"

// ---- From operands to a row

typedef struct {
    const Candidate *candidate;
    unsigned size;
    unsigned length;
    X86Form form;
} Match;

static bool is_plain_address(const X86Operand *operand) {
    return operand->base == X86_NO_REGISTER && operand->index == X86_NO_REGISTER;
}

static ALWAYS_INLINE bool register_fits(const WrittenOperand *written, unsigned pattern,
                                        Match *match) {
    X86Class class = PATTERN_CLASS(pattern);
    X86Special special = PATTERN_SPECIAL(pattern);
    unsigned reg = written->operand.base;
    if (class == CLASS_LONG ? written->class != CLASS_GENERAL || written->bytes < 4
                            : class != written->class)
        return false;
    if (special >= SPECIAL_FIRST && special <= SPECIAL_GS) {
        unsigned number = special - SPECIAL_FIRST;
        if ((reg & 15) != number || reg >= X86_AH || (reg & 0xf0) == X86_XMM16)
            return false;
    }
    if (class == CLASS_GENERAL && PATTERN_WIDTH(pattern) == WIDTH_SIZE && !match->size)
        match->size = written->bytes;
    unsigned bytes = pattern_bytes(pattern, match->size, match->length);
    return class == CLASS_GENERAL  ? written->bytes == bytes
           : class == CLASS_VECTOR ? written->bytes == MAX(bytes, 16)
                                   : true;
}

// Whether the pattern can be as wide as "DWORD PTR" or the like says.
static bool stated_size_fits(const WrittenInstruction *instruction, unsigned bytes,
                             unsigned pattern, Match *match) {
    if (instruction->options.broadcasts)
        return bytes == broadcast_bytes(match->candidate->row);
    if (PATTERN_WIDTH(pattern) == WIDTH_SIZE && !match->size)
        match->size = bytes;
    unsigned wanted = pattern_bytes(pattern, match->size, match->length);
    if (match->form == FORM_MMX && wanted == 16)
        return bytes == 8 || bytes == 4;
    return bytes == wanted || wanted == 0 || PATTERN_SPECIAL(pattern) == SPECIAL_VECTOR_INDEX;
}

// Whether it is a move to or from the accumulator, which can do without a ModRM byte.
static bool has_absolute_form(const WrittenInstruction *written, const Match *match) {
    const X86Row *row = match->candidate->row;
    return (row == &x86_rows[X86_MOV_R_RM] && written->operands[1].operand.base == X86_RAX) ||
           (row == &x86_rows[X86_MOV_RM_R] && !written->options.prefixes[SLOT_REPEAT] &&
            written->operands[0].operand.base == X86_RAX);
}

static bool memory_fits(const WrittenInstruction *instruction, const WrittenOperand *written,
                        unsigned pattern, const Match *match) {
    const X86Operand *operand = &written->operand;
    X86Special special = PATTERN_SPECIAL(pattern);
    if (PATTERN_PLACE(pattern) == PLACE_TARGET)
        return is_plain_address(operand) && !written->is_indirect && !written->segment;
    if (special == SPECIAL_VECTOR_INDEX)
        return written->bytes == MAX(pattern_bytes(pattern, 0, match->length), 16);
    if (special == SPECIAL_ABSOLUTE)
        return is_plain_address(operand);
    if (PATTERN_PLACE(pattern) == PLACE_IMPLIED)
        return operand->base == (special == SPECIAL_SOURCE   ? X86_RSI
                                 : special == SPECIAL_FOURTH ? X86_RBX
                                                             : X86_RDI) &&
               operand->index == X86_NO_REGISTER && !operand->value && !operand->symbol &&
               (special != SPECIAL_DESTINATION || written->segment <= X86_SEGMENT_ES);
    if (UNLIKELY(instruction->options.prefixes[SLOT_ADDRESS]) && is_plain_address(operand) &&
        has_absolute_form(instruction, match))
        return false;
    // An address that is cut to 32 bits may have any displacement of that width.
    bool is_cut = written->has_short_address || instruction->options.prefixes[SLOT_ADDRESS] ||
                  match->candidate->row == &x86_rows[X86_LEA];
    return !written->bytes && (operand->symbol || fits_field(operand->value, 4, !is_cut));
}

static ALWAYS_INLINE bool operands_fit(const WrittenInstruction *written, Match *match) {
    const Candidate *candidate = match->candidate;
    uint64_t flags = candidate->row->flags;
    match->size = candidate->size;
    for (unsigned i = 0; i < written->count; i++) {
        const WrittenOperand *operand = &written->operands[i];
        unsigned pattern = candidate->patterns[i];
        bool fits = operand->operand.kind == X86_REGISTER
                        ? register_fits(operand, pattern, match)
                        : operand->operand.kind == X86_IMMEDIATE ||
                              memory_fits(written, operand, pattern, match);
        if (operand->stated_bytes && fits)
            fits = stated_size_fits(written, operand->stated_bytes, pattern, match);
        if (!fits || (operand->is_indirect && !(flags & INDIRECT)))
            return false;
    }
    return !match->size || (is_power_of_two(match->size) && flags & BWLQ & match->size);
}

static bool decorations_fit(const WrittenInstruction *written, const Match *match) {
    const X86Row *row = match->candidate->row;
    const X86Options *options = &written->options;
    unsigned memory_bytes = 0;
    for (unsigned i = 0; i < written->count; i++)
        if (written->operands[i].operand.kind == X86_MEMORY)
            memory_bytes = MAX(pattern_bytes(match->candidate->patterns[i], 4, match->length), 1);
    if (options->broadcasts && (!memory_bytes || !broadcast_bytes(row) ||
                                (written->broadcast_count &&
                                 written->broadcast_count * broadcast_bytes(row) != memory_bytes)))
        return false;
    if (options->suppresses_exceptions &&
        (memory_bytes || !(row->flags & (written->has_rounding ? ROUNDS : SAE)) ||
         (row->flags & EVEX512 && match->length != 64)))
        return false;
    return options->mask ? !(row->flags & NO_MASK) : !options->zeroes;
}

// A memory operand may leave the length open, and then the instruction is refused.
static NO_INLINE bool vector_fits(const WrittenInstruction *written, Match *match) {
    const Candidate *candidate = match->candidate;
    Match trial = *match;
    unsigned found = 0;
    for (unsigned step = 0; step < 3; step++) {
        bool has_vex = step < 2 && candidate->row->flags & VEX128 << step && !written->needs_evex &&
                       written->form_preference != PREFER_EVEX;
        bool has_evex =
            candidate->row->flags & EVEX128 << step && written->form_preference != PREFER_VEX;
        trial.length = 16 << step;
        trial.form = has_vex ? FORM_VEX : FORM_EVEX;
        if ((has_vex || has_evex) && (!candidate->length || candidate->length == trial.length) &&
            operands_fit(written, &trial) && (has_vex || decorations_fit(written, &trial))) {
            found++;
            *match = trial;
        }
    }
    return found == 1;
}

// Of two encodings of a move between registers, one may do with the shorter VEX prefix.
static bool is_second_best(const WrittenInstruction *written, const Match *match,
                           const Match *first) {
    const Candidate *candidate = match->candidate;
    if (written->count < 2 || (!written->direction_preference && match->form != FORM_VEX))
        return false;
    bool is_load = PATTERN_PLACE(candidate->patterns[written->count - 1]) == PLACE_REG;
    if (written->direction_preference == PREFER_OTHER)
        return !first->candidate ||
               is_load ==
                   (PATTERN_PLACE(first->candidate->patterns[written->count - 1]) == PLACE_REG);
    if (written->direction_preference)
        return is_load != (written->direction_preference == PREFER_LOAD);
    return candidate->row->flags & REVERSIBLE &&
           written->operands[0].operand.kind == X86_REGISTER && !written->options.wants_long_vex &&
           written->operands[0].operand.base & 8 &&
           !(written->operands[written->count - 1].operand.base & 8);
}

static Match find_match(const Candidates *candidates, const WrittenInstruction *written) {
    Match fallback = {0};
    unsigned kinds = 0;
    for (unsigned i = 0; i < written->count; i++)
        kinds |= operand_kind_bit(i, written->operands[i].operand.kind, written->operands[i].class);
    for (uint32_t i = 0; i < candidates->count; i++) {
        const Candidate *candidate = &candidates->items[i];
        if (kinds & ~candidate->kinds || candidate->count != written->count)
            continue;
        Match match = {candidate, 0, 16, candidate->form};
        if (candidate->form == FORM_VEX
                ? !vector_fits(written, &match)
                : written->needs_evex || written->form_preference || !operands_fit(written, &match))
            continue;
        if (!is_second_best(written, &match, &fallback))
            return match;
        if (!fallback.candidate)
            fallback = match;
    }
    return fallback;
}

// ---- From a row to bytes

// Intel's syntax has no default for the width of a memory operand: no later row may fit at another.
static NO_INLINE void check_unambiguous(Assembler *assembler, const Candidates *candidates,
                                        const WrittenInstruction *written, const Match *match,
                                        unsigned index) {
    const Candidate *next = match->candidate + 1;
    Candidates later = {.items = (Candidate *)next,
                        .count = candidates->count - (uint32_t)(next - candidates->items)};
    Match other = find_match(&later, written);
    if (other.candidate && !other.candidate->size && !(other.candidate->row->flags & ONLY_INTEL) &&
        pattern_bytes(other.candidate->patterns[index], other.size, other.length) !=
            pattern_bytes(match->candidate->patterns[index], match->size, match->length))
        as_reject(assembler, "the size of the memory operand is not stated");
}

static unsigned default_size(Assembler *assembler, const X86Row *row, bool is_intel) {
    unsigned sizes = row->flags & BWLQ;
    if (sizes == 0 || is_power_of_two(sizes))
        return sizes;
    if (row->flags & STACK)
        return 8;
    if (!(row->flags & DEFAULT_L) && is_intel)
        as_reject(assembler, "the size of the operand is not stated");
    if (!(row->flags & DEFAULT_L))
        as_warn(assembler,
                "neither a suffix nor a register gives the operand size; 32 bits are assumed");
    return 4;
}

static void check_immediate(Assembler *assembler, const X86Operand *operand, unsigned pattern,
                            unsigned size) {
    unsigned bytes = pattern_bytes(pattern, size, 0);
    bool is_extended = bytes == 8 && PATTERN_SPECIAL(pattern) != SPECIAL_WHOLE;
    int64_t value =
        size < 8 && operand->value >> 32 == 0 ? (int32_t)operand->value : operand->value;
    if (!operand->symbol && !fits_field(value, is_extended ? 4 : bytes, is_extended))
        as_reject(assembler, "the immediate %lld is out of range", (long long)operand->value);
}

// A displacement that wraps from below keeps all four of its bytes, as in GNU as.
static void cut_displacement(X86Operand *operand, X86Options *options) {
    if (operand->value < INT32_MIN)
        options->displacement_size = 4;
    operand->value = (int32_t)operand->value;
}

static void prepare_memory(Assembler *assembler, WrittenOperand *written, unsigned pattern,
                           X86Options *options) {
    X86Operand *operand = &written->operand;
    bool is_on_stack = operand->base == X86_RSP || operand->base == X86_RBP;
    X86Segment usual = PATTERN_SPECIAL(pattern) == SPECIAL_DESTINATION ? X86_SEGMENT_ES
                       : is_on_stack                                   ? X86_SEGMENT_SS
                                                                       : X86_SEGMENT_DS;
    if (written->segment && written->segment != usual) {
        uint8_t prefix = x86_segment_prefixes[written->segment];
        if (options->prefixes[SLOT_SEGMENT] && options->prefixes[SLOT_SEGMENT] != prefix)
            as_reject(assembler, "the instruction has two segment prefixes");
        options->prefixes[SLOT_SEGMENT] = prefix;
    }
    if (written->has_short_address)
        options->prefixes[SLOT_ADDRESS] = PREFIX_ADDRESS_SIZE;
    if (options->prefixes[SLOT_ADDRESS] && PATTERN_PLACE(pattern) != PLACE_TARGET)
        cut_displacement(operand, options);
    if (operand->modifier == X86_AT_TLSCALL) { // marks the instruction, and has no field
        Stream *stream = assembler->stream;
        object_fixup(stream->object, stream->section, stream->section->data.length,
                     (FixupKind){.modifier = X86_AT_TLSCALL}, (ObjValue){.symbol = operand->symbol},
                     stream->position);
        operand->symbol = 0;
    }
}

// With a REX prefix, the numbers of %ah to %bh mean other registers.
static void check_high_bytes(Assembler *assembler, const WrittenInstruction *written,
                             const Match *match) {
    bool has_rex = match->size == 8 || written->options.prefixes[SLOT_REX];
    for (unsigned i = 0; i < written->count; i++) {
        const WrittenOperand *operand = &written->operands[i];
        has_rex |= operand->operand.base >= X86_AXL ||
                   (operand->operand.base | operand->operand.index) & 8 ||
                   (operand->bytes == 1 && operand->operand.base >= X86_RSP &&
                    operand->operand.base <= X86_RDI);
    }
    if (has_rex)
        as_reject(assembler,
                  "%%ah, %%bh, %%ch and %%dh cannot be used where a REX prefix is needed");
}

static void prepare_register(Assembler *assembler, WrittenInstruction *written,
                             const WrittenOperand *operand, unsigned pattern, const Match *match) {
    if (operand->operand.base >= X86_AXL)
        written->options.prefixes[SLOT_REX] |= REX;
    else if (operand->operand.base >= X86_AH && operand->class == CLASS_GENERAL)
        check_high_bytes(assembler, written, match);
    if (PATTERN_SPECIAL(pattern) == SPECIAL_ADDRESS && operand->bytes == 4)
        written->options.prefixes[SLOT_ADDRESS] = PREFIX_ADDRESS_SIZE;
}

// The prefix 66 makes the distance of a near jump or call a 16-bit one.
static void emit_narrow_branch(Stream *stream, const X86Row *row, X86Operand target) {
    Buffer *data = &stream->section->data;
    if (row->flags & RELAXES)
        data->length +=
            x86_write_long_branch_opcode((uint8_t *)buffer_reserve(data, 2), row->opcode);
    else
        buffer_byte(data, (uint8_t)row->opcode);
    object_field(stream->object, stream->section, (FixupKind){2, target.modifier, true, true},
                 (ObjValue){target.symbol, 0, wrapping_sum(target.value, -2)}, stream->position);
}

static bool is_narrow_branch(const X86Options *options) {
    return options->prefixes[SLOT_DATA] && !(options->prefixes[SLOT_REX] & REX_W);
}

static void emit_branch(Assembler *assembler, const X86Row *row, X86Operand target,
                        const X86Options *options) {
    Stream *stream = assembler->stream;
    if (target.modifier > X86_AT_PLT)
        as_reject(assembler, "a jump cannot have this '@' modifier");
    for (PrefixSlot slot = 0; slot < SLOT_COUNT; slot++)
        if (options->prefixes[slot])
            buffer_byte(&stream->section->data, options->prefixes[slot]);
    if (UNLIKELY(is_narrow_branch(options))) {
        emit_narrow_branch(stream, row, target);
        return;
    }
    object_stretch(stream->object, stream->section,
                   (Stretch){.kind = STRETCH_BRANCH,
                             .code = (uint8_t)row->opcode,
                             .value = {target.symbol, 0, target.value},
                             .position = stream->position,
                             .is_long = options->displacement_size == 4,
                             .uses_plt = target.modifier == X86_AT_PLT});
}

// Whether it is an instruction as a compiler would emit it, for which there is a quicker way.
static bool is_plain(const WrittenInstruction *written, const X86Row *row) {
    static const X86Options plain = {.length = 16};
    return row < x86_rows + X86_NAMED_COUNT && written->count <= 2 &&
           memcmp(&written->options, &plain, sizeof plain) == 0;
}

// Checks the operands, and puts them in the row's order. Returns whether one is in memory.
static ALWAYS_INLINE bool prepare_operands(Assembler *assembler, const Candidates *candidates,
                                           WrittenInstruction *written, const Match *match,
                                           X86Operand *operands) {
    X86Options *options = &written->options;
    bool has_memory = false;
    for (unsigned i = 0; i < written->count; i++) {
        WrittenOperand *operand = &written->operands[i];
        unsigned pattern = match->candidate->patterns[i];
        has_memory |= operand->operand.kind == X86_MEMORY;
        if (operand->operand.kind == X86_IMMEDIATE)
            check_immediate(assembler, &operand->operand, pattern, match->size);
        else if (operand->operand.kind == X86_MEMORY)
            prepare_memory(assembler, operand, pattern, options);
        else
            prepare_register(assembler, written, operand, pattern, match);
        if (written->is_intel && operand->operand.kind == X86_MEMORY && !operand->stated_bytes &&
            PATTERN_WIDTH(pattern) != WIDTH_SIZE && PATTERN_PLACE(pattern) != PLACE_TARGET)
            check_unambiguous(assembler, candidates, written, match, i);
        operands[match->candidate->is_in_order ? i : written->count - 1 - i] = operand->operand;
    }
    if (match->candidate->row == &x86_rows[X86_LEA] && !operands[1].symbol) {
        if (match->size == 8 && !fits_field(operands[1].value, 4, true))
            as_reject(assembler, "the displacement does not fit in 32 signed bits");
        cut_displacement(&operands[1], options);
    }
    return has_memory;
}

void x86_match(Assembler *assembler, Str mnemonic, const Candidates *candidates,
               WrittenInstruction *written) {
    Match match = find_match(candidates, written);
    if (candidates->count == 0)
        as_reject(assembler, "'%.*s' is not an instruction in this syntax", STR_ARGS(mnemonic));
    if (!match.candidate)
        as_reject(assembler, "invalid operands for '%.*s'", STR_ARGS(mnemonic));
    const X86Row *row = match.candidate->row;
    X86Options *options = &written->options;
    options->form = match.form;
    options->length = match.length;
    if (!match.size)
        match.size = default_size(assembler, row, written->is_intel);
    if (match.candidate->lacks_type && !written->is_intel)
        as_warn(assembler, "no suffix gives the type in memory; '%s' is assumed", row->mnemonic);

    X86Operand operands[X86_MAX_OPERANDS] = {0};
    bool has_memory = prepare_operands(assembler, candidates, written, &match, operands);
    if (options->prefixes[SLOT_LOCK] && !(row->flags & LOCKS && has_memory))
        as_reject(assembler, "'%.*s' cannot be locked with these operands", STR_ARGS(mnemonic));
    if (match.form >= FORM_VEX && (options->prefixes[SLOT_DATA] || options->prefixes[SLOT_REPEAT] ||
                                   options->prefixes[SLOT_REX]))
        as_reject(assembler, "'%.*s' cannot have this prefix", STR_ARGS(mnemonic));
    bool is_call = row == &x86_rows[X86_CALL];
    if (options->prefixes[SLOT_ADDRESS] && (row->flags & RELAXES || is_call)) {
        as_warn(assembler, "'addr32' means nothing to a direct branch, and is left out");
        options->prefixes[SLOT_ADDRESS] = 0;
    }
    if (row->flags & RELAXES || (is_call && is_narrow_branch(options)))
        emit_branch(assembler, row, operands[0], options);
    else if (is_plain(written, row))
        x86_emit_pair(assembler->stream, (uint32_t)(row - x86_rows) | match.size << 16, operands[0],
                      operands[1]);
    else
        x86_encode(assembler->stream, row, match.size, operands, options);
}
