// Encoding call frame operations. Each function gets a frame description (FDE); what holds at its
// first instruction goes into a common entry (CIE), which all functions that agree on it share.
#include "dwarf/frame.h"

#include "dwarf/constants.h"
#include "dwarf/info.h"

enum { BOTH = CFI_TAKES_REGISTER | CFI_TAKES_OPERAND };

const CfiSyntax cfi_syntax[CFI_KIND_COUNT] = {
    [CFI_START] = {".cfi_startproc", 0},
    [CFI_END] = {".cfi_endproc", 0},
    [CFI_DEF_CFA] = {".cfi_def_cfa", BOTH},
    [CFI_DEF_CFA_REGISTER] = {".cfi_def_cfa_register", CFI_TAKES_REGISTER},
    [CFI_DEF_CFA_OFFSET] = {".cfi_def_cfa_offset", CFI_TAKES_OPERAND},
    [CFI_ADJUST_CFA_OFFSET] = {".cfi_adjust_cfa_offset", CFI_TAKES_OPERAND},
    [CFI_OFFSET] = {".cfi_offset", BOTH},
    [CFI_REL_OFFSET] = {".cfi_rel_offset", BOTH},
    [CFI_VAL_OFFSET] = {".cfi_val_offset", BOTH},
    [CFI_REGISTER] = {".cfi_register", BOTH},
    [CFI_RESTORE] = {".cfi_restore", CFI_TAKES_REGISTER},
    [CFI_UNDEFINED] = {".cfi_undefined", CFI_TAKES_REGISTER},
    [CFI_SAME_VALUE] = {".cfi_same_value", CFI_TAKES_REGISTER},
    [CFI_RETURN_COLUMN] = {".cfi_return_column", CFI_TAKES_REGISTER},
    [CFI_REMEMBER_STATE] = {".cfi_remember_state", 0},
    [CFI_RESTORE_STATE] = {".cfi_restore_state", 0},
    [CFI_SIGNAL_FRAME] = {".cfi_signal_frame", 0},
    [CFI_NEGATE_RA_STATE] = {".cfi_negate_ra_state", 0},
    [CFI_B_KEY_FRAME] = {".cfi_b_key_frame", 0},
    [CFI_ESCAPE] = {".cfi_escape", CFI_TAKES_OPERAND},
    [CFI_PERSONALITY] = {".cfi_personality", BOTH},
    [CFI_LSDA] = {".cfi_lsda", BOTH},
};

// What functions must agree on, besides their first operations, to share a common entry.
typedef struct {
    ObjSymbol personality;
    uint32_t personality_encoding;
    uint32_t lsda_encoding;
    uint32_t return_column;
    uint32_t is_signal_frame;
    uint32_t has_second_key;
} Traits;

// The common entry of a function that has no traits and adds nothing to the initial operations.
typedef struct {
    bool is_written;
    size_t offset;
    int64_t cfa_offset;
} UsualEntry;

typedef struct {
    Object *object;
    ObjSection *section;
    const FrameConvention *convention;
    bool is_eh_frame;
    Map common_entries; // from traits and first operations to one more than the entry's offset
    Buffer key;
    Traits no_traits;
    UsualEntry usual;
    int64_t cfa_offset;
    Vector(int64_t) remembered_offsets;
} FrameWriter;

static void with_register(Buffer *out, int opcode, unsigned reg) {
    buffer_byte(out, opcode);
    append_uleb128(out, reg);
}

static void encode_saved_at(Buffer *out, unsigned reg, int64_t factored) {
    if (factored < 0) {
        with_register(out, DW_CFA_offset_extended_sf, reg);
        append_sleb128(out, factored);
        return;
    }
    if (reg < SMALL_OPERAND_LIMIT)
        buffer_byte(out, DW_CFA_offset | (int)reg);
    else
        with_register(out, DW_CFA_offset_extended, reg);
    append_uleb128(out, factored);
}

static void encode_value_at(Buffer *out, unsigned reg, int64_t factored) {
    with_register(out, factored < 0 ? DW_CFA_val_offset_sf : DW_CFA_val_offset, reg);
    if (factored < 0)
        append_sleb128(out, factored);
    else
        append_uleb128(out, factored);
}

// An offset has a signed, factored form for when it is negative.
static void encode_cfa_offset(FrameWriter *writer, Buffer *out, int64_t offset) {
    writer->cfa_offset = offset;
    if (offset < 0)
        append_sleb128(out, offset / writer->convention->data_alignment);
    else
        append_uleb128(out, offset);
}

