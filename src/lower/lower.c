// Lowering one function, from its tree to the code generator.
#include "base/stopwatch.h"
#include "ir/listing.h"
#include "lower/sanitize/hooks.h"

Lowering *lower_create(Stream *stream, const Dialect *dialect, const LowerOptions *options) {
    Arena *arena = stream->object->arena;
    Lowering *l = NEW(arena, Lowering);
    l->arena = l->ir.arena = l->shapes.arena = arena;
    l->scratch.heap = arena->heap;
    RESERVE(arena, &l->arguments, 1); // so that even an empty list of them has an address
    l->stream = stream;
    l->diag = stream->object->diag;
    l->dialect = dialect;
    l->options = *options;
    l->optimizes = dialect->optimization.level != OPTIMIZE_NOTHING;
    l->generator = codegen_create(stream, dialect);
    target_for(dialect->machine)->mark_object(stream, dialect);
    if (dialect->debug != DEBUG_NOTHING)
        debug_create(l);
    l->text = stream_section_named(stream, STR(".text"));
    return l;
}

Str lower_name_in_source(void *lowering, IrSymbol id) {
    Lowering *l = lowering;
    const Symbol *found = lower_find_symbol(l, id);
    if (found && found->global->name)
        return name_str(found->global->name);
    const SymbolDetails *details = object_record(l->stream->object, id)->details;
    return details && details->name.length != 0 ? details->name
                                                : str_from(arena_format(l->arena, ".L%u", id));
}

static COLD void call_profiler(Lowering *l, const char *hook) {
    IrPassed arguments[] = {
        {.value = ir_symbol_address(&l->ir, l->ir.symbol, false), .type = IR_POINTER},
        {.value = ir_return_address(&l->ir, 0), .type = IR_POINTER}};
    lower_runtime_call(l, hook, (IrPassed){0}, arguments, COUNT_OF(arguments));
}

static COLD void count_call(Lowering *l) {
    const Machine *machine = l->dialect->machine;
    IrPassed caller = {.type = IR_POINTER};
    if (machine->profiler_takes_caller)
        caller.value = ir_return_address(&l->ir, 0);
    lower_runtime_call(l, machine->profiler, (IrPassed){0}, &caller,
                       machine->profiler_takes_caller);
}

static void receive_parameters(Lowering *l, const Function *function) {
    IrFunction *ir = &l->ir;
    for (uint32_t i = 0; i < function->parameter_count; i++) {
        const Type *type = function->parameters[i]->type;
        ir_parameter(ir, lower_passed(l, type, 0));
        LAST(&ir->parameters).is_restricted = type->qualifiers & QUALIFIER_RESTRICT;
        const IrShape *shape = LAST(&ir->parameters).shape;
        if (shape && l->dialect->machine->passes_by_natural_alignment)
            LAST(&ir->slots).alignment =
                MIN(LAST(&ir->slots).alignment, shape->natural_alignment >= 16 ? 16 : 8);
    }
    for (uint32_t i = 0; i < function->parameter_count; i++)
        lower_parameter(l, function->parameters[i], ir->parameters.items[i].value);
}

static bool passes_floats(const IrPassed *passed, uint32_t count) {
    enum { MOST_PASSED_FLOATS = 4 }; // of one aggregate, in registers
    for (; count != 0; count--, passed++)
        if ((passed->shape ? passed->shape->uniform_type : passed->type) >= IR_F16 &&
            (!passed->shape || passed->shape->uniform_count <= MOST_PASSED_FLOATS))
            return true;
    return false;
}

static COLD void refuse_floats(Lowering *l, const Function *function) {
    const IrFunction *ir = &l->ir;
    bool has_floats = passes_floats(&ir->result, 1) ||
                      passes_floats(ir->parameters.items, ir->parameters.count) ||
                      passes_floats(ir->arguments.items, ir->arguments.count);
    for (uint32_t i = 0; i < ir->calls.count; i++)
        has_floats |= passes_floats(&ir->calls.items[i].result, 1);
    for (uint32_t i = 0; i < ir->instructions.count; i++)
        has_floats |= ir->instructions.items[i].type >= IR_F16;
    if (has_floats)
        diag_fatal(
            l->diag, function->position,
            "'%s' uses floating point or vectors, which the options for the processor rule out",
            function->global->name->text);
}

