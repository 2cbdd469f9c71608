/* The table of each component type. */
#include "query/sql/tables.h"

#include "db/components/component.h"
#include "query/sql/filling.h"

#include <stdio.h>
#include <string.h>

enum { MOST_COLUMNS = 2000 }; /* SQLite's default limit, which other tools have too */

typedef struct table {
    const sdb_type *type;
    char name[sizeof "c_" + SCN_MAX_NAME];
    size_t width;
    bool matrices_as_json; /* there are too many for a column per element */
    scn_value *row;
} table;

/* How many columns a vector or matrix is spread over; 0 for a field that has just one. */
static size_t spread(const table *of, const sdb_field *field) {
    if (field->count || (field->type == SCN_MAT4 && of->matrices_as_json)) return 0;
    size_t floats = sdb_type_floats(field->type);
    return floats > 1 ? floats : 0;
}

static size_t width_of(const table *of) {
    size_t width = 1;
    for (size_t i = 0; i < of->type->field_count; i++) {
        size_t columns = spread(of, &of->type->fields[i]);
        width += columns ? columns : 1;
    }
    return width;
}

static table table_of(const sdb_type *type) {
    table made = {type};
    snprintf(made.name, sizeof made.name, "c_%s", type->name);
    made.matrices_as_json = width_of(&made) > MOST_COLUMNS;
    made.width = width_of(&made);
    return made;
}

/* FLOAT and REAL are the same to SQLite. They tell a result's printer how many digits it needs. */
static const char *column_type(const table *of, const sdb_field *field) {
    if (spread(of, field)) return "FLOAT";
    if (field->type == SCN_ANY && !field->count) return "";
    if (field->datatype->kind == SCN_OPTIONAL) return "";
    if (field->count || !sdb_is_simple(field->type)) return "TEXT";
    switch (field->type) {
    case SCN_F32: return "FLOAT";
    case SCN_F64: return "REAL";
    case SCN_MAT4:
    case SCN_STRING: return "TEXT";
    case SCN_BYTES: return "BLOB";
    default: return "INTEGER";
    }
}

static void create(sdb_sql *sql, const table *new) {
    sqlite3_str *columns = sqlite3_str_new(NULL);
    sdb_buffer suffix = {0};
    for (size_t i = 0; i < new->type->field_count; i++) {
        const sdb_field *field = &new->type->fields[i];
        size_t count = spread(new, field), nth = 0;
        do {
            suffix.size = 0;
            if (count) sdb_field_column_suffix(field, nth, &suffix);
            sqlite3_str_appendf(columns, ", \"%w%w\" %s", field->name, sdb_buffer_text(&suffix),
                                column_type(new, field));
        } while (++nth < count);
    }
    if (suffix.failed || sqlite3_str_errcode(columns) != SQLITE_OK) sdb_sql_no_memory(sql);
    sdb_sql_run(sql, "CREATE TABLE \"%w\"(_entity INTEGER PRIMARY KEY%s)", new->name,
                sqlite3_str_length(columns) ? sqlite3_str_value(columns) : "");
    sdb_sql_run(sql, "INSERT INTO _components VALUES (%lld, %Q)", (long long)new->type->number,
                new->type->name);
    sdb_buffer_free(&suffix);
    sqlite3_free(sqlite3_str_finish(columns));
}

/* For "who points at this?". Numbers name the indexes, since names joined could collide. */
static void index_references(sdb_sql *sql, const table *of) {
    for (size_t i = 0; i < of->type->field_count; i++) {
        const sdb_field *field = &of->type->fields[i];
        if (field->type != SCN_ENTITY || field->count) continue;
        sdb_sql_run(sql, "CREATE INDEX reference_%lld_%d ON \"%w\"(\"%w\")",
                    (long long)of->type->number, (int)i, of->name, field->name);
    }
}

/* Fills in the field's columns and returns how many there are. */
static size_t read_field(sdb_filling *filling, const sdb_field *field, scn_id id, scn_value *out) {
    const table *of = filling->context;
    sdb_bytes stored = sdb_field_stored(filling->txn, of->type, field, id);
    size_t count = spread(of, field);
    if (!count) *out = sdb_field_decode(filling->txn, field, stored, &filling->into.arena);
    for (size_t i = 0; i < count && stored.size == field->size; i++) {
        float element;
        memcpy(&element, (const char *)stored.data + i * sizeof element, sizeof element);
        out[i] = (scn_value){SCN_KIND_FLOAT32, .real = element};
    }
    return count ? count : 1;
}

static void add_components(sdb_filling *filling, const sdb_chunk *chunk) {
    const table *of = filling->context;
    SDB_EACH_ID(id, chunk) {
        scn_value *next = of->row;
        *next++ = sdb_sql_integer(id);
        for (size_t i = 0; i < of->type->field_count; i++)
            next += read_field(filling, &of->type->fields[i], id, next);
        if (sdb_store_failed(&filling->txn->store) || !sdb_sql_ok(filling->into.sql)) return;
        sdb_inserter_add(&filling->into, of->row);
    }
}

/* All rows if `stale` is NULL. */
static void fill(sdb_sql *sql, scn_txn *txn, table *of, const sdb_idset *stale) {
    sdb_filling filling = {txn,
                           {sql, of->name, of->width},
                           "_entity",
                           sdb_component_set(of->type->number),
                           add_components,
                           of};
    for (size_t i = 0; i < of->type->field_count; i++)
        filling.into.bulky |= of->type->fields[i].count || !sdb_is_simple(of->type->fields[i].type);
    filling.into.appends = !stale;
    of->row = sdb_malloc(of->width * sizeof *of->row);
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
    table new = table_of(type);
    drop_namesake(sql, type);
    create(sql, &new);
    fill(sql, txn, &new, NULL);
    index_references(sql, &new);
}

void sdb_component_table_update(sdb_sql *sql, scn_txn *txn, const sdb_type *type,
                                const sdb_idset *stale) {
    if (type->dropped) return;
    table old = table_of(type);
    fill(sql, txn, &old, stale);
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
