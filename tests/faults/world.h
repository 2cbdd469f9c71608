/* A game's world whose every value follows from an entity's id and a turn, so that a test can tell
 * of any value whether it is right, out of date or made up. */
#ifndef WORLD_H
#define WORLD_H

#include "scenedb.h"
#include "tests/support/scene.h"

typedef struct creature {
    int32_t hp;
    scn_id target;
    scn_slice notes;
} creature;

const scn_layout *creature_layout(void);

/* Builds it in turn 0. Each later turn is a commit that changes, destroys and tags some entities.
 */
scn_db *world_create(size_t entities, unsigned turns);

typedef struct verdict {
    size_t right;      /* entities with all that they should have, in the right place */
    size_t made_up;    /* values that no turn ever wrote */
    size_t unreported; /* entities that are not right, and that no loss accounts for */
} verdict;

/* Compares a salvaged scene with the original. */
verdict world_judge(scn_txn *salvaged, scn_txn *original, unsigned turns,
                    const scn_salvage_report *report);

#endif
