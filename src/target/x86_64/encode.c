// Encoding instructions straight into a section. One body of code serves the assembler, which may
// ask for anything, and the compiler, whose copy of it is inlined with no options and so is quick.
#include "target/x86_64/encode.h"

#include "target/x86_64/print.h"

// No instruction is longer, even with the bytes that a field's 8-byte store writes past its end.
enum { ROOM = 32 };
// Values of the r/m field, and of the fields of SIB, that mean something other than a register.
enum { RM_SIB = 4, RM_NO_BASE = 5, SIB_NO_INDEX = 4 };

const uint8_t x86_segment_prefixes[] = {0,         PREFIX_ES, PREFIX_CS, PREFIX_SS,
                                        PREFIX_DS, PREFIX_FS, PREFIX_GS};
static const uint8_t mandatory_prefixes[] = {0, PREFIX_OPERAND_SIZE, PREFIX_REPZ, PREFIX_REPNZ};
static const X86Options no_options;

// An instruction with its operands sorted by where they go.
typedef struct {
    uint64_t flags;
    uint32_t opcode; // the row's
    uint8_t byte;    // the opcode byte, as adjusted
    unsigned size;
    unsigned rex;
    unsigned reg; // a register, or the opcode's digit
    unsigned vvvv;
    X86Operand rm; // absent if there is no ModRM byte
    X86Operand immediate;
    unsigned immediate_size;
    unsigned last_bytes; // how many bytes follow the immediate
    unsigned last_value;
    unsigned memory_unit; // what an 8-bit displacement counts
} Parts;

// The low bytes of %rsp, %rbp, %rsi and %rdi can be named only with a REX prefix.
static ALWAYS_INLINE unsigned rex_for_byte_register(unsigned pattern, unsigned size, unsigned reg) {
    X86Width width = PATTERN_WIDTH(pattern);
    bool is_byte = width == WIDTH_SIZE ? size == 1 : width == WIDTH_8;
    return reg - X86_RSP < 4 && is_byte && PATTERN_CLASS(pattern) == CLASS_GENERAL ? REX : 0;
}

static ALWAYS_INLINE void place_in_reg(Parts *parts, unsigned pattern, X86Operand operand) {
    parts->reg = operand.base;
    parts->rex |=
        (operand.base & 8) >> 1 | rex_for_byte_register(pattern, parts->size, operand.base);
}

static ALWAYS_INLINE void place_in_rm(Parts *parts, unsigned pattern, X86Operand operand) {
    parts->rm = operand;
    parts->rex |= (operand.base & 8) >> 3 | (operand.index & 8) >> 2;
    if (operand.kind == X86_REGISTER)
        parts->rex |= rex_for_byte_register(pattern, parts->size, operand.base);
}

static ALWAYS_INLINE void place_in_opcode(Parts *parts, unsigned pattern, X86Operand operand) {
    parts->byte += operand.base & 7;
    parts->rex |=
        (operand.base & 8) >> 3 | rex_for_byte_register(pattern, parts->size, operand.base);
}

static ALWAYS_INLINE void place_immediate(Parts *parts, unsigned pattern, X86Operand operand) {
    parts->immediate = operand;
    if (PATTERN_SPECIAL(pattern) == SPECIAL_WHOLE)
        parts->immediate_size = parts->size;
    else
        parts->immediate_size = MIN(pattern_bytes(pattern, parts->size, 0), 4);
}

// In place, since copying a struct that was just written field by field stalls the processor.
static ALWAYS_INLINE void start_parts(Parts *parts, const X86Row *row, unsigned size) {
    uint64_t flags = row->flags;
    *parts = (Parts){.flags = flags,
                     .opcode = row->opcode,
                     .byte = (uint8_t)row->opcode,
                     .size = flags & BWLQ ? size : 0,
                     .reg = OPCODE_DIGIT(row->opcode),
                     .last_bytes = (row->opcode & HAS_LAST_BYTE) != 0,
                     .last_value = OPCODE_LAST_BYTE(row->opcode),
                     .memory_unit = 1};
    if ((parts->size == 8 && !(flags & STACK)) || flags & W1)
        parts->rex = REX_W;
    if (parts->size == 1 && flags & W)
        parts->byte -= flags & SHORT_MOVE ? 8 : 1;
}

// ---- Short forms

