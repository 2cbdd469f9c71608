/* What the explorer asks of the operating system. */
#ifndef SHELL_DESKTOP_H
#define SHELL_DESKTOP_H

#include "shell/terminal/system.h"

/* Up to 256 bytes that nobody can guess. */
bool secret_bytes(unsigned char *out_bytes, size_t size);

/* Starts the user's browser, and does not wait for it. */
void browser_open(const char *address);

void wait_for_interrupt(void);

/* Runs the job on a thread with that much stack, and waits for it. False if there is no thread. */
typedef struct job {
    void (*run)(void *context);
    void *context;
} job;
bool run_with_stack(job *work, size_t stack_size);

#endif
