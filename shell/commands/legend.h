/* Gives each mark of a picture its entry in the legend, and names the entries. */
#ifndef SHELL_LEGEND_H
#define SHELL_LEGEND_H

#include "shell/render/picture.h"
#include "shell/state/shell.h"

enum { WIDEST_LABEL = 24 };

bool legend_by_tags(call *c, picture *p);

/* The commonest values get an entry each. Numbers that are too many for that get ranges. */
bool legend_by_value(call *c, picture *p, const argument *expression);

/* An expression's value for each mark in turn. The marks are in tree order. */
scn_rows *values_open(call *c, const picture *p, const argument *expression);
const scn_value *values_next(call *c, scn_rows *values, const argument *expression);

#endif
