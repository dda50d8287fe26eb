// Which output section each section goes to, and in what order they all come. The table below is
// the linker's built-in script.
#include "link/passes.h"
#include "link/script/script.h"

#include <stdlib.h>

// The classes of output sections, in the order of their addresses.
typedef enum {
    CLASS_INTERPRETER,
    CLASS_NOTE,
    CLASS_READ_ONLY,
    CLASS_CODE,
    CLASS_WRITABLE_CODE,
    CLASS_TLS_DATA,
    CLASS_TLS_ZEROS,
    CLASS_RELRO,
    CLASS_DATA,
    CLASS_ZEROS,
    CLASS_LARGE_READ_ONLY,
    CLASS_LARGE_DATA,
    CLASS_LARGE_ZEROS,
    CLASS_NOT_LOADED,
} Class;

enum {
    GATHERS = 1, // takes in the sections named like it, with a dot and more after
    RELRO = 2,   // is read-only once the dynamic linker has done
    BY_PRIORITY = 4,
    OLD_LIST = 8,
};

typedef struct {
    Str name;
    unsigned traits;
} Rule;

#define RULE(name, traits)                                                                         \
    { {name, sizeof(name) - 1}, traits }

// Within a class, sections come in this order, and those that are not listed come at "*".
static const Rule rules[] = {
    RULE(".hash", 0),
    RULE(".gnu.hash", 0),
    RULE(".dynsym", 0),
    RULE(".dynstr", 0),
    RULE(".gnu.version", 0),
    RULE(".gnu.version_d", 0),
    RULE(".gnu.version_r", 0),
    RULE(".rela.dyn", 0),
    RULE(".rela.plt", 0),
    RULE(".relr.dyn", 0),
    RULE(".init", 0),
    RULE(".plt", 0),
    RULE(".plt.got", 0),
    RULE(".plt.sec", 0),
    RULE(".text", GATHERS),
    RULE(".rodata", GATHERS),
    RULE(".tdata", GATHERS),
    RULE(".tbss", GATHERS),
    RULE(".preinit_array", GATHERS | RELRO),
    RULE(".init_array", GATHERS | RELRO | BY_PRIORITY),
    RULE(".fini_array", GATHERS | RELRO | BY_PRIORITY),
    RULE(".ctors", GATHERS | RELRO | OLD_LIST),
    RULE(".dtors", GATHERS | RELRO | OLD_LIST),
    RULE(".data.rel.ro", GATHERS | RELRO),
    RULE(".dynamic", RELRO),
    RULE(".got", RELRO),
    RULE(".got.plt", 0),
    RULE(".data", GATHERS),
    RULE(".bss", GATHERS),
    RULE("*", 0),
    RULE(".lrodata", GATHERS),
    RULE(".ldata", GATHERS),
    RULE(".lbss", GATHERS),
    RULE(".fini", 0),
    RULE(".eh_frame_hdr", 0),
    RULE(".eh_frame", RELRO),
    RULE(".gcc_except_table", GATHERS | RELRO),
    RULE(".symtab", 0),
    RULE(".strtab", 0),
    RULE(".shstrtab", 0),
};

enum { DEFAULT_PRIORITY = 65536, LARGEST_PRIORITY = 65535 };

// Returns the rule that takes a section of this name, or NULL.
static const Rule *find_rule(const char *name) {
    for (const Rule *rule = rules; name[0] == '.' && rule < rules + COUNT_OF(rules); rule++) {
        if (name[1] != rule->name.text[1] || strncmp(name, rule->name.text, rule->name.length) != 0)
            continue;
        char next = name[rule->name.length];
        if (next == '\0' || (next == '.' && rule->traits & GATHERS))
            return rule;
    }
    return NULL;
}

enum { NO_RULE = COUNT_OF(rules) + 1 };
static_assert(NO_RULE <= COUNT_OF((Link){0}.outputs_by_rule), "each rule has a place");

uint8_t rule_number(const char *name) {
    const Rule *rule = find_rule(name);
    return (uint8_t)(rule ? rule - rules + 1 : NO_RULE);
}

// An object's sections are looked up as they are read, while their names are in the cache.
static const Rule *section_rule(const Section *section) {
    uint8_t number = section->rule ? section->rule : rule_number(section->name);
    return number == NO_RULE ? NULL : &rules[number - 1];
}

// The lists of constructors and destructors that came before .init_array. One without relocations
// is a marker from the start files, and holds no function.
static bool is_old_list(const Section *section) {
    const Rule *rule = section_rule(section);
    return section->relocation_count != 0 && rule && rule->traits & OLD_LIST;
}

const char *output_name(const Section *section) {
    const Rule *rule = section_rule(section);
    if (!rule)
        return section->name;
    if (is_old_list(section))
        return section->name[1] == 'c' ? ".init_array" : ".fini_array";
    return rule->name.text;
}

