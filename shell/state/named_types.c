#include "shell/state/named_types.h"

#include <stdlib.h>

bool type_set_open(call *c, type_set *set) {
    *set = (type_set){0};
    if (!ok(c, scn_schema_types(c->txn, &set->all))) return false;
    set->has_enum = allocate(set->all.enum_count, sizeof(bool));
    set->has_struct = allocate(set->all.struct_count, sizeof(bool));
    set->is_used_early = allocate(set->all.struct_count, sizeof(bool));
    set->is_ordered = allocate(set->all.struct_count, sizeof(bool));
    set->order = allocate(set->all.struct_count, sizeof(size_t));
    return true;
}

void type_set_free(type_set *set) {
    free(set->has_enum);
    free(set->has_struct);
    free(set->is_used_early);
    free(set->is_ordered);
    free(set->order);
}

static bool add_type(call *c, type_set *set, const char *type, const scn_struct_desc *user);

/* The recursion ends within SCN_MAX_NAMED_TYPES. */
bool type_set_add_struct(call *c, type_set *set, size_t position) {
    if (set->has_struct[position]) return true;
    set->has_struct[position] = true;
    const scn_struct_desc *added = &set->all.structs[position];
    for (size_t i = 0; i < added->member_count; i++)
        if (!add_type(c, set, added->members[i].type, added)) return false;
    set->order[set->struct_count++] = position;
    set->is_ordered[position] = true;
    return true;
}

/* `user` is the struct that has a field of the type, or NULL. A struct may name itself. */
static bool add_type(call *c, type_set *set, const char *type, const scn_struct_desc *user) {
    scn_type_info info = {.element = type};
    while (info.element) {
        if (!ok(c, scn_schema_type_info(c->txn, info.element, &info))) return false;
        if (info.key && !add_type(c, set, info.key, user)) return false;
    }
    set->can_refer |= info.type == SCN_ENTITY || info.type == SCN_ANY;
    for (size_t i = 0; info.type == SCN_ENUM && i < set->all.enum_count; i++)
        set->has_enum[i] |= strcmp(set->all.enums[i].name, info.name) == 0;
    for (size_t i = 0; info.type == SCN_STRUCT && i < set->all.struct_count; i++) {
        const scn_struct_desc *used = &set->all.structs[i];
        if (used == user || strcmp(used->name, info.name) != 0) continue;
        set->is_used_early[i] |= set->has_struct[i] && !set->is_ordered[i];
        return type_set_add_struct(c, set, i);
    }
    return true;
}

bool type_set_add(call *c, type_set *set, const char *type) { return add_type(c, set, type, NULL); }
