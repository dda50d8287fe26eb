// The stage `link`: the files that took part and why, who defined each symbol, and each
// relocation's bytes before and after.
#include "explain/program.h"

#include "base/file.h"

enum { MOST_OBJECTS = 60 };

// A member is "archive(member)", and the member's name may hold slashes.
static const char *short_name(const char *name) {
    const char *slash = memrchr(name, '/', strcspn(name, "("));
    return *name == '/' && slash ? slash + 1 : name;
}

static bool is_named_input(const Command *command, const char *path) {
    for (uint32_t i = 0; i < command->inputs.count; i++) {
        if (strcmp(command->inputs.items[i].path, path) == 0)
            return true;
    }
    return false;
}

static const char *reason_for(Explanation *explanation, const RecordedObject *object) {
    if (unit_of_object(explanation, &object->file))
        return "compiled just now";
    if (is_named_input(explanation->command, object->file.name))
        return "named on the command line";
    return str_starts_with(str_from(path_base_name(object->file.name)), STR("crt")) ||
                   str_ends_with(str_from(object->file.name), STR("crt1.o"))
               ? "start-up code, which runs before and after main"
               : "named by an option or a script";
}

static void tell_inputs(Explanation *explanation) {
    const LinkRecord *record = &explanation->linked->record;
    ReportTable objects = {.columns = {"Object:code", "Why it is here"}};
    ReportTable members = {.columns = {"Member:code", "Pulled in to define:code", "For:code"}};
    for (const RecordedObject *object = record->objects.items; object <= &LAST(&record->objects);
         object++) {
        const char *name = short_name(object->file.name);
        if (!object->archive)
            ADD_ROW(explanation, &objects, NO_LINE, name, reason_for(explanation, object));
        else if (!object->taken_for)
            ADD_ROW(explanation, &members, NO_LINE, name, "", "--whole-archive");
        else
            ADD_ROW(explanation, &members, NO_LINE, name, object->taken_for,
                    object->taken_by ? short_name(object->taken_by)
                                     : "an option or a shared library");
    }
    report_begin(explanation, PART_PLAIN, "What went in");
    report_table(explanation, &objects);
    if (members.rows.count != 0) {
        report_begin(explanation, members.rows.count > 20 ? PART_FOLDED : PART_OPEN,
                     show_count(explanation->arena, members.rows.count, "archive member"));
        report_note(explanation,
                    "An archive is a bag of objects. One is taken out only if it defines a symbol "
                    "that is still missing, and it may then need others.");
        report_table(explanation, &members);
        report_end(explanation);
    }
    report_end(explanation);
}

static void tell_symbols(Explanation *explanation, const RecordedObject *record,
                         const ExaminedObject *object) {
    const SourceLine *lines = lines_of_symbols(object);
    ReportTable table = {.columns = {"Symbol:code", "Defined by:code", "Address:code"}};
    for (uint32_t i = 1; i < object->symbols.count; i++) {
        const RecordedSymbol *symbol = &record->symbols[i];
        const ListedSymbol *listed = &object->symbols.items[i];
        if (listed->binding == STB_LOCAL)
            continue;
        const char *address = symbol->is_shared ? "known on loading"
                              : symbol->definer ? "dropped as unused"
                                                : "";
        if (symbol->is_defined)
            address = listed->type == STT_TLS ? "one for each thread"
                                              : show_hex(explanation->arena, symbol->address);
        ADD_ROW(explanation, &table, lines[i], listed->name,
                symbol->definer      ? short_name(symbol->definer)
                : symbol->is_defined ? "the linker"
                                     : "no file in the link",
                address);
    }
    report_table(explanation, &table);
}

