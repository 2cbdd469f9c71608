/* From an entity to its node. Only what the node's own plan names is ever set. */
#include "mirror.h"

#include <string.h>

typedef struct search {
    const tracker *tree;
    bool has_missed;
} search;

static object *find_node(void *context, scn_id entity) {
    search *nodes = context;
    object *found = node_of(table_get(&nodes->tree->by_entity, entity));
    nodes->has_missed = nodes->has_missed || !found;
    return found;
}

/* Gives the value the variable's type. A typed container refuses one without its types. */
static bool conform(mirror *self, const variant *node, const field *of, variant *value) {
    if (!of->as.is_typed && (!of->as.type || of->as.type == type_of(value))) return true;
    variant model = from_int(of->as.type);
    if (of->as.is_typed) gd.variant_get_named(node, &of->property, &model, &(GDExtensionBool){0});
    variant typed = of->as.is_typed ? CALL(&self->hooks, conform, value, &model)
                                    : CALL(&self->hooks, convert_to, value, &model);
    drop(&model);
    drop(value);
    *value = typed;
    return type_of(value) != TYPE(NIL);
}

void restore_field(mirror *self, object *target, const field *of, const scn_value *stored,
                   bool is_ready) {
    if (stored->kind == SCN_KIND_NULL && (of->flags & FIELD_OPTIONAL)) return;
    variant node = from_object(target), value;
    search nodes = {&self->tree};
    if (!decode(&(decoder){&self->hooks, find_node, &nodes}, stored, of->as, &value)) return;
    if (nodes.has_missed && !is_ready) {
        drop(&value);
        return;
    }
    GDExtensionBool is_set = of->flags & FIELD_STATE && type_of(&value) == TYPE(DICTIONARY);
    if (is_set)
        discard(CALL(&node, _load_state, &value));
    else if (!(of->flags & FIELD_STATE) && conform(self, &node, of, &value))
        gd.variant_set_named(&node, &of->property, &value, &is_set);
    drop(&value);
    if (is_set) return;
    variant name = wrap(TYPE(STRING_NAME), &of->property);
    discard(CALL(&self->hooks, refuse, &node, &name));
    drop(&name);
}

/* ---- Groups ---- */

static void change_group(const record *of, const handle *how, const char *group) {
    variant node = from_object(node_of(of)), name = from_string(group);
    discard(call(&node, how, ARGUMENTS(&name)));
    drop(&name);
}

/* A group that the scene gives the node is new since the save, unless the node had left it. */
static bool is_new_group(scn_txn *txn, const record *of, const groups *first, const char *name) {
    scn_value left;
    if (!first || !has_name(first->names, first->count, name)) return false;
    if (scn_field_get(txn, of->entity, "GodotOrigin", "left", &left) != SCN_OK) return true;
    for (size_t i = 0; left.kind == SCN_KIND_LIST && i < left.size; i++)
        if (is_text((const scn_value *)left.data + i, name)) return false;
    return true;
}

uint64_t hash_tags(mirror *self, scn_txn *txn, scn_id entity, groups *out) {
    size_t count = 0;
    scn_tag_instance few[16], *tags = few;
    if (scn_tag_list(txn, entity, few, COUNT_OF(few), &count) != SCN_OK) count = 0;
    if (count > COUNT_OF(few)) {
        tags = arena_take(&self->scratch, count, sizeof *tags);
        if (!tags || scn_tag_list(txn, entity, tags, count, &count) != SCN_OK) count = 0;
    }
    *out = (groups){.names = arena_take(&self->scratch, count, sizeof(const char *))};
    if (!out->names) count = 0;
    for (size_t i = 0; i < count; i++) {
        if (tags[i].tag[0] == '_' || (i && strcmp(tags[i].tag, tags[i - 1].tag) == 0)) continue;
        out->names[out->count++] = tags[i].tag;
        out->hash += hash_text(0, tags[i].tag);
    }
    return hash_number(0, out->hash);
}

void restore_groups(mirror *self, scn_txn *txn, record *of, const groups *stored) {
    const groups *now = groups_of(&self->tree, node_of(of));
    const groups *first = self->is_live ? NULL : of->first_groups;
    if (now->hash == stored->hash) return;
    for (size_t i = 0; i < now->count; i++)
        if (!has_name(stored->names, stored->count, now->names[i]) &&
            !is_new_group(txn, of, first, now->names[i]))
            change_group(of, &gd.names.remove_from_group, now->names[i]);
    for (size_t i = 0; i < stored->count; i++)
        if (!has_name(now->names, now->count, stored->names[i]))
            change_group(of, &gd.names.add_to_group, stored->names[i]);
}
