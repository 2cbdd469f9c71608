/* The mirror's tables, written from one snapshot of the scene. Every table is keyed by an entity,
 * and catching up replaces an entity's rows by the code that builds them. */
#ifndef SDB_SQL_TABLES_H
#define SDB_SQL_TABLES_H

#include "db/schema/schema.h"
#include "query/sql/connection.h"

enum {
    SDB_MIRROR_APPLICATION_ID = 0x53636E4D, /* "ScnM", in the SQLite header */
    SDB_MIRROR_LAYOUT = 1                   /* grows whenever the tables change */
};

/* Fills an empty database, inside a transaction. Failures are left in `sql` and in the store. */
void sdb_tables_build(sdb_sql *sql, scn_txn *txn);

/* Brings the tables up to `txn` from the change log, inside a transaction. False, with nothing
 * written, if the log does not lead there or building would be quicker. */
bool sdb_tables_catch_up(sdb_sql *sql, scn_txn *txn);

/* ---- The parts of those two. `stale` holds the entities to rewrite. ---- */

void sdb_entities_table_update(sdb_sql *sql, scn_txn *txn, const sdb_idset *stale);
void sdb_tags_table_update(sdb_sql *sql, scn_txn *txn, const sdb_idset *stale);
void sdb_groups_table_update(sdb_sql *sql, scn_txn *txn, const sdb_idset *stale);
void sdb_component_table_update(sdb_sql *sql, scn_txn *txn, const sdb_type *type,
                                const sdb_idset *stale);

/* Gives the entities an index of their names exactly if the scene has one. */
void sdb_entities_table_index(sdb_sql *sql, scn_txn *txn);

/* Creates, fills and indexes the type's table. */
void sdb_component_table_build(sdb_sql *sql, scn_txn *txn, const sdb_type *type);

/* Drops the type's table, under whatever name it had, if there is one. */
void sdb_component_table_drop(sdb_sql *sql, uint64_t type);

#endif
