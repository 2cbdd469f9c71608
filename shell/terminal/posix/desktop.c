#include "shell/terminal/desktop.h"

#include <poll.h>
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
    char *words[] = {"sh", "-c", OPENER " \"$0\" >/dev/null 2>&1 &", (char *)address, NULL};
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
