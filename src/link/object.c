// Reading a relocatable object into sections and symbols. Nothing here looks at another file, so
// objects can be read in any order and on any thread.
#include "link/passes.h"
#include "obj/compress.h"

enum { LARGEST_ALIGNMENT = 1 << 30 };
#define LARGEST_SECTION ((uint64_t)1 << 44)

ElfFile open_for_link(const Link *link, const char *name, Str image) {
    if (str_starts_with(image, STR("BC\xc0\xde")))
        fail("%s: holds only LTO code, which is not supported; compile it without -flto", name);
    if (elf_has_magic(image) && image.length >= sizeof(ElfHeader)) {
        uint16_t machine = elf_is_readable(image) ? ((const ElfHeader *)image.text)->e_machine : 0;
        if (machine != link->target->machine)
            fail("%s: incompatible with 64-bit %s output%s%s", name, link->target->name,
                 link_target_for(machine) ? "; it is for " : "",
                 link_target_for(machine) ? link_target_for(machine)->name : "");
    }
    return elf_open(name, image);
}

void check_extent(const ElfFile *file, uint64_t size, uint64_t alignment) {
    if (!is_power_of_two(alignment) || alignment > LARGEST_ALIGNMENT || size > LARGEST_SECTION)
        elf_fail_damaged(file, "it holds an impossible size or alignment");
}

NameKey name_key(const char *name) {
    const char *end = strchrnul(name, '@');
    bool has_version = *end != '\0';
    if (UNLIKELY(has_version) && end[1] != '@')
        end += strlen(end);
    Str key = {name, (size_t)(end - name)};
    return (NameKey){(uint32_t)key.length, (uint32_t)hash_bytes(key), has_version};
}

static bool has_prefix(const char *name, Str prefix) {
    return name[0] && name[1] == prefix.text[1] && strncmp(name, prefix.text, prefix.length) == 0;
}

// Whether a section is meant for the linker alone, or the options leave it out.
static bool is_left_out(const Link *link, const ElfSection *header, const char *name) {
    bool is_final = !link->options->relocatable;
    if (header->sh_flags & SHF_EXCLUDE && is_final)
        return true;
    if (header->sh_type == SHT_NOTE)
        return strcmp(name, ".note.gnu.property") == 0 || strcmp(name, ".note.gnu.build-id") == 0;
    if (header->sh_flags & SHF_ALLOC)
        return false;
    bool is_debug = has_prefix(name, STR(".debug")) || has_prefix(name, STR(".zdebug")) ||
                    has_prefix(name, STR(".stab"));
    return header->sh_type >= SHT_LOOS || (is_debug && link->options->strip != STRIP_NOTHING) ||
           (is_final && has_prefix(name, STR(".gnu.warning"))) ||
           has_prefix(name, STR(".gnu.lto_")) || has_prefix(name, STR(".gnu.debuglto_")) ||
           has_prefix(name, STR(".llvm.lto"));
}

// Each piece would be padded to the alignment of its whole section.
static bool can_be_merged(const ElfSection *header) {
    enum { LARGEST_PIECE_ALIGNMENT = 64 };
    return header->sh_addralign <= LARGEST_PIECE_ALIGNMENT &&
           (header->sh_flags & (SHF_MERGE | SHF_WRITE | SHF_EXECINSTR | SHF_TLS)) == SHF_MERGE &&
           header->sh_type == SHT_PROGBITS && header->sh_size != 0 && header->sh_entsize != 0 &&
           header->sh_size <= UINT32_MAX && header->sh_size % header->sh_entsize == 0;
}

static COLD void expand_section(const Link *link, Section *section, const ElfSection *header,
                                Arena *arena) {
    const ElfFile *file = &section->object->file;
    ElfContents contents = elf_section_contents(arena, file, header);
    ElfSection plain = *header;
    plain.sh_size = contents.bytes.length;
    plain.sh_addralign = contents.alignment;
    check_extent(file, plain.sh_size, MAX(contents.alignment, 1));
    section->name = contents.name;
    section->bytes = contents.bytes.text;
    section->size = plain.sh_size;
    section->flags &= ~(uint32_t)SHF_COMPRESSED;
    section->alignment_log = (uint8_t)__builtin_ctzll(MAX(contents.alignment, 1));
    section->is_merged = can_be_merged(&plain) && !link->options->relocatable;
}

