// Carrying out a script. Its statements may use addresses and sizes that later ones settle, so they
// are run again and again until nothing changes, and then once more to report what is wrong.
#include "link/script/tree.h"

#include <inttypes.h>

enum { MOST_PASSES = 100 };

// The linker makes some of its sections in case they are needed.
static bool is_void(const Section *section) {
    return !section->object && section->size == 0;
}

// Gives an output section the type and flags that its members and its description call for.
static void describe_output(const Link *link, Definition *definition) {
    enum { ACCESS = SHF_ALLOC | SHF_WRITE | SHF_EXECINSTR };
    OutputSection *output = &definition->output;
    Elf64_Shdr *header = &output->header;
    uint32_t type = definition->has_data ? SHT_PROGBITS : SHT_NULL;
    uint64_t flags = 0;
    definition->natural_alignment = 1;
    definition->has_inputs = false;
    for (uint32_t i = 0; i < output->members.count; i++) {
        const Section *section = output->members.items[i];
        if (is_void(section))
            continue;
        type = type == SHT_NULL || type == section->type ? section->type : SHT_PROGBITS;
        flags |= section->flags & ACCESS;
        definition->natural_alignment =
            MAX(definition->natural_alignment, section_alignment(section));
        definition->has_inputs = true;
    }
    if (!definition->has_inputs && output->members.count != 0 && !definition->has_data) {
        type = output->members.items[0]->type;
        flags = output->members.items[0]->flags & ACCESS;
    } else if (!definition->has_inputs) {
        flags = definition->has_data ? SHF_ALLOC : SHF_ALLOC | SHF_WRITE;
    }
    if (flags & SHF_EXECINSTR && link->options->paging == PAGING_NONE)
        flags |= SHF_WRITE;
    flags &= ~(uint64_t)((definition->is_read_only ? SHF_WRITE : 0) |
                         (definition->is_unallocated ? SHF_ALLOC : 0));
    header->sh_flags = (header->sh_flags & ~(uint64_t)ACCESS) | flags;
    if (definition->has_data)
        header->sh_flags &= ~(uint64_t)(SHF_MERGE | SHF_STRINGS);
    if (type == SHT_NULL)
        type = definition->fill ? SHT_PROGBITS : SHT_NOBITS;
    header->sh_type = definition->is_unloaded ? SHT_NOBITS : type;
}

// The inside of an output section

typedef struct {
    Pass *pass;
    Definition *definition;
    const Fill *fill;
    uint64_t member_alignment; // 0 for each one's own
} Body;

static bool is_written(const Body *body) {
    return body->pass->is_final && body->definition->output.header.sh_type != SHT_NOBITS;
}

// The last pass lists the members anew, in the order of their addresses.
static void add_member(const Body *body, Section *section) {
    Pass *pass = body->pass;
    OutputSection *output = &body->definition->output;
    pass->has_changed |= section->address != pass->dot;
    section->address = pass->dot;
    section->output = output;
    if (__builtin_add_overflow(pass->dot, section->size, &pass->dot) && pass->is_final &&
        pass->dot != 0)
        fail("section '%s' runs past the end of the address space", output->name);
    if (pass->is_final)
        PUSH(pass->link->arena, &output->members, section);
}

// A long gap is several members, which share their bytes.
static void add_fill(const Body *body, Str pattern, uint64_t size) {
    enum { LONGEST_MEMBER = 16 << 20 };
    Arena *arena = body->pass->link->arena;
    uint64_t length = MIN(size, (LONGEST_MEMBER / pattern.length + 1) * pattern.length);
    char *bytes = arena_allocate(arena, length);
    memcpy(bytes, pattern.text, MIN(pattern.length, length));
    for (uint64_t done = pattern.length; done < length; done *= 2)
        memcpy(bytes + done, bytes, MIN(done, length - done));
    for (uint64_t done = 0; done < size; done += length) {
        Section *gap = NEW(arena, Section);
        *gap = (Section){
            .name = "*fill*", .bytes = bytes, .size = MIN(length, size - done), .is_live = true};
        add_member(body, gap);
    }
}

static void fill_up_to(const Body *body, uint64_t end) {
    Pass *pass = body->pass;
    if (body->fill && end != pass->dot && is_written(body)) {
        Str pattern = body->fill->bytes;
        uint32_t word;
        if (body->fill->value) {
            word = __builtin_bswap32((uint32_t)evaluate_in_pass(pass, body->fill->value).number);
            pattern = BYTES_OF(word);
        }
        add_fill(body, pattern, checked_file_size(end - pass->dot));
    }
    pass->dot = end;
}

