/* Cells as the rows of a diff. */
#ifndef SDB_LISTING_H
#define SDB_LISTING_H

#include "db/changesets/cells.h"

scn_difference_kind sdb_cell_kind(const sdb_cell *cell);

/* A whole value of the cell, as its row shows it. False when out of memory. */
bool sdb_cell_show(const sdb_cell *cell, sdb_bytes packed, sdb_arena *arena, scn_value *out_value);

#endif