static Section *read_content(const Link *link, Arena *arena, Object *object,
                             const ElfSection *header) {
    const ElfFile *file = &object->file;
    const char *name = elf_section_name(file, header);
    if (!(header->sh_flags & SHF_ALLOC) && strcmp(name, ".note.GNU-stack") == 0) {
        object->wants_executable_stack = header->sh_flags & SHF_EXECINSTR;
        return NULL;
    }
    if (is_left_out(link, header, name)) {
        object->has_properties |= header->sh_type == SHT_NOTE;
        object->has_warnings |= has_prefix(name, STR(".gnu.warning."));
        return NULL;
    }
    uint64_t alignment = MAX(header->sh_addralign, 1);
    check_extent(file, header->sh_size, alignment);
    Section *section = arena_allocate(arena, sizeof *section);
    *section = (Section){
        .object = object,
        .name = name,
        .bytes = header->sh_type == SHT_NOBITS ? NULL : elf_section_bytes(file, header).text,
        .size = header->sh_size,
        .type =
            header->sh_type == link->target->unwind_section_type ? SHT_PROGBITS : header->sh_type,
        .flags = (uint32_t)header->sh_flags,
        .entry_size = (uint32_t)header->sh_entsize,
        .subject = header->sh_link,
        .alignment_log = (uint8_t)__builtin_ctzll(alignment),
        .is_live = true,
        .is_merged = can_be_merged(header) && !link->options->relocatable,
    };
    if (UNLIKELY(header->sh_flags & SHF_COMPRESSED || has_prefix(name, STR(".zdebug"))))
        expand_section(link, section, header, arena);
    section->rule = rule_number(section->name);
    object->has_link_order |= (section->flags & SHF_LINK_ORDER) != 0;
    if (name[0] != '.')
        object->has_named_sections = true;
    else if (has_prefix(name, STR(".gnu.linkonce.")))
        object->has_linkonce = true;
    else if (name[1] == 'e' && strcmp(name, ".eh_frame") == 0 && section->bytes)
        PUSH(arena, &object->frame_sections, section);
    return section;
}

static void attach_relocations(Object *object, const ElfSection *header) {
    const ElfFile *file = &object->file;
    elf_section(file, header->sh_info);
    Section *section = object->sections[header->sh_info];
    if (!section)
        return;
    if (section->relocations || !section->bytes)
        elf_fail_damaged(file, "a table of relocations belongs to the wrong section");
    section->relocations =
        elf_records(file, header, sizeof(ElfRelocation), &section->relocation_count);
    section->is_merged = false;
}

// Returns how many are groups.
static uint32_t read_sections(const Link *link, Arena *arena, Object *object) {
    const ElfFile *file = &object->file;
    uint32_t group_count = 0;
    object->sections = NEW_ARRAY(arena, Section *, file->section_count);
    for (uint32_t i = 1; i < file->section_count; i++) {
        const ElfSection *header = &file->sections[i];
        switch (header->sh_type) {
        case SHT_NULL:
        case SHT_RELA:
        case SHT_STRTAB:
        case SHT_SYMTAB:
        case SHT_SYMTAB_SHNDX:
            break;
        case SHT_GROUP:
            group_count++;
            break;
        case SHT_REL:
            fail("%s: relocations without addends (SHT_REL) are not supported", file->name);
        default:
            object->sections[i] = read_content(link, arena, object, header);
        }
    }
    for (uint32_t i = 1; i < file->section_count; i++) {
        if (file->sections[i].sh_type == SHT_RELA)
            attach_relocations(object, &file->sections[i]);
    }
    return group_count;
}

Object *read_object(const Link *link, Arena *arena, const ElfFile *file) {
    if (file->header->e_type != ET_REL)
        fail("%s: not an object file, and so it cannot be linked", file->name);
    Object *object = NEW(arena, Object);
    object->file = *file;
    object->table = elf_symbols(file, SHT_SYMTAB);
    uint32_t group_count = read_sections(link, arena, object);
    const ElfSymbols *table = &object->table;
    uint32_t count = table->count - table->first_global;
    object->globals = arena_allocate(arena, count * sizeof(Symbol *));
    object->keys = arena_allocate(arena, count * sizeof(NameKey));
    for (uint32_t i = 0; i < count; i++) {
        const ElfSymbol *symbol = &table->items[table->first_global + i];
        const char *name = elf_string(file, table->names, symbol->st_name);
        if (elf_marks_lto_only(symbol, name))
            fail("%s: holds only LTO code, which is not supported; compile it without -flto, or "
                 "with -ffat-lto-objects",
                 file->name);
        object->keys[i] = name_key(name);
    }
    read_groups(object, group_count, arena);
    return object;
}

Section *defining_section(Object *object, uint32_t index, Arena *arena) {
    uint32_t number = elf_symbol_section(&object->file, &object->table, index);
    if (number != 0 && UNLIKELY(!object->sections[number])) {
        Section *section = object->sections[number] = NEW(arena, Section);
        section->object = object;
        section->name = elf_section_name(&object->file, &object->file.sections[number]);
        section->is_duplicate = true;
    }
    return number != 0 ? object->sections[number] : NULL;
}

void read_local_symbols(Object *object, Arena *arena) {
    const ElfSymbols *table = &object->table;
    object->locals = arena_allocate(arena, table->first_global * sizeof(Symbol));
    for (uint32_t i = 0; i < table->first_global; i++) {
        const ElfSymbol *symbol = &table->items[i];
        object->locals[i] = (Symbol){
            .name = elf_string(&object->file, table->names, symbol->st_name),
            .object = object,
            .section = defining_section(object, i, arena),
            .value = symbol->st_value,
            .size = symbol->st_size,
            .kind = SYMBOL_DEFINED,
            .type = ELF64_ST_TYPE(symbol->st_info),
            .binding = STB_LOCAL,
        };
        if (UNLIKELY(symbol->st_other != 0))
            object->locals[i].marks = symbol->st_other >> MARKS_SHIFT;
    }
}
