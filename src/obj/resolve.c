// The last step before an object is written, when every label has its offset and every symbol its
// binding: equated symbols get their values, and each fix-up is filled in or becomes a relocation.
#include "obj/object.h"

static const char *name_of(Object *object, ObjSymbol symbol) {
    Buffer name = {.arena = object->arena};
    object_name_labels(object, true);
    object_spell(object, symbol, &name);
    return buffer_terminate(&name);
}

// One that stands for an undefined symbol stays equated, and references pass through it.
static void resolve_equate(Object *object, ObjSymbol symbol) {
    ObjValue value = object_simplify(object, (ObjValue){.symbol = symbol}, false);
    SymbolRecord *record = object_record(object, symbol);
    const SymbolRecord *base = object_record(object, value.symbol);
    SymbolDetails *details = record->details;
    if (record->section == OBJ_ABSOLUTE || (details->is_weak_reference && record_is_placed(base)))
        return;
    if (value.minus || !record_is_placed(base)) {
        if (details->binding != STB_LOCAL && (value.minus || base->section != OBJ_UNDEFINED))
            diag_error(object->diag, details->expression->position,
                       "the value of '%s' cannot be worked out", name_of(object, symbol));
        else if (details->binding != STB_LOCAL && !(base->details && base->details->is_weak_target))
            diag_error(object->diag, details->expression->position,
                       "'%s' is global but stands for the undefined symbol '%s'",
                       name_of(object, symbol), name_of(object, value.symbol));
        details->is_dropped = true;
        return;
    }
    if (object_is_ifunc(object, symbol))
        details->type = STT_GNU_IFUNC;
    *record = (SymbolRecord){base->value + value.addend, base->section, 0, details};
    if (!base->details || base->details->type == STT_SECTION)
        return;
    if (details->type == STT_NOTYPE)
        details->type = base->details->type;
    if (value_is_constant(details->size) && details->size.addend == 0)
        details->size = base->details->size;
}

static void resolve_symbol(Object *object, ObjSymbol symbol) {
    const SymbolRecord *record = &object->symbols.items[symbol];
    SymbolDetails *details = record->details;
    if (record->section == OBJ_EQUATED)
        resolve_equate(object, symbol);
    if (record_is_placed(record) && details->type != STT_SECTION &&
        object->sections.items[record->section]->spec.flags & SHF_TLS)
        details->type = STT_TLS;
    details->size = object_simplify(object, details->size, false);
    if (!value_is_constant(details->size))
        diag_error(object->diag, details->position, "the size of '%s' is not a constant",
                   name_of(object, symbol));
}

static void fill_in(Object *object, const Fixup *fixup, uint8_t *place, int64_t value) {
    FixupKind kind = fixup->kind;
    if (kind.modifier && object->target->fill_instruction) {
        object->target->fill_instruction(object, fixup, place, value);
        return;
    }
    if (!fits_field(value, kind.size, kind.is_signed || kind.is_relative))
        diag_error(object->diag, fixup->position, "the value %lld does not fit in %u byte%s",
                   (long long)value, kind.size, kind.size == 1 ? "" : "s");
    write_little_endian(place, value, kind.size);
}

// Turns "symbol - label in this section" into a value relative to the field.
static bool remove_minus(Object *object, const ObjSection *section, Fixup *fixup) {
    const SymbolRecord *from = object_record(object, fixup->value.minus);
    if (from->section != section->number || fixup->kind.is_relative) {
        diag_error(object->diag, fixup->position,
                   "cannot subtract '%s', which is undefined or in another section",
                   name_of(object, fixup->value.minus));
        return false;
    }
    fixup->value.addend = wrapping_sum(fixup->value.addend, (int64_t)(fixup->offset - from->value));
    fixup->value.minus = 0;
    fixup->kind.is_relative = true;
    return true;
}

static bool is_local(const SymbolRecord *record) {
    const SymbolDetails *details = record->details;
    return record_is_placed(record) &&
           (!details || (details->binding == STB_LOCAL && details->type != STT_GNU_IFUNC));
}