// Whether the value, as an operand of `size` bytes, is what its low byte extends to.
static ALWAYS_INLINE bool extends_from_byte(int64_t value, unsigned size) {
    int64_t extended = size == 4 ? (int32_t)value : size == 2 ? (int16_t)value : value;
    return extended == (int8_t)value;
}

static bool is_wide_modifier(X86Modifier modifier) {
    return modifier >= X86_AT_GOTOFF && modifier <= X86_AT_SIZE;
}

static ALWAYS_INLINE void shorten_immediate(Parts *parts) {
    uint64_t flags = parts->flags;
    bool is_number = !parts->immediate.symbol;
    int64_t value = parts->immediate.value;
    if (flags & SHORT_I && is_number && parts->size > 1 && extends_from_byte(value, parts->size)) {
        parts->byte += 2;
        parts->immediate_size = 1;
    } else if (flags & SHORT_A && parts->rm.kind == X86_REGISTER && parts->rm.base == X86_RAX) {
        parts->byte = (flags & SHORT_I ? parts->reg * 8 + 4 : 0xa8) | (parts->byte & 1);
        parts->rm.kind = X86_ABSENT;
    } else if (flags & SHORT_ONE && is_number && value == 1) {
        parts->byte += 0x10;
        parts->immediate_size = 0;
    } else if (flags & SHORT_MOVE && parts->size == 8 && value == (int32_t)value &&
               (is_number || !is_wide_modifier(parts->immediate.modifier))) {
        parts->rm = x86_register(parts->byte & 7);
        parts->byte = OPCODE_MOV_IMMEDIATE;
        parts->immediate_size = 4;
    }
}

// The opcode 90 is a no-op, so it does not serve to clear the top of %rax.
static void shorten_exchange(Parts *parts, unsigned given_rex) {
    unsigned other = parts->reg | parts->rm.base;
    if (parts->rm.kind != X86_REGISTER || parts->size == 1 ||
        (parts->reg != X86_RAX && parts->rm.base != X86_RAX) ||
        (other == X86_RAX && parts->size == 4))
        return;
    parts->byte = OPCODE_NOP + (other & 7);
    parts->rex = given_rex | (other == X86_RAX ? 0 : (parts->rex & REX_W) | other >> 3);
    parts->rm.kind = X86_ABSENT;
}

// ---- Prefixes

static ALWAYS_INLINE uint8_t *write_legacy_start(uint8_t *out, const Parts *parts,
                                                 const X86Options *options) {
    uint32_t opcode = parts->opcode;
    const uint8_t *given = options->prefixes;
    unsigned mandatory = options->form == FORM_MMX ? 0 : mandatory_prefixes[OPCODE_PREFIX(opcode)];
    if (options != &no_options || UNLIKELY(opcode & (WAITS | P67 | PF2) || parts->size == 2)) {
        if (opcode & WAITS)
            *out++ = OPCODE_WAIT;
        if (given[SLOT_SEGMENT])
            *out++ = given[SLOT_SEGMENT];
        if (given[SLOT_ADDRESS] || opcode & P67)
            *out++ = PREFIX_ADDRESS_SIZE;
        if (given[SLOT_DATA] || parts->size == 2 || mandatory == PREFIX_OPERAND_SIZE)
            *out++ = PREFIX_OPERAND_SIZE;
        if (given[SLOT_REPEAT])
            *out++ = given[SLOT_REPEAT];
        if (given[SLOT_LOCK])
            *out++ = given[SLOT_LOCK];
        if (mandatory > PREFIX_OPERAND_SIZE)
            *out++ = mandatory;
    }
    // Stored whether needed or not, which saves a branch that cannot be predicted.
    *out = REX | parts->rex;
    out += parts->rex != 0;
    *out = 0x0f;
    out += OPCODE_MAP(opcode) != 0;
    if (UNLIKELY(OPCODE_MAP(opcode) > 1))
        *out++ = OPCODE_MAP(opcode) == 2 ? 0x38 : 0x3a;
    return out;
}

static uint8_t *write_vex_start(uint8_t *out, const Parts *parts, const X86Options *options) {
    unsigned inverted = (~parts->rex & 7) << 5, map = OPCODE_MAP(parts->opcode);
    unsigned last =
        (~parts->vvvv & 15) << 3 | (options->length == 32) << 2 | OPCODE_PREFIX(parts->opcode);
    if (parts->flags & XOP)
        map += 8;
    if (map == 1 && !(parts->rex & (REX_W | REX_X | REX_B)) && !options->wants_long_vex) {
        *out++ = 0xc5;
        *out++ = (inverted & 0x80) | last;
        return out;
    }
    *out++ = parts->flags & XOP ? 0x8f : 0xc4;
    *out++ = inverted | map;
    *out++ = (parts->rex & REX_W) << 4 | last;
    return out;
}

