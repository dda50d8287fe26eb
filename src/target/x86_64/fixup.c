// The processor's part in finishing an object: branches, no-ops and the choice of relocations.
#include "link/target.h"
#include "target/x86_64/encode.h"

enum { SHORT_BRANCH_SIZE = 2, LONG_JUMP_SIZE = 5 };

// A branch's code is the opcode of its short form.
static unsigned long_branch_size(unsigned code) {
    return code == OPCODE_SHORT_JUMP ? LONG_JUMP_SIZE : LONG_JUMP_SIZE + 1;
}

unsigned x86_write_long_branch_opcode(uint8_t *place, unsigned code) {
    if (code == OPCODE_SHORT_JUMP) {
        place[0] = OPCODE_LONG_JUMP;
        return 1;
    }
    place[0] = 0x0f;
    place[1] = (uint8_t)(code + 0x10);
    return 2;
}

static void write_branch(uint8_t *place, const Stretch *branch, int64_t distance, Fixup *fixup) {
    if (!branch->is_long) {
        place[0] = (uint8_t)branch->code;
        place[1] = (uint8_t)distance;
        return;
    }
    x86_write_long_branch_opcode(place, branch->code);
    write_little_endian(place + branch->size - 4, distance, 4);
    if (fixup) {
        bool may_use_plt = branch->uses_plt || (fixup->value.addend == 0 && fixup->value.symbol);
        fixup->kind = (FixupKind){4, may_use_plt ? FIXUP_BRANCH : X86_PLAIN, true, true};
        fixup->offset += branch->size - 4;
        fixup->value.addend = wrapping_sum(fixup->value.addend, -4);
    }
}

// ---- Padding

enum { LONGEST_NO_OP = 11, MOST_NO_OPS = 7 };

// By length, from the processor makers' optimisation guides.
static const char no_ops[LONGEST_NO_OP + 1][LONGEST_NO_OP + 1] = {
    "",
    "\x90",
    "\x66\x90",
    "\x0f\x1f\x00",
    "\x0f\x1f\x40\x00",
    "\x0f\x1f\x44\x00\x00",
    "\x66\x0f\x1f\x44\x00\x00",
    "\x0f\x1f\x80\x00\x00\x00\x00",
    "\x0f\x1f\x84\x00\x00\x00\x00\x00",
    "\x66\x0f\x1f\x84\x00\x00\x00\x00\x00",
    "\x66\x2e\x0f\x1f\x84\x00\x00\x00\x00\x00",
    "\x66\x66\x2e\x0f\x1f\x84\x00\x00\x00\x00\x00",
};

// Padding too long to run through starts with a jump over itself.
static void write_no_ops(uint8_t *place, size_t size, unsigned longest) {
    if (size / LONGEST_NO_OP > MOST_NO_OPS) {
        Stretch jump = {.code = OPCODE_SHORT_JUMP, .is_long = size - SHORT_BRANCH_SIZE > INT8_MAX};
        jump.size = jump.is_long ? LONG_JUMP_SIZE : SHORT_BRANCH_SIZE;
        size -= jump.size;
        write_branch(place, &jump, (int64_t)size, NULL);
        place += jump.size;
    }
    for (size_t length; size != 0; size -= length, place += length) {
        length = MIN(size, longest != 0 && longest < LONGEST_NO_OP ? longest : LONGEST_NO_OP);
        memcpy(place, no_ops[length], length);
    }
}

// ---- Relocations

const char *const x86_modifier_names[X86_MODIFIER_COUNT] = {
    [X86_PLAIN] = "",           [X86_AT_PLT] = "PLT",           [X86_AT_GOTPCREL] = "GOTPCREL",
    [X86_AT_TPOFF] = "tpoff",   [X86_AT_GOTTPOFF] = "gottpoff", [X86_AT_TLSGD] = "tlsgd",
    [X86_AT_TLSLD] = "tlsld",   [X86_AT_DTPOFF] = "dtpoff",     [X86_AT_GOT] = "GOT",
    [X86_AT_GOTOFF] = "GOTOFF", [X86_AT_GOTPLT] = "GOTPLT",     [X86_AT_PLTOFF] = "PLTOFF",
    [X86_AT_SIZE] = "SIZE",     [X86_AT_TLSDESC] = "tlsdesc",   [X86_AT_TLSCALL] = "tlscall",
};

