/* A commit counts itself in shared memory and wakes the sleepers there. A waiting thread sleeps
 * there itself. For descriptors, one relay thread for each store sleeps there and raises flags. */
#include "storage/records/watch.h"

struct sdb_watch {
    sdb_notifier *notifier;
    uint64_t process;
    _Atomic uint64_t drained_at;
    atomic_bool raised;
    sdb_flag *flag; /* this and `next` are under the notifier's monitor */
    sdb_watch *next;
};

static uint64_t count_commits(const sdb_notifier *notifier) {
    return notifier->poll ? notifier->poll(notifier->context) : notifier->signal->count;
}

static void sleep_until(const sdb_notifier *notifier, uint32_t seen, uint64_t deadline_ns) {
    enum { POLL_INTERVAL_MS = 50 };
    if (notifier->poll) {
        uint64_t soon = sdb_deadline_after(POLL_INTERVAL_MS);
        if (soon < deadline_ns) deadline_ns = soon;
    }
    sdb_pulse_wait(&notifier->signal->look_again, seen, deadline_ns);
}

static bool is_pending(const sdb_watch *watch) {
    return watch->raised || watch->drained_at != count_commits(watch->notifier);
}

static void update_flags(sdb_notifier *notifier) {
    sdb_monitor_enter(notifier->monitor);
    for (sdb_watch *watch = notifier->flagged_watches; watch; watch = watch->next)
        sdb_flag_set(watch->flag, is_pending(watch));
    sdb_monitor_leave(notifier->monitor);
}

static void wake_watches(sdb_notifier *notifier) {
    sdb_pulse_send(&notifier->signal->look_again);
    update_flags(notifier);
}

void sdb_notifier_announce(sdb_notifier *notifier) {
    notifier->signal->count++;
    wake_watches(notifier);
}

static void run_relay(void *context) {
    sdb_notifier *notifier = context;
    for (;;) {
        uint32_t seen = notifier->signal->look_again;
        if (notifier->relay_stopping) return;
        update_flags(notifier);
        sleep_until(notifier, seen, UINT64_MAX);
    }
}

void sdb_notifier_stop(sdb_notifier *notifier) {
    if (!notifier->relay) return;
    notifier->relay_stopping = true;
    sdb_pulse_send(&notifier->signal->look_again);
    sdb_thread_join(notifier->relay);
}

scn_status sdb_watch_open(sdb_backend *backend, sdb_watch **out_watch, scn_error *error) {
    *out_watch = NULL;
    SDB_TRY(sdb_backend_enter(backend, error));
    if (!backend->ops->notifier) return sdb_fail(error, SCN_MISUSE, "a peek cannot follow changes");
    sdb_watch *watch = sdb_calloc(1, sizeof *watch);
    if (!watch) return sdb_no_memory(error);
    watch->notifier = backend->ops->notifier(backend);
    watch->process = backend->process;
    watch->drained_at = count_commits(watch->notifier);
    *out_watch = watch;
    return SCN_OK;
}

void sdb_watch_close(sdb_watch *watch) {
    if (!watch) return;
    if (watch->flag && watch->process == sdb_process_generation()) {
        sdb_monitor_enter(watch->notifier->monitor);
        sdb_watch **link = &watch->notifier->flagged_watches;
        while (*link != watch) link = &(*link)->next;
        *link = watch->next;
        sdb_monitor_leave(watch->notifier->monitor);
    }
    sdb_flag_destroy(watch->flag);
    sdb_free(watch);
}

static scn_status add_flag(sdb_watch *watch, scn_error *error) {
    sdb_notifier *notifier = watch->notifier;
    if (!notifier->relay) SDB_TRY(sdb_thread_start(run_relay, notifier, &notifier->relay, error));
    SDB_TRY(sdb_flag_create(&watch->flag, error));
    sdb_flag_set(watch->flag, is_pending(watch));
    watch->next = notifier->flagged_watches;
    notifier->flagged_watches = watch;
    return SCN_OK;
}

scn_status sdb_watch_descriptor(sdb_watch *watch, int *out_descriptor, scn_error *error) {
    sdb_monitor_enter(watch->notifier->monitor);
    scn_status status = watch->flag ? SCN_OK : add_flag(watch, error);
    sdb_monitor_leave(watch->notifier->monitor);
    *out_descriptor = watch->flag ? sdb_flag_descriptor(watch->flag) : -1;
    return status;
}

bool sdb_watch_wait(sdb_watch *watch, uint64_t deadline_ns) {
    for (;;) {
        uint32_t seen = watch->notifier->signal->look_again;
        if (is_pending(watch)) return true;
        if (sdb_monotonic_ns() >= deadline_ns) return false;
        sleep_until(watch->notifier, seen, deadline_ns);
    }
}

void sdb_watch_drain(sdb_watch *watch) {
    sdb_monitor_enter(watch->notifier->monitor);
    watch->raised = false;
    watch->drained_at = count_commits(watch->notifier);
    if (watch->flag) sdb_flag_set(watch->flag, false);
    sdb_monitor_leave(watch->notifier->monitor);
}

void sdb_watch_raise(sdb_watch *watch) {
    if (!atomic_exchange(&watch->raised, true)) wake_watches(watch->notifier);
}
