/* Other processes for a test: children that trade numbers with their parent.
 *
 * A child is a fork where there is such a thing. On Windows it is the same program started again,
 * so a test that is to run there gives the child all that it needs in its context. */
#ifndef CHILD_H
#define CHILD_H

#include "tests/support/test.h"

#include <stdbool.h>

#ifdef _WIN32
#define CAN_FORK 0
#else
#define CAN_FORK 1
#endif

/* The process at the other end. */
typedef struct peer {
    int id;
#ifdef _WIN32
    void *process, *from, *to;
#else
    int socket;
#endif
} peer;

typedef void child_body(peer parent, const void *context);

/* An assertion that fails in the child ends it, and then fails child_finish. Unless CAN_FORK, the
 * context is NULL, text, or a struct whose pointers lead only to functions and constants. */
#if CAN_FORK
peer child_start(child_body *run, const void *context);
#else
#define child_start(run, ...)                                                                      \
    child_start_copying((run), (__VA_ARGS__), __extension__ sizeof *(__VA_ARGS__))
/* A size of 1 means text. */
peer child_start_copying(child_body *run, const void *context, size_t size);
#endif

void peer_send(peer other, uint64_t number);
uint64_t peer_receive(peer other);

/* False once the other has gone and all that it sent has been read. */
bool peer_try_receive(peer other, uint64_t *out_number);

/* Waits for the child to succeed. If it calls child_skip, the test is skipped. */
void child_finish(peer child);
_Noreturn void child_skip(const char *reason);

/* Sends SIGKILL and waits. The child must not have failed before. */
void child_kill(peer child);

/* Runs a program from PATH to its end, with its output in a file. False if there is no such
 * program, as always on Windows. */
bool run_tool(const char *const *arguments, const char *output);

/* For a child that is only waiting to be killed. */
_Noreturn void child_hang(void);

#endif
