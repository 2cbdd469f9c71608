#include "tests/support/starve.h"

#include <stddef.h>

static uint64_t countdown;
static bool has_fired;

void starve_arm(uint64_t nth) {
    countdown = nth;
    has_fired = false;
}

bool starve_disarm(void) {
    countdown = 0;
    return has_fired;
}

static bool fails(void) {
    if (!countdown || --countdown) return false;
    return has_fired = true;
}

void *__real_malloc(size_t size);
void *__real_calloc(size_t count, size_t size);
void *__real_realloc(void *block, size_t size);
void *__wrap_malloc(size_t size);
void *__wrap_calloc(size_t count, size_t size);
void *__wrap_realloc(void *block, size_t size);

void *__wrap_malloc(size_t size) { return fails() ? NULL : __real_malloc(size); }
void *__wrap_calloc(size_t count, size_t size) {
    return fails() ? NULL : __real_calloc(count, size);
}
void *__wrap_realloc(void *block, size_t size) {
    return fails() ? NULL : __real_realloc(block, size);
}
