// Demangled names, kept for a tool that shows the same ones again and again.
#pragma once

#include "base/map.h"
#include "obj/demangle.h"

// As `demangle`. `name` must last as long as `cache`, in whose arena the result lies.
static inline const char *demangle_once(Demangler *demangler, Map *cache, const char *name) {
    MapEntry *entry = map_entry(cache, str_from(name));
    if (!entry->value)
        entry->value = (void *)demangle(demangler, cache->arena, name);
    return entry->value == entry->key ? name : entry->value;
}
