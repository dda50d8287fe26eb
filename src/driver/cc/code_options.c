// The effects of the options that decide what a program means and what code it becomes.
#include "base/charset.h"
#include "base/fail.h"
#include "driver/cc/effect.h"

#include <stdlib.h>
#include <strings.h>

// ---- The language

enum { STRICT = 0x100 };

static const Choice standards[] = {
    {"gnu89", STANDARD_C89},
    {"gnu90", STANDARD_C89},
    {"gnu99", STANDARD_C99},
    {"gnu9x", STANDARD_C99},
    {"gnu11", STANDARD_C11},
    {"gnu1x", STANDARD_C11},
    {"gnu17", STANDARD_C17},
    {"gnu18", STANDARD_C17},
    {"gnu2x", STANDARD_C23},
    {"gnu23", STANDARD_C23},
    {"c89", STANDARD_C89 | STRICT},
    {"c90", STANDARD_C89 | STRICT},
    {"c99", STANDARD_C99 | STRICT},
    {"c9x", STANDARD_C99 | STRICT},
    {"c11", STANDARD_C11 | STRICT},
    {"c1x", STANDARD_C11 | STRICT},
    {"c17", STANDARD_C17 | STRICT},
    {"c18", STANDARD_C17 | STRICT},
    {"c2x", STANDARD_C23 | STRICT},
    {"c23", STANDARD_C23 | STRICT},
    {"iso9899:1990", STANDARD_C89 | STRICT},
    {"iso9899:199409", STANDARD_C94 | STRICT},
    {"iso9899:1999", STANDARD_C99 | STRICT},
    {"iso9899:199x", STANDARD_C99 | STRICT},
    {"iso9899:2011", STANDARD_C11 | STRICT},
    {"iso9899:2017", STANDARD_C17 | STRICT},
    {"iso9899:2018", STANDARD_C17 | STRICT},
    {0},
};

void choose_standard(const Use *use) {
    if (use->value && strstr(use->value, "++")) {
        pass_over_foreign(use);
        return;
    }
    int choice = use->value ? choice_given(use, standards) : STANDARD_C89 | STRICT;
    use->command->dialect.standard = choice & ~STRICT;
    use->command->dialect.is_strict = choice & STRICT;
}

// Knowing fewer functions than was asked changes no program's meaning.
void turn_off_builtins(const Use *use) {
    use->command->dialect.no_builtin = true;
}

void pack_structs(const Use *use) {
    Dialect *dialect = &use->command->dialect;
    if (!use->value) {
        dialect->packs_structs = true;
        return;
    }
    dialect->packing = number_given(use);
    if (!is_power_of_two(dialect->packing) || dialect->packing > LARGEST_PACKING)
        fail("structure alignment must be a small power of two, not %s", use->value);
}

// UTF-8 needs no conversion, and so has no name.
static const char *charset_given(const Use *use) {
    if (strcasecmp(use->value, "UTF-8") == 0 || strcasecmp(use->value, "UTF8") == 0)
        return NULL;
    if (!*use->value || !charset_extends_ascii(use->command->arena, use->value))
        fail("'%s' is not supported: the character set is unknown or does not extend ASCII",
             use->word);
    return use->value;
}

void choose_input_charset(const Use *use) {
    use->command->dialect.input_charset = charset_given(use);
}

void choose_execution_charset(const Use *use) {
    use->command->dialect.execution_charset = charset_given(use);
}

// ---- Code and symbols

void choose_pic(const Use *use) {
    use->command->dialect.pic = use->number;
    use->command->pp.is_small_pic = str_starts_with(str_from(use->name), STR("-fp"));
}

void choose_code_model(const Use *use) {
    use->command->dialect.has_far_data = strcmp(use->value, "medium") == 0;
}

void choose_visibility(const Use *use) {
    static const Choice visibilities[] = {
        {"default", VISIBILITY_DEFAULT},
        {"hidden", VISIBILITY_HIDDEN},
        {"protected", VISIBILITY_PROTECTED},
        {"internal", VISIBILITY_INTERNAL},
        {0},
    };
    use->command->dialect.visibility = choice_given(use, visibilities);
}