static bool is_upper_vector(unsigned reg) {
    return (reg & 0xf0) == X86_XMM16;
}

static uint8_t *write_evex_start(uint8_t *out, const Parts *parts, const X86Options *options) {
    bool rm_is_register = parts->rm.kind == X86_REGISTER;
    unsigned rex = parts->rex | (rm_is_register && is_upper_vector(parts->rm.base) ? REX_X : 0);
    bool is_upper_vvvv = is_upper_vector(parts->vvvv) || is_upper_vector(parts->rm.index);
    unsigned length = options->suppresses_exceptions ? options->rounding : options->length / 32U;
    *out++ = 0x62;
    *out++ = (~rex & 7) << 5 | !is_upper_vector(parts->reg) << 4 | OPCODE_MAP(parts->opcode);
    *out++ = (rex & REX_W) << 4 | (~parts->vvvv & 15) << 3 | 4 | OPCODE_PREFIX(parts->opcode);
    *out++ = options->zeroes << 7 | length << 5 |
             (options->broadcasts || options->suppresses_exceptions) << 4 | !is_upper_vvvv << 3 |
             options->mask;
    return out;
}

// ---- Operands

static void add_fixup(Stream *stream, const uint8_t *field, FixupKind kind, ObjSymbol symbol,
                      int64_t addend) {
    size_t offset = field - (uint8_t *)stream->section->data.bytes;
    object_fixup(stream->object, stream->section, offset, kind, (ObjValue){symbol, 0, addend},
                 stream->position);
}

static ALWAYS_INLINE uint8_t *write_field(uint8_t *out, int64_t value, unsigned size) {
    memcpy(out, &value, sizeof value); // every host is little-endian
    return out + size;
}

static ALWAYS_INLINE uint8_t *write_long_displacement(Stream *stream, uint8_t *out,
                                                      const Parts *parts,
                                                      const X86Options *options) {
    X86Operand memory = parts->rm;
    if (!memory.symbol)
        return write_field(out, memory.value, 4);
    bool is_cut = options->prefixes[SLOT_ADDRESS] ||
                  (parts->opcode == x86_rows[X86_LEA].opcode && parts->size < 8);
    FixupKind kind = {4, memory.modifier, memory.base == X86_RIP, !is_cut};
    if (kind.is_relative) {
        memory.value =
            wrapping_sum(memory.value, -(int64_t)(4 + parts->immediate_size + parts->last_bytes));
        if (kind.modifier == X86_AT_GOTPCREL && parts->flags & GOT_LOAD && !(parts->size & (B | W)))
            kind.modifier = parts->rex ? FIXUP_GOT_LOAD_REX : FIXUP_GOT_LOAD;
    }
    add_fixup(stream, out, kind, memory.symbol, memory.value);
    return write_field(out, 0, 4);
}

static ALWAYS_INLINE uint8_t *write_modrm(Stream *stream, uint8_t *out, const Parts *parts,
                                          const X86Options *options) {
    X86Operand rm = parts->rm;
    unsigned reg = (parts->reg & 7) << 3, base = rm.base & 7;
    if (rm.kind == X86_REGISTER) {
        *out = MOD_REGISTER | reg | base;
        return out + 1;
    }
    bool has_index = rm.index != X86_NO_REGISTER;
    unsigned sib = rm.scale << 6 | (has_index ? rm.index & 7 : SIB_NO_INDEX) << 3;
    if (rm.base >= X86_RIP) {
        *out++ = reg | (rm.base == X86_RIP ? RM_NO_BASE : RM_SIB);
        *out = sib | RM_NO_BASE;
        return write_long_displacement(stream, out + (rm.base != X86_RIP), parts, options);
    }
    int64_t units = rm.value / parts->memory_unit;
    bool is_short = (int8_t)units * (int64_t)parts->memory_unit == rm.value && !rm.symbol &&
                    options->displacement_size != 4;
    bool needs_displacement = rm.value != 0 || base == RM_NO_BASE || options->displacement_size;
    bool has_sib = has_index || base == RM_SIB;
    unsigned mod = !is_short ? MOD_DISPLACEMENT_32 : needs_displacement ? MOD_DISPLACEMENT_8 : 0;
    *out++ = mod | reg | (has_sib ? RM_SIB : base);
    *out = sib | base;
    out += has_sib;
    if (!is_short)
        return write_long_displacement(stream, out, parts, options);
    *out = (uint8_t)units;
    return out + needs_displacement;
}

