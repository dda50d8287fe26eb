// Sorting symbols by address, with GNU's preferences among those that share one, and searching.
#include "inspect/symbol_map.h"

#include <stdlib.h>

// The lower, the better a name for an address the symbol is.
static unsigned rank(const ListedSymbol *symbol) {
    unsigned kind = symbol->type == STT_FUNC      ? 0
                    : symbol->type == STT_OBJECT  ? 1
                    : symbol->type == STT_SECTION ? 3
                                                  : 2;
    unsigned reach = symbol->binding == STB_GLOBAL ? 0 : symbol->binding == STB_LOCAL ? 2 : 1;
    return kind * 3 + reach;
}

static int compare_symbols(const void *left, const void *right) {
    const MappedSymbol *first = left, *second = right;
    if (first->value != second->value)
        return THREE_WAY(first->value, second->value);
    const ListedSymbol *a = first->symbol, *b = second->symbol;
    if (rank(a) != rank(b))
        return THREE_WAY(rank(a), rank(b));
    if (a->size != b->size)
        return THREE_WAY(b->size, a->size);
    if ((*a->name == '.') != (*b->name == '.'))
        return *a->name == '.' ? 1 : -1;
    int order = strcmp(a->name, b->name);
    return order ? order : THREE_WAY(a, b);
}

SymbolMap symbol_map_create(Arena *arena, const ElfFile *file, SymbolRun all) {
    SymbolMap map = {all, NEW_ARRAY(arena, SymbolRun, file->section_count + 1)};
    if (all.count > 1)
        qsort(all.items, all.count, sizeof *all.items, compare_symbols);
    for (uint32_t i = 0; i < all.count; i++)
        PUSH(arena, &map.of_section[all.items[i].symbol->section], all.items[i]);
    return map;
}

// Returns how many symbols have a value of at most `address`.
static uint32_t count_up_to(const SymbolRun *run, uint64_t address) {
    const MappedSymbol *low = run->items;
    // The choice compiles to a conditional move: the addresses asked for follow no pattern.
    for (uint32_t count = run->count; count > 1; count -= count / 2)
        low = low[count / 2].value <= address ? low + count / 2 : low;
    return (uint32_t)(low - run->items) + (low->value <= address);
}

const MappedSymbol *symbol_run_find(const SymbolRun *run, uint64_t address) {
    if (run->count == 0)
        return NULL;
    uint32_t count = count_up_to(run, address);
    const MappedSymbol *last = &run->items[count ? count - 1 : 0];
    if (last == run->items || last[-1].value != last->value)
        return last;
    return last->value == 0 ? run->items : &run->items[count_up_to(run, last->value - 1)];
}

const MappedSymbol *symbol_run_next(const SymbolRun *run, const MappedSymbol *symbol) {
    uint32_t count = count_up_to(run, symbol->value);
    return count < run->count ? &run->items[count] : NULL;
}
