/* Where results go: standard output, or the file of `.once`.
 *
 * A command writes while it holds a snapshot, and a snapshot that waits for a pager makes the
 * database grow. So what a slow reader will not take is kept in a temporary file, and handed over
 * by output_drain once the snapshot is gone. */
#ifndef SHELL_OUTPUT_H
#define SHELL_OUTPUT_H

#include "shell/terminal/terminal.h"

#include <stdio.h>

typedef struct output {
    int fd;
    bool is_terminal;
    bool colour;
    text pending; /* append here */
    FILE *spool;
    bool never_spools; /* a database in memory has no file to grow, and stays off the disk */
    double wait_left;  /* how many more seconds the command may wait for the reader */
    bool cut_short;    /* by Ctrl-C */
    int error;         /* an errno; nothing more is written once it is set */
} output;

output output_open(int fd);
void output_close(output *out);

/* The terminal's width, or SIZE_MAX. */
size_t output_width(const output *out);

void output_styled(output *out, style chosen, const char *safe);

/* Call after each row. False once there is no point in making more: a write failed, or Ctrl-C. */
bool output_step(output *out);

/* Writes everything, however long it takes. */
void output_drain(output *out);

/* Notices, without writing, that the reader has gone. */
void output_probe(output *out);

#endif
