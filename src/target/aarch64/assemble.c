// AArch64 for the assembler: its statements, its directives, and the AsTarget that offers them.
#include "target/aarch64/fixup.h"
#include "target/aarch64/match.h"

// What the first word of a statement means: a directive, or else an instruction.
typedef struct {
    const Directive *directive;
    A64Forms forms;
} Meaning;

static void begin_instruction(Assembler *assembler) {
    as_align_after_data(assembler);
    if (assembler->describes_text)
        as_describe_instruction(assembler);
}

// ---- Directives

static void raw_instructions(Assembler *assembler, int unused) {
    (void)unused;
    begin_instruction(assembler);
    do
        object_field(assembler->object, assembler->stream->section, (FixupKind){.size = 4},
                     as_expression(assembler), assembler->stream->position);
    while (as_accept(assembler, ','));
}

// Every instruction is always on offer, so the choice of a processor changes nothing.
static void choose_processor(Assembler *assembler, int unused) {
    (void)unused;
    if (as_rest(assembler).length == 0)
        as_error(assembler, "expected a name");
}

static void mark_descriptor_use(Assembler *assembler, int relocation) {
    ObjValue variable = as_expression(assembler);
    if (variable.symbol)
        object_details(assembler->object, variable.symbol)->type = STT_TLS;
    a64_mark_for_linker(assembler->stream, relocation, variable);
}

static void variant_convention(Assembler *assembler, int unused) {
    (void)unused;
    object_details(assembler->object, as_symbol(assembler))->processor_flags |=
        STO_AARCH64_VARIANT_PCS;
}

static void negate_return_address_state(Assembler *assembler, int unused) {
    (void)unused;
    as_cfi_byte(assembler, A64_CFA_NEGATE_RA_STATE);
}

static void forget_alias(Assembler *assembler, int unused) {
    (void)unused;
    A64Syntax *syntax = assembler->target_state;
    Str name = as_lowered(assembler, as_name(assembler));
    if (!map_get(&syntax->aliases, name))
        as_reject(assembler, "no '.req' has the name '%.*s'", STR_ARGS(name));
    map_entry(&syntax->aliases, name)->value = NULL;
    assembler->memo_epoch++;
}

static void define_alias(Assembler *assembler, Str name) {
    A64Syntax *syntax = assembler->target_state;
    A64Operand *named = NEW(assembler->arena, A64Operand);
    if (!a64_read_register(assembler, named) || named->lanes) {
        a64_refuse_scalable(assembler);
        as_error(assembler, "expected the bare name of a register");
    }
    name = as_lowered(assembler, name);
    const A64Operand *old = map_get(&syntax->aliases, name);
    if (a64_register_named(name) != A64_NO_REGISTER ||
        (old &&
         (old->class != named->class || old->reg != named->reg || old->scale != named->scale)))
        as_warn(assembler, "'%.*s' keeps the meaning that it has already", STR_ARGS(name));
    else
        map_entry(&syntax->aliases, as_keep(assembler, name))->value = named;
    assembler->memo_epoch++;
}

static void place_pool(Assembler *assembler, int unused) {
    (void)unused;
    a64_place_pool(assembler);
}

static const Directive directives[] = {
    {".inst", raw_instructions, 0},
    {".ltorg", place_pool, 0},
    {".pool", place_pool, 0},
    {".arch", choose_processor, 0},
    {".arch_extension", choose_processor, 0},
    {".cpu", choose_processor, 0},
    {".tlsdesccall", mark_descriptor_use, R_AARCH64_TLSDESC_CALL},
    {".tlsdescadd", mark_descriptor_use, R_AARCH64_TLSDESC_ADD},
    {".tlsdescldr", mark_descriptor_use, R_AARCH64_TLSDESC_LDR},
    {".variant_pcs", variant_convention, 0},
    {".cfi_negate_ra_state", negate_return_address_state, 0},
    {".cfi_window_save", negate_return_address_state, 0},
    {".unreq", forget_alias, 0},
};

static const Synonym synonyms[] = {{".word", ".4byte"},    {".xword", ".8byte"},
                                   {".dword", ".8byte"},   {".float16", ".hfloat"},
                                   {".align", ".p2align"}, {0}};

// ---- Statements

static const void *find_word(Assembler *assembler, Str word) {
    Meaning meaning = {0};
    for (size_t i = 0; i < COUNT_OF(directives) && word.text[0] == '.'; i++)
        if (str_equal(word, str_from(directives[i].name)))
            meaning.directive = &directives[i];
    if (!meaning.directive)
        meaning.forms = a64_forms_of(assembler->arena, word);
    if (!meaning.directive && meaning.forms.forms.count == 0)
        return NULL;
    return arena_copy(assembler->arena, &meaning, sizeof meaning);
}

static NO_INLINE void postpone(Assembler *assembler, const A64Forms *forms,
                               const A64Operand *operands) {
    A64Syntax *syntax = assembler->target_state;
    A64Postponed later = {.forms = forms,
                          .place = stream_here(assembler->stream),
                          .position = assembler->stream->position};
    for (unsigned i = 0; i < A64_MAX_OPERANDS; i++) {
        later.operands[i] = operands[i];
        if (operands[i].class == A64_IS_NAME)
            later.operands[i].name = as_keep(assembler, operands[i].name);
    }
    PUSH(assembler->arena, &syntax->postponed, later);
    a64_emit(assembler->stream, 0);
}

