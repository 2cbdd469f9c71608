/* The tables that every scene has. */
#include "query/sql/tables.h"

#include "db/entities/group.h"
#include "db/entities/hierarchy.h"
#include "db/entities/tag.h"
#include "db/indexes/indexes.h"
#include "query/sql/filling.h"

#include <string.h>

/* `paths` climbs from each entity, so that a join pays only for the rows that it asks for. The
 * limit ends a climb in a crafted file whose parents form a cycle. */
static const char SCHEMA[] =
    "CREATE TABLE _mirror(revision INTEGER NOT NULL, token INTEGER NOT NULL);\n"
    "CREATE TABLE _components(number INTEGER PRIMARY KEY, name TEXT NOT NULL);\n"
    "CREATE TABLE entities(id INTEGER PRIMARY KEY, parent INTEGER, sort INTEGER, name TEXT, key,"
    " shelved INTEGER, enabled INTEGER, static INTEGER);\n"
    "CREATE TABLE tags(entity INTEGER, tag TEXT);\n"
    "CREATE TABLE groups(owner INTEGER, position INTEGER, member INTEGER,"
    " PRIMARY KEY(owner, position)) WITHOUT ROWID;\n"
    "CREATE VIEW paths(entity, path, depth) AS SELECT id,\n"
    "  (WITH RECURSIVE up(above, path) AS (SELECT e.parent, e.name UNION ALL\n"
    "     SELECT parent, name || '/' || path FROM up JOIN entities ON id = above\n"
    "     LIMIT (SELECT max(id) FROM entities))\n"
    "   SELECT iif(e.shelved, '~/', '/') || path FROM up WHERE above IS NULL),\n"
    "  (WITH RECURSIVE up(above) AS (SELECT e.parent UNION ALL\n"
    "     SELECT parent FROM up JOIN entities ON id = above\n"
    "     LIMIT (SELECT max(id) FROM entities))\n"
    "   SELECT count(above) FROM up)\n"
    "FROM entities AS e";

static const char INDEXES[] = "CREATE INDEX entities_by_parent ON entities(parent);"
                              "CREATE INDEX entities_by_key ON entities(key) WHERE key IS NOT NULL;"
                              "CREATE INDEX tags_by_entity ON tags(entity, tag);"
                              "CREATE INDEX tags_by_tag ON tags(tag, entity);"
                              "CREATE INDEX groups_by_member ON groups(member)";

static scn_value text_value(const char *text) {
    return (scn_value){SCN_KIND_STRING, .data = text, .size = strlen(text)};
}

/* ---- entities ---- */

static scn_value key_value(scn_txn *txn, scn_id id) {
    scn_key key;
    if (!sdb_key_get(txn, id, &key)) return (scn_value){SCN_KIND_NULL};
    return key.text ? text_value(key.text) : (scn_value){SCN_KIND_INT, key.number};
}

static bool holds(const sdb_chunk *chunk, scn_id id) {
    return chunk->words[id % SDB_CHUNK_IDS / 64] & sdb_bit(id);
}

static void add_entities(sdb_filling *filling, const sdb_chunk *chunk) {
    scn_txn *txn = filling->txn;
    sdb_chunk shelved, disabled, fixed, keyed = *chunk;
    sdb_bitmap_read(&txn->store, SDB_SET_SHELVED, chunk->number, &shelved);
    sdb_bitmap_read(&txn->store, SDB_SET_DISABLED, chunk->number, &disabled);
    sdb_bitmap_read(&txn->store, SDB_SET_STATIC, chunk->number, &fixed);
    sdb_blobs_keep_present(&txn->store, SDB_COLUMN_KEYS, &keyed);
    const scn_value null = {SCN_KIND_NULL};
    SDB_EACH_ID(id, chunk) {
        sdb_link link = sdb_link_get(txn, id);
        const scn_value row[] = {sdb_sql_integer(id),
                                 sdb_is_forest(link.parent) ? null : sdb_sql_integer(link.parent),
                                 sdb_sql_integer(link.sort - SDB_FIRST_SORT),
                                 text_value(sdb_name(txn, id)),
                                 holds(&keyed, id) ? key_value(txn, id) : null,
                                 sdb_sql_integer(holds(&shelved, id)),
                                 sdb_sql_integer(!holds(&disabled, id)),
                                 sdb_sql_integer(holds(&fixed, id))};
        sdb_inserter_add(&filling->into, row);
    }
}

static sdb_filling entities_filling(sdb_sql *sql, scn_txn *txn) {
    return (sdb_filling){txn, {sql, "entities", 8}, "id", SDB_SET_ALIVE, add_entities};
}

void sdb_entities_table_index(sdb_sql *sql, scn_txn *txn) {
    sdb_sql_run(sql, "%s",
                sdb_indexes_of(txn, SDB_NAMES_TYPE)
                    ? "CREATE INDEX IF NOT EXISTS entities_by_name ON entities(name)"
                    : "DROP INDEX IF EXISTS entities_by_name");
}

void sdb_entities_table_update(sdb_sql *sql, scn_txn *txn, const sdb_idset *stale) {
    sdb_filling filling = entities_filling(sql, txn);
    sdb_fill_again(&filling, stale);
}

/* ---- tags ---- */

static void add_tags(sdb_filling *filling, const sdb_chunk *chunk) {
    sdb_tag_instances list = {0};
    SDB_EACH_ID(id, chunk) {
        list.count = 0;
        sdb_tags_of(filling->txn, id, &list);
        const scn_tag_instance *instances = list.items;
        for (size_t i = 0; i < list.count; i++)
            sdb_inserter_add(&filling->into,
                             (scn_value[]){sdb_sql_integer(id), text_value(instances[i].tag)});
    }
    if (list.failed) sdb_sql_no_memory(filling->into.sql);
    sdb_array_free(&list);
}

