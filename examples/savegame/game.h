/* The game's own state. It knows nothing of the database. */
#ifndef GAME_H
#define GAME_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { MAX_CHARACTERS = 256, MAX_ITEMS = 8, MAX_QUESTS = 4, FRAMES_PER_SECOND = 60 };

typedef struct item {
    char id[16];
    int32_t count;
} item;

typedef enum stage { STAGE_IDLE, STAGE_ACTIVE, STAGE_DONE } stage;

typedef struct quest {
    stage stage;
    int32_t kills;
} quest;

typedef struct named_quest {
    char name[16];
    quest quest;
} named_quest;

typedef struct character {
    int64_t serial; /* from 1 and never reused, so it serves as the entity's key */
    int64_t target; /* another's serial, or 0; that one may have died */
    char name[16];
    float health;  /* from 0 to 1 */
    float burning; /* the seconds that are left */
    bool angry;
    bool is_goblin; /* an instance of the prefab, which has a sword */
    float sword_wear;
    size_t item_count, quest_count;
    item items[MAX_ITEMS];
    named_quest quests[MAX_QUESTS]; /* by name */
} character;

typedef struct game {
    int64_t frame, last_serial;
    size_t count;
    character characters[MAX_CHARACTERS]; /* in the order of their turns */
} game;

/* Adds a healthy character, if there is room. */
character *game_spawn(game *g, const char *name);

/* NULL for one that has died. */
character *game_find(game *g, int64_t serial);

/* One frame. The hero, who comes first, fights one goblin after another. */
void game_step(game *g);

#endif
