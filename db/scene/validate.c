#include "db/scene/validate.h"

#include "db/components/component.h"
#include "db/entities/children.h"
#include "db/entities/group.h"
#include "db/entities/tag.h"
#include "db/indexes/indexes.h"
#include "db/schema/codec.h"

#include <inttypes.h>
#include <string.h>

static void complain(scn_txn *txn, scn_id id, const char *complaint) {
    sdb_store_damaged(&txn->store, "@%" PRIu64 " %s", id, complaint);
}

static bool is_sound(const scn_txn *txn) { return !sdb_store_failed(&txn->store); }

/* ---- Sets ---- */

static void validate_set(scn_txn *txn, uint64_t set) {
    sdb_bitmap_validate(&txn->store, set);
    sdb_chunk members, alive;
    SDB_EACH_CHUNK(&txn->store, set, &members) {
        sdb_bitmap_intersect(&txn->store, SDB_SET_ALIVE, &members, &alive);
        if (!memcmp(&alive, &members, sizeof alive)) continue;
        for (size_t word = 0; word < SDB_CHUNK_WORDS; word++)
            members.words[word] &= ~alive.words[word];
        complain(txn, sdb_chunk_next(&members, 0), "is not alive but has a flag, tag or component");
    }
}

static bool is_known_set(const scn_txn *txn, uint64_t set) {
    uint64_t subject = sdb_topic_subject(set);
    if (sdb_topic_kind(set) == SCN_CHANGE_COMPONENT) return subject - 1 < sdb_type_count(txn);
    if (sdb_topic_kind(set) == SCN_CHANGE_TAG)
        return subject - 1 < sdb_counter_get(txn, SDB_COUNTER_TAGS);
    return set - 1 < SDB_SET_GROUP_OWNERS;
}

/* What is stored under the 64 ids from `first`, of which `alive` are. */
static void validate_word(scn_txn *txn, scn_id first, uint64_t alive) {
    static const sdb_column_number columns[] = {
        SDB_COLUMN_NAMES, SDB_COLUMN_CHILDREN,     SDB_COLUMN_WIDE_CHILDREN, SDB_COLUMN_WIDE_NAMES,
        SDB_COLUMN_KEYS,  SDB_COLUMN_GROUP_OWNERS, SDB_COLUMN_TAG_INSTANCES};
    sdb_store *store = &txn->store;
    uint64_t stray = sdb_blobs_present(store, SDB_COLUMN_GROUP_MEMBERS, first) &
                     ~sdb_bitmap_word(store, SDB_SET_GROUP_OWNERS, first);
    for (size_t at = 0; at < SDB_COUNT(columns); at++)
        stray |= sdb_blobs_present(store, columns[at], first) & ~alive;
    if (stray) complain(txn, first + sdb_lowest_bit(stray), "has data that it should have lost");
}

static void validate_sets_near(scn_txn *txn, scn_id first, sdb_ids *sets) {
    sets->count = 0;
    sdb_bitmap_sets_near(&txn->store, first, sets);
    for (size_t at = 0; at < sets->count; at++) {
        uint64_t set = sets->items[at], members = 0;
        for (scn_id id = first; is_known_set(txn, set) && id < first + SDB_NEAR_IDS; id += 64)
            members |= sdb_bitmap_word(&txn->store, set, id);
        if (!members || (at && set <= sets->items[at - 1]))
            complain(txn, first, "and its neighbours are listed in a set that they are not in");
    }
}

/* Each id of the runs that touch `members` must have a row exactly if it is in `set`. */
static void validate_rows(scn_txn *txn, sdb_column column, uint64_t set, const sdb_chunk *members) {
    scn_id first = sdb_chunk_word_id(members, 0);
    sdb_run run = sdb_column_run(&txn->store, column, first);
    for (scn_id id = first; id < first + SDB_CHUNK_IDS && is_sound(txn); id++) {
        if (id - run.first == column.run) run = sdb_column_run(&txn->store, column, id);
        bool member = members->words[id % SDB_CHUNK_IDS / 64] & sdb_bit(id);
        if (member != (sdb_run_row(&run, column, id) != NULL))
            sdb_store_damaged(&txn->store, "@%" PRIu64 " and its row in set %" PRIx64 " disagree",
                              id, set);
    }
}