static bool joins_new_list(const Link *link, const Section *section) {
    if (link->has_script_layout)
        return strcmp(scripted_output_name(link, section), output_name(section)) == 0;
    return !link->options->relocatable;
}

// An old list ran from its end to its start.
static void convert_old_list(Link *link, Section *section) {
    ElfRelocation *relocations = arena_copy(link->arena, section->relocations,
                                            section->relocation_count * sizeof *relocations);
    for (uint32_t i = 0; i < section->relocation_count; i++)
        relocations[i].r_offset = section->size - WORD - relocations[i].r_offset;
    section->relocations = relocations;
    section->type = section->name[1] == 'c' ? SHT_INIT_ARRAY : SHT_FINI_ARRAY;
}

Elf64_Shdr first_header(const Section *first) {
    return (Elf64_Shdr){.sh_type = first->type,
                        .sh_flags = first->flags & (SHF_MERGE | SHF_STRINGS | SHF_TLS),
                        .sh_addralign = 1,
                        .sh_entsize = first->entry_size};
}

OutputSection *new_output(Link *link, const char *name, const Section *first) {
    OutputSection *output =
        link->has_script_layout ? new_orphan_output(link, name) : NEW(link->arena, OutputSection);
    output->name = name;
    output->header = first_header(first);
    PUSH(link->arena, &link->outputs, output);
    return output;
}

static OutputSection *output_for(Link *link, Section *section) {
    if (UNLIKELY(link->has_script_layout))
        return place_by_script(link, section);
    if (section->output)
        return section->output;
    const Rule *rule =
        link->options->relocatable || is_old_list(section) ? NULL : section_rule(section);
    if (rule && link->outputs_by_rule[rule - rules])
        return link->outputs_by_rule[rule - rules];
    const char *name = link->options->relocatable ? section->name : output_name(section);
    MapEntry *entry = map_entry(&link->outputs_by_name, str_from(name));
    if (!entry->value)
        entry->value = new_output(link, name, section);
    if (rule)
        link->outputs_by_rule[rule - rules] = entry->value;
    return entry->value;
}

void place_section(Link *link, Section *section) {
    OutputSection *output = section->output = output_for(link, section);
    Elf64_Shdr *header = &output->header;
    if ((header->sh_flags ^ section->flags) & SHF_TLS)
        fail("%s: section '%s' would mix thread-local and ordinary data",
             section->object ? section->object->file.name : link->options->output, output->name);
    if (header->sh_entsize != section->entry_size ||
        (header->sh_flags ^ section->flags) & (SHF_MERGE | SHF_STRINGS)) {
        header->sh_flags &= ~(uint64_t)(SHF_MERGE | SHF_STRINGS);
        header->sh_entsize = 0;
    }
    header->sh_flags |=
        section->flags & (SHF_ALLOC | SHF_WRITE | SHF_EXECINSTR | link->target->large_section_flag);
    if (header->sh_type == SHT_NOBITS ||
        (header->sh_type == SHT_PROGBITS && section->type != SHT_NOBITS))
        header->sh_type = section->type;
    if (UNLIKELY(section->flags & SHF_LINK_ORDER) && !output->linked) {
        const Section *subject = section_subject(section);
        output->linked = subject && subject->is_live ? subject : NULL;
        header->sh_flags |= output->linked ? SHF_LINK_ORDER : 0;
    }
    PUSH(link->arena, &output->members, section);
}

Section *make_section(Link *link, const char *name, uint32_t type, uint32_t flags,
                      uint64_t alignment, uint64_t size) {
    Section *section = NEW(link->arena, Section);
    *section = (Section){.name = name, .type = type, .flags = flags, .is_live = true};
    extend_section(section, size, alignment);
    place_section(link, section);
    return section;
}

Section *make_lone_table(Link *link, const char *name, uint32_t type, uint32_t entry_size,
                         uint64_t count) {
    Section *section = NEW(link->arena, Section);
    *section = (Section){.name = name, .type = type, .entry_size = entry_size, .is_live = true};
    extend_section(section, count * entry_size, MIN(entry_size, WORD));
    section->output = new_output(link, name, section);
    place_section(link, section);
    return section;
}

uint64_t extend_section(Section *section, uint64_t size, uint64_t alignment) {
    uint64_t offset = align_up(section->size, alignment);
    section->size = offset + size;
    section->alignment_log = (uint8_t)MAX(section->alignment_log, __builtin_ctzll(alignment));
    return offset;
}

void place_sections(Link *link) {
    for (uint32_t i = 0; i < link->objects.count; i++) {
        const Object *object = link->objects.items[i];
        FOR_EACH_LIVE_SECTION (section, object) {
            if (section->is_merged) {
                join_pool(link, section);
                continue;
            }
            if (section->flags & SHF_WRITE && is_old_list(section) && joins_new_list(link, section))
                convert_old_list(link, section);
            place_section(link, section);
        }
    }
}

