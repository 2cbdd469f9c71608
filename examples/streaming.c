/* Level streaming. A player walks along a road of zones, and only those nearby are in the world.
 * Every zone is a copy of one level, which is a packed save in memory, as a pack file would give
 * it.
 *
 * Loading is an import with a tag and a key prefix. Unloading is `destroy` by that tag. */
#include <scenedb.h>

#include <stdio.h>
#include <stdlib.h>

enum { ZONES = 6, ZONE_WIDTH = 100, SIGHT = 60, STRIDE = 25, ENTITIES_IN_A_ZONE = 4 };

static scn_error error;

static void check(scn_status status) {
    if (status == SCN_OK) return;
    fprintf(stderr, "streaming: %s\n", error.message);
    exit(status == SCN_UNSUPPORTED ? 77 : 1);
}

static void check_in(scn_txn *txn, scn_status status) {
    if (status != SCN_OK) error = *scn_txn_error(txn);
    check(status);
}

/* An editor would do this, ahead of time. */
static scn_buffer make_level(void) {
    const char *village = "component Lever { opens: entity }\n"
                          "create /Gate Transform { position: [50, 0, 0] }\n"
                          "create /Hut/Lever Lever { opens: @1 }";
    scn_db *db;
    scn_txn *txn;
    scn_id gate, lever;
    check(scn_db_create_in_memory(NULL, &db, &error));
    check(scn_txn_begin_write(db, NULL, &txn, &error));
    check_in(txn, scn_txn_execute(txn, village, NULL));
    check_in(txn, scn_entity_find(txn, "/Gate", &gate));
    check_in(txn, scn_entity_find(txn, "/Hut/Lever", &lever));
    check_in(txn, scn_entity_set_key(txn, gate, &(scn_key){.text = "gate"}));
    check_in(txn, scn_entity_set_key(txn, lever, &(scn_key){.text = "lever"}));
    check(scn_txn_commit(txn, NULL, &error));

    scn_buffer level;
    scn_target target = {.struct_size = sizeof target, .buffer = &level};
    check(scn_db_save_to(db, &target, NULL, NULL, &error));
    scn_db_close(db);
    return level;
}

typedef struct text {
    char chars[32];
} text;

/* The zone's name, which is also its tag, between two texts. */
static text zone_text(const char *before, int zone, const char *after) {
    text made;
    snprintf(made.chars, sizeof made.chars, "%szone%d%s", before, zone, after);
    return made;
}

static void place(scn_txn *txn, scn_id entity, int x) {
    scn_transform pose = {.position = {(float)x, 0, 0}, .scale = 1, .rotation = {.w = 1}};
    check_in(txn, scn_component_set(txn, scn_layout_transform(), &entity, 1, &pose));
}

static void load_zone(scn_txn *txn, int zone, scn_buffer level) {
    text name = zone_text("", zone, ""), prefix = zone_text("", zone, "/");
    scn_id root;
    check_in(txn, scn_entity_create(txn, SCN_SCENE, name.chars, &root));
    check_in(txn, scn_tag_add(txn, name.chars, &root, 1));
    place(txn, root, zone * ZONE_WIDTH);

    scn_source source = {.struct_size = sizeof source, .data = level.data, .size = level.size};
    scn_import_options options = {.struct_size = sizeof options,
                                  .parent = root,
                                  .tag = name.chars,
                                  .key_prefix = prefix.chars};
    check_in(txn, scn_file_import_from(txn, &source, &options, NULL));
}

static void unload_zone(scn_txn *txn, int zone) {
    check_in(txn, scn_txn_execute(txn, zone_text("destroy #", zone, "").chars, NULL));
}

static scn_id find_in_zone(scn_txn *txn, int zone, const char *key) {
    text whole = zone_text("", zone, key);
    scn_id id;
    check_in(txn, scn_entity_find_key(txn, &(scn_key){.text = whole.chars}, &id));
    return id;
}

/* Each copy of the level has keys of its own, and its lever opens its own gate. */
static bool lever_opens_own_gate(scn_txn *txn, int zone) {
    scn_value opens;
    check_in(txn, scn_field_get(txn, find_in_zone(txn, zone, "/lever"), "Lever", "opens", &opens));
    return (scn_id)opens.integer == find_in_zone(txn, zone, "/gate");
}

/* Returns how many zones are loaded afterwards. */
static uint64_t stream_zones(scn_txn *txn, int x, bool loaded[ZONES], scn_buffer level) {
    uint64_t count = 0;
    for (int zone = 0; zone < ZONES; zone++) {
        bool is_near = x + SIGHT >= zone * ZONE_WIDTH && x - SIGHT < (zone + 1) * ZONE_WIDTH;
        count += is_near;
        if (is_near == loaded[zone]) continue;
        printf("at %3d: %s zone %d\n", x, is_near ? "load" : "unload", zone);
        if (is_near)
            load_zone(txn, zone, level);
        else
            unload_zone(txn, zone);
        loaded[zone] = is_near;
    }
    return count;
}

int main(void) {
    scn_buffer level = make_level();
    scn_db *world;
    scn_txn *txn;
    scn_id player;
    check(scn_db_create_in_memory(NULL, &world, &error));
    check(scn_txn_begin_write(world, NULL, &txn, &error));
    check_in(txn, scn_entity_create(txn, SCN_SCENE, "Player", &player));
    check(scn_txn_commit(txn, NULL, &error));

    bool loaded[ZONES] = {false}, is_right = true;
    for (int x = 0; x < ZONES * ZONE_WIDTH && is_right; x += STRIDE) {
        /* One commit a step, so no reader sees half a zone. */
        check(scn_txn_begin_write(world, NULL, &txn, &error));
        place(txn, player, x);
        uint64_t zones = stream_zones(txn, x, loaded, level);
        scn_stats stats = {.struct_size = sizeof stats};
        check_in(txn, scn_txn_stats(txn, &stats));
        is_right = stats.entities == 1 + zones * ENTITIES_IN_A_ZONE &&
                   lever_opens_own_gate(txn, x / ZONE_WIDTH);
        check(scn_txn_commit(txn, NULL, &error));
    }
    if (!is_right) fputs("streaming: the world is not as it should be\n", stderr);
    scn_db_close(world);
    scn_buffer_free(&level);
    return !is_right;
}
