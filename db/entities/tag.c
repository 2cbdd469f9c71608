/* A tag's set holds the entities with any instance of it. Only an entity with keyed instances of a
 * tag lists its instances of that tag, the keyless one among them under key 0. */
#include "db/entities/tag.h"

#include "db/entities/hierarchy.h"
#include "storage/support/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static sdb_pairs name_index(scn_txn *txn) {
    return sdb_pairs_of(txn, SDB_COLUMN_INDEXES, SDB_INDEX_TAGS);
}

static sdb_pairs subtypes_of(scn_txn *txn, uint64_t tag) {
    return sdb_pairs_of(txn, SDB_COLUMN_TAG_SUBTYPES, tag);
}

static sdb_pairs instances_of(scn_txn *txn, scn_id id) {
    return sdb_pairs_of(txn, SDB_COLUMN_TAG_INSTANCES, id);
}

/* ---- Types ---- */

const char *sdb_tag_name(scn_txn *txn, uint64_t tag) {
    const char *name = sdb_blobs_get_text(&txn->store, SDB_COLUMN_TAG_NAMES, tag, NULL);
    if (!*name) sdb_store_damaged(&txn->store, "tag %" PRIu64 " has no name", tag);
    return name;
}

uint64_t sdb_tag_find(scn_txn *txn, const char *name) {
    uint64_t hash = sdb_hash(name, strlen(name));
    for (uint64_t tag = 0; sdb_pairs_find(name_index(txn), hash, tag + 1, &tag);) {
        if (!strcmp(sdb_tag_name(txn, tag), name)) return sdb_topic_subject(tag);
    }
    return 0;
}

void sdb_tag_family(scn_txn *txn, const char *name, scn_tag_match match, sdb_ids *out_tags) {
    uint64_t tag = sdb_tag_find(txn, name);
    if (!tag) return;
    sdb_ids_push(out_tags, tag);
    if (match == SCN_TAG_FAMILY) sdb_pairs_keys(subtypes_of(txn, tag), out_tags);
    sdb_txn_check_memory(txn, out_tags->failed);
}

static uint64_t define_one(scn_txn *txn, const char *name, const uint64_t *supertypes,
                           size_t count) {
    uint64_t tag = sdb_topic_subject(sdb_counter_add(txn, SDB_COUNTER_TAGS, 1));
    size_t size = strlen(name);
    sdb_blobs_put(&txn->store, SDB_COLUMN_TAG_NAMES, tag, (sdb_bytes){name, size + 1});
    sdb_pairs_insert(name_index(txn), (sdb_pair){sdb_hash(name, size), tag});
    for (size_t at = 0; at < count; at++)
        sdb_pairs_insert(subtypes_of(txn, supertypes[at]), (sdb_pair){tag, 0});
    return tag;
}

/* Finds a checked name, or defines it after its supertypes. */
static uint64_t intern(scn_txn *txn, const char *name) {
    uint64_t tag = txn->last_tag, lineage[SCN_MAX_NAME];
    if (tag && !strcmp(sdb_tag_name(txn, tag), name)) return tag;
    if ((txn->last_tag = sdb_tag_find(txn, name))) return txn->last_tag;
    char prefix[SCN_MAX_NAME + 1];
    size_t size = sdb_text_copy_out(name, strlen(name), prefix, sizeof prefix), count = 0;
    for (size_t end = 1; end <= size; end++) {
        if (end < size && prefix[end] != '.') continue;
        prefix[end] = '\0';
        tag = sdb_tag_find(txn, prefix);
        if (!tag) tag = define_one(txn, prefix, lineage, count);
        lineage[count++] = tag;
        prefix[end] = '.';
    }
    return tag;
}

static scn_status check_name(scn_txn *txn, const char *name) {
    return sdb_check_short_name(&txn->error, "a tag name", name);
}

static bool matches(const char *name, const char *wanted, scn_tag_match match) {
    size_t size = strlen(wanted);
    return size && !strncmp(name, wanted, size) &&
           (!name[size] || (name[size] == '.' && match == SCN_TAG_FAMILY));
}

/* ---- Adding ---- */

static bool lists_instances(scn_txn *txn, scn_id id, uint64_t tag) {
    uint64_t key;
    return sdb_pairs_find(instances_of(txn, id), tag, 0, &key);
}

