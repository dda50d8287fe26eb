// Reading an object for the stages that show it. The object is the one that `kiln cc` would make,
// so it may have no debug information: lines come from a second compilation with -g, and are
// trusted for each section whose bytes are the same in both.
#include "explain/examine.h"

#include <ctype.h>
#include <stdlib.h>

enum { LONGEST_QUOTE = 32 };

DecodedInstruction decode_instruction(Explanation *explanation, const ElfFile *file, Str code,
                                      uint64_t address) {
    const Disassembler *disassembler = processor_of(file)->disassembler;
    if (!explanation->decoder)
        explanation->decoder = disassembler->create(explanation->arena, 0);
    explanation->register_pattern = disassembler->register_pattern;
    DecodedInstruction instruction = {0};
    if (code.length != 0)
        disassembler->decode(explanation->decoder, code, address, &instruction);
    return instruction;
}

const char *show_instruction(Arena *arena, const DecodedInstruction *instruction,
                             const char *target) {
    const char *joint = target && instruction->reference < REFERS_TO_CODE ? "  # " : "";
    char *text = arena_string(arena, (Str){instruction->text, instruction->text_length});
    const char *operands = strchr(text, '\t');
    if (operands)
        text = arena_format(arena, "%-6.*s %s", (int)(operands - text), text, operands + 1);
    return arena_format(arena, "%s%s%s", text, joint, target ? target : "");
}

static const RelocationType *type_of(const ExaminedObject *object, const Elf64_Rela *relocation) {
    const LinkTarget *target = processor_of(&object->file)->link;
    uint32_t number = ELF64_R_TYPE(relocation->r_info);
    return &target->relocation_types[number < target->relocation_type_count ? number : 0];
}

static int compare_relocations(const void *left, const void *right) {
    const Elf64_Rela *a = left, *b = right;
    return THREE_WAY(a->r_offset, b->r_offset);
}

static void read_relocations(ExaminedObject *object, const ElfSection *table) {
    if (!(elf_section(&object->file, table->sh_info)->sh_flags & SHF_ALLOC))
        return;
    ExaminedSection *section = &object->sections[table->sh_info];
    uint32_t count;
    const ElfRelocation *records = elf_records(&object->file, table, sizeof *records, &count);
    for (uint32_t i = 0; i < count; i++) {
        Elf64_Rela relocation = records[i];
        uint64_t size = type_of(object, &relocation)->size;
        if (size != 0 && relocation.r_offset < section->bytes.length &&
            size <= section->bytes.length - relocation.r_offset &&
            ELF64_R_SYM(relocation.r_info) < object->symbols.count)
            PUSH(object->explanation->arena, &section->relocations, relocation);
    }
    if (section->relocations.count != 0)
        qsort(section->relocations.items, section->relocations.count, sizeof(Elf64_Rela),
              compare_relocations);
}

// Code may hold data, so decoding starts afresh at each label.
static void find_instructions(ExaminedObject *object, uint32_t index) {
    ExaminedSection *section = &object->sections[index];
    const SymbolRun *labels = &object->labels.of_section[index];
    uint32_t next = 0;
    for (uint64_t offset = 0; offset < section->bytes.length;) {
        while (next < labels->count && labels->items[next].value <= offset)
            next++;
        uint64_t end = MIN(next < labels->count ? labels->items[next].value : UINT64_MAX,
                           section->bytes.length);
        PUSH(object->explanation->arena, &section->starts, offset);
        Str code = {section->bytes.text + offset, end - offset};
        offset += decode_instruction(object->explanation, &object->file, code, offset).size;
    }
    PUSH(object->explanation->arena, &section->starts, section->bytes.length);
}

