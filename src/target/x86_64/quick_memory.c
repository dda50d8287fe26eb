// Variables, loads and stores, blocks of memory, the stack and thread-local data.
#include "target/x86_64/quick.h"

// A block goes word by word up to the first size, so that loads can be fed by recent stores; by
// vectors in a row up to the second; and by a loop beyond.
enum { LARGEST_BLOCK_BY_WORDS = 32, LARGEST_UNROLLED_BLOCK = 192, BYTES_PER_ROUND = 64 };

// Moves `size` bytes in pieces through `carrier`, or if `from` is absent, fills them with it. The
// last piece may overlap the one before.
static void move_pieces(Quick *quick, X86Operand to, X86Operand from, uint64_t size, IrType piece,
                        X86Operand carrier) {
    for (uint64_t done = 0; done < size; done += size_of(piece)) {
        int64_t offset = (int64_t)MIN(done, size - size_of(piece));
        if (from.kind != X86_ABSENT)
            x86_move(quick, piece, carrier.base, x86_displaced(from, offset));
        x86_store(quick, piece, x86_displaced(to, offset), carrier);
    }
}

static X86Operand with_index(Quick *quick, X86Operand memory, X86Register index) {
    if (memory.kind == X86_ABSENT)
        return memory;
    if (memory.base == X86_RIP) {
        X86Register base = quick_allocate(quick, IR_POINTER, NO_HINT);
        emit_to(quick, X86_LEA, 8, base, memory);
        memory = x86_memory(base, 0);
    }
    memory.index = index;
    return memory;
}

// Runs from the end down, and then does the first round's worth, which covers what is left.
static void move_in_loop(Quick *quick, X86Operand to, X86Operand from, uint64_t size, IrType piece,
                         X86Operand carrier) {
    X86Register offset = quick_allocate(quick, IR_I64, NO_HINT);
    X86Operand round_to = with_index(quick, to, offset);
    X86Operand round_from = with_index(quick, from, offset);
    x86_move(quick, IR_I64, offset, x86_immediate((int64_t)size - BYTES_PER_ROUND));
    ObjSymbol again = quick_new_label(quick);
    stream_define(quick->stream, again);
    move_pieces(quick, round_to, round_from, BYTES_PER_ROUND, piece, carrier);
    emit_number(quick, X86_SUB_RM_I, 8, offset, BYTES_PER_ROUND);
    x86_jump(quick->stream, X86_CC_A, again);
    move_pieces(quick, to, from, BYTES_PER_ROUND, piece, carrier);
}

// Fills with zeros if `from` is absent.
void x86_copy_block(Quick *quick, X86Operand to, X86Operand from, uint64_t size) {
    RegisterSet held = quick->held;
    bool is_fill = from.kind == X86_ABSENT;
    IrType piece = IR_I8X16;
    X86Operand carrier = x86_register(SPARE_VECTOR);
    if (size <= (is_fill ? 16 : LARGEST_BLOCK_BY_WORDS) || !x86_has_vectors(quick)) {
        piece = largest_integer_in(size);
        carrier = is_fill ? x86_immediate(0) : x86_register(quick_allocate(quick, IR_I64, NO_HINT));
    } else if (is_fill) {
        emit_vectors(quick, X86_XORPS, 0, SPARE_VECTOR, SPARE_VECTOR);
    }
    if (size <= LARGEST_UNROLLED_BLOCK)
        move_pieces(quick, to, from, size, piece, carrier);
    else
        move_in_loop(quick, to, from, size, piece, carrier);
    quick->held = held;
}

void x86_quick_copy(Quick *quick, IrValue value) {
    const IrInstruction *copy = &quick->code[value];
    X86Plan to, from;
    x86_plan_block(quick, &to, copy->a, 0);
    x86_plan_block(quick, &from, copy->b, 0);
    X86Operand target = x86_take(quick, &to);
    x86_copy_block(quick, target, x86_take(quick, &from), ir_block_size(quick->function, copy));
}

void x86_quick_zero(Quick *quick, IrValue value) {
    const IrInstruction *zero = &quick->code[value];
    X86Plan to;
    x86_plan_block(quick, &to, zero->a, 0);
    x86_copy_block(quick, x86_take(quick, &to), (X86Operand){0},
                   ir_block_size(quick->function, zero));
}

