// What follows from a command line as a whole, whatever the order of its options.
#include "base/fail.h"
#include "driver/command.h"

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

void command_settle(Command *command) {
    settle_header_folders(command);
    command->dialect.ms_extensions |= command->dialect.plan9_extensions;
    command->dialect.gnu89_inline |= command->dialect.standard < STANDARD_C99;
    command->lower.coverage.is_atomic |= command->uses_threads && !command->chose_profile_update;
    command->dialect.no_builtin |= command->dialect.is_freestanding;
    command->pp.no_stdc_predef = command->no_standard_includes || command->dialect.is_freestanding;
    for (uint32_t i = 0; i < command->inputs.count; i++) {
        Input *input = &command->inputs.items[i];
        if (input->language != LANGUAGE_NONE || strcmp(input->path, "-") != 0)
            continue;
        if (command->last_stage != STAGE_PREPROCESS)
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