void choose_tls_model(const Use *use) {
    static const Choice tls_models[] = {{"global-dynamic", TLS_GLOBAL_DYNAMIC},
                                        {"local-dynamic", TLS_LOCAL_DYNAMIC},
                                        {"initial-exec", TLS_INITIAL_EXEC},
                                        {"local-exec", TLS_LOCAL_EXEC},
                                        {0}};
    use->command->lower.tls_model = choice_given(use, tls_models);
}

void choose_stack_reuse(const Use *use) {
    static const Choice reuses[] = {{"all", false}, {"named_vars", true}, {"none", true}, {0}};
    use->command->lower.keeps_slots_apart = choice_given(use, reuses);
}

// What follows a colon only limits the padding.
void align_functions(const Use *use) {
    if (!use->value)
        return;
    Use first = *use;
    first.value = arena_string(use->command->arena, (Str){use->value, strcspn(use->value, ":")});
    unsigned least = number_given(&first);
    enum { LARGEST_FUNCTION_ALIGNMENT = 1 << 16 };
    if (least > LARGEST_FUNCTION_ALIGNMENT)
        fail("'%s' is not between 0 and %d", use->word, LARGEST_FUNCTION_ALIGNMENT);
    unsigned alignment = 1;
    while (alignment < least)
        alignment *= 2;
    use->command->lower.function_alignment = alignment;
}

// ---- Optimisation

void choose_optimization(const Use *use) {
    static const OptimizationLevel numbered[] = {OPTIMIZE_NOTHING, OPTIMIZE_SOME, OPTIMIZE_SPEED,
                                                 OPTIMIZE_MOST};
    static const Choice named[] = {{"", OPTIMIZE_SOME},     {"g", OPTIMIZE_FOR_DEBUGGING},
                                   {"s", OPTIMIZE_SIZE},    {"z", OPTIMIZE_SIZE},
                                   {"fast", OPTIMIZE_MOST}, {0}};
    use->command->dialect.optimization.level =
        is_number(use->value) ? numbered[MIN(number_given(use), COUNT_OF(numbered) - 1)]
                              : (OptimizationLevel)choice_given(use, named);
    use->command->choices.is_fast_level = strcmp(use->value, "fast") == 0;
}

static void require_pass(const Use *use, const char *name) {
    if (!opt_is_pass(name))
        fail("'%s' is not a pass, in '%s'", name, use->word);
}

void show_ir(const Use *use) {
    Command *command = use->command;
    if (use->value)
        require_pass(use, use->value);
    command->lower.opt.prints = true;
    command->lower.opt.shown_pass = use->value;
    command->last_stage = MIN(command->last_stage, STAGE_COMPILE);
}

void choose_passes(const Use *use) {
    OptOptions *options = &use->command->lower.opt;
    options->has_pass_list = true;
    string_list_split(use->command->arena, &options->passes, use->value, ",");
    for (uint32_t i = 0; i < options->passes.count; i++)
        require_pass(use, options->passes.items[i]);
}

void limit_rewrites(const Use *use) {
    number_given(use);
    use->command->lower.opt.has_rewrite_limit = true;
    use->command->lower.opt.rewrite_limit = strtoull(use->value, NULL, 10);
}

// ---- Debugging and coverage

// A bare -g never lowers the level.
void choose_debug_level(const Use *use) {
    Dialect *dialect = &use->command->dialect;
    const char *level = use->value ? use->value : "";
    if (level[0] == '\0')
        dialect->debug = MAX(dialect->debug, DEBUG_VARIABLES);
    else if (level[0] >= '0' && level[0] <= '0' + DEBUG_MACROS && level[1] == '\0')
        dialect->debug = level[0] - '0';
    else
        accept_tuning(use);
}

void choose_dwarf(const Use *use) {
    unsigned version = number_given(use);
    if (version < 2 || version > 5)
        fail("DWARF version %u is not supported", version);
    use->command->lower.dwarf_version = version;
    choose_debug_level(&(Use){.command = use->command});
}

void choose_coverage(const Use *use) {
    use->command->lower.coverage.counts = use->command->lower.coverage.writes_notes = true;
}