static void validate_sets(scn_txn *txn) {
    for (uint64_t set = SDB_SET_ALIVE; set <= SDB_SET_GROUP_OWNERS; set++) validate_set(txn, set);
    sdb_tags_validate(txn);
    for (uint64_t tag = 1; tag <= sdb_counter_get(txn, SDB_COUNTER_TAGS) && is_sound(txn); tag++)
        validate_set(txn, sdb_tag_set(tag));
    sdb_ids sets = {0};
    sdb_chunk alive;
    SDB_EACH_CHUNK(&txn->store, SDB_SET_ALIVE, &alive) {
        validate_rows(txn, sdb_links(), SDB_SET_ALIVE, &alive);
        for (size_t word = 0; word < SDB_CHUNK_WORDS; word++)
            validate_word(txn, sdb_chunk_word_id(&alive, word), alive.words[word]);
        for (size_t word = 0; word < SDB_CHUNK_WORDS; word += SDB_NEAR_IDS / 64)
            validate_sets_near(txn, sdb_chunk_word_id(&alive, word), &sets);
    }
    sdb_ids_free(&sets);
}

/* ---- The hierarchy ---- */

static scn_status validate_forest(scn_txn *txn, scn_id forest, uint64_t *reached) {
    scn_status status = SCN_OK;
    sdb_children_validate(txn, forest);
    sdb_descent descent = sdb_descent_begin(txn, forest);
    while (status == SCN_OK && sdb_descent_next(&descent)) {
        scn_id id = descent.id;
        size_t size;
        const char *name = sdb_blobs_get_text(&txn->store, SDB_COLUMN_NAMES, id, &size);
        if (!sdb_is_alive(txn, id)) complain(txn, id, "is a child but is not alive");
        if (id > sdb_counter_get(txn, SDB_COUNTER_LAST_ID))
            complain(txn, id, "is above the last id");
        if (sdb_forest_of(txn, id) != forest) complain(txn, id, "is marked for the other forest");
        if (strlen(name) != size || sdb_check_text(NULL, "", name, SCN_MAX_ENTITY_NAME) != SCN_OK)
            complain(txn, id, "has a malformed name");
        sdb_children_validate(txn, id);
        if (++*reached % SDB_CHUNK_IDS == 0)
            status = sdb_txn_progress(txn, *reached, sdb_counter_get(txn, SDB_COUNTER_ENTITIES));
    }
    sdb_descent_end(&descent);
    return status;
}

/* Each child's link names the parent that lists it, so no entity is reached twice. */
static scn_status validate_hierarchy(scn_txn *txn) {
    uint64_t reached = 0, alive = sdb_bitmap_count(&txn->store, SDB_SET_ALIVE);
    SDB_TRY(validate_forest(txn, SCN_SCENE, &reached));
    SDB_TRY(validate_forest(txn, SCN_SHELF, &reached));
    if (reached != alive || alive != sdb_counter_get(txn, SDB_COUNTER_ENTITIES))
        sdb_store_damaged(&txn->store,
                          "%" PRIu64 " entities are alive, %" PRIu64 " are counted and %" PRIu64
                          " can be reached from a root",
                          alive, sdb_counter_get(txn, SDB_COUNTER_ENTITIES), reached);
    return SCN_OK;
}

/* ---- Components ---- */

static void validate_value(scn_txn *txn, const char *owner, const sdb_field *field, scn_id id,
                           sdb_bytes stored) {
    scn_error error;
    sdb_codec codec = sdb_codec_for(txn, owner, NULL);
    codec.error = &error;
    codec.field = field;
    scn_status status = sdb_stored_verify(&codec, (sdb_part){field->datatype, stored});
    if (sdb_txn_check_memory(txn, status == SCN_NO_MEMORY) && status != SCN_OK)
        sdb_store_damaged(&txn->store, "at @%" PRIu64 ", %s", id, error.message);
}

static void require_nested_format(scn_txn *txn, const char *name) {
    if (sdb_store_format(&txn->store) < SDB_NESTED_FORMAT)
        sdb_store_damaged(&txn->store, "%s needs a newer format than the file has", name);
}

void sdb_validate_named_types(scn_txn *txn) {
    const sdb_type_set *types = sdb_named_types(txn);
    for (size_t index = 0; types && index < types->count; index++) {
        const sdb_datatype *type = types->named[index];
        require_nested_format(txn, type->name);
        if (sdb_type_set_find(types, type->name) != type ||
            sdb_fields_check_names(type->name, type->fields, type->field_count, NULL) != SCN_OK)
            sdb_store_damaged(&txn->store, "the definition of %s is inconsistent", type->name);
        for (size_t at = 0; type->kind == SCN_STRUCT && at < type->field_count; at++)
            validate_value(txn, type->name, &type->fields[at], SCN_NO_ID, type->fields[at].initial);
    }
}

