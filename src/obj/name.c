// The names of an object's symbols. Compilers write a label such as ".LVL123" for every few bytes
// of code, so those are kept apart: by number, in small pages, with no text and no details. Labels
// that are used together then lie together, where a hash table would miss the cache on each.
#include "obj/object.h"

enum { PAGE_BITS = 6, MAX_STEM = 5, MAX_DIGITS = 8, STEM_SHIFT = 24 };

struct LabelPage {
    uint64_t key; // the letters after ".L", and below them the high bits of the numbers
    ObjSymbol labels[1 << PAGE_BITS];
};

static NO_INLINE LabelPage *find_page(Object *object, uint64_t key) {
    MapEntry *entry = map_entry(&object->label_pages, BYTES_OF(key));
    if (!entry->value) {
        LabelPage *page = entry->value = NEW(object->arena, LabelPage);
        page->key = key;
        entry->key = (const char *)&page->key;
        PUSH(object->arena, &object->label_page_list, page);
    }
    return entry->value;
}

// Returns where the label with this name is kept, or NULL if the name is not of that kind.
static ALWAYS_INLINE ObjSymbol *numbered_slot(Object *object, Str name) {
    if (name.length < 3 || name.text[0] != '.' || name.text[1] != 'L')
        return NULL;
    const uint8_t *letters = (const uint8_t *)name.text + 2, *at = letters;
    const uint8_t *end = (const uint8_t *)name.text + name.length;
    uint64_t stem = 0, number = 0;
    for (; at<end && * at> '9'; at++)
        stem = stem << 8 | *at;
    if (at == end || at - letters > MAX_STEM || end - at > MAX_DIGITS ||
        (*at == '0' && end - at > 1))
        return NULL;
    for (; at < end; at++) {
        if ((unsigned)*at - '0' > 9)
            return NULL;
        number = number * 10 + (*at - '0');
    }
    uint64_t key = stem << STEM_SHIFT | number >> PAGE_BITS;
    LabelPage **recent =
        &object->recent_label_pages[key * 0x9e3779b97f4a7c15 >> (64 - LABEL_CACHE_BITS)];
    if (UNLIKELY(!*recent || (*recent)->key != key))
        *recent = find_page(object, key);
    return &(*recent)->labels[number % (1 << PAGE_BITS)];
}

static Str numbered_name(Object *object, const LabelPage *page, unsigned index) {
    Buffer *name = &object->scratch;
    name->length = 0;
    buffer_text(name, ".L");
    for (int shift = 56; shift >= STEM_SHIFT; shift -= 8)
        if (page->key >> shift)
            buffer_byte(name, (uint8_t)(page->key >> shift));
    buffer_decimal(name, (int64_t)(page->key % (1 << STEM_SHIFT) << PAGE_BITS | index));
    return buffer_contents(name);
}

static const char *keep_name(Object *object, ObjSymbol symbol, Str name) {
    SymbolDetails *details = object_details(object, symbol);
    if (details->name.length == 0 || !str_equal(details->name, name))
        details->name = arena_str(object->arena, name);
    return details->name.text;
}

void object_name_labels(Object *object, bool names_all) {
    if (object->all_labels_are_named)
        return;
    object->all_labels_are_named = names_all;
    for (uint32_t i = 0; i < object->label_page_list.count; i++) {
        const LabelPage *page = object->label_page_list.items[i];
        for (unsigned index = 0; index < COUNT_OF(page->labels); index++) {
            ObjSymbol label = page->labels[index];
            const SymbolDetails *details = object_record(object, label)->details;
            if (label && (details ? details->name.length == 0 : names_all))
                keep_name(object, label, numbered_name(object, page, index));
        }
    }
}

// Returns the symbol that has the name. If none has, `fresh` or else a new one gets it.
static ObjSymbol enter_name(Object *object, Str name, ObjSymbol fresh) {
    ObjSymbol *slot = numbered_slot(object, name);
    if (slot) {
        *slot = *slot ? *slot : fresh ? fresh : object_label(object);
        keep_name(object, *slot, name);
        return *slot;
    }
    MapEntry *entry = map_entry(&object->symbols_by_name, name);
    if (!entry->value) {
        fresh = fresh ? fresh : object_label(object);
        entry->value = (void *)(uintptr_t)fresh;
        entry->key = keep_name(object, fresh, name);
    }
    return (ObjSymbol)(uintptr_t)entry->value;
}

ObjSymbol object_symbol(Object *object, Str name) {
    return enter_name(object, name, 0);
}

ObjSymbol object_mention(Object *object, Str name) {
    ObjSymbol *slot = numbered_slot(object, name);
    if (!slot)
        return object_symbol(object, name);
    if (!*slot)
        *slot = object_label(object);
    return *slot;
}

ObjSymbol object_find_symbol(Object *object, Str name) {
    const ObjSymbol *slot = numbered_slot(object, name);
    return slot ? *slot : (ObjSymbol)(uintptr_t)map_get(&object->symbols_by_name, name);
}

// What either says holds, and where they disagree, what the definition says.
static void merge_details(SymbolDetails *into, const SymbolDetails *from, bool from_is_defined) {
    if (from->binding != STB_LOCAL &&
        (into->binding == STB_LOCAL || (from_is_defined && into->binding != STB_WEAK)))
        into->binding = from->binding;
    if (from->type != STT_NOTYPE && (into->type == STT_NOTYPE || from_is_defined))
        into->type = from->type;
    if (into->visibility == STV_DEFAULT)
        into->visibility = from->visibility;
    into->binds_locally |= from->binds_locally;
    if (from_is_defined) {
        into->size = from->size;
        into->expression = from->expression;
    }
}

bool object_name(Object *object, ObjSymbol label, Str name) {
    SymbolRecord *older = object_record(object, enter_name(object, name, label));
    SymbolRecord *newer = object_record(object, label);
    if (older == newer)
        return true;
    bool is_defined = newer->section != OBJ_UNDEFINED;
    if (is_defined && older->section != OBJ_UNDEFINED)
        return false;
    if (newer->details)
        merge_details(older->details, newer->details, is_defined);
    if (is_defined)
        *older = (SymbolRecord){newer->value, newer->section, newer->stretches, older->details};
    *newer = (SymbolRecord){.value = older - object->symbols.items, .section = OBJ_MERGED};
    return true;
}

ObjSymbol object_supersede(Object *object, ObjSymbol symbol) {
    ObjSymbol successor = object_label(object);
    SymbolDetails *details = object_details(object, symbol);
    *object_details(object, successor) = *details;
    ObjSymbol *slot = numbered_slot(object, details->name);
    if (slot)
        *slot = successor;
    else
        map_entry(&object->symbols_by_name, details->name)->value = (void *)(uintptr_t)successor;
    details->binding = STB_LOCAL;
    details->is_dropped = true;
    return successor;
}

void object_spell(const Object *object, ObjSymbol symbol, Buffer *text) {
    const SymbolRecord *record = object_record(object, symbol);
    if (record->details && record->details->name.length != 0) {
        buffer_str(text, record->details->name);
        return;
    }
    buffer_str(text, STR(".L_"));
    buffer_decimal(text, record - object->symbols.items);
}
