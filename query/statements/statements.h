/* The parts that run each kind of statement. */
#ifndef SDB_STATEMENTS_H
#define SDB_STATEMENTS_H

#include "query/engine/exec.h"
#include "query/values/rows.h"

/* find (find.c), and the other statements that only read (report.c). */
scn_status sdb_run_find(scn_txn *txn, const scn_query *query, scn_id current, scn_rows **out_rows);
scn_status sdb_run_report(scn_txn *txn, const scn_query *query, scn_id current,
                          scn_rows **out_rows);

/* A statement that writes, inside a savepoint. Each works out all that it needs from the scene
 * before its first write can alter that. */
typedef struct sdb_edit {
    sdb_exec *exec;
    const sdb_statement *statement;
    sdb_idset matches; /* of the subject */
    uint64_t changed;
    sdb_ids created;
} sdb_edit;

/* Takes the status of a write, and blames the subject if it failed. */
static inline bool sdb_edit_check(sdb_edit *edit, scn_status status) {
    const sdb_statement *statement = edit->statement;
    return sdb_exec_check(edit->exec, status,
                          statement->subject ? statement->subject->at : statement->at);
}

/* assign.c; the first also serves `add` and `rename`. */
void sdb_edit_set(sdb_edit *edit);
void sdb_edit_create(sdb_edit *edit);
void sdb_edit_remove(sdb_edit *edit);

/* arrange.c */
void sdb_edit_move(sdb_edit *edit);
void sdb_edit_link(sdb_edit *edit);
void sdb_edit_unlink(sdb_edit *edit);
void sdb_edit_prefab(sdb_edit *edit);
void sdb_edit_instantiate(sdb_edit *edit);
void sdb_edit_flag(sdb_edit *edit);
void sdb_edit_destroy(sdb_edit *edit);

/* The parent of the entity that the statement's place describes. Missing ancestors are made. */
scn_id sdb_edit_make_ancestors(sdb_edit *edit);
const char *sdb_edit_new_name(sdb_edit *edit);

/* define.c */
void sdb_edit_declare(sdb_edit *edit);
void sdb_edit_alter(sdb_edit *edit);
void sdb_edit_drop(sdb_edit *edit);
void sdb_edit_index(sdb_edit *edit);
void sdb_edit_meta(sdb_edit *edit);

/* Of a `find`: its offset plus its limit, or UINT64_MAX. */
uint64_t sdb_rows_wanted(sdb_exec *exec, uint64_t *out_offset);

/* A value to store, in memory of the arena. A selector in it must match. */
scn_value sdb_evaluate_to_store(sdb_exec *exec, const sdb_expr *expr, scn_id id, sdb_arena *arena);

#endif
