// Reading a file of IR text: declarations of symbols, and functions. A function's lines are read
// twice, first only for the names that they define, so that a name may be used before that.
#include "ir/reader.h"

static void read_contents(Reader *r, IrSymbolFacts *facts) {
    Vector(IrPointer) pointers = {0};
    facts->has_contents = true;
    facts->bytes = read_string(r);
    for (int64_t end = 0; read_accept(r, ",");) {
        IrPointer pointer = {.offset = read_number(r, end, INT32_MAX)};
        read_expect(r, ":");
        pointer.symbol = read_symbol(r);
        if (read_accept(r, "plus"))
            pointer.addend = read_number(r, INT64_MIN, INT64_MAX);
        PUSH(r->arena, &pointers, pointer);
        end = (int64_t)pointer.offset + ir_types[IR_POINTER].size;
        facts->size = MAX(facts->size, (uint64_t)end);
    }
    facts->pointers = pointers.items;
    facts->pointer_count = pointers.count;
    facts->size = MAX(facts->size, facts->bytes.length);
}

static void know_library_function(Reader *r, IrSymbolFacts *facts) {
    facts->library = library_function_named(facts->name);
    if (!facts->library)
        READ_FAIL(r, "'%.*s' is not a library function that is known", STR_ARGS(facts->name));
    const LibraryFunction *simpler = library_simpler_function(facts->library);
    if (!simpler)
        return;
    facts->simpler = read_symbol_named(r, str_from(simpler->name));
    r->file->symbols.items[facts->simpler].library = simpler;
}

static void read_declaration(Reader *r) {
    IrSymbol symbol = read_symbol(r);
    IrSymbolFacts facts = r->file->symbols.items[symbol];
    read_truths(r, ir_symbol_words, &facts);
    if (read_accept(r, "size"))
        facts.size = read_number(r, 0, INT64_MAX);
    if (read_accept(r, "align"))
        facts.alignment = read_alignment(r);
    if (read_accept(r, "library"))
        know_library_function(r, &facts);
    if (read_accept(r, "allocates"))
        facts.size_arguments[0] = read_number(r, 1, UINT8_MAX);
    if (read_accept(r, "times"))
        facts.size_arguments[1] = read_number(r, 1, UINT8_MAX);
    if (read_accept(r, "="))
        read_contents(r, &facts);
    read_end_of_line(r);
    r->file->symbols.items[symbol] = facts;
}

// ---- The heading and the frame

static void read_parameter(Reader *r) {
    Ssa *ssa = r->ssa;
    IrPassed parameter = read_passed_type(r);
    ssa_reserve(ssa, 1);
    if (parameter.shape) {
        parameter.value =
            ssa_new_slot(ssa, IR_VOID, parameter.shape->size, parameter.shape->alignment);
        read_new_name(r, &r->slots, "$", parameter.value);
    } else if (read_peek(r) == '%') {
        IrValue value = ssa_create(ssa, (IrInstruction){IR_PARAMETER, parameter.type,
                                                        .a = ssa->function.parameters.count,
                                                        .position = read_position(r)});
        ssa_move_to_end(ssa, value, ENTRY_BLOCK);
        read_new_name(r, &r->values, "%", value);
    }
    PUSH(ssa->function.arena, &ssa->function.parameters, parameter);
}

static void read_heading(Reader *r) {
    IrFunction *function = &r->ssa->function;
    function->position = ssa_at(r->ssa, IR_NO_VALUE)->position = read_position(r);
    function->result = read_passed_type(r);
    function->symbol = read_symbol(r);
    read_expect(r, "(");
    while (read_peek(r) != ')' && !(function->is_variadic = read_accept(r, "..."))) {
        read_parameter(r);
        if (!read_accept(r, ","))
            break;
    }
    read_expect(r, ")");
    read_truths(r, ir_function_words, function);
    read_expect(r, "{");
    read_end_of_line(r);
}

static uint32_t read_enclosing_scope(Reader *r) {
    if (!read_accept(r, "in"))
        return 0;
    read_expect(r, "scope");
    return read_number(r, 0, r->ssa->function.scopes.count - 1);
}

static void read_scope(Reader *r) {
    IrFunction *function = &r->ssa->function;
    read_number(r, function->scopes.count, function->scopes.count);
    PUSH(function->arena, &function->scopes, (IrScope){.parent = read_enclosing_scope(r)});
    read_end_of_line(r);
}

// The slot of a parameter has been named in the heading, and may be described again.
static void read_slot(Reader *r) {
    Reader ahead = *r;
    read_expect(&ahead, "$");
    if (!map_get(&r->slots, read_word(&ahead))) {
        ahead = *r;
        read_new_name(&ahead, &r->slots, "$", ssa_new_slot(r->ssa, IR_VOID, 0, 1));
    }
    IrSlotFacts *slot = &r->ssa->function.slots.items[read_known_name(r, &r->slots, "$")];
    read_expect(r, "=");
    if (read_accept(r, "block")) {
        slot->size = read_number(r, 0, INT64_MAX);
        read_expect(r, "align");
        slot->alignment = read_alignment(r);
    } else {
        Position position = read_position(r);
        Str word = read_word(r);
        Str prefix = STR("variable.");
        slot->type =
            str_starts_with(word, prefix)
                ? ir_type_named((Str){word.text + prefix.length, word.length - prefix.length})
                : IR_VOID;
        if (slot->type == IR_VOID || slot->type == IR_TYPE_COUNT)
            diag_fatal(r->diag, position, "expected 'block', or 'variable' with a type");
        slot->size = slot->alignment = ir_types[slot->type].size;
    }
    slot->scope = read_enclosing_scope(r);
    read_end_of_line(r);
}

