// The types that need no header: __builtin_va_list, the names of __int128, and the machine's own.
#include "c/declaration.h"

static void declare_builtin_type(Parser *p, const char *name, Type *type) {
    bind(p, new_decl(p->arena, DECL_TYPEDEF, pp_intern(p->pp, str_from(name)), type, NO_POSITION));
}

static Type *make_va_list(Parser *p) {
    const Machine *machine = p->dialect->machine;
    Type *type = type_tagged(&p->types, TYPE_STRUCT,
                             pp_intern(p->pp, str_from(machine->va_list_tag)), NO_POSITION);
    Record *record = type->record;
    record->is_defined = true;
    record->member_count = machine->va_list_member_count;
    record->members = NEW_ARRAY(p->arena, Member, record->member_count);
    for (uint32_t i = 0; i < record->member_count; i++) {
        const VaListMember *member = &machine->va_list_members[i];
        record->members[i].name = pp_intern(p->pp, str_from(member->name));
        record->members[i].type =
            member->type == VA_POINTER
                ? p->types.void_pointer
                : basic_type(p, member->type == VA_SIGNED ? TYPE_INT : TYPE_UNSIGNED_INT);
    }
    lay_out_record(p, type, (Attributes){0}, 0);
    return machine->va_list_is_array ? type_array_of(&p->types, type, 1) : type;
}

void declare_builtin_types(Parser *p) {
    p->types.va_list = make_va_list(p);
    declare_builtin_type(p, "__builtin_va_list", p->types.va_list);
    declare_builtin_type(p, "__int128_t", basic_type(p, TYPE_INT128));
    declare_builtin_type(p, "__uint128_t", basic_type(p, TYPE_UNSIGNED_INT128));
    const struct {
        const char *name;
        Type *type;
    } extensions[] = {
        {"__builtin_ms_va_list", type_pointer_to(&p->types, basic_type(p, TYPE_CHAR))},
        {"__float80", basic_type(p, TYPE_LONG_DOUBLE)},
        {"__float128", basic_type(p, TYPE_FLOAT128)},
        {"__fp16", basic_type(p, TYPE_FP16)},
    };
    for (size_t i = 0; i < COUNT_OF(extensions); i++)
        if (machine_has_extension(p->dialect->machine, str_from(extensions[i].name)))
            declare_builtin_type(p, extensions[i].name, extensions[i].type);
}
