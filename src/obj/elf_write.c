// Writing a resolved object as an ELF relocatable file, in memory.
#include "obj/compress.h"
#include "obj/elf_header.h"
#include "obj/object.h"

// A section of the file: its header, and what goes in it.
typedef struct {
    Elf64_Shdr header;
    const void *contents;
    const ObjSection *relocated; // if the contents are this section's relocations
} Part;

typedef struct {
    ObjSymbol signature;
    uint32_t part;
    Vector(uint32_t) words; // the flags, and then the members
} Group;

typedef struct {
    Object *object;
    Arena *arena;
    Vector(Part) parts;
    uint32_t *part_of; // by the number of a section
    Vector(Group *) groups;
    Map groups_by_signature; // keyed by the bytes of a pointer to its details
    Vector(ObjSymbol) detailed;
    Vector(Elf64_Sym) symbols;
    Vector(uint32_t) symbol_parts;
    uint32_t first_global;
    bool uses_gnu_extensions;
    Buffer symbol_names;
    Buffer section_names;
} Writer;

static uint32_t add_part(Writer *writer, Str prefix, Str name, Part part) {
    part.header.sh_name = (uint32_t)writer->section_names.length;
    buffer_str(&writer->section_names, prefix);
    buffer_str(&writer->section_names, name);
    buffer_byte(&writer->section_names, '\0');
    PUSH(writer->arena, &writer->parts, part);
    return writer->parts.count - 1;
}

static uint32_t add_table(Writer *writer, Str name, uint32_t type, const void *entries,
                          size_t count, size_t entry_size) {
    Elf64_Shdr header = {.sh_type = type,
                         .sh_size = count * entry_size,
                         .sh_addralign = MIN(entry_size, 8),
                         .sh_entsize = type == SHT_STRTAB ? 0 : entry_size};
    return add_part(writer, STR(""), name, (Part){header, entries, NULL});
}

static Group *group_of(Writer *writer, const ObjSection *section) {
    if (!section->spec.group)
        return NULL;
    object_details(writer->object, section->spec.group);
    const SymbolRecord *record = object_record(writer->object, section->spec.group);
    MapEntry *entry = map_entry(&writer->groups_by_signature, BYTES_OF(record->details));
    if (!entry->value) {
        Group *group = entry->value = NEW(writer->arena, Group);
        group->signature = section->spec.group;
        group->part = add_table(writer, STR(".group"), SHT_GROUP, NULL, 0, sizeof(uint32_t));
        PUSH(writer->arena, &group->words, section->spec.is_comdat ? GRP_COMDAT : 0);
        PUSH(writer->arena, &writer->groups, group);
    }
    return entry->value;
}

// Leaves alone what is no debug section, or would not shrink.
static void compress_part(Writer *writer, Part *part, Str *name) {
    Elf64_Shdr *header = &part->header;
    if (!str_starts_with(*name, STR(".debug")) || header->sh_flags & SHF_ALLOC ||
        header->sh_type == SHT_NOBITS || header->sh_size == 0)
        return;
    Compression method = writer->object->compression;
    ElfContents plain = {arena_string(writer->arena, *name),
                         {part->contents, header->sh_size},
                         header->sh_addralign};
    ElfContents packed = elf_compress(writer->arena, method, plain);
    if (!packed.bytes.text)
        return;
    *name = str_from(packed.name);
    part->contents = packed.bytes.text;
    header->sh_size = packed.bytes.length;
    header->sh_addralign = packed.alignment;
    header->sh_flags |= method == COMPRESSION_ZLIB_GNU ? 0 : SHF_COMPRESSED;
}

static void add_section(Writer *writer, const ObjSection *section) {
    const SectionSpec *spec = &section->spec;
    Group *group = group_of(writer, section);
    uint64_t in_group = group ? SHF_GROUP : 0;
    Elf64_Shdr header = {.sh_type = spec->type,
                         .sh_flags =
                             spec->flags | in_group | (spec->linked_to ? SHF_LINK_ORDER : 0),
                         .sh_size = section_size(section),
                         .sh_addralign = section->alignment,
                         .sh_entsize = spec->entry_size};
    Part contents = {header, section->data.bytes, NULL};
    Str name = spec->name;
    if (writer->object->compression != COMPRESSION_NONE)
        compress_part(writer, &contents, &name);
    uint32_t part = add_part(writer, STR(""), name, contents);
    writer->part_of[section->number] = part;
    writer->uses_gnu_extensions |= (spec->flags & SHF_GNU_RETAIN) != 0;
    if (section->fixups.count != 0) {
        header = (Elf64_Shdr){.sh_type = SHT_RELA,
                              .sh_flags = SHF_INFO_LINK | in_group,
                              .sh_size = section->fixups.count * sizeof(Elf64_Rela),
                              .sh_info = part,
                              .sh_addralign = 8,
                              .sh_entsize = sizeof(Elf64_Rela)};
        add_part(writer, STR(".rela"), name, (Part){header, NULL, section});
    }
    for (; group && part < writer->parts.count; part++)
        PUSH(writer->arena, &group->words, part);
}

