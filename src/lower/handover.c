// Lowering for the optimiser. Each function's IR is kept until the end of the file, when all of it
// is handed over with what C says of each symbol. What is needed comes back to be emitted.
#include "lower/handover.h"
#include "ir/hint.h"
#include "ir/keep.h"

static bool can_be_optimized(const Lowering *l, const Function *function) {
    const Target *target = target_for(l->dialect->machine);
    return !(function->restraints & RESTRAIN_ALL) && ssa_can_build(&l->ir) &&
           codegen_can_tune(target, &l->ir);
}

void lower_keep_function(Lowering *l, const Function *function, Symbol *symbol) {
    KeptFunction *kept = symbol->kept = NEW(l->arena, KeptFunction);
    bool is_opaque = !can_be_optimized(l, function);
    if (is_opaque && l->ir.has_hints) // now, so that its dead calls need nothing
        ir_settle_hints(&l->ir);
    *kept = (KeptFunction){*function, ir_keep(&l->ir, l->arena), .is_opaque = is_opaque};
    kept->heading.body = NULL;
    if (l->debug)
        kept->notes = debug_keep(l, function, kept->code);
    PUSH(l->arena, &l->kept, symbol->id);
    l->references.count = 0;
}

// A body that is no definition is of use only for inlining. One that takes `...` never is inlined,
// and one with checks or counters would need data and code of its own.
static bool is_worth_lowering(const Lowering *l, const Global *global) {
    if (!global->is_inline_only)
        return true;
    if (global->body->type->is_variadic)
        return false;
    return global->attributes.flags & ATTRIBUTE_ALWAYS_INLINE ||
           (l->dialect->optimization.inlines && !l->sanitizer && !wants_coverage(&l->options) &&
            !l->options.instruments);
}

// Gives a symbol to every global that may be needed, and lowers the inline functions among them.
static void gather_symbols(Handover *h) {
    Lowering *l = h->lowering;
    for (uint32_t i = 0; i < h->source->globals.count; i++) {
        Global *global = h->source->globals.items[i];
        if (lower_has_definition(global) && !global->is_on_demand)
            lower_symbol(l, global);
    }
    for (uint32_t i = 0; i < l->symbols.count; i++) {
        const Symbol *symbol = l->symbols.items[i];
        Global *global = symbol->global;
        Global *namesake = lower_namesake(l, h->source, global);
        if (namesake)
            lower_symbol(l, namesake);
        for (uint32_t j = 0; global->data && j < global->data->addresses.count; j++) {
            const DataAddress *address = &global->data->addresses.items[j];
            if (address->target)
                lower_symbol(l, address->target);
            if (address->minus)
                lower_symbol(l, address->minus);
        }
        if (global->body && !symbol->kept && is_worth_lowering(l, global))
            lower_function(l, global->body);
    }
}

// The linker gathers such code, which keeps it out of the pages and cache lines of the rest.
static const char *usual_section(const Handover *h, const Symbol *symbol) {
    const Global *global = symbol->global;
    const Lowering *l = h->lowering;
    if (l->dialect->optimization.level < OPTIMIZE_SIZE || l->options.keeps_code_together ||
        l->dialect->keeps_static_locals)
        return NULL;
    if (h->unit.symbols[symbol->id].is_cold)
        return ".text.unlikely";
    if (global->attributes.flags & ATTRIBUTE_CONSTRUCTOR ||
        (global->is_external && !l->dialect->is_freestanding &&
         str_equal(name_str(global->name), STR("main"))))
        return ".text.startup";
    return global->attributes.flags & ATTRIBUTE_DESTRUCTOR ? ".text.exit" : NULL;
}

static void emit_function(void *context, IrSymbol id, Mir *mir) {
    const Handover *h = context;
    Lowering *l = h->lowering;
    Symbol *symbol = lower_find_symbol(l, id);
    const KeptFunction *kept = symbol->kept;
    if (l->options.ir_text) {
        lower_print(l, kept->code);
        return;
    }
    symbol->is_local_copy = symbol->global->is_inline_only;
    const Unit *source = h->source;
    lower_file_assembly(l, source->assembly.items,
                        symbol->global->body ? source->assembly.count
                                             : kept->heading.earlier_assembly_count);
    lower_place_function(l, &kept->heading, usual_section(h, symbol));
    if (l->dialect->optimization.level >= OPTIMIZE_SPEED && l->options.function_alignment == 0 &&
        !h->unit.symbols[id].is_cold)
        stream_align(l->stream, l->dialect->machine->function_alignment);
    if (l->debug)
        debug_generate_kept(l, kept->notes, kept->code, mir);
    else
        lower_emit_code(l, kept->code, mir);
    arena_reset(&l->scratch);
}

static void take_findings(const Handover *h) {
    Lowering *l = h->lowering;
    for (uint32_t i = 0; i < l->symbols.count; i++) {
        Symbol *symbol = l->symbols.items[i];
        const OptSymbol *found = &h->unit.symbols[symbol->id];
        symbol->first_call = found->first_call;
        symbol->is_emitted =
            symbol->global->kind == GLOBAL_FUNCTION && (found->code || symbol->global->body);
        if (found->is_used)
            lower_need(l, symbol->global);
    }
}

void lower_hand_over(Lowering *l, const Unit *unit) {
    Handover h = {l,
                  unit,
                  {.arena = l->arena,
                   .dialect = l->dialect,
                   .options = &l->options.opt,
                   .text = l->options.ir_text,
                   .emit = emit_function,
                   .context = &h}};
    gather_symbols(&h);
    lower_state_facts(&h);
    h.unit.order.items = l->kept.items;
    h.unit.order.count = l->kept.count;
    opt_unit(&h.unit);
    take_findings(&h);
}
