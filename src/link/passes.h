// The passes of a link and the services that they share, file by file.
#pragma once

#include "link/model.h"
#include "link/script_reader.h"

// link.c

// `arena` belongs to the thread that runs the task.
typedef void LinkTask(Link *link, size_t index, Arena *arena);
// Runs `task` for each index below `count`: in parallel, if the link is large enough to gain by it.
void for_each(Link *link, size_t count, LinkTask *task);
// Lets later passes use threads.
void enlist_workers(Link *link);
// Counts the bytes of objects, and enlists workers once there are enough.
void weigh_objects(Link *link, uint64_t bytes);
// Sets each symbol's `is_discarded`.
void note_discarded_symbols(Link *link);

#define link_error(link, ...) diag_error((link)->diag, NO_POSITION, __VA_ARGS__)
#define link_note(link, ...) diag_note((link)->diag, NO_POSITION, __VA_ARGS__)
#define link_warning(link, ...)                                                                    \
    ((link)->options->fatal_warnings                                                               \
         ? link_error(link, __VA_ARGS__)                                                           \
         : (void)diag_warning((link)->diag, WARNING_ALWAYS, NO_POSITION, __VA_ARGS__))

// errands.c

// Work that another thread may do ahead of need. `run` changes nothing shared, and may run twice.
typedef struct Errand Errand;
struct Errand {
    void *(*run)(const Link *link, const Errand *errand, Arena *arena); // never returns NULL
    void *result;
    Errand *next;
    bool is_claimed;
};

// Calls `work`, which may post errands but must not call for_each.
void with_errands(Link *link, void (*work)(void *link));
void post_errand(Link *link, Errand *errand);
// Runs the errand now, unless that has been done. It need not have been posted.
void *errand_result(Link *link, Errand *errand);

// inputs.c

// Reads the inputs from left to right, resolving symbols as it goes.
void read_inputs(Link *link);
// Returns where a path lies under --sysroot. `script` is the file that names it, or NULL.
const char *apply_sysroot(const Link *link, Arena *arena, const char *path, const char *script);
// Appends the folders that hold the system's libraries.
void add_default_folders(const Link *link, StringList *folders);
// Returns NULL if there is no such file, or it is a library for another processor.
InputFile *open_candidate(const Link *link, Arena *arena, const char *path);

// version_script.c

// Reads versions up to a closing brace or the end of the file.
void parse_version_nodes(Link *link, ScriptReader *reader);
void read_version_scripts(Link *link);
// Returns the pattern that decides about `name`, or NULL.
const Pattern *match_patterns(const PatternSet *set, Arena *arena, Str name);
// Returns the index of a version that the output defines, or 0.
uint16_t find_version(const Link *link, Str name);
uint16_t add_version(Link *link, Str name);

// object.c: these look at one object only, and may run on any thread.

// Fails unless `image` is an ELF file for the link's processor.
ElfFile open_for_link(const Link *link, const char *name, Str image);
Object *read_object(const Link *link, Arena *arena, const ElfFile *file);
void read_local_symbols(Object *object, Arena *arena);
// Returns the section that holds an object's symbol, or NULL if it has none.
Section *defining_section(Object *object, uint32_t index, Arena *arena);
// Fails if no section or variable can have this size and alignment.
void check_extent(const ElfFile *file, uint64_t size, uint64_t alignment);
NameKey name_key(const char *name);

// symbols.c

Symbol *find_symbol(const Link *link, Str name);
// `name` ends in a NUL and outlives the link.
Symbol *intern_symbol(Link *link, const char *name);
// Takes in the symbols that options name.
void seed_symbols(Link *link);
// Refers to a symbol from outside any object, and keeps its section from being discarded.
Symbol *require_root(Link *link, const char *name);
// Makes the linker the one that defines `symbol`, as an absolute 0 of no type or version.
void define_by_linker(Symbol *symbol);
// Marks a symbol as worth an archive member.
void want_symbol(Link *link, Symbol *symbol);
// Makes the object part of the link, and resolves its symbols against those that came before.
void add_object(Link *link, Object *object);

// commons.c

void allocate_commons(Link *link);

