/* Threads, and the ways in which they wait for each other and for other processes. */
#include "storage/platform/windows/win32.h"

#include <process.h>

/* Rounded up, and at most `most_ms`. */
static DWORD ms_until(uint64_t deadline_ns, DWORD most_ms) {
    uint64_t now = sdb_monotonic_ns();
    if (now >= deadline_ns) return 0;
    uint64_t left = (deadline_ns - now - 1) / SDB_MILLISECOND + 1;
    return left < most_ms ? (DWORD)left : most_ms;
}

struct sdb_thread {
    HANDLE thread;
    void (*run)(void *context);
    void *context;
};

static unsigned WINAPI run_thread(void *argument) {
    const sdb_thread *thread = argument;
    thread->run(thread->context);
    return 0;
}

scn_status sdb_thread_start(void (*run)(void *context), void *context, sdb_thread **out_thread,
                            scn_error *error) {
    sdb_thread *thread = sdb_malloc(sizeof *thread);
    if (!thread) return sdb_no_memory(error);
    *thread = (sdb_thread){.run = run, .context = context};
    thread->thread = (HANDLE)_beginthreadex(NULL, 0, run_thread, thread, 0, NULL);
    if (!thread->thread) {
        sdb_free(thread);
        return sdb_system_fail(error, ERROR_NOT_ENOUGH_MEMORY, "start", "a thread");
    }
    *out_thread = thread;
    return SCN_OK;
}

void sdb_thread_join(sdb_thread *thread) {
    if (!thread) return;
    WaitForSingleObject(thread->thread, INFINITE);
    CloseHandle(thread->thread);
    sdb_free(thread);
}

struct sdb_monitor {
    SRWLOCK lock;
    CONDITION_VARIABLE condition;
};

sdb_monitor *sdb_monitor_create(void) {
    sdb_monitor *monitor = sdb_malloc(sizeof *monitor);
    if (monitor) *monitor = (sdb_monitor){SRWLOCK_INIT, CONDITION_VARIABLE_INIT};
    return monitor;
}

void sdb_monitor_destroy(sdb_monitor *monitor) { sdb_free(monitor); }
void sdb_monitor_enter(sdb_monitor *monitor) { AcquireSRWLockExclusive(&monitor->lock); }
void sdb_monitor_leave(sdb_monitor *monitor) { ReleaseSRWLockExclusive(&monitor->lock); }
void sdb_monitor_wake_all(sdb_monitor *monitor) { WakeAllConditionVariable(&monitor->condition); }

bool sdb_monitor_wait(sdb_monitor *monitor, uint64_t deadline_ns) {
    SleepConditionVariableSRW(&monitor->condition, &monitor->lock, ms_until(deadline_ns, INFINITE),
                              0);
    return sdb_monotonic_ns() < deadline_ns;
}

/* ---- Pulses. Only named objects cross processes. Those who wait for a pulse to leave a value make
 * an event that is named after both, and the one who moves it on sets that event if it exists.
 * Nothing is ever reset, so no death leaves anything behind. ---- */

typedef struct event_name {
    char text[96];
} event_name;

static event_name name_event(const sdb_pulse *pulse, uint32_t value) {
    sdb_identity place = {UINT64_MAX, sdb_process_id()};
    uint64_t offset = (uintptr_t)pulse;
    sdb_map_locate((const void *)pulse, &place, &offset);
    event_name name;
    snprintf(name.text, sizeof name.text, "Local\\scenedb-%" PRIx64 "-%" PRIx64 "-%" PRIx64 "-%x",
             place.device, place.inode, offset, (unsigned)value);
    return name;
}

/* A process in another session, or another user's, cannot set the event. So sleeps end by
 * themselves too. */
void sdb_pulse_wait(sdb_pulse *pulse, uint32_t seen, uint64_t deadline_ns) {
    enum { LONGEST_SLEEP_MS = 250, BLIND_SLEEP_MS = 10 };
    HANDLE event = CreateEventA(NULL, TRUE, FALSE, name_event(pulse, seen).text);
    if (!event) {
        Sleep(ms_until(deadline_ns, BLIND_SLEEP_MS));
        return;
    }
    if (*pulse == seen) WaitForSingleObject(event, ms_until(deadline_ns, LONGEST_SLEEP_MS));
    CloseHandle(event);
}

void sdb_pulse_send(sdb_pulse *pulse) {
    uint32_t left = atomic_fetch_add(pulse, 1);
    HANDLE event = OpenEventA(EVENT_MODIFY_STATE, FALSE, name_event(pulse, left).text);
    if (!event) return;
    SetEvent(event);
    CloseHandle(event);
}

struct sdb_flag {
    HANDLE event;
};

scn_status sdb_flag_create(sdb_flag **out_flag, scn_error *error) {
    sdb_flag *flag = sdb_malloc(sizeof *flag);
    if (!flag) return sdb_no_memory(error);
    flag->event = CreateEventW(NULL, TRUE, FALSE, NULL);
    if (!flag->event) {
        scn_status status = sdb_system_fail(error, sdb_last_error(), "make", "an event");
        sdb_free(flag);
        return status;
    }
    *out_flag = flag;
    return SCN_OK;
}

void sdb_flag_destroy(sdb_flag *flag) {
    if (flag) CloseHandle(flag->event);
    sdb_free(flag);
}

/* Only the low 32 bits of a handle mean anything. */
int sdb_flag_descriptor(const sdb_flag *flag) { return (int)(intptr_t)flag->event; }

void sdb_flag_set(sdb_flag *flag, bool raised) {
    if (raised)
        SetEvent(flag->event);
    else
        ResetEvent(flag->event);
}
