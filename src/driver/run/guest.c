// Linking a guest at a fixed address, copying it there and calling it. Debuggers and the report of
// a crash find its symbols and lines through gdb's interface for generated code.
#include "driver/run/guest.h"

#include "base/fail.h"
#include "base/file.h"
#include "driver/run/crash_handler.h"
#include "driver/tools/ld.h"
#include "obj/elf_read.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

// Far above Kiln's malloc heap, yet near enough for code to reach Kiln's `stdout` directly.
enum { GUEST_BASE = 0x70000000, GUEST_LIMIT = 0x7f000000, LARGEST_IMAGE = 16 << 20 };

// A guest's crash handler starts Kiln by this name, and no other handler does.
#define OWN_PROGRAM "/proc/self/exe"

// These layouts and the two names are gdb's.
typedef struct CodeEntry {
    struct CodeEntry *next, *previous;
    Str image;
} CodeEntry;

typedef struct {
    uint32_t version, action;
    const CodeEntry *relevant, *first;
} CodeList;

enum { CODE_WAS_ADDED = 1 };

// NOLINTBEGIN(bugprone-reserved-identifier)
__attribute__((used)) volatile CodeList __jit_debug_descriptor = {.version = 1};
__attribute__((used, noinline)) void __jit_debug_register_code(void) {
    __asm__ volatile("" ::: "memory");
}
// NOLINTEND(bugprone-reserved-identifier)

struct Guest {
    const CodeEntry *code;
    void (*catch_crashes)(void);
    int (*main)(int, char **, char **);
    int argument_count;
    char *arguments[];
};

typedef struct {
    Command command; // a copy, since the crash handler is added to it
    MemoryInputs objects;
    StringList arguments;
    Map imports;
    Guest *guest;
} Job;

static void *at(uint64_t address) {
    return (void *)address; // NOLINT(performance-no-int-to-ptr): the linker chose the address
}

static uint64_t page_size(void) {
    return (uint64_t)getpagesize();
}

static bool find_import(void *imports, const char *name, uint64_t *address) {
    *address = (uintptr_t)map_get(imports, str_from(name));
    return *address != 0;
}

static Str link_guest(Job *job) {
    Command *command = &job->command;
    Arena *arena = command->arena;
    const char *const options[] = {"-m",
                                   command->dialect.machine->linker_emulation,
                                   "-static",
                                   "-nostdlib",
                                   "--eh-frame-hdr",
                                   "--entry=main",
                                   "--require-defined=main"};
    MemoryInputs objects = {0};
    command->link_words = (StringList){0};
    string_list_append(arena, &command->link_words, options, COUNT_OF(options));
    for (uint32_t i = 0; i < job->objects.count; i++) {
        PUSH(arena, &objects, job->objects.items[i]);
        PUSH(arena, &command->link_words, job->objects.items[i].name);
    }
    add_crash_handler(command, &objects, OWN_PROGRAM);
    Diagnostics *diag = diag_create(arena->heap, NULL, NULL, "kiln-ld");
    LinkHost host = {&job->imports, find_import, find_import, GUEST_BASE};
    Buffer report = {.arena = arena};
    Str image = ld_link_embedded(arena, command->link_words, objects.items, objects.count, &host,
                                 diag, &report);
    // What the linker has to say, it says in the ordinary link.
    diag_render(diag, &report);
    if (report.length != 0)
        unwind();
    return image;
}

// Maps the segments, writable for now. Below them go a copy of the whole file and, first of all,
// its entry for debuggers, which a ruined malloc heap then cannot harm.
static const CodeEntry *map_guest(const ElfFile *file) {
    ElfSegments segments = elf_segments(file);
    uint64_t start = GUEST_BASE - align_up(sizeof(CodeEntry) + file->image.length, page_size());
    uint64_t filled = 0, end = 0;
    for (const ElfSegment *part = segments.items; part < segments.items + segments.count; part++) {
        if (part->p_flags & PF_W && part->p_flags & PF_X) // such as a stack that is to be executed
            unwind();
        if (part->p_type == PT_LOAD) {
            filled = part->p_vaddr + part->p_filesz;
            end = part->p_vaddr + part->p_memsz;
        }
    }
    if (file->image.length > LARGEST_IMAGE || end > GUEST_LIMIT ||
        mmap(at(start), end - start, PROT_READ | PROT_WRITE,
             MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0) != at(start))
        unwind();
    madvise(at(start), filled - start, MADV_POPULATE_WRITE); // one call for many faults
    for (const ElfSegment *part = segments.items; part < segments.items + segments.count; part++) {
        if (part->p_type == PT_LOAD)
            memcpy(at(part->p_vaddr), file->image.text + part->p_offset, part->p_filesz);
    }
    CodeEntry *code = at(start);
    code->image = (Str){memcpy(code + 1, file->image.text, file->image.length), file->image.length};
    return code;
}

