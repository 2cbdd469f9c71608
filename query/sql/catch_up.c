/* From the change log to the rows that are stale. */
#include "query/sql/tables.h"

/* A row costs about three times as much to replace as to build, and an entity has about three. */
enum { ALWAYS_WORTH_REPLACING = 10000 };

/* SQLite scans the schema to make or drop a table, so this many cost as much as building all. */
enum { MOST_REDEFINED = 256 };

typedef struct stale_component {
    const sdb_type *type;
    bool redefined; /* its whole table is stale */
    sdb_idset entities;
} stale_component;

typedef struct stale_rows {
    sdb_idset entities, tags, groups;
    SDB_ARRAY(stale_component) components;
    size_t redefined_count;
    sdb_map places; /* type number -> index in `components` */
} stale_rows;

/* NULL after a failure. */
static stale_component *component_of(stale_rows *stale, scn_txn *txn, uint64_t number) {
    const sdb_type *type = sdb_type_get(txn, number);
    if (!type) return NULL;
    const uint64_t *place = sdb_map_find(&stale->places, number);
    if (place) return &stale->components.items[*place];
    size_t index = stale->components.count;
    sdb_array_push(&stale->components, (stale_component){type});
    if (!stale->components.failed && sdb_map_put(&stale->places, number, index))
        return &stale->components.items[index];
    sdb_store_no_memory(&txn->store);
    return NULL;
}

/* The set that a change makes stale, if any. */
static sdb_idset *note_topic(stale_rows *stale, scn_txn *txn, uint64_t topic) {
    stale_component *component;
    switch (sdb_topic_kind(topic)) {
    case SCN_CHANGE_META: return NULL;
    case SCN_CHANGE_TAG: return &stale->tags;
    case SCN_CHANGE_GROUP: return &stale->groups;
    case SCN_CHANGE_COMPONENT:
        component = component_of(stale, txn, sdb_topic_subject(topic));
        return component ? &component->entities : NULL;
    case SCN_CHANGE_SCHEMA:
        component = component_of(stale, txn, sdb_topic_subject(topic));
        if (component && !component->redefined) {
            component->redefined = true;
            stale->redefined_count++;
        }
        return NULL;
    default: return &stale->entities;
    }
}

/* False at a range of more than `most` entities, which a crafted file could make vast. */
static bool read_log(stale_rows *stale, scn_txn *txn, uint64_t revision, uint64_t most) {
    sdb_log_entry entry;
    sdb_log_range range;
    while (sdb_log_read(&txn->store, ++revision, &entry)) {
        while (sdb_log_next(&txn->store, &entry, &range)) {
            if (range.count > most) return false;
            sdb_idset *set = note_topic(stale, txn, range.topic);
            if (set) sdb_idset_add_range(set, range.first, range.count);
        }
    }
    return true;
}

static uint64_t count_rows(const stale_rows *stale, scn_txn *txn) {
    uint64_t rows = sdb_idset_count(&stale->entities) + sdb_idset_count(&stale->tags) +
                    sdb_idset_count(&stale->groups);
    for (size_t i = 0; i < stale->components.count; i++) {
        const stale_component *component = &stale->components.items[i];
        rows += component->redefined
                    ? sdb_bitmap_count(&txn->store, sdb_component_set(component->type->number))
                    : sdb_idset_count(&component->entities);
    }
    return rows;
}

static void replace_rows(sdb_sql *sql, scn_txn *txn, const stale_rows *stale) {
    sdb_entities_table_update(sql, txn, &stale->entities);
    if (stale->redefined_count) sdb_entities_table_index(sql, txn);
    sdb_tags_table_update(sql, txn, &stale->tags);
    sdb_groups_table_update(sql, txn, &stale->groups);
    for (size_t i = 0; i < stale->components.count; i++) {
        const stale_component *component = &stale->components.items[i];
        if (component->redefined) {
            sdb_component_table_drop(sql, component->type->number);
            sdb_component_table_build(sql, txn, component->type);
        } else {
            sdb_component_table_update(sql, txn, component->type, &component->entities);
        }
    }
    sdb_sql_run(sql, "UPDATE _mirror SET revision = %lld, token = %lld",
                (long long)txn->store.head.revision, (long long)txn->store.head.token);
}

static void stale_rows_free(stale_rows *stale) {
    sdb_idset_free(&stale->entities);
    sdb_idset_free(&stale->tags);
    sdb_idset_free(&stale->groups);
    for (size_t i = 0; i < stale->components.count; i++)
        sdb_idset_free(&stale->components.items[i].entities);
    sdb_array_free(&stale->components);
    sdb_map_free(&stale->places);
}

bool sdb_tables_catch_up(sdb_sql *sql, scn_txn *txn) {
    sqlite3_stmt *state = sdb_sql_prepare(sql, "SELECT revision, token FROM _mirror");
    bool found = sdb_sql_step(sql, state);
    uint64_t revision = found ? (uint64_t)sqlite3_column_int64(state, 0) : 0;
    uint64_t token = found ? (uint64_t)sqlite3_column_int64(state, 1) : 0;
    sqlite3_finalize(state);
    if (!found || !sdb_log_continues(&txn->store, revision, token)) return false;

    stale_rows stale = {0};
    uint64_t most = sdb_counter_get(txn, SDB_COUNTER_ENTITIES) + ALWAYS_WORTH_REPLACING;
    bool worthwhile = read_log(&stale, txn, revision, most);
    uint64_t rows = count_rows(&stale, txn);
    worthwhile &= rows <= most && stale.redefined_count <= MOST_REDEFINED;
    if (worthwhile) {
        sql->done = 0;
        sql->total = rows;
        replace_rows(sql, txn, &stale);
    }
    stale_rows_free(&stale);
    return worthwhile;
}
