/* The queue and its thread. The monitor guards only the lists and counts, and is never held across
 * I/O, so submitting cannot wait for the disk. */
#include "db/core/txn.h"
#include "query/batch/replay.h"
#include "scenedb/save.h"
#include "storage/platform/platform.h"
#include "storage/platform/streams.h"

#include <string.h>

enum { DEFAULT_QUEUE_LIMIT = 8 };

typedef struct job {
    struct job *next;
    sdb_recording recording;
    scn_submit_options options; /* its texts are in the recording's arena */
    scn_target target;          /* the same; its struct_size is 0 if no copy is wanted */
    uint8_t seal_key[SCN_SEAL_KEY_SIZE];
    scn_ticket *ticket;
} job;

struct scn_committer {
    scn_db *db;
    uint64_t process;
    scn_committer_options options;
    sdb_thread *thread;
    sdb_monitor *monitor;
    uint64_t thread_id;
    job *oldest, *newest; /* waiting */
    job *spare;           /* written: its warm memory goes to the next batch that is submitted */
    /* A job is written before its ticket is told, so whoever sees the ticket finds room in the
     * queue; it is reported afterwards, so whoever flushes finds the ticket finished. */
    uint64_t submitted, written, reported;
    bool closing;
};

static void job_free(job *j) {
    if (j) sdb_recording_free(&j->recording);
    sdb_free(j);
}

/* ---- The thread ---- */

static scn_status commit(scn_committer *c, const job *j, sdb_outcome *outcome) {
    scn_write_options options = {.struct_size = sizeof options,
                                 .timeout_ms = c->options.timeout_ms,
                                 .expect_revision = j->options.expect_revision,
                                 .expected_revision = j->options.expected_revision,
                                 .origin = j->options.origin,
                                 .label = j->options.label};
    scn_txn *txn;
    SDB_TRY(scn_txn_begin_write(c->db, &options, &txn, &outcome->error));
    scn_status status = sdb_recording_replay(txn, &j->recording, outcome);
    if (status == SCN_OK) return scn_txn_commit(txn, &outcome->result.revision, &outcome->error);
    scn_txn_abort(txn);
    return status;
}

static void write_job(scn_committer *c, const job *j) {
    sdb_outcome *outcome = sdb_ticket_outcome(j->ticket);
    scn_error *error = &outcome->error;
    outcome->result.committed = commit(c, j, outcome) == SCN_OK;
    if (!outcome->result.committed) outcome->result.revision = outcome->result.destroyed = 0;
    if (!outcome->result.committed || !j->target.struct_size) return;
    if (scn_db_save_to(c->db, &j->target, NULL, NULL, error) != SCN_OK)
        sdb_error_set(error, error->status, "the batch is committed, but the copy is not saved: %s",
                      error->message);
}

/* NULL once the committer is closing and nothing waits. */
static job *take_job(scn_committer *c) {
    sdb_monitor_enter(c->monitor);
    c->thread_id = sdb_thread_id();
    while (!c->oldest && !c->closing) sdb_monitor_wait(c->monitor, UINT64_MAX);
    job *j = c->oldest;
    if (j) c->oldest = j->next;
    sdb_monitor_leave(c->monitor);
    return j;
}

/* A compiler may leave out a memset of what is never read again. */
static void wipe(volatile uint8_t *bytes, size_t size) {
    for (size_t i = 0; i < size; i++) bytes[i] = 0;
}

static void finish_job(scn_committer *c, job *j) {
    scn_ticket *ticket = j->ticket;
    wipe(j->seal_key, sizeof j->seal_key);
    sdb_recording_clear(&j->recording);
    sdb_monitor_enter(c->monitor);
    job *surplus = c->spare;
    c->spare = j;
    c->written++;
    sdb_monitor_leave(c->monitor);
    job_free(surplus);

    sdb_ticket_finish(ticket);
    sdb_ticket_release(ticket);
    sdb_monitor_enter(c->monitor);
    c->reported++;
    sdb_monitor_wake_all(c->monitor);
    sdb_monitor_leave(c->monitor);
}

static void run(void *context) {
    scn_committer *c = context;
    for (job *j; (j = take_job(c)) != NULL;) {
        write_job(c, j);
        finish_job(c, j);
    }
    sdb_db_release(c->db);
}

/* ---- The callers' side ---- */

static scn_status enter(const scn_committer *c, scn_error *error) {
    if (!c) return sdb_fail(error, SCN_MISUSE, "the committer is NULL");
    if (c->process == sdb_process_generation()) return SCN_OK;
    return sdb_fail(error, SCN_MISUSE, "the committer was inherited through fork");
}

static void committer_free(scn_committer *c) {
    job_free(c->spare);
    if (c->monitor) sdb_monitor_destroy(c->monitor);
    sdb_free(c);
}

