// Writing a function's table of landings. An exception passes through a call that is not listed.
#include "codegen/landing.h"

enum {
    POINTER_SIZE = 8,
    FIELD_SIZE = 4,
    SITE_SIZE = 3 * FIELD_SIZE + 1,
    NEAR_POINTER = EH_POINTER_RELATIVE | EH_POINTER_SIGNED_4,
};

// The routine may be in a shared library, and the unwind entry cannot be written at load time.
static void point_at_personality(LandingTable *table, Stream *stream, ObjSymbol personality) {
    table->personality = personality;
    table->personality_pointer = object_label(stream->object);
    stream_switch(stream, stream_section_named(stream, STR(".data.rel.ro")));
    stream_align(stream, POINTER_SIZE);
    stream_define(stream, table->personality_pointer);
    stream_value(stream, POINTER_SIZE, (ObjValue){.symbol = personality});
}

static void emit_byte(Stream *stream, unsigned byte) {
    stream_value(stream, 1, (ObjValue){.addend = byte});
}

static void emit_distance(Stream *stream, ObjSymbol from, ObjSymbol to) {
    stream_value(stream, FIELD_SIZE, (ObjValue){.symbol = to, .minus = from});
}

static ObjSymbol emit_sites(const LandingTable *table, Stream *stream) {
    SectionSpec spec = section_spec_for(STR(".gcc_except_table"));
    spec.flags |= SHF_ALLOC;
    stream_switch(stream, object_section(stream->object, &spec));
    ObjSymbol start = object_label(stream->object);
    stream_define(stream, start);
    emit_byte(stream, EH_POINTER_OMITTED); // landings count from the function's start
    emit_byte(stream, EH_POINTER_OMITTED); // no types are caught
    emit_byte(stream, EH_POINTER_UNSIGNED_4);
    stream_leb128(stream, (ObjValue){.addend = (int64_t)table->sites.count * SITE_SIZE}, false);
    for (const CallSite *site = table->sites.items; site <= &LAST(&table->sites); site++) {
        emit_distance(stream, table->function_start, site->start);
        emit_distance(stream, site->start, site->end);
        emit_distance(stream, table->function_start, site->landing);
        emit_byte(stream, 0); // the action: a cleanup
    }
    return start;
}

void landing_emit_table(LandingTable *table, Stream *stream, ObjSymbol personality) {
    ObjSection *code = stream->section;
    if (table->personality != personality)
        point_at_personality(table, stream, personality);
    ObjSymbol data = emit_sites(table, stream);
    stream_switch(stream, code);
    stream_cfi(stream, CFI_PERSONALITY, EH_POINTER_INDIRECT | NEAR_POINTER,
               table->personality_pointer);
    stream_cfi(stream, CFI_LSDA, NEAR_POINTER, data);
    table->sites.count = 0;
}
