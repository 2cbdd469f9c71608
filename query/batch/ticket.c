#include "query/batch/ticket.h"

#include "storage/platform/platform.h"

#include <stdatomic.h>
#include <string.h>

typedef struct listener {
    void (*done)(void *context);
    void *context;
} listener;

struct scn_ticket {
    atomic_uint references;
    atomic_bool finished; /* set inside the monitor; polling reads it without */
    uint64_t process;
    sdb_monitor *monitor;
    listener listener;
    scn_buffer *recipient; /* NULL once the ticket is abandoned */
    sdb_outcome outcome;
};

scn_ticket *sdb_ticket_create(scn_buffer *recipient) {
    scn_ticket *ticket = sdb_calloc(1, sizeof *ticket);
    if (ticket) ticket->monitor = sdb_monitor_create();
    if (!ticket || !ticket->monitor) {
        sdb_free(ticket);
        return NULL;
    }
    atomic_init(&ticket->references, 1);
    atomic_init(&ticket->finished, false);
    ticket->process = sdb_process_generation();
    ticket->recipient = recipient;
    ticket->outcome.result.failed_operation = SCN_NO_OPERATION;
    return ticket;
}

scn_ticket *sdb_ticket_retain(scn_ticket *ticket) {
    atomic_fetch_add(&ticket->references, 1);
    return ticket;
}

void sdb_ticket_release(scn_ticket *ticket) {
    if (atomic_fetch_sub(&ticket->references, 1) > 1) return;
    scn_buffer_free(&ticket->outcome.saved);
    sdb_ids_free(&ticket->outcome.placeholders.ids);
    sdb_monitor_destroy(ticket->monitor);
    sdb_free(ticket);
}

sdb_outcome *sdb_ticket_outcome(scn_ticket *ticket) { return &ticket->outcome; }

void sdb_ticket_finish(scn_ticket *ticket) {
    sdb_monitor_enter(ticket->monitor);
    if (ticket->recipient && ticket->outcome.saved.data) {
        *ticket->recipient = ticket->outcome.saved;
        ticket->outcome.saved = (scn_buffer){0};
    }
    atomic_store(&ticket->finished, true);
    listener waiting = ticket->listener;
    sdb_monitor_wake_all(ticket->monitor);
    sdb_monitor_leave(ticket->monitor);
    if (waiting.done) waiting.done(waiting.context);
}

static scn_status enter(const scn_ticket *ticket, scn_error *error) {
    if (!ticket) return sdb_fail(error, SCN_MISUSE, "the ticket is NULL");
    if (ticket->process == sdb_process_generation()) return SCN_OK;
    return sdb_fail(error, SCN_MISUSE, "the ticket was inherited through fork");
}

/* A ticket that cannot be used counts as done, so that a loop that polls it ends. */
bool scn_ticket_is_done(const scn_ticket *ticket) {
    return enter(ticket, NULL) != SCN_OK || atomic_load(&ticket->finished);
}

static scn_status await(scn_ticket *ticket, int32_t timeout_ms, scn_error *error) {
    SDB_TRY(enter(ticket, error));
    uint64_t deadline = sdb_deadline_after(timeout_ms);
    sdb_monitor_enter(ticket->monitor);
    while (!atomic_load(&ticket->finished) && sdb_monitor_wait(ticket->monitor, deadline)) continue;
    sdb_monitor_leave(ticket->monitor);
    if (atomic_load(&ticket->finished)) return SCN_OK;
    return sdb_fail(error, SCN_TIMEOUT, "the batch has not finished yet");
}

static scn_status report(const sdb_outcome *outcome, scn_error *error) {
    if (error && outcome->error.status != SCN_OK) *error = outcome->error;
    return outcome->error.status;
}

scn_status scn_ticket_wait(scn_ticket *ticket, int32_t timeout_ms, scn_batch_result *result,
                           scn_error *error) {
    SDB_TRY(sdb_struct_size_check(result, error));
    SDB_TRY(await(ticket, timeout_ms, error));
    sdb_result_write(result, &ticket->outcome.result, sizeof *result);
    return report(&ticket->outcome, error);
}

scn_status scn_ticket_resolve(scn_ticket *ticket, scn_id placeholder, scn_id *out_id,
                              scn_error *error) {
    if (!out_id) return sdb_fail(error, SCN_MISUSE, "%s: out_id is NULL", __func__);
    *out_id = SCN_NO_ID;
    SDB_TRY(await(ticket, SCN_NO_WAIT, error));
    if (!ticket->outcome.result.committed) SDB_TRY(report(&ticket->outcome, error));
    SDB_TRY(sdb_placeholder_resolve(&ticket->outcome.placeholders, &placeholder, error));
    *out_id = placeholder;
    return SCN_OK;
}

scn_status scn_ticket_notify(scn_ticket *ticket, void (*done)(void *context), void *context,
                             scn_error *error) {
    SDB_TRY(enter(ticket, error));
    if (!done) return sdb_fail(error, SCN_MISUSE, "%s: done is NULL", __func__);
    sdb_monitor_enter(ticket->monitor);
    bool finished = atomic_load(&ticket->finished), taken = ticket->listener.done != NULL;
    if (!finished && !taken) ticket->listener = (listener){done, context};
    sdb_monitor_leave(ticket->monitor);
    if (finished)
        done(context);
    else if (taken)
        return sdb_fail(error, SCN_MISUSE, "the ticket already has a function to call");
    return SCN_OK;
}

void scn_ticket_close(scn_ticket *ticket) {
    if (enter(ticket, NULL) != SCN_OK) return;
    sdb_monitor_enter(ticket->monitor);
    if (!ticket->listener.done) ticket->recipient = NULL;
    sdb_monitor_leave(ticket->monitor);
    sdb_ticket_release(ticket);
}
