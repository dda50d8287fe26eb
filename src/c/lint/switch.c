// Switches that leave values of an enum unhandled.
#include "c/lint/lint.h"

static bool is_handled(const Switch *table, __int128 value) {
    uint32_t low = 0;
    uint32_t high = table->count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if ((__int128)table->cases[middle].high < value)
            low = middle + 1;
        else
            high = middle;
    }
    return low < table->count && (__int128)table->cases[low].low <= value;
}

void lint_switch(Parser *p, Position at, const Type *type, const Switch *table) {
    if (!table->otherwise)
        warn_at(p, WARNING_SWITCH_DEFAULT, at, "switch missing default case");
    Warning warning =
        table->otherwise || !wants(p, WARNING_SWITCH) ? WARNING_SWITCH_ENUM : WARNING_SWITCH;
    if (type->kind != TYPE_ENUM || !wants(p, warning))
        return;
    for (uint32_t i = 0; i < type->record->member_count; i++) {
        const Decl *enumerator = type->record->enumerators[i];
        if (!is_handled(table, enumerator_value(enumerator)) &&
            !(enumerator->attributes.flags & ATTRIBUTE_UNUSED))
            warn_at(p, warning, at, "enumeration value '%s' not handled in switch",
                    enumerator->name->text);
    }
}
