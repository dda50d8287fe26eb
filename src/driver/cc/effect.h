// What an option of `kiln cc` does to the Command: the functions that cc_options.def names.
#pragma once

#include "driver/cc/command.h"

// One option as it is met.
typedef struct {
    Command *command;
    const char *name; // in its row
    const char *word; // as written
    const char *value;
    size_t offset; // of a member of the Command
    int number;    // from its row
} Use;

typedef void Effect(const Use *use);

// A list of these ends in one with no name.
typedef struct {
    const char *name;
    int value;
} Choice;

// The set of checks that a row for a sanitizer's option changes.
enum { CHECKS_ENABLED, CHECKS_RECOVERED, CHECKS_TRAPPED };

// command.c

// Both read the option's value, and fail if it is not of their kind.
int choice_given(const Use *use, const Choice *choices);
unsigned number_given(const Use *use);
bool is_number(const char *text);

// Keep the option until the target is known; keep it for a warning that it is for C++; and accept
// it if it only tunes gcc.
Effect leave_to_target, pass_over_foreign, accept_tuning;

// code_options.c

Effect choose_standard, turn_off_builtins, pack_structs, choose_input_charset,
    choose_execution_charset;
Effect choose_pic, choose_code_model, choose_visibility, choose_tls_model, choose_stack_reuse,
    align_functions;
Effect choose_optimization, show_ir, choose_passes, limit_rewrites;
Effect choose_debug_level, choose_dwarf, choose_coverage, choose_profile_update;
Effect choose_flow_protection, choose_branch_protection, choose_signed_returns, choose_fill,
    set_parameter, choose_checks, trap_on_overflow;
