/* Peeking into a file, and checking one. */
#include "tests/saves/game.h"

#include "storage/records/checksum.h"

#include "db/core/catalog.h"
#include "storage/platform/platform.h"
#include "storage/records/record.h"

static void assert_roots_value(scn_txn *txn, const char *expected) {
    scn_value value;
    assert_ok(scn_meta_get(txn, "roots", &value));
    assert_int_equal(value.size, strlen(expected));
    assert_memory_equal(value.data, expected, value.size);
}

static void a_peek_tells_what_a_load_screen_shows(void **state) {
    (void)state;
    int64_t start = sdb_unix_time_ms();
    const char *slot = saved_game("abc");
    size_t files = count_files(scratch_path("."));
    scn_peek_info info = {.struct_size = sizeof info};
    scn_txn *txn;
    assert_ok(scn_peek(slot, &info, &txn, NULL));
    assert_int_equal(info.revision, 1);
    assert_int_equal(info.entities, 3);
    assert_int_equal(info.file_size, size_of(slot));
    assert_in_range(info.time_ms, start, sdb_unix_time_ms());
    assert_int_equal(count_files(scratch_path(".")), files);
    assert_status(scn_meta_set(txn, "roots", &(scn_value){SCN_KIND_NULL}), SCN_READ_ONLY);
    assert_status(scn_txn_save(txn, fresh_path(".scndb")), SCN_MISUSE);

    scn_db *db = new_game("z");
    assert_ok(scn_db_save(db, slot, NULL, NULL, NULL));
    assert_roots_value(txn, "abc");
    assert_string_equal(roots_in(txn), "abc");
    scn_txn_abort(txn);
    scn_db_close(db);
}

static void a_peeks_metadata_outlasts_later_commits(void **state) {
    (void)state;
    scn_db *db = new_game("a");
    scn_txn *txn;
    assert_ok(scn_peek(scn_db_path(db), NULL, &txn, NULL));
    for (int i = 0; i < 5; i++) commit_roots(db, "b");
    assert_roots_value(txn, "a");
    assert_status(scn_entity_get_name(txn, 1, &(const char *){NULL}), SCN_BUSY);
    scn_txn_abort(txn);
    scn_db_close(db);
}

static void child_counts_in_metadata(peer parent, const void *path) {
    scn_db *db = open_game(path, &(scn_db_options){sizeof(scn_db_options), .relaxed = true});
    for (int64_t revision = 1;; revision++) {
        scn_txn *txn = scene_write(db);
        assert_ok(scn_meta_set(txn, "revision", &(scn_value){SCN_KIND_INT, revision}));
        assert_ok(scn_txn_commit(txn, NULL, NULL));
        if (revision == 1) peer_send(parent, 0);
    }
}

static void assert_whole_revision(const char *path) {
    scn_peek_info info = {.struct_size = sizeof info};
    scn_txn *txn;
    scn_value value;
    assert_ok(scn_peek(path, &info, &txn, NULL));
    assert_ok(scn_meta_get(txn, "revision", &value));
    assert_int_equal(value.integer, info.revision);
    scn_txn_abort(txn);
}

static void peek_check_and_save_work_beside_a_busy_writer(void **state) {
    (void)state;
    const char *path = saved_game(""), *slot = fresh_path(".scndb");
    peer writer = child_start(child_counts_in_metadata, path);
    peer_receive(writer);
    scn_db *db = open_game(path, NULL);
    for (uint64_t round = setting("SCENEDB_ROUNDS", 10); round > 0; round--) {
        for (int i = 0; i < 50; i++) assert_whole_revision(path);
        assert_ok(scn_db_check(db, NULL, NULL));
        assert_ok(scn_db_save(db, slot, NULL, NULL, NULL));
        assert_whole_revision(slot);
    }
    child_kill(writer);
    scn_db_close(db);
}

static uint64_t bytes_read_so_far(void) {
    char line[64] = "";
    FILE *counts = fopen("/proc/self/io", "r");
    if (!counts) skip();
    assert_non_null(fgets(line, sizeof line, counts));
    fclose(counts);
    return strtoull(line + strlen("rchar:"), NULL, 10);
}

