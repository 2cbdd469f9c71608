/* Each stored structure against a plain array, under seeded random changes. */
#include "tests/storage/fixture.h"

#include "storage/structures/bitmap.h"
#include "storage/structures/blobs.h"
#include "storage/structures/column.h"
#include "storage/structures/pairs.h"

enum { COLUMN = SDB_FIRST_USER_COLUMN, IDS = 3 * SDB_CHUNK_IDS };

/* One of the chunks below IDS, with about one id in `rarity`. */
static sdb_chunk random_chunk(fixture *fx, uint64_t rarity) {
    sdb_chunk chunk = {random_below(&fx->random, IDS / SDB_CHUNK_IDS)};
    for (size_t bit = !chunk.number; bit < SDB_CHUNK_IDS; bit++) {
        if (!random_below(&fx->random, rarity)) chunk.words[bit / 64] |= sdb_bit(bit);
    }
    return chunk;
}

static sdb_chunk full_chunk(uint64_t number) {
    sdb_chunk chunk = {number};
    memset(chunk.words, 0xFF, sizeof chunk.words);
    if (!number) chunk.words[0] &= ~(uint64_t)1;
    return chunk;
}

static void fill_randomly(fixture *fx, uint8_t *bytes, size_t size) {
    for (size_t at = 0; at < size; at++) bytes[at] = (uint8_t)random_next(&fx->random);
}

static void check_gather(fixture *fx, sdb_column column, const uint8_t *rows, const bool *present,
                         sdb_chunk chunk) {
    SDB_EACH_ID(id, &chunk) {
        if (!present[id]) chunk.words[id % SDB_CHUNK_IDS / 64] &= ~sdb_bit(id);
    }
    size_t offset = column.width > 8 ? 4 : 0, size = column.width - offset, nth = 0;
    uint8_t *gathered = malloc(SDB_CHUNK_IDS * size);
    sdb_column_gather(&fx->store, column, &chunk, offset, size, gathered, size);
    SDB_EACH_ID(id, &chunk) {
        assert_memory_equal(gathered + nth++ * size, rows + id * column.width + offset, size);
    }
    free(gathered);
}

static void check_column(fixture *fx, sdb_column column, const uint8_t *rows, const bool *present) {
    for (uint64_t id = 1; id < IDS; id++) {
        sdb_run run = sdb_column_run(&fx->store, column, id);
        size_t count = IDS - id;
        const void *row = sdb_run_stretch(&run, column, id, &count);
        assert_ptr_equal(row, sdb_column_get(&fx->store, column, id));
        assert_int_equal(row != NULL, present[id + count - 1]);
        if (row) assert_true(!memcmp(row, rows + id * column.width, count * column.width));
    }
    check_gather(fx, column, rows, present, full_chunk(0));
    check_gather(fx, column, rows, present, random_chunk(fx, 2));
}

static void put_some_of_a_word(fixture *fx, sdb_column column, uint8_t *rows, bool *present,
                               uint64_t first) {
    uint64_t bits = random_next(&fx->random) & sdb_bit_span(0, IDS - first);
    uint8_t *packed = malloc(64 * column.width), *next = packed;
    for (uint64_t left = bits; left; left &= left - 1, next += column.width) {
        uint64_t id = first + sdb_lowest_bit(left);
        fill_randomly(fx, next, column.width);
        memcpy(rows + id * column.width, next, column.width);
        present[id] = true;
    }
    sdb_column_put_bits(&fx->store, column, first, bits, packed);
    free(packed);
}

static void columns_match_an_array(void **state) {
    fixture *fx = *state;
    static const uint32_t widths[] = {1, 4, 8, 16, 33, 300};
    for (size_t each = 0; each < COUNT_OF(widths); each++) {
        sdb_column column = sdb_column_make(COLUMN + each, widths[each]);
        uint8_t *rows = calloc(IDS, column.width);
        bool *present = calloc(IDS, sizeof *present);
        for (int step = 1; step <= 90; step++) {
            size_t count = 1 + random_below(&fx->random, step % 3 ? 5 : 1200);
            uint64_t first = 1 + random_below(&fx->random, IDS - count - 1);
            fill_randomly(fx, rows + first * column.width, count * column.width);
            memset(present + first, true, count);
            sdb_column_put(&fx->store, column, first, count, rows + first * column.width);
            put_some_of_a_word(fx, column, rows, present,
                               step % 2 ? first : 1 + random_below(&fx->random, IDS - 65));
            if (step % 10) continue;
            sdb_chunk doomed = random_chunk(fx, 3);
            SDB_EACH_ID(id, &doomed) present[id] = false;
            SDB_EACH_WORD_BACKWARDS(ids, &doomed) sdb_column_remove(&fx->store, column, ids);
            if (step % 20) fixture_commit(fx);
            if (step % 30 == 0) check_column(fx, column, rows, present);
        }
        for (uint64_t number = 0; number < IDS / SDB_CHUNK_IDS; number++) {
            sdb_chunk all = full_chunk(number);
            SDB_EACH_WORD_BACKWARDS(ids, &all) sdb_column_remove(&fx->store, column, ids);
        }
        free(rows);
        free(present);
    }
    assert_int_equal(fixture_count_records(fx, SDB_TABLE_COLUMN), 0);
}

