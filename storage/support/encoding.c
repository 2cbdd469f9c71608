#include "storage/support/encoding.h"

#include "storage/support/text.h"

#include <string.h>

void sdb_varint_append(sdb_buffer *out, uint64_t number) {
    for (; number >= 0x80; number >>= 7) sdb_buffer_append_byte(out, (uint8_t)(number | 0x80));
    sdb_buffer_append_byte(out, (uint8_t)number);
}

void sdb_sized_append(sdb_buffer *out, sdb_bytes bytes) {
    sdb_varint_append(out, bytes.size);
    sdb_buffer_append(out, bytes.data, bytes.size);
}

void sdb_decode_fail(sdb_decoder *decoder) {
    decoder->left = 0;
    decoder->failed = true;
}

static const void *take(sdb_decoder *decoder, size_t size) {
    decoder->next += size;
    decoder->left -= size;
    return decoder->next - size;
}

uint64_t sdb_decode_varint(sdb_decoder *decoder) {
    uint64_t number = 0;
    for (unsigned shift = 0; shift < 64 && decoder->left; shift += 7) {
        uint8_t byte = *(const uint8_t *)take(decoder, 1);
        number |= (uint64_t)(byte & 0x7F) << shift;
        if (byte < 0x80) return number;
    }
    sdb_decode_fail(decoder);
    return 0;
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