void choose_profile_update(const Use *use) {
    static const Choice profile_updates[] = {
        {"single", false}, {"atomic", true}, {"prefer-atomic", true}, {0}};
    use->command->lower.coverage.is_atomic = choice_given(use, profile_updates);
    use->command->chose_profile_update = true;
}

// ---- Hardening and sanitizers

void choose_flow_protection(const Use *use) {
    static const Choice flow_protections[] = {{"none", 0},
                                              {"branch", PROTECTS_BRANCHES},
                                              {"return", PROTECTS_RETURNS},
                                              {"full", PROTECTS_BRANCHES | PROTECTS_RETURNS},
                                              {0}};
    leave_to_target(use);
    use->command->dialect.hardening.flow =
        use->value ? choice_given(use, flow_protections) : PROTECTS_BRANCHES | PROTECTS_RETURNS;
}

void choose_branch_protection(const Use *use) {
    if (!read_branch_protection(str_from(use->value), &use->command->dialect.hardening.flow))
        fail("unrecognized argument '%s' to option '%s'", use->value, use->name);
}

void choose_signed_returns(const Use *use) {
    static const Choice scopes[] = {{"none", 0},
                                    {"non-leaf", PROTECTS_RETURNS},
                                    {"all", PROTECTS_RETURNS | SIGNS_IN_LEAVES},
                                    {0}};
    FlowProtection *flow = &use->command->dialect.hardening.flow;
    *flow = (*flow & PROTECTS_BRANCHES) | choice_given(use, scopes);
}

void choose_fill(const Use *use) {
    static const Choice fills[] = {
        {"uninitialized", FILL_NOTHING}, {"zero", FILL_ZERO}, {"pattern", FILL_PATTERN}, {0}};
    use->command->dialect.hardening.fill = choice_given(use, fills);
}

// The other parameters tune gcc's passes.
void set_parameter(const Use *use) {
    if (!strchr(use->value, '='))
        fail("'--param' needs NAME=VALUE, and not '%s'", use->value);
    const Str name = STR("ssp-buffer-size=");
    if (str_starts_with(str_from(use->value), name))
        use->command->dialect.hardening.smallest_text_buffer =
            number_given(&(Use){.name = use->value, .value = use->value + name.length});
}

static uint32_t checks_named(const Use *use, const char *name, bool turns_on) {
    uint32_t checks;
    if (!sanitizer_named(str_from(name), &checks))
        fail("unrecognized argument to '%s=' option: '%s'", use->name, name);
    bool is_all = checks == SANITIZE_ALL;
    if (turns_on && use->number == CHECKS_ENABLED && checks & SANITIZE_UNSUPPORTED)
        fail(is_all ? "'%s=%s' option is not valid" : "'%s=%s' is not supported", use->name, name);
    if (turns_on && use->number == CHECKS_TRAPPED && !is_all && checks & ~SANITIZE_BY_UBSAN)
        fail("'%s=%s' is not supported", use->name, name);
    return !turns_on && checks & SANITIZE_BOUNDS_STRICT && !is_all ? SANITIZE_BOUNDS_STRICT
                                                                   : checks;
}

// With no list, an option speaks of the checks for undefined behaviour.
void choose_checks(const Use *use) {
    Sanitizers *sanitizers = &use->command->dialect.sanitizers;
    uint32_t *sets[] = {&sanitizers->enabled, &sanitizers->recovered, &sanitizers->trapped};
    bool turns_on = !str_starts_with(str_from(use->name), STR("-fno-"));
    uint32_t checks = use->value ? 0 : SANITIZE_BY_UBSAN;
    StringList names = {0};
    string_list_split(use->command->arena, &names, use->value ? use->value : "", ",");
    if (use->value && names.count == 0)
        fail("missing argument to '%s='", use->name);
    for (uint32_t i = 0; i < names.count; i++)
        checks |= checks_named(use, names.items[i], turns_on);
    *sets[use->number] = turns_on ? *sets[use->number] | checks : *sets[use->number] & ~checks;
}

void trap_on_overflow(const Use *use) {
    Dialect *dialect = &use->command->dialect;
    dialect->sanitizers.enabled &= ~SANITIZE_TRAPV;
    dialect->sanitizers.enabled |= use->number;
    dialect->wraps &= !use->number;
}
