// The directives that define symbols and give them attributes.
#include "as/assembler.h"

static SymbolDetails *read_details(Assembler *assembler) {
    SymbolDetails *details = object_details(assembler->object, as_symbol(assembler));
    details->position = assembler->stream->position;
    return details;
}

static void set_binding(Assembler *assembler, int binding) {
    do {
        SymbolDetails *details = read_details(assembler);
        if (binding != STB_GLOBAL || details->binding == STB_LOCAL)
            details->binding = binding;
        details->is_declared_local = binding == STB_LOCAL;
    } while (as_accept(assembler, ','));
}

static void set_visibility(Assembler *assembler, int visibility) {
    do
        read_details(assembler)->visibility = visibility;
    while (as_accept(assembler, ','));
}

static void set_type(Assembler *assembler, int unused) {
    static const struct {
        const char *names[2];
        uint8_t type;
    } types[] = {
        {{"function", "stt_func"}, STT_FUNC},
        {{"object", "stt_object"}, STT_OBJECT},
        {{"notype", "stt_notype"}, STT_NOTYPE},
        {{"tls_object", "stt_tls"}, STT_TLS},
        {{"gnu_indirect_function", "stt_gnu_ifunc"}, STT_GNU_IFUNC},
        {{"common", "stt_common"}, STT_OBJECT},
    };
    (void)unused;
    SymbolDetails *details = read_details(assembler);
    as_accept(assembler, ',');
    if (!as_accept(assembler, '@') && !as_accept(assembler, '%') && !as_at_end(assembler))
        as_accept(assembler, '#');
    Str name = as_name(assembler);
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (word_is(name, types[i].names[0]) || word_is(name, types[i].names[1])) {
            if (details->type != STT_GNU_IFUNC || types[i].type != STT_FUNC)
                details->type = types[i].type;
            return;
        }
    if (!word_is(name, "gnu_unique_object"))
        as_error(assembler, "unknown symbol type '%.*s'", STR_ARGS(name));
    details->type = STT_OBJECT;
    details->binding = STB_GNU_UNIQUE;
}

static void set_size(Assembler *assembler, int unused) {
    (void)unused;
    SymbolDetails *details = read_details(assembler);
    as_expect(assembler, ',');
    details->size = as_expression(assembler);
}

static void require_undefined(Assembler *assembler, ObjSymbol symbol) {
    const SymbolRecord *record = object_record(assembler->object, symbol);
    if (record->section != OBJ_UNDEFINED)
        as_reject(assembler, "symbol '%.*s' is already defined",
                  STR_ARGS(object_details(assembler->object, symbol)->name));
}

// With no alignment given, a symbol is aligned to suit its size.
static void common(Assembler *assembler, int is_local) {
    Object *object = assembler->object;
    ObjSymbol symbol = as_symbol(assembler);
    SymbolDetails *details = object_details(object, symbol);
    as_expect(assembler, ',');
    uint64_t size = as_constant_in(assembler, 0, INT64_MAX, "the size"), alignment = 1;
    if (as_accept(assembler, ','))
        alignment = as_constant_in(assembler, 0, 1 << 30, "the alignment");
    else if (!details->is_declared_local)
        while (is_local ? alignment < 8 && 2 * alignment <= size : alignment < MIN(size, 16))
            alignment *= 2;
    if (alignment != 0 && !is_power_of_two(alignment))
        as_reject(assembler, "the alignment is not a power of two");
    if (is_local || object_record(object, symbol)->section != OBJ_COMMON)
        require_undefined(assembler, symbol);
    object_common(object, symbol, MAX(size, (uint64_t)details->size.addend), MAX(alignment, 1));
    if (is_local || details->is_declared_local) {
        details->position = assembler->stream->position;
        PUSH(assembler->arena, &assembler->local_commons, (LocalCommon){symbol, size});
    }
}

// These follow all that .bss was given directly.
static void place_local_commons(Assembler *assembler) {
    Object *object = assembler->object;
    for (uint32_t i = 0; i < assembler->local_commons.count; i++) {
        LocalCommon common = assembler->local_commons.items[i];
        const SymbolRecord *record = object_record(object, common.symbol);
        ObjSection *bss = stream_section_named(assembler->stream, STR(".bss"));
        if (record->section != OBJ_COMMON)
            continue;
        object_align(object, bss, record->value, 0, 0);
        object_define(object, bss, common.symbol);
        object_fill(object, bss, 0, common.size, record->details->position);
    }
}

void as_assign(Assembler *assembler, Str name, Assignment assignment) {
    Object *object = assembler->object;
    if (str_equal(name, STR("."))) {
        as_move_to(assembler, as_expression(assembler), 0);
        return;
    }
    const AsTarget *target = assembler->stream->target;
    if (target->read_alias && target->read_alias(assembler, name))
        return;
    ObjSymbol symbol = object_symbol(object, name);
    const char *text = assembler->at;
    ObjExpression expression = {.left = as_expression(assembler),
                                .position = assembler->stream->position};
    uint32_t section = object_record(object, symbol)->section;
    name = object_details(object, symbol)->name;
    if (assignment == ASSIGN_SET && (section == OBJ_ABSOLUTE || section == OBJ_EQUATED) &&
        !map_get(&assembler->deferred, name))
        symbol = object_supersede(object, symbol);
    require_undefined(assembler, symbol);
    object_equate(object, symbol, &expression);
    if (assignment == ASSIGN_DEFERRED)
        map_entry(&assembler->deferred, name)->value =
            arena_string(assembler->arena, (Str){text, assembler->at - text});
}

