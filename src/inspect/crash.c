// Explaining a crash from outside: the program's stack is read through /proc, and walked and named
// with the files that it has mapped.
#include "inspect/crash.h"

#include "base/fail.h"
#include "base/file.h"
#include "inspect/locator.h"

#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

// Of a deep stack only the two ends are shown. A damaged one may have no end.
enum { INNERMOST_SHOWN = 40, OUTERMOST_SHOWN = 16, MOST_FRAMES = 1 << 23 };
// A function may use this much below its stack pointer, and main is called at most this deep.
enum { RED_ZONE = 256, START_UP_FRAMES = 12 };

// A mapping that holds code.
typedef struct {
    uint64_t begin, end, offset;
    const char *path;
    bool is_program, was_opened;
    ElfFile file;
    uint64_t bias;      // what loading added to the file's addresses
    Unwinder *unwinder; // NULL if the file cannot be read
    Locator locator;    // made when a frame is first shown
} Module;

// A frame, or several in a row that stand at one place.
typedef struct {
    uint64_t address; // within the instruction
    uint32_t number, count;
} Call;

typedef struct {
    Arena *arena;
    int memory;
    Str guest;
    uint64_t page_address; // of `page`, or 0
    char page[PAGE_BYTES];
    Vector(Module) modules;
    Vector(Call) calls;
    uint64_t stack_top, first_frame_end;
} Crash;

static bool read_word(void *context, uint64_t address, uint64_t *word) {
    Crash *crash = context;
    uint64_t offset = address % PAGE_BYTES, start = address - offset;
    if (start == 0 || offset > PAGE_BYTES - sizeof *word)
        return false;
    if (start != crash->page_address) {
        if (pread(crash->memory, crash->page, PAGE_BYTES, (off_t)start) != PAGE_BYTES)
            return false;
        crash->page_address = start;
    }
    memcpy(word, crash->page + offset, sizeof *word);
    return true;
}

static void list_modules(Crash *crash, uint64_t thread) {
    const char *program = arena_format(crash->arena, "/proc/%" PRIu64 "/exe", thread);
    const char *list = arena_format(crash->arena, "/proc/%" PRIu64 "/maps", thread);
    struct stat status;
    File maps;
    if (stat(program, &status) != 0 || !file_read(crash->arena->heap, list, &maps))
        fail("cannot read '%s'", list);
    for (char *rest = arena_string(crash->arena, maps.contents); rest;) {
        const char *line = strsep(&rest, "\n");
        Module module = {0};
        char rights[5];
        uint64_t inode;
        int length;
        if (sscanf(line, "%" SCNx64 "-%" SCNx64 " %4s %" SCNx64 " %*s %" SCNu64 " %n",
                   &module.begin, &module.end, rights, &module.offset, &inode, &length) != 5 ||
            rights[2] != 'x')
            continue;
        module.is_program = crash->guest.text ? line[length] == '\0' : inode == status.st_ino;
        module.path = module.is_program ? program : line + length;
        PUSH(crash->arena, &crash->modules, module);
    }
}

// The kernel's own library is no file, and lies whole in memory.
static Str module_image(const Crash *crash, const Module *module) {
    File file;
    if (module->is_program && crash->guest.text)
        return crash->guest;
    if (module->path[0] == '/')
        return file_map(crash->arena->heap, module->path, &file) ? file.contents : (Str){0};
    if (strcmp(module->path, "[vdso]") != 0)
        return (Str){0};
    char *bytes = arena_allocate(crash->arena, module->end - module->begin);
    ssize_t count = pread(crash->memory, bytes, module->end - module->begin, (off_t)module->begin);
    return (Str){bytes, (size_t)MAX(count, 0)};
}

static void open_module(const Crash *crash, Module *module) {
    module->was_opened = true;
    Str image = module_image(crash, module);
    if (!elf_is_readable(image))
        return;
    module->file = elf_open(module->path, image);
    ElfSegments segments = elf_segments(&module->file);
    bool is_fixed = module->file.header->e_type == ET_EXEC;
    for (uint32_t i = 0; !is_fixed && i < segments.count; i++) {
        const ElfSegment *segment = &segments.items[i];
        if (segment->p_type == PT_LOAD && segment->p_flags & PF_X &&
            segment->p_offset < module->offset + (unsigned)getpagesize())
            module->bias = module->begin - module->offset + segment->p_offset - segment->p_vaddr;
    }
    module->unwinder = unwinder_create(crash->arena, &module->file);
}

// Returns NULL unless `address` lies in a file that can be read.
static Module *module_at(const Crash *crash, uint64_t address) {
    for (uint32_t i = 0; i < crash->modules.count; i++) {
        Module *module = &crash->modules.items[i];
        if (address < module->begin || address >= module->end)
            continue;
        if (!module->was_opened)
            open_module(crash, module);
        return module->unwinder ? module : NULL;
    }
    return NULL;
}

// The frame that a signal interrupted, from the ucontext_t at address `context`.
static StackFrame interrupted_frame(const UnwoundProcess *process, uint64_t context) {
    StackFrame frame = {.was_interrupted = true};
    for (size_t i = 0; i < host_frames.context_word_count; i++) {
        process->read_word(process->context,
                           context + host_frames.context_words[i] * sizeof(uint64_t), &frame.code);
        if (i < UNWOUND_REGISTERS)
            frame.registers[i] = frame.code;
    }
    return frame;
}

// As unwinder_step, for a frame that has been called and has not yet run an instruction.
static bool undo_call(const UnwoundProcess *process, StackFrame *frame) {
    frame->was_interrupted = false;
    if (!host_frames.call_pushes) {
        frame->code = frame->registers[host_frames.link_register];
        return true;
    }
    uint64_t top = frame->registers[host_frames.stack_pointer];
    frame->registers[host_frames.stack_pointer] += sizeof top;
    return process->read_word(process->context, top, &frame->code);
}

