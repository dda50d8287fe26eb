// Listing symbols: each is given the letter for its kind, and they are filtered, sorted and laid
// out.
#include "inspect/nm.h"

#include "base/fail.h"
#include "base/thread.h"
#include "inspect/locator.h"
#include "inspect/order.h"
#include "inspect/processor.h"
#include "inspect/section_kind.h"

enum { VALUE_WIDTH = 16, SYSV_NAME_WIDTH = 20, NAMES_IN_A_BATCH = 2048 };

typedef struct {
    Str name; // first, for order_by_name
    uint64_t value;
    uint32_t index;
    char letter;
} Entry;

typedef struct {
    Inspection *inspection;
    const NmOptions *options;
    const ElfFile *file;
    ElfSymbols symbols;
    ElfVersions versions;
    Str prefix;       // of each line
    OrderItem *items; // whose subjects are entries
    uint32_t count;
    DwarfReader *dwarf; // NULL unless lines are asked for and known
    SourcePlace *uses;  // with it, the first use of each undefined symbol
} Listing;

static char section_letter(const ElfFile *file, const ElfSection *section) {
    if (section->sh_flags & SHF_EXECINSTR)
        return 't';
    if (section->sh_type == SHT_NOBITS)
        return 'b';
    if (section->sh_flags & SHF_ALLOC)
        return section->sh_flags & SHF_WRITE ? 'd' : 'r';
    if (!section_is_listed(file, section))
        return 'a';
    if (is_debug_name(elf_section_name(file, section)))
        return 'N';
    return section->sh_flags & SHF_WRITE ? '?' : 'n';
}

// `section` is NULL for a symbol that lies in none.
static char symbol_letter(const ElfFile *file, const ElfSymbol *symbol, const ElfSection *section) {
    unsigned type = ELF64_ST_TYPE(symbol->st_info), binding = ELF64_ST_BIND(symbol->st_info);
    bool is_object = type == STT_OBJECT || type == STT_COMMON;
    if (symbol->st_shndx == SHN_UNDEF)
        return binding != STB_WEAK ? 'U' : is_object ? 'v' : 'w';
    if (!section && symbol_is_common(file, symbol))
        return 'C';
    if (type == STT_GNU_IFUNC)
        return 'i';
    if (binding == STB_WEAK)
        return is_object ? 'V' : 'W';
    if (binding > STB_WEAK)
        return binding == STB_GNU_UNIQUE ? 'u' : '?';
    char letter = section ? section_letter(file, section) : 'a';
    return binding == STB_GLOBAL && letter >= 'a' ? (char)(letter - 'a' + 'A') : letter;
}

static bool is_wanted(const NmOptions *options, const ElfSymbol *symbol) {
    unsigned type = ELF64_ST_TYPE(symbol->st_info), binding = ELF64_ST_BIND(symbol->st_info);
    bool is_undefined = symbol->st_shndx == SHN_UNDEF;
    if (is_undefined ? options->only_defined : options->only_undefined)
        return false;
    if (options->order == NM_BY_SIZE &&
        (is_undefined || symbol->st_shndx == SHN_ABS || symbol->st_size == 0))
        return false;
    if (binding == STB_LOCAL ? options->only_external && !is_undefined
                             : binding == STB_WEAK && options->omits_weak)
        return false;
    return options->shows_debugging || (type != STT_SECTION && type != STT_FILE);
}

static void collect_entries(Listing *listing) {
    const ElfFile *file = listing->file;
    const ElfSymbols *symbols = &listing->symbols;
    Arena *scratch = &listing->inspection->scratch;
    const LinkTarget *target = processor_of(file)->link;
    Entry *entry = arena_allocate(scratch, symbols->count * sizeof *entry);
    listing->items = arena_allocate(scratch, symbols->count * sizeof *listing->items);
    for (uint32_t i = 1; i < symbols->count; i++) {
        const ElfSymbol *symbol = &symbols->items[i];
        uint32_t place = elf_symbol_section(file, symbols, i);
        const ElfSection *section = place ? &file->sections[place] : NULL;
        const char *name = elf_string(file, symbols->names, symbol->st_name);
        if (elf_marks_lto_only(symbol, name))
            fail("%s: the object holds only LTO code, whose symbols cannot be listed", file->name);
        if (!is_wanted(listing->options, symbol) ||
            (marker_named(target, name) && !listing->options->shows_markers))
            continue;

        if (!*name) // most such symbols have been passed over by now
            name = elf_symbol_name(file, symbols, i);
        *entry = (Entry){str_from(name), symbol->st_value, i, symbol_letter(file, symbol, section)};
        if (entry->letter == 'C')
            entry->value = symbol->st_size;
        else if (section && file->header->e_type == ET_REL)
            entry->value += section->sh_addr;
        listing->items[listing->count++].subject = entry++;
    }
}

