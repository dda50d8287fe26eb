// The attributes of a declaration as a value: adding to it, merging two, and what one says of a
// use.
#include "c/declaration.h"

AttributeDetails *edit_details(Parser *p, Attributes *attributes) {
    AttributeDetails *details =
        arena_copy(p->arena, attribute_details(*attributes), sizeof *details);
    attributes->details = details;
    return details;
}

FeatureSet features_in_force(const Parser *p, Attributes attributes) {
    FeatureSet own = attribute_details(attributes)->features;
    return own ? own : p->features ? p->features : p->dialect->features;
}

Attributes merge_attributes(Parser *p, Attributes older, Attributes newer) {
    Attributes merged = {older.flags | newer.flags,
                         newer.flags & ATTRIBUTE_VISIBILITY ? newer.visibility : older.visibility,
                         newer.details ? newer.details : older.details};
    if (!older.details || !newer.details)
        return merged;
    AttributeDetails *details = edit_details(p, &merged);
#define INHERIT(member) details->member = details->member ? details->member : older.details->member
    INHERIT(assembler_name);
    INHERIT(section);
    INHERIT(target);
    details->features |= older.details->features;
    INHERIT(symbol_version);
    INHERIT(deprecation);
    INHERIT(call_error);
    INHERIT(call_warning);
    INHERIT(constructor_priority);
    INHERIT(destructor_priority);
    INHERIT(tls_model);
    INHERIT(returns_nonnull);
    details->unchecked |= older.details->unchecked;
    details->nonnull |= older.details->nonnull;
    INHERIT(cleanup);
    INHERIT(mode);
    INHERIT(vector_size);
    INHERIT(last_alignment);
    INHERIT(is_uninitialized);
    INHERIT(says_signed);
    INHERIT(size_arguments[0]);
    INHERIT(size_arguments[1]);
    INHERIT(layout);
    INHERIT(realigns_stack);
    INHERIT(is_windows);
    INHERIT(wants_guard);
    INHERIT(refuses_guard);
    INHERIT(refuses_profile);
    INHERIT(allocates);
    INHERIT(flattens);
    INHERIT(is_sealed);
    details->restraints |= older.details->restraints;
    details->alignment = MAX(details->alignment, older.details->alignment);
    if (details->format_style == FORMAT_NONE) {
        INHERIT(format_style);
        INHERIT(format_index);
        INHERIT(format_first_checked);
    }
    return merged;
}

void report_deprecated(Parser *p, const Name *name, Attributes attributes, Position at) {
    const char *reason = attribute_details(attributes)->deprecation;
    const char *rest = reason ? arena_format(&p->scratch, ": %s", reason) : "";
    if (attributes.flags & ATTRIBUTE_UNAVAILABLE)
        error_at(p, at, "'%s' is unavailable%s", name->text, rest);
    else
        warn_at(p, WARNING_DEPRECATED_DECLARATIONS, at, "'%s' is deprecated%s", name->text, rest);
}
