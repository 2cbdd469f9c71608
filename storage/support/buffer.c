#include "storage/support/buffer.h"

#include <stdio.h>
#include <string.h>

void *sdb_buffer_grow_and_extend(sdb_buffer *buffer, size_t size) {
    if (!buffer->failed)
        buffer->data =
            sdb_array_grow(buffer->data, 1, buffer->size, size, &buffer->capacity, &buffer->failed);
    if (buffer->failed) return NULL;
    buffer->size += size;
    return (uint8_t *)buffer->data + buffer->size - size;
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
    sdb_free(buffer->data);
    *buffer = (sdb_buffer){0};
}
