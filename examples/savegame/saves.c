#include "saves.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static bool complain(const scn_error *error) {
    fprintf(stderr, "savegame: %s\n", error->message);
    return false;
}

/* ---- Opening ---- */

/* A new game has no prefabs yet, and an old save may lack some. */
static bool stock_shelf(saves *s) {
    scn_error error;
    scn_txn *txn;
    if (scn_txn_begin_write(s->db, NULL, &txn, &error) != SCN_OK) return complain(&error);
    if (add_prefabs(txn) == SCN_OK)
        return scn_txn_commit(txn, NULL, &error) == SCN_OK || complain(&error);
    complain(scn_txn_error(txn));
    scn_txn_abort(txn);
    return false;
}

bool saves_open(saves *s, const char *path) {
    *s = (saves){0};
    scn_error error;
    scn_status status = SCN_OK;
    for (size_t i = 0; i < COMPONENT_COUNT && status == SCN_OK; i++)
        status = scn_layout_create(&component_descs[i], &s->layouts[i], &error);
    scn_db_options options = {.struct_size = sizeof options,
                              .create_if_missing = true,
                              .refuse_newer = true,
                              .migrations = migrations,
                              .migration_count = MIGRATION_COUNT,
                              .layouts = (const scn_layout *const *)s->layouts,
                              .layout_count = COMPONENT_COUNT};
    if (status == SCN_OK)
        status = path ? scn_db_open(path, &options, &s->db, &error)
                      : scn_db_create_in_memory(&options, &s->db, &error);
    if (status == SCN_OK) status = scn_committer_open(s->db, NULL, &s->committer, &error);
    if (status == SCN_OK) status = scn_batch_create(NULL, &s->batch, &error);
    return status == SCN_OK ? stock_shelf(s) : complain(&error);
}

bool saves_close(saves *s) {
    bool saved = saves_poll(s, SCN_WAIT_FOREVER);
    scn_batch_destroy(s->batch);
    scn_committer_close(s->committer);
    for (size_t i = 0; i < COMPONENT_COUNT; i++) scn_layout_destroy(s->layouts[i]);
    scn_db_close(s->db);
    return saved;
}

/* ---- Saving. A failure to record stays in the batch, and the submit reports it. ---- */

static scn_id record_character(const saves *s, const character *c, scn_id goblin_prefab) {
    scn_batch *batch = s->batch;
    scn_key key = {.number = c->serial};
    scn_id entity = SCN_NO_ID, sword = SCN_NO_ID;
    if (c->is_goblin) {
        scn_batch_prefab_instantiate_keyed(batch, goblin_prefab, SCN_SCENE, &key, 1, &entity);
        scn_batch_entity_find_relative(batch, entity, "Sword", &sword);
        scn_batch_component_set(batch, s->layouts[WEAPON], &sword, 1, &c->sword_wear);
    } else {
        scn_batch_key(batch, &key, &entity);
    }

    saved_character saved = {.health = c->health,
                             .items = {c->items, c->item_count},
                             .quests = {c->quests, c->quest_count}};
    memcpy(saved.name, c->name, sizeof saved.name);
    if (c->target) scn_batch_key_ref(batch, &(scn_key){.number = c->target}, &saved.target);
    scn_batch_component_set(batch, s->layouts[CHARACTER], &entity, 1, &saved);
    if (c->burning > 0)
        scn_batch_component_set(batch, s->layouts[BURNING], &entity, 1, &c->burning);
    if (c->angry) scn_batch_tag_add(batch, "angry", &entity, 1);
    return entity;
}

static void record_world(const saves *s, const game *g) {
    scn_batch *batch = s->batch;
    /* Name all that the game looks after, even what nobody has just now. */
    for (size_t i = 0; i < COMPONENT_COUNT; i++)
        scn_batch_component_set(batch, s->layouts[i], NULL, 0, NULL);
    scn_batch_tag_add(batch, "angry", NULL, 0);

    scn_id entities[MAX_CHARACTERS], goblin_prefab = SCN_NO_ID;
    scn_batch_entity_find_relative(batch, SCN_SCENE, "~/Goblin", &goblin_prefab);
    for (size_t i = 0; i < g->count; i++)
        entities[i] = record_character(s, &g->characters[i], goblin_prefab);

    scn_batch_keep_order(batch, entities, g->count);
    scn_batch_remove_untouched(batch, entities, g->count, SCN_UNTOUCHED_KEEP_UNMENTIONED);
    scn_batch_destroy_untouched(batch, "[Character]", SCN_DESTROY_TREE);
    scn_batch_meta_set(batch, "frame", &(scn_value){SCN_KIND_INT, .integer = g->frame});
    scn_batch_meta_set(batch, "serial", &(scn_value){SCN_KIND_INT, .integer = g->last_serial});
}

