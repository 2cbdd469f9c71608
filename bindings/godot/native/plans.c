/* Plans and marks. */
#include "mirror.h"

#include <stdlib.h>
#include <string.h>

static uint64_t script_of(object *node) {
    variant script = {0};
    object *raw = NULL;
    GET(node, Object_get_script, &script);
    if (type_of(&script) == TYPE(OBJECT)) unwrap(&script, &raw);
    uint64_t id = raw ? gd.object_get_instance_id(raw) : 0;
    drop(&script);
    return id;
}

/* Nodes are of one kind if they have one class, one script and one list of properties. */
static uint64_t kind_of(object *node, uint64_t script, bool with_state) {
    handle class_name = {0};
    gd.object_get_class_name(node, gd.library, &class_name);
    uint64_t traits[] = {(uintptr_t)class_name.pointer, script, with_state, 0};
    drop_raw(TYPE(STRING_NAME), &class_name);
    bool has_list = false;
    INVOKE(node, Object_has_meta, &has_list, &gd.names.persist_properties);
    if (has_list) {
        variant self = from_object(node);
        variant name = wrap(TYPE(STRING_NAME), &gd.names.persist_properties);
        variant listed = CALL(&self, get_meta, &name);
        traits[3] = (uint64_t)gd.variant_hash(&listed);
        drop(&listed);
        drop(&name);
    }
    return hash_bytes(0, traits, sizeof traits);
}

/* Takes the component, the property, its type, its elements' type and the flags. */
static field field_from(arena *memory, const variant *at, const field *previous) {
    field made = {text_of(memory, &at[0]), text_of(memory, &at[1]), .flags = as_int(&at[4])};
    made.property = name_from(made.name);
    made.as = (declared){(variant_type)as_int(&at[2]), (variant_type)as_int(&at[3]),
                         made.flags & FIELD_TYPED};
    if (previous && strcmp(previous->component, made.component) == 0)
        made.component = previous->component;
    return made;
}

/* Takes the class, the script's path and the fields. */
static plan *plan_from(mirror *self, const variant *at) {
    enum { FIELD_WIDTH = 5 };
    arena *memory = &self->plan_memory;
    items fields = items_of(&at[2]);
    plan *made = arena_take(memory, 1, sizeof *made);
    field *each = arena_take(memory, fields.count, sizeof *each);
    if (!made || !each) return NULL;
    *made = (plan){.type = text_of(memory, &at[0]), text_of(memory, &at[1]), .fields = each};
    for (size_t i = 0; i < fields.count && items_of(&fields.at[i]).count == FIELD_WIDTH; i++)
        each[made->field_count++] =
            field_from(memory, items_of(&fields.at[i]).at, i ? &each[i - 1] : NULL);
    return made;
}

static plan *ask_for_plan(mirror *self, object *node, bool with_state) {
    variant asked = from_object(node), wants_fields = from_bool(with_state);
    variant answer = CALL(&self->hooks, plan_for, &asked, &wants_fields);
    items described = items_of(&answer);
    plan *made = described.count == 3 ? plan_from(self, described.at) : NULL;
    if (!made) fail(self, SCN_INVALID, text_of(&self->scratch, &answer));
    drop(&answer);
    return made;
}

static bool fit_marks(record *of, const plan *to) {
    mark *marks = calloc(FIXED_MARKS + to->field_count, sizeof *marks);
    if (marks && of->marks) memcpy(marks, of->marks, FIXED_MARKS * sizeof *marks);
    if (!marks) return false;
    free(of->marks);
    of->marks = marks;
    return true;
}

const plan *plan_of(mirror *self, record *of, object *node, bool with_state) {
    uint64_t script = script_of(node);
    if (of->plan && of->plan->script == script && of->plan->has_state == with_state)
        return of->plan;
    uint64_t kind = kind_of(node, script, with_state);
    plan *found = table_get(&self->plans, kind);
    if (!found) {
        found = ask_for_plan(self, node, with_state);
        if (!found) return NULL;
        found->script = script;
        found->has_state = with_state;
        found->space = space_of(node);
        table_put(&self->plans, kind, found);
    }
    if (self->plan_memory.failed || (self->is_live && !fit_marks(of, found))) {
        fail(self, SCN_NO_MEMORY, scn_status_text(SCN_NO_MEMORY));
        return NULL;
    }
    return of->plan = found;
}

void forget_plans(mirror *self) {
    for (size_t i = 0; i < self->plans.capacity; i++) {
        const plan *each = self->plans.slots[i].value;
        for (size_t j = 0; each && j < each->field_count; j++)
            drop_raw(TYPE(STRING_NAME), &each->fields[j].property);
    }
    for (size_t i = 0; i < self->tree.records.count; i++) {
        record *each = LIST_ITEMS(self->tree.records, record *)[i];
        forget_marks(each);
        each->plan = NULL;
    }
    table_free(&self->plans);
    arena_free(&self->plan_memory);
}

/* ---- Marks ---- */

static size_t mark_count(const record *of) {
    return of->marks && of->plan ? FIXED_MARKS + of->plan->field_count : 0;
}

void forget_marks(record *of) {
    for (size_t i = 0; i < mark_count(of); i++) of->marks[i] = (mark){0};
}

void settle_marks(mirror *self, scn_ticket *committed) {
    for (size_t i = 0; i < self->changed.count; i++) {
        record *each = LIST_ITEMS(self->changed, record *)[i];
        for (mark *at = each->marks; at && at < each->marks + mark_count(each); at++)
            *at = committed ? (mark){at->recorded, at->recorded}
                            : (mark){at->committed, at->committed};
        if (!committed) continue;
        scn_id entity = SCN_NO_ID;
        if (each->introduced == self->pass)
            scn_ticket_resolve(committed, each->placeholder, &entity, NULL);
        if (entity != each->entity) set_entity(&self->tree, each, entity);
        each->is_published = entity != SCN_NO_ID;
        if (!each->is_published) forget_marks(each);
    }
    self->changed.count = 0;
}

static uint64_t hash_entity(const scn_value *value, scn_txn *txn) {
    scn_key key = {.number = (int64_t)value->size};
    if (txn && scn_entity_get_key(txn, (scn_id)value->integer, &key) != SCN_OK) key.number = 0;
    return hash_number(SCN_KIND_ENTITY, (uint64_t)key.number);
}

uint64_t hash_value(const scn_value *value, scn_txn *txn) {
    uint64_t hash = SCN_KIND_LIST;
    const scn_value *values = value->data;
    const scn_entry *entries = value->data;
    switch (value->kind) {
    case SCN_KIND_NULL: return 1;
    case SCN_KIND_FLOAT:
    case SCN_KIND_FLOAT32: return hash_bytes(SCN_KIND_FLOAT, &value->real, sizeof value->real);
    case SCN_KIND_STRING:
    case SCN_KIND_BYTES: return hash_bytes(value->kind, value->data, value->size);
    case SCN_KIND_ENTITY: return hash_entity(value, txn);
    case SCN_KIND_LIST:
        for (size_t i = 0; i < value->size; i++)
            hash = hash_number(hash, hash_value(&values[i], txn));
        return hash;
    case SCN_KIND_MAP:
    case SCN_KIND_STRUCT:
        for (size_t i = 0; i < value->size; i++)
            hash +=
                hash_number(hash_value(&entries[i].key, txn), hash_value(&entries[i].value, txn));
        return hash_number(SCN_KIND_MAP, hash);
    default: return hash_number(value->kind, (uint64_t)value->integer);
    }
}
