/* The loops that the processor chose and the portable ones, against a plain one. */
#include "tests/support/test.h"

#include "storage/support/bits.h"

static sdb_chunk random_chunk(uint64_t *random, int round) {
    sdb_chunk chunk = {random_below(random, (uint64_t)1 << 41)};
    for (size_t word = 0; word < SDB_CHUNK_WORDS; word++) {
        chunk.words[word] = round % 16 == 15 ? 0 : UINT64_MAX;
        for (int thinning = round % 8; thinning; thinning--)
            chunk.words[word] &= random_next(random);
        if (round % 3 == 2) chunk.words[word] ^= UINT64_MAX;
    }
    return chunk;
}

static void the_twins_agree(void **state) {
    (void)state;
    uint64_t random = setting("SCENEDB_SEED", 1), passes[SDB_CHUNK_WORDS + 2];
    static uint64_t ids[SDB_CHUNK_IDS], expected[SDB_CHUNK_IDS];
    for (int round = 0; round < 480; round++) {
        sdb_chunk chunk = random_chunk(&random, round), twin = chunk;
        size_t count = 0, kept = 0;
        SDB_EACH_ID(id, &chunk) expected[count++] = id;
        assert_int_equal(sdb_chunk_ids_portably(&chunk, ids), count);
        assert_int_equal(memcmp(ids, expected, count * sizeof *ids), 0);
        memset(ids, 0, sizeof ids);
        assert_int_equal(sdb_chunk_ids(&chunk, ids), count);
        assert_int_equal(memcmp(ids, expected, count * sizeof *ids), 0);

        for (size_t word = 0; word < COUNT_OF(passes); word++) passes[word] = random_next(&random);
        sdb_chunk_keep_nth(&chunk, passes);
        sdb_chunk_keep_nth_portably(&twin, passes);
        assert_memory_equal(&chunk, &twin, sizeof chunk);
        for (size_t nth = 0; nth < count; nth++) {
            if (passes[nth / 64] & sdb_bit(nth)) expected[kept++] = expected[nth];
        }
        assert_int_equal(sdb_chunk_ids(&chunk, ids), kept);
        assert_int_equal(memcmp(ids, expected, kept * sizeof *ids), 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_twins_agree)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
