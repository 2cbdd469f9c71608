/* A diff with a related save, against restoring that save. */
#include "workloads.h"

#include "scenedb/formats.h"
#include "scenedb/save.h"

enum { CHANGES = 300 };

typedef struct diffing {
    bench_scene *scene;
    file_path save;
    size_t changes;
    uint64_t round;
} diffing;

/* One entity in each of so many equal stretches of ids. */
static void change_entities(void *context) {
    diffing *work = context;
    size_t stretch = work->scene->count / work->changes;
    scn_txn *txn = begin_write(work->scene->db);
    for (size_t done = 0; done < work->changes; done++) {
        size_t slot = done * stretch + random_below(&work->round, stretch);
        scn_transform place = work->scene->transforms[slot];
        place.scale += 1;
        MUST(txn, scn_component_set(txn, scn_layout_transform(), &work->scene->entities[slot].id, 1,
                                    &place));
    }
    commit(txn);
}

static uint64_t diff(void *context) {
    const diffing *work = context;
    scn_txn *txn = begin_read(work->scene->db);
    scn_diff *differences;
    uint64_t count = 0;
    MUST(txn, scn_diff_open(txn, work->save.text, NULL, &differences));
    for (const scn_difference *next; scn_diff_next(differences, &next) == SCN_OK;) count++;
    scn_diff_close(differences);
    scn_txn_abort(txn);
    return count;
}

static uint64_t restore(void *context) {
    const diffing *work = context;
    MUST_DO(scn_db_restore(work->scene->db, work->save.text, NULL, NULL, &failure));
    return work->changes;
}

static uint64_t undo_changes(void *context) {
    uint64_t count = diff(context);
    restore(context);
    return count;
}

void bench_diff(bench_scene *scene) {
    diffing work = {scene, scratch_path("related.scndb"), CHANGES};
    scene_open_scenedb(scene);
    MUST_DO(scn_db_save(scene->db, work.save.text, NULL, NULL, &failure));
    race(&(bench_race){.row = {"diff", "restore", {.within = 3}},
                       .context = &work,
                       .scenedb = {diff, change_entities, undo_changes},
                       .baseline = {restore, change_entities},
                       .rounds = 5});
    remove_database(work.save.text);
}
