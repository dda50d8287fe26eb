// The rule for printf and its kin: one whose result is not used, and that has nothing to format,
// only writes a string or a character.
#include "opt/library.h"

static IrValue put(const LibraryCall *c, IrSymbol callee, IrValue what) {
    return callee ? library_call_instead(c, callee, IR_I32, what, argument_for(c, 't'))
                  : IR_NO_VALUE;
}

static bool has_stream(const LibraryCall *c) {
    return argument_for(c, 't') != IR_NO_VALUE;
}

static IrValue write_character(const LibraryCall *c, IrValue character) {
    return put(c, has_stream(c) ? c->o->library.fputc : c->o->library.putchar, character);
}

static IrValue write_string(const LibraryCall *c, IrValue string) {
    Ssa *ssa = c->ssa;
    Str text;
    bool is_known = library_known_string(ssa, string, &text);
    if (is_known && text.length == 0)
        return ssa_integer(ssa, IR_I32, 0);
    if (is_known && text.length == 1)
        return write_character(c, ssa_integer(ssa, IR_I32, (unsigned char)text.text[0]));
    if (has_stream(c))
        return put(c, c->o->library.fputs, string);
    if (!is_known || text.text[text.length - 1] != '\n')
        return IR_NO_VALUE;
    Str line = {arena_string(c->o->scratch, (Str){text.text, text.length - 1}), text.length};
    uint32_t table = ir_add_table(&ssa->function, line);
    return put(c, c->o->library.puts, ssa_insert(ssa, c->call, IR_TABLE, IR_POINTER, table, 0, 0));
}

IrValue fold_print(const LibraryCall *c) {
    Str format;
    if (ssa_at(c->ssa, c->call)->uses != 0 || !c->o->dialect->optimization.makes_library_calls ||
        !library_known_string(c->ssa, argument_for(c, 'm'), &format))
        return IR_NO_VALUE;
    if (!memchr(format.text, '%', format.length))
        return write_string(c, argument_for(c, 'm'));
    IrValue argument = argument_for(c, '.');
    const IrCall *call = ssa_call(c->ssa, c->call);
    if (c->ssa->function.arguments.items[call->first_argument + call->argument_count - 1].shape ||
        call->argument_count != strlen(c->function->signature) - 1)
        return IR_NO_VALUE;
    IrType type = ssa_type(c->ssa, argument);
    if (type == IR_I32 && str_equal(format, STR("%c")))
        return write_character(c, argument);
    if (type == IR_POINTER && str_equal(format, STR("%s")))
        return write_string(c, argument);
    if (type == IR_POINTER && str_equal(format, STR("%s\n")) && !has_stream(c))
        return put(c, c->o->library.puts, argument);
    return IR_NO_VALUE;
}