// The linker finds a piece of a mergeable section by symbol plus addend if the symbol is the
// section's, but by the symbol alone otherwise. So there the two must not be mixed up.
static void prefer_section_symbol(const Object *object, Fixup *fixup, const SymbolRecord *record) {
    const ObjSection *home = object->sections.items[record->section];
    if (home->spec.flags & SHF_TLS ||
        (home->spec.flags & SHF_MERGE && (fixup->value.addend != 0 || fixup->kind.is_relative)))
        return;
    fixup->value =
        (ObjValue){home->start, 0, wrapping_sum(fixup->value.addend, (int64_t)record->value)};
}

static bool can_be_relocated(Object *object, const Fixup *fixup) {
    const SymbolRecord *record = object_record(object, fixup->value.symbol);
    if (record->section == OBJ_EQUATED)
        diag_error(object->diag, fixup->position, "the expression is too complex for a relocation");
    else if (fixup->value.symbol && record->section == OBJ_UNDEFINED &&
             record_is_temporary(record) &&
             !(record->details && record->details->binding != STB_LOCAL))
        diag_error(object->diag, fixup->position, "the local label '%s' is not defined",
                   name_of(object, fixup->value.symbol));
    else
        return true;
    return false;
}

// Returns whether the fix-up stays, as a relocation.
static bool resolve_fixup(Object *object, const ObjSection *section, Fixup *fixup) {
    uint8_t *place = (uint8_t *)section->data.bytes + fixup->offset;
    SymbolRecord *record = object_record(object, fixup->value.symbol);
    if (record->section == OBJ_UNDEFINED && record->details)
        record->details->is_weak_target = false;
    bool names_absolute = record->section == OBJ_ABSOLUTE && fixup->kind.modifier;
    if (fixup->value.minus || (record->section >= OBJ_FIRST_SPECIAL && !names_absolute)) {
        fixup->value = object_simplify(object, fixup->value, false);
        if (fixup->value.minus && !remove_minus(object, section, fixup))
            return false;
        record = object_record(object, fixup->value.symbol);
    }
    bool needs_symbol = fixup->relocation || (fixup->kind.modifier &&
                                              object->target->prepare_fixup(object, fixup, place));
    if (!needs_symbol && value_is_constant(fixup->value) && !fixup->kind.is_relative) {
        fill_in(object, fixup, place, fixup->value.addend);
        return false;
    }
    if (!needs_symbol && is_local(record)) {
        if (fixup->kind.is_relative && record->section == section->number) {
            fill_in(object, fixup, place,
                    (int64_t)(record->value + fixup->value.addend - fixup->offset));
            return false;
        }
        prefer_section_symbol(object, fixup, record);
    }
    if (!can_be_relocated(object, fixup))
        return false;
    if (fixup->value.symbol)
        object_details(object, fixup->value.symbol)->is_used = true;
    if (!fixup->relocation)
        fixup->relocation = object->target->relocation_type(object, fixup);
    if (!fixup->relocation)
        diag_error(object->diag, fixup->position, "no relocation fits this %u-byte field",
                   fixup->kind.size);
    return true;
}

static void check_empty(Object *object, const ObjSection *section) {
    bool is_empty = section->fixups.count == 0;
    for (size_t i = 0; i < section->data.length; i++)
        is_empty &= section->data.bytes[i] == 0;
    if (!is_empty)
        diag_error(object->diag, NO_POSITION, "section '%.*s' can hold nothing but zeros",
                   STR_ARGS(section->spec.name));
}

static void resolve_section(Object *object, ObjSection *section) {
    if (section->spec.type == SHT_NOBITS)
        check_empty(object, section);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < section->fixups.count; i++)
        if (resolve_fixup(object, section, &section->fixups.items[i]))
            section->fixups.items[kept++] = section->fixups.items[i];
    section->fixups.count = kept;

    ObjSymbol partner = section->spec.linked_to;
    if (partner && !record_is_placed(object_record(object, partner)))
        diag_error(object->diag, NO_POSITION, "section '%.*s' is linked to the undefined '%s'",
                   STR_ARGS(section->spec.name), name_of(object, partner));
}

void object_resolve(Object *object) {
    for (ObjSymbol symbol = 1; symbol < object->symbols.count; symbol++)
        if (object->symbols.items[symbol].details)
            resolve_symbol(object, symbol);
    for (uint32_t i = 1; i < object->sections.count; i++)
        resolve_section(object, object->sections.items[i]);
    object_name_labels(object, false);
}