// groups.c

// Lists the COMDAT groups among an object's `count` groups. This may run on any thread.
void read_groups(Object *object, uint32_t count, Arena *arena);
// Returns NULL for a member that is not content.
Section *section_of_group(const Group *group, uint32_t position);
// Marks the sections of which an earlier object has given a copy.
void discard_duplicate_groups(Link *link, Object *object);
// Leaves a section out of the output for good.
void discard_section(Section *section);

// members.c

ArchiveSearch *open_archive(Arena *arena, const InputFile *file);
// Has the index made ready, if a thread is free to.
void expect_search(Link *link, ArchiveSearch *search);
// Adds the members that define wanted symbols, until none is left.
void search_archive(Link *link, ArchiveSearch *search);
void add_whole_archive(Link *link, ArchiveSearch *search);
bool archive_defines(Link *link, ArchiveSearch *search, const Symbol *symbol);

// libraries.c and dependencies.c

// Returns the index of the library's definition of `symbol`, or 0.
uint32_t library_definition(const Library *library, Symbol *symbol);
// Return the section that holds a library's definition, and the alignment that it has there.
const ElfSection *library_section(const Library *library, uint32_t index);
uint64_t library_alignment(const Library *library, uint32_t index);
// Makes the symbol SYMBOL_SHARED.
void bind_to_library(Symbol *symbol, Library *library, uint32_t index);
// Binds an undefined symbol to the first needed library that defines it, if one does.
bool find_in_libraries(Link *link, Symbol *symbol);
void add_library(Link *link, Library *library, bool as_needed);
// Exports what the libraries use or also define, and reports what they need in vain.
void serve_libraries(Link *link);
// Opens the first library of this name in `folders`, but adds it to nothing. May return NULL.
Library *search_for_library(Link *link, const StringList *folders, const char *name);
// Fills in `link->dependencies`.
void load_dependencies(Link *link);

// boundaries.c

void define_boundaries(Link *link);
// Takes back __start_ and __stop_ for the sections of which nothing is left.
void withdraw_boundaries(Link *link);
void settle_boundaries(Link *link);

// exports.c

// Gives each global its version, and decides whether it is exported and can be preempted.
void decide_exports(Link *link);
// Reports the symbols of --require-defined that are not.
void check_required_symbols(Link *link);

// unused.c

void discard_unused_sections(Link *link);

// frames.c

void read_frames(const Link *link, Object *object, Arena *arena);
// Takes out the records of functions that are not in the output.
void prune_frames(Object *object, Arena *arena);
void make_frame_tables(Link *link);
void write_frame_header(Link *link, Arena *arena);

// place.c

// Returns a value for `Section.rule`.
uint8_t rule_number(const char *name);
// Returns the name of the output section that a section belongs in.
const char *output_name(const Section *section);
// Returns a new output section for sections like `first`. It cannot be found by its name.
OutputSection *new_output(Link *link, const char *name, const Section *first);
// Returns a table that shares its output section with nothing, not even with one of its name.
Section *make_lone_table(Link *link, const char *name, uint32_t type, uint32_t entry_size,
                         uint64_t count);
// Returns the header of an output section whose first member this is.
Elf64_Shdr first_header(const Section *first);
// Returns the number in a name such as ".init_array.00101". Old lists count from the other end.
long constructor_priority(const Section *section);
// Appends a section to its output section, which is found by name unless it has been chosen.
void place_section(Link *link, Section *section);
// Returns a new section of the linker's own, at the end of its output section.
Section *make_section(Link *link, const char *name, uint32_t type, uint32_t flags,
                      uint64_t alignment, uint64_t size);
// Adds room to such a section, and returns its offset there.
uint64_t extend_section(Section *section, uint64_t size, uint64_t alignment);
void place_sections(Link *link);
// Puts the output sections, and the members of each, in their final order.
void order_sections(Link *link);

// merge.c

