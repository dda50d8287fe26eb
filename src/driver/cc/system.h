// What Kiln takes from the system, and where it is: headers, start files, libgcc and libraries.
#pragma once

#include "driver/cc/command.h"

// Completes the header search path of `command->pp` from the environment and the standard folders.
void add_standard_header_folders(Command *command);

// The folders that hold start files and libraries, in the order in which they are searched.
StringList standard_library_folders(const Command *command);

// Given those, returns the folders in which start files and libgcc are sought by name.
StringList standard_file_folders(const Command *command, StringList library_folders);

// Returns the path of `name` in the first of `folders` that has it, or else `name`.
const char *find_in_folders(Arena *arena, StringList folders, const char *name);

// Fails, and names the package to install, if `folders` lack another target's start files.
void require_start_files(const Command *command, StringList folders);

// Returns the linker's arguments for `command`, whose link words name objects by now.
StringList link_arguments(const Command *command, const char *output);

// The folders in LIBRARY_PATH.
StringList environment_library_folders(Arena *arena);
