/* A commit counts itself in shared memory and wakes the sleepers there. A waiting thread sleeps
 * there itself. For descriptors, one relay thread for each file sleeps there and raises flags. */
#include "storage/lmdb/watch.h"

#include "storage/lmdb/environment.h"

struct sdb_watch {
    sdb_environment *environment;
    uint64_t process;
    _Atomic uint64_t drained_at;
    atomic_bool raised;
    sdb_flag *flag; /* this and `next` are under the sharing's monitor */
    sdb_watch *next;
};

static uint64_t count_commits(const sdb_environment *environment) {
    if (!sdb_sharing_is_guest(&environment->sharing)) return environment->sharing.signals->commits;
    MDB_envinfo info = {0};
    mdb_env_info(environment->lmdb, &info);
    return info.me_last_txnid;
}

/* A guest shares no memory with writers, so it alone has to look now and then. */
static void sleep_until(const sdb_environment *environment, uint32_t seen, uint64_t deadline_ns) {
    enum { GUEST_INTERVAL_MS = 50 };
    if (sdb_sharing_is_guest(&environment->sharing)) {
        uint64_t soon = sdb_deadline_after(GUEST_INTERVAL_MS);
        if (soon < deadline_ns) deadline_ns = soon;
    }
    sdb_pulse_wait(&environment->sharing.signals->look_again, seen, deadline_ns);
}

static bool is_pending(const sdb_watch *watch) {
    return watch->raised || watch->drained_at != count_commits(watch->environment);
}

static void update_flags(sdb_environment *environment) {
    sdb_monitor_enter(environment->sharing.monitor);
    for (sdb_watch *watch = environment->flagged_watches; watch; watch = watch->next)
        sdb_flag_set(watch->flag, is_pending(watch));
    sdb_monitor_leave(environment->sharing.monitor);
}

static void wake_watches(sdb_environment *environment) {
    sdb_pulse_send(&environment->sharing.signals->look_again);
    update_flags(environment);
}

void sdb_environment_announce(sdb_environment *environment) {
    environment->sharing.signals->commits++;
    wake_watches(environment);
}

static void run_relay(void *context) {
    sdb_environment *environment = context;
    for (;;) {
        uint32_t seen = environment->sharing.signals->look_again;
        if (environment->relay_stopping) return;
        update_flags(environment);
        sleep_until(environment, seen, UINT64_MAX);
    }
}

void sdb_environment_stop_relay(sdb_environment *environment) {
    if (!environment->relay) return;
    environment->relay_stopping = true;
    sdb_pulse_send(&environment->sharing.signals->look_again);
    sdb_thread_join(environment->relay);
}

scn_status sdb_watch_open(sdb_file *file, sdb_watch **out_watch, scn_error *error) {
    *out_watch = NULL;
    SDB_TRY(sdb_file_enter(file, error));
    if (file->peeked) return sdb_fail(error, SCN_MISUSE, "a peek cannot follow changes");
    sdb_watch *watch = sdb_calloc(1, sizeof *watch);
    if (!watch) return sdb_no_memory(error);
    watch->environment = file->environment;
    watch->process = file->process;
    watch->drained_at = count_commits(watch->environment);
    *out_watch = watch;
    return SCN_OK;
}

void sdb_watch_close(sdb_watch *watch) {
    if (!watch) return;
    if (watch->flag && watch->process == sdb_process_generation()) {
        sdb_monitor_enter(watch->environment->sharing.monitor);
        sdb_watch **link = &watch->environment->flagged_watches;
        while (*link != watch) link = &(*link)->next;
        *link = watch->next;
        sdb_monitor_leave(watch->environment->sharing.monitor);
    }
    sdb_flag_destroy(watch->flag);
    sdb_free(watch);
}

static scn_status add_flag(sdb_watch *watch, scn_error *error) {
    sdb_environment *environment = watch->environment;
    if (!environment->relay)
        SDB_TRY(sdb_thread_start(run_relay, environment, &environment->relay, error));
    SDB_TRY(sdb_flag_create(&watch->flag, error));
    sdb_flag_set(watch->flag, is_pending(watch));
    watch->next = environment->flagged_watches;
    environment->flagged_watches = watch;
    return SCN_OK;
}

scn_status sdb_watch_descriptor(sdb_watch *watch, int *out_descriptor, scn_error *error) {
    sdb_monitor_enter(watch->environment->sharing.monitor);
    scn_status status = watch->flag ? SCN_OK : add_flag(watch, error);
    sdb_monitor_leave(watch->environment->sharing.monitor);
    *out_descriptor = watch->flag ? sdb_flag_descriptor(watch->flag) : -1;
    return status;
}

bool sdb_watch_wait(sdb_watch *watch, uint64_t deadline_ns) {
    for (;;) {
        uint32_t seen = watch->environment->sharing.signals->look_again;
        if (is_pending(watch)) return true;
        if (sdb_monotonic_ns() >= deadline_ns) return false;
        sleep_until(watch->environment, seen, deadline_ns);
    }
}

void sdb_watch_drain(sdb_watch *watch) {
    sdb_monitor_enter(watch->environment->sharing.monitor);
    watch->raised = false;
    watch->drained_at = count_commits(watch->environment);
    if (watch->flag) sdb_flag_set(watch->flag, false);
    sdb_monitor_leave(watch->environment->sharing.monitor);
}

void sdb_watch_raise(sdb_watch *watch) {
    if (!atomic_exchange(&watch->raised, true)) wake_watches(watch->environment);
}
