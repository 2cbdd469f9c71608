#include "tests/support/child.h"

#include "storage/platform/platform.h"

uint64_t peer_receive(peer other) {
    uint64_t number = 0;
    assert_true(peer_try_receive(other, &number));
    return number;
}

void child_skip(const char *reason) {
    fprintf(stderr, "skipped: %s\n", reason);
    _Exit(EXIT_SKIPPED);
}

void child_hang(void) {
    for (;;) sdb_sleep_ns(1000 * SDB_MILLISECOND);
}
