// Red zones on the stack. The locals whose addresses are taken share one block, which the library
// may move off the stack to catch uses after the return; each is reached through a pointer. The
// block's size is known only at the end of the function, so the code that sets it up stands there,
// and the entry jumps to it and back.
#include "lower/sanitize/sanitize.h"

#include <inttypes.h>

enum {
    // What a byte of shadow says of a granule that may not be used.
    POISON_LEFT = 0xf1,
    POISON_BETWEEN = 0xf2,
    POISON_RIGHT = 0xf3,
    POISON_OUT_OF_SCOPE = 0xf8,

    // The first word of a block, by which the library finds it.
    FRAME_IN_USE = 0x41b58ab3,
    FRAME_RETIRED = 0x45e0360e,
    // The library's blocks come in sizes that double from the one to the other.
    SMALLEST_MOVED_FRAME = 64,
    LARGEST_MOVED_FRAME = 64 << 10,

    LONGEST_INLINE_RUN = 64, // in bytes of shadow
    LARGEST_FRAME = 1 << 30,
    BODY_SCOPE = 1, // the IR scope of a function's outermost block
};

// ---- Writing shadow

// Gathers bytes of the block's shadow, in order, into stores of four.
typedef struct {
    Lowering *l;
    uint64_t granule; // that the first of the pending bytes is for
    uint32_t pending;
    unsigned count;
    bool skips_zeros; // they are there already
} ShadowWriter;

static void flush(ShadowWriter *writer) {
    IrFunction *ir = &writer->l->ir;
    while (writer->count != 0) {
        unsigned size = writer->count == 3 ? 2 : writer->count;
        if (writer->pending != 0 || !writer->skips_zeros)
            ir_store(ir, ir_get(ir, writer->l->guarded->shadow), (int32_t)writer->granule,
                     ir_integer(ir, ir_sized_integer(size), writer->pending), false);
        writer->pending = (uint32_t)((uint64_t)writer->pending >> 8 * size);
        writer->granule += size;
        writer->count -= size;
    }
}

static void put_run(ShadowWriter *writer, unsigned byte, uint64_t count) {
    Lowering *l = writer->l;
    if (count <= LONGEST_INLINE_RUN) {
        for (; count != 0; count--) {
            writer->pending |= byte << 8 * writer->count++;
            if (writer->count == sizeof writer->pending)
                flush(writer);
        }
        return;
    }
    flush(writer);
    if (byte != 0 || !writer->skips_zeros) {
        IrValue shadow = ir_get(&l->ir, l->guarded->shadow);
        IrValue arguments[] = {lower_with(l, IR_ADD, shadow, (int64_t)writer->granule),
                               ir_integer(&l->ir, IR_I64, (int64_t)count)};
        sanitize_call_library(l, arena_format(&l->scratch, "__asan_set_shadow_%02x", byte), IR_VOID,
                              arguments, COUNT_OF(arguments));
    }
    writer->granule += count;
}

static void put_up_to(ShadowWriter *writer, unsigned byte, uint64_t offset) {
    put_run(writer, byte, offset / GRANULE - (writer->granule + writer->count));
}

static void put_usable(ShadowWriter *writer, uint64_t size) {
    put_run(writer, 0, size / GRANULE);
    put_run(writer, size % GRANULE, size % GRANULE != 0);
}

// ---- Scopes

static void mark(Lowering *l, const GuardedLocal *local, bool is_usable) {
    ShadowWriter writer = {l, .granule = local->offset / GRANULE};
    uint64_t size = local->decl->type->size;
    if (is_usable)
        put_usable(&writer, size);
    else
        put_run(&writer, POISON_OUT_OF_SCOPE, align_up(size, GRANULE) / GRANULE);
    flush(&writer);
}

// Marks the locals in scope that were declared after `label` was made, or with none, all of them.
static void mark_since(Lowering *l, IrLabel label, bool is_usable) {
    const GuardedFrame *frame = l->guarded;
    for (uint32_t i = frame->in_scope.count; i > 0; i--) {
        const GuardedLocal *local = &frame->locals.items[frame->in_scope.items[i - 1]];
        if (local->first_inner_label <= label)
            break;
        mark(l, local, is_usable);
    }
}

void sanitize_end_block(Lowering *l) {
    GuardedFrame *frame = l->guarded;
    for (; frame->in_scope.count != 0; frame->in_scope.count--) {
        const GuardedLocal *local = &frame->locals.items[LAST(&frame->in_scope)];
        if (local->scope < l->block_scope)
            break;
        mark(l, local, false);
    }
}

// The labels of `break`, `continue` and `return` are older than the locals that they leave. A goto
// forwards takes all for left, and its label brings back those that are not. One backwards may land
// before a declaration whose object lives on, and so takes none.
void sanitize_jump(Lowering *l, Exit exit) {
    bool ends_function = !l->activation->caller && exit.label == l->activation->exit;
    if (!ends_function && l->ir.labels.items[exit.label].place == IR_NO_VALUE)
        mark_since(l, exit.is_goto ? IR_NO_LABEL : exit.label, false);
}

