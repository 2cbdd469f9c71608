/* Checks of the world cache and the spatial index against plain recomputation. */
#ifndef SPACE_H
#define SPACE_H

#include "stage.h"

scn_world *world_on(uint32_t threads);

/* Updates the cache, which must then hold every entity's matrix bit for bit, and no others. */
void assert_world_follows(scn_world *world, scn_txn *txn);

/* Searches a ball and a box whose edges pass through entities. Returns how many were found. */
size_t assert_searches_agree(scn_txn *txn, uint64_t *seed);

#endif
