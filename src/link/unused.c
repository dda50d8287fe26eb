// --gc-sections: only the sections that can be reached from the roots, through relocations, stay.
#include "link/passes.h"

typedef struct {
    Link *link;
    Arena *arena;
    SectionList pending;
    bool explains;       // for --why
    const Section *user; // whose references are being followed
} Marker;

// Two threads may both mark a section. Both then follow it, which does no harm.
static ALWAYS_INLINE void mark(Marker *marker, Section *section, const Symbol *symbol) {
    if (section && !__atomic_load_n(&section->is_live, __ATOMIC_RELAXED) &&
        !section->is_duplicate) {
        __atomic_store_n(&section->is_live, true, __ATOMIC_RELAXED);
        __builtin_prefetch(section->relocations);
        PUSH(marker->arena, &marker->pending, section);
        if (UNLIKELY(marker->explains))
            record_keeper(marker->link, (Keeper){section, marker->user, symbol});
    }
}

static ALWAYS_INLINE void mark_symbol(Marker *marker, const Symbol *symbol) {
    mark(marker, symbol->section, symbol);
}

static void follow(Marker *marker, const Object *object, const ElfRelocation *relocations,
                   uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        mark_symbol(marker, relocation_symbol(object, &relocations[i]));
}

// Code also keeps what its unwind records refer to: its exception table and personality routine.
static void visit(Marker *marker, const Section *section) {
    const Object *object = section->object;
    marker->user = section;
    follow(marker, object, section->relocations, section->relocation_count);
    for (const Frame *frame = section->frames; frame; frame = frame->next) {
        follow(marker, object, frame->relocations, frame->relocation_count);
        follow(marker, object, frame->common->relocations, frame->common->relocation_count);
    }
}

static void drain_from(Link *link, size_t index, Arena *arena) {
    ArenaMark start = arena_mark(arena);
    Marker marker = {.link = link, .arena = arena};
    visit(&marker, link->reached.items[index]);
    while (marker.pending.count != 0)
        visit(&marker, marker.pending.items[--marker.pending.count]);
    arena_rewind(arena, start);
}

// Goes breadth first, which gives --why the shortest chains, until there is enough to share out.
static void drain(Marker *marker) {
    enum { ENOUGH = 4096 };
    SectionList *pending = &marker->pending;
    uint32_t taken = 0;
    while (taken < pending->count && (marker->explains || pending->count - taken < ENOUGH))
        visit(marker, pending->items[taken++]);
    marker->link->reached =
        (SectionList){.items = pending->items + taken, .count = pending->count - taken};
    for_each(marker->link, pending->count - taken, drain_from);
    pending->count = 0;
}

static bool is_root(const Section *section) {
    static const char *const run_unnamed[] = {
        ".init",          ".fini",  ".init_array", ".fini_array",
        ".preinit_array", ".ctors", ".dtors",      ".jcr"};
    if (section->is_retained || section->flags & SHF_GNU_RETAIN || section->type == SHT_NOTE)
        return true;
    const char *name = output_name(section);
    for (size_t i = 0; i < COUNT_OF(run_unnamed); i++) {
        if (name[0] == '.' && name[1] == run_unnamed[i][1] && strcmp(name, run_unnamed[i]) == 0)
            return true;
    }
    return section->type != SHT_PROGBITS && section->type != SHT_NOBITS;
}

// Unlike debug information, such a note keeps what it refers to, as a tracer's probes need.
static bool is_standalone_note(const Section *section) {
    return section->type == SHT_NOTE && !(section->flags & (SHF_GROUP | SHF_LINK_ORDER));
}

static void find_root_sections(Link *link, size_t index, Arena *arena) {
    Object *object = link->objects.items[index];
    for (uint32_t i = 0; i < object->file.section_count; i++) {
        Section *section = object->sections[i];
        if (!section || !(section->flags & SHF_ALLOC || is_standalone_note(section)))
            continue;
        section->is_live = false;
        if (is_root(section))
            PUSH(arena, &object->root_sections, section);
    }
}

