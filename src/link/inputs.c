// The inputs. Those on the command line are found and parsed first, in any order. Then they are
// taken from left to right, and each archive or library answers only the references made before it.
#include "base/output.h"
#include "base/saved_text.h"
#include "link/passes.h"
#include "link/script/script.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>

enum { PARALLEL_INPUTS = 200, DEEPEST_SCRIPT = 32 };

static bool is_for_target(const Link *link, Str image) {
    return elf_is_readable(image) &&
           ((const ElfHeader *)image.text)->e_machine == link->target->machine;
}

// Returns the target whose format a script names in OUTPUT_FORMAT, or NULL.
static const LinkTarget *target_of_script(Str text) {
    const char *command = memmem(text.text, text.length, "OUTPUT_FORMAT", strlen("OUTPUT_FORMAT"));
    const char *end =
        command ? memchr(command, ')', (size_t)(text.text + text.length - command)) : NULL;
    for (const LinkTarget *const *target = link_targets; end && *target; target++) {
        if (memmem(command, (size_t)(end - command), (*target)->format, strlen((*target)->format)))
            return *target;
    }
    return NULL;
}

// Returns the object that speaks for a file: itself, or an archive's first member.
static Str sample_object(Arena *arena, const char *path, Str image) {
    if (!archive_has_magic(image))
        return image;
    Archive archive = archive_open(path, image);
    if (archive.first_member >= image.length)
        return STR("");
    ArchiveMember member = archive_member(&archive, archive.first_member);
    if (member.contents.text)
        return member.contents;
    File file;
    bool is_read = file_map(arena->heap, archive_member_path(arena, path, member.name), &file);
    return is_read ? file.contents : STR("");
}

static bool is_foreign(const Link *link, Arena *arena, const char *path, Str image) {
    Str sample = sample_object(arena, path, image);
    if (elf_has_magic(sample))
        return !is_for_target(link, sample);
    const LinkTarget *named = sample.text == image.text ? target_of_script(image) : NULL;
    return named && named != link->target;
}

const LinkTarget *target_of_inputs(Arena *arena, InputList inputs) {
    for (const Input *input = inputs.items; input < inputs.items + inputs.count; input++) {
        File file = {.contents = input->image};
        if ((input->kind != INPUT_FILE && input->kind != INPUT_SCRIPT) || input->mode.is_raw ||
            (!input->image.text && !file_map_regular(arena->heap, input->name, &file)))
            continue;
        Str sample = sample_object(arena, input->name, file.contents);
        const LinkTarget *target =
            elf_is_readable(sample) ? link_target_for(((const ElfHeader *)sample.text)->e_machine)
                                    : target_of_script(sample);
        if (target)
            return target;
    }
    return link_target_for(host_machine->elf_machine);
}

// Joins up to four strings; printf would cost a small link more than the opening of the file.
static const char *join(Arena *arena, const char *a, const char *b, const char *c, const char *d) {
    char *text = arena_allocate(arena, strlen(a) + strlen(b) + strlen(c) + strlen(d) + 1);
    stpcpy(stpcpy(stpcpy(stpcpy(text, a), b), c), d);
    return text;
}

void add_default_folders(const Link *link, StringList *folders) {
    static const char *const roots[] = {"/usr/local/lib", "/lib", "/usr/lib"};
    Arena *arena = link->arena;
    const char *sysroot = link->options->sysroot;
    for (size_t i = 0; i < COUNT_OF(roots); i++)
        PUSH(arena, folders, join(arena, sysroot, roots[i], "/", link->target->system->triple));
    for (size_t i = 0; i < COUNT_OF(roots); i++)
        PUSH(arena, folders, join(arena, sysroot, roots[i], "64", ""));
    for (size_t i = 0; i < COUNT_OF(roots); i++)
        PUSH(arena, folders, join(arena, sysroot, roots[i], "", ""));
    PUSH(arena, folders, join(arena, sysroot, "/usr/", link->target->system->triple, "/lib"));
}

static InputFile *new_file(Arena *arena, const char *path, File contents) {
    InputFile *file = NEW(arena, InputFile);
    file->path = path;
    file->file = contents;
    return file;
}

InputFile *open_candidate(const Link *link, Arena *arena, const char *path) {
    File file;
    if (!file_map(arena->heap, path, &file)) {
        if (errno != ENOENT && errno != ENOTDIR && errno != EISDIR && errno != EACCES)
            fail("cannot read '%s': %s", path, strerror(errno));
        return NULL;
    }
    if (is_foreign(link, arena, path, file.contents))
        return NULL;
    return new_file(arena, path, file);
}

// Tries each of `names` in each library folder.
static InputFile *search_folders(const Link *link, Arena *arena, const char *const *names,
                                 size_t count) {
    for (uint32_t i = 0; i < link->library_folders.count; i++) {
        for (size_t j = 0; j < count; j++) {
            const char *path = join(arena, link->library_folders.items[i], "/", names[j], "");
            InputFile *file = open_candidate(link, arena, path);
            if (file) {
                file->searched_name = names[j];
                return file;
            }
        }
    }
    return NULL;
}