static ExaminedObject *read_object(Explanation *explanation, const ElfFile *file) {
    Arena *arena = explanation->arena;
    ExaminedObject *object = NEW(arena, ExaminedObject);
    *object = (ExaminedObject){explanation, *file, symbol_list_read(arena, file, SHT_SYMTAB),
                               .sections = NEW_ARRAY(arena, ExaminedSection, file->section_count)};
    SymbolRun labels = {0};
    for (uint32_t i = 1; i < object->symbols.count; i++) {
        const ListedSymbol *symbol = &object->symbols.items[i];
        if (symbol->section && symbol->type != STT_SECTION && *symbol->name && !symbol->marker)
            PUSH(arena, &labels, (MappedSymbol){symbol->value, symbol});
    }
    object->labels = symbol_map_create(arena, file, labels);
    for (uint32_t i = 0; i < file->section_count; i++) {
        const ElfSection *header = &file->sections[i];
        object->sections[i].name = elf_section_name(file, header);
        if (i != 0 && header->sh_type != SHT_NOBITS)
            object->sections[i].bytes = elf_section_bytes(file, header);
        if (header->sh_flags & SHF_EXECINSTR)
            find_instructions(object, i);
    }
    for (uint32_t i = 0; i < file->section_count; i++) {
        if (file->sections[i].sh_type == SHT_RELA)
            read_relocations(object, &file->sections[i]);
    }
    return object;
}

static void find_lines(ExaminedObject *object, const ExplainedUnit *unit) {
    Arena *arena = object->explanation->arena;
    Command command = *object->explanation->command;
    command.dialect.debug = MAX(command.dialect.debug, DEBUG_VARIABLES);
    command.lower.debug_prefix_maps = command.as.options.debug_prefix_maps = (StringList){0};
    Str image;
    if (!explain_compile(object->explanation, &command, &unit->step, &image, NULL))
        return;
    ElfFile *twin = NEW(arena, ElfFile);
    *twin = elf_open(object->file.name, image);
    object->lines = dwarf_open(arena, twin);
    Map by_name = {.arena = arena};
    for (uint32_t i = 1; i < object->file.section_count; i++)
        map_entry(&by_name, str_from(object->sections[i].name))->value = &object->sections[i];
    for (uint32_t i = 1; object->lines && i < twin->section_count; i++) {
        const ElfSection *header = &twin->sections[i];
        ExaminedSection *section = map_get(&by_name, str_from(elf_section_name(twin, header)));
        if (section && (header->sh_type == SHT_NOBITS ||
                        str_equal(section->bytes, elf_section_bytes(twin, header))))
            section->described = i;
    }
}

const ExaminedObject *examine_unit(Explanation *explanation, ExplainedUnit *unit) {
    if (!unit->examined && unit->object.length != 0) {
        ElfFile file = elf_open(unit->step.path, unit->object);
        unit->examined = read_object(explanation, &file);
        find_lines(unit->examined, unit);
    }
    return unit->examined;
}

bool explain_each_object(Explanation *explanation, ExaminedTeller *tell) {
    bool was_reached = false;
    report_begin(explanation, PART_PLAIN, NULL);
    for (uint32_t i = 0; i < explanation->units.count; i++) {
        const ExaminedObject *object = examine_unit(explanation, &explanation->units.items[i]);
        if (object)
            tell(explanation, object);
        was_reached |= object != NULL;
    }
    report_end(explanation);
    return was_reached;
}

ExplainedUnit *unit_of_object(Explanation *explanation, const ElfFile *file) {
    for (uint32_t i = 0; i < explanation->units.count; i++) {
        if (explanation->units.items[i].object.text == file->image.text)
            return &explanation->units.items[i];
    }
    return NULL;
}

const ExaminedObject *examine_object(Explanation *explanation, const ElfFile *file) {
    ExplainedUnit *unit = unit_of_object(explanation, file);
    return unit ? examine_unit(explanation, unit) : read_object(explanation, file);
}

// The files that are the user's have been listed by now, by the stages that can tell.
SourceLine line_of_place(const ExaminedObject *object, uint32_t section, uint64_t offset) {
    uint32_t described = object->sections[section].described;
    SourcePlace place = {0};
    if (described && object->sections[section].starts.count != 0)
        dwarf_find_line(object->lines, described, offset, &place);
    else if (described) {
        const MappedSymbol *label = symbol_run_find(&object->labels.of_section[section], offset);
        if (label && offset - label->value < label->symbol->size)
            dwarf_find_declaration(object->lines, described, label->value, &place);
    }
    const int *source =
        place.name ? map_get(&object->explanation->source_numbers, str_from(place.name)) : NULL;
    return source && *source >= 0 ? (SourceLine){(uint32_t)*source, place.line} : NO_LINE;
}