void x86_define_from(Quick *quick, IrValue value, X86Operand memory, X86Register hint) {
    IrType type = quick_type(quick, value);
    if (UNLIKELY(is_wide(type))) {
        x86_copy_block(quick, x86_define_in_frame(quick, value), memory, size_of(type));
        quick->held = 0;
        return;
    }
    quick->held = 0;
    X86Register reg = quick_allocate(quick, type, hint);
    if (UNLIKELY(type == IR_F16 && memory.kind == X86_MEMORY)) {
        X86Register bits = quick_allocate(quick, IR_I16, NO_HINT);
        x86_move(quick, IR_I16, bits, memory);
        emit_vectors(quick, X86_MOVD_X_RM, 0, reg, bits);
    } else {
        x86_move(quick, type, reg, memory);
    }
    quick_define(quick, value, reg);
}

void x86_quick_get(Quick *quick, IrValue value, X86Register hint) {
    x86_define_from(quick, value, x86_locate(quick, value), hint);
}

static void plan_access(Quick *quick, X86Plan *plan, const IrInstruction *access, IrType type) {
    if (UNLIKELY(is_wide(type)))
        x86_plan_block(quick, plan, access->a, (int32_t)access->c);
    else
        x86_plan_address(quick, plan, access->a, (int32_t)access->c);
}

void x86_quick_read(Quick *quick, IrValue value, X86Register hint) {
    X86Plan plan;
    plan_access(quick, &plan, &quick->code[value], quick_type(quick, value));
    x86_define_from(quick, value, x86_take(quick, &plan), hint);
}

// Whether `value` is what the IR_SET or IR_STORE `writer` overwrites, perhaps extended.
static bool is_overwritten(const Quick *quick, const IrInstruction *writer, IrValue value) {
    const IrInstruction *reader = &quick->code[value];
    if (is_extension(reader))
        reader = &quick->code[reader->a];
    return reader->operation == (writer->operation == IR_SET ? IR_GET : IR_LOAD) &&
           reader->a == writer->a && reader->c == writer->c &&
           reader->type == quick_type(quick, writer->b);
}

// Selects `x op= y` as one instruction on memory, if that is what `writer` does.
static bool update_in_place(Quick *quick, const IrInstruction *writer, const X86Plan *target) {
    IrType type = quick_type(quick, writer->b);
    const IrInstruction *update = &quick->code[writer->b];
    if (update->operation == IR_TRUNCATE)
        update = &quick->code[update->a];
    if (update->operation < IR_ADD || update->operation > IR_XOR || update->type > IR_I64 ||
        writer->operation == IR_VOLATILE_STORE || !is_overwritten(quick, writer, update->a))
        return false;
    X86Plan plan;
    x86_plan(quick, &plan, update->b, NO_HINT);
    X86Operand operand = plan.operand;
    if (operand.kind != X86_IMMEDIATE)
        operand = x86_register(x86_take_register(quick, &plan, update->type));
    else if (type < IR_I32)
        operand.value = type == IR_I8 ? (int8_t)operand.value : (int16_t)operand.value;
    emit_arithmetic(quick, x86_arithmetic_opcode(update->operation), size_of(type),
                    x86_take(quick, target), operand);
    if (writer->operation == IR_STORE)
        quick_release(quick, writer->a);
    return true;
}

// Stores the value of an IR_SET or a store.
static void write_memory(Quick *quick, const IrInstruction *writer, const X86Plan *target) {
    if (update_in_place(quick, writer, target))
        return;
    IrType type = quick_type(quick, writer->b);
    X86Plan plan;
    x86_plan(quick, &plan, writer->b, NO_HINT);
    X86Operand source = plan.operand;
    if (UNLIKELY(is_wide(type))) {
        source = x86_take(quick, &plan);
        x86_copy_block(quick, x86_take(quick, target), source, size_of(type));
        return;
    }
    if (source.kind != X86_IMMEDIATE)
        source = x86_register(x86_take_register(quick, &plan, type));
    if (UNLIKELY(type == IR_F16)) {
        X86Register bits = quick_allocate(quick, IR_I16, NO_HINT);
        emit_vectors(quick, X86_MOVD_RM_X, 0, bits, source.base);
        source = x86_register(bits);
    }
    x86_store(quick, type, x86_take(quick, target), source);
}

