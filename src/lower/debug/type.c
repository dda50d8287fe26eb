// C's types as debugging entries. Referring to a type only gives it an id and a place in a queue,
// so just those that are used are written, each once, and with no recursion.
#include "lower/debug/debug.h"

MapEntry *debug_entry_for(Describer *d, Map *map, const void *address) {
    uint32_t hash = (uint32_t)((uintptr_t)address * 0x9e3779b97f4a7c15 >> 32);
    MapEntry *entry = map_entry_hashed(map, BYTES_OF(address), hash);
    if (entry->key == (const char *)&address)
        entry->key = arena_copy(d->arena, &address, sizeof address);
    return entry;
}

DwarfId debug_id_for(Describer *d, const void *address, bool *is_new) {
    MapEntry *entry = debug_entry_for(d, &d->ids, address);
    *is_new = !entry->value;
    if (*is_new)
        entry->value = (void *)(uintptr_t)dwarf_new_id(d->writer);
    return (DwarfId)(uintptr_t)entry->value;
}

// A variant of a named type may differ from it, and then goes without the name.
static bool is_typedef(const Type *type) {
    const Decl *name = type->typedef_name;
    return name && name->aliased && name->type->qualifiers == type->qualifiers &&
           name->type->size == type->size && name->type->base == type->base;
}

// One pointer for all the variants that have the same entry.
static const Type *representative(const Type *type) {
    if (is_typedef(type))
        return type->typedef_name->type;
    return type->qualifiers || type->kind == TYPE_POINTER || type->kind == TYPE_ARRAY ||
                   type->kind == TYPE_FUNCTION
               ? type
               : type->canonical;
}

DwarfId debug_type(Describer *d, const Type *type) {
    type = representative(type);
    if (!d->has_types || (type->kind == TYPE_VOID && type == type->canonical))
        return 0;
    bool is_new;
    DwarfId id = debug_id_for(d, type, &is_new);
    if (is_new)
        PUSH(d->arena, &d->types, type);
    return id;
}

// Writes an entry for each qualifier, the last of which has the id `id`, or a new one if that is 0.
static DwarfId write_qualifiers(Describer *d, unsigned qualifiers, DwarfId plain, DwarfId id) {
    static const uint8_t tags[] = {DW_TAG_const_type, DW_TAG_volatile_type, DW_TAG_restrict_type,
                                   DW_TAG_atomic_type};
    for (; qualifiers != 0; qualifiers &= qualifiers - 1) {
        DwarfEntry entry = {.tag = tags[__builtin_ctz(qualifiers)], .type = plain};
        if (entry.tag == DW_TAG_atomic_type && d->version < 5)
            entry.tag = DW_TAG_volatile_type; // the nearest that there is
        entry.id = plain = id && is_power_of_two(qualifiers) ? id : dwarf_new_id(d->writer);
        dwarf_write_entry(d->writer, &entry);
    }
    return plain;
}

static unsigned encoding_of(const Type *type) {
    if (type->kind == TYPE_BOOL)
        return DW_ATE_boolean;
    if (type_is_character(type))
        return type->is_signed ? DW_ATE_signed_char : DW_ATE_unsigned_char;
    if (type_is_floating(type))
        return DW_ATE_float;
    return type->is_signed ? DW_ATE_signed : DW_ATE_unsigned;
}

static Str basic_name(Describer *d, const Type *type) {
    if (type->kind == TYPE_BIT_INT)
        return str_from(arena_format(d->arena, "%s_BitInt(%u)", type->is_signed ? "" : "unsigned ",
                                     type->width));
    return str_from(type_kind_name(type->kind));
}

