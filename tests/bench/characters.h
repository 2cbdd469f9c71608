/* A role-playing game's characters, in C for scenedb and in the standard containers for cereal. */
#ifndef BENCH_CHARACTERS_H
#define BENCH_CHARACTERS_H

#include "scenedb/component.h"

SCN_BEGIN_DECLS

typedef struct item {
    scn_slice id;
    int32_t count;
} item;

typedef struct quest {
    int32_t stage, progress;
} quest;

typedef struct named_quest {
    scn_slice name;
    quest state;
} named_quest;

typedef struct character {
    int64_t serial, target_serial;
    scn_id target; /* only while saving and loading */
    float position[3], health;
    scn_slice name, items, quests;
} character;

/* A copy of the characters, with a stream that it reuses from save to save. */
typedef struct cereal_world cereal_world;

cereal_world *cereal_create(void);
void cereal_destroy(cereal_world *world);
void cereal_assign(cereal_world *world, const character *characters, size_t count);

/* Into memory, as a game would before it hands the bytes to another thread. Gives their size. */
size_t cereal_save(cereal_world *world);
void cereal_write_saved(const cereal_world *world, const char *path);
void cereal_load(cereal_world *world, const char *path);

/* The sum of `digest_one` over the characters and their positions. */
uint64_t cereal_digest(const cereal_world *world,
                       uint64_t (*digest_one)(const character *one, size_t index));

SCN_END_DECLS
#endif
