// Which files define a global symbol and which refer to it: for a few with -y, for all with --cref.
#include "link/inquiry.h"

#include <stdlib.h>

enum { NAME_COLUMN = 50 };

typedef struct {
    const Symbol *symbol;
    const char *file;
    uint32_t order;
    bool is_definition;
    bool is_chosen; // this is the definition that stands
} Mention;

typedef Vector(Mention) Mentions;

static void mention(Link *link, Mentions *list, Mention item) {
    item.order = list->count;
    PUSH(link->arena, list, item);
}

// `only` is NULL for every symbol.
static Mentions list_mentions(Link *link, const Symbol *only) {
    Mentions list = {0};
    for (uint32_t i = 0; i < link->objects.count; i++) {
        const Object *object = link->objects.items[i];
        for (uint32_t j = object->table.first_global; j < object->table.count; j++) {
            const Symbol *symbol = object->globals[j - object->table.first_global];
            bool defines = object->table.items[j].st_shndx != SHN_UNDEF;
            if (!only || symbol == only)
                mention(link, &list,
                        (Mention){symbol, object->file.name, 0, defines,
                                  defines && symbol->object == object});
        }
    }
    FOR_EACH_GLOBAL (symbol, link) {
        if (symbol->kind == SYMBOL_SHARED && (!only || symbol == only))
            mention(link, &list, (Mention){symbol, symbol->library->elf.file.name, 0, true, true});
    }
    return list;
}

void trace_symbols(Link *link) {
    for (uint32_t i = 0; i < link->options->traced.count; i++) {
        const char *name = link->options->traced.items[i];
        const Symbol *symbol = find_symbol(link, str_from(name));
        Mentions list = symbol ? list_mentions(link, symbol) : (Mentions){0};
        for (uint32_t j = 0; j < list.count; j++)
            buffer_format(link->report, "%s: %s %s\n", list.items[j].file,
                          list.items[j].is_definition ? "definition of" : "reference to", name);
    }
}

static int compare_mentions(const void *left, const void *right) {
    const Mention *a = left;
    const Mention *b = right;
    if (a->symbol != b->symbol)
        return strcmp(a->symbol->name, b->symbol->name);
    if (a->is_chosen != b->is_chosen)
        return a->is_chosen ? -1 : 1;
    return THREE_WAY(a->order, b->order);
}

void append_cross_references(Link *link, Buffer *text) {
    Mentions list = list_mentions(link, NULL);
    if (list.count != 0)
        qsort(list.items, list.count, sizeof(Mention), compare_mentions);
    buffer_format(text, "\nCross Reference Table\n\n%-*s%s\n", NAME_COLUMN, "Symbol", "File");
    for (uint32_t i = 0; i < list.count; i++) {
        const Mention *item = &list.items[i];
        bool is_first = i == 0 || item[-1].symbol != item->symbol;
        buffer_format(text, "%-*s %s\n", NAME_COLUMN - 1,
                      is_first ? shown_name(link, item->symbol->name) : "", item->file);
    }
}