// The section must have ROOM.
static ALWAYS_INLINE void write_instruction(Stream *stream, const Parts *parts,
                                            const X86Options *options) {
    Buffer *data = &stream->section->data;
    uint8_t *bytes = (uint8_t *)data->bytes, *out = bytes + data->length;
    if (options->form <= FORM_MMX) {
        out = write_legacy_start(out, parts, options);
    } else {
        for (PrefixSlot slot = SLOT_SEGMENT; slot <= SLOT_ADDRESS; slot++)
            if (options->prefixes[slot])
                *out++ = options->prefixes[slot];
        out = (options->form == FORM_VEX ? write_vex_start : write_evex_start)(out, parts, options);
    }
    *out++ = parts->byte;
    if (parts->rm.kind != X86_ABSENT)
        out = write_modrm(stream, out, parts, options);

    X86Operand immediate = parts->immediate;
    if (UNLIKELY(immediate.symbol)) {
        FixupKind kind = {parts->immediate_size, immediate.modifier, false,
                          parts->size == 8 && parts->immediate_size == 4};
        // By convention the GOT's own name means its distance from the instruction's start.
        if (x86_is_got(object_record(stream->object, immediate.symbol)->details))
            immediate.value = wrapping_sum(immediate.value, out - bytes - (int64_t)data->length);
        add_fixup(stream, out, kind, immediate.symbol, immediate.value);
        immediate.value = 0;
    }
    if (parts->immediate_size != 0)
        out = write_field(out, immediate.value, parts->immediate_size);
    if (UNLIKELY(parts->last_bytes != 0))
        *out++ = parts->last_value;
    data->length = out - bytes;
}

// ---- The general way in

static unsigned evex_memory_unit(const X86Row *row, const Parts *parts, unsigned pattern,
                                 const X86Options *options) {
    unsigned doubling = (parts->rex & REX_W) != 0;
    if (options->broadcasts)
        return broadcast_bytes(row);
    if (row->flags & (BY_ELEMENT | BY_SMALL_ELEMENT))
        return (row->flags & BY_ELEMENT ? 4 : 1) << doubling;
    return MAX(pattern_bytes(pattern, parts->size, options->length), 1);
}

// A branch that has only one form.
static void encode_branch(Stream *stream, Parts *parts, unsigned size, X86Operand target,
                          const X86Options *options) {
    write_instruction(stream, parts, options);
    bool may_use_plt = size == 4 && target.value == 0 && target.symbol;
    unsigned modifier = target.modifier ? target.modifier : may_use_plt ? FIXUP_BRANCH : X86_PLAIN;
    object_field(stream->object, stream->section, (FixupKind){size, modifier, true, true},
                 (ObjValue){target.symbol, 0, wrapping_sum(target.value, -(int64_t)size)},
                 stream->position);
}

static ALWAYS_INLINE void place_operand(Parts *parts, const X86Row *row, unsigned pattern,
                                        X86Operand operand, const X86Options *options) {
    switch (PATTERN_PLACE(pattern)) {
    case PLACE_IMPLIED:
    case PLACE_TARGET:
        break;
    case PLACE_REG:
        place_in_reg(parts, pattern, operand);
        break;
    case PLACE_VVVV:
        parts->vvvv = operand.base;
        break;
    case PLACE_OPCODE:
        place_in_opcode(parts, pattern, operand);
        break;
    case PLACE_RM:
        if (row->flags & NEEDS_SIB && operand.index == X86_NO_REGISTER)
            operand.index = X86_RIZ;
        place_in_rm(parts, pattern, operand);
        if (PATTERN_SPECIAL(pattern) == SPECIAL_ALSO_IN_REG)
            place_in_reg(parts, pattern, operand);
        if (options->form == FORM_EVEX)
            parts->memory_unit = evex_memory_unit(row, parts, pattern, options);
        break;
    case PLACE_IMMEDIATE:
        if (parts->immediate_size != 0) {
            parts->last_bytes = 1;
            parts->last_value = (uint8_t)operand.value;
            break;
        }
        place_immediate(parts, pattern, operand);
        if (PATTERN_SPECIAL(pattern) == SPECIAL_ABSOLUTE)
            parts->immediate_size = options->prefixes[SLOT_ADDRESS] ? 4 : 8;
        break;
    case PLACE_IMMEDIATE_REGISTER:
        parts->last_bytes = 1;
        parts->last_value = (operand.base & 15) << 4;
        break;
    }
}

