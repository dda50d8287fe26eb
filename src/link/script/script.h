// Linker scripts: what the passes of a link ask of them. A link that has neither a script nor an
// option that stands for one has no `link->script`, and calls only the first two functions.
#pragma once

#include "link/model.h"

// Reads the scripts and assignments that options name, and puts their inputs among the others.
void read_option_scripts(Link *link);
// Reads a script that was given as an input, such as libc.so, and returns the inputs that it names.
InputList read_input_script(Link *link, const InputFile *file, InputMode mode);

// Returns the files that section patterns name outright and that are not yet in the link.
InputList missing_script_inputs(Link *link);
// Once all inputs are in: defines the script's symbols, sets `link->has_script_layout`, and finds
// the pattern that takes, keeps or discards each section.
void apply_script(Link *link);
// Settles which of the script's symbols are absolute, which relocations need to know.
void classify_script_symbols(Link *link);
// For a script that leaves the layout to the linker: the first gives its symbols their values, and
// the second also checks its assertions.
void settle_script(Link *link);
void evaluate_script(Link *link);

// For -r, with or without `has_script_layout`: sizes and orders the sections, all at address 0.
void lay_out_object_by_script(Link *link);

// The rest are for a link with `has_script_layout`.

// Until it is laid out, a section's `address` tells which of the script's patterns takes it.
#define NO_PATTERN UINT64_MAX

// Notes a section's place in the script, and returns its output section.
OutputSection *place_by_script(Link *link, Section *section);
// Returns the name of the output section that the script gives an object's section.
const char *scripted_output_name(const Link *link, const Section *section);
// Returns an output section of which the script says nothing.
OutputSection *new_orphan_output(Link *link, const char *name);
// Returns a new section, already placed, for a common symbol.
Section *place_common_by_script(Link *link, const Symbol *common, uint32_t flags);
// Gives a section its place beside one that the script has placed.
void insert_by_script(Link *link, Neighbour arrival);
// Orders the sections, gives them addresses and file offsets, and makes the segments.
void lay_out_by_script(Link *link);
// Reports a section that could not be written at the place that it has in the file.
void check_script_filing(Link *link);
// Returns the finished image in the format "binary".
Str flatten_image(const Link *link);
