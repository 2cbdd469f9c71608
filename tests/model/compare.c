/* Comparing a database, and its change log, with the oracle. */
#include "db/entities/hierarchy.h"
#include "db/entities/tag.h"
#include "db/scene/validate.h"
#include "db/schema/schema.h"
#include "scenedb/group.h"
#include "scenedb/transform.h"
#include "tests/model/trial.h"

/* ---- The whole state ---- */

/* The oracle's types in the order they were defined. */
static size_t ranked_types(const scene *s, size_t out[TYPES]) {
    size_t count = 0;
    for (unsigned rank = 1; rank <= s->last_rank; rank++)
        for (size_t type = 0; type < TYPES; type++)
            if (s->types[type].rank == rank) out[count++] = type;
    return count;
}

static void compare_children(scn_txn *txn, const scene *s, scn_id parent) {
    id_list children = children_of(s, parent);
    assert_ids(read_children(txn, parent), children);
    for (size_t i = 0, index; i < children.count; i++) {
        assert_ok(scn_entity_index(txn, children.ids[i], &index));
        assert_int_equal(index, i);
    }
}

static void compare_basics(scn_txn *txn, const scene *s, scn_id id) {
    const entity *e = at(s, id);
    const char *name;
    assert_ok(scn_entity_get_name(txn, id, &name));
    assert_string_equal(name, e->name);

    bool enabled, is_static, shelved;
    assert_ok(scn_entity_get_enabled(txn, id, &enabled));
    assert_ok(scn_entity_get_static(txn, id, &is_static));
    assert_ok(scn_entity_is_shelved(txn, id, &shelved));
    assert_int_equal(enabled, !e->disabled);
    assert_int_equal(is_static, e->is_static);
    assert_int_equal(shelved, forest_of(s, id) == SCN_SHELF);

    scn_id other;
    assert_status(scn_entity_parent(txn, id, &other),
                  is_forest(e->parent) ? SCN_NOT_FOUND : SCN_OK);
    if (!is_forest(e->parent)) assert_int_equal(other, e->parent);

    scn_key key;
    assert_status(scn_entity_get_key(txn, id, &key), e->key ? SCN_OK : SCN_NOT_FOUND);
    if (!e->key) return;
    assert_true(keys_equal(&key, e->key));
    assert_ok(scn_entity_find_key(txn, e->key, &other));
    assert_int_equal(other, id);
}

static void compare_tags(scn_txn *txn, const entity *e, scn_id id) {
    scn_tag_instance *tags = lasting(e->tag_count, sizeof *tags);
    size_t count;
    assert_ok(scn_tag_list(txn, id, tags, e->tag_count, &count));
    assert_int_equal(count, e->tag_count);
    for (size_t i = 0; i < count; i++) {
        assert_string_equal(tags[i].tag, e->tags[i].tag);
        assert_int_equal(tags[i].key, e->tags[i].key);
    }
}

static void compare_components(scn_txn *txn, const scene *s, scn_id id, const size_t *types,
                               size_t type_count) {
    const char *names[TYPES];
    size_t count, seen = 0;
    assert_ok(scn_component_list(txn, id, names, TYPES, &count));
    for (const size_t *type = types; type < types + type_count; type++) {
        const row *held = at(s, id)->components[*type];
        if (!held) continue;
        assert_true(seen < count);
        assert_string_equal(names[seen++], type_name(s, *type));
        for (size_t f = 0; f < FIELDS; f++) {
            if (!s->types[*type].fields[f].rank) continue;
            scn_value value;
            assert_ok(scn_field_get(txn, id, catalog[*type].name, field_name(s, *type, f), &value));
            assert_value(value, held->fields[f]);
        }
    }
    assert_int_equal(count, seen);
    scn_mat4 world;
    assert_ok(scn_entity_world(txn, id, &world));
    assert_same_place(world, world_of(s, id));
}

