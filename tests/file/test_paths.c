/* Paths as users have them: in any script, long, and spelled in more than one way. */
#include "tests/file/games.h"

#include "storage/platform/handle.h"

#include <ctype.h>

static void child_adds_one(peer parent, const void *path) {
    (void)parent;
    scn_db *db = game_open(path, 0);
    assert_ok(game_add(db, 1));
    scn_db_close(db);
}

static void use_folder(const char *name) {
    const char *folder = scratch_path(name);
    char *path = sdb_path_with_suffix(folder, "/игра 世界 🎮.scndb");
    char *slot = sdb_path_with_suffix(folder, "/slot.scndb");
    scn_db *db;
    assert_ok(sdb_folder_make(folder, NULL));
    if (scn_db_create(path, NULL, &db, &refusal) != SCN_OK) fail_msg("%s", refusal.message);
    assert_contains(scn_db_path(db), "/игра 世界 🎮.scndb");
    child_finish(child_start(child_adds_one, scn_db_path(db)));
    for (int round = 0; round < 2; round++) assert_ok(scn_db_save(db, slot, NULL, NULL, NULL));
    assert_ok(game_add(db, 1));
    assert_ok(scn_db_compact(db, NULL, NULL));
    assert_ok(scn_db_restore(db, slot, NULL, NULL, NULL));
    assert_int_equal(game_entities(db), 1);
    scn_db_close(db);
    assert_int_equal(count_files(folder), 2);
    assert_ok(sdb_path_remove(path, NULL));
    assert_ok(sdb_path_remove(slot, NULL));
    assert_ok(sdb_path_remove(folder, NULL));
    sdb_free(path);
    sdb_free(slot);
}

static void a_folder_may_have_any_script(void **state) {
    (void)state;
    use_folder("Données de Zoë ユーザー");
}

static void a_path_may_be_long(void **state) {
    (void)state;
    char name[400] = "";
    memset(name, 'n', sizeof name - 1);
    name[100] = '/';
    name[330] = '\0';
    use_folder(name);
}

static void every_spelling_leads_to_one_file(void **state) {
    (void)state;
    const char *path = game_file(0);
    char other[1024];
    snprintf(other, sizeof other, "%s./%s", scratch_path(""), strrchr(path, '/') + 1);
#ifdef _WIN32
    for (char *at = other; *at; at++) *at = *at == '/' ? '\\' : (char)toupper(*at);
#endif
    scn_db *db = game_open(path, 0), *same = game_open(other, 0);
    assert_ok(game_add(same, 1));
    child_finish(child_start(child_adds_one, other));
    assert_int_equal(game_entities(db), 2);
    scn_db_close(same);
    scn_db_close(db);
}

static void files_stay_small(void **state) {
    (void)state;
    enum { KIBIBYTE = 1024 };
    const char *path = game_file(0), *slot = fresh_path(".scndb");
    uint64_t empty = size_of(path);
    assert_in_range(empty, 1, 100 * KIBIBYTE);
    scn_db *db = game_open(path, 0);
    assert_int_equal(size_of(path), empty);
    assert_ok(game_add(db, 100));
    assert_in_range(size_of(path), empty, 1024 * KIBIBYTE);
    assert_ok(scn_db_save(db, slot, NULL, NULL, NULL));
    scn_db_close(db);
    assert_in_range(size_of(slot), empty, 8 * empty);
    assert_in_range(size_of(path), empty, 8 * empty);
}

static void hold_for_a_moment(void *file) {
    sdb_sleep_ns(100 * SDB_MILLISECOND);
    fclose(file);
}

/* As a virus scanner or a cloud client does. Only on Windows is it in the way. */
static void a_slot_that_is_held_for_a_moment_is_replaced(void **state) {
    (void)state;
    const char *slot = game_file(1);
    scn_db *db = game_open(game_file(2), 0);
    FILE *held = fopen(slot, "rb");
#ifdef _WIN32
    assert_status(scn_db_save(db, slot, NULL, NULL, &refusal), SCN_BUSY);
    assert_contains(refusal.message, "another program has it open (a sharing violation)");
#endif
    sdb_thread *thread;
    assert_ok(sdb_thread_start(hold_for_a_moment, held, &thread, NULL));
    assert_ok(scn_db_save(db, slot, NULL, NULL, NULL));
    sdb_thread_join(thread);
    scn_db_close(db);
    db = game_open(slot, 0);
    assert_int_equal(game_entities(db), 2);
    scn_db_close(db);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_folder_may_have_any_script),
        cmocka_unit_test(a_path_may_be_long),
        cmocka_unit_test(every_spelling_leads_to_one_file),
        cmocka_unit_test(files_stay_small),
        cmocka_unit_test(a_slot_that_is_held_for_a_moment_is_replaced),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