static sdb_filling tags_filling(sdb_sql *sql, scn_txn *txn) {
    return (sdb_filling){txn, {sql, "tags", 2}, "entity", SDB_SET_ALIVE, add_tags};
}

void sdb_tags_table_update(sdb_sql *sql, scn_txn *txn, const sdb_idset *stale) {
    sdb_filling filling = tags_filling(sql, txn);
    sdb_fill_again(&filling, stale);
}

static sdb_idset tagged_entities(scn_txn *txn) {
    sdb_idset tagged = {0};
    sdb_chunk chunk;
    uint64_t tags = sdb_counter_get(txn, SDB_COUNTER_TAGS);
    for (uint64_t tag = 1; tag <= tags && *sdb_tag_name(txn, tag); tag++)
        SDB_EACH_CHUNK(&txn->store, sdb_tag_set(tag), &chunk) sdb_idset_add_chunk(&tagged, &chunk);
    return tagged;
}

/* ---- groups ---- */

static void add_groups(sdb_filling *filling, const sdb_chunk *chunk) {
    sdb_ids members = {0};
    SDB_EACH_ID(owner, chunk) {
        members.count = 0;
        sdb_group_members(filling->txn, owner, &members);
        for (size_t i = 0; i < members.count; i++)
            sdb_inserter_add(&filling->into,
                             (scn_value[]){sdb_sql_integer(owner), sdb_sql_integer(i),
                                           sdb_sql_integer(members.items[i])});
    }
    if (members.failed) sdb_sql_no_memory(filling->into.sql);
    sdb_ids_free(&members);
}

static sdb_filling groups_filling(sdb_sql *sql, scn_txn *txn) {
    return (sdb_filling){txn, {sql, "groups", 3}, "owner", SDB_SET_GROUP_OWNERS, add_groups};
}

void sdb_groups_table_update(sdb_sql *sql, scn_txn *txn, const sdb_idset *stale) {
    sdb_filling filling = groups_filling(sql, txn);
    sdb_fill_again(&filling, stale);
}

/* ---- All of them ---- */

/* One for each entity in each table. */
static uint64_t work_to_fill(scn_txn *txn, const sdb_idset *tagged) {
    uint64_t total = sdb_bitmap_count(&txn->store, SDB_SET_ALIVE) + sdb_idset_count(tagged) +
                     sdb_bitmap_count(&txn->store, SDB_SET_GROUP_OWNERS);
    for (uint64_t type = 1; type <= sdb_type_count(txn) && sdb_type_get(txn, type); type++)
        total += sdb_bitmap_count(&txn->store, sdb_component_set(type));
    return total;
}

/* Each CREATE makes SQLite go through every table that it knows. So it is made to forget the
 * finished ones: their schema rows wait elsewhere until all are made, and their pages stay put. */
static void build_component_tables(sdb_sql *sql, scn_txn *txn) {
    enum { TABLES_AT_A_TIME = 64 };
    static const char put_aside[] =
        "CREATE TEMP TABLE IF NOT EXISTS finished(type, name, tbl_name, rootpage, sql);"
        "PRAGMA writable_schema = ON;"
        "INSERT INTO finished SELECT * FROM sqlite_master WHERE tbl_name GLOB 'c_*';"
        "DELETE FROM sqlite_master WHERE tbl_name GLOB 'c_*';"
        "PRAGMA writable_schema = RESET";
    static const char put_back[] =
        "PRAGMA writable_schema = ON;"
        "INSERT INTO sqlite_master SELECT * FROM finished ORDER BY rowid;"
        "PRAGMA writable_schema = OFF";
    for (uint64_t number = 1; number <= sdb_type_count(txn) && sdb_sql_report(sql); number++) {
        const sdb_type *type = sdb_type_get(txn, number);
        if (!type) return;
        sdb_component_table_build(sql, txn, type);
        if (number % TABLES_AT_A_TIME == 0) sdb_sql_run(sql, "%s", put_aside);
    }
    if (sdb_type_count(txn) >= TABLES_AT_A_TIME) sdb_sql_run(sql, "%s", put_back);
}

void sdb_tables_build(sdb_sql *sql, scn_txn *txn) {
    sdb_idset tagged = tagged_entities(txn);
    uint64_t filling_work = work_to_fill(txn, &tagged);
    sql->total = filling_work + filling_work / 4 + 1; /* the rest stands for the indexes */
    sdb_sql_report(sql);
    sdb_sql_run(sql, "PRAGMA application_id = %d; PRAGMA user_version = %d; %s",
                SDB_MIRROR_APPLICATION_ID, SDB_MIRROR_LAYOUT, SCHEMA);
    sdb_sql_run(sql, "INSERT INTO _mirror VALUES (%lld, %lld)", (long long)txn->store.head.revision,
                (long long)txn->store.head.token);

    sdb_filling entities = entities_filling(sql, txn);
    sdb_filling tags = tags_filling(sql, txn);
    sdb_filling groups = groups_filling(sql, txn);
    entities.into.appends = true;
    sdb_fill_all(&entities);
    sdb_fill_some(&tags, &tagged);
    sdb_fill_all(&groups);
    sdb_idset_free(&tagged);
    build_component_tables(sql, txn);
    sdb_sql_run(sql, "%s", INDEXES);
    sdb_entities_table_index(sql, txn);
    sql->done = sql->total;
    sdb_sql_report(sql);
}
