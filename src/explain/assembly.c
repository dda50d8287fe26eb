// The stage `asm`: each function's instructions beside their bytes, decoded from the object itself,
// and the bytes of its data.
#include "explain/examine.h"

#include "base/file.h"

#include <ctype.h>

enum { BYTES_PER_ROW = 16, MOST_DATA_ROWS = 16, LONGEST_CAPTION = 100, MOST_OPEN_BYTES = 2000 };

typedef struct {
    Explanation *explanation;
    const ExaminedObject *object;

    uint32_t section;
    uint32_t next_start, next_relocation;
} Listing;

static const char *caption_of(Explanation *explanation, SourceLine at) {
    ShownSource *source = &explanation->sources.items[at.source];
    for (Str rest = source->lines.count ? (Str){0} : source->text; rest.length != 0;)
        PUSH(explanation->arena, &source->lines, str_take_until(&rest, '\n'));
    Str line = at.line <= source->lines.count ? source->lines.items[at.line - 1] : STR("");
    size_t indent = strspn(line.text, " \t");
    return arena_format(explanation->arena, "%s:%u  %.*s", path_base_name(source->path), at.line,
                        (int)MIN(line.length - indent, LONGEST_CAPTION), line.text + indent);
}

static ReportRow instruction_row(Listing *listing, uint64_t start, uint64_t end) {
    Arena *arena = listing->explanation->arena;
    const ExaminedObject *object = listing->object;
    const ExaminedSection *section = &object->sections[listing->section];
    Str bytes = {section->bytes.text + start, end - start};
    DecodedInstruction instruction =
        decode_instruction(listing->explanation, &object->file, bytes, start);
    const char *target = NULL, *shown = NULL;
    for (; listing->next_relocation < section->relocations.count; listing->next_relocation++) {
        const Elf64_Rela *relocation = &section->relocations.items[listing->next_relocation];
        if (relocation->r_offset >= end)
            break;
        if (relocation->r_offset < start) // in code that was left out
            continue;
        target = name_of_target(object, listing->section, relocation);
        shown = show_patch(arena, section->bytes.text,
                           patch_of(object, listing->section, relocation), relocation);
    }
    if (!target && instruction.reference != REFERS_TO_NOTHING)
        target = arena_format(arena, "%s <%s>", show_hex(arena, instruction.target),
                              name_of_place(object, listing->section, instruction.target));
    return (ReportRow){line_of_place(object, listing->section, start),
                       {show_hex(arena, start), shown ? shown : show_bytes(arena, bytes, 0, 0),
                        show_instruction(arena, &instruction, target)}};
}

static void list_code(Listing *listing, uint64_t end) {
    Explanation *explanation = listing->explanation;
    const uint64_t *starts = listing->object->sections[listing->section].starts.items;
    ReportTable table = {"listing",
                         .columns = {"Offset:dim", "Bytes:bytes", "Instruction:instruction"}};
    uint32_t first = listing->next_start,
             most = explanation->json ? MOST_SHOWN_OF_FUNCTION : UINT32_MAX;
    for (SourceLine last = NO_LINE; starts[listing->next_start] < end; listing->next_start++) {
        if (listing->next_start - first >= most)
            continue;
        ReportRow row =
            instruction_row(listing, starts[listing->next_start], starts[listing->next_start + 1]);
        if (row.at.line != 0 && (row.at.line != last.line || row.at.source != last.source))
            ADD_ROW(explanation, &table, row.at, caption_of(explanation, row.at));
        PUSH(explanation->arena, &table.rows, row);
        last = row.at;
    }
    if (listing->next_start - first > most)
        ADD_ROW(explanation, &table, NO_LINE,
                arena_format(explanation->arena, "and %s more",
                             show_count(explanation->arena, listing->next_start - first - most,
                                        "instruction")));
    report_table(explanation, &table);
}