bool saves_start(saves *s, const game *g, const char *slot) {
    if (!saves_poll(s, SCN_WAIT_FOREVER)) return false;
    scn_error error;
    scn_submit_options options = {sizeof options, .save_path = slot};
    scn_batch_clear(s->batch);
    record_world(s, g);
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

static int64_t saved_number(scn_txn *txn, const char *name) {
    scn_value value;
    return scn_meta_get(txn, name, &value) == SCN_OK ? value.integer : 0;
}

/* 0 for a null reference. Any other failure stays in the transaction, and fails the next call. */
static int64_t serial_of(scn_txn *txn, scn_id entity) {
    scn_key key;
    return scn_entity_get_key(txn, entity, &key) == SCN_OK ? key.number : 0;
}

/* A file can come from anyone, so it may hold more than the game has room for. */
static size_t copy_list(scn_slice list, void *out, size_t size, size_t capacity) {
    size_t count = list.count < capacity ? list.count : capacity;
    if (count) memcpy(out, list.data, count * size);
    return count;
}

static scn_status read_character(const saves *s, scn_txn *txn, scn_id entity, character *c) {
    saved_character saved;
    scn_status status = scn_component_get(txn, s->layouts[CHARACTER], &entity, 1, &saved, NULL);
    if (status != SCN_OK) return status;
    *c = (character){serial_of(txn, entity), serial_of(txn, saved.target), .health = saved.health};
    memcpy(c->name, saved.name, sizeof c->name);
    c->item_count = copy_list(saved.items, c->items, sizeof(item), MAX_ITEMS);
    c->quest_count = copy_list(saved.quests, c->quests, sizeof(named_quest), MAX_QUESTS);

    bool found; /* a component that is absent reads as its defaults */
    status = scn_component_get(txn, s->layouts[BURNING], &entity, 1, &c->burning, &found);
    if (status == SCN_OK) status = scn_tag_has(txn, entity, "angry", SCN_TAG_EXACT, &c->angry);
    if (status == SCN_OK) status = scn_tag_has(txn, entity, "goblin", SCN_TAG_EXACT, &c->is_goblin);
    if (status != SCN_OK || !c->is_goblin) return status;
    scn_id sword;
    status = scn_entity_find_child(txn, entity, "Sword", &sword);
    if (status != SCN_OK) return status;
    return scn_component_get(txn, s->layouts[WEAPON], &sword, 1, &c->sword_wear, &found);
}

static scn_status read_world(const saves *s, scn_txn *txn, game *g) {
    *g = (game){.frame = saved_number(txn, "frame"), .last_serial = saved_number(txn, "serial")};
    scn_walk_options characters = {sizeof characters, .component = "Character"};
    scn_walk *walk = NULL;
    scn_id entity;
    scn_status status = scn_walk_open(txn, SCN_SCENE, &characters, &walk);
    while (status == SCN_OK && g->count < MAX_CHARACTERS) {
        status = scn_walk_next(walk, &entity);
        if (status == SCN_OK) status = read_character(s, txn, entity, &g->characters[g->count++]);
    }
    scn_walk_close(walk);
    return status == SCN_DONE ? SCN_OK : status;
}

bool saves_load(saves *s, game *g) {
    scn_error error;
    scn_txn *txn;
    if (!saves_poll(s, SCN_WAIT_FOREVER)) return false;
    if (scn_txn_begin_read(s->db, &txn, &error) != SCN_OK) return complain(&error);
    bool loaded = read_world(s, txn, g) == SCN_OK || complain(scn_txn_error(txn));
    scn_txn_abort(txn);
    return loaded;
}

bool saves_quickload(saves *s, game *g, const char *slot) {
    scn_error error;
    /* A save that is still queued would land on top of the restored world. */
    scn_status status = scn_committer_flush(s->committer, SCN_WAIT_FOREVER, &error);
    if (status == SCN_OK) status = scn_db_restore(s->db, slot, NULL, NULL, &error);
    return status == SCN_OK ? stock_shelf(s) && saves_load(s, g) : complain(&error);
}

void saves_describe(const char *slot) {
    scn_peek_info info = {sizeof info};
    scn_txn *txn;
    scn_status status = scn_peek(slot, &info, &txn, NULL);
    if (status != SCN_OK) {
        printf("%s: %s\n", slot, status == SCN_NO_FILE ? "empty" : scn_status_text(status));
        return;
    }
    printf("%s: %" PRId64 " s played, version %" PRIu64 "\n", slot,
           saved_number(txn, "frame") / FRAMES_PER_SECOND, info.user_version);
    scn_txn_abort(txn);
}
