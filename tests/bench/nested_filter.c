/* scan_nested: a filter on a field inside a struct, beside the same filter on a flat field. */
#include "workloads.h"

#include "scenedb/types.h"

typedef struct filtering {
    scn_db *db;
    scn_query *nested, *flat;
} filtering;

static uint64_t count_matches(scn_db *db, const scn_query *query) {
    scn_txn *txn = begin_read(db);
    scn_rows *rows;
    const scn_value *values;
    MUST(txn, scn_query_run(txn, query, SCN_SCENE, &rows));
    MUST_DO(scn_rows_next(rows, &values, &failure));
    uint64_t count = (uint64_t)values[0].integer;
    scn_rows_close(rows);
    scn_txn_abort(txn);
    return count;
}

static uint64_t filter_nested(void *context) {
    const filtering *work = context;
    return count_matches(work->db, work->nested);
}

static uint64_t filter_flat(void *context) {
    const filtering *work = context;
    return count_matches(work->db, work->flat);
}

/* Gives every entity the same two numbers as Stats.base and as Health. */
static void fill(bench_scene *scene, scn_txn *txn) {
    scn_member numbers[] = {SCN_MEMBER(health, hp, "i32"), SCN_MEMBER(health, max, "i32")};
    scn_types types = {&(scn_struct_desc){"Pool", sizeof(health), numbers, 2}, 1};
    scn_layout_desc desc = {sizeof desc,       "Stats",
                            sizeof(health),    .members = &(scn_member){"base", "Pool"},
                            .member_count = 1, .types = &types};
    scn_layout *stats;
    MUST_DO(scn_layout_create(&desc, &stats, &failure));
    scn_id *ids = allocate(scene->count, sizeof *ids), first;
    health *values = allocate(scene->count, sizeof *values);
    for (size_t i = 0; i < scene->count; i++) ids[i] = SCN_SCENE;
    MUST(txn, scn_entity_create_many(txn, ids, NULL, scene->count, &first));
    for (size_t i = 0; i < scene->count; i++) {
        ids[i] = first + i;
        values[i] = (health){(int32_t)(mix(i) % 100), 100};
    }
    MUST(txn, scn_component_set(txn, stats, ids, scene->count, values));
    MUST(txn, scn_component_set(txn, scene->health_layout, ids, scene->count, values));
    scn_layout_destroy(stats);
    free(ids);
    free(values);
}

void bench_scan_nested(bench_scene *scene) {
    filtering work;
    file_path path = scratch_path("nested.scndb");
    MUST_DO(scn_db_create(path.text, NULL, &work.db, &failure));
    scn_txn *txn = begin_write(work.db);
    fill(scene, txn);
    commit(txn);
    MUST_DO(scn_query_prepare("count [Stats.base.hp < 10]", &work.nested, NULL, &failure));
    MUST_DO(scn_query_prepare("count [Health.hp < 10]", &work.flat, NULL, &failure));
    race(&(bench_race){{"scan_nested", "flat field", {.within = 1.1}, scene->count},
                       &work,
                       {filter_nested},
                       {filter_flat},
                       .rounds = 9,
                       .repeats = 5});
    scn_query_destroy(work.nested);
    scn_query_destroy(work.flat);
    scn_db_close(work.db);
    remove_database(path.text);
}
