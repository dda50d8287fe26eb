// What a link can tell of itself: a map of the output, and the files that it read, for make.
#include "base/make_name.h"
#include "base/output.h"
#include "link/passes.h"

#include <inttypes.h>
#include <stdlib.h>

static int compare_addresses(const void *left, const void *right) {
    const Symbol *a = *(Symbol *const *)left;
    const Symbol *b = *(Symbol *const *)right;
    if (a->section->output->index != b->section->output->index)
        return THREE_WAY(a->section->output->index, b->section->output->index);
    if (a->value != b->value)
        return THREE_WAY(a->value, b->value);
    return strcmp(a->name, b->name);
}

static SymbolList globals_by_address(Link *link) {
    SymbolList symbols = {0};
    FOR_EACH_GLOBAL (symbol, link) {
        const Section *section = symbol->section;
        if (section && section->is_live && section->output && section->flags & SHF_ALLOC &&
            symbol->type != STT_TLS)
            PUSH(link->arena, &symbols, symbol);
    }
    if (symbols.count != 0)
        qsort(symbols.items, symbols.count, sizeof(Symbol *), compare_addresses);
    return symbols;
}

// Addresses alone do not order the sections of an object, which all start at zero.
static bool is_before(const Symbol *symbol, const OutputSection *output, uint64_t address) {
    uint32_t index = symbol->section->output->index;
    return index < output->index || (index == output->index && symbol->value < address);
}

static void start_row(Buffer *text, uint64_t address, uint64_t size, size_t depth) {
    buffer_format(text, "%016" PRIx64 " %10" PRIx64 " ", address, size);
    buffer_fill(text, ' ', 4 * depth);
}

void write_map_file(Link *link) {
    if (!link->options->map_file && link->options->cross_references)
        append_cross_references(link, link->report);
    if (!link->options->map_file)
        return;
    Buffer text = {.arena = link->arena};
    SymbolList symbols = globals_by_address(link);
    uint32_t next = 0;
    buffer_format(&text, "%-16s %10s %s\n", "Address", "Size", "Section, input or symbol");
    for (uint32_t i = 0; i < link->outputs.count; i++) {
        const OutputSection *output = link->outputs.items[i];
        if (!output->is_listed)
            continue;
        start_row(&text, output->header.sh_addr, output->header.sh_size, 0);
        buffer_format(&text, "%s\n", output->name);
        for (uint32_t j = 0; j < output->members.count; j++) {
            const Section *section = output->members.items[j];
            if (section->size == 0)
                continue;
            start_row(&text, section->address, section->size, 1);
            buffer_format(&text, "%s:(%s)\n",
                          section->object ? section->object->file.name : "<linker>", section->name);
            uint64_t end = section->flags & SHF_TLS ? 0 : section->address + section->size;
            for (; next < symbols.count && is_before(symbols.items[next], output, end); next++) {
                start_row(&text, symbols.items[next]->value, symbols.items[next]->size, 2);
                buffer_format(&text, "%s\n", symbols.items[next]->name);
            }
        }
    }
    if (link->options->cross_references)
        append_cross_references(link, &text);
    file_write(link->arena, link->options->map_file, OUTPUT_DATA, buffer_contents(&text));
}

void write_dependency_file(Link *link) {
    const LinkOptions *options = link->options;
    if (!options->dependency_file)
        return;
    StringList paths = {0};
    for (uint32_t i = 0; i < link->files.count; i++)
        PUSH(link->arena, &paths, link->files.items[i]->path);
    string_list_append(link->arena, &paths, link->symbol_lists.items, link->symbol_lists.count);
    Buffer text = {.arena = link->arena};
    buffer_text(&text, quote_target(link->arena, options->output));
    buffer_byte(&text, ':');
    const char *leader = leading_prerequisite(link->arena, paths.items, paths.count);
    if (leader)
        buffer_format(&text, " %s", leader);
    for (uint32_t i = 0; i < paths.count; i++) {
        buffer_text(&text, " \\\n  ");
        buffer_text(&text, quote_prerequisite(link->arena, paths.items[i]));
    }
    buffer_byte(&text, '\n');
    for (uint32_t i = 0; i < paths.count; i++) {
        buffer_byte(&text, '\n');
        buffer_text(&text, quote_target(link->arena, paths.items[i]));
        buffer_text(&text, ":\n");
    }
    file_write(link->arena, options->dependency_file, OUTPUT_DATA, buffer_contents(&text));
}
