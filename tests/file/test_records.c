/* Records against an array that holds the same, with the page check after every commit: it must
 * accept all that LMDB writes. */
#include "tests/file/records.h"

#include "storage/pages/peek.h"

#include <unistd.h>

enum { KEYS = 3000 };

static void assert_holds(sdb_view *view, const uint64_t *expected) {
    for (uint64_t index = 0; index < KEYS; index++)
        assert_int_equal(get_value(view, index), expected[index]);
}

static sdb_backend *open_to_peek(const char *path) {
    sdb_reader *reader;
    sdb_backend *file;
    assert_ok(sdb_reader_open(path, &reader, NULL));
    assert_ok(sdb_peek_open(reader, &file, NULL));
    return file;
}

/* Closes the file. */
static void assert_file_holds(sdb_backend *file, const uint64_t *values) {
    sdb_view *view = begin_read(file);
    assert_holds(view, values);
    sdb_view_end(view);
    sdb_backend_close(file);
}

static void change_a_run(sdb_view *view, uint64_t *values, uint64_t *seed) {
    static const size_t most_words[] = {4, 40, 300, 2100};
    uint64_t first = random_below(seed, KEYS), step = 1 + random_below(seed, 3);
    uint64_t count = 1 + random_below(seed, random_below(seed, 4) ? 20 : 1500);
    size_t most = most_words[random_below(seed, count > 100 ? 3 : 4)];
    bool deleting = random_below(seed, 5) < 2, backwards = random_below(seed, 4) == 0;
    for (uint64_t i = 0; i < count; i++) {
        uint64_t index = (first + (backwards ? count - i : i) * step) % KEYS;
        if (i % 3 == 0) assert_int_equal(get_value(view, index), values[index]);
        values[index] = deleting ? 0 : random_next(seed) | 1;
        assert_ok(deleting ? sdb_view_delete(view, key_at(index), NULL)
                           : put_words(view, index, values[index], 1 + random_below(seed, most)));
    }
}

static void random_changes_match_an_array(void **state) {
    (void)state;
    static uint64_t committed[KEYS], values[KEYS], held_values[KEYS];
    uint64_t seed = setting("SCENEDB_SEED", 1);
    const char *path = new_file(), *copy = fresh_path(".scndb");
    sdb_backend *file = open_file_with(path, (sdb_file_options){.relaxed = true});
    sdb_view *held = begin_read(file);
    for (uint64_t round = setting("SCENEDB_ROUNDS", 100); round > 0; round--) {
        sdb_view *view = begin_write(file);
        for (uint64_t runs = 1 + random_below(&seed, 4); runs > 0; runs--)
            change_a_run(view, values, &seed);
        if (random_below(&seed, 8) == 0) {
            sdb_view_discard(view);
            memcpy(values, committed, sizeof values);
        }
        assert_ok(sdb_view_commit(view, NULL));
        memcpy(committed, values, sizeof values);
        assert_file_holds(open_file(path), values);
        if (random_below(&seed, 10) != 0) continue;
        assert_holds(held, held_values);
        assert_ok(sdb_file_save(held, copy, NULL, NULL));
        assert_file_holds(open_file(copy), held_values);
        sdb_view_end(held);
        held = begin_read(file);
        memcpy(held_values, values, sizeof values);
    }
    sdb_view_end(held);
    sdb_backend_close(file);
    assert_file_holds(open_to_peek(path), values);
}

static void keys_are_in_the_order_of_their_numbers(void **state) {
    (void)state;
    static const sdb_key keys[] = {{1, 0xFF}, {1, 0x100},   {1, UINT64_MAX},
                                   {2, 0},    {0x100, 0x1}, {UINT64_C(1) << 63, 0}};
    sdb_backend *file = open_file(new_file());
    sdb_view *view = begin_write(file);
    for (size_t i = COUNT_OF(keys); i-- > 0;)
        assert_ok(sdb_view_put(view, keys[i], (sdb_bytes){&i, sizeof i}, NULL));
    sdb_scan scan = sdb_scan_start(view, NULL);
    assert_ok(sdb_scan_next(&scan, NULL));
    assert_int_equal(sdb_key_table(scan.record.key), SDB_TABLE_FORMAT);
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        assert_ok(sdb_scan_next(&scan, NULL));
        assert_memory_equal(&scan.record.key, &keys[i], sizeof keys[i]);
    }
    assert_status(sdb_scan_next(&scan, NULL), SCN_DONE);
    sdb_view_end(view);
    sdb_backend_close(file);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_changes_match_an_array),
        cmocka_unit_test(keys_are_in_the_order_of_their_numbers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
