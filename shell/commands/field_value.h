/* A field's value as `show` prints it for people. */
#ifndef SHELL_FIELD_VALUE_H
#define SHELL_FIELD_VALUE_H

#include "shell/state/shell.h"

/* Starts a line for each field of the struct value, with its name in a column that is at least
 * `least_width` wide. A nested value that does not fit its line is unfolded below it. */
bool print_fields(call *c, const scn_value *fields, size_t indent, size_t least_width);

#endif
