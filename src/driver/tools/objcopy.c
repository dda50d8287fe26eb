// The command lines of kiln-objcopy and kiln-strip, which ask for the same edits in slightly
// different words.
#include "base/fail.h"
#include "base/saved_text.h"
#include "driver/tools.h"
#include "driver/tools/object_command.h"
#include "inspect/edit.h"
#include "inspect/processor.h"

// The id of an option that picks a mode or a set is its kind's, plus the mode or the set.
enum {
    KIND_SPAN = 16,
    SHED = 0 * KIND_SPAN,
    LOCALS = 1 * KIND_SPAN,
    SYMBOL = 2 * KIND_SPAN,
    SYMBOL_FILE = 3 * KIND_SPAN,
    SECTION = 4 * KIND_SPAN,
    ADD_SECTION = 5 * KIND_SPAN,
    UPDATE_SECTION,
    DUMP_SECTION,
    RENAME_SECTION,
    SET_FLAGS,
    SET_ALIGNMENT,
    DEBUG_LINK,
    COMPRESS,
    DECOMPRESS,
    REDEFINE,
    REDEFINE_FILE,
    PREFIX,
    LOCALIZE_HIDDEN,
    WEAKEN,
    KEEP_FILE_SYMBOLS,
    WILDCARD,
    INPUT_FORMAT,
    OUTPUT_FORMAT,
    BOTH_FORMATS,
    ARCHITECTURE,
    GAP_FILL,
    PAD_TO,
    OUTPUT,
    KEEP_DATES,
    DETERMINISTIC,
    NOT_DETERMINISTIC,
};

// clang-format off
#define SHARED_OPTIONS \
    OBJECT_FLAG("-g", "--strip-debug", SHED + SHED_DEBUG, "remove debug information"), \
    {"--strip-unneeded", SHED + SHED_UNNEEDED, 0, NULL, "that, and the symbols that no link needs"}, \
    {"--only-keep-debug", SHED + SHED_ALL_BUT_DEBUG, 0, NULL, "keep only what a debugger needs"}, \
    OBJECT_FLAG("-x", "--discard-all", LOCALS + LOCALS_GO, "remove local symbols and debug information"), \
    OBJECT_FLAG("-X", "--discard-locals", LOCALS + LOCALS_TEMPORARY_GO, "remove local symbols that start with .L"), \
    OBJECT_VALUED("-K", "--keep-symbol", SYMBOL + SYMBOLS_KEPT, "NAME", "keep a symbol"), \
    OBJECT_VALUED("-N", "--strip-symbol", SYMBOL + SYMBOLS_STRIPPED, "NAME", "remove a symbol"), \
    {"--keep-file-symbols", KEEP_FILE_SYMBOLS, 0, NULL, "keep the names of source files"}, \
    OBJECT_FLAG("-w", "--wildcard", WILDCARD, "take names of symbols as patterns; !PATTERN excepts"), \
    OBJECT_VALUED("-R", "--remove-section", SECTION + SECTIONS_REMOVED, "PATTERN", "remove sections"), \
    {"--keep-section", SECTION + SECTIONS_KEPT, VALUE_LONG, "PATTERN", "keep sections"}, \
    OBJECT_VALUED("-I", "--input-target", INPUT_FORMAT, "FORMAT", "read binary, or ELF for one processor"), \
    OBJECT_VALUED("-O", "--output-target", OUTPUT_FORMAT, "FORMAT", "write either of those"), \
    OBJECT_VALUED("-F", "--target", BOTH_FORMATS, "FORMAT", "both -I and -O"), \
    OBJECT_FLAG("-p", "--preserve-dates", KEEP_DATES, "keep the file's times"), \
    OBJECT_FLAG("-D", "--enable-deterministic-archives", DETERMINISTIC, "zero members' times and owners (default)"), \
    OBJECT_FLAG("-U", "--disable-deterministic-archives", NOT_DETERMINISTIC, "keep them"), \
    {"--no-merge-notes", OBJECT_NO_EFFECT, 0, NULL, NULL}, \
    OBJECT_QUESTIONS("-h", "-V")

