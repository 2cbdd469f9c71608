#include "saves.h"

#include <inttypes.h>
#include <stdio.h>

static bool complain(const scn_error *error) {
    fprintf(stderr, "savegame: %s\n", error->message);
    return false;
}

/* ---- Opening ---- */

/* The serial is the entity's key, so the component leaves it out. */
static const scn_field monster_fields[] = {
    SCN_FIELD(monster, position, SCN_VEC2),
    SCN_FIELD(monster, health, SCN_F32),
};

static const scn_layout_desc monster_desc = {
    .struct_size = sizeof monster_desc,
    .name = "Monster",
    .size = sizeof(monster),
    .fields = monster_fields,
    .field_count = 2,
    .defaults = &(monster){.health = 1},
};

/* The first release counted hit points out of 100. */
static scn_status hit_points_to_health(void *context, scn_txn *txn) {
    (void)context;
    return scn_txn_execute(txn,
                           "alter Monster add health: f32 = 1;"
                           "set [Monster] Monster.health = Monster.hp / 100.0;"
                           "alter Monster drop hp",
                           NULL);
}

static const scn_migration migrations[] = {{hit_points_to_health, NULL}};

bool saves_open(saves *s, const char *path) {
    *s = (saves){0};
    scn_error error;
    scn_db_options options = {sizeof options, .migrations = migrations, .migration_count = 1};
    scn_status status = scn_db_open(path, &options, &s->db, &error);
    if (status == SCN_NO_FILE) status = scn_db_create(path, &options, &s->db, &error);
    if (status == SCN_OK) status = scn_layout_create(&monster_desc, &s->monster_layout, &error);
    if (status == SCN_OK) status = scn_committer_open(s->db, NULL, &s->committer, &error);
    if (status == SCN_OK) status = scn_batch_create(NULL, &s->batch, &error);
    return status == SCN_OK || complain(&error);
}

bool saves_close(saves *s) {
    bool saved = saves_poll(s, SCN_WAIT_FOREVER);
    scn_batch_destroy(s->batch);
    scn_committer_close(s->committer);
    scn_layout_destroy(s->monster_layout);
    scn_db_close(s->db);
    return saved;
}

/* ---- Saving ---- */

/* A failure to record stays in the batch, and the submit reports it. */
static void record_world(scn_batch *batch, const scn_layout *layout, const game *g) {
    scn_key keys[MAX_MONSTERS];
    scn_id entities[MAX_MONSTERS];
    for (size_t i = 0; i < g->monster_count; i++) keys[i] = (scn_key){NULL, g->monsters[i].serial};
    scn_batch_key_many(batch, keys, g->monster_count, entities);
    scn_batch_component_set(batch, layout, entities, g->monster_count, g->monsters);
    scn_batch_destroy_untouched(batch, "[Monster]", 0);
    scn_batch_meta_set(batch, "frame", &(scn_value){SCN_KIND_INT, .integer = g->frame});
}

bool saves_start(saves *s, const game *g, const char *slot) {
    if (!saves_poll(s, SCN_WAIT_FOREVER)) return false;
    scn_error error;
    scn_submit_options options = {sizeof options, .save_path = slot};
    scn_batch_clear(s->batch);
    record_world(s->batch, s->monster_layout, g);
    scn_status status = scn_committer_submit(s->committer, s->batch, &options, &s->pending, &error);
    return status == SCN_OK || complain(&error);
}

bool saves_poll(saves *s, int32_t timeout_ms) {
    if (!s->pending) return true;
    scn_error error;
    scn_status status = scn_ticket_wait(s->pending, timeout_ms, NULL, &error);
    if (status == SCN_TIMEOUT) return true;
    scn_ticket_close(s->pending);
    s->pending = NULL;
    return status == SCN_OK || complain(&error);
}

/* ---- Loading ---- */

static int64_t saved_frame(scn_txn *txn) {
    scn_value frame;
    return scn_meta_get(txn, "frame", &frame) == SCN_OK ? frame.integer : 0;
}

static scn_status read_monsters(scn_txn *txn, const scn_layout *layout, game *g) {
    scn_walk *walk = NULL;
    scn_status status = scn_walk_open(txn, SCN_SCENE, NULL, &walk);
    for (scn_id id; status == SCN_OK && (status = scn_walk_next(walk, &id)) == SCN_OK;) {
        monster m;
        scn_key key;
        status = scn_component_get(txn, layout, &id, 1, &m, NULL);
        if (status == SCN_OK) status = scn_entity_get_key(txn, id, &key);
        if (status == SCN_OK && g->monster_count < MAX_MONSTERS) {
            m.serial = key.number;
            g->monsters[g->monster_count++] = m;
        }
        if (status == SCN_NOT_FOUND) status = SCN_OK; /* not a monster, so not ours */
    }
    scn_walk_close(walk);
    return status == SCN_DONE ? SCN_OK : status;
}

bool saves_load(saves *s, game *g) {
    scn_error error;
    scn_txn *txn;
    if (scn_txn_begin_read(s->db, &txn, &error) != SCN_OK) return complain(&error);
    *g = (game){.frame = saved_frame(txn)};
    bool loaded =
        read_monsters(txn, s->monster_layout, g) == SCN_OK || complain(scn_txn_error(txn));
    scn_txn_abort(txn);
    return loaded;
}

bool saves_quickload(saves *s, game *g, const char *slot) {
    scn_error error;
    /* A save that is still queued would land on top of the restored world. */
    scn_status status = scn_committer_flush(s->committer, SCN_WAIT_FOREVER, &error);
    if (status == SCN_OK) status = scn_db_restore(s->db, slot, NULL, NULL, &error);
    return status == SCN_OK ? saves_load(s, g) : complain(&error);
}

void saves_describe(const char *slot) {
    scn_peek_info info = {sizeof info};
    scn_txn *txn;
    scn_status status = scn_peek(slot, &info, &txn, NULL);
    if (status != SCN_OK) {
        printf("%s: %s\n", slot, status == SCN_NO_FILE ? "empty" : scn_status_text(status));
        return;
    }
    printf("%s: %" PRId64 " s played, %" PRIu64 " monsters, version %" PRIu64 "\n", slot,
           saved_frame(txn) / FRAMES_PER_SECOND, info.entities, info.user_version);
    scn_txn_abort(txn);
}
