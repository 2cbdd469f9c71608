#include "tests/model/chronicle.h"

#include "scenedb/history.h"
#include "scenedb/save.h"
#include "tests/support/scene.h"

static const uint64_t PLENTY = (uint64_t)1 << 32;

void chronicle_open(chronicle *c, scn_db *db) {
    scn_undo_options options = {sizeof options, .max_bytes = PLENTY, .resume = true};
    c->db = db;
    assert_ok(scn_undo_stack_open(db, &options, &c->stack, NULL));
}

void chronicle_close(chronicle *c) {
    scn_undo_stack_close(c->stack);
    c->stack = NULL;
}

void chronicle_begin(chronicle *c, scn_db *db) {
    scn_txn *txn = scene_write(db);
    assert_ok(scn_history_start(txn, &(scn_history_options){sizeof(scn_history_options), PLENTY}));
    chapter first = {oracle_new(), scene_commit(txn)};
    sdb_array_push(&c->chapters, first);
    c->first_contents = scene_contents(db);
    assert_ok(scn_db_create_in_memory(NULL, &c->replica, NULL));
    chronicle_open(c, db);
}

static void apply_and_compare(scn_txn *txn, const scn_changeset *changeset, const scene *expected) {
    assert_txn_ok(txn, scn_changeset_apply(txn, changeset, NULL));
    compare_scene(txn, expected);
}

void chronicle_add(chronicle *c, const trial *t) {
    scn_changeset *recorded, *received;
    size_t size;
    assert_txn_ok(t->txn, scn_txn_changeset(t->txn, &recorded));
    const void *bytes = scn_changeset_bytes(recorded, &size);
    assert_ok(scn_changeset_from_bytes(bytes, size, &received, NULL));
    scn_changeset_destroy(recorded);
    scn_txn *replica = scene_write(c->replica);
    apply_and_compare(replica, received, &t->scene);
    assert_ok(scn_txn_commit(replica, NULL, NULL));
    if (scn_changeset_is_empty(received)) {
        scn_changeset_destroy(received);
        return;
    }
    sdb_array_push(&c->changesets, received);
    sdb_array_push(&c->chapters, (chapter){oracle_copy(&t->scene), scn_txn_revision(t->txn) + 1});
}

static void assert_at(const chronicle *c, size_t number) {
    scn_txn *txn = scene_read(c->db);
    compare_scene(txn, &c->chapters.items[number].scene);
    scn_txn_abort(txn);
}

static void assert_contents(scn_db *db, const char *expected) {
    char *contents = scene_contents(db);
    assert_string_equal(contents, expected);
    free(contents);
}

/* Goes from one end of the stack to the other, a few steps at a time. */
static void travel(chronicle *c, trial *t, bool forward) {
    size_t last = c->changesets.count;
    for (size_t done = 0, count; done < last; done += count) {
        scn_error error;
        count = 1 + below(t, last - done < 3 ? last - done : 3);
        if ((forward ? scn_undo_stack_redo : scn_undo_stack_undo)(c->stack, count, NULL, NULL, NULL,
                                                                  &error))
            fail_msg("%s", error.message);
        assert_at(c, forward ? done + count : last - done - count);
        if (!one_in(t, 8)) continue;
        chronicle_close(c);
        chronicle_open(c, c->db);
    }
    assert_status(
        (forward ? scn_undo_stack_redo : scn_undo_stack_undo)(c->stack, 1, NULL, NULL, NULL, NULL),
        SCN_NOT_FOUND);
}

/* Any stretch of commits, as one changeset, leads from its first scene to its last and back. */
static void combine_some(chronicle *c, trial *t) {
    size_t first = below(t, c->changesets.count), count = 1 + below(t, c->changesets.count - first);
    scn_changeset *stretch, *back;
    assert_ok(scn_changeset_combine((const scn_changeset *const *)c->changesets.items + first,
                                    count, &stretch, NULL));
    assert_ok(scn_changeset_inverse(stretch, &back, NULL));
    scn_txn *txn = scene_write(c->db);
    assert_txn_ok(txn, scn_history_revert(txn, c->chapters.items[first].revision));
    compare_scene(txn, &c->chapters.items[first].scene);
    apply_and_compare(txn, stretch, &c->chapters.items[first + count].scene);
    apply_and_compare(txn, back, &c->chapters.items[first].scene);
    scn_txn_abort(txn);
    scn_changeset_destroy(stretch);
    scn_changeset_destroy(back);
}

void chronicle_prove(chronicle *c, trial *t) {
    char *last_contents = scene_contents(c->db);
    assert_contents(c->replica, last_contents);
    for (int round = 0; round < 3; round++) combine_some(c, t);
    travel(c, t, false);
    assert_contents(c->db, c->first_contents);
    travel(c, t, true);
    assert_contents(c->db, last_contents);
    assert_ok(scn_db_check(c->db, NULL, NULL));
    free(last_contents);
}

void chronicle_free(chronicle *c) {
    chronicle_close(c);
    scn_db_close(c->replica);
    for (size_t i = 0; i < c->chapters.count; i++) oracle_free(&c->chapters.items[i].scene);
    for (size_t i = 0; i < c->changesets.count; i++) scn_changeset_destroy(c->changesets.items[i]);
    sdb_array_free(&c->chapters);
    sdb_array_free(&c->changesets);
    free(c->first_contents);
}