// ---- Symbols

static void push_symbol(Writer *writer, Elf64_Sym symbol, uint32_t part) {
    if (part != 0)
        symbol.st_shndx = elf_short_index(part);
    PUSH(writer->arena, &writer->symbols, symbol);
    PUSH(writer->arena, &writer->symbol_parts, part < SHN_LORESERVE ? 0 : part);
}

// Returns the symbol's binding in the file, or -1 if it is left out.
static int binding_of(const SymbolRecord *record, bool is_signature) {
    const SymbolDetails *details = record->details;
    int binding = details->binding;
    if (record->section == OBJ_UNDEFINED || record->section == OBJ_COMMON) {
        bool is_declared = binding == STB_GLOBAL || record->section == OBJ_COMMON;
        if (details->is_used || (is_declared && !details->is_dropped))
            return details->is_weak_target ? STB_WEAK : binding == STB_LOCAL ? STB_GLOBAL : binding;
        return is_signature ? binding : -1;
    }
    if (details->is_used || is_signature)
        return binding;
    bool is_hidden = details->name.length == 0 || (record_is_temporary(record) && !binding);
    return details->is_dropped || is_hidden ? -1 : binding;
}

static void add_symbol(Writer *writer, ObjSymbol symbol, bool wants_local) {
    const SymbolRecord *record = &writer->object->symbols.items[symbol];
    SymbolDetails *details = record->details;
    const Group *group = map_get(&writer->groups_by_signature, BYTES_OF(record->details));
    int binding = binding_of(record, group != NULL);
    if (binding < 0 || (binding == STB_LOCAL) != wants_local)
        return;
    Elf64_Sym entry = {.st_info = ELF64_ST_INFO(binding, details->type),
                       .st_other = details->visibility | details->processor_flags,
                       .st_value = record->value,
                       .st_size = details->size.addend};
    if (details->type != STT_SECTION) {
        entry.st_name = (uint32_t)writer->symbol_names.length;
        object_spell(writer->object, symbol, &writer->symbol_names);
        buffer_byte(&writer->symbol_names, '\0');
    }
    uint32_t part = 0;
    if (record_is_placed(record))
        part = writer->part_of[record->section];
    else if (record->section != OBJ_UNDEFINED)
        entry.st_shndx = record->section == OBJ_COMMON ? SHN_COMMON : SHN_ABS;
    else if (group && binding == STB_LOCAL)
        part = group->part;
    writer->uses_gnu_extensions |= details->type == STT_GNU_IFUNC || binding == STB_GNU_UNIQUE;
    details->table_index = writer->symbols.count;
    push_symbol(writer, entry, part);
}

// Lists the symbols that are more than labels, and makes room so that no table has to grow.
static void list_symbols(Writer *writer) {
    const Object *object = writer->object;
    size_t name_bytes = object->source_name.length + 2;
    for (ObjSymbol symbol = 1; symbol < object->symbols.count; symbol++) {
        const SymbolDetails *details = object->symbols.items[symbol].details;
        if (details) {
            PUSH(writer->arena, &writer->detailed, symbol);
            name_bytes += details->name.length + 1;
        }
    }
    buffer_reserve(&writer->symbol_names, name_bytes);
    RESERVE(writer->arena, &writer->symbols, writer->detailed.count + 2);
    RESERVE(writer->arena, &writer->symbol_parts, writer->detailed.count + 2);
}

static void add_symbols(Writer *writer) {
    const Object *object = writer->object;
    list_symbols(writer);
    push_symbol(writer, (Elf64_Sym){0}, 0);
    buffer_byte(&writer->symbol_names, '\0');
    if (object->source_name.length != 0) {
        push_symbol(writer, (Elf64_Sym){.st_name = 1, .st_info = STT_FILE, .st_shndx = SHN_ABS}, 0);
        buffer_str(&writer->symbol_names, object->source_name);
        buffer_byte(&writer->symbol_names, '\0');
    }
    for (int wants_local = 1; wants_local >= 0; wants_local--) {
        writer->first_global = writer->symbols.count;
        for (uint32_t i = 0; i < writer->detailed.count; i++)
            add_symbol(writer, writer->detailed.items[i], wants_local);
    }
}

static uint32_t table_index(const Object *object, ObjSymbol symbol) {
    return symbol ? object_record(object, symbol)->details->table_index : 0;
}

// ---- The file

