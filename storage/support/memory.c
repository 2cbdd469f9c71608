#include "storage/support/memory.h"

#include "scenedb/allocator.h"
#include "storage/support/error.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

static scn_allocator host; /* zero while the C library's is used */
static atomic_bool has_allocated;

scn_status scn_allocator_set(const scn_allocator *allocator, scn_error *error) {
    scn_allocator known;
    SDB_TRY(sdb_options_read(allocator, &known, sizeof known, error));
    if (!known.allocate || !known.reallocate || !known.release)
        return sdb_fail(error, SCN_MISUSE, "an allocator needs allocate, reallocate and release");
    if (has_allocated)
        return sdb_fail(error, SCN_MISUSE,
                        "the library has allocated already; set the allocator before other calls");
    host = known;
    return SCN_OK;
}

/* It looks before it writes, so that threads do not fight over the cache line. */
static void note_allocation(void) {
    if (!atomic_load_explicit(&has_allocated, memory_order_relaxed)) has_allocated = true;
}

void *sdb_malloc(size_t size) {
    note_allocation();
    if (!size) size = 1;
    return host.allocate ? host.allocate(host.context, size) : malloc(size);
}

void *sdb_calloc(size_t count, size_t size) {
    uint64_t total;
    if (sdb_multiply_overflows(count, size, &total)) return NULL;
    note_allocation();
    /* The C library knows which memory is zero already. */
    if (!host.allocate) return calloc(total ? total : 1, 1);
    void *block = sdb_malloc(total);
    return block ? memset(block, 0, total) : NULL;
}

void *sdb_realloc(void *block, size_t size) {
    if (!block) return sdb_malloc(size);
    if (!size) size = 1;
    return host.reallocate ? host.reallocate(host.context, block, size) : realloc(block, size);
}

void sdb_free(void *block) {
    if (!block) return;
    if (host.release) {
        host.release(host.context, block);
    } else {
        free(block);
    }
}

char *sdb_strndup(const char *text, size_t most) {
    size_t size = 0;
    while (size < most && text[size]) size++;
    char *copy = sdb_malloc(size + 1);
    if (!copy) return NULL;
    copy[size] = '\0';
    return memcpy(copy, text, size);
}

char *sdb_strdup(const char *text) { return sdb_strndup(text, SIZE_MAX); }

/* The byte before an aligned block says how far before it the real one starts. */
void *sdb_aligned_alloc(size_t alignment, size_t size) {
    uint8_t *start = size < SIZE_MAX - alignment ? sdb_malloc(size + alignment) : NULL;
    if (!start) return NULL;
    size_t skipped = alignment - (uintptr_t)start % alignment;
    start[skipped - 1] = (uint8_t)skipped;
    return start + skipped;
}

void sdb_aligned_free(void *block) {
    uint8_t *aligned = block;
    if (aligned) sdb_free(aligned - aligned[-1]);
}
