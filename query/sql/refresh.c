#include "query/sql/refresh.h"

#include "query/sql/tables.h"

/* Commits unless either side has failed. The scene's failure is the cause of any other. */
static void commit(sdb_sql *sql, scn_txn *txn) {
    if (sdb_store_failed(&txn->store)) {
        sql->failure = txn->store.failure;
        sql->unusable = false;
    }
    sdb_sql_run(sql, "COMMIT");
}

/* What is thrown away after any failure needs neither a journal nor SQLite's syncs. */
void sdb_mirror_build(sdb_sql *sql, scn_db *db, sdb_head *out_head) {
    scn_txn *txn;
    if (!sdb_sql_ok(sql) || scn_txn_begin_read(db, &txn, &sql->failure) != SCN_OK) return;
    *out_head = txn->store.head;
    sdb_sql_run(sql,
                "PRAGMA page_size = %d; PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;"
                "PRAGMA locking_mode = EXCLUSIVE; PRAGMA cache_size = -32768; BEGIN",
                SDB_MIRROR_PAGE_SIZE);
    sdb_tables_build(sql, txn);
    commit(sql, txn);
    scn_txn_abort(txn);
}

bool sdb_mirror_catch_up(sdb_sql *sql, scn_db *db, sdb_head *out_head) {
    scn_txn *txn;
    sdb_sql_run(sql, "PRAGMA synchronous = NORMAL; PRAGMA secure_delete = OFF;"
                     "PRAGMA cache_size = -32768; BEGIN IMMEDIATE");
    if (!sdb_sql_ok(sql) || scn_txn_begin_read(db, &txn, &sql->failure) != SCN_OK) return false;
    *out_head = txn->store.head;
    bool caught_up = sdb_tables_catch_up(sql, txn);
    commit(sql, txn);
    scn_txn_abort(txn);
    return caught_up;
}

scn_status sdb_mirror_is_current(scn_db *db, uint64_t revision, uint64_t token, bool *out_current,
                                 scn_error *error) {
    scn_txn *txn;
    SDB_TRY(scn_txn_begin_read(db, &txn, error));
    *out_current = txn->store.head.revision == revision && txn->store.head.token == token;
    return scn_txn_abort(txn);
}
