/* The game's own state. It knows nothing of the database. */
#ifndef GAME_H
#define GAME_H

#include <stddef.h>
#include <stdint.h>

enum { MAX_MONSTERS = 256, FRAMES_PER_SECOND = 60 };

typedef struct monster {
    int64_t serial; /* never reused, so it serves as the entity's key */
    float position[2];
    float health; /* from 0 to 1 */
} monster;

typedef struct game {
    int64_t frame;
    size_t monster_count;
    monster monsters[MAX_MONSTERS];
} game;

/* One frame: monsters walk, tire and die, and now and then one appears. */
void game_step(game *g);

#endif