static void write_basic(Describer *d, const Type *type, DwarfEntry *entry) {
    bool is_complex = type->kind == TYPE_COMPLEX;
    entry->tag = DW_TAG_base_type;
    entry->encoding = is_complex ? DW_ATE_complex_float : encoding_of(type);
    entry->name = basic_name(d, is_complex ? type->base : type);
    // gdb tells the floating formats of one size apart by such names.
    if (is_complex)
        entry->name = str_from(arena_format(d->arena, "complex %s", entry->name.text));
    if (!is_complex || type_is_floating(type->base)) {
        dwarf_write_entry(d->writer, entry);
        return;
    }
    // DWARF has no complex integers.
    entry->tag = DW_TAG_structure_type;
    entry->encoding = 0;
    entry->flags |= ENTRY_HAS_CHILDREN;
    dwarf_write_entry(d->writer, entry);
    for (int i = 0; i < 2; i++)
        dwarf_write_entry(d->writer, &(DwarfEntry){.tag = DW_TAG_member,
                                                   .name = i ? STR("imag") : STR("real"),
                                                   .type = debug_type(d, type->base),
                                                   .flags = ENTRY_OFFSET,
                                                   .number = i * type->base->size});
    dwarf_end_children(d->writer);
}

static void write_member(Describer *d, const Member *member) {
    if (member->is_bit_field && !member->name)
        return;
    DwarfEntry entry = {.tag = DW_TAG_member,
                        .name = optional_name(member->name),
                        .type = debug_type(d, member->type),
                        .flags = ENTRY_OFFSET,
                        .number = member->offset};
    if (member->is_bit_field) {
        entry.flags = ENTRY_BIT_OFFSET;
        entry.number = 8 * member->offset + member->bit_offset;
        entry.bit_size = member->bit_width;
    }
    dwarf_write_entry(d->writer, &entry);
}

static void write_enumerator(Describer *d, const Decl *enumerator, bool is_signed) {
    dwarf_write_entry(d->writer,
                      &(DwarfEntry){.tag = DW_TAG_enumerator,
                                    .name = name_str(enumerator->name),
                                    .flags = is_signed ? ENTRY_SIGNED_VALUE : ENTRY_VALUE,
                                    .number = enumerator->value});
}

static void write_tagged(Describer *d, const Type *type, DwarfEntry *entry) {
    const Record *record = type->record;
    entry->tag = type->kind == TYPE_ENUM    ? DW_TAG_enumeration_type
                 : type->kind == TYPE_UNION ? DW_TAG_union_type
                                            : DW_TAG_structure_type;
    entry->name = optional_name(record->tag);
    if (!type->is_complete || type_has_variable_size(type)) {
        entry->flags = ENTRY_DECLARATION;
        dwarf_write_entry(d->writer, entry);
        return;
    }
    entry->flags |= record->member_count != 0 ? ENTRY_HAS_CHILDREN : 0;
    entry->place = debug_place(d, record->position);
    if (type->kind == TYPE_ENUM)
        entry->type = debug_type(d, type->base);
    dwarf_write_entry(d->writer, entry);
    for (uint32_t i = 0; i < record->member_count; i++) {
        if (type->kind == TYPE_ENUM)
            write_enumerator(d, record->enumerators[i], type->is_signed);
        else
            write_member(d, &record->members[i]);
    }
    if (record->member_count != 0)
        dwarf_end_children(d->writer);
}

// `entry` has the type of the elements.
static void write_array(Describer *d, const Type *type, DwarfEntry *entry,
                        const DwarfLength *length) {
    entry->tag = DW_TAG_array_type;
    entry->flags = ENTRY_HAS_CHILDREN | (type->kind == TYPE_VECTOR ? ENTRY_VECTOR : 0);
    dwarf_write_entry(d->writer, entry);
    bool is_fixed = type_has_constant_length(type);
    dwarf_write_entry(d->writer, &(DwarfEntry){.tag = DW_TAG_subrange_type,
                                               .flags = is_fixed ? ENTRY_COUNT : 0,
                                               .number = type->length,
                                               .length = is_fixed ? NULL : length});
    dwarf_end_children(d->writer);
}

