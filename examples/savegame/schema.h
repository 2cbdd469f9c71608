/* How the game's data is stored: its components, its prefab and its migrations. */
#ifndef SCHEMA_H
#define SCHEMA_H

#include "game.h"

#include <scenedb.h>

/* The component Character. Its lists point into the game's own arrays. */
typedef struct saved_character {
    char name[16];
    float health;
    scn_id target;
    scn_slice items;  /* of item */
    scn_slice quests; /* of named_quest */
} saved_character;

/* The other two components are a float each. */
enum { CHARACTER, BURNING, WEAPON, COMPONENT_COUNT };

extern const scn_layout_desc component_descs[COMPONENT_COUNT];

enum { MIGRATION_COUNT = 1 };

extern const scn_migration migrations[MIGRATION_COUNT];

/* Puts the goblin on the shelf, unless it is there. */
scn_status add_prefabs(scn_txn *txn);

#endif