static void walk_stack(Crash *crash, uint64_t context) {
    UnwoundProcess process = {read_word, crash, host_frames.stack_pointer};
    StackFrame frame = interrupted_frame(&process, context);
    crash->stack_top = frame.registers[host_frames.stack_pointer];
    for (uint32_t number = 0; number < MOST_FRAMES; number++) {
        uint64_t address = frame.code - !frame.was_interrupted;
        if (crash->calls.count != 0 && LAST(&crash->calls).address == address)
            LAST(&crash->calls).count++;
        else
            PUSH(crash->arena, &crash->calls, (Call){address, number, 1});
        const Module *module = module_at(crash, address);
        // An interrupted function may have nothing on the stack; any other has a return address.
        uint64_t lowest = frame.registers[host_frames.stack_pointer] + !frame.was_interrupted;
        // A call through a bad pointer stops where there is no code.
        if (module ? !unwinder_step(module->unwinder, address - module->bias, &process, &frame)
                   : !frame.was_interrupted || !undo_call(&process, &frame))
            return;
        frame.code &= host_frames.address_mask;
        if (number == 0 && module)
            crash->first_frame_end = frame.registers[host_frames.stack_pointer];
        if (!frame.was_interrupted &&
            (frame.code == 0 || frame.registers[host_frames.stack_pointer] < lowest))
            return;
    }
}

static Location locate(const Crash *crash, uint64_t address) {
    Location location = {0};
    Module *module = module_at(crash, address);
    uint32_t section = module ? section_around(&module->file, address - module->bias) : 0;
    if (section == 0)
        return location;
    if (!module->locator.sections)
        module->locator = locator_create(crash->arena, &module->file);
    locator_find(&module->locator, section, address - module->bias, &location);
    // In a stripped file, the nearest symbol may be that of another function.
    const MappedSymbol *nearest =
        symbol_run_find(&module->locator.map.of_section[section], address - module->bias);
    if (!location.scope && nearest && nearest->symbol->size != 0 &&
        address - module->bias - nearest->value >= nearest->symbol->size)
        location.function = NULL;
    return location;
}

static void put_place(Buffer *out, SourcePlace place) {
    buffer_format(out, " at %s:%u", place.name ? place.name : place.path, place.line);
}

static void put_call(const Crash *crash, Call call, Buffer *out) {
    const Module *module = module_at(crash, call.address);
    Location location = locate(crash, call.address);
    buffer_format(out, "  #%-3u ", call.number);
    if (location.function)
        buffer_text(out, location.function);
    else
        buffer_format(out, "0x%" PRIx64, call.address - (module ? module->bias : 0));
    if (location.place.path && location.place.line)
        put_place(out, location.place);
    if (module && !module->is_program)
        buffer_format(out, " (%s)", path_base_name(module->path));
    buffer_byte(out, '\n');
    for (const DwarfFunction *scope = location.scope; scope && scope->caller;
         scope = scope->caller) {
        buffer_format(out, "       inlined in %s", scope->caller->name ? scope->caller->name : "?");
        if (scope->call.path)
            put_place(out, scope->call);
        buffer_byte(out, '\n');
    }
    if (call.count > 1)
        buffer_format(out, "       ... and %u more of the same\n", call.count - 1);
}

// What lies beyond main is the same in every program.
static uint32_t calls_up_to_main(const Crash *crash) {
    uint32_t count = crash->calls.count;
    for (uint32_t end = count; end != 0 && count - end <= START_UP_FRAMES; end--) {
        uint64_t address = crash->calls.items[end - 1].address;
        const Module *module = module_at(crash, address);
        const char *function =
            module && module->is_program ? locate(crash, address).function : NULL;
        if (function && strcmp(function, "main") == 0)
            return end;
    }
    return count;
}

static void put_calls(const Crash *crash, Buffer *out) {
    const Call *calls = crash->calls.items;
    uint32_t count = calls_up_to_main(crash);
    for (uint32_t i = 0; i < count; i++) {
        if (i == INNERMOST_SHOWN && count - i > OUTERMOST_SHOWN + 1) {
            i = count - OUTERMOST_SHOWN;
            buffer_format(out, "       ... %u more frames\n",
                          calls[i].number - calls[INNERMOST_SHOWN].number);
        }
        put_call(crash, calls[i], out);
    }
}

void crash_describe(Arena *arena, int memory, Str guest, Buffer *out) {
    CrashRecord record;
    if (read(memory, &record, sizeof record) != sizeof record)
        fail("cannot read the memory of the program that crashed");
    siginfo_t information = {0};
    bool has_address =
        pread(memory, &information, sizeof information, (off_t)record.information) > 0 &&
        information.si_code > 0 && information.si_code != SI_KERNEL &&
        (record.signal == SIGSEGV || record.signal == SIGBUS);
    uint64_t address = (uintptr_t)information.si_addr;
    buffer_format(out, "kiln-run: the program crashed: %s", strsignal((int)record.signal));
    if (has_address)
        buffer_format(out, " at address 0x%" PRIx64, address);
    buffer_byte(out, '\n');

    Crash crash = {.arena = arena, .memory = memory, .guest = guest};
    list_modules(&crash, record.thread);
    walk_stack(&crash, record.context);
    if (has_address && address >= crash.stack_top - RED_ZONE && address < crash.first_frame_end)
        buffer_text(out, "kiln-run: the stack has overflowed\n");
    put_calls(&crash, out);
}
