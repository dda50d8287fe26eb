// The directives that put data and padding into a section.
#include "as/assembler.h"

#include "machine/floating.h"

enum { MAX_ALIGNMENT_POWER = 30 };

static Buffer *data_of(const Assembler *assembler) {
    return &assembler->stream->section->data;
}

enum { SIGNED = 0x100 };

static void integers(Assembler *assembler, int kind) {
    FixupKind field = {.size = (uint8_t)kind, .is_signed = kind & SIGNED};
    unsigned size = field.size;
    for (bool more = !as_at_end(assembler); more; more = as_accept(assembler, ',')) {
        unsigned modifier;
        ObjValue value = as_modified_expression(assembler, &modifier);
        if (value_is_constant(value) && fits_field(value.addend, size, false)) {
            append_integer(data_of(assembler), value.addend, size);
            continue;
        }
        if (value_is_constant(value))
            as_warn(assembler, "the value %lld is cut down to %d bits", (long long)value.addend,
                    8 * (int)size);
        field.modifier = (uint8_t)modifier;
        object_field(assembler->object, assembler->stream->section, field, value,
                     assembler->stream->position);
    }
}

unsigned __int128 as_wide_constant(Assembler *assembler) {
    const char *start = assembler->at;
    bool has_no_sign = char_is(as_peek(assembler), CHAR_DIGIT);
    unsigned __int128 value = has_no_sign ? as_wide_number(assembler) : 0;
    if (value >> 63 != 0)
        return value;
    assembler->at = start;
    int64_t narrow = as_constant(assembler);
    return has_no_sign ? (uint64_t)narrow : (unsigned __int128)narrow;
}

static void wide_integers(Assembler *assembler, int size) {
    for (bool more = !as_at_end(assembler); more; more = as_accept(assembler, ',')) {
        unsigned __int128 value = as_wide_constant(assembler);
        buffer_append(data_of(assembler), &value, size);
    }
}

static void leb128s(Assembler *assembler, int is_signed) {
    do {
        bool is_negated = as_peek(assembler) == '-';
        ObjValue value = {0};
        bool is_plain = as_accept_number(assembler, &value.addend);
        assembler->has_passed_sign =
            is_plain && value.addend != 0 && (value.addend < 0) != is_negated;
        if (!is_plain)
            value = as_expression(assembler);
        if (is_signed && assembler->has_passed_sign && !(is_negated && value.addend == INT64_MIN))
            as_error(assembler, "'.sleb128' does not support numbers of 2^63 or more");
        stream_leb128(assembler->stream, value, is_signed);
    } while (as_accept(assembler, ','));
}

static FloatBits read_float(Assembler *assembler, FloatFormat format) {
    if (as_peek(assembler) == '0' && assembler->at[1] && strchr("fFdDrR", assembler->at[1]))
        assembler->at += 2;
    bool is_negative = as_accept(assembler, '-');
    as_accept(assembler, '+');
    FloatBits value;
    if (as_accept_word(assembler, "inf") || as_accept_word(assembler, "infinity")) {
        value = float_infinity(format);
    } else {
        if (!char_is(as_peek(assembler), CHAR_DIGIT) && *assembler->at != '.')
            as_error(assembler, "expected a floating-point number");
        assembler->at += float_parse(format, assembler->at, &value);
    }
    return is_negative ? float_negate(format, value) : value;
}

static void floats(Assembler *assembler, int format) {
    static const uint8_t sizes[] = {
        [FLOAT_BINARY16] = 2, [FLOAT_BINARY32] = 4, [FLOAT_BINARY64] = 8, [FLOAT_EXTENDED80] = 10};
    do {
        FloatBits value = read_float(assembler, format);
        buffer_append(data_of(assembler), &value, sizes[format]);
    } while (as_accept(assembler, ','));
}

// `width` is that of a character, or zero for bytes with no zero after them.
static void strings(Assembler *assembler, int width) {
    for (bool more = !as_at_end(assembler); more; more = as_accept(assembler, ',')) {
        do {
            Str text = as_string(assembler);
            if (width <= 1)
                buffer_str(data_of(assembler), text);
            for (size_t i = 0; width > 1 && i < text.length; i++)
                append_integer(data_of(assembler), (uint8_t)text.text[i], width);
        } while (as_peek(assembler) == '"');
        append_integer(data_of(assembler), 0, width);
    }
}

// Reads ", VALUE", unless it is left out.
static int64_t optional_constant(Assembler *assembler, int64_t otherwise) {
    if (!as_accept(assembler, ',') || as_at_end(assembler) || *assembler->at == ',')
        return otherwise;
    return as_constant(assembler);
}

static void add_gap(Assembler *assembler, StretchKind kind, ObjValue value, unsigned fill) {
    Stream *stream = assembler->stream;
    object_stretch(
        assembler->object, stream->section,
        (Stretch){.kind = kind, .value = value, .code = fill, .position = stream->position});
}

static void add_space(Assembler *assembler, ObjValue count, unsigned fill) {
    Stream *stream = assembler->stream;
    if (!value_is_constant(count) || fill == FILL_DEFAULT)
        add_gap(assembler, STRETCH_SPACE, count, fill);
    else if (count.addend < 0)
        as_reject(assembler, "the size is negative");
    else
        object_fill(assembler->object, stream->section, (int)fill, count.addend, stream->position);
}

static void space(Assembler *assembler, int unused) {
    (void)unused;
    ObjValue count = as_expression(assembler);
    add_space(assembler, count, (uint8_t)optional_constant(assembler, 0));
}

