/* Growable memory. A zeroed struct is empty. */
#ifndef SDB_BUFFER_H
#define SDB_BUFFER_H

#include "storage/support/error.h"

typedef struct sdb_bytes {
    const void *data;
    size_t size;
} sdb_bytes;

/* Bytes, text or an array of one type. Running out of memory sets `failed` and makes later appends
 * do nothing, so one check at the end is enough. */
typedef struct sdb_buffer {
    void *data;
    size_t size;
    size_t capacity;
    bool failed;
} sdb_buffer;

/* Appends `size` uninitialised bytes and returns them, or NULL. */
void *sdb_buffer_extend(sdb_buffer *buffer, size_t size);
void sdb_buffer_append(sdb_buffer *buffer, const void *data, size_t size);
void sdb_buffer_append_text(sdb_buffer *buffer, const char *text);
void sdb_buffer_append_byte(sdb_buffer *buffer, uint8_t byte);
SDB_PRINTF(2) void sdb_buffer_printf(sdb_buffer *buffer, const char *format, ...);

/* The contents with a NUL after them, which `size` does not count; "" after a failure. */
const char *sdb_buffer_text(sdb_buffer *buffer);
void sdb_buffer_free(sdb_buffer *buffer);

/* A growable array of ids or other numbers, with the same rule for failure. */
typedef struct sdb_ids {
    uint64_t *items;
    size_t count;
    size_t capacity;
    bool failed;
} sdb_ids;

/* Appends `count` uninitialised items and returns them, or NULL. */
uint64_t *sdb_ids_extend(sdb_ids *ids, size_t count);
void sdb_ids_sort(sdb_ids *ids);
void sdb_ids_free(sdb_ids *ids);

static inline void sdb_ids_push(sdb_ids *ids, uint64_t id) {
    uint64_t *slot =
        ids->count < ids->capacity ? &ids->items[ids->count++] : sdb_ids_extend(ids, 1);
    if (slot) *slot = id;
}

#endif
