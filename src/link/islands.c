// Islands: code that the linker puts between sections once it knows their addresses. They hold
// thunks for the branches that cannot reach their destinations, and instructions that are moved
// away from a sequence that some processors get wrong. An island moves what follows it, so the
// layout is repeated until nothing more is needed. Nothing is taken back, which makes that end.
#include "link/relocation.h"
#include "link/script/script.h"

#include <stdlib.h>

enum { MOST_ROUNDS = 50 };

// An island starts with a branch over itself, since code may run on from one section to the next.
typedef struct {
    Section section;
    uint64_t used;
    bool is_last; // in its output section
} Island;

// A thunk, or the place for a moved instruction.
typedef struct Berth Berth;
struct Berth {
    Island *island;
    uint64_t offset;
    Sum destination; // of a thunk
    Berth *other;    // the previous thunk with the same destination
    uint64_t origin; // the offset in its section of a moved instruction
};

typedef struct {
    Section *section;
    Vector(Berth *) moves;
} PatchedSection;

struct Islands {
    const ShortBranches *facts;
    Vector(Island *) all;
    Vector(Berth *) thunks;
    Vector(PatchedSection *) patched;
    Map thunks_by_destination, patched_by_section;
    Neighbours arrivals; // the islands of this round
    unsigned round;
    bool has_grown;
};

// A place in the code: an offset in one of the members of an output section, in address order.
typedef struct {
    SectionList members;
    uint32_t index;
    uint64_t offset;
} Spot;

static uint64_t berth_address(const Berth *berth) {
    return berth->island->section.address + berth->offset;
}

static bool is_within(uint64_t reach, uint64_t from, uint64_t to) {
    return to - from + reach < 2 * reach;
}

static Island *new_island(Link *link, Section *neighbour, bool comes_first) {
    Islands *islands = link->islands;
    Island *island = NEW(link->arena, Island);
    island->section = (Section){.output = neighbour->output,
                                .name = "*island*",
                                .address = neighbour->address + (comes_first ? 0 : neighbour->size),
                                .type = SHT_PROGBITS,
                                .flags = SHF_ALLOC | SHF_EXECINSTR,
                                .is_live = true};
    extend_section(&island->section, 0, islands->facts->step);
    island->used = islands->facts->step;
    PUSH(link->arena, &islands->all, island);
    PUSH(link->arena, &islands->arrivals, (Neighbour){&island->section, neighbour, comes_first});
    return island;
}

// Returns an island that `spot` can reach with room to spare, or NULL if its section is too long.
static Island *island_near(Link *link, Spot spot) {
    const Islands *islands = link->islands;
    Section **members = spot.members.items;
    uint64_t place = members[spot.index]->address + spot.offset;
    uint64_t reach = islands->facts->reach - islands->facts->reach / 32;
    for (uint32_t i = 0; i < islands->all.count; i++) {
        Island *island = islands->all.items[i];
        if (island->section.output == members[spot.index]->output &&
            is_within(reach, place, island->section.address + island->used))
            return island;
    }
    reach -= reach / 32;
    uint32_t end = spot.index;
    while (end < spot.members.count &&
           is_within(reach, place, members[end]->address + members[end]->size))
        end++;
    if (end == spot.index)
        return spot.offset < reach ? new_island(link, members[end], true) : NULL;
    Island *island = new_island(link, members[end - 1], false);
    island->is_last = end == spot.members.count;
    return island;
}

// An island amid code grows by whole pages, so that no new sequence meets the end of one.
static Berth *new_berth(Link *link, Spot spot, uint64_t size) {
    Island *island = island_near(link, spot);
    if (!island)
        fail("%s: the section is too long for a branch from here to leave it",
             describe_place(link->arena, spot.members.items[spot.index], spot.offset));
    Berth *berth = NEW(link->arena, Berth);
    *berth = (Berth){.island = island, .offset = island->used};
    island->used += size;
    island->section.size = island->is_last ? island->used : align_up(island->used, RELOCATION_PAGE);
    link->islands->has_grown = true;
    return berth;
}

// Thunks

uint64_t thunk_address(const Link *link, const Symbol *symbol, int64_t addend, uint64_t place) {
    Sum key = {symbol, addend};
    const Berth *thunk = map_get(&link->islands->thunks_by_destination, BYTES_OF(key));
    while (thunk && !is_within(link->islands->facts->reach, place, berth_address(thunk)))
        thunk = thunk->other;
    return thunk ? berth_address(thunk) : 0;
}

