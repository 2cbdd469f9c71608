/* Two copies of a random scene get random edits, and each is merged into the other. Without
 * conflicts the results are the same up to new ids; with any preference they keep every rule. */
#include "scenedb.h"
#include "tests/model/trial.h"
#include "tests/support/scene.h"

#include <inttypes.h>

static const climate weather = {.population = 40, .bulk = 6, .long_text = 30};

static scn_source source_at(const char *path) { return (scn_source){sizeof(scn_source), path}; }

static scn_db *load(const char *path) {
    scn_db *db;
    scn_source source = source_at(path);
    assert_ok(scn_db_open_from(&source, NULL, &db, NULL));
    return db;
}

/* Names tell entities apart when the results are compared, so each gets its own. */
static void name_uniquely(trial *t, const scene *base, char side) {
    for (scn_id id = 1; id <= t->scene.last_id; id++) {
        entity *e = at(&t->scene, id);
        if (!e->alive || (at(base, id)->alive && !strcmp(e->name, at(base, id)->name))) continue;
        char *name = lasting(32, 1);
        snprintf(name, 32, "%c%c%" PRIu64, (char)('a' + below(t, 26)), side, id);
        assert_ok(scn_entity_set_name(t->txn, id, e->name = name));
    }
}

/* Takes over the database, and saves the result. */
static scene edit(scn_db *db, const scene *base, uint64_t seed, size_t steps, char side) {
    trial t = {weather,           seed,          scene_write(db),
               oracle_copy(base), base->last_id, base->last_tag_key};
    if (!base->last_id) start_family(&t);
    while (steps--) pick_action(&t, NULL)->run(&t);
    name_uniquely(&t, base, side);
    scene_commit(t.txn);
    assert_ok(scn_db_save(db, scratch_path((char[]){side, 0}), NULL, NULL, NULL));
    scn_db_close(db);
    return t.scene;
}

/* NULL after a conflict. */
static scn_db *merge(const char *ours, const char *theirs, scn_resolution policy) {
    scn_db *db = load(scratch_path(ours));
    scn_txn *txn = scene_write(db);
    scn_source their_save = source_at(scratch_path(theirs)), base = source_at(scratch_path("O"));
    scn_status status = scn_txn_merge(txn, &their_save, &base,
                                      &(scn_apply_options){sizeof(scn_apply_options), policy});
    if (policy || status != SCN_CONFLICT) assert_txn_ok(txn, status);
    uint64_t before = scn_txn_revision(txn), after = scene_commit(txn);
    if (status == SCN_OK) return db;
    assert_int_equal(after, before);
    scn_db_close(db);
    return NULL;
}

/* What a side did of the edits whose order matters although they are no conflict: whom it placed,
 * and whose groups it changed. */
typedef struct footprint {
    bool *placed, *grouped;
} footprint;

static footprint footprint_of(const char *side, const scene *base) {
    footprint found = {lasting(base->last_id + 1, 1), lasting(base->last_id + 1, 1)};
    scn_db *db = load(scratch_path(side));
    scn_txn *txn = scene_read(db);
    scn_diff *diff;
    assert_ok(scn_diff_open(txn, scratch_path("O"), NULL, &diff));
    for (const scn_difference *d; scn_diff_next(diff, &d) == SCN_OK;) {
        if (d->entity > base->last_id) continue;
        found.placed[d->entity] |=
            d->kind == SCN_DIFFERENCE_MOVED || d->kind == SCN_DIFFERENCE_REORDERED;
        found.grouped[d->entity] |= d->kind == SCN_DIFFERENCE_GROUP;
    }
    scn_diff_close(diff);
    scn_txn_abort(txn);
    scn_db_close(db);
    return found;
}

static bool are_independent(const scene *base, const scene *a, const scene *b) {
    footprint first = footprint_of("A", base), second = footprint_of("B", base);
    for (scn_id id = 1; id <= base->last_id; id++) {
        if ((first.placed[id] && second.placed[id]) || (first.grouped[id] && second.grouped[id]))
            return false;
    }
    for (size_t type = 0; type < TYPES; type++) {
        /* The scenes are copies of bytes, and differing padding would only skip a trial. */
        const void *was = &base->types[type], *in_a = &a->types[type], *in_b = &b->types[type];
        if (memcmp(was, in_a, sizeof(stored_type)) != 0 &&
            memcmp(was, in_b, sizeof(stored_type)) != 0)
            return false;
    }
    return true;
}

/* By path, which also pairs the references. */
static void assert_same_scene(scn_db *db, scn_db *other, uint64_t seed) {
    scn_diff *diff;
    const scn_difference *d;
    const char *path = scratch_path("other");
    assert_ok(scn_db_save(other, path, NULL, NULL, NULL));
    scn_txn *txn = scene_read(db);
    assert_ok(scn_diff_open(
        txn, path, &(scn_diff_options){sizeof(scn_diff_options), SCN_DIFF_BY_PATH}, &diff));
    if (scn_diff_next(diff, &d) != SCN_DONE)
        fail_msg("SCENEDB_SEED=%" PRIu64 ": %s %s %s %s", seed, scn_difference_kind_name(d->kind),
                 d->locator, d->subject, d->field);
    scn_diff_close(diff);
    scn_txn_abort(txn);
}

typedef struct tally {
    size_t compared, conflicting;
} tally;

static void merge_both_ways(uint64_t seed, tally *counts) {
    scn_db *db;
    assert_ok(scn_db_create_in_memory(NULL, &db, NULL));
    scene nothing = oracle_new(), base = edit(db, &nothing, seed, 250, 'O');
    scene a = edit(load(scratch_path("O")), &base, seed * 3 + 1, 4 + seed % 25, 'A');
    scene b = edit(load(scratch_path("O")), &base, seed * 3 + 2, 4 + seed % 25, 'B');

    scn_db *onto_base = merge("O", "B", SCN_RESOLUTION_REFUSE);
    assert_non_null(onto_base);
    scn_db *theirs = load(scratch_path("B"));
    assert_same_scene(onto_base, theirs, seed);

    scn_db *into_a = merge("A", "B", SCN_RESOLUTION_REFUSE),
           *into_b = merge("B", "A", SCN_RESOLUTION_REFUSE);
    if (into_a && into_b && are_independent(&base, &a, &b)) {
        assert_same_scene(into_a, into_b, seed);
        counts->compared++;
    } else if (!into_a) {
        scn_db_close(merge("A", "B", SCN_RESOLUTION_KEEP));
        scn_db_close(merge("A", "B", SCN_RESOLUTION_REPLACE));
        counts->conflicting++;
    }
    scn_db *opened[] = {onto_base, theirs, into_a, into_b};
    for (size_t i = 0; i < COUNT_OF(opened); i++) scn_db_close(opened[i]);
    scene *scenes[] = {&nothing, &base, &a, &b};
    for (size_t i = 0; i < COUNT_OF(scenes); i++) oracle_free(scenes[i]);
    oracle_forget();
}

static void independent_edits_merge_in_either_order(void **state) {
    (void)state;
    if (!WITH_FORMATS) skip();
    tally counts = {0};
    uint64_t first = setting("SCENEDB_SEED", 1), seeds = 60 * setting("SCENEDB_ROUNDS", 1);
    for (uint64_t seed = first; seed < first + seeds; seed++) merge_both_ways(seed, &counts);
    print_message("%zu pairs were independent, and %zu had conflicts\n", counts.compared,
                  counts.conflicting);
    assert_true(counts.compared > seeds / 5 && counts.conflicting > seeds / 10);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(independent_edits_merge_in_either_order)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