// Those that hold no offset. A trait has no encoding here, since it goes in the common entry.
static void encode_other_operation(FrameWriter *writer, Buffer *out,
                                   const CfiOperation *operation) {
    unsigned reg = operation->reg;
    switch ((CfiKind)operation->kind) {
    case CFI_REGISTER:
        with_register(out, DW_CFA_register, reg);
        append_uleb128(out, operation->operand);
        break;
    case CFI_RESTORE:
        if (reg < SMALL_OPERAND_LIMIT)
            buffer_byte(out, DW_CFA_restore | (int)reg);
        else
            with_register(out, DW_CFA_restore_extended, reg);
        break;
    case CFI_UNDEFINED:
        with_register(out, DW_CFA_undefined, reg);
        break;
    case CFI_SAME_VALUE:
        with_register(out, DW_CFA_same_value, reg);
        break;
    case CFI_REMEMBER_STATE:
        PUSH(writer->object->arena, &writer->remembered_offsets, writer->cfa_offset);
        buffer_byte(out, DW_CFA_remember_state);
        break;
    case CFI_RESTORE_STATE:
        if (writer->remembered_offsets.count != 0)
            writer->cfa_offset =
                writer->remembered_offsets.items[--writer->remembered_offsets.count];
        buffer_byte(out, DW_CFA_restore_state);
        break;
    case CFI_NEGATE_RA_STATE:
        buffer_byte(out, DW_CFA_negate_ra_state);
        break;
    case CFI_ESCAPE:
        buffer_byte(out, (int)operation->operand);
        break;
    default:
        break;
    }
}

static void encode_operation(FrameWriter *writer, Buffer *out, const CfiOperation *operation) {
    unsigned reg = operation->reg;
    int64_t operand = operation->operand, factor = writer->convention->data_alignment;
    switch ((CfiKind)operation->kind) {
    case CFI_DEF_CFA:
        with_register(out, operand < 0 ? DW_CFA_def_cfa_sf : DW_CFA_def_cfa, reg);
        encode_cfa_offset(writer, out, operand);
        break;
    case CFI_ADJUST_CFA_OFFSET:
    case CFI_DEF_CFA_OFFSET:
        if (operation->kind == CFI_ADJUST_CFA_OFFSET)
            operand = wrapping_sum(operand, writer->cfa_offset);
        buffer_byte(out, operand < 0 ? DW_CFA_def_cfa_offset_sf : DW_CFA_def_cfa_offset);
        encode_cfa_offset(writer, out, operand);
        break;
    case CFI_DEF_CFA_REGISTER:
        with_register(out, DW_CFA_def_cfa_register, reg);
        break;
    case CFI_OFFSET:
        encode_saved_at(out, reg, operand / factor);
        break;
    case CFI_REL_OFFSET:
        encode_saved_at(out, reg,
                        (int64_t)((uint64_t)operand - (uint64_t)writer->cfa_offset) / factor);
        break;
    case CFI_VAL_OFFSET:
        encode_value_at(out, reg, operand / factor);
        break;
    default:
        encode_other_operation(writer, out, operation);
    }
}

static bool is_trait(const CfiOperation *operation) {
    return 1U << operation->kind & (1U << CFI_RETURN_COLUMN | 1U << CFI_SIGNAL_FRAME |
                                    1U << CFI_B_KEY_FRAME | 1U << CFI_PERSONALITY | 1U << CFI_LSDA);
}

static void encode_advance(Buffer *out, uint64_t distance) {
    if (distance < SMALL_OPERAND_LIMIT) {
        buffer_byte(out, DW_CFA_advance_loc | (int)distance);
        return;
    }
    unsigned size = distance <= UINT8_MAX ? 1 : distance <= UINT16_MAX ? 2 : 4;
    buffer_byte(out, size == 1   ? DW_CFA_advance_loc1
                     : size == 2 ? DW_CFA_advance_loc2
                                 : DW_CFA_advance_loc4);
    append_integer(out, distance, size);
}

unsigned eh_pointer_size(unsigned encoding) {
    unsigned base = encoding & EH_POINTER_BASE_MASK;
    bool is_supported = base == EH_POINTER_ABSOLUTE || base == EH_POINTER_RELATIVE;
    return encoding < EH_POINTER_OMITTED && is_supported ? eh_field_size(encoding) : 0;
}

