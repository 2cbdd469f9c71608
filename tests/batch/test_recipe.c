/* Plays examples/savegame at random. Whatever it loads must be what the game had when it saved. */
#include "examples/savegame/saves.h"
#include "tests/support/test.h"

enum { STEPS = 6000, SLOTS = 3, CROWD = 60 };

static uint64_t seed;
static const char *path; /* NULL in memory */
static saves current;
static game world, autosaved, loaded;
static struct {
    const char *path;
    game world;
} slots[SLOTS];
static unsigned loads, patches, targets_lost;

static size_t below(size_t bound) { return (size_t)random_below(&seed, bound); }

/* ---- Playing ---- */

/* The third is too long for a character, and is cut inside its last letter. */
static const char *const names[] = {"Ann", "Zoë", "Åsa Østergaaø", ""};

static void spawn(void) {
    character *c = world.count < CROWD ? game_spawn(&world, names[below(COUNT_OF(names))]) : NULL;
    if (c) c->is_goblin = below(2);
}

static void shop(character *c) {
    c->item_count = below(MAX_ITEMS + 1);
    for (size_t i = 0; i < c->item_count; i++) {
        c->items[i].count = (int32_t)below(500);
        snprintf(c->items[i].id, sizeof c->items[i].id, "thing%zu", below(20));
    }
}

static void take_quests(character *c) {
    c->quest_count = 0;
    for (int i = 0; i < MAX_QUESTS; i++) {
        named_quest taken = {{(char)('a' + i)}, {(stage)below(3), (int32_t)below(9)}};
        if (below(2)) c->quests[c->quest_count++] = taken;
    }
}

static void change(character *c) {
    character *other = &world.characters[below(world.count)], held = *c;
    switch (below(10)) {
    case 0: *c = world.characters[--world.count]; break;
    case 1: c->target = other->serial; break;
    case 2: c->target = (int64_t)below((size_t)world.last_serial + 1); break;
    case 3: c->burning = (float)below(2) * 1.5F; break;
    case 4: c->angry = !c->angry; break;
    case 5: c->health = (float)below(5) / 4; break;
    case 6: c->sword_wear += (float)c->is_goblin; break;
    case 7: shop(c); break;
    case 8: take_quests(c); break;
    default: *c = *other, *other = held;
    }
}

/* ---- Comparing ---- */

static int64_t count_matches(const char *statement) {
    scn_txn *txn;
    scn_rows *rows;
    const scn_value *values;
    assert_ok(scn_txn_begin_read(current.db, &txn, NULL));
    assert_ok(scn_txn_execute(txn, statement, &rows));
    assert_ok(scn_rows_next(rows, &values, NULL));
    int64_t count = values[0].integer;
    scn_rows_close(rows);
    scn_txn_abort(txn);
    return count;
}

static void compare_characters(game *saved, const character *a, const character *b) {
    bool has_target = game_find(saved, a->target) != NULL;
    targets_lost += a->target && !has_target;
    assert_int_equal(b->serial, a->serial);
    assert_int_equal(b->target, has_target ? a->target : 0);
    assert_string_equal(b->name, a->name[14] == '\xC3' ? "Åsa Østergaa" : a->name);
    assert_true(b->health == a->health && b->burning == a->burning);
    assert_true(b->angry == a->angry && b->is_goblin == a->is_goblin);
    assert_true(b->sword_wear == a->sword_wear);
    assert_int_equal(b->item_count, a->item_count);
    for (size_t i = 0; i < a->item_count; i++) {
        assert_string_equal(b->items[i].id, a->items[i].id);
        assert_int_equal(b->items[i].count, a->items[i].count);
    }
    assert_int_equal(b->quest_count, a->quest_count);
    assert_memory_equal(b->quests, a->quests, a->quest_count * sizeof *a->quests);
}

/* The game then goes on from what was loaded. */
static void expect_loaded(game *saved) {
    int64_t goblins = 0;
    assert_true(loaded.frame == saved->frame && loaded.last_serial == saved->last_serial);
    assert_int_equal(loaded.count, saved->count);
    for (size_t i = 0; i < saved->count; i++) {
        compare_characters(saved, &saved->characters[i], &loaded.characters[i]);
        goblins += saved->characters[i].is_goblin;
    }
    assert_int_equal(count_matches("count //*"), (int64_t)saved->count + goblins);
    assert_int_equal(count_matches("count [Mesh]"), 2 * goblins);
    assert_ok(scn_db_check(current.db, NULL, NULL));
    world = autosaved = loaded;
    loads++;
}

/* ---- Saving, loading and patching ---- */

