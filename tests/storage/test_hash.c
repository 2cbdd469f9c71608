#include "tests/support/test.h"

#include "storage/support/hash.h"

#define XXH_INLINE_ALL
#define XXH_VECTOR 0 /* no vector instructions */
#include <xxhash.h>

static void the_hash_is_that_of_plain_code_at_any_size_and_alignment(void **state) {
    (void)state;
    static uint8_t bytes[20000];
    uint64_t random = setting("SCENEDB_SEED", 1);
    for (size_t at = 0; at < sizeof bytes; at++) bytes[at] = (uint8_t)random_next(&random);
    for (size_t size = 0; size < sizeof bytes - 64; size += 1 + size / 32) {
        const uint8_t *start = bytes + random_below(&random, 64);
        assert_int_equal(sdb_hash(start, size), XXH3_64bits(start, size));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_hash_is_that_of_plain_code_at_any_size_and_alignment),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
