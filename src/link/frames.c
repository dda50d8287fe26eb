// Unwind information. An object's .eh_frame is cut into its records, those of discarded functions
// are taken out, and what is left is a section like any other. The header is a table, sorted by
// function, in which the unwinder searches for a record.
#include "dwarf/constants.h"
#include "link/passes.h"
#include "link/relocation.h"

#include <stdlib.h>

enum {
    LENGTH_FIELD = 4,
    FUNCTION_FIELD = 8, // where an FDE holds the address of its function
    RECORD_ALIGNMENT_LOG = 2,
};

// A script may put the table at any place in the file.
typedef struct __attribute__((packed)) {
    uint8_t version, frames_encoding, count_encoding, table_encoding;
    int32_t frames;
    uint32_t count;
} Header;

typedef struct __attribute__((packed)) {
    int32_t function;
    int32_t record;
} HeaderEntry;

static int compare_offsets(const void *left, const void *right) {
    uint64_t a = ((const ElfRelocation *)left)->r_offset;
    uint64_t b = ((const ElfRelocation *)right)->r_offset;
    return THREE_WAY(a, b);
}

static void sort_relocations(Section *section, Arena *arena) {
    for (uint32_t i = 1; i < section->relocation_count; i++) {
        if (section->relocations[i].r_offset < section->relocations[i - 1].r_offset) {
            size_t count = section->relocation_count;
            void *copy = arena_copy(arena, section->relocations, count * sizeof(ElfRelocation));
            qsort(copy, count, sizeof(ElfRelocation), compare_offsets);
            section->relocations = copy;
            return;
        }
    }
}

static void cut_records(Object *object, Section *section, Arena *arena) {
    uint32_t next_relocation = 0;
    for (uint64_t at = 0, size; at < section->size; at += size) {
        uint64_t room = section->size - at;
        size = LENGTH_FIELD +
               (room < LENGTH_FIELD ? 0 : (uint64_t) * (const ElfWord *)(section->bytes + at));
        if (size > room || at + size > INT32_MAX || (size > LENGTH_FIELD && size < FUNCTION_FIELD))
            elf_fail_damaged(&object->file, "an unwind record lies outside its section");
        uint32_t first = next_relocation;
        while (next_relocation < section->relocation_count &&
               section->relocations[next_relocation].r_offset < at + size)
            next_relocation++;
        Frame frame = {.section = section,
                       .relocations =
                           next_relocation != first ? section->relocations + first : NULL,
                       .relocation_count = next_relocation - first,
                       .offset = (uint32_t)at,
                       .size = (uint32_t)size};
        if (size != LENGTH_FIELD) // which marks the end of a list
            PUSH(arena, &object->frames, frame);
    }
}

static int compare_frame_offset(const void *offset, const void *frame) {
    return THREE_WAY(*(const uint32_t *)offset, ((const Frame *)frame)->offset);
}

// Returns the section of the function that an FDE describes, or NULL. This goes by the object's own
// symbol, since a global one may have come to mean another object's function.
static Section *function_section(Object *object, const Frame *frame) {
    if (frame->relocation_count == 0 ||
        frame->relocations->r_offset != frame->offset + FUNCTION_FIELD)
        return NULL;
    const Symbol *symbol = relocation_symbol(object, frame->relocations);
    return symbol->object == object && symbol->section && symbol->section->object == object
               ? symbol->section
               : NULL;
}

// An empty function has the address of the next, whose record a search could then miss. Its length
// follows its address, and is as wide.
static bool covers_nothing(const Link *link, const Frame *frame) {
    const char *fields = frame->section->bytes + frame->offset + FUNCTION_FIELD;
    if (frame->size < FUNCTION_FIELD + WORD || *(const ElfWord *)(fields + sizeof(ElfWord)) != 0)
        return false;
    size_t width = relocation_type(link, frame->section, frame->relocations)->size;
    return width != WORD || (frame->size >= FUNCTION_FIELD + 2 * WORD &&
                             memcmp(fields + WORD, &(uint64_t){0}, WORD) == 0);
}

