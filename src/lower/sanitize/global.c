// Red zones after static objects and string literals, and the constructor and destructor that tell
// the library where they are.
#include "lower/sanitize/sanitize.h"

enum {
    LARGEST_ALIGNMENT = 2 * RED_ZONE,
    PRIORITY = 99, // before any constructor of the program's, and after any destructor
};

// Objects in a named section may be meant to abut, and the linker may choose another definition
// of one that is common or weak.
static bool can_be_guarded(const Lowering *l, const Global *global, uint64_t size,
                           uint32_t alignment) {
    const AttributeDetails *details = attribute_details(global->attributes);
    return l->dialect->sanitizers.enabled & ~details->unchecked & SANITIZE_ADDRESS && size != 0 &&
           alignment <= LARGEST_ALIGNMENT && !global->is_thread_local && !global->is_common &&
           !details->section && !(global->attributes.flags & ATTRIBUTE_WEAK);
}

ObjSymbol sanitize_begin_object(Lowering *l, const Global *global, uint64_t size,
                                uint32_t alignment) {
    if (!can_be_guarded(l, global, size, alignment))
        return 0;
    stream_align(l->stream, MAX(alignment, RED_ZONE));
    ObjSymbol start = object_label(l->stream->object);
    stream_define(l->stream, start);
    return start;
}

static uint64_t size_with_red_zone(uint64_t size) {
    return align_up(size, RED_ZONE) + RED_ZONE;
}

void sanitize_end_object(Lowering *l, const Global *global, ObjSymbol start, uint64_t size) {
    stream_zeros(l->stream, size_with_red_zone(size) - size);
    PUSH(l->arena, &l->sanitizer->objects, (GuardedObject){global, start, size});
}

// A byte that all modules which export the object share, by which the library sees a second one.
static ObjSymbol definition_marker(Lowering *l, const Global *global) {
    if (!global->is_external || global->attributes.visibility != VISIBILITY_DEFAULT ||
        attribute_details(global->attributes)->assembler_name)
        return 0;
    Object *object = l->stream->object;
    ObjSymbol marker = object_symbol(
        object, str_from(arena_format(l->arena, "__odr_asan.%s", global->name->text)));
    stream_switch(l->stream, stream_section_named(l->stream, STR(".bss")));
    stream_define(l->stream, marker);
    stream_zeros(l->stream, 1);
    stream_set_size(l->stream, marker, 1);
    object_details(object, marker)->binding = STB_GLOBAL;
    object_details(object, marker)->type = STT_OBJECT;
    return marker;
}

// Returns the label of an array of the library's `struct __asan_global`.
static ObjSymbol list_objects(Lowering *l) {
    const Sanitizer *sanitizer = l->sanitizer;
    typedef struct {
        ObjSymbol name;
        ObjSymbol place;
        ObjSymbol marker;
    } Labels;
    Labels *labels = NEW_ARRAY(&l->scratch, Labels, sanitizer->objects.count);
    for (uint32_t i = 0; i < sanitizer->objects.count; i++) {
        const Global *global = sanitizer->objects.items[i].global;
        labels[i].name = record_text(l, global->name ? global->name->text : "<string literal>");
        labels[i].place = global->position == NO_POSITION ? 0 : record_begin(l, global->position);
        labels[i].marker = definition_marker(l, global);
    }
    ObjSymbol module = record_text(l, sanitizer->path);
    ObjSymbol list = record_begin(l, NO_POSITION);
    for (uint32_t i = 0; i < sanitizer->objects.count; i++) {
        const GuardedObject *object = &sanitizer->objects.items[i];
        record_address(l, object->start);
        record_number(l, 8, object->size);
        record_number(l, 8, size_with_red_zone(object->size));
        record_address(l, labels[i].name);
        record_address(l, module);
        record_number(l, 8, false); // no code initialises it
        record_address(l, labels[i].place);
        record_address(l, labels[i].marker);
    }
    return list;
}

static void emit_notifier(Lowering *l, ObjSymbol list, bool is_constructor) {
    IrFunction *ir = &l->ir;
    lower_begin_helper(l, is_constructor ? "asan.module_ctor" : "asan.module_dtor");
    if (is_constructor) {
        sanitize_call_library(l, "__asan_init", IR_VOID, NULL, 0);
        sanitize_call_library(l, "__asan_version_mismatch_check_v8", IR_VOID, NULL, 0);
    }
    if (list != 0)
        CALL_LIBRARY(l, is_constructor ? "__asan_register_globals" : "__asan_unregister_globals",
                     IR_VOID, ir_symbol_address(ir, list, true),
                     ir_integer(ir, IR_I64, l->sanitizer->objects.count));
    lower_end_helper(l, is_constructor ? ".init_array" : ".fini_array", PRIORITY);
}

void sanitize_finish(Lowering *l) {
    if (!(l->dialect->sanitizers.enabled & SANITIZE_ADDRESS))
        return;
    ObjSymbol list = l->sanitizer->objects.count != 0 ? list_objects(l) : 0;
    emit_notifier(l, list, true);
    if (list != 0)
        emit_notifier(l, list, false);
}
