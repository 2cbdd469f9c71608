/* Growable bytes. A zeroed struct is empty. */
#ifndef SDB_BUFFER_H
#define SDB_BUFFER_H

#include "storage/support/array.h"
#include "storage/support/error.h"

#include <string.h>

typedef struct sdb_bytes {
    const void *data;
    size_t size;
} sdb_bytes;

static inline bool sdb_bytes_equal(sdb_bytes a, sdb_bytes b) {
    return a.size == b.size && (!a.size || !memcmp(a.data, b.data, a.size));
}

/* Bytes or text. Running out of memory sets `failed` and makes later appends
 * do nothing, so one check at the end is enough. */
typedef struct sdb_buffer {
    void *data;
    size_t size;
    size_t capacity;
    bool failed;
} sdb_buffer;

void *sdb_buffer_grow_and_extend(sdb_buffer *buffer, size_t size);

/* Appends `size` uninitialised bytes and returns them, or NULL. */
static inline void *sdb_buffer_extend(sdb_buffer *buffer, size_t size) {
    if (buffer->failed || !buffer->data || size > buffer->capacity - buffer->size)
        return sdb_buffer_grow_and_extend(buffer, size);
    buffer->size += size;
    return (uint8_t *)buffer->data + buffer->size - size;
}

static inline void sdb_buffer_append(sdb_buffer *buffer, const void *data, size_t size) {
    void *end = size ? sdb_buffer_extend(buffer, size) : NULL;
    if (end) memcpy(end, data, size);
}

static inline void sdb_buffer_append_text(sdb_buffer *buffer, const char *text) {
    sdb_buffer_append(buffer, text, strlen(text));
}

static inline void sdb_buffer_append_byte(sdb_buffer *buffer, uint8_t byte) {
    uint8_t *end = sdb_buffer_extend(buffer, 1);
    if (end) *end = byte;
}

SDB_PRINTF(2) void sdb_buffer_printf(sdb_buffer *buffer, const char *format, ...);

/* The contents with a NUL after them, which `size` does not count; "" after a failure. */
const char *sdb_buffer_text(sdb_buffer *buffer);
void sdb_buffer_free(sdb_buffer *buffer);

#endif
