/* The table of each component type. */
#include "query/sql/tables.h"

#include "db/components/component.h"
#include "db/indexes/indexes.h"
#include "db/schema/field_path.h"
#include "query/sql/columns.h"
#include "query/sql/filling.h"
#include "query/sql/values.h"

#include <stdio.h>
#include <string.h>

typedef struct table {
    const sdb_type *type;
    char name[sizeof "c_" + SCN_MAX_NAME];
    sdb_columns columns;
    scn_value *row;
} table;

/* Free its columns, also after a failure. */
static table table_of(sdb_sql *sql, const sdb_type *type) {
    table made = {type};
    snprintf(made.name, sizeof made.name, "c_%s", type->name);
    if (!sdb_columns_plan(type, &made.columns)) sdb_sql_no_memory(sql);
    return made;
}

/* FLOAT and REAL are the same to SQLite. They tell a result's printer how many digits it needs. */
static const char *column_type(const sdb_leaf *leaf) {
    if (leaf->floats) return "FLOAT";
    if (sdb_leaf_is_json(leaf)) return "TEXT";
    switch (sdb_leaf_type(leaf)) {
    case SCN_F32: return "FLOAT";
    case SCN_F64: return "REAL";
    case SCN_ENUM:
    case SCN_CHARS:
    case SCN_STRING: return "TEXT";
    case SCN_BYTES: return "BLOB";
    default: return "INTEGER";
    }
}

static void create(sdb_sql *sql, const table *new) {
    sqlite3_str *columns = sqlite3_str_new(NULL);
    sdb_buffer name = {0};
    for (size_t i = 0; i < new->columns.leaves.count; i++) {
        const sdb_leaf *leaf = &new->columns.leaves.items[i];
        for (size_t nth = 0; nth < sdb_leaf_width(leaf); nth++)
            sqlite3_str_appendf(columns, ", \"%w\" %s", sdb_leaf_column_name(leaf, nth, &name),
                                column_type(leaf));
    }
    if (name.failed || sqlite3_str_errcode(columns) != SQLITE_OK) sdb_sql_no_memory(sql);
    sdb_sql_run(sql, "CREATE TABLE \"%w\"(_entity INTEGER PRIMARY KEY%s)", new->name,
                sqlite3_str_length(columns) ? sqlite3_str_value(columns) : "");
    sdb_sql_run(sql, "INSERT INTO _components VALUES (%lld, %Q)", (long long)new->type->number,
                new->type->name);
    sdb_buffer_free(&name);
    sqlite3_free(sqlite3_str_finish(columns));
}

/* For "who points at this?". Numbers name the indexes, since names joined could collide. */
static void index_references(sdb_sql *sql, const table *of) {
    for (size_t i = 0; i < of->columns.leaves.count; i++) {
        const sdb_leaf *leaf = &of->columns.leaves.items[i];
        if (sdb_leaf_type(leaf) != SCN_ENTITY) continue;
        sdb_sql_run(sql, "CREATE INDEX reference_%lld_%d ON \"%w\"(\"%w\")",
                    (long long)of->type->number, (int)i, of->name, leaf->name);
    }
}

/* Which of the leaf's columns holds the path's values; past the last if none does. */
static size_t column_of(const sdb_leaf *leaf, const sdb_index_path *path) {
    size_t depth = path->address.count - SDB_FIRST_INNER_STEP;
    if (strcmp(leaf->outer->name, path->field->name) != 0 || path->is_many ||
        sdb_leaf_is_json(leaf))
        return SIZE_MAX;
    if (!depth) return 0;
    sdb_row_place place =
        sdb_field_place(path->field, path->address.steps + SDB_FIRST_INNER_STEP, depth);
    size_t offset = place.offset - path->field->offset - leaf->offset;
    if (!place.type || (offset && !leaf->floats)) return SIZE_MAX;
    return offset / sizeof(float);
}

/* The user's indexes, where their values have a column that has none yet. */
static void index_fields(sdb_sql *sql, scn_txn *txn, const table *of) {
    sdb_buffer name = {0};
    for (const sdb_field_index *index = sdb_indexes_of(txn, of->type->number); index;
         index = index->next) {
        for (size_t i = 0; i < of->columns.leaves.count; i++) {
            const sdb_leaf *leaf = &of->columns.leaves.items[i];
            size_t nth = column_of(leaf, &index->path);
            if (nth < sdb_leaf_width(leaf) && sdb_leaf_type(leaf) != SCN_ENTITY)
                sdb_sql_run(sql, "CREATE INDEX index_%lld ON \"%w\"(\"%w\")",
                            (long long)index->number, of->name,
                            sdb_leaf_column_name(leaf, nth, &name));
        }
    }
    if (name.failed) sdb_sql_no_memory(sql);
    sdb_buffer_free(&name);
}