static void short_no_ops(Assembler *assembler, int unused) {
    (void)unused;
    int64_t count = as_at_end(assembler) ? 1 : as_constant(assembler);
    if (assembler->describes_text)
        as_describe_instruction(assembler);
    uint64_t size = align_up(MAX(count, 1), 1 << assembler->object->target->instruction_shift);
    add_space(assembler, (ObjValue){.addend = (int64_t)size},
              assembler->stream->target->no_op_byte);
}

// .nops SIZE[, LONGEST]
static void no_ops(Assembler *assembler, int unused) {
    (void)unused;
    ObjValue count = as_expression(assembler);
    uint32_t longest = as_accept(assembler, ',')
                           ? (uint32_t)as_constant_in(assembler, 0, 15, "the length of a no-op")
                           : 0;
    add_gap(assembler, STRETCH_SPACE, count, FILL_DEFAULT);
    LAST(&assembler->stream->section->stretches).limit = longest;
}

// Only the low four bytes of each item come from the value.
static void fill(Assembler *assembler, int unused) {
    (void)unused;
    ObjValue count = as_expression(assembler);
    int64_t size = optional_constant(assembler, 1);
    uint32_t value = (uint32_t)optional_constant(assembler, 0);
    if (size == 1) {
        add_space(assembler, count, (uint8_t)value);
        return;
    }
    if (size < 0 || size > 8 || !value_is_constant(count) ||
        (uint64_t)count.addend > SECTION_MAX_BYTES / 8)
        as_reject(assembler, "'.fill' needs a size up to 8 and a count that is known and in range");
    for (int64_t i = 0; i < count.addend; i++)
        append_integer(data_of(assembler), value, (unsigned)size);
}

void as_move_to(Assembler *assembler, ObjValue offset, unsigned fill) {
    ObjValue here = {.symbol = stream_here(assembler->stream)};
    if (!offset.symbol)
        offset.symbol = assembler->stream->section->start;
    ObjValue distance = {as_symbol_for(assembler, offset), here.symbol, 0};
    distance = object_simplify(assembler->object, distance, false);
    if (value_is_constant(distance) && distance.addend >= 0)
        add_space(assembler, distance, fill);
    else
        add_gap(assembler, STRETCH_ORIGIN, offset, fill);
}

static void origin(Assembler *assembler, int unused) {
    (void)unused;
    ObjValue offset = as_expression(assembler);
    as_move_to(assembler, offset, (uint8_t)optional_constant(assembler, 0));
}

static void align(Assembler *assembler, int is_power) {
    Stream *stream = assembler->stream;
    uint64_t alignment =
        is_power
            ? (uint64_t)1 << as_constant_in(assembler, 0, MAX_ALIGNMENT_POWER, "the power")
            : (uint64_t)as_constant_in(assembler, 0, 1 << MAX_ALIGNMENT_POWER, "the alignment");
    if (alignment != 0 && !is_power_of_two(alignment))
        as_reject(assembler, "the alignment is not a power of two");
    int64_t byte = optional_constant(assembler, INT64_MIN), limit = optional_constant(assembler, 0);
    bool is_default = byte == INT64_MIN || (byte == stream->target->no_op_byte &&
                                            stream->section->spec.flags & SHF_EXECINSTR);
    object_align(assembler->object, stream->section, alignment,
                 is_default ? FILL_DEFAULT : (uint8_t)byte, (uint32_t)limit);
}

static void include_bytes(Assembler *assembler, int unused) {
    (void)unused;
    const char *path;
    Str contents = as_read_file(assembler, &path);
    uint64_t skipped = optional_constant(assembler, 0);
    uint64_t count = optional_constant(assembler, 0) ?: (int64_t)(contents.length - skipped);
    if (skipped > contents.length || count > contents.length - skipped || count > SECTION_MAX_BYTES)
        as_reject(assembler, "'%s' has no such range of bytes", path);
    buffer_append(data_of(assembler), contents.text + skipped, count);
}

const Directive as_data_directives[] = {
    {".byte", integers, 1},
    {".short", integers, 2},
    {".word", integers, 2},
    {".value", integers, 2},
    {".hword", integers, 2},
    {".2byte", integers, 2},
    {".long", integers, 4},
    {".slong", integers, 4 | SIGNED},
    {".int", integers, 4},
    {".4byte", integers, 4},
    {".quad", integers, 8},
    {".8byte", integers, 8},
    {".dc.b", integers, 1},
    {".dc.w", integers, 2},
    {".dc.l", integers, 4},
    {".dc.a", integers, 8},
    {".octa", wide_integers, 16},
    {".uleb128", leb128s, false},
    {".sleb128", leb128s, true},
    {".hfloat", floats, FLOAT_BINARY16},
    {".float", floats, FLOAT_BINARY32},
    {".single", floats, FLOAT_BINARY32},
    {".double", floats, FLOAT_BINARY64},
    {".tfloat", floats, FLOAT_EXTENDED80},
    {".ascii", strings, 0},
    {".asciz", strings, 1},
    {".string", strings, 1},
    {".string8", strings, 1},
    {".string16", strings, 2},
    {".string32", strings, 4},
    {".string64", strings, 8},
    {".zero", space, 0},
    {".skip", space, 0},
    {".space", space, 0},
    {".fill", fill, 0},
    {".org", origin, 0},
    {".incbin", include_bytes, 0},
    {0},
};

const Directive as_padding_directives[] = {
    {".nop", short_no_ops, 0}, {".nops", no_ops, 0},      {".align", align, false},
    {".balign", align, false}, {".p2align", align, true}, {0},
};