static const Option strip_options[] = {
    OBJECT_VALUED("-o", "--output-file", OUTPUT, "FILE", "write FILE, and leave the input alone"),
    OBJECT_FLAG("-s", "--strip-all", SHED + SHED_ALL, "remove debug information, and all symbols but those in relocations"),
    {"-S", SHED + SHED_DEBUG, 0, NULL, NULL},
    {"-d", SHED + SHED_DEBUG, 0, NULL, NULL},
    SHARED_OPTIONS,
};

static const Option objcopy_options[] = {
    OBJECT_VALUED("-j", "--only-section", SECTION + SECTIONS_ONLY, "PATTERN", "copy only these sections"),
    {"--add-section", ADD_SECTION, VALUE_LONG, "NAME=FILE", "add a section that holds FILE"},
    {"--update-section", UPDATE_SECTION, VALUE_LONG, "NAME=FILE", "replace a section's contents"},
    {"--dump-section", DUMP_SECTION, VALUE_LONG, "NAME=FILE", "write a section's contents to FILE"},
    {"--rename-section", RENAME_SECTION, VALUE_LONG, "OLD=NEW[,FLAGS]", "rename a section"},
    {"--set-section-flags", SET_FLAGS, VALUE_LONG, "PATTERN=FLAGS", "such as alloc,load,readonly,code"},
    {"--set-section-alignment", SET_ALIGNMENT, VALUE_LONG, "PATTERN=BYTES", "align sections"},
    {"--add-gnu-debuglink", DEBUG_LINK, VALUE_LONG, "FILE", "name the file that has the debug information"},
    {"--compress-debug-sections", COMPRESS, VALUE_EQUALS | VALUE_OPTIONAL, "HOW", "zlib, zlib-gnu, zstd or none"},
    {"--decompress-debug-sections", DECOMPRESS, 0, NULL, "expand them"},
    OBJECT_VALUED("-L", "--localize-symbol", SYMBOL + SYMBOLS_LOCALIZED, "NAME", "make a symbol local"),
    OBJECT_VALUED("-G", "--keep-global-symbol", SYMBOL + SYMBOLS_KEPT_GLOBAL, "NAME", "make all others local"),
    {"--localize-hidden", LOCALIZE_HIDDEN, 0, NULL, "make hidden symbols local"},
    {"--globalize-symbol", SYMBOL + SYMBOLS_GLOBALIZED, VALUE_LONG, "NAME", "make a symbol global"},
    OBJECT_VALUED("-W", "--weaken-symbol", SYMBOL + SYMBOLS_WEAKENED, "NAME", "make a symbol weak"),
    {"--weaken", WEAKEN, 0, NULL, "make all global symbols weak"},
    {"--strip-unneeded-symbol", SYMBOL + SYMBOLS_STRIPPED_IF_UNNEEDED, VALUE_LONG, "NAME", "remove a symbol unless a relocation names it"},
    {"--redefine-sym", REDEFINE, VALUE_LONG, "OLD=NEW", "rename a symbol"},
    {"--redefine-syms", REDEFINE_FILE, VALUE_LONG, "FILE", "the same for each line 'OLD NEW'"},
    {"--prefix-symbols", PREFIX, VALUE_LONG, "TEXT", "put TEXT before every symbol's name"},
    {"--keep-symbols", SYMBOL_FILE + SYMBOLS_KEPT, VALUE_LONG, "FILE", "-K for each line"},
    {"--strip-symbols", SYMBOL_FILE + SYMBOLS_STRIPPED, VALUE_LONG, "FILE", "-N for each line"},
    {"--localize-symbols", SYMBOL_FILE + SYMBOLS_LOCALIZED, VALUE_LONG, "FILE", "-L for each line"},
    {"--keep-global-symbols", SYMBOL_FILE + SYMBOLS_KEPT_GLOBAL, VALUE_LONG, "FILE", "-G for each line"},
    {"--weaken-symbols", SYMBOL_FILE + SYMBOLS_WEAKENED, VALUE_LONG, "FILE", "-W for each line"},
    {"--globalize-symbols", SYMBOL_FILE + SYMBOLS_GLOBALIZED, VALUE_LONG, "FILE", "--globalize-symbol for each line"},
    {"--strip-unneeded-symbols", SYMBOL_FILE + SYMBOLS_STRIPPED_IF_UNNEEDED, VALUE_LONG, "FILE", "--strip-unneeded-symbol for each line"},
    OBJECT_VALUED("-B", "--binary-architecture", ARCHITECTURE, "NAME", "checked only: the format decides"),
    {"--gap-fill", GAP_FILL, VALUE_LONG, "BYTE", "with -O binary, fill the gaps with BYTE"},
    {"--pad-to", PAD_TO, VALUE_LONG, "ADDRESS", "with -O binary, go on up to ADDRESS"},
    OBJECT_FLAG("-S", "--strip-all", SHED + SHED_ALL, "remove debug information, and all symbols but those in relocations"),
    SHARED_OPTIONS,
};
// clang-format on