static InputFile *find_library(const Link *link, Arena *arena, const Input *input) {
    const char *names[2];
    size_t count = 0;
    if (input->name[0] == ':') {
        names[count++] = input->name + 1;
    } else {
        if (!input->mode.is_static)
            names[count++] = join(arena, "lib", input->name, ".so", "");
        names[count++] = join(arena, "lib", input->name, ".a", "");
    }
    InputFile *file = search_folders(link, arena, names, count);
    // Programs such as Python's ctypes take any libNAME in this message for a file that exists.
    if (!file)
        fail("cannot find -l%s: no library folder has it%s", input->name,
             input->mode.is_static ? " as an archive" : "");
    return file;
}

// A relative path in a script may be from the script's folder, the current one or a library folder.
static InputFile *find_for_script(const Link *link, Arena *arena, const char *name,
                                  const char *script) {
    const char *folder = path_folder(arena, script);
    InputFile *file = open_candidate(link, arena, join(arena, folder, name, "", ""));
    if (!file)
        file = open_candidate(link, arena, name);
    if (!file)
        file = search_folders(link, arena, &name, 1);
    if (!file)
        fail("%s: cannot find '%s'", script, name);
    return file;
}

// A path is below the system root if it says so, or if it is absolute and its script lies there.
const char *apply_sysroot(const Link *link, Arena *arena, const char *path, const char *script) {
    const char *sysroot = link->options->sysroot;
    if (path[0] == '=' || str_starts_with(str_from(path), STR("$SYSROOT")))
        return join(arena, sysroot, path + (path[0] == '=' ? 1 : strlen("$SYSROOT")), "", "");
    char real[PATH_MAX];
    bool is_inside = script && *sysroot && realpath(script, real) &&
                     str_starts_with(str_from(real), str_from(join(arena, sysroot, "/", "", "")));
    return is_inside ? join(arena, sysroot, path, "", "") : path;
}

static InputFile *find_input(const Link *link, Arena *arena, const Input *input,
                             const char *script) {
    File file = {.contents = input->image};
    if (input->kind == INPUT_LIBRARY)
        return find_library(link, arena, input);
    if (script && !strchr("/=$", input->name[0]))
        return find_for_script(link, arena, input->name, script);
    const char *path = script ? apply_sysroot(link, arena, input->name, script) : input->name;
    if (!input->image.text && !file_map(arena->heap, path, &file))
        fail("cannot find '%s': %s", path, strerror(errno));
    if (input->mode.is_just_symbols)
        file.contents = object_from_addresses(link, arena, path, file.contents);
    else if (input->mode.is_raw)
        file.contents = object_from_data(link, arena, path, file.contents);
    return new_file(arena, path, file);
}

static void parse_file(const Link *link, Arena *arena, InputFile *file) {
    Str image = file->file.contents;
    if (archive_has_magic(image)) {
        file->archive = open_archive(arena, file);
        return;
    }
    if (!elf_has_magic(image) && (text_flaw(image) || !memchr(image.text, '\0', image.length))) {
        file->file.contents = checked_text(arena->heap, file->path, image);
        return;
    }
    ElfFile elf = open_for_link(link, file->path, image);
    if (elf.header->e_type != ET_DYN) {
        file->object = read_object(link, arena, &elf);
        file->object->is_mapped = file->file.is_mapped;
        return;
    }
    Library *library = file->library = NEW(arena, Library);
    library->elf = elf_open_library(arena, &elf);
    library->name = library->elf.soname;
    if (!library->name)
        library->name = file->searched_name ? file->searched_name : file->path;
}

// Inputs with the same key are the same file, which is opened once.
static Str input_key(Arena *arena, const Input *input, const char *script) {
    if (input->kind == INPUT_LIBRARY)
        return str_from(join(arena, input->mode.is_static ? "\ns" : "\nd", input->name, "", ""));
    if (script && input->name[0] != '/')
        return str_from(join(arena, script, "\n", input->name, ""));
    if (input->mode.is_just_symbols)
        return str_from(join(arena, "\nj", input->name, "", ""));
    return str_from(input->mode.is_raw ? join(arena, "\nb", input->name, "", "") : input->name);
}

static void open_input(Link *link, size_t index, Arena *arena) {
    if (link->opened[index])
        *link->opened[index] = *find_input(link, arena, &link->options->inputs.items[index], NULL);
}

static void parse_input(Link *link, size_t index, Arena *arena) {
    if (link->opened[index])
        parse_file(link, arena, link->opened[index]);
}

