// x86-64 as the stream and the assembler see it: its words, its prefixes and its frames.
#include "target/x86_64/match.h"

typedef struct {
    const char *name;
    uint8_t slot;
    uint8_t byte;
} Prefix;

static const Prefix prefixes[] = {
    {"lock", SLOT_LOCK, X86_LOCK},
    {"rep", SLOT_REPEAT, X86_REP},
    {"repe", SLOT_REPEAT, X86_REP},
    {"repz", SLOT_REPEAT, X86_REP},
    {"repne", SLOT_REPEAT, X86_REPNE},
    {"repnz", SLOT_REPEAT, X86_REPNE},
    {"bnd", SLOT_REPEAT, X86_REPNE},
    {"xacquire", SLOT_REPEAT, X86_REPNE},
    {"xrelease", SLOT_REPEAT, X86_REP},
    {"data16", SLOT_DATA, 0x66},
    {"addr32", SLOT_ADDRESS, 0x67},
    {"notrack", SLOT_SEGMENT, 0x3e},
    {"cs", SLOT_SEGMENT, 0x2e},
    {"ds", SLOT_SEGMENT, 0x3e},
    {"fs", SLOT_SEGMENT, 0x64},
    {"gs", SLOT_SEGMENT, 0x65},
    {"rex", SLOT_REX, REX},
    {"rex64", SLOT_REX, REX | REX_W},
};

typedef enum { WORD_INSTRUCTION, WORD_PREFIX, WORD_BRACE, WORD_DIRECTIVE } WordKind;

typedef struct {
    WordKind kind;
    Str name;
    Prefix prefix;
    Candidates candidates;
} X86Word;

// "rex." and some of the letters w, r, x and b, in that order.
static Prefix rex_prefix(Str name) {
    if (!str_starts_with(name, STR("rex.")))
        return (Prefix){0};
    const char *at = name.text + 4;
    unsigned byte = REX;
    for (unsigned i = 0; i < 4; i++)
        if (*at == "wrxb"[i]) {
            byte |= REX_W >> i;
            at++;
        }
    return (Prefix){.slot = SLOT_REX, .byte = *at ? 0 : byte};
}

static const void *find_word(Assembler *assembler, Str name) {
    X86Word word = {.name = name, .prefix = rex_prefix(name)};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (strcmp(name.text, prefixes[i].name) == 0)
            word.prefix = prefixes[i];
    if (word.prefix.byte)
        word.kind = WORD_PREFIX;
    else if (name.text[0] == '{')
        word.kind = WORD_BRACE;
    else if (word_is(name, ".code64") || word_is(name, ".allow_index_reg") ||
             word_is(name, ".att_syntax"))
        word.kind = WORD_DIRECTIVE;
    else
        word.candidates = x86_find_candidates(assembler->arena, name);
    if (word.kind == WORD_INSTRUCTION && word.candidates.count == 0)
        return NULL;
    return arena_copy(assembler->arena, &word, sizeof word);
}

// Reads what follows the '{' of a word that asks for one encoding among several.
static void read_preference(Assembler *assembler, WrittenInstruction *written) {
    Str word = as_word(assembler);
    if (word_is(word, "vex") || word_is(word, "vex2") || word_is(word, "vex3")) {
        written->form_preference = PREFER_VEX;
        written->options.wants_long_vex = word_is(word, "vex3");
    } else if (word_is(word, "evex")) {
        written->form_preference = PREFER_EVEX;
    } else if (word_is(word, "disp8") || word_is(word, "disp32")) {
        written->options.displacement_size = word_is(word, "disp8") ? 1 : 4;
    } else if (word_is(word, "load") || word_is(word, "store")) {
        written->direction_preference = word_is(word, "load") ? PREFER_LOAD : PREFER_STORE;
    } else if (word_is(word, "rex")) {
        written->options.prefixes[SLOT_REX] |= REX;
    } else if (!word_is(word, "nooptimize")) {
        as_error(assembler, "unknown prefix '{%.*s}'", STR_ARGS(word));
    }
    as_expect(assembler, '}');
}

// Returns the instruction after the prefixes, or NULL if they stand alone.
static const X86Word *read_prefixes(Assembler *assembler, const X86Word *word,
                                    WrittenInstruction *written) {
    uint8_t *given = written->options.prefixes;
    while (word->kind != WORD_INSTRUCTION) {
        if (word->kind == WORD_BRACE)
            read_preference(assembler, written);
        else if (given[word->prefix.slot] && word->prefix.slot != SLOT_REX)
            as_reject(assembler, "the instruction has two prefixes of one kind");
        else
            given[word->prefix.slot] |= word->prefix.byte;
        if (as_at_end(assembler))
            return NULL;
        Str name = as_accept(assembler, '{') ? STR("{") : as_word(assembler);
        word = name.length ? as_find_word(assembler, name)->target_word : NULL;
        if (!word || word->kind == WORD_DIRECTIVE)
            as_reject(assembler, "unknown or unsupported instruction '%.*s'", STR_ARGS(name));
    }
    return word;
}

static void assemble(Assembler *assembler, const void *first_word) {
    const X86Word *word = first_word;
    if (word->kind == WORD_DIRECTIVE) {
        as_accept_word(assembler, "prefix");
        return;
    }
    WrittenOperand operands[X86_MAX_OPERANDS];
    WrittenInstruction written = {.operands = operands};
    word = read_prefixes(assembler, word, &written);
    if (!word) {
        for (PrefixSlot slot = 0; slot < SLOT_COUNT; slot++)
            if (written.options.prefixes[slot])
                buffer_byte(&assembler->stream->section->data, written.options.prefixes[slot]);
        return;
    }
    x86_read_operands(assembler, &written);
    x86_match(assembler, word->name, &word->candidates, &written);
}

static int read_dwarf_register(Assembler *assembler) {
    const char *start = assembler->at;
    bool has_mark = as_accept(assembler, '%');
    NamedRegister named =
        has_mark ? x86_read_register(assembler) : x86_find_register(as_word(assembler));
    if (named.class != CLASS_NONE)
        return (int)x86_dwarf_register(named.reg);
    assembler->at = start;
    return -1;
}

enum { DWARF_RSP = 7, DWARF_RETURN_ADDRESS = 16 };

const AsTarget x86_64_assembly = {
    .object = &x86_64_object,
    .frame = {.code_alignment = 1,
              .data_alignment = -8,
              .return_column = DWARF_RETURN_ADDRESS,
              .initial_count = 2,
              .initial = {{.kind = CFI_DEF_CFA, .reg = DWARF_RSP, .operand = 8},
                          {.kind = CFI_OFFSET, .reg = DWARF_RETURN_ADDRESS, .operand = -8}}},
    .modifiers = x86_modifier_names,
    .modifier_count = X86_MODIFIER_COUNT,
    .no_op_byte = 0x90,
    .find_word = find_word,
    .assemble = assemble,
    .read_dwarf_register = read_dwarf_register,
    .relocation_named = x86_relocation_named,
};
