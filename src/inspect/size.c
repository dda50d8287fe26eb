// Summing and listing the sizes of sections.
#include "inspect/size.h"

#include "inspect/section_kind.h"

#include <inttypes.h>

enum { TEXT, DATA, BSS, KIND_COUNT };

typedef struct {
    uint64_t sums[KIND_COUNT];
    bool has_heading;
} Totals;

typedef struct {
    const SizeOptions *options;
    Totals *totals;
} Listing;

static const char *number_text(Arena *arena, const SizeOptions *options, uint64_t value) {
    Buffer text = {.arena = arena};
    buffer_text(&text, options->radix == 16 ? "0x" : options->radix == 8 ? "0" : "");
    put_number(&text, value, options->radix, 0, ' ');
    return buffer_terminate(&text);
}

static uint64_t common_size(const ElfFile *file) {
    ElfSymbols symbols = elf_symbols(file, SHT_SYMTAB);
    uint64_t size = 0;
    for (uint32_t i = 1; i < symbols.count; i++)
        size += symbol_is_common(file, &symbols.items[i]) ? symbols.items[i].st_size : 0;
    return size;
}

static void put_sums(Inspection *inspection, const SizeOptions *options, const uint64_t *sums) {
    Buffer *out = &inspection->out;
    Arena *scratch = &inspection->scratch;
    uint64_t total = sums[TEXT] + sums[DATA] + sums[BSS];
    for (unsigned kind = 0; kind < KIND_COUNT; kind++)
        buffer_format(out, options->format == SIZE_GNU ? "%10s " : "%7s\t",
                      number_text(scratch, options, sums[kind]));
    if (options->format == SIZE_GNU)
        buffer_format(out, "%10s ", number_text(scratch, options, total));
    else
        buffer_format(out,
                      options->radix == 8 ? "%7" PRIo64 "\t%7" PRIx64 "\t"
                                          : "%7" PRIu64 "\t%7" PRIx64 "\t",
                      total, total);
}

static void list_sums(Inspection *inspection, const InspectedFile *input, const void *context) {
    const Listing *listing = context;
    const SizeOptions *options = listing->options;
    const ElfFile *file = &input->file;
    uint64_t sums[KIND_COUNT] = {[BSS] = options->counts_common ? common_size(file) : 0};
    for (uint32_t i = 1; i < file->section_count; i++) {
        const ElfSection *section = &file->sections[i];
        bool is_text = section->sh_flags & SHF_EXECINSTR ||
                       (options->format == SIZE_BERKELEY && !(section->sh_flags & SHF_WRITE));
        if (section->sh_flags & SHF_ALLOC)
            sums[is_text ? TEXT : section->sh_type == SHT_NOBITS ? BSS : DATA] += section->sh_size;
    }
    Buffer *out = &inspection->out;
    if (!listing->totals->has_heading && options->format == SIZE_GNU)
        buffer_text(out, "      text       data        bss      total filename\n");
    else if (!listing->totals->has_heading)
        buffer_format(out, "   text\t   data\t    bss\t    %s\t    hex\tfilename\n",
                      options->radix == 8 ? "oct" : "dec");
    listing->totals->has_heading = true;
    for (unsigned kind = 0; kind < KIND_COUNT; kind++)
        listing->totals->sums[kind] += sums[kind];
    put_sums(inspection, options, sums);
    if (input->member)
        buffer_format(out, "%s (ex %s)\n", input->member, input->path);
    else
        buffer_format(out, "%s\n", input->path);
}

typedef struct {
    const char *name;
    uint64_t size, address;
} Row;

static void list_sections(Inspection *inspection, const InspectedFile *input, const void *context) {
    const SizeOptions *options = ((const Listing *)context)->options;
    const ElfFile *file = &input->file;
    Arena *scratch = &inspection->scratch;
    Vector(Row) rows = {0};
    for (uint32_t i = 1; i < file->section_count; i++) {
        const ElfSection *section = &file->sections[i];
        if (section_is_listed(file, section))
            PUSH(scratch, &rows,
                 (Row){elf_section_name(file, section), section->sh_size, section->sh_addr});
    }
    if (options->counts_common)
        PUSH(scratch, &rows, (Row){"*COM*", common_size(file), 0});
    uint64_t total = 0, highest = 0;
    int name_width = 0;
    for (uint32_t i = 0; i < rows.count; i++) {
        total += rows.items[i].size;
        highest = MAX(highest, rows.items[i].address);
        name_width = MAX(name_width, (int)strlen(rows.items[i].name));
    }
    const char *total_text = number_text(scratch, options, total);
    int size_width = (int)MAX(strlen(total_text), strlen("size"));
    int address_width = (int)strlen(number_text(scratch, options, highest));
    address_width = MAX(address_width, (int)strlen("addr"));
    Buffer *out = &inspection->out;
    if (input->member)
        buffer_format(out, "%s   (ex %s):\n", input->member, input->path);
    else
        buffer_format(out, "%s  :\n", input->path);
    buffer_format(out, "%-*s   %*s   %*s\n", name_width, "section", size_width, "size",
                  address_width, "addr");
    for (uint32_t i = 0; i < rows.count; i++) {
        const Row *row = &rows.items[i];
        buffer_format(out, "%-*s   %*s   %*s\n", name_width, row->name, size_width,
                      number_text(scratch, options, row->size), address_width,
                      number_text(scratch, options, row->address));
        inspection_drain(inspection);
    }
    buffer_format(out, "%-*s   %*s\n\n\n", name_width, "Total", size_width, total_text);
}

int size_list(Inspection *inspection, StringList paths, const SizeOptions *options) {
    Totals totals = {0};
    bool is_sysv = options->format == SIZE_SYSV;
    inspection_walk(inspection, paths,
                    (InspectionVisitor){is_sysv ? list_sections : list_sums, NULL,
                                        &(Listing){options, &totals}});
    if (options->shows_totals && !is_sysv) {
        put_sums(inspection, options, totals.sums);
        buffer_text(&inspection->out, "(TOTALS)\n");
        inspection_flush(inspection);
    }
    return inspection->status;
}