void x86_encode(Stream *stream, const X86Row *row, unsigned size, const X86Operand *operands,
                const X86Options *options) {
    uint16_t patterns[X86_MAX_OPERANDS];
    unsigned count = row_patterns(row, options->form <= FORM_MMX, patterns);
    buffer_reserve(&stream->section->data, ROOM);
    Parts parts;
    start_parts(&parts, row, size);
    parts.rex |= options->prefixes[SLOT_REX];
    if (row->flags & NO_RM)
        parts.rm = x86_register(X86_RAX);
    if (options->form == FORM_EVEX && row->flags & EW1)
        parts.rex |= REX_W;
    for (unsigned i = 0; i < count; i++) {
        if (PATTERN_PLACE(patterns[i]) == PLACE_TARGET) {
            encode_branch(stream, &parts, pattern_bytes(patterns[i], 0, 0), operands[i], options);
            return;
        }
        place_operand(&parts, row, patterns[i], operands[i], options);
    }
    if (parts.immediate_size != 0)
        shorten_immediate(&parts);
    if (parts.flags & SHORT_INT && !parts.immediate.symbol && parts.immediate.value == 3) {
        parts.byte = (uint8_t)x86_rows[X86_INT3].opcode;
        parts.immediate_size = 0;
    }
    if (parts.flags & SHORT_XCHG)
        shorten_exchange(&parts, options->prefixes[SLOT_REX]);
    write_instruction(stream, &parts, options);
}

// ---- The compiler's ways in

void x86_emit(Stream *stream, const X86Instruction *instruction) {
    if (stream->is_text) {
        x86_print(stream, instruction);
        return;
    }
    X86Options options = {.prefixes[SLOT_SEGMENT] = x86_segment_prefixes[instruction->segment]};
    options.prefixes[instruction->prefix == X86_LOCK ? SLOT_LOCK : SLOT_REPEAT] =
        instruction->prefix;
    options.form = instruction->vex_length != 0 ? FORM_VEX : FORM_LEGACY;
    options.length = instruction->vex_length;
    x86_encode(stream, &x86_rows[instruction->opcode], instruction->size, instruction->operands,
               &options);
}

bool x86_has_second_source(X86Opcode opcode) {
    return PATTERN_SPECIAL(x86_rows[opcode].operands[1]) == SPECIAL_NOT_IN_SSE;
}

unsigned x86_memory_width(X86Opcode opcode, unsigned size, unsigned vex_length, unsigned index) {
    index += vex_length == 0 && index != 0 && x86_has_second_source(opcode);
    unsigned pattern = x86_rows[opcode].operands[index];
    return pattern & OR_MEMORY ? pattern_bytes(pattern, size, MAX(vex_length, 16)) : 0;
}

static NO_INLINE void emit_pair_generally(Stream *stream, uint32_t code, X86Operand first,
                                          X86Operand second) {
    x86_emit(stream, &(X86Instruction){.opcode = (uint16_t)code,
                                       .size = (uint8_t)(code >> 16),
                                       .operands = {first, second}});
}

static ALWAYS_INLINE void encode_pair(Stream *stream, Parts *parts, unsigned pattern, unsigned next,
                                      X86Operand first, X86Operand second) {
    if (PATTERN_PLACE(pattern) == PLACE_REG) {
        place_in_reg(parts, pattern, first);
        place_in_rm(parts, next, second);
    } else if (PATTERN_PLACE(pattern) == PLACE_RM) {
        place_in_rm(parts, pattern, first);
    } else if (PATTERN_PLACE(pattern) == PLACE_OPCODE) {
        place_in_opcode(parts, pattern, first);
    }
    if (PATTERN_PLACE(next) == PLACE_REG) {
        place_in_reg(parts, next, second);
    } else if (PATTERN_PLACE(next) == PLACE_IMMEDIATE) {
        place_immediate(parts, next, second);
        shorten_immediate(parts);
    }
    write_instruction(stream, parts, &no_options);
}