// ---- The body

static bool is_at_label(const Reader *r) {
    Reader ahead = *r;
    return read_word(&ahead).length != 0 && read_peek(&ahead) == ':';
}

// The entry block needs no label. No line makes more values or blocks than it has bytes.
static void define_names(Reader *r) {
    const char *start = r->cursor;
    while (read_peek(r) != '}' && !read_is_done(r))
        read_skip_line(r);
    if (read_is_done(r))
        READ_FAIL(r, "expected '}'");
    ssa_reserve(r->ssa, (r->cursor - start) / 2);
    for (r->cursor = start; read_peek(r) != '}'; read_skip_line(r)) {
        if (is_at_label(r)) {
            read_new_name(r, &r->blocks, "",
                          r->cursor == start ? ENTRY_BLOCK : ssa_add_block(r->ssa));
        } else if (read_peek(r) == '%') {
            read_new_name(r, &r->values, "%", ssa_value_count(r->ssa));
            read_expect(r, "=");
            IrInstruction instruction = read_operation(r);
            if (instruction.type == IR_VOID)
                diag_fatal(r->diag, instruction.position, "a result needs a type, as in 'add.i32'");
            ssa_create(r->ssa, (IrInstruction){.type = instruction.type});
        }
    }
    r->cursor = start;
}

static void read_label(Reader *r, Position *labels) {
    IrFunction *function = &r->ssa->function;
    Position position = read_position(r);
    r->block = read_known_name(r, &r->blocks, "");
    labels[r->block] = position;
    read_expect(r, ":");
    if (read_peek(r) == '@') {
        IrSymbol symbol = ssa_block(r->ssa, r->block)->symbol = read_symbol(r);
        PUSH(function->arena, &function->labels,
             (IrLabelFacts){.is_exported = true, .symbol = symbol});
    }
    read_end_of_line(r);
}

// Returns where each block begins.
static const Position *read_body(Reader *r) {
    define_names(r);
    Position *labels = NEW_ARRAY(r->ssa->scratch, Position, r->ssa->blocks.count);
    labels[ENTRY_BLOCK] = read_position(r);
    while (!read_accept(r, "}")) {
        if (is_at_label(r)) {
            read_label(r, labels);
            continue;
        }
        IrValue value = IR_NO_VALUE;
        if (read_peek(r) == '%') {
            value = read_known_name(r, &r->values, "%");
            read_expect(r, "=");
        }
        read_instruction(r, value);
    }
    const char *end = r->cursor;
    for (uint32_t i = 0; i < r->phis.count; i++) {
        r->cursor = r->phis.items[i].inputs;
        read_phi_inputs(r, r->phis.items[i].value);
    }
    r->cursor = end;
    read_end_of_line(r);
    return labels;
}

static const Ssa *read_function(Reader *r) {
    Ssa *ssa = r->ssa;
    Arena *work = ssa->function.arena;
    r->values = r->blocks = r->slots = (Map){.arena = work};
    r->phis = (PendingPhis){0};
    ssa_clear(ssa);
    ssa_reserve(ssa, 0);
    PUSH(work, &ssa->function.scopes, (IrScope){0});
    r->block = ssa_add_block(ssa);
    read_heading(r);
    while (!is_at_label(r) && read_accept(r, "scope"))
        read_scope(r);
    while (read_peek(r) == '$')
        read_slot(r);
    const Position *labels = read_body(r);
    SsaFault fault = ssa_find_fault(ssa);
    if (fault.complaint)
        diag_fatal(r->diag, fault.value ? ssa_at(ssa, fault.value)->position : labels[fault.block],
                   "%s", fault.complaint);
    ssa_tidy(ssa);
    return ssa_freeze(ssa, r->arena);
}

const IrFile *ir_read(Arena *arena, Diagnostics *diag, Str text, Position start,
                      FeatureSet features) {
    IrFile *file = NEW(arena, IrFile);
    Arena work = {.heap = arena->heap};
    Arena scratch = {.heap = arena->heap};
    Reader r = {text.text, text, start, arena, diag, file, .symbols = {.arena = arena}};
    PUSH(arena, &file->symbols, (IrSymbolFacts){0});
    read_accept(&r, ""); // passes over a first comment
    if (read_peek(&r) == '\n')
        read_skip_line(&r);
    while (!read_is_done(&r)) {
        if (read_accept(&r, "declare")) {
            read_declaration(&r);
            continue;
        }
        if (!read_accept(&r, "function"))
            READ_FAIL(&r, "expected 'function' or 'declare'");
        r.ssa = NEW(&work, Ssa);
        *r.ssa = (Ssa){.function = {.arena = &work, .features = features},
                       .symbols = &file->symbols,
                       .scratch = &scratch};
        PUSH(arena, &file->functions, read_function(&r));
        arena_reset(&work);
        arena_reset(&scratch);
    }
    return file;
}