void x86_quick_write(Quick *quick, IrValue value) {
    const IrInstruction *store = &quick->code[value];
    X86Plan target;
    plan_access(quick, &target, store, quick_type(quick, store->b));
    write_memory(quick, store, &target);
}

void x86_quick_set(Quick *quick, IrValue value) {
    const IrInstruction *set = &quick->code[value];
    const SlotHome *home = &quick->frame.homes.items[set->a];
    if (home->reg == NOT_IN_REGISTER) {
        write_memory(quick, set, &(X86Plan){.operand = x86_in_frame(home->offset)});
        return;
    }
    quick_assign(quick, home->reg, set->b);
    quick_release(quick, set->b);
}

void x86_quick_thread_address(Quick *quick, IrValue value, X86Register hint) {
    ObjSymbol symbol = quick->code[value].a;
    IrTlsModel model = quick->code[value].b;
    if (model < IR_TLS_INITIAL_EXEC) {
        quick_spill_all(quick);
        x86_call_tls_get_addr(quick->stream, symbol);
        quick_define(quick, value, X86_RAX);
        return;
    }
    X86Register reg = quick_allocate(quick, IR_POINTER, hint);
    x86_emit(quick->stream,
             &(X86Instruction){.opcode = X86_MOV_R_RM,
                               .size = 8,
                               .segment = X86_SEGMENT_FS,
                               .operands = {x86_register(reg), x86_memory(X86_NO_REGISTER, 0)}});
    if (model == IR_TLS_INITIAL_EXEC) {
        emit_to(quick, X86_ADD_R_RM, 8, reg, x86_symbol(symbol, X86_AT_GOTTPOFF, 0));
    } else {
        X86Operand address = x86_symbol(symbol, X86_AT_TPOFF, 0);
        address.base = reg;
        emit_to(quick, X86_LEA, 8, reg, address);
    }
    quick_define(quick, value, reg);
}

// Such a value lasts as long as a block of the source does, whatever jumps are made in it.
void x86_quick_stack_save(Quick *quick, IrValue value, X86Register hint) {
    quick->code[value].notes |= IR_ENTERS_LOOP;
    x86_define_from(quick, value, x86_register(X86_RSP), hint);
}

void x86_quick_stack_restore(Quick *quick, IrValue value) {
    x86_move(quick, IR_POINTER, X86_RSP, x86_operand(quick, quick->code[value].a, NO_HINT));
}

void x86_grow_stack(Quick *quick, X86Operand size, uint32_t alignment) {
    RegisterSet held = quick->held;
    X86Register top = X86_RSP;
    if (quick->dialect->hardening.probes_stack) {
        top = quick_allocate(quick, IR_POINTER, NO_HINT);
        x86_move(quick, IR_POINTER, top, x86_register(X86_RSP));
    }
    emit_arithmetic(quick, X86_SUB_RM_R, 8, x86_register(top), size);
    if (size.kind != X86_IMMEDIATE || size.value % FRAME_ALIGNMENT != 0 ||
        alignment > FRAME_ALIGNMENT)
        emit_number(quick, X86_AND_RM_I, 8, top, -(int64_t)MAX(alignment, FRAME_ALIGNMENT));
    if (top != X86_RSP)
        x86_probe_down_to(quick->stream, top);
    quick->held = held;
}

void x86_quick_alloca(Quick *quick, IrValue value, X86Register hint) {
    const IrInstruction *request = &quick->code[value];
    x86_grow_stack(quick, x86_operand(quick, request->a, NO_HINT), request->b);
    x86_quick_stack_save(quick, value, hint);
}

void x86_quick_frame_address(Quick *quick, IrValue value, X86Register hint) {
    X86Register reg = quick_allocate(quick, IR_POINTER, hint);
    x86_move(quick, IR_POINTER, reg, x86_register(X86_RBP));
    uint32_t depth = quick->code[value].a;
    for (depth += quick->function->realigns_stack; depth != 0; depth--) // past the stub's frame
        x86_move(quick, IR_POINTER, reg, x86_memory(reg, 0));
    if (quick->code[value].operation == IR_RETURN_ADDRESS)
        x86_move(quick, IR_POINTER, reg, x86_memory(reg, 8));
    quick_define(quick, value, reg);
}