static void add_thunks(Link *link, Spot spot) {
    Islands *islands = link->islands;
    const Section *section = spot.members.items[spot.index];
    for (uint32_t i = 0; i < section->relocation_count; i++) {
        const ElfRelocation *relocation = &section->relocations[i];
        if (relocation_type(link, section, relocation)->form != islands->facts->form)
            continue;
        const Symbol *symbol = relocation_symbol(section->object, relocation);
        bool has_entry = symbol->needs & NEEDS_PLT;
        if (symbol->is_discarded || (!has_entry && symbol->kind != SYMBOL_DEFINED))
            continue;
        uint64_t start = has_entry
                             ? plt_address(link, symbol)
                             : symbol->value + (symbol->section ? symbol->section->address : 0);
        uint64_t place = section->address + relocation->r_offset;
        if (is_within(islands->facts->reach, place, start + (uint64_t)relocation->r_addend) ||
            thunk_address(link, symbol, relocation->r_addend, place) != 0)
            continue;
        spot.offset = relocation->r_offset;
        Berth *thunk = new_berth(link, spot, islands->facts->thunk_size);
        thunk->destination = (Sum){symbol, relocation->r_addend};
        MapEntry *entry = map_entry(&islands->thunks_by_destination, BYTES_OF(thunk->destination));
        thunk->other = entry->value;
        entry->value = thunk;
        PUSH(link->arena, &islands->thunks, thunk);
    }
}

static void write_thunk(const Link *link, const Berth *berth) {
    const Symbol *symbol = berth->destination.symbol;
    const Section *home = symbol->section;
    bool has_entry = symbol->needs & NEEDS_PLT;
    Thunk thunk = {berth_address(berth),
                   (has_entry ? plt_address(link, symbol) : symbol->value) +
                       (uint64_t)berth->destination.addend,
                   .protections = link->protections};
    uint64_t offset = home ? thunk.destination - home->address : 0;
    if (!has_entry && home && home->bytes && offset < home->size)
        thunk.landing = (Str){home->bytes + offset, home->size - offset};
    char *out = (char *)berth->island->section.bytes + berth->offset;
    if (!link->islands->facts->write_thunk(out, &thunk))
        fail("'%s' is too far for a direct call, and is not marked for an indirect one",
             describe_symbol(symbol));
}

// Errata

static int compare_values(const void *left, const void *right) {
    const Symbol *a = *(Symbol *const *)left, *b = *(Symbol *const *)right;
    return a->value != b->value ? THREE_WAY(a->value, b->value) : THREE_WAY(a, b);
}

// Returns the symbols that say where a section holds code and where data, in order.
static SymbolList find_markers(Link *link, const Section *section) {
    SymbolList markers = {0};
    for (uint32_t i = 0; i < section->object->table.first_global; i++) {
        Symbol *symbol = &section->object->locals[i];
        if (symbol->section == section && marker_named(link->target, symbol->name) != MARKER_NONE)
            PUSH(link->arena, &markers, symbol);
    }
    if (markers.count > 1)
        qsort(markers.items, markers.count, sizeof(Symbol *), compare_values);
    return markers;
}

static PatchedSection *patched_section(Link *link, Section *section) {
    Islands *islands = link->islands;
    PatchedSection *patched = map_get(&islands->patched_by_section, BYTES_OF(section));
    if (patched)
        return patched;
    patched = NEW(link->arena, PatchedSection);
    patched->section = section;
    map_entry(&islands->patched_by_section, BYTES_OF(patched->section))->value = patched;
    PUSH(link->arena, &islands->patched, patched);
    return patched;
}

static void move_instruction(Link *link, Spot spot) {
    PatchedSection *patched = patched_section(link, spot.members.items[spot.index]);
    for (uint32_t i = 0; link->islands->round > 1 && i < patched->moves.count; i++) {
        if (patched->moves.items[i]->origin == spot.offset)
            return;
    }
    Berth *move = new_berth(link, spot, 2 * (uint64_t)link->islands->facts->step);
    move->origin = spot.offset;
    PUSH(link->arena, &patched->moves, move);
}

static void avoid_erratum(Link *link, Spot spot, const Erratum *erratum) {
    const ShortBranches *facts = link->islands->facts;
    const Section *section = spot.members.items[spot.index];
    Str code = {section->bytes, section->size};
    spot.offset = erratum->find(code, section->address, 0);
    SymbolList markers = spot.offset < code.length ? find_markers(link, section) : (SymbolList){0};
    for (uint32_t passed = 0; spot.offset < code.length;
         spot.offset = erratum->find(code, section->address, spot.offset + facts->step)) {
        while (passed < markers.count && markers.items[passed]->value <= spot.offset)
            passed++;
        if (passed == 0 ||
            marker_named(link->target, markers.items[passed - 1]->name) == MARKER_CODE)
            move_instruction(link, spot);
    }
}

