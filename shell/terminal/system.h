/* What the shell asks of the operating system, beside files.h and line_editor.h. A stream is one of
 * the C library's descriptors. A call that fails leaves the cause in errno. */
#ifndef SHELL_SYSTEM_H
#define SHELL_SYSTEM_H

#include "shell/terminal/text.h"

enum { STANDARD_INPUT, STANDARD_OUTPUT, STANDARD_ERROR };

/* Readies the standard streams, and gives the program's arguments in UTF-8. NULL if it cannot. */
char **system_start(char **arguments);

double seconds_now(void);

/* ---- Ctrl-C ---- */

/* Without `interactive`, a second Ctrl-C ends the program at once. */
void catch_interrupts(bool interactive);

/* Whether Ctrl-C was pressed since the last interrupt_clear. */
bool interrupted(void);
void interrupt_clear(void);

/* Sleeps until the subscription's descriptor is ready, Ctrl-C is pressed or a second has passed. */
void wait_for_commit(int64_t descriptor);

/* ---- Streams ---- */

/* Waits for some bytes. Gives their count, 0 at the end, or -1 after a failure or Ctrl-C. */
ptrdiff_t stream_read(int stream, char *out_bytes, size_t size);

typedef enum room_left { ROOM_NONE, ROOM_SOME, ROOM_UNKNOWN } room_left;

/* Whether a write would return at once. It waits that long for the reader to make room. */
room_left stream_room(int stream, int wait_ms);

/* Gives how many of the bytes were written, or -1. */
ptrdiff_t stream_write(int stream, const char *bytes, size_t size);

/* False also where only a write can tell. */
bool stream_reader_has_gone(int stream);
bool stream_sync(int stream);
bool stream_close(int stream);

/* ---- Terminals ---- */

/* 0 if the stream is not a terminal. */
size_t terminal_columns(int stream);
size_t terminal_rows(int stream);
bool is_terminal(int stream);

#endif
