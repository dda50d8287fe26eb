// A function in SSA form as text. Its blocks, values, slots and scopes are numbered in order, so
// the text does not depend on how the function came to be.
#include "ir/printer.h"
#include "ir/words.h"

#include <inttypes.h>
#include <stdlib.h>

static Str name_in_facts(void *symbols, IrSymbol symbol) {
    return ir_symbol_facts(symbols, symbol)->name;
}

// ---- Numbering

// A function that a pass is still at work on has no order but that of its blocks' making.
static BlockId block_at(const Ssa *ssa, uint32_t index) {
    if (ssa->is_analysed)
        return index < ssa->order.count ? ssa->order.items[index] : NO_BLOCK;
    return index + ENTRY_BLOCK < ssa->blocks.count ? index + ENTRY_BLOCK : NO_BLOCK;
}

static void note_slot(const Printer *p, IrValue value) {
    const IrInstruction *instruction = ssa_at(p->ssa, ssa_resolve(p->ssa, value));
    if (ir_operations[instruction->operation].fields[0] == IR_FIELD_SLOT)
        p->slots[instruction->a] = true;
}

static void number_parameters(const Printer *p, uint32_t *count) {
    FOR_EACH_VALUE (value, p->ssa, ENTRY_BLOCK) {
        const IrInstruction *instruction = ssa_at(p->ssa, value);
        if (instruction->operation == IR_PARAMETER &&
            instruction->a < p->function->parameters.count)
            p->parameters[instruction->a] = value;
    }
    for (uint32_t i = 0; i < p->function->parameters.count; i++) {
        if (p->function->parameters.items[i].shape)
            p->slots[p->function->parameters.items[i].value] = true;
        else if (p->parameters[i] != IR_NO_VALUE)
            p->values[p->parameters[i]] = ++*count;
    }
}

// Gives numbers from 1 to the entries that are not 0.
static void number_marked(uint32_t *numbers, uint32_t count) {
    for (uint32_t i = 0, last = 0; i < count; i++)
        if (numbers[i])
            numbers[i] = ++last;
}

static void number_slots(const Printer *p) {
    const IrFunction *function = p->function;
    for (IrSlot slot = 0; slot < function->slots.count; slot++)
        for (uint32_t scope = function->slots.items[slot].scope;
             p->slots[slot] && scope != 0 && !p->scopes[scope];
             scope = function->scopes.items[scope].parent)
            p->scopes[scope] = true;
    number_marked(p->slots, function->slots.count);
    number_marked(p->scopes, function->scopes.count);
}

static Printer start_printer(const Ssa *ssa, Buffer *text) {
    const IrFunction *function = &ssa->function;
    Printer p = {function,
                 text,
                 name_in_facts,
                 (void *)ssa->symbols,
                 ssa,
                 NEW_ARRAY(text->arena, uint32_t, ssa_value_count(ssa)),
                 NEW_ARRAY(text->arena, uint32_t, ssa->blocks.count),
                 NEW_ARRAY(text->arena, uint32_t, function->slots.count),
                 NEW_ARRAY(text->arena, uint32_t, function->scopes.count),
                 NEW_ARRAY(text->arena, IrValue, function->parameters.count),
                 NULL};
    uint32_t count = 0;
    number_parameters(&p, &count);
    for (BlockId i = 0, block; (block = block_at(ssa, i)); i++) {
        p.blocks[block] = i + 1;
        FOR_EACH_VALUE (value, ssa, block) {
            if (ssa_type(ssa, value) != IR_VOID && p.values[value] == 0)
                p.values[value] = ++count;
            note_slot(&p, value);
            FOR_EACH_OPERAND (operand, ssa, value)
                if (*operand < ssa_value_count(ssa))
                    note_slot(&p, *operand);
        }
    }
    number_slots(&p);
    return p;
}

// ---- Blocks

static int compare_edges(const void *a, const void *b) {
    const Edge *x = a;
    const Edge *y = b;
    return x->block != y->block ? (int)(x->block - y->block) : (int)(x->index - y->index);
}

static void print_inputs(const Printer *p, IrValue phi) {
    const EdgeList *predecessors = &ssa_block(p->ssa, ssa_block_of(p->ssa, phi))->predecessors;
    Edge *sorted = NEW_ARRAY(p->text->arena, Edge, predecessors->count);
    for (uint32_t i = 0; i < predecessors->count; i++)
        sorted[i] = (Edge){p->blocks[predecessors->items[i].block], i};
    qsort(sorted, predecessors->count, sizeof *sorted, compare_edges);
    for (uint32_t i = 0; i < predecessors->count; i++) {
        buffer_format(p->text, "%sB%u: ", i ? ", " : " ", sorted[i].block);
        print_value(p, ssa_inputs(p->ssa, phi)[sorted[i].index], ssa_type(p->ssa, phi));
    }
}