// Each relocation that is left names a slot for a function of the host, and holds its address.
static void fill_slots(const ElfFile *file, const ElfSection *section) {
    const Elf64_Rela *slots = (const Elf64_Rela *)(file->image.text + section->sh_offset);
    for (size_t i = 0; i < section->sh_size / sizeof *slots; i++)
        memcpy(at(slots[i].r_offset), &slots[i].r_addend, sizeof slots[i].r_addend);
}

static void protect(uint64_t start, uint64_t end, int rights) {
    start -= start % page_size();
    if (mprotect(at(start), end - start, rights) != 0)
        unwind();
}

static void protect_guest(const ElfFile *file, const CodeEntry *code) {
    ElfSegments segments = elf_segments(file);
    for (const ElfSegment *part = segments.items; part < segments.items + segments.count; part++) {
        uint64_t end = part->p_vaddr + part->p_memsz;
        if (part->p_type == PT_LOAD && part->p_flags & PF_X)
            __builtin___clear_cache(at(part->p_vaddr), at(end));
        if (part->p_type == PT_GNU_RELRO)
            protect(part->p_vaddr, end - end % page_size(), PROT_READ);
        else if (part->p_type == PT_LOAD && !(part->p_flags & PF_W))
            protect(part->p_vaddr == GUEST_BASE ? (uintptr_t)code : part->p_vaddr, end,
                    part->p_flags & PF_X ? PROT_READ | PROT_EXEC : PROT_READ);
    }
}

// Some of the words lie in Kiln's heap, so all are copied. The list ends in NULL.
static Guest *create_guest(StringList arguments) {
    arguments.count--;
    Guest *guest = calloc(1, sizeof(Guest) + string_list_packed_size(arguments));
    if (!guest)
        unwind();
    guest->argument_count = (int)arguments.count;
    string_list_pack(arguments, guest->arguments);
    return guest;
}

static void load(void *argument) {
    Job *job = argument;
    if (!can_be_guest(&job->command, job->objects, job->arguments.items, &job->imports))
        return;
    ElfFile file = elf_open("guest", link_guest(job));
    const CodeEntry *code = map_guest(&file);
    void (*catch_crashes)(void) = NULL;
    for (uint32_t i = 0; i < file.section_count; i++) {
        const ElfSection *section = elf_section(&file, i);
        if (section->sh_type == SHT_RELA)
            fill_slots(&file, section);
        else if (section->sh_type == SHT_INIT_ARRAY) // the handler's is the only constructor
            memcpy(&catch_crashes, at(section->sh_addr), sizeof catch_crashes);
    }
    protect_guest(&file, code);
    job->guest = create_guest(job->arguments);
    job->guest->code = code;
    job->guest->catch_crashes = catch_crashes;
    job->guest->main = (int (*)(int, char **, char **))at(file.header->e_entry);
}

Guest *guest_load(const Command *command, MemoryInputs objects, StringList arguments) {
    Job job = {*command, objects, arguments, {.arena = command->arena}, NULL};
    Failure ignored;
    // A Kiln that was built to be loaded anywhere is out of a guest's reach.
    if ((uintptr_t)&__jit_debug_descriptor < GUEST_BASE)
        attempt(load, &job, &ignored);
    return job.guest;
}

void guest_run(const Guest *guest) {
    __jit_debug_descriptor.relevant = __jit_debug_descriptor.first = guest->code;
    __jit_debug_descriptor.action = CODE_WAS_ADDED;
    __jit_debug_register_code();
    char **arguments = (char **)guest->arguments;
    program_invocation_name = arguments[0];
    program_invocation_short_name = (char *)path_base_name(arguments[0]);
    clearerr(stderr);
    guest->catch_crashes();
    errno = 0;
    exit(guest->main(guest->argument_count, arguments, environ));
}

static bool peek(int memory, const volatile void *address, void *bytes, size_t size) {
    return pread(memory, bytes, size, (off_t)(uintptr_t)address) == (ssize_t)size;
}

// The two processes run one program at one address.
Str guest_read_image(Arena *arena, int memory) {
    CodeList list;
    CodeEntry code;
    if (strcmp(at(getauxval(AT_EXECFN)), OWN_PROGRAM) != 0 ||
        !peek(memory, &__jit_debug_descriptor, &list, sizeof list) ||
        !peek(memory, list.first, &code, sizeof code) || code.image.length > LARGEST_IMAGE)
        return (Str){0};
    char *bytes = arena_allocate(arena, code.image.length);
    return peek(memory, code.image.text, bytes, code.image.length) ? (Str){bytes, code.image.length}
                                                                   : (Str){0};
}