static void a_few_new_values_go_into_a_patch_until_it_fills(void **state) {
    fixture *fx = *state;
    sdb_column column = sdb_column_make(COLUMN, 32);
    static uint8_t rows[IDS * 32];
    static bool present[IDS];
    memset(present + 1, true, column.run - 1);
    sdb_column_put(&fx->store, column, 1, column.run - 1, rows);
    assert_int_equal(fixture_count_records(fx, SDB_TABLE_COLUMN), 1);
    for (size_t patched = 1; patched <= 57; patched++) {
        uint64_t id = patched * 37 % column.run;
        fill_randomly(fx, rows + id * 32, 32);
        sdb_column_put(&fx->store, column, id, 1, rows + id * 32);
        assert_int_equal(fixture_count_records(fx, SDB_TABLE_COLUMN), patched < 57 ? 2 : 1);
        if (patched % 4 == 1) check_column(fx, column, rows, present);
    }
    fill_randomly(fx, rows + 32, 64);
    sdb_column_put(&fx->store, column, 1, 2, rows + 32);
    assert_int_equal(fixture_count_records(fx, SDB_TABLE_COLUMN), 2);
    sdb_column_remove(&fx->store, column, sdb_word_of(1));
    present[1] = false;
    assert_int_equal(fixture_count_records(fx, SDB_TABLE_COLUMN), 1);
    check_column(fx, column, rows, present);
}

static void blobs_match_an_array(void **state) {
    fixture *fx = *state;
    enum { OWNERS = 1100, LONGEST = 3000 };
    static uint8_t values[OWNERS][LONGEST];
    size_t sizes[OWNERS] = {0};
    for (int step = 1; step <= 12000; step++) {
        uint64_t id = 1 + random_below(&fx->random, OWNERS - 1);
        size_t offset = random_below(&fx->random, sizes[id] + 1);
        size_t removed = random_below(&fx->random, sizes[id] - offset + 1);
        size_t kept = sizes[id] - removed, most = step % 4 ? 60 : 700;
        size_t added = random_below(&fx->random, kept + most < LONGEST ? most : 1);
        uint8_t *place = values[id] + offset;
        memmove(place + added, place + removed, kept - offset);
        fill_randomly(fx, place, added);
        sizes[id] = kept + added;
        sdb_blobs_splice(&fx->store, COLUMN, id, offset, removed, (sdb_bytes){place, added});
        if (step % 500) continue;
        sdb_chunk doomed = random_chunk(fx, 5);
        SDB_EACH_WORD_BACKWARDS(ids, &doomed) sdb_blobs_remove(&fx->store, COLUMN, ids);
        fixture_commit(fx);
        for (id = 1; id < OWNERS; id++) {
            if (!doomed.number && (doomed.words[id / 64] & sdb_bit(id))) sizes[id] = 0;
            sdb_bytes value = sdb_blobs_get(&fx->store, COLUMN, id);
            assert_int_equal(value.size, sizes[id]);
            assert_memory_equal(value.data, values[id], value.size);
            assert_int_equal(!(sdb_blobs_present(&fx->store, COLUMN, id) & sdb_bit(id)),
                             !sizes[id]);
        }
    }
    sdb_chunk all = full_chunk(0);
    SDB_EACH_WORD_BACKWARDS(ids, &all) sdb_blobs_remove(&fx->store, COLUMN, ids);
    assert_int_equal(fixture_count_records(fx, SDB_TABLE_BLOBS), 0);
    assert_int_equal(fixture_count_records(fx, SDB_TABLE_LARGE_BLOB), 0);
}

/* The pair that a number stands for; several share a key. */
static sdb_pair pair_for(uint64_t number) { return (sdb_pair){number / 3, number % 3}; }

static void check_pairs(sdb_pairs set, const bool *present, uint64_t bound) {
    sdb_pairs_validate(set);
    uint64_t rank = 0;
    for (uint64_t number = 0; number < bound; rank += present[number++]) {
        if (number % 37 && bound > 1000) continue;
        sdb_pair pair = pair_for(number);
        assert_int_equal(sdb_pairs_has(set, pair), present[number]);
        assert_int_equal(sdb_pairs_rank(set, pair), rank);
        assert_ptr_equal(sdb_pairs_seek(set, pair).pairs, sdb_pairs_at(set, rank).pairs);
        if (present[number]) assert_memory_equal(sdb_pairs_at(set, rank).pairs, &pair, sizeof pair);
    }
    assert_int_equal(sdb_pairs_count(set), rank);
    assert_ok(set.store->failure.status);
}

