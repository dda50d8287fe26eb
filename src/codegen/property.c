// Writing a GNU property note.
#include "codegen/property.h"

void property_note_protections(Stream *stream, FlowProtection flow, uint32_t type,
                               uint32_t for_branches, uint32_t for_returns) {
    if (flow == 0)
        return;
    uint32_t features =
        (flow & PROTECTS_BRANCHES ? for_branches : 0) | (flow & PROTECTS_RETURNS ? for_returns : 0);
    const struct {
        Elf64_Nhdr header;
        char owner[4];
        uint32_t type, size, features, padding;
    } note = {{sizeof note.owner, 4 * sizeof(uint32_t), NT_GNU_PROPERTY_TYPE_0},
              ELF_NOTE_GNU,
              type,
              sizeof note.features,
              features,
              0};
    SectionSpec spec = section_spec_for(STR(NOTE_GNU_PROPERTY_SECTION_NAME));
    spec.flags = SHF_ALLOC;
    ObjSection *current = stream->section;
    stream_switch(stream, object_section(stream->object, &spec));
    stream_align(stream, 8);
    stream_bytes(stream, BYTES_OF(note));
    stream_switch(stream, current);
}