typedef struct {
    Arena *arena;
    EditOptions edit;
    const char *output;
    bool has_wildcards, has_output_format;
} Command;

// Returns the left side of LEFT=RIGHT.
static const char *split_pair(Arena *arena, const Argument *argument, const char **right) {
    const char *equals = strchr(argument->value, '=');
    if (!equals || equals == argument->value || !equals[1])
        fail("'%s' takes %s, not '%s'", argument->option->name, argument->option->value_name,
             argument->value);
    *right = equals + 1;
    return arena_string(arena, (Str){argument->value, (size_t)(equals - argument->value)});
}

// Returns the words of a file that has `per_line` of them on each line that is not empty or a
// comment.
static StringList read_list(Arena *arena, const char *path, uint32_t per_line) {
    File file = file_read_or_fail(arena->heap, path);
    file.contents = checked_text(arena->heap, path, file.contents);
    if (memchr(file.contents.text, '\0', file.contents.length))
        fail("%s: a list of symbols must be text, saved as UTF-8", path);
    StringList words = {0};
    char *rest = arena_string(arena, file.contents);
    for (unsigned number = 1; rest; number++) {
        char *line = strsep(&rest, "\n");
        line[strcspn(line, "#")] = '\0';
        uint32_t first = words.count;
        for (const char *word; (word = strtok_r(NULL, " \t\r", &line));)
            PUSH(arena, &words, word);
        if (words.count != first && words.count != first + per_line)
            fail("%s:%u: expected %s on the line", path, number,
                 per_line == 1 ? "one name" : "two names");
    }
    return words;
}

static void list_symbols(Command *command, NameSet *set, const char *path) {
    StringList names = read_list(command->arena, path, 1);
    for (uint32_t i = 0; i < names.count; i++)
        name_set_add(command->arena, set, names.items[i], command->has_wildcards);
}

static void redefine(Command *command, const char *old, const char *name) {
    MapEntry *entry = map_entry(&command->edit.new_symbol_names, str_from(old));
    if (entry->value)
        fail("symbol '%s' is given two new names", old);
    entry->value = (void *)name;
}

static void redefine_listed(Command *command, const char *path) {
    StringList names = read_list(command->arena, path, 2);
    for (uint32_t i = 0; i < names.count; i += 2)
        redefine(command, names.items[i], names.items[i + 1]);
}

