/* The filters that read records in place, against a look at each id. */
#include "tests/storage/fixture.h"

#include "storage/structures/blobs.h"
#include "storage/structures/number_range.h"

enum { IDS = 3 * SDB_CHUNK_IDS, COLUMN = 70 };

static bool one_in(fixture *fx, uint64_t count) { return !random_below(&fx->random, count); }

static void put_row(fixture *fx, sdb_column column, uint64_t id) {
    uint64_t row[] = {random_next(&fx->random), random_next(&fx->random)};
    sdb_column_put(&fx->store, column, id, 1, row);
}

static void compare_ranges(fixture *fx, sdb_column column) {
    static uint64_t room[SDB_CHUNK_IDS];
    uint64_t top = (uint64_t)1 << 31, low = random_below(&fx->random, 2 * top);
    sdb_number_coding codings[] = {{4}, {4, top}, {4, top, top - 1}};
    sdb_column_range test = {column,
                             4 * random_below(&fx->random, column.width / 4),
                             {codings[random_below(&fx->random, 3)], low,
                              random_below(&fx->random, 2 * top - low), one_in(fx, 2)}};
    sdb_chunk chosen = {random_below(&fx->random, 3)}, expected = chosen;
    uint64_t thinning = one_in(fx, 2) ? 1 : 1 + random_below(&fx->random, 40);
    for (uint64_t at = 0; at < SDB_CHUNK_IDS; at++) {
        const char *row = sdb_column_get(&fx->store, column, sdb_chunk_word_id(&chosen, 0) + at);
        uint64_t bits = 0;
        if (!row || !one_in(fx, thinning)) continue;
        memcpy(&bits, row + test.offset, 4);
        uint64_t key = sdb_number_key(&test.range.coding, bits);
        chosen.words[at / 64] |= sdb_bit(at);
        if ((key >= low && key <= low + test.range.span) != test.range.outside)
            expected.words[at / 64] |= sdb_bit(at);
    }
    sdb_chunk twin = chosen;
    sdb_column_keep_range(&fx->store, &test, room, &chosen);
    sdb_column_keep_range_portably(&fx->store, &test, room, &twin);
    assert_memory_equal(&chosen, &expected, sizeof chosen);
    assert_memory_equal(&twin, &expected, sizeof twin);
}

static void both_ways_keep_the_numbers_in_a_range(void **state) {
    fixture *fx = *state;
    for (uint32_t shape = 0; shape < 8; shape++) {
        sdb_column column = sdb_column_make(COLUMN + shape, 4 + shape % 4 * 4);
        for (uint64_t id = 1; id < IDS; id++) {
            if (shape < 4 ? id % 4000 > 3 : one_in(fx, 3)) put_row(fx, column, id);
        }
        fixture_commit(fx);
        /* These make patches. */
        for (uint64_t id = 1; id < IDS; id += 1 + random_below(&fx->random, 60)) {
            if (sdb_column_get(&fx->store, column, id)) put_row(fx, column, id);
        }
        for (int round = 0; round < 20; round++) compare_ranges(fx, column);
    }
    assert_false(sdb_store_failed(&fx->store));
}

static void a_prefix_keeps_the_values_that_start_with_it(void **state) {
    fixture *fx = *state;
    char text[300];
    for (uint64_t id = 1; id < SDB_CHUNK_IDS; id++) {
        for (size_t at = 0; at < sizeof text; at++) text[at] = one_in(fx, 12) ? 'b' : 'a';
        size_t size = one_in(fx, 30) ? sizeof text : random_below(&fx->random, 14);
        sdb_blobs_put(&fx->store, COLUMN, id, (sdb_bytes){text, size});
    }
    memset(text, 'a', sizeof text);
    for (size_t round = 2; round < 28; round++) {
        size_t size = round / 2, most = round % 2 ? size : SIZE_MAX;
        sdb_chunk chosen = {0}, expected = {0};
        for (uint64_t id = 1; id < SDB_CHUNK_IDS; id += 1 + one_in(fx, 3)) {
            sdb_bytes value = sdb_blobs_get(&fx->store, COLUMN, id);
            chosen.words[id / 64] |= sdb_bit(id);
            if (value.size >= size && value.size <= most && !memcmp(value.data, text, size))
                expected.words[id / 64] |= sdb_bit(id);
        }
        sdb_blobs_keep_prefix(&fx->store, COLUMN, (sdb_bytes){text, size}, size, most, &chosen);
        assert_memory_equal(&chosen, &expected, sizeof chosen);
    }
}

static int order_ids(const void *left, const void *right) {
    uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

static void ids_sort_as_with_qsort(void **state) {
    fixture *fx = *state;
    static uint64_t expected[3000];
    for (unsigned bits = 0; bits < 64; bits++) {
        sdb_ids ids = {0};
        for (size_t count = 1 + random_below(&fx->random, COUNT_OF(expected)); count--;)
            sdb_ids_push(&ids, expected[count] = random_next(&fx->random) >> bits >> count % 9);
        sdb_ids_sort(&ids);
        qsort(expected, ids.count, sizeof *expected, order_ids);
        assert_memory_equal(ids.items, expected, ids.count * sizeof *expected);
        sdb_ids_free(&ids);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {store_test(both_ways_keep_the_numbers_in_a_range),
                                       store_test(a_prefix_keeps_the_values_that_start_with_it),
                                       store_test(ids_sort_as_with_qsort)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
