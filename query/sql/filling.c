#include "query/sql/filling.h"

#include "storage/structures/bitmap.h"

static bool advance(const sdb_filling *filling, const sdb_chunk *chunk) {
    sdb_sql *sql = filling->into.sql;
    sql->done += sdb_chunk_count(chunk);
    return !sdb_store_failed(&filling->txn->store) && sdb_sql_report(sql);
}

void sdb_fill_all(sdb_filling *filling) {
    sdb_chunk chunk;
    SDB_EACH_CHUNK(&filling->txn->store, filling->set, &chunk) {
        filling->add_rows(filling, &chunk);
        if (!advance(filling, &chunk)) break;
    }
    sdb_inserter_finish(&filling->into);
}

void sdb_fill_some(sdb_filling *filling, const sdb_idset *entities) {
    if (entities->failed) sdb_sql_no_memory(filling->into.sql);
    for (size_t i = 0; i < entities->chunk_count; i++) {
        const sdb_chunk *wanted = entities->chunks[i];
        sdb_chunk chunk;
        if (sdb_bitmap_read(&filling->txn->store, filling->set, wanted->number, &chunk)) {
            for (size_t word = 0; word < SDB_CHUNK_WORDS; word++)
                chunk.words[word] &= wanted->words[word];
            filling->add_rows(filling, &chunk);
        }
        if (!advance(filling, wanted)) break;
    }
    sdb_inserter_finish(&filling->into);
}

static void delete_rows(const sdb_filling *filling, const sdb_idset *stale) {
    sdb_sql *sql = filling->into.sql;
    sqlite3_stmt *erase = sdb_sql_prepare(sql, "DELETE FROM \"%w\" WHERE %s BETWEEN ? AND ?",
                                          filling->into.table, filling->key);
    for (scn_id next = sdb_idset_next(stale, 0); next && sdb_sql_ok(sql);) {
        scn_id first = next, last = next;
        while ((next = sdb_idset_next(stale, last)) == last + 1) last = next;
        sqlite3_bind_int64(erase, 1, (int64_t)first);
        sqlite3_bind_int64(erase, 2, (int64_t)last);
        sdb_sql_step(sql, erase);
    }
    sqlite3_finalize(erase);
}

void sdb_fill_again(sdb_filling *filling, const sdb_idset *stale) {
    if (stale->chunk_count) delete_rows(filling, stale);
    sdb_fill_some(filling, stale);
}