static void compare_groups(scn_txn *txn, const scene *s) {
    id_list *owners = lasting(s->last_id + 1, sizeof *owners);
    for (scn_id id = 1; id <= s->last_id; id++) {
        if (at(s, id)->alive) owners[id] = read_list(txn, scn_group_owners, id);
    }
    size_t *matched = lasting(s->last_id + 1, sizeof *matched);
    for (scn_id id = 1; id <= s->last_id; id++) {
        id_list group = at(s, id)->group;
        if (at(s, id)->alive) assert_ids(read_list(txn, scn_group_members, id), group);
        for (const scn_id *member = group.ids; group.count--; member++) {
            assert_true(matched[*member] < owners[*member].count);
            assert_int_equal(owners[*member].ids[matched[*member]++], id);
        }
    }
    for (scn_id id = 1; id <= s->last_id; id++) assert_int_equal(owners[id].count, matched[id]);
}

static void compare_type(scn_txn *txn, const scene *s, size_t type) {
    const stored_type *stored = &s->types[type];
    scn_component_info info;
    assert_ok(scn_schema_get(txn, catalog[type].name, &info));
    size_t count = 0;
    for (size_t f = 0; f < FIELDS; f++) {
        if (!stored->fields[f].rank) continue;
        size_t position = 0;
        for (const stored_field *other = stored->fields; other < stored->fields + FIELDS; other++)
            position += other->rank && other->rank < stored->fields[f].rank;
        assert_true(position < info.field_count);
        assert_string_equal(info.fields[position].name, field_name(s, type, f));
        assert_int_equal(info.fields[position].type, field_type(s, type, f));
        assert_int_equal(info.fields[position].count, catalog[type].fields[f].count);
        assert_value(info.fields[position].default_value, stored->defaults.fields[f]);
        count++;
    }
    assert_int_equal(info.field_count, count);
    uint64_t holders;
    assert_ok(scn_schema_count(txn, catalog[type].name, &holders));
    for (scn_id id = 1; id <= s->last_id; id++) holders -= at(s, id)->components[type] != NULL;
    assert_int_equal(holders, 0);
}

static void compare_tag_types(scn_txn *txn, const scene *s) {
    scn_tag_info types[32] = {0};
    size_t count;
    assert_ok(scn_tag_list_types(txn, "", types, COUNT_OF(types), &count));
    assert_true(count <= COUNT_OF(types));
    for (size_t i = 0; i < count; i++)
        assert_true(types[i].entities > 0 &&
                    (i == 0 || strcmp(types[i - 1].tag, types[i].tag) < 0));
    for (const entity *e = s->entities + 1; e <= s->entities + s->last_id; e++) {
        for (size_t n = 0; n < e->tag_count; n++) {
            if (n > 0 && strcmp(e->tags[n - 1].tag, e->tags[n].tag) == 0) continue;
            size_t i = 0;
            while (i < count && strcmp(types[i].tag, e->tags[n].tag) != 0) i++;
            assert_true(i < count);
            types[i].entities--;
        }
    }
    for (size_t i = 0; i < count; i++) assert_int_equal(types[i].entities, 0);
}

static void compare_meta(scn_txn *txn, const scene *s) {
    scn_named_value values[METAS];
    size_t count, seen = 0;
    assert_ok(scn_meta_list(txn, values, METAS, &count));
    for (size_t slot = 0; slot < METAS; slot++) {
        bool present = s->meta[slot].kind != SCN_KIND_NULL;
        scn_value value;
        assert_status(scn_meta_get(txn, meta_names[slot], &value),
                      present ? SCN_OK : SCN_NOT_FOUND);
        if (!present) continue;
        assert_value(value, s->meta[slot]);
        assert_true(seen < count);
        assert_string_equal(values[seen].name, meta_names[slot]);
        assert_value(values[seen++].value, s->meta[slot]);
    }
    assert_int_equal(count, seen);
    uint64_t version;
    assert_ok(scn_user_version_get(txn, &version));
    assert_int_equal(version, s->user_version);
}

