// Keeping a function after its builder has gone on to the next.
#include "ir/keep.h"

static const Str *keep_texts(Arena *arena, const Str *texts, uint32_t count) {
    Str *copies = NEW_ARRAY(arena, Str, count);
    for (uint32_t i = 0; i < count; i++)
        copies[i] = arena_str(arena, texts[i]);
    return copies;
}

IrAsm ir_keep_asm(Arena *arena, IrAsm statement) {
    IrAsmOperand *operands = NEW_ARRAY(arena, IrAsmOperand, statement.operand_count);
    for (uint32_t i = 0; i < statement.operand_count; i++) {
        operands[i] = statement.operands[i];
        operands[i].name = arena_str(arena, operands[i].name);
        operands[i].constraint = arena_str(arena, operands[i].constraint);
        operands[i].register_name = arena_str(arena, operands[i].register_name);
    }
    statement.text = arena_str(arena, statement.text);
    statement.operands = operands;
    statement.clobbers = keep_texts(arena, statement.clobbers, statement.clobber_count);
    statement.labels = arena_copy(arena, statement.labels, statement.label_count * sizeof(IrLabel));
    statement.label_names = keep_texts(arena, statement.label_names, statement.label_count);
    return statement;
}

IrFunction *ir_keep(const IrFunction *function, Arena *arena) {
    IrFunction *copy = arena_copy(arena, function, sizeof *function);
    copy->arena = arena;
    KEEP(arena, &copy->instructions);
    KEEP(arena, &copy->slots);
    KEEP(arena, &copy->scopes);
    KEEP(arena, &copy->labels);
    KEEP(arena, &copy->open_loops);
    KEEP(arena, &copy->wides);
    KEEP(arena, &copy->parameters);
    KEEP(arena, &copy->arguments);
    KEEP(arena, &copy->calls);
    KEEP(arena, &copy->cases);
    KEEP(arena, &copy->switches);
    KEEP(arena, &copy->asms);
    KEEP(arena, &copy->intrinsics);
    KEEP(arena, &copy->accesses);
    for (uint32_t i = 0; i < copy->asms.count; i++)
        copy->asms.items[i] = ir_keep_asm(arena, copy->asms.items[i]);
    return copy;
}
