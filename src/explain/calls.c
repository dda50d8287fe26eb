// A call's way into a library. The program is linked once for each way of binding, and the way is
// then read out of its bytes, one instruction at a time.
#include "explain/program.h"

#include "base/file.h"

enum { MOST_CALLS = 40, MOST_STEPS_SHOWN = 8 };

typedef enum { BINDING_LAZY, BINDING_NOW, BINDING_STATIC, BINDING_COUNT } Binding;

static const struct {
    const char *title, *words[3], *story;
} bindings[] = {
    {"Lazy binding",
     {"-zlazy"},
     "The address is looked up on the first call, so the GOT must stay writable."},
    {"Full RELRO",
     {"-znow", "-zrelro"},
     "With -Wl,-z,now all addresses are looked up before main, and the GOT is then locked."},
    {"Static linking",
     {NULL},
     "With -static the library's code is copied into the program, and nothing is looked up by "
     "name."},
};

typedef struct {
    const ExaminedObject *object;
    uint32_t section;
    const Elf64_Rela *relocation;
} Call;

typedef struct {
    Explanation *explanation;
    const Linked *program;
    const char *name;
    const RecordedSymbol *callee;
    ReportTable steps;
} Way;

static Binding binding_of(const Linked *program) {
    ElfDynamic dynamic = elf_dynamic(&program->file);
    if (!elf_dynamic_value(&dynamic, DT_NEEDED))
        return BINDING_STATIC;
    bool is_now = elf_dynamic_value(&dynamic, DT_FLAGS) & DF_BIND_NOW ||
                  elf_dynamic_value(&dynamic, DT_FLAGS_1) & DF_1_NOW;
    return is_now ? BINDING_NOW : BINDING_LAZY;
}

// Returns NULL if the program cannot be linked so.
static const Linked *link_with(Explanation *explanation, Binding binding) {
    bool has_relro = elf_find_segment(&explanation->linked->file, PT_GNU_RELRO);
    if (binding == binding_of(explanation->linked) && (has_relro || binding != BINDING_NOW))
        return explanation->linked;
    Command command = *explanation->command;
    if (command.is_shared && binding == BINDING_STATIC)
        return NULL;
    command.is_static = binding == BINDING_STATIC;
    command.is_static_pie = false;
    command.is_pie &= !command.is_static;
    KEEP(explanation->arena, &command.link_words);
    for (const char *const *word = bindings[binding].words; *word; word++)
        PUSH(explanation->arena, &command.link_words, *word);
    return explain_run_link(explanation, &command, &(Buffer){.arena = explanation->arena});
}

static const char *section_at(const Way *way, uint64_t address) {
    const ElfFile *file = &way->program->file;
    return elf_section_name(file, &file->sections[section_around(file, address)]);
}

static void add_step(Way *way, SourceLine at, const char *where, uint64_t address, const char *code,
                     const char *meaning) {
    ADD_ROW(way->explanation, &way->steps, at, where,
            address ? show_hex(way->explanation->arena, address) : "", code, meaning);
}

static DecodedInstruction decode_at(const Way *way, uint64_t address) {
    const ElfFile *file = &way->program->file;
    return decode_instruction(way->explanation, file, elf_bytes_from(file, address), address);
}

static const char *show_jump(const Way *way, const DecodedInstruction *instruction) {
    Arena *arena = way->explanation->arena;
    bool has_target = instruction->reference != REFERS_TO_NOTHING;
    return show_instruction(arena, instruction,
                            has_target ? show_hex(arena, instruction->target) : NULL);
}

// Shows code as far as the end of a jump through the GOT, and returns the slot's address.
static uint64_t follow_code(Way *way, SourceLine at, const char *where, uint64_t address,
                            const char *meaning) {
    uint64_t slot = 0, end = 0;
    for (unsigned i = 0; i < MOST_STEPS_SHOWN && (end == 0 || address < end); i++) {
        DecodedInstruction instruction = decode_at(way, address);
        add_step(way, at, where, address, show_jump(way, &instruction), i == 0 ? meaning : "");
        if (end == 0 && instruction.jump.size != 0) {
            slot = instruction.jump.slot;
            end = address + instruction.jump.size;
        }
        address = instruction.reference == REFERS_TO_CODE ? instruction.target
                                                          : address + instruction.size;
    }
    return slot;
}

static void follow_slot(Way *way, uint64_t slot) {
    Arena *arena = way->explanation->arena;
    const ElfFile *file = &way->program->file;
    const LoaderJob *job = loader_job_at(way->program, slot);
    const ElfSegment *relro = elf_find_segment(file, PT_GNU_RELRO);
    const char *where =
        relro && slot - relro->p_vaddr < relro->p_memsz ? "GOT, read-only" : "GOT, writable";
    Str word = elf_bytes_from(file, slot);
    if (!job || !job->symbol || !job->is_for_plt || binding_of(way->program) != BINDING_LAZY ||
        word.length < sizeof(ElfLong)) {
        add_step(way, NO_LINE, where, slot, arena_format(arena, "address of %s", way->name),
                 !job          ? "Written by the linker."
                 : job->symbol ? "Written by the dynamic linker, before main."
                               : "Start-up code picks the version that suits the processor.");
        return;
    }
    uint64_t stub = *(const ElfLong *)word.text;
    add_step(way, NO_LINE, where, slot, show_hex(arena, stub),
             "At first the slot leads back into the PLT.");
    follow_code(way, NO_LINE, "PLT", stub, "First call only: say which function is wanted.");
    add_step(way, NO_LINE, "Dynamic linker", 0, arena_format(arena, "look up \"%s\"", way->name),
             "It writes the address into the slot, so later calls skip all this.");
}