static void a_peek_reads_a_few_pages_of_a_large_scene(void **state) {
    (void)state;
    enum { COUNT = 100000 };
    scn_db *db = new_game("a");
    scn_id *ids = malloc(COUNT * sizeof *ids), first;
    for (size_t i = 0; i < COUNT; i++) ids[i] = i < 10 ? 1 : SCN_NEW(i / 10 - 1);
    scn_txn *txn = scene_write(db);
    assert_ok(scn_entity_create_many(txn, ids, NULL, COUNT, &first));
    for (size_t i = 0; i < COUNT / 2; i++) ids[i] = first + 2 * i;
    assert_ok(scn_tag_add(txn, "scattered", ids, COUNT / 2));
    assert_ok(scn_txn_commit(txn, NULL, NULL));
    free(ids);

    uint64_t a_few_pages = 8 * size_of(saved_game("")), before = bytes_read_so_far();
    assert_ok(scn_peek(scn_db_path(db), NULL, &txn, NULL));
    assert_roots_value(txn, "a");
    assert_in_range(bytes_read_so_far() - before, 1, a_few_pages);
    scn_txn_abort(txn);
    scn_db_close(db);
}

static void a_peek_refuses_what_it_cannot_trust(void **state) {
    (void)state;
    const char *slot = saved_game("qwerty");
    scn_txn *txn;
    damage_text(slot, "qwerty");
    assert_status(scn_peek(slot, NULL, &txn, NULL), SCN_DAMAGED);
    assert_null(txn);
    write_file(slot, "a letter", 8);
    assert_status(scn_peek(slot, NULL, NULL, NULL), SCN_NOT_A_DATABASE);
    assert_status(scn_peek(fresh_path(".scndb"), NULL, NULL, NULL), SCN_NO_FILE);
    assert_status(scn_peek(slot, &(scn_peek_info){0}, NULL, NULL), SCN_MISUSE);
    assert_status(scn_peek(NULL, NULL, NULL, NULL), SCN_MISUSE);
}

static void a_damaged_key_is_not_a_missing_record(void **state) {
    (void)state;
    const char *slot = saved_game("ab");
    size_t size;
    char *bytes = read_file(slot, &size);
    sdb_stored_key head = sdb_key_encode(sdb_head_key());
    char *key = memmem(bytes, size, &head, sizeof head);
    for (size_t i = 0; i < sizeof head; i++) {
        key[i] ^= 1;
        write_file(slot, bytes, size);
        assert_status(scn_peek(slot, NULL, NULL, NULL), SCN_DAMAGED);
        key[i] ^= 1;
    }
    free(bytes);
}

static void a_check_says_where_a_checksum_fails(void **state) {
    (void)state;
    const char *slot = saved_game("qwerty");
    damage_text(slot, "qwerty");
    scn_db *db = open_game(slot, &(scn_db_options){sizeof(scn_db_options), .trusted = true});
    scn_error error;
    assert_status(scn_db_check(db, NULL, &error), SCN_DAMAGED);
    assert_contains(error.message, "is damaged at page");
    assert_contains(error.message, "does not match its checksum");
    scn_db_close(db);
}

static void a_check_finds_a_broken_rule_under_sound_checksums(void **state) {
    (void)state;
    scn_db *db = new_game("ab");
    reports seen = {0};
    scn_progress progress = progress_into(&seen);
    assert_ok(scn_db_check(db, &progress, NULL));
    assert_true(seen.count > 0);
    seen = (reports){.cancel_at = 1};
    assert_status(scn_db_check(db, &progress, NULL), SCN_CANCELLED);

    scn_txn *txn = scene_write(db);
    sdb_set_put(txn, SDB_SET_ALIVE, 2, sdb_bit(2), false);
    assert_ok(scn_txn_commit(txn, NULL, NULL));
    assert_status(scn_db_check(db, NULL, NULL), SCN_DAMAGED);
    scn_db_close(db);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_peek_tells_what_a_load_screen_shows),
        cmocka_unit_test(a_peeks_metadata_outlasts_later_commits),
        cmocka_unit_test(peek_check_and_save_work_beside_a_busy_writer),
        cmocka_unit_test(a_peek_reads_a_few_pages_of_a_large_scene),
        cmocka_unit_test(a_peek_refuses_what_it_cannot_trust),
        cmocka_unit_test(a_damaged_key_is_not_a_missing_record),
        cmocka_unit_test(a_check_says_where_a_checksum_fails),
        cmocka_unit_test(a_check_finds_a_broken_rule_under_sound_checksums),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