void compare_scene(scn_txn *txn, const scene *s) {
    size_t types[TYPES] = {0}, type_count = ranked_types(s, types), count;
    const char *names[TYPES];
    assert_ok(scn_schema_list(txn, names, TYPES, &count));
    assert_int_equal(count, type_count);
    for (size_t i = 0; i < count; i++) {
        assert_string_equal(names[i], type_name(s, types[i]));
        compare_type(txn, s, types[i]);
    }

    scn_stats stats = {sizeof stats};
    assert_ok(scn_txn_stats(txn, &stats));
    assert_int_equal(stats.entities, population(s));
    assert_int_equal(stats.shelved, subtree_of(s, SCN_SHELF).count - 1);
    assert_int_equal(stats.component_types, type_count);
    compare_children(txn, s, SCN_SCENE);
    compare_children(txn, s, SCN_SHELF);
    for (scn_id id = 0; id <= s->last_id + 1; id++) {
        bool alive;
        if (scn_entity_is_alive(txn, id, &alive) != SCN_OK || alive != at(s, id)->alive)
            fail_msg("entity %zu is wrongly %s", (size_t)id, alive ? "alive" : "gone");
        if (!alive) continue;
        compare_basics(txn, s, id);
        compare_children(txn, s, id);
        compare_tags(txn, at(s, id), id);
        compare_components(txn, s, id, types, type_count);
        stats.groups -= at(s, id)->group.count > 0;
    }
    assert_int_equal(stats.groups, 0);
    compare_groups(txn, s);
    compare_tag_types(txn, s);
    compare_meta(txn, s);
    if (sdb_validate(txn) != SCN_OK) fail_msg("%s", scn_txn_error(txn)->message);
}

/* ---- The change log ---- */

typedef struct log_check {
    scn_txn *old_txn, *txn;
    const sdb_log_range *ranges; /* by topic, then id */
    size_t count;
    const scene *before, *after;
} log_check;

static int compare_with_range(const void *sought, const void *item) {
    const sdb_log_range *a = sought, *b = item;
    if (a->topic != b->topic) return a->topic < b->topic ? -1 : 1;
    return a->first < b->first ? -1 : a->first >= b->first + b->count;
}

static bool is_logged(const log_check *c, scn_change_kind kind, uint64_t subject, scn_id id) {
    sdb_log_range sought = {sdb_topic(kind, subject), id};
    return c->count && bsearch(&sought, c->ranges, c->count, sizeof sought, compare_with_range);
}

static void require(const log_check *c, scn_change_kind kind, uint64_t subject, scn_id id) {
    if (!is_logged(c, kind, subject, id))
        fail_msg("the log lacks a change of kind %d to entity %zu", kind, (size_t)id);
}

static bool rows_equal(const row *a, const row *b) {
    for (size_t f = 0; a && b && a != b && f < FIELDS; f++)
        if (!values_equal(a->fields[f], b->fields[f])) return false;
    return !a == !b;
}

static bool is_altered(const log_check *c, size_t type) {
    const stored_type *a = &c->before->types[type], *b = &c->after->types[type];
    for (size_t f = 0; f < FIELDS; f++)
        if (a->fields[f].rank != b->fields[f].rank ||
            a->fields[f].renamed != b->fields[f].renamed ||
            a->fields[f].widened != b->fields[f].widened)
            return true;
    return a->rank != b->rank || a->renamed != b->renamed ||
           !rows_equal(&a->defaults, &b->defaults);
}

static void require_tags_lost(const log_check *c, const entity *from, const entity *to, scn_id id) {
    for (size_t i = 0; i < from->tag_count; i++) {
        const scn_tag_instance *tag = &from->tags[i];
        bool kept = false;
        for (size_t n = 0; n < to->tag_count; n++)
            kept |= to->tags[n].key == tag->key && strcmp(to->tags[n].tag, tag->tag) == 0;
        if (!kept) require(c, SCN_CHANGE_TAG, sdb_tag_find(c->txn, tag->tag), id);
    }
}