static void run_selection(const Body *body, const Selection *selection) {
    for (uint32_t i = 0; i < selection->members.count; i++) {
        Section *section = selection->members.items[i].section;
        uint64_t alignment =
            body->member_alignment ? body->member_alignment : section_alignment(section);
        if (!section->object && !section->pool && section->type != SHT_NOBITS) // a table of words
            alignment = MAX(alignment, section_alignment(section));
        if (!is_void(section))
            fill_up_to(body, round_up(body->pass->dot, alignment));
        add_member(body, section);
    }
}

static void run_data(const Body *body, const Statement *statement) {
    if (is_written(body)) {
        uint64_t value = evaluate_in_pass(body->pass, statement->value).number;
        statement->data->bytes = arena_copy(body->pass->link->arena, &value, sizeof value);
    }
    add_member(body, statement->data);
}

static void advance_dot(const Body *body, const Statement *statement) {
    Pass *pass = body->pass;
    uint64_t target = evaluate_address(pass, statement->value).number;
    if (target >= pass->dot)
        fill_up_to(body, target);
    else if (pass->is_final)
        script_fail_at(statement->place,
                       "cannot move location counter backwards (from %#" PRIx64 " to %#" PRIx64 ")",
                       pass->dot, target);
}

// Returns whether the body defines a symbol.
static bool run_body(Body *body) {
    bool has_symbols = false;
    for (const Statement *statement = body->definition->body.first; statement;
         statement = statement->next) {
        if (statement->kind == STATEMENT_SELECTION) {
            run_selection(body, statement->selection);
        } else if (statement->kind == STATEMENT_DATA) {
            run_data(body, statement);
        } else if (statement->kind == STATEMENT_FILL) {
            body->fill = statement->fill;
        } else if (statement->kind == STATEMENT_ASSERTION) {
            evaluate_in_pass(body->pass, statement->value);
        } else if (statement->name) {
            assign_variable(body->pass, statement);
            has_symbols |= !statement->is_idle;
        } else {
            advance_dot(body, statement);
        }
    }
    return has_symbols;
}

// Output sections

static uint64_t evaluate_alignment(Pass *pass, const Expression *expression) {
    uint64_t alignment = expression ? evaluate_in_pass(pass, expression).number : 0;
    if (alignment == 0 || is_power_of_two(alignment))
        return alignment;
    if (pass->is_final)
        script_fail_at(expression->place, "the alignment %#" PRIx64 " is not a power of two",
                       alignment);
    return 0;
}

// An address that is given is taken as it is, unless an alignment is given too.
static uint64_t choose_address(Pass *pass, const Definition *definition, uint64_t asked_alignment) {
    const Elf64_Shdr *header = &definition->output.header;
    const uint64_t *start =
        find_start(&pass->link->options->section_starts, definition->output.name);
    if (pass->link->options->relocatable)
        return 0;
    if (start)
        return *start;
    if (definition->address)
        return round_up(evaluate_in_pass(pass, definition->address).number, asked_alignment);
    if (definition->overlaid)
        return definition->overlaid->output.header.sh_addr;
    if (!(header->sh_flags & SHF_ALLOC) && !definition->is_unallocated)
        return 0;
    uint64_t next = definition->region ? definition->region->next : pass->dot;
    if (is_thread_zeros(header) && pass->tls_end != 0)
        next = pass->tls_end;
    bool starts_tls = header->sh_flags & SHF_TLS && pass->tls_end == 0;
    return round_up(next, MAX(header->sh_addralign, starts_tls ? pass->script->tls_alignment : 1));
}

// Unless it is told otherwise, a section is loaded as far from its address as the one before it.
static uint64_t choose_load_address(Pass *pass, const Definition *definition,
                                    uint64_t asked_alignment) {
    const Elf64_Shdr *header = &definition->output.header;
    const Region *region = definition->region;
    if (definition->load_address)
        return evaluate_in_pass(pass, definition->load_address).number;
    if (definition->overlaid)
        return definition->overlaid->load + definition->overlaid->output.header.sh_size;
    if (definition->load_region && definition->load_region != region) {
        uint64_t next = definition->load_region->next;
        if (definition->aligns_with_input)
            return next + (header->sh_addr - (region ? region->next : pass->dot));
        return round_up(next, asked_alignment);
    }
    const Definition *last = region ? region->last : pass->last_outside_regions;
    if (!last || definition->address || definition->load_region ||
        !(header->sh_flags & SHF_ALLOC) ||
        find_start(&pass->link->options->section_starts, definition->output.name))
        return header->sh_addr;
    if (last->is_overlay)
        return round_up(last->load + last->output.header.sh_size, header->sh_addralign);
    return header->sh_addr + (last->load - last->output.header.sh_addr);
}

