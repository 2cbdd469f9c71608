#include "shell/terminal/desktop.h"

#include <poll.h>
#include <pthread.h>
#include <spawn.h>
#include <sys/random.h>
#include <sys/wait.h>
#include <unistd.h>

extern char **environ;

#ifdef __APPLE__
#define OPENER "open"
#else
#define OPENER "xdg-open"
#endif

bool secret_bytes(unsigned char *out_bytes, size_t size) {
    return getentropy(out_bytes, size) == 0;
}

/* The browser gets a process group of its own, so that Ctrl-C does not close it. */
void browser_open(const char *address) {
    char *words[] = {"sh", "-c", "\"$0\" \"$1\" >/dev/null 2>&1 &", OPENER, (char *)address, NULL};
    posix_spawnattr_t attributes;
    pid_t child;
    if (posix_spawnattr_init(&attributes) != 0) return;
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    if (posix_spawn(&child, "/bin/sh", NULL, &attributes, words, environ) == 0)
        waitpid(child, NULL, 0);
    posix_spawnattr_destroy(&attributes);
}

/* The signal may go to another thread, which would not end a longer sleep. */
void wait_for_interrupt(void) {
    while (!interrupted()) poll(NULL, 0, 250);
}

static void *run_job(void *work) {
    ((job *)work)->run(((job *)work)->context);
    return NULL;
}

bool run_with_stack(job *work, size_t stack_size) {
    pthread_attr_t attributes;
    pthread_t thread;
    if (pthread_attr_init(&attributes) != 0) return false;
    bool started = pthread_attr_setstacksize(&attributes, stack_size) == 0 &&
                   pthread_create(&thread, &attributes, run_job, work) == 0;
    pthread_attr_destroy(&attributes);
    if (started) pthread_join(thread, NULL);
    return started;
}
