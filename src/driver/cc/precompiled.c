// A precompiled header is a compile that was stopped at the end of a header: the image of its heap,
// which is read back to the same address and goes on. No structure needs code to write or read it.
// In exchange, an image serves only the very program that made it, loaded at the same place.
//
// The file is the preprocessor's label, a Seal, and the image.
#include "driver/cc/precompiled.h"

#include "base/fail.h"
#include "base/map.h"
#include "base/stopwatch.h"
#include "pp/precompiled.h"

#include <elf.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

// Far from where a program, its stack and its libraries are put.
#define USUAL_ADDRESS ((uintptr_t)32 << 30)
enum { IMAGE_ALIGNMENT = 64, LONGEST_LABEL = PATH_MAX + 64 };

typedef struct {
    uint64_t program;
    uint64_t settings;
    uint64_t heap_address;
    uint64_t size;
    uint64_t checksum; // of the image, which starts with its Front, and of all the above
} Seal;

// The linker defines this, in the program or library that holds Kiln.
extern const Elf64_Ehdr own_file __asm__("__ehdr_start") __attribute__((visibility("hidden")));

// Tells this build, at this address, from all others. Returns 0 if it has no build id.
static uint64_t identify_program(void) {
    const char *start = (const char *)&own_file;
    const Elf64_Phdr *segments = (const Elf64_Phdr *)(start + own_file.e_phoff);
    uint64_t first_address = UINT64_MAX;
    for (unsigned i = 0; i < own_file.e_phnum; i++)
        if (segments[i].p_type == PT_LOAD)
            first_address = MIN(first_address, segments[i].p_vaddr);
    for (unsigned i = 0; i < own_file.e_phnum; i++) {
        if (segments[i].p_type != PT_NOTE)
            continue;
        const char *notes = start + (segments[i].p_vaddr - first_address);
        for (size_t at = 0; at < segments[i].p_filesz;) {
            const Elf64_Nhdr *note = (const Elf64_Nhdr *)(notes + at);
            at = align_up(at + sizeof *note + note->n_namesz, segments[i].p_align);
            if (note->n_type == NT_GNU_BUILD_ID)
                return XXH3_64bits_withSeed(notes + at, note->n_descsz, (uintptr_t)start);
            at = align_up(at + note->n_descsz, segments[i].p_align);
        }
    }
    return 0;
}

static void append_words(Buffer *bytes, StringList *words) {
    buffer_append(bytes, &words->count, sizeof words->count);
    for (uint32_t i = 0; i < words->count; i++)
        buffer_append(bytes, words->items[i], strlen(words->items[i]) + 1);
    *words = (StringList){0};
}

static void append_name(Buffer *bytes, const char **name) {
    buffer_text(bytes, *name ? *name : "");
    buffer_byte(bytes, '\0');
    *name = NULL;
}

// Every setting counts unless it is struck out here. Where headers are found and what __FILE__
// gives are left to pp_resume, which judges them by their effect.
static uint64_t hash_settings(const Front *front, Arena *arena) {
    FrontSettings rest;
    memcpy(&rest, &front->settings, sizeof rest);
    Buffer bytes = {.arena = arena};
    for (uint32_t i = 0; i < rest.pp.macros.count; i++)
        buffer_format(&bytes, "%d%s%c", rest.pp.macros.items[i].undefines,
                      rest.pp.macros.items[i].text, '\0');
    memset(&rest.pp.macros, 0, sizeof rest.pp.macros);
    append_words(&bytes, &rest.pp.assertions);
    append_words(&bytes, &rest.pp.macro_files);
    append_name(&bytes, &rest.dialect.input_charset);
    append_name(&bytes, &rest.dialect.execution_charset);
    rest.pp.forced_includes = rest.pp.prefix_maps = (StringList){0};
    rest.pp.quote_folders = rest.pp.user_folders = rest.pp.system_folders = (StringList){0};
    rest.pp.builtin_folder = NULL;
    rest.pp.missing_header_hint = NULL;
    rest.pp.dialect = NULL;
    rest.warnings.is_on[WARNING_INVALID_PCH] = rest.warnings.is_error[WARNING_INVALID_PCH] = 0;
    rest.warnings.hides_source = rest.warnings.hides_option = false;
    rest.warnings.color = TOGGLE_UNSET;
    buffer_append(&bytes, &rest, sizeof rest);
    return hash_bytes(buffer_contents(&bytes));
}

static uint64_t checksum(const Seal *seal, const void *image) {
    return XXH3_64bits_withSeed(image, seal->size, XXH3_64bits(seal, offsetof(Seal, checksum)));
}