// Moves the location counter and the regions past a section that takes room in memory.
static void step_over(Pass *pass, Definition *definition, uint64_t dot_before) {
    const Elf64_Shdr *header = &definition->output.header;
    if (header->sh_flags & SHF_TLS)
        pass->tls_end = pass->dot;
    if (is_thread_zeros(header)) {
        pass->dot = dot_before;
        return;
    }
    if (definition->overlaid)
        pass->dot = MAX(pass->dot, dot_before);
    if (definition->region)
        occupy_region(pass, definition->region, definition, header->sh_addr);
    if (definition->load_region && definition->load_region != definition->region &&
        header->sh_type != SHT_NOBITS)
        occupy_region(pass, definition->load_region, definition, definition->load);
    if (header->sh_size != 0) {
        *(definition->region ? &definition->region->last : &pass->last_outside_regions) =
            definition;
        pass->previous = &definition->output;
    }
}

static void run_output(Pass *pass, Definition *definition) {
    Elf64_Shdr *header = &definition->output.header;
    Elf64_Shdr old = *header;
    uint64_t old_load = definition->load;
    uint64_t dot_before = pass->dot;
    Body body = {pass, definition, definition->fill,
                 evaluate_alignment(pass, definition->member_alignment)};
    uint64_t asked_alignment = evaluate_alignment(pass, definition->alignment);
    header->sh_addralign =
        MAX(asked_alignment, MAX(body.member_alignment, definition->natural_alignment));
    if (definition->type)
        header->sh_type = (uint32_t)evaluate_in_pass(pass, definition->type).number;
    header->sh_addr = choose_address(pass, definition, asked_alignment);
    definition->load = choose_load_address(pass, definition, asked_alignment);
    while (header->sh_addr % header->sh_addralign != 0)
        header->sh_addralign /= 2;
    if (pass->is_final)
        definition->output.members.count = 0;
    pass->dot = header->sh_addr;
    pass->current = definition;
    bool has_symbols = run_body(&body);
    pass->current = NULL;
    header->sh_size = pass->dot - header->sh_addr;
    pass->has_changed |= header->sh_addr != old.sh_addr || header->sh_size != old.sh_size ||
                         definition->load != old_load;
    if (header->sh_flags & SHF_ALLOC && (header->sh_size != 0 || has_symbols))
        step_over(pass, definition, dot_before);
    else
        pass->dot = dot_before;
}

// Passes

// After a move, the location counter belongs to the section that it has moved to.
static void look_ahead(Pass *pass, const Statement *statement) {
    if (pass->has_looked_ahead)
        return;
    pass->has_looked_ahead = true;
    for (; statement; statement = statement->next) {
        OutputSection *output = is_live_output(statement) ? &statement->definition->output : NULL;
        if (output && output->header.sh_flags & SHF_ALLOC && output->header.sh_size != 0) {
            pass->previous = output;
            pass->ahead = statement;
            return;
        }
    }
}

static Pass run_pass(Link *link, bool is_final) {
    Script *script = link->script;
    Pass pass = {link, script, .previous = &script->dropped->output, .is_final = is_final};
    script->pass++;
    look_ahead(&pass, script->statements.first);
    reset_regions(&pass);
    for (const Statement *statement = script->statements.first; statement;
         statement = statement->next) {
        if (statement->kind == STATEMENT_ASSERTION) {
            evaluate_in_pass(&pass, statement->value);
        } else if (statement->kind == STATEMENT_OUTPUT) {
            pass.has_looked_ahead &= statement != pass.ahead;
            if (is_live_output(statement))
                run_output(&pass, statement->definition);
        } else if (statement->name) {
            assign_variable(&pass, statement);
        } else {
            pass.dot = evaluate_in_pass(&pass, statement->value).number;
            look_ahead(&pass, statement);
        }
    }
    settle_variables(&pass);
    return pass;
}

// `finish` completes a pass, and may be NULL.
static void run_until_settled(Link *link, void (*finish)(Pass *pass)) {
    for (unsigned count = 0; count < MOST_PASSES; count++) {
        Pass pass = run_pass(link, false);
        if (finish)
            finish(&pass);
        if (!pass.has_changed && count != 0)
            return;
    }
    if (finish)
        fail("the addresses in the linker script do not settle in %d passes", MOST_PASSES);
}