// `entry` has the type of the result.
static void write_function(Describer *d, const Type *type, DwarfEntry *entry) {
    uint32_t count = type->is_prototyped ? type->parameter_count : 0;
    bool is_open = type->is_variadic || !type->is_prototyped;
    entry->tag = DW_TAG_subroutine_type;
    entry->flags =
        (type->is_prototyped ? ENTRY_PROTOTYPED : 0) | (count || is_open ? ENTRY_HAS_CHILDREN : 0);
    dwarf_write_entry(d->writer, entry);
    for (uint32_t i = 0; i < count; i++)
        dwarf_write_entry(d->writer,
                          &(DwarfEntry){.tag = DW_TAG_formal_parameter,
                                        .type = debug_type(d, type->parameters[i]->type)});
    if (is_open)
        dwarf_write_entry(d->writer, &(DwarfEntry){.tag = DW_TAG_unspecified_parameters});
    if (entry->flags & ENTRY_HAS_CHILDREN)
        dwarf_end_children(d->writer);
}

// Writes a pointer, array, vector or function, without its qualifiers.
static void write_derived(Describer *d, const Type *type, DwarfId id, DwarfId base,
                          const DwarfLength *length) {
    DwarfEntry entry = {.id = id, .type = base};
    if (type->kind == TYPE_FUNCTION) {
        write_function(d, type, &entry);
    } else if (type->kind == TYPE_ARRAY || type->kind == TYPE_VECTOR) {
        write_array(d, type, &entry, length);
    } else {
        entry.tag = DW_TAG_pointer_type;
        entry.flags = ENTRY_SIZE;
        entry.number = type->size;
        dwarf_write_entry(d->writer, &entry);
    }
}

void debug_write_type(Describer *d, const Type *type) {
    DwarfId id = debug_type(d, type);
    if (id == 0 || dwarf_is_written(d->writer, id))
        return;
    type = representative(type);
    DwarfEntry entry = {.id = id, .flags = ENTRY_SIZE, .number = type->size};
    if (is_typedef(type)) {
        const Decl *name = type->typedef_name;
        dwarf_write_entry(d->writer, &(DwarfEntry){.tag = DW_TAG_typedef,
                                                   .id = id,
                                                   .name = name_str(name->name),
                                                   .place = debug_place(d, name->position),
                                                   .type = debug_type(d, name->aliased)});
    } else if (type->qualifiers) {
        write_qualifiers(d, type->qualifiers, debug_type(d, type->unqualified), id);
    } else if (type_is_tagged(type)) {
        write_tagged(d, type, &entry);
    } else if (type_is_arithmetic(type)) {
        write_basic(d, type, &entry);
    } else {
        write_derived(d, type, id, type->kind == TYPE_NULLPTR ? 0 : debug_type(d, type->base),
                      NULL);
    }
}

DwarfId debug_write_variable_type(Describer *d, const Type *type, const Note *sizes) {
    DwarfId whole = dwarf_new_id(d->writer);
    for (DwarfId id = whole;; type = type->base) {
        if (type->qualifiers) {
            DwarfId plain = dwarf_new_id(d->writer);
            write_qualifiers(d, type->qualifiers, plain, id);
            id = plain;
        }
        DwarfLength length = {.fixed_element_size = MAX(type->base->size, 1)};
        if (type_is_variable_array(type))
            length.size = sizes++->home;
        if (type_is_variable_array(type) && type_is_variable_array(type->base))
            length.element_size = sizes->home;
        bool is_last = !type->base->is_variably_modified || type_is_record(type->base);
        DwarfId base = is_last ? debug_type(d, type->base) : dwarf_new_id(d->writer);
        write_derived(d, type, id, base, length.size.kind != HOME_NOWHERE ? &length : NULL);
        if (is_last)
            return whole;
        id = base;
    }
}

void debug_write_remaining_types(Describer *d) {
    for (uint32_t i = 0; i < d->types.count; i++)
        debug_write_type(d, d->types.items[i]);
}
