/* The reference scene in scenedb. */
#include "scene.h"

#include "scenedb/tag.h"

scn_txn *begin_read(scn_db *db) {
    scn_txn *txn;
    MUST_DO(scn_txn_begin_read(db, &txn, &failure));
    return txn;
}

scn_txn *begin_write(scn_db *db) {
    scn_txn *txn;
    MUST_DO(scn_txn_begin_write(db, NULL, &txn, &failure));
    return txn;
}

void commit(scn_txn *txn) { MUST_DO(scn_txn_commit(txn, NULL, &failure)); }

void scenedb_reset(bench_scene *scene) {
    scn_db_close(scene->db);
    remove_database(scene->path.text);
    MUST_DO(scn_db_create(scene->path.text, NULL, &scene->db, &failure));
}

/* The arguments of the calls that create a zone's worth of entities. */
typedef struct insertion {
    size_t count, healthy_count, tagged_count[TAG_COUNT];
    scn_id ids[ZONE_SIZE], parents[ZONE_SIZE], healthy[ZONE_SIZE], tagged[TAG_COUNT][ZONE_SIZE];
    const char *names[ZONE_SIZE];
    scn_transform transforms[ZONE_SIZE];
    health healths[ZONE_SIZE];
} insertion;

static void gather(insertion *new, const bench_scene *scene, size_t slot) {
    const scene_entity *entity = &scene->entities[slot];
    size_t at = new->count++;
    scn_id parent = scene_parent_id(scene, entity);
    new->ids[at] = entity->id;
    if (parent >= new->ids[0]) parent = SCN_NEW(parent - new->ids[0]);
    new->parents[at] = parent ? parent : SCN_SCENE;
    new->names[at] = entity->name;
    new->transforms[at] = scene->transforms[slot];
    new->healthy[new->healthy_count] = entity->id;
    new->healths[new->healthy_count] = entity->health;
    new->healthy_count += entity->has_health;
    for (unsigned tag = 0; tag < TAG_COUNT; tag++) {
        new->tagged[tag][new->tagged_count[tag]] = entity->id;
        new->tagged_count[tag] += entity->tags >> tag & 1U;
    }
}

static void flush(insertion *new, const bench_scene *scene, scn_txn *txn) {
    scn_id first;
    MUST(txn, scn_entity_create_many(txn, new->parents, new->names, new->count, &first));
    require_agreement("new ids", first, new->ids[0]);
    MUST(txn,
         scn_component_set(txn, scn_layout_transform(), new->ids, new->count, new->transforms));
    MUST(txn, scn_component_set(txn, scene->health_layout, new->healthy, new->healthy_count,
                                new->healths));
    for (unsigned tag = 0; tag < TAG_COUNT; tag++) {
        MUST(txn, scn_tag_add(txn, tag_names[tag], new->tagged[tag], new->tagged_count[tag]));
        new->tagged_count[tag] = 0;
    }
    new->count = new->healthy_count = 0;
}

void scenedb_insert(bench_scene *scene, scn_txn *txn, const uint32_t *slots, size_t count) {
    static insertion new;
    for (size_t i = 0; i < count; i++) {
        gather(&new, scene, slots ? slots[i] : i);
        if (new.count == ZONE_SIZE || i + 1 == count) flush(&new, scene, txn);
    }
}

void scenedb_load(bench_scene *scene) {
    scn_txn *txn = begin_write(scene->db);
    scenedb_insert(scene, txn, NULL, scene->count);
    commit(txn);
}

static uint64_t digest_of(const bench_scene *scene, scn_txn *txn, scn_id id) {
    const char *name;
    scn_id parent;
    if (scn_entity_parent(txn, id, &parent) == SCN_NOT_FOUND) parent = 0;
    MUST(txn, scn_entity_get_name(txn, id, &name));
    uint64_t sum = digest_entity(id, parent, name);

    scn_transform transform;
    health vitals;
    bool has;
    MUST(txn, scn_component_get(txn, scn_layout_transform(), &id, 1, &transform, NULL));
    MUST(txn, scn_component_get(txn, scene->health_layout, &id, 1, &vitals, &has));
    sum +=
        digest(id, &transform, sizeof transform) + (has ? digest(id, &vitals, sizeof vitals) : 0);
    for (unsigned tag = 0; tag < TAG_COUNT; tag++) {
        MUST(txn, scn_tag_has(txn, id, tag_names[tag], SCN_TAG_EXACT, &has));
        if (has) sum += digest_tag(id, tag);
    }
    return sum;
}

uint64_t scenedb_digest(bench_scene *scene, scn_id first) {
    uint64_t sum = 0;
    scn_txn *txn = begin_read(scene->db);
    for (scn_id id = first; id <= scene->last_id; id++) {
        bool alive;
        MUST(txn, scn_entity_is_alive(txn, id, &alive));
        if (alive) sum += digest_of(scene, txn, id);
    }
    scn_txn_abort(txn);
    return sum;
}
