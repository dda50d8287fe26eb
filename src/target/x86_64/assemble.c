// x86-64 as the stream and the assembler see it: its words, its prefixes and its frames.
#include "target/x86_64/parse.h"

typedef struct {
    const char *name;
    uint8_t slot;
    uint8_t byte;
} Prefix;

enum { BRANCH_TAKEN = 0x3e, BRANCH_NOT_TAKEN = 0x2e };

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
    {"data16", SLOT_DATA, PREFIX_OPERAND_SIZE},
    {"addr32", SLOT_ADDRESS, PREFIX_ADDRESS_SIZE},
    {"notrack", SLOT_SEGMENT, X86_NOTRACK},
    {"cs", SLOT_SEGMENT, PREFIX_CS},
    {"ds", SLOT_SEGMENT, PREFIX_DS},
    {"fs", SLOT_SEGMENT, PREFIX_FS},
    {"gs", SLOT_SEGMENT, PREFIX_GS},
    {"rex", SLOT_REX, REX},
    {"rex64", SLOT_REX, REX | REX_W},
    {"rexx", SLOT_REX, REX | REX_R},
    {"rexy", SLOT_REX, REX | REX_X},
    {"rexz", SLOT_REX, REX | REX_B},
    {"ht", SLOT_SEGMENT, BRANCH_TAKEN},
    {"hnt", SLOT_SEGMENT, BRANCH_NOT_TAKEN},
};

typedef enum { WORD_INSTRUCTION, WORD_PREFIX, WORD_BRACE, WORD_DIRECTIVE } WordKind;

typedef struct {
    WordKind kind;
    Str name;
    Prefix prefix;
    const Directive *directive;
    Candidates candidates[2]; // in AT&T's syntax and in Intel's
    bool is_branch;
    uint8_t displacement_size; // from a suffix ".d8" or ".d32"
    uint8_t direction;         // from a suffix ".s"
} X86Word;

// ---- Directives

static void choose_syntax(Assembler *assembler, int is_intel) {
    X86Syntax *syntax = x86_syntax(assembler);
    assembler->memo_epoch++;
    syntax->is_intel = is_intel;
    syntax->has_bare_registers = as_accept_word(assembler, "noprefix");
    if (!syntax->has_bare_registers)
        as_accept_word(assembler, "prefix");
}

// Every instruction is always there, so what turns one on has nothing to do.
static void choose_processor(Assembler *assembler, int unused) {
    (void)unused;
    Str name = as_name(assembler);
    bool only_enables =
        name.text[0] == '.'
            ? !str_starts_with(name, STR(".no")) || word_is(name, ".nop")
            : word_is(name, "default") || word_is(name, "push") || word_is(name, "pop");
    if (!only_enables)
        as_warn(assembler, "'.arch %.*s' neither limits the instructions nor changes the padding",
                STR_ARGS(name));
    if (as_accept(assembler, ',') && !as_accept_word(assembler, "nojumps"))
        as_accept_word(assembler, "jumps");
}

static void turn_check_off(Assembler *assembler, int unused) {
    (void)unused;
    if (!as_accept_word(assembler, "none"))
        as_error(assembler, "only 'none' is supported here");
}

static void state_the_default(Assembler *assembler, int unused) {
    (void)assembler;
    (void)unused;
}

static const Directive directives[] = {
    {".att_syntax", choose_syntax, false},
    {".intel_syntax", choose_syntax, true},
    {".arch", choose_processor, 0},
    {".sse_check", turn_check_off, 0},
    {".operand_check", turn_check_off, 0},
    {".code64", state_the_default, 0},
    {".allow_index_reg", state_the_default, 0},
};

// ---- Words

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

static bool find_instruction(Assembler *assembler, X86Word *word) {
    Str name = word->name;
    const char *dot = strchrnul(name.text, '.');
    word->displacement_size = strcmp(dot, ".d8") == 0 ? 1 : strcmp(dot, ".d32") == 0 ? 4 : 0;
    word->direction = strcmp(dot, ".s") == 0 ? PREFER_OTHER : 0;
    if (word->displacement_size || word->direction)
        name.length = dot - name.text;
    x86_find_candidates(assembler->arena, &x86_syntax(assembler)->mnemonics, name,
                        word->candidates);
    const Candidates *intel = &word->candidates[true];
    word->is_branch = intel->count && PATTERN_PLACE(intel->items[0].patterns[0]) == PLACE_TARGET;
    return word->candidates[false].count != 0 || intel->count != 0;
}