static void print_in_block(const Printer *p, IrValue value) {
    const IrInstruction *instruction = ssa_at(p->ssa, value);
    IrOperation operation = instruction->operation;
    const EdgeList *successors = &ssa_block(p->ssa, ssa_block_of(p->ssa, value))->successors;
    print_instruction(p, value);
    if (operation == IR_PHI)
        print_inputs(p, value);
    if ((ir_operations[operation].traits & IR_ENDS_FLOW) && operation != IR_SWITCH)
        for (uint32_t i = 0; i < successors->count; i++)
            buffer_format(p->text, operation == IR_GOTO ? " B%u" : ", B%u",
                          p->blocks[successors->items[i].block]);
    if (operation == IR_IF && instruction->b != CHANCE_UNKNOWN)
        buffer_format(p->text, " chance %u", instruction->b);
    if (ssa_links(p->ssa, value)->access != 0)
        buffer_format(p->text, " access %u", ssa_links(p->ssa, value)->access);
}

static void print_block(const Printer *p, BlockId id) {
    const BasicBlock *block = ssa_block(p->ssa, id);
    buffer_format(p->text, block->symbol ? "B%u: " : "B%u:", p->blocks[id]);
    if (block->symbol)
        print_symbol(p, block->symbol);
    buffer_byte(p->text, '\n');
    FOR_EACH_VALUE (value, p->ssa, id) {
        const IrInstruction *instruction = ssa_at(p->ssa, value);
        if (instruction->operation == IR_PARAMETER &&
            instruction->a < p->function->parameters.count &&
            p->parameters[instruction->a] == value)
            continue;
        print_in_block(p, value);
        buffer_byte(p->text, '\n');
    }
}

static void print_function(const Ssa *ssa, Buffer *text, IrMarks *marks) {
    const IrFunction *function = &ssa->function;
    Printer p = start_printer(ssa, text);
    p.marks = marks;
    print_heading(&p);
    for (uint32_t scope = 1; scope < function->scopes.count; scope++)
        if (p.scopes[scope])
            buffer_format(text, "    scope %u in scope %u\n", p.scopes[scope],
                          p.scopes[function->scopes.items[scope].parent]);
    for (IrSlot slot = 0; slot < function->slots.count; slot++)
        if (p.slots[slot])
            print_slot(&p, slot);
    for (BlockId i = 0, block; (block = block_at(ssa, i)); i++)
        if (ssa_block(ssa, block)->first != IR_NO_VALUE)
            print_block(&p, block);
    buffer_text(text, "}\n");
}

void ssa_print(const Ssa *ssa, Buffer *text) {
    print_function(ssa, text, NULL);
}

void ssa_show(const Ssa *ssa, IrWatcher *watcher, const char *pass) {
    const IrFunction *function = &ssa->function;
    IrListing listing = {function->symbol, ir_symbol_facts(ssa->symbols, function->symbol)->name,
                         function->position, .text = {.arena = &watcher->scratch}};
    print_function(ssa, &listing.text, &listing.marks);
    watcher->see(watcher, pass, &listing);
    arena_reset(&watcher->scratch);
}

void ssa_print_place(const Ssa *ssa, BlockId block, IrValue value, Buffer *text) {
    Printer p = start_printer(ssa, text);
    print_symbol(&p, ssa->function.symbol);
    if (block != NO_BLOCK)
        buffer_format(text, ", B%u", p.blocks[block]);
    if (value != IR_NO_VALUE) {
        buffer_text(text, ":\n");
        print_in_block(&p, value);
    }
}

// ---- Symbols

static void print_contents(const Printer *p, const IrSymbolFacts *facts) {
    buffer_text(p->text, " = ");
    print_quoted(p->text, facts->bytes);
    for (uint32_t i = 0; i < facts->pointer_count; i++) {
        const IrPointer *pointer = &facts->pointers[i];
        buffer_format(p->text, ", %" PRIu64 ": ", pointer->offset);
        print_symbol(p, pointer->symbol);
        if (pointer->addend != 0)
            buffer_format(p->text, " plus %" PRId64, pointer->addend);
    }
}

static void print_declaration(const Printer *p, IrSymbol symbol, const IrSymbolFacts *facts) {
    size_t start = p->text->length;
    buffer_text(p->text, "declare ");
    print_symbol(p, symbol);
    size_t bare = p->text->length;
    for (const IrWord *row = ir_symbol_words; row->word; row++)
        if (((const bool *)facts)[row->value])
            buffer_format(p->text, " %s", row->word);
    if (facts->size != 0)
        buffer_format(p->text, " size %" PRIu64, facts->size);
    if (facts->alignment != 0)
        buffer_format(p->text, " align %u", facts->alignment);
    if (facts->library)
        buffer_text(p->text, " library");
    for (size_t i = 0; i < COUNT_OF(facts->size_arguments) && facts->size_arguments[i]; i++)
        buffer_format(p->text, i ? " times %u" : " allocates %u", facts->size_arguments[i]);
    if (facts->has_contents)
        print_contents(p, facts);
    if (p->text->length == bare)
        p->text->length = start;
    else
        buffer_byte(p->text, '\n');
}

void ssa_print_symbols(const IrSymbols *symbols, Buffer *text) {
    const Printer p = {.text = text, .symbol_name = name_in_facts, .context = (void *)symbols};
    for (IrSymbol symbol = 1; symbol < symbols->count; symbol++)
        print_declaration(&p, symbol, &symbols->items[symbol]);
}
