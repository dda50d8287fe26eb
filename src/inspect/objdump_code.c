// The disassembly: sections are cut at their symbols, and each stretch is listed line by line.
#include "base/fail.h"
#include "inspect/objdump_labels.h"

enum {
    DATA_PER_LINE = 16,       // no instruction is longer
    SKIPPED_ZEROS = 8,        // a run of at least this many is left out,
    SKIPPED_ZEROS_AT_END = 3, // as is one of fewer than this many before a symbol
    LONGEST_LINE = 256 + LONGEST_INSTRUCTION_TEXT, // without names
};

typedef struct {
    const Dump *dump;
    Labels labels;
    SourceListing source;

    // The section in hand.
    uint32_t section;
    const char *bytes;
    uint64_t base;
    unsigned address_width;
    RelocationList relocations; // sorted, with addresses that are `relocation_base` plus an offset
    uint64_t relocation_base;
    uint32_t next_relocation;
    bool shows_relocations;
} Listing;

static const char digits[] = "0123456789abcdef";

static char *write_address(const Listing *listing, char *out, uint64_t offset) {
    if (!dump_wants(listing->dump, DUMP_NO_ADDRESSES)) {
        uint64_t address = listing->base + offset;
        memset(out, ' ', 16);
        char *end = out + listing->address_width, *digit = end;
        do
            *--digit = digits[address & 15];
        while ((address >>= 4) && digit > out);
        out = end;
        *out++ = ':';
    }
    *out++ = '\t';
    return out;
}

// Writes `count` bytes, padded as if there were at least `width`.
static char *write_bytes(char *out, const char *bytes, size_t count, size_t width) {
    memset(out, ' ', 3 * DATA_PER_LINE);
    for (size_t i = 0; i < count; i++) {
        out[3 * i] = digits[(uint8_t)bytes[i] >> 4];
        out[3 * i + 1] = digits[bytes[i] & 15];
    }
    return out + 3 * MAX(count, width);
}

// Writes at most four bytes as one number, padded as if others of its size filled the word.
static char *write_number(char *out, const char *bytes, size_t count) {
    for (size_t i = count; i-- != 0;) {
        *out++ = digits[(uint8_t)bytes[i] >> 4];
        *out++ = digits[bytes[i] & 15];
    }
    size_t padding = count == 1 ? 10 : count == 2 ? 6 : 1;
    return (char *)memset(out, ' ', padding) + padding;
}

// Returns the relocation that completes the instruction at `offset`, or NULL.
static const ListedRelocation *relocation_at(const Listing *listing, uint64_t offset) {
    const RelocationList *list = &listing->relocations;
    const ListedRelocation *next =
        listing->next_relocation < list->count ? &list->items[listing->next_relocation] : NULL;
    return next && next->address - listing->relocation_base == offset ? next : NULL;
}

// Returns how many bytes at `offset` are to be shown as a number, since a symbol marks them as
// data.
static size_t marked_data_size(const Listing *listing, uint64_t offset, uint64_t stop) {
    const Dump *dump = listing->dump;
    if (!listing->labels.markers.of_section || dump_wants(dump, DUMP_ALL_AS_CODE))
        return 0;
    const SymbolRun *run = &listing->labels.markers.of_section[listing->section];
    uint64_t address = listing->base + offset;
    const MappedSymbol *last = symbol_run_find(run, address), *next = last;
    bool is_data = !(dump->file->sections[listing->section].sh_flags & SHF_EXECINSTR);
    for (; next && next < run->items + run->count && next->value <= address; next++)
        is_data = next->symbol->marker == MARKER_DATA;
    if (!is_data)
        return 0;
    size_t size = MIN(4 - address % 4, stop - offset);
    if (next && next < run->items + run->count)
        size = MIN(size, next->value - address);
    return size == 3 ? 2 - address % 2 : size;
}

static void end_text(Buffer *out, const char *end) {
    out->length = (size_t)(end - out->bytes);
}

// These return how many bytes they have listed, and leave the last line open.

static uint64_t put_marked_data(const Listing *listing, uint64_t offset, size_t size) {
    const Dump *dump = listing->dump;
    char *out = write_address(listing, buffer_reserve(dump->out, LONGEST_LINE), offset);
    if (!dump_wants(dump, DUMP_NO_BYTES))
        out = mempcpy(write_number(out, listing->bytes + offset, size), "\t", 1);
    end_text(dump->out, out);
    uint32_t value = 0;
    memcpy(&value, listing->bytes + offset, size);
    buffer_text(dump->out, size == 1 ? ".byte\t0x" : size == 2 ? ".short\t0x" : ".word\t0x");
    put_hex(dump->out, value, 2 * (unsigned)size);
    return size;
}