static void validate_field(scn_txn *txn, const sdb_type *type, const sdb_field *field) {
    if (!field->datatype->holds || (field->size && field->type == SCN_BOOL)) return;
    sdb_chunk holders;
    SDB_EACH_CHUNK(&txn->store, sdb_component_set(type->number), &holders) {
        SDB_EACH_ID(id, &holders) {
            validate_value(txn, type->name, field, id, sdb_field_stored(txn, type, field, id));
        }
        if (!field->column) continue;
        for (size_t word = 0; word < SDB_CHUNK_WORDS; word++) holders.words[word] ^= UINT64_MAX;
        sdb_blobs_keep_present(&txn->store, field->column, &holders);
        if (sdb_chunk_count(&holders))
            complain(txn, sdb_chunk_next(&holders, 0), "has a value of a component that it lacks");
    }
}

void sdb_validate_definition(scn_txn *txn, const sdb_type *type, sdb_idset *columns) {
    sdb_arena arena = {0};
    sdb_type copy = *type;
    sdb_field *fields = sdb_arena_copy(&arena, type->fields, type->field_count * sizeof *fields);
    scn_status status = fields ? sdb_type_finish(&copy, fields, &arena, NULL) : SCN_NO_MEMORY;
    bool own_columns = sdb_idset_add(columns, type->rows.number);
    for (size_t at = 0; at < type->field_count; at++) {
        if (type->fields[at].column) own_columns &= sdb_idset_add(columns, type->fields[at].column);
        validate_value(txn, type->name, &type->fields[at], SCN_NO_ID, type->fields[at].initial);
    }
    sdb_arena_free(&arena);
    sdb_txn_check_memory(txn, status == SCN_NO_MEMORY || columns->failed);
    if (status != SCN_OK || !own_columns || sdb_type_find_folded(txn, type->name) != type)
        sdb_store_damaged(&txn->store, "the definition of %s is inconsistent", type->name);
}

static void validate_components(scn_txn *txn) {
    sdb_idset columns = {0};
    sdb_pairs_validate(sdb_pairs_of(txn, SDB_COLUMN_INDEXES, SDB_INDEX_TYPES));
    for (uint64_t number = 1; number <= sdb_type_count(txn); number++) {
        const sdb_type *type = sdb_type_get(txn, number);
        if (!type) break;
        uint64_t set = sdb_component_set(number);
        if (sdb_type_is_nested(type)) require_nested_format(txn, type->name);
        if (!type->dropped) sdb_validate_definition(txn, type, &columns);
        if (type->dropped && sdb_bitmap_count(&txn->store, set))
            sdb_store_damaged(&txn->store, "entities have the dropped component %s", type->name);
        validate_set(txn, set);
        sdb_chunk holders;
        SDB_EACH_CHUNK(&txn->store, set, &holders) {
            if (type->rows.width) validate_rows(txn, type->rows, set, &holders);
        }
        for (size_t at = 0; at < type->field_count; at++)
            validate_field(txn, type, &type->fields[at]);
    }
    sdb_idset_free(&columns);
}

/* ---- The log and the metadata ---- */

static void validate_log(scn_txn *txn) {
    sdb_store *store = &txn->store;
    uint64_t token = store->head.token;
    sdb_log_entry entry;
    for (uint64_t revision = store->head.revision; sdb_log_read(store, revision, &entry);
         revision--) {
        if (entry.token != token)
            sdb_store_damaged(store, "revision %" PRIu64 " is from another history", revision);
        token = entry.previous_token;
        for (sdb_log_range range; sdb_log_next(store, &entry, &range);) {
        }
    }
}

scn_status sdb_validate(scn_txn *txn) {
    size_t values;
    SDB_TRY(scn_meta_list(txn, NULL, 0, &values));
    validate_sets(txn);
    SDB_TRY(validate_hierarchy(txn));
    sdb_keys_validate(txn);
    sdb_groups_validate(txn);
    sdb_validate_named_types(txn);
    validate_components(txn);
    sdb_indexes_validate(txn);
    validate_log(txn);
    return sdb_txn_leave(txn, SCN_OK);
}