// Cuts a section of strings or constants into pieces.
void split_pieces(Section *section, Arena *arena);
void join_pool(Link *link, Section *section);
void merge_pieces(Link *link);
// Returns where the byte at `offset` in a merged section has gone.
uint64_t merged_address(const Section *section, uint64_t offset);
// Fetches all that merged_address reads, if so many references in any order would touch most of it.
void prefetch_pieces(const Section *section, uint32_t reference_count);
// Put a pool's contents into a stretch that it shares, or into stretches of its own.
void copy_pool(const Pool *pool, char *out);
void write_pool(Link *link, const Pool *pool);

// scan.c

// Finds what each relocation needs: entries in the GOT or PLT, a copy, or the dynamic linker.
void scan_relocations(Link *link);
bool may_refer_to_discarded(const Section *section);

// places.c

// Returns "file: in function `name'" or "file:(section+offset)".
const char *describe_place(Arena *arena, const Section *section, uint64_t offset);
const char *describe_symbol(const Symbol *symbol);

// why.c

// What first kept a section under --gc-sections: `user`, through `symbol`. A root has no user.
typedef struct {
    const Section *section, *user;
    const Symbol *symbol;
} Keeper;

COLD void record_keeper(Link *link, Keeper keeper);
void answer_why(Link *link);

// errors.c

// Passes on what libraries have to say about the use of their symbols, such as gets.
void report_marked_symbols(Link *link);
void report_undefined_references(Link *link);
void report_library_reference(Link *link, const Library *library, Symbol *symbol);
// What defines a symbol, for a message. It need not be an object.
const char *definer_name(const Symbol *symbol);
void report_multiple_definition(Link *link, const Symbol *first, const Symbol *second);

// copies.c

// Gives a program its own copy of each library variable whose address its code holds.
void make_copies(Link *link, SymbolList variables);

// got.c

Slots *symbol_slots(Link *link, Symbol *symbol);
void add_dynamic_relocation(Arena *arena, DynamicRelocations *relocations,
                            DynamicRelocation relocation);
// Makes the GOT, the PLT and the tables of dynamic relocations.
void allocate_slots(Link *link);
uint64_t plt_address(const Link *link, const Symbol *symbol);
void write_got_and_plt(Link *link);
void write_dynamic_relocations(Link *link, const DynamicRelocations *relocations);

// dynamic.c, dynamic_symbols.c and versions.c

// Returns the offset of a new string in .dynstr.
uint32_t add_dynamic_name(Link *link, Str name);
// Returns a table for the dynamic linker. `bytes` is NULL for one that is written in place.
Section *make_dynamic_table(Link *link, const char *name, uint32_t type, uint32_t entry_size,
                            const void *bytes, uint64_t size);
void make_dynamic_tables(Link *link);
void write_dynamic_section(Link *link);
void make_dynamic_symbols(Link *link);
void write_dynamic_symbols(Link *link);
void make_version_tables(Link *link);

// host.c

// These define symbols as `options->host` says, if there is one.
void bind_to_host(Link *link);
void bind_rest_to_host(Link *link);

// symbol_table.c

void make_symbol_table(Link *link);
// Writes the runs from `index` on that make up one stretch, if this run is the first of them.
void write_symbol_runs(Link *link, size_t index, Arena *arena);
// Returns the contents of .symtab_shndx, once the sections are numbered.
const uint32_t *wide_section_indices(Link *link);
// Returns a symbol's record, but for its name.
Elf64_Sym symbol_record(const Link *link, const Symbol *symbol);

// layout.c

// The segments that follow from the addresses of sections.
typedef struct {
    SegmentList loads;
    Elf64_Phdr tls, relro;
    bool loads_headers;
} Segments;

// Sizes an output section, and leaves each member's offset in its `address`.
void measure_output(OutputSection *output);
uint32_t section_permissions(const Elf64_Shdr *header);
// Makes a segment reach to the end of a section.
void cover_section(Elf64_Phdr *segment, const Elf64_Shdr *header);
// Returns the size of the file's header and of the program headers, as they were last listed.
uint64_t headers_size(const Link *link);
// Returns a segment that holds the program headers.
Elf64_Phdr header_table_segment(const Link *link, uint32_t type);
// Fills in `link->segments`: these, and those that point at single sections.
void list_segments(Link *link, const Segments *segments);
// Notes that the sections end at `offset` in the file, and where thread-local data lies.
void end_file(Link *link, uint64_t offset, const Elf64_Phdr *tls);
// Gives every section and symbol its address, and makes the segments.
void assign_addresses(Link *link);
// The first and the last step of assign_addresses, which -r and scripts need on their own.
void number_sections(Link *link);
void settle_symbols(Link *link);