// What is moved must have been relocated, so such a section is finished ahead of the others.
static void patch_section(Link *link, size_t index, Arena *arena) {
    const ShortBranches *facts = link->islands->facts;
    const PatchedSection *patched = link->islands->patched.items[index];
    Section *section = patched->section;
    char *code = arena_copy(arena, section->bytes, section->size);
    relocate_section(link, arena, section, code);
    for (uint32_t i = 0; i < patched->moves.count; i++) {
        const Berth *move = patched->moves.items[i];
        char *out = (char *)move->island->section.bytes + move->offset;
        uint64_t distance = berth_address(move) - (section->address + move->origin);
        if (!is_within(facts->reach - 1, 0, distance))
            fail("%s: no place within reach can take the instruction that an erratum affects",
                 describe_place(arena, section, move->origin));
        memcpy(out, code + move->origin, facts->step);
        facts->write_branch(out + facts->step, -distance);
        facts->write_branch(code + move->origin, distance);
    }
    section->bytes = code;
    section->relocation_count = 0;
}

// Rounds

static int compare_addresses(const void *left, const void *right) {
    const Section *a = *(Section *const *)left, *b = *(Section *const *)right;
    return THREE_WAY(a->address, b->address);
}

// Returns the sections that objects give to an output section, in the order of their addresses.
static SectionList given_members(Link *link, const OutputSection *output) {
    SectionList members = {0};
    RESERVE(link->arena, &members, output->members.count);
    for (uint32_t i = 0; i < output->members.count; i++) {
        if (output->members.items[i]->object && output->members.items[i]->size != 0)
            members.items[members.count++] = output->members.items[i];
    }
    if (link->has_script_layout && members.count > 1)
        qsort(members.items, members.count, sizeof(Section *), compare_addresses);
    return members;
}

static bool may_have_far_branches(const Link *link) {
    uint64_t end = link->base;
    for (uint32_t i = 0; i < link->outputs.count; i++) {
        const Elf64_Shdr *header = &link->outputs.items[i]->header;
        if (header->sh_flags & SHF_ALLOC)
            end = MAX(end, header->sh_addr + header->sh_size);
    }
    return link->script || link->has_absolute_calls ||
           end - link->base >= link->islands->facts->reach;
}

static void insert_member(Link *link, Neighbour arrival) {
    SectionList *members = &arrival.section->output->members;
    PUSH(link->arena, members, arrival.section);
    uint32_t at = members->count - 1;
    for (; members->items[at - 1] != arrival.beside; at--)
        members->items[at] = members->items[at - 1];
    members->items[at] = arrival.comes_first ? arrival.beside : arrival.section;
    members->items[at - 1] = arrival.comes_first ? arrival.section : arrival.beside;
}

bool grow_islands(Link *link) {
    if (!link->target->short_branches)
        return false;
    if (!link->islands) {
        link->islands = NEW(link->arena, Islands);
        link->islands->facts = link->target->short_branches;
        link->islands->thunks_by_destination.arena = link->arena;
        link->islands->patched_by_section.arena = link->arena;
    }
    Islands *islands = link->islands;
    if (++islands->round > MOST_ROUNDS)
        fail("the places of thunks do not settle in %d rounds", MOST_ROUNDS);
    islands->has_grown = false;
    islands->arrivals.count = 0;
    bool is_wide = may_have_far_branches(link);
    for (uint32_t i = 0; i < link->outputs.count; i++) {
        if (!(link->outputs.items[i]->header.sh_flags & SHF_EXECINSTR) ||
            !(link->outputs.items[i]->header.sh_flags & SHF_ALLOC))
            continue;
        Spot spot = {.members = given_members(link, link->outputs.items[i])};
        for (; spot.index < spot.members.count; spot.index++) {
            const Section *section = spot.members.items[spot.index];
            if (!section->bytes || !(section->flags & SHF_EXECINSTR))
                continue;
            if (is_wide)
                add_thunks(link, spot);
            for (unsigned j = 0; islands->facts->errata[j].name; j++) {
                if (link->options->errata >> j & 1)
                    avoid_erratum(link, spot, &islands->facts->errata[j]);
            }
        }
    }
    for (uint32_t i = 0; i < islands->arrivals.count; i++) {
        insert_member(link, islands->arrivals.items[i]);
        if (link->has_script_layout)
            insert_by_script(link, islands->arrivals.items[i]);
    }
    return islands->has_grown;
}

void fill_islands(Link *link) {
    const Islands *islands = link->islands;
    if (!islands)
        return;
    for (uint32_t i = 0; i < islands->all.count; i++) {
        Section *section = &islands->all.items[i]->section;
        char *code = arena_zeroed(link->arena, section->size);
        islands->facts->write_branch(code, section->size);
        section->bytes = code;
    }
    for (uint32_t i = 0; i < islands->thunks.count; i++)
        write_thunk(link, islands->thunks.items[i]);
    for_each(link, islands->patched.count, patch_section);
}
