// Linking the units' objects in memory, with the arguments that `kiln cc` would give the linker.
#include "explain/program.h"

#include "base/options.h"
#include "driver/cc/system.h"
#include "driver/tools/ld.h"

typedef struct {
    Explanation *explanation;
    Command command;
    Diagnostics *diag;
    Linked *program;
} Linking;

static void list_loader_jobs(Arena *arena, Linked *program) {
    const ElfFile *file = &program->file;
    SymbolList symbols = symbol_list_read(arena, file, SHT_DYNSYM);
    program->jobs.arena = arena;
    for (const ElfSection *table = file->sections; table < file->sections + file->section_count;
         table++) {
        if (table->sh_type != SHT_RELA || !(table->sh_flags & SHF_ALLOC))
            continue;
        uint32_t count;
        const ElfRelocation *records = elf_records(file, table, sizeof *records, &count);
        for (const ElfRelocation *record = records; record < records + count; record++) {
            uint32_t symbol = ELF64_R_SYM(record->r_info);
            LoaderJob job = {symbol ? symbols.items[symbol].name : NULL,
                             strcmp(elf_section_name(file, table), ".rela.plt") == 0};
            Str address = BYTES_OF(record->r_offset);
            map_entry(&program->jobs, address)->value = arena_copy(arena, &job, sizeof job);
        }
    }
}

const LoaderJob *loader_job_at(const Linked *program, uint64_t address) {
    return map_get(&program->jobs, BYTES_OF(address));
}

const RecordedObject *record_of(const Linked *program, const ExaminedObject *object) {
    const RecordedObject *record = program->record.objects.items;
    while (record->file.image.text != object->file.image.text)
        record++;
    return record;
}

static void link_units(void *argument) {
    Linking *linking = argument;
    const Explanation *explanation = linking->explanation;
    Arena *arena = explanation->arena;
    Command *command = &linking->command;
    MemoryInput *objects = NEW_ARRAY(arena, MemoryInput, explanation->units.count);
    for (uint32_t i = 0; i < explanation->units.count; i++) {
        const ExplainedUnit *unit = &explanation->units.items[i];
        objects[i] = (MemoryInput){.name = unit->step.path, .image = unit->object};
        command->link_words.items[unit->link_word] = unit->step.path;
    }
    StringList arguments = expand_response_files(arena, link_arguments(command, "a.out"));
    Linked *program = NEW(arena, Linked);
    ld_link_recorded(arena, arguments, objects, explanation->units.count, linking->diag,
                     &program->record);
    program->file = elf_open("a.out", program->record.image);
    list_loader_jobs(arena, program);
    linking->program = program;
}

Linked *explain_run_link(Explanation *explanation, const Command *command, Buffer *messages) {
    Linking linking = {explanation, *command,
                       diag_create(explanation->arena->heap, NULL, NULL, "kiln-ld"), NULL};
    diag_attempt(linking.diag, link_units, &linking);
    diag_render(linking.diag, messages);
    return linking.program;
}
