/* Copies of a record tree against arrays that hold the same, while allocations fail. */
#include "tests/support/starve.h"
#include "tests/support/test.h"

#include "storage/memory/record_tree.h"

enum { KEYS = 200, COPIES = 5 };

typedef struct copy {
    sdb_record_tree tree;
    uint64_t values[KEYS]; /* 0 where there is no record */
} copy;

/* In rising order, and differing in high and low bits of both halves. */
static sdb_key key_at(size_t at) {
    static const uint64_t spaces[] = {0, 1, UINT64_C(1) << 60, UINT64_MAX};
    uint64_t step = at % (KEYS / 4);
    return (sdb_key){spaces[at / (KEYS / 4)], step < 25 ? 3 * step : step << 57};
}

static void assert_holds(const copy *expected) {
    uint64_t count = 0;
    sdb_record next = {0};
    for (size_t at = KEYS; at--;) {
        sdb_key key = key_at(at);
        sdb_record after = sdb_record_tree_seek(&expected->tree, sdb_key_after(key));
        assert_ptr_equal(after.payload.data, next.payload.data);
        sdb_bytes payload = sdb_record_tree_get(&expected->tree, key);
        assert_int_equal(payload.data ? *(const uint64_t *)payload.data : 0, expected->values[at]);
        if (payload.data) next = (sdb_record){key, payload};
        count += payload.data != NULL;
        sdb_record found = sdb_record_tree_seek(&expected->tree, key);
        assert_ptr_equal(found.payload.data, next.payload.data);
        assert_int_equal(sdb_key_compare(found.key, next.key), 0);
    }
    assert_int_equal(expected->tree.count, count);
    assert_int_equal(expected->tree.bytes == 0, count == 0);
}

static void copies_never_see_each_others_changes(void **state) {
    (void)state;
    static copy copies[COPIES];
    uint64_t seed = setting("SCENEDB_SEED", 1), refusals = 0;
    for (int step = 0; step < 6000; step++) {
        copy *one = &copies[random_below(&seed, COPIES)];
        size_t at = random_below(&seed, KEYS);
        if (random_below(&seed, 20) == 0) {
            copy other = copies[random_below(&seed, COPIES)];
            other.tree = sdb_record_tree_copy(&other.tree);
            sdb_record_tree_free(&one->tree);
            *one = other;
        }
        bool removes = random_below(&seed, 10) < (step / 1000 % 2 ? 9 : 3);
        uint64_t value = removes ? 0 : random_next(&seed) | 1;
        starve_arm(2 + random_below(&seed, 20));
        bool done = removes
                        ? sdb_record_tree_remove(&one->tree, key_at(at))
                        : sdb_record_tree_put(&one->tree, (sdb_record){key_at(at), {&value, 8}});
        assert_int_equal(starve_disarm(), !done);
        refusals += !done;
        if (done) one->values[at] = value;
        assert_holds(&copies[(size_t)step % COPIES]);
    }
    assert_true(refusals > 50);
    for (size_t at = 0; at < COPIES; at++) sdb_record_tree_free(&copies[at].tree);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(copies_never_see_each_others_changes)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