static void add_instance(scn_txn *txn, scn_id id, uint64_t tag, scn_tag_key key) {
    bool had = !sdb_set_put(txn, sdb_tag_set(tag), id, sdb_bit(id), true);
    bool listed = had && lists_instances(txn, id, tag);
    if (key && had && !listed) sdb_pairs_insert(instances_of(txn, id), (sdb_pair){tag, 0});
    if ((key || listed) && sdb_pairs_insert(instances_of(txn, id), (sdb_pair){tag, key}))
        sdb_note(txn, SCN_CHANGE_TAG, tag, id);
}

scn_status scn_tag_add(scn_txn *txn, const char *tag, const scn_id *entities, size_t count) {
    SDB_TRY(sdb_txn_enter_write(txn));
    SDB_TRY(check_name(txn, tag));
    SDB_TRY(sdb_require_all_alive(txn, entities, count));
    uint64_t set = count ? sdb_tag_set(intern(txn, tag)) : 0;
    for (size_t at = 0; at < count;) {
        scn_id id = entities[at];
        uint64_t bits = 0;
        for (; at < count && entities[at] / 64 == id / 64; at++) bits |= sdb_bit(entities[at]);
        sdb_set_put(txn, set, id, bits, true);
        sdb_store_spill_if_full(&txn->store);
    }
    return sdb_txn_leave_write(txn, SCN_OK);
}

scn_status scn_tag_add_keyed(scn_txn *txn, scn_id entity, const char *tag, scn_tag_key *out_key) {
    scn_tag_key key = 0;
    SDB_TRY(sdb_txn_enter_write_entity(txn, entity));
    SDB_TRY(check_name(txn, tag));
    SDB_TRY(sdb_counter_take(txn, SDB_COUNTER_LAST_TAG_KEY, 1, &key));
    add_instance(txn, entity, intern(txn, tag), key);
    if (out_key) *out_key = key;
    return sdb_txn_leave_write(txn, SCN_OK);
}

scn_status sdb_tag_add_as(scn_txn *txn, scn_id id, const char *name, scn_tag_key key) {
    SDB_TRY(check_name(txn, name));
    if (key > sdb_counter_get(txn, SDB_COUNTER_LAST_TAG_KEY))
        return sdb_txn_fail(txn, SCN_INVALID, "the tag key %" PRIu64 " was not handed out", key);
    add_instance(txn, id, intern(txn, name), key);
    return sdb_txn_leave_write(txn, SCN_OK);
}

/* An entity's listed instances, as copies that outlast writes. */
typedef struct instance_list {
    sdb_ids tags, keys;
    size_t count;
} instance_list;

static instance_list read_instances(scn_txn *txn, scn_id id) {
    instance_list list = {0};
    sdb_pairs_keys(instances_of(txn, id), &list.tags);
    sdb_pairs_values(instances_of(txn, id), &list.keys);
    list.count = sdb_store_failed(&txn->store) ? 0 : list.tags.count;
    return list;
}

static void free_instances(instance_list *list) {
    sdb_ids_free(&list->tags);
    sdb_ids_free(&list->keys);
}

void sdb_tag_instances_copy(scn_txn *txn, scn_id source, scn_id copy) {
    instance_list list = read_instances(txn, source);
    for (size_t at = 0; at < list.count; at++) {
        scn_tag_key key = 0;
        /* Running out of keys comes midway through a copy, so it poisons the transaction. */
        if (list.keys.items[at] &&
            sdb_counter_take(txn, SDB_COUNTER_LAST_TAG_KEY, 1, &key) != SCN_OK)
            txn->store.failure = txn->error;
        sdb_pairs_insert(instances_of(txn, copy), (sdb_pair){list.tags.items[at], key});
    }
    free_instances(&list);
}

/* ---- Removing ---- */

static void remove_keyed(scn_txn *txn, scn_id id, uint64_t tag, scn_tag_key key) {
    sdb_pairs_remove(instances_of(txn, id), (sdb_pair){tag, key});
    sdb_note(txn, SCN_CHANGE_TAG, tag, id);
    bool keyed_left = sdb_pairs_find(instances_of(txn, id), tag, 1, &key);
    if (!keyed_left && !sdb_pairs_remove(instances_of(txn, id), (sdb_pair){tag, 0}))
        sdb_set_put(txn, sdb_tag_set(tag), id, sdb_bit(id), false);
}