static void mark_root_sections(Marker *marker, const Object *object) {
    for (uint32_t i = 0; i < object->root_sections.count; i++)
        mark(marker, object->root_sections.items[i], NULL);
    // These stay, but keep nothing alive.
    for (uint32_t i = 0; i < object->frame_sections.count; i++)
        object->frame_sections.items[i]->is_live = !object->frame_sections.items[i]->is_duplicate;
}

static void mark_root_symbols(Marker *marker) {
    const Link *link = marker->link;
    const char *const called[] = {link->options->init_function, link->options->fini_function};
    for (size_t i = 0; i < COUNT_OF(called); i++) {
        const Symbol *symbol = find_symbol(link, str_from(called[i]));
        if (symbol)
            mark_symbol(marker, symbol);
    }
    for (uint32_t i = 0; i < link->roots.count; i++)
        mark_symbol(marker, link->roots.items[i]);
    FOR_EACH_GLOBAL (symbol, link) {
        if (symbol->is_exported)
            mark_symbol(marker, symbol);
    }
}

// A section with SHF_LINK_ORDER describes another, and lives if that does.
static void mark_dependents(Marker *marker, const Object *object) {
    for (uint32_t i = 0; object->has_link_order && i < object->file.section_count; i++) {
        const Section *subject = object->sections[i] ? section_subject(object->sections[i]) : NULL;
        if (subject && subject->is_live) {
            marker->user = subject;
            mark(marker, object->sections[i], NULL);
        }
    }
}

static bool has_live_code_or_data(const Group *group) {
    for (uint32_t i = 0; i < group->count; i++) {
        const Section *member = section_of_group(group, i);
        if (member && member->is_live && member->flags & SHF_ALLOC)
            return true;
    }
    return false;
}

// A later link may take a group in place of every other copy, so -r keeps all of it or nothing.
static void mark_whole_groups(Marker *marker, const Object *object) {
    for (uint32_t i = 0; i < object->groups.count; i++) {
        const Group *group = &object->groups.items[i];
        for (uint32_t j = 0, count = has_live_code_or_data(group) ? group->count : 0; j < count;
             j++)
            mark(marker, section_of_group(group, j), NULL);
    }
}

static void drop_emptied_groups(const Object *object) {
    for (uint32_t i = 0; i < object->groups.count; i++) {
        const Group *group = &object->groups.items[i];
        bool is_emptied = false;
        for (uint32_t j = 0; j < group->count; j++)
            is_emptied |= section_of_group(group, j) && !section_of_group(group, j)->is_live;
        for (uint32_t j = 0; is_emptied && j < group->count; j++) {
            if (section_of_group(group, j))
                section_of_group(group, j)->is_live = false;
        }
    }
}

static void report_unused(Link *link, const Object *object) {
    for (uint32_t i = 0; i < object->file.section_count; i++) {
        const Section *section = object->sections[i];
        if (section && !section->is_live && !section->is_duplicate && section->size != 0)
            buffer_format(link->report, "removing unused section '%s' in file '%s'\n",
                          section->name, object->file.name);
    }
}

void discard_unused_sections(Link *link) {
    if (!link->options->gc_sections)
        return;
    Marker marker = {.link = link, .arena = link->arena, .explains = link->options->why.count != 0};
    for_each(link, link->objects.count, find_root_sections);
    for (uint32_t i = 0; i < link->objects.count; i++)
        mark_root_sections(&marker, link->objects.items[i]);
    mark_root_symbols(&marker);
    while (marker.pending.count != 0) {
        drain(&marker);
        for (uint32_t i = 0; i < link->objects.count; i++)
            mark_dependents(&marker, link->objects.items[i]);
        for (uint32_t i = 0; link->options->relocatable && i < link->objects.count; i++)
            mark_whole_groups(&marker, link->objects.items[i]);
    }
    for (uint32_t i = 0; link->options->relocatable && i < link->objects.count; i++)
        drop_emptied_groups(link->objects.items[i]);
    for (uint32_t i = 0; link->options->print_gc_sections && i < link->objects.count; i++)
        report_unused(link, link->objects.items[i]);
}