scn_status scn_committer_open(scn_db *db, const scn_committer_options *options,
                              scn_committer **out_committer, scn_error *error) {
    if (!out_committer) return sdb_fail(error, SCN_MISUSE, "%s: out_committer is NULL", __func__);
    *out_committer = NULL;
    scn_committer_options chosen;
    SDB_TRY(sdb_db_enter(db, error));
    SDB_TRY(sdb_options_read(options, &chosen, sizeof chosen, error));
    if (chosen.queue_limit == 0) chosen.queue_limit = DEFAULT_QUEUE_LIMIT;
    if (scn_db_is_read_only(db))
        return sdb_fail(error, SCN_READ_ONLY, "%s is open read-only", scn_db_path(db));

    scn_committer *c = sdb_malloc(sizeof *c);
    if (!c) return sdb_no_memory(error);
    *c = (scn_committer){sdb_db_retain(db), sdb_process_generation(), chosen,
                         .monitor = sdb_monitor_create()};
    scn_status status = SCN_NO_MEMORY;
    if (c->monitor)
        status = sdb_thread_start(run, c, &c->thread, error);
    else
        sdb_error_set(error, status, "out of memory");
    if (status == SCN_OK) {
        *out_committer = c;
    } else {
        sdb_db_release(db);
        committer_free(c);
    }
    return status;
}

void scn_committer_close(scn_committer *committer) {
    if (enter(committer, NULL) != SCN_OK) return;
    sdb_monitor_enter(committer->monitor);
    committer->closing = true;
    bool on_own_thread = committer->thread_id == sdb_thread_id();
    sdb_monitor_wake_all(committer->monitor);
    sdb_monitor_leave(committer->monitor);
    /* Against the rules, but a small leak beats a deadlock: the queue is still written. */
    if (on_own_thread) return;
    sdb_thread_join(committer->thread);
    committer_free(committer);
}

static scn_status choose_target(const scn_submit_options *options, bool has_ticket,
                                scn_target *out_target, scn_error *error) {
    *out_target = (scn_target){options->save_path ? sizeof *out_target : 0, options->save_path};
    if (!options->save_target) return SCN_OK;
    if (options->save_path)
        return sdb_fail(error, SCN_MISUSE, "set save_path or save_target, not both");
    SDB_TRY(sdb_target_check(options->save_target, out_target, error));
    out_target->struct_size = sizeof *out_target;
    if (!out_target->buffer || has_ticket) return SCN_OK;
    return sdb_fail(error, SCN_MISUSE,
                    "a save to a buffer needs a ticket, to tell when it is there");
}

/* Called inside the monitor. */
static scn_status enqueue(scn_committer *c, scn_batch *batch, scn_submit_options options,
                          scn_target target, scn_ticket *ticket, scn_error *error) {
    if (c->submitted - c->written >= c->options.queue_limit)
        return sdb_fail(error, SCN_QUEUE_FULL,
                        "the commit queue is full at its limit of %zu: submit again later",
                        c->options.queue_limit);
    scn_error copy_error = {SCN_OK};
    sdb_copier copier = {&batch->recording.arena, &copy_error, NULL};
    target.path = sdb_copy_text(&copier, target.path);
    options.origin = sdb_copy_text(&copier, options.origin);
    options.label = sdb_copy_text(&copier, options.label);
    if (!c->spare) c->spare = sdb_calloc(1, sizeof *c->spare);
    if (!c->spare || copy_error.status != SCN_OK) return sdb_no_memory(error);

    job *j = c->spare;
    c->spare = NULL;
    sdb_batch_take(batch, &j->recording);
    if (target.seal_key) target.seal_key = memcpy(j->seal_key, target.seal_key, sizeof j->seal_key);
    if (target.buffer) target.buffer = &sdb_ticket_outcome(ticket)->saved;
    j->target = target;
    j->options = options;
    j->ticket = sdb_ticket_retain(ticket);
    j->next = NULL;
    *(c->oldest ? &c->newest->next : &c->oldest) = j;
    c->newest = j;
    c->submitted++;
    sdb_monitor_wake_all(c->monitor);
    return SCN_OK;
}

scn_status scn_committer_submit(scn_committer *committer, scn_batch *batch,
                                const scn_submit_options *options, scn_ticket **out_ticket,
                                scn_error *error) {
    if (out_ticket) *out_ticket = NULL;
    scn_submit_options chosen;
    SDB_TRY(enter(committer, error));
    SDB_TRY(sdb_batch_check(batch, error));
    SDB_TRY(sdb_options_read(options, &chosen, sizeof chosen, error));
    scn_target target;
    SDB_TRY(choose_target(&chosen, out_ticket != NULL, &target, error));
    scn_ticket *ticket = sdb_ticket_create(target.buffer);
    if (!ticket) return sdb_no_memory(error);

    sdb_monitor_enter(committer->monitor);
    scn_status status = enqueue(committer, batch, chosen, target, ticket, error);
    sdb_monitor_leave(committer->monitor);
    if (status == SCN_OK && out_ticket)
        *out_ticket = ticket;
    else
        scn_ticket_close(ticket);
    return status;
}

scn_status scn_committer_flush(scn_committer *committer, int32_t timeout_ms, scn_error *error) {
    SDB_TRY(enter(committer, error));
    uint64_t deadline = sdb_deadline_after(timeout_ms);
    sdb_monitor_enter(committer->monitor);
    uint64_t wanted = committer->submitted;
    bool on_own_thread = committer->thread_id == sdb_thread_id();
    while (!on_own_thread && committer->reported < wanted)
        if (!sdb_monitor_wait(committer->monitor, deadline)) break;
    bool finished = committer->reported >= wanted;
    sdb_monitor_leave(committer->monitor);
    if (on_own_thread)
        return sdb_fail(error, SCN_MISUSE, "a ticket's function cannot flush its own committer");
    return finished ? SCN_OK : sdb_fail(error, SCN_TIMEOUT, "batches are still being written");
}