void sdb_tag_keep_only(scn_txn *txn, scn_id id, uint64_t tag, bool keyless, const sdb_idset *keys) {
    if (keyless) add_instance(txn, id, tag, 0);
    for (scn_tag_key key = 0; sdb_pairs_find(instances_of(txn, id), tag, key + 1, &key);) {
        if (!sdb_idset_has(keys, key)) remove_keyed(txn, id, tag, key);
    }
    if (keyless) return;
    if (sdb_pairs_remove(instances_of(txn, id), (sdb_pair){tag, 0}))
        sdb_note(txn, SCN_CHANGE_TAG, tag, id);
    if (!lists_instances(txn, id, tag)) sdb_set_put(txn, sdb_tag_set(tag), id, sdb_bit(id), false);
}

void sdb_tag_remove_instance(scn_txn *txn, scn_id id, const char *name, scn_tag_key key) {
    if (sdb_has_tag_instance(txn, id, name, key))
        remove_keyed(txn, id, sdb_tag_find(txn, name), key);
}

scn_status scn_tag_remove_keyed(scn_txn *txn, scn_id entity, scn_tag_key key) {
    SDB_TRY(sdb_txn_enter_write_entity(txn, entity));
    sdb_ids tags = {0};
    sdb_subjects_of(txn, entity, SCN_CHANGE_TAG, &tags);
    uint64_t tag = 0;
    for (size_t at = 0; at < tags.count && key; at++) {
        if (sdb_pairs_has(instances_of(txn, entity), (sdb_pair){tags.items[at], key}))
            tag = tags.items[at];
    }
    sdb_ids_free(&tags);
    if (!tag)
        return sdb_txn_leave(txn, sdb_txn_fail(txn, SCN_NOT_FOUND,
                                               "@%" PRIu64 " has no tag with the key %" PRIu64,
                                               entity, key));
    remove_keyed(txn, entity, tag, key);
    return sdb_txn_leave_write(txn, SCN_OK);
}

static scn_status check_list(scn_txn *txn, const char *const *tags, size_t count,
                             scn_tag_match match) {
    if (count) SDB_REQUIRE(txn, tags);
    for (size_t at = 0; at < count; at++) SDB_TRY(check_name(txn, tags[at]));
    if (match == SCN_TAG_FAMILY || match == SCN_TAG_EXACT) return SCN_OK;
    return sdb_txn_fail(txn, SCN_INVALID, "there is no tag match of kind %d", (int)match);
}

/* Removes the entity's tags that match one of the list, or those that match none. */
static scn_status remove_tags(scn_txn *txn, scn_id entity, const char *const *list, size_t count,
                              scn_tag_match match, bool if_listed) {
    SDB_TRY(sdb_txn_enter_write_entity(txn, entity));
    SDB_TRY(check_list(txn, list, count, match));
    sdb_ids tags = {0};
    sdb_subjects_of(txn, entity, SCN_CHANGE_TAG, &tags);
    bool removed = false;
    for (size_t held = 0; held < tags.count; held++) {
        uint64_t tag = tags.items[held], key;
        bool listed = false;
        for (size_t at = 0; at < count && !listed; at++)
            listed = matches(sdb_tag_name(txn, tag), list[at], match);
        if (listed != if_listed) continue;
        while (sdb_pairs_find(instances_of(txn, entity), tag, 0, &key) &&
               sdb_pairs_remove(instances_of(txn, entity), (sdb_pair){tag, key})) {
        }
        sdb_set_put(txn, sdb_tag_set(tag), entity, sdb_bit(entity), false);
        removed = true;
    }
    sdb_ids_free(&tags);
    if (removed) return sdb_txn_leave_write(txn, SCN_OK);
    return sdb_txn_leave(txn,
                         sdb_txn_fail(txn, SCN_NOT_FOUND, "@%" PRIu64 " has no such tag", entity));
}

scn_status scn_tag_remove(scn_txn *txn, scn_id entity, const char *tag, scn_tag_match match) {
    return remove_tags(txn, entity, &tag, 1, match, true);
}

scn_status scn_tag_remove_except(scn_txn *txn, scn_id entity, const char *const *tags, size_t count,
                                 scn_tag_match match) {
    return remove_tags(txn, entity, tags, count, match, false);
}

/* ---- Asking ---- */