static void complete(Assembler *assembler, void *postponed) {
    A64Postponed *later = postponed;
    Object *object = assembler->object;
    for (unsigned i = 0; i < A64_MAX_OPERANDS; i++) {
        A64Operand *operand = &later->operands[i];
        operand->value = object_simplify(object, operand->value, false);
        if (a64_needs_fixup(operand) || !value_is_constant(operand->value))
            as_reject(assembler, "operand %u of '%s' is neither a register nor a constant", i + 1,
                      later->forms->forms.items[0].row->mnemonic);
    }
    uint32_t word = a64_match(assembler, later->forms, later->operands);
    const SymbolRecord *place = object_record(object, later->place);
    memcpy(object->sections.items[place->section]->data.bytes + place->value, &word, sizeof word);
}

// Returns the first operand that names a symbol or has a modifier, or NULL.
static const A64Operand *find_symbolic(const A64Operand *operands) {
    for (unsigned i = 0; i < A64_MAX_OPERANDS && operands[i].class != A64_IS_ABSENT; i++)
        if (a64_needs_fixup(&operands[i]) || !value_is_constant(operands[i].value))
            return &operands[i];
    return NULL;
}

static void assemble(Assembler *assembler, const void *word) {
    const Meaning *meaning = word;
    if (UNLIKELY(meaning->directive)) {
        assembler->is_repeatable = false;
        meaning->directive->run(assembler, meaning->directive->argument);
        return;
    }
    begin_instruction(assembler);
    A64Operand operands[A64_MAX_OPERANDS] = {0};
    a64_read_operands(assembler, meaning->forms.classes, operands);
    const A64Operand *symbolic = find_symbolic(operands);
    if (symbolic && !a64_needs_fixup(symbolic)) {
        postpone(assembler, &meaning->forms, operands);
        return;
    }
    uint32_t instruction = a64_match(assembler, &meaning->forms, operands);
    if (symbolic) {
        const A64ModifierFacts *facts = &a64_modifiers[symbolic->modifier];
        if (!facts->relocations[a64_slot_of(instruction)])
            as_reject(assembler, "the modifier ':%s:' does not suit this instruction", facts->name);
        a64_fixup(assembler->stream, A64_FIXUP_FIELD + symbolic->modifier, symbolic->value);
    }
    a64_emit(assembler->stream, instruction);
}

static bool read_other_statement(Assembler *assembler, Str name) {
    // Those of SVE and SME that name none of their registers first.
    static const char scalable[] =
        " addvl addpl addsvl addspl rdvl rdsvl cntb cnth cntw cntd cntp incb inch incw incd incp"
        " decb dech decw decd decp ctermeq ctermne lasta lastb clasta clastb andv orv eorv saddv"
        " uaddv faddv fadda prfb prfh prfw prfd setffr smstart smstop ";
    if (as_accept_word(assembler, ".req")) {
        define_alias(assembler, name);
        return true;
    }
    if (strcasestr(scalable, arena_format(assembler->arena, " %.*s ", STR_ARGS(name))))
        as_reject(assembler, "'%.*s' is an instruction of SVE or SME, which are not supported",
                  STR_ARGS(name));
    a64_refuse_scalable(assembler);
    return false;
}

static void read_lone_instruction(Assembler *assembler, void *result) {
    Str name = as_word(assembler);
    const Meaning *meaning = name.length != 0 ? as_find_word(assembler, name)->target_word : NULL;
    if (!meaning || meaning->directive)
        as_reject(assembler, "unknown or unsupported instruction '%.*s'", STR_ARGS(name));
    A64Operand operands[A64_MAX_OPERANDS] = {0};
    a64_read_operands(assembler, meaning->forms.classes, operands);
    if (find_symbolic(operands) || !as_at_end(assembler))
        as_reject(assembler, "expected one instruction that names no symbol");
    *(uint32_t *)result = a64_match(assembler, &meaning->forms, operands);
}

uint32_t a64_word_of(Stream *stream, Str line, Position at) {
    uint32_t word = A64_NO_ENCODING;
    as_read_aside(stream, line, at, read_lone_instruction, &word);
    return word;
}

static int read_dwarf_register(Assembler *assembler) {
    A64Operand operand = {0};
    if (!a64_read_register(assembler, &operand))
        return -1;
    return (int)a64_dwarf_register(operand.class == A64_IS_GENERAL ? MIN(operand.reg, A64_SP)
                                                                   : A64_V0 + operand.reg);
}

static void start(Assembler *assembler) {
    A64Syntax *syntax = assembler->target_state = NEW(assembler->arena, A64Syntax);
    syntax->aliases.arena = assembler->arena;
}

static void finish(Assembler *assembler) {
    A64Syntax *syntax = assembler->target_state;
    a64_place_all_pools(assembler);
    for (uint32_t i = 0; i < syntax->postponed.count; i++)
        as_read_aside(assembler->stream, STR(""), syntax->postponed.items[i].position, complete,
                      &syntax->postponed.items[i]);
}

const AsTarget a64_assembly = {
    .object = &a64_object,
    .frame = {.code_alignment = 4,
              .data_alignment = -8,
              .return_column = A64_LR,
              .initial_count = 1,
              .initial = {{.kind = CFI_DEF_CFA, .reg = A64_SP}}},
    .no_op_byte = FILL_DEFAULT,
    .has_slash_comments = true,
    .synonyms = synonyms,
    .idle_options = (const char *const[]){"-march=", "-mcpu=", "-mabi=lp64", "-EL", NULL},
    .start = start,
    .finish = finish,
    .find_word = find_word,
    .assemble = assemble,
    .read_other_statement = read_other_statement,
    .read_dwarf_register = read_dwarf_register,
    .relocation_named = a64_relocation_named,
};