// Returns the line of each symbol's first use.
static SourceLine *first_uses(const ExaminedObject *object) {
    SourceLine *uses = NEW_ARRAY(object->explanation->arena, SourceLine, object->symbols.count);
    for (uint32_t i = 1; i < object->file.section_count; i++) {
        for (uint32_t j = 0; j < object->sections[i].relocations.count; j++) {
            const Elf64_Rela *relocation = &object->sections[i].relocations.items[j];
            SourceLine *use = &uses[ELF64_R_SYM(relocation->r_info)];
            if (use->line == 0)
                *use = line_of_place(object, i, relocation->r_offset);
        }
    }
    return uses;
}

SourceLine *lines_of_symbols(const ExaminedObject *object) {
    SourceLine *lines = first_uses(object);
    for (uint32_t i = 1; i < object->symbols.count; i++) {
        const ListedSymbol *symbol = &object->symbols.items[i];
        if (symbol->section)
            lines[i] = line_of_place(object, symbol->section, symbol->value);
    }
    return lines;
}

const char *name_of_place(const ExaminedObject *object, uint32_t section, uint64_t offset) {
    Arena *arena = object->explanation->arena;
    const MappedSymbol *label = symbol_run_find(&object->labels.of_section[section], offset);
    if (!label || label->value > offset ||
        (label->symbol->size && offset - label->value >= label->symbol->size))
        return show_offset(arena, object->sections[section].name, (int64_t)offset);
    return show_offset(arena, label->symbol->name, (int64_t)(offset - label->value));
}

Patch patch_of(const ExaminedObject *object, uint32_t section, const Elf64_Rela *relocation) {
    Patch patch = {relocation->r_offset, type_of(object, relocation)->size,
                   type_of(object, relocation)};
    const uint64_t *starts = object->sections[section].starts.items;
    uint32_t low = 0, high = object->sections[section].starts.count;
    if (high == 0)
        return patch;
    while (high - low > 1) {
        uint32_t middle = low + (high - low) / 2;
        *(starts[middle] <= relocation->r_offset ? &low : &high) = middle;
    }
    patch.size = MAX(starts[high], patch.start + patch.size) - starts[low];
    patch.start = starts[low];
    return patch;
}

const char *show_patch(Arena *arena, const char *contents, Patch patch,
                       const Elf64_Rela *relocation) {
    return show_bytes(arena, (Str){contents + patch.start, patch.size},
                      relocation->r_offset - patch.start, patch.type->size);
}

// Returns NULL unless text begins at `offset`.
static const char *quote_string(Arena *arena, Str bytes, uint64_t offset) {
    Buffer quote = {.arena = arena};
    for (; offset < bytes.length && bytes.text[offset] && quote.length < LONGEST_QUOTE; offset++) {
        char byte = bytes.text[offset];
        if (strchr("\n\t\"\\", byte))
            buffer_format(&quote, "\\%c", byte == '\n' ? 'n' : byte == '\t' ? 't' : byte);
        else if (isprint((uint8_t)byte))
            buffer_byte(&quote, byte);
        else
            return NULL;
    }
    if (quote.length < 2 || offset == bytes.length)
        return NULL;
    return arena_format(arena, "\"%s\"%s", buffer_terminate(&quote),
                        bytes.text[offset] ? "..." : "");
}

const char *name_of_target(const ExaminedObject *object, uint32_t section,
                           const Elf64_Rela *relocation) {
    Arena *arena = object->explanation->arena;
    const ListedSymbol *symbol = &object->symbols.items[ELF64_R_SYM(relocation->r_info)];
    Patch patch = patch_of(object, section, relocation);
    // A distance in whole bytes counts from the end of its instruction, and the addend makes up for
    // that.
    uint64_t offset = (uint64_t)relocation->r_addend;
    if (patch.type->origin == ORIGIN_PLACE && patch.type->form == FORM_DATA &&
        object->sections[section].starts.count != 0)
        offset += patch.start + patch.size - relocation->r_offset;
    if (!symbol->section ||
        (symbol->type != STT_SECTION && !str_starts_with(str_from(symbol->name), STR(".L"))))
        return show_offset(arena, symbol->name, (int64_t)offset);
    offset += symbol->value;
    const ExaminedSection *home = &object->sections[symbol->section];
    const char *name = name_of_place(object, symbol->section, offset);
    const char *quote =
        *name == '.' && home->starts.count == 0 ? quote_string(arena, home->bytes, offset) : NULL;
    return quote ? quote : name;
}
