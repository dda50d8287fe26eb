// Common symbols: variables that objects only claim room for, and that no object gave a value.
#include "link/passes.h"
#include "link/script/script.h"

#include <stdlib.h>

// Commons of this size go among the large data, out of the way of what needs short offsets, even if
// no object says so.
enum { LARGE_COMMON = 1 << 30 };

// A shared library that has the variable too will use the output's. If it gives the variable a
// value, its definition stands; otherwise the common one must be large enough for both.
static void meet_library(Symbol *common, Library *library, uint32_t index) {
    const ElfSymbol *record = &library->elf.symbols.items[index];
    if (ELF64_ST_TYPE(record->st_info) != common->type ||
        ELF64_ST_BIND(record->st_info) == STB_WEAK)
        return;
    if (library_section(library, index)->sh_type != SHT_NOBITS) {
        bind_to_library(common, library, index);
        common->is_referenced = common->is_required = true;
    } else {
        common->size = MAX(common->size, record->st_size);
        common->value = MAX(common->value, library_alignment(library, index));
    }
}

static void meet_libraries(const Link *link, Symbol *common) {
    for (uint32_t i = 0; common->visibility == STV_DEFAULT && i < link->libraries.count; i++) {
        uint32_t index = library_definition(link->libraries.items[i], common);
        if (index != 0) {
            meet_library(common, link->libraries.items[i], index);
            return;
        }
    }
}

static int compare_alignments(const void *left, const void *right, void *order) {
    const Symbol *a = *(Symbol *const *)left;
    const Symbol *b = *(Symbol *const *)right;
    if (a->value == b->value)
        return strcmp(a->name, b->name);
    return (a->value < b->value) == (*(CommonOrder *)order == COMMONS_ASCENDING) ? -1 : 1;
}

static void allocate(Link *link, Symbol *common) {
    uint64_t alignment = MAX(common->value, 1);
    check_extent(&common->object->file, common->size, alignment);
    const char *name = ".bss";
    uint32_t flags = SHF_ALLOC | SHF_WRITE;
    if (common->type == STT_TLS) {
        name = ".tbss";
        flags |= SHF_TLS;
    } else if (common->is_large || common->size >= LARGE_COMMON) {
        name = ".lbss";
        flags |= link->target->large_section_flag;
    }
    common->section = link->has_script_layout
                          ? place_common_by_script(link, common, flags)
                          : make_section(link, name, SHT_NOBITS, flags, alignment, common->size);
    common->value = 0;
}

void allocate_commons(Link *link) {
    SymbolList commons = {0};
    for (uint32_t i = 0; link->has_commons && i < link->wanted.count; i++) {
        Symbol *symbol = link->wanted.items[i];
        if (symbol->kind == SYMBOL_COMMON)
            meet_libraries(link, symbol);
        if (symbol->kind == SYMBOL_COMMON) {
            symbol->kind = SYMBOL_DEFINED;
            PUSH(link->arena, &commons, symbol);
        }
    }
    CommonOrder order = link->options->common_order;
    if (order != COMMONS_UNSORTED && commons.count != 0)
        qsort_r(commons.items, commons.count, sizeof(Symbol *), compare_alignments, &order);
    for (uint32_t i = 0; i < commons.count; i++)
        allocate(link, commons.items[i]);
}