static void assign(Assembler *assembler, int assignment) {
    Str name = as_name(assembler);
    as_expect(assembler, ',');
    as_assign(assembler, name, assignment);
}

static void weak_reference(Assembler *assembler, int unused) {
    (void)unused;
    Object *object = assembler->object;
    ObjSymbol alias = as_symbol(assembler);
    as_expect(assembler, ',');
    ObjSymbol target = as_symbol(assembler);
    require_undefined(assembler, alias);
    stream_alias(assembler->stream, alias, target);
    object_details(object, alias)->is_dropped = true;
    object_details(object, alias)->is_weak_reference = true;
    object_details(object, target)->is_weak_target = true;
}

static void symbol_version(Assembler *assembler, int unused) {
    (void)unused;
    SymbolVersion version = {.symbol = as_symbol(assembler),
                             .position = assembler->stream->position};
    as_expect(assembler, ',');
    Str name = as_word(assembler);
    as_expect(assembler, '@');
    while (*assembler->at == '@' || char_is(*assembler->at, CHAR_NAME))
        assembler->at++;
    version.name = as_keep(assembler, (Str){name.text, assembler->at - name.text});
    if (as_accept(assembler, ',') &&
        !(version.removes_original = as_accept_word(assembler, "remove")) &&
        !(version.hides_original = as_accept_word(assembler, "hidden")) &&
        !(version.makes_original_local = as_accept_word(assembler, "local")))
        as_error(assembler, "expected 'local', 'hidden' or 'remove'");
    PUSH(assembler->arena, &assembler->versions, version);
}

// An undefined symbol takes the versioned name, and a defined one gains it as an alias. "@@@"
// means "@" for the first and "@@" for the second, and the plain name goes.
static void apply_version(Assembler *assembler, SymbolVersion version) {
    Object *object = assembler->object;
    SymbolDetails *details = object_details(object, version.symbol);
    bool is_defined = object_record(object, version.symbol)->section != OBJ_UNDEFINED;
    const char *triple = strstr(version.name.text, "@@@");
    if (triple)
        version.name =
            str_from(arena_format(assembler->arena, "%.*s%s", (int)(triple - version.name.text),
                                  version.name.text, triple + (is_defined ? 1 : 2)));
    if (!is_defined || triple || version.removes_original) {
        if (!object_name(object, version.symbol, version.name))
            diag_error(assembler->diag, version.position, "'%s' is already defined",
                       version.name.text);
        return;
    }
    ObjSymbol alias = object_symbol(object, version.name);
    object_details(object, alias)->binding = details->binding;
    object_details(object, alias)->visibility = details->visibility;
    stream_alias(assembler->stream, alias, version.symbol);
}

static void restrict_original(Object *object, SymbolVersion version) {
    if (object_record(object, version.symbol)->section == OBJ_UNDEFINED)
        return;
    if (version.hides_original)
        object_details(object, version.symbol)->visibility = STV_HIDDEN;
    if (version.makes_original_local)
        object_details(object, version.symbol)->binding = STB_LOCAL;
}

void as_finish_symbols(Assembler *assembler) {
    Object *object = assembler->object;
    place_local_commons(assembler);
    for (uint32_t i = 0; i < assembler->versions.count; i++)
        apply_version(assembler, assembler->versions.items[i]);
    for (uint32_t i = 0; i < assembler->versions.count; i++)
        restrict_original(object, assembler->versions.items[i]);
    // A section's name, if nothing else defines it, stands for the section's start.
    for (uint32_t i = 1; i < object->sections.count; i++) {
        ObjSection *section = object->sections.items[i];
        ObjSymbol symbol = object_find_symbol(object, section->spec.name);
        if (symbol && assembler->sources && !section->spec.subsection &&
            object_record(object, symbol)->section == OBJ_UNDEFINED) {
            stream_alias(assembler->stream, symbol, section->start);
            ObjSymbol end = object_label(object);
            object_define(object, section, end);
            object_details(object, symbol)->size = (ObjValue){end, section->start, 0};
            object_details(object, symbol)->is_dropped = true;
        }
    }
}

// Only a relocation at the present place can be asked for.
static void relocation(Assembler *assembler, int unused) {
    (void)unused;
    Stream *stream = assembler->stream;
    if (!as_accept_word(assembler, ".") || !as_accept(assembler, ','))
        as_reject(assembler, "'.reloc' is supported only at the offset '.'");
    uint32_t type = stream->target->relocation_named(as_word(assembler));
    if (!type)
        as_error(assembler, "unknown or unsupported relocation type");
    ObjValue value = as_accept(assembler, ',') ? as_expression(assembler) : (ObjValue){0};
    object_fixup(assembler->object, stream->section, stream->section->data.length, (FixupKind){0},
                 value, stream->position);
    LAST(&stream->section->fixups).relocation = type;
}

const Directive as_symbol_directives[] = {
    {".globl", set_binding, STB_GLOBAL},
    {".global", set_binding, STB_GLOBAL},
    {".weak", set_binding, STB_WEAK},
    {".local", set_binding, STB_LOCAL},
    {".hidden", set_visibility, STV_HIDDEN},
    {".internal", set_visibility, STV_INTERNAL},
    {".protected", set_visibility, STV_PROTECTED},
    {".type", set_type, 0},
    {".size", set_size, 0},
    {".comm", common, false},
    {".lcomm", common, true},
    {".set", assign, ASSIGN_SET},
    {".equ", assign, ASSIGN_SET},
    {".equiv", assign, ASSIGN_ONCE},
    {".eqv", assign, ASSIGN_DEFERRED},
    {".weakref", weak_reference, 0},
    {".symver", symbol_version, 0},
    {".reloc", relocation, 0},
    {0},
};
