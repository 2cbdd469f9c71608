#include "storage/support/encoding.h"

#include "storage/support/text.h"

#include <string.h>

void sdb_varint_append(sdb_buffer *out, uint64_t number) {
    uint8_t *end = sdb_buffer_extend(out, SDB_LONGEST_VARINT);
    if (end) out->size -= SDB_LONGEST_VARINT - sdb_varint_write(end, number);
}

void sdb_sized_append(sdb_buffer *out, sdb_bytes bytes) {
    sdb_varint_append(out, bytes.size);
    sdb_buffer_append(out, bytes.data, bytes.size);
}

static const void *take(sdb_decoder *decoder, size_t size) {
    decoder->next += size;
    decoder->left -= size;
    return decoder->next - size;
}

uint64_t sdb_decode_bounded(sdb_decoder *decoder, uint64_t limit) {
    uint64_t number = sdb_decode_varint(decoder);
    if (number <= limit) return number;
    sdb_decode_fail(decoder);
    return 0;
}

sdb_bytes sdb_decode_bytes(sdb_decoder *decoder, uint64_t size) {
    if (size > decoder->left) sdb_decode_fail(decoder);
    if (decoder->failed || !size) return (sdb_bytes){"", 0};
    return (sdb_bytes){take(decoder, size), size};
}

sdb_bytes sdb_decode_sized(sdb_decoder *decoder) {
    return sdb_decode_bytes(decoder, sdb_decode_varint(decoder));
}

const char *sdb_decode_text(sdb_decoder *decoder, size_t limit) {
    const uint8_t *end = decoder->left ? memchr(decoder->next, 0, decoder->left) : NULL;
    size_t size = end ? (size_t)(end - decoder->next) : 0;
    if (end && size <= limit && sdb_utf8_is_valid((const char *)decoder->next, size))
        return take(decoder, size + 1);
    sdb_decode_fail(decoder);
    return "";
}
