/* What this folder's sources share. */
#ifndef SHELL_POSIX_H
#define SHELL_POSIX_H

#include "shell/terminal/system.h"

typedef enum wake { WAKE_READABLE, WAKE_INTERRUPTED, WAKE_REDRAW, WAKE_TIMEOUT } wake;

/* Sleeps until `fd` can be read, Ctrl-C is pressed, the terminal needs redrawing, or `seconds` have
 * passed; 0 is no limit. */
wake wait_for_input(int fd, int seconds);

#endif
