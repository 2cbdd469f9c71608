/* What POSIX has and macOS lacks. */
#include "storage/platform/posix/posix.h"

#include <locale.h>

int sdb_descriptor_sync(int descriptor) { return fsync(descriptor); }

bool sdb_syncs_stop_at_the_drive(void) { return false; }

int sdb_pipe_open(int ends[2]) { return pipe2(ends, O_CLOEXEC | O_NONBLOCK); }

bool sdb_describe_error(int code, char *out_text, size_t capacity) {
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain) return false;
    snprintf(out_text, capacity, "%s", strerror_l(code, plain));
    freelocale(plain);
    return true;
}

struct timespec sdb_time_modified(const struct stat *info) {
    return info->st_mtim;
}

const char *sdb_cache_in_home(void) { return "/.cache/scenedb"; }

void sdb_condition_init(pthread_cond_t *condition) {
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(condition, &attributes);
    pthread_condattr_destroy(&attributes);
}

bool sdb_condition_wait(pthread_cond_t *condition, pthread_mutex_t *mutex, uint64_t deadline_ns) {
    struct timespec deadline = sdb_timespec(deadline_ns);
    return pthread_cond_timedwait(condition, mutex, &deadline) == 0;
}