static uint64_t put_instruction(const Listing *listing, uint64_t offset, uint64_t stop) {
    const Dump *dump = listing->dump;
    const char *bytes = listing->bytes + offset;
    size_t data_size = marked_data_size(listing, offset, stop);
    if (data_size != 0)
        return put_marked_data(listing, offset, data_size);
    const ListedRelocation *relocation =
        dump->target->shows_words ? relocation_at(listing, offset) : NULL;
    DecodedInstruction instruction;
    dump->target->decode(dump->decoder, (Str){bytes, stop - offset},
                         relocation ? 0 : listing->base + offset, &instruction);
    size_t per_line = dump->target->bytes_per_line, shown = instruction.size;
    char *out = write_address(listing, buffer_reserve(dump->out, LONGEST_LINE), offset);
    if (!dump_wants(dump, DUMP_NO_BYTES)) {
        shown = dump_wants(dump, DUMP_WIDE) ? shown : MIN(shown, per_line);
        out = dump->target->shows_words ? write_number(out, bytes, shown)
                                        : write_bytes(out, bytes, shown, per_line);
        *out++ = '\t';
    }
    end_text(dump->out, mempcpy(out, instruction.text, instruction.text_length));
    if (instruction.reference != REFERS_TO_NOTHING) {
        if (instruction.reference == REFERS_TO_DATA)
            buffer_str(dump->out, STR("        # "));
        labels_put_target(&listing->labels, listing->section, instruction.target,
                          relocation ? relocation->symbol : NULL);
    }
    if (instruction.remark_length != 0)
        buffer_append(dump->out, instruction.text + instruction.text_length,
                      instruction.remark_length);
    for (; shown < instruction.size; shown += per_line) {
        buffer_byte(dump->out, '\n');
        out = write_address(listing, buffer_reserve(dump->out, LONGEST_LINE), offset + shown);
        end_text(dump->out,
                 write_bytes(out, bytes + shown, MIN(instruction.size - shown, per_line), 0));
    }
    return instruction.size;
}

static uint64_t put_data(const Listing *listing, uint64_t offset, uint64_t stop) {
    const Dump *dump = listing->dump;
    size_t count = MIN(stop - offset, DATA_PER_LINE);
    char *out = write_address(listing, buffer_reserve(dump->out, LONGEST_LINE), offset);
    if (!dump_wants(dump, DUMP_NO_BYTES))
        out = mempcpy(write_bytes(out, listing->bytes + offset, count, DATA_PER_LINE), "    ", 4);
    for (size_t i = 0; i < count; i++)
        *out++ = printable(listing->bytes[offset + i]);
    end_text(dump->out, out);
    return count;
}

static uint64_t put_zeros(const Listing *listing, uint64_t offset, uint64_t stop) {
    uint64_t count = 0;
    while (offset + count < stop && listing->bytes[offset + count] == 0)
        count++;
    bool reaches_end = offset + count == stop;
    if (count < SKIPPED_ZEROS && !(reaches_end && count < SKIPPED_ZEROS_AT_END))
        return 0;
    buffer_text(listing->dump->out, "\t...");
    return reaches_end ? count : count & ~UINT64_C(3); // an instruction may start with a zero
}

// Lists the relocations that lie before `stop`, and ends the open line.
static void put_relocations(Listing *listing, uint64_t stop) {
    const Dump *dump = listing->dump;
    const char *lead = dump_wants(dump, DUMP_WIDE) ? "\t" : "\n\t\t\t";
    for (; listing->next_relocation < listing->relocations.count; listing->next_relocation++) {
        const ListedRelocation *relocation = &listing->relocations.items[listing->next_relocation];
        uint64_t offset = relocation->address - listing->relocation_base;
        if (offset >= stop)
            break;
        if (!listing->shows_relocations)
            continue;
        buffer_text(dump->out, lead);
        lead = dump_wants(dump, DUMP_WIDE) ? "\n\t" : lead;
        if (!dump_wants(dump, DUMP_NO_ADDRESSES)) {
            put_hex(dump->out, listing->base + offset, 0);
            buffer_text(dump->out, ": ");
        }
        buffer_text(dump->out, dump_relocation_type(dump, relocation->type));
        buffer_byte(dump->out, '\t');
        dump_relocation_value(dump, relocation, 0);
    }
    buffer_byte(dump->out, '\n');
}

static void put_stretch(Listing *listing, uint64_t offset, uint64_t stop, bool is_data) {
    const Dump *dump = listing->dump;
    listing->next_relocation =
        relocations_find(listing->relocations, listing->relocation_base + offset);
    while (offset < stop) {
        uint64_t size = listing->bytes[offset] || dump_wants(dump, DUMP_ZEROS)
                            ? 0
                            : put_zeros(listing, offset, stop);
        if (size == 0 && dump_wants(dump, DUMP_LINES | DUMP_SOURCE))
            dump_source(dump, &listing->source, listing->section, listing->base + offset);
        if (size == 0)
            size =
                is_data ? put_data(listing, offset, stop) : put_instruction(listing, offset, stop);
        offset += size;
        put_relocations(listing, offset);
        inspection_drain(dump->inspection);
    }
}

