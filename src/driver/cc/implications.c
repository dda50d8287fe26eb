// What follows from a command line as a whole, whatever the order of its options.
#include "base/fail.h"
#include "driver/cc/command.h"

#include <stdlib.h>

// A folder that starts with "=" or "$SYSROOT" lies under the root.
static void place_under_root(Arena *arena, StringList folders, const char *root) {
    for (uint32_t i = 0; i < folders.count; i++) {
        const char *folder = folders.items[i];
        if (folder[0] == '=')
            folders.items[i] = arena_format(arena, "%s%s", root, folder + 1);
        else if (folder[0] == '$' && str_starts_with(str_from(folder), STR("$SYSROOT")))
            folders.items[i] = arena_format(arena, "%s%s", root, folder + strlen("$SYSROOT"));
    }
}

static void settle_header_folders(Command *command) {
    for (uint32_t i = 0; i < command->prefixes.count; i++)
        PUSH(command->arena, &command->pp.system_folders,
             arena_format(command->arena, "%s/include", command->prefixes.items[i]));
    if (!command->system.header_root)
        command->system.header_root = command->system.sysroot;
    const char *root = command->system.header_root;
    if (!*root)
        return;
    place_under_root(command->arena, command->pp.quote_folders, root);
    place_under_root(command->arena, command->pp.user_folders, root);
    place_under_root(command->arena, command->pp.system_folders, root);
    place_under_root(command->arena, command->late_folders, root);
}

static bool is_on(Toggle choice, bool by_default) {
    return choice == TOGGLE_UNSET ? by_default : choice == TOGGLE_ON;
}

// The defaults are gcc's. Of fast mathematics, only what changes no value is taken up.
static void settle_optimization(Command *command) {
    Optimization *allowed = &command->dialect.optimization;
    const OptimizationChoices *choices = &command->choices;
    OptOptions *options = &command->lower.opt;
    if (options->has_pass_list && allowed->level == OPTIMIZE_NOTHING)
        allowed->level = OPTIMIZE_SPEED;
    bool optimizes = allowed->level != OPTIMIZE_NOTHING;
    bool is_thorough = allowed->level >= OPTIMIZE_SIZE;
    allowed->strict_aliasing = optimizes && is_on(choices->strict_aliasing, is_thorough);
    allowed->omits_frame_pointer =
        optimizes && !command->lower.profiles && is_on(choices->omit_frame_pointer, true);
    allowed->deletes_null_checks = optimizes && is_on(choices->delete_null_pointer_checks,
                                                      !command->dialect.sanitizers.enabled);
    allowed->inlines = optimizes && is_on(choices->inline_functions, true);
    allowed->makes_tail_calls = optimizes && is_on(choices->sibling_calls, is_thorough);
    allowed->ignores_math_errno =
        !is_on(choices->math_errno, !choices->is_fast && !choices->is_fast_level);
    allowed->vectorizes = optimizes && is_on(choices->vectorize, allowed->level >= OPTIMIZE_SPEED);
    allowed->makes_library_calls =
        optimizes && is_on(choices->loop_patterns, is_thorough && !command->dialect.no_builtin);
    options->verifies |= optimizes && getenv("KILN_VERIFY_IR");
    if (options->prints && !command->output)
        command->output = "-";
}

void command_settle(Command *command) {
    settle_header_folders(command);
    command->dialect.char_is_signed =
        is_on(command->signed_char, command->dialect.machine->char_is_signed);
    command->dialect.ms_extensions |= command->dialect.plan9_extensions;
    command->dialect.gnu89_inline |= command->dialect.standard < STANDARD_C99;
    command->lower.coverage.is_atomic |= command->uses_threads && !command->chose_profile_update;
    command->dialect.no_builtin |= command->dialect.is_freestanding;
    settle_optimization(command);
    command->pp.no_stdc_predef = command->no_standard_includes || command->dialect.is_freestanding;
    for (uint32_t i = 0; i < command->inputs.count; i++) {
        Input *input = &command->inputs.items[i];
        if (input->language != LANGUAGE_NONE || strcmp(input->path, "-") != 0)
            continue;
        if (command->last_stage != STAGE_PREPROCESS && !command->pp.reads_scripts)
            fail("-E or -x required when input is from standard input");
        input->language = LANGUAGE_C;
    }
    bool shapes_rule = command->dependency_file || command->dependencies.targets.count != 0 ||
                       command->dependencies.adds_phony_targets;
    if (shapes_rule && !command->wants_dependencies)
        fail("to generate dependencies you must specify either '-M' or '-MM'");
    if (command->pp.missing_headers_are_generated && !command->print.no_text)
        fail("'-MG' may only be used with '-M' or '-MM'");
}