// A row of data is a relocation's field, or the bytes as far as the next one. Returns its size.
static uint64_t add_data_row(Listing *listing, ReportTable *table, SourceLine at, uint64_t start,
                             uint64_t end) {
    Arena *arena = listing->explanation->arena;
    const ExaminedSection *section = &listing->object->sections[listing->section];
    for (; listing->next_relocation < section->relocations.count; listing->next_relocation++) {
        const Elf64_Rela *relocation = &section->relocations.items[listing->next_relocation];
        if (relocation->r_offset > start) {
            end = MIN(end, relocation->r_offset);
            break;
        }
        if (relocation->r_offset != start)
            continue;
        Patch patch = patch_of(listing->object, listing->section, relocation);
        ADD_ROW(listing->explanation, table, at, show_hex(arena, start),
                show_patch(arena, section->bytes.text, patch, relocation),
                arena_format(arena, "refers to %s",
                             name_of_target(listing->object, listing->section, relocation)));
        return patch.size;
    }
    Str bytes = {section->bytes.text + start, MIN(end - start, BYTES_PER_ROW)};
    char *text = arena_string(arena, bytes);
    for (size_t i = 0; i < bytes.length; i++)
        text[i] = isprint((uint8_t)text[i]) ? text[i] : '.';
    ADD_ROW(listing->explanation, table, at, show_hex(arena, start), show_bytes(arena, bytes, 0, 0),
            text);
    return bytes.length;
}

static void list_data(Listing *listing, uint64_t start, uint64_t end) {
    Explanation *explanation = listing->explanation;
    Arena *arena = explanation->arena;
    SourceLine at = line_of_place(listing->object, listing->section, start);
    ReportTable table = {"listing", .columns = {"Offset:dim", "Bytes:bytes", "Meaning:code"}};
    while (start < end && table.rows.count < MOST_DATA_ROWS)
        start += add_data_row(listing, &table, at, start, end);
    if (start < end)
        ADD_ROW(explanation, &table, at,
                arena_format(arena, "and %s more", show_count(arena, end - start, "byte")));
    report_table(explanation, &table);
}

// Each label begins a part.
static void list_section(Listing *listing) {
    Arena *arena = listing->explanation->arena;
    const ExaminedSection *section = &listing->object->sections[listing->section];
    const SymbolRun *labels = &listing->object->labels.of_section[listing->section];
    uint32_t next = 0;
    for (uint64_t start = 0, end; start < section->bytes.length; start = end) {
        while (next < labels->count && labels->items[next].value <= start)
            next++;
        end = MIN(next < labels->count ? labels->items[next].value : UINT64_MAX,
                  section->bytes.length);
        // Strings have no labels, so data also ends where its symbol does.
        const MappedSymbol *own = next ? &labels->items[next - 1] : NULL;
        if (own && own->value == start && own->symbol->size != 0 && section->starts.count == 0)
            end = start + MIN(end - start, own->symbol->size);
        const char *title = arena_format(
            arena, "%s: %s of %s", name_of_place(listing->object, listing->section, start),
            show_count(arena, end - start, "byte"), section->starts.count ? "code" : "data");
        bool is_open = start < MOST_OPEN_BYTES && listing->object->file.section_count < 50;
        report_begin(listing->explanation, is_open ? PART_OPEN : PART_FOLDED, title);
        if (section->starts.count != 0)
            list_code(listing, end);
        else
            list_data(listing, start, end);
        report_end(listing->explanation);
    }
}

static void tell_object(Explanation *explanation, const ExaminedObject *object) {
    report_begin(explanation, PART_PLAIN, object->file.name);
    for (uint32_t j = 1; j < object->file.section_count; j++) {
        const ElfSection *header = &object->file.sections[j];
        if (header->sh_flags & SHF_ALLOC && header->sh_type != SHT_NOTE &&
            strcmp(object->sections[j].name, ".eh_frame") != 0)
            list_section(&(Listing){explanation, object, .section = j});
    }
    report_end(explanation);
}

bool explain_assembly(Explanation *explanation) {
    return explain_each_object(explanation, tell_object);
}