// Says what the bytes of a patch have come to mean.
static const char *outcome_of(Explanation *explanation, const RecordedSection *placed, Patch patch,
                              bool is_code) {
    Arena *arena = explanation->arena;
    const Linked *program = explanation->linked;
    const LoaderJob *job = loader_job_at(program, placed->address + patch.start);
    if (job)
        return "(left to the loader)";
    Str bytes = {program->file.image.text + placed->offset + patch.start, patch.size};
    if (!is_code) {
        uint64_t value = 0;
        memcpy(&value, bytes.text, MIN(bytes.length, sizeof value));
        return show_hex(arena, value);
    }
    DecodedInstruction instruction =
        decode_instruction(explanation, &program->file, bytes, placed->address + patch.start);
    if (instruction.size != patch.size)
        return "rewritten, with its neighbours";
    if (instruction.reference == REFERS_TO_NOTHING)
        return show_instruction(arena, &instruction, NULL);
    if (instruction.reference == REFERS_TO_PAGE)
        return arena_format(arena, "the page at %s", show_hex(arena, instruction.target));
    uint32_t section = section_around(&program->file, instruction.target);
    return arena_format(arena, "%s in %s", show_hex(arena, instruction.target),
                        section ? elf_section_name(&program->file, &program->file.sections[section])
                                : "no section");
}

static void tell_relocations(Explanation *explanation, const RecordedObject *record,
                             const ExaminedObject *object) {
    Arena *arena = explanation->arena;
    ReportTable table = {.columns = {"Place:code", "Wants:code", "Before:bytes", "After:bytes",
                                     "Now leads to:code"}};
    for (uint32_t i = 1; i < object->file.section_count; i++) {
        const ExaminedSection *section = &object->sections[i];
        const RecordedSection *placed = &record->sections[i];
        for (uint32_t j = 0; placed->output && j < section->relocations.count; j++) {
            const Elf64_Rela *relocation = &section->relocations.items[j];
            Patch patch = patch_of(object, i, relocation);
            ADD_ROW(explanation, &table, line_of_place(object, i, relocation->r_offset),
                    name_of_place(object, i, relocation->r_offset),
                    name_of_target(object, i, relocation),
                    show_patch(arena, section->bytes.text, patch, relocation),
                    show_patch(arena, explanation->linked->file.image.text + placed->offset, patch,
                               relocation),
                    outcome_of(explanation, placed, patch, section->starts.count != 0));
        }
    }
    report_table(explanation, &table);
}

typedef void ObjectTeller(Explanation *explanation, const RecordedObject *record,
                          const ExaminedObject *object);

// In a large link, as a static one is, the members of libraries that -l found are left out.
static void tell_objects(Explanation *explanation, ObjectTeller *tell) {
    const LinkRecord *link = &explanation->linked->record;
    for (const RecordedObject *record = link->objects.items; record <= &LAST(&link->objects);
         record++) {
        if (!unit_of_object(explanation, &record->file))
            continue;
        report_begin(explanation, PART_OPEN, record->file.name);
        tell(explanation, record, examine_object(explanation, &record->file));
        report_end(explanation);
    }
    for (const RecordedObject *record = link->objects.items; record <= &LAST(&link->objects);
         record++) {
        bool is_bulk = record->archive && link->objects.count > MOST_OBJECTS &&
                       !is_named_input(explanation->command, record->archive);
        if (is_bulk || unit_of_object(explanation, &record->file))
            continue;
        const ExaminedObject *object = examine_object(explanation, &record->file);
        if (object->symbols.count <= 1)
            continue;
        report_begin(explanation, PART_FOLDED, short_name(record->file.name));
        tell(explanation, record, object);
        report_end(explanation);
    }
}

bool explain_link(Explanation *explanation) {
    if (!explanation->linked || explanation->command->is_relocatable)
        return false;
    report_begin(explanation, PART_PLAIN, NULL);
    tell_inputs(explanation);
    report_begin(explanation, PART_PLAIN, "Who defined each symbol");
    report_note(explanation, "Each name that a file uses is matched with one definition. Those in "
                             "shared libraries have no address until the program is loaded.");
    tell_objects(explanation, tell_symbols);
    report_end(explanation);
    report_begin(explanation, PART_PLAIN, "Filling in the blanks");
    report_note(explanation,
                "With the addresses known, each relocation's bytes can be written. Most hold a "
                "distance from the code that uses them, with its lowest byte first.");
    tell_objects(explanation, tell_relocations);
    report_end(explanation);
    report_end(explanation);
    return true;
}