static NO_INLINE void emit_any_pair(Stream *stream, uint32_t code, X86Operand first,
                                    X86Operand second) {
    const X86Row *row = &x86_rows[(uint16_t)code];
    X86Place place = PATTERN_PLACE(row->operands[0]);
    bool is_usual =
        place == PLACE_REG || place == PLACE_RM || place == PLACE_OPCODE || !row->operands[0];
    if (stream->is_text || row->flags & SHORT_XCHG || !is_usual) {
        emit_pair_generally(stream, code, first, second);
        return;
    }
    buffer_reserve(&stream->section->data, ROOM);
    Parts parts;
    start_parts(&parts, row, code >> 16);
    encode_pair(stream, &parts, row->operands[0], row->operands[1], first, second);
}

// ---- Shapes. Each gets its own copy of the encoder, with all that it rules out folded away.

// What is known of every row of a shape: its patterns, and the bits of the other columns that
// count.
typedef struct {
    uint16_t pattern;
    uint16_t next;
    uint32_t opcode;
    uint64_t flags;
} Known;

enum {
    IN_REG = PATTERN(REG, GENERAL, SIZE),
    IN_RM = PATTERN(RM, GENERAL, SIZE),
    BYTE_IN_RM = PATTERN(RM, GENERAL, 8),
    IN_OPCODE = PATTERN(OPCODE, GENERAL, SIZE),
    NUMBER = PATTERN(IMMEDIATE, NONE, SIZE),
    WHOLE_NUMBER = NUMBER | SPECIAL(WHOLE),
    BYTE_NUMBER = PATTERN(IMMEDIATE, NONE, 8),
};

static ALWAYS_INLINE void emit_known(Stream *stream, uint32_t code, Known known, X86Operand first,
                                     X86Operand second) {
    const X86Row *row = &x86_rows[(uint16_t)code];
    X86Row plain = {.opcode = row->opcode & known.opcode,
                    .flags = (row->flags & known.flags) | (known.flags & BWLQ ? 0 : LQ)};
    Parts parts;
    start_parts(&parts, &plain, code >> 16 == 8 ? 8 : 4);
    first.symbol = second.symbol = 0;
    encode_pair(stream, &parts, known.pattern, known.next, first, second);
}

static ALWAYS_INLINE void emit_without_memory(Stream *stream, uint32_t code, Known known,
                                              X86Operand first, X86Operand second) {
    emit_known(stream, code, known, known.pattern == IN_RM ? x86_register(first.base) : first,
               known.pattern == IN_REG ? x86_register(second.base) : second);
}

#define DEFINE_EMITTER(name, body, ...)                                                            \
    static NO_INLINE void name(Stream *stream, uint32_t code, X86Operand first,                    \
                               X86Operand second) {                                                \
        body(stream, code, (Known){__VA_ARGS__}, first, second);                                   \
    }
