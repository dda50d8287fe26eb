// The order of objdump's parts, the choice of sections, and their contents in hexadecimal.
#include "inspect/name_cache.h"
#include "inspect/objdump_file.h"
#include "inspect/section_kind.h"

enum { CONTENTS_PER_LINE = 16, CONTENTS_PER_GROUP = 4 };

bool dump_selects(const Dump *dump, const ElfSection *section) {
    const StringList *names = &dump->options->sections;
    if (!section_is_listed(dump->file, section))
        return false;
    bool is_selected = names->count == 0;
    for (uint32_t i = 0; i < names->count; i++) {
        if (strcmp(names->items[i], elf_section_name(dump->file, section)) == 0)
            is_selected = dump->found_sections[i] = true;
    }
    return is_selected;
}

void dump_clip(const Dump *dump, const ElfSection *section, uint64_t *start, uint64_t *stop) {
    const ObjdumpOptions *options = dump->options;
    *start = options->start - MIN(options->start, section->sh_addr);
    *stop = MIN(options->stop - MIN(options->stop, section->sh_addr), section->sh_size);
    if (section->sh_type == SHT_NOBITS)
        *stop = 0;
}

const char *dump_name(const Dump *dump, const char *name) {
    return dump_wants(dump, DUMP_DEMANGLED)
               ? demangle_once(&dump->inspection->demangler, dump->demangled, name)
               : name;
}

static void put_contents_line(Buffer *out, Str bytes) {
    for (size_t i = 0; i < CONTENTS_PER_LINE; i++) {
        if (i % CONTENTS_PER_GROUP == 0)
            buffer_byte(out, ' ');
        if (i < bytes.length)
            put_hex(out, (uint8_t)bytes.text[i], 2);
        else
            buffer_text(out, "  ");
    }
    buffer_text(out, "  ");
    for (size_t i = 0; i < CONTENTS_PER_LINE; i++)
        buffer_byte(out, i < bytes.length ? printable(bytes.text[i]) : ' ');
    buffer_byte(out, '\n');
}

static void dump_contents(const Dump *dump, const ElfSection *section) {
    uint64_t offset, stop;
    dump_clip(dump, section, &offset, &stop);
    if (offset >= stop)
        return;
    const char *bytes = elf_section_bytes(dump->file, section).text;
    buffer_format(dump->out, "Contents of section %s:\n", elf_section_name(dump->file, section));
    unsigned width = 4;
    while (width < 16 && (section->sh_addr + stop - 1) >> 4 * width)
        width++;
    for (; offset < stop; offset += CONTENTS_PER_LINE) {
        buffer_byte(dump->out, ' ');
        put_hex(dump->out, section->sh_addr + offset, width);
        put_contents_line(dump->out, (Str){bytes + offset, stop - offset});
        inspection_drain(dump->inspection);
    }
}

static void read_tables(Dump *dump) {
    const ElfFile *file = dump->file;
    dump->relocation_tables = NEW_ARRAY(dump->arena, const ElfSection *, file->section_count);
    for (uint32_t i = 1; i < file->section_count; i++) {
        const ElfSection *table = &file->sections[i];
        if (table->sh_type == SHT_RELA && !section_is_listed(file, table))
            dump->relocation_tables[elf_section(file, table->sh_info) - file->sections] = table;
    }
    dump->symbols = dump->dynamic_symbols = (SymbolList){0};
    if (dump_wants(dump, DUMP_SYMBOLS | DUMP_RELOCATIONS | DUMP_CODE))
        dump->symbols = symbol_list_read(dump->arena, file, SHT_SYMTAB);
    if (dump_wants(dump, DUMP_DYNAMIC_SYMBOLS | DUMP_DYNAMIC_RELOCATIONS | DUMP_CODE))
        dump->dynamic_symbols = symbol_list_read(dump->arena, file, SHT_DYNSYM);
    if (dump_wants(dump, DUMP_DYNAMIC_SYMBOLS | DUMP_DYNAMIC_RELOCATIONS) &&
        dump->dynamic_symbols.count == 0)
        inspection_error(dump->inspection, "%s: not a dynamic object", file->name);
}

static void dump_file(Inspection *inspection, const InspectedFile *input, const void *context) {
    Dump *dump = *(Dump *const *)context;
    const ElfFile *file = dump->file = &input->file;
    dump->processor = processor_of(file);
    const Disassembler *target = dump->processor->disassembler;
    if (target != dump->target)
        dump->decoder = NULL;
    dump->target = target;
    dump->demangled = NEW(dump->arena, Map);
    dump->demangled->arena = dump->arena;
    const char *name = input->member ? input->member : input->path;
    buffer_format(&inspection->out, "\n%s:     file format %s\n", name,
                  dump->processor->link->format);
    if (dump_wants(dump, DUMP_ARCHIVE_HEADER))
        buffer_format(dump->out, "%s%s\n",
                      input->header ? archive_describe(dump->arena, input->header) : "", name);
    if (dump_wants(dump, DUMP_FILE_HEADER))
        dump_file_header(dump);
    if (dump_wants(dump, DUMP_PRIVATE_HEADERS))
        dump_private_headers(dump);
    buffer_byte(dump->out, '\n');
    read_tables(dump);
    if (dump_wants(dump, DUMP_SECTION_HEADERS))
        dump_section_headers(dump);
    if (dump_wants(dump, DUMP_SYMBOLS))
        dump_symbols(dump, false);
    if (dump_wants(dump, DUMP_DYNAMIC_SYMBOLS))
        dump_symbols(dump, true);
    if (dump_wants(dump, DUMP_RELOCATIONS) && !dump_wants(dump, DUMP_CODE))
        dump_relocations(dump);
    if (dump_wants(dump, DUMP_DYNAMIC_RELOCATIONS) && !dump_wants(dump, DUMP_CODE) &&
        dump->dynamic_symbols.count)
        dump_dynamic_relocations(dump);
    for (uint32_t i = 1; i < file->section_count && dump_wants(dump, DUMP_CONTENTS); i++) {
        if (dump_selects(dump, &file->sections[i]))
            dump_contents(dump, &file->sections[i]);
    }
    if (dump_wants(dump, DUMP_CODE))
        dump_code(dump);
}

static void enter_archive(Inspection *inspection, const Archive *archive, const void *context) {
    (void)context;
    buffer_format(&inspection->out, "In archive %s:\n", archive->path);
}

int objdump_run(Inspection *inspection, StringList paths, const ObjdumpOptions *options) {
    const StringList *sections = &options->sections;
    Dump *dump = &(Dump){inspection, options, NEW_ARRAY(inspection->arena, bool, sections->count),
                         .arena = &inspection->scratch, .out = &inspection->out};
    inspection_walk(inspection, paths, (InspectionVisitor){dump_file, enter_archive, &dump});
    if (!memchr(dump->found_sections, true, sections->count)) {
        for (uint32_t i = 0; i < sections->count; i++)
            inspection_error(
                inspection,
                "section '%s' mentioned in a -j option, but not found in any input file",
                sections->items[i]);
    }
    return inspection->status;
}
