// Reading a unit's tree of entries for its functions, their inlined copies and its variables. One
// walk notes where each lies; names and places are worked out for those that are asked about.
#include "dwarf/reader.h"

// How many abstract origins and specifications are followed, which also ends a circle of them.
enum { LONGEST_ORIGIN_CHAIN = 16 };

typedef struct {
    uint64_t entry;  // its offset in the unit
    uint32_t caller; // one more than an index in `list`, or zero
    DwarfFunction *description;
} Scope;

struct UnitScopes {
    Vector(Scope) list;
    RangeIndex functions;
    RangeIndex variables; // the first byte of each
};

// Returns the fixed address that a variable's location gives, or zero.
static uint64_t variable_address(const DebugUnit *unit, FormValue location) {
    if (location.class != CLASS_BLOCK || location.length == 0)
        return 0;
    Cursor cursor = {unit->entries.section, location.number, location.number + location.length};
    uint8_t operation = cursor_byte(&cursor);
    if (operation == DW_OP_addr)
        return cursor_fixed(&cursor, unit->format.address_size);
    if (operation == DW_OP_addrx)
        return unit_address(unit, (FormValue){cursor_uleb(&cursor), 0, CLASS_ADDRESS_INDEX});
    if (unit->reader->file.header->e_type != ET_REL ||
        (operation != DW_OP_const4u && operation != DW_OP_const8u))
        return 0;
    // In an object, the relocation of a thread-local offset gives the variable's place.
    uint64_t address = cursor_fixed(&cursor, operation == DW_OP_const4u ? 4 : 8);
    operation = cursor.offset < cursor.end ? cursor_byte(&cursor) : 0;
    return operation == DW_OP_form_tls_address || operation == DW_OP_GNU_push_tls_address ? address
                                                                                          : 0;
}

static UnitScopes *scopes_of(DebugUnit *unit) {
    if (unit->scopes)
        return unit->scopes;
    Arena *arena = unit->reader->arena;
    UnitScopes *scopes = NEW(arena, UnitScopes);
    Vector(uint32_t) enclosing = {0}; // for each open list of children, as Scope's `caller`
    for (Cursor cursor = unit->entries; cursor.offset < cursor.end;) {
        Scope scope = {.entry = cursor.offset - unit->offset};
        DebugEntry entry;
        unit_read_entry(unit, &cursor, &entry);
        uint32_t function = enclosing.count ? LAST(&enclosing) : 0;
        uint64_t address;
        if (entry.tag == DW_TAG_subprogram || entry.tag == DW_TAG_inlined_subroutine) {
            scope.caller = entry.tag == DW_TAG_inlined_subroutine ? function : 0;
            unit_add_ranges(unit, &entry, &scopes->functions, scopes->list.count);
            PUSH(arena, &scopes->list, scope);
            function = scopes->list.count;
        } else if (entry.tag == DW_TAG_variable &&
                   (address = variable_address(unit, entry.slots[SLOT_LOCATION]))) {
            ranges_add(unit->reader, &scopes->variables, address, address + 1, scopes->list.count);
            PUSH(arena, &scopes->list, scope);
        }
        if (entry.has_children)
            PUSH(arena, &enclosing, function);
        else if (entry.tag == 0 && enclosing.count)
            enclosing.count--;
    }
    ranges_sort(&scopes->functions);
    ranges_sort(&scopes->variables);
    return unit->scopes = scopes;
}

static bool mangles_names(const DebugUnit *unit) {
    uint64_t language = unit->root.slots[SLOT_LANGUAGE].number;
    return language != DW_LANG_C89 && language != DW_LANG_C && language != DW_LANG_C99 &&
           language != DW_LANG_C11 && language != DW_LANG_Mips_Assembler;
}

// An entry leaves out what its origin says, so each fact comes from the first entry that has it.
static DwarfFunction *describe(DebugUnit *unit, Scope *scope) {
    if (scope->description)
        return scope->description;
    DwarfFunction *function = NEW(unit->reader->arena, DwarfFunction);
    const char *symbol = NULL;
    uint32_t line = 0;
    function->is_symbol_name = !mangles_names(unit);
    DebugEntry entry;
    const FormValue *slots = entry.slots;
    FormValue next = {scope->entry, 0, CLASS_UNIT_REFERENCE};
    for (unsigned i = 0; i < LONGEST_ORIGIN_CHAIN && (unit = unit_follow(unit, next, &entry));
         i++) {
        if (slots[SLOT_CALL_FILE].class != CLASS_ABSENT && i == 0)
            function->call =
                unit_place(unit, slots[SLOT_CALL_FILE].number, slots[SLOT_CALL_LINE].number);
        if (slots[SLOT_FILE].class != CLASS_ABSENT && !function->declaration.path)
            function->declaration = unit_place(unit, slots[SLOT_FILE].number, 0);
        if (!line)
            line = (uint32_t)slots[SLOT_LINE].number;
        if (!function->name)
            function->name = unit_string(unit, DEBUG_INFO, slots[SLOT_NAME]);
        if (!symbol)
            symbol = unit_string(unit, DEBUG_INFO, slots[SLOT_LINKAGE_NAME]);
        next = slots[SLOT_ORIGIN];
    }
    function->declaration.line = line;
    if (symbol) {
        function->name = symbol;
        function->is_symbol_name = true;
    }
    return scope->description = function;
}

const DwarfFunction *unit_find_function(DebugUnit *unit, uint64_t address) {
    UnitScopes *scopes = scopes_of(unit);
    const AddressRange *range = ranges_find(&scopes->functions, address);
    if (!range)
        return NULL;
    Scope *innermost = &scopes->list.items[range->item];
    for (Scope *scope = innermost; !describe(unit, scope)->caller && scope->caller;) {
        Scope *caller = &scopes->list.items[scope->caller - 1];
        describe(unit, scope)->caller = describe(unit, caller);
        scope = caller;
    }
    return innermost->description;
}

bool unit_find_variable(DebugUnit *unit, uint64_t address, SourcePlace *place) {
    UnitScopes *scopes = scopes_of(unit);
    const AddressRange *range = ranges_find(&scopes->variables, address);
    if (!range)
        return false;
    *place = describe(unit, &scopes->list.items[range->item])->declaration;
    return place->path != NULL;
}
