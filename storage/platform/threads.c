/* What is the same on every system, of threads, time and randomness. */
#include "storage/platform/system.h"

#include "storage/support/hash.h"

uint64_t sdb_thread_id(void) {
    static _Atomic uint64_t last_id;
    static _Thread_local uint64_t id;
    if (!id) id = ++last_id;
    return id;
}

uint64_t sdb_deadline_after(int32_t timeout_ms) {
    if (timeout_ms == SCN_WAIT_FOREVER) return UINT64_MAX;
    return sdb_monotonic_ns() + (timeout_ms > 0 ? (uint64_t)timeout_ms * SDB_MILLISECOND : 0);
}

uint64_t sdb_random(void) {
    static _Thread_local struct {
        uint64_t entropy[2];
        uint64_t generation;
        uint64_t count;
        uint64_t time;
    } state;
    if (state.generation != sdb_process_generation()) {
        state.generation = sdb_process_generation();
        if (!sdb_entropy(state.entropy, sizeof state.entropy)) {
            state.entropy[0] = sdb_process_id() ^ (uint64_t)sdb_unix_time_ms() << 20;
            state.entropy[1] = sdb_thread_id();
        }
    }
    state.count++;
    state.time = sdb_monotonic_ns();
    return sdb_hash(&state, sizeof state);
}

/* ---- Exit hooks ---- */

/* Locks the list. A forked child starts with an empty one. */
static sdb_exit_hook **lock_hooks(void) {
    static sdb_exit_hook *hooks;
    static uint64_t process;
    sdb_exit_hooks_lock();
    if (process != sdb_process_generation()) hooks = NULL;
    process = sdb_process_generation();
    return &hooks;
}

void sdb_exit_hooks_run(uint64_t thread) {
    for (const sdb_exit_hook *hook = *lock_hooks(); hook; hook = hook->next) {
        if (hook->thread == thread) hook->run(hook->context);
    }
    sdb_exit_hooks_unlock();
}

bool sdb_exit_hook_add(sdb_exit_hook *hook) {
    sdb_exit_hook **hooks = lock_hooks();
    bool added = sdb_thread_call_at_exit(sdb_thread_id());
    if (added) {
        hook->thread = sdb_thread_id();
        hook->next = *hooks;
        *hooks = hook;
    }
    sdb_exit_hooks_unlock();
    return added;
}

/* A thread with no hooks left calls nothing as it ends, so the host may unload the library. */
void sdb_exit_hook_remove(sdb_exit_hook *hook) {
    if (!hook->thread) return;
    bool has_more = false;
    for (sdb_exit_hook **link = lock_hooks(); *link;) {
        if (*link == hook) {
            *link = hook->next;
        } else {
            has_more = has_more || (*link)->thread == sdb_thread_id();
            link = &(*link)->next;
        }
    }
    if (!has_more) sdb_thread_call_at_exit(0);
    sdb_exit_hooks_unlock();
}