static void destroy_heap(void *heap) {
    heap_destroy(heap);
}

// ---- Making one

Heap *precompiled_heap(Heap *owner) {
    Heap *heap = heap_create_near(USUAL_ADDRESS);
    heap->holds_all_files = true;
    heap->owner = owner;
    heap_defer(owner, destroy_heap, heap);
    return heap;
}

void precompiled_read(Front *front, Arena *scratch) {
    pp_record(front->pp, scratch);
    activity_enter(ACTIVITY_PARSING);
    parser_suspend(front_parser(front));
}

Str precompiled_save(Front *front, Arena *arena) {
    const Heap *heap = front->arena.heap;
    Buffer file = {.arena = arena};
    pp_append_label(front->pp, &file);
    Seal seal = {identify_program(), hash_settings(front, arena), (uintptr_t)heap->base,
                 (size_t)(heap->base + heap->used - (char *)front), 0};

    memset(&front->settings, 0, sizeof front->settings);
    heap_expose(heap);
    seal.checksum = checksum(&seal, front);
    buffer_append(&file, &seal, sizeof seal);
    buffer_append(&file, front, seal.size);
    return buffer_contents(&file);
}

// ---- Using one

typedef struct {
    Front *fresh;
    int descriptor;
    Heap *heap;
    Front *front;
    const char *flaw;
} Trial;

static const char *load_image(Trial *trial) {
    static const char damaged[] = "it is damaged";
    char start[LONGEST_LABEL + sizeof(Seal)];
    ssize_t count = read(trial->descriptor, start, sizeof start);
    size_t offset = pp_label_length((Str){start, (size_t)MAX(count, 0)});
    if (offset == 0)
        return "it is not a precompiled header of Kiln's";
    Seal seal;
    if ((size_t)count < offset + sizeof seal)
        return damaged;
    memcpy(&seal, start + offset, sizeof seal);
    offset += sizeof seal;
    if (seal.program == 0 || seal.program != identify_program())
        return "it was made by another build of Kiln";
    if (seal.settings != hash_settings(trial->fresh, &trial->fresh->arena))
        return "it was made with other options or macros";
    struct stat status;
    if (fstat(trial->descriptor, &status) != 0 || (uint64_t)status.st_size - offset != seal.size)
        return damaged;
    trial->heap = heap_create_near(seal.heap_address);
    if ((uintptr_t)trial->heap->base != seal.heap_address)
        return "the memory that it needs is in use";
    trial->heap->owner = trial->fresh->arena.heap;
    trial->front = heap_take(trial->heap, seal.size, IMAGE_ALIGNMENT);
    count = pread(trial->descriptor, trial->front, seal.size, (off_t)offset);
    return (size_t)count == seal.size && checksum(&seal, trial->front) == seal.checksum ? NULL
                                                                                        : damaged;
}

static void try_file(void *argument) {
    Trial *trial = argument;
    const char *flaw = load_image(trial);
    if (!flaw) {
        front_set(trial->front, &trial->fresh->settings);
        flaw = pp_resume(trial->front->pp, trial->fresh->pp);
    }
    trial->flaw = flaw ? arena_duplicate(&trial->fresh->arena, flaw) : NULL;
}

// Whatever goes wrong here is left for the ordinary reading of the header to meet and report.
static Trial try_path(Front *fresh, const char *path) {
    Trial trial = {fresh, open(path, O_RDONLY | O_CLOEXEC),
                   .flaw = "it cannot be read, or a file that it needs cannot"};
    if (trial.descriptor < 0)
        return trial;
    attempt(try_file, &trial, &(Failure){0});
    close(trial.descriptor);
    if (!trial.flaw)
        heap_defer(fresh->arena.heap, destroy_heap, trial.heap);
    else if (trial.heap)
        heap_destroy(trial.heap);
    return trial;
}

Front *precompiled_find(Front *fresh, Buffer *marks) {
    StringList paths = pp_list_precompiled(fresh->pp);
    StringList flaws = {0};
    for (uint32_t i = 0; i < paths.count; i++) {
        Trial trial = try_path(fresh, paths.items[i]);
        buffer_format(marks, "%c %s\n", trial.flaw ? 'x' : '!', paths.items[i]);
        if (!trial.flaw)
            return trial.front;
        PUSH(&fresh->arena, &flaws, trial.flaw);
    }
    for (uint32_t i = 0; i < flaws.count; i++)
        diag_warning(fresh->diag, WARNING_INVALID_PCH, NO_POSITION, "%s: not used because %s",
                     paths.items[i], flaws.items[i]);
    return fresh;
}
