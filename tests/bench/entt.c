/* A scan and a filter against EnTT. singles.c has the single calls. */
#include "workloads.h"

registry *scene_in_entt(const bench_scene *scene) {
    registry *peer = registry_create(scene->transforms, scene->count);
    for (const scene_entity *from = scene->entities; from < scene->entities + scene->count;
         from++) {
        if (from->has_health)
            registry_add_health(peer, from->id, from->health.hp, from->health.max);
        if (from->tags & 1 << ENEMY) registry_add_enemy(peer, from->id);
    }
    return peer;
}

typedef struct entt_race {
    scn_db *db;
    registry *peer;
    scn_query *everything, *wounded;
    scn_id *ids;
    size_t count;
} entt_race;

static uint64_t scan_scenedb(void *context) {
    entt_race *work = context;
    return digest(0, &(double){scenedb_scan(work->db, work->everything)}, sizeof(double));
}

static uint64_t scan_entt(void *context) {
    return digest(0, &(double){registry_scan(((entt_race *)context)->peer)}, sizeof(double));
}

static uint64_t filter_scenedb(void *context) {
    entt_race *work = context;
    work->count = scenedb_select(work->db, work->wounded, work->ids);
    return 0;
}

static uint64_t filter_entt(void *context) {
    entt_race *work = context;
    work->count = registry_filter(work->peer, 10, work->ids);
    return 0;
}

static uint64_t filtered(void *context) {
    entt_race *work = context;
    return digest_ids(work->ids, work->count);
}

void bench_entt(bench_scene *scene) {
    scene_open_scenedb(scene);
    entt_race work = {scene->db, scene_in_entt(scene),
                      .ids = allocate(scene->count, sizeof(scn_id))};
    MUST_DO(scn_query_prepare_selector("//*", &work.everything, NULL, &failure));
    MUST_DO(scn_query_prepare_selector("#enemy[Health.hp < 10]", &work.wounded, NULL, &failure));
    bench_race both = {.row = {"scan_entt", "entt", .touched = scene->count},
                       .context = &work,
                       .scenedb = {scan_scenedb},
                       .baseline = {scan_entt},
                       .rounds = 11,
                       .repeats = 5};
    race(&both);
    both.row.name = "field_entt";
    both.scenedb = (bench_side){filter_scenedb, .after = filtered};
    both.baseline = (bench_side){filter_entt, .after = filtered};
    race(&both);
    scn_query_destroy(work.everything);
    scn_query_destroy(work.wounded);
    registry_destroy(work.peer);
    free(work.ids);
}
