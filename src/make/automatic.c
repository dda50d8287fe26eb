// The variables that a recipe sees: the automatic ones, which are worked out only when asked for,
// in front of the target's own and those that it inherits.
#include "make/graph_state.h"
#include "make/walk.h"

typedef struct {
    Scope scope;
    Target *target;
    Str stem;
} RecipeScope;

static bool is_listed(const Prerequisite *prerequisite, bool order_only) {
    return prerequisite->is_order_only == order_only && !prerequisite->is_extra &&
           !prerequisite->is_deferred;
}

static Str first_prerequisite(const Target *target) {
    if (target->has_default_recipe)
        return target->path;
    for (uint32_t i = 0; i < target->prerequisites.count; i++)
        if (is_listed(&target->prerequisites.items[i], false))
            return target_resolve(target->prerequisites.items[i].target)->path;
    return STR("");
}

// With no pattern to give a stem, it is the name less a known suffix.
static Str stem_of(const Make *make, const Target *target, Str name) {
    if (target->stem.text)
        return target->stem;
    const PrerequisiteList *suffixes = &make->graph->suffixes->prerequisites;
    for (uint32_t i = 0; i < suffixes->count; i++) {
        Str suffix = suffixes->items[i].target->name;
        if (name.length > suffix.length && str_ends_with(name, suffix))
            return (Str){name.text, name.length - suffix.length};
    }
    return STR("");
}

static bool is_newer(Make *make, Target *prerequisite, const Target *target) {
    if (target->time == TIME_UNKNOWN) // in a second expansion
        return false;
    // It may have been made, with the rest of its group, since it was judged.
    Timestamp time = final_time(make, prerequisite);
    return make->options.always_make || target->time == TIME_MISSING || time == TIME_MISSING ||
           time > target->time;
}

// The value of $^, $+, $? or $|.
static Str list_prerequisites(Make *make, const Target *target, char kind) {
    const PrerequisiteList *list = &target->prerequisites;
    uint32_t mark = ++make->graph->mark;
    // One that is both normal and order-only counts as normal.
    for (uint32_t i = 0; kind == '|' && i < list->count; i++)
        if (is_listed(&list->items[i], false))
            target_resolve(list->items[i].target)->mark = mark;

    Buffer text = {.arena = make->arena};
    for (uint32_t i = 0; i < list->count; i++) {
        Target *prerequisite = target_resolve(list->items[i].target);
        if (!is_listed(&list->items[i], kind == '|') ||
            (kind != '+' && prerequisite->mark == mark) ||
            (kind == '?' && !is_newer(make, prerequisite, target)))
            continue;
        prerequisite->mark = mark;
        Str archive;
        Str name = prerequisite->path;
        split_member(prerequisite->path, &archive, &name);
        if (text.length != 0)
            buffer_byte(&text, ' ');
        buffer_str(&text, name);
    }
    return (Str){buffer_terminate(&text), text.length};
}

Str automatic_value(Make *make, Target *target, char name) {
    Str file = target->path;
    Str member = STR("");
    bool is_member = split_member(target->path, &file, &member);
    switch (name) {
    case '@':
        return file;
    case '%':
        return member;
    case '*':
        return stem_of(make, target, is_member ? member : file);
    case '<':
        return first_prerequisite(target);
    default:
        return list_prerequisites(make, target, name);
    }
}

static bool look_up_automatic(Make *make, void *context, char name, Str *value) {
    const RecipeScope *scope = context;
    *value =
        name == '*' && scope->stem.text ? scope->stem : automatic_value(make, scope->target, name);
    if (name == '*' || name == '@' || name == '%') // these may be parts of a name
        value->text = arena_string(make->arena, *value);
    return true;
}

static const Scope *target_scope(Make *make, Target *target) {
    if (!target->scope) {
        const Target *named = first_rule(target);
        const Scope *parent = named->parent ? target_scope(make, named->parent) : NULL;
        target->scope = scope_for_target(make, target->name, named->variables, parent);
    }
    return target->scope;
}

Scope *recipe_scope(Make *make, Target *target, Str stem) {
    RecipeScope *front = NEW(make->arena, RecipeScope);
    front->target = target;
    front->stem = stem;
    front->scope = (Scope){
        .parent = target_scope(make, target), .automatic = look_up_automatic, .context = front};
    return &front->scope;
}
