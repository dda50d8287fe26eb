// Which makefiles are read and where they are found: -f, the default names, MAKEFILES and
// `include`.
#include "base/file.h"
#include "base/saved_text.h"
#include "make/source.h"

#include <errno.h>
#include <sys/stat.h>

static const char *const default_names[] = {"GNUmakefile", "makefile", "Makefile"};
static const char *const default_folders[] = {"/usr/gnu/include", "/usr/local/include",
                                              "/usr/include"};

static void add_include_folder(Make *make, Variable *list, const char *folder) {
    struct stat status;
    Str name = str_from(folder);
    if (str_starts_with(name, STR("~")))
        name = expand_tilde(make, name);
    if (stat(name.text, &status) != 0 || !S_ISDIR(status.st_mode))
        return;
    while (name.length > 1 && str_ends_with(name, STR("/")))
        name.length--;
    PUSH(make->arena, &make->reader->include_folders, arena_string(make->arena, name));
    variable_append(make, list, name);
}

void reader_create(Make *make) {
    Reader *reader = make->reader = NEW(make->arena, Reader);
    reader->makefile_list = variable_find(make, NULL, STR("MAKEFILE_LIST"));
    reader->default_goal = variable_find(make, NULL, STR(".DEFAULT_GOAL"));
    reader->recipe_prefix = variable_find(make, NULL, STR(".RECIPEPREFIX"));
    Variable *list =
        variable_define(make, STR(".INCLUDE_DIRS"), STR(""), ORIGIN_DEFAULT, FLAVOR_RECURSIVE);
    for (uint32_t i = 0; i < make->options.include_folders.count; i++)
        add_include_folder(make, list, make->options.include_folders.items[i]);
    for (size_t i = 0; i < COUNT_OF(default_folders); i++)
        add_include_folder(make, list, default_folders[i]);
}

const MakefileList *reader_makefiles(const Make *make) {
    return &make->reader->makefiles;
}

static void note_makefile(Make *make, Makefile makefile) {
    PUSH(make->arena, &make->reader->makefiles, makefile);
    Variable *list = make->reader->makefile_list;
    if (makefile.error == 0 && list->origin <= ORIGIN_FILE) {
        list->is_undefined = false;
        variable_append(make, list, str_from(makefile.name));
    }
}

// Returns the text of the makefile at `place` with plain newlines, and each line ending at any NUL.
static Str clean_text(Make *make, Location place, Str text) {
    text = plain_text(make->heap, text);
    if (!str_find(text, '\r') && !str_find(text, '\0'))
        return text;
    Buffer plain = {.arena = make->arena};
    bool is_ignored = false;
    for (size_t i = 0; i < text.length; i++) {
        if (text.text[i] == '\n') {
            place.line++;
            is_ignored = false;
        } else if (text.text[i] == '\0' && !is_ignored) {
            make_error(make, place, "warning: NUL character seen; rest of line ignored");
            is_ignored = true;
        }
        if (!is_ignored && !str_starts_with(str_after(text, i), STR("\r\n")))
            buffer_byte(&plain, text.text[i]);
    }
    return buffer_contents(&plain);
}

// Fills in the makefile's error, and its name if it is found in an include folder.
static Str load_makefile(Make *make, Makefile *makefile) {
    const StringList *folders = &make->reader->include_folders;
    if (make->options.standard_input && strcmp(makefile->name, STANDARD_INPUT_NAME) == 0)
        return *make->options.standard_input;
    File file;
    if (file_read(make->heap, makefile->name, &file))
        return file.contents;
    makefile->error = errno;
    if (errno == EISDIR || errno == EMFILE || errno == ENFILE || errno == ENOMEM)
        make_fatal(make, NOWHERE, "%s: %s", makefile->name, strerror(errno));
    bool searches = makefile->is_included && makefile->name[0] != '/';
    for (uint32_t i = 0; searches && i < folders->count; i++) {
        const char *path = arena_format(make->arena, "%s/%s", folders->items[i], makefile->name);
        if (file_read(make->heap, path, &file)) {
            makefile->name = without_dot_slash(str_from(path)).text;
            makefile->error = 0;
            return file.contents;
        }
    }
    return STR("");
}

// Returns the errno if the file cannot be read, or else 0.
static int read_makefile(Make *make, const Scope *scope, Makefile makefile,
                         bool sets_default_goal) {
    Str text = load_makefile(make, &makefile);
    note_makefile(make, makefile);
    Location outer = make->reading;
    make->reading = (Location){makefile.name, 1};
    const char *flaw = text_flaw(text);
    if (flaw)
        make_fatal(make, make->reading, "%s", flaw);
    read_source(&(Source){.make = make,
                          .scope = scope,
                          .rest = clean_text(make, make->reading, text),
                          .next_line = 1,
                          .is_file = true,
                          .sets_default_goal = sets_default_goal});
    make->reading = outer;
    return makefile.error;
}

void read_include(Source *source, Str text, bool is_optional) {
    Make *make = source->make;
    Buffer *expanded = scratch_expand(make, source->scope, text);
    Words names = {0};
    split_names(make, buffer_contents(expanded), NAMES_GLOB, &names);
    for (uint32_t i = 0; i < names.count; i++)
        names.items[i] = arena_str(make->arena, names.items[i]);
    scratch_release(make, expanded);

    ReadAhead *ahead = read_ahead_create(make, &names);
    for (uint32_t i = 0; i < names.count; i++) {
        Makefile makefile = {names.items[i].text, make->reading, 0, is_optional, true};
        bool is_routine =
            make->reader->default_goal->value.length > 0 && recipe_prefix(make) == '\t';
        const DependencyFile *file = is_routine ? read_ahead_get(ahead, i) : NULL;
        if (file) {
            note_makefile(make, makefile);
            dependency_file_record(make, file, makefile.name);
        } else {
            read_makefile(make, source->scope, makefile, source->sets_default_goal);
        }
    }
}

static bool read_default_makefile(Make *make) {
    for (size_t i = 0; i < COUNT_OF(default_names); i++) {
        struct stat status;
        if (stat(default_names[i], &status) != 0)
            continue;
        int error = read_makefile(make, NULL, (Makefile){.name = default_names[i]}, true);
        if (error != 0)
            make_error(make, NOWHERE, "%s: %s", default_names[i], strerror(error));
        return true;
    }
    // Makefiles are remade from the last to the first.
    for (size_t i = COUNT_OF(default_names); i-- > 0;)
        note_makefile(make, (Makefile){default_names[i], NOWHERE, ENOENT, true, false});
    return false;
}

bool read_makefiles(Make *make) {
    const MakeOptions *options = &make->options;
    for (uint32_t i = 0; i < options->evaluations.count; i++)
        read_text(make, NULL, str_from(options->evaluations.items[i]));
    for (Str names = expand_variable(make, NULL, STR("MAKEFILES")), name; next_word(&names, &name);)
        read_makefile(make, NULL,
                      (Makefile){arena_string(make->arena, name), NOWHERE, 0, true, true}, false);
    for (uint32_t i = 0; i < options->makefiles.count; i++) {
        Str name = without_dot_slash(str_from(options->makefiles.items[i]));
        if (str_starts_with(name, STR("~")))
            name = expand_tilde(make, name);
        int error = read_makefile(make, NULL, (Makefile){.name = name.text}, true);
        if (error != 0)
            make_error(make, NOWHERE, "%s: %s", name.text, strerror(error));
    }
    return options->makefiles.count > 0 || read_default_makefile(make);
}