static Class classify(const Link *link, const OutputSection *output) {
    uint64_t flags = output->header.sh_flags;
    bool is_zeros = output->header.sh_type == SHT_NOBITS;
    if (!(flags & SHF_ALLOC))
        return CLASS_NOT_LOADED;
    if (flags & SHF_TLS)
        return is_zeros ? CLASS_TLS_ZEROS : CLASS_TLS_DATA;
    if (flags & SHF_EXECINSTR)
        return flags & SHF_WRITE ? CLASS_WRITABLE_CODE : CLASS_CODE;
    if (flags & link->target->large_section_flag)
        return is_zeros            ? CLASS_LARGE_ZEROS
               : flags & SHF_WRITE ? CLASS_LARGE_DATA
                                   : CLASS_LARGE_READ_ONLY;
    if (flags & SHF_WRITE)
        return is_zeros ? CLASS_ZEROS : output->is_relro ? CLASS_RELRO : CLASS_DATA;
    if (strcmp(output->name, ".interp") == 0)
        return CLASS_INTERPRETER;
    return output->header.sh_type == SHT_NOTE ? CLASS_NOTE : CLASS_READ_ONLY;
}

long constructor_priority(const Section *section) {
    const char *dot = strrchr(section->name, '.');
    if (!dot || dot == section->name || dot[1] < '0' || dot[1] > '9')
        return DEFAULT_PRIORITY;
    long number = strtol(dot + 1, NULL, 10);
    return is_old_list(section) ? LARGEST_PRIORITY - number : number;
}

// While members are sorted, `address` holds their first order, which settles ties.
static int compare_positions(const Section *a, const Section *b) {
    return THREE_WAY(a->address, b->address);
}

static int compare_priorities(const void *left, const void *right) {
    const Section *a = *(Section *const *)left;
    const Section *b = *(Section *const *)right;
    return constructor_priority(a) == constructor_priority(b)  ? compare_positions(a, b)
           : constructor_priority(a) < constructor_priority(b) ? -1
                                                               : 1;
}

static int compare_names(const void *left, const void *right) {
    const Section *a = *(Section *const *)left;
    const Section *b = *(Section *const *)right;
    int order = strcmp(a->name, b->name);
    return order ? order : compare_positions(a, b);
}

static int compare_alignments(const void *left, const void *right) {
    const Section *a = *(Section *const *)left;
    const Section *b = *(Section *const *)right;
    int order = b->alignment_log - a->alignment_log;
    return order ? order : compare_positions(a, b);
}

static void order_members(const Link *link, SectionList *members, unsigned traits) {
    SectionOrder order =
        (traits & (GATHERS | RELRO)) == GATHERS ? link->options->section_order : SECTIONS_UNSORTED;
    if (members->count < 2 || (!(traits & BY_PRIORITY) && order == SECTIONS_UNSORTED))
        return;
    for (uint32_t i = 0; i < members->count; i++)
        members->items[i]->address = i;
    qsort(members->items, members->count, sizeof(Section *),
          traits & BY_PRIORITY        ? compare_priorities
          : order == SECTIONS_BY_NAME ? compare_names
                                      : compare_alignments);
}

static int compare_ranks(const void *left, const void *right) {
    const OutputSection *a = *(OutputSection *const *)left;
    const OutputSection *b = *(OutputSection *const *)right;
    if (a->rank != b->rank)
        return THREE_WAY(a->rank, b->rank);
    return THREE_WAY(a->index, b->index);
}

void order_sections(Link *link) {
    link->tables.section_names = make_section(link, ".shstrtab", SHT_STRTAB, 0, 1, 0);
    if (link->has_script_layout)
        return;
    const Rule *unlisted = rules;
    while (unlisted->name.text[0] != '*')
        unlisted++;
    for (uint32_t i = 0; i < link->outputs.count; i++) {
        OutputSection *output = link->outputs.items[i];
        const Rule *rule = find_rule(output->name);
        rule = rule ? rule : unlisted;
        bool is_bound_early = link->options->bind_now && output == link->tables.plt_got->output;
        output->is_relro = rule->traits & RELRO || is_bound_early;
        Class class = classify(link, output);
        output->is_relro = link->options->relro && class >= CLASS_TLS_DATA && class <= CLASS_RELRO;
        if (output->header.sh_type == SHT_NOBITS && class < CLASS_TLS_DATA)
            output->header.sh_type =
                SHT_PROGBITS; // only the end of writable memory is zeroed for free
        output->rank = class * COUNT_OF(rules) + (uint32_t)(rule - rules);
        output->index = i;
        order_members(link, &output->members, rule->traits);
    }
    qsort(link->outputs.items, link->outputs.count, sizeof(OutputSection *), compare_ranks);
}
