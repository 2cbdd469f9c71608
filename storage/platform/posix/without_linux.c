/* What linux.c has, in plain POSIX. */
#include "storage/platform/posix/posix.h"

void sdb_handle_start_sync(const sdb_handle *handle) { (void)handle; }

bool sdb_mutexes_are_robust(void) { return false; }

unsigned sdb_processor_count(void) {
    long count = sysconf(_SC_NPROCESSORS_ONLN);
    return count > 0 ? (unsigned)count : 1;
}

/* ---- Pulses. A condition that processes share can be left locked by one that dies. So one for the
 * whole process wakes its own threads at once, and they look for other processes' pulses at
 * intervals that lengthen. ---- */

static pthread_once_t prepared = PTHREAD_ONCE_INIT;
static pthread_mutex_t mutex;
static pthread_cond_t sent;

/* A forked child starts afresh, since the threads that were waiting are not there. */
static void start_afresh(void) {
    pthread_mutex_init(&mutex, NULL);
    sdb_condition_init(&sent);
}

static void prepare(void) {
    start_afresh();
    pthread_atfork(NULL, NULL, start_afresh);
}

void sdb_pulse_wait(sdb_pulse *pulse, uint32_t seen, uint64_t deadline_ns) {
    const uint64_t shortest = SDB_MILLISECOND / 8, longest = 16 * SDB_MILLISECOND;
    pthread_once(&prepared, prepare);
    pthread_mutex_lock(&mutex);
    uint64_t interval = shortest;
    for (uint64_t now; *pulse == seen && (now = sdb_monotonic_ns()) < deadline_ns;) {
        sdb_condition_wait(&sent, &mutex,
                           deadline_ns - now > interval ? now + interval : deadline_ns);
        if (interval < longest) interval *= 2;
    }
    pthread_mutex_unlock(&mutex);
}

void sdb_pulse_send(sdb_pulse *pulse) {
    pthread_once(&prepared, prepare);
    pthread_mutex_lock(&mutex);
    ++*pulse;
    pthread_cond_broadcast(&sent);
    pthread_mutex_unlock(&mutex);
}
