/* Other processes for a test: forked children that trade numbers with their parent. */
#ifndef CHILD_H
#define CHILD_H

#include "tests/support/test.h"

#include <sys/types.h>

/* The process at the other end. */
typedef struct peer {
    pid_t id;
    int socket;
} peer;

/* An assertion that fails in the child ends it, and then fails child_finish. */
peer child_start(void (*run)(peer parent, const void *context), const void *context);
void peer_send(peer other, uint64_t number);
uint64_t peer_receive(peer other);

/* False once the other has gone and all that it sent has been read. */
bool peer_try_receive(peer other, uint64_t *out_number);

/* Waits for the child to succeed. If it calls child_skip, the test is skipped. */
void child_finish(peer child);
_Noreturn void child_skip(const char *reason);

/* Sends SIGKILL and waits. The child must not have failed before. */
void child_kill(peer child);

#endif