static void write_pointer(FrameWriter *writer, unsigned encoding, ObjSymbol symbol) {
    FixupKind kind = {.size = eh_pointer_size(encoding),
                      .is_relative = (encoding & EH_POINTER_RELATIVE) != 0};
    if (kind.size != 0)
        object_field(writer->object, writer->section, kind, (ObjValue){.symbol = symbol},
                     NO_POSITION);
}

// Pads the entry that starts at `start`, and fills in its length.
static void end_entry(Buffer *out, size_t start, size_t alignment) {
    while (out->length % alignment != 0)
        buffer_byte(out, DW_CFA_nop);
    dwarf_patch_length(out, start);
}

static void write_common_entry(FrameWriter *writer, const Traits *traits, Str operations) {
    Buffer *out = &writer->section->data;
    size_t start = out->length;
    bool has_personality = traits->personality_encoding != EH_POINTER_OMITTED;
    bool has_lsda = traits->lsda_encoding != EH_POINTER_OMITTED;
    append_integer(out, 0, 4);
    append_integer(out, writer->is_eh_frame ? 0 : UINT32_MAX, 4);
    buffer_byte(out, 1); // the version
    if (writer->is_eh_frame)
        buffer_format(out, "z%s%sR", has_personality ? "P" : "", has_lsda ? "L" : "");
    buffer_text(out, traits->has_second_key ? "B" : "");
    buffer_text(out, traits->is_signal_frame ? "S" : "");
    buffer_byte(out, '\0');
    append_uleb128(out, writer->convention->code_alignment);
    append_sleb128(out, writer->convention->data_alignment);
    buffer_byte(out, (int)traits->return_column);
    if (writer->is_eh_frame) {
        append_uleb128(out, 1 + has_lsda + has_personality +
                                eh_pointer_size(traits->personality_encoding));
        if (has_personality)
            buffer_byte(out, (int)traits->personality_encoding);
        write_pointer(writer, traits->personality_encoding, traits->personality);
        if (has_lsda)
            buffer_byte(out, (int)traits->lsda_encoding);
        buffer_byte(out, EH_POINTER_RELATIVE | EH_POINTER_SIGNED_4);
    }
    buffer_str(out, operations);
    end_entry(out, start, writer->is_eh_frame ? 4 : 8);
}

static uint64_t offset_of(const FrameWriter *writer, const CfiOperation *operation) {
    return object_record(writer->object, operation->label)->value;
}

// Returns the offset of the common entry for the function that `start` opens, and sets `*rest` to
// the first operation that the entry does not cover.
static size_t common_entry(FrameWriter *writer, const Traits *traits, const CfiOperation *start,
                           const CfiOperation **rest) {
    bool is_usual = !start->operand && memcmp(traits, &writer->no_traits, sizeof *traits) == 0 &&
                    offset_of(writer, start + 1) != offset_of(writer, start);
    writer->remembered_offsets.count = 0;
    if (is_usual && writer->usual.is_written) {
        *rest = start + 1;
        writer->cfa_offset = writer->usual.cfa_offset;
        return writer->usual.offset;
    }
    Buffer *key = &writer->key;
    key->length = 0;
    buffer_append(key, traits, sizeof *traits);
    writer->cfa_offset = 0;
    for (unsigned i = 0; !start->operand && i < writer->convention->initial_count; i++)
        encode_operation(writer, key, &writer->convention->initial[i]);
    const CfiOperation *next = start + 1;
    // As in GNU as, any earlier entry that covers the first few operations will do.
    for (; next->kind != CFI_END && next->kind != CFI_REMEMBER_STATE && next->kind != CFI_ESCAPE &&
           offset_of(writer, next) == offset_of(writer, start) &&
           !map_get(&writer->common_entries, buffer_contents(key));
         next++)
        encode_operation(writer, key, next);
    *rest = next;

    MapEntry *entry = map_entry(&writer->common_entries, buffer_contents(key));
    if (!entry->value) {
        entry->key = arena_copy(writer->object->arena, key->bytes, key->length);
        entry->value = (void *)(writer->section->data.length + 1);
        write_common_entry(writer, traits,
                           (Str){key->bytes + sizeof *traits, key->length - sizeof *traits});
    }
    size_t offset = (uintptr_t)entry->value - 1;
    if (is_usual)
        writer->usual = (UsualEntry){true, offset, writer->cfa_offset};
    return offset;
}

