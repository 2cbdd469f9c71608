/* The process: forks, clocks and randomness. */
#include "storage/platform/posix/posix.h"

#include <sys/mman.h>
#include <sys/random.h>

static pthread_once_t forks_watched = PTHREAD_ONCE_INIT;
static pthread_mutex_t hooks_mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t process_mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t handles_mutex = PTHREAD_MUTEX_INITIALIZER;
static sdb_handle *handles;
static _Atomic uint64_t generation; /* 0 until forks are watched */

static void before_fork(void) {
    pthread_mutex_lock(&hooks_mutex);
    pthread_mutex_lock(&process_mutex);
    pthread_mutex_lock(&handles_mutex);
}

static void after_fork(void) {
    pthread_mutex_unlock(&handles_mutex);
    pthread_mutex_unlock(&process_mutex);
    pthread_mutex_unlock(&hooks_mutex);
}

static void after_fork_in_child(void) {
    generation++;
    for (sdb_handle *handle = handles; handle; handle = handle->next) {
        if (handle->descriptor >= 0) close(handle->descriptor);
        if (handle->map) munmap(handle->map, handle->map_size);
        handle->descriptor = -1;
        handle->map = NULL;
    }
    after_fork();
}

static void watch_forks(void) {
    pthread_atfork(before_fork, after_fork, after_fork_in_child);
    generation = 1;
}

uint64_t sdb_process_generation(void) {
    if (!generation) pthread_once(&forks_watched, watch_forks);
    return generation;
}

uint64_t sdb_process_id(void) { return (uint64_t)getpid(); }

void sdb_process_lock(void) {
    pthread_once(&forks_watched, watch_forks);
    pthread_mutex_lock(&process_mutex);
}

void sdb_process_unlock(void) { pthread_mutex_unlock(&process_mutex); }

void sdb_exit_hooks_lock(void) {
    pthread_once(&forks_watched, watch_forks);
    pthread_mutex_lock(&hooks_mutex);
}

void sdb_exit_hooks_unlock(void) { pthread_mutex_unlock(&hooks_mutex); }

static void thread_ended(void *thread) { sdb_exit_hooks_run((uintptr_t)thread); }

bool sdb_thread_call_at_exit(uint64_t thread) {
    static pthread_key_t key;
    static bool has_key;
    if (!has_key) has_key = pthread_key_create(&key, thread_ended) == 0;
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): it is never followed */
    return has_key && pthread_setspecific(key, (void *)(uintptr_t)thread) == 0;
}

/* A host that closed its standard output and then prints must not print into a database. So the
 * standard descriptors are plugged, which also keeps LMDB's own off them. */
static int open_above_standard(const char *path, int flags) {
    int descriptor;
    do descriptor = open(path, flags | O_CLOEXEC | O_NOCTTY | O_NONBLOCK, 0666);
    while (descriptor < 0 && errno == EINTR);
    if (descriptor < 0 || descriptor > STDERR_FILENO) return descriptor;
    int moved = fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    close(descriptor);
    int plug;
    do plug = open("/dev/null", O_RDONLY | O_CLOEXEC);
    while (plug >= 0 && plug <= STDERR_FILENO);
    if (plug >= 0) close(plug);
    return moved;
}

bool sdb_handle_open_listed(sdb_handle *handle, int flags) {
    pthread_once(&forks_watched, watch_forks);
    pthread_mutex_lock(&handles_mutex);
    handle->descriptor = open_above_standard(handle->path, flags);
    if (handle->descriptor >= 0) {
        handle->next = handles;
        if (handles) handles->previous = handle;
        handles = handle;
    }
    pthread_mutex_unlock(&handles_mutex);
    return handle->descriptor >= 0;
}

bool sdb_handle_map_listed(sdb_handle *handle, size_t size) {
    pthread_mutex_lock(&handles_mutex);
    void *map = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, handle->descriptor, 0);
    handle->map = map == MAP_FAILED ? NULL : map;
    handle->map_size = size;
    pthread_mutex_unlock(&handles_mutex);
    return handle->map != NULL;
}

void sdb_handle_close_listed(sdb_handle *handle) {
    pthread_mutex_lock(&handles_mutex);
    *(handle->previous ? &handle->previous->next : &handles) = handle->next;
    if (handle->next) handle->next->previous = handle->previous;
    pthread_mutex_unlock(&handles_mutex);
    if (handle->map) munmap(handle->map, handle->map_size);
    if (handle->descriptor >= 0) close(handle->descriptor);
}

static uint64_t clock_ns(clockid_t clock) {
    struct timespec now = {0};
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * 1000 * SDB_MILLISECOND + (uint64_t)now.tv_nsec;
}

uint64_t sdb_monotonic_ns(void) { return clock_ns(CLOCK_MONOTONIC); }

int64_t sdb_unix_time_ms(void) { return (int64_t)(clock_ns(CLOCK_REALTIME) / SDB_MILLISECOND); }

void sdb_sleep_ns(uint64_t duration_ns) {
    struct timespec duration = sdb_timespec(duration_ns);
    nanosleep(&duration, NULL);
}

bool sdb_entropy(void *out, size_t size) { return getentropy(out, size) == 0; }