static void sort_by_number(Listing *listing, NmOrder order, bool is_reversed) {
    for (uint32_t i = 0; i < listing->count; i++) {
        const Entry *entry = listing->items[i].subject;
        const ElfSymbol *symbol = &listing->symbols.items[entry->index];
        // What is undefined comes before address 0.
        uint64_t address = symbol->st_shndx == SHN_UNDEF ? 0 : MAX(entry->value + 1, entry->value);
        uint64_t key = order == NM_BY_SIZE ? symbol->st_size : address;
        listing->items[i].key = is_reversed ? ~key : key;
    }
    order_by_key(&listing->inspection->scratch, listing->items, listing->count);
}

// The sorts are stable, so the one that only breaks ties comes first.
static void sort_entries(Listing *listing) {
    const NmOptions *options = listing->options;
    if (options->order == NM_UNSORTED)
        return;
    if (options->order == NM_BY_SIZE)
        sort_by_number(listing, NM_BY_ADDRESS, false);
    order_by_name(&listing->inspection->scratch, listing->items, listing->count,
                  options->is_reversed, options->collates);
    if (options->order != NM_BY_NAME)
        sort_by_number(listing, options->order, options->is_reversed);
}

static void demangle_batch(void *argument, size_t batch, unsigned worker) {
    const Listing *listing = argument;
    Inspection *inspection = listing->inspection;
    Arena own_arena = {.heap = inspection->arena->heap};
    Demangler own_demangler = {0};
    Arena *arena = worker == 0 ? &inspection->scratch : &own_arena;
    Demangler *demangler = worker == 0 ? &inspection->demangler : &own_demangler;
    size_t start = batch * NAMES_IN_A_BATCH;
    for (size_t i = start; i < MIN(start + NAMES_IN_A_BATCH, listing->count); i++) {
        Entry *entry = (Entry *)listing->items[i].subject;
        entry->name = str_from(demangle(demangler, arena, entry->name.text));
    }
}

// This takes longer than all the rest, so a large table is shared between threads.
static void demangle_entries(Listing *listing) {
    size_t batches = align_up(listing->count, NAMES_IN_A_BATCH) / NAMES_IN_A_BATCH;
    parallel_for(batches, batches > 1 ? processor_count() : 1, demangle_batch, listing);
}

static void put_name(const Listing *listing, const Entry *entry) {
    Inspection *inspection = listing->inspection;
    buffer_str(&inspection->out, entry->name);
    const ElfVersion *version = elf_version_of(&listing->versions, entry->index);
    if (version && (version->library || strcmp(version->name, entry->name.text) != 0)) {
        buffer_text(&inspection->out, elf_version_joint(&listing->versions, entry->index));
        buffer_text(&inspection->out, version->name);
    }
}

static void put_value(const Listing *listing, uint64_t value, bool is_present) {
    Buffer *out = &listing->inspection->out;
    unsigned width = listing->options->format == NM_POSIX ? 0 : VALUE_WIDTH;
    if (!is_present) {
        buffer_fill(out, ' ', width);
    } else if (listing->options->radix == 10 && (int64_t)value < 0) {
        buffer_byte(out, '-');
        put_number(out, -value, 10, width ? width - 1 : 0, '0');
    } else {
        put_number(out, value, listing->options->radix, width, '0');
    }
}

static void put_bsd_line(const Listing *listing, const Entry *entry, const ElfSymbol *symbol) {
    const NmOptions *options = listing->options;
    Buffer *out = &listing->inspection->out;
    bool is_defined = symbol->st_shndx != SHN_UNDEF;
    bool size_stands_in = options->order == NM_BY_SIZE && !options->shows_sizes;
    put_value(listing, size_stands_in ? symbol->st_size : entry->value, is_defined);
    if (options->shows_sizes && is_defined && symbol->st_size != 0) {
        buffer_byte(out, ' ');
        put_value(listing, symbol->st_size, true);
    }
    buffer_append(out, (char[]){' ', entry->letter, ' '}, 3);
    put_name(listing, entry);
}