static void describe_outputs(const Link *link) {
    Script *script = link->script;
    for (uint32_t i = 0; i < script->definitions.count; i++) {
        Definition *definition = script->definitions.items[i];
        describe_output(link, definition);
        if (definition->output.header.sh_flags & SHF_TLS)
            script->tls_alignment = MAX(script->tls_alignment, definition->natural_alignment);
    }
}

void classify_script_symbols(Link *link) {
    describe_outputs(link);
    run_until_settled(link, NULL);
    for (uint32_t i = 0; i < link->script->defined.count; i++) {
        Variable *variable = link->script->defined.items[i];
        variable->symbol->section = variable->value.section ? &variable->anchor : NULL;
    }
}

static void finish_symbols(Pass *pass) {
    settle_boundaries(pass->link);
}

// A symbol that belongs to no section in particular still moves with the output.
static void adopt_stray_symbols(const Link *link) {
    for (uint32_t i = 0; i < link->script->defined.count; i++) {
        Section *anchor = &link->script->defined.items[i]->anchor;
        if (anchor->output == &link->script->dropped->output)
            anchor->output = link->outputs.items[0];
    }
}

void settle_script(Link *link) {
    run_until_settled(link, finish_symbols);
}

void evaluate_script(Link *link) {
    settle_script(link);
    run_pass(link, true);
    adopt_stray_symbols(link);
    report_regions(link);
}

static void list_outputs(Link *link) {
    describe_outputs(link);
    insert_orphans(link);
    link->outputs.count = 0;
    for (const Statement *statement = link->script->statements.first; statement;
         statement = statement->next) {
        if (!is_live_output(statement))
            continue;
        PUSH(link->arena, &link->outputs, &statement->definition->output);
        for (const Statement *inner = statement->definition->body.first; inner;
             inner = inner->next) {
            if (inner->kind == STATEMENT_SELECTION)
                sort_selection(inner->selection);
        }
    }
}

static void finish_layout(Pass *pass) {
    uint32_t segment_count = pass->link->segments.count;
    number_sections(pass->link);
    make_script_segments(pass);
    settle_boundaries(pass->link);
    pass->has_changed |= pass->link->segments.count != segment_count;
}

static bool insert_in_selection(Link *link, Selection *selection, Neighbour arrival) {
    uint32_t at = 0, count = selection->members.count;
    while (at < count && selection->members.items[at].section != arrival.beside)
        at++;
    if (at == count)
        return false;
    RESERVE(link->arena, &selection->members, 1);
    memmove(&selection->members.items[at + 1], &selection->members.items[at],
            (selection->members.count++ - at) * sizeof *selection->members.items);
    selection->members.items[at + !arrival.comes_first].section = arrival.section;
    return true;
}

void insert_by_script(Link *link, Neighbour arrival) {
    const Definition *definition = (const Definition *)arrival.section->output;
    for (const Statement *inner = definition->body.first; inner; inner = inner->next) {
        if (inner->kind == STATEMENT_SELECTION &&
            insert_in_selection(link, inner->selection, arrival))
            return;
    }
}

void lay_out_by_script(Link *link) {
    list_outputs(link);
    bind_regions(link);
    bind_segments(link);
    do
        run_until_settled(link, finish_layout);
    while (grow_islands(link));
    Pass pass = run_pass(link, true);
    finish_layout(&pass);
    adopt_stray_symbols(link);
    report_regions(link);
    check_script_layout(link);
}

// A group's header must come before those of its members.
static void order_for_object(Link *link) {
    OutputSection **outputs =
        arena_copy(link->arena, link->outputs.items, link->outputs.count * sizeof *outputs);
    uint32_t count = link->outputs.count;
    link->outputs.count = 0;
    for (int round = 0; round < 2; round++) {
        for (uint32_t i = 0; i < count; i++) {
            bool is_needed = outputs[i]->members.count != 0 || outputs[i]->header.sh_size != 0;
            if (is_needed && (outputs[i]->header.sh_type == SHT_GROUP) == (round == 0))
                PUSH(link->arena, &link->outputs, outputs[i]);
        }
    }
}

void lay_out_object_by_script(Link *link) {
    if (link->has_script_layout)
        list_outputs(link);
    else
        number_sections(link);
    evaluate_script(link);
    order_for_object(link);
}