bool sdb_has_tag(scn_txn *txn, scn_id id, const char *name, scn_tag_match match) {
    uint64_t tag = sdb_tag_find(txn, name);
    if (!tag) return false;
    if (sdb_bitmap_has(&txn->store, sdb_tag_set(tag), id)) return true;
    if (match == SCN_TAG_EXACT || !sdb_pairs_count(subtypes_of(txn, tag))) return false;
    /* A family can be far larger than an entity's tags, so the search starts from the entity. */
    sdb_ids held = {0};
    sdb_subjects_of(txn, id, SCN_CHANGE_TAG, &held);
    bool has = false;
    for (size_t at = 0; at < held.count && !has; at++)
        has = sdb_pairs_has(subtypes_of(txn, tag), (sdb_pair){held.items[at], 0});
    sdb_ids_free(&held);
    return has;
}

bool sdb_has_tag_instance(scn_txn *txn, scn_id id, const char *name, scn_tag_key key) {
    uint64_t tag = sdb_tag_find(txn, name);
    if (!tag || !sdb_bitmap_has(&txn->store, sdb_tag_set(tag), id)) return false;
    return lists_instances(txn, id, tag)
               ? sdb_pairs_has(instances_of(txn, id), (sdb_pair){tag, key})
               : !key;
}

/* `all` is also the answer for an empty list. */
static scn_status has_tags(scn_txn *txn, scn_id entity, const char *const *tags, size_t count,
                           scn_tag_match match, bool all, bool *out_has) {
    SDB_TRY(sdb_txn_enter_entity(txn, entity));
    SDB_REQUIRE(txn, out_has);
    SDB_TRY(check_list(txn, tags, count, match));
    *out_has = all;
    for (size_t at = 0; at < count && *out_has == all; at++)
        *out_has = sdb_has_tag(txn, entity, tags[at], match);
    return sdb_txn_leave(txn, SCN_OK);
}

scn_status scn_tag_has(scn_txn *txn, scn_id entity, const char *tag, scn_tag_match match,
                       bool *out_has) {
    return has_tags(txn, entity, &tag, 1, match, true, out_has);
}

scn_status scn_tag_has_all(scn_txn *txn, scn_id entity, const char *const *tags, size_t count,
                           scn_tag_match match, bool *out_has) {
    return has_tags(txn, entity, tags, count, match, true, out_has);
}

scn_status scn_tag_has_any(scn_txn *txn, scn_id entity, const char *const *tags, size_t count,
                           scn_tag_match match, bool *out_has) {
    return has_tags(txn, entity, tags, count, match, false, out_has);
}

/* ---- Listing ---- */

static int compare_instances(const void *left, const void *right) {
    const scn_tag_instance *a = left, *b = right;
    int order = strcmp(a->tag, b->tag);
    return order ? order : (a->key > b->key) - (a->key < b->key);
}

void sdb_tags_of(scn_txn *txn, scn_id id, sdb_tag_instances *out_instances) {
    size_t start = out_instances->count;
    sdb_ids tags = {0};
    sdb_subjects_of(txn, id, SCN_CHANGE_TAG, &tags);
    for (size_t at = 0; at < tags.count; at++) {
        uint64_t tag = tags.items[at];
        scn_tag_instance instance = {sdb_tag_name(txn, tag), 0};
        sdb_pairs_find(instances_of(txn, id), tag, 0, &instance.key);
        do {
            sdb_array_push(out_instances, instance);
        } while (sdb_pairs_find(instances_of(txn, id), tag, instance.key + 1, &instance.key));
    }
    sdb_ids_free(&tags);
    size_t count = out_instances->count - start;
    if (sdb_txn_check_memory(txn, out_instances->failed) && count > 1)
        sdb_sort(out_instances->items + start, count, sizeof(scn_tag_instance), compare_instances);
}

scn_status scn_tag_list(scn_txn *txn, scn_id entity, scn_tag_instance *out_instances,
                        size_t capacity, size_t *out_count) {
    SDB_TRY(sdb_txn_enter_entity(txn, entity));
    sdb_tag_instances list = {0};
    sdb_tags_of(txn, entity, &list);
    scn_tag_instance *instances = list.items;
    size_t count = list.count;
    for (size_t at = 0; at < count && at < capacity; at++)
        instances[at].tag = sdb_txn_lend_text(txn, instances[at].tag);
    scn_status status = sdb_txn_list_out(txn, instances, count, sizeof *instances, out_instances,
                                         capacity, out_count);
    sdb_array_free(&list);
    return sdb_txn_leave(txn, status);
}

static int compare_types(const void *left, const void *right) {
    return strcmp(((const scn_tag_info *)left)->tag, ((const scn_tag_info *)right)->tag);
}

