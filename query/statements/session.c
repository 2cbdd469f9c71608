/* Sessions: a transaction for each statement, or the one that `begin` opened. */
#include "db/core/txn.h"
#include "query/statements/prepared.h"
#include "query/values/rows.h"
#include "scenedb/sql.h"
#include "storage/support/text.h"

#include <string.h>

typedef struct named_savepoint {
    char *name;
    scn_savepoint savepoint;
} named_savepoint;

struct scn_session {
    scn_db *db;
    scn_id current;
    scn_progress progress;
    scn_txn *txn;
    SDB_ARRAY(named_savepoint) savepoints; /* outermost first */
    scn_mirror *mirror;                    /* opened by the first `sql` */
    sdb_arena arena;
    const char *origin, *mirror_path;
    char label[SDB_MAX_LOG_TEXT + 1];
};

scn_status scn_session_open(scn_db *db, const scn_session_options *options,
                            scn_session **out_session, scn_error *error) {
    if (!out_session) return sdb_fail(error, SCN_MISUSE, "scn_session_open: out_session is NULL");
    *out_session = NULL;
    SDB_TRY(sdb_db_enter(db, error));
    scn_session_options chosen;
    SDB_TRY(sdb_options_read(options, &chosen, sizeof chosen, error));
    scn_session *session = sdb_calloc(1, sizeof *session);
    if (!session) return sdb_no_memory(error);
    session->db = sdb_db_retain(db);
    session->current = SCN_SCENE;
    if (chosen.origin) session->origin = sdb_arena_copy_text(&session->arena, chosen.origin);
    if (chosen.mirror_path)
        session->mirror_path = sdb_arena_copy_text(&session->arena, chosen.mirror_path);
    if ((chosen.origin && !session->origin) || (chosen.mirror_path && !session->mirror_path)) {
        scn_session_close(session);
        return sdb_no_memory(error);
    }
    *out_session = session;
    return SCN_OK;
}

static void keep_savepoints(scn_session *session, size_t count) {
    named_savepoint *savepoints = session->savepoints.items;
    for (size_t at = count; at < session->savepoints.count; at++) sdb_free(savepoints[at].name);
    session->savepoints.count = count;
    session->savepoints.failed = false;
}

void scn_session_close(scn_session *session) {
    if (!session) return;
    scn_txn_abort(session->txn);
    keep_savepoints(session, 0);
    sdb_array_free(&session->savepoints);
    scn_mirror_close(session->mirror);
    sdb_db_release(session->db);
    sdb_arena_free(&session->arena);
    sdb_free(session);
}

scn_txn *scn_session_txn(const scn_session *session) { return session ? session->txn : NULL; }

scn_id scn_session_get_current(const scn_session *session) {
    return session ? session->current : SCN_NO_ID;
}

void scn_session_set_current(scn_session *session, scn_id current) {
    if (session) session->current = current ? current : SCN_SCENE;
}

void scn_session_set_label(scn_session *session, const char *label) {
    if (!session) return;
    if (!label) label = "";
    size_t size = 0;
    while (label[size] && size < 2 * sizeof session->label) size++;
    sdb_text_copy_out(label, sdb_utf8_prefix(label, size), session->label, sizeof session->label);
}

void scn_session_set_progress(scn_session *session, const scn_progress *progress) {
    if (!session) return;
    session->progress = progress ? *progress : (scn_progress){0};
    if (session->txn) scn_txn_set_progress(session->txn, progress);
}

/* ---- Transactions ---- */

static scn_status pass_on(scn_txn *txn, scn_status status, scn_error *error) {
    if (status != SCN_OK && error) *error = *scn_txn_error(txn);
    return status;
}

static scn_status refuse(const sdb_program *program, scn_status status, sdb_extent at,
                         const char *message, scn_error *error) {
    sdb_error_set(error, status, "%s", message);
    sdb_program_point_at(program, at, error);
    return status;
}

static scn_status begin(scn_session *session, bool write, scn_txn **out_txn, scn_error *error) {
    scn_write_options options = {sizeof options, .origin = session->origin, .label = session->label,
                                 .waiting = &session->progress};
    SDB_TRY(write ? scn_txn_begin_write(session->db, &options, out_txn, error)
                  : scn_txn_begin_read(session->db, out_txn, error));
    scn_txn_set_progress(*out_txn, &session->progress);
    return SCN_OK;
}

static scn_status end(scn_session *session, bool commit, scn_error *error) {
    scn_status status = commit && !scn_db_is_read_only(session->db)
                            ? scn_txn_commit(session->txn, NULL, error)
                            : scn_txn_abort(session->txn);
    if (status == SCN_MISUSE)
        return sdb_fail(error, status, "a transaction must end on the thread that began it");
    session->txn = NULL;
    keep_savepoints(session, 0);
    return status;
}

static scn_status add_savepoint(scn_session *session, const char *name, scn_error *error) {
    named_savepoint added = {0};
    SDB_TRY(pass_on(session->txn, scn_savepoint_begin(session->txn, &added.savepoint), error));
    size_t count = session->savepoints.count;
    added.name = sdb_strdup(name);
    if (added.name) sdb_array_push(&session->savepoints, added);
    if (session->savepoints.count > count) return SCN_OK;
    sdb_free(added.name);
    keep_savepoints(session, count);
    scn_savepoint_release(session->txn, added.savepoint);
    return sdb_no_memory(error);
}