static void put_posix_line(const Listing *listing, const Entry *entry, const ElfSymbol *symbol) {
    Buffer *out = &listing->inspection->out;
    put_name(listing, entry);
    buffer_append(out, (char[]){' ', entry->letter, ' '}, 3);
    if (symbol->st_shndx == SHN_UNDEF) {
        buffer_text(out, "        ");
        return;
    }
    put_value(listing, entry->value, true);
    buffer_byte(out, ' ');
    put_value(listing, symbol->st_size, symbol->st_size != 0);
}

static void put_sysv_line(const Listing *listing, const Entry *entry, const ElfSymbol *symbol) {
    const ElfFile *file = listing->file;
    Buffer *out = &listing->inspection->out;
    size_t column = out->length + SYSV_NAME_WIDTH;
    put_name(listing, entry);
    buffer_fill(out, ' ', column - MIN(column, out->length));
    buffer_byte(out, '|');
    put_value(listing, entry->value, symbol->st_shndx != SHN_UNDEF);
    unsigned type = ELF64_ST_TYPE(symbol->st_info);
    const char *type_name =
        type == STT_SECTION ? "" : symbol_type_name(&listing->inspection->scratch, type);
    buffer_format(out, "|   %c  |%18s|", entry->letter, type_name);
    put_value(listing, symbol->st_size, symbol->st_size != 0);
    buffer_text(out, "|     |");
    uint32_t place = elf_symbol_section(file, &listing->symbols, entry->index);
    if (type != STT_SECTION)
        buffer_text(out, place ? elf_section_name(file, &file->sections[place])
                         : symbol->st_shndx == SHN_UNDEF  ? "*UND*"
                         : symbol->st_shndx == SHN_COMMON ? "*COM*"
                         : entry->letter == 'C'           ? "LARGE_COMMON"
                                                          : "*ABS*");
}

static void put_bare_line(const Listing *listing, const Entry *entry, const ElfSymbol *symbol) {
    (void)symbol;
    put_name(listing, entry);
}

static void find_uses(Listing *listing) {
    const ElfFile *file = listing->file;
    listing->uses = NEW_ARRAY(&listing->inspection->scratch, SourcePlace, listing->symbols.count);
    for (uint32_t i = 1; file->header->e_type == ET_REL && i < file->section_count; i++) {
        const ElfSection *section = &file->sections[i];
        if (section->sh_type != SHT_RELA ||
            !(elf_section(file, section->sh_info)->sh_flags & SHF_EXECINSTR))
            continue;
        uint32_t count;
        const ElfRelocation *relocations = elf_records(file, section, sizeof *relocations, &count);
        for (uint32_t j = 0; j < count; j++) {
            uint32_t symbol = ELF64_R_SYM(relocations[j].r_info);
            if (symbol < listing->symbols.count &&
                listing->symbols.items[symbol].st_shndx == SHN_UNDEF && !listing->uses[symbol].path)
                dwarf_find_line(listing->dwarf, section->sh_info, relocations[j].r_offset,
                                &listing->uses[symbol]);
        }
    }
}

static void put_source_place(const Listing *listing, const Entry *entry) {
    SourcePlace place = listing->uses[entry->index];
    uint32_t section = elf_symbol_section(listing->file, &listing->symbols, entry->index);
    const ElfSymbol *symbol = &listing->symbols.items[entry->index];
    if (section && ELF64_ST_TYPE(symbol->st_info) != STT_TLS &&
        !dwarf_find_declaration(listing->dwarf, section, symbol->st_value, &place))
        dwarf_find_line(listing->dwarf, section, symbol->st_value, &place);
    if (place.path && place.line != 0)
        buffer_format(&listing->inspection->out, "\t%s:%u", place.path, place.line);
}

