/* The process: forks, clocks and randomness. */
#include "storage/platform/posix.h"

#include "storage/support/text.h"

#include <pthread.h>

static pthread_once_t forks_watched = PTHREAD_ONCE_INIT;
static pthread_mutex_t hooks_mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t process_mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t handles_mutex = PTHREAD_MUTEX_INITIALIZER;
static sdb_handle *handles;
static sdb_exit_hook *hooks;
static pthread_key_t has_hooks;
static bool has_key;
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
    hooks = NULL;
    for (sdb_handle *handle = handles; handle; handle = handle->next) {
        if (handle->descriptor >= 0) close(handle->descriptor);
        handle->descriptor = -1;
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

sdb_process_name sdb_process_name_of(uint64_t id) {
    sdb_process_name name = {""};
    char path[48];
    snprintf(path, sizeof path, "/proc/%lu/comm", (unsigned long)id);
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) return name;
    if (read(descriptor, name.text, sizeof name.text - 1) > 0)
        name.text[strcspn(name.text, "\n")] = '\0';
    close(descriptor);
    return name;
}

void sdb_process_lock(void) {
    pthread_once(&forks_watched, watch_forks);
    pthread_mutex_lock(&process_mutex);
}

void sdb_process_unlock(void) { pthread_mutex_unlock(&process_mutex); }

static void run_exit_hooks(void *unused) {
    (void)unused;
    pthread_mutex_lock(&hooks_mutex);
    for (const sdb_exit_hook *hook = hooks; hook; hook = hook->next) {
        if (hook->thread == sdb_thread_id()) hook->run(hook->context);
    }
    pthread_mutex_unlock(&hooks_mutex);
}

bool sdb_exit_hook_add(sdb_exit_hook *hook) {
    pthread_once(&forks_watched, watch_forks);
    pthread_mutex_lock(&hooks_mutex);
    if (!has_key) has_key = pthread_key_create(&has_hooks, run_exit_hooks) == 0;
    bool added = has_key && pthread_setspecific(has_hooks, &hooks) == 0;
    if (added) {
        hook->thread = sdb_thread_id();
        hook->next = hooks;
        hooks = hook;
    }
    pthread_mutex_unlock(&hooks_mutex);
    return added;
}

/* A thread with no hooks left calls nothing as it ends, so the host may unload the library. */
void sdb_exit_hook_remove(sdb_exit_hook *hook) {
    if (!hook->thread) return;
    pthread_mutex_lock(&hooks_mutex);
    bool has_more = false;
    for (sdb_exit_hook **link = &hooks; *link;) {
        if (*link == hook) {
            *link = hook->next;
        } else {
            has_more = has_more || (*link)->thread == sdb_thread_id();
            link = &(*link)->next;
        }
    }
    if (!has_more) pthread_setspecific(has_hooks, NULL);
    pthread_mutex_unlock(&hooks_mutex);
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

void sdb_handle_close_listed(sdb_handle *handle) {
    pthread_mutex_lock(&handles_mutex);
    *(handle->previous ? &handle->previous->next : &handles) = handle->next;
    if (handle->next) handle->next->previous = handle->previous;
    pthread_mutex_unlock(&handles_mutex);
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
        if (getentropy(state.entropy, sizeof state.entropy) != 0) {
            state.entropy[0] = sdb_process_id();
            state.entropy[1] = sdb_thread_id();
        }
    }
    state.count++;
    state.time = clock_ns(CLOCK_REALTIME);
    return sdb_hash(&state, sizeof state);
}
