/* Threads, and the ways in which they wait for each other and for other processes. */
#include "storage/platform/posix/posix.h"

#include <signal.h>

struct sdb_thread {
    pthread_t thread;
    void (*run)(void *context);
    void *context;
};

static void *run_thread(void *argument) {
    const sdb_thread *thread = argument;
    thread->run(thread->context);
    return NULL;
}

scn_status sdb_thread_start(void (*run)(void *context), void *context, sdb_thread **out_thread,
                            scn_error *error) {
    sdb_thread *thread = sdb_malloc(sizeof *thread);
    if (!thread) return sdb_no_memory(error);
    *thread = (sdb_thread){.run = run, .context = context};
    sigset_t blocked, before;
    sigfillset(&blocked);
    /* The host's crash reporter must still hear of faults. */
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL};
    for (size_t i = 0; i < SDB_COUNT(faults); i++) sigdelset(&blocked, faults[i]);
    pthread_sigmask(SIG_SETMASK, &blocked, &before);
    int code = pthread_create(&thread->thread, NULL, run_thread, thread);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (code != 0) {
        sdb_free(thread);
        return sdb_system_fail(error, code == EAGAIN ? ENOMEM : code, "start", "a thread");
    }
    *out_thread = thread;
    return SCN_OK;
}

void sdb_thread_join(sdb_thread *thread) {
    if (!thread) return;
    pthread_join(thread->thread, NULL);
    sdb_free(thread);
}

struct sdb_monitor {
    pthread_mutex_t mutex;
    pthread_cond_t condition;
    uint64_t process;
};

sdb_monitor *sdb_monitor_create(void) {
    sdb_monitor *monitor = sdb_malloc(sizeof *monitor);
    if (!monitor) return NULL;
    sdb_condition_init(&monitor->condition);
    pthread_mutex_init(&monitor->mutex, NULL);
    monitor->process = sdb_process_generation();
    return monitor;
}

void sdb_monitor_destroy(sdb_monitor *monitor) {
    /* In a forked child, destroying the condition would wait for threads that are not there. */
    if (monitor && monitor->process == sdb_process_generation()) {
        pthread_cond_destroy(&monitor->condition);
        pthread_mutex_destroy(&monitor->mutex);
    }
    sdb_free(monitor);
}

void sdb_monitor_enter(sdb_monitor *monitor) { pthread_mutex_lock(&monitor->mutex); }
void sdb_monitor_leave(sdb_monitor *monitor) { pthread_mutex_unlock(&monitor->mutex); }
void sdb_monitor_wake_all(sdb_monitor *monitor) { pthread_cond_broadcast(&monitor->condition); }

bool sdb_monitor_wait(sdb_monitor *monitor, uint64_t deadline_ns) {
    if (deadline_ns == UINT64_MAX)
        return pthread_cond_wait(&monitor->condition, &monitor->mutex) == 0;
    return sdb_condition_wait(&monitor->condition, &monitor->mutex, deadline_ns);
}

/* A pipe that holds one byte while the flag is raised. */
struct sdb_flag {
    int ends[2];
    bool raised;
};

scn_status sdb_flag_create(sdb_flag **out_flag, scn_error *error) {
    sdb_flag *flag = sdb_calloc(1, sizeof *flag);
    if (!flag) return sdb_no_memory(error);
    if (sdb_pipe_open(flag->ends) != 0) {
        scn_status status = sdb_system_fail(error, errno, "make", "a pipe");
        sdb_free(flag);
        return status;
    }
    *out_flag = flag;
    return SCN_OK;
}

void sdb_flag_destroy(sdb_flag *flag) {
    if (!flag) return;
    close(flag->ends[0]);
    close(flag->ends[1]);
    sdb_free(flag);
}

int sdb_flag_descriptor(const sdb_flag *flag) { return flag->ends[0]; }

void sdb_flag_set(sdb_flag *flag, bool raised) {
    if (flag->raised == raised) return;
    char byte = 0;
    ssize_t moved = raised ? write(flag->ends[1], &byte, 1) : read(flag->ends[0], &byte, 1);
    flag->raised = raised && moved == 1;
}
