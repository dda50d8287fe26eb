// Orphans: the sections for which a script has no pattern. Each goes at the end of the output
// section of its own name. If the script has none, a new one follows those that are most like it.
#include "link/script/tree.h"

// In the order in which they would best come.
typedef enum {
    KIND_NOTE,
    KIND_CODE,
    KIND_READ_ONLY,
    KIND_TLS_DATA,
    KIND_TLS_ZEROS,
    KIND_DATA,
    KIND_ZEROS,
    KIND_LARGE,
    KIND_NOT_LOADED,
    KIND_COUNT
} Kind;

// The section that orphans of a kind follow, if the script has it.
static const char *const leaders[KIND_COUNT] = {
    [KIND_CODE] = ".text",      [KIND_READ_ONLY] = ".rodata", [KIND_TLS_DATA] = ".tdata",
    [KIND_TLS_ZEROS] = ".tbss", [KIND_DATA] = ".data",        [KIND_ZEROS] = ".bss",
};

static void report_orphan(Link *link, const Section *section, const char *name) {
    const char *file = section->object->file.name;
    if (link->options->orphans == ORPHANS_ERROR)
        link_error(link, "unplaced orphan section `%s' from `%s'", section->name, file);
    else if (link->options->orphans == ORPHANS_WARN)
        link_warning(link, "orphan section `%s' from `%s' being placed in section `%s'",
                     section->name, file, name);
}

static const char *home_name(const Section *section) {
    static const char *const commons[][2] = {
        {"COMMON", ".bss"}, {".tcommon", ".tbss"}, {"LARGE_COMMON", ".lbss"}};
    for (size_t i = 0; !section->object && i < COUNT_OF(commons); i++) {
        if (strcmp(section->name, commons[i][0]) == 0)
            return commons[i][1];
    }
    return section->name;
}

OutputSection *new_orphan_output(Link *link, const char *name) {
    Definition *definition = new_definition(link, name);
    definition->is_orphan = true;
    return &definition->output;
}

static Definition *find_home(Link *link, const Section *section) {
    const char *name = home_name(section);
    if (section->object && section->size != 0)
        report_orphan(link, section, name);
    MapEntry *entry = map_entry(&link->script->definitions_by_name, str_from(name));
    if (!entry->value)
        entry->value = new_orphan_output(link, name);
    return entry->value;
}

Selection *adopt_orphan(Link *link, const Section *section) {
    Definition *definition =
        section->output ? (Definition *)section->output : find_home(link, section);
    if (!definition->orphans) {
        definition->orphans = NEW(link->arena, Selection);
        definition->orphans->definition = definition;
        append_statement(link->arena, &definition->body, STATEMENT_SELECTION)->selection =
            definition->orphans;
    }
    return definition->orphans;
}

static Kind kind_of(const Link *link, const Definition *definition) {
    const Elf64_Shdr *header = &definition->output.header;
    bool is_zeros = header->sh_type == SHT_NOBITS;
    if (!(header->sh_flags & SHF_ALLOC))
        return KIND_NOT_LOADED;
    if (header->sh_flags & SHF_TLS)
        return is_zeros ? KIND_TLS_ZEROS : KIND_TLS_DATA;
    if (header->sh_flags & SHF_EXECINSTR)
        return KIND_CODE;
    if (header->sh_flags & link->target->large_section_flag)
        return KIND_LARGE;
    if (header->sh_flags & SHF_WRITE)
        return is_zeros ? KIND_ZEROS : KIND_DATA;
    return header->sh_type == SHT_NOTE ? KIND_NOTE : KIND_READ_ONLY;
}

// Finds the statement that orphans of each kind follow, where the script has one of that kind.
static void find_anchors(const Link *link, Statement **anchors) {
    bool is_led[KIND_COUNT] = {0};
    for (Statement *statement = link->script->statements.first; statement;
         statement = statement->next) {
        if (!is_live_output(statement))
            continue;
        const OutputSection *output = &statement->definition->output;
        Kind kind = output->members.count != 0 ? kind_of(link, statement->definition) : KIND_COUNT;
        for (Kind led = 0; led < KIND_COUNT; led++) {
            if (leaders[led] && strcmp(output->name, leaders[led]) == 0 &&
                (kind == led || kind == KIND_COUNT)) {
                anchors[led] = statement;
                is_led[led] = true;
            }
        }
        if (kind != KIND_COUNT && !is_led[kind])
            anchors[kind] = statement;
    }
}

// Assignments to symbols after a section mark its end, and stay with it. From the first change of
// the location counter on, they prepare for the next section.
static Statement *end_of_section(Statement *anchor) {
    Statement *last = anchor;
    Statement *before_move = NULL;
    for (; last->next; last = last->next) {
        const Statement *next = last->next;
        if (is_live_output(next) && !next->definition->overlaid)
            break;
        if (next->kind == STATEMENT_OUTPUT)
            before_move = next->definition->overlaid ? NULL : before_move;
        else if (next->kind == STATEMENT_ASSIGNMENT && !next->name && !before_move)
            before_move = last;
    }
    return before_move && last->next ? before_move : last;
}

// A kind that the script lacks follows the nearest earlier kind, or else the nearest later one.
static Statement *nearest_anchor(Statement *const *anchors, Kind kind) {
    if (kind == KIND_TLS_DATA && !anchors[kind] && anchors[KIND_DATA])
        return anchors[KIND_DATA];
    for (int other = (int)kind; other >= 0; other--) {
        if (anchors[other])
            return anchors[other];
    }
    for (Kind other = kind; other < KIND_NOT_LOADED; other++) {
        if (anchors[other])
            return anchors[other];
    }
    return NULL;
}

static Statement *insert_orphan(Link *link, Definition *orphan, Statement *anchor) {
    Statements *list = &link->script->statements;
    Statement *after = anchor ? end_of_section(anchor) : list->last;
    Statements single = {0};
    append_statement(link->arena, &single, STATEMENT_OUTPUT)->definition = orphan;
    splice_statements(list, after, single);
    if (anchor) {
        orphan->region_name = anchor->definition->region_name;
        orphan->load_region_name = anchor->definition->load_region_name;
    }
    return single.first;
}

void insert_orphans(Link *link) {
    const Script *script = link->script;
    Statement *anchors[KIND_COUNT] = {0};
    find_anchors(link, anchors);
    // Notes come after code if nothing calls for them sooner, so that an image starts with its
    // code.
    static const Kind order[] = {KIND_CODE,     KIND_READ_ONLY, KIND_NOTE,
                                 KIND_TLS_DATA, KIND_TLS_ZEROS, KIND_DATA,
                                 KIND_ZEROS,    KIND_LARGE,     KIND_NOT_LOADED};
    for (const Kind *kind = order; kind < order + COUNT_OF(order); kind++) {
        for (uint32_t i = 0; i < script->definitions.count; i++) {
            Definition *orphan = script->definitions.items[i];
            if (orphan->is_orphan && kind_of(link, orphan) == *kind)
                anchors[*kind] = insert_orphan(
                    link, orphan, *kind == KIND_NOT_LOADED ? NULL : nearest_anchor(anchors, *kind));
        }
    }
}
