// Finding the row, form, operand size and vector length that a written instruction means.
#include "target/x86_64/match.h"

// ---- From a mnemonic to its rows

static unsigned operand_kind_bit(unsigned index, X86OperandKind kind) {
    return 1U << (4 * index + kind);
}

static unsigned kinds_of_pattern(unsigned index, unsigned pattern) {
    bool takes_memory = pattern & OR_MEMORY || PATTERN_PLACE(pattern) == PLACE_TARGET;
    bool takes_register = PATTERN_CLASS(pattern) != CLASS_NONE;
    if (!takes_memory && !takes_register)
        return operand_kind_bit(index, X86_IMMEDIATE);
    return (takes_memory ? operand_kind_bit(index, X86_MEMORY) : 0) |
           (takes_register ? operand_kind_bit(index, X86_REGISTER) : 0);
}

static void add_candidate(Arena *arena, Candidates *candidates, Candidate candidate) {
    uint16_t patterns[X86_MAX_OPERANDS];
    candidate.count = row_patterns(candidate.row, candidate.form <= FORM_MMX, patterns);
    for (unsigned i = 0; i < candidate.count; i++) {
        unsigned pattern = patterns[candidate.row->flags & IN_ORDER ? i : candidate.count - 1 - i];
        if (candidate.form == FORM_MMX && PATTERN_CLASS(pattern) == CLASS_VECTOR)
            pattern += (CLASS_MMX - CLASS_VECTOR) << 3;
        candidate.patterns[i] = pattern;
        candidate.kinds |= kinds_of_pattern(i, pattern);
    }
    PUSH(arena, candidates, candidate);
}

// Adds the row if `name` is its mnemonic, with a suffix if `wants_suffix`.
static void consider(Arena *arena, Candidates *candidates, const X86Row *row, Str name,
                     X86Form form, bool wants_suffix) {
    size_t length = name.length - wants_suffix;
    if (row->mnemonic[0] != name.text[0] || strncmp(row->mnemonic, name.text, length) != 0 ||
        row->mnemonic[length])
        return;
    Candidate candidate = {.row = row, .form = form};
    if (wants_suffix) {
        const char *size = strchr("bwlq", name.text[length]);
        char letter = name.text[length];
        candidate.size = !size ? 0 : letter == 'b' ? 1 : letter == 'w' ? 2 : letter == 'l' ? 4 : 8;
        if (row->flags & LENGTH_SUFFIX && form == FORM_VEX && letter >= 'x' && letter <= 'z')
            candidate.length = 16 << (letter - 'x');
        if (!(row->flags & candidate.size) && !candidate.length)
            return;
    }
    add_candidate(arena, candidates, candidate);
    if (form == FORM_LEGACY && row->flags & MMX) {
        candidate.form = FORM_MMX;
        add_candidate(arena, candidates, candidate);
    }
}