static void put_lines(const Listing *listing) {
    static void (*const layouts[])(const Listing *, const Entry *, const ElfSymbol *) = {
        [NM_BSD] = put_bsd_line,
        [NM_POSIX] = put_posix_line,
        [NM_SYSV] = put_sysv_line,
        [NM_NAMES] = put_bare_line,
    };
    Buffer *out = &listing->inspection->out;
    for (uint32_t i = 0; i < listing->count; i++) {
        const Entry *entry = listing->items[i].subject;
        buffer_str(out, listing->prefix);
        layouts[listing->options->format](listing, entry, &listing->symbols.items[entry->index]);
        if (listing->dwarf)
            put_source_place(listing, entry);
        buffer_byte(out, '\n');
        inspection_drain(listing->inspection);
    }
}

// Names the file, in a heading or else in what it returns, which starts each line.
static const char *introduce(Inspection *inspection, const InspectedFile *input,
                             const NmOptions *options) {
    Arena *scratch = &inspection->scratch;
    const char *member = input->member, *whole = input->path;
    if (member && options->format != NM_BSD)
        whole = arena_format(scratch, "%s[%s]", input->path, member);
    if (options->format == NM_SYSV)
        buffer_format(&inspection->out,
                      "\n\n%s from %s:\n\n"
                      "Name                  Value           Class        Type         Size        "
                      "     Line  Section\n\n",
                      options->only_undefined ? "Undefined symbols" : "Symbols", whole);
    if (options->format == NM_NAMES)
        return "";
    if (options->names_file_on_each_line && options->format == NM_POSIX)
        return arena_format(scratch, "%s: ", whole);
    if (options->names_file_on_each_line)
        return member ? arena_format(scratch, "%s:%s:", input->path, member)
                      : arena_format(scratch, "%s:", whole);
    if ((member || options->names_each_file) && options->format == NM_POSIX)
        buffer_format(&inspection->out, "%s:\n", whole);
    else if ((member || options->names_each_file) && options->format == NM_BSD)
        buffer_format(&inspection->out, "\n%s:\n", member ? member : whole);
    return "";
}

static void list_file(Inspection *inspection, const InspectedFile *input, const void *context) {
    const NmOptions *options = context;
    const ElfFile *file = &input->file;
    Listing listing = {inspection, options, file,
                       elf_symbols(file, options->is_dynamic ? SHT_DYNSYM : SHT_SYMTAB),
                       .prefix = str_from(introduce(inspection, input, options))};
    if (listing.symbols.count <= 1 && !options->is_quiet)
        inspection_remark(inspection, "%s: no symbols",
                          input->member ? input->member : input->path);
    if (options->is_dynamic && !options->omits_versions)
        listing.versions = elf_versions(&inspection->scratch, file, &listing.symbols);
    if (options->shows_lines && (listing.dwarf = locator_open_dwarf(&inspection->scratch, file)))
        find_uses(&listing);
    collect_entries(&listing);
    sort_entries(&listing);
    if (options->demangles)
        demangle_entries(&listing);
    put_lines(&listing);
}

static void enter_archive(Inspection *inspection, const Archive *archive, const void *context) {
    const NmOptions *options = context;
    Arena *scratch = &inspection->scratch;
    if (options->names_each_file && options->format == NM_BSD)
        buffer_format(&inspection->out, "\n%s:\n", archive->path);
    if (!options->shows_index || archive->index_word == 0)
        return;
    ArchiveSymbols symbols = archive_symbols(scratch, archive);
    buffer_text(&inspection->out, symbols.count ? "\nArchive index:\n" : "");
    const char *shown = NULL;
    for (uint32_t i = 0; i < symbols.count; i++) {
        const char *name = symbols.items[i].name;
        if (i == 0 || symbols.items[i].member != symbols.items[i - 1].member) {
            ArchiveMember member = archive_member(archive, symbols.items[i].member);
            archive_load(scratch, archive, &member);
            shown = archive_shown_name(scratch, archive->path, archive->is_thin, &member);
        }
        buffer_format(&inspection->out, "%s in %s\n",
                      options->demangles ? demangle(&inspection->demangler, scratch, name) : name,
                      shown);
        inspection_drain(inspection);
    }
}

int nm_list(Inspection *inspection, StringList paths, const NmOptions *options) {
    return inspection_walk(inspection, paths,
                           (InspectionVisitor){list_file, enter_archive, options});
}
