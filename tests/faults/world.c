#include "tests/faults/world.h"

const scn_layout *creature_layout(void) {
    static scn_layout *layout;
    static const scn_field fields[] = {SCN_FIELD(creature, hp, SCN_I32),
                                       SCN_FIELD(creature, target, SCN_ENTITY),
                                       SCN_FIELD(creature, notes, SCN_STRING)};
    scn_layout_desc desc = {sizeof desc, "Creature", sizeof(creature), fields, COUNT_OF(fields)};
    if (!layout) assert_ok(scn_layout_create(&desc, &layout, NULL));
    return layout;
}

/* Zones of a thousand, with rooms of a hundred and props of ten. */
static scn_id parent_of(scn_id id) {
    scn_id at = id - 1;
    for (scn_id size = 10; size <= 1000; size *= 10) {
        if (at % size) return at - at % size + 1;
    }
    return at % 7000 == 1000 ? SCN_SHELF : SCN_SCENE;
}

static scn_transform transform_of(scn_id id, unsigned turn) {
    uint64_t seed = id * 64 + turn;
    float x = (float)random_below(&seed, 1 << 20) / 999,
          z = (float)random_below(&seed, 1 << 20) / 99;
    return (scn_transform){
        {x, (float)turn, z}, 1, scn_quat_from_axis_angle((scn_vec3){0, 1, 0}, x)};
}

static creature creature_of(scn_id id) {
    static const char notes[300] = "a wolf, seen near the mill";
    return (creature){(int32_t)(id % 97), id - 1, {notes, id % 3000 == 3 ? 300 : id % 9}};
}

static void furnish(scn_txn *txn, scn_id id) {
    char name[16];
    snprintf(name, sizeof name, "Prop%u", (unsigned)(id % 100));
    scene_entity(txn, parent_of(id), name);
    scn_transform transform = transform_of(id, 0);
    creature wolf = creature_of(id);
    assert_ok(scn_component_set(txn, scn_layout_transform(), &id, 1, &transform));
    if (id % 3 == 0) assert_ok(scn_component_set(txn, creature_layout(), &id, 1, &wolf));
    if (id % 5 == 0) assert_ok(scn_tag_add(txn, "enemy.melee", &id, 1));
    if (id % 10 == 1) assert_ok(scn_entity_set_key(txn, id, &(scn_key){NULL, (int64_t)id}));
    if (id % 100 == 7) assert_ok(scn_tag_add_keyed(txn, id, "burning", NULL));
    if (id % 100 == 8) assert_ok(scn_entity_set_static(txn, id, true));
    if (id % 100 == 9) assert_ok(scn_group_link(txn, id, (scn_id[]){id - 2, id - 5}, 2));
}

static void play_turn(scn_txn *txn, size_t entities, unsigned turn) {
    uint64_t seed = turn;
    for (size_t done = 0; done < entities / 100; done++) {
        scn_id id = 10 * (1 + random_below(&seed, entities / 10));
        scn_transform transform = transform_of(id, turn);
        scn_status status =
            done % 4 == 0   ? scn_entity_destroy(txn, id)
            : done % 4 == 1 ? scn_tag_add(txn, "seen", &id, 1)
                            : scn_component_set(txn, scn_layout_transform(), &id, 1, &transform);
        assert_true(status == SCN_OK || status == SCN_NOT_FOUND);
    }
}

scn_db *world_create(size_t entities, unsigned turns) {
    scn_db *db = scene_create();
    for (unsigned turn = 0; turn <= turns; turn++) {
        scn_txn *txn = scene_write(db);
        for (scn_id id = 1; turn == 0 && id <= entities; id++) furnish(txn, id);
        if (turn) play_turn(txn, entities, turn);
        assert_ok(scn_meta_set(txn, "turn", &(scn_value){SCN_KIND_INT, turn}));
        assert_ok(scn_user_version_set(txn, 7));
        assert_ok(scn_txn_commit(txn, NULL, NULL));
    }
    return db;
}

/* ---- Judging ---- */

