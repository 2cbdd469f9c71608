/* The reference scene in plain arrays. */
#include "scene.h"

#include <math.h>
#include <unistd.h>

const char *const tag_names[TAG_COUNT] = {"enemy", "dead", "boss"};

/* A multiple of 1/8, so that sums are exact in any order. */
static float random_coordinate(uint64_t *seed, size_t reach) {
    return (float)random_below(seed, 16 * reach) / 8 - (float)reach;
}

static scn_transform random_transform(uint64_t *seed, unsigned depth) {
    static const size_t reach[] = {[ZONE] = 2000, [ROOM] = 50, [PROP] = 10, [PART] = 2};
    scn_transform transform = {.scale = 1};
    transform.position.x = random_coordinate(seed, reach[depth]);
    transform.position.y = random_coordinate(seed, 2);
    transform.position.z = random_coordinate(seed, reach[depth]);
    float half_turn = (float)random_below(seed, 3141) / 1000;
    transform.rotation = (scn_quat){.y = sinf(half_turn), .w = cosf(half_turn)};
    return transform;
}

static uint32_t add_entity(bench_scene *scene, uint32_t parent, unsigned depth, uint32_t position) {
    static const char *const kinds[] = {"zone", "room", "prop", "part"};
    static const size_t per_thousand[TAG_COUNT] = {[ENEMY] = 100, [DEAD] = 50, [BOSS] = 1};
    uint32_t slot = (uint32_t)scene->count++;
    uint64_t seed = mix(slot);
    scene_entity *entity = &scene->entities[slot];
    *entity = (scene_entity){
        .id = ++scene->last_id, .parent = parent, .position = position, .depth = (uint8_t)depth};
    snprintf(entity->name, sizeof entity->name, "%.4s%u", kinds[depth], (position + 1) % 100000000);
    entity->has_health = random_below(&seed, 100) < 30;
    entity->health = (health){.hp = (int32_t)random_below(&seed, 100), .max = 100};
    for (unsigned tag = 0; tag < TAG_COUNT; tag++)
        if (random_below(&seed, 1000) < per_thousand[tag]) entity->tags |= (uint8_t)(1U << tag);
    scene->transforms[slot] = random_transform(&seed, depth);
    return slot;
}

static void add_subtree(bench_scene *scene, uint32_t parent, unsigned depth, uint32_t position) {
    static const uint32_t children[] = {[ZONE] = ROOMS, [ROOM] = PROPS, [PROP] = PARTS};
    uint32_t slot = add_entity(scene, parent, depth, position);
    for (uint32_t child = 0; depth < PART && child < children[depth]; child++)
        add_subtree(scene, slot, depth + 1, child);
}

static scn_layout *create_health_layout(void) {
    static const scn_field fields[] = {SCN_FIELD(health, hp, SCN_I32),
                                       SCN_FIELD(health, max, SCN_I32)};
    scn_layout_desc desc = {sizeof desc, "Health", sizeof(health), fields, COUNT_OF(fields)};
    scn_layout *layout;
    MUST_DO(scn_layout_create(&desc, &layout, &failure));
    return layout;
}

static file_path file_of(const char *name, const char *extension) {
    char file[64];
    snprintf(file, sizeof file, "%s.%s", name, extension);
    return scratch_path(file);
}

bench_scene *scene_create(const char *name, size_t zones) {
    bench_scene *scene = allocate(1, sizeof *scene);
    scene->entities = allocate(zones * ZONE_SIZE, sizeof *scene->entities);
    scene->transforms = allocate(zones * ZONE_SIZE, sizeof *scene->transforms);
    scene->health_layout = create_health_layout();
    scene->path = file_of(name, "scndb");
    scene->sqlite_path = file_of(name, "sqlite");
    for (uint32_t zone = 0; zone < zones; zone++) add_subtree(scene, NO_SLOT, ZONE, zone);
    return scene;
}

void scene_destroy(bench_scene *scene) {
    if (!scene) return;
    scene_close(scene);
    remove_database(scene->path.text);
    remove_database(scene->sqlite_path.text);
    scn_layout_destroy(scene->health_layout);
    free(scene->entities);
    free(scene->transforms);
    free(scene);
}

uint32_t scene_pick(const bench_scene *scene, unsigned depth, uint64_t *seed) {
    size_t slot = random_below(seed, scene->count / ZONE_SIZE) * ZONE_SIZE;
    if (depth >= ROOM) slot += 1 + random_below(seed, ROOMS) * ROOM_SIZE;
    if (depth >= PROP) slot += 1 + random_below(seed, PROPS) * PROP_SIZE;
    if (depth >= PART) slot += 1 + random_below(seed, PARTS);
    return (uint32_t)slot;
}

void scene_open_scenedb(bench_scene *scene) {
    if (scene->db) return;
    if (access(scene->path.text, F_OK) == 0) {
        MUST_DO(scn_db_open(scene->path.text, NULL, &scene->db, &failure));
        return;
    }
    scenedb_reset(scene);
    scenedb_load(scene);
}

void scene_open(bench_scene *scene) {
    scene_open_scenedb(scene);
    if (scene->sqlite || settings.no_baseline) return;
    if (access(scene->sqlite_path.text, F_OK) == 0) {
        sqlite_connect(scene);
        return;
    }
    sqlite_reset(scene);
    sqlite_load(scene);
}

void scene_close(bench_scene *scene) {
    scn_db_close(scene->db);
    if (sqlite3_close(scene->sqlite) != SQLITE_OK) die("a SQLite statement was not finalized");
    scene->db = NULL;
    scene->sqlite = NULL;
}

uint64_t digest_entity(scn_id id, scn_id parent, const char *name) {
    return digest(id ^ mix(parent), name, strlen(name));
}

uint64_t digest_tag(scn_id id, unsigned tag) { return digest(id, &tag, sizeof tag); }