static SectionFlags read_flags(Arena *arena, const char *text) {
    static const struct {
        const char *name;
        uint32_t set, cleared;
        bool has_contents, is_not_loaded;
    } words[] = {
        {"alloc", .set = SHF_ALLOC},
        {"readonly", .cleared = SHF_WRITE},
        {"code", .set = SHF_EXECINSTR},
        {"merge", .set = SHF_MERGE},
        {"strings", .set = SHF_STRINGS},
        {"exclude", .set = SHF_EXCLUDE},
        {"load", .has_contents = true},
        {"contents", .has_contents = true},
        {"noload", .is_not_loaded = true},
        {.name = "data"},
        {.name = "rom"},
        {.name = "debug"},
    };
    SectionFlags flags = {.bits = SHF_WRITE, .is_given = true};
    for (char *rest = arena_duplicate(arena, text); rest;) {
        const char *word = strsep(&rest, ",");
        size_t i = 0;
        while (i < COUNT_OF(words) && strcasecmp(words[i].name, word) != 0)
            i++;
        if (i == COUNT_OF(words))
            fail("'%s' is not a supported section flag", word);
        flags.bits = (flags.bits | words[i].set) & ~(uint64_t)words[i].cleared;
        flags.has_contents |= words[i].has_contents;
        flags.is_not_loaded |= words[i].is_not_loaded;
    }
    return flags;
}

static void add_change(Command *command, const Argument *argument) {
    Arena *arena = command->arena;
    const char *right;
    SectionChange change = {.name = split_pair(arena, argument, &right)};
    if (argument->option->id == SET_ALIGNMENT) {
        change.alignment = object_command_number(argument, right, UINT32_MAX);
        if (!is_power_of_two(change.alignment))
            fail("the alignment '%s' is not a power of two", right);
    } else if (argument->option->id == SET_FLAGS) {
        change.flags = read_flags(arena, right);
    } else {
        size_t length = strcspn(right, ",");
        change.new_name = arena_string(arena, (Str){right, length});
        if (right[length])
            change.flags = read_flags(arena, right + length + 1);
    }
    PUSH(arena, &command->edit.changes, change);
}

static void add_section_file(Arena *arena, SectionFiles *files, const Argument *argument) {
    SectionFile file;
    file.name = split_pair(arena, argument, &file.path);
    PUSH(arena, files, file);
}

// Returns the processor with the format or the architecture that an option names.
static const Processor *named_processor(const Argument *argument) {
    const char *name = argument->value;
    for (const Processor *const *each = processors; *each; each++) {
        const LinkTarget *target = (*each)->link;
        if (argument->option->id != ARCHITECTURE
                ? strcasecmp(name, target->format) == 0
                : strcasecmp(name, target->architecture) == 0 ||
                      ((*each)->family && strcasecmp(name, (*each)->family) == 0))
            return *each;
    }
    object_command_refuse(argument);
}

static void set_format(Command *command, const Argument *argument) {
    bool is_binary = strcasecmp(argument->value, "binary") == 0;
    if (argument->option->id != OUTPUT_FORMAT)
        command->edit.reads_binary = is_binary;
    if (argument->option->id != INPUT_FORMAT) {
        command->edit.writes_binary = is_binary;
        command->has_output_format = true;
    }
    if (!is_binary)
        command->edit.machine = named_processor(argument)->link->machine;
}

