/* Every workload, in the order of a run. To add one, write its function and give it a line here. */
#ifndef BENCH_WORKLOADS_H
#define BENCH_WORKLOADS_H

#include "registry.h"
#include "scene.h"

enum {
    SPOILS = 1, /* the next workload gets a new scene */
    GROWS = 2,  /* part of --growth */
    NEEDS_SQL = 4,
    NEEDS_FORMATS = 8,
    NEEDS_SEALED = 16,
    BOTH_SCHEMAS =
        32 /* it runs for each of SQLite's, and each row is the one that favours SQLite */
};

#if WITH_CEREAL
#define CEREAL_WORKLOADS(X)                                                                        \
    X(save_nested, 0) X(load_nested, 0) X(cpp_save, 0) X(cpp_load, 0) X(small_save, 0)
#else
#define CEREAL_WORKLOADS(X)
#endif

#if WITH_ENTT
#define ENTT_WORKLOADS(X) X(entt, 0)
#else
#define ENTT_WORKLOADS(X)
#endif

#define WORKLOADS(X)                                                                               \
    X(build, GROWS | BOTH_SCHEMAS)                                                                 \
    X(path, GROWS)                                                                                 \
    X(tags, GROWS | BOTH_SCHEMAS)                                                                  \
    X(subtree, GROWS | BOTH_SCHEMAS)                                                               \
    X(scan, GROWS | BOTH_SCHEMAS)                                                                  \
    X(scan_nested, 0)                                                                              \
    X(open_trusted, GROWS)                                                                         \
    X(open_checked, GROWS)                                                                         \
    X(peek, GROWS)                                                                                 \
    X(field, GROWS | BOTH_SCHEMAS)                                                                 \
    ENTT_WORKLOADS(X)                                                                              \
    X(world, GROWS)                                                                                \
    X(nearest, 0)                                                                                  \
    X(near, SPOILS | GROWS)                                                                        \
    X(questions, SPOILS | BOTH_SCHEMAS)                                                            \
    X(indexes, SPOILS | BOTH_SCHEMAS)                                                              \
    X(save_one, GROWS | BOTH_SCHEMAS)                                                              \
    X(save_scattered, GROWS | BOTH_SCHEMAS)                                                        \
    X(save_clustered, GROWS | BOTH_SCHEMAS)                                                        \
    X(save_all, GROWS | BOTH_SCHEMAS)                                                              \
    X(singles, 0)                                                                                  \
    X(frames, SPOILS | BOTH_SCHEMAS)                                                               \
    X(readers, 0)                                                                                  \
    X(notify, 0)                                                                                   \
    X(autosave, SPOILS)                                                                            \
    CEREAL_WORKLOADS(X)                                                                            \
    X(key, GROWS)                                                                                  \
    X(dump, NEEDS_FORMATS | GROWS)                                                                 \
    X(import_gltf, NEEDS_FORMATS | GROWS)                                                          \
    X(import_godot, NEEDS_FORMATS | GROWS)                                                         \
    X(import_unity, NEEDS_FORMATS | GROWS)                                                         \
    X(full_godot, NEEDS_FORMATS | GROWS)                                                           \
    X(full_unity, NEEDS_FORMATS | GROWS)                                                           \
    X(instantiate, SPOILS | GROWS | BOTH_SCHEMAS)                                                  \
    X(destroy, SPOILS | GROWS | BOTH_SCHEMAS)                                                      \
    X(mirror_build, NEEDS_SQL)                                                                     \
    X(mirror_update, NEEDS_SQL | SPOILS)                                                           \
    X(diff, NEEDS_FORMATS | SPOILS)                                                                \
    X(record, SPOILS)                                                                              \
    X(undo, SPOILS)                                                                                \
    X(commit_memory, SPOILS)                                                                       \
    X(pack, NEEDS_SEALED | SPOILS)                                                                 \
    X(heap, SPOILS | GROWS)                                                                        \
    X(aged, SPOILS | BOTH_SCHEMAS)                                                                 \
    X(churn, 0)

#define DECLARE_WORKLOAD(name, flags) void bench_##name(bench_scene *scene);
WORKLOADS(DECLARE_WORKLOAD)
#undef DECLARE_WORKLOAD

/* ---- What workloads share ---- */

/* A query's row in this scene: under another name and without a target once it has aged. */
bench_row query_row(const bench_scene *scene, const char *name, const char *baseline,
                    bench_target target, size_t touched);

/* Stores the ids of the matches, and gives their number. */
size_t scenedb_select(scn_db *db, scn_query *selector, scn_id *out_ids);

/* The sum of the matches' position.x. */
double scenedb_scan(scn_db *db, scn_query *selector);

/* The absolute paths of the parts that scene_pick gives from PATH_SEED. */
enum { PATH_SEED = 1 };

typedef struct path_list {
    bench_scene *scene;
    char (*paths)[48];
    size_t count;
} path_list;

path_list path_list_create(bench_scene *scene, size_t count);

/* Look up some of the paths in one transaction, and give the digest of the ids. */
uint64_t scenedb_find_paths(scn_db *db, const path_list *list, size_t first, size_t count);
uint64_t sqlite_find_paths(sqlite3_stmt *lookup, const path_list *list, size_t first, size_t count);
sqlite3_stmt *sqlite_prepare_lookup(sqlite3 *db);

/* Needs WITH_ENTT. End it with registry_destroy. */
registry *scene_in_entt(const bench_scene *scene);

/* The median time that SQLite takes to build the scene, measured now unless it has been. */
double sqlite_build_ms(bench_scene *scene);

#endif