static void require_entity(const log_check *c, scn_id id) {
    const entity *a = at(c->before, id), *b = at(c->after, id);
    if (a->alive != b->alive)
        require(c, b->alive ? SCN_CHANGE_CREATED : SCN_CHANGE_DESTROYED, 0, id);
    require_tags_lost(c, a, b, id);
    require_tags_lost(c, b, a, id);
    for (size_t type = 0; type < TYPES; type++) {
        const row *old = a->components[type], *now = b->components[type];
        /* A change to the schema stands for the values that it changes. */
        if (is_altered(c, type) ? !old != !now : !rows_equal(old, now))
            require(c, SCN_CHANGE_COMPONENT, sdb_type_find(c->txn, catalog[type].name)->number, id);
    }
    size_t size = a->group.count * sizeof(scn_id);
    if (a->group.count != b->group.count || (size && memcmp(a->group.ids, b->group.ids, size) != 0))
        require(c, SCN_CHANGE_GROUP, 0, id);
    if (!a->alive || !b->alive) return;
    if (a->parent != b->parent) require(c, SCN_CHANGE_MOVED, 0, id);
    if (sdb_link_get(c->old_txn, id).sort != sdb_link_get(c->txn, id).sort &&
        !is_logged(c, SCN_CHANGE_MOVED, 0, id))
        require(c, SCN_CHANGE_REORDERED, 0, id);
    if (strcmp(a->name, b->name) != 0) require(c, SCN_CHANGE_RENAMED, 0, id);
    if (forest_of(c->before, id) != forest_of(c->after, id)) require(c, SCN_CHANGE_SHELVED, 0, id);
    if (!keys_equal(a->key, b->key)) require(c, SCN_CHANGE_KEY, 0, id);
    if (a->disabled != b->disabled) require(c, SCN_CHANGE_ENABLED, 0, id);
    if (a->is_static != b->is_static) require(c, SCN_CHANGE_STATIC, 0, id);
}

static id_list children_left_in_place(const log_check *c, const scene *s, scn_id parent) {
    id_list all = children_of(s, parent), left = {all.ids, 0};
    for (const scn_id *id = all.ids; id < all.ids + all.count; id++)
        if (at(c->before, *id)->alive && at(c->after, *id)->alive &&
            !is_logged(c, SCN_CHANGE_MOVED, 0, *id) && !is_logged(c, SCN_CHANGE_REORDERED, 0, *id))
            left.ids[left.count++] = *id;
    return left;
}

static void require_order(const log_check *c, scn_id parent) {
    assert_ids(children_left_in_place(c, c->after, parent),
               children_left_in_place(c, c->before, parent));
}

void compare_log(scn_txn *old_txn, scn_txn *txn, const scene *before, const scene *after) {
    bool logged = scn_txn_revision(txn) > scn_txn_revision(old_txn);
    sdb_buffer ranges = {0};
    sdb_log_entry entry;
    if (logged)
        assert_true(sdb_log_read(&txn->store, scn_txn_revision(txn), &entry) && !entry.reset);
    for (sdb_log_range range; logged && sdb_log_next(&txn->store, &entry, &range);)
        sdb_buffer_append(&ranges, &range, sizeof range);
    log_check c = {
        old_txn, txn,  lasting_copy(ranges.data, ranges.size), ranges.size / sizeof *c.ranges,
        before,  after};
    sdb_buffer_free(&ranges);

    for (scn_id id = 1; id <= after->last_id; id++) {
        if (!at(before, id)->alive && !at(after, id)->alive) continue;
        require_entity(&c, id);
        require_order(&c, id);
    }
    require_order(&c, SCN_SCENE);
    require_order(&c, SCN_SHELF);
    for (size_t type = 0; type < TYPES; type++)
        if (is_altered(&c, type))
            require(&c, SCN_CHANGE_SCHEMA, sdb_type_find(txn, catalog[type].name)->number, 0);
    bool meta_changed = before->user_version != after->user_version;
    for (size_t slot = 0; slot < METAS; slot++)
        meta_changed |= !values_equal(before->meta[slot], after->meta[slot]);
    if (meta_changed) require(&c, SCN_CHANGE_META, 0, 0);
}