static const void *find_word(Assembler *assembler, Str name) {
    X86Word word = {.name = name, .prefix = rex_prefix(name)};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (name.text[0] == prefixes[i].name[0] && strcmp(name.text, prefixes[i].name) == 0)
            word.prefix = prefixes[i];
    for (size_t i = 0; i < COUNT_OF(directives) && name.text[0] == '.'; i++)
        if (strcmp(name.text, directives[i].name) == 0)
            word.directive = &directives[i];
    if (word.prefix.byte)
        word.kind = WORD_PREFIX;
    else if (name.text[0] == '{')
        word.kind = WORD_BRACE;
    else if (word.directive)
        word.kind = WORD_DIRECTIVE;
    else if (!find_instruction(assembler, &word))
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

static void read_branch_hint(Assembler *assembler, X86Options *options) {
    bool is_taken = as_accept_word(assembler, "pt");
    if (!is_taken && !as_accept_word(assembler, "pn"))
        as_error(assembler, "expected 'pt' or 'pn'");
    options->prefixes[SLOT_SEGMENT] = is_taken ? BRANCH_TAKEN : BRANCH_NOT_TAKEN;
}

static void assemble(Assembler *assembler, const void *first_word) {
    const X86Word *word = first_word;
    if (word->kind == WORD_DIRECTIVE) {
        word->directive->run(assembler, word->directive->argument);
        return;
    }
    if (UNLIKELY(assembler->describes_text))
        as_describe_instruction(assembler);
    WrittenOperand operands[X86_MAX_OPERANDS];
    WrittenInstruction written = {.operands = operands,
                                  .is_intel = x86_syntax(assembler)->is_intel};
    word = read_prefixes(assembler, word, &written);
    if (!word) {
        for (PrefixSlot slot = 0; slot < SLOT_COUNT; slot++)
            if (written.options.prefixes[slot])
                buffer_byte(&assembler->stream->section->data, written.options.prefixes[slot]);
        return;
    }
    if (UNLIKELY(word->displacement_size | word->direction)) {
        written.options.displacement_size = word->displacement_size;
        written.direction_preference = word->direction;
    }
    if (word->is_branch && as_accept(assembler, ','))
        read_branch_hint(assembler, &written.options);
    x86_read_operands(assembler, &written, word->is_branch);
    x86_match(assembler, word->name, &word->candidates[written.is_intel], &written);
}

static int read_dwarf_register(Assembler *assembler) {
    if (char_is(as_peek(assembler), CHAR_DIGIT))
        return -1;
    NamedRegister named = x86_accept_register(assembler);
    if (named.class == CLASS_NONE) {
        const char *start = assembler->at;
        named = x86_find_register(as_word(assembler));
        assembler->at = named.class == CLASS_NONE ? start : assembler->at;
    }
    return named.class == CLASS_NONE ? -1 : (int)x86_dwarf_register(named.reg);
}

static bool read_alias(Assembler *assembler, Str name) {
    Map *aliases = &x86_syntax(assembler)->aliases;
    NamedRegister named = x86_accept_register(assembler), *alias = map_get(aliases, name);
    if (!alias && named.class != CLASS_NONE)
        alias = map_entry(aliases, as_keep(assembler, name))->value =
            NEW(assembler->arena, NamedRegister);
    if (alias)
        *alias = named;
    assembler->memo_epoch += alias != NULL;
    return named.class != CLASS_NONE;
}

static void start(Assembler *assembler) {
    X86Syntax *syntax = assembler->target_state = NEW(assembler->arena, X86Syntax);
    syntax->aliases.arena = assembler->arena;
}

enum { DWARF_RSP = 7, DWARF_RETURN_ADDRESS = 16 };

const AsTarget x86_assembly = {
    .object = &x86_object,
    .frame = {.code_alignment = 1,
              .data_alignment = -8,
              .return_column = DWARF_RETURN_ADDRESS,
              .initial_count = 2,
              .initial = {{.kind = CFI_DEF_CFA, .reg = DWARF_RSP, .operand = 8},
                          {.kind = CFI_OFFSET, .reg = DWARF_RETURN_ADDRESS, .operand = -8}}},
    .modifiers = x86_modifier_names,
    .modifier_count = X86_MODIFIER_COUNT,
    .thread_offset_modifier = X86_AT_DTPOFF,
    .signs_start_arguments = true,
    .no_op_byte = OPCODE_NOP,
    .idle_options = (const char *const[]){"--64", "-mrelax-relocations=yes", NULL},
    .start = start,
    .find_word = find_word,
    .assemble = assemble,
    .read_dwarf_register = read_dwarf_register,
    .read_alias = read_alias,
    .relocation_named = x86_relocation_named,
};