// Returns the function's CFI_END.
static const CfiOperation *read_traits(const FrameWriter *writer, const CfiOperation *operation,
                                       Traits *traits, ObjSymbol *lsda) {
    *traits = writer->no_traits;
    for (; operation->kind != CFI_END; operation++) {
        if (LIKELY(!is_trait(operation)))
            continue;
        if (operation->kind == CFI_RETURN_COLUMN)
            traits->return_column = operation->reg;
        if (operation->kind == CFI_SIGNAL_FRAME)
            traits->is_signal_frame = true;
        if (operation->kind == CFI_B_KEY_FRAME)
            traits->has_second_key = writer->is_eh_frame;
        if (operation->kind == CFI_PERSONALITY && writer->is_eh_frame) {
            traits->personality_encoding = operation->reg;
            traits->personality = (ObjSymbol)operation->operand;
        }
        if (operation->kind == CFI_LSDA && writer->is_eh_frame) {
            traits->lsda_encoding = operation->reg;
            *lsda = (ObjSymbol)operation->operand;
        }
    }
    return operation;
}

// Returns the operation after the function's last.
static const CfiOperation *write_function(FrameWriter *writer, const CfiOperation *start,
                                          const CfiOperation *limit) {
    Traits traits;
    ObjSymbol lsda = 0;
    const CfiOperation *end = read_traits(writer, start, &traits, &lsda), *operation;
    size_t common = common_entry(writer, &traits, start, &operation);

    Buffer *out = &writer->section->data;
    size_t entry = out->length;
    uint64_t offset = offset_of(writer, start);
    append_integer(out, 0, 4);
    if (writer->is_eh_frame) {
        append_integer(out, out->length - common, 4);
        write_pointer(writer, EH_POINTER_RELATIVE | EH_POINTER_SIGNED_4, start->label);
        append_integer(out, offset_of(writer, end) - offset, 4);
        append_uleb128(out, eh_pointer_size(traits.lsda_encoding));
        write_pointer(writer, traits.lsda_encoding, lsda);
    } else {
        object_field(writer->object, writer->section, (FixupKind){.size = DWARF_OFFSET_SIZE},
                     (ObjValue){writer->section->start, 0, (int64_t)common}, NO_POSITION);
        write_pointer(writer, EH_POINTER_ABSOLUTE, start->label);
        append_integer(out, offset_of(writer, end) - offset, 8);
    }
    for (; operation < end; operation++) {
        uint64_t distance = offset_of(writer, operation) - offset;
        if (distance != 0 && !is_trait(operation)) {
            encode_advance(out, distance >> __builtin_ctz(writer->convention->code_alignment));
            offset += distance;
        }
        encode_operation(writer, out, operation);
    }
    end_entry(out, entry, writer->is_eh_frame && end + 1 < limit ? 4 : 8);
    return end + 1;
}

// A close guess, which spares the section the copies that growing would leave behind.
static void make_room(FrameWriter *writer, const CfiList *operations) {
    enum { HEADER_BYTES = 20, OPERATION_BYTES = 3 };
    size_t functions = 0;
    for (uint32_t i = 0; i < operations->count; i++)
        functions += operations->items[i].kind == CFI_START;
    RESERVE(writer->object->arena, &writer->section->fixups, functions);
    buffer_reserve(&writer->section->data,
                   functions * HEADER_BYTES + (size_t)operations->count * OPERATION_BYTES);
}

void dwarf_write_frames(Object *object, const FrameConvention *convention,
                        const CfiList *operations, bool is_eh_frame) {
    if (operations->count == 0)
        return;
    SectionSpec spec = {.name = is_eh_frame ? STR(".eh_frame") : STR(".debug_frame"),
                        .type = SHT_PROGBITS,
                        .flags = is_eh_frame ? SHF_ALLOC : 0};
    FrameWriter writer = {.object = object,
                          .section = object_section(object, &spec),
                          .convention = convention,
                          .is_eh_frame = is_eh_frame,
                          .common_entries = {.arena = object->arena},
                          .key = {.arena = object->arena},
                          .no_traits = {.personality_encoding = EH_POINTER_OMITTED,
                                        .lsda_encoding = EH_POINTER_OMITTED,
                                        .return_column = convention->return_column}};
    writer.section->alignment = MAX(writer.section->alignment, 8);
    make_room(&writer, operations);
    const CfiOperation *limit = operations->items + operations->count;
    for (const CfiOperation *next = operations->items; next < limit;)
        next = write_function(&writer, next, limit);
}