static void build(Lowering *l, const Function *function, ObjSymbol symbol) {
    IrFunction *ir = &l->ir;
    ir->position = function->position;
    ir->features = function->features;
    l->restraints = function->restraints;
    l->has_wide_vectors = ir->features & l->dialect->machine->features->wide_vectors;
    ir_begin(ir, symbol, lower_passed(l, function->type->base, 0), function->type->is_variadic);
    l->marks_members = function->measures_members;
    l->splat.vector = IR_NO_VALUE;
    ir->calls_returns_twice = function->calls_returns_twice;
    ir->stack_protector = lower_stack_protector(l, function);
    ir->is_windows = function->type->is_windows;
    ir->realigns_stack =
        l->options.realigns_stack || attribute_details(function->attributes)->realigns_stack;
    Activation activation;
    lower_activate(l, &activation, function);
    if (UNLIKELY(ir->is_windows))
        lower_windows_entry(l);
    else
        receive_parameters(l, function);
    if (UNLIKELY(l->debug))
        debug_open_function(l, NO_POSITION);
    if (UNLIKELY(l->options.profiles) && !(function->attributes.flags & ATTRIBUTE_NO_INSTRUMENT))
        count_call(l);
    if (UNLIKELY(l->sanitizer))
        sanitize_enter_function(l);
    bool is_instrumented =
        l->options.instruments && !(function->attributes.flags & ATTRIBUTE_NO_INSTRUMENT);
    if (UNLIKELY(is_instrumented)) {
        call_profiler(l, "__cyg_profile_func_enter");
        lower_prepare_exit(l, activation.scope);
    }
    lower_statement(l, function->body);
    ir->position = function->end;
    if (UNLIKELY(activation.exit != IR_NO_LABEL)) {
        IrValue result = lower_exit(l);
        if (is_instrumented)
            call_profiler(l, "__cyg_profile_func_exit");
        if (ir->is_windows)
            result = lower_windows_result(l, result);
        if (l->guarded)
            sanitize_leave_function(l);
        ir_return(ir, result);
    }
    for (IrSlot slot = 0; UNLIKELY(l->options.keeps_slots_apart) && slot < ir->slots.count; slot++)
        if (ir->slots.items[slot].is_addressed)
            ir->slots.items[slot].scope = 0;
    if (UNLIKELY(l->dialect->machine->features->floats & ~ir->features))
        refuse_floats(l, function);
    l->activation = NULL;
    l->discarded = NULL;
    l->has_exception_slot = false;
}

void lower_print(Lowering *l, const IrFunction *code) {
    ir_print(code, l->options.ir_text, lower_name_in_source, l);
}

void lower_place_function(Lowering *l, const Function *function, const char *usual) {
    Stream *stream = l->stream;
    stream->position = function->position;
    stream_switch(stream, lower_section(l, function->global, function->attributes, usual));
    uint32_t alignment =
        MAX(attribute_details(function->attributes)->alignment, l->options.function_alignment);
    if (alignment > 1)
        stream_align(stream, alignment);
}

void lower_emit_code(Lowering *l, IrFunction *code, Mir *mir) {
    if (mir)
        target_for(l->dialect->machine)->emit(l->generator, mir);
    else
        codegen_function(l->generator, code);
}

static void generate(Lowering *l, const Function *function) {
    if (l->options.ir_text)
        lower_print(l, &l->ir);
    lower_place_function(l, function, NULL);
    Activity outer = activity_enter(ACTIVITY_GENERATING);
    if (UNLIKELY(l->debug))
        debug_generate(l, function);
    else
        codegen_function(l->generator, &l->ir);
    activity_enter(outer);
    lower_settle_references(l);
}

void lower_function(Lowering *lowering, const Function *function) {
    Symbol *symbol = lower_symbol(lowering, function->global);
    if (!lowering->optimizes) {
        lower_file_assembly(lowering, function->earlier_assembly, function->earlier_assembly_count);
        lower_need(lowering, function->global)->is_emitted = true;
    }
    build(lowering, function, symbol->id);
    if (UNLIKELY(wants_coverage(&lowering->options)))
        lower_cover_function(lowering, function);
    if (UNLIKELY(lowering->options.opt.watcher))
        ir_show(&lowering->ir, lowering->options.opt.watcher, lower_name_in_source, lowering);
    if (lowering->optimizes)
        lower_keep_function(lowering, function, symbol);
    else
        generate(lowering, function);
    arena_reset(&lowering->scratch);
}