static void pairs_match_an_array(void **state) {
    fixture *fx = *state;
    /* In the blob, one node, two levels and three. */
    static const uint64_t bounds[] = {40, 300, 5000, 90000};
    for (size_t each = 0; each < COUNT_OF(bounds); each++) {
        sdb_pairs set = {&fx->store, COLUMN, each};
        uint64_t bound = bounds[each];
        bool *present = calloc(bound, sizeof *present);
        for (uint64_t step = 0; step < bound * 3 / 2; step++) {
            uint64_t number = random_below(&fx->random, bound);
            bool insert = step % 8;
            bool changed = (insert ? sdb_pairs_insert : sdb_pairs_remove)(set, pair_for(number));
            assert_int_equal(changed, present[number] != insert);
            present[number] = insert;
        }
        fixture_commit(fx);
        check_pairs(set, present, bound);
        for (uint64_t step = 0; step < bound; step++) {
            uint64_t number = step * 7 % bound;
            assert_int_equal(sdb_pairs_remove(set, pair_for(number)), present[number]);
            present[number] = false;
            if (step == bound * 9 / 10 || step == bound - 5) check_pairs(set, present, bound);
        }
        free(present);
    }
    assert_int_equal(fixture_count_records(fx, SDB_TABLE_PAIR_NODE), 0);
    assert_int_equal(fixture_count_records(fx, SDB_TABLE_BLOBS), 0);
}

static void filled_pairs_are_a_sound_tree_that_clears_whole(void **state) {
    fixture *fx = *state;
    enum { COUNT = 40000 };
    static sdb_pair pairs[COUNT];
    static bool present[COUNT];
    for (uint64_t at = 0; at < COUNT; at++) {
        pairs[at] = pair_for(at);
        present[at] = true;
    }
    sdb_pairs set = {&fx->store, COLUMN, 1};
    sdb_pairs_fill(set, pairs, COUNT);
    check_pairs(set, present, COUNT);
    assert_int_equal(fixture_count_records(fx, SDB_TABLE_PAIR_NODE), 158 + 2 + 1);
    sdb_pairs_clear(set);
    assert_int_equal(fixture_count_records(fx, SDB_TABLE_PAIR_NODE), 0);
}

static void bitmaps_match_an_array(void **state) {
    fixture *fx = *state;
    enum { SETS = 3, WORDS = IDS / 64 };
    uint64_t words[SETS][WORDS] = {{0}};
    for (int step = 0; step < 5000; step++) {
        uint64_t set = random_below(&fx->random, SETS),
                 word = 1 + random_below(&fx->random, WORDS - 1);
        bool member = random_below(&fx->random, set + 2) == 0;
        uint64_t bits = step % 2 ? UINT64_MAX : random_next(&fx->random), old = words[set][word];
        words[set][word] = member ? old | bits : old & ~bits;
        assert_int_equal(sdb_bitmap_put(&fx->store, set, word * 64, bits, member),
                         old ^ words[set][word]);
    }
    fixture_commit(fx);
    for (uint64_t set = 0; set < SETS; set++) {
        sdb_bitmap_validate(&fx->store, set);
        uint64_t read[WORDS] = {0};
        sdb_chunk chunk;
        SDB_EACH_CHUNK(&fx->store, set, &chunk) {
            memcpy(read + chunk.number * SDB_CHUNK_WORDS, chunk.words, sizeof chunk.words);
        }
        assert_memory_equal(read, words[set], sizeof read);
        for (uint64_t word = 0; word < WORDS; word++)
            sdb_bitmap_put(&fx->store, set, word * 64, UINT64_MAX, false);
    }
    assert_int_equal(fixture_count_records(fx, SDB_TABLE_BITMAP), 0);
    assert_int_equal(fixture_count_records(fx, SDB_TABLE_BLOBS), 0);
}

static void a_bitmap_seeks_across_a_vast_gap(void **state) {
    fixture *fx = *state;
    uint64_t far = ((uint64_t)1 << 53) - 1;
    sdb_chunk chunk;
    sdb_bitmap_put(&fx->store, 1, far, sdb_bit(far), true);
    assert_true(sdb_bitmap_seek(&fx->store, 1, 0, &chunk));
    assert_int_equal(sdb_chunk_next(&chunk, 0), far);
    assert_false(sdb_bitmap_seek(&fx->store, 1, chunk.number + 1, &chunk));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        store_test(columns_match_an_array),
        store_test(a_few_new_values_go_into_a_patch_until_it_fills),
        store_test(blobs_match_an_array),
        store_test(pairs_match_an_array),
        store_test(filled_pairs_are_a_sound_tree_that_clears_whole),
        store_test(bitmaps_match_an_array),
        store_test(a_bitmap_seeks_across_a_vast_gap),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