scn_status scn_tag_list_types(scn_txn *txn, const char *prefix, scn_tag_info *out_types,
                              size_t capacity, size_t *out_count) {
    SDB_TRY(sdb_txn_enter(txn));
    sdb_store *store = &txn->store;
    size_t prefix_size = prefix ? strlen(prefix) : 0;
    SDB_ARRAY(scn_tag_info) list = {0};
    for (uint64_t tag = 1;
         tag <= sdb_counter_get(txn, SDB_COUNTER_TAGS) && !sdb_store_failed(store); tag++) {
        /* Counting is the costly part: `entities` holds the tag's number until it is needed. */
        scn_tag_info type = {sdb_tag_name(txn, tag), tag};
        if ((!prefix_size || !strncmp(type.tag, prefix, prefix_size)) &&
            sdb_bitmap_chunk_count(store, sdb_tag_set(tag)))
            sdb_array_push(&list, type);
    }
    scn_tag_info *types = list.items;
    size_t count = sdb_txn_check_memory(txn, list.failed) ? list.count : 0;
    sdb_sort(types, count, sizeof *types, compare_types);
    for (size_t at = 0; at < count && at < capacity; at++)
        types[at] = (scn_tag_info){sdb_txn_lend_text(txn, types[at].tag),
                                   sdb_bitmap_count(store, sdb_tag_set(types[at].entities))};
    scn_status status =
        sdb_txn_list_out(txn, types, count, sizeof *types, out_types, capacity, out_count);
    sdb_array_free(&list);
    return sdb_txn_leave(txn, status);
}

/* ---- Validating ---- */

/* Returns how many supertypes the tag has. */
static uint64_t validate_type(scn_txn *txn, uint64_t tag) {
    const char *name = sdb_tag_name(txn, tag);
    bool sound = sdb_check_short_name(NULL, "", name) == SCN_OK && sdb_tag_find(txn, name) == tag;
    uint64_t supertypes = 0;
    for (size_t end = 1; sound && name[end]; end++) {
        if (name[end] != '.') continue;
        char prefix[SCN_MAX_NAME + 1];
        sdb_text_copy_out(name, end, prefix, sizeof prefix);
        sound = sdb_pairs_has(subtypes_of(txn, sdb_tag_find(txn, prefix)), (sdb_pair){tag, 0});
        supertypes++;
    }
    if (!sound) sdb_store_damaged(&txn->store, "tag %" PRIu64 " and its indexes disagree", tag);
    return supertypes;
}

static void validate_instances(scn_txn *txn, scn_id id) {
    sdb_pairs_validate(instances_of(txn, id));
    instance_list list = read_instances(txn, id);
    for (size_t at = 0; at < list.count; at++) {
        uint64_t tag = list.tags.items[at], key = list.keys.items[at];
        bool has_keyed = key || (at + 1 < list.count && list.tags.items[at + 1] == tag);
        if (!has_keyed || key > sdb_counter_get(txn, SDB_COUNTER_LAST_TAG_KEY) ||
            tag != sdb_topic_subject(tag) || !sdb_bitmap_has(&txn->store, sdb_tag_set(tag), id))
            sdb_store_damaged(&txn->store, "the tag instances of @%" PRIu64 " are wrong", id);
    }
    free_instances(&list);
}

void sdb_tags_validate(scn_txn *txn) {
    uint64_t tags = sdb_counter_get(txn, SDB_COUNTER_TAGS), supertypes = 0, subtypes = 0;
    sdb_pairs_validate(name_index(txn));
    for (uint64_t tag = 1; tag <= tags && !sdb_store_failed(&txn->store); tag++) {
        supertypes += validate_type(txn, tag);
        sdb_pairs_validate(subtypes_of(txn, tag));
        subtypes += sdb_pairs_count(subtypes_of(txn, tag));
    }
    if (supertypes != subtypes || sdb_pairs_count(name_index(txn)) != tags)
        sdb_store_damaged(&txn->store, "the tags and their indexes disagree");
    sdb_chunk chunk;
    SDB_EACH_CHUNK(&txn->store, SDB_SET_ALIVE, &chunk) {
        sdb_blobs_keep_present(&txn->store, SDB_COLUMN_TAG_INSTANCES, &chunk);
        SDB_EACH_ID(id, &chunk) validate_instances(txn, id);
    }
}
