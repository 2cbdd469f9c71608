/* What the explorer asks of the operating system. */
#ifndef SHELL_DESKTOP_H
#define SHELL_DESKTOP_H

#include "shell/terminal/system.h"

/* Up to 256 bytes that nobody can guess. */
bool secret_bytes(unsigned char *out_bytes, size_t size);

/* Starts the user's browser, and does not wait for it. */
void browser_open(const char *address);

void wait_for_interrupt(void);

#endif
