/* Runs a fuzz target without libFuzzer: on each file named, and on seeded corruptions of it. */
#include "tests/fuzz/fuzz.h"

enum { CORRUPTIONS = 20 };

static void replay(const uint8_t *data, size_t size, uint64_t *random) {
    LLVMFuzzerTestOneInput(data, size);
    for (int round = 0; size && round < CORRUPTIONS; round++) {
        size_t kept = round % 4 ? size : 1 + random_below(random, size);
        uint8_t *copy = memcpy(malloc(kept), data, kept);
        copy[random_below(random, kept)] = (uint8_t)random_next(random);
        LLVMFuzzerTestOneInput(copy, kept);
        free(copy);
    }
}

int main(int argc, char **argv) {
    uint64_t random = setting("SCENEDB_SEED", 1);
    LLVMFuzzerTestOneInput((const uint8_t *)"", 0);
    for (int at = 1; at < argc; at++) {
        size_t size;
        char *data = read_file(argv[at], &size);
        replay((const uint8_t *)data, size, &random);
        free(data);
    }
    return 0;
}