// Lists the bytes from `offset` to `stop`, with a heading at each symbol. `first` names the start.
static void put_range(Listing *listing, const MappedSymbol *first, uint64_t offset, uint64_t stop) {
    const Dump *dump = listing->dump;
    const SymbolRun *run = &listing->labels.map.of_section[listing->section];
    for (const MappedSymbol *symbol = first, *next; offset < stop; symbol = next) {
        uint64_t address = listing->base + offset;
        bool is_ahead = symbol && symbol->value > address;
        next = !symbol || is_ahead ? symbol : symbol_run_next(run, symbol);
        uint64_t end =
            next && next->value > address ? MIN(next->value - listing->base, stop) : stop;
        buffer_byte(dump->out, '\n');
        if (!dump_wants(dump, DUMP_NO_ADDRESSES)) {
            put_hex(dump->out, address, 16);
            buffer_byte(dump->out, ' ');
        }
        labels_put(&listing->labels, listing->section, symbol ? symbol->symbol : NULL, address);
        buffer_text(dump->out, ":\n");
        put_stretch(listing, offset, end,
                    symbol && !is_ahead && symbol->symbol->type == STT_OBJECT &&
                        !dump_wants(dump, DUMP_ALL_AS_CODE));
        offset = end;
    }
}

static bool is_asked_for(const Dump *dump, const ListedSymbol *symbol) {
    const StringList *names = &dump->options->symbols;
    const char *shown = dump_name(dump, symbol->name);
    for (uint32_t i = 0; i < names->count; i++) {
        if (strcmp(names->items[i], symbol->name) == 0 || strcmp(names->items[i], shown) == 0)
            return true;
    }
    return false;
}

// A function goes as far as its size says, and anything else up to the next symbol.
static void put_chosen_symbols(Listing *listing, uint64_t start, uint64_t stop) {
    const SymbolRun *run = &listing->labels.map.of_section[listing->section];
    for (uint32_t i = 0; i < run->count; i++) {
        const MappedSymbol *mapped = &run->items[i];
        uint64_t offset = mapped->value - listing->base, size = mapped->symbol->size;
        if (offset >= stop || !is_asked_for(listing->dump, mapped->symbol))
            continue;
        if (mapped->symbol->type != STT_FUNC || size == 0) {
            const MappedSymbol *next = symbol_run_next(run, mapped);
            size = next ? next->value - mapped->value : stop;
        }
        uint64_t end = offset + MIN(size, stop - offset);
        put_range(listing, mapped, MAX(offset, start), end);
        start = MAX(start, end);
    }
}

static void put_section(Listing *listing, uint32_t index) {
    const Dump *dump = listing->dump;
    const ElfSection *section = &dump->file->sections[index];
    uint64_t start, stop;
    dump_clip(dump, section, &start, &stop);
    if (start >= stop)
        return;
    listing->section = index;
    listing->bytes = elf_section_bytes(dump->file, section).text;
    listing->base = section->sh_addr;
    // Addresses get a multiple of four columns, with room to spare.
    unsigned bits = 64 - (unsigned)__builtin_clzll((section->sh_addr + section->sh_size) | 1);
    listing->address_width = MIN(16, ((bits + 3) / 4 + 4) & ~3u);
    if (dump_wants(dump, DUMP_DYNAMIC_RELOCATIONS)) {
        listing->relocations = listing->labels.dynamic_relocations;
        listing->relocation_base = section->sh_addr;
    } else if (dump_wants(dump, DUMP_RELOCATIONS) || dump->target->shows_words) {
        listing->relocations = dump_read_relocations(dump, index);
        relocations_sort(listing->relocations);
    }
    buffer_format(dump->out, "\nDisassembly of section %s:\n",
                  elf_section_name(dump->file, section));
    if (dump->options->symbols.count)
        put_chosen_symbols(listing, start, stop);
    else
        put_range(listing,
                  symbol_run_find(&listing->labels.map.of_section[index], listing->base + start),
                  start, stop);
}

static unsigned syntax_number(const Dump *dump) {
    const char *wanted = dump->options->syntax;
    for (unsigned i = 0; wanted && dump->target->syntaxes[i]; i++) {
        if (strcmp(dump->target->syntaxes[i], wanted) == 0)
            return i;
    }
    if (wanted)
        fail("%s: %s has no syntax '%s'", dump->file->name, dump->processor->link->name, wanted);
    return 0;
}

void dump_code(Dump *dump) {
    const ElfFile *file = dump->file;
    if (!dump->target)
        fail("%s: cannot disassemble for machine %u", file->name, file->header->e_machine);
    if (!dump->decoder)
        dump->decoder = dump->target->create(dump->inspection->arena, syntax_number(dump));
    Listing listing = {dump, labels_create(dump), .source.files.arena = dump->arena,
                       .shows_relocations =
                           dump_wants(dump, DUMP_RELOCATIONS | DUMP_DYNAMIC_RELOCATIONS)};
    if (dump_wants(dump, DUMP_LINES | DUMP_SOURCE))
        listing.source.locator = locator_create(dump->arena, file);
    bool takes_any = dump_wants(dump, DUMP_ALL_AS_CODE) || dump->options->sections.count;
    for (uint32_t i = 1; i < file->section_count; i++) {
        if (dump_selects(dump, &file->sections[i]) &&
            (takes_any || file->sections[i].sh_flags & SHF_EXECINSTR))
            put_section(&listing, i);
    }
}
