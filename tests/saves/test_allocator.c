/* A host's allocator gets every block that the library allocates, and gets each one back. */
#include "tests/saves/game.h"

#include "scenedb.h"

#include <stdatomic.h>

/* Blocks start after a header with their size, so one that went to the wrong allocator would crash.
 */
enum { HEADER = _Alignof(max_align_t) };

typedef struct counts {
    atomic_size_t allocated, released;
    size_t bytes, most_bytes;
} counts;

static counts seen;

static void *resize(counts *of, size_t *start, size_t size) {
    of->bytes += size - (start ? *start : 0);
    if (of->bytes > of->most_bytes) of->most_bytes = of->bytes;
    start = realloc(start, HEADER + size);
    *start = size;
    return (char *)start + HEADER;
}

static size_t *start_of(void *block) { return (size_t *)(void *)((char *)block - HEADER); }

static void *allocate(void *context, size_t size) {
    assert_true(size > 0);
    ((counts *)context)->allocated++;
    return resize(context, NULL, size);
}

static void *reallocate(void *context, void *block, size_t size) {
    assert_true(block && size > 0);
    return resize(context, start_of(block), size);
}

static void release(void *context, void *block) {
    ((counts *)context)->released++;
    ((counts *)context)->bytes -= *start_of(block);
    free(start_of(block));
}

static void every_block_comes_from_the_host_and_goes_back(void **state) {
    (void)state;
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

static void packing_takes_no_memory_for_the_size_of_the_scene(void **state) {
    (void)state;
    if (!WITH_PACKED) skip();
    scn_db *db = new_game("");
    scn_txn *txn = scene_write(db);
    assert_txn_ok(
        txn,
        scn_txn_execute(txn, "create ~/a Transform; instantiate ~/a under / times 100000", NULL));
    assert_ok(scn_txn_commit(txn, NULL, NULL));
    size_t before = seen.most_bytes = seen.bytes;
    scn_target target = {sizeof target, fresh_path(".save"), .packed = true};
    assert_ok(scn_db_save_to(db, &target, NULL, NULL, NULL));
    /* The transforms alone take 3.2 MB. */
    assert_in_range(seen.most_bytes - before, 30000, 500000);
    scn_db_close(db);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_block_comes_from_the_host_and_goes_back),
        cmocka_unit_test(packing_takes_no_memory_for_the_size_of_the_scene)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