#define DEFINE_SHAPE(name, ...)                                                                    \
    DEFINE_EMITTER(name, emit_without_memory, __VA_ARGS__)                                         \
    DEFINE_EMITTER(name##_in_memory, emit_known, __VA_ARGS__)

// The flags that decide on REX.W, where the size alone does not.
#define WIDENING (BWLQ | STACK | W1)
DEFINE_SHAPE(emit_load, IN_REG, IN_RM, ONE_BYTE_OPCODE, 0)
DEFINE_SHAPE(emit_store, IN_RM, IN_REG, ONE_BYTE_OPCODE, 0)
DEFINE_SHAPE(emit_with_number, IN_RM, NUMBER, ONE_BYTE_OPCODE, SHORT_I | SHORT_A)
DEFINE_EMITTER(emit_constant, emit_known, IN_OPCODE, WHOLE_NUMBER, ONE_BYTE_OPCODE, SHORT_MOVE)
DEFINE_SHAPE(emit_shift, IN_RM, BYTE_NUMBER, ONE_BYTE_OPCODE, SHORT_ONE)
DEFINE_SHAPE(emit_byte_load, IN_REG, BYTE_IN_RM, PLAIN_OPCODE, 0)
DEFINE_SHAPE(emit_other_load, IN_REG, IN_RM, PLAIN_OPCODE, WIDENING)
DEFINE_SHAPE(emit_other_store, IN_RM, IN_REG, PLAIN_OPCODE, WIDENING)
DEFINE_SHAPE(emit_unary, IN_RM, 0, PLAIN_OPCODE, WIDENING)
DEFINE_EMITTER(emit_in_opcode, emit_known, IN_OPCODE, 0, PLAIN_OPCODE, WIDENING)
DEFINE_EMITTER(emit_bare, emit_known, 0, 0, PLAIN_OPCODE, WIDENING)

// Where link-time optimisation inlines this, the choice is mostly made while Kiln is compiled.
inline void x86_emit_pair(Stream *stream, uint32_t code, X86Operand first, X86Operand second) {
    static void (*const emitters[][2])(Stream *, uint32_t, X86Operand, X86Operand) = {
        [SHAPE_ANY] = {emit_any_pair, emit_any_pair},
        [SHAPE_LOAD] = {emit_load, emit_load_in_memory},
        [SHAPE_STORE] = {emit_store, emit_store_in_memory},
        [SHAPE_WITH_NUMBER] = {emit_with_number, emit_with_number_in_memory},
        [SHAPE_CONSTANT] = {emit_constant, emit_any_pair},
        [SHAPE_SHIFT] = {emit_shift, emit_shift_in_memory},
        [SHAPE_BYTE_LOAD] = {emit_byte_load, emit_byte_load_in_memory},
        [SHAPE_OTHER_LOAD] = {emit_other_load, emit_other_load_in_memory},
        [SHAPE_OTHER_STORE] = {emit_other_store, emit_other_store_in_memory},
        [SHAPE_UNARY] = {emit_unary, emit_unary_in_memory},
        [SHAPE_IN_OPCODE] = {emit_in_opcode, emit_any_pair},
        [SHAPE_BARE] = {emit_bare, emit_any_pair},
    };
    const Buffer *data = &stream->section->data;
    bool is_narrow = (code >> 16) - 1 < 2;
    bool has_memory = (first.kind == X86_MEMORY) | (second.kind == X86_MEMORY);
    if (UNLIKELY(first.symbol || second.symbol || is_narrow || stream->is_text ||
                 data->capacity - data->length <= ROOM))
        emit_any_pair(stream, code, first, second);
    else
        emitters[x86_rows[(uint16_t)code].shape][has_memory](stream, code, first, second);
}

// ---- Branches and addresses

void x86_jump(Stream *stream, X86Condition condition, ObjSymbol target) {
    const X86Row *row = &x86_rows[condition == X86_CC_ALWAYS ? X86_JMP : X86_JO + condition];
    if (UNLIKELY(stream->is_text)) {
        x86_print_branch(stream, row, target);
        return;
    }
    Stretch *branch =
        object_stretch(stream->object, stream->section, (Stretch){.kind = STRETCH_BRANCH});
    branch->code = (uint8_t)row->opcode;
    branch->value.symbol = target;
    branch->position = stream->position;
    branch->uses_plt = true;
}

void x86_call(Stream *stream, ObjSymbol target) {
    if (UNLIKELY(stream->is_text)) {
        x86_print_branch(stream, &x86_rows[X86_CALL], target);
        return;
    }
    Buffer *data = &stream->section->data;
    uint8_t *out = (uint8_t *)buffer_reserve(data, ROOM);
    write_field(out, (uint8_t)x86_rows[X86_CALL].opcode, 5);
    add_fixup(stream, out + 1, (FixupKind){4, FIXUP_BRANCH, true, true}, target, -4);
    data->length += 5;
}

void x86_load_address(Stream *stream, X86Register destination, ObjSymbol symbol) {
    if (UNLIKELY(stream->is_text))
        x86_print_load_address(stream, destination, symbol);
    else
        x86_emit2(stream, X86_LEA, 8, x86_register(destination),
                  x86_symbol(symbol, (X86Modifier)FIXUP_ADDRESS, 0));
}

// The prefixes do nothing: they pad the sequence to the length of those that a linker puts there.
void x86_call_tls_get_addr(Stream *stream, ObjSymbol variable) {
    stream_value(stream, 1, (ObjValue){.addend = PREFIX_OPERAND_SIZE});
    x86_emit2(stream, X86_LEA, 8, x86_register(X86_RDI), x86_symbol(variable, X86_AT_TLSGD, 0));
    stream_value(stream, 2, (ObjValue){.addend = 0x6666});
    stream_value(stream, 1, (ObjValue){.addend = REX | REX_W});
    x86_call(stream, object_symbol(stream->object, STR("__tls_get_addr")));
}