// `siblings` is the first record of the same section.
static void connect(const Link *link, Object *object, Frame *frame, const Frame *siblings) {
    uint32_t distance = *(const ElfWord *)(frame->section->bytes + frame->offset + LENGTH_FIELD);
    if (distance == 0)
        return;
    uint32_t offset = frame->offset + LENGTH_FIELD - distance;
    frame->common =
        bsearch(&offset, siblings, (size_t)(frame - siblings), sizeof *frame, compare_frame_offset);
    if (!frame->common || frame->common->common)
        elf_fail_damaged(&object->file, "an unwind record lacks its common information");
    Section *code = function_section(object, frame);
    if (code && covers_nothing(link, frame)) {
        frame->relocation_count = 0; // so that it belongs to no function
    } else if (code && code->is_live && !code->is_merged) {
        frame->next = code->frames;
        code->frames = frame;
    }
}

void read_frames(const Link *link, Object *object, Arena *arena) {
    for (uint32_t i = 0; i < object->frame_sections.count; i++) {
        Section *section = object->frame_sections.items[i];
        // Padding between two objects' records would read as the end of the list.
        section->alignment_log = RECORD_ALIGNMENT_LOG;
        section->is_merged = false;
        sort_relocations(section, arena);
        RESERVE(arena, &object->frames, section->relocation_count + 1);
        if (section->is_live)
            cut_records(object, section, arena);
    }
    for (uint32_t i = 0, first = 0; i < object->frames.count; i++) {
        if (object->frames.items[i].section != object->frames.items[first].section)
            first = i;
        connect(link, object, &object->frames.items[i], &object->frames.items[first]);
    }
}

// Gives a section new contents and relocations: those of its live records.
static void rebuild(Section *section, Frame *frames, const Frame *end, uint64_t size,
                    Arena *arena) {
    char *bytes = arena_zeroed(arena, size);
    ElfRelocation *relocations =
        arena_allocate(arena, section->relocation_count * sizeof *relocations);
    uint32_t at = 0;
    uint32_t count = 0;
    for (Frame *frame = frames; frame != end; frame++) {
        if (!frame->is_live)
            continue;
        memcpy(bytes + at, section->bytes + frame->offset, frame->size);
        frame->size = (uint32_t)align_up(frame->size, LENGTH_FIELD);
        *(ElfWord *)(bytes + at) = frame->size - LENGTH_FIELD;
        if (frame->common)
            *(ElfWord *)(bytes + at + LENGTH_FIELD) = at + LENGTH_FIELD - frame->common->offset;
        for (uint32_t i = 0; i < frame->relocation_count; i++, count++) {
            relocations[count] = frame->relocations[i];
            relocations[count].r_offset -= (uint64_t)frame->offset - at;
        }
        frame->offset = at;
        at += frame->size;
    }
    section->bytes = bytes;
    section->size = size;
    section->relocations = relocations;
    section->relocation_count = count;
}

void prune_frames(Object *object, Arena *arena) {
    Frame *frames = object->frames.items;
    for (uint32_t i = 0; i < object->frames.count; i++) {
        const Section *code = frames[i].common ? function_section(object, &frames[i]) : NULL;
        if (code && code->is_live) {
            frames[i].is_live = frames[frames[i].common - frames].is_live = true;
            object->function_count++;
        }
    }
    for (uint32_t i = 0, next = 0; i < object->frame_sections.count; i++) {
        Section *section = object->frame_sections.items[i];
        uint32_t first = next;
        uint64_t size = 0;
        bool is_intact = true;
        for (; next < object->frames.count && frames[next].section == section; next++) {
            size += frames[next].is_live ? align_up(frames[next].size, LENGTH_FIELD) : 0;
            is_intact &= frames[next].is_live && frames[next].size % LENGTH_FIELD == 0;
        }
        if (size == 0)
            section->size = section->relocation_count = 0;
        else if (!is_intact || size != section->size)
            rebuild(section, frames + first, frames + next, size, arena);
    }
}

