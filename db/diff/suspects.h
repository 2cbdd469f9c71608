/* Two scenes that are paired by id, such as a game and its last save, are mostly the same bytes.
 * Comparing those leaves few entities whose values have to be decoded. */
#ifndef SDB_SUSPECTS_H
#define SDB_SUSPECTS_H

#include "db/diff/pairing.h"

/* Fills in, by side, the entities that may differ and all their ancestors. */
scn_status sdb_find_suspects(const sdb_pairing *pairing, sdb_idset out_suspects[2]);

#endif
