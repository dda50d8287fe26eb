// The dynamic symbol table and its hash tables. Imports come first. The symbols that others may
// look up follow, grouped by their buckets, as the GNU hash table requires.
#include "link/passes.h"

enum { SYMBOLS_PER_BUCKET = 4, FILTER_BITS_PER_SYMBOL = 12, FILTER_SHIFT = 26, FILTER_WORD = 64 };

static void add_symbol(Link *link, Symbol *symbol, uint32_t position) {
    Slots *slots = symbol_slots(link, symbol);
    link->dynamic_symbols.items[position] = symbol;
    slots->dynamic_index = position + 1;
    slots->dynamic_name = add_dynamic_name(link, symbol_bare_name(symbol));
}

// Appends `exports` to the dynamic symbols in the order of their buckets: a counting sort.
static void add_exports(Link *link, SymbolList exports, uint32_t bucket_count) {
    uint32_t *next = NEW_ARRAY(link->arena, uint32_t, (size_t)bucket_count + 1);
    next[0] = link->dynamic_symbols.count;
    for (uint32_t i = 0; i < exports.count; i++)
        next[symbol_gnu_hash(exports.items[i]) % bucket_count + 1]++;
    for (uint32_t i = 0; i < bucket_count; i++)
        next[i + 1] += next[i];
    RESERVE(link->arena, &link->dynamic_symbols, exports.count);
    link->dynamic_symbols.count += exports.count;
    for (uint32_t i = 0; i < exports.count; i++)
        add_symbol(link, exports.items[i], next[exports.items[i]->gnu_hash % bucket_count]++);
}

static void make_gnu_hash(Link *link, uint32_t first, uint32_t bucket_count) {
    uint32_t count = link->dynamic_symbols.count - first;
    Symbol **symbols = count ? link->dynamic_symbols.items + first : NULL;
    uint32_t filter_count = 1;
    while ((uint64_t)filter_count * FILTER_WORD < (uint64_t)count * FILTER_BITS_PER_SYMBOL)
        filter_count *= 2;
    uint32_t header[] = {bucket_count, first + 1, filter_count, FILTER_SHIFT};
    size_t size = sizeof header + filter_count * sizeof(uint64_t) +
                  ((size_t)bucket_count + count) * sizeof(uint32_t);
    char *table = memcpy(arena_zeroed(link->arena, size), header, sizeof header);
    uint64_t *filter = (uint64_t *)(table + sizeof header);
    uint32_t *buckets = (uint32_t *)(filter + filter_count);
    uint32_t *chains = buckets + bucket_count;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t hash = symbols[i]->gnu_hash;
        uint32_t bucket = hash % bucket_count;
        filter[hash / FILTER_WORD % filter_count] |=
            (uint64_t)1 << hash % FILTER_WORD | (uint64_t)1 << (hash >> FILTER_SHIFT) % FILTER_WORD;
        if (buckets[bucket] == 0)
            buckets[bucket] = first + 1 + i;
        bool ends_chain = i + 1 == count || symbols[i + 1]->gnu_hash % bucket_count != bucket;
        chains[i] = (hash & ~1U) | ends_chain;
    }
    link->tables.gnu_hash = make_dynamic_table(link, ".gnu.hash", SHT_GNU_HASH, 0, table, size);
}

static void make_sysv_hash(Link *link) {
    uint32_t count = link->dynamic_symbols.count + 1;
    size_t word_count = 2 + 2 * (size_t)count;
    uint32_t *table = NEW_ARRAY(link->arena, uint32_t, word_count);
    table[0] = table[1] = count;
    uint32_t *buckets = table + 2;
    uint32_t *chains = buckets + count;
    for (uint32_t i = 1; i < count; i++) {
        uint32_t hash = elf_sysv_hash(symbol_bare_name(link->dynamic_symbols.items[i - 1]));
        chains[i] = buckets[hash % count];
        buckets[hash % count] = i;
    }
    link->tables.sysv_hash = make_dynamic_table(link, ".hash", SHT_HASH, sizeof *table, table,
                                                word_count * sizeof *table);
}

void make_dynamic_symbols(Link *link) {
    SymbolList exports = {0};
    FOR_EACH_GLOBAL (symbol, link) {
        if (symbol->is_exported || symbol->needs & NEEDS_ADDRESS) {
            PUSH(link->arena, &exports, symbol);
        } else if (symbol->is_preemptible && symbol->needs != 0) {
            RESERVE(link->arena, &link->dynamic_symbols, 1);
            add_symbol(link, symbol, link->dynamic_symbols.count++);
        }
    }
    uint32_t import_count = link->dynamic_symbols.count;
    uint32_t bucket_count = exports.count / SYMBOLS_PER_BUCKET | 1;
    add_exports(link, exports, bucket_count);
    if (link->options->gnu_hash)
        make_gnu_hash(link, import_count, bucket_count);
    if (link->options->sysv_hash)
        make_sysv_hash(link);
    link->tables.dynamic_symbols =
        make_dynamic_table(link, ".dynsym", SHT_DYNSYM, sizeof(Elf64_Sym), NULL,
                           ((size_t)link->dynamic_symbols.count + 1) * sizeof(Elf64_Sym));
    link->tables.dynamic_symbols->output->header.sh_info = 1;
}

void write_dynamic_symbols(Link *link) {
    ElfSymbol *table = (ElfSymbol *)section_image(link, link->tables.dynamic_symbols);
    for (uint32_t i = 0; i < link->dynamic_symbols.count; i++) {
        const Symbol *symbol = link->dynamic_symbols.items[i];
        ElfSymbol *record = &table[i + 1];
        *record = symbol_record(link, symbol);
        record->st_name = symbol->slots->dynamic_name;
        // Every module must see the address that this one's code holds.
        if (symbol->needs & NEEDS_PLT && symbol_lives_in_plt(symbol)) {
            record->st_value = plt_address(link, symbol);
            record->st_info = ELF64_ST_INFO(ELF64_ST_BIND(record->st_info), STT_FUNC);
            record->st_size = 0;
            if (symbol->kind == SYMBOL_DEFINED)
                record->st_shndx =
                    (uint16_t)(link->tables.marked_plt ? link->tables.marked_plt : link->tables.plt)
                        ->output->index;
        }
    }
}
