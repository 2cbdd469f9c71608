#include "storage/support/buffer.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Returns the memory with room for `more` items after `used`, or NULL with nothing changed. */
static void *grow(void *data, size_t *capacity, size_t used, size_t more, size_t item_size) {
    enum { SMALLEST = 32 };
    if (data && more <= *capacity - used) return data;
    if (more > SIZE_MAX / 2 / item_size - used) return NULL;
    size_t wanted = used + more > 2 * used ? used + more : 2 * used;
    if (wanted < SMALLEST) wanted = SMALLEST;
    void *grown = realloc(data, wanted * item_size);
    if (grown) *capacity = wanted;
    return grown;
}

void *sdb_buffer_extend(sdb_buffer *buffer, size_t size) {
    uint8_t *data =
        buffer->failed ? NULL : grow(buffer->data, &buffer->capacity, buffer->size, size, 1);
    if (!data) {
        buffer->failed = true;
        return NULL;
    }
    buffer->data = data;
    buffer->size += size;
    return data + buffer->size - size;
}

void sdb_buffer_append(sdb_buffer *buffer, const void *data, size_t size) {
    void *end = size ? sdb_buffer_extend(buffer, size) : NULL;
    if (end) memcpy(end, data, size);
}

void sdb_buffer_append_text(sdb_buffer *buffer, const char *text) {
    sdb_buffer_append(buffer, text, strlen(text));
}

void sdb_buffer_append_byte(sdb_buffer *buffer, uint8_t byte) {
    uint8_t *end = sdb_buffer_extend(buffer, 1);
    if (end) *end = byte;
}

void sdb_buffer_printf(sdb_buffer *buffer, const char *format, ...) {
    char small[128];
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(small, sizeof small, format, arguments);
    va_end(arguments);
    if (length < 0) {
        buffer->failed = true;
    } else if ((size_t)length < sizeof small) {
        sdb_buffer_append(buffer, small, (size_t)length);
    } else {
        char *end = sdb_buffer_extend(buffer, (size_t)length + 1);
        if (!end) return;
        va_start(arguments, format);
        (void)vsnprintf(end, (size_t)length + 1, format, arguments);
        va_end(arguments);
        buffer->size--;
    }
}

const char *sdb_buffer_text(sdb_buffer *buffer) {
    sdb_buffer_append_byte(buffer, 0);
    if (buffer->failed) return "";
    buffer->size--;
    return buffer->data;
}

void sdb_buffer_free(sdb_buffer *buffer) {
    free(buffer->data);
    *buffer = (sdb_buffer){0};
}

uint64_t *sdb_ids_extend(sdb_ids *ids, size_t count) {
    uint64_t *items =
        ids->failed ? NULL : grow(ids->items, &ids->capacity, ids->count, count, sizeof *items);
    if (!items) {
        ids->failed = true;
        return NULL;
    }
    ids->items = items;
    ids->count += count;
    return items + ids->count - count;
}

static int compare_ids(const void *left, const void *right) {
    uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

void sdb_ids_sort(sdb_ids *ids) {
    if (ids->count > 1) qsort(ids->items, ids->count, sizeof *ids->items, compare_ids);
}

void sdb_ids_free(sdb_ids *ids) {
    free(ids->items);
    *ids = (sdb_ids){0};
}
