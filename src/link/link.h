// The linker: objects, archives and shared libraries in, one program or shared library out.
#pragma once

#include "base/file.h"
#include "diag/diag.h"
#include "link/host.h"
#include "link/target.h"
#include "obj/compress.h"

typedef enum {
    INPUT_FILE,
    INPUT_LIBRARY,
    INPUT_GROUP_START,
    INPUT_GROUP_END,
    INPUT_SCRIPT,     // -T
    INPUT_ASSIGNMENT, // --defsym
} InputKind;

// The options that apply to the inputs that follow them.
typedef struct {
    bool as_needed;
    bool whole_archive;
    bool is_static;
    bool is_raw; // -b binary
    bool is_just_symbols;
} InputMode;

typedef struct {
    InputKind kind;
    InputMode mode;
    bool comes_first; // STARTUP names it
    const char *name; // a path, or what follows -l
    Str image;        // the contents, if the input is in memory
} Input;

typedef Vector(Input) InputList;

typedef enum { PRODUCT_FIXED, PRODUCT_PIE, PRODUCT_SHARED } Product;
typedef enum { CHOICE_DEFAULT, CHOICE_NO, CHOICE_YES } Choice;
typedef enum { STRIP_NOTHING, STRIP_DEBUG, STRIP_ALL } Strip;
typedef enum { DISCARD_NONE, DISCARD_TEMPORARY, DISCARD_ALL } Discard;
typedef enum { SYMBOLIC_NONE, SYMBOLIC_FUNCTIONS, SYMBOLIC_ALL } Symbolic;
typedef enum { COMMONS_UNSORTED, COMMONS_DESCENDING, COMMONS_ASCENDING } CommonOrder;
typedef enum { SECTIONS_UNSORTED, SECTIONS_BY_NAME, SECTIONS_BY_ALIGNMENT } SectionOrder;
typedef enum { REPORT_NOTHING, REPORT_WARNING, REPORT_ERROR } Report;
typedef enum {
    BUILD_ID_NONE,
    BUILD_ID_FAST,
    BUILD_ID_SHA1,
    BUILD_ID_MD5,
    BUILD_ID_UUID,
    BUILD_ID_GIVEN,
} BuildIdStyle;

typedef enum { ORPHANS_PLACE, ORPHANS_WARN, ORPHANS_ERROR, ORPHANS_DISCARD } Orphans;
typedef enum { PAGING_DEMAND, PAGING_DATA_ONLY, PAGING_NONE } Paging; // by default, -n and -N

// The address that an option gives a section or a segment.
typedef struct {
    const char *name;
    uint64_t address;
} Start;

typedef Vector(Start) StartList;

typedef struct {
    const LinkTarget *target;
    Product product;
    const char *output;
    struct LinkRecord *record; // if not NULL, it gets what the link decided
    Str *image;                // if not NULL, it gets the output, and no file is written
    unsigned threads;          // 0 for as many as pay
    const LinkHost *host;      // or NULL

    InputList inputs;
    StringList library_folders;
    StringList dependency_folders; // -rpath-link
    bool no_default_folders;
    const char *sysroot; // "" for none

    const char *entry;
    const char *init_function, *fini_function;
    StringList undefined; // -u
    StringList required;
    StringList wrapped;
    StringList version_scripts;
    StringList dynamic_lists;
    StringList export_lists; // like dynamic lists, but they bind nothing else to the library
    StringList exported_patterns;
    bool lists_data, lists_operator_new, lists_type_information; // as if in a dynamic list
    bool default_version;
    StringList excluded_archives;
    Symbolic symbolic;
    bool export_dynamic;
    bool no_undefined;
    bool ignore_unresolved;
    bool warn_unresolved;
    bool dynamic_undefined_weak;
    bool no_undefined_version;
    bool allow_multiple_definition;
    bool warn_common;
    Choice allow_library_undefined;

    const char *interpreter;
    bool no_interpreter;
    const char *soname;
    StringList run_paths;
    StringList auditors, dependency_auditors, filtees, auxiliary_filtees;
    bool copy_relocations;
    bool pack_relocations;
    bool old_run_path_tag;
    bool gnu_hash;
    bool sysv_hash;
    bool bind_now;
    bool relro;
    bool read_only_dynamic;  // the dynamic section, which then has no entry for debuggers
    Choice text_relocations; // by default they are allowed, with a warning
    uint64_t dynamic_flags;  // for DT_FLAGS_1

    bool gc_sections;
    bool print_gc_sections;
    bool start_stop_gc;
    bool relax;
    bool eh_frame_header;
    CommonOrder common_order;
    SectionOrder section_order;
    Choice executable_stack;
    bool warn_executable_stack;
    uint64_t stack_size;
    uint64_t page_size;
    uint64_t file_page_size; // no larger; segments start at multiples of it in the file
    unsigned errata;         // a bit for each of the target's that is to be avoided
    Strip strip;
    Discard discard;
    Compression compression;
    BuildIdStyle build_id_style;
    Str build_id;

    bool relocatable; // the output is an object; `product` is then PRODUCT_FIXED
    bool keep_relocations;
    bool define_commons;
    bool dissolve_groups;

    Vector(const PropertyKeyword *) properties; // claimed, whatever the inputs say
    Report missing_protections;

    bool has_scripts;  // among the inputs
    bool names_output; // which a script then cannot
    StartList section_starts, segment_starts;
    Paging paging;
    Orphans orphans;
    bool is_flat;      // the output is memory as it is loaded, and not ELF
    bool names_format; // which a script then cannot
    bool joins_code;   // to the read-only data, in one segment
    bool warn_writable_code;
    bool check_sections;
    bool print_memory_usage;

    bool fatal_warnings;
    bool trace;
    StringList traced; // -y
    bool cross_references;
    bool no_demangle;
    StringList why;
    const char *map_file;
    const char *dependency_file;
} LinkOptions;

// Whether options ask for what only a layout by script can give.
static inline bool options_shape_layout(const LinkOptions *options) {
    return options->section_starts.count != 0 || options->segment_starts.count != 0 ||
           options->paging != PAGING_DEMAND || options->is_flat ||
           (options->joins_code && !options->relocatable) || options->orphans != ORPHANS_PLACE;
}

// The name of the output's base version.
static inline const char *options_own_name(const LinkOptions *options) {
    return options->soname ? options->soname : path_base_name(options->output);
}

// Returns the target of the first file that tells one, or else the host's.
const LinkTarget *target_of_inputs(Arena *arena, InputList inputs);

// Returns a linker script that gives the linker's own layout.
const char *built_in_script(Arena *arena, const LinkOptions *options);

// Links and writes the output. Errors go to `diag` and unwind, or end in fail(); either way nothing
// is written. What the options ask to be shown is appended to `report`.
void link_run(Arena *arena, const LinkOptions *options, Diagnostics *diag, Buffer *report);
