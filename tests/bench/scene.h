/* The reference scene, three times over: in plain arrays, in scenedb and in SQLite. An entity has
 * the same id in all three. Both databases are built when they are first asked for. */
#ifndef BENCH_SCENE_H
#define BENCH_SCENE_H

#include "harness.h"
#include "scenedb/entity.h"
#include "scenedb/query.h"
#include "scenedb/transform.h"

#include <sqlite3.h>

enum { ROOMS = 10, PROPS = 10, PARTS = 9 };
enum {
    PROP_SIZE = 1 + PARTS,
    ROOM_SIZE = 1 + PROPS * PROP_SIZE,
    ZONE_SIZE = 1 + ROOMS * ROOM_SIZE
};
enum { ZONE, ROOM, PROP, PART };       /* depths */
enum { ENEMY, DEAD, BOSS, TAG_COUNT }; /* in SQLite, tags are these numbers */

#define NO_SLOT UINT32_MAX

typedef struct health {
    int32_t hp, max;
} health;

typedef struct scene_entity {
    scn_id id;
    uint32_t parent;   /* a slot, or NO_SLOT */
    uint32_t position; /* orders siblings */
    char name[13];
    uint8_t depth;
    uint8_t tags; /* a bit for each */
    bool has_health;
    health health;
} scene_entity;

typedef struct bench_scene {
    size_t count;
    scene_entity *entities; /* by slot: depth first in the fresh scene, where id = slot + 1 */
    scn_transform *transforms;
    scn_id last_id;
    struct bench_scene *fresh; /* once this one has aged, a twin that has not */
    scn_layout *health_layout;
    file_path path, sqlite_path;
    scn_db *db;
    sqlite3 *sqlite;
    bool one_table; /* SQLite has all in `entity`, and its three other tables are views */
} bench_scene;

extern const char *const tag_names[TAG_COUNT];

/* `name` tells its files from those of another scene. Destroying removes them. */
bench_scene *scene_create(const char *name, size_t zones);
void scene_destroy(bench_scene *scene);

/* The slot of a random entity of that depth. */
uint32_t scene_pick(const bench_scene *scene, unsigned depth, uint64_t *seed);

static inline scn_id scene_parent_id(const bench_scene *scene, const scene_entity *entity) {
    return entity->parent == NO_SLOT ? SCN_NO_ID : scene->entities[entity->parent].id;
}

/* Builds and opens whichever database is not open yet; SQLite only if baselines run. */
void scene_open(bench_scene *scene);
void scene_open_scenedb(bench_scene *scene);
void scene_close(bench_scene *scene);

/* The facts that make up the digest of a whole scene. A root's parent is 0. */
uint64_t digest_entity(scn_id id, scn_id parent, const char *name);
uint64_t digest_tag(scn_id id, unsigned tag);

/* ---- In scenedb ---- */

/* Replaces the file with an empty one, and opens it. */
void scenedb_reset(bench_scene *scene);

/* Creates the entities of `count` slots, the first ones if `slots` is NULL. */
void scenedb_insert(bench_scene *scene, scn_txn *txn, const uint32_t *slots, size_t count);
void scenedb_load(bench_scene *scene);

/* Of all that the scene holds about the ids from `first` to `last_id`. */
uint64_t scenedb_digest(bench_scene *scene, scn_id first);

scn_txn *begin_read(scn_db *db);
scn_txn *begin_write(scn_db *db);
void commit(scn_txn *txn);

/* ---- In SQLite. A root's parent is 0. ---- */

void sqlite_reset(bench_scene *scene);
void sqlite_connect(bench_scene *scene);
void sqlite_insert(bench_scene *scene, const uint32_t *slots, size_t count);
void sqlite_load(bench_scene *scene);
uint64_t sqlite_digest(bench_scene *scene, scn_id first);

/* Deletes the entities that the temporary table `doomed` lists, and drops it. */
void sqlite_delete_doomed(bench_scene *scene);

/* The table that has the column `blob`. */
const char *sqlite_transforms(const bench_scene *scene);

void sql_execute(sqlite3 *db, const char *sql);

/* NULL if `db` is, as it is when baselines do not run. */
sqlite3_stmt *sql_prepare(sqlite3 *db, const char *sql);

/* True at a row. At the end it resets the statement. */
bool sql_step(sqlite3_stmt *statement);

/* Runs a statement and resets it. Gives the first value of its first row, or 0. */
uint64_t sql_run(sqlite3_stmt *statement);

static inline void sql_bind(sqlite3_stmt *statement, int parameter, uint64_t number) {
    sqlite3_bind_int64(statement, parameter, (sqlite3_int64)number);
}

static inline uint64_t sql_column(sqlite3_stmt *statement, int column) {
    return (uint64_t)sqlite3_column_int64(statement, column);
}

#endif