void sanitize_label(Lowering *l, const Label *label, IrLabel place) {
    mark_since(l, label->name ? IR_NO_LABEL : place, true);
}

// ---- Allocation

// A larger object is overrun by larger steps.
static uint64_t red_zone_after(uint64_t size) {
    return size <= 128    ? RED_ZONE
           : size <= 512  ? 2 * RED_ZONE
           : size <= 4096 ? 4 * RED_ZONE
                          : 8 * RED_ZONE;
}

bool sanitize_allocate(Lowering *l, const Decl *decl, uint32_t scope, uint32_t alignment) {
    GuardedFrame *frame = l->guarded;
    uint64_t size = decl->type->size;
    uint64_t offset = align_up(frame->size, alignment);
    if (!decl->is_address_taken || size == 0 || size > LARGEST_FRAME ||
        offset > LARGEST_FRAME - size)
        return false;
    GuardedLocal local = {decl, offset, lower_lasting_pointer(l), scope, l->ir.labels.count};
    frame->size = align_up(offset + size + red_zone_after(size), RED_ZONE);
    frame->alignment = MAX(frame->alignment, alignment);
    PUSH(&l->scratch, &frame->locals, local);
    l->locals[decl->index] = (Local){.slot = local.address, .kind = LOCAL_GUARDED};
    // A second return from setjmp enters scopes with no label to mark the way in.
    if (scope > BODY_SCOPE && scope == l->block_scope && !l->dialect->sanitizers.ignores_scopes &&
        !l->ir.calls_returns_twice) {
        PUSH(&l->scratch, &frame->in_scope, frame->locals.count - 1);
        mark(l, &local, true);
    }
    return true;
}

IrValue sanitize_alloca(Lowering *l, IrValue size, uint32_t alignment) {
    l->guarded->has_alloca = true;
    alignment = MAX(alignment, RED_ZONE);
    // The library fills up to a multiple of RED_ZONE, and poisons one more on either side.
    IrValue padded = lower_with(l, IR_ADD, size, (int64_t)alignment + 2 * (int64_t)RED_ZONE);
    IrValue address = lower_with(l, IR_ADD, ir_alloca(&l->ir, padded, alignment), alignment);
    CALL_LIBRARY(l, "__asan_alloca_poison", IR_VOID, address, size);
    return address;
}

void sanitize_release_stack(Lowering *l, IrValue saved) {
    CALL_LIBRARY(l, "__asan_allocas_unpoison", IR_VOID, ir_stack_save(&l->ir), saved);
}

// ---- Entry and exit

void sanitize_enter_function(Lowering *l) {
    const Function *function = l->activation->function;
    l->checks =
        l->dialect->sanitizers.enabled & ~attribute_details(function->attributes)->unchecked;
    if (!(l->checks & SANITIZE_ADDRESS))
        return;
    GuardedFrame *frame = l->guarded = NEW(&l->scratch, GuardedFrame);
    frame->size = frame->alignment = RED_ZONE;
    frame->shadow = lower_lasting_pointer(l);
    frame->set_up = ir_new_label(&l->ir);
    frame->body = ir_new_label(&l->ir);
    // To a debugger this is still the prologue, after which the parameters are in their places.
    l->ir.position = NO_POSITION;
    ir_jump(&l->ir, frame->set_up);
    ir_place_label(&l->ir, frame->body);
    lower_prepare_exit(l, l->activation->scope);
    for (uint32_t i = 0; i < function->parameter_count; i++) {
        const Decl *parameter = function->parameters[i];
        if (!parameter->is_address_taken || type_has_variable_size(parameter->type))
            continue;
        IrValue value = lower_load(l, lower_local(l, parameter), parameter->type->unqualified);
        lower_allocate(l, parameter, l->ir.scope);
        lower_store(l, lower_local(l, parameter), parameter->type->unqualified, value);
    }
    l->ir.position = function->position;
}

// For the library's reports: how many locals there are, and each one's offset, size and name.
static ObjSymbol describe_frame(Lowering *l) {
    const GuardedFrame *frame = l->guarded;
    Buffer text = {.arena = &l->scratch};
    buffer_decimal(&text, frame->locals.count);
    for (uint32_t i = 0; i < frame->locals.count; i++) {
        const GuardedLocal *local = &frame->locals.items[i];
        const Decl *decl = local->decl;
        const char *name =
            arena_format(&l->scratch, "%s:%u", decl->name ? decl->name->text : "<unknown>",
                         sources_place(l->sanitizer->sources, decl->position).line);
        buffer_format(&text, " %" PRIu64 " %" PRIu64 " %zu %s", local->offset, decl->type->size,
                      strlen(name), name);
    }
    return record_text(l, buffer_terminate(&text));
}

// The slots that entry and exit share.
typedef struct {
    IrSlot on_stack; // the block, unless it is moved
    IrSlot start;
    IrSlot stack_pointer;
    bool may_move;
} Block;

