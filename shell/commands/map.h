/* The steps of `map` that the explorer shares. The call has the arguments of `map`. */
#ifndef SHELL_MAP_H
#define SHELL_MAP_H

#include "shell/render/picture.h"
#include "shell/state/shell.h"

/* Makes a mark for each entity, in tree order. */
bool map_locate(call *c, picture *p);

/* Drops the marks that cannot be drawn. If any are left, it sets the axes and the legend. */
bool map_arrange(call *c, picture *p);

#endif
