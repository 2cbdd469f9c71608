#include "tests/support/starve.h"

#include "scenedb/allocator.h"
#include "tests/support/test.h"

static uint64_t armed_for, countdown;
static bool has_fired;

void starve_arm(uint64_t nth) {
    armed_for = countdown = nth;
    has_fired = false;
}

bool starve_disarm(void) {
    countdown = 0;
    if (armed_for == 1 && !has_fired) fail_msg("no allocation came to be failed");
    return has_fired;
}

bool starve_denies(void) {
    if (!countdown || --countdown) return false;
    return has_fired = true;
}

static void *allocate(void *context, size_t size) {
    (void)context;
    return starve_denies() ? NULL : malloc(size);
}

static void *reallocate(void *context, void *block, size_t size) {
    (void)context;
    return starve_denies() ? NULL : realloc(block, size);
}

static void release(void *context, void *block) {
    (void)context;
    free(block);
}

__attribute__((constructor)) static void install(void) {
    scn_allocator allocator = {sizeof allocator, allocate, reallocate, release};
    if (scn_allocator_set(&allocator, NULL) != SCN_OK) abort();
}