static void save(void) {
    size_t slot = below(4 * SLOTS);
    if (slot < SLOTS && !slots[slot].path) slots[slot].path = fresh_path(".scndb");
    if (slot < SLOTS) slots[slot].world = world;
    assert_true(saves_start(&current, &world, slot < SLOTS ? slots[slot].path : NULL));
    autosaved = world;
}

static void load(void) {
    size_t slot = below(2 * SLOTS);
    if (slot < SLOTS && slots[slot].path) {
        assert_true(saves_quickload(&current, &loaded, slots[slot].path));
        expect_loaded(&slots[slot].world);
        return;
    }
    if (path) assert_true(saves_close(&current) && saves_open(&current, path));
    assert_true(saves_load(&current, &loaded));
    expect_loaded(&autosaved);
}

/* The first release had hit points, another name for an item's count, and its stages numbered the
 * other way round. */
static scn_layout *first_release_character(void) {
    scn_layout_desc desc = component_descs[CHARACTER];
    scn_member members[5],
        item_members[] = {SCN_MEMBER(item, id, "char[16]"), {"qty", "i32", offsetof(item, count)}};
    memcpy(members, desc.members, sizeof members);
    members[1].name = "hp";
    scn_struct_desc structs[] = {{"Item", sizeof(item), item_members, 2}, desc.types->structs[1]};
    scn_enumerator stages[] = {{"done", 0}, {"active", 1}, {"idle", 2}};
    scn_types types = {structs, 2, &(scn_enum_desc){"Stage", sizeof(stage), stages, 3}, 1};
    desc.members = members;
    desc.types = &types;
    scn_layout *layout;
    assert_ok(scn_layout_create(&desc, &layout, NULL));
    return layout;
}

static void save_in_first_release(const char *slot) {
    saves old = {.layouts = {first_release_character()}};
    for (size_t i = 1; i < COMPONENT_COUNT; i++)
        assert_ok(scn_layout_create(&component_descs[i], &old.layouts[i], NULL));
    assert_ok(scn_db_create_in_memory(NULL, &old.db, NULL));
    assert_ok(scn_committer_open(old.db, NULL, &old.committer, NULL));
    assert_ok(scn_batch_create(NULL, &old.batch, NULL));
    scn_txn *txn;
    assert_ok(scn_txn_begin_write(old.db, NULL, &txn, NULL));
    assert_ok(add_prefabs(txn));
    assert_ok(scn_component_define(txn, old.layouts[CHARACTER]));
    assert_ok(scn_txn_execute(txn, "add ~/Goblin Character { hp: 25 }", NULL));
    assert_ok(scn_txn_commit(txn, NULL, NULL));

    loaded = world;
    for (character *c = loaded.characters; c < loaded.characters + loaded.count; c++) {
        c->health *= 100;
        for (size_t i = 0; i < c->quest_count; i++)
            c->quests[i].quest.stage = (stage)(STAGE_DONE - c->quests[i].quest.stage);
    }
    assert_true(saves_start(&old, &loaded, slot) && saves_close(&old));
}

/* As if the player had come this far in the first release, and then updated the game. */
static void patch(void) {
    const char *old_save = fresh_path(".scndb");
    save_in_first_release(old_save);
    if (path && below(2)) {
        path = old_save;
        assert_true(saves_close(&current) && saves_open(&current, path));
        assert_true(saves_load(&current, &loaded));
    } else {
        assert_true(saves_quickload(&current, &loaded, old_save));
    }
    expect_loaded(&world);
    assert_int_equal(count_matches("count ~/Goblin[Character.health = 0.25]"), 1);
    patches++;
}

static void play(const char *file) {
    seed = setting("SCENEDB_SEED", 1) * 2 + !file;
    path = file;
    world = autosaved = (game){0};
    memset(slots, 0, sizeof slots);
    loads = patches = targets_lost = 0;
    assert_true(saves_open(&current, path));
    save(); /* with nobody in it */
    for (unsigned step = 0; step < STEPS; step++) {
        size_t choice = below(400);
        world.frame++;
        if (choice < 2)
            patch();
        else if (choice < 10)
            load();
        else if (choice < 45)
            save();
        else if (choice < 90 || !world.count)
            spawn();
        else
            change(&world.characters[below(world.count)]);
    }
    assert_true(saves_close(&current));
    assert_true(loads > 50 && patches > 5 && targets_lost > 20);
}

static void on_a_file(void **state) {
    (void)state;
    play(fresh_path(".scndb"));
}

static void in_memory(void **state) {
    (void)state;
    play(NULL);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(on_a_file), cmocka_unit_test(in_memory)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
