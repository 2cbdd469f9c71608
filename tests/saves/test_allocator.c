/* A host's allocator gets every block that the library allocates, and gets each one back. */
#include "tests/saves/game.h"

#include "scenedb.h"

#include <stdatomic.h>

/* Blocks start after a header, so one that went to the wrong allocator would crash. */
enum { HEADER = _Alignof(max_align_t) };

typedef struct counts {
    atomic_size_t allocated, released;
} counts;

static void *allocate(void *context, size_t size) {
    assert_true(size > 0);
    ((counts *)context)->allocated++;
    char *start = malloc(HEADER + size);
    return start + HEADER;
}

static void *reallocate(void *context, void *block, size_t size) {
    (void)context;
    assert_true(block && size > 0);
    char *start = realloc((char *)block - HEADER, HEADER + size);
    return start + HEADER;
}

static void release(void *context, void *block) {
    ((counts *)context)->released++;
    free((char *)block - HEADER);
}

static void every_block_comes_from_the_host_and_goes_back(void **state) {
    (void)state;
    static counts seen;
    scn_allocator allocator = {sizeof allocator, allocate, reallocate, NULL, &seen};
    scn_error error;
    assert_status(scn_allocator_set(NULL, NULL), SCN_MISUSE);
    assert_status(scn_allocator_set(&allocator, NULL), SCN_MISUSE);
    allocator.release = release;
    assert_ok(scn_allocator_set(&allocator, NULL));

    scratch_path("");
    size_t of_the_test = seen.allocated; /* its paths lie in an arena that stays */
    scn_db *db = new_game("abc");
    scn_txn *txn = scene_write(db);
    assert_txn_ok(txn,
                  scn_txn_execute(txn, "add //* #foe Transform; find [distance(/a) < 1]", NULL));
    size_t count;
    assert_txn_ok(txn, scn_entity_find_near(txn, &(scn_vec3){0}, 1, NULL, 0, &count));
    assert_int_equal(count, 3);
    scene_commit(txn);
    assert_ok(scn_db_restore(db, saved_game("xyz"), NULL, NULL, NULL));
    scn_db_close(db);
    assert_true(seen.allocated > 50);
    assert_int_equal(seen.released + of_the_test, seen.allocated);

    assert_status(scn_allocator_set(&allocator, &error), SCN_MISUSE);
    assert_contains(error.message, "before other calls");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_block_comes_from_the_host_and_goes_back)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