static void open_command_line(Link *link) {
    const InputList *inputs = &link->options->inputs;
    link->opened = NEW_ARRAY(link->arena, InputFile *, inputs->count);
    for (uint32_t i = 0; i < inputs->count; i++) {
        const Input *input = &inputs->items[i];
        if (!input->name)
            continue;
        if (!input->image.text) {
            MapEntry *entry = map_entry(&link->files_by_name, input_key(link->arena, input, NULL));
            if (entry->value)
                continue;
            entry->value = link->opened[i] = NEW(link->arena, InputFile);
            PUSH(link->arena, &link->files, link->opened[i]);
        } else {
            link->opened[i] = NEW(link->arena, InputFile);
        }
    }
    if (inputs->count >= PARALLEL_INPUTS)
        enlist_workers(link);
    for_each(link, inputs->count, open_input);
    for (uint32_t i = 0; i < inputs->count; i++) {
        Str image = link->opened[i] ? link->opened[i]->file.contents : STR("");
        if (is_for_target(link, image) && ((const ElfHeader *)image.text)->e_type == ET_REL)
            weigh_objects(link, image.length);
    }
    for_each(link, inputs->count, parse_input);
}

static InputFile *file_for(Link *link, const Input *input, const char *script) {
    MapEntry *entry = map_entry(&link->files_by_name, input_key(link->arena, input, script));
    if (!entry->value) {
        entry->value = find_input(link, link->arena, input, script);
        parse_file(link, link->arena, entry->value);
        PUSH(link->arena, &link->files, entry->value);
    }
    return entry->value;
}

static void search_file(Link *link, InputFile *file) {
    if (file->archive)
        search_archive(link, file->archive);
    else
        add_library(link, file->library, true);
}

// Goes round the archives and libraries of a group until a round adds nothing.
static void search_group(Link *link, uint32_t first) {
    for (uint32_t wanted = UINT32_MAX; wanted != link->wanted.count;) {
        wanted = link->wanted.count;
        for (uint32_t i = first; i < link->searched.count; i++)
            search_file(link, link->searched.items[i]);
    }
}

static void take_inputs(Link *link, InputList inputs, const char *script, unsigned depth);

static void take_file(Link *link, InputFile *file, InputMode mode, unsigned depth) {
    if (link->options->trace)
        buffer_format(link->report, "%s\n", file->path);
    if (file->object) {
        if (file->is_used)
            parse_file(link, link->arena, file);
        file->is_used = true;
        add_object(link, file->object);
    } else if (file->archive && mode.whole_archive) {
        add_whole_archive(link, file->archive);
    } else if (file->archive) {
        search_archive(link, file->archive);
        PUSH(link->arena, &link->searched, file);
    } else if (file->library) {
        if (mode.is_static)
            fail("attempted static link of dynamic object '%s'", file->path);
        add_library(link, file->library, mode.as_needed);
        PUSH(link->arena, &link->searched, file);
    } else {
        if (depth == DEEPEST_SCRIPT)
            fail("%s: scripts nest more than %d deep: does it name itself?", file->path, depth);
        take_inputs(link, read_input_script(link, file, mode), file->path, depth + 1);
    }
}

static void take_inputs(Link *link, InputList inputs, const char *script, unsigned depth) {
    Vector(uint32_t) group_starts = {0};
    for (uint32_t i = 0; i < inputs.count; i++) {
        const Input *input = &inputs.items[i];
        if (input->kind == INPUT_GROUP_START) {
            PUSH(link->arena, &group_starts, link->searched.count);
        } else if (input->kind == INPUT_GROUP_END) {
            assert(group_starts.count != 0);
            search_group(link, group_starts.items[--group_starts.count]);
        } else {
            InputFile *file = script ? NULL : link->opened[i];
            take_file(link, file ? file : file_for(link, input, script), input->mode, depth);
        }
    }
}

static void take_command_line(void *argument) {
    Link *link = argument;
    const InputList *inputs = &link->options->inputs;
    for (uint32_t i = 0; i < inputs->count; i++) {
        if (link->opened[i] && link->opened[i]->archive && !inputs->items[i].mode.whole_archive)
            expect_search(link, link->opened[i]->archive);
    }
    take_inputs(link, *inputs, NULL, 0);
    if (link->script)
        take_inputs(link, missing_script_inputs(link), "", 0);
}

static void protect_inputs(const Link *link) {
    if (link->options->image)
        return;
    for (uint32_t i = 0; i < link->files.count; i++)
        file_note_input(link->arena->heap, link->files.items[i]->path, &link->files.items[i]->file);
    output_spare_inputs(link->arena->heap, link->options->output);
}

void read_inputs(Link *link) {
    const LinkOptions *options = link->options;
    for (uint32_t i = 0; i < options->library_folders.count; i++)
        PUSH(link->arena, &link->library_folders,
             apply_sysroot(link, link->arena, options->library_folders.items[i], NULL));
    if (!options->no_default_folders)
        add_default_folders(link, &link->library_folders);
    open_command_line(link);
    with_errands(link, take_command_line);
    protect_inputs(link);
    link->is_dynamic = link->is_pic || link->libraries.count != 0;
    link->has_loader = link->is_shared || link->libraries.count != 0 ||
                       (link->is_dynamic && !options->no_interpreter);
}
