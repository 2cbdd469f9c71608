/* A role-playing game's characters, in C and in C++ for cereal and scenedb.hpp. */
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

/* A copy of the characters in the standard containers. */
typedef struct cpp_world cpp_world;

cpp_world *cpp_world_create(void);
void cpp_world_destroy(cpp_world *world);
void cpp_world_assign(cpp_world *world, const character *characters, size_t count);

/* Into memory, as a game would before it hands the bytes to another thread. Gives their size. */
size_t cereal_save(cpp_world *world);
void cereal_write_saved(const cpp_world *world, const char *path);
void cereal_load(cpp_world *world, const char *path);

/* A database with a batch that it reuses from save to save. */
typedef struct binding_saver binding_saver;

binding_saver *binding_create(const char *path);
void binding_destroy(binding_saver *saver);
void binding_save(binding_saver *saver, const cpp_world *world, const char *slot);
void binding_wait(binding_saver *saver);
void binding_load(cpp_world *world, const char *slot);

/* The sum of `digest_one` over the characters and their positions. */
uint64_t cpp_world_digest(const cpp_world *world,
                          uint64_t (*digest_one)(const character *one, size_t index));

SCN_END_DECLS
#endif