/* Fills in the leaf's columns from the bytes of its outer field. */
static void read_leaf(sdb_filling *filling, const sdb_leaf *leaf, sdb_bytes stored,
                      scn_value *out) {
    if (leaf->outer->size) {
        if (stored.size != leaf->outer->size) return; /* the store has failed */
        stored = (sdb_bytes){(const char *)stored.data + leaf->offset, leaf->field->size};
    }
    for (size_t i = 0; i < leaf->floats; i++) {
        float element;
        memcpy(&element, (const char *)stored.data + i * sizeof element, sizeof element);
        out[i] = (scn_value){SCN_KIND_FLOAT32, .real = element};
    }
    if (leaf->floats) return;
    *out = sdb_field_decode(filling->txn, leaf->field, stored, &filling->into.arena);
    /* SQLite's JSON functions would fail on a bare string among the values of an `any`. */
    if (sdb_leaf_type(leaf) == SCN_ANY && !sdb_sql_make_json(out, &filling->into.arena))
        sdb_sql_no_memory(filling->into.sql);
}

static void add_components(sdb_filling *filling, const sdb_chunk *chunk) {
    const table *of = filling->context;
    SDB_EACH_ID(id, chunk) {
        scn_value *next = of->row;
        sdb_bytes stored = {0};
        *next++ = sdb_sql_integer(id);
        for (size_t i = 0; i < of->columns.leaves.count; i++) {
            const sdb_leaf *leaf = &of->columns.leaves.items[i];
            if (!i || leaf->outer != leaf[-1].outer)
                stored = sdb_field_stored(filling->txn, of->type, leaf->outer, id);
            read_leaf(filling, leaf, stored, next);
            next += sdb_leaf_width(leaf);
        }
        if (sdb_store_failed(&filling->txn->store) || !sdb_sql_ok(filling->into.sql)) return;
        sdb_inserter_add(&filling->into, of->row);
    }
}

/* All rows if `stale` is NULL. */
static void fill(sdb_sql *sql, scn_txn *txn, table *of, const sdb_idset *stale) {
    sdb_filling filling = {txn,
                           {sql, of->name, of->columns.width},
                           "_entity",
                           sdb_component_set(of->type->number),
                           add_components,
                           of};
    if (!sdb_sql_ok(sql)) return;
    for (size_t i = 0; i < of->columns.leaves.count; i++)
        filling.into.bulky |= sdb_leaf_is_json(&of->columns.leaves.items[i]);
    filling.into.appends = !stale;
    of->row = sdb_malloc(of->columns.width * sizeof *of->row);
    if (!of->row)
        sdb_sql_no_memory(sql);
    else if (stale)
        sdb_fill_again(&filling, stale);
    else
        sdb_fill_all(&filling);
    sdb_free(of->row);
}

/* A component that has given up this name may not have been brought up to date yet. */
static void drop_namesake(sdb_sql *sql, const sdb_type *type) {
    uint64_t number = 0;
    sqlite3_stmt *find = sdb_sql_prepare(sql, "PRAGMA table_info(\"c_%w\")", type->name);
    bool is_taken = sdb_sql_step(sql, find);
    sqlite3_finalize(find);
    if (!is_taken) return; /* so that building all tables does not search the list for each */
    find = sdb_sql_prepare(sql, "SELECT number FROM _components WHERE name = %Q COLLATE NOCASE",
                           type->name);
    while (sdb_sql_step(sql, find)) number = (uint64_t)sqlite3_column_int64(find, 0);
    sqlite3_finalize(find);
    if (number) sdb_component_table_drop(sql, number);
}

void sdb_component_table_build(sdb_sql *sql, scn_txn *txn, const sdb_type *type) {
    if (type->dropped) return;
    table new = table_of(sql, type);
    drop_namesake(sql, type);
    create(sql, &new);
    fill(sql, txn, &new, NULL);
    index_references(sql, &new);
    index_fields(sql, txn, &new);
    sdb_columns_free(&new.columns);
}

void sdb_component_table_update(sdb_sql *sql, scn_txn *txn, const sdb_type *type,
                                const sdb_idset *stale) {
    if (type->dropped) return;
    table old = table_of(sql, type);
    fill(sql, txn, &old, stale);
    sdb_columns_free(&old.columns);
}

void sdb_component_table_drop(sdb_sql *sql, uint64_t type) {
    char name[SCN_MAX_NAME + 1] = "";
    sqlite3_stmt *find =
        sdb_sql_prepare(sql, "SELECT name FROM _components WHERE number = %lld", (long long)type);
    while (sdb_sql_step(sql, find))
        sqlite3_snprintf(sizeof name, name, "%s", sqlite3_column_text(find, 0));
    sqlite3_finalize(find);
    if (!*name) return;
    sdb_sql_run(sql, "DROP TABLE \"c_%w\"; DELETE FROM _components WHERE number = %lld", name,
                (long long)type);
}