// Returns the index of the symbol table.
static uint32_t add_tables(Writer *writer) {
    bool has_many_parts = writer->parts.count >= SHN_LORESERVE;
    uint32_t symbols = add_table(writer, STR(".symtab"), SHT_SYMTAB, writer->symbols.items,
                                 writer->symbols.count, sizeof(Elf64_Sym));
    if (has_many_parts)
        add_table(writer, STR(".symtab_shndx"), SHT_SYMTAB_SHNDX, writer->symbol_parts.items,
                  writer->symbols.count, sizeof(uint32_t));
    uint32_t names = add_table(writer, STR(".strtab"), SHT_STRTAB, writer->symbol_names.bytes,
                               writer->symbol_names.length, 1);
    writer->parts.items[symbols].header.sh_link = names;
    writer->parts.items[symbols].header.sh_info = writer->first_global;
    add_table(writer, STR(".shstrtab"), SHT_STRTAB, NULL, 0, 1);
    LAST(&writer->parts).contents = writer->section_names.bytes;
    LAST(&writer->parts).header.sh_size = writer->section_names.length;
    return symbols;
}

static void link_parts(Writer *writer, uint32_t symbol_table) {
    const Object *object = writer->object;
    Part *parts = writer->parts.items;
    for (uint32_t i = 0; i < writer->parts.count; i++) {
        uint32_t type = parts[i].header.sh_type;
        if (type == SHT_RELA || type == SHT_GROUP || type == SHT_SYMTAB_SHNDX)
            parts[i].header.sh_link = symbol_table;
    }
    for (uint32_t i = 0; i < writer->groups.count; i++) {
        const Group *group = writer->groups.items[i];
        parts[group->part].contents = group->words.items;
        parts[group->part].header.sh_size = group->words.count * sizeof(uint32_t);
        parts[group->part].header.sh_info = table_index(object, group->signature);
    }
    for (uint32_t i = 1; i < object->sections.count; i++) {
        ObjSymbol partner = object->sections.items[i]->spec.linked_to;
        if (partner && writer->part_of[i])
            parts[writer->part_of[i]].header.sh_link =
                writer->part_of[object_record(object, partner)->section];
    }
}

static void write_relocations(const Object *object, const ObjSection *section, Elf64_Rela *out) {
    for (uint32_t i = 0; i < section->fixups.count; i++) {
        const Fixup *fixup = &section->fixups.items[i];
        uint32_t type = fixup->relocation == RELOCATION_OF_NO_TYPE ? 0 : fixup->relocation;
        out[i] = (Elf64_Rela){fixup->offset,
                              ELF64_R_INFO(table_index(object, fixup->value.symbol), type),
                              fixup->value.addend};
    }
}

static Str write_image(Writer *writer) {
    uint64_t size = sizeof(Elf64_Ehdr);
    for (uint32_t i = 1; i < writer->parts.count; i++) {
        Elf64_Shdr *header = &writer->parts.items[i].header;
        header->sh_offset = align_up(size, MIN(header->sh_addralign, PAGE_BYTES));
        size = header->sh_offset + (header->sh_type == SHT_NOBITS ? 0 : header->sh_size);
    }
    uint64_t headers_offset = align_up(size, 8);
    size = headers_offset + writer->parts.count * sizeof(Elf64_Shdr);
    char *image = heap_take(writer->arena->heap, size, 64);
    Elf64_Ehdr *header = (Elf64_Ehdr *)image;
    *header =
        elf_file_header(ET_REL, writer->object->target->elf_machine, writer->uses_gnu_extensions);
    elf_set_section_table(header, &writer->parts.items[0].header, headers_offset,
                          writer->parts.count, writer->parts.count - 1);
    for (uint32_t i = 0; i < writer->parts.count; i++) {
        const Part *part = &writer->parts.items[i];
        char *place = image + part->header.sh_offset;
        ((Elf64_Shdr *)(image + headers_offset))[i] = part->header;
        if (part->relocated)
            write_relocations(writer->object, part->relocated, (Elf64_Rela *)place);
        else if (part->contents && part->header.sh_type != SHT_NOBITS)
            memcpy(place, part->contents, part->header.sh_size);
    }
    return (Str){image, size};
}

Str elf_write(Object *object) {
    Arena *arena = object->arena;
    Writer writer = {.object = object,
                     .arena = arena,
                     .part_of = NEW_ARRAY(arena, uint32_t, object->sections.count),
                     .groups_by_signature = {.arena = arena},
                     .symbol_names = {.arena = arena},
                     .section_names = {.arena = arena}};
    add_part(&writer, STR(""), STR(""), (Part){0});
    // A group's header must come before those of its members.
    for (uint32_t i = 1; i < object->sections.count; i++)
        group_of(&writer, object->sections.items[i]);
    for (uint32_t i = 1; i < object->sections.count; i++)
        if (!object->sections.items[i]->spec.subsection)
            add_section(&writer, object->sections.items[i]);
    add_symbols(&writer);
    link_parts(&writer, add_tables(&writer));
    return write_image(&writer);
}
