#include "shell/commands/details.h"

#include <stdlib.h>

typedef scn_status group_lister(scn_txn *, scn_id, scn_id *, size_t, size_t *);

/* Lists the others: an owner is always in its own group. */
static bool read_group(call *c, group_lister *list, scn_id entity, ids *others) {
    size_t count;
    if (!ok(c, list(c->txn, entity, NULL, 0, &count))) return false;
    others->items = reserve(others->items, &others->capacity, count, sizeof(scn_id));
    if (!ok(c, list(c->txn, entity, others->items, count, &count))) return false;
    others->count = 0;
    for (size_t i = 0; i < count; i++)
        if (others->items[i] != entity) others->items[others->count++] = others->items[i];
    return true;
}

static bool read_key(call *c, scn_id entity, scn_value *out_key) {
    scn_key key;
    scn_status status = scn_entity_get_key(c->txn, entity, &key);
    *out_key = null_value();
    if (status != SCN_OK) return status == SCN_NOT_FOUND || ok(c, status);
    *out_key = key.text ? string_value(key.text)
                        : (scn_value){.kind = SCN_KIND_INT, .integer = key.number};
    return true;
}

bool details_read(call *c, scn_id entity, details *s, const references *all) {
    s->referrers = references_to(all, entity, &s->referrer_count);
    scn_mat4 world;
    if (!ok(c, scn_entity_world(c->txn, entity, &world))) return false;
    for (size_t axis = 0; axis < 3; axis++) s->world[axis] = float_value(world.m[12 + axis]);
    return summary_read(c, entity, &s->summary) && parent_of(c, entity, &s->parent) &&
           ok(c, scn_entity_index(c->txn, entity, &s->index)) && read_key(c, entity, &s->key) &&
           ok(c, scn_entity_get_static(c->txn, entity, &s->is_static)) &&
           ok(c, scn_entity_is_shelved(c->txn, entity, &s->shelved)) &&
           read_group(c, scn_group_members, entity, &s->members) &&
           read_group(c, scn_group_owners, entity, &s->owners);
}

const char *details_component_name(const details *s, size_t index) {
    const scn_value *names = s->summary.components.data;
    return names[index].data;
}

bool details_read_component(call *c, const details *s, size_t index, scn_entry *room,
                            scn_value *out_fields) {
    scn_component_info info;
    if (!ok(c, scn_schema_get(c->txn, details_component_name(s, index), &info))) return false;
    for (size_t i = 0; i < info.field_count; i++) {
        const char *field = info.fields[i].name;
        room[i].key = string_value(field);
        if (!ok(c, scn_field_get(c->txn, s->summary.id, info.name, field, &room[i].value)))
            return false;
    }
    *out_fields = (scn_value){.kind = SCN_KIND_STRUCT, .data = room, .size = info.field_count};
    return true;
}

void details_free(details *s) {
    summary_free(&s->summary);
    free(s->members.items);
    free(s->owners.items);
}