// A file uses few mnemonics and each is looked for once, so a scan costs less than an index would.
Candidates x86_find_candidates(Arena *arena, Str mnemonic) {
    Candidates candidates = {0};
    if (mnemonic.length < 2)
        return candidates;
    Str after_v = {mnemonic.text + 1, mnemonic.length - 1};
    const char *other = mnemonic.text[0] == 'v' ? after_v.text : mnemonic.text;
    Vector(const X86Row *) alike = {0};
    for (const X86Row *row = x86_rows; row < x86_rows + x86_row_count; row++)
        if (memcmp(row->mnemonic, mnemonic.text, 2) == 0 || memcmp(row->mnemonic, other, 2) == 0)
            PUSH(arena, &alike, row);
    for (int wants_suffix = 0; wants_suffix <= 1; wants_suffix++)
        for (uint32_t i = 0; i < alike.count; i++) {
            const X86Row *row = alike.items[i];
            bool has_vex = row->flags & (VEX | EVEX), has_legacy = !has_vex || row->flags & SSE;
            consider(arena, &candidates, row, mnemonic, has_legacy ? FORM_LEGACY : FORM_VEX,
                     wants_suffix);
            if (mnemonic.text[0] == 'v' && has_vex && has_legacy)
                consider(arena, &candidates, row, after_v, FORM_VEX, wants_suffix);
        }
    return candidates;
}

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
    if (class == CLASS_LONG)
        return written->class == CLASS_GENERAL && written->bytes >= 4;
    if (class != written->class)
        return false;
    if (special >= SPECIAL_FIRST && special <= SPECIAL_GS) {
        unsigned number = special - SPECIAL_FIRST + (special >= SPECIAL_FS);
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

static bool memory_fits(const WrittenOperand *written, unsigned pattern, const Match *match) {
    const X86Operand *operand = &written->operand;
    X86Special special = PATTERN_SPECIAL(pattern);
    if (PATTERN_PLACE(pattern) == PLACE_TARGET)
        return is_plain_address(operand) && !written->is_indirect && !written->segment;
    if (special == SPECIAL_VECTOR_INDEX)
        return written->bytes == MAX(pattern_bytes(pattern, 0, match->length), 16);
    if (special == SPECIAL_ABSOLUTE)
        return is_plain_address(operand);
    if (special == SPECIAL_SOURCE || special == SPECIAL_DESTINATION)
        return operand->base == (special == SPECIAL_SOURCE ? X86_RSI : X86_RDI) &&
               operand->index == X86_NO_REGISTER && !operand->value && !operand->symbol &&
               (special == SPECIAL_SOURCE || written->segment <= X86_SEGMENT_ES);
    // An address that is cut to 32 bits may have any displacement of that width.
    bool is_cut = written->has_short_address || match->candidate->row == &x86_rows[X86_LEA];
    return !written->bytes && (operand->symbol || fits_field(operand->value, 4, !is_cut));
}

static ALWAYS_INLINE bool operands_fit(const WrittenInstruction *written, Match *match) {
    const Candidate *candidate = match->candidate;
    uint64_t flags = candidate->row->flags;
    match->size = candidate->size;
    for (unsigned i = 0; i < written->count; i++) {
        const WrittenOperand *operand = &written->operands[i];
        unsigned pattern = candidate->patterns[i];
        bool fits =
            operand->operand.kind == X86_REGISTER
                ? register_fits(operand, pattern, match)
                : operand->operand.kind == X86_IMMEDIATE || memory_fits(operand, pattern, match);
        if (!fits || (operand->is_indirect && !(flags & INDIRECT)))
            return false;
    }
    return !match->size || flags & match->size;
}

static bool decorations_fit(const WrittenInstruction *written, const Match *match) {
    const X86Row *row = match->candidate->row;
    const X86Options *options = &written->options;
    unsigned memory_bytes = 0;
    for (unsigned i = 0; i < written->count; i++)
        if (written->operands[i].operand.kind == X86_MEMORY)
            memory_bytes = MAX(pattern_bytes(match->candidate->patterns[i], 4, match->length), 1);
    if (options->broadcasts &&
        (!memory_bytes || written->broadcast_count * broadcast_bytes(row) != memory_bytes))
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
static bool is_second_best(const WrittenInstruction *written, const Match *match) {
    const Candidate *candidate = match->candidate;
    if (written->count < 2 || (!written->direction_preference && match->form != FORM_VEX))
        return false;
    bool is_load = PATTERN_PLACE(candidate->patterns[written->count - 1]) == PLACE_REG;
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
        kinds |= operand_kind_bit(i, written->operands[i].operand.kind);
    for (uint32_t i = 0; i < candidates->count; i++) {
        const Candidate *candidate = &candidates->items[i];
        if (kinds & ~candidate->kinds || candidate->count != written->count)
            continue;
        Match match = {candidate, 0, 16, candidate->form};
        if (candidate->form == FORM_VEX
                ? !vector_fits(written, &match)
                : written->needs_evex || written->form_preference || !operands_fit(written, &match))
            continue;
        if (!is_second_best(written, &match))
            return match;
        if (!fallback.candidate)
            fallback = match;
    }
    return fallback;
}

// ---- From a row to bytes

static unsigned default_size(Assembler *assembler, const X86Row *row) {
    unsigned sizes = row->flags & BWLQ;
    if (sizes == 0 || is_power_of_two(sizes))
        return sizes;
    if (row->flags & STACK)
        return 8;
    if (!(row->flags & DEFAULT_L))
        diag_warning(assembler->diag, WARNING_ALWAYS, assembler->stream->position,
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
    if (written->has_short_address) {
        options->prefixes[SLOT_ADDRESS] = 0x67;
        operand->value = (int32_t)operand->value;
    }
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
        has_rex |= (operand->operand.base | operand->operand.index) & 8 ||
                   (operand->bytes == 1 && operand->operand.base >= X86_RSP &&
                    operand->operand.base <= X86_RDI);
    }
    if (has_rex)
        as_reject(assembler,
                  "%%ah, %%bh, %%ch and %%dh cannot be used where a REX prefix is needed");
}

static void emit_branch(Assembler *assembler, const X86Row *row, X86Operand target,
                        const X86Options *options) {
    Stream *stream = assembler->stream;
    if (target.modifier > X86_AT_PLT)
        as_reject(assembler, "a jump cannot have this '@' modifier");
    for (PrefixSlot slot = 0; slot < SLOT_COUNT; slot++)
        if (options->prefixes[slot])
            buffer_byte(&stream->section->data, options->prefixes[slot]);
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

void x86_match(Assembler *assembler, Str mnemonic, const Candidates *candidates,
               WrittenInstruction *written) {
    Match match = find_match(candidates, written);
    if (!match.candidate)
        as_reject(assembler, "invalid operands for '%.*s'", STR_ARGS(mnemonic));
    const X86Row *row = match.candidate->row;
    X86Options *options = &written->options;
    options->form = match.form;
    options->length = match.length;
    if (!match.size)
        match.size = default_size(assembler, row);

    X86Operand operands[X86_MAX_OPERANDS] = {0};
    bool has_memory = false;
    for (unsigned i = 0; i < written->count; i++) {
        WrittenOperand *operand = &written->operands[i];
        unsigned pattern = match.candidate->patterns[i];
        has_memory |= operand->operand.kind == X86_MEMORY;
        if (operand->operand.kind == X86_IMMEDIATE)
            check_immediate(assembler, &operand->operand, pattern, match.size);
        else if (operand->operand.kind == X86_MEMORY)
            prepare_memory(assembler, operand, pattern, options);
        else if (operand->operand.base >= X86_AH)
            check_high_bytes(assembler, written, &match);
        operands[row->flags & IN_ORDER ? i : written->count - 1 - i] = operand->operand;
    }
    if (row == &x86_rows[X86_LEA] && !operands[1].symbol) {
        if (match.size == 8 && !fits_field(operands[1].value, 4, true))
            as_reject(assembler, "the displacement does not fit in 32 signed bits");
        operands[1].value = (int32_t)operands[1].value;
    }
    if (options->prefixes[SLOT_LOCK] && !(row->flags & LOCKS && has_memory))
        as_reject(assembler, "'%.*s' cannot be locked with these operands", STR_ARGS(mnemonic));
    if (match.form >= FORM_VEX && (options->prefixes[SLOT_DATA] || options->prefixes[SLOT_REPEAT] ||
                                   options->prefixes[SLOT_REX]))
        as_reject(assembler, "'%.*s' cannot have this prefix", STR_ARGS(mnemonic));
    if (row->flags & RELAXES)
        emit_branch(assembler, row, operands[0], options);
    else if (is_plain(written, row))
        x86_emit_pair(assembler->stream, (uint32_t)(row - x86_rows) | match.size << 16, operands[0],
                      operands[1]);
    else
        x86_encode(assembler->stream, row, match.size, operands, options);
}
