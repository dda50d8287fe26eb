// The order of a link's passes, and the threads that share their work. A pass that runs in parallel
// changes only what belongs to its own object or run of symbols, or sets flags, and whatever has an
// order is numbered afterwards on one thread: so the output is the same with any number of threads.
#include "base/jobserver.h"
#include "link/passes.h"
#include "link/script/script.h"

// Below this many bytes of objects, starting threads costs more than it gains.
enum { PARALLEL_BYTES = 3 << 20 };

typedef struct {
    Link *link;
    LinkTask *task;
} Loop;

static void run_task(void *argument, size_t index, unsigned worker) {
    const Loop *loop = argument;
    loop->task(loop->link, index, loop->link->worker_arenas[worker]);
}

void for_each(Link *link, size_t count, LinkTask *task) {
    if (link->workers > 1 && count > 1) {
        if (!link->team)
            link->team = team_create(link->arena->heap, link->workers);
        team_for(link->team, count, run_task, &(Loop){link, task});
        return;
    }
    for (size_t i = 0; i < count; i++)
        task(link, i, link->arena);
}

void enlist_workers(Link *link) {
    if (link->workers != 0)
        return;
    link->workers = link->options->threads
                        ? link->options->threads
                        : 1 + jobserver_claim(link->arena->heap, processor_count() - 1);
    link->worker_arenas = NEW_ARRAY(link->arena, Arena *, link->workers);
    for (unsigned i = 0; i < link->workers; i++) {
        link->worker_arenas[i] = heap_take(link->arena->heap, sizeof(Arena), CACHE_LINE);
        link->worker_arenas[i]->heap = link->arena->heap;
    }
}

void weigh_objects(Link *link, uint64_t bytes) {
    link->object_bytes += bytes;
    if (link->object_bytes >= PARALLEL_BYTES || link->options->threads != 0)
        enlist_workers(link);
}

static void stop_on_errors(const Link *link) {
    if (diag_error_count(link->diag) != 0)
        unwind();
}

static void finish_object(Link *link, size_t index, Arena *arena) {
    read_local_symbols(link->objects.items[index], arena);
    read_frames(link, link->objects.items[index], arena);
}

static void cut_sections(Link *link, size_t index, Arena *arena) {
    Object *object = link->objects.items[index];
    prune_frames(object, arena);
    FOR_EACH_LIVE_SECTION (section, object) {
        if (section->is_merged)
            split_pieces(section, arena);
    }
}

// This spares each relocation a look at its symbol's section, which is seldom in the cache.
static void note_discarded(Link *link, size_t index, Arena *arena) {
    (void)arena;
    const SymbolRun *run = symbol_run(link, index);
    FOR_EACH_IN_RUN (symbol, run)
        symbol->is_discarded = symbol->section && !symbol->section->is_live;
}

void note_discarded_symbols(Link *link) {
    for_each(link, run_count(link), note_discarded);
}

static void list_local_runs(Link *link) {
    for (uint32_t i = 0; i < link->objects.count; i++) {
        const Object *object = link->objects.items[i];
        SymbolRun run = {.symbols = object->locals, .count = object->table.first_global};
        PUSH(link->arena, &link->local_runs, run);
    }
}

static Link *create_link(Arena *arena, const LinkOptions *options) {
    Link *link = NEW(arena, Link);
    link->options = options;
    link->target = options->target;
    link->arena = arena;
    link->is_pic = options->product != PRODUCT_FIXED;
    link->is_shared = options->product == PRODUCT_SHARED;
    link->files_by_name.arena = link->groups.arena = link->symbols.arena = arena;
    link->wraps.arena = link->outputs_by_name.arena = link->dynamic_names.arena = arena;
    return link;
}

static void lay_out_program(Link *link) {
    place_sections(link);
    withdraw_boundaries(link);
    note_discarded_symbols(link);
    merge_pieces(link);
    if (link->script)
        classify_script_symbols(link);

    scan_relocations(link);
    report_marked_symbols(link);
    report_undefined_references(link);
    stop_on_errors(link);
    merge_properties(link);
    allocate_slots(link);
    make_packed_relocations(link);
    make_dynamic_tables(link);
    make_frame_tables(link);
    make_build_id(link);
    keep_relocations(link);
    make_symbol_table(link);

    order_sections(link);
    measure_packed_relocations(link);
    assign_addresses(link);
    find_entry(link);
}

void link_run(Arena *arena, const LinkOptions *options, Diagnostics *diag, Buffer *report) {
    Link *link = create_link(arena, options);
    link->diag = diag;
    link->report = report;

    read_version_scripts(link);
    read_option_scripts(link);
    seed_symbols(link);
    read_inputs(link);
    if (link->script)
        apply_script(link);
    for_each(link, link->objects.count, finish_object);
    list_local_runs(link);
    if (!options->relocatable || options->define_commons)
        allocate_commons(link);
    if (!options->relocatable) {
        bind_to_host(link);
        define_boundaries(link);
        bind_rest_to_host(link);
        decide_exports(link);
    }

    trace_symbols(link);
    check_required_symbols(link);
    discard_unused_sections(link);
    answer_why(link);
    for_each(link, link->objects.count, cut_sections);
    if (options->relocatable)
        lay_out_object(link);
    else
        lay_out_program(link);
    if (link->has_script_layout)
        check_script_filing(link);
    stop_on_errors(link);
    fill_islands(link);
    write_map_file(link);
    write_dependency_file(link);
    write_output(link);
    if (options->record)
        record_link(link, options->record);
}
