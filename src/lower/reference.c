// How code refers to globals, and which globals the code that was emitted needs.
#include "lower/lowering.h"

#include <stdlib.h>

Symbol *lower_new_symbol(Lowering *l, Global *global) {
    Symbol *symbol = NEW(l->arena, Symbol);
    symbol->global = global;
    symbol->id = object_label(l->stream->object);
    PUSH(l->arena, &l->symbols, symbol);
    global->symbol = symbol;
    return symbol;
}

static int compare_with_symbol(const void *id, const void *symbol) {
    ObjSymbol a = *(const ObjSymbol *)id;
    ObjSymbol b = (*(Symbol *const *)symbol)->id;
    return THREE_WAY(a, b);
}

Symbol *lower_find_symbol(const Lowering *l, ObjSymbol id) {
    Symbol **found =
        bsearch(&id, l->symbols.items, l->symbols.count, sizeof *found, compare_with_symbol);
    return found ? *found : NULL;
}

Symbol *lower_need(Lowering *l, Global *global) {
    Symbol *symbol = lower_symbol(l, global);
    if (!symbol->is_needed)
        PUSH(l->arena, &l->needed, symbol);
    symbol->is_needed = true;
    return symbol;
}

// The quickest model that is right, or a quicker one that was asked for.
static IrTlsModel tls_model(const Lowering *l, const Node *node, bool is_local) {
    TlsChoice asked = node->operation != TLS_UNSPECIFIED ? node->operation : l->options.tls_model;
    IrTlsModel model = is_local ? IR_TLS_LOCAL_EXEC : IR_TLS_INITIAL_EXEC;
    if (l->dialect->pic == PIC_LIBRARY)
        model = is_local ? IR_TLS_LOCAL_DYNAMIC : IR_TLS_GLOBAL_DYNAMIC;
    return asked == TLS_UNSPECIFIED ? model : MAX(model, (IrTlsModel)(asked - TLS_GLOBAL_DYNAMIC));
}

// The size may not be known until the end of the file, so only a scalar is sure to be near.
static bool may_be_far(const Node *node) {
    return node->global->kind == GLOBAL_OBJECT && !type_is_scalar(node->type);
}

static COLD IrValue far_address(Lowering *l, Symbol *symbol) {
    if (!symbol->far_pointer)
        symbol->far_pointer = object_label(l->stream->object);
    return ir_load(&l->ir, IR_POINTER, ir_symbol_address(&l->ir, symbol->far_pointer, true), 0,
                   false);
}

IrValue lower_global(Lowering *l, const Node *node, Position call) {
    Global *global = node->global;
    Symbol *symbol = lower_symbol(l, global);
    bool is_local = node->flags & NODE_BINDS_LOCALLY || !global->name;
    IrValue value = UNLIKELY(global->is_thread_local)
                        ? ir_thread_address(&l->ir, symbol->id, tls_model(l, node, is_local))
                    : UNLIKELY(l->dialect->has_far_data) && may_be_far(node)
                        ? far_address(l, symbol)
                        : ir_symbol_address(&l->ir, symbol->id, is_local);
    if (!symbol->is_needed || (call != NO_POSITION && symbol->first_call == NO_POSITION))
        PUSH(l->arena, &l->references, (Reference){symbol, value, call});
    return value;
}

void lower_settle_references(Lowering *l) {
    FlowCursor cursor = {0};
    for (uint32_t i = 0; i < l->references.count; i++) {
        Reference reference = l->references.items[i];
        if (!flow_reaches(&l->generator->flow, &l->ir, &cursor, reference.value))
            continue;
        lower_need(l, reference.symbol->global);
        if (reference.symbol->first_call == NO_POSITION)
            reference.symbol->first_call = reference.call;
    }
    l->references.count = 0;
}