// islands.c

// Makes room for the code that the present addresses call for. If it returns true, they have moved.
bool grow_islands(Link *link);
// Returns the address of a thunk to `symbol` plus `addend` that `place` can reach, or 0.
uint64_t thunk_address(const Link *link, const Symbol *symbol, int64_t addend, uint64_t place);
// Writes that code, once symbols have their addresses and no pass needs the relocations.
void fill_islands(Link *link);

// relocate.c

// Returns the address that references to `symbol` plus `addend` stand for.
uint64_t target_address(const Link *link, const Symbol *symbol, int64_t addend);
// Returns the copy of a discarded section that debug information may use instead, or NULL.
const Section *surviving_copy(const Section *section);
// Returns what debug information holds for something that is not in the output.
COLD uint64_t value_of_discarded(const Section *section, const Symbol *symbol, int64_t addend);
// Applies a section's relocations to its copy at `out`.
void relocate_section(const Link *link, Arena *arena, const Section *section, char *out);

// stretches.c

void start_file(Link *link);
// Returns zeros to be filled in, which last as long as what is allocated from `arena` now.
Stretch open_stretch(const Link *link, Arena *arena, uint64_t offset, uint64_t size);
// Returns what has been made in the image already.
Stretch image_stretch(const Link *link, uint64_t offset, uint64_t size);
// Makes the bytes part of the file and of its digest. What no stretch covers is zero.
void close_stretch(Link *link, Stretch stretch);
// The same for bytes that are ready elsewhere.
void write_stretch(Link *link, uint64_t offset, Str bytes);
// Copies as memcpy does, but spares the pages that would not change: a gap takes no memory.
void copy_sparsely(char *out, Str bytes);
void finish_file(Link *link);

// write.c

void find_entry(Link *link);
void write_output(Link *link);

// cross_references.c

void trace_symbols(Link *link);
void append_cross_references(Link *link, Buffer *text);

// made_objects.c

// Returns an object that holds `data`.
Str object_from_data(const Link *link, Arena *arena, const char *path, Str data);
// Returns an object with the global symbols of the ELF file `image`, as absolute ones.
Str object_from_addresses(const Link *link, Arena *arena, const char *path, Str image);

// packed_relocations.c

// Whether a relative relocation at this place goes into .relr.dyn.
bool can_be_packed(const Link *link, const Section *section, uint64_t offset);
void make_packed_relocations(Link *link);
// Gives the table its size, once the sections are in order.
void measure_packed_relocations(Link *link);
void write_packed_relocations(Link *link);

// notes.c

// Returns a new section with one note of GNU's.
Section *make_note(Link *link, const char *name, uint32_t type, uint64_t alignment, Str contents);
void make_build_id(Link *link);
bool build_id_needs_image(const Link *link);
// Hashes the finished file, in which the id is still zero.
void write_build_id(Link *link);

// properties.c

// Makes .note.gnu.property, and decides the form of the PLT.
void merge_properties(Link *link);

// compression.c

// Replaces the image by one whose headers are yet to be written.
void compress_debug_sections(Link *link);

// relocatable.c

// Does for -r all that lies between choosing the sections and writing them.
void lay_out_object(Link *link);

// kept_relocations.c

// Has the symbol listed in the output, whatever the options say.
void keep_symbol(Arena *arena, Symbol *symbol);
// Returns the index of such a symbol, once the table is made.
uint32_t kept_symbol_index(const Symbol *symbol);
// Make the tables of the relocations that are passed on; and write them.
void keep_relocations(Link *link);
void write_kept_relocations(Link *link);

// listings.c

void write_map_file(Link *link);
void write_dependency_file(Link *link);

// record.c

void record_link(const Link *link, struct LinkRecord *record);