static void tell_way(Explanation *explanation, const Linked *program, const Call *call) {
    const RecordedObject *record = record_of(program, call->object);
    uint32_t symbol = ELF64_R_SYM(call->relocation->r_info);
    Way way = {explanation,
               program,
               call->object->symbols.items[symbol].name,
               &record->symbols[symbol],
               {"way", .columns = {"Where", "Address", "What", "Why"}}};
    if (!record->sections[call->section].output)
        return;
    uint64_t start = patch_of(call->object, call->section, call->relocation).start;
    uint64_t address = record->sections[call->section].address + start;
    DecodedInstruction first = decode_at(&way, address);
    SourceLine at = line_of_place(call->object, call->section, start);
    const char *caller = name_of_place(call->object, call->section, start);
    if (first.jump.size != 0) {
        follow_slot(&way, follow_code(&way, at, caller, address, ""));
    } else {
        add_step(&way, at, caller, address, show_jump(&way, &first), "");
        if (str_starts_with(str_from(section_at(&way, first.target)), STR(".plt")))
            follow_slot(&way, follow_code(&way, NO_LINE, "PLT", first.target,
                                          "Jump to wherever the GOT slot says."));
    }
    bool is_direct = way.steps.rows.count == 1;
    add_step(&way, NO_LINE, way.callee->definer ? path_base_name(way.callee->definer) : "Elsewhere",
             is_direct ? first.target : 0, way.name,
             is_direct ? "The call goes straight here." : "");
    report_table(explanation, &way.steps);
}

static void tell_call(Explanation *explanation, const Linked *const *programs, const Call *call,
                      bool is_first) {
    const char *name = call->object->symbols.items[ELF64_R_SYM(call->relocation->r_info)].name;
    report_begin(explanation, is_first ? PART_OPEN : PART_FOLDED,
                 arena_format(explanation->arena, "A call to %s", name));
    for (Binding binding = 0; binding < BINDING_COUNT; binding++) {
        const Linked *program = programs[binding];
        report_begin(explanation, PART_PLAIN,
                     arena_format(explanation->arena, "%s%s", bindings[binding].title,
                                  program == explanation->linked ? " (this build)" : ""));
        report_note(explanation,
                    program ? bindings[binding].story : "This build cannot be linked in this way.");
        if (program)
            tell_way(explanation, program, call);
        report_end(explanation);
    }
    report_end(explanation);
}

static bool calls_library(Explanation *explanation, const Linked *program, const Call *call) {
    const RecordedObject *record = record_of(program, call->object);
    if (!record->symbols[ELF64_R_SYM(call->relocation->r_info)].is_shared ||
        !record->sections[call->section].output)
        return false;
    Patch patch = patch_of(call->object, call->section, call->relocation);
    Str code = {program->file.image.text + record->sections[call->section].offset + patch.start,
                call->object->sections[call->section].bytes.length - patch.start};
    DecodedInstruction instruction = decode_instruction(explanation, &program->file, code, 0);
    return instruction.size == patch.size &&
           (instruction.reference == REFERS_TO_CODE || instruction.jump.size != 0);
}

typedef Vector(Call) CallList;

// Finds the first call to each function.
static CallList find_calls(Explanation *explanation, const Linked *program) {
    CallList calls = {0};
    Map seen = {.arena = explanation->arena};
    for (uint32_t i = 0; i < explanation->units.count; i++) {
        const ExaminedObject *object = examine_unit(explanation, &explanation->units.items[i]);
        for (uint32_t j = 1; j < object->file.section_count; j++) {
            const ExaminedSection *section = &object->sections[j];
            for (uint32_t k = 0; section->starts.count != 0 && k < section->relocations.count;
                 k++) {
                Call call = {object, j, &section->relocations.items[k]};
                Str name =
                    str_from(object->symbols.items[ELF64_R_SYM(call.relocation->r_info)].name);
                if (calls.count == MOST_CALLS || map_get(&seen, name) ||
                    !calls_library(explanation, program, &call))
                    continue;
                map_entry(&seen, name)->value = explanation;
                PUSH(explanation->arena, &calls, call);
            }
        }
    }
    return calls;
}

void tell_calls(Explanation *explanation) {
    const Linked *programs[BINDING_COUNT] = {link_with(explanation, BINDING_LAZY)};
    CallList calls =
        programs[BINDING_LAZY] ? find_calls(explanation, programs[BINDING_LAZY]) : (CallList){0};
    report_begin(explanation, PART_PLAIN, "Calling into a library");
    report_note(explanation,
                calls.count == 0
                    ? "These sources call no function of a shared library."
                    : "A library's address is not known when the program is linked. So a call goes "
                      "to a stub in the PLT (procedure linkage table), which jumps through a slot "
                      "in the GOT (global offset table), and only the slot is filled in later. "
                      "Here is the same call, linked in three ways.");
    for (Binding binding = BINDING_NOW; calls.count != 0 && binding < BINDING_COUNT; binding++)
        programs[binding] = link_with(explanation, binding);
    for (uint32_t i = 0; i < calls.count; i++)
        tell_call(explanation, programs, &calls.items[i], i == 0);
    report_end(explanation);
}
