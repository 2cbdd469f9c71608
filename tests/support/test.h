/* What every test program needs: cmocka, a scratch folder, status assertions and seeded randomness.
 */
#ifndef TEST_H
#define TEST_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "scenedb/base.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { EXIT_SKIPPED = 77 };

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

#define assert_status(call, expected)                                                              \
    assert_string_equal(scn_status_name(call), scn_status_name(expected))
#define assert_ok(call) assert_status(call, SCN_OK)

#ifdef _WIN32
/* A test program is also its own children, and some tests cannot apply. */
int run_on_windows(const struct CMUnitTest *tests, size_t count, CMFixtureFunction setup,
                   CMFixtureFunction teardown);
#undef cmocka_run_group_tests
#define cmocka_run_group_tests(tests, ...) run_on_windows(tests, COUNT_OF(tests), __VA_ARGS__)
#endif

/* On Windows, either slash matches the other. */
#define assert_contains(text, part) check_contains((text), (part), __FILE__, __LINE__)
void check_contains(const char *text, const char *part, const char *file, int line);

/* A path in a folder that is removed when the program exits. Valid until then. */
const char *scratch_path(const char *name);

/* For a child that was not forked: takes its parent's scratch_path(""). */
void scratch_share(const char *folder);

/* A scratch path that no earlier call gave. */
const char *fresh_path(const char *extension);

void write_file(const char *path, const void *data, size_t size);

/* The contents with a NUL after them; the caller frees them. `out_size` may be NULL. */
char *read_file(const char *path, size_t *out_size);

/* The number in an environment variable, for a longer run or another seed. */
uint64_t setting(const char *variable, uint64_t otherwise);

/* SplitMix64: any state is a good seed. */
uint64_t random_next(uint64_t *state);
uint64_t random_below(uint64_t *state, uint64_t bound);

#endif