typedef struct facts {
    bool is_alive, has_transform, has_creature, has_key, is_static, is_shelved;
    scn_id parent;
    char name[16];
    scn_transform transform;
    int32_t hp;
    scn_id target;
    size_t notes;
    int64_t key;
    uint64_t tags, group;
} facts;

static void read_facts(scn_txn *txn, scn_id id, facts *out) {
    memset(out, 0, sizeof *out);
    const char *name;
    if (scn_entity_get_name(txn, id, &name) != SCN_OK) return;
    out->is_alive = true;
    snprintf(out->name, sizeof out->name, "%s", name);
    if (scn_entity_parent(txn, id, &out->parent) != SCN_OK)
        assert_ok(scn_entity_is_shelved(txn, id, &out->is_shelved));
    assert_ok(scn_entity_get_static(txn, id, &out->is_static));
    assert_ok(scn_component_get(txn, scn_layout_transform(), &id, 1, &out->transform,
                                &out->has_transform));
    creature wolf;
    assert_ok(scn_component_get(txn, creature_layout(), &id, 1, &wolf, &out->has_creature));
    out->hp = wolf.hp, out->target = wolf.target, out->notes = wolf.notes.count;
    scn_key key;
    if ((out->has_key = id % 10 == 1 && scn_entity_get_key(txn, id, &key) == SCN_OK))
        out->key = key.number;
    scn_tag_instance tags[4];
    scn_id members[4];
    size_t count;
    assert_ok(scn_tag_list(txn, id, tags, COUNT_OF(tags), &count));
    while (count--) out->tags = out->tags * 31 + strlen(tags[count].tag) + 100 * tags[count].key;
    if (scn_group_members(txn, id, members, COUNT_OF(members), &count) != SCN_OK) return;
    while (count--) out->group = out->group * 1000003 + members[count];
}

static size_t count_made_up(scn_id id, const facts *found, unsigned turns) {
    creature wolf = creature_of(id);
    scn_transform transform = transform_of(id, (unsigned)found->transform.position.y);
    char name[16];
    snprintf(name, sizeof name, "Prop%u", (unsigned)(id % 100));
    return (size_t)(*found->name && strcmp(found->name, name) != 0) +
           (found->has_key && found->key != (int64_t)id) + (found->is_static && id % 100 != 8) +
           (found->has_transform && (found->transform.position.y > (float)turns ||
                                     found->transform.position.x != transform.position.x ||
                                     found->transform.rotation.w != transform.rotation.w)) +
           (found->has_creature &&
            (id % 3 || found->hp != wolf.hp || found->target != wolf.target ||
             found->notes != wolf.notes.count));
}

static bool is_accounted_for(const scn_salvage_report *report, scn_id id, const facts *found) {
    for (const scn_loss *loss = report->losses; loss < report->losses + report->loss_count;
         loss++) {
        bool is_of_entities = strcmp(loss->what, "entity") == 0;
        if (loss->first ? id >= loss->first && id <= loss->last
            : is_of_entities
                ? !found->is_alive
                : strcmp(loss->what, "tag") == 0 || strcmp(loss->what, "component type") == 0)
            return true;
    }
    return false;
}

verdict world_judge(scn_txn *salvaged, scn_txn *original, unsigned turns,
                    const scn_salvage_report *report) {
    verdict result = {0};
    scn_stats stats = {sizeof stats};
    assert_ok(scn_txn_stats(original, &stats));
    for (scn_id id = 1; stats.entities; id++) {
        facts found, expected;
        read_facts(salvaged, id, &found);
        read_facts(original, id, &expected);
        stats.entities -= expected.is_alive;
        /* Both were zeroed first. */
        /* NOLINTNEXTLINE(bugprone-suspicious-memory-comparison, cert-exp42-c, cert-flp37-c) */
        bool is_right = memcmp(&found, &expected, sizeof found) == 0;
        result.right += is_right && expected.is_alive;
        if (is_right || strcmp(found.name, "lost+found") == 0) continue;
        result.made_up += count_made_up(id, &found, turns);
        result.unreported += !is_accounted_for(report, id, &found);
    }
    return result;
}
