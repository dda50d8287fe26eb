// -z pack-relative-relocs. The words that only need the load address added hold their own addends,
// and .relr.dyn lists them: an even entry is the address of one, and an odd entry is a bitmap of
// the 63 words that follow those covered so far.
//
// The table's size must be known before any address is. So a run of bitmaps never leaves a stretch
// of sections whose distances from each other are known already.
#include "link/passes.h"

#include <stdlib.h>

enum { BITMAP_WORDS = 63 };

bool can_be_packed(const Link *link, const Section *section, uint64_t offset) {
    return link->options->pack_relocations && section_alignment(section) >= WORD &&
           offset % WORD == 0;
}

// Until layout, this leaves in `address` where each member will lie if nothing comes between them.
static void predict_offsets(const OutputSection *output) {
    uint64_t size = 0;
    for (uint32_t i = 0; i < output->members.count; i++) {
        Section *section = output->members.items[i];
        section->address = align_up(size, section_alignment(section));
        size = section->address + section->size;
    }
}

static uint64_t address_of(const PackedWord *word) {
    return word->section->address + word->offset;
}

static int compare_words(const void *left, const void *right) {
    const PackedWord *a = left;
    const PackedWord *b = right;
    if (a->section->output != b->section->output)
        return THREE_WAY(a->section->output->index, b->section->output->index);
    return THREE_WAY(address_of(a), address_of(b));
}

// A script may put anything between two members, and in code so may an island.
static bool are_fixed_apart(const Link *link, const Section *a, const Section *b) {
    return link->script ||
                   (link->target->short_branches && a->output->header.sh_flags & SHF_EXECINSTR)
               ? a == b
               : a->output == b->output;
}

// Returns how many entries there are. `out` is NULL to count only.
static size_t encode(const Link *link, ElfLong *out) {
    const PackedWord *word = link->packed_words.items;
    const PackedWord *end = word + link->packed_words.count;
    size_t count = 0;
    while (word != end) {
        const Section *first = word->section;
        uint64_t entry = address_of(word++);
        uint64_t base = entry + WORD;
        do {
            if (out)
                out[count] = entry;
            count++;
            for (entry = 1; word != end && are_fixed_apart(link, first, word->section) &&
                            (address_of(word) - base) / WORD < BITMAP_WORDS;
                 word++)
                entry |= (uint64_t)2 << (address_of(word) - base) / WORD;
            base += (uint64_t)BITMAP_WORDS * WORD;
        } while (entry != 1);
    }
    return count;
}

void make_packed_relocations(Link *link) {
    for (uint32_t i = 0; link->options->pack_relocations && i < link->objects.count; i++) {
        const PackedWords *words = &link->objects.items[i]->packed_words;
        for (uint32_t j = 0; j < words->count; j++)
            PUSH(link->arena, &link->packed_words, words->items[j]);
    }
    if (link->packed_words.count != 0)
        link->tables.packed_relocations =
            make_dynamic_table(link, ".relr.dyn", SHT_RELR, WORD, NULL, 0);
}

void measure_packed_relocations(Link *link) {
    if (!link->tables.packed_relocations)
        return;
    for (uint32_t i = 0; i < link->outputs.count; i++) {
        link->outputs.items[i]->index = i;
        predict_offsets(link->outputs.items[i]);
    }
    qsort(link->packed_words.items, link->packed_words.count, sizeof(PackedWord), compare_words);
    link->tables.packed_relocations->size = encode(link, NULL) * WORD;
}

void write_packed_relocations(Link *link) {
    const Section *table = link->tables.packed_relocations;
    if (!table)
        return;
    for (uint32_t i = 0; i < link->packed_words.count; i++) {
        if (address_of(&link->packed_words.items[i]) % WORD != 0)
            fail("-z pack-relative-relocs needs section '%s' to keep its alignment",
                 link->packed_words.items[i].section->name);
    }
    assert(encode(link, NULL) * WORD == table->size);
    encode(link, (ElfLong *)section_image(link, table));
}