// Calls the member of a family of functions that is for blocks of this size.
static IrValue call_for_size(Lowering *l, const char *family, IrValue start) {
    uint64_t size = l->guarded->size;
    unsigned size_class = 0;
    while ((uint64_t)SMALLEST_MOVED_FRAME << size_class < size)
        size_class++;
    const char *name = arena_format(&l->scratch, "%s_%u", family, size_class);
    IrValue bytes = ir_integer(&l->ir, IR_I64, (int64_t)size);
    return start == IR_NO_VALUE ? CALL_LIBRARY(l, name, IR_POINTER, bytes)
                                : CALL_LIBRARY(l, name, IR_VOID, start, bytes);
}

static void find_room(Lowering *l, Block block) {
    IrFunction *ir = &l->ir;
    ir_set(ir, block.start, ir_slot_address(ir, block.on_stack));
    if (!block.may_move)
        return;
    IrLabel found = ir_new_label(ir);
    ObjSymbol option =
        object_symbol(l->stream->object, STR("__asan_option_detect_stack_use_after_return"));
    ir_branch(ir, ir_load(ir, IR_I32, ir_symbol_address(ir, option, false), 0, false), false,
              found);
    IrValue moved = call_for_size(l, "__asan_stack_malloc", IR_NO_VALUE);
    ir_branch(ir, moved, false, found);
    ir_set(ir, block.start, moved);
    ir_place_label(ir, found);
}

static void set_up_block(Lowering *l, Block block) {
    IrFunction *ir = &l->ir;
    const GuardedFrame *frame = l->guarded;
    find_room(l, block);
    // The function's own symbol may stand for another module's function.
    ObjSymbol code = object_label(l->stream->object);
    stream_alias(l->stream, code, lower_need(l, l->activation->function->global)->id);
    IrValue header[] = {ir_integer(ir, IR_I64, FRAME_IN_USE),
                        ir_symbol_address(ir, describe_frame(l), true),
                        ir_symbol_address(ir, code, true)};
    for (int32_t i = 0; i < (int32_t)COUNT_OF(header); i++)
        ir_store(ir, ir_get(ir, block.start), i * ir_types[IR_POINTER].size, header[i], false);
    IrValue index = shadow_index(l, ir_get(ir, block.start));
    ir_set(ir, frame->shadow, lower_with(l, IR_ADD, index, l->dialect->machine->shadow_offset));
    ShadowWriter writer = {l, .skips_zeros = true};
    for (uint32_t i = 0; i < frame->locals.count; i++) {
        const GuardedLocal *local = &frame->locals.items[i];
        ir_set(ir, local->address,
               lower_with(l, IR_ADD, ir_get(ir, block.start), (int64_t)local->offset));
        IrSlotFacts *whole = &ir->slots.items[block.on_stack];
        IrBuffer buffer = lower_buffer_kind(l, local->decl->type);
        if (ir->stack_protector != GUARDS_NONE)
            whole->buffer = MAX(whole->buffer, buffer);
        put_up_to(&writer, i == 0 ? POISON_LEFT : POISON_BETWEEN, local->offset);
        put_usable(&writer, local->decl->type->size);
    }
    put_up_to(&writer, POISON_RIGHT, frame->size);
    flush(&writer);
}

static void take_down_block(Lowering *l, Block block) {
    IrFunction *ir = &l->ir;
    IrLabel done = ir_new_label(ir);
    if (block.may_move) {
        IrLabel on_stack = ir_new_label(ir);
        IrValue start = ir_get(ir, block.start);
        ir_branch(ir, ir_compare(ir, IR_EQ, start, ir_slot_address(ir, block.on_stack)), true,
                  on_stack);
        ir_store(ir, start, 0, ir_integer(ir, IR_I64, FRAME_RETIRED), false);
        call_for_size(l, "__asan_stack_free", start);
        ir_jump(ir, done);
        ir_place_label(ir, on_stack);
    }
    ShadowWriter writer = {.l = l};
    put_up_to(&writer, 0, l->guarded->size);
    flush(&writer);
    ir_place_label(ir, done);
}

void sanitize_leave_function(Lowering *l) {
    IrFunction *ir = &l->ir;
    const GuardedFrame *frame = l->guarded;
    bool has_block = frame->locals.count != 0;
    Block block = {has_block ? ir_block(ir, frame->size, frame->alignment) : 0,
                   lower_lasting_pointer(l), lower_lasting_pointer(l),
                   frame->size <= LARGEST_MOVED_FRAME && frame->alignment == RED_ZONE &&
                       !ir->calls_returns_twice};
    IrLabel leave = ir_new_label(ir);
    ir_jump(ir, leave);

    Position end = ir->position;
    ir->position = l->activation->function->position;
    ir_place_label(ir, frame->set_up);
    if (frame->has_alloca)
        ir_set(ir, block.stack_pointer, ir_stack_save(ir));
    if (has_block)
        set_up_block(l, block);
    ir_jump(ir, frame->body);

    ir->position = end;
    ir_place_label(ir, leave);
    if (frame->has_alloca)
        sanitize_release_stack(l, ir_get(ir, block.stack_pointer));
    if (has_block)
        take_down_block(l, block);
    l->guarded = NULL;
}