/* The latest of that name. */
static scn_status return_to_savepoint(scn_session *session, const sdb_program *program,
                                      scn_error *error) {
    const sdb_statement *statement = &program->statement;
    const named_savepoint *savepoints = session->savepoints.items;
    size_t count = session->savepoints.count;
    while (count && strcmp(savepoints[count - 1].name, statement->name.text) != 0) count--;
    if (!count)
        return refuse(program, SCN_NOT_FOUND, statement->name.at, "no open savepoint has this name",
                      error);
    bool release = statement->verb == SDB_VERB_RELEASE;
    scn_savepoint savepoint = savepoints[count - 1].savepoint;
    scn_status status = release ? scn_savepoint_release(session->txn, savepoint)
                                : scn_savepoint_rollback(session->txn, savepoint);
    if (status == SCN_OK) keep_savepoints(session, count - release);
    return pass_on(session->txn, status, error);
}

static scn_status control(scn_session *session, const sdb_program *program, scn_error *error) {
    const sdb_statement *statement = &program->statement;
    if (statement->verb == SDB_VERB_BEGIN) {
        if (!session->txn)
            return begin(session, !scn_db_is_read_only(session->db), &session->txn, error);
        return refuse(program, SCN_INVALID, statement->at,
                      "a transaction is already open; a savepoint nests", error);
    }
    if (!session->txn)
        return refuse(program, SCN_INVALID, statement->at,
                      "no transaction is open; begin opens one", error);
    if (statement->verb == SDB_VERB_SAVEPOINT)
        return add_savepoint(session, statement->name.text, error);
    if (statement->name.text) return return_to_savepoint(session, program, error);
    return end(session, statement->verb == SDB_VERB_COMMIT, error);
}

/* ---- Statements ---- */

static scn_status run_sql(scn_session *session, const scn_query *query, scn_rows **out_rows,
                          scn_error *error) {
    const sdb_program *program = query->program;
    if (session->txn)
        return refuse(program, SCN_INVALID, program->statement.at,
                      "sql sees only what is committed, so it cannot run inside a transaction; "
                      "commit or roll back first",
                      error);
    scn_mirror_options options = {sizeof options, session->mirror_path};
    if (!session->mirror) SDB_TRY(scn_mirror_open(session->db, &options, &session->mirror, error));
    scn_mirror_set_progress(session->mirror, &session->progress);

    SDB_ARRAY(scn_named_value) parameters = {0};
    for (size_t at = 0; at < query->arguments.count; at++) {
        const scn_named_value *named = &query->arguments.items[at].named;
        if (named->name) sdb_array_push(&parameters, *named);
    }
    const sdb_word *sql = &program->statement.name;
    if (parameters.failed) {
        sdb_array_free(&parameters);
        return sdb_no_memory(error);
    }
    scn_status status = scn_mirror_query(session->mirror, sql->text, parameters.items,
                                         parameters.count, out_rows, error);
    sdb_array_free(&parameters);
    if (status != SCN_OK && error && error->offset >= 0) {
        uint32_t start = sql->at.start + (uint32_t)error->offset;
        sdb_program_point_at(program, (sdb_extent){start, start + (uint32_t)error->length}, error);
    }
    return status;
}

static scn_status run_alone(scn_session *session, const scn_query *query, scn_rows **out_rows,
                            scn_error *error) {
    scn_txn *txn;
    SDB_TRY(begin(session, scn_query_writes(query), &txn, error));
    scn_status status = pass_on(txn, scn_query_run(txn, query, session->current, out_rows), error);
    if (status != SCN_OK) {
        scn_txn_abort(txn);
    } else if (scn_query_writes(query)) {
        status = scn_txn_commit(txn, NULL, error);
    } else {
        (*out_rows)->owned_txn = txn;
    }
    return status;
}

static scn_status run(scn_session *session, const scn_query *query, scn_rows **out_rows,
                      scn_error *error) {
    scn_query_kind kind = scn_query_get_kind(query);
    if (kind == SCN_QUERY_SQL) return run_sql(session, query, out_rows, error);
    if (kind == SCN_QUERY_TRANSACTION) {
        SDB_TRY(sdb_rows_create((sdb_row_source){0}, NULL, 0, out_rows, error));
        return control(session, query->program, error);
    }
    if (!session->txn) return run_alone(session, query, out_rows, error);
    return pass_on(session->txn, scn_query_run(session->txn, query, session->current, out_rows),
                   error);
}

scn_status scn_session_run(scn_session *session, const scn_query *query, scn_rows **out_rows,
                           scn_error *error) {
    if (out_rows) *out_rows = NULL;
    if (!session || !query)
        return sdb_fail(error, SCN_MISUSE, "scn_session_run: session or query is NULL");
    SDB_TRY(sdb_db_enter(session->db, error));
    scn_rows *rows = NULL;
    scn_status status = run(session, query, &rows, error);
    if (status == SCN_OK) return sdb_rows_hand_over(rows, out_rows, error);
    scn_rows_close(rows);
    return status;
}

typedef struct script {
    scn_session *session;
    scn_error *error;
} script;

static scn_status run_in_script(void *context, const scn_query *query, scn_rows **out_rows) {
    const script *running = context;
    return scn_session_run(running->session, query, out_rows, running->error);
}

scn_status scn_session_execute(scn_session *session, const char *text, scn_rows **out_rows,
                               scn_error *error) {
    if (out_rows) *out_rows = NULL;
    if (!session || !text)
        return sdb_fail(error, SCN_MISUSE, "scn_session_execute: session or text is NULL");
    return sdb_script_run(text, run_in_script, &(script){session, error}, out_rows, error);
}
