/* Rows for people: in a box that fits the terminal, or with a line for each value. */
#ifndef SHELL_BOX_H
#define SHELL_BOX_H

#include "shell/render/values.h"
#include "shell/terminal/output.h"

typedef struct box box;

/* The headings are safe text, and last until box_end. Columns too many for the terminal are shown
 * as lines in any case. */
box *box_begin(output *out, const text *headings, size_t count, bool as_lines);
void box_add(box *b, const scn_value *values);
void box_flush(box *b);

/* Returns whether a value had to be cut. */
bool box_end(box *b);

#endif