void make_frame_tables(Link *link) {
    if (!map_get(&link->outputs_by_name, STR(".eh_frame")))
        return;
    link->tables.frame_end =
        make_section(link, ".eh_frame", SHT_PROGBITS, SHF_ALLOC, LENGTH_FIELD, LENGTH_FIELD);
    link->tables.frame_end->output->header.sh_addralign = WORD;
    if (!link->options->eh_frame_header)
        return;
    for (uint32_t i = 0; i < link->objects.count; i++)
        link->frame_count += link->objects.items[i]->function_count;
    link->tables.frame_header =
        make_section(link, ".eh_frame_hdr", SHT_PROGBITS, SHF_ALLOC, 4,
                     sizeof(Header) + link->frame_count * sizeof(HeaderEntry));
}

static int32_t distance(uint64_t from, uint64_t to) {
    if ((int64_t)(to - from) != (int32_t)(to - from))
        fail("code lies too far from .eh_frame_hdr; link with --no-eh-frame-hdr");
    return (int32_t)(to - from);
}

static uint32_t sort_key(HeaderEntry entry) {
    return (uint32_t)entry.function - (uint32_t)INT32_MIN;
}

// A radix sort by function, a byte at a time. Being stable, it leaves ties in the inputs' order.
static void sort_entries(HeaderEntry *entries, size_t count, Arena *arena) {
    enum { DIGIT_BITS = 8, DIGITS = 1 << DIGIT_BITS };
    HeaderEntry *from = entries;
    HeaderEntry *to = arena_allocate(arena, count * sizeof *to);
    for (unsigned shift = 0; shift < 32; shift += DIGIT_BITS) {
        uint32_t next[DIGITS + 1] = {0};
        for (size_t i = 0; i < count; i++)
            next[(sort_key(from[i]) >> shift) % DIGITS + 1]++;
        for (unsigned i = 0; i < DIGITS; i++)
            next[i + 1] += next[i];
        for (size_t i = 0; i < count; i++)
            to[next[(sort_key(from[i]) >> shift) % DIGITS]++] = from[i];
        HeaderEntry *spare = from;
        from = to;
        to = spare;
    }
}

// A script may put other sections before them.
static const Section *first_frames(const Link *link) {
    Section *const *member = link->tables.frame_end->output->members.items;
    while (strcmp((*member)->name, ".eh_frame") != 0)
        member++;
    return *member;
}

void write_frame_header(Link *link, Arena *arena) {
    const Section *section = link->tables.frame_header;
    if (!section)
        return;
    Header *header = (Header *)section_image(link, section);
    *header = (Header){
        .version = 1,
        .frames_encoding = EH_POINTER_RELATIVE | EH_POINTER_SIGNED_4,
        .count_encoding = EH_POINTER_UNSIGNED_4,
        .table_encoding = EH_POINTER_FROM_HEADER | EH_POINTER_SIGNED_4,
        .frames =
            distance(section->address + offsetof(Header, frames), first_frames(link)->address),
        .count = link->frame_count,
    };
    HeaderEntry *entries = (HeaderEntry *)(header + 1);
    size_t count = 0;
    bool is_sorted = true;
    for (uint32_t i = 0; i < link->objects.count; i++) {
        const Object *object = link->objects.items[i];
        for (uint32_t j = 0; j < object->frames.count; j++) {
            const Frame *frame = &object->frames.items[j];
            if (!frame->is_live || !frame->common)
                continue;
            uint64_t function = relocation_symbol(object, frame->relocations)->value +
                                (uint64_t)frame->relocations->r_addend;
            entries[count] =
                (HeaderEntry){distance(section->address, function),
                              distance(section->address, frame->section->address + frame->offset)};
            is_sorted &= count == 0 || entries[count - 1].function <= entries[count].function;
            count++;
        }
    }
    if (!is_sorted)
        sort_entries(entries, count, arena);
}