static const struct {
    uint8_t for_4_bytes;
    uint8_t for_8_bytes;
    bool is_relative;
    bool is_thread_local;
} modified_types[FIXUP_MODIFIER_COUNT] = {
    [X86_AT_PLT] = {R_X86_64_PLT32, .is_relative = true},
    [X86_AT_GOTPCREL] = {R_X86_64_GOTPCREL, R_X86_64_GOTPCREL64, .is_relative = true},
    [X86_AT_TPOFF] = {R_X86_64_TPOFF32, R_X86_64_TPOFF64, .is_thread_local = true},
    [X86_AT_GOTTPOFF] = {R_X86_64_GOTTPOFF, .is_relative = true, .is_thread_local = true},
    [X86_AT_TLSGD] = {R_X86_64_TLSGD, .is_relative = true, .is_thread_local = true},
    [X86_AT_TLSLD] = {R_X86_64_TLSLD, .is_relative = true, .is_thread_local = true},
    [X86_AT_DTPOFF] = {R_X86_64_DTPOFF32, R_X86_64_DTPOFF64, .is_thread_local = true},
    [X86_AT_GOT] = {R_X86_64_GOT32, .for_8_bytes = R_X86_64_GOT64},
    [X86_AT_GOTOFF] = {.for_8_bytes = R_X86_64_GOTOFF64},
    [X86_AT_GOTPLT] = {.for_8_bytes = R_X86_64_GOTPLT64},
    [X86_AT_PLTOFF] = {.for_8_bytes = R_X86_64_PLTOFF64},
    [X86_AT_SIZE] = {R_X86_64_SIZE32, .for_8_bytes = R_X86_64_SIZE64},
    [X86_AT_TLSDESC] = {R_X86_64_GOTPC32_TLSDESC, .is_relative = true, .is_thread_local = true},
    [X86_AT_TLSCALL] = {.is_thread_local = true},
    [FIXUP_BRANCH] = {R_X86_64_PLT32, .is_relative = true},
    [FIXUP_GOT_LOAD] = {R_X86_64_GOTPCRELX, .is_relative = true},
    [FIXUP_GOT_LOAD_REX] = {R_X86_64_REX_GOTPCRELX, .is_relative = true},
};

static bool prepare_fixup(Object *object, Fixup *fixup, uint8_t *place) {
    const SymbolRecord *record = object_record(object, fixup->value.symbol);
    const SymbolDetails *details = record->details;
    uint8_t *modifier = &fixup->kind.modifier;
    if (*modifier == FIXUP_ADDRESS) {
        assert(place[-2] == OPCODE_LEA);
        *modifier = object_binds_locally(details) ? X86_PLAIN : FIXUP_GOT_LOAD_REX;
        place[-2] = *modifier ? OPCODE_MOV : OPCODE_LEA;
    }
    if (*modifier == X86_AT_SIZE && details && record_is_placed(record) &&
        details->binding == STB_LOCAL) {
        fixup->value =
            (ObjValue){.addend = wrapping_sum(fixup->value.addend, details->size.addend)};
        *modifier = X86_PLAIN;
    }
    if (modified_types[*modifier].is_thread_local && fixup->value.symbol)
        object_details(object, fixup->value.symbol)->type = STT_TLS;
    bool is_branch =
        *modifier == FIXUP_BRANCH || (*modifier == X86_AT_PLT && fixup->kind.is_relative);
    return *modifier != X86_PLAIN && !is_branch;
}

static uint32_t relocation_type(Object *object, Fixup *fixup) {
    static const uint8_t absolute[9] = {
        [1] = R_X86_64_8, [2] = R_X86_64_16, [4] = R_X86_64_32, [8] = R_X86_64_64};
    static const uint8_t relative[9] = {
        [1] = R_X86_64_PC8, [2] = R_X86_64_PC16, [4] = R_X86_64_PC32, [8] = R_X86_64_PC64};
    const SymbolDetails *details = object_record(object, fixup->value.symbol)->details;
    FixupKind kind = fixup->kind;
    bool is_branch = kind.modifier == FIXUP_BRANCH || kind.modifier == X86_AT_PLT;
    if (is_branch && (!details || details->type == STT_SECTION))
        kind.modifier = X86_PLAIN;
    if (kind.modifier == X86_AT_TLSCALL)
        return kind.size == 0 ? R_X86_64_TLSDESC_CALL : 0;
    if (kind.modifier != X86_PLAIN) {
        if (kind.is_relative && !modified_types[kind.modifier].is_relative)
            return 0;
        return kind.size == 4   ? modified_types[kind.modifier].for_4_bytes
               : kind.size == 8 ? modified_types[kind.modifier].for_8_bytes
                                : 0;
    }
    if (kind.size >= 4 && x86_is_got(details))
        return kind.size == 4 ? R_X86_64_GOTPC32 : R_X86_64_GOTPC64;
    if (kind.is_relative)
        return relative[kind.size];
    return kind.size == 4 && kind.is_signed ? R_X86_64_32S : absolute[kind.size];
}

uint32_t x86_relocation_named(Str name) {
    return relocation_named(link_target_for(EM_X86_64), name);
}

const ObjTarget x86_object = {
    .elf_machine = EM_X86_64,
    .unwind_section_type = SHT_X86_64_UNWIND,
    .large_section_flag = SHF_X86_64_LARGE,
    .short_branch_reach = 128,
    .short_branch_size = SHORT_BRANCH_SIZE,
    .long_branch_size = long_branch_size,
    .write_branch = write_branch,
    .write_no_ops = write_no_ops,
    .prepare_fixup = prepare_fixup,
    .relocation_type = relocation_type,
};
