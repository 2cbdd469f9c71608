#include "tests/saves/game.h"

scn_id add_roots(scn_txn *txn, const char *roots) {
    scn_id id = SCN_NO_ID;
    for (; *roots; roots++) assert_ok(scn_entity_create(txn, SCN_SCENE, (char[2]){*roots}, &id));
    return id;
}

scn_id commit_roots(scn_db *db, const char *roots) {
    scn_txn *txn = scene_write(db);
    scn_id id = add_roots(txn, roots);
    scn_value text = {SCN_KIND_STRING, .data = roots, .size = strlen(roots)};
    assert_ok(scn_meta_set(txn, "roots", &text));
    assert_ok(scn_txn_commit(txn, NULL, NULL));
    return id;
}

scn_db *new_game(const char *roots) {
    scn_db *db = scene_create();
    if (*roots) commit_roots(db, roots);
    return db;
}

scn_db *open_game(const char *path, const scn_db_options *options) {
    scn_db *db;
    assert_ok(scn_db_open(path, options, &db, NULL));
    return db;
}

const char *saved_game(const char *roots) {
    const char *path = fresh_path(".scndb");
    scn_db *db = new_game(roots);
    assert_ok(scn_db_save(db, path, NULL, NULL, NULL));
    scn_db_close(db);
    return path;
}

const char *roots_in(scn_txn *txn) {
    static char letters[64];
    scn_id ids[sizeof letters];
    size_t count;
    assert_ok(scn_entity_children(txn, SCN_SCENE, 0, ids, COUNT_OF(ids), &count));
    assert_true(count < COUNT_OF(ids));
    for (size_t i = 0; i < count; i++) {
        const char *name;
        assert_ok(scn_entity_get_name(txn, ids[i], &name));
        letters[i] = name[0];
    }
    letters[count] = '\0';
    return letters;
}

const char *roots_of(scn_db *db) {
    scn_error error;
    if (scn_db_check(db, NULL, &error) != SCN_OK) fail_msg("%s", error.message);
    scn_txn *txn;
    assert_ok(scn_txn_begin_read(db, &txn, NULL));
    const char *letters = roots_in(txn);
    scn_txn_abort(txn);
    return letters;
}

const char *roots_of_file(const char *path) {
    scn_db *db = open_game(path, NULL);
    const char *letters = roots_of(db);
    scn_db_close(db);
    return letters;
}

void damage_text(const char *path, const char *text) {
    size_t size, places = 0;
    char *bytes = read_file(path, &size);
    for (char *found; (found = memmem(bytes, size, text, strlen(text))); places++) *found ^= 1;
    assert_true(places > 0);
    write_file(path, bytes, size);
    free(bytes);
}

static bool count_report(void *context, uint64_t done, uint64_t total) {
    reports *seen = context;
    assert_in_range(done, seen->done, total);
    seen->done = done;
    return ++seen->count != seen->cancel_at;
}

scn_progress progress_into(reports *seen) { return (scn_progress){count_report, seen}; }