static void apply_option(Command *command, const Argument *argument) {
    Arena *arena = command->arena;
    EditOptions *edit = &command->edit;
    const char *value = argument->value;
    int id = argument->option->id, which = id % KIND_SPAN;
    switch (id < ADD_SECTION ? id - which : id) {
    // clang-format off
    case SHED:              edit->shedding = which; break;
    case LOCALS:            edit->locals = which; break;
    case SYMBOL:            name_set_add(arena, &edit->symbols[which], value, command->has_wildcards); break;
    case SYMBOL_FILE:       list_symbols(command, &edit->symbols[which], value); break;
    case SECTION:           name_set_add(arena, &edit->sections[which], value, true); break;
    case ADD_SECTION:       add_section_file(arena, &edit->added, argument); break;
    case UPDATE_SECTION:    add_section_file(arena, &edit->updated, argument); break;
    case DUMP_SECTION:      add_section_file(arena, &edit->dumped, argument); break;
    case RENAME_SECTION:
    case SET_FLAGS:
    case SET_ALIGNMENT:     add_change(command, argument); break;
    case DEBUG_LINK:        edit->debug_link = value; break;
    case REDEFINE_FILE:     redefine_listed(command, value); break;
    case PREFIX:            edit->symbol_prefix = value; break;
    case LOCALIZE_HIDDEN:   edit->localizes_hidden = true; break;
    case WEAKEN:            edit->weakens = true; break;
    case KEEP_FILE_SYMBOLS: edit->keeps_file_symbols = true; break;
    case INPUT_FORMAT:
    case OUTPUT_FORMAT:
    case BOTH_FORMATS:      set_format(command, argument); break;
    case GAP_FILL:          edit->gap_fill = (uint8_t)object_command_number(argument, value, UINT8_MAX); break;
    case PAD_TO:            edit->pad_to = object_command_number(argument, value, UINT64_MAX); break;
    case OUTPUT:            command->output = value; break;
    case KEEP_DATES:        edit->keeps_dates = true; break;
    case DETERMINISTIC:
    case NOT_DETERMINISTIC: edit->keeps_member_details = id == NOT_DETERMINISTIC; break;
    // clang-format on
    case ARCHITECTURE:
        named_processor(argument);
        break;
    case COMPRESS:
    case DECOMPRESS:
        edit->sets_compression = true;
        edit->compression = id == COMPRESS ? compression_named(argument->value) : COMPRESSION_NONE;
        break;
    case REDEFINE: {
        const char *old = split_pair(arena, argument, &value);
        redefine(command, old, value);
        break;
    }
    }
}

static Command *read_command(Arena *arena, const ObjectCommand *words) {
    Command *command = NEW(arena, Command);
    EditOptions *edit = &command->edit;
    command->arena = edit->new_symbol_names.arena = arena;
    for (uint32_t i = 0; i < words->options.count; i++)
        command->has_wildcards |= words->options.items[i].option->id == WILDCARD;
    for (uint32_t i = 0; i < words->options.count; i++)
        apply_option(command, &words->options.items[i]);
    if (!command->has_output_format)
        edit->writes_binary = edit->reads_binary;
    if (!edit->writes_binary && (edit->gap_fill || edit->pad_to))
        fail("'--gap-fill' and '--pad-to' are supported only with '-O binary'");
    if (words->operands.count == 0)
        fail("no input file");
    return command;
}

int objcopy_main(Arena *arena, StringList arguments) {
    const ObjectTool tool = {
        "objcopy",
        "[OPTION...] INPUT [OUTPUT]\nCopies a file and edits it; in place, without OUTPUT.",
        .table = {objcopy_options, COUNT_OF(objcopy_options), false}};
    ObjectCommand words;
    if (!object_command_read(arena, &tool, arguments, &words))
        return 0;
    const Command *command = read_command(arena, &words);
    if (words.operands.count > 2)
        fail("more than one input and one output: '%s'", words.operands.items[2]);
    Inspection *inspection = inspection_create(arena, tool.name);
    edit_file(inspection, &command->edit, words.operands.items[0], LAST(&words.operands));
    return inspection->status;
}

int strip_main(Arena *arena, StringList arguments) {
    const ObjectTool tool = {
        "strip", "[OPTION...] FILE...\nRemoves symbols and debug information, in place.",
        .table = {strip_options, COUNT_OF(strip_options), false}};
    ObjectCommand words;
    if (!object_command_read(arena, &tool, arguments, &words))
        return 0;
    Command *command = read_command(arena, &words);
    EditOptions *edit = &command->edit;
    if (edit->shedding == SHED_NOTHING && edit->locals == LOCALS_STAY &&
        name_set_is_empty(&edit->symbols[SYMBOLS_STRIPPED]))
        edit->shedding = name_set_is_empty(&edit->symbols[SYMBOLS_KEPT]) ? SHED_USUAL : SHED_ALL;
    if (command->output && words.operands.count > 1)
        fail("'-o' takes a single input file");
    Inspection *inspection = inspection_create(arena, tool.name);
    for (uint32_t i = 0; i < words.operands.count; i++) {
        const char *path = words.operands.items[i];
        edit_file(inspection, edit, path, command->output ? command->output : path);
    }
    return inspection->status;
}
