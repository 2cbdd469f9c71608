/* Files that are copied over an open database or its side files, or that have their names. */
#include "tests/file/games.h"

static const char *saved_copy(const char *path) {
    const char *copy = fresh_path(".scndb");
    scn_db *db = game_open(path, 0);
    assert_ok(scn_db_save(db, copy, NULL, NULL, NULL));
    scn_db_close(db);
    return copy;
}

static void assert_refuses_everything(scn_db *db) {
    uint64_t entities;
    assert_status(game_count(db, &entities), SCN_FILE_MOVED);
    assert_contains(refusal.message, "was overwritten while it was open");
    assert_status(game_add(db, 1), SCN_FILE_MOVED);
    assert_status(scn_db_save(db, fresh_path(".scndb"), NULL, NULL, NULL), SCN_FILE_MOVED);
    assert_status(scn_db_check(db, NULL, NULL), SCN_FILE_MOVED);
}

static void assert_sound(const char *path, uint64_t entities) {
    scn_db *db = game_open(path, 0);
    assert_int_equal(game_entities(db), entities);
    assert_ok(game_add(db, 1));
    assert_ok(scn_db_check(db, NULL, NULL));
    scn_db_close(db);
}

enum moment { IDLE, WRITING, SPILLED };

static void copy_over_open_file(const char *path, const char *copy, uint64_t entities,
                                enum moment when) {
    scn_db *db = game_open(path, 0);
    scn_txn *txn = when == IDLE ? NULL : scene_write(db);
    if (txn) scene_entity(txn, SCN_SCENE, "Lost");
    if (when == SPILLED) assert_txn_ok(txn, game_add_ballast(txn, 40));
    copy_over(copy, path);
    if (txn) assert_status(scn_txn_commit(txn, NULL, NULL), SCN_FILE_MOVED);
    assert_refuses_everything(db);
    scn_db_close(db);
    assert_same_bytes(path, copy);
    assert_sound(path, entities);
}

/* Every pair of a few commit counts, since LMDB's two headers alternate. */
static void no_commit_lands_on_a_copy(void **state) {
    (void)state;
    for (unsigned theirs = 1; theirs <= 4; theirs++) {
        const char *working = game_file(theirs), *saved = saved_copy(working);
        for (unsigned ours = 0; ours <= 4; ours++) {
            copy_over_open_file(game_file(ours), working, theirs, ours % 2 ? WRITING : IDLE);
            copy_over_open_file(game_file(ours), saved, theirs, theirs % 2 ? WRITING : IDLE);
        }
    }
    copy_over_open_file(game_file(2), game_file(2), 2, SPILLED);
}

/* They have the same header, byte for byte. */
static void one_slot_is_told_from_another(void **state) {
    (void)state;
    const char *slot = saved_copy(game_file(3));
    copy_over_open_file(saved_copy(game_file(3)), slot, 3, IDLE);
    copy_over_open_file(saved_copy(game_file(3)), slot, 3, WRITING);
}

static void an_open_snapshot_does_not_read_the_copy(void **state) {
    (void)state;
    const char *path = game_file(3), *copy = saved_copy(game_file(1)), *name;
    scn_db *db = game_open(path, 0);
    scn_txn *txn = scene_read(db);
    copy_over(copy, path);
    assert_status(scn_entity_get_name(txn, 2, &name), SCN_FILE_MOVED);
    scn_txn_abort(txn);
    scn_db_close(db);
}

static void child_is_turned_away(peer parent, const void *path) {
    (void)parent;
    scn_db *db;
    assert_status(scn_db_open(path, NULL, &db, NULL), SCN_FILE_MOVED);
}

static void a_newcomer_waits_until_the_old_users_have_gone(void **state) {
    (void)state;
    const char *path = game_file(3), *copy = game_file(3);
    scn_db *db = game_open(path, 0);
    copy_over(copy, path);
    child_finish(child_start(child_is_turned_away, path));
    scn_db_close(db);
    assert_same_bytes(path, copy);
}

static void copy_side_file_back(const char *suffix, unsigned commits, bool reopen) {
    const char *path = game_file(2), *old = fresh_path(".old");
    scn_db *db = game_open(path, 0);
    copy_over(beside(path, suffix), old);
    if (reopen) db = scene_reopen(db);
    for (unsigned i = 0; i < commits; i++) assert_ok(game_add(db, 1));
    copy_over(old, beside(path, suffix));
    assert_refuses_everything(db);
    scn_db_close(db);
    assert_sound(path, 2 + commits);
}

static void an_old_side_file_copied_back_loses_nothing(void **state) {
    (void)state;
    for (unsigned commits = 1; commits <= 3; commits++) {
        for (int reopen = 0; reopen <= 1; reopen++) {
            copy_side_file_back("-lock", commits, reopen);
            copy_side_file_back("-shm", commits, reopen);
        }
    }
}

static void assert_kept(const char *suffix, const char *original) {
    const char *path = game_file(1), *taken = beside(path, suffix);
    copy_over(original, taken);
    size_t files = count_files(scratch_path("."));
    for (int read_only = 0; read_only <= 1; read_only++) {
        scn_db *db;
        scn_db_options options = {.struct_size = sizeof options, .read_only = read_only};
        assert_status(scn_db_open(path, &options, &db, &refusal), SCN_EXISTS);
        assert_contains(refusal.message, suffix);
        assert_same_bytes(taken, original);
        assert_int_equal(count_files(scratch_path(".")), files);
    }
}

static void another_file_with_a_side_files_name_is_kept(void **state) {
    (void)state;
    const char *notes = fresh_path(".txt");
    write_file(notes, "notes", 5);
    assert_kept("-lock", game_file(2));
    assert_kept("-lock", notes);
    assert_kept("-shm", game_file(2));
    assert_kept("-shm", notes);
}

static void child_opens_and_hangs(peer parent, const void *path) {
    scene_write(game_open(path, 0));
    peer_send(parent, 0);
    peer_receive(parent);
}

static void assert_leftovers_go(const char *path) {
    assert_sound(path, 1);
    assert_null(fopen(beside(path, "-lock"), "rb"));
    assert_null(fopen(beside(path, "-shm"), "rb"));
}

static void what_a_crash_left_is_cleared(void **state) {
    (void)state;
    const char *path = game_file(1);
    peer child = child_start(child_opens_and_hangs, path);
    peer_receive(child);
    child_kill(child);
    assert_leftovers_go(path);

    /* 0.1's lock file: just created, allocated, and in use. */
    static uint32_t words[131024 / 4];
    for (int stage = 0; stage < 3; stage++) {
        if (stage == 2) memcpy(words, (uint32_t[]){0xBEEFC0DE, 0x10001, 0, 1}, 16);
        path = game_file(1);
        write_file(beside(path, "-lock"), words, stage ? sizeof words : 0);
        assert_leftovers_go(path);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_commit_lands_on_a_copy),
        cmocka_unit_test(one_slot_is_told_from_another),
        cmocka_unit_test(an_open_snapshot_does_not_read_the_copy),
        cmocka_unit_test(a_newcomer_waits_until_the_old_users_have_gone),
        cmocka_unit_test(an_old_side_file_copied_back_loses_nothing),
        cmocka_unit_test(another_file_with_a_side_files_name_is_kept),
        cmocka_unit_test(what_a_crash_left_is_cleared),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
